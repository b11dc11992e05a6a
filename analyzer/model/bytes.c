/* A radix tree over addresses. A slot is NULL for an empty stretch, FULL for a full one, and otherwise points
 * to a branch or, at level 0, to a bitmap. No branch or bitmap is ever wholly empty or full. The root is no
 * higher than the set needs, which for the buffers of one GPU is about half the way. */
#include "analyzer/model/bytes.h"

#include <stdlib.h>
#include <string.h>

enum {
    WORD_BITS = 64,
    LEAF_SHIFT = 12,
    LEAF_WORDS = (1 << LEAF_SHIFT) / WORD_BITS,
    BRANCH_SHIFT = 6,
    BRANCH_SLOTS = 1 << BRANCH_SHIFT,
    TOP_LEVEL = 8,
};

typedef struct {
    unsigned members;
    uint64_t words[LEAF_WORDS];
} leaf;

typedef struct {
    uint64_t used, full; /* a bit for each slot that is not NULL, and for each that is FULL */
    void *slots[BRANCH_SLOTS];
} branch;

static char full_marker;
#define FULL ((void *)&full_marker)

static unsigned level_shift(unsigned level)
{
    return LEAF_SHIFT + level * BRANCH_SHIFT;
}

static uint64_t level_bytes(unsigned level)
{
    return UINT64_C(1) << level_shift(level);
}

static wt_span extent(const wt_bytes *set)
{
    return wt_span_at(set->base, level_bytes(set->level));
}

static size_t slot_of(uint64_t address, unsigned level)
{
    return (address >> level_shift(level - 1)) % BRANCH_SLOTS;
}

static size_t lowest_bit(uint64_t bits)
{
    return (size_t)__builtin_ctzll(bits);
}

static void free_node(void *node, unsigned level)
{
    if (!node || node == FULL) return;
    const branch *inner = node;
    for (uint64_t left = level ? inner->used & ~inner->full : 0; left; left &= left - 1)
        free_node(inner->slots[lowest_bit(left)], level - 1);
    free(node);
}

static void fill(void **slot, unsigned level, void *uniform)
{
    free_node(*slot, level);
    *slot = uniform;
}

/* Gives an empty or full slot a node that says the same. */
static bool expand(void **slot, unsigned level)
{
    if (*slot && *slot != FULL) return true;
    bool is_full = *slot;
    void *node = calloc(1, level ? sizeof(branch) : sizeof(leaf));
    if (!node) return false;
    if (level == 0 && is_full) {
        leaf *bitmap = node;
        bitmap->members = 1U << LEAF_SHIFT;
        memset(bitmap->words, 0xff, sizeof bitmap->words);
    } else if (is_full) {
        branch *inner = node;
        inner->used = inner->full = UINT64_MAX;
        for (size_t i = 0; i < BRANCH_SLOTS; i++)
            inner->slots[i] = FULL;
    }
    *slot = node;
    return true;
}

static void collapse(void **slot, unsigned level)
{
    const leaf *bitmap = *slot;
    const branch *inner = *slot;
    bool is_empty = level ? inner->used == 0 : bitmap->members == 0;
    bool is_full = level ? inner->full == UINT64_MAX : bitmap->members == 1U << LEAF_SHIFT;
    if (!is_empty && !is_full) return;
    free(*slot);
    *slot = is_full ? FULL : NULL;
}

/* After a slot has changed. */
static void recount(branch *inner, size_t index)
{
    uint64_t bit = UINT64_C(1) << index;
    inner->used = inner->slots[index] ? inner->used | bit : inner->used & ~bit;
    inner->full = inner->slots[index] == FULL ? inner->full | bit : inner->full & ~bit;
}

static void change_word(leaf *bitmap, size_t index, uint64_t bits, bool present)
{
    uint64_t changed = bits & (present ? ~bitmap->words[index] : bitmap->words[index]);
    unsigned count = (unsigned)__builtin_popcountll(changed);
    bitmap->words[index] ^= changed;
    bitmap->members = present ? bitmap->members + count : bitmap->members - count;
}

/* The bits of a leaf's word that lie in a span, which must touch the word. */
static uint64_t word_bits(wt_span span, size_t index)
{
    uint64_t base = index * WORD_BITS, bits = UINT64_MAX;
    if (span.start > base) bits <<= span.start - base;
    if (span.end < base + WORD_BITS) bits &= UINT64_MAX >> (base + WORD_BITS - span.end);
    return bits;
}

static void change_leaf(leaf *bitmap, wt_span span, bool present)
{
    for (size_t i = span.start / WORD_BITS; i * WORD_BITS < span.end; i++)
        change_word(bitmap, i, word_bits(span, i), present);
}

/* A chunk's blocks lie far apart, so its leaves are mostly empty. */
static void change_by_leaf(leaf *bitmap, const leaf *other, bool present)
{
    for (size_t i = 0; i < LEAF_WORDS; i++)
        if (other->words[i]) change_word(bitmap, i, other->words[i], present);
}

/* The part of a span, counted from a node's start, that lies in one of its slots, counted from that. */
static wt_span part_in_slot(wt_span span, unsigned level, size_t index)
{
    uint64_t size = level_bytes(level - 1), base = index * size;
    return (wt_span){WT_MAX(span.start, base) - base, WT_MIN(span.end - base, size)};
}

static bool change_all(void **slot, unsigned level, const void *other, bool present)
{
    void *uniform = present ? FULL : NULL;
    if (!other || *slot == uniform) return true;
    if (other == FULL) {
        fill(slot, level, uniform);
        return true;
    }
    if (!expand(slot, level)) return false;
    bool ok = true;
    if (level == 0) change_by_leaf(*slot, other, present);
    for (uint64_t left = level ? ((const branch *)other)->used : 0; ok && left; left &= left - 1) {
        branch *inner = *slot;
        size_t i = lowest_bit(left);
        ok = change_all(&inner->slots[i], level - 1, ((const branch *)other)->slots[i], present);
        recount(inner, i);
    }
    collapse(slot, level);
    return ok;
}

/* `which` says which bytes of the span change: it is FULL, or another set's node for just that span. */
static bool change(void **slot, unsigned level, wt_span span, const void *which, bool present)
{
    if (*slot == (present ? FULL : NULL)) return true;
    if (span.end - span.start == level_bytes(level)) return change_all(slot, level, which, present);
    if (!expand(slot, level)) return false;
    bool ok = true;
    if (level == 0) {
        change_leaf(*slot, span, present);
    } else {
        branch *inner = *slot;
        unsigned shift = level_shift(level - 1);
        for (size_t i = span.start >> shift; ok && i << shift < span.end; i++) {
            ok = change(&inner->slots[i], level - 1, part_in_slot(span, level, i), which, present);
            recount(inner, i);
        }
    }
    collapse(slot, level);
    return ok;
}

/* The first address in the span that is in the set, or that is not; or the span's end. */
static uint64_t find(const void *node, unsigned level, wt_span span, bool present)
{
    /* Most spans lie within one slot, level after level. */
    uint64_t base = 0;
    for (; level > 0 && node && node != FULL; level--) {
        unsigned shift = level_shift(level - 1);
        size_t index = span.start >> shift;
        if (index != (span.end - 1) >> shift) break;
        node = ((const branch *)node)->slots[index];
        base += index << shift;
        span = (wt_span){span.start - (index << shift), span.end - (index << shift)};
    }
    if (!node || node == FULL) return base + ((node == FULL) == present ? span.start : span.end);
    for (size_t i = span.start / WORD_BITS; level == 0 && i * WORD_BITS < span.end; i++) {
        uint64_t word = ((const leaf *)node)->words[i], bits = (present ? word : ~word) & word_bits(span, i);
        if (bits) return base + i * WORD_BITS + (unsigned)__builtin_ctzll(bits);
    }
    if (level == 0) return base + span.end;
    const branch *inner = node;
    unsigned shift = level_shift(level - 1);
    uint64_t touched = word_bits((wt_span){span.start >> shift, ((span.end - 1) >> shift) + 1}, 0);
    for (uint64_t left = (present ? inner->used : ~inner->full) & touched; left; left &= left - 1) {
        size_t i = lowest_bit(left);
        wt_span part = part_in_slot(span, level, i);
        uint64_t found = find(inner->slots[i], level - 1, part, present);
        if (found < part.end) return base + (i << shift) + found;
    }
    return base + span.end;
}

/* Cuts the span to what the root covers, and counts it from there. False if nothing is left. */
static bool localise(const wt_bytes *set, wt_span *span)
{
    uint64_t start = WT_MAX(span->start, set->base), end = WT_MIN(span->end, extent(set).end);
    *span = (wt_span){start - set->base, end - set->base};
    return set->root && start < end;
}

/* Raises the root until it covers the span, which must not be empty or go past the top level's. */
static bool cover(wt_bytes *set, wt_span span)
{
    if (!set->root) *set = (wt_bytes){.base = span.start & -level_bytes(0)};
    while (!wt_span_holds(extent(set), span)) {
        if (set->root) {
            branch *above = calloc(1, sizeof *above);
            if (!above) return false;
            above->slots[slot_of(set->base, set->level + 1)] = set->root;
            recount(above, slot_of(set->base, set->level + 1));
            set->root = above;
        }
        set->base &= -level_bytes(++set->level);
    }
    return true;
}

/* The node that holds the address, or what stands for it, at a level that is at most the root's. */
static void *node_at(const wt_bytes *set, uint64_t address, unsigned wanted_level)
{
    void *node = address - set->base < level_bytes(set->level) ? set->root : NULL;
    for (unsigned level = set->level; level > wanted_level && node && node != FULL; level--)
        node = ((branch *)node)->slots[slot_of(address, level)];
    return node;
}

static bool add(wt_bytes *set, wt_span span, const void *which)
{
    return cover(set, span) && change(&set->root, set->level,
                                      (wt_span){span.start - set->base, span.end - set->base}, which, true);
}

/* A warp mostly adds a few bytes to a bitmap that exists and stays short of full. */
static bool add_quickly(wt_bytes *set, wt_span span)
{
    uint64_t base = span.start >> LEAF_SHIFT << LEAF_SHIFT;
    if (span.end - base > level_bytes(0)) return false;
    void *node = node_at(set, base, 0);
    if (!node || node == FULL) return node;
    if (((leaf *)node)->members + (span.end - span.start) >= level_bytes(0)) return false;
    change_leaf(node, (wt_span){span.start - base, span.end - base}, true);
    return true;
}

bool wt_bytes_add(wt_bytes *set, wt_span span)
{
    span.end = WT_MIN(span.end, level_bytes(TOP_LEVEL));
    return span.start >= span.end || add_quickly(set, span) || add(set, span, FULL);
}

bool wt_bytes_remove(wt_bytes *set, wt_span span)
{
    return !localise(set, &span) || change(&set->root, set->level, span, FULL, false);
}

bool wt_bytes_add_all(wt_bytes *set, const wt_bytes *other)
{
    return !other->root || add(set, extent(other), other->root);
}

bool wt_bytes_remove_all(wt_bytes *set, const wt_bytes *other)
{
    wt_span span = extent(other);
    if (!localise(set, &span)) return true;
    const void *which = other->level > set->level ? node_at(other, set->base, set->level) : other->root;
    return !which || change(&set->root, set->level, span, which, false);
}

void wt_bytes_free(wt_bytes *set)
{
    fill(&set->root, set->level, NULL);
}

bool wt_bytes_has_any(const wt_bytes *set, wt_span span)
{
    return localise(set, &span) && find(set->root, set->level, span, true) < span.end;
}

bool wt_bytes_has_all(const wt_bytes *set, wt_span span)
{
    if (span.start >= span.end) return true;
    return wt_span_holds(extent(set), span) && localise(set, &span) &&
           find(set->root, set->level, span, false) == span.end;
}

wt_span wt_bytes_first(const wt_bytes *set, wt_span span)
{
    if (!localise(set, &span)) return (wt_span){0, 0};
    span.start = find(set->root, set->level, span, true);
    if (span.start == span.end) return (wt_span){0, 0};
    return (wt_span){set->base + span.start, set->base + find(set->root, set->level, span, false)};
}

static uint64_t word_at(const wt_bytes *set, uint64_t address)
{
    const void *node = node_at(set, address, 0);
    if (!node || node == FULL) return node ? UINT64_MAX : 0;
    return ((const leaf *)node)->words[address / WORD_BITS % LEAF_WORDS];
}

uint32_t wt_bytes_bits(const wt_bytes *set, uint64_t address, unsigned count)
{
    unsigned skipped = address % WORD_BITS;
    uint64_t bits = word_at(set, address) >> skipped;
    if (skipped + count > WORD_BITS) bits |= word_at(set, address + count - 1) << (WORD_BITS - skipped);
    return (uint32_t)(bits & ((UINT64_C(1) << count) - 1));
}

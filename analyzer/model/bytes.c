/* A radix tree over addresses. A slot is NULL for an empty stretch, FULL for a full one, and otherwise points
 * to a branch or, at level 0, to a bitmap. No branch or bitmap is ever wholly empty or full. */
#include "analyzer/model/bytes.h"

#include <stdlib.h>
#include <string.h>

enum {
    WORD_BITS = 64,
    LEAF_SHIFT = 12,
    LEAF_WORDS = (1 << LEAF_SHIFT) / WORD_BITS,
    BRANCH_SHIFT = 8,
    BRANCH_SLOTS = 1 << BRANCH_SHIFT,
    TOP_LEVEL = 6,
};

typedef struct {
    unsigned members;
    uint64_t words[LEAF_WORDS];
} leaf;

typedef struct {
    unsigned empty_slots, full_slots;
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

static void free_node(void *node, unsigned level)
{
    if (!node || node == FULL) return;
    for (size_t i = 0; level > 0 && i < BRANCH_SLOTS; i++)
        if (((branch *)node)->slots[i]) free_node(((branch *)node)->slots[i], level - 1);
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
    } else if (level > 0) {
        branch *inner = node;
        *(is_full ? &inner->full_slots : &inner->empty_slots) = BRANCH_SLOTS;
        for (size_t i = 0; is_full && i < BRANCH_SLOTS; i++)
            inner->slots[i] = FULL;
    }
    *slot = node;
    return true;
}

static void collapse(void **slot, unsigned level)
{
    const leaf *bitmap = *slot;
    const branch *inner = *slot;
    bool is_empty = level ? inner->empty_slots == BRANCH_SLOTS : bitmap->members == 0;
    bool is_full = level ? inner->full_slots == BRANCH_SLOTS : bitmap->members == 1U << LEAF_SHIFT;
    if (!is_empty && !is_full) return;
    free(*slot);
    *slot = is_full ? FULL : NULL;
}

static void recount(branch *inner, bool was_empty, bool was_full, const void *now)
{
    inner->empty_slots += (unsigned)!now - was_empty;
    inner->full_slots += (unsigned)(now == FULL) - was_full;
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

/* The part of a span, counted from a node's start, that lies in one of its slots, counted from that. */
static wt_span part_in_slot(wt_span span, unsigned level, size_t index)
{
    uint64_t size = level_bytes(level - 1), base = index * size;
    return (wt_span){WT_MAX(span.start, base) - base, WT_MIN(span.end - base, size)};
}

static bool change(void **slot, unsigned level, wt_span span, bool present)
{
    void *uniform = present ? FULL : NULL;
    if (*slot == uniform) return true;
    if (span.end - span.start == level_bytes(level)) {
        fill(slot, level, uniform);
        return true;
    }
    if (!expand(slot, level)) return false;
    bool ok = true;
    if (level == 0) {
        change_leaf(*slot, span, present);
    } else {
        branch *inner = *slot;
        unsigned shift = level_shift(level - 1);
        for (size_t i = span.start >> shift; ok && i << shift < span.end; i++) {
            bool was_empty = !inner->slots[i], was_full = inner->slots[i] == FULL;
            ok = change(&inner->slots[i], level - 1, part_in_slot(span, level, i), present);
            recount(inner, was_empty, was_full, inner->slots[i]);
        }
    }
    collapse(slot, level);
    return ok;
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
    for (size_t i = 0; level == 0 && i < LEAF_WORDS; i++)
        change_word(*slot, i, ((const leaf *)other)->words[i], present);
    for (size_t i = 0; ok && level > 0 && i < BRANCH_SLOTS; i++) {
        branch *inner = *slot;
        const void *part = ((const branch *)other)->slots[i];
        if (!part) continue;
        bool was_empty = !inner->slots[i], was_full = inner->slots[i] == FULL;
        ok = change_all(&inner->slots[i], level - 1, part, present);
        recount(inner, was_empty, was_full, inner->slots[i]);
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
    unsigned shift = level_shift(level - 1);
    for (size_t i = span.start >> shift; i << shift < span.end; i++) {
        wt_span part = part_in_slot(span, level, i);
        uint64_t found = find(((const branch *)node)->slots[i], level - 1, part, present);
        if (found < part.end) return base + (i << shift) + found;
    }
    return base + span.end;
}

/* Cuts the span to the addresses that the tree covers. False if none are left. */
static bool clip(wt_span *span)
{
    span->end = WT_MIN(span->end, level_bytes(TOP_LEVEL));
    return span->start < span->end;
}

/* The bitmap that holds the address, or what stands for it. */
static void *leaf_at(const wt_bytes *set, uint64_t address)
{
    void *node = address < level_bytes(TOP_LEVEL) ? set->root : NULL;
    for (unsigned level = TOP_LEVEL; level > 0 && node && node != FULL; level--)
        node = ((branch *)node)->slots[(address >> level_shift(level - 1)) % BRANCH_SLOTS];
    return node;
}

/* A warp mostly adds a few bytes to a bitmap that exists and stays short of full. */
static bool add_quickly(wt_bytes *set, wt_span span)
{
    uint64_t base = span.start >> LEAF_SHIFT << LEAF_SHIFT;
    if (span.end - base > level_bytes(0)) return false;
    void *node = leaf_at(set, base);
    if (!node || node == FULL) return node;
    if (((leaf *)node)->members + (span.end - span.start) >= level_bytes(0)) return false;
    change_leaf(node, (wt_span){span.start - base, span.end - base}, true);
    return true;
}

bool wt_bytes_add(wt_bytes *set, wt_span span)
{
    return !clip(&span) || add_quickly(set, span) || change(&set->root, TOP_LEVEL, span, true);
}

bool wt_bytes_remove(wt_bytes *set, wt_span span)
{
    return !clip(&span) || change(&set->root, TOP_LEVEL, span, false);
}

bool wt_bytes_add_all(wt_bytes *set, const wt_bytes *other)
{
    return change_all(&set->root, TOP_LEVEL, other->root, true);
}

bool wt_bytes_remove_all(wt_bytes *set, const wt_bytes *other)
{
    return change_all(&set->root, TOP_LEVEL, other->root, false);
}

void wt_bytes_free(wt_bytes *set)
{
    fill(&set->root, TOP_LEVEL, NULL);
}

bool wt_bytes_has_any(const wt_bytes *set, wt_span span)
{
    return clip(&span) && find(set->root, TOP_LEVEL, span, true) < span.end;
}

bool wt_bytes_has_all(const wt_bytes *set, wt_span span)
{
    if (span.start >= span.end) return true;
    return span.end <= level_bytes(TOP_LEVEL) && find(set->root, TOP_LEVEL, span, false) == span.end;
}

wt_span wt_bytes_first(const wt_bytes *set, wt_span span)
{
    if (clip(&span)) span.start = find(set->root, TOP_LEVEL, span, true);
    if (span.start >= span.end) return (wt_span){0, 0};
    return (wt_span){span.start, find(set->root, TOP_LEVEL, span, false)};
}

static uint64_t word_at(const wt_bytes *set, uint64_t address)
{
    const void *node = leaf_at(set, address);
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

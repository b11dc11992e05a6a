/* Compares a thread's steps in two builds. A compiler reorders, widens, repeats and merges accesses, so they
 * are cut into pieces of one size and matched by address. Source lines then say which of the leftovers belong
 * together. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/diff/steps.h"

enum { LARGEST_PIECE_BYTES = 4 };

/* Part of an access; or a wait, whose offset is its line where lines can be compared. */
struct wt_piece {
    wt_name name;
    uint32_t step;
    uint8_t kind;
};

static int compare_keys(const wt_piece *a, const wt_piece *b)
{
    if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
    if (a->name.base != b->name.base) return a->name.base < b->name.base ? -1 : 1;
    return WT_COMPARE(a->name.offset, b->name.offset);
}

static int compare_pieces(const void *left, const void *right)
{
    const wt_piece *a = left, *b = right;
    int order = compare_keys(a, b);
    return order ? order : WT_COMPARE(a->step, b->step);
}

static unsigned piece_bytes(const wt_comparer *comparer)
{
    unsigned size_bytes = LARGEST_PIECE_BYTES;
    for (wt_side side = 0; side < WT_SIDES; side++)
        for (size_t i = 0; i < comparer->steps[side].count; i++) {
            const wt_site *site = &comparer->steps[side].items[i].action.site;
            if (wt_site_is_access(site) && site->size_bytes)
                size_bytes = WT_MIN(size_bytes, site->size_bytes);
        }
    return size_bytes;
}

static bool add_pieces(wt_comparer *comparer, wt_side side, uint32_t index, unsigned size_bytes)
{
    const wt_step *step = &comparer->steps[side].items[index];
    const wt_site *site = &step->action.site;
    wt_piece piece = {step->name, index, site->kind};
    if (site->kind == WT_EXIT) return wt_array_push(&comparer->pieces[side], piece);
    if (!wt_site_is_access(site)) {
        if (comparer->pair->same_source) piece.name.offset = wt_step_place(comparer->pair, side, step).line;
        return wt_array_push(&comparer->pieces[side], piece);
    }
    /* A bulk copy is one piece, and an access that would have faulted matches only another such. */
    if (site->size_bytes > WT_MAX_VALUE_BYTES || site->flags & WT_WITHHELD) {
        piece.name.base = wt_hash_mix(piece.name.base, site->size_bytes);
        return wt_array_push(&comparer->pieces[side], piece);
    }
    uint32_t all = (1U << size_bytes) - 1;
    for (unsigned at = 0; at < site->size_bytes; at += size_bytes, piece.name.offset += size_bytes)
        if ((site->unused_bytes >> at & all) != all && !wt_array_push(&comparer->pieces[side], piece))
            return false;
    return true;
}

static bool cut_into_pieces(wt_comparer *comparer, wt_side side, unsigned size_bytes)
{
    size_t count = comparer->steps[side].count;
    comparer->pieces[side].count = 0;
    if (!wt_array_reserve(&comparer->unmatched[side], count + 1)) return false;
    memset(comparer->unmatched[side].items, 0, count * sizeof(bool));
    for (uint32_t i = 0; i < count; i++)
        if (!add_pieces(comparer, side, i, size_bytes)) return false;
    if (comparer->pieces[side].count)
        qsort(comparer->pieces[side].items, comparer->pieces[side].count, sizeof(wt_piece), compare_pieces);
    return true;
}

/* The pieces of one key. */
typedef struct {
    const wt_piece *pieces;
    size_t count;
} group;

static void compare_values(const wt_comparer *comparer, size_t good, size_t bad, wt_mismatch *first)
{
    if (first->found && first->step[WT_BAD] <= bad) return;
    if (!wt_steps_agree_in_value(comparer->pair, &comparer->steps[WT_GOOD].items[good],
                                 &comparer->steps[WT_BAD].items[bad]))
        *first = (wt_mismatch){true, WT_PARTS_IN_VALUE, {good, bad}};
}

/* Marks the steps that one run makes after it has made as many as the other does in all. */
static void mark_surplus(wt_comparer *comparer, const group groups[WT_SIDES])
{
    uint64_t totals[WT_SIDES] = {0};
    for (wt_side side = 0; side < WT_SIDES; side++)
        for (size_t i = 0; i < groups[side].count; i++)
            totals[side] += comparer->steps[side].items[groups[side].pieces[i].step].action.repeat;
    wt_side more = totals[WT_GOOD] > totals[WT_BAD] ? WT_GOOD : WT_BAD;
    uint64_t made = 0;
    for (size_t i = 0; i < groups[more].count; i++) {
        uint32_t step = groups[more].pieces[i].step;
        made += comparer->steps[more].items[step].action.repeat;
        if (made > WT_MIN(totals[WT_GOOD], totals[WT_BAD])) comparer->unmatched[more].items[step] = true;
    }
}

/* A build may keep a location in a register, so only its first load and last store must exist in both.
 * Atomics and waits are never merged. */
static void match_group(wt_comparer *comparer, const group groups[WT_SIDES], uint8_t kind,
                        wt_mismatch *first_value)
{
    const group *good = &groups[WT_GOOD], *bad = &groups[WT_BAD];
    size_t common = WT_MIN(good->count, bad->count);
    if (!common || (kind != WT_LOAD && kind != WT_STORE)) {
        mark_surplus(comparer, groups);
    } else if (good->count == bad->count) {
        for (size_t i = 0; i < common; i++)
            compare_values(comparer, good->pieces[i].step, bad->pieces[i].step, first_value);
    } else if (kind == WT_LOAD) {
        compare_values(comparer, good->pieces[0].step, bad->pieces[0].step, first_value);
    } else {
        compare_values(comparer, good->pieces[good->count - 1].step, bad->pieces[bad->count - 1].step,
                       first_value);
    }
}

/* Takes the pieces with this key from the front of sorted ones. */
static group take_group(group *rest, const wt_piece *key)
{
    group taken = {rest->pieces, 0};
    for (; rest->count && compare_keys(rest->pieces, key) == 0; rest->pieces++, rest->count--)
        taken.count++;
    return taken;
}

/* Marks the steps without a partner, and returns the earliest partners whose values differ. */
static wt_mismatch match_pieces(wt_comparer *comparer)
{
    wt_mismatch first_value = {0};
    group rests[] = {{comparer->pieces[WT_GOOD].items, comparer->pieces[WT_GOOD].count},
                     {comparer->pieces[WT_BAD].items, comparer->pieces[WT_BAD].count}};
    for (;;) {
        const wt_piece *lowest = NULL;
        for (wt_side side = 0; side < WT_SIDES; side++) {
            const group *rest = &rests[side];
            if (rest->count && (!lowest || compare_keys(rest->pieces, lowest) < 0)) lowest = rest->pieces;
        }
        if (!lowest) return first_value;
        group groups[] = {take_group(&rests[WT_GOOD], lowest), take_group(&rests[WT_BAD], lowest)};
        match_group(comparer, groups, lowest->kind, &first_value);
    }
}

static size_t first_unmatched(const wt_comparer *comparer, wt_side side)
{
    for (size_t i = 0; i < comparer->steps[side].count; i++)
        if (comparer->unmatched[side].items[i]) return i;
    return WT_NO_STEP;
}

/* The same line, though an edit may have moved it. */
static bool is_same_line(const wt_pair *pair, const wt_place *a, const wt_place *b)
{
    size_t length, other_length;
    const char *text = wt_place_text(a, &length), *other_text = wt_place_text(b, &other_length);
    if (pair->same_source || !length || !other_length) return a->line == b->line;
    return length == other_length && memcmp(text, other_text, length) == 0;
}

/* Pairs an unmatched step with the other run's first unmatched one of its sort, from the same line if there
 * is one. */
static wt_mismatch pair_leftover(const wt_comparer *comparer, wt_side side, size_t index)
{
    wt_side other = side == WT_GOOD ? WT_BAD : WT_GOOD;
    const wt_step *step = &comparer->steps[side].items[index];
    wt_place place = wt_step_place(comparer->pair, side, step);
    wt_mismatch mismatch = {true, WT_PARTS_IN_FLOW, {WT_NO_STEP, WT_NO_STEP}};
    mismatch.step[side] = index;
    for (size_t i = 0; i < comparer->steps[other].count; i++) {
        const wt_step *candidate = &comparer->steps[other].items[i];
        if (!comparer->unmatched[other].items[i] || candidate->action.site.kind != step->action.site.kind ||
            candidate->action.site.space != step->action.site.space)
            continue;
        wt_place other_place = wt_step_place(comparer->pair, other, candidate);
        bool same_line = is_same_line(comparer->pair, &place, &other_place);
        if (!same_line && mismatch.step[other] != WT_NO_STEP) continue;
        mismatch.step[other] = i;
        /* Another line of another source is most likely the edited one. */
        if (wt_site_is_access(&step->action.site) && (same_line || !comparer->pair->same_source))
            mismatch.kind = WT_PARTS_IN_ADDRESS;
        if (same_line) break;
    }
    return mismatch;
}

bool wt_match_steps(wt_comparer *comparer, wt_mismatch *mismatch)
{
    unsigned size_bytes = piece_bytes(comparer);
    if (!cut_into_pieces(comparer, WT_GOOD, size_bytes) || !cut_into_pieces(comparer, WT_BAD, size_bytes))
        return false;
    *mismatch = match_pieces(comparer);
    size_t good = first_unmatched(comparer, WT_GOOD), bad = first_unmatched(comparer, WT_BAD);
    if (mismatch->found) {
        if (good > mismatch->step[WT_GOOD]) good = WT_NO_STEP;
        if (bad > mismatch->step[WT_BAD]) bad = WT_NO_STEP;
    }
    if (good != WT_NO_STEP || bad != WT_NO_STEP)
        *mismatch =
            good < bad ? pair_leftover(comparer, WT_GOOD, good) : pair_leftover(comparer, WT_BAD, bad);
    return true;
}

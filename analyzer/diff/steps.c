#include "analyzer/diff/steps.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/model/values.h"

wt_place wt_step_place(const wt_pair *pair, wt_side side, const wt_step *step)
{
    return wt_place_at(pair->request->trace[side], step->action.site.function, step->action.site.offset);
}

/* A default recording keeps a value only if it may not be finite, so a missing one was finite. */
static bool only_one_is_finite(const wt_pair *pair, const wt_action *good, const wt_action *bad)
{
    wt_side lacking = good->value_bytes ? WT_BAD : WT_GOOD;
    const wt_action *kept = lacking == WT_BAD ? good : bad, *missing = lacking == WT_BAD ? bad : good;
    unsigned width = wt_float_bytes(kept->type);
    /* Not every NaN of 16 bits makes a warp keep its values. */
    bool is_sure = width >= sizeof(float) || (width && missing->is_left_out);
    if (pair->request->trace[lacking]->contents->process.values != WT_VALUES_SUSPECT || missing->site.flags ||
        missing->site.size_bytes != kept->site.size_bytes || !is_sure)
        return false;
    for (unsigned at = 0; at + width <= kept->value_bytes; at += width)
        if (!(kept->site.unused_bytes >> at & 1) && !isfinite(wt_float_at(kept->value + at, kept->type)))
            return true;
    return false;
}

bool wt_steps_agree_in_value(const wt_pair *pair, const wt_step *good, const wt_step *bad)
{
    const wt_action *a = &good->action, *b = &bad->action;
    if (!a->value_bytes || !b->value_bytes) return !only_one_is_finite(pair, a, b);
    int64_t ahead = (int64_t)(bad->name.offset - good->name.offset);
    if (ahead >= a->value_bytes || ahead <= -b->value_bytes) return true;
    unsigned in_good = (unsigned)WT_MAX(ahead, 0), in_bad = (unsigned)WT_MAX(-ahead, 0);
    unsigned size_bytes = WT_MIN(a->value_bytes - in_good, b->value_bytes - in_bad);
    uint32_t unused = a->site.unused_bytes >> in_good | b->site.unused_bytes >> in_bad;

    uint8_t used[WT_MAX_VALUE_BYTES];
    const uint8_t *compared = b->value + in_bad;
    if (unused) {
        for (unsigned at = 0; at < size_bytes; at++)
            used[at] = unused >> at & 1 ? a->value[in_good + at] : b->value[in_bad + at];
        compared = used;
    }
    return wt_same_value(pair, a->value + in_good, compared, size_bytes, a->type, b->type);
}

static bool on_same_line(const wt_pair *pair, const wt_step *good, const wt_step *bad)
{
    if (good->action.site.offset == bad->action.site.offset) return true;
    wt_place a = wt_step_place(pair, WT_GOOD, good), b = wt_step_place(pair, WT_BAD, bad);
    return a.line && a.line == b.line;
}

/* Walks both lists together. Only the same code has places to compare. */
static wt_mismatch walk_in_step(const wt_pair *pair, const wt_steps steps[WT_SIDES])
{
    size_t common = WT_MIN(steps[WT_GOOD].count, steps[WT_BAD].count);
    for (size_t i = 0; i < common; i++) {
        const wt_step *good = &steps[WT_GOOD].items[i], *bad = &steps[WT_BAD].items[i];
        const wt_site *a = &good->action.site, *b = &bad->action.site;
        if (a->kind != b->kind || a->space != b->space || (pair->same_code && !on_same_line(pair, good, bad)))
            return (wt_mismatch){true, WT_PARTS_IN_FLOW, {i, i}};
        if (!wt_same_name(good->name, bad->name) || a->size_bytes != b->size_bytes ||
            (a->flags ^ b->flags) & WT_WITHHELD)
            return (wt_mismatch){true, WT_PARTS_IN_ADDRESS, {i, i}};
        if (good->action.repeat != bad->action.repeat) return (wt_mismatch){true, WT_PARTS_IN_FLOW, {i, i}};
        if (!wt_steps_agree_in_value(pair, good, bad)) return (wt_mismatch){true, WT_PARTS_IN_VALUE, {i, i}};
    }
    return (wt_mismatch){steps[WT_GOOD].count != steps[WT_BAD].count,
                         WT_PARTS_IN_FLOW,
                         {common < steps[WT_GOOD].count ? common : WT_NO_STEP,
                          common < steps[WT_BAD].count ? common : WT_NO_STEP}};
}

/* Copies of an unrolled loop order their accesses freely, so they are matched like two builds. */
static bool is_in_other_copy(const wt_comparer *comparer, const wt_mismatch *mismatch)
{
    return mismatch->kind == WT_PARTS_IN_ADDRESS &&
           comparer->steps[WT_GOOD].items[mismatch->step[WT_GOOD]].action.site.offset !=
               comparer->steps[WT_BAD].items[mismatch->step[WT_BAD]].action.site.offset;
}

static bool has_ended(const wt_steps *steps)
{
    if (!steps->count) return false;
    const wt_site *last = &steps->items[steps->count - 1].action.site;
    return last->kind == WT_EXIT || last->flags & WT_WITHHELD;
}

static wt_doubt doubt_of(const wt_comparer *comparer, const wt_difference *difference, bool after_observation)
{
    const wt_pair *pair = comparer->pair;
    for (wt_side side = 0; side < WT_SIDES; side++)
        if (!difference->acts[side] && !has_ended(&comparer->steps[side])) return WT_CUT_SHORT;
    if (after_observation) return WT_MAYBE_ORDER;
    const wt_site *site = &difference->action[wt_shown_side(difference)].site;
    if (site->kind != WT_LOAD || site->flags & WT_WITHHELD) return WT_CERTAIN;
    bool one_sided = !difference->acts[WT_GOOD] || !difference->acts[WT_BAD];
    bool from_shared = difference->kind == WT_PARTS_IN_VALUE && site->space != WT_GLOBAL;
    return (one_sided && !pair->same_code) || from_shared ? WT_MAYBE_UNUSED : WT_CERTAIN;
}

static void describe(const wt_comparer *comparer, const wt_mismatch *mismatch, wt_difference *difference)
{
    *difference = (wt_difference){.kind = mismatch->kind, .side = WT_BAD};
    bool after_observation = false;
    for (wt_side side = 0; side < WT_SIDES; side++) {
        if (mismatch->step[side] == WT_NO_STEP) continue;
        const wt_step *step = &comparer->steps[side].items[mismatch->step[side]];
        difference->acts[side] = true;
        difference->action[side] = step->action;
        difference->epoch = step->epoch;
        difference->step = (uint32_t)mismatch->step[side];
        after_observation |= step->after_observation;
    }
    difference->doubt = doubt_of(comparer, difference, after_observation);
}

bool wt_compare_steps(wt_comparer *comparer, bool *differs, wt_difference *difference)
{
    bool same_code = comparer->pair->same_code;
    wt_mismatch mismatch = walk_in_step(comparer->pair, comparer->steps);
    if (mismatch.found && (!same_code || is_in_other_copy(comparer, &mismatch))) {
        wt_mismatch matched;
        if (!wt_match_steps(comparer, &matched)) return false;
        if (matched.found || !same_code) mismatch = matched;
    }
    *differs = mismatch.found;
    if (*differs) describe(comparer, &mismatch, difference);
    return true;
}

void wt_comparer_free(wt_comparer *comparer)
{
    for (wt_side side = 0; side < WT_SIDES; side++) {
        free(comparer->steps[side].items);
        free(comparer->pieces[side].items);
        free(comparer->unmatched[side].items);
    }
}

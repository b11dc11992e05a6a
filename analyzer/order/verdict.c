#include "analyzer/order/verdict.h"

#include <string.h>

static uint64_t address_of(const wt_party *party)
{
    return wt_step_address(party->log, party->step, party->lane);
}

/* Whether several lanes store to the party's address, as when a whole warp writes what one lane could. */
static bool is_chorus(const wt_party *party)
{
    const wt_step *step = party->step;
    if (step->list == WT_NONE && step->lane_stride != 0) return false;
    WT_EACH_LANE (lane, step->mask & ~(1U << party->lane))
        if (wt_step_address(party->log, step, lane) == address_of(party)) return step->list == WT_NONE;
    return false;
}

/* Whether two warps make the same store just after the same load, as when each fills a whole table. */
static bool is_echo(const wt_party *first, const wt_party *second)
{
    const wt_step *a = first->step, *b = second->step;
    return a->last_load && a->last_load == b->last_load && a->mask == b->mask &&
           wt_step_address(second->log, b, first->lane) == address_of(first);
}

/* Two stores of one value leave the same result in either order. Returns whether that decides it. */
static bool judge_stores(const wt_conflict *conflict, wt_verdict *verdict)
{
    const wt_party *first = &conflict->first, *second = &conflict->second;
    const wt_origin *a = first->step->origin, *b = second->step->origin;
    bool coincide = a->site.size_bytes == b->site.size_bytes && address_of(first) == address_of(second);
    const uint8_t *value = wt_step_value(first->log, first->step, first->lane);
    const uint8_t *other = wt_step_value(second->log, second->step, second->lane);
    if ((a->stores_zero && b->stores_zero) || (coincide && a->key == b->key && a->stores_constant)) {
        if (!a->stores_zero) verdict->habit = WT_HABIT_SETS_FLAG;
        return true;
    }
    verdict->used_values = true;
    /* What a sparse store keeps may be a NaN or an infinity, and what it leaves out cannot, so they differ.
     */
    bool one_is_left_out = first->step->is_sparse && second->step->is_sparse && !value != !other;
    if (coincide && ((value && other) || one_is_left_out)) {
        if (!one_is_left_out && memcmp(value, other, a->site.size_bytes) == 0) return true;
        if (first->step == second->step) verdict->reason = WT_RACE_IN_INSTRUCTION;
        return first->step == second->step;
    }
    bool may_agree =
        coincide && a->key == b->key && ((is_chorus(first) && is_chorus(second)) || is_echo(first, second));
    if (first->step != second->step && !may_agree) return false;
    verdict->reason = first->log == second->log ? WT_RACE_UNKNOWN_VALUES : WT_RACE_CHORUS;
    if (first->step == second->step && first->step->list != WT_NONE && conflict->was_cached &&
        a->site.space == WT_GLOBAL)
        verdict->reason = WT_RACE_LOST_UPDATE;
    return true;
}

/* Strong accesses don't race. But volatile data that is only ever read after a flag says so is no flag
 * itself, and needs a fence like any other. */
static wt_verdict judge_strong(const wt_conflict *conflict)
{
    const wt_party *first = &conflict->first, *second = &conflict->second;
    wt_verdict verdict = {.reason = WT_RACE_NONE};
    if (first->log != second->log && !(first->step->origin->is_wide && second->step->origin->is_wide)) {
        verdict.reason = WT_RACE_NARROW_SCOPE;
        return verdict;
    }
    const wt_party *write = wt_use_writes(first->use) ? first : second;
    if (first->use == second->use || !wt_is_volatile_store(write->step->origin) || conflict->is_seen)
        return verdict;
    if (!conflict->is_heard)
        verdict.habit = WT_HABIT_IS_POLLED;
    else if (write == first && first->log != second->log)
        verdict.reason = WT_RACE_VOLATILE_DATA;
    return verdict;
}

static wt_race_reason judge_order(const wt_conflict *conflict)
{
    const wt_party *first = &conflict->first, *second = &conflict->second;
    if (first->step->agent >= WT_COPY_AGENTS || second->step->agent >= WT_COPY_AGENTS) return WT_RACE_COPY;
    /* Only a plain read can be served by a cache that a fence would have emptied. */
    if (conflict->is_seen && second->use != WT_PLAIN_READ) return WT_RACE_NONE;
    if (conflict->is_seen) return conflict->was_cached ? WT_RACE_STALE_CACHE : WT_RACE_NO_ACQUIRE;
    /* Whoever drew the last ticket may reset the counter. */
    if (conflict->is_heard && wt_use_is_strong(first->use) && second->use == WT_PLAIN_WRITE)
        return WT_RACE_NONE;
    if (conflict->is_heard) return WT_RACE_NO_RELEASE;
    return first->log == second->log && first->step->warp == second->step->warp ? WT_RACE_IN_WARP
                                                                                : WT_RACE_UNORDERED;
}

wt_verdict wt_judge(const wt_conflict *conflict)
{
    if (wt_use_is_strong(conflict->first.use) && wt_use_is_strong(conflict->second.use))
        return judge_strong(conflict);
    wt_verdict verdict = {.reason = WT_RACE_NONE};
    bool both_store = conflict->first.step->origin->site.kind == WT_STORE &&
                      conflict->second.step->origin->site.kind == WT_STORE;
    if (!both_store || !judge_stores(conflict, &verdict)) verdict.reason = judge_order(conflict);
    return verdict;
}

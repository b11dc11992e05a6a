/* any(), count(), min() and their kin, gathered event by event for the lanes of a warp. */
#include <math.h>
#include <string.h>

#include "analyzer/predicate/evaluate.h"

/* A NaN gives way to any number, as in fmin and fmax. */
static bool replaces(const wt_aggregate *aggregate, wt_scalar next, wt_scalar kept)
{
    if (aggregate->op == WT_OP_FIRST || aggregate->op == WT_OP_LAST) return aggregate->op == WT_OP_LAST;
    if (aggregate->type == WT_REAL && (isnan(kept.real) || isnan(next.real))) return isnan(kept.real);
    int order = wt_scalar_order(aggregate->type, next, kept);
    return aggregate->op == WT_OP_MIN ? order < 0 : order > 0;
}

static void gather(const wt_evaluation *at, size_t index, wt_warp_state *state, uint32_t mask)
{
    if (!mask) return;
    const wt_aggregate *aggregate = &at->program->aggregates.items[index];
    wt_scalar *kept = state->lanes + aggregate->lanes_offset;
    uint32_t repeat = at->event->repeat;
    if (aggregate->op == WT_OP_COUNT && mask == UINT32_MAX) {
        kept[WT_WARP_LANES].bits += repeat;
    } else if (aggregate->op == WT_OP_COUNT) {
        WT_EACH_LANE (lane, mask)
            kept[lane].bits += repeat;
    } else if (aggregate->op != WT_OP_ANY) {
        wt_lanes value;
        wt_compute(at, aggregate->operand, mask, &value);
        mask = value.defined;
        WT_EACH_LANE (lane, mask) {
            wt_scalar next = wt_lanes_get(&value, lane);
            if (aggregate->op != WT_OP_SUM) {
                if (!(state->gathered[index] >> lane & 1) || replaces(aggregate, next, kept[lane]))
                    kept[lane] = next;
            } else if (aggregate->type == WT_REAL) {
                kept[lane].real += next.real * repeat;
            } else {
                kept[lane].bits += next.bits * repeat;
            }
        }
    }
    state->gathered[index] |= mask;
}

void wt_aggregate_add_event(wt_evaluation *at, size_t index, wt_warp_state *state, uint32_t mask)
{
    const wt_aggregate *aggregate = &at->program->aggregates.items[index];
    if (aggregate->op == WT_OP_ANY || aggregate->op == WT_OP_FIRST) mask &= ~state->gathered[index];
    if (!aggregate->element_bytes) {
        gather(at, index, state, wt_test(at, aggregate->condition, mask));
        return;
    }
    uint32_t holds = 0;
    WT_EACH_LANE (offset, wt_event_elements(at, aggregate->element_bytes)) {
        at->element_offset = offset;
        uint32_t here = wt_test(at, aggregate->condition, mask & ~holds);
        if (aggregate->by_element) {
            gather(at, index, state, here);
        } else {
            holds |= here;
        }
    }
    gather(at, index, state, holds);
}

void wt_aggregate_compute(const wt_evaluation *at, size_t index, uint32_t mask, wt_lanes *value)
{
    const wt_aggregate *aggregate = &at->program->aggregates.items[index];
    bool starts_at_zero = aggregate->op == WT_OP_COUNT || aggregate->op == WT_OP_SUM;
    value->defined = starts_at_zero ? mask : mask & at->state->gathered[index];
    const wt_scalar *kept = at->state->lanes + aggregate->lanes_offset;
    /* A warp's lanes mostly agree, and what follows then costs one operation. */
    /* NOLINTNEXTLINE(*-suspicious-memory-comparison, cert-exp42-c, cert-flp37-c): equal bits are meant */
    value->uniform = memcmp(kept, kept + 1, sizeof value->lanes - sizeof *kept) == 0;
    value->lanes[0] = kept[0];
    if (!value->uniform) memcpy(value->lanes, kept, sizeof value->lanes);
    for (unsigned lane = 0; aggregate->op == WT_OP_COUNT && lane < (value->uniform ? 1 : WT_WARP_LANES);
         lane++)
        value->lanes[lane].bits += kept[WT_WARP_LANES].bits;
}

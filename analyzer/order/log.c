#include "analyzer/order/log.h"

#include <stdlib.h>
#include <string.h>

static bool add_values(wt_step_log *log, wt_step *step, const wt_batch *batch, const wt_event *event)
{
    size_t size_bytes = (size_t)step->origin->site.size_bytes * wt_lane_count(event->mask);
    if (!wt_array_reserve(&log->values, size_bytes)) return false;
    memcpy(log->values.items + log->values.count, batch->values.items + event->values, size_bytes);
    step->values = (uint32_t)log->values.count;
    step->is_sparse = event->is_sparse;
    log->values.count += size_bytes;
    return true;
}

wt_step *wt_step_log_add_event(wt_step_log *log, const wt_batch *batch, const wt_event *event,
                               const wt_origin *origin, uint64_t shift)
{
    if (!wt_array_reserve(&log->steps, 1)) return NULL;
    wt_step *step = &log->steps.items[log->steps.count];
    *step = (wt_step){.address = event->address + shift,
                      .origin = origin,
                      .mask = event->mask,
                      .list = WT_NONE,
                      .values = WT_NONE,
                      .lane_stride = event->lane_stride,
                      .row_stride = event->row_stride,
                      .row_shift = event->row_shift,
                      .warp = event->warp};
    if (event->list != WT_NONE) {
        unsigned count = wt_lane_count(event->mask);
        if (!wt_array_reserve(&log->addresses, count)) return NULL;
        step->list = (uint32_t)log->addresses.count;
        for (unsigned i = 0; i < count; i++)
            log->addresses.items[log->addresses.count++] = batch->addresses.items[event->list + i] + shift;
    }
    if (event->values != WT_NONE && origin->site.kind == WT_STORE && !add_values(log, step, batch, event))
        return NULL;
    log->steps.count++;
    return step;
}

wt_step *wt_step_log_add_copy(wt_step_log *log, const wt_step_log *from, const wt_step *step, uint32_t lanes)
{
    wt_step copy = *step;
    copy.mask = lanes;
    copy.values = WT_NONE;
    copy.is_sparse = false;
    if (step->list != WT_NONE) {
        copy.list = (uint32_t)log->addresses.count;
        WT_EACH_LANE (lane, lanes) {
            uint64_t address = wt_step_address(from, step, lane);
            if (!wt_array_push(&log->addresses, address)) return NULL;
        }
    }
    return wt_array_push(&log->steps, copy) ? &log->steps.items[log->steps.count - 1] : NULL;
}

void wt_step_log_clear(wt_step_log *log)
{
    log->steps.count = log->addresses.count = log->values.count = 0;
}

void wt_step_log_free(wt_step_log *log)
{
    free(log->steps.items);
    free(log->addresses.items);
    free(log->values.items);
    *log = (wt_step_log){0};
}

size_t wt_step_log_bytes(const wt_step_log *log)
{
    return log->steps.count * sizeof(wt_step) + log->addresses.count * sizeof(uint64_t) + log->values.count;
}

static uint64_t hash_addresses(uint64_t hash, const wt_step_log *log, const wt_step *step)
{
    if (step->list == WT_NONE) {
        uint64_t strides = (uint64_t)(uint32_t)step->row_stride << 32 | (uint32_t)step->lane_stride;
        return wt_hash_mix(wt_hash_mix(hash, step->address), strides);
    }
    uint64_t sum = 0;
    for (unsigned i = 0, count = wt_lane_count(step->mask); i < count; i++)
        sum = sum * 0x9e3779b97f4a7c15U + log->addresses.items[step->list + i];
    return wt_hash_mix(hash, sum);
}

uint64_t wt_step_log_pattern(const wt_step_log *log)
{
    uint64_t by_warp[WT_BLOCK_WARPS] = {0};
    uint32_t first_copy[WT_MBARRIER_AGENTS] = {0};
    for (size_t i = 0; i < log->steps.count; i++) {
        const wt_step *step = &log->steps.items[i];
        uint64_t hash = by_warp[step->warp],
                 what = (uint64_t)step->mask << 32 | step->row_shift << 8 | step->action;
        if (step->agent >= WT_MBARRIER_AGENTS) return 0;
        if (step->agent >= WT_COPY_AGENTS) {
            /* Copies are counted from the block's start, and only their order matters. */
            if (!first_copy[step->agent]) first_copy[step->agent] = step->tick;
            hash = wt_hash_mix(hash, (uint64_t)step->agent << 32 | (step->tick - first_copy[step->agent]));
        }
        if (step->action == WT_STEP_ACCESS)
            hash = hash_addresses(hash + step->origin->key, log, step);
        else if (step->action != WT_STEP_JOIN_LANES && step->action != WT_STEP_COPIED)
            return 0;
        by_warp[step->warp] = wt_hash_mix(hash, what);
    }
    uint64_t pattern = 0;
    for (unsigned warp = 0; warp < WT_BLOCK_WARPS; warp++)
        if (by_warp[warp]) pattern = wt_hash_mix(pattern + warp, by_warp[warp]);
    return pattern;
}

uint64_t wt_step_log_case(const wt_step_log *log, uint64_t pattern)
{
    enum { MOST_LOADS = 64 };
    uint32_t loads[MOST_LOADS + 1] = {0};
    unsigned load_count = 1;
    if (!pattern || log->values.count) return 0;
    for (size_t i = 0; i < log->steps.count; i++) {
        /* It matters which stores follow the same load, and not which load that is. */
        const wt_step *step = &log->steps.items[i];
        unsigned load = 0;
        if (step->action == WT_STEP_ACCESS && step->origin->site.kind == WT_STORE) {
            loads[load_count] = step->last_load;
            while (loads[load] != step->last_load)
                load++;
            if (load == load_count && ++load_count > MOST_LOADS) return 0;
        }
        pattern = wt_hash_mix(pattern, load * WT_BLOCK_WARPS + step->warp);
    }
    return pattern;
}

#include "format/summary.h"

typedef struct {
    uint64_t lowest, highest;
} span;

static void widen(span *all, span part)
{
    all->lowest = WT_MIN(all->lowest, part.lowest);
    all->highest = WT_MAX(all->highest, part.highest);
}

static span listed_span(const wt_batch *batch, const wt_event *event)
{
    span result = {UINT64_MAX, 0};
    const uint64_t *list = batch->addresses.items + event->list;
    for (unsigned i = 0, count = wt_lane_count(event->mask); i < count; i++)
        widen(&result, (span){list[i], list[i]});
    return result;
}

/* Exact within one row; across rows it takes in their inactive lanes. */
static span strided_span(const wt_event *event)
{
    if (event->mask == UINT32_MAX && event->row_shift == WT_SINGLE_ROW && event->lane_stride >= 0) {
        uint64_t last = event->address + (uint64_t)event->lane_stride * (WT_WARP_LANES - 1);
        if (last >= event->address) return (span){event->address, last};
    }
    unsigned first = wt_first_lane(event->mask),
             last = WT_WARP_LANES - 1 - (unsigned)__builtin_clz(event->mask);
    unsigned last_column = (1U << event->row_shift) - 1;
    int64_t first_row = first >> event->row_shift, last_row = last >> event->row_shift;
    bool one_row = first_row == last_row;
    int64_t left = (int64_t)event->lane_stride * (one_row ? first & last_column : 0);
    int64_t right = (int64_t)event->lane_stride * (one_row ? last & last_column : last_column);
    int64_t top = first_row * event->row_stride, bottom = last_row * event->row_stride;
    span result = {event->address + (uint64_t)(WT_MIN(left, right) + WT_MIN(top, bottom)),
                   event->address + (uint64_t)(WT_MAX(left, right) + WT_MAX(top, bottom))};
    return result.lowest <= result.highest ? result : (span){0, UINT64_MAX};
}

static uint32_t bit_of(unsigned number)
{
    return 1U << WT_MIN(number, 31);
}

wt_chunk wt_summarize(const wt_batch *batch)
{
    wt_chunk chunk = {
        .launch = batch->launch,
        .strand = batch->strand,
        .first_block = batch->runs.items[0].block,
        .last_block = batch->runs.items[batch->runs.count - 1].block,
        .records = batch->events.count,
    };
    span global = {UINT64_MAX, 0};
    for (size_t i = 0; i < batch->events.count; i++) {
        const wt_event *event = &batch->events.items[i];
        const wt_site *site = &batch->sites.items[event->site];
        chunk.lane_events += (uint64_t)wt_lane_count(event->mask) * event->repeat;
        chunk.kinds |= bit_of(site->kind);
        chunk.spaces |= bit_of(site->space);
        chunk.flags |= site->flags;
        chunk.has_values |= event->values != WT_NONE;
        if (site->space != WT_GLOBAL) continue;
        span touched = event->list == WT_NONE ? strided_span(event) : listed_span(batch, event);
        if (__builtin_add_overflow(touched.highest, WT_MAX(site->size_bytes, 1) - 1, &touched.highest))
            touched = (span){0, UINT64_MAX};
        widen(&global, touched);
    }
    if (global.lowest <= global.highest) {
        chunk.lowest_global = global.lowest;
        chunk.highest_global = global.highest;
    }
    return chunk;
}

#include "analyzer/model/outline.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/model/access.h"

static bool has_same_addresses(const wt_batch *batch, const wt_event *a, const wt_event *b)
{
    if (a->list == WT_NONE || b->list == WT_NONE)
        return a->list == b->list && a->address == b->address && a->lane_stride == b->lane_stride &&
               a->row_stride == b->row_stride && a->row_shift == b->row_shift;
    const uint64_t *addresses = batch->addresses.items;
    return memcmp(addresses + a->list, addresses + b->list, wt_lane_count(a->mask) * sizeof *addresses) == 0;
}

static bool is_whole(const wt_batch *batch, const wt_run *run, uint32_t block_threads)
{
    uint64_t entered = 0;
    const wt_event *events = batch->events.items + run->first_event;
    for (uint32_t i = 0; i < run->event_count && entered < block_threads; i++)
        if (batch->sites.items[events[i].site].kind == WT_ENTER) entered += wt_lane_count(events[i].mask);
    return run->ends_block && entered == block_threads;
}

static bool are_alike(const wt_batch *batch, const wt_run *first, const wt_run *second)
{
    if (!second->ends_block || first->event_count != second->event_count) return false;
    for (uint32_t i = 0; i < first->event_count; i++) {
        const wt_event *a = &batch->events.items[first->first_event + i], *b = a + first->event_count;
        if (a->site != b->site || a->mask != b->mask || a->warp != b->warp || a->repeat != b->repeat)
            return false;
        const wt_site *site = &batch->sites.items[a->site];
        if (a->operand != b->operand && site->kind != WT_ENTER) return false;
        if (site->space != WT_GLOBAL && !has_same_addresses(batch, a, b)) return false;
    }
    return true;
}

static wt_run_outline list_globals(wt_outline *outline, const wt_batch *batch, const wt_run *run)
{
    uint32_t first = (uint32_t)outline->globals.count, count = 0;
    for (uint32_t i = 0; i < run->event_count; i++) {
        outline->globals.items[first + count] = i;
        count += batch->sites.items[batch->events.items[run->first_event + i].site].space == WT_GLOBAL;
    }
    outline->globals.count += count;
    return (wt_run_outline){.first_global = first, .global_count = count};
}

static void extend_reach(wt_reach *reach, const wt_batch *batch, const wt_event *event)
{
    wt_span span = wt_event_span(batch, event);
    if (!reach->first) *reach = (wt_reach){event, span, 0};
    reach->bounds = (wt_span){WT_MIN(reach->bounds.start, span.start), WT_MAX(reach->bounds.end, span.end)};
    reach->address_bits |= wt_address_bits(batch, event);
}

bool wt_outline_batch(wt_outline *outline, const wt_batch *batch, uint32_t block_threads)
{
    outline->runs.count = outline->globals.count = outline->reaches.count = 0;
    if (!wt_array_reserve(&outline->runs, batch->runs.count) ||
        !wt_array_reserve(&outline->globals, batch->events.count + 1) ||
        !wt_array_reserve(&outline->reaches, batch->sites.count))
        return false;
    while (outline->reaches.count < batch->sites.count)
        outline->reaches.items[outline->reaches.count++] = (wt_reach){0};
    wt_run_outline *outlines = outline->runs.items;
    for (size_t i = 0; i < batch->runs.count; i++) {
        const wt_run *run = &batch->runs.items[i];
        bool is_twin = i > 0 && are_alike(batch, run - 1, run) &&
                       (outlines[i - 1].is_twin || is_whole(batch, run - 1, block_threads));
        outlines[i] = is_twin ? outlines[i - 1] : list_globals(outline, batch, run);
        outlines[i].is_twin = is_twin;
        const uint32_t *globals = outline->globals.items + outlines[i].first_global;
        for (uint32_t k = 0, count = outlines[i].global_count; k < count; k++) {
            const wt_event *event = &batch->events.items[run->first_event + globals[k]];
            extend_reach(&outline->reaches.items[event->site], batch, event);
        }
    }
    outline->runs.count = batch->runs.count;
    return true;
}

void wt_outline_free(wt_outline *outline)
{
    free(outline->runs.items);
    free(outline->globals.items);
    free(outline->reaches.items);
    *outline = (wt_outline){0};
}

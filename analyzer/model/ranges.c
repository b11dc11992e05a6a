#include "analyzer/model/ranges.h"

#include <stdlib.h>

static const wt_range *within_depth(const wt_range *parent)
{
    size_t depth = 0;
    for (const wt_range *range = parent; range; range = range->parent)
        depth++;
    return depth > WT_MAX_RANGE_DEPTH ? parent->parent : parent;
}

static bool add_range(wt_ranges *ranges, const wt_host_event *begin)
{
    wt_range *range = &ranges->items[ranges->count++];
    *range = (wt_range){.name = wt_host_text(begin, 0),
                        .parent = within_depth(wt_ranges_find(ranges, begin->range)),
                        .begin = begin,
                        .is_test = begin->flags & WT_RANGE_TEST};
    return wt_map_set(&ranges->by_id, begin->named_range.id, (uintptr_t)range);
}

bool wt_ranges_read(wt_ranges *ranges, const wt_contents *contents)
{
    const wt_host_event *events = contents->host_events, *end = events + contents->host_event_count;
    size_t count = 0;
    for (const wt_host_event *event = events; event < end; event++)
        count += event->kind == WT_HOST_RANGE_BEGIN;
    ranges->items = calloc(count + 1, sizeof *ranges->items);
    if (!ranges->items) return false;
    for (const wt_host_event *event = events; event < end; event++) {
        if (event->kind == WT_HOST_RANGE_BEGIN && !add_range(ranges, event)) return false;
        if (event->kind != WT_HOST_RANGE_END) continue;
        wt_range *ended = (wt_range *)wt_ranges_find(ranges, event->named_range.id);
        if (ended) ended->end = event;
    }
    return true;
}

void wt_ranges_free(wt_ranges *ranges)
{
    free(ranges->items);
    wt_map_free(&ranges->by_id);
    *ranges = (wt_ranges){0};
}

const wt_range *wt_ranges_find(const wt_ranges *ranges, uint64_t id)
{
    return id ? wt_map_pointer(&ranges->by_id, id) : NULL;
}

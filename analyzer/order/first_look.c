#include <stdlib.h>

#include "analyzer/model/access.h"
#include "analyzer/order/contest.h"
#include "analyzer/order/verdict.h"

wt_use wt_contesting_use(const wt_origin *origin)
{
    if (origin->is_wide && !wt_is_volatile_store(origin)) return origin->use;
    return wt_use_writes(origin->use) ? WT_PLAIN_WRITE : WT_PLAIN_READ;
}

bool wt_lanes_collide(const wt_event *event, const wt_origin *origin, const wt_span *spans, unsigned count)
{
    if (origin->use != WT_PLAIN_WRITE || origin->stores_constant) return false;
    /* Without values, nothing can be said against a whole warp that stores to one address. */
    if (event->list == WT_NONE && !event->lane_stride && !event->row_stride && event->values == WT_NONE)
        return false;
    uint64_t size_bytes = 0, reach = 0;
    for (unsigned i = 0; i < count; i++) {
        for (unsigned earlier = 0; spans[i].start < reach && earlier < i; earlier++)
            if (!wt_span_is_empty(wt_span_common(spans[earlier], spans[i]))) return true;
        size_bytes += spans[i].end - spans[i].start;
        reach = WT_MAX(reach, spans[i].end);
    }
    return size_bytes < (uint64_t)origin->size_bytes * wt_lane_count(event->mask);
}

static bool note_read(wt_first_look *look, uint64_t key, wt_span span)
{
    uint64_t *number = wt_map_insert(&look->read_numbers, key);
    if (!number || (!*number && !wt_array_push(&look->reads, span))) return false;
    if (!*number) *number = look->reads.count;
    look->reads.items[*number - 1] = wt_span_hull(look->reads.items[*number - 1], span);
    return true;
}

static bool note_write(wt_first_look *look, const wt_view *view, const wt_event *event,
                       const wt_origin *origin)
{
    wt_use use = wt_contesting_use(origin);
    wt_span spans[WT_WARP_LANES];
    unsigned count = wt_access_spans(view, event, origin, spans);
    bool collides = wt_lanes_collide(event, origin, spans, count);
    for (unsigned i = 0; i < count; i++)
        if (!(collides ? wt_bytes_add(&look->suspects, spans[i])
                       : wt_footprint_contest_span(&look->writes, spans[i], use, &look->suspects)) ||
            !wt_bytes_add(&look->writes.by_use[use], spans[i]))
            return false;
    return true;
}

bool wt_first_look_visit(wt_first_look *look, const wt_view *view)
{
    const wt_batch *batch = view->batch;
    wt_span *bounds = calloc(batch->sites.count + 1, sizeof *bounds);
    bool ok = bounds && wt_origins_read(&look->origins, view);
    for (size_t i = 0; ok && i < batch->events.count; i++) {
        const wt_event *event = &batch->events.items[i];
        const wt_origin *origin = look->origins.by_site.items[event->site];
        if (origin->site.space != WT_GLOBAL || !origin->size_bytes) continue;
        if (origin->observes) look->observing_lanes += wt_lane_count(event->mask);
        if (wt_use_writes(origin->use))
            ok = note_write(look, view, event, origin);
        else
            bounds[event->site] = wt_span_hull(bounds[event->site], wt_event_span(batch, event));
    }
    for (size_t site = 0; ok && site < batch->sites.count; site++)
        ok = wt_span_is_empty(bounds[site]) ||
             note_read(look, look->origins.by_site.items[site]->key, bounds[site]);
    free(bounds);
    return ok;
}

bool wt_first_look_merge(wt_first_look *look, const wt_first_look *from)
{
    look->observing_lanes += from->observing_lanes;
    for (const wt_map_entry *entry = NULL; (entry = wt_map_next(&from->read_numbers, entry));)
        if (!note_read(look, entry->key, from->reads.items[entry->value - 1])) return false;
    return wt_bytes_add_all(&look->suspects, &from->suspects) &&
           wt_footprint_contest(&look->writes, &from->writes, &look->suspects) &&
           wt_footprint_add_all(&look->writes, &from->writes);
}

bool wt_first_look_finish(wt_first_look *look)
{
    wt_bytes read = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < look->reads.count; i++)
        ok = wt_bytes_add(&read, look->reads.items[i]);
    WT_EACH_STRETCH (stretch, &read, WT_ALL_ADDRESSES)
        ok = ok && wt_footprint_contest_span(&look->writes, stretch, WT_PLAIN_READ, &look->suspects);
    wt_bytes_free(&read);
    return ok;
}

void wt_first_look_free(wt_first_look *look)
{
    wt_footprint_free(&look->writes);
    wt_bytes_free(&look->suspects);
    free(look->reads.items);
    wt_map_free(&look->read_numbers);
    wt_origins_free(&look->origins);
    *look = (wt_first_look){0};
}

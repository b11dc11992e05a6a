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

static bool add_write(wt_first_look *look, wt_span span, const wt_origin *origin)
{
    wt_use use = wt_contesting_use(origin);
    return wt_span_is_empty(span) || (wt_footprint_contest_span(&look->writes, span, use, &look->suspects) &&
                                      wt_bytes_add(&look->writes.by_use[use], span));
}

/* `pending` is the site's own, and gathers its writes for as long as each starts where the last ended. */
static bool note_write(wt_first_look *look, wt_span *pending, const wt_view *view, const wt_event *event,
                       const wt_origin *origin)
{
    wt_span spans[WT_WARP_LANES];
    unsigned count = wt_access_spans(view, event, origin, spans);
    bool collides = wt_lanes_collide(event, origin, spans, count);
    for (unsigned i = 0; i < count; i++) {
        if (collides && !wt_bytes_add(&look->suspects, spans[i])) return false;
        if (spans[i].start != pending->end) {
            if (!add_write(look, *pending, origin)) return false;
            pending->start = spans[i].start;
        }
        pending->end = spans[i].end;
    }
    return true;
}

bool wt_first_look_visit(wt_first_look *look, const wt_view *view)
{
    const wt_batch *batch = view->batch;
    wt_span *pending = calloc(batch->sites.count + 1, sizeof *pending);
    bool ok = pending && wt_origins_read(&look->origins, view);
    const wt_origin *const *origins = look->origins.by_site.items;
    for (size_t i = 0; ok && i < batch->runs.count; i++) {
        WT_EACH_GLOBAL_EVENT (event, view, &batch->runs.items[i]) {
            const wt_origin *origin = origins[event->site];
            if (origin->use == WT_PLAIN_READ || !origin->size_bytes) continue;
            if (origin->observes) look->observing_lanes += wt_lane_count(event->mask);
            if (wt_use_writes(origin->use))
                ok = ok && note_write(look, &pending[event->site], view, event, origin);
        }
    }
    for (size_t site = 0; ok && site < batch->sites.count; site++) {
        const wt_reach *reach = &view->outline->reaches.items[site];
        if (!reach->first || !origins[site]->size_bytes) continue;
        ok = wt_use_writes(origins[site]->use) ? add_write(look, pending[site], origins[site])
                                               : note_read(look, origins[site]->key, reach->bounds);
    }
    free(pending);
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

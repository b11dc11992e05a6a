#include "analyzer/order/lanes.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/model/access.h"
#include "analyzer/order/footprint.h"

enum { WINDOW_ACCESSES = 16, WIDEST_SPAN_BYTES = 1 << 30 };

typedef struct {
    const wt_origin *origin;
    wt_span span;
    uint32_t mask;
    uint32_t offsets[WT_WARP_LANES]; /* from the span's start; 0 for an idle lane */
} recent_access;

struct wt_lane_window {
    uint64_t count; /* the newest is at (count - 1) % WINDOW_ACCESSES */
    recent_access accesses[WINDOW_ACCESSES];
};

static bool is_plain(const wt_origin *origin)
{
    return wt_site_is_access(&origin->site) && !wt_use_is_strong(origin->use) &&
           !(origin->site.flags & (WT_ASYNC | WT_BULK | WT_MATRIX));
}

void wt_lanes_follow(wt_lane_window *window, const wt_origin *origin)
{
    if (window && !is_plain(origin) && origin->site.kind != WT_EXIT) window->count = 0;
}

/* As in `a[i] += x`. Lanes that collide there do so within the store, which a replay sees. */
static bool have_same_addresses(const recent_access *a, const recent_access *b)
{
    return a->span.start == b->span.start && a->span.end == b->span.end && a->mask == b->mask &&
           memcmp(a->offsets, b->offsets, sizeof a->offsets) == 0;
}

/* The lanes that write any of `size_bytes` from an offset, which wraps round below the write's span. */
static uint32_t writers_of(const recent_access *write, uint32_t offset, uint32_t size_bytes)
{
    uint32_t written = write->origin->size_bytes, lanes = 0;
    for (unsigned lane = 0; lane < WT_WARP_LANES; lane++)
        lanes |= (uint32_t)(write->offsets[lane] - offset + written - 1 < written + size_bytes - 1) << lane;
    return lanes & write->mask;
}

/* A read that comes before the write goes wrong only if the warp splits between the two, and a flag's value
 * is the same whoever stored it. */
static wt_race_reason reason_for(const recent_access *first)
{
    return first->origin->use == WT_PLAIN_WRITE && !first->origin->stores_constant ? WT_RACE_IN_WARP
                                                                                   : WT_RACE_IN_STEP;
}

static bool compare(const recent_access *first, const recent_access *second, uint64_t block, unsigned warp,
                    wt_races *races)
{
    if (first->origin->use == second->origin->use ||
        wt_span_is_empty(wt_span_common(first->span, second->span)) || have_same_addresses(first, second))
        return true;
    bool writes_first = first->origin->use == WT_PLAIN_WRITE;
    const recent_access *write = writes_first ? first : second, *read = writes_first ? second : first;
    WT_EACH_LANE (lane, read->mask) {
        uint64_t address = read->span.start + read->offsets[lane];
        uint32_t writers =
            writers_of(write, (uint32_t)(address - write->span.start), read->origin->size_bytes);
        if (!writers || writers >> lane & 1) continue;
        wt_racer writer = {write->origin, block, warp, writers},
                 reader = {read->origin, block, warp, 1U << lane};
        if (!wt_races_add(races, writes_first ? &writer : &reader, writes_first ? &reader : &writer,
                          reason_for(first), address))
            return false;
    }
    return true;
}

bool wt_lanes_access(wt_lane_window **window, const wt_view *view, uint64_t block, const wt_event *event,
                     const wt_origin *origin, wt_races *races)
{
    if (!origin->is_users || !origin->size_bytes || origin->site.unused_bytes || !is_plain(origin))
        return true;
    recent_access made = {origin, wt_event_span(view->batch, event), .mask = event->mask};
    if (made.span.end - made.span.start > WIDEST_SPAN_BYTES) return true;
    WT_EACH_LANE (lane, event->mask)
        made.offsets[lane] = (uint32_t)(wt_lane_address(view->batch, event, lane) - made.span.start);
    if (!*window) {
        if (!(*window = malloc(sizeof **window))) return false;
        (*window)->count = 0;
    }
    wt_lane_window *recent = *window;
    for (uint64_t i = 0; i < WT_MIN(recent->count, WINDOW_ACCESSES); i++)
        if (!compare(&recent->accesses[i], &made, block, event->warp, races)) return false;
    recent->accesses[recent->count++ % WINDOW_ACCESSES] = made;
    return true;
}

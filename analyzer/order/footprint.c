#include "analyzer/order/footprint.h"

#include "analyzer/model/access.h"

static bool add_part(wt_bytes *into, const wt_bytes *set, wt_span within)
{
    if (wt_bytes_is_empty(set)) return true;
    WT_EACH_STRETCH (stretch, set, within)
        if (!wt_bytes_add(into, stretch)) return false;
    return true;
}

bool wt_footprint_add_all(wt_footprint *footprint, const wt_footprint *other)
{
    for (wt_use use = 0; use < WT_USE_COUNT; use++)
        if (!wt_bytes_add_all(&footprint->by_use[use], &other->by_use[use])) return false;
    return true;
}

bool wt_footprint_contest_span(const wt_footprint *footprint, wt_span span, wt_use use, wt_bytes *contested)
{
    for (wt_use earlier = 0; earlier < WT_USE_COUNT; earlier++)
        if (wt_uses_conflict(earlier, use) && !add_part(contested, &footprint->by_use[earlier], span))
            return false;
    return true;
}

/* By whole sets, which is quick however ragged they are. The time goes by the size of `b`. */
static bool add_common(wt_bytes *into, const wt_bytes *a, const wt_bytes *b)
{
    if (wt_bytes_is_empty(a) || wt_bytes_is_empty(b)) return true;
    wt_bytes only_b = {0}, both = {0};
    bool ok = wt_bytes_add_all(&only_b, b) && wt_bytes_remove_all(&only_b, a) && wt_bytes_add_all(&both, b) &&
              wt_bytes_remove_all(&both, &only_b) && wt_bytes_add_all(into, &both);
    wt_bytes_free(&only_b);
    wt_bytes_free(&both);
    return ok;
}

bool wt_footprint_contest(const wt_footprint *footprint, const wt_footprint *other, wt_bytes *contested)
{
    for (wt_use a = 0; a < WT_USE_COUNT; a++)
        for (wt_use b = 0; b < WT_USE_COUNT; b++)
            if (wt_uses_conflict(a, b) && !add_common(contested, &footprint->by_use[a], &other->by_use[b]))
                return false;
    return true;
}

void wt_footprint_free(wt_footprint *footprint)
{
    for (wt_use use = 0; use < WT_USE_COUNT; use++)
        wt_bytes_free(&footprint->by_use[use]);
}

unsigned wt_access_spans(const wt_view *view, const wt_event *event, const wt_origin *origin,
                         wt_span spans[WT_WARP_LANES])
{
    if (origin->site.space != WT_GLOBAL || !origin->size_bytes) return 0;
    bool is_whole = origin->size_bytes == origin->site.size_bytes && !origin->site.unused_bytes;
    if (is_whole) return wt_lane_spans(view->batch, event, event->mask, spans);
    unsigned count = 0;
    WT_EACH_LANE (lane, event->mask)
        count = wt_append_span(spans, count, wt_used_span(view, event, lane));
    return count;
}

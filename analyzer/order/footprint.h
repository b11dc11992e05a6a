/* The global bytes that something touched, by how it used them. */
#ifndef WT_ANALYZER_ORDER_FOOTPRINT_H
#define WT_ANALYZER_ORDER_FOOTPRINT_H

#include "analyzer/model/bytes.h"
#include "analyzer/order/origin.h"

/* Starts zeroed. Functions that return a bool return false if memory ran out. */
typedef struct {
    wt_bytes by_use[WT_USE_COUNT];
} wt_footprint;

static inline bool wt_uses_conflict(wt_use a, wt_use b)
{
    return (wt_use_writes(a) || wt_use_writes(b)) && !(wt_use_is_strong(a) && wt_use_is_strong(b));
}

bool wt_footprint_add_all(wt_footprint *footprint, const wt_footprint *other);
/* Adds to `contested` the bytes of the span at which this use conflicts with the footprint. */
bool wt_footprint_contest_span(const wt_footprint *footprint, wt_span span, wt_use use, wt_bytes *contested);
/* The same for all that another footprint has. */
bool wt_footprint_contest(const wt_footprint *footprint, const wt_footprint *other, wt_bytes *contested);
/* Leaves it empty, and usable. */
void wt_footprint_free(wt_footprint *footprint);

#define WT_ALL_ADDRESSES ((wt_span){0, UINT64_MAX})

static inline bool wt_span_is_empty(wt_span span)
{
    return span.start >= span.end;
}

static inline wt_span wt_span_common(wt_span a, wt_span b)
{
    return (wt_span){WT_MAX(a.start, b.start), WT_MIN(a.end, b.end)};
}

/* The least that holds both. `a` may be empty. */
static inline wt_span wt_span_hull(wt_span a, wt_span b)
{
    return wt_span_is_empty(a) ? b : (wt_span){WT_MIN(a.start, b.start), WT_MAX(a.end, b.end)};
}

/* Runs the statement that follows for each stretch of a set within a span, rising. */
#define WT_EACH_STRETCH(stretch, set, within)                                                                \
    for (wt_span stretch = wt_bytes_first(set, within); /* NOLINT(bugprone-macro-parentheses): a name */     \
         !wt_span_is_empty(stretch);                                                                         \
         (stretch) = wt_bytes_first(set, (wt_span){(stretch).end, (within).end}))

/* The bytes that a global access surely touches, in as few spans as is cheap. Returns how many. */
unsigned wt_access_spans(const wt_view *view, const wt_event *event, const wt_origin *origin,
                         wt_span spans[WT_WARP_LANES]);

#endif

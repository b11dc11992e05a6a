/* Judges an access: which buffer was meant, and which lanes missed it. Checks and predicates share it, so
 * they agree. The answer depends on the event and its launch alone, never on what was read before. */
#ifndef WT_ANALYZER_MODEL_ACCESS_H
#define WT_ANALYZER_MODEL_ACCESS_H

#include "analyzer/model/bytes.h"
#include "analyzer/model/view.h"

/* A global address this low is a null pointer with an offset. */
enum { WT_NULL_REACH_BYTES = 1 << 24 };

/* Masks of lanes. Bytes that a load ignores don't count. No lane is both `oob` and `freed`. */
typedef struct {
    uint32_t oob;        /* outside the buffer, shared window or stack that was meant */
    uint32_t strayed;    /* those of `oob` that landed in another live buffer */
    uint32_t freed;      /* in a buffer that has been freed */
    uint32_t misaligned; /* not a multiple of the size */
    uint32_t unknown;    /* went through, in memory of which the trace knows nothing */
    /* The live global buffer that all lanes meant and lie in; NULL if there is no single one. */
    const wt_buffer *inside;
} wt_access;

static inline uint32_t wt_access_faults(const wt_access *access)
{
    return access->oob | access->freed | access->misaligned;
}

/* All zero for what is not a load, a store or an atomic. A warp within one buffer costs a few comparisons. */
wt_access wt_classify(const wt_view *view, const wt_event *event);

/* Whether all accesses of a global site in this chunk are aligned and inside one buffer. May say no where
 * they are. The view needs its outline, in which the site must have events. */
bool wt_site_stays_inside(const wt_view *view, uint32_t site);

/* What one lane meant to touch. Its offset is (int64_t)(address - span.start). */
typedef struct {
    /* Global: the buffer's extent. Shared: the program's part of the window; cluster: the same, with the
     * rank. Local: the stack. {0, 0} if unknown. */
    wt_span span;
    const wt_buffer *buffer; /* global only; live or freed; NULL if unknown */
    /* The offset among the launch's argument bytes of a pointer into `buffer`, or WT_NONE. */
    uint32_t pointer_offset;
    bool derived; /* the code shows that the address derives from that pointer */
} wt_target;

/* `lane` must be active. Works for any event with an address. Where wt_access.inside is set, `span` and
 * `buffer` are the same for all lanes. */
wt_target wt_lane_target(const wt_view *view, const wt_event *event, unsigned lane);

/* Whether all lanes have the same wt_target.span, as most do; and if so, that. May say no where they have. */
bool wt_common_target(const wt_view *view, const wt_event *event, wt_span *span);

/* The offset among the argument bytes of the first aligned word that points into the span, or WT_NONE. */
uint32_t wt_launch_pointer_into(const wt_launch *launch, wt_span span);

/* What the site's addresses must be a multiple of; at least 1. */
uint32_t wt_site_alignment(const wt_site *site);

/* Every active lane's address is a multiple of the lowest of these bits. */
static inline uint64_t wt_address_bits(const wt_batch *batch, const wt_event *event)
{
    if (event->list == WT_NONE)
        return event->address | (uint32_t)event->lane_stride | (uint32_t)event->row_stride;
    uint64_t bits = 0;
    for (unsigned i = 0, count = wt_lane_count(event->mask); i < count; i++)
        bits |= batch->addresses.items[event->list + i];
    return bits;
}

/* wt_event_span, for any event. */
wt_span wt_span_of_lanes(const wt_batch *batch, const wt_event *event);

/* Bounds on the bytes that the active lanes touch. */
static inline wt_span wt_event_span(const wt_batch *batch, const wt_event *event)
{
    if (event->mask != UINT32_MAX || event->list != WT_NONE) return wt_span_of_lanes(batch, event);
    int64_t across = (int64_t)event->lane_stride * ((1 << event->row_shift) - 1);
    int64_t down = (int64_t)event->row_stride * ((WT_WARP_LANES - 1) >> event->row_shift);
    uint64_t low = event->address + (uint64_t)(WT_MIN(across, 0) + WT_MIN(down, 0));
    uint64_t high = event->address + (uint64_t)(WT_MAX(across, 0) + WT_MAX(down, 0));
    if (low > high) return wt_span_of_lanes(batch, event); /* they wrap round */
    return (wt_span){low, wt_span_at(high, batch->sites.items[event->site].size_bytes).end};
}

/* The bytes of one lane's access that surely matter: not those that a load ignores at either end, and only
 * the first of an asynchronous copy that may fill the rest with zeros. Can be empty. */
wt_span wt_used_span(const wt_view *view, const wt_event *event, unsigned lane);

/* Whether the lanes together touch exactly the bytes of wt_event_span, as in a coalesced access. May say no
 * for an unusual pattern that does. */
bool wt_event_is_dense(const wt_batch *batch, const wt_event *event);

/* The bytes that some of the event's lanes touch, in as few spans as is cheap. Returns how many. */
unsigned wt_lane_spans(const wt_batch *batch, const wt_event *event, uint32_t lanes,
                       wt_span spans[WT_WARP_LANES]);
/* Adds those to a set. False if memory ran out. */
bool wt_bytes_add_lanes(wt_bytes *set, const wt_view *view, const wt_event *event, uint32_t lanes);

/* Appends a span to `count` others, or lengthens the last if it starts there. Returns the new count. */
static inline unsigned wt_append_span(wt_span *spans, unsigned count, wt_span span)
{
    if (count > 0 && span.start >= spans[count - 1].start && span.start <= spans[count - 1].end)
        spans[count - 1].end = WT_MAX(spans[count - 1].end, span.end);
    else if (span.start < span.end)
        spans[count++] = span;
    return count;
}

#endif

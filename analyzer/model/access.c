#include "analyzer/model/access.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/model/classifier.h"

enum {
    BULK_ALIGNMENT = 16,
    /* Libraries keep their state at the start of the system's part of the shared window. */
    SYSTEM_SHARED_SLACK_BYTES = 256,
};

wt_classifier *wt_classifier_new(void)
{
    return calloc(1, sizeof(wt_classifier));
}

void wt_classifier_free(wt_classifier *classifier)
{
    if (classifier) free(classifier->hits.items);
    free(classifier);
}

bool wt_classifier_begin(wt_classifier *classifier, const wt_view *view)
{
    if (classifier->launch != view->launch) {
        classifier->launch = view->launch;
        classifier->resolved_slots = classifier->doubtful_slots = 0;
        classifier->knows_stack = false;
    }
    memset(classifier->recent, 0, sizeof classifier->recent);
    classifier->next_recent = 0;
    size_t site_count = view->batch->sites.count;
    if (!wt_array_reserve(&classifier->hits, site_count + 1)) return false;
    memset(classifier->hits.items, 0, site_count * sizeof *classifier->hits.items);
    return true;
}

static unsigned last_lane(uint32_t mask)
{
    return WT_WARP_LANES - 1 - (unsigned)__builtin_clz(mask);
}

/* Whether the lanes' addresses are on one line: address + lane x lane_stride. */
static bool is_linear(const wt_event *event)
{
    if (event->list != WT_NONE) return false;
    return wt_first_lane(event->mask) >> event->row_shift == last_lane(event->mask) >> event->row_shift ||
           event->row_stride == (int64_t)event->lane_stride * (1 << event->row_shift);
}

wt_span wt_span_of_lanes(const wt_batch *batch, const wt_event *event)
{
    uint64_t low = UINT64_MAX, high = 0;
    if (event->list != WT_NONE) {
        const uint64_t *addresses = &batch->addresses.items[event->list];
        for (unsigned i = 0, count = wt_lane_count(event->mask); i < count; i++) {
            low = WT_MIN(low, addresses[i]);
            high = WT_MAX(high, addresses[i]);
        }
    } else {
        /* The extremes are at the ends of a line, or at the corners of full rows. */
        uint32_t lanes = event->mask;
        if (is_linear(event))
            lanes = 1U << wt_first_lane(lanes) | 1U << last_lane(lanes);
        else if (lanes == UINT32_MAX)
            lanes = 1U | 1U << ((1U << event->row_shift) - 1) |
                    1U << (WT_WARP_LANES - (1U << event->row_shift)) | 1U << (WT_WARP_LANES - 1);
        WT_EACH_LANE (lane, lanes) {
            uint64_t address = wt_lane_address(batch, event, lane);
            low = WT_MIN(low, address);
            high = WT_MAX(high, address);
        }
    }
    return (wt_span){low, wt_span_at(high, batch->sites.items[event->site].size_bytes).end};
}

bool wt_event_is_dense(const wt_batch *batch, const wt_event *event)
{
    uint32_t lanes = event->mask >> wt_first_lane(event->mask);
    if (lanes == 1) return true;
    if (!is_linear(event)) return false;
    if (event->lane_stride == 0) return true;
    bool has_holes = lanes & (lanes + 1);
    return !has_holes && llabs(event->lane_stride) <= batch->sites.items[event->site].size_bytes;
}

unsigned wt_lane_spans(const wt_batch *batch, const wt_event *event, uint32_t lanes,
                       wt_span spans[WT_WARP_LANES])
{
    if (lanes == event->mask && wt_event_is_dense(batch, event)) {
        spans[0] = wt_event_span(batch, event);
        return 1;
    }
    uint64_t size = batch->sites.items[event->site].size_bytes;
    bool has_dense_rows =
        lanes == UINT32_MAX && event->list == WT_NONE && event->lane_stride == (int64_t)size;
    unsigned count = 0, width = has_dense_rows ? 1U << event->row_shift : 1;
    for (; lanes; lanes &= (uint32_t)(UINT64_MAX << (wt_first_lane(lanes) + width)))
        count = wt_append_span(spans, count,
                               wt_span_at(wt_lane_address(batch, event, wt_first_lane(lanes)), size * width));
    return count;
}

bool wt_bytes_add_lanes(wt_bytes *set, const wt_view *view, const wt_event *event, uint32_t lanes)
{
    wt_span spans[WT_WARP_LANES];
    for (unsigned i = 0, count = wt_lane_spans(view->batch, event, lanes, spans); i < count; i++)
        if (!wt_bytes_add(set, spans[i])) return false;
    return true;
}

static bool may_fill_with_zeros(const wt_site *site, const wt_instruction *instruction)
{
    if (site->kind != WT_LOAD || (site->flags & (WT_ASYNC | WT_BULK)) != WT_ASYNC) return false;
    return !instruction || strstr(instruction->text, ".ZFILL");
}

wt_span wt_used_span(const wt_view *view, const wt_event *event, unsigned lane)
{
    const wt_site *site = wt_view_site(view, event);
    uint64_t address = wt_lane_address(view->batch, event, lane);
    if (may_fill_with_zeros(site, view->instructions[event->site])) return wt_span_at(address, 1);
    wt_span whole = wt_span_at(address, site->size_bytes);
    if (!site->unused_bytes || site->size_bytes > WT_MAX_VALUE_BYTES || site->flags & WT_WITHHELD)
        return whole;
    uint32_t used = ~site->unused_bytes & (uint32_t)((UINT64_C(1) << site->size_bytes) - 1);
    if (!used) return (wt_span){address, address};
    return wt_span_at(address + wt_first_lane(used), last_lane(used) + 1 - wt_first_lane(used));
}

uint32_t wt_site_alignment(const wt_site *site)
{
    uint32_t size = site->flags & WT_BULK ? WT_MIN(site->size_bytes, BULK_ALIGNMENT) : site->size_bytes;
    bool is_natural = size > 0 && !(size & (size - 1)) && size <= WT_MAX_VALUE_BYTES;
    return is_natural && !(site->flags & WT_WARPGROUP) ? size : 1;
}

static uint32_t misaligned_lanes(const wt_batch *batch, const wt_event *event, const wt_site *site)
{
    uint32_t alignment = wt_site_alignment(site);
    if (!(wt_address_bits(batch, event) & (alignment - 1))) return 0;
    uint32_t lanes = 0;
    WT_EACH_LANE (lane, event->mask)
        if (wt_lane_address(batch, event, lane) & (alignment - 1)) lanes |= 1U << lane;
    return lanes;
}

static uint32_t lanes_outside(const wt_view *view, const wt_event *event, wt_span allowed)
{
    if (wt_span_holds(allowed, wt_event_span(view->batch, event))) return 0;
    uint32_t lanes = 0;
    WT_EACH_LANE (lane, event->mask) {
        wt_span used = wt_used_span(view, event, lane);
        bool matters = used.start < used.end || used.start == UINT64_MAX;
        if (matters && !wt_span_holds(allowed, used)) lanes |= 1U << lane;
    }
    return lanes;
}

static wt_span shared_window(const wt_launch *launch)
{
    return (wt_span){launch->function->shared_start, wt_launch_shared_end(launch)};
}

/* Whether the instruction was written by the user, not inlined from a library. */
static bool is_users_own(const wt_view *view, const wt_event *event)
{
    const wt_instruction *instruction = view->instructions[event->site];
    if (!instruction || instruction->location == WT_NONE) return false;
    const wt_contents *contents = view->trace->contents;
    uint32_t source =
        contents->code[wt_view_site(view, event)->function].locations[instruction->location].source;
    return source < contents->source_count && !contents->sources[source].is_library;
}

/* A block that resizes its window is judged by the hardware alone. */
static wt_span allowed_shared(const wt_view *view)
{
    wt_span window = shared_window(view->launch);
    if (view->launch->kinds & 1U << WT_RESIZE_SHARED) window.end = INT64_MAX;
    return window;
}

/* An access to the system's part is an index gone negative if other lanes are in the program's part, if it
 * stays close to that, or if the user's own code makes it in the upper half. */
static uint32_t shared_lanes_outside(const wt_view *view, const wt_event *event)
{
    wt_span window = allowed_shared(view);
    uint32_t lanes = lanes_outside(view, event, window);
    if (lanes != event->mask || window.start <= SYSTEM_SHARED_SLACK_BYTES) return lanes;
    uint64_t system_end =
        is_users_own(view, event) ? window.start / 2 : window.start - SYSTEM_SHARED_SLACK_BYTES;
    return lanes_outside(view, event, (wt_span){0, system_end}) ? lanes : 0;
}

static wt_span cluster_window(const wt_launch *launch, uint64_t address)
{
    uint64_t base = address >> WT_CLUSTER_RANK_SHIFT << WT_CLUSTER_RANK_SHIFT;
    wt_span window = shared_window(launch);
    return (wt_span){base + window.start, base + window.end};
}

static uint32_t cluster_lanes_outside(const wt_view *view, const wt_event *event)
{
    const uint64_t *shape = view->launch->event->launch.cluster;
    uint64_t blocks = shape[0] * shape[1] * shape[2], end = allowed_shared(view).end;
    uint32_t lanes = 0;
    WT_EACH_LANE (lane, event->mask) {
        wt_span used = wt_used_span(view, event, lane);
        uint64_t rank = used.start >> WT_CLUSTER_RANK_SHIFT;
        bool overruns = used.start < used.end && used.end - (rank << WT_CLUSTER_RANK_SHIFT) > end;
        if ((blocks && rank >= blocks) || overruns) lanes |= 1U << lane;
    }
    return lanes;
}

static uint64_t stack_top_in(const wt_batch *batch)
{
    for (size_t i = 0; i < batch->events.count; i++) {
        const wt_event *event = &batch->events.items[i];
        if (batch->sites.items[event->site].kind == WT_ENTER)
            return wt_lane_address(batch, event, wt_first_lane(event->mask));
    }
    return 0;
}

/* All of a launch's stacks have one top, which its first chunk shows. 0 if unknown. */
static uint64_t read_stack_top(const wt_view *view)
{
    size_t first = view->launch->strands[0].chunks[0];
    if (view->chunk == &view->trace->contents->chunks[first]) return stack_top_in(view->batch);
    wt_decoder *decoder = wt_decoder_new();
    wt_batch batch = {0};
    bool ok = decoder && wt_reader_decode(view->trace->reader, decoder, first, &batch, NULL);
    uint64_t top = ok ? stack_top_in(&batch) : 0;
    wt_batch_free(&batch);
    wt_decoder_free(decoder);
    return top;
}

static wt_span stack_of(const wt_view *view, const wt_site *site)
{
    wt_classifier *classifier = view->classifier;
    if (!classifier->knows_stack) classifier->stack_top = read_stack_top(view);
    classifier->knows_stack = true;
    uint64_t top = classifier->stack_top, size = view->launch->function->stack_bytes;
    /* The driver's own functions, such as printf, take more than the kernel declares. */
    bool has_bottom = size != UINT32_MAX && size <= top && site->function != WT_NONE;
    return (wt_span){has_bottom ? top - size : 0, top};
}

wt_access wt_classify(const wt_view *view, const wt_event *event)
{
    const wt_site *site = wt_view_site(view, event);
    wt_access access = {0};
    if (!wt_site_is_access(site) || site->size_bytes == 0) return access;
    if (site->space == WT_GLOBAL) {
        access = wt_classify_global(view, event);
    } else if (site->space == WT_SHARED) {
        access.oob = shared_lanes_outside(view, event);
    } else if (site->space == WT_CLUSTER) {
        access.oob = cluster_lanes_outside(view, event);
    } else if (site->space == WT_LOCAL) {
        wt_span stack = stack_of(view, site);
        access.oob = stack.end ? lanes_outside(view, event, stack) : 0;
    } else {
        return access;
    }
    access.misaligned = misaligned_lanes(view->batch, event, site);
    if (site->flags & WT_WITHHELD && site->space != WT_GLOBAL) access.oob |= event->mask & ~access.misaligned;
    return access;
}

bool wt_site_stays_inside(const wt_view *view, uint32_t site)
{
    const wt_reach *reach = &view->outline->reaches.items[site];
    const wt_region *hit = &view->classifier->hits.items[site];
    return wt_classify(view, reach->first).inside && hit->buffer && wt_span_holds(hit->span, reach->bounds) &&
           !(reach->address_bits & (wt_site_alignment(&view->batch->sites.items[site]) - 1));
}

bool wt_common_target(const wt_view *view, const wt_event *event, wt_span *span)
{
    const wt_site *site = wt_view_site(view, event);
    if (site->space == WT_SHARED || site->space == WT_LOCAL) {
        *span = site->space == WT_SHARED ? shared_window(view->launch) : stack_of(view, site);
        return true;
    }
    if (site->space != WT_GLOBAL || !wt_site_is_access(site) || site->size_bytes == 0) return false;
    const wt_buffer *inside = wt_classify_global(view, event).inside;
    if (!inside) return false;
    const wt_region *hit = &view->classifier->hits.items[event->site];
    *span =
        hit->buffer == inside ? hit->span : wt_global_target(view, event, wt_first_lane(event->mask)).span;
    return true;
}

wt_target wt_lane_target(const wt_view *view, const wt_event *event, unsigned lane)
{
    const wt_site *site = wt_view_site(view, event);
    if (site->space == WT_GLOBAL) return wt_global_target(view, event, lane);
    wt_target target = {.pointer_offset = WT_NONE};
    if (site->space == WT_SHARED) target.span = shared_window(view->launch);
    if (site->space == WT_CLUSTER)
        target.span = cluster_window(view->launch, wt_lane_address(view->batch, event, lane));
    if (site->space == WT_LOCAL) target.span = stack_of(view, site);
    return target;
}

#include "analyzer/order/usage.h"

#include <stdlib.h>

enum { MAX_ROWS = 1 << 20 }; /* of a call with more, only so many are checked */

bool wt_usages_add(wt_usages *usages, const wt_usage *usage)
{
    uint64_t *number = wt_map_insert(&usages->index, (uint64_t)usage->operation << 32 | usage->buffer->id);
    if (!number || (!*number && !wt_array_push(&usages->list, *usage))) return false;
    if (!*number) *number = usages->list.count;
    wt_usage *known = &usages->list.items[*number - 1];
    for (wt_use use = 0; use < WT_USE_COUNT; use++)
        if (!wt_span_is_empty(usage->bounds[use]))
            known->bounds[use] = wt_span_hull(known->bounds[use], usage->bounds[use]);
    known->polls |= usage->polls;
    known->acquires |= usage->acquires;
    return true;
}

void wt_usages_free(wt_usages *usages)
{
    free(usages->list.items);
    wt_map_free(&usages->index);
    *usages = (wt_usages){0};
}

static bool is_poll(const wt_origin *origin, const wt_event *event)
{
    return origin->use == WT_STRONG_READ &&
           (event->repeat > 1 || origin->fence_after || origin->instruction->scope == WT_SCOPE_SYSTEM);
}

/* `pending` is the site's own, and gathers its accesses for as long as they stay in one buffer. */
static bool add_span(wt_usages *usages, wt_usage *pending, const wt_view *view, const wt_origin *origin,
                     wt_span span)
{
    if (!pending->buffer || !wt_span_holds(wt_buffer_span(pending->buffer), span)) {
        if (pending->buffer && !wt_usages_add(usages, pending)) return false;
        *pending = (wt_usage){wt_live_allocation_at(view->trace, span.start, view->launch->position),
                              .operation = pending->operation};
    }
    pending->bounds[origin->use] = wt_span_hull(pending->bounds[origin->use], span);
    return true;
}

static bool add_event(wt_usages *usages, wt_usage *pending, const wt_view *view, const wt_event *event,
                      const wt_origin *origin)
{
    wt_span spans[WT_WARP_LANES] = {wt_event_span(view->batch, event)};
    bool stays = pending->buffer && wt_span_holds(wt_buffer_span(pending->buffer), spans[0]);
    for (unsigned i = 0, count = stays ? 1 : wt_access_spans(view, event, origin, spans); i < count; i++) {
        if (!add_span(usages, pending, view, origin, spans[i])) return false;
        pending->polls |= is_poll(origin, event);
        pending->acquires |= origin->site.kind == WT_ATOMIC && origin->observes && origin->fence_after;
    }
    return true;
}

/* Whether the site's reach says all, as for plain accesses to one allocation. It is then in `pending`. */
static bool take_reach(wt_usage *pending, const wt_view *view, const wt_origin *origin, wt_span reach)
{
    if (wt_use_is_strong(origin->use) || origin->size_bytes != origin->site.size_bytes ||
        origin->site.unused_bytes)
        return false;
    const wt_buffer *buffer = wt_live_allocation_at(view->trace, reach.start, view->launch->position);
    if (!buffer || !wt_span_holds(wt_buffer_span(buffer), reach) || buffer->kind == WT_MEMORY_INTERNAL)
        return false;
    pending->buffer = buffer;
    pending->bounds[origin->use] = reach;
    return true;
}

bool wt_usages_add_view(wt_usages *usages, size_t operation, const wt_view *view, wt_origins *origins)
{
    const wt_batch *batch = view->batch;
    wt_usage *pending = calloc(batch->sites.count + 1, sizeof *pending);
    bool *by_event = calloc(batch->sites.count + 1, sizeof *by_event);
    bool ok = pending && by_event && wt_origins_read(origins, view);
    for (size_t site = 0; ok && site < batch->sites.count; site++) {
        const wt_reach *reach = &view->outline->reaches.items[site];
        const wt_origin *origin = origins->by_site.items[site];
        pending[site].operation = operation;
        by_event[site] =
            reach->first && origin->size_bytes && !take_reach(&pending[site], view, origin, reach->bounds);
    }
    WT_EACH_RUN (run, batch)
        WT_EACH_GLOBAL_EVENT (event, view, run)
            if (ok && by_event[event->site])
                ok = add_event(usages, &pending[event->site], view, event,
                               origins->by_site.items[event->site]);
    free(by_event);
    for (size_t site = 0; ok && site < batch->sites.count; site++)
        ok = !pending[site].buffer || wt_usages_add(usages, &pending[site]);
    free(pending);
    return ok;
}

/* What a call does at one of its ends. */
typedef struct {
    const wt_buffer *buffer; /* NULL for memory that the trace doesn't know */
    wt_use use;
    uint64_t address, row_bytes, rows, slices, pitch_bytes, slice_bytes;
} call_end;

static unsigned ends_of(const wt_trace *trace, const wt_host_event *call, call_end ends[2])
{
    size_t position = (size_t)(call - trace->contents->host_events);
    if (call->kind == WT_HOST_FREE) {
        const wt_buffer *buffer = wt_allocation_at(trace, call->memory.address, position);
        if (!buffer || buffer->release != call) return 0;
        ends[0] = (call_end){buffer, WT_PLAIN_WRITE, buffer->address, buffer->size_bytes, 1, 1, 0, 0};
        return 1;
    }
    unsigned count = call->kind == WT_HOST_COPY ? 2 : 1;
    if (call->kind == WT_HOST_COPY) {
        ends[0] = (call_end){NULL,
                             WT_PLAIN_WRITE,
                             call->copy.to,
                             call->copy.row_bytes,
                             call->copy.rows,
                             call->copy.slices,
                             call->copy.to_pitch_bytes,
                             call->copy.to_slice_bytes};
        ends[1] = (call_end){NULL,
                             WT_PLAIN_READ,
                             call->copy.from,
                             call->copy.row_bytes,
                             call->copy.rows,
                             call->copy.slices,
                             call->copy.from_pitch_bytes,
                             call->copy.from_slice_bytes};
    } else {
        ends[0] = (call_end){NULL,
                             WT_PLAIN_WRITE,
                             call->memset.address,
                             call->memset.row_bytes,
                             call->memset.rows,
                             1,
                             call->memset.pitch_bytes,
                             0};
    }
    for (call_end *end = ends; end < ends + count; end++) {
        end->buffer = wt_live_allocation_at(trace, end->address, position);
        end->rows = WT_MIN(WT_MAX(end->rows, 1), MAX_ROWS);
        end->slices = WT_MIN(WT_MAX(end->slices, 1), MAX_ROWS / end->rows);
    }
    return count;
}

static wt_span row_of(const call_end *end, uint64_t index)
{
    return wt_span_at(end->address + index / end->rows * end->slice_bytes +
                          index % end->rows * end->pitch_bytes,
                      end->row_bytes);
}

bool wt_usages_add_call(wt_usages *usages, size_t operation, const wt_trace *trace, const wt_host_event *call)
{
    call_end ends[2];
    for (unsigned i = 0, count = ends_of(trace, call, ends); i < count; i++) {
        /* A copy reads and writes ordinary host memory in step with the host. */
        if (!ends[i].buffer || ends[i].buffer->kind == WT_MEMORY_SYSTEM) continue;
        wt_usage usage = {ends[i].buffer, .operation = operation};
        usage.bounds[ends[i].use] =
            (wt_span){ends[i].address, row_of(&ends[i], ends[i].rows * ends[i].slices - 1).end};
        if (!wt_usages_add(usages, &usage)) return false;
    }
    return true;
}

/* A scan of one launch, which gathers its footprint or blames its accesses. */
typedef struct {
    wt_footprint *footprint;
    const wt_footprint *against;
    wt_span within;
    wt_finding_kind kind;
    wt_tally *tally;
} job;

typedef struct {
    wt_origins origins;
    wt_footprint footprint;
    wt_tally tally;
} strand_state;

static bool conflicts(const job *work, wt_span span, wt_use use)
{
    span = wt_span_common(span, work->within);
    for (wt_use other = 0; other < WT_USE_COUNT; other++)
        if (wt_uses_conflict(use, other) && wt_bytes_has_any(&work->against->by_use[other], span))
            return true;
    return false;
}

static bool visit_event(const job *work, strand_state *strand, const wt_view *view, uint64_t block,
                        const wt_event *event)
{
    const wt_origin *origin = strand->origins.by_site.items[event->site];
    wt_span spans[WT_WARP_LANES];
    if (work->footprint) {
        for (unsigned i = 0, count = wt_access_spans(view, event, origin, spans); i < count; i++)
            if (!wt_bytes_add(&strand->footprint.by_use[origin->use], spans[i])) return false;
        return true;
    }
    if (origin->site.space != WT_GLOBAL || !origin->size_bytes ||
        !conflicts(work, wt_event_span(view->batch, event), origin->use))
        return true;
    wt_fault fault = {work->kind, .severity = WT_ERROR};
    WT_EACH_LANE (lane, event->mask)
        fault.lanes |= (uint32_t)conflicts(work, wt_used_span(view, event, lane), origin->use) << lane;
    return wt_tally_add(&strand->tally, view, block, event, fault);
}

static bool visit(void *context, void *state, const wt_view *view, wt_error *error)
{
    strand_state *strand = state;
    if (!wt_origins_read(&strand->origins, view)) return wt_fail_memory(error);
    WT_EACH_EVENT (run, event, view->batch)
        if (!visit_event(context, strand, view, run->block, event)) return wt_fail_memory(error);
    return true;
}

static bool merge(void *context, void *state, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    const job *work = context;
    const strand_state *strand = state;
    return (work->footprint ? wt_footprint_add_all(work->footprint, &strand->footprint)
                            : wt_tally_merge(work->tally, &strand->tally)) ||
           wt_fail_memory(error);
}

static void free_strand(void *context, void *state)
{
    (void)context;
    strand_state *strand = state;
    wt_origins_free(&strand->origins);
    wt_footprint_free(&strand->footprint);
    wt_tally_free(&strand->tally);
}

static bool scan(const wt_checking *checking, const wt_host_event *launch, job work, wt_error *error)
{
    wt_visitor visitor = {.context = &work,
                          .strand_bytes = sizeof(strand_state),
                          .visit = visit,
                          .merge = merge,
                          .free_strand = free_strand};
    uint64_t number = checking->trace->launches[launch->launch.number].number;
    return wt_scan_launch(checking->trace, number, checking->threads, &visitor, error);
}

bool wt_operation_footprint(const wt_checking *checking, const wt_host_event *event, wt_footprint *footprint,
                            wt_error *error)
{
    if (event->kind == WT_HOST_LAUNCH) return scan(checking, event, (job){.footprint = footprint}, error);
    call_end ends[2];
    for (unsigned i = 0, count = ends_of(checking->trace, event, ends); i < count; i++)
        for (uint64_t row = 0; ends[i].buffer && row < ends[i].rows * ends[i].slices; row++)
            if (!wt_bytes_add(&footprint->by_use[ends[i].use], row_of(&ends[i], row)))
                return wt_fail_memory(error);
    return true;
}

bool wt_blame_launch(const wt_checking *checking, const wt_host_event *launch, const wt_footprint *against,
                     wt_span within, wt_finding_kind kind, wt_tally *tally, wt_error *error)
{
    return scan(checking, launch, (job){NULL, against, within, kind, tally}, error);
}

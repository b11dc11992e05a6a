#include "analyzer/export/slices.h"

#include <stdlib.h>

#include "analyzer/export/host.h"

enum { MOST_LANES = 64, MOST_MARKS = 1000 };

typedef struct {
    const wt_export *export;
    wt_host_selection selected;
    wt_slices *slices;
    wt_map clock_shifts; /* by context: what to add to the GPU's clock, modulo 2^64 */
    wt_map stream_ends;  /* when the latest work of each stream ended */
    uint64_t last_ns;
} layout;

static bool has_gpu_clock(const wt_launch *launch)
{
    return launch->end && launch->end->launch_end.first_ns &&
           launch->end->launch_end.last_ns >= launch->end->launch_end.first_ns;
}

/* The warp engine knows the GPU's clock alone. It is set as early as it can be with no launch running before
 * its call. */
static bool align_clocks(layout *plan)
{
    const wt_trace *trace = plan->export->trace;
    for (size_t i = 0; i < trace->launch_count; i++) {
        const wt_launch *launch = &trace->launches[i];
        if (!has_gpu_clock(launch)) continue;
        uint64_t shift = launch->event->time_ns - launch->end->launch_end.first_ns;
        const uint64_t *known = wt_map_find(&plan->clock_shifts, launch->event->context);
        if ((!known || (int64_t)shift > (int64_t)*known) &&
            !wt_map_set(&plan->clock_shifts, launch->event->context, shift))
            return false;
    }
    return true;
}

static wt_period time_of(const layout *plan, const wt_host_event *event)
{
    const wt_trace *trace = plan->export->trace;
    if (event->kind != WT_HOST_LAUNCH) return wt_event_period(event);
    const wt_launch *launch = wt_event_launch(trace, event);
    if (!has_gpu_clock(launch)) return wt_launch_period(launch);
    uint64_t shift = wt_map_get(&plan->clock_shifts, event->context);
    return wt_event_period(&(wt_host_event){.start_ns = launch->end->launch_end.first_ns + shift,
                                            .end_ns = launch->end->launch_end.last_ns + shift});
}

static bool is_gpu_work(const wt_host_event *event)
{
    return event->context &&
           (event->kind == WT_HOST_LAUNCH || event->kind == WT_HOST_COPY || event->kind == WT_HOST_MEMSET);
}

static bool is_shown(const wt_host_event *event)
{
    return event->kind != WT_HOST_LAUNCH_END && event->kind != WT_HOST_GRAPH_EDGE &&
           event->kind != WT_HOST_RANGE_BEGIN && event->kind != WT_HOST_RANGE_END;
}

static wt_slice slice_of(const layout *plan, const wt_host_event *event)
{
    wt_slice slice = {event, .owner = event->thread, .time = time_of(plan, event)};
    if (is_gpu_work(event)) {
        slice.context = event->context;
        slice.owner = event->stream;
    }
    slice.is_instant = !slice.time.end_ns;
    /* A trigger's stop has no time of its own. */
    uint64_t time_ns =
        wt_is_omission(event) && event->flags & WT_GAP_STOPPED ? plan->last_ns : event->time_ns;
    if (slice.is_instant) slice.time = (wt_period){time_ns, time_ns};
    return slice;
}

/* A stream's first launch that never ended began when the work before it was done. Later ones may not have.
 */
static bool add_event(layout *plan, const wt_host_event *event)
{
    wt_slice slice = slice_of(plan, event);
    uint64_t *stream_end = slice.context ? wt_map_insert(&plan->stream_ends, event->stream) : NULL;
    if (slice.context && !stream_end) return false;
    if (stream_end && slice.is_instant && event->kind == WT_HOST_LAUNCH && *stream_end != UINT64_MAX &&
        wt_is_timeline(plan->export->trace) && !wt_event_launch(plan->export->trace, event)->finished) {
        slice.time = (wt_period){WT_MAX(*stream_end, event->time_ns), plan->last_ns};
        slice.is_instant = false;
        slice.is_open = true;
        *stream_end = UINT64_MAX;
    }
    if (stream_end) *stream_end = WT_MAX(*stream_end, slice.time.end_ns);
    return !is_shown(event) || !wt_host_selection_has(&plan->selected, event) ||
           wt_array_push(plan->slices, slice);
}

/* Those around a selected launch or event are shown. */
static bool add_ranges(layout *plan)
{
    const wt_trace *trace = plan->export->trace;
    bool *is_wanted = calloc(trace->range_count + 1, sizeof *is_wanted);
    if (!is_wanted) return false;
    for (size_t i = 0; i < plan->slices->count; i++)
        for (const wt_range *range = wt_event_range(trace, plan->slices->items[i].event);
             range && !is_wanted[range - trace->ranges]; range = range->parent)
            is_wanted[range - trace->ranges] = true;
    bool ok = true;
    for (size_t i = 0; ok && i < trace->range_count; i++) {
        const wt_range *range = &trace->ranges[i];
        uint64_t start_ns = range->begin->time_ns, end_ns = range->end ? range->end->time_ns : plan->last_ns;
        if (is_wanted[i] || wt_host_selection_has(&plan->selected, range->begin))
            ok = wt_array_push(plan->slices, (wt_slice){range->begin, .owner = range->begin->thread,
                                                        .time = {start_ns, WT_MAX(start_ns, end_ns)},
                                                        .is_open = !range->end});
    }
    free(is_wanted);
    return ok;
}

static bool add_mark(layout *plan, const wt_finding *finding, const wt_host_event *event)
{
    wt_slice mark = slice_of(plan, event);
    mark.finding = finding;
    mark.time.end_ns = mark.time.start_ns;
    mark.is_instant = true;
    return wt_array_push(plan->slices, mark);
}

static bool add_marks(layout *plan, const wt_finding *finding)
{
    const wt_trace *trace = plan->export->trace;
    size_t left = finding->severity == WT_NOTE ? 1 : MOST_MARKS;
    for (size_t i = 0; left && i < finding->occurrences.count; i++) {
        const wt_launch *launch = wt_trace_launch(trace, finding->occurrences.items[i].launch);
        if (!wt_selection_has(&plan->export->selection, launch)) continue;
        if (!add_mark(plan, finding, launch->event)) return false;
        left--;
    }
    if (finding->occurrences.count || !trace->contents->host_event_count) return true;
    const wt_host_event *event =
        &trace->contents->host_events[WT_MIN(finding->position, trace->contents->host_event_count - 1)];
    return !wt_host_selection_has(&plan->selected, event) || add_mark(plan, finding, event);
}

static int compare_slices(const void *left, const void *right)
{
    const wt_slice *a = left, *b = right;
    const uint64_t first[] = {a->context,          a->owner,
                              a->time.start_ns,    ~a->time.end_ns,
                              (uintptr_t)a->event, a->finding ? a->finding->id : 0};
    const uint64_t second[] = {b->context,          b->owner,
                               b->time.start_ns,    ~b->time.end_ns,
                               (uintptr_t)b->event, b->finding ? b->finding->id : 0};
    size_t i = 0;
    while (i + 1 < WT_COUNT(first) && first[i] == second[i])
        i++;
    return WT_COMPARE(first[i], second[i]);
}

/* The ends of a lane's slices that are still running, outermost first. */
typedef WT_ARRAY(uint64_t) running;

static bool fits(running *lane, const wt_slice *slice)
{
    while (lane->count && lane->items[lane->count - 1] <= slice->time.start_ns)
        lane->count--;
    return !lane->count || (!slice->context && slice->time.end_ns <= lane->items[lane->count - 1]);
}

static bool choose_lanes(wt_slices *slices)
{
    running lanes[MOST_LANES] = {{0}};
    bool ok = true;
    for (size_t i = 0; ok && i < slices->count; i++) {
        wt_slice *slice = &slices->items[i];
        if (i && (slice->context != slice[-1].context || slice->owner != slice[-1].owner))
            for (size_t lane = 0; lane < MOST_LANES; lane++)
                lanes[lane].count = 0;
        if (slice->is_instant) continue;
        while (slice->lane + 1 < MOST_LANES && !fits(&lanes[slice->lane], slice))
            slice->lane++;
        ok = wt_array_push(&lanes[slice->lane], slice->time.end_ns);
    }
    for (size_t lane = 0; lane < MOST_LANES; lane++)
        free(lanes[lane].items);
    return ok;
}

bool wt_lay_out(const wt_export *export, wt_slices *slices)
{
    const wt_contents *contents = export->trace->contents;
    layout plan = {export, wt_select_host(&export->selection, export->trace), .slices = slices};
    bool ok = align_clocks(&plan);
    for (size_t i = 0; i < contents->host_event_count; i++)
        plan.last_ns = WT_MAX(plan.last_ns, slice_of(&plan, &contents->host_events[i]).time.end_ns);
    for (size_t i = 0; ok && i < contents->host_event_count; i++)
        ok = add_event(&plan, &contents->host_events[i]);
    ok = ok && add_ranges(&plan);
    for (size_t i = 0; ok && i < export->findings->list.count; i++)
        ok = add_marks(&plan, export->findings->list.items[i]);
    wt_map_free(&plan.clock_shifts);
    wt_map_free(&plan.stream_ends);
    if (ok && slices->count) qsort(slices->items, slices->count, sizeof *slices->items, compare_slices);
    return ok && choose_lanes(slices);
}

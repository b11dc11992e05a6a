#include "analyzer/describe/timing.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "base/saturate.h"
#include "format/names.h"

typedef WT_ARRAY(wt_period) periods;

const char *wt_transfer_kind_name(size_t kind)
{
    return kind == WT_MEMSETS ? wt_host_kind_name(WT_HOST_MEMSET) : wt_copy_direction_name(kind);
}

static void add_transfer(wt_timing *timing, const wt_host_event *event)
{
    wt_transfer_sums *sums =
        &timing->transfers[event->kind == WT_HOST_MEMSET
                               ? WT_MEMSETS
                               : WT_MIN(event->copy.direction, WT_COPY_DEVICE_TO_DEVICE)];
    wt_period ran = wt_event_period(event);
    sums->count++;
    wt_accumulate(&sums->size_bytes, wt_transfer_bytes(event));
    wt_accumulate(&sums->timed_bytes, ran.end_ns ? wt_transfer_bytes(event) : 0);
    wt_accumulate(&sums->gpu_ns, wt_period_ns(ran));
}

static int by_start(const void *left, const void *right)
{
    return WT_COMPARE(((const wt_period *)left)->start_ns, ((const wt_period *)right)->start_ns);
}

static void measure_busy_time(wt_timing *timing, periods *work)
{
    if (!work->count) return;
    qsort(work->items, work->count, sizeof *work->items, by_start);
    uint64_t reached_ns = 0;
    for (const wt_period *ran = work->items; ran < work->items + work->count; ran++) {
        if (ran->end_ns <= reached_ns) continue;
        timing->busy_ns += ran->end_ns - WT_MAX(ran->start_ns, reached_ns);
        reached_ns = ran->end_ns;
    }
    timing->span_ns = reached_ns - work->items[0].start_ns;
}

static bool sum_events(wt_timing *timing, const wt_trace *trace, const wt_selection *selection)
{
    wt_host_selection selected = wt_select_host(selection, trace);
    periods work = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < trace->contents->host_event_count; i++) {
        const wt_host_event *event = &trace->contents->host_events[i];
        bool is_transfer = event->kind == WT_HOST_COPY || event->kind == WT_HOST_MEMSET;
        bool is_wait = event->kind == WT_HOST_EVENT_SYNCED || event->kind == WT_HOST_STREAM_SYNCED ||
                       event->kind == WT_HOST_CONTEXT_SYNCED;
        if (!(is_transfer || is_wait || event->kind == WT_HOST_LAUNCH) ||
            !wt_host_selection_has(&selected, event))
            continue;
        wt_period ran = wt_true_period(trace, event);
        if (is_transfer) add_transfer(timing, event);
        timing->waits += is_wait;
        if (is_wait) wt_accumulate(&timing->wait_ns, wt_period_ns(ran));
        ok = is_wait || !ran.end_ns || wt_array_push(&work, ran);
    }
    measure_busy_time(timing, &work);
    free(work.items);
    return ok;
}

/* Such a range's launches are counted with the outer one. */
static bool is_in_namesake(const wt_range *range)
{
    for (const wt_range *outer = range->parent; outer; outer = outer->parent)
        if (strcmp(outer->name, range->name) == 0) return true;
    return false;
}

static bool add_range(wt_timing *timing, wt_map *indexes, const wt_range *range, const wt_range_sums *own)
{
    uint64_t *index = wt_map_insert(indexes, wt_hash_text(0, range->name));
    if (!index || (!*index && !wt_array_push(&timing->ranges, (wt_range_sums){.name = range->name})))
        return false;
    if (!*index) *index = timing->ranges.count;
    wt_range_sums *sums = &timing->ranges.items[*index - 1];
    sums->count++;
    sums->launches += own->launches;
    wt_accumulate(&sums->gpu_ns, own->gpu_ns);
    if (range->end)
        wt_accumulate(&sums->host_ns,
                      range->end->time_ns - WT_MIN(range->end->time_ns, range->begin->time_ns));
    return true;
}

static int compare_ranges(const void *left, const void *right)
{
    const wt_range_sums *a = left, *b = right;
    if (a->gpu_ns != b->gpu_ns) return WT_COMPARE(b->gpu_ns, a->gpu_ns);
    return a->launches != b->launches ? WT_COMPARE(b->launches, a->launches) : strcmp(a->name, b->name);
}

static bool sum_ranges(wt_timing *timing, const wt_trace *trace, const wt_selection *selection)
{
    wt_range_sums *each = calloc(trace->range_count + 1, sizeof *each);
    if (!each) return false;
    for (const wt_launch *launch = trace->launches; launch < trace->launches + trace->launch_count;
         launch++) {
        if (!launch->range || !wt_selection_has(selection, launch)) continue;
        for (const wt_range *range = launch->range; range; range = range->parent) {
            each[range - trace->ranges].launches++;
            wt_accumulate(&each[range - trace->ranges].gpu_ns, wt_period_ns(wt_launch_period(launch)));
        }
    }
    wt_map indexes = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < trace->range_count; i++)
        if (each[i].launches && !is_in_namesake(&trace->ranges[i]))
            ok = add_range(timing, &indexes, &trace->ranges[i], &each[i]);
    wt_map_free(&indexes);
    free(each);
    if (timing->ranges.count)
        qsort(timing->ranges.items, timing->ranges.count, sizeof *timing->ranges.items, compare_ranges);
    return ok;
}

bool wt_timing_make(wt_timing *timing, const wt_trace *trace, const wt_selection *selection)
{
    return sum_events(timing, trace, selection) && sum_ranges(timing, trace, selection);
}

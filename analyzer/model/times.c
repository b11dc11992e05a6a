#include "analyzer/model/times.h"

#include "base/saturate.h"

wt_period wt_event_period(const wt_host_event *event)
{
    return event->end_ns >= event->start_ns ? (wt_period){event->start_ns, event->end_ns} : (wt_period){0};
}

wt_period wt_launch_period(const wt_launch *launch)
{
    return wt_event_period(launch->event->end_ns || !launch->end ? launch->event : launch->end);
}

wt_period wt_true_period(const wt_trace *trace, const wt_host_event *event)
{
    if (event->kind == WT_HOST_LAUNCH) return wt_launch_period(wt_event_launch(trace, event));
    return event->kind == WT_HOST_LAUNCH_END ? (wt_period){0} : wt_event_period(event);
}

bool wt_require_warps(const wt_trace *trace, wt_error *error)
{
    return !wt_is_timeline(trace) ||
           wt_fail(
               error,
               "%s was recorded with --engine timeline, so it holds no events of threads. `warptrace info` "
               "gives the command that records one of its launches in full",
               trace->path);
}

uint64_t wt_transfer_bytes(const wt_host_event *event)
{
    if (event->kind == WT_HOST_COPY)
        return wt_saturating_product(wt_saturating_product(event->copy.row_bytes, event->copy.rows),
                                     event->copy.slices);
    return event->kind == WT_HOST_MEMSET ? wt_saturating_product(event->memset.row_bytes, event->memset.rows)
                                         : 0;
}

/* When the GPU did its work, on the clock of the host's events. */
#ifndef WT_ANALYZER_MODEL_TIMES_H
#define WT_ANALYZER_MODEL_TIMES_H

#include "analyzer/model/trace.h"

/* Both are 0 if the times are not known; otherwise the end is not before the start. */
typedef struct {
    uint64_t start_ns, end_ns;
} wt_period;

static inline uint64_t wt_period_ns(wt_period period)
{
    return period.end_ns - period.start_ns;
}

static inline bool wt_is_timeline(const wt_trace *trace)
{
    return trace->contents->process.engine == WT_ENGINE_TIMELINE;
}

/* Fails, saying how to get them, for a trace whose engine records no warps. */
bool wt_require_warps(const wt_trace *trace, wt_error *error);

/* The true times, which only the timeline engine records. */
wt_period wt_event_period(const wt_host_event *event);
wt_period wt_launch_period(const wt_launch *launch);
/* Whichever of those applies; none for a launch's end. */
wt_period wt_true_period(const wt_trace *trace, const wt_host_event *event);

/* The bytes that a copy or a memset moves, saturating; 0 for other events. */
uint64_t wt_transfer_bytes(const wt_host_event *event);

#endif

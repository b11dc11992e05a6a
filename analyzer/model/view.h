/* One decoded chunk, as a scan shows it to its visitors. It belongs to one thread, and lives for one call. */
#ifndef WT_ANALYZER_MODEL_VIEW_H
#define WT_ANALYZER_MODEL_VIEW_H

#include "analyzer/model/trace.h"

typedef struct wt_classifier wt_classifier;

typedef struct {
    const wt_trace *trace;
    const wt_launch *launch;
    const wt_chunk *chunk;
    const wt_batch *batch;
    const wt_instruction *const *instructions; /* by the batch's site; NULL without disassembly */
    unsigned worker;                           /* below wt_scan_workers(), for scratch memory of one's own */
    wt_classifier *classifier;                 /* access.h's working memory */
} wt_view;

static inline const wt_site *wt_view_site(const wt_view *view, const wt_event *event)
{
    return &view->batch->sites.items[event->site];
}

/* A load, a store or an atomic. */
static inline bool wt_site_is_access(const wt_site *site)
{
    return site->kind == WT_LOAD || site->kind == WT_STORE || site->kind == WT_ATOMIC;
}

/* Whether it is the last event that its block ever has. */
static inline bool wt_event_ends_block(const wt_batch *batch, const wt_run *run, const wt_event *event)
{
    return run->ends_block && event + 1 == &batch->events.items[run->first_event + run->event_count];
}

/* Names an instruction throughout a trace. */
static inline uint64_t wt_site_key(const wt_site *site)
{
    return (uint64_t)site->function << 32 | site->offset;
}

/* Runs the statement that follows for each lane in a mask, rising. */
#define WT_EACH_LANE(lane, mask)                                                                             \
    for (uint32_t lane##_left = (mask), lane; /* NOLINT(bugprone-macro-parentheses): a name */               \
         lane##_left && ((lane) = wt_first_lane(lane##_left), true); lane##_left &= lane##_left - 1)

/* Runs the statement that follows for each event of a batch, in order. `break` leaves only the run. */
/* NOLINTBEGIN(bugprone-macro-parentheses): names */
#define WT_EACH_EVENT(run, event, batch)                                                                     \
    for (const wt_run *run = (batch)->runs.items; run != (batch)->runs.items + (batch)->runs.count; run++)   \
        for (const wt_event *event = &(batch)->events.items[run->first_event],                               \
                            *event##_end = event + run->event_count;                                         \
             event != event##_end; event++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif

/* One decoded chunk, as a scan shows it to its visitors. It belongs to one thread, and lives for one call. */
#ifndef WT_ANALYZER_MODEL_VIEW_H
#define WT_ANALYZER_MODEL_VIEW_H

#include "analyzer/model/outline.h"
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
    const wt_outline *outline;                 /* only for a visitor that `needs_outline` */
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

/* These need the view's outline. */
static inline const wt_run_outline *wt_outline_of(const wt_view *view, const wt_run *run)
{
    return &view->outline->runs.items[run - view->batch->runs.items];
}

static inline bool wt_run_is_twin(const wt_view *view, const wt_run *run)
{
    return wt_outline_of(view, run)->is_twin;
}

typedef struct {
    const wt_event *events;
    const uint32_t *next;
    uint32_t left;
} wt_global_walk;

static inline wt_global_walk wt_walk_globals(const wt_view *view, const wt_run *run)
{
    const wt_run_outline *outline = wt_outline_of(view, run);
    return (wt_global_walk){view->batch->events.items + run->first_event,
                            view->outline->globals.items + outline->first_global, outline->global_count};
}

/* NULL after the last. */
static inline const wt_event *wt_next_global(wt_global_walk *walk)
{
    return walk->left-- ? &walk->events[*walk->next++] : NULL;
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

/* Runs the statement that follows for each run, or each event, of a batch, in order. `break` leaves only the
 * innermost. */
/* NOLINTBEGIN(bugprone-macro-parentheses): names */
#define WT_EACH_RUN(run, batch)                                                                              \
    for (const wt_run *run = (batch)->runs.items; run != (batch)->runs.items + (batch)->runs.count; run++)
#define WT_EACH_EVENT(run, event, batch)                                                                     \
    WT_EACH_RUN (run, batch)                                                                                 \
        for (const wt_event *event = &(batch)->events.items[run->first_event],                               \
                            *event##_end = event + run->event_count;                                         \
             event != event##_end; event++)

/* Runs the statement that follows for each of a run's events in WT_GLOBAL space. The view needs its outline.
 */
#define WT_EACH_GLOBAL_EVENT(event, view, run)                                                               \
    for (wt_global_walk event##_walk = wt_walk_globals(view, run); event##_walk.left; event##_walk.left = 0) \
        for (const wt_event *event; (event = wt_next_global(&event##_walk));)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif

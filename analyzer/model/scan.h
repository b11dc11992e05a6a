/* The one path by which warp events are read: strands in parallel, the chunks of each in order, and each
 * chunk decoded once for all visitors.
 *
 * A visitor gathers into a state of its own for each strand, and the scan hands it those states in a fixed
 * order, so results don't depend on the number of threads. Only a few strands' states exist at a time.
 *
 * Serial callbacks never run at the same time as each other, whichever visitor they belong to, but parallel
 * ones of other strands may be running. Any callback may be NULL. One that returns false ends the scan. A
 * serial callback may start a scan of its own. */
#ifndef WT_ANALYZER_MODEL_SCAN_H
#define WT_ANALYZER_MODEL_SCAN_H

#include "analyzer/model/selection.h"
#include "analyzer/model/view.h"

typedef struct {
    void *context;
    size_t strand_bytes; /* the size of a strand's state, which starts zeroed */
    /* If set, this visitor's launches never overlap: begin_launch follows the end_launch before it, and no
     * parallel callback of its own runs during either. */
    bool in_launch_order;
    bool needs_outline; /* in its views */

    /* Parallel. They must not depend on what the scan has seen so far. NULL wants all. */
    bool (*wants_launch)(void *context, const wt_launch *launch);
    bool (*wants_chunk)(void *context, const wt_launch *launch, const wt_chunk *chunk);

    /* Serial, by rising launch, also for launches without chunks. Only `in_launch_order` does it come before
     * the launch's parallel callbacks. */
    bool (*begin_launch)(void *context, const wt_launch *launch, wt_error *error);
    /* Parallel: each wanted chunk of a strand, in order, on one thread. */
    bool (*visit)(void *context, void *strand, const wt_view *view, wt_error *error);
    /* Parallel: after the strand's last chunk, on the same thread, even if no chunk was wanted. */
    bool (*end_strand)(void *context, void *strand, const wt_launch *launch, wt_error *error);
    /* Serial, by rising launch and strand. */
    bool (*merge)(void *context, void *strand, const wt_launch *launch, wt_error *error);
    /* Serial, after the launch's last merge and before the next launch's first. */
    bool (*end_launch)(void *context, const wt_launch *launch, wt_error *error);
    /* Frees what a state points to: after its merge, or when the scan fails. */
    void (*free_strand)(void *context, void *strand);
} wt_visitor;

/* A zeroed one reads every launch on as many cores as pay. */
typedef struct {
    wt_selection selection;
    unsigned threads;
} wt_scan_options;

/* How many workers a scan uses at most. `options` may be NULL, here and below. */
unsigned wt_scan_workers(const wt_scan_options *options);

/* Fails if a callback does, if a wanted chunk is damaged, or if it is cancelled; see progress.h. */
bool wt_scan(const wt_trace *trace, const wt_scan_options *options, const wt_visitor *visitors,
             size_t visitor_count, wt_error *error);

/* Scans one launch with one visitor. */
bool wt_scan_launch(const wt_trace *trace, uint64_t launch, unsigned threads, const wt_visitor *visitor,
                    wt_error *error);

#endif

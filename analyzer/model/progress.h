/* Lets another thread see how far scans have come, and stop them. Whatever reads warp events does so through
 * scans, so this covers analyses, searches and histories without their knowing. */
#ifndef WT_ANALYZER_MODEL_PROGRESS_H
#define WT_ANALYZER_MODEL_PROGRESS_H

#include <stdatomic.h>

#include "analyzer/model/trace.h"

/* Starts zeroed. Any thread may read it, and set `cancelled`. */
typedef struct {
    /* Warp records read or passed over, and those of all scans begun so far. Work that takes several scans
     * raises the total as it goes. */
    _Atomic uint64_t done, total;
    /* Makes every watched scan fail at its next chunk, with the message "cancelled". */
    atomic_bool cancelled;
} wt_progress;

/* From now on the calling thread's scans, and those that their callbacks start, report to `progress`. NULL
 * ends that. */
void wt_progress_watch(wt_progress *progress);
/* The calling thread's, or NULL. */
wt_progress *wt_progress_watched(void);

/* Of the total so far: 0 to 100. */
unsigned wt_progress_percent(const wt_progress *progress);

/* For the scan; `progress` may be NULL. Launches are `first` and those after it that are below `end`. */
void wt_progress_expect(wt_progress *progress, const wt_trace *trace, size_t first, size_t end);
void wt_progress_pass_launch(wt_progress *progress, const wt_trace *trace, const wt_launch *launch);
/* Fails once it is cancelled. */
bool wt_progress_advance(wt_progress *progress, uint64_t records, wt_error *error);

#endif

/* Puts batches of ended launches before the judge, each as a small trace of its own. For one thread to use.
 */
#ifndef WT_COLLECTOR_SIEVE_HEARING_H
#define WT_COLLECTOR_SIEVE_HEARING_H

#include "collector/capture.h"
#include "collector/sieve/edition.h"

typedef struct wt_hearing wt_hearing;

/* All but the path must outlive it. */
wt_hearing *wt_hearing_open(const wt_capture *capture, const char *trace_path, wt_shelf *shelf,
                            wt_spool *spool, wt_error *error);
void wt_hearing_close(wt_hearing *hearing);

/* Must be given all of a run's entries, in order. `verdicts` has a zeroed byte for each launch among them. */
bool wt_hearing_hold(wt_hearing *hearing, const wt_entries *batch, uint8_t *verdicts, wt_error *error);

#endif

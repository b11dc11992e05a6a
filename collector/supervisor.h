/* Runs a program, and records each of its processes that uses CUDA. */
#ifndef WT_COLLECTOR_SUPERVISOR_H
#define WT_COLLECTOR_SUPERVISOR_H

#include "base/array.h"
#include "collector/capture.h"
#include "format/symbols.h"

typedef struct {
    wt_ending ending;                    /* the program's */
    WT_ARRAY(wt_recording *) recordings; /* in the order in which they attached */
    /* None of them wrote a trace. A last one then has an empty trace, so that an earlier run's is not
     * mistaken for this one's. */
    bool is_empty;
} wt_outcome;

/* Returns when the program and every recorded process have ended. Fails only if the program could not be
 * started. Meanwhile, signals that would end this process go to the program; other threads must block
 * them. `outcome` starts zeroed, and is to be freed in any case. */
bool wt_supervise(const wt_capture *capture, char *const *arguments, wt_outcome *outcome, wt_error *error);
void wt_outcome_free(wt_outcome *outcome);

#endif

/* The collector's side of one process's connection, from its hello until its trace is closed. */
#ifndef WT_COLLECTOR_SESSION_H
#define WT_COLLECTOR_SESSION_H

#include <sys/types.h>

#include "collector/capture.h"
#include "format/symbols.h"

/* How a process ended that did not say so itself. It may wait, and may not know. */
typedef wt_ending wt_ending_finder(void *context, pid_t pid);

/* Records the process at the other end of `fd`, which stays the caller's to close: the process waits for that
 * before it exits. `find_ending` may be NULL. `recording` starts zeroed. */
void wt_run_session(int fd, const wt_capture *capture, wt_ending_finder *find_ending, void *context,
                    wt_recording *recording);

#endif

/* Names and opens trace files. In a pattern %p is the process's id, %h the host's name, %q{NAME} a variable
 * of the process's environment, and %% a percent sign. */
#ifndef WT_COLLECTOR_OUTPUT_H
#define WT_COLLECTOR_OUTPUT_H

#include <sys/types.h>

#include "collector/capture.h"
#include "format/writer.h"

/* The name that the pattern gives for a living process; the caller frees it. NULL on failure. */
char *wt_output_expand(const char *pattern, pid_t pid, wt_error *error);

/* Fails for what can be seen to be wrong before the program runs. Changes no file. */
bool wt_output_preflight(const char *pattern, wt_error *error);

/* Starts the trace of a process, which has these arguments or, if they are NULL, still lives. It replaces a
 * trace of an earlier run, but no other file; where this run or one that overlaps it has the name already,
 * the process's id is put before the extension. Only its owner may read the file. On success the recording
 * has its path. */
wt_writer *wt_output_open(const wt_capture *capture, pid_t pid, char *const *arguments,
                          wt_recording *recording, wt_error *error);

/* Frees the path. Until then the name stays taken, so that a report is never on another run's trace. */
void wt_output_release(wt_recording *recording);

#endif

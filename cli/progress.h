/* A line on standard error that shows long work, if that is a terminal: the calling thread's scans, and the
 * wait for symbols at the end of a recording. It appears after a second, and is gone before anything else is
 * printed. */
#ifndef WT_CLI_PROGRESS_H
#define WT_CLI_PROGRESS_H

void wt_start_progress(void);
/* Erases the line, for good. A verb that takes over the terminal calls it first. */
void wt_stop_progress(void);

#endif

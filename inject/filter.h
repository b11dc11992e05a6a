/* Which launches the user wants recorded. It knows nothing of CUDA. Any thread may call. */
#ifndef WT_INJECT_FILTER_H
#define WT_INJECT_FILTER_H

#include "inject/link.h"

/* Whether, as things stand, any launch may be left out. */
bool wt_filter_is_on(void);

/* Asks the collector, so the answer is worth keeping. */
bool wt_filter_takes_kernel(const char *symbol);
/* Whether the calling thread's launch of a wanted kernel is wanted, if it gets this number. */
bool wt_filter_takes_launch(uint64_t number, const uint64_t grid[3]);

/* Says in the event which of its blocks are recorded, unless all are. */
void wt_filter_mark_blocks(wt_host_event *launch);

#endif

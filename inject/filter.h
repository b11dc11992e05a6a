/* Which launches the user wants recorded. It knows nothing of CUDA. Any thread may call. */
#ifndef WT_INJECT_FILTER_H
#define WT_INJECT_FILTER_H

#include "inject/link.h"

/* Whether, as things stand, any launch may be left out. */
bool wt_filter_is_on(void);

/* Asks the collector, so the answer is worth keeping. */
bool wt_filter_takes_kernel(const char *symbol);
/* Whether what the calling thread launches now is wanted, as far as pauses and ranges go. */
bool wt_filter_takes_call(void);
/* Whether any of so many launches from this number on is wanted. */
bool wt_filter_takes_any_of(uint64_t first, uint64_t count);
bool wt_filter_takes_grid(uint64_t blocks);

/* Says in the event which of its blocks are recorded, unless all are. */
void wt_filter_mark_blocks(wt_host_event *launch);

#endif

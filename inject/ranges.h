/* The ranges that a thread is in: pytest's current test, outermost, then the program's NVTX ranges in the
 * order in which they began. PyTorch's autograd threads are also in the ranges of the thread that they work
 * for. Any thread may call, also before the link is open. */
#ifndef WT_INJECT_RANGES_H
#define WT_INJECT_RANGES_H

#include <stdbool.h>
#include <stdint.h>

/* The id of the caller's innermost range, or 0. A range enters the trace when it is first needed here. */
uint64_t wt_current_range(void);
/* Whether the name of any range around the caller matches. Sends nothing. */
bool wt_is_in_range(const char *glob);

/* A range of the calling thread. Each `domain` is a stack of its own. Both return the range's depth in that,
 * from 0, or -1 if there is none. */
int wt_push_range(const void *domain, const char *name);
int wt_pop_range(const void *domain);

/* A range of the whole process, which any thread may end. The handle is 0 if too many are open. */
uint64_t wt_start_range(const char *name);
void wt_end_range(uint64_t handle);

#endif

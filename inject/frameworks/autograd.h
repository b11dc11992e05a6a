/* PyTorch runs a backward pass on threads of its own, while the thread that asked for it waits. */
#ifndef WT_INJECT_FRAMEWORKS_AUTOGRAD_H
#define WT_INJECT_FRAMEWORKS_AUTOGRAD_H

#include <stdbool.h>

bool wt_is_autograd_thread(void);

#endif

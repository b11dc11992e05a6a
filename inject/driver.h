/* What both engines ask of the driver itself. Any thread may call, from inside a callback. */
#ifndef WT_INJECT_DRIVER_H
#define WT_INJECT_DRIVER_H

#include <cuda.h>

#include "inject/events.h"

enum { WT_GPU_NAME_BYTES = 256 };

/* A WT_HOST_CONTEXT_CREATE without its context. Its data is `name`. */
wt_host_event wt_describe_gpu(CUdevice device, char name[WT_GPU_NAME_BYTES]);

/* The wt_host_flags that a launch's attributes ask for. */
uint64_t wt_launch_flags(const CUlaunchConfig *config);

/* The caller frees them. NULL on failure. */
CUgraphNode *wt_graph_nodes(CUgraph graph, size_t *count);

/* The errors of a failed kernel, after which the context refuses everything. */
bool wt_is_sticky_error(unsigned code);
/* Records an error that the driver or the runtime returned to the program, unless it only repeats the
 * thread's last. */
void wt_on_failed_call(const char *function, unsigned code, uint64_t context);

#endif

/* CUDA graphs: their edges, and each replay's nodes as work of its own. */
#ifndef WT_INJECT_WARP_GRAPHS_H
#define WT_INJECT_WARP_GRAPHS_H

#include "inject/warp/engine.h"

void wt_on_graph(Sanitizer_CallbackId id, const void *data);
/* Follows a successful call that changed an instantiated graph. */
void wt_on_graph_call(void);

#endif

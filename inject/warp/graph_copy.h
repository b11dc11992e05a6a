/* What an instantiated graph's nodes were given.
 *
 * A replay's callbacks name the nodes of the graph that was instantiated, which may have been changed or
 * destroyed since. So each instance keeps a copy of what its nodes were given. Once that graph is gone they
 * name stand-ins, which have its edges and shapes but no arguments, and are recognised by those. */
#ifndef WT_INJECT_WARP_GRAPH_COPY_H
#define WT_INJECT_WARP_GRAPH_COPY_H

#include "base/array.h"
#include "base/map.h"
#include "inject/warp/launches.h"

typedef struct {
    wt_launch_setup launch;
    CUDA_MEMCPY3D box;
    /* What follows a child graph waits for a node of ours, numbered after the child's own. */
    uint64_t last_number;
    CUgraphNodeType type;
    uint64_t shape, dependencies; /* hashes */
    bool has_stand_in;
} wt_graph_node;

/* The program may not use one instance on two threads at once. */
typedef struct {
    uint64_t id;
    bool steers_itself; /* by conditional nodes or launches from the device: a node may run any number of
                           times */
    WT_ARRAY(wt_graph_node) nodes; /* by number - 1 */
    wt_map numbers;                /* by CUgraphNode */
} wt_graph_copy;

/* Reads the nodes of `source`, and numbers them after `after`. If the graph `is_new` its edges are sent;
 * otherwise `source` is an update, of the same shape. */
void wt_graph_read(wt_graph_copy *graph, CUgraph source, bool is_new, uint64_t after);
void wt_graph_free(wt_graph_copy *graph);

/* The number of a node that the program knows; 0 if there is none, or no graph. */
uint64_t wt_graph_number(const wt_graph_copy *graph, CUgraphNode node);
/* The same, of a node that is being launched. */
uint64_t wt_graph_recognise(wt_graph_copy *graph, CUgraphNode handle);

/* Either `function` or `kernel` may be NULL. */
void wt_graph_keep_kernel(wt_graph_node *node, CUfunction function, CUkernel kernel, unsigned shared_bytes,
                          void **each, void **extra);

#endif

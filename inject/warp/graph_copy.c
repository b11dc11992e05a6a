#include "inject/warp/graph_copy.h"

#include <stdlib.h>

uint64_t wt_graph_number(const wt_graph_copy *graph, CUgraphNode node)
{
    return graph ? wt_map_get(&graph->numbers, (uintptr_t)node) : 0;
}

static void send_edge(const wt_graph_copy *graph, uint64_t from, uint64_t to)
{
    wt_send_event(&(wt_host_event){.kind = WT_HOST_GRAPH_EDGE, .edge = {graph->id, from, to}});
}

void wt_graph_keep_kernel(wt_graph_node *node, CUfunction function, CUkernel kernel, unsigned shared_bytes,
                          void **each, void **extra)
{
    node->launch.dynamic_shared_bytes = shared_bytes;
    if (function) wt_copy_arguments(&node->launch, function, false, each, extra);
    /* The runtime passes kernels in the place of functions. */
    if (!function || node->launch.flags & WT_LAUNCH_NO_ARGUMENTS)
        wt_copy_arguments(&node->launch, function ? function : (CUfunction)kernel, true, each, extra);
}

static uint64_t shape_of(CUgraphNode handle, CUgraphNodeType type)
{
    CUDA_KERNEL_NODE_PARAMS kernel;
    if (type != CU_GRAPH_NODE_TYPE_KERNEL || cuGraphKernelNodeGetParams(handle, &kernel)) return 0;
    const unsigned sizes[] = {kernel.gridDimX,  kernel.gridDimY,  kernel.gridDimZ,
                              kernel.blockDimX, kernel.blockDimY, kernel.blockDimZ};
    uint64_t hash = (uintptr_t)kernel.func;
    for (size_t i = 0; i < WT_COUNT(sizes); i++)
        hash = wt_hash_mix(hash, sizes[i]);
    return hash;
}

static void keep_parameters(wt_graph_node *node, CUgraphNode handle, CUgraphNodeType type)
{
    CUDA_KERNEL_NODE_PARAMS kernel = {0};
    CUkernelNodeAttrValue attribute = {0};
    node->type = type;
    node->shape = shape_of(handle, type);
    if (type == CU_GRAPH_NODE_TYPE_MEMCPY) cuGraphMemcpyNodeGetParams(handle, &node->box);
    if (type != CU_GRAPH_NODE_TYPE_KERNEL || cuGraphKernelNodeGetParams(handle, &kernel)) return;
    wt_graph_keep_kernel(node, kernel.func, kernel.kern, kernel.sharedMemBytes, kernel.kernelParams,
                         kernel.extra);
    if (!cuGraphKernelNodeGetAttribute(handle, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &attribute) &&
        attribute.cooperative)
        node->launch.flags |= WT_LAUNCH_COOPERATIVE;
}

/* The caller frees them. */
static CUgraphNode *dependencies_of(CUgraphNode node, size_t *count)
{
    if (cuGraphNodeGetDependencies(node, NULL, NULL, count)) *count = 0;
    if (!*count) return NULL;
    CUgraphNode *before = calloc(*count, sizeof *before);
    CUgraphEdgeData *kinds = calloc(*count, sizeof *kinds);
    if (!before || !kinds || cuGraphNodeGetDependencies(node, before, kinds, count)) *count = 0;
    free(kinds);
    return before;
}

static void send_edges_to(wt_graph_copy *graph, CUgraphNode node)
{
    size_t count;
    CUgraphNode *before = dependencies_of(node, &count);
    uint64_t to = wt_graph_number(graph, node);
    for (size_t i = 0; to && i < count; i++) {
        uint64_t from = wt_graph_number(graph, before[i]);
        if (from) send_edge(graph, graph->nodes.items[from - 1].last_number, to);
        graph->nodes.items[to - 1].dependencies += wt_hash_mix(0, from);
    }
    free(before);
}

/* The driver launches nodes that are alike in the order in which they were made. */
uint64_t wt_graph_recognise(wt_graph_copy *graph, CUgraphNode handle)
{
    CUgraphNodeType type;
    uint64_t number = wt_graph_number(graph, handle), dependencies = 0;
    if (number || !graph || cuGraphNodeGetType(handle, &type)) return number;
    size_t count;
    CUgraphNode *before = dependencies_of(handle, &count);
    for (size_t i = 0; i < count; i++)
        dependencies += wt_hash_mix(0, wt_graph_recognise(graph, before[i]));
    free(before);
    uint64_t shape = shape_of(handle, type);
    const int perfect = 3;
    for (int best = 0, i = 0; best < perfect && (size_t)i < graph->nodes.count; i++) {
        const wt_graph_node *node = &graph->nodes.items[i];
        int likeness = 2 * (node->dependencies == dependencies) + (node->shape == shape);
        if (node->has_stand_in || node->type != type || likeness <= best) continue;
        best = likeness;
        number = (uint64_t)i + 1;
    }
    if (!number || !wt_map_set(&graph->numbers, (uintptr_t)handle, number)) return 0;
    graph->nodes.items[number - 1].has_stand_in = true;
    return number;
}

static wt_graph_node *node_numbered(wt_graph_copy *graph, uint64_t number)
{
    wt_graph_node fresh = {
        .launch.flags = WT_LAUNCH_NO_ARGUMENTS, .last_number = number, .type = CU_GRAPH_NODE_TYPE_EMPTY};
    if (number > graph->nodes.count && !wt_array_push(&graph->nodes, fresh)) return NULL;
    return &graph->nodes.items[number - 1];
}

/* Reads the nodes of `source`, numbering them after `*number`. An update has the shape of the first graph, so
 * its nodes get the same numbers; only the first is `is_new`. */
static bool read_nodes(wt_graph_copy *graph, CUgraph source, bool is_new, uint64_t *number);

static bool read_child(wt_graph_copy *graph, CUgraphNode handle, bool is_new, uint64_t *number)
{
    CUgraph child;
    uint64_t start = *number;
    if (cuGraphChildGraphNodeGetGraph(handle, &child) || !read_nodes(graph, child, is_new, number))
        return false;
    uint64_t end = ++*number;
    if (!node_numbered(graph, end)) return false;
    graph->nodes.items[start - 1].last_number = end;
    if (is_new) send_edge(graph, start, end);
    for (uint64_t inner = start + 1; is_new && inner < end; inner++) {
        send_edge(graph, start, inner);
        send_edge(graph, inner, end);
    }
    return true;
}

static bool read_nodes(wt_graph_copy *graph, CUgraph source, bool is_new, uint64_t *number)
{
    size_t count = 0;
    CUgraphNode *handles = wt_graph_nodes(source, &count);
    bool ok = handles;
    for (size_t i = 0; ok && i < count; i++) {
        CUgraphNodeType type;
        wt_graph_node *node = node_numbered(graph, ++*number);
        ok = node && !cuGraphNodeGetType(handles[i], &type) &&
             (!is_new || wt_map_set(&graph->numbers, (uintptr_t)handles[i], *number));
        if (ok) keep_parameters(node, handles[i], type);
        graph->steers_itself |= ok && type == CU_GRAPH_NODE_TYPE_CONDITIONAL;
        if (ok && type == CU_GRAPH_NODE_TYPE_GRAPH) ok = read_child(graph, handles[i], is_new, number);
    }
    for (size_t i = 0; ok && is_new && i < count; i++)
        send_edges_to(graph, handles[i]);
    free(handles);
    return ok;
}

void wt_graph_read(wt_graph_copy *graph, CUgraph source, bool is_new, uint64_t after)
{
    if (!graph || !read_nodes(graph, source, is_new, &after))
        wt_send_gap(WT_GAP_LOST, "The nodes of a CUDA graph could not be read.");
}

void wt_graph_free(wt_graph_copy *graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++)
        free(graph->nodes.items[i].launch.arguments);
    free(graph->nodes.items);
    wt_map_free(&graph->numbers);
    free(graph);
}

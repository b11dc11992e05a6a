/* A replay's callbacks name the nodes of the graph that was instantiated, which may have been changed or
 * destroyed since. So each instance keeps a copy of what its nodes were given. */
#include "inject/warp/graphs.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/map.h"
#include "inject/warp/contexts.h"
#include "inject/warp/launches.h"
#include "inject/warp/memory.h"

typedef struct {
    wt_launch_setup launch;
    CUDA_MEMCPY3D box;
    /* What follows a child graph waits for a node of ours, numbered after the child's own. */
    uint64_t last_number;
} node_state;

/* The program may not use one instance on two threads at once. */
typedef struct {
    uint64_t id;
    WT_ARRAY(node_state) nodes; /* by number - 1 */
    wt_map numbers;             /* by CUgraphNode */
} instance;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wt_map instances; /* by CUgraphExec */
static atomic_uint_fast64_t last_graph_id, last_replay;
static _Thread_local uint32_t replay_tag;

static instance *find_instance(CUgraphExec handle)
{
    pthread_mutex_lock(&lock);
    instance *found = (instance *)wt_map_get(&instances, (uintptr_t)handle);
    pthread_mutex_unlock(&lock);
    return found;
}

static uint64_t number_of(const instance *graph, CUgraphNode node)
{
    return graph ? wt_map_get(&graph->numbers, (uintptr_t)node) : 0;
}

static void send_edge(const instance *graph, uint64_t from, uint64_t to)
{
    wt_send_event(&(wt_host_event){.kind = WT_HOST_GRAPH_EDGE, .edge = {graph->id, from, to}});
}

static void keep_kernel(node_state *node, CUfunction function, CUkernel kernel, unsigned shared_bytes,
                        void **each, void **extra)
{
    node->launch.dynamic_shared_bytes = shared_bytes;
    if (function) wt_copy_arguments(&node->launch, function, false, each, extra);
    /* The runtime passes kernels in the place of functions. */
    if (!function || node->launch.flags & WT_LAUNCH_NO_ARGUMENTS)
        wt_copy_arguments(&node->launch, function ? function : (CUfunction)kernel, true, each, extra);
}

static void keep_parameters(node_state *node, CUgraphNode handle, CUgraphNodeType type)
{
    CUDA_KERNEL_NODE_PARAMS kernel = {0};
    CUkernelNodeAttrValue attribute = {0};
    if (type == CU_GRAPH_NODE_TYPE_MEMCPY) cuGraphMemcpyNodeGetParams(handle, &node->box);
    if (type != CU_GRAPH_NODE_TYPE_KERNEL || cuGraphKernelNodeGetParams(handle, &kernel)) return;
    keep_kernel(node, kernel.func, kernel.kern, kernel.sharedMemBytes, kernel.kernelParams, kernel.extra);
    if (!cuGraphKernelNodeGetAttribute(handle, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &attribute) &&
        attribute.cooperative)
        node->launch.flags |= WT_LAUNCH_COOPERATIVE;
}

static void send_edges_to(const instance *graph, CUgraphNode node)
{
    size_t count = 0;
    if (cuGraphNodeGetDependencies(node, NULL, NULL, &count) || !count) return;
    CUgraphNode *before = calloc(count, sizeof *before);
    CUgraphEdgeData *kinds = calloc(count, sizeof *kinds);
    if (before && kinds && !cuGraphNodeGetDependencies(node, before, kinds, &count))
        for (size_t i = 0; i < count; i++) {
            uint64_t from = number_of(graph, before[i]);
            if (from) send_edge(graph, graph->nodes.items[from - 1].last_number, number_of(graph, node));
        }
    free(before);
    free(kinds);
}

static node_state *node_numbered(instance *graph, uint64_t number)
{
    node_state fresh = {.launch.flags = WT_LAUNCH_NO_ARGUMENTS, .last_number = number};
    if (number > graph->nodes.count && !wt_array_push(&graph->nodes, fresh)) return NULL;
    return &graph->nodes.items[number - 1];
}

/* Reads the nodes of `source`, numbering them after `*number`. An update has the shape of the first graph, so
 * its nodes get the same numbers; only the first is `is_new`. */
static bool read_nodes(instance *graph, CUgraph source, bool is_new, uint64_t *number);

static bool read_child(instance *graph, CUgraphNode handle, bool is_new, uint64_t *number)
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

static bool read_nodes(instance *graph, CUgraph source, bool is_new, uint64_t *number)
{
    size_t count = 0;
    if (cuGraphGetNodes(source, NULL, &count)) return false;
    if (!count) return true;
    CUgraphNode *handles = calloc(count, sizeof *handles);
    bool ok = handles && !cuGraphGetNodes(source, handles, &count);
    for (size_t i = 0; ok && i < count; i++) {
        CUgraphNodeType type;
        node_state *node = node_numbered(graph, ++*number);
        ok = node && !cuGraphNodeGetType(handles[i], &type) &&
             (!is_new || wt_map_set(&graph->numbers, (uintptr_t)handles[i], *number));
        if (ok) keep_parameters(node, handles[i], type);
        if (ok && type == CU_GRAPH_NODE_TYPE_GRAPH) ok = read_child(graph, handles[i], is_new, number);
    }
    for (size_t i = 0; ok && is_new && i < count; i++)
        send_edges_to(graph, handles[i]);
    free(handles);
    return ok;
}

static void read_graph(instance *graph, CUgraph source, bool is_new, uint64_t after)
{
    if (!graph || !read_nodes(graph, source, is_new, &after))
        wt_send_gap(WT_GAP_LOST, "The nodes of a CUDA graph could not be read.");
}

static void remove_instance(CUgraphExec handle)
{
    instance *graph = find_instance(handle);
    if (!graph) return;
    pthread_mutex_lock(&lock);
    wt_map_remove(&instances, (uintptr_t)handle);
    pthread_mutex_unlock(&lock);
    for (size_t i = 0; i < graph->nodes.count; i++)
        free(graph->nodes.items[i].launch.arguments);
    free(graph->nodes.items);
    wt_map_free(&graph->numbers);
    free(graph);
}

static void add_instance(const Sanitizer_GraphExecData *created)
{
    remove_instance(created->graphExec);
    instance *graph = calloc(1, sizeof *graph);
    if (graph) graph->id = ++last_graph_id;
    pthread_mutex_lock(&lock);
    if (!wt_map_set(&instances, (uintptr_t)created->graphExec, (uintptr_t)graph))
        wt_link_refuse("out of memory");
    pthread_mutex_unlock(&lock);
    read_graph(graph, created->graph, true, 0);
}

static void begin_replay(const Sanitizer_GraphLaunchData *launch)
{
    instance *graph = find_instance(launch->graphExec);
    wt_host_event event = wt_call_event(WT_HOST_GRAPH_LAUNCH, launch->context, launch->hStream);
    event.graph.id = graph ? graph->id : 0;
    wt_current_call.replay = event.replay = ++last_replay;
    wt_current_call.stream = event.stream;
    replay_tag = 0;
    wt_send_event(&event);
}

static void begin_node(const Sanitizer_GraphNodeLaunchData *node)
{
    static const node_state unknown = {.launch.flags = WT_LAUNCH_NO_ARGUMENTS};
    const instance *graph = find_instance(node->graphExec);
    uint64_t number = wt_current_call.node = number_of(graph, node->node);
    const node_state *given = number ? &graph->nodes.items[number - 1] : &unknown;
    wt_host_event callback;
    switch (node->nodeType) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
        wt_begin_launch(&node->launchData, &given->launch, &replay_tag);
        break;
    case CU_GRAPH_NODE_TYPE_MEMCPY:
        wt_on_copy(&node->memcpyData, &given->box);
        break;
    case CU_GRAPH_NODE_TYPE_MEMSET:
        wt_on_memset(&node->memsetData);
        break;
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
        wt_on_graph_allocation(&node->memAllocData);
        break;
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
        wt_free_buffer(node->memFreeAddress, NULL);
        break;
    case CU_GRAPH_NODE_TYPE_HOST:
        callback = wt_call_event(WT_HOST_CALLBACK, NULL, NULL);
        wt_send_event(&callback);
        break;
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
        wt_send_gap(WT_GAP_LOST, "The kernels under a graph's conditional node are not recorded.");
        break;
    default:
        break;
    }
}

void wt_on_graph(Sanitizer_CallbackId id, const void *data)
{
    const Sanitizer_GraphExecData *graph = data;
    const Sanitizer_GraphLaunchData *launch = data;
    const Sanitizer_GraphNodeLaunchData *node = data;
    if (id == SANITIZER_CBID_GRAPHS_GRAPHEXEC_CREATED) add_instance(graph);
    if (id == SANITIZER_CBID_GRAPHS_GRAPHEXEC_DESTROYING) remove_instance(graph->graphExec);
    if (id == SANITIZER_CBID_GRAPHS_LAUNCH_BEGIN && !launch->isGraphUpload) begin_replay(launch);
    if (id == SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN && !node->isGraphUpload) begin_node(node);
    if (id == SANITIZER_CBID_GRAPHS_LAUNCH_END) wt_current_call.replay = wt_current_call.node = 0;
}

static node_state *find_node(CUgraphExec handle, CUgraphNode node)
{
    instance *graph = find_instance(handle);
    uint64_t number = number_of(graph, node);
    return number ? &graph->nodes.items[number - 1] : NULL;
}

static void update_child(CUgraphExec handle, CUgraphNode node, CUgraph source)
{
    instance *graph = find_instance(handle);
    read_graph(graph, source, false, number_of(graph, node));
}

static void update_kernel(const cuGraphExecKernelNodeSetParams_v2_params *call, bool has_kernel_field)
{
    node_state *node = find_node(call->hGraphExec, call->hNode);
    const CUDA_KERNEL_NODE_PARAMS *kernel = call->nodeParams;
    if (node)
        keep_kernel(node, kernel->func, has_kernel_field ? kernel->kern : NULL, kernel->sharedMemBytes,
                    kernel->kernelParams, kernel->extra);
}

static void update_node(const cuGraphExecNodeSetParams_params *call)
{
    node_state *node = find_node(call->hGraphExec, call->hNode);
    const CUgraphNodeParams *given = call->nodeParams;
    if (!node) return;
    if (given->type == CU_GRAPH_NODE_TYPE_KERNEL)
        keep_kernel(node, given->kernel.func, given->kernel.kern, given->kernel.sharedMemBytes,
                    given->kernel.kernelParams, given->kernel.extra);
    if (given->type == CU_GRAPH_NODE_TYPE_GRAPH)
        update_child(call->hGraphExec, call->hNode, given->graph.graph);
}

void wt_on_graph_call(void)
{
    const cuGraphExecUpdate_v2_params *whole = wt_current_call.parameters;
    const cuGraphExecChildGraphNodeSetParams_params *child = wt_current_call.parameters;
    switch (wt_current_call.id) {
    case WT_DRIVER(cuGraphExecKernelNodeSetParams):
    case WT_DRIVER(cuGraphExecKernelNodeSetParams_v2):
        update_kernel(wt_current_call.parameters,
                      wt_current_call.id == WT_DRIVER(cuGraphExecKernelNodeSetParams_v2));
        break;
    case WT_DRIVER(cuGraphExecNodeSetParams):
        update_node(wt_current_call.parameters);
        break;
    case WT_DRIVER(cuGraphExecChildGraphNodeSetParams):
        update_child(child->hGraphExec, child->hNode, child->childGraph);
        break;
    case WT_DRIVER(cuGraphExecUpdate):
    case WT_DRIVER(cuGraphExecUpdate_v2):
        read_graph(find_instance(whole->hGraphExec), whole->hGraph, false, 0);
        break;
    default:
        break;
    }
}

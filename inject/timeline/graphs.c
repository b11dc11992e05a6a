/* Launches of graphs. CUPTI names a node's work only once it has ended, so each instance keeps a list of its
 * kernels, copies and memsets, and announces them all with every replay. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/map.h"
#include "inject/timeline/engine.h"

typedef struct {
    CUgraphNode handle; /* in the graph that was instantiated, which may be gone */
    wt_host_event event;
    char *symbol;
    bool is_disabled;
} node;

typedef WT_ARRAY(node) node_list;

/* The program may not use one instance on two threads at once. */
typedef struct {
    uint64_t id;
    node_list nodes;
    bool has_conditions;
} instance;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wt_map instances; /* by CUgraphExec */
static _Atomic uint64_t last_graph_id, last_replay;

static instance *find_instance(CUgraphExec handle)
{
    pthread_mutex_lock(&lock);
    instance *found = wt_map_pointer(&instances, (uintptr_t)handle);
    pthread_mutex_unlock(&lock);
    return found;
}

static void free_nodes(node_list *nodes)
{
    for (size_t i = 0; i < nodes->count; i++)
        free(nodes->items[i].symbol);
    free(nodes->items);
}

static bool read_kernel(node *into)
{
    CUDA_KERNEL_NODE_PARAMS kernel = {0};
    const char *symbol = "";
    if (cuGraphKernelNodeGetParams(into->handle, &kernel)) return false;
    /* The runtime passes kernels in the place of functions. */
    if (!kernel.func || cuFuncGetName(&symbol, kernel.func))
        cuKernelGetName(&symbol, kernel.func ? (CUkernel)kernel.func : kernel.kern);
    into->event.kind = WT_HOST_LAUNCH;
    WT_SET_SHAPE(&into->event, &kernel);
    into->symbol = strdup(symbol);
    return into->symbol;
}

static bool read_nodes(instance *graph, CUgraph source);

static bool read_node(instance *graph, CUgraphNode handle)
{
    node added = {.handle = handle};
    CUgraphNodeType type;
    CUgraph child;
    CUDA_MEMCPY3D box;
    CUDA_MEMSET_NODE_PARAMS fill;
    if (cuGraphNodeGetType(handle, &type)) return false;
    switch (type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
        if (!read_kernel(&added)) return false;
        break;
    case CU_GRAPH_NODE_TYPE_MEMCPY:
        if (cuGraphMemcpyNodeGetParams(handle, &box)) return false;
        added.event = wt_box_copy(&box);
        break;
    case CU_GRAPH_NODE_TYPE_MEMSET:
        if (cuGraphMemsetNodeGetParams(handle, &fill)) return false;
        added.event = wt_plane_memset(&fill);
        break;
    case CU_GRAPH_NODE_TYPE_GRAPH:
        return !cuGraphChildGraphNodeGetGraph(handle, &child) && read_nodes(graph, child);
    default:
        graph->has_conditions |= type == CU_GRAPH_NODE_TYPE_CONDITIONAL;
        return true;
    }
    added.event.node = graph->nodes.count + 1;
    if (wt_array_push(&graph->nodes, added)) return true;
    free(added.symbol);
    return false;
}

static bool read_nodes(instance *graph, CUgraph source)
{
    size_t count;
    CUgraphNode *handles = wt_graph_nodes(source, &count);
    bool ok = handles;
    for (size_t i = 0; ok && i < count; i++)
        ok = read_node(graph, handles[i]);
    free(handles);
    return ok;
}

/* An update has the same nodes as before, and leaves them enabled or not. */
static void read_graph(instance *graph, CUgraph source)
{
    node_list before = graph->nodes;
    graph->nodes = (node_list){0};
    if (!read_nodes(graph, source)) wt_send_gap(WT_GAP_LOST, "The nodes of a CUDA graph could not be read.");
    for (size_t i = 0; i < WT_MIN(before.count, graph->nodes.count); i++) {
        graph->nodes.items[i].handle = before.items[i].handle;
        graph->nodes.items[i].is_disabled = before.items[i].is_disabled;
    }
    free_nodes(&before);
}

static void remove_instance(CUgraphExec handle)
{
    instance *graph = find_instance(handle);
    if (!graph) return;
    pthread_mutex_lock(&lock);
    wt_map_remove(&instances, (uintptr_t)handle);
    pthread_mutex_unlock(&lock);
    free_nodes(&graph->nodes);
    free(graph);
}

static void instantiate(const wt_call *call)
{
    const cuGraphInstantiateWithFlags_params *given = call->parameters; /* all variants begin alike */
    remove_instance(*given->phGraphExec);
    pthread_mutex_lock(&lock);
    instance *graph = wt_map_object(&instances, (uintptr_t)*given->phGraphExec, sizeof *graph);
    pthread_mutex_unlock(&lock);
    if (!graph) {
        wt_link_refuse("out of memory");
        return;
    }
    graph->id = ++last_graph_id;
    read_graph(graph, given->hGraph);
    if (graph->has_conditions)
        wt_send_gap(0, "A graph has conditional nodes. The kernels in them are left out, so later launches "
                       "may have other numbers under the warp engine.");
}

static void update(const wt_call *call)
{
    const cuGraphExecUpdate_v2_params *given = call->parameters;
    instance *graph = find_instance(given->hGraphExec);
    if (graph) read_graph(graph, given->hGraph);
}

static void set_enabled(const wt_call *call)
{
    const cuGraphNodeSetEnabled_params *given = call->parameters;
    instance *graph = find_instance(given->hGraphExec);
    for (size_t i = 0; graph && i < graph->nodes.count; i++)
        if (graph->nodes.items[i].handle == given->hNode)
            graph->nodes.items[i].is_disabled = !given->isEnabled;
}

static void destroy(const wt_call *call)
{
    remove_instance(((const cuGraphExecDestroy_params *)call->parameters)->hGraphExec);
}

static void replay(const wt_call *call)
{
    const cuGraphLaunch_params *given = call->parameters;
    const instance *graph = find_instance(given->hGraph);
    wt_host_event launch = {.kind = WT_HOST_GRAPH_LAUNCH};
    if (!graph || !wt_place_on_stream(call, given->hStream, &launch)) return;
    launch.graph.id = graph->id;
    launch.replay = ++last_replay;
    wt_announce_work(call, &launch, NULL);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const node *each = &graph->nodes.items[i];
        if (each->is_disabled) continue;
        wt_host_event event = each->event;
        event.context = launch.context;
        event.stream = launch.stream;
        event.replay = launch.replay;
        event.range = launch.range;
        event.stack = launch.stack;
        event.flags = event.kind == WT_HOST_LAUNCH ? 0 : WT_HOST_ASYNC;
        wt_announce_work(call, &event, each->symbol);
    }
}

const wt_hook wt_graph_hooks[] = {
    {WT_CALL(cuGraphInstantiate), NULL, instantiate},
    {WT_CALL(cuGraphInstantiate_v2), NULL, instantiate},
    {WT_CALL(cuGraphInstantiateWithFlags), NULL, instantiate},
    {WT_CALL_PTSZ(cuGraphInstantiateWithParams), NULL, instantiate},
    {WT_CALL(cuGraphExecUpdate), NULL, update},
    {WT_CALL(cuGraphExecUpdate_v2), NULL, update},
    {WT_CALL(cuGraphNodeSetEnabled), NULL, set_enabled},
    {WT_CALL(cuGraphExecDestroy), destroy, NULL},
    {WT_CALL_PTSZ(cuGraphLaunch), replay, NULL},
    {0},
};

#include "inject/warp/graphs.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "inject/warp/contexts.h"
#include "inject/warp/graph_copy.h"
#include "inject/warp/memory.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wt_map instances; /* by CUgraphExec */
static atomic_uint_fast64_t last_graph_id, last_replay;
static _Thread_local uint32_t replay_tag;

static wt_graph_copy *find_instance(CUgraphExec handle)
{
    pthread_mutex_lock(&lock);
    wt_graph_copy *found = wt_map_pointer(&instances, (uintptr_t)handle);
    pthread_mutex_unlock(&lock);
    return found;
}

static void remove_instance(CUgraphExec handle)
{
    wt_graph_copy *graph = find_instance(handle);
    if (!graph) return;
    pthread_mutex_lock(&lock);
    wt_map_remove(&instances, (uintptr_t)handle);
    pthread_mutex_unlock(&lock);
    wt_graph_free(graph);
}

static void add_instance(const Sanitizer_GraphExecData *created)
{
    remove_instance(created->graphExec);
    wt_graph_copy *graph = calloc(1, sizeof *graph);
    if (graph)
        *graph =
            (wt_graph_copy){.id = ++last_graph_id, .steers_itself = created->containsDeviceGraphLaunches};
    pthread_mutex_lock(&lock);
    if (!wt_map_set(&instances, (uintptr_t)created->graphExec, (uintptr_t)graph))
        wt_link_refuse("out of memory");
    pthread_mutex_unlock(&lock);
    wt_graph_read(graph, created->graph, true, 0);
}

static void begin_replay(const Sanitizer_GraphLaunchData *launch)
{
    wt_graph_copy *graph = find_instance(launch->graphExec);
    wt_host_event event = wt_call_event(WT_HOST_GRAPH_LAUNCH, launch->context, launch->hStream);
    event.graph.id = graph ? graph->id : 0;
    wt_current_call.replay = event.replay = ++last_replay;
    wt_current_call.stream = event.stream;
    replay_tag = 0;
    wt_send_event(&event);
    if (graph && graph->steers_itself)
        wt_send_gap(WT_GAP_LOST,
                    "A graph has conditional nodes or launches others, so its kernels were not recorded.");
}

static void begin_node(const Sanitizer_GraphNodeLaunchData *node)
{
    static const wt_graph_node unknown = {.launch.flags = WT_LAUNCH_NO_ARGUMENTS};
    wt_graph_copy *graph = find_instance(node->graphExec);
    uint64_t number = wt_current_call.node = wt_graph_recognise(graph, node->node);
    const wt_graph_node *given = number ? &graph->nodes.items[number - 1] : &unknown;
    wt_launch_setup setup = given->launch;
    if (graph && graph->steers_itself)
        setup = (wt_launch_setup){.flags = WT_LAUNCH_UNRECORDED | WT_LAUNCH_NO_ARGUMENTS};
    wt_host_event callback;
    switch (node->nodeType) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
        wt_begin_launch(&node->launchData, &setup, &replay_tag);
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

static wt_graph_node *find_node(CUgraphExec handle, CUgraphNode node)
{
    wt_graph_copy *graph = find_instance(handle);
    uint64_t number = wt_graph_number(graph, node);
    return number ? &graph->nodes.items[number - 1] : NULL;
}

static void update_child(CUgraphExec handle, CUgraphNode node, CUgraph source)
{
    wt_graph_copy *graph = find_instance(handle);
    wt_graph_read(graph, source, false, wt_graph_number(graph, node));
}

static void update_kernel(const cuGraphExecKernelNodeSetParams_v2_params *call, bool has_kernel_field)
{
    wt_graph_node *node = find_node(call->hGraphExec, call->hNode);
    const CUDA_KERNEL_NODE_PARAMS *kernel = call->nodeParams;
    if (node)
        wt_graph_keep_kernel(node, kernel->func, has_kernel_field ? kernel->kern : NULL,
                             kernel->sharedMemBytes, kernel->kernelParams, kernel->extra);
}

static void update_node(const cuGraphExecNodeSetParams_params *call)
{
    wt_graph_node *node = find_node(call->hGraphExec, call->hNode);
    const CUgraphNodeParams *given = call->nodeParams;
    if (!node) return;
    if (given->type == CU_GRAPH_NODE_TYPE_KERNEL)
        wt_graph_keep_kernel(node, given->kernel.func, given->kernel.kern, given->kernel.sharedMemBytes,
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
        wt_graph_read(find_instance(whole->hGraphExec), whole->hGraph, false, 0);
        break;
    default:
        break;
    }
}

#include "inject/warp/choosing.h"

#include "inject/filter.h"
#include "inject/warp/contexts.h"
#include "inject/warp/graphs.h"

/* Other threads' launches may take the next numbers first. */
enum { OVERTAKING_LAUNCHES = 1024 };

static atomic_bool has_filtered;
static atomic_uint launching_threads;

/* The runtime passes kernels in the place of functions, and their modules are loaded only when first needed.
 */
static wt_kernel find_kernel(CUfunction function)
{
    CUmodule module = NULL;
    const char *name = NULL;
    wt_expect_callbacks(true);
    bool is_found =
        function &&
        (!cuFuncGetModule(&module, function) ||
         (!cuKernelGetFunction(&function, (CUkernel)function) && !cuFuncGetModule(&module, function)));
    wt_expect_callbacks(false);
    return is_found && !cuFuncGetName(&name, function) ? wt_find_kernel(module, function, name)
                                                       : (wt_kernel){0};
}

static bool may_take_numbers(uint64_t count)
{
    static _Thread_local bool has_launched;
    if (!has_launched) launching_threads++;
    has_launched = true;
    return wt_filter_takes_any_of(wt_next_launch_number(),
                                  count + (launching_threads > 1 ? OVERTAKING_LAUNCHES : 0));
}

static void choose_for_kernel(CUfunction function)
{
    wt_kernel kernel = find_kernel(function);
    if (!kernel.module) return;
    if (!wt_current_call.is_left_out && may_take_numbers(1) && kernel.is_wanted)
        wt_patch(kernel.code);
    else
        wt_unpatch(kernel.code);
}

/* Which node gets which number shows only as they are launched. */
static void choose_for_graph(const wt_graph_copy *graph)
{
    if (!graph) return;
    const wt_graph_node *nodes = graph->nodes.items, *end = nodes + graph->nodes.count;
    uint64_t count = 0;
    for (const wt_graph_node *node = nodes; node < end; node++)
        count += node->type == CU_GRAPH_NODE_TYPE_KERNEL;
    bool may_be_wanted = !wt_current_call.is_left_out && may_take_numbers(count);
    for (const wt_graph_node *node = nodes; may_be_wanted && node < end; node++) {
        wt_kernel kernel = find_kernel(node->function);
        if (kernel.module && kernel.is_wanted) wt_patch(kernel.code);
    }
    for (const wt_graph_node *node = nodes; node < end; node++) {
        wt_kernel kernel = find_kernel(node->function);
        if (kernel.module) wt_unpatch(kernel.code);
    }
}

void wt_choose_patches(void)
{
    /* A pause that begins from here on must not take the patches from under this launch. */
    if (!has_filtered && !wt_filter_is_on()) {
        wt_hold_patches();
        return;
    }
    has_filtered = true;
    wt_current_call.is_left_out = !wt_filter_takes_call();
    const void *parameters = wt_current_call.parameters;
    switch (wt_current_call.id) {
    case WT_DRIVER(cuLaunchKernel):
    case WT_DRIVER(cuLaunchKernel_ptsz):
        choose_for_kernel(((const cuLaunchKernel_params *)parameters)->f);
        return;
    case WT_DRIVER(cuLaunchKernelEx):
    case WT_DRIVER(cuLaunchKernelEx_ptsz):
        choose_for_kernel(((const cuLaunchKernelEx_params *)parameters)->f);
        return;
    case WT_DRIVER(cuLaunchCooperativeKernel):
    case WT_DRIVER(cuLaunchCooperativeKernel_ptsz):
        choose_for_kernel(((const cuLaunchCooperativeKernel_params *)parameters)->f);
        return;
    case WT_DRIVER(cuGraphLaunch):
    case WT_DRIVER(cuGraphLaunch_ptsz):
        choose_for_graph(wt_graph_instance(((const cuGraphLaunch_params *)parameters)->hGraph));
        return;
    default:
        wt_hold_patches();
        return;
    }
}

bool wt_is_chosen(const Sanitizer_LaunchData *launch, const wt_kernel *kernel, uint64_t number)
{
    uint64_t blocks = (uint64_t)launch->gridDim_x * launch->gridDim_y * launch->gridDim_z;
    if (wt_current_call.is_left_out || !kernel->is_wanted || !wt_filter_takes_any_of(number, 1) ||
        !wt_filter_takes_grid(blocks) || kernel->code->cannot_be_patched)
        return false;
    if (kernel->code->is_patched) return true;
    wt_send_gap(WT_GAP_LOST, "A launch of %s could not be recorded: its module was not patched in time.",
                launch->functionName);
    return false;
}

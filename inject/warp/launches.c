#include "inject/warp/launches.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "inject/filter.h"
#include "inject/frameworks/sub_buffers.h"
#include "inject/warp/choosing.h"
#include "inject/warp/contexts.h"

enum { MAX_ARGUMENT_BYTES = 1 << 15 };

static bool copy_each(wt_launch_setup *setup, CUfunction function, bool is_kernel, void **each)
{
    for (size_t index = 0;; index++) {
        size_t offset, size;
        CUresult result = is_kernel ? cuKernelGetParamInfo((CUkernel)function, index, &offset, &size)
                                    : cuFuncGetParamInfo(function, index, &offset, &size);
        if (result) return result == CUDA_ERROR_INVALID_VALUE; /* past the last */
        size_t known = setup->argument_bytes, end = offset + size;
        if (!each || offset < known || end > MAX_ARGUMENT_BYTES) return false;
        char *grown = realloc(setup->arguments, end + 1);
        if (!grown) return false;
        memset(grown + known, 0, offset - known);
        memcpy(grown + offset, each[index], size);
        setup->arguments = grown;
        setup->argument_bytes = end;
    }
}

static bool copy_buffer(wt_launch_setup *setup, void **extra)
{
    const void *bytes = NULL;
    size_t size = 0;
    for (; *extra != CU_LAUNCH_PARAM_END; extra += 2) {
        if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) bytes = extra[1];
        if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE) size = *(const size_t *)extra[1];
    }
    if (!bytes || !size || size > MAX_ARGUMENT_BYTES || !(setup->arguments = malloc(size))) return false;
    memcpy(setup->arguments, bytes, setup->argument_bytes = size);
    return true;
}

void wt_copy_arguments(wt_launch_setup *setup, CUfunction function, bool is_kernel, void **each, void **extra)
{
    free(setup->arguments);
    setup->arguments = NULL;
    setup->argument_bytes = 0;
    setup->flags &= ~(uint64_t)WT_LAUNCH_NO_ARGUMENTS;
    if (!each && extra ? copy_buffer(setup, extra) : copy_each(setup, function, is_kernel, each)) return;
    setup->argument_bytes = 0;
    setup->flags |= WT_LAUNCH_NO_ARGUMENTS;
}

static wt_launch_setup setup_of_current_call(CUfunction function)
{
    wt_launch_setup setup = {.flags = WT_LAUNCH_NO_ARGUMENTS};
    const cuLaunchKernel_params *plain = wt_current_call.parameters;
    const cuLaunchKernelEx_params *extended = wt_current_call.parameters;
    const cuLaunchCooperativeKernel_params *cooperative = wt_current_call.parameters;
    switch (wt_current_call.id) {
    case WT_DRIVER(cuLaunchKernel):
    case WT_DRIVER(cuLaunchKernel_ptsz):
        setup.dynamic_shared_bytes = plain->sharedMemBytes;
        wt_copy_arguments(&setup, function, false, plain->kernelParams, plain->extra);
        break;
    case WT_DRIVER(cuLaunchKernelEx):
    case WT_DRIVER(cuLaunchKernelEx_ptsz):
        setup.flags = wt_launch_flags(extended->config);
        setup.dynamic_shared_bytes = extended->config->sharedMemBytes;
        wt_copy_arguments(&setup, function, false, extended->kernelParams, extended->extra);
        break;
    case WT_DRIVER(cuLaunchCooperativeKernel):
    case WT_DRIVER(cuLaunchCooperativeKernel_ptsz):
        setup.flags = WT_LAUNCH_COOPERATIVE;
        setup.dynamic_shared_bytes = cooperative->sharedMemBytes;
        wt_copy_arguments(&setup, function, false, cooperative->kernelParams, NULL);
        break;
    default:
        break;
    }
    return setup;
}

void wt_begin_launch_call(CUcontext context)
{
    wt_prepare_context(context);
    wt_choose_patches();
    /* Asked now: from inside a launch on any stream but the legacy one, this call never returns. */
    cuCtxGetLimit(&wt_current_call.stack_limit_bytes, CU_LIMIT_STACK_SIZE);
}

static void set_userdata(const Sanitizer_LaunchData *launch, const void *userdata)
{
    SanitizerResult result =
        sanitizerSetLaunchCallbackData(launch->hLaunch, launch->function, launch->hStream, userdata);
    if (result && userdata)
        wt_send_gap(WT_GAP_LOST, "A launch of %s could not be recorded: %s.", launch->functionName,
                    wt_sanitizer_error(result));
}

static void set_shape(uint64_t shape[3], uint32_t x, uint32_t y, uint32_t z)
{
    shape[0] = x;
    shape[1] = y;
    shape[2] = z;
}

static void describe(const Sanitizer_LaunchData *launch, const wt_launch_setup *setup, bool is_wanted,
                     wt_host_event *event)
{
    wt_is_leaving_out = !is_wanted;
    *event = wt_call_event(WT_HOST_LAUNCH, launch->context, launch->hStream);
    event->flags = setup->flags | (is_wanted ? 0 : WT_LAUNCH_UNRECORDED);
    set_shape(event->launch.grid, launch->gridDim_x, launch->gridDim_y, launch->gridDim_z);
    set_shape(event->launch.block, launch->blockDim_x, launch->blockDim_y, launch->blockDim_z);
    if (launch->clusterDim_x)
        set_shape(event->launch.cluster, launch->clusterDim_x, launch->clusterDim_y, launch->clusterDim_z);
    event->launch.dynamic_shared_bytes = setup->dynamic_shared_bytes;
    event->data = setup->arguments;
    event->data_bytes = setup->argument_bytes;
    if (is_wanted) wt_filter_mark_blocks(event);
}

void wt_begin_launch(const Sanitizer_LaunchData *launch, const wt_launch_setup *setup, uint32_t *tag)
{
    wt_kernel kernel = wt_find_kernel(launch->module, launch->function, launch->functionName);
    if (!kernel.module) {
        wt_send_gap(WT_GAP_LOST, "A launch of %s could not be recorded: its code was not found.",
                    launch->functionName);
        if (!*tag) set_userdata(launch, NULL);
        return;
    }
    wt_announcement made = {.context = launch->context,
                            .message = {.module = kernel.module, .pc = kernel.pc},
                            .grid_id = launch->gridId,
                            .stack_bytes = WT_MAX(kernel.local_bytes, wt_current_call.stack_limit_bytes),
                            .tag = *tag};
    bool is_wanted;
    do {
        uint64_t number = wt_next_launch_number();
        is_wanted = !(setup->flags & WT_LAUNCH_UNRECORDED) && wt_is_chosen(launch, &kernel, number);
        describe(launch, setup, is_wanted, &made.message.event);
        wt_sub_buffers_before_launch(is_wanted);
        made.message.event.launch.number = number;
    } while (!wt_announce_launch(&made));
    *tag = made.tag;
    set_userdata(launch, made.userdata);
    if (is_wanted && !made.message.key)
        wt_send_gap(WT_GAP_LOST,
                    "A launch of %s could not be recorded: its context has no channel with room for it.",
                    launch->functionName);
}

void wt_on_launch(const Sanitizer_LaunchData *launch)
{
    wt_launch_setup setup = setup_of_current_call(launch->function);
    uint32_t tag = 0;
    wt_begin_launch(launch, &setup, &tag);
    free(setup.arguments);
}

void wt_silence_launch(Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id, const void *data)
{
    const Sanitizer_GraphNodeLaunchData *node = data;
    if (domain == SANITIZER_CB_DOMAIN_LAUNCH && id == SANITIZER_CBID_LAUNCH_BEGIN) set_userdata(data, NULL);
    if (domain == SANITIZER_CB_DOMAIN_GRAPHS && id == SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN &&
        node->nodeType == CU_GRAPH_NODE_TYPE_KERNEL && !node->isGraphUpload)
        set_userdata(&node->launchData, NULL);
}

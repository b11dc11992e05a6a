/* Launches of single kernels. */
#include <pthread.h>

#include "base/map.h"
#include "inject/timeline/engine.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wt_map launched; /* a set of CUfunctions */

static bool is_first_launch(CUfunction function)
{
    pthread_mutex_lock(&lock);
    bool is_new =
        !wt_map_find(&launched, (uintptr_t)function) && wt_map_set(&launched, (uintptr_t)function, 0);
    pthread_mutex_unlock(&lock);
    return is_new;
}

static void announce(const wt_call *call, CUfunction function, const CUlaunchConfig *config, uint64_t flags)
{
    wt_host_event event = {.kind = WT_HOST_LAUNCH, .flags = flags | wt_launch_flags(config)};
    if (!wt_place_on_stream(call, config->hStream, &event)) return;
    WT_SET_SHAPE(&event, config);
    /* A walk of the stack takes longer than a launch, but far less than loading the kernel. */
    if (is_first_launch(function)) event.stack = wt_current_stack();
    wt_announce_work(call, &event, call->data->symbolName);
}

static void announce_plain(const wt_call *call, uint64_t flags)
{
    const cuLaunchCooperativeKernel_params *given = call->parameters; /* cuLaunchKernel's begin alike */
    CUlaunchConfig config = {given->gridDimX,
                             given->gridDimY,
                             given->gridDimZ,
                             given->blockDimX,
                             given->blockDimY,
                             given->blockDimZ,
                             given->sharedMemBytes,
                             given->hStream,
                             NULL,
                             0};
    announce(call, given->f, &config, flags);
}

static void launch_plain(const wt_call *call)
{
    announce_plain(call, 0);
}

static void launch_cooperative(const wt_call *call)
{
    announce_plain(call, WT_LAUNCH_COOPERATIVE);
}

static void launch_extended(const wt_call *call)
{
    const cuLaunchKernelEx_params *given = call->parameters;
    if (given->config) announce(call, given->f, given->config, 0);
}

const wt_hook wt_launch_hooks[] = {
    {WT_CALL_PTSZ(cuLaunchKernel), launch_plain, NULL},
    {WT_CALL_PTSZ(cuLaunchCooperativeKernel), launch_cooperative, NULL},
    {WT_CALL_PTSZ(cuLaunchKernelEx), launch_extended, NULL},
    {0},
};

#include "inject/warp/choosing.h"

#include "inject/filter.h"
#include "inject/warp/contexts.h"

/* Other threads' launches may take the next numbers first. */
enum { OVERTAKING_LAUNCHES = 1024 };

static atomic_bool has_filtered, is_settled;
static atomic_bool has_waited_in_vain; /* then modules are patched at the first chance, and stay so */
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

static bool may_take_number(void)
{
    static _Thread_local bool has_launched;
    if (!has_launched) launching_threads++;
    has_launched = true;
    return wt_filter_takes_any_of(wt_next_launch_number(), launching_threads > 1 ? OVERTAKING_LAUNCHES : 1);
}

/* False, with the modules only shared, if they cannot be changed now. */
static bool own_idle_modules(CUstream stream, bool is_patient)
{
    wt_own_modules();
    if (!is_settled && wt_await_idle(stream, is_patient)) return true;
    wt_release_modules();
    wt_share_modules();
    return false;
}

static void choose_for(CUfunction function, CUstream stream, bool is_per_thread)
{
    wt_kernel kernel = find_kernel(function);
    if (!kernel.module || kernel.code->cannot_be_patched) return;
    bool is_patient = !has_waited_in_vain;
    bool is_wanted = is_patient ? may_take_number() && kernel.is_wanted && !wt_current_call.is_left_out
                                : kernel.code->has_wanted_kernel;
    if (kernel.code->is_patched == is_wanted) return;
    if (own_idle_modules(!stream && is_per_thread ? CU_STREAM_PER_THREAD : stream, is_patient))
        wt_set_patched(kernel.code, is_wanted);
    else
        has_waited_in_vain = true;
}

void wt_choose_patches(void)
{
    wt_share_modules();
    if (!has_filtered && !wt_filter_is_on()) return;
    has_filtered = true;
    wt_current_call.is_left_out = !wt_filter_takes_call();
    const cuLaunchKernel_params *plain = wt_current_call.parameters;
    const cuLaunchKernelEx_params *extended = wt_current_call.parameters;
    const cuLaunchCooperativeKernel_params *cooperative = wt_current_call.parameters;
    Sanitizer_CallbackId id = is_settled ? 0 : wt_current_call.id;
    if (id == WT_DRIVER(cuLaunchKernel) || id == WT_DRIVER(cuLaunchKernel_ptsz))
        choose_for(plain->f, plain->hStream, id != WT_DRIVER(cuLaunchKernel));
    if ((id == WT_DRIVER(cuLaunchKernelEx) || id == WT_DRIVER(cuLaunchKernelEx_ptsz)) && extended->config)
        choose_for(extended->f, extended->config->hStream, id != WT_DRIVER(cuLaunchKernelEx));
    if (id == WT_DRIVER(cuLaunchCooperativeKernel) || id == WT_DRIVER(cuLaunchCooperativeKernel_ptsz))
        choose_for(cooperative->f, cooperative->hStream, id != WT_DRIVER(cuLaunchCooperativeKernel));
}

static bool has_numbers_left(void)
{
    uint64_t next = wt_next_launch_number();
    return wt_filter_takes_any_of(next, UINT64_MAX - next);
}

void wt_settle_patches(void)
{
    if (is_settled) return;
    wt_share_modules();
    if (has_numbers_left() && wt_has_unpatched_modules() && own_idle_modules(NULL, true))
        wt_patch_wanted_modules();
    is_settled = true;
    wt_release_modules();
}

bool wt_patches_at_load(void)
{
    has_filtered = true; /* the pause may be over by the first launch */
    return is_settled ? has_numbers_left()
                      : wt_filter_takes_call() && wt_filter_takes_any_of(wt_next_launch_number(), 1);
}

bool wt_is_chosen(const Sanitizer_LaunchData *launch, const wt_kernel *kernel, uint64_t number)
{
    uint64_t blocks = (uint64_t)launch->gridDim_x * launch->gridDim_y * launch->gridDim_z;
    if (wt_current_call.is_left_out || !kernel->is_wanted || !wt_filter_takes_any_of(number, 1) ||
        !wt_filter_takes_grid(blocks) || kernel->code->cannot_be_patched)
        return false;
    if (kernel->code->is_patched) return true;
    wt_send_gap(WT_GAP_LOST,
                "A launch of %s could not be recorded: its module could not be patched while other kernels "
                "ran. Record without --kernel, --launch, --range and --paused.",
                launch->functionName);
    return false;
}

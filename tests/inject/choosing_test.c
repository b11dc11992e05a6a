/* Patching and unpatching under a filter, with stand-ins for the driver and the rest of the engine. The
 * engine's state lasts, so the tests tell one story, in order. */
#include <pthread.h>
#include <time.h>

#include "inject/filter.h"
#include "inject/warp/choosing.h"
#include "inject/warp/contexts.h"
#include "tests/support/test.h"

static wt_patchable module = {.has_wanted_kernel = true};
static bool is_paused, is_busy, is_link_open = true;
static atomic_bool is_capturing, has_broken_capture;
static void (*on_finding_kernel)(void), (*on_unpatching)(void);

_Thread_local wt_call wt_current_call;

/* NOLINTBEGIN(misc-unused-parameters, readability-*-parameter*) */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* clang-format off */
CUresult cuFuncGetModule(CUmodule *found, CUfunction function) { return CUDA_SUCCESS; }
CUresult cuKernelGetFunction(CUfunction *found, CUkernel kernel) { return CUDA_SUCCESS; }
CUresult cuFuncGetName(const char **name, CUfunction function) { return CUDA_SUCCESS; }
CUresult cuCtxGetCurrent(CUcontext *context) { *context = NULL; return CUDA_SUCCESS; }
CUresult cuEventCreate(CUevent *event, unsigned flags) { *event = NULL; return CUDA_SUCCESS; }
CUresult cuEventDestroy(CUevent event) { return CUDA_SUCCESS; }
CUresult cuEventQuery(CUevent event) { return is_busy ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS; }
CUresult cuStreamQuery(CUstream stream) { is_link_open = false; return CUDA_ERROR_NOT_READY; }
CUresult cuCtxRecordEvent(CUcontext context, CUevent event) { has_broken_capture = is_capturing; return 0; }
SanitizerResult sanitizerAddPatches(const void *image, CUcontext context) { return SANITIZER_SUCCESS; }
SanitizerResult sanitizerPatchInstructions(Sanitizer_InstructionId id, CUmodule in, const char *name) { return 0; }
SanitizerResult sanitizerPatchModule(CUmodule handle) { return SANITIZER_SUCCESS; }
SanitizerResult sanitizerUnpatchModule(CUmodule handle) { if (on_unpatching) on_unpatching(); return 0; }
const char *wt_sanitizer_error(SanitizerResult result) { return ""; }
uint64_t wt_context_id(CUcontext context) { return 1; }
uint64_t wt_next_launch_number(void) { return 0; }
void wt_expect_callbacks(bool are_expected) {}
void wt_send_gap(uint64_t flags, const char *format, ...) { fail_msg("%s", format); }
bool wt_link_is_open(void) { return is_link_open; }
bool wt_filter_is_on(void) { return is_paused; }
bool wt_filter_takes_call(void) { return !is_paused; }
bool wt_filter_takes_any_of(uint64_t first, uint64_t count) { return true; }
bool wt_filter_takes_grid(uint64_t blocks) { return true; }
bool wt_has_unpatched_modules(void) { return false; }
void wt_patch_wanted_modules(void) {}
/* clang-format on */

wt_kernel wt_find_kernel(CUmodule handle, CUfunction function, const char *name)
{
    if (on_finding_kernel) on_finding_kernel();
    return (wt_kernel){.module = 1, .code = &module, .is_wanted = true};
}
#pragma GCC diagnostic pop
/* NOLINTEND(misc-unused-parameters, readability-*-parameter*) */

static void launch(void)
{
    static const cuLaunchKernel_params given = {.f = (CUfunction)&module};
    wt_current_call = (wt_call){.id = WT_DRIVER(cuLaunchKernel), .parameters = &given};
    wt_choose_patches();
    wt_release_modules();
}

TEST(a_module_loaded_in_a_pause_is_patched_though_no_launch_saw_the_pause)
{
    is_paused = true;
    assert_false(wt_patches_at_load());
    is_paused = false;
    launch();
    assert_true(module.is_patched);
}

TEST(a_pause_takes_the_patches_out)
{
    is_paused = true;
    launch();
    assert_false(module.is_patched);
}

static wt_patchable new_module;

static void *load(void *unused)
{
    wt_patch_at_load(&new_module);
    return unused;
}

/* As the driver does, which lets no module change during a load. */
static void await_load_on_another_thread(void)
{
    enum { HANG_SECONDS = 60 };
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, load, NULL), 0);
    assert_int_equal(
        pthread_timedjoin_np(other, NULL, &(struct timespec){.tv_sec = time(NULL) + HANG_SECONDS}), 0);
}

TEST(a_load_does_not_wait_for_the_thread_that_waits_for_it)
{
    is_paused = false;
    launch();
    is_paused = true;
    on_unpatching = await_load_on_another_thread;
    launch();
    on_unpatching = NULL;
    assert_false(new_module.is_patched);
    await_load_on_another_thread();
    assert_true(new_module.is_patched);
}

TEST(the_wait_for_a_busy_stream_ends_with_the_collector)
{
    is_paused = false;
    is_busy = true;
    launch();
    assert_false(is_link_open);
    assert_false(module.is_patched);
    is_busy = false;
    is_link_open = true;
}

static void *begin_capture(void *unused)
{
    wt_settle_patches();
    is_capturing = true;
    return unused;
}

static void capture_on_another_thread(void)
{
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, begin_capture, NULL), 0);
    pthread_join(other, NULL);
}

TEST(a_capture_that_begins_while_a_launch_chooses_is_left_whole)
{
    on_finding_kernel = capture_on_another_thread;
    launch();
    assert_true(is_capturing);
    assert_false(has_broken_capture);
    assert_false(module.is_patched);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_module_loaded_in_a_pause_is_patched_though_no_launch_saw_the_pause),
        cmocka_unit_test(a_pause_takes_the_patches_out),
        cmocka_unit_test(a_load_does_not_wait_for_the_thread_that_waits_for_it),
        cmocka_unit_test(the_wait_for_a_busy_stream_ends_with_the_collector),
        cmocka_unit_test(a_capture_that_begins_while_a_launch_chooses_is_left_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

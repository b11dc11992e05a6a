#include "inject/warp/patching.h"

#include <pthread.h>

#include "base/array.h"
#include "base/map.h"
#include "base/system.h"
#include "inject/warp/contexts.h"

/* The patches, for every architecture. */
__asm__(".pushsection .rodata\n.balign 16\nwt_patches: .incbin \"" WT_PATCHES_FILE "\"\n.popsection");
extern const char wt_patches[] __attribute__((visibility("hidden")));

static const struct {
    Sanitizer_InstructionId instruction;
    const char *function;
} patches[] = {
#define WT_PATCH(name) {SANITIZER_INSTRUCTION_##name, "wt_patch_" #name},
#include "inject/device/patches.def"
#undef WT_PATCH
};

static pthread_mutex_t patching = PTHREAD_MUTEX_INITIALIZER;
static wt_map contexts_with_patches; /* by number */

static pthread_rwlock_t launching = PTHREAD_RWLOCK_INITIALIZER;
static _Thread_local bool is_launching;

static const uint64_t PATIENT_NS = 5 * WT_SECOND_NS, IMPATIENT_NS = 200000, NAP_NS = 20000;

static SanitizerResult load_patches(CUcontext context)
{
    uint64_t id = wt_context_id(context);
    if (!id || wt_map_get(&contexts_with_patches, id)) return SANITIZER_SUCCESS;
    SanitizerResult result = sanitizerAddPatches(wt_patches, context);
    if (!result) wt_map_set(&contexts_with_patches, id, true);
    return result;
}

void wt_load_patches(CUcontext context)
{
    pthread_mutex_lock(&patching);
    load_patches(context);
    pthread_mutex_unlock(&patching);
}

static void patch(wt_patchable *module)
{
    SanitizerResult result = load_patches(module->context);
    for (size_t i = 0; !result && i < WT_COUNT(patches); i++)
        result = sanitizerPatchInstructions(patches[i].instruction, module->handle, patches[i].function);
    if (!result) result = sanitizerPatchModule(module->handle);
    module->is_patched = !result;
    module->cannot_be_patched = result;
    if (result)
        wt_send_gap(
            WT_GAP_LOST,
            "A module could not be patched (%s), so its kernels were not recorded. `warptrace doctor` "
            "says whether this GPU and driver are supported.",
            wt_sanitizer_error(result));
}

void wt_set_patched(wt_patchable *module, bool is_patched)
{
    pthread_mutex_lock(&patching);
    if (is_patched && !module->is_patched && !module->cannot_be_patched) patch(module);
    if (!is_patched && module->is_patched) module->is_patched = sanitizerUnpatchModule(module->handle);
    pthread_mutex_unlock(&patching);
}

/* The driver holds a lock during a load, and a thread that changes a module waits for it with `patching`
 * held. */
void wt_patch_at_load(wt_patchable *module)
{
    if (!is_launching && pthread_rwlock_tryrdlock(&launching)) return;
    wt_set_patched(module, true);
    if (!is_launching) pthread_rwlock_unlock(&launching);
}

void wt_share_modules(void)
{
    if (!is_launching) pthread_rwlock_rdlock(&launching);
    is_launching = true;
}

void wt_release_modules(void)
{
    if (is_launching) pthread_rwlock_unlock(&launching);
    is_launching = false;
}

void wt_own_modules(void)
{
    wt_release_modules();
    pthread_rwlock_wrlock(&launching);
    is_launching = true;
}

bool wt_await_idle(CUstream stream, bool is_patient)
{
    CUcontext context;
    CUevent all_work;
    if (cuCtxGetCurrent(&context) || cuEventCreate(&all_work, CU_EVENT_DISABLE_TIMING)) return false;
    CUresult result = cuCtxRecordEvent(context, all_work);
    for (uint64_t since_ns = wt_now_ns(); !result || result == CUDA_ERROR_NOT_READY; wt_sleep_ns(NAP_NS)) {
        result = cuEventQuery(all_work);
        if (result != CUDA_ERROR_NOT_READY || !wt_link_is_open() ||
            wt_now_ns() - since_ns > (is_patient ? PATIENT_NS : IMPATIENT_NS))
            break;
        if (is_patient && cuStreamQuery(stream) == CUDA_ERROR_NOT_READY) since_ns = wt_now_ns();
    }
    cuEventDestroy(all_work);
    return result == CUDA_SUCCESS;
}

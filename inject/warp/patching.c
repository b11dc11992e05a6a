#include "inject/warp/patching.h"

#include <pthread.h>

#include "base/array.h"
#include "base/map.h"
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
static atomic_uint holders;
static _Thread_local bool is_holding;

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

void wt_hold_patches(void)
{
    if (!is_holding) holders++;
    is_holding = true;
}

/* The usual launch takes no lock: the driver may hold one that a patching thread waits for. So this counts
 * itself and then looks at the flag, and wt_unpatch clears the flag and then looks at the count. */
void wt_patch(wt_patchable *module)
{
    wt_hold_patches();
    if (module->is_patched) return;
    pthread_mutex_lock(&patching);
    if (!module->is_patched && !module->cannot_be_patched) patch(module);
    pthread_mutex_unlock(&patching);
}

void wt_release_patches(void)
{
    if (is_holding) holders--;
    is_holding = false;
}

void wt_unpatch(wt_patchable *module)
{
    if (!module->is_patched || holders || pthread_mutex_trylock(&patching) != 0) return;
    if (atomic_exchange(&module->is_patched, false))
        module->is_patched = holders || sanitizerUnpatchModule(module->handle);
    pthread_mutex_unlock(&patching);
}

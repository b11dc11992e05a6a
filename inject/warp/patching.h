/* Puts the patches into a module, and takes them out for launches that are not recorded.
 *
 * Changing a module that has been used waits for all of the context's work, and breaks a launch that another
 * thread makes meanwhile, a capture, and any graph that has been instantiated with one of its kernels. */
#ifndef WT_INJECT_WARP_PATCHING_H
#define WT_INJECT_WARP_PATCHING_H

#include <stdatomic.h>

#include "inject/warp/engine.h"

typedef struct {
    CUcontext context;
    CUmodule handle;
    atomic_bool is_patched, cannot_be_patched;
    bool has_wanted_kernel; /* by --kernel */
} wt_patchable;

/* For a new context, before other threads can use it. A failure shows when a module is patched. */
void wt_load_patches(CUcontext context);

/* For a thread that has the modules to itself. A failure to patch is said in the trace. Patches that are left
 * in do nothing for a launch without userdata. */
void wt_set_patched(wt_patchable *module, bool is_patched);
/* For a module that is being loaded. While another thread has the modules to itself, it is left for its first
 * launch to patch. */
void wt_patch_at_load(wt_patchable *module);

/* Keeps other threads from changing modules, until this one releases them once its launch is on its way. */
void wt_share_modules(void);
/* Also keeps them from launching. They may have had a turn since this thread shared the modules. */
void wt_own_modules(void);
void wt_release_modules(void);

/* Waits until the current context is idle. It would break a capture. False if it takes too long: a kernel may
 * be waiting for this very launch. A patient wait lasts while `stream` is busy, and for seconds more. */
bool wt_await_idle(CUstream stream, bool is_patient);

#endif

/* Puts the patches into a module, and takes them out for launches that are not recorded. */
#ifndef WT_INJECT_WARP_PATCHING_H
#define WT_INJECT_WARP_PATCHING_H

#include <stdatomic.h>

#include "inject/warp/engine.h"

typedef struct {
    CUcontext context;
    CUmodule handle;
    atomic_bool is_patched, cannot_be_patched;
} wt_patchable;

/* For a new context, before other threads can use it. A failure shows when a module is patched. */
void wt_load_patches(CUcontext context);

/* No module loses its patches from when a thread holds them until it releases them, which it does once its
 * launch is on its way. */
void wt_hold_patches(void);
void wt_release_patches(void);

/* Also holds the patches. A failure is said in the trace. */
void wt_patch(wt_patchable *module);
/* Leaves the patches in while any thread holds them: they do nothing for a launch without userdata. */
void wt_unpatch(wt_patchable *module);

#endif

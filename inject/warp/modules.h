/* The program's modules: tells the collector where their code and variables lie. */
#ifndef WT_INJECT_WARP_MODULES_H
#define WT_INJECT_WARP_MODULES_H

#include "inject/warp/patching.h"

void wt_add_module(const Sanitizer_ResourceModuleData *loaded);
void wt_remove_module(const Sanitizer_ResourceModuleData *unloading);

/* Of the modules that hold a kernel which --kernel takes. */
bool wt_has_unpatched_modules(void);
void wt_patch_wanted_modules(void);

typedef struct {
    uint64_t module, pc; /* the module is 0 if it is unknown */
    uint64_t local_bytes;
    wt_patchable *code;
    bool is_wanted; /* by --kernel */
} wt_kernel;

/* What is known of a kernel about to be launched; the collector has been told its place. */
wt_kernel wt_find_kernel(CUmodule handle, CUfunction function, const char *name);

#endif

/* Kernel launches, with their arguments. */
#ifndef WT_INJECT_WARP_LAUNCHES_H
#define WT_INJECT_WARP_LAUNCHES_H

#include "inject/warp/engine.h"

/* What a launch was given, beyond what its callback tells. */
typedef struct {
    uint64_t flags; /* wt_host_flag */
    uint64_t dynamic_shared_bytes;
    void *arguments; /* the owner frees it */
    size_t argument_bytes;
} wt_launch_setup;

/* Copies the arguments, given in either of the driver's two ways. `function` may be a CUkernel. */
void wt_copy_arguments(wt_launch_setup *setup, CUfunction function, bool is_kernel, void **each,
                       void **extra);

/* At the start of a driver call that may launch kernels. */
void wt_begin_launch_call(CUcontext context);
void wt_on_launch(const Sanitizer_LaunchData *launch);
/* `tag` is as for wt_announce_launch. */
void wt_begin_launch(const Sanitizer_LaunchData *launch, const wt_launch_setup *setup, uint32_t *tag);

/* For every callback once the collector is gone: the patches stay, and are told to do nothing. */
void wt_silence_launch(Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id, const void *data);

#endif

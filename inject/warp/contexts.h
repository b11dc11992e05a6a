/* The program's CUDA contexts, each with its channel. */
#ifndef WT_INJECT_WARP_CONTEXTS_H
#define WT_INJECT_WARP_CONTEXTS_H

#include "inject/warp/engine.h"

void wt_add_context(CUcontext context, CUdevice device);
void wt_remove_context(CUcontext context);
/* 0 for NULL or an unknown one. */
uint64_t wt_context_id(CUcontext context);

/* Gives the current context its channel, unless it has one. The driver allows this at the start of a launch
 * call, and not in the callbacks from inside it. */
void wt_prepare_context(CUcontext context);

/* Whether a kernel may touch this page. Counted: a page stays mapped until each buffer in it has left. */
void wt_count_pages(uint64_t address, uint64_t size_bytes, int change);

/* Announces a launch, under `tag` if that is not 0, or else under a new one that it leaves there. Returns the
 * patches' userdata, which is NULL if the launch cannot be recorded. */
const void *wt_announce_launch(CUcontext context, wt_launch_message *launch, uint64_t grid_id, uint32_t *tag,
                               uint64_t stack_bytes);

void wt_abandon_channels(void);

const char *wt_sanitizer_error(SanitizerResult result);

#endif

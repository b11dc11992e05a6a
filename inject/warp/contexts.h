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

typedef struct {
    CUcontext context;
    wt_launch_message message;
    uint64_t grid_id, stack_bytes;
    uint32_t tag;         /* if it is 0, a recorded launch gets a new one */
    const void *userdata; /* for the patches; stays NULL without a tag */
} wt_announcement;

uint64_t wt_next_launch_number(void);
/* False, having done nothing, if another thread's launch has taken the number in the message's event. */
bool wt_announce_launch(wt_announcement *launch);

void wt_abandon_channels(void);

const char *wt_sanitizer_error(SanitizerResult result);

#endif

/* What the warp engine's files share.
 *
 * Each file keeps its own tables under its own lock. The driver calls back while it holds locks of its own,
 * so none of ours is held across a call into it, but for the one around patching, which its API demands. */
#ifndef WT_INJECT_WARP_ENGINE_H
#define WT_INJECT_WARP_ENGINE_H

#include <sanitizer.h>
/* After it, for the types that it declares. */
#include <generated_cuda_meta.h>

#include "inject/driver.h"

/* The driver call that this thread is in. Callbacks come from inside it, and lack some of what it was given.
 */
typedef struct {
    Sanitizer_CallbackId id; /* 0 outside any */
    const void *parameters;
    uint64_t stack;           /* 0 until asked for */
    size_t stack_limit_bytes; /* of a launch: the context's, for each thread */
    bool is_left_out;         /* of a launch: recording is paused, or it is outside the wanted ranges */
    /* While a graph is launched: which replay this is, its stream, and the node being launched. */
    uint64_t replay, stream, node;
} wt_call;

extern _Thread_local wt_call wt_current_call;
/* Whether this thread's latest launch was not to be recorded. */
extern _Thread_local bool wt_is_leaving_out;

/* A function whose name ends in _ptsz or _ptds has the parameters of its twin without. */
#define WT_DRIVER(function) SANITIZER_CBID_DRIVER_API_##function

/* The driver's callbacks from inside our own calls are passed over, unless they are expected. */
void wt_expect_callbacks(bool are_expected);

/* An event of the current call, with its context, stream and stack. Either handle may be NULL. */
wt_host_event wt_call_event(wt_host_kind kind, CUcontext context, Sanitizer_StreamHandle stream);

/* streams.c */
void wt_on_stream(Sanitizer_CallbackId id, const Sanitizer_ResourceStreamData *stream);
void wt_on_synchronize(Sanitizer_CallbackId id, const Sanitizer_SynchronizeData *waited);
void wt_on_event(Sanitizer_CallbackId id, const Sanitizer_EventData *event);
/* Records what a successful call did to the order of work, where no other callback tells. */
void wt_on_ordering_call(CUcontext context);
/* The stream's number, announcing it if it is new; 0 for NULL. Sets `context`, if that is 0, to the stream's.
 */
uint64_t wt_stream_id(Sanitizer_StreamHandle stream, uint64_t *context);

/* tensors.c: around each driver call */
void wt_begin_tensor_call(void);
void wt_end_tensor_call(CUresult result);

/* transfers.c */
void wt_on_copy(const Sanitizer_MemcpyData *copy, const CUDA_MEMCPY3D *box);
void wt_on_memset(const Sanitizer_MemsetData *fill);
void wt_on_stream_write(const Sanitizer_BatchMemopData *write);

#endif

/* What the timeline engine's files share.
 *
 * A call's work is announced when the call is made, which fixes its order and survives a kill. CUPTI tells
 * later when the work ran, and the collector joins the two by the call's correlation id. Nothing here makes a
 * system call or walks the stack for a launch of a kernel that it has seen before. */
#ifndef WT_INJECT_TIMELINE_ENGINE_H
#define WT_INJECT_TIMELINE_ENGINE_H

#include <cupti.h>

#include "inject/driver.h"

/* A driver call that is being made. */
typedef struct {
    const CUpti_CallbackData *data;
    const void *parameters;
    bool is_per_thread; /* its null stream is the thread's own */
    uint64_t entered_ns;
} wt_call;

typedef void wt_call_handler(const wt_call *call);

/* What to do about a driver function and its per-thread twin, which has the same parameters. */
typedef struct {
    CUpti_CallbackId id, per_thread_id;
    wt_call_handler *before; /* or NULL */
    wt_call_handler *after;  /* or NULL; only if the call succeeded */
} wt_hook;

#define WT_CALL(name) CUPTI_DRIVER_TRACE_CBID_##name, CUPTI_DRIVER_TRACE_CBID_INVALID
#define WT_CALL_PTSZ(name) CUPTI_DRIVER_TRACE_CBID_##name, CUPTI_DRIVER_TRACE_CBID_##name##_ptsz
#define WT_CALL_PTDS(name) CUPTI_DRIVER_TRACE_CBID_##name, CUPTI_DRIVER_TRACE_CBID_##name##_ptds

/* Each ends with a row of zeros. */
extern const wt_hook wt_launch_hooks[], wt_graph_hooks[], wt_transfer_hooks[], wt_memory_hooks[],
    wt_stream_hooks[], wt_wait_hooks[];

/* From a CUlaunchConfig or a kernel node's parameters, which name their fields alike. */
#define WT_SET_SHAPE(event, from)                                                                            \
    ((event)->launch =                                                                                       \
         (__typeof__((event)->launch)){.grid = {(from)->gridDimX, (from)->gridDimY, (from)->gridDimZ},       \
                                       .block = {(from)->blockDimX, (from)->blockDimY, (from)->blockDimZ},   \
                                       .dynamic_shared_bytes = (from)->sharedMemBytes})

/* engine.c */
/* Sends the event with the range that the caller is in, and its Python stack unless the event has a stack. */
void wt_send_call_event(wt_host_event *event);
/* Announces work of the call, of which times are to come. A graph's node must have both already. If the call
 * fails, it is taken back. */
void wt_announce_work(const wt_call *call, wt_host_event *event, const char *symbol);

/* streams.c */
void wt_on_resource(CUpti_CallbackId id, const CUpti_ResourceData *resource);
/* The context's number; 0 for NULL, and for one that is not yet or no longer whole. */
uint64_t wt_context_id(CUcontext context);
/* Sets the event's context and stream. False if the stream is being captured, so that nothing runs. */
bool wt_place_on_stream(const wt_call *call, CUstream stream, wt_host_event *event);

/* transfers.c */
wt_host_event wt_box_copy(const CUDA_MEMCPY3D *box);
wt_host_event wt_plane_memset(const CUDA_MEMSET_NODE_PARAMS *fill);

/* records.c */
/* Fills in all but the order. Returns a kernel's symbol, "" for a copy or a memset, and NULL for other
 * records. */
const char *wt_read_activity(const CUpti_Activity *record, wt_timing_message *timing);

/* activities.c */
/* Has CUPTI time the GPU's work, and passes the times on as they come. */
CUptiResult wt_start_activities(void);
/* For when no later flush may come. Work that still runs gets no times. */
void wt_flush_activities(void);
bool wt_is_exiting(void);

#endif

/* The host's waits for the GPU, and CUDA events. */
#include <pthread.h>

#include "base/map.h"
#include "base/system.h"
#include "inject/timeline/engine.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wt_map event_ids; /* by CUevent */
static uint64_t last_event_id;

static uint64_t event_id(CUevent handle)
{
    pthread_mutex_lock(&lock);
    uint64_t *slot = wt_map_insert(&event_ids, (uintptr_t)handle);
    if (slot && !*slot) *slot = ++last_event_id;
    uint64_t id = slot ? *slot : 0;
    pthread_mutex_unlock(&lock);
    return id;
}

static void destroy_event(const wt_call *call)
{
    const cuEventDestroy_v2_params *given = call->parameters;
    pthread_mutex_lock(&lock);
    wt_map_remove(&event_ids, (uintptr_t)given->hEvent);
    pthread_mutex_unlock(&lock);
}

static void send_on_stream(const wt_call *call, wt_host_kind kind, CUstream stream, CUevent handle)
{
    wt_host_event event = {.kind = kind, .event = {event_id(handle)}};
    if (wt_place_on_stream(call, stream, &event)) wt_send_call_event(&event);
}

static void record_event(const wt_call *call)
{
    const cuEventRecord_params *given = call->parameters;
    send_on_stream(call, WT_HOST_EVENT_RECORD, given->hStream, given->hEvent);
}

static void queue_wait(const wt_call *call)
{
    const cuStreamWaitEvent_params *given = call->parameters;
    send_on_stream(call, WT_HOST_STREAM_WAIT, given->hStream, given->hEvent);
}

static void send_wait(const wt_call *call, wt_host_event *event)
{
    event->start_ns = call->entered_ns;
    event->end_ns = wt_now_ns();
    wt_send_call_event(event);
    /* A destructor of the program's has used the GPU, and the thread that flushes has ended. */
    if (wt_is_exiting()) wt_flush_activities();
}

static void await_current_context(const wt_call *call)
{
    send_wait(call, &(wt_host_event){.kind = WT_HOST_CONTEXT_SYNCED,
                                     .context = wt_context_id(call->data->context)});
}

static void await_context(const wt_call *call)
{
    const cuCtxSynchronize_v2_params *given = call->parameters;
    CUcontext context = given->ctx ? given->ctx : call->data->context;
    send_wait(call, &(wt_host_event){.kind = WT_HOST_CONTEXT_SYNCED, .context = wt_context_id(context)});
}

static void await_stream(const wt_call *call)
{
    const cuStreamSynchronize_params *given = call->parameters;
    wt_host_event event = {.kind = WT_HOST_STREAM_SYNCED};
    if (wt_place_on_stream(call, given->hStream, &event)) send_wait(call, &event);
}

static void await_event(const wt_call *call)
{
    const cuEventSynchronize_params *given = call->parameters;
    send_wait(call, &(wt_host_event){.kind = WT_HOST_EVENT_SYNCED,
                                     .context = wt_context_id(call->data->context),
                                     .event = {event_id(given->hEvent)}});
}

const wt_hook wt_wait_hooks[] = {
    {WT_CALL(cuCtxSynchronize), NULL, await_current_context},
    {WT_CALL(cuCtxSynchronize_v2), NULL, await_context},
    {WT_CALL_PTSZ(cuStreamSynchronize), NULL, await_stream},
    {WT_CALL_PTSZ(cuStreamQuery), NULL, await_stream},
    {WT_CALL(cuEventSynchronize), NULL, await_event},
    {WT_CALL(cuEventQuery), NULL, await_event},
    {WT_CALL_PTSZ(cuEventRecord), NULL, record_event},
    {WT_CALL_PTSZ(cuEventRecordWithFlags), NULL, record_event},
    {WT_CALL_PTSZ(cuStreamWaitEvent), NULL, queue_wait},
    {WT_CALL(cuEventDestroy_v2), destroy_event, NULL},
    {0},
};

/* Streams, CUDA events and waits: what puts the program's work in order. */
#include <pthread.h>
#include <stdlib.h>

#include "base/map.h"
#include "inject/warp/contexts.h"
#include "inject/warp/memory.h"

typedef struct {
    CUcontext context;
    uint64_t flags;
    bool is_the_drivers; /* a default stream, if the program ever uses it */
    uint64_t id;         /* 0 until it is used */
} stream_state;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wt_map streams;   /* Sanitizer_StreamHandle to stream_state */
static wt_map event_ids; /* by CUevent */
static uint64_t last_stream_id, last_event_id;

static void add_stream(const Sanitizer_ResourceStreamData *stream)
{
    unsigned flags = 0;
    if (stream->stream) cuStreamGetFlags(stream->stream, &flags);
    stream_state *state = calloc(1, sizeof *state);
    if (!state) return;
    state->context = stream->context;
    state->flags = flags & CU_STREAM_NON_BLOCKING ? WT_STREAM_NON_BLOCKING : 0;
    state->is_the_drivers = !stream->stream;
    pthread_mutex_lock(&lock);
    if (!wt_map_set(&streams, (uintptr_t)stream->hStream, (uintptr_t)state)) free(state);
    pthread_mutex_unlock(&lock);
}

static void remove_stream(const Sanitizer_ResourceStreamData *stream)
{
    pthread_mutex_lock(&lock);
    stream_state *state = wt_map_pointer(&streams, (uintptr_t)stream->hStream);
    wt_map_remove(&streams, (uintptr_t)stream->hStream);
    pthread_mutex_unlock(&lock);
    if (state && state->id)
        wt_send_event(&(wt_host_event){
            .kind = WT_HOST_STREAM_DESTROY, .context = wt_context_id(state->context), .stream = state->id});
    free(state);
}

void wt_on_stream(Sanitizer_CallbackId id, const Sanitizer_ResourceStreamData *stream)
{
    if (id == SANITIZER_CBID_RESOURCE_STREAM_CREATED)
        add_stream(stream);
    else
        remove_stream(stream);
}

static uint64_t default_stream_flags(CUcontext context, Sanitizer_StreamHandle stream)
{
    Sanitizer_StreamHandle legacy = NULL;
    sanitizerGetStreamHandle(context, NULL, &legacy);
    return stream == legacy ? WT_STREAM_LEGACY : WT_STREAM_PER_THREAD;
}

uint64_t wt_stream_id(Sanitizer_StreamHandle stream, uint64_t *context)
{
    pthread_mutex_lock(&lock);
    stream_state *state = wt_map_pointer(&streams, (uintptr_t)stream);
    stream_state seen = state ? *state : (stream_state){0};
    pthread_mutex_unlock(&lock);
    if (!state) return 0;
    if (!*context) *context = wt_context_id(seen.context);
    if (seen.id) return seen.id;

    wt_host_event event = {.kind = WT_HOST_STREAM_CREATE, .context = wt_context_id(seen.context)};
    event.flags = seen.is_the_drivers ? default_stream_flags(seen.context, stream) : seen.flags;
    pthread_mutex_lock(&lock);
    if (!state->id) {
        event.stream = state->id = ++last_stream_id;
        wt_send_event(&event);
    }
    seen.id = state->id;
    pthread_mutex_unlock(&lock);
    return seen.id;
}

void wt_on_synchronize(Sanitizer_CallbackId id, const Sanitizer_SynchronizeData *waited)
{
    bool is_stream = id == SANITIZER_CBID_SYNCHRONIZE_STREAM_SYNCHRONIZED;
    wt_host_event event = wt_call_event(is_stream ? WT_HOST_STREAM_SYNCED : WT_HOST_CONTEXT_SYNCED,
                                        waited->context, is_stream ? waited->hStream : NULL);
    wt_send_event(&event);
    wt_settle_frees(event.context, event.stream);
}

static void send_about_event(wt_host_kind kind, CUevent which, CUcontext context,
                             Sanitizer_StreamHandle stream)
{
    wt_host_event event = wt_call_event(kind, context, stream);
    pthread_mutex_lock(&lock);
    uint64_t *id = wt_map_insert(&event_ids, (uintptr_t)which);
    if (id && !*id) *id = ++last_event_id;
    event.event.id = id ? *id : 0;
    pthread_mutex_unlock(&lock);
    wt_send_event(&event);
}

void wt_on_event(Sanitizer_CallbackId id, const Sanitizer_EventData *event)
{
    if (id == SANITIZER_CBID_EVENTS_RECORD) {
        send_about_event(WT_HOST_EVENT_RECORD, event->event, event->context, event->hStream);
    } else if (id == SANITIZER_CBID_EVENTS_STREAM_WAIT) {
        send_about_event(WT_HOST_STREAM_WAIT, event->event, event->context, event->hStream);
    } else if (id == SANITIZER_CBID_EVENTS_SYNCHRONIZE) {
        send_about_event(WT_HOST_EVENT_SYNCED, event->event, event->context, NULL);
    } else if (id == SANITIZER_CBID_EVENTS_DESTROYED) {
        pthread_mutex_lock(&lock);
        wt_map_remove(&event_ids, (uintptr_t)event->event);
        pthread_mutex_unlock(&lock);
    }
}

/* For the calls whose stream no callback names. Work that is only being captured is left out. */
static void send_on_stream(wt_host_event *what, CUcontext context, CUstream stream, bool is_per_thread)
{
    if (!stream && is_per_thread) stream = CU_STREAM_PER_THREAD;
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    Sanitizer_StreamHandle handle = NULL;
    if (cuStreamIsCapturing(stream, &capture) || capture != CU_STREAM_CAPTURE_STATUS_NONE) return;
    if (sanitizerGetStreamHandle(context, stream == CU_STREAM_LEGACY ? NULL : stream, &handle)) return;
    wt_host_event event = wt_call_event((wt_host_kind)what->kind, context, handle);
    event.flags = what->flags;
    event.stream_value = what->stream_value;
    wt_send_event(&event);
}

static void send_value_wait(CUcontext context, CUstream stream, bool is_per_thread, uint64_t address,
                            uint64_t size_bytes, uint64_t value)
{
    wt_host_event wait = {.kind = WT_HOST_STREAM_VALUE, .flags = WT_HOST_WAITS};
    wait.stream_value.address = address;
    wait.stream_value.size_bytes = size_bytes;
    wait.stream_value.value = value;
    send_on_stream(&wait, context, stream, is_per_thread);
}

void wt_on_ordering_call(CUcontext context)
{
    Sanitizer_CallbackId id = wt_current_call.id;
    const void *parameters = wt_current_call.parameters;
    const cuStreamWaitValue32_v2_params *narrow = parameters;
    const cuStreamWaitValue64_v2_params *wide = parameters;
    const cuEventElapsedTime_params *elapsed = parameters;
    wt_host_event callback = {.kind = WT_HOST_CALLBACK};
    switch (id) {
    case WT_DRIVER(cuEventQuery):
        send_about_event(WT_HOST_EVENT_SYNCED, ((const cuEventQuery_params *)parameters)->hEvent, context,
                         NULL);
        break;
    case WT_DRIVER(cuEventElapsedTime):
    case WT_DRIVER(cuEventElapsedTime_v2):
        send_about_event(WT_HOST_EVENT_SYNCED, elapsed->hStart, context, NULL);
        send_about_event(WT_HOST_EVENT_SYNCED, elapsed->hEnd, context, NULL);
        break;
    case WT_DRIVER(cuLaunchHostFunc):
    case WT_DRIVER(cuLaunchHostFunc_ptsz):
        send_on_stream(&callback, context, ((const cuLaunchHostFunc_params *)parameters)->hStream,
                       id != WT_DRIVER(cuLaunchHostFunc));
        break;
    case WT_DRIVER(cuStreamAddCallback):
    case WT_DRIVER(cuStreamAddCallback_ptsz):
        send_on_stream(&callback, context, ((const cuStreamAddCallback_params *)parameters)->hStream,
                       id != WT_DRIVER(cuStreamAddCallback));
        break;
    case WT_DRIVER(cuStreamWaitValue32_v2):
    case WT_DRIVER(cuStreamWaitValue32_v2_ptsz):
        send_value_wait(context, narrow->stream, id != WT_DRIVER(cuStreamWaitValue32_v2), narrow->addr,
                        sizeof narrow->value, narrow->value);
        break;
    case WT_DRIVER(cuStreamWaitValue64_v2):
    case WT_DRIVER(cuStreamWaitValue64_v2_ptsz):
        send_value_wait(context, wide->stream, id != WT_DRIVER(cuStreamWaitValue64_v2), wide->addr,
                        sizeof wide->value, wide->value);
        break;
    default:
        break;
    }
}

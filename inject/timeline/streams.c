/* Numbers contexts and streams, and knows whether a stream is being captured. */
#include <pthread.h>
#include <stdatomic.h>

#include "base/map.h"
#include "inject/timeline/engine.h"

/* Not held across a call into the driver, which calls back while it holds locks of its own. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wt_map context_ids, stream_ids;
static uint64_t last_context_id, last_stream_id;
static atomic_bool has_captured;

static uint64_t find(const wt_map *ids, uint64_t key)
{
    pthread_mutex_lock(&lock);
    uint64_t id = wt_map_get(ids, key);
    pthread_mutex_unlock(&lock);
    return id;
}

/* Sends `event` with the next number in `field`, unless another thread was first. */
static uint64_t introduce(wt_map *ids, uint64_t key, uint64_t *last_id, wt_host_event *event, uint64_t *field)
{
    pthread_mutex_lock(&lock);
    uint64_t *slot = wt_map_insert(ids, key);
    if (slot && !*slot) {
        *field = *slot = ++*last_id;
        wt_send_event(event);
    }
    uint64_t id = slot ? *slot : 0;
    pthread_mutex_unlock(&lock);
    return id;
}

static uint64_t forget(wt_map *ids, uint64_t key)
{
    pthread_mutex_lock(&lock);
    uint64_t id = wt_map_get(ids, key);
    wt_map_remove(ids, key);
    pthread_mutex_unlock(&lock);
    return id;
}

uint64_t wt_context_id(CUcontext context)
{
    return find(&context_ids, (uintptr_t)context);
}

static void add_context(CUcontext context)
{
    uint32_t device = 0;
    char name[WT_GPU_NAME_BYTES];
    cuptiGetDeviceId(context, &device);
    wt_host_event event = wt_describe_gpu((CUdevice)device, name);
    introduce(&context_ids, (uintptr_t)context, &last_context_id, &event, &event.context);
}

void wt_on_resource(CUpti_CallbackId id, const CUpti_ResourceData *resource)
{
    wt_host_event event = {.context = wt_context_id(resource->context)};
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
        add_context(resource->context);
    } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        event.kind = WT_HOST_CONTEXT_DESTROY;
        if (forget(&context_ids, (uintptr_t)resource->context)) wt_send_event(&event);
    } else {
        event.kind = WT_HOST_STREAM_DESTROY;
        event.stream = forget(&stream_ids, (uintptr_t)resource->resourceHandle.stream);
        if (event.stream) wt_send_event(&event);
    }
}

static uint64_t stream_flags(CUstream stream)
{
    unsigned flags = 0;
    if (stream == CU_STREAM_LEGACY) return WT_STREAM_LEGACY;
    if (stream == CU_STREAM_PER_THREAD) return WT_STREAM_PER_THREAD;
    cuStreamGetFlags(stream, &flags);
    return flags & CU_STREAM_NON_BLOCKING ? WT_STREAM_NON_BLOCKING : 0;
}

static uint64_t stream_key(uint64_t context, CUstream stream)
{
    if (stream == CU_STREAM_LEGACY) return wt_hash_mix(context, 0);
    if (stream == CU_STREAM_PER_THREAD) return wt_hash_mix(wt_hash_mix(context, 0), wt_thread_id());
    return (uintptr_t)stream;
}

static bool is_being_captured(CUstream stream)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (has_captured && stream != CU_STREAM_LEGACY) cuStreamIsCapturing(stream, &status);
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

bool wt_place_on_stream(const wt_call *call, CUstream stream, wt_host_event *event)
{
    if (!stream) stream = call->is_per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
    if (is_being_captured(stream)) return false;
    event->context = wt_context_id(call->data->context);
    uint64_t key = stream_key(event->context, stream);
    event->stream = find(&stream_ids, key);
    if (event->stream) return true;
    wt_host_event created = {
        .kind = WT_HOST_STREAM_CREATE, .context = event->context, .flags = stream_flags(stream)};
    event->stream = introduce(&stream_ids, key, &last_stream_id, &created, &created.stream);
    return true;
}

static void begin_capture(const wt_call *call)
{
    (void)call;
    has_captured = true;
}

const wt_hook wt_stream_hooks[] = {
    {WT_CALL_PTSZ(cuStreamBeginCapture), begin_capture, NULL},
    {WT_CALL_PTSZ(cuStreamBeginCapture_v2), begin_capture, NULL},
    {WT_CALL_PTSZ(cuStreamBeginCaptureToGraph), begin_capture, NULL},
    {0},
};

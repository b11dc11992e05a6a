/* Attaches to the driver, and hands each of its callbacks to the file that deals with it. */
#include "inject/warp/engine.h"

#include <errno.h>
#include <string.h>

#include "inject/attach.h"
#include "inject/forks.h"
#include "inject/frameworks/pytorch.h"
#include "inject/frameworks/sub_buffers.h"
#include "inject/ranges.h"
#include "inject/warp/choosing.h"
#include "inject/warp/contexts.h"
#include "inject/warp/graphs.h"
#include "inject/warp/launches.h"
#include "inject/warp/memory.h"
#include "inject/warp/modules.h"

_Thread_local wt_call wt_current_call;
_Thread_local bool wt_is_leaving_out;

static _Thread_local bool is_in_callback;
static _Thread_local unsigned runtime_depth, driver_depth;

wt_host_event wt_call_event(wt_host_kind kind, CUcontext context, Sanitizer_StreamHandle stream)
{
    wt_call *call = &wt_current_call;
    /* A native stack costs more than a launch, and among launches that are left out only these are worth it.
     */
    bool is_worth_native = !wt_is_leaving_out || kind == WT_HOST_ALLOCATE || kind == WT_HOST_FREE;
    if (call->id && !call->stack)
        call->stack = is_worth_native ? wt_current_stack() : wt_current_python_stack();
    wt_host_event event = {.kind = kind, .stack = call->stack, .replay = call->replay, .node = call->node};
    if (kind == WT_HOST_COPY || kind == WT_HOST_MEMSET || kind == WT_HOST_STREAM_VALUE ||
        kind == WT_HOST_FREE)
        wt_announce_sub_buffers();
    event.range = wt_current_range();
    event.context = wt_context_id(context);
    event.stream = call->replay ? call->stream : wt_stream_id(stream, &event.context);
    return event;
}

void wt_expect_callbacks(bool are_expected)
{
    is_in_callback = !are_expected;
}

static void on_driver_call(Sanitizer_CallbackId id, const Sanitizer_CallbackData *call)
{
    if (call->callbackSite == SANITIZER_API_ENTER) {
        if (driver_depth++) return;
        wt_current_call = (wt_call){.id = id, .parameters = call->functionParams};
        wt_begin_memory_call();
        wt_begin_tensor_call();
        if (strstr(call->functionName, "Launch")) wt_begin_launch_call(call->context);
        if (id == WT_DRIVER(cuGraphCreate) || strstr(call->functionName, "BeginCapture")) wt_settle_patches();
        return;
    }
    if (!driver_depth || --driver_depth) return;
    CUresult result = *(const CUresult *)call->functionReturnValue;
    if (result == CUDA_SUCCESS) {
        wt_on_ordering_call(call->context);
        wt_on_graph_call();
        wt_on_sharing_call(call->context);
    } else if (!runtime_depth) { /* the runtime makes calls that may fail, and the program never knows */
        wt_on_failed_call(call->functionName, result, wt_context_id(call->context));
    }
    wt_end_tensor_call(result);
    wt_end_memory_call();
    wt_release_modules();
    wt_current_call = (wt_call){0};
}

static void on_runtime_call(Sanitizer_CallbackId id, const Sanitizer_CallbackData *call)
{
    if (call->callbackSite == SANITIZER_API_ENTER) {
        runtime_depth++;
        return;
    }
    if (runtime_depth) runtime_depth--;
    bool returns_status = id != SANITIZER_CBID_RUNTIME_API_cudaGetErrorString &&
                          id != SANITIZER_CBID_RUNTIME_API_cudaGetErrorName &&
                          id != SANITIZER_CBID_RUNTIME_API_cudaCreateChannelDesc;
    const unsigned *status = call->functionReturnValue;
    if (returns_status && status && *status)
        wt_on_failed_call(call->functionName, *status, wt_context_id(call->context));
}

static void on_resource(Sanitizer_CallbackId id, const void *data)
{
    const Sanitizer_ResourceContextData *context = data;
    switch (id) {
    case SANITIZER_CBID_RESOURCE_CONTEXT_CREATION_STARTING:
        wt_add_context(context->context, context->device);
        break;
    case SANITIZER_CBID_RESOURCE_CONTEXT_CREATION_FINISHED:
        wt_load_patches(context->context);
        break;
    case SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_FINISHED:
        wt_forget_memory_of(context->context);
        wt_remove_context(context->context);
        break;
    case SANITIZER_CBID_RESOURCE_STREAM_CREATED:
    case SANITIZER_CBID_RESOURCE_STREAM_DESTROY_STARTING:
        wt_on_stream(id, data);
        break;
    case SANITIZER_CBID_RESOURCE_MODULE_LOADED:
        wt_add_module(data);
        break;
    case SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING:
        wt_remove_module(data);
        break;
    default:
        wt_on_memory(id, data);
    }
}

static void dispatch(Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id, const void *data)
{
    switch (domain) {
    case SANITIZER_CB_DOMAIN_DRIVER_API:
        on_driver_call(id, data);
        break;
    case SANITIZER_CB_DOMAIN_RUNTIME_API:
        on_runtime_call(id, data);
        break;
    case SANITIZER_CB_DOMAIN_RESOURCE:
        on_resource(id, data);
        break;
    case SANITIZER_CB_DOMAIN_SYNCHRONIZE:
        wt_on_synchronize(id, data);
        break;
    case SANITIZER_CB_DOMAIN_LAUNCH:
        if (id == SANITIZER_CBID_LAUNCH_BEGIN) wt_on_launch(data);
        break;
    case SANITIZER_CB_DOMAIN_MEMCPY:
        wt_on_copy(data, NULL);
        break;
    case SANITIZER_CB_DOMAIN_MEMSET:
        wt_on_memset(data);
        break;
    case SANITIZER_CB_DOMAIN_BATCH_MEMOP:
        wt_on_stream_write(data);
        break;
    case SANITIZER_CB_DOMAIN_GRAPHS:
        wt_on_graph(id, data);
        break;
    case SANITIZER_CB_DOMAIN_EVENTS:
        wt_on_event(id, data);
        break;
    case SANITIZER_CB_DOMAIN_EXTERNAL_MEMORY:
        wt_on_external_memory(id, data);
        break;
    default:
        break;
    }
}

static void on_callback(void *unused, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id,
                        const void *data)
{
    (void)unused;
    if (is_in_callback) return;
    int saved = errno;
    is_in_callback = true;
    if (wt_link_is_open()) {
        wt_note_callback();
        dispatch(domain, id, data);
    } else {
        wt_silence_launch(domain, id, data);
        /* The collector may have gone during this very call, and other threads wait for the modules. */
        if (domain == SANITIZER_CB_DOMAIN_DRIVER_API) wt_release_modules();
    }
    is_in_callback = false;
    errno = saved;
}

static void subscribe(void)
{
    wt_follow_sub_buffers();
    wt_hook_pytorch();
    /* One of them gives the GPU work, and in a child it would do so through the parent's queues. */
    wt_keep_exit_handlers_from_children("/libsanitizer-public.so");
    Sanitizer_SubscriberHandle subscriber;
    wt_link_open_mailbox(); /* the socket serves as well, but slowly */
    SanitizerResult result = sanitizerSubscribe(&subscriber, on_callback, NULL);
    if (result == SANITIZER_SUCCESS) result = sanitizerEnableAllDomains(1, subscriber);
    if (result == SANITIZER_SUCCESS) return;
    wt_link_refuse("the Sanitizer API would not attach (%s). The driver takes one tool at a time: run the "
                   "program without any profiler, debugger or sanitizer",
                   wt_sanitizer_error(result));
}

int InitializeInjection(void)
{
    return wt_attach(WT_ENGINE_WARP, subscribe, wt_abandon_channels);
}

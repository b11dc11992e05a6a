/* Attaches to CUPTI, and hands each driver call to the file that deals with it. */
#include "inject/timeline/engine.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/system.h"
#include "inject/attach.h"
#include "inject/ranges.h"

static const wt_hook *hooks[CUPTI_DRIVER_TRACE_CBID_SIZE];
static bool launches_block;
static _Atomic uint64_t dead_context;

static _Thread_local struct {
    bool is_in_callback, has_announced;
    unsigned runtime_depth, driver_depth;
    uint64_t entered_ns;
} thread;

static void locate(wt_host_event *event)
{
    event->range = wt_current_range();
    if (!event->stack) event->stack = wt_current_python_stack();
}

void wt_send_call_event(wt_host_event *event)
{
    locate(event);
    wt_send_event(event);
}

void wt_announce_work(const wt_call *call, wt_host_event *event, const char *symbol)
{
    if (!event->node) locate(event);
    wt_stamp_event(event);
    wt_work_message work = {.call = call->data->correlationId, .event = *event};
    wt_link_send(WT_MESSAGE_WORK, &work, sizeof work, symbol, symbol ? strlen(symbol) : 0);
    thread.has_announced = true;
}

static void on_failure(const CUpti_CallbackData *data, unsigned code)
{
    uint64_t context = wt_context_id(data->context);
    wt_on_failed_call(data->functionName, code, context);
    /* The program is likely to abort next. */
    if (wt_is_sticky_error(code) && atomic_exchange(&dead_context, context) != context) wt_flush_activities();
}

/* Under CUDA_LAUNCH_BLOCKING a launch returns the error of its own kernel, which did run. */
static bool has_run_anyway(const CUpti_CallbackData *data, CUresult result)
{
    return launches_block && wt_is_sticky_error(result) && dead_context != wt_context_id(data->context);
}

static void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    const wt_hook *hook = id < WT_COUNT(hooks) ? hooks[id] : NULL;
    wt_call call = {data, data->functionParams, hook && id == hook->per_thread_id, thread.entered_ns};
    if (data->callbackSite == CUPTI_API_ENTER) {
        if (thread.driver_depth++) return;
        thread.has_announced = false;
        if (hook && hook->before) hook->before(&call);
        if (hook && hook->after) thread.entered_ns = wt_now_ns();
        return;
    }
    if (!thread.driver_depth || --thread.driver_depth) return;
    CUresult result = *(const CUresult *)data->functionReturnValue;
    if (result == CUDA_SUCCESS) {
        if (hook && hook->after) hook->after(&call);
        return;
    }
    if (thread.has_announced && !has_run_anyway(data, result))
        wt_link_send(WT_MESSAGE_CANCEL, &(wt_cancel_message){data->correlationId}, sizeof(wt_cancel_message),
                     NULL, 0);
    /* The runtime makes calls that may fail, and the program never knows. */
    if (!thread.runtime_depth) on_failure(data, result);
}

static void on_runtime_call(const CUpti_CallbackData *data)
{
    if (data->callbackSite == CUPTI_API_ENTER) {
        thread.runtime_depth++;
        return;
    }
    if (thread.runtime_depth) thread.runtime_depth--;
    const unsigned *status = data->functionReturnValue;
    if (status && *status) on_failure(data, *status);
}

static void on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    (void)unused;
    if (thread.is_in_callback || !wt_link_is_open()) return;
    int saved = errno;
    thread.is_in_callback = true;
    wt_note_callback();
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API) on_driver_call(id, data);
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API) on_runtime_call(data);
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) wt_on_resource(id, data);
    thread.is_in_callback = false;
    errno = saved;
}

static void index_hooks(void)
{
    const wt_hook *const tables[] = {wt_launch_hooks, wt_graph_hooks,  wt_transfer_hooks,
                                     wt_memory_hooks, wt_stream_hooks, wt_wait_hooks};
    for (size_t i = 0; i < WT_COUNT(tables); i++)
        for (const wt_hook *hook = tables[i]; hook->id; hook++) {
            hooks[hook->id] = hook;
            if (hook->per_thread_id) hooks[hook->per_thread_id] = hook;
        }
}

static CUptiResult enable_callbacks(CUpti_SubscriberHandle subscriber)
{
    static const struct {
        CUpti_CallbackDomain domain;
        CUpti_CallbackId id;
        bool is_wanted;
    } exceptions[] = {
        {CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED, true},
        {CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, true},
        {CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING, true},
        /* These return no status. */
        {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaGetErrorString_v3020, false},
        {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaGetErrorName_v6050, false},
        {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaCreateChannelDesc_v3020, false},
        /* Frameworks call these many times for each launch, and they only repeat the errors of others. */
        {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaGetLastError_v3020, false},
        {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaPeekAtLastError_v3020, false},
        {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaGetDevice_v3020, false},
        {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuCtxGetCurrent, false},
        {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuCtxGetDevice, false},
        {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuCtxGetDevice_v2, false},
    };
    CUptiResult result = cuptiEnableDomain(true, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
    if (!result) result = cuptiEnableDomain(true, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
    for (size_t i = 0; !result && i < WT_COUNT(exceptions); i++)
        result =
            cuptiEnableCallback(exceptions[i].is_wanted, subscriber, exceptions[i].domain, exceptions[i].id);
    return result;
}

static void subscribe(void)
{
    const char *blocking = getenv("CUDA_LAUNCH_BLOCKING"), *reason = "unknown error";
    launches_block = blocking && strtol(blocking, NULL, 10) == 1;
    index_hooks();
    if (!wt_link_open_mailbox()) {
        wt_link_refuse("cannot share memory with the collector: %s", strerror(errno));
        return;
    }
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = cuptiSubscribe(&subscriber, on_callback, NULL);
    if (!result) result = wt_start_activities();
    if (!result) result = enable_callbacks(subscriber);
    if (!result) return;
    cuptiGetResultString(result, &reason);
    wt_link_refuse(
        "CUPTI would not attach (%s). The driver takes one tool at a time: run the program without "
        "any profiler, debugger or sanitizer",
        reason);
}

int InitializeInjection(void)
{
    return wt_attach(WT_ENGINE_TIMELINE, subscribe, NULL);
}

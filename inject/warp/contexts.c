#include "inject/warp/contexts.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/map.h"
#include "inject/channel.h"
#include "inject/device/control.h"

typedef struct {
    uint64_t id;
    bool reaches_system_memory;
    pthread_mutex_t preparing; /* keeps other threads' launches back until the channel is there */
    bool is_prepared;
    wt_outlet outlet;
    wt_control *control; /* on the device; NULL until the channel works */
} context_state;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wt_map contexts;   /* CUcontext to context_state */
static wt_map page_users; /* one table for all contexts, as they share an address space */
static uint64_t last_id;
static atomic_uint_fast64_t launch_count;

const char *wt_sanitizer_error(SanitizerResult result)
{
    const char *text = "unknown error";
    sanitizerGetResultString(result, &text);
    return text;
}

static context_state *find(CUcontext context)
{
    pthread_mutex_lock(&lock);
    context_state *state = wt_map_pointer(&contexts, (uintptr_t)context);
    pthread_mutex_unlock(&lock);
    return state;
}

uint64_t wt_context_id(CUcontext context)
{
    context_state *state = find(context);
    return state ? state->id : 0;
}

void wt_add_context(CUcontext context, CUdevice device)
{
    char name[WT_GPU_NAME_BYTES];
    wt_host_event event = wt_describe_gpu(device, name);
    context_state *state = calloc(1, sizeof *state);
    pthread_mutex_lock(&lock);
    if (state && wt_map_set(&contexts, (uintptr_t)context, (uintptr_t)state)) {
        pthread_mutex_init(&state->preparing, NULL);
        state->reaches_system_memory = event.gpu.reaches_system_memory;
        event.context = state->id = ++last_id;
        wt_send_event(&event);
    } else {
        free(state);
        wt_link_refuse("out of memory");
    }
    pthread_mutex_unlock(&lock);
}

void wt_remove_context(CUcontext context)
{
    context_state *state = find(context);
    if (!state) return;
    wt_send_event(&(wt_host_event){.kind = WT_HOST_CONTEXT_DESTROY, .context = state->id});
    pthread_mutex_lock(&lock);
    wt_map_remove(&contexts, (uintptr_t)context);
    pthread_mutex_unlock(&lock);
    wt_outlet_close(&state->outlet);
    free(state);
}

static SanitizerResult place_control(CUcontext context, CUstream stream, wt_control_settings *settings,
                                     wt_control **control)
{
    Sanitizer_StreamHandle handle;
    SanitizerResult result = sanitizerGetStreamHandle(context, stream, &handle);
    if (!result) result = sanitizerAlloc(context, (void **)control, sizeof **control);
    if (!result) result = sanitizerMemset(*control, 0, sizeof **control, handle);
    if (!result) result = sanitizerMemcpyHostToDeviceAsync(*control, settings, sizeof *settings, handle);
    return result ? result : sanitizerStreamSynchronize(handle);
}

/* NULL, or what went wrong. */
static const char *connect_device(CUcontext context, const context_state *state, const wt_outlet *outlet,
                                  wt_control **control)
{
    CUdeviceptr mapped = 0;
    CUstream stream = NULL;
    CUresult result = cuMemHostRegister(outlet->channel, outlet->size_bytes, CU_MEMHOSTREGISTER_DEVICEMAP);
    if (!result) result = cuMemHostGetDevicePointer(&mapped, outlet->channel, 0);
    if (!result) result = cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
    if (result) {
        const char *text = "unknown error";
        cuGetErrorString(result, &text);
        return text;
    }
    const wt_settings *wanted = wt_link_settings();
    wt_control_settings settings = {(wt_channel *)mapped, wanted->shape, (uint32_t)wanted->values,
                                    state->reaches_system_memory, wanted->filter.blocks};
    SanitizerResult placed = place_control(context, stream, &settings, control);
    cuStreamDestroy(stream);
    return placed ? wt_sanitizer_error(placed) : NULL;
}

static void open_channel(CUcontext context, context_state *state)
{
    wt_outlet outlet = {0};
    wt_control *control = NULL;
    /* The program's first launch may be into a capture, which would otherwise refuse all this. */
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    cuThreadExchangeStreamCaptureMode(&mode);
    const char *trouble = wt_outlet_open(&outlet, state->id)
                              ? connect_device(context, state, &outlet, &control)
                              : strerror(errno);
    cuThreadExchangeStreamCaptureMode(&mode);
    if (trouble)
        wt_send_gap(WT_GAP_LOST, "The GPU could not be given a channel: %s. Try a smaller --channel-size.",
                    trouble);

    pthread_mutex_lock(&lock);
    state->outlet = outlet;
    state->control = trouble ? NULL : control;
    for (wt_map_entry *page = NULL; state->control && (page = wt_map_next(&page_users, page));)
        wt_outlet_mark_page(&state->outlet, page->key, true);
    pthread_mutex_unlock(&lock);
}

void wt_prepare_context(CUcontext context)
{
    context_state *state = find(context);
    if (!state) return;
    pthread_mutex_lock(&state->preparing);
    if (!state->is_prepared) open_channel(context, state);
    state->is_prepared = true;
    pthread_mutex_unlock(&state->preparing);
}

static void mark_everywhere(uint64_t page, bool is_mapped)
{
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&contexts, entry));) {
        context_state *state = (context_state *)entry->value;
        if (state->control) wt_outlet_mark_page(&state->outlet, page, is_mapped);
    }
}

void wt_count_pages(uint64_t address, uint64_t size_bytes, int change)
{
    if (!size_bytes) return;
    pthread_mutex_lock(&lock);
    for (uint64_t at = address >> WT_PAGE_SHIFT; at <= (address + size_bytes - 1) >> WT_PAGE_SHIFT; at++) {
        uint64_t page = at % WT_MAPPED_PAGES, *users = wt_map_insert(&page_users, page);
        bool is_mapped = users ? (*users += (uint64_t)change) != 0 : true;
        if (!is_mapped) wt_map_remove(&page_users, page);
        mark_everywhere(page, is_mapped);
    }
    pthread_mutex_unlock(&lock);
}

uint64_t wt_next_launch_number(void)
{
    return launch_count;
}

static const void *userdata_for(const wt_control *control, uint32_t tag)
{
    uintptr_t flags =
        WT_USERDATA_MARK | (wt_link_settings()->filter.blocks.end ? WT_USERDATA_SOME_BLOCKS : 0);
    return (const void *)((uintptr_t)control | flags | (uintptr_t)tag << WT_USERDATA_TAG_SHIFT);
}

bool wt_announce_launch(wt_announcement *launch)
{
    wt_launch_message *message = &launch->message;
    pthread_mutex_lock(&lock);
    if (launch_count != message->event.launch.number) {
        pthread_mutex_unlock(&lock);
        return false;
    }
    context_state *state = wt_map_pointer(&contexts, (uintptr_t)launch->context);
    wt_outlet *outlet = state && state->control ? &state->outlet : NULL;
    bool is_wanted = outlet && !(message->event.flags & WT_LAUNCH_UNRECORDED);
    if (is_wanted && !launch->tag) launch->tag = wt_outlet_next_tag(outlet);
    if (is_wanted && launch->tag) {
        message->key = wt_launch_key(launch->tag, launch->grid_id);
        outlet->channel->stack_bytes = WT_MAX(outlet->channel->stack_bytes, launch->stack_bytes);
    } else {
        message->event.flags |= WT_LAUNCH_UNRECORDED;
    }
    if (outlet && launch->tag) launch->userdata = userdata_for(state->control, launch->tag);
    wt_stamp_event(&message->event);
    wt_outlet_announce(outlet, message, message->event.data, message->event.data_bytes);
    launch_count++;
    pthread_mutex_unlock(&lock);
    return true;
}

void wt_abandon_channels(void)
{
    pthread_mutex_lock(&lock);
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&contexts, entry));) {
        context_state *state = (context_state *)entry->value;
        if (state->control) wt_outlet_abandon(&state->outlet);
    }
    pthread_mutex_unlock(&lock);
}

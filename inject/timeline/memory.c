/* Allocations and frees, each with the host's time in the call. */
#include <pthread.h>

#include "base/map.h"
#include "base/system.h"
#include "inject/timeline/engine.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wt_map buffers; /* the address to the size << KIND_BITS | the wt_memory_kind */
enum { KIND_BITS = 4 };

static void send_call(const wt_call *call, wt_host_event *event)
{
    event->context = wt_context_id(call->data->context);
    event->start_ns = call->entered_ns;
    event->end_ns = wt_now_ns();
    /* Stream-ordered calls take less time than a walk of the stack, and may come with every launch. */
    if (!event->stream) event->stack = wt_current_stack();
    wt_send_call_event(event);
}

static void send_allocation(const wt_call *call, wt_host_event *event)
{
    event->kind = WT_HOST_ALLOCATE;
    if (!event->memory.address) return;
    pthread_mutex_lock(&lock);
    wt_map_set(&buffers, event->memory.address, event->memory.size_bytes << KIND_BITS | event->memory.kind);
    pthread_mutex_unlock(&lock);
    send_call(call, event);
}

static void allocate(const wt_call *call, uint64_t address, uint64_t size_bytes, wt_memory_kind kind)
{
    send_allocation(call, &(wt_host_event){.memory = {address, size_bytes, .kind = kind}});
}

static void allocate_device(const wt_call *call)
{
    const cuMemAlloc_v2_params *given = call->parameters;
    allocate(call, *given->dptr, given->bytesize, WT_MEMORY_DEVICE);
}

static void allocate_pitched(const wt_call *call)
{
    const cuMemAllocPitch_v2_params *given = call->parameters;
    send_allocation(call,
                    &(wt_host_event){.memory = {*given->dptr, *given->pPitch * given->Height,
                                                WT_MEMORY_DEVICE, *given->pPitch, given->WidthInBytes}});
}

static void allocate_managed(const wt_call *call)
{
    const cuMemAllocManaged_params *given = call->parameters;
    allocate(call, *given->dptr, given->bytesize, WT_MEMORY_MANAGED);
}

static void allocate_pinned(const wt_call *call)
{
    const cuMemAllocHost_v2_params *given = call->parameters;
    allocate(call, (uintptr_t)*given->pp, given->bytesize, WT_MEMORY_PINNED);
}

static void pin(const wt_call *call)
{
    const cuMemHostRegister_v2_params *given = call->parameters;
    allocate(call, (uintptr_t)given->p, given->bytesize, WT_MEMORY_PINNED);
}

static void map_virtual(const wt_call *call)
{
    const cuMemMap_params *given = call->parameters;
    allocate(call, given->ptr, given->size, WT_MEMORY_VIRTUAL);
}

static void allocate_on(const wt_call *call, CUstream stream, uint64_t address, uint64_t size_bytes)
{
    wt_host_event event = {.memory = {address, size_bytes, .kind = WT_MEMORY_POOL}};
    if (wt_place_on_stream(call, stream, &event)) send_allocation(call, &event);
}

static void allocate_ordered(const wt_call *call)
{
    const cuMemAllocAsync_params *given = call->parameters;
    allocate_on(call, given->hStream, *given->dptr, given->bytesize);
}

static void allocate_from_pool(const wt_call *call)
{
    const cuMemAllocFromPoolAsync_params *given = call->parameters;
    allocate_on(call, given->hStream, *given->dptr, given->bytesize);
}

/* Returns the buffer's size, or 0 if there was none. */
static uint64_t send_free(const wt_call *call, wt_host_event *event, uint64_t address)
{
    pthread_mutex_lock(&lock);
    uint64_t known = wt_map_get(&buffers, address);
    wt_map_remove(&buffers, address);
    pthread_mutex_unlock(&lock);
    event->kind = WT_HOST_FREE;
    event->memory.address = address;
    event->memory.size_bytes = known >> KIND_BITS;
    event->memory.kind = known & ((1U << KIND_BITS) - 1);
    if (known) send_call(call, event);
    return event->memory.size_bytes;
}

static void free_device(const wt_call *call)
{
    send_free(call, &(wt_host_event){0}, ((const cuMemFree_v2_params *)call->parameters)->dptr);
}

static void free_pinned(const wt_call *call)
{
    send_free(call, &(wt_host_event){0}, (uintptr_t)((const cuMemFreeHost_params *)call->parameters)->p);
}

static void free_ordered(const wt_call *call)
{
    const cuMemFreeAsync_params *given = call->parameters;
    wt_host_event event = {0};
    if (wt_place_on_stream(call, given->hStream, &event)) send_free(call, &event, given->dptr);
}

/* One call may undo several adjacent mappings. */
static void unmap_virtual(const wt_call *call)
{
    const cuMemUnmap_params *given = call->parameters;
    for (uint64_t done = 0, step = 1; step && done < given->size; done += step)
        step = send_free(call, &(wt_host_event){0}, given->ptr + done);
}

const wt_hook wt_memory_hooks[] = {
    {WT_CALL(cuMemAlloc_v2), NULL, allocate_device},
    {WT_CALL(cuMemAllocPitch_v2), NULL, allocate_pitched},
    {WT_CALL(cuMemAllocManaged), NULL, allocate_managed},
    {WT_CALL(cuMemAllocHost_v2), NULL, allocate_pinned},
    {WT_CALL(cuMemHostAlloc), NULL, allocate_pinned},
    {WT_CALL(cuMemHostRegister_v2), NULL, pin},
    {WT_CALL(cuMemMap), NULL, map_virtual},
    {WT_CALL_PTSZ(cuMemAllocAsync), NULL, allocate_ordered},
    {WT_CALL_PTSZ(cuMemAllocFromPoolAsync), NULL, allocate_from_pool},
    {WT_CALL(cuMemFree_v2), NULL, free_device},
    {WT_CALL(cuMemFreeHost), NULL, free_pinned},
    {WT_CALL(cuMemHostUnregister), NULL, free_pinned},
    {WT_CALL_PTSZ(cuMemFreeAsync), NULL, free_ordered},
    {WT_CALL(cuMemUnmap), NULL, unmap_virtual},
    {0},
};

#include "inject/warp/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/map.h"
#include "inject/warp/contexts.h"

enum { POOL_STEP_BYTES = 32 << 20 }; /* a pool maps memory in steps of this size */

typedef struct {
    uint64_t address, size_bytes, context;
    wt_memory_kind kind;
    /* Once it is freed: on which stream, if any; by which thread; and after how many other frees. */
    uint64_t stream, serial;
    pthread_t thread;
} buffer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wt_map buffers; /* by address */
static wt_map leaving; /* freed buffers whose pages are still counted, by where they are kept */
static atomic_uint_fast64_t frees;
static _Thread_local uint64_t frees_before_call;
static _Thread_local bool call_has_freed;

static void count_pages(const buffer *which, int change)
{
    uint64_t step = which->kind == WT_MEMORY_POOL ? POOL_STEP_BYTES : 1;
    uint64_t start = which->address / step * step;
    uint64_t end = (which->address + which->size_bytes + step - 1) / step * step;
    wt_count_pages(start, end - start, change);
}

/* The driver announces some buffers again for each context or device that gains access. */
static void add_buffer(wt_host_event *event, uint64_t address, uint64_t size_bytes, wt_memory_kind kind)
{
    buffer *added = calloc(1, sizeof *added);
    if (!added) return;
    *added = (buffer){.address = address, .size_bytes = size_bytes, .context = event->context, .kind = kind};
    event->memory.address = address;
    event->memory.size_bytes = size_bytes;
    event->memory.kind = kind;
    pthread_mutex_lock(&lock);
    if (!wt_map_get(&buffers, address) && wt_map_set(&buffers, address, (uintptr_t)added)) {
        count_pages(added, 1);
        wt_send_event(event);
    } else {
        free(added);
    }
    pthread_mutex_unlock(&lock);
}

/* `context` is the one that loses the buffer, or 0 for all. */
static void remove_buffer(uint64_t address, uint64_t context, Sanitizer_StreamHandle stream)
{
    wt_host_event event = wt_call_event(WT_HOST_FREE, NULL, stream);
    pthread_mutex_lock(&lock);
    buffer *freed = wt_map_pointer(&buffers, address);
    if (freed && (!context || !freed->context || freed->context == context)) {
        wt_map_remove(&buffers, address);
        if (!event.context) event.context = freed->context;
        event.memory.address = address;
        event.memory.size_bytes = freed->size_bytes;
        event.memory.kind = freed->kind;
        wt_send_event(&event);
        freed->context = event.context;
        freed->stream = event.stream;
        freed->serial = frees++;
        freed->thread = pthread_self();
        call_has_freed = true;
        /* A graph's memory stays mapped for its next launch. */
        if (event.replay || !wt_map_set(&leaving, (uintptr_t)freed, 0)) free(freed);
    }
    pthread_mutex_unlock(&lock);
}

void wt_free_buffer(uint64_t address, Sanitizer_StreamHandle stream)
{
    remove_buffer(address, 0, stream);
}

/* Drops from `table` the buffers that `is_gone` picks, with their pages. */
static void release(wt_map *table, bool (*is_gone)(const buffer *, const buffer *), const buffer *like)
{
    WT_ARRAY(uint64_t) keys = {0};
    pthread_mutex_lock(&lock);
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(table, entry));) {
        buffer *candidate = (buffer *)(table == &buffers ? entry->value : entry->key);
        if (!is_gone(candidate, like) || !wt_array_push(&keys, entry->key)) continue;
        count_pages(candidate, -1);
        free(candidate);
    }
    for (size_t i = 0; i < keys.count; i++)
        wt_map_remove(table, keys.items[i]);
    pthread_mutex_unlock(&lock);
    free(keys.items);
}

static bool was_freed_by_call(const buffer *candidate, const buffer *like)
{
    return !candidate->stream && pthread_equal(candidate->thread, like->thread);
}

static bool was_waited_for(const buffer *candidate, const buffer *like)
{
    return candidate->stream && candidate->serial < like->serial &&
           (like->stream ? candidate->stream == like->stream : candidate->context == like->context);
}

static bool dies_with_context(const buffer *candidate, const buffer *like)
{
    return candidate->context == like->context && candidate->kind != WT_MEMORY_POOL &&
           candidate->kind != WT_MEMORY_VIRTUAL;
}

void wt_begin_memory_call(void)
{
    frees_before_call = frees;
}

void wt_end_memory_call(void)
{
    if (call_has_freed) release(&leaving, was_freed_by_call, &(buffer){.thread = pthread_self()});
    call_has_freed = false;
}

void wt_settle_frees(uint64_t context, uint64_t stream)
{
    release(&leaving, was_waited_for,
            &(buffer){.context = context, .stream = stream, .serial = frees_before_call});
}

void wt_forget_memory_of(CUcontext context)
{
    buffer like = {.context = wt_context_id(context)};
    if (!like.context) return;
    release(&buffers, dies_with_context, &like);
    release(&leaving, dies_with_context, &like);
}

static wt_memory_kind kind_of_device_memory(const Sanitizer_ResourceMemoryData *memory)
{
    Sanitizer_CallbackId call = wt_current_call.id;
    if (memory->flags & (SANITIZER_MEMORY_FLAG_CG_RUNTIME | SANITIZER_MEMORY_FLAG_CNP))
        return WT_MEMORY_INTERNAL;
    if (memory->flags & SANITIZER_MEMORY_FLAG_MODULE) return WT_MEMORY_VARIABLE;
    if (memory->flags & SANITIZER_MEMORY_FLAG_MANAGED)
        return call == WT_DRIVER(cuMemAllocManaged) ? WT_MEMORY_MANAGED : WT_MEMORY_VARIABLE;
    if (call == WT_DRIVER(cuMemAlloc_v2) || call == WT_DRIVER(cuMemAllocPitch_v2)) return WT_MEMORY_DEVICE;
    if (call == WT_DRIVER(cuMemSetAccess) || call == WT_DRIVER(cuMemMap)) return WT_MEMORY_VIRTUAL;
    return WT_MEMORY_IMPORTED;
}

static void add_reported(const Sanitizer_ResourceMemoryData *memory, wt_memory_kind kind)
{
    wt_host_event event = wt_call_event(WT_HOST_ALLOCATE, memory->context, memory->hStream);
    const cuMemAllocPitch_v2_params *pitched = wt_current_call.parameters;
    if (wt_current_call.id == WT_DRIVER(cuMemAllocPitch_v2) && pitched->Height) {
        event.memory.pitch_bytes = memory->size / pitched->Height;
        event.memory.row_bytes = pitched->WidthInBytes;
    }
    add_buffer(&event, memory->address, memory->size, kind);
}

void wt_on_sharing_call(CUcontext context)
{
    const void *parameters = wt_current_call.parameters;
    CUdeviceptr address, start;
    if (wt_current_call.id == WT_DRIVER(cuIpcGetMemHandle))
        address = ((const cuIpcGetMemHandle_params *)parameters)->dptr;
    else if (wt_current_call.id == WT_DRIVER(cuMemPoolExportPointer))
        address = ((const cuMemPoolExportPointer_params *)parameters)->ptr;
    else
        return;
    wt_host_event event = wt_call_event(WT_HOST_EXPORT, context, NULL);
    event.memory.address = cuMemGetAddressRange(&start, NULL, address) == CUDA_SUCCESS ? start : address;
    wt_send_event(&event);
}

void wt_on_memory(Sanitizer_CallbackId id, const Sanitizer_ResourceMemoryData *memory)
{
    switch (id) {
    case SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC:
        add_reported(memory, kind_of_device_memory(memory));
        break;
    case SANITIZER_CBID_RESOURCE_HOST_MEMORY_ALLOC:
        add_reported(memory, WT_MEMORY_PINNED);
        break;
    case SANITIZER_CBID_RESOURCE_MEMORY_ALLOC_ASYNC:
        add_reported(memory, WT_MEMORY_POOL);
        break;
    case SANITIZER_CBID_RESOURCE_MEMPOOL_IMPORT_POINTER:
        add_reported(memory, WT_MEMORY_IMPORTED);
        break;
    case SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_FREE:
    case SANITIZER_CBID_RESOURCE_HOST_MEMORY_FREE: {
        /* A peer that loses its access is told as a free, but only these calls free for all. */
        bool is_for_all = wt_current_call.id == WT_DRIVER(cuMemFree_v2) ||
                          wt_current_call.id == WT_DRIVER(cuMemFreeHost) ||
                          wt_current_call.id == WT_DRIVER(cuMemHostUnregister);
        remove_buffer(memory->address, is_for_all ? 0 : wt_context_id(memory->context), NULL);
        break;
    }
    case SANITIZER_CBID_RESOURCE_MEMORY_FREE_ASYNC:
        wt_free_buffer(memory->address, memory->hStream);
        break;
    default:
        break;
    }
}

void wt_on_external_memory(Sanitizer_CallbackId id, const Sanitizer_ExternalMemoryData *memory)
{
    if (id != SANITIZER_CBID_EXTERNAL_MEMORY_MAPPED) return;
    wt_host_event event = wt_call_event(WT_HOST_ALLOCATE, memory->context, NULL);
    add_buffer(&event, memory->address, memory->size, WT_MEMORY_IMPORTED);
}

void wt_on_graph_allocation(const Sanitizer_ResourceMemoryData *memory)
{
    wt_free_buffer(memory->address, NULL); /* a graph may free what its last launch left */
    add_reported(memory, WT_MEMORY_POOL);
}

void wt_add_variable(CUcontext context, uint64_t address, uint64_t size_bytes, const char *name)
{
    wt_host_event event = {.kind = WT_HOST_ALLOCATE, .context = wt_context_id(context)};
    event.data = name;
    event.data_bytes = strlen(name);
    add_buffer(&event, address, size_bytes, WT_MEMORY_VARIABLE);
}

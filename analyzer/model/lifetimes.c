#include "analyzer/model/lifetimes.h"

#include <stdlib.h>

#include "analyzer/model/scan.h"
#include "base/map.h"

typedef struct {
    wt_buffer_list *list;
    wt_map live;     /* address -> index + 1 */
    wt_map contexts; /* context -> the position of its destruction */
} host_memory;

static wt_buffer *live_buffer(const wt_map *live, const wt_buffer_list *list, uint64_t address)
{
    uint64_t found = wt_map_get(live, address);
    return found ? &list->items[found - 1] : NULL;
}

static bool allocate(host_memory *memory, const wt_host_event *event, size_t position)
{
    bool is_system = event->memory.kind == WT_MEMORY_SYSTEM;
    wt_buffer buffer = {
        .kind = event->memory.kind <= WT_MEMORY_SYSTEM ? (uint32_t)event->memory.kind : WT_MEMORY_IMPORTED,
        .address = event->memory.address,
        .size_bytes = WT_MIN(event->memory.size_bytes, UINT64_MAX - event->memory.address),
        .born = is_system ? 0 : position,
        .died = WT_NEVER,
        .allocation = event,
        .name = event->data ? event->data : "",
    };
    if (buffer.size_bytes == 0) return true;
    if (!wt_array_push(memory->list, buffer)) return false;
    if (is_system) return true;
    /* A graph's allocation that is made again by a replay takes the place of the last. */
    wt_buffer *replaced = live_buffer(&memory->live, memory->list, buffer.address);
    if (replaced) replaced->died = position;
    return wt_map_set(&memory->live, buffer.address, memory->list->count);
}

/* One cuMemUnmap can end several mappings. */
static void release(host_memory *memory, const wt_host_event *event, size_t position)
{
    uint64_t address = event->memory.address;
    for (wt_buffer *buffer; (buffer = live_buffer(&memory->live, memory->list, address));) {
        buffer->died = position;
        buffer->release = event;
        wt_map_remove(&memory->live, address);
        address += buffer->size_bytes;
        if (buffer->kind != WT_MEMORY_VIRTUAL || address - event->memory.address >= event->memory.size_bytes)
            break;
    }
}

static void mark_exported(const host_memory *memory, const wt_host_event *event)
{
    wt_buffer *buffer = live_buffer(&memory->live, memory->list, event->memory.address);
    if (buffer) buffer->is_exported = true;
}

/* Pools and virtual mappings belong to the device, and outlive a context. */
static void end_with_contexts(const wt_trace *trace, const host_memory *memory)
{
    for (size_t i = 0; i < memory->list->count; i++) {
        wt_buffer *buffer = &memory->list->items[i];
        if (!buffer->allocation || buffer->kind == WT_MEMORY_SYSTEM || buffer->kind == WT_MEMORY_VIRTUAL ||
            buffer->kind == WT_MEMORY_POOL)
            continue;
        uint64_t end = wt_map_get(&memory->contexts, buffer->allocation->context);
        if (end <= buffer->born || end >= buffer->died) continue;
        buffer->died = end;
        buffer->release = &trace->contents->host_events[end];
    }
}

bool wt_list_host_buffers(const wt_trace *trace, wt_buffer_list *list)
{
    host_memory memory = {.list = list};
    bool ok = true;
    for (size_t i = 0; ok && i < trace->contents->host_event_count; i++) {
        const wt_host_event *event = &trace->contents->host_events[i];
        if (event->kind == WT_HOST_ALLOCATE) ok = allocate(&memory, event, i);
        if (event->kind == WT_HOST_FREE) release(&memory, event, i);
        if (event->kind == WT_HOST_EXPORT) mark_exported(&memory, event);
        if (event->kind == WT_HOST_CONTEXT_DESTROY) ok = wt_map_set(&memory.contexts, event->context, i);
    }
    if (ok) end_with_contexts(trace, &memory);
    wt_map_free(&memory.live);
    wt_map_free(&memory.contexts);
    return ok;
}

/* What one launch did at one address of the device heap. Blocks' calls are in no known order, so only the
 * balance says whether a block outlives the launch. */
typedef struct {
    wt_buffer block;
    int64_t balance; /* allocations less frees */
    bool freed;
} heap_use;

typedef struct {
    WT_ARRAY(heap_use) uses;
    wt_map index; /* address -> index + 1 */
} heap_uses;

typedef struct {
    wt_buffer_list *list;
    heap_uses launch;
    wt_map live;         /* address -> index + 1 */
    bool sees_all_calls; /* otherwise a block that looks freed may have been handed out again */
} heap_memory;

static bool note_use(heap_uses *uses, const heap_use *use)
{
    uint64_t *found = wt_map_insert(&uses->index, use->block.address);
    if (!found) return false;
    if (!*found) {
        *found = uses->uses.count + 1;
        return wt_array_push(&uses->uses, *use);
    }
    heap_use *sum = &uses->uses.items[*found - 1];
    sum->balance += use->balance;
    if (use->block.size_bytes > sum->block.size_bytes) {
        sum->block.size_bytes = use->block.size_bytes;
        sum->block.malloc_function = use->block.malloc_function;
        sum->block.malloc_offset = use->block.malloc_offset;
    }
    if (use->freed) {
        sum->freed = true;
        sum->block.free_function = use->block.free_function;
        sum->block.free_offset = use->block.free_offset;
    }
    return true;
}

static void free_uses(void *context, void *strand)
{
    (void)context;
    heap_uses *uses = strand;
    free(uses->uses.items);
    wt_map_free(&uses->index);
    *uses = (heap_uses){0};
}

static const uint32_t heap_kinds = 1U << WT_MALLOC | 1U << WT_FREE;

static bool launch_uses_heap(void *context, const wt_launch *launch)
{
    (void)context;
    return launch->kinds & heap_kinds;
}

static bool chunk_uses_heap(void *context, const wt_launch *launch, const wt_chunk *chunk)
{
    (void)context, (void)launch;
    return chunk->kinds & heap_kinds;
}

static bool visit_heap(void *context, void *strand, const wt_view *view, wt_error *error)
{
    (void)context;
    for (size_t i = 0; i < view->batch->events.count; i++) {
        const wt_event *event = &view->batch->events.items[i];
        const wt_site *site = wt_view_site(view, event);
        if (site->kind != WT_MALLOC && site->kind != WT_FREE) continue;
        WT_EACH_LANE (lane, event->mask) {
            uint64_t address = wt_lane_address(view->batch, event, lane);
            bool frees = site->kind == WT_FREE;
            heap_use use = {.balance = frees ? -1 : 1, .freed = frees};
            use.block = (wt_buffer){
                .kind = WT_MEMORY_HEAP,
                .address = address,
                .size_bytes = frees ? 0 : WT_MIN(event->operand, UINT64_MAX - address),
                .born = view->launch->position,
                .died = WT_NEVER,
                .name = "",
                .malloc_function = frees ? WT_NONE : site->function,
                .malloc_offset = site->offset,
                .free_function = frees ? site->function : WT_NONE,
                .free_offset = site->offset,
            };
            if (address && !note_use(strand, &use)) return wt_fail_memory(error);
        }
    }
    return true;
}

static bool merge_heap(void *context, void *strand, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    heap_memory *heap = context;
    const heap_uses *uses = strand;
    for (size_t i = 0; i < uses->uses.count; i++)
        if (!note_use(&heap->launch, &uses->uses.items[i])) return wt_fail_memory(error);
    return true;
}

static bool apply_use(heap_memory *heap, const heap_use *use, size_t position)
{
    uint64_t found = wt_map_get(&heap->live, use->block.address);
    bool survives = use->balance + (found != 0) > 0 || !heap->sees_all_calls;
    if (use->block.size_bytes) {
        wt_buffer fresh = use->block;
        if (found) {
            wt_buffer *old = &heap->list->items[found - 1];
            fresh.size_bytes = WT_MAX(fresh.size_bytes, old->size_bytes);
            old->died = position + 1;
        }
        found = heap->list->count + 1;
        if (!wt_array_push(heap->list, fresh) || !wt_map_set(&heap->live, fresh.address, found)) return false;
    }
    if (!found || survives) return true;
    wt_buffer *block = &heap->list->items[found - 1];
    block->died = position + 1;
    block->free_function = use->block.free_function;
    block->free_offset = use->block.free_offset;
    wt_map_remove(&heap->live, block->address);
    return true;
}

static bool end_heap_launch(void *context, const wt_launch *launch, wt_error *error)
{
    heap_memory *heap = context;
    for (size_t i = 0; i < heap->launch.uses.count; i++)
        if (!apply_use(heap, &heap->launch.uses.items[i], launch->position)) return wt_fail_memory(error);
    free_uses(NULL, &heap->launch);
    return true;
}

bool wt_list_heap_blocks(const wt_trace *trace, wt_buffer_list *list, wt_error *error)
{
    heap_memory heap = {.list = list, .sees_all_calls = trace->complete && wt_trace_has_all_threads(trace)};
    uint32_t kinds = 0;
    for (size_t i = 0; i < trace->launch_count; i++)
        kinds |= trace->launches[i].kinds;
    if (!(kinds & heap_kinds)) return true;
    wt_visitor visitor = {
        .context = &heap,
        .strand_bytes = sizeof(heap_uses),
        .wants_launch = launch_uses_heap,
        .wants_chunk = chunk_uses_heap,
        .visit = visit_heap,
        .merge = merge_heap,
        .end_launch = end_heap_launch,
        .free_strand = free_uses,
    };
    bool ok = wt_scan(trace, NULL, &visitor, 1, error);
    free_uses(NULL, &heap.launch);
    wt_map_free(&heap.live);
    return ok;
}

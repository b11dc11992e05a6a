#include "analyzer/model/buffers.h"

#include <stdlib.h>

#include "analyzer/model/sub_buffers.h"

/* How many stretches are searched on each side for a neighbour, and how many mappings make one extent. */
enum { NEIGHBOUR_STEPS = 256, EXTENT_STEPS = 1 << 16 };

struct wt_buffers {
    wt_buffer_list list;
    wt_buffer_index allocations, sub_buffers;
};

/* Of the heap blocks that one launch allocated, those that outlive it must be the newest. */
static int compare_births(const void *left, const void *right)
{
    const wt_buffer *a = left, *b = right;
    if (a->born != b->born) return WT_COMPARE(a->born, b->born);
    if (a->died != b->died) return WT_COMPARE(a->died, b->died);
    return WT_COMPARE(a->id, b->id);
}

static bool build_indexes(wt_buffers *buffers)
{
    size_t count = buffers->list.count;
    wt_buffer *items = buffers->list.items;
    if (count >= UINT32_MAX) return false;
    for (size_t i = 0; i < count; i++)
        items[i].id = (uint32_t)i;
    if (count > 0) qsort(items, count, sizeof *items, compare_births);
    for (size_t i = 0; i < count; i++)
        items[i].id = (uint32_t)i;
    return wt_buffer_index_build(&buffers->allocations, &buffers->list, false) &&
           wt_buffer_index_build(&buffers->sub_buffers, &buffers->list, true);
}

static bool add_sub_buffers(const wt_trace *trace, wt_buffers *buffers)
{
    wt_buffer_list found = {0};
    bool ok = wt_list_sub_buffers(trace, &buffers->list, &buffers->allocations, &found);
    for (size_t i = 0; ok && i < found.count; i++)
        ok = wt_array_push(&buffers->list, found.items[i]);
    free(found.items);
    if (!ok || found.count == 0) return ok;
    if (!build_indexes(buffers)) return false;
    wt_nest_sub_buffers(&buffers->list, &buffers->sub_buffers);
    return true;
}

wt_buffers *wt_buffers_read(const wt_trace *trace, wt_error *error)
{
    wt_buffers *buffers = calloc(1, sizeof *buffers);
    bool ok = (buffers && wt_list_host_buffers(trace, &buffers->list)) || wt_fail_memory(error);
    ok = ok && wt_list_heap_blocks(trace, &buffers->list, error);
    if (ok && ((build_indexes(buffers) && add_sub_buffers(trace, buffers)) || wt_fail_memory(error)))
        return buffers;
    wt_buffers_free(buffers);
    return NULL;
}

void wt_buffers_free(wt_buffers *buffers)
{
    if (!buffers) return;
    free(buffers->list.items);
    wt_buffer_index_free(&buffers->allocations);
    wt_buffer_index_free(&buffers->sub_buffers);
    free(buffers);
}

const wt_buffer *wt_buffers_all(const wt_trace *trace, size_t *count)
{
    *count = trace->buffers->list.count;
    return trace->buffers->list.items;
}

static const wt_buffer *if_live(const wt_buffer *buffer, size_t position)
{
    return buffer && wt_buffer_is_live(buffer, position) ? buffer : NULL;
}

const wt_buffer *wt_allocation_at(const wt_trace *trace, uint64_t address, size_t position)
{
    const wt_buffer *newest = wt_newest_at(&trace->buffers->allocations, address, position);
    if (!newest || wt_buffer_is_live(newest, position)) return newest;
    /* Memory that was registered for a while is ordinary host memory again. */
    const wt_buffer *oldest = wt_newest_at(&trace->buffers->allocations, address, 0);
    return oldest && oldest->kind == WT_MEMORY_SYSTEM ? oldest : newest;
}

const wt_buffer *wt_live_allocation_at(const wt_trace *trace, uint64_t address, size_t position)
{
    return if_live(wt_allocation_at(trace, address, position), position);
}

const wt_buffer *wt_padded_buffer_at(const wt_trace *trace, uint64_t address, size_t position)
{
    const wt_buffer *pool = wt_allocation_at(trace, address, position);
    if (!if_live(pool, position) || pool->division == WT_UNDIVIDED) return pool;
    const wt_buffer *part = wt_newest_at(&trace->buffers->sub_buffers, address, position);
    if (part && part->born > pool->born) return part;
    return pool->division == WT_INTO_TENSORS ? NULL : pool;
}

const wt_buffer *wt_buffer_at(const wt_trace *trace, uint64_t address, size_t position)
{
    const wt_buffer *buffer = wt_padded_buffer_at(trace, address, position);
    return buffer && address < wt_buffer_span(buffer).end ? buffer : NULL;
}

const wt_buffer *wt_live_buffer_at(const wt_trace *trace, uint64_t address, size_t position)
{
    return if_live(wt_buffer_at(trace, address, position), position);
}

static const wt_buffer *own_live_in_leaf(const wt_buffer_index *index, size_t leaf, size_t position)
{
    const wt_buffer *buffer = if_live(wt_newest_in_leaf(index, leaf, position), position);
    bool is_own = buffer && buffer->kind != WT_MEMORY_INTERNAL && buffer->kind != WT_MEMORY_SYSTEM;
    return is_own && buffer->division != WT_INTO_TENSORS ? buffer : NULL;
}

static const wt_buffer *closer(const wt_buffer *a, const wt_buffer *b, uint64_t address)
{
    if (!a || !b) return a ? a : b;
    return wt_span_distance(wt_buffer_span(a), address) <= wt_span_distance(wt_buffer_span(b), address) ? a
                                                                                                        : b;
}

static const wt_buffer *nearest_in(const wt_buffer_index *index, uint64_t address, size_t position)
{
    size_t edges = wt_edges_up_to(index, address);
    const wt_buffer *below = NULL, *above = NULL;
    for (size_t step = 0; step < NEIGHBOUR_STEPS && !below && step < edges; step++)
        below = own_live_in_leaf(index, edges - 1 - step, position);
    for (size_t step = 0; step < NEIGHBOUR_STEPS && !above && edges + step < index->edge_count; step++)
        above = own_live_in_leaf(index, edges + step, position);
    return closer(below, above, address);
}

const wt_buffer *wt_buffer_near(const wt_trace *trace, uint64_t address, size_t position)
{
    return closer(nearest_in(&trace->buffers->sub_buffers, address, position),
                  nearest_in(&trace->buffers->allocations, address, position), address);
}

static const wt_buffer *mapping_at(const wt_trace *trace, uint64_t address, size_t position)
{
    const wt_buffer *buffer = wt_live_allocation_at(trace, address, position);
    return buffer && buffer->kind == WT_MEMORY_VIRTUAL ? buffer : NULL;
}

wt_span wt_buffer_extent(const wt_trace *trace, const wt_buffer *buffer, size_t position)
{
    wt_span extent = wt_buffer_span(buffer);
    if (buffer->kind != WT_MEMORY_VIRTUAL || buffer->is_sub_buffer || !wt_buffer_is_live(buffer, position))
        return extent;
    const wt_buffer *next;
    for (size_t step = 0; step < EXTENT_STEPS && (next = mapping_at(trace, extent.start - 1, position));
         step++)
        extent.start = next->address;
    for (size_t step = 0; step < EXTENT_STEPS && (next = mapping_at(trace, extent.end, position)); step++)
        extent.end = next->address + next->size_bytes;
    return extent;
}

bool wt_buffer_has_unseen_writers(const wt_buffer *buffer)
{
    if (buffer->is_exported) return true;
    return buffer->kind != WT_MEMORY_DEVICE && buffer->kind != WT_MEMORY_POOL &&
           buffer->kind != WT_MEMORY_VARIABLE && buffer->kind != WT_MEMORY_HEAP;
}

wt_place wt_buffer_allocated_at(const wt_trace *trace, const wt_buffer *buffer)
{
    if (buffer->kind == WT_MEMORY_HEAP)
        return wt_place_at(trace, buffer->malloc_function, buffer->malloc_offset);
    if (buffer->kind == WT_MEMORY_VARIABLE || buffer->kind == WT_MEMORY_SYSTEM) return wt_nowhere();
    return wt_stack_place(trace, buffer->allocation->stack);
}

wt_place wt_buffer_freed_at(const wt_trace *trace, const wt_buffer *buffer)
{
    if (buffer->kind == WT_MEMORY_HEAP) return wt_place_at(trace, buffer->free_function, buffer->free_offset);
    return buffer->release ? wt_stack_place(trace, buffer->release->stack) : wt_nowhere();
}

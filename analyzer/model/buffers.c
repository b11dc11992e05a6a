/* Addresses are reused all the time, so buffers are found through a segment tree. Its leaves are the
 * stretches between any two buffers' edges, and each node lists, oldest first, the buffers that cover all
 * below it. */
#include "analyzer/model/buffers.h"

#include <stdlib.h>

#include "analyzer/model/lifetimes.h"

/* How many stretches are searched on each side for a neighbour, and how many mappings make one extent. */
enum { NEIGHBOUR_STEPS = 256, EXTENT_STEPS = 1 << 16 };

struct wt_buffers {
    wt_buffer_list list;
    uint64_t *edges; /* rising; leaf i is [edges[i], edges[i + 1]), and is node `edge_count + i` */
    size_t edge_count;
    size_t *node_starts; /* node n lists ids[node_starts[n]] up to ids[node_starts[n + 1]] */
    uint32_t *ids;
};

/* Of the heap blocks that one launch allocated, those that outlive it must be the newest. */
static int compare_births(const void *left, const void *right)
{
    const wt_buffer *a = left, *b = right;
    if (a->born != b->born) return WT_COMPARE(a->born, b->born);
    if (a->died != b->died) return WT_COMPARE(a->died, b->died);
    return WT_COMPARE(a->id, b->id);
}

static int compare_edges(const void *left, const void *right)
{
    return WT_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* How many edges are at or below the address. */
static size_t edges_up_to(const wt_buffers *buffers, uint64_t address)
{
    size_t low = 0, high = buffers->edge_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (buffers->edges[middle] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void list_in_node(wt_buffers *buffers, size_t node, uint32_t id)
{
    if (buffers->ids)
        buffers->ids[--buffers->node_starts[node]] = id;
    else
        buffers->node_starts[node]++;
}

/* Counts each node's buffers while there are no `ids`; then fills the lists from their ends. */
static void list_in_nodes(wt_buffers *buffers)
{
    for (size_t i = buffers->list.count; i-- > 0;) {
        const wt_buffer *buffer = &buffers->list.items[i];
        size_t low = buffers->edge_count + edges_up_to(buffers, buffer->address) - 1;
        size_t high = buffers->edge_count + edges_up_to(buffers, buffer->address + buffer->size_bytes) - 1;
        for (; low < high; low /= 2, high /= 2) {
            if (low % 2) list_in_node(buffers, low++, buffer->id);
            if (high % 2) list_in_node(buffers, --high, buffer->id);
        }
    }
}

static bool build_index(wt_buffers *buffers)
{
    size_t count = buffers->list.count;
    wt_buffer *items = buffers->list.items;
    if (count == 0) return true;
    buffers->edges = calloc(2 * count, sizeof *buffers->edges);
    if (!buffers->edges || count >= UINT32_MAX) return false;
    for (size_t i = 0; i < count; i++)
        items[i].id = (uint32_t)i;
    qsort(items, count, sizeof *items, compare_births);
    for (size_t i = 0; i < count; i++) {
        items[i].id = (uint32_t)i;
        buffers->edges[2 * i] = items[i].address;
        buffers->edges[2 * i + 1] = items[i].address + items[i].size_bytes;
    }
    qsort(buffers->edges, 2 * count, sizeof *buffers->edges, compare_edges);
    for (size_t i = 0; i < 2 * count; i++)
        if (i == 0 || buffers->edges[i] != buffers->edges[buffers->edge_count - 1])
            buffers->edges[buffers->edge_count++] = buffers->edges[i];

    size_t node_count = 2 * buffers->edge_count;
    buffers->node_starts = calloc(node_count + 1, sizeof *buffers->node_starts);
    if (!buffers->node_starts) return false;
    list_in_nodes(buffers);
    for (size_t node = 1; node <= node_count; node++)
        buffers->node_starts[node] += buffers->node_starts[node - 1];
    buffers->ids = calloc(buffers->node_starts[node_count] + 1, sizeof *buffers->ids);
    if (buffers->ids) list_in_nodes(buffers);
    return buffers->ids;
}

wt_buffers *wt_buffers_read(const wt_trace *trace, wt_error *error)
{
    wt_buffers *buffers = calloc(1, sizeof *buffers);
    bool ok = (buffers && wt_list_host_buffers(trace, &buffers->list)) || wt_fail_memory(error);
    ok = ok && wt_list_heap_blocks(trace, &buffers->list, error);
    if (ok && (build_index(buffers) || wt_fail_memory(error))) return buffers;
    wt_buffers_free(buffers);
    return NULL;
}

void wt_buffers_free(wt_buffers *buffers)
{
    if (!buffers) return;
    free(buffers->list.items);
    free(buffers->edges);
    free(buffers->node_starts);
    free(buffers->ids);
    free(buffers);
}

const wt_buffer *wt_buffers_all(const wt_trace *trace, size_t *count)
{
    *count = trace->buffers->list.count;
    return trace->buffers->list.items;
}

static const wt_buffer *newest_in_leaf(const wt_buffers *buffers, size_t leaf, size_t position)
{
    const wt_buffer *newest = NULL;
    for (size_t node = buffers->edge_count + leaf; node > 0; node /= 2) {
        size_t first = buffers->node_starts[node], low = first, high = buffers->node_starts[node + 1];
        while (low < high) {
            size_t middle = low + (high - low) / 2;
            if (buffers->list.items[buffers->ids[middle]].born <= position)
                low = middle + 1;
            else
                high = middle;
        }
        if (low > first && (!newest || buffers->ids[low - 1] > newest->id))
            newest = &buffers->list.items[buffers->ids[low - 1]];
    }
    return newest;
}

const wt_buffer *wt_buffer_at(const wt_trace *trace, uint64_t address, size_t position)
{
    size_t edges = edges_up_to(trace->buffers, address);
    if (edges == 0) return NULL;
    const wt_buffer *newest = newest_in_leaf(trace->buffers, edges - 1, position);
    if (!newest || wt_buffer_is_live(newest, position)) return newest;
    /* Memory that was registered for a while is ordinary host memory again. */
    const wt_buffer *oldest = newest_in_leaf(trace->buffers, edges - 1, 0);
    return oldest && oldest->kind == WT_MEMORY_SYSTEM ? oldest : newest;
}

const wt_buffer *wt_live_buffer_at(const wt_trace *trace, uint64_t address, size_t position)
{
    const wt_buffer *buffer = wt_buffer_at(trace, address, position);
    return buffer && wt_buffer_is_live(buffer, position) ? buffer : NULL;
}

static const wt_buffer *own_live_in_leaf(const wt_buffers *buffers, size_t leaf, size_t position)
{
    const wt_buffer *buffer = newest_in_leaf(buffers, leaf, position);
    if (!buffer || !wt_buffer_is_live(buffer, position)) return NULL;
    return buffer->kind == WT_MEMORY_INTERNAL || buffer->kind == WT_MEMORY_SYSTEM ? NULL : buffer;
}

const wt_buffer *wt_buffer_near(const wt_trace *trace, uint64_t address, size_t position)
{
    const wt_buffers *buffers = trace->buffers;
    size_t edges = edges_up_to(buffers, address);
    const wt_buffer *below = NULL, *above = NULL;
    for (size_t step = 0; step < NEIGHBOUR_STEPS && !below && step < edges; step++)
        below = own_live_in_leaf(buffers, edges - 1 - step, position);
    for (size_t step = 0; step < NEIGHBOUR_STEPS && !above && edges + step < buffers->edge_count; step++)
        above = own_live_in_leaf(buffers, edges + step, position);
    if (!below || !above) return below ? below : above;
    return wt_span_distance(wt_buffer_span(below), address) <=
                   wt_span_distance(wt_buffer_span(above), address)
               ? below
               : above;
}

static const wt_buffer *mapping_at(const wt_trace *trace, uint64_t address, size_t position)
{
    const wt_buffer *buffer = wt_live_buffer_at(trace, address, position);
    return buffer && buffer->kind == WT_MEMORY_VIRTUAL ? buffer : NULL;
}

wt_span wt_buffer_extent(const wt_trace *trace, const wt_buffer *buffer, size_t position)
{
    wt_span extent = wt_buffer_span(buffer);
    if (buffer->kind != WT_MEMORY_VIRTUAL || !wt_buffer_is_live(buffer, position)) return extent;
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

/* Addresses are reused all the time, so the index is a segment tree: each node lists, oldest first, the
 * buffers that cover all below it. */
#include "analyzer/model/buffer_index.h"

#include <stdlib.h>

static int compare_edges(const void *left, const void *right)
{
    return WT_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

size_t wt_edges_up_to(const wt_buffer_index *index, uint64_t address)
{
    size_t low = 0, high = index->edge_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index->edges[middle] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void list_in_node(wt_buffer_index *index, size_t node, uint32_t id)
{
    if (index->ids)
        index->ids[--index->node_starts[node]] = id;
    else
        index->node_starts[node]++;
}

/* Counts each node's buffers while there are no `ids`; then fills the lists from their ends. */
static void list_in_nodes(wt_buffer_index *index, const wt_buffer_list *list, bool of_sub_buffers)
{
    for (size_t i = list->count; i-- > 0;) {
        const wt_buffer *buffer = &list->items[i];
        if (buffer->is_sub_buffer != of_sub_buffers) continue;
        wt_span span = wt_buffer_padded_span(buffer);
        size_t low = index->edge_count + wt_edges_up_to(index, span.start) - 1;
        size_t high = index->edge_count + wt_edges_up_to(index, span.end) - 1;
        for (; low < high; low /= 2, high /= 2) {
            if (low % 2) list_in_node(index, low++, buffer->id);
            if (high % 2) list_in_node(index, --high, buffer->id);
        }
    }
}

bool wt_buffer_index_build(wt_buffer_index *index, const wt_buffer_list *list, bool of_sub_buffers)
{
    wt_buffer_index_free(index);
    index->buffers = list->items;
    index->edges = calloc(2 * list->count + 1, sizeof *index->edges);
    if (!index->edges) return false;
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].is_sub_buffer != of_sub_buffers) continue;
        index->edges[count++] = list->items[i].address;
        index->edges[count++] = wt_buffer_padded_span(&list->items[i]).end;
    }
    qsort(index->edges, count, sizeof *index->edges, compare_edges);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || index->edges[i] != index->edges[index->edge_count - 1])
            index->edges[index->edge_count++] = index->edges[i];

    size_t node_count = 2 * index->edge_count;
    index->node_starts = calloc(node_count + 1, sizeof *index->node_starts);
    if (!index->node_starts) return false;
    list_in_nodes(index, list, of_sub_buffers);
    for (size_t node = 1; node <= node_count; node++)
        index->node_starts[node] += index->node_starts[node - 1];
    index->ids = calloc(index->node_starts[node_count] + 1, sizeof *index->ids);
    if (index->ids) list_in_nodes(index, list, of_sub_buffers);
    return index->ids;
}

void wt_buffer_index_free(wt_buffer_index *index)
{
    free(index->edges);
    free(index->node_starts);
    free(index->ids);
    *index = (wt_buffer_index){0};
}

const wt_buffer *wt_newest_in_leaf(const wt_buffer_index *index, size_t leaf, size_t position)
{
    const wt_buffer *newest = NULL;
    for (size_t node = index->edge_count + leaf; node > 0; node /= 2) {
        size_t first = index->node_starts[node], low = first, high = index->node_starts[node + 1];
        while (low < high) {
            size_t middle = low + (high - low) / 2;
            if (index->buffers[index->ids[middle]].born <= position)
                low = middle + 1;
            else
                high = middle;
        }
        if (low > first && (!newest || index->ids[low - 1] > newest->id))
            newest = &index->buffers[index->ids[low - 1]];
    }
    return newest;
}

const wt_buffer *wt_newest_at(const wt_buffer_index *index, uint64_t address, size_t position)
{
    size_t edges = wt_edges_up_to(index, address);
    return edges ? wt_newest_in_leaf(index, edges - 1, position) : NULL;
}

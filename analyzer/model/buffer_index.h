/* Finds buffers by address and time. For the model's own files; others use buffers.h. */
#ifndef WT_ANALYZER_MODEL_BUFFER_INDEX_H
#define WT_ANALYZER_MODEL_BUFFER_INDEX_H

#include "analyzer/model/lifetimes.h"

/* Starts zeroed. Its leaves are the stretches between any two buffers' edges. */
typedef struct {
    const wt_buffer *buffers;
    uint64_t *edges; /* rising; leaf i is [edges[i], edges[i + 1]), and is node `edge_count + i` */
    size_t edge_count;
    size_t *node_starts; /* node n lists ids[node_starts[n]] up to ids[node_starts[n + 1]] */
    uint32_t *ids;
} wt_buffer_index;

/* Indexes the list's sub-buffers, with their padding, or else its other buffers. The list must be in order of
 * birth, and stay where it is. False if memory ran out. */
bool wt_buffer_index_build(wt_buffer_index *index, const wt_buffer_list *list, bool of_sub_buffers);
void wt_buffer_index_free(wt_buffer_index *index);

/* How many edges are at or below the address; its leaf is the one before. */
size_t wt_edges_up_to(const wt_buffer_index *index, uint64_t address);
/* The newest buffer born by then that covers the leaf, or the address; or NULL. */
const wt_buffer *wt_newest_in_leaf(const wt_buffer_index *index, size_t leaf, size_t position);
const wt_buffer *wt_newest_at(const wt_buffer_index *index, uint64_t address, size_t position);

#endif

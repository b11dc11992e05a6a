/* A picture of which threads of a grid or of a block are in a set. It keeps the shape: x runs across, y down,
 * and each z is a slice of its own; one dimension alone is wrapped into rows. Neighbours share a cell where
 * there are many, so its size has a small bound. */
#ifndef WT_ANALYZER_REPORT_THREAD_MAP_H
#define WT_ANALYZER_REPORT_THREAD_MAP_H

#include "analyzer/model/threads.h"

/* How much of a cell is in the set. */
typedef enum {
    WT_SHARE_NONE,
    WT_SHARE_FEW,
    WT_SHARE_SOME,
    WT_SHARE_MOST,
    WT_SHARE_ALL,
    WT_SHARE_OUTSIDE
} wt_share;

typedef struct {
    uint32_t shape[3]; /* in blocks or threads */
    uint32_t step[3];  /* how many of those a cell spans */
    uint32_t columns, rows, slices;
    bool is_wrapped;
    uint32_t weight;  /* the threads in a block, or 1 */
    uint64_t *counts; /* by slice, row and column */
} wt_thread_map;

/* The threads are sealed. These return false if memory ran out. */
bool wt_map_grid(wt_thread_map *map, const wt_launch *launch, const wt_threads *threads);
/* `warps` are those of one block. */
bool wt_map_block(wt_thread_map *map, const wt_launch *launch, const wt_warp_lanes *warps, size_t count);
void wt_thread_map_free(wt_thread_map *map);

wt_share wt_thread_map_share(const wt_thread_map *map, uint32_t column, uint32_t row, uint32_t slice);

/* Blocks that have the same threads in a set. */
typedef struct {
    const wt_warp_lanes *warps; /* of the first of them */
    size_t warp_count;
    uint64_t block_count;
} wt_block_pattern;

/* Fills in the set's first patterns, by their first block, and returns how many. `other_blocks` gets the
 * number of blocks that have yet another. */
size_t wt_block_patterns(const wt_threads *threads, wt_block_pattern *patterns, size_t capacity,
                         uint64_t *other_blocks);

#endif

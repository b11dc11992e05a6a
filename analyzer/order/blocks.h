/* A state for each block of a strand that has begun and not ended. Starts zeroed. */
#ifndef WT_ANALYZER_ORDER_BLOCKS_H
#define WT_ANALYZER_ORDER_BLOCKS_H

#include "analyzer/model/trace.h"
#include "base/map.h"

typedef struct {
    wt_map states;
} wt_blocks;

/* The block's state, which starts zeroed and stays where it is. NULL if memory ran out. */
void *wt_blocks_get(wt_blocks *blocks, uint64_t block, size_t state_bytes);
/* Frees the state, but not what it points to. */
void wt_blocks_drop(wt_blocks *blocks, uint64_t block);

typedef bool wt_block_visit(void *context, uint64_t block, void *state);
/* Visits the states, in an order that depends on the trace alone, until a visit returns false. */
bool wt_blocks_each(const wt_blocks *blocks, wt_block_visit *visit, void *context);
/* `free_state` frees what a state points to; it may be NULL. */
void wt_blocks_free(wt_blocks *blocks, void (*free_state)(void *state));

/* 1 without clusters. */
uint64_t wt_cluster_size(const wt_launch *launch);
/* Numbers blocks cluster by cluster: the cluster's linear index x its size + the block's rank. */
uint64_t wt_cluster_order(const wt_launch *launch, uint64_t block);

#endif

#include "analyzer/order/blocks.h"

#include <stdlib.h>

void *wt_blocks_get(wt_blocks *blocks, uint64_t block, size_t state_bytes)
{
    void *state = wt_map_object(&blocks->states, block, state_bytes);
    if (!state) wt_map_remove(&blocks->states, block);
    return state;
}

void wt_blocks_drop(wt_blocks *blocks, uint64_t block)
{
    free(wt_map_pointer(&blocks->states, block));
    wt_map_remove(&blocks->states, block);
}

bool wt_blocks_each(const wt_blocks *blocks, wt_block_visit *visit, void *context)
{
    for (const wt_map_entry *entry = NULL; (entry = wt_map_next(&blocks->states, entry));)
        if (!visit(context, entry->key, (void *)(uintptr_t)entry->value)) return false;
    return true;
}

void wt_blocks_free(wt_blocks *blocks, void (*free_state)(void *state))
{
    for (const wt_map_entry *entry = NULL; (entry = wt_map_next(&blocks->states, entry));) {
        if (free_state) free_state((void *)(uintptr_t)entry->value);
        free((void *)(uintptr_t)entry->value);
    }
    wt_map_free(&blocks->states);
}

uint64_t wt_cluster_size(const wt_launch *launch)
{
    const uint64_t *cluster = launch->event->launch.cluster;
    return cluster[0] ? cluster[0] * cluster[1] * cluster[2] : 1;
}

uint64_t wt_cluster_order(const wt_launch *launch, uint64_t block)
{
    const uint64_t *shape = launch->event->launch.cluster;
    if (!shape[0]) return block;
    uint32_t at[3];
    wt_coordinates(launch->grid, block, at);
    uint64_t cluster = 0, rank = 0;
    for (int axis = 2; axis >= 0; axis--) {
        cluster = cluster * (launch->grid[axis] / shape[axis]) + at[axis] / shape[axis];
        rank = rank * shape[axis] + at[axis] % shape[axis];
    }
    return cluster * wt_cluster_size(launch) + rank;
}

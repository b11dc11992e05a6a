#include "analyzer/report/thread_map.h"

#include <stdlib.h>

#include "base/array.h"

/* The most cells along each axis. */
typedef struct {
    uint32_t columns, rows, slices;
} limits;

static const limits grid_limits = {64, 64, 1}, deep_grid_limits = {24, 24, 8}, block_limits = {128, 128, 16};

enum { WRAPPED_COLUMNS = WT_WARP_LANES, WRAPPED_ROWS = 32, FEW_IN = 8 };

static uint32_t divide_up(uint32_t count, uint32_t by)
{
    return count / by + (count % by != 0);
}

static bool begin(wt_thread_map *map, const uint32_t shape[3], uint32_t weight, limits most)
{
    *map = (wt_thread_map){.weight = weight, .is_wrapped = shape[1] <= 1 && shape[2] <= 1};
    if (map->is_wrapped) most.columns = WRAPPED_COLUMNS * WRAPPED_ROWS;
    uint32_t cells[3] = {most.columns, most.rows, most.slices};
    for (size_t axis = 0; axis < 3; axis++) {
        map->shape[axis] = WT_MAX(shape[axis], 1);
        /* Powers of two keep warps whole, and the rows' labels round. */
        for (map->step[axis] = 1;
             divide_up(map->shape[axis], map->step[axis]) > cells[axis] && map->step[axis] <= UINT32_MAX / 2;)
            map->step[axis] *= 2;
        cells[axis] = divide_up(map->shape[axis], map->step[axis]);
    }
    map->columns = map->is_wrapped ? WT_MIN(cells[0], WRAPPED_COLUMNS) : cells[0];
    map->rows = map->is_wrapped ? divide_up(cells[0], WRAPPED_COLUMNS) : cells[1];
    map->slices = cells[2];
    map->counts = calloc((size_t)map->columns * map->rows * map->slices, sizeof *map->counts);
    return map->counts;
}

static size_t cell_at(const wt_thread_map *map, uint32_t column, uint32_t row, uint32_t slice)
{
    return ((size_t)slice * map->rows + row) * map->columns + column;
}

static void add(wt_thread_map *map, uint64_t linear, unsigned count)
{
    uint32_t at[3];
    wt_coordinates(map->shape, linear, at);
    if (at[2] < map->shape[2])
        map->counts[cell_at(map, at[0] / map->step[0], at[1] / map->step[1], at[2] / map->step[2])] += count;
}

bool wt_map_grid(wt_thread_map *map, const wt_launch *launch, const wt_threads *threads)
{
    if (!begin(map, launch->grid, launch->block_threads,
               launch->grid[2] > 1 ? deep_grid_limits : grid_limits))
        return false;
    for (size_t i = 0; i < threads->count; i++)
        add(map, threads->items[i].block, (unsigned)__builtin_popcount(threads->items[i].mask));
    return true;
}

bool wt_map_block(wt_thread_map *map, const wt_launch *launch, const wt_warp_lanes *warps, size_t count)
{
    if (!begin(map, launch->block, 1, block_limits)) return false;
    for (size_t i = 0; i < count; i++)
        for (unsigned lane = 0; lane < WT_WARP_LANES; lane++)
            add(map, (uint64_t)warps[i].warp * WT_WARP_LANES + lane, warps[i].mask >> lane & 1);
    return true;
}

void wt_thread_map_free(wt_thread_map *map)
{
    free(map->counts);
    map->counts = NULL;
}

wt_share wt_thread_map_share(const wt_thread_map *map, uint32_t column, uint32_t row, uint32_t slice)
{
    uint64_t cell[3] = {column, row, slice};
    if (map->is_wrapped) {
        cell[0] += (uint64_t)row * map->columns;
        cell[1] = 0;
    }
    double total = map->weight;
    for (size_t axis = 0; axis < 3; axis++) {
        uint64_t first = cell[axis] * map->step[axis];
        if (first >= map->shape[axis]) return WT_SHARE_OUTSIDE;
        total *= (double)WT_MIN(map->step[axis], map->shape[axis] - first);
    }
    double count = (double)map->counts[cell_at(map, column, row, slice)];
    if (count == 0) return WT_SHARE_NONE;
    if (count >= total) return WT_SHARE_ALL;
    if (count * 2 > total) return WT_SHARE_MOST;
    return count * FEW_IN > total ? WT_SHARE_SOME : WT_SHARE_FEW;
}

static bool has_pattern(const wt_block_pattern *pattern, const wt_warp_lanes *warps, size_t count)
{
    for (size_t i = 0; i < count && pattern->warp_count == count; i++)
        if (pattern->warps[i].warp != warps[i].warp || pattern->warps[i].mask != warps[i].mask) return false;
    return pattern->warp_count == count;
}

size_t wt_block_patterns(const wt_threads *threads, wt_block_pattern *patterns, size_t capacity,
                         uint64_t *other_blocks)
{
    size_t count = 0;
    *other_blocks = 0;
    for (size_t start = 0, end = 0; start < threads->count; start = end) {
        while (end < threads->count && threads->items[end].block == threads->items[start].block)
            end++;
        size_t found = 0;
        while (found < count && !has_pattern(&patterns[found], &threads->items[start], end - start))
            found++;
        if (found == count && count < capacity)
            patterns[count++] = (wt_block_pattern){&threads->items[start], end - start, 0};
        ++*(found < count ? &patterns[found].block_count : other_blocks);
    }
    return count;
}

#include "analyzer/model/threads.h"

#include <stdlib.h>
#include <string.h>

static int compare_warps(const void *left, const void *right)
{
    const wt_warp_lanes *a = left, *b = right;
    return a->block != b->block ? WT_COMPARE(a->block, b->block) : WT_COMPARE(a->warp, b->warp);
}

void wt_threads_seal(wt_threads *threads)
{
    if (!threads->unsealed) return;
    qsort(threads->items, threads->count, sizeof *threads->items, compare_warps);
    size_t kept = 0;
    for (size_t i = 0; i < threads->count; i++) {
        if (kept > 0 && compare_warps(&threads->items[kept - 1], &threads->items[i]) == 0)
            threads->items[kept - 1].mask |= threads->items[i].mask;
        else
            threads->items[kept++] = threads->items[i];
    }
    threads->count = kept;
    threads->unsealed = false;
}

bool wt_threads_add(wt_threads *threads, uint64_t block, unsigned warp, uint32_t mask)
{
    if (!mask) return true;
    wt_warp_lanes lanes = {block, warp, mask};
    /* A block's warps take turns, so the same one is usually among the last few. */
    for (size_t i = threads->count; i > 0 && threads->items[i - 1].block == block; i--) {
        if (threads->items[i - 1].warp != warp) continue;
        threads->items[i - 1].mask |= mask;
        return true;
    }
    if (threads->count == threads->capacity && threads->unsealed) {
        wt_threads_seal(threads);
        /* Leave room for as many again, so that sorting stays rare. */
        if (!wt_array_reserve(threads, threads->count)) return false;
    }
    if (threads->count > 0 && compare_warps(&threads->items[threads->count - 1], &lanes) >= 0)
        threads->unsealed = true;
    return wt_array_push(threads, lanes);
}

bool wt_threads_add_all(wt_threads *threads, const wt_threads *other)
{
    for (size_t i = 0; i < other->count; i++)
        if (!wt_threads_add(threads, other->items[i].block, other->items[i].warp, other->items[i].mask))
            return false;
    return true;
}

void wt_threads_free(wt_threads *threads)
{
    free(threads->items);
    *threads = (wt_threads){0};
}

uint32_t wt_threads_mask(const wt_threads *threads, uint64_t block, unsigned warp)
{
    if (threads->count == 0) return 0;
    wt_warp_lanes key = {block, warp, 0};
    const wt_warp_lanes *found = bsearch(&key, threads->items, threads->count, sizeof key, compare_warps);
    return found ? found->mask : 0;
}

uint64_t wt_threads_count(const wt_threads *threads)
{
    uint64_t count = 0;
    for (size_t i = 0; i < threads->count; i++)
        count += wt_lane_count(threads->items[i].mask);
    return count;
}

uint64_t wt_threads_common(const wt_threads *a, const wt_threads *b)
{
    if (a->count > b->count) return wt_threads_common(b, a);
    uint64_t count = 0;
    for (size_t i = 0; i < a->count; i++)
        count += wt_lane_count(a->items[i].mask & wt_threads_mask(b, a->items[i].block, a->items[i].warp));
    return count;
}

bool wt_threads_equal(const wt_threads *a, const wt_threads *b)
{
    return a->count == b->count &&
           (a->count == 0 || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0);
}

wt_thread wt_threads_first(const wt_threads *threads)
{
    const wt_warp_lanes *first = &threads->items[0];
    return (wt_thread){first->block, first->warp * WT_WARP_LANES + wt_first_lane(first->mask)};
}

void wt_threads_remove(wt_threads *threads, const wt_threads *other)
{
    size_t kept = 0;
    for (size_t i = 0; i < threads->count; i++) {
        wt_warp_lanes lanes = threads->items[i];
        lanes.mask &= ~wt_threads_mask(other, lanes.block, lanes.warp);
        if (lanes.mask) threads->items[kept++] = lanes;
    }
    threads->count = kept;
}

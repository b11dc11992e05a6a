/* A sparse set of one launch's threads, as a mask for each warp that has any. One starts zeroed.
 *
 * Add in any order, then seal; everything else needs a sealed set, whose `items` can be read directly. More
 * may be added after sealing. Memory is bounded by the warps in the set, however often they are added. */
#ifndef WT_ANALYZER_MODEL_THREADS_H
#define WT_ANALYZER_MODEL_THREADS_H

#include "analyzer/model/trace.h"

typedef struct {
    uint64_t block; /* linear */
    uint32_t warp;
    uint32_t mask; /* never 0 */
} wt_warp_lanes;

typedef struct {
    wt_warp_lanes *items; /* once sealed: by rising block and warp, each at most once */
    size_t count, capacity;
    bool unsealed;
} wt_threads;

typedef struct {
    uint64_t block;
    uint32_t thread; /* linear, in the block */
} wt_thread;

/* These two return false if memory ran out. A mask of 0 adds nothing. `other` need not be sealed. */
bool wt_threads_add(wt_threads *threads, uint64_t block, unsigned warp, uint32_t mask);
bool wt_threads_add_all(wt_threads *threads, const wt_threads *other);
void wt_threads_seal(wt_threads *threads);
/* Leaves it empty, and usable. */
void wt_threads_free(wt_threads *threads);

uint32_t wt_threads_mask(const wt_threads *threads, uint64_t block, unsigned warp);
uint64_t wt_threads_count(const wt_threads *threads);
/* How many threads are in both. */
uint64_t wt_threads_common(const wt_threads *a, const wt_threads *b);
bool wt_threads_equal(const wt_threads *a, const wt_threads *b);
/* The one with the lowest gid. The set must not be empty. */
wt_thread wt_threads_first(const wt_threads *threads);
void wt_threads_remove(wt_threads *threads, const wt_threads *other);

#endif

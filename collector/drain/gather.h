/* What one thread has of one launch: it sorts records into blocks, and writes those as chunks. */
#ifndef WT_COLLECTOR_DRAIN_GATHER_H
#define WT_COLLECTOR_DRAIN_GATHER_H

#include <stdatomic.h>

#include "collector/drain/spares.h"
#include "collector/modules.h"

/* A launch whose records may still come. */
typedef struct {
    uint64_t number, module;
    uint64_t first_block, blocks; /* that are recorded */
    uint32_t key, block_threads;
    bool has_clusters;
    wt_placed_function kernel;
    char apart[64]; /* what all threads read stays out of the cache line that they write */
    atomic_uint_fast64_t ended_blocks;
    atomic_uint whole_chunks;
    atomic_bool has_withheld;
} wt_flight;

enum { WT_MAX_DRAIN_THREADS = 16 };

/* What one thread uses for all its launches. Starts zeroed but for the first four. */
typedef struct {
    wt_writer *writer;
    wt_modules *modules;
    wt_values_mode values;
    uint32_t thread; /* below WT_MAX_DRAIN_THREADS */
    wt_encoder *encoder;
    wt_batch batch;
    wt_spares spares;
    uint64_t advances, polls, nonsense; /* counts of records */
} wt_workbench;

void wt_workbench_free(wt_workbench *bench);

typedef struct wt_gather wt_gather;

/* NULL if memory ran out. */
wt_gather *wt_gather_new(wt_flight *flight, wt_workbench *bench);
void wt_gather_free(wt_gather *gather);

/* The record's event must have its time. Writes a chunk when there is enough for one. */
bool wt_gather_add(wt_gather *gather, wt_ring_record *record, wt_error *error);
/* The same for the short records at the ring's tail, which are most, until one that is not or `limit` words
 * of the ring have been read. Leaves the stamp of the last in `stamp`. */
bool wt_gather_add_short(wt_gather *gather, wt_ring *ring, uint64_t limit, uint32_t *stamp, wt_error *error);
bool wt_gather_is_between_blocks(const wt_gather *gather);
/* Writes all that it holds. */
bool wt_gather_flush(wt_gather *gather, wt_error *error);

#endif

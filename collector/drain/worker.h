/* A thread that empties some of a channel's rings. */
#ifndef WT_COLLECTOR_DRAIN_WORKER_H
#define WT_COLLECTOR_DRAIN_WORKER_H

#include "collector/drain/flights.h"
#include "collector/system_memory.h"

/* What a channel's workers share. */
typedef struct {
    wt_flights flights;
    wt_channel_shape shape;
    wt_values_mode values;
    wt_modules *modules;
    wt_system_memory *system_memory;
    atomic_bool is_stopping, has_withheld_strays;
    atomic_uint_fast64_t clock_offset; /* the GPU's clock less the host's, in stamps; 0 before any record */
    /* Counts of records: that show progress, that only poll, that belong to no launch, that make no sense. */
    atomic_uint_fast64_t advances, polls, strays, nonsense;
} wt_crew;

typedef struct wt_worker wt_worker;

/* Starts the worker that is `index` of `count`. Once the crew is stopping, it takes what is left, passing
 * over records that a killed warp never finished, and ends. */
wt_worker *wt_worker_start(wt_crew *crew, unsigned index, unsigned count, wt_error *error);
bool wt_worker_has_failed(wt_worker *worker);
/* Waits for the thread and frees the worker. False if it failed at any time. */
bool wt_worker_join(wt_worker *worker, wt_error *error);

#endif

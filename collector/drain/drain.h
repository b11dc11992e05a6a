/* Empties one context's channel into the trace while its kernels run. For one thread to call. */
#ifndef WT_COLLECTOR_DRAIN_DRAIN_H
#define WT_COLLECTOR_DRAIN_DRAIN_H

#include "collector/modules.h"
#include "collector/system_memory.h"

typedef struct wt_drain wt_drain;

/* All must outlive the drain. */
typedef struct {
    wt_writer *writer;
    wt_modules *modules;
    wt_system_memory *system_memory;
    wt_channel_shape shape;
    wt_values_mode values;
    uint64_t start_ns; /* the time of the first host event, from which the others count */
} wt_drain_setup;

/* The largest channel whose rings take no more than this; there is a least one. */
wt_channel_shape wt_channel_shape_for(uint64_t ring_bytes);

/* Maps the channel in `fd`, which stays the caller's, and starts the threads. */
wt_drain *wt_drain_open(const wt_drain_setup *setup, uint64_t context, int fd, wt_error *error);

/* Expects a launch's records. The event must be in the trace. */
bool wt_drain_expect(wt_drain *drain, const wt_launch_message *launch, const wt_placed_function *kernel,
                     wt_error *error);

/* From now on, records of no expected launch are no loss. The kernels of a graph's replay share their
 * patches' data, so one that a filter leaves out makes records if its module is patched for another. */
void wt_drain_allow_strays(wt_drain *drain);

typedef struct {
    bool has_failed; /* closing says why */
    /* Since the last watch: whether warps got on or a withheld fault will end their wait, and whether any
     * polled. */
    bool is_lively, has_polled;
} wt_drain_health;

/* To be called every `tick_ns`. Time in which this process did not run is not counted. */
wt_drain_health wt_drain_watch(wt_drain *drain, uint64_t tick_ns);

/* No more launches will be announced while the program runs on. Closing then waits for none, and the records
 * of unknown ones are no loss. */
void wt_drain_lose_interest(wt_drain *drain);

/* Takes all that the GPU has written, or still writes within a few seconds, and frees the drain. */
bool wt_drain_close(wt_drain *drain, wt_error *error);

#endif

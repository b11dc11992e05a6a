/* One channel's launches, from their announcement until all their records are written. Any thread may call
 * any function but open and close. */
#ifndef WT_COLLECTOR_DRAIN_FLIGHTS_H
#define WT_COLLECTOR_DRAIN_FLIGHTS_H

#include <pthread.h>

#include "base/map.h"
#include "collector/drain/gather.h"

typedef struct {
    wt_channel *channel;
    wt_writer *writer;
    uint64_t context, start_ns;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    wt_map by_key;
    uint64_t added;
    bool is_closing; /* no more will be added */
} wt_flights;

/* The GPU's clock at the first and the last of some records. */
typedef struct {
    uint64_t first_ns, last_ns;
} wt_span;

void wt_flights_open(wt_flights *flights, wt_channel *channel, wt_writer *writer, uint64_t context,
                     uint64_t start_ns);
/* Writes the ends of the launches that never finished. No thread may hold one. */
bool wt_flights_close(wt_flights *flights, wt_error *error);

bool wt_flights_add(wt_flights *flights, const wt_flight *flight, wt_error *error);
void wt_flights_expect_no_more(wt_flights *flights);

/* Holds the launch with this key. If there is none, `is_coming` says whether its message may be on its way.
 */
wt_flight *wt_flights_hold(wt_flights *flights, uint32_t key, bool *is_coming);
/* The last thread to let go of a finished launch writes its end, and frees its tag. */
bool wt_flights_release(wt_flights *flights, wt_flight *flight, wt_span seen, wt_error *error);

static inline bool wt_flight_is_finished(wt_flight *flight)
{
    return flight->ended_blocks >= flight->blocks;
}

/* Sleeps if there is no launch, until one comes. Not for long: kernels that the GPU launches by itself come
 * unannounced, and would wait for room for ever. */
void wt_flights_await(wt_flights *flights);
bool wt_flights_are_empty(wt_flights *flights);
bool wt_flights_have_withheld(wt_flights *flights);

#endif

#include "collector/drain/flights.h"

#include <stdlib.h>
#include <time.h>

#include "base/system.h"

static const uint64_t LONGEST_AWAIT_NS = 50 * WT_MILLISECOND_NS;

typedef struct {
    wt_flight flight; /* first, so that a pointer to it is one to this */
    unsigned holders;
    wt_span span;
} entry;

void wt_flights_open(wt_flights *flights, wt_channel *channel, wt_writer *writer, uint64_t context,
                     uint64_t start_ns)
{
    *flights = (wt_flights){.channel = channel, .writer = writer, .context = context, .start_ns = start_ns};
    pthread_mutex_init(&flights->lock, NULL);
    pthread_cond_init(&flights->changed, NULL);
}

static bool land(wt_flights *flights, entry *launch, wt_error *error)
{
    wt_host_event end = {.kind = WT_HOST_LAUNCH_END, .context = flights->context};
    end.time_ns = wt_now_ns() - flights->start_ns;
    end.flags = wt_flight_is_finished(&launch->flight) ? WT_LAUNCH_FINISHED : 0;
    end.launch_end.number = launch->flight.number;
    end.launch_end.first_ns = launch->span.first_ns;
    end.launch_end.last_ns = launch->span.last_ns;
    __atomic_sub_fetch(&flights->channel->tag_users[wt_key_tag(launch->flight.key)], 1, __ATOMIC_RELEASE);
    free(launch);
    return wt_writer_add_host_event(flights->writer, &end, error);
}

bool wt_flights_close(wt_flights *flights, wt_error *error)
{
    bool ok = true;
    for (wt_map_entry *left = NULL; (left = wt_map_next(&flights->by_key, left));)
        ok &= land(flights, (entry *)left->value, error);
    wt_map_free(&flights->by_key);
    return ok;
}

bool wt_flights_add(wt_flights *flights, const wt_flight *flight, wt_error *error)
{
    entry *added = calloc(1, sizeof *added);
    if (!added) return wt_fail_memory(error);
    added->flight = *flight;
    pthread_mutex_lock(&flights->lock);
    bool is_taken = wt_map_find(&flights->by_key, flight->key);
    bool ok = !is_taken && wt_map_set(&flights->by_key, flight->key, (uintptr_t)added);
    flights->added++;
    pthread_cond_broadcast(&flights->changed);
    pthread_mutex_unlock(&flights->lock);
    if (ok) return true;
    free(added);
    return is_taken
               ? wt_fail(error, "a graph has too many kernels to tell them apart; the limit is about 32,000")
               : wt_fail_memory(error);
}

void wt_flights_expect_no_more(wt_flights *flights)
{
    pthread_mutex_lock(&flights->lock);
    flights->is_closing = true;
    pthread_cond_broadcast(&flights->changed);
    pthread_mutex_unlock(&flights->lock);
}

wt_flight *wt_flights_hold(wt_flights *flights, uint32_t key, bool *is_coming)
{
    uint64_t announced = __atomic_load_n(&flights->channel->announced, __ATOMIC_ACQUIRE);
    pthread_mutex_lock(&flights->lock);
    entry *found = wt_map_pointer(&flights->by_key, key);
    if (found) found->holders++;
    *is_coming = flights->added < announced && !flights->is_closing;
    pthread_mutex_unlock(&flights->lock);
    return found ? &found->flight : NULL;
}

bool wt_flights_release(wt_flights *flights, wt_flight *flight, wt_span seen, wt_error *error)
{
    entry *launch = (entry *)flight;
    pthread_mutex_lock(&flights->lock);
    if (!launch->span.first_ns || seen.first_ns < launch->span.first_ns)
        launch->span.first_ns = seen.first_ns;
    launch->span.last_ns = WT_MAX(launch->span.last_ns, seen.last_ns);
    bool is_over = !--launch->holders && wt_flight_is_finished(flight);
    if (is_over) wt_map_remove(&flights->by_key, flight->key);
    pthread_mutex_unlock(&flights->lock);
    return !is_over || land(flights, launch, error);
}

void wt_flights_await(wt_flights *flights)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t end_ns = (uint64_t)now.tv_nsec + LONGEST_AWAIT_NS;
    struct timespec end = {now.tv_sec + (time_t)(end_ns / WT_SECOND_NS), (long)(end_ns % WT_SECOND_NS)};
    pthread_mutex_lock(&flights->lock);
    if (!flights->by_key.count && !flights->is_closing)
        pthread_cond_clockwait(&flights->changed, &flights->lock, CLOCK_MONOTONIC, &end);
    pthread_mutex_unlock(&flights->lock);
}

bool wt_flights_are_empty(wt_flights *flights)
{
    pthread_mutex_lock(&flights->lock);
    bool is_empty = !flights->by_key.count;
    pthread_mutex_unlock(&flights->lock);
    return is_empty;
}

bool wt_flights_have_withheld(wt_flights *flights)
{
    bool found = false;
    pthread_mutex_lock(&flights->lock);
    for (wt_map_entry *each = NULL; !found && (each = wt_map_next(&flights->by_key, each));)
        found = ((entry *)each->value)->flight.has_withheld;
    pthread_mutex_unlock(&flights->lock);
    return found;
}

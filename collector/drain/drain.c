#include "collector/drain/drain.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/system.h"
#include "collector/drain/worker.h"
#include "collector/gap.h"

/* A withheld fault is due when its launch has made no progress for the first, or has not ended in the second.
 */
static const uint64_t STALL_NS = 2 * WT_SECOND_NS, LONGEST_WITHHOLDING_NS = 60 * WT_SECOND_NS;
/* Closing waits for launches that are still making progress, but no longer than the second. The first must
 * outlast a thread's lap of full rings, and the GPU's turn with another process. */
static const uint64_t QUIET_NS = 500 * WT_MILLISECOND_NS, LONGEST_CLOSING_NS = 5 * WT_SECOND_NS;

struct wt_drain {
    wt_crew crew;
    wt_worker *workers[WT_MAX_DRAIN_THREADS];
    unsigned worker_count;
    uint64_t advances, polls; /* at the last watch */
    uint64_t idle_ns, withheld_ns;
    bool allows_strays;
    bool has_lost_interest;
    uint64_t strays_of_interest;
};

wt_channel_shape wt_channel_shape_for(uint64_t ring_bytes)
{
    wt_channel_shape shape = {1, WT_MIN_RING_WORDS};
    while (2 * sizeof(uint64_t) * shape.ring_count * shape.ring_words <= ring_bytes)
        *(shape.ring_count < WT_MAX_RINGS ? &shape.ring_count : &shape.ring_words) *= 2;
    return shape;
}

static wt_channel *map_channel(int fd, wt_channel_shape shape, wt_error *error)
{
    struct stat file;
    if (fstat(fd, &file) != 0 || (uint64_t)file.st_size != wt_channel_bytes(shape)) {
        wt_error_set(error, "the program sent a channel of the wrong size");
        return NULL;
    }
    void *memory = mmap(NULL, wt_channel_bytes(shape), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory != MAP_FAILED) return memory;
    wt_error_set(error, "cannot map the channel: %s", strerror(errno));
    return NULL;
}

/* Each launch frees memory that the next wants again, and fresh pages cost as much as filling them. */
static void keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, WT_MOST_SPARE_BYTES);
    mallopt(M_TRIM_THRESHOLD, WT_MOST_SPARE_BYTES);
}

wt_drain *wt_drain_open(const wt_drain_setup *setup, uint64_t context, int fd, wt_error *error)
{
    wt_drain *drain = calloc(1, sizeof *drain);
    wt_channel *channel = drain ? map_channel(fd, setup->shape, error) : NULL;
    if (!channel) {
        if (!drain) wt_error_set(error, "out of memory");
        free(drain);
        return NULL;
    }
    keep_freed_memory();
    wt_crew *crew = &drain->crew;
    crew->shape = setup->shape;
    crew->values = setup->values;
    crew->modules = setup->modules;
    crew->system_memory = setup->system_memory;
    wt_flights_open(&crew->flights, channel, setup->writer, context, setup->start_ns);
    unsigned wanted = WT_MIN(wt_core_count(), setup->shape.ring_count), count = WT_MAX_DRAIN_THREADS;
    while (count > wanted)
        count /= 2;
    for (; drain->worker_count < count; drain->worker_count++) {
        drain->workers[drain->worker_count] = wt_worker_start(crew, drain->worker_count, count, error);
        if (drain->workers[drain->worker_count]) continue;
        wt_drain_close(drain, NULL);
        return NULL;
    }
    return drain;
}

static uint64_t volume(const uint64_t shape[3])
{
    return shape[0] * shape[1] * shape[2];
}

bool wt_drain_expect(wt_drain *drain, const wt_launch_message *launch, const wt_placed_function *kernel,
                     wt_error *error)
{
    const wt_host_event *event = &launch->event;
    wt_flight flight = {
        .number = event->launch.number,
        .module = launch->module,
        .first_block = event->launch.first_block,
        .blocks = event->launch.end_block ? event->launch.end_block - event->launch.first_block
                                          : volume(event->launch.grid),
        .key = (uint32_t)launch->key,
        .block_threads = (uint32_t)volume(event->launch.block),
        .has_clusters = volume(event->launch.cluster) > 1,
        .kernel = *kernel,
    };
    return wt_flights_add(&drain->crew.flights, &flight, error);
}

void wt_drain_allow_strays(wt_drain *drain)
{
    drain->allows_strays = true;
}

wt_drain_health wt_drain_watch(wt_drain *drain, uint64_t tick_ns)
{
    wt_crew *crew = &drain->crew;
    uint64_t advances = crew->advances, polls = crew->polls;
    bool has_advanced = advances != drain->advances;
    bool has_withheld = crew->has_withheld_strays || wt_flights_have_withheld(&crew->flights);
    drain->idle_ns = has_advanced ? 0 : drain->idle_ns + tick_ns;
    wt_drain_health health = {.is_lively = has_advanced || has_withheld, .has_polled = polls != drain->polls};
    drain->withheld_ns = has_withheld ? drain->withheld_ns + tick_ns : 0;
    drain->advances = advances;
    drain->polls = polls;
    bool is_stalled =
        has_withheld && (drain->idle_ns >= STALL_NS || drain->withheld_ns >= LONGEST_WITHHOLDING_NS);
    __atomic_store_n(&crew->flights.channel->stalled, is_stalled, __ATOMIC_RELEASE);

    for (unsigned i = 0; i < drain->worker_count; i++)
        health.has_failed |= wt_worker_has_failed(drain->workers[i]);
    return health;
}

void wt_drain_lose_interest(wt_drain *drain)
{
    drain->has_lost_interest = true;
    drain->strays_of_interest = drain->crew.strays;
}

static void await_quiet(wt_crew *crew)
{
    uint64_t advances = crew->advances, quiet_ns = 0;
    for (uint64_t waited_ns = 0; waited_ns < LONGEST_CLOSING_NS; waited_ns += WT_MILLISECOND_NS) {
        if (quiet_ns >= QUIET_NS || wt_flights_are_empty(&crew->flights)) return;
        wt_sleep_ns(WT_MILLISECOND_NS);
        quiet_ns = advances == crew->advances ? quiet_ns + WT_MILLISECOND_NS : 0;
        advances = crew->advances;
    }
}

static bool write_losses(wt_crew *crew, wt_error *error)
{
    wt_writer *writer = crew->flights.writer;
    return (!crew->strays ||
            wt_write_gap(
                writer, WT_GAP_LOST, crew->strays,
                "Kernels that the GPU launched by itself are not recorded (dynamic parallelism, or a "
                "graph's conditional nodes).",
                error)) &&
           (!crew->nonsense ||
            wt_write_gap(writer, WT_GAP_LOST, crew->nonsense,
                         "Some records made no sense: the program may have written over warptrace's memory.",
                         error));
}

bool wt_drain_close(wt_drain *drain, wt_error *error)
{
    wt_crew *crew = &drain->crew;
    if (!drain->has_lost_interest) await_quiet(crew);
    crew->is_stopping = true;
    wt_flights_expect_no_more(&crew->flights);
    bool ok = true;
    for (unsigned i = 0; i < drain->worker_count; i++)
        ok &= wt_worker_join(drain->workers[i], error);
    __atomic_store_n(&crew->flights.channel->abandoned, 1, __ATOMIC_RELEASE);
    ok &= wt_flights_close(&crew->flights, ok ? error : NULL);
    if (drain->has_lost_interest) crew->strays = drain->strays_of_interest;
    if (drain->allows_strays) crew->strays = 0;
    ok = ok && write_losses(crew, error);
    munmap(crew->flights.channel, wt_channel_bytes(crew->shape));
    free(drain);
    malloc_trim(0);
    return ok;
}

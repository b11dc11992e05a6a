#include "collector/drain/worker.h"

#include <stdlib.h>
#include <string.h>

#include "base/system.h"

enum { VISIT_WORDS = 8192 /* then a ring's room is handed back, and the next has its turn */ };

/* After a delay the rings can hold tens of thousands of small launches. Each that is held takes memory, and
 * time in every search, so a visit begins only a few. They then also end in nearly their order. */
enum { VISIT_LAUNCHES = 2 };

/* A thread that is held up keeps launches from finishing. Past this many, the others let go of those in which
 * they have no block running. */
enum { PATIENT_LAUNCHES = 32 };

static const uint64_t FLUSH_NS = 500 * WT_MILLISECOND_NS, FIRST_NAP_NS = 20000,
                      LONGEST_NAP_NS = WT_MILLISECOND_NS;

typedef struct {
    wt_flight *flight;
    wt_gather *gather;
    wt_span span;
    uint64_t flushed_ns;
} held_launch;

struct wt_worker {
    wt_crew *crew;
    pthread_t thread;
    uint32_t first_ring, ring_step; /* so that a launch of few blocks has all threads working for it */
    wt_ring rings[WT_MAX_RINGS];
    wt_workbench bench;
    WT_ARRAY(held_launch) launches;
    size_t latest; /* of those, the one that the last record was for */
    uint64_t now_ns;
    wt_ring_record record;
    atomic_bool has_failed;
    wt_error error;
};

/* A stamp wraps every two minutes; the host's clock says which lap it is in. */
static uint64_t unwrap(wt_worker *worker, uint32_t stamp)
{
    uint64_t now = worker->now_ns >> WT_STAMP_SHIFT;
    uint64_t offset = atomic_load_explicit(&worker->crew->clock_offset, memory_order_relaxed);
    if (!offset) {
        uint64_t mine = (((uint64_t)1 << 32) + stamp - now) | 1;
        if (atomic_compare_exchange_strong(&worker->crew->clock_offset, &offset, mine)) offset = mine;
    }
    uint64_t expected = now + offset;
    return (expected + (uint64_t)(int32_t)(stamp - (uint32_t)expected)) << WT_STAMP_SHIFT;
}

static held_launch *find_launch(wt_worker *worker, uint32_t key, bool *is_coming)
{
    for (size_t tries = 0; tries < worker->launches.count; tries++, worker->latest++) {
        if (worker->latest >= worker->launches.count) worker->latest = 0;
        if (worker->launches.items[worker->latest].flight->key == key)
            return &worker->launches.items[worker->latest];
    }
    held_launch added = {.span.first_ns = UINT64_MAX, .flushed_ns = worker->now_ns};
    added.flight = wt_flights_hold(&worker->crew->flights, key, is_coming);
    if (!added.flight) return NULL;
    added.gather = wt_gather_new(added.flight, &worker->bench);
    worker->latest = worker->launches.count;
    if (added.gather && wt_array_push(&worker->launches, added))
        return &worker->launches.items[worker->latest];
    wt_gather_free(added.gather);
    wt_error_set(&worker->error, "out of memory");
    worker->has_failed = *is_coming = true;
    return NULL;
}

static void answer(wt_worker *worker, const wt_ring_record *question)
{
    wt_crew *crew = worker->crew;
    uint64_t page = question->event.operand;
    bool is_mapped = wt_system_memory_has_page(crew->system_memory, page, question->launch_key);
    __atomic_store_n(&crew->flights.channel->answers[page % WT_ANSWERS], page << 1 | is_mapped,
                     __ATOMIC_RELEASE);
}

static uint64_t note_stamp(wt_worker *worker, held_launch *launch, uint32_t stamp)
{
    uint64_t time_ns = unwrap(worker, stamp);
    launch->span.first_ns = WT_MIN(launch->span.first_ns, time_ns);
    launch->span.last_ns = WT_MAX(launch->span.last_ns, time_ns);
    return time_ns;
}

/* Takes what follows of the latest launch, for as long as it is short. */
static bool take_short(wt_worker *worker, wt_ring *ring, uint64_t limit)
{
    if (worker->latest >= worker->launches.count) return true;
    held_launch *launch = &worker->launches.items[worker->latest];
    uint64_t start = ring->tail;
    uint32_t stamp = 0;
    if (!wt_gather_add_short(launch->gather, ring, limit, &stamp, &worker->error)) worker->has_failed = true;
    if (ring->tail != start) note_stamp(worker, launch, stamp);
    return !worker->has_failed;
}

/* False if the record must wait. */
static bool take(wt_worker *worker, wt_ring_record *record)
{
    if (record->site.kind == WT_ASK_PAGE) {
        answer(worker, record);
        return true;
    }
    bool is_coming = false;
    held_launch *launch = find_launch(worker, record->launch_key, &is_coming);
    if (!launch) {
        if (is_coming) return false;
        worker->crew->strays++;
        if (record->site.flags & WT_WITHHELD) worker->crew->has_withheld_strays = true;
        return true;
    }
    record->event.time_ns = note_stamp(worker, launch, record->stamp);
    if (wt_gather_add(launch->gather, record, &worker->error)) return true;
    worker->has_failed = true;
    return false;
}

static bool visit(wt_worker *worker, uint32_t index)
{
    wt_ring *ring = &worker->rings[index];
    uint64_t start = ring->tail, limit = start + VISIT_WORDS;
    size_t most_launches = worker->launches.count + VISIT_LAUNCHES;
    while (take_short(worker, ring, limit) && ring->tail < limit && worker->launches.count <= most_launches &&
           wt_ring_peek(ring, &worker->record) && take(worker, &worker->record))
        wt_ring_advance(ring, worker->record.words);
    if (ring->tail == start) return false;
    __atomic_store_n(&worker->crew->flights.channel->tails[index].words, ring->tail, __ATOMIC_RELEASE);
    return true;
}

/* One last lap. The room is not handed back, so a kernel that still runs cannot write behind us. */
static void salvage(wt_worker *worker, wt_ring *ring)
{
    for (uint64_t end = ring->tail + ring->capacity; ring->tail < end && !worker->has_failed;)
        ring->tail += wt_ring_peek(ring, &worker->record) && take(worker, &worker->record)
                          ? worker->record.words
                          : WT_CELL_WORDS;
}

/* Writes what has waited long enough, and lets go of the launches that are over for this thread. */
static void tidy(wt_worker *worker, bool is_last)
{
    size_t kept = 0;
    for (size_t i = 0; i < worker->launches.count; i++) {
        held_launch *launch = &worker->launches.items[i];
        bool is_over =
            is_last || wt_flight_is_finished(launch->flight) ||
            (worker->launches.count > PATIENT_LAUNCHES && wt_gather_is_between_blocks(launch->gather));
        if (!worker->has_failed && (is_over || worker->now_ns - launch->flushed_ns >= FLUSH_NS)) {
            worker->has_failed = !wt_gather_flush(launch->gather, &worker->error);
            launch->flushed_ns = worker->now_ns;
        }
        if (!is_over) {
            worker->launches.items[kept++] = *launch;
            continue;
        }
        wt_gather_free(launch->gather);
        if (!wt_flights_release(&worker->crew->flights, launch->flight, launch->span, &worker->error))
            worker->has_failed = true;
    }
    worker->launches.count = kept;
    wt_workbench *bench = &worker->bench;
    if (bench->advances) worker->crew->advances += bench->advances;
    if (bench->polls) worker->crew->polls += bench->polls;
    if (bench->nonsense) worker->crew->nonsense += bench->nonsense;
    bench->advances = bench->polls = bench->nonsense = 0;
}

static void *work(void *argument)
{
    wt_worker *worker = argument;
    for (uint64_t nap_ns = FIRST_NAP_NS; !worker->crew->is_stopping && !worker->has_failed;) {
        bool found = false;
        worker->now_ns = wt_now_ns();
        for (uint32_t i = worker->first_ring; i < worker->crew->shape.ring_count && !worker->has_failed;
             i += worker->ring_step)
            found |= visit(worker, i);
        tidy(worker, false);
        nap_ns = found ? FIRST_NAP_NS : WT_MIN(nap_ns + nap_ns / 8, LONGEST_NAP_NS);
        if (found) continue;
        wt_sleep_ns(nap_ns);
        wt_flights_await(&worker->crew->flights);
    }
    worker->now_ns = wt_now_ns();
    for (uint32_t i = worker->first_ring; i < worker->crew->shape.ring_count; i += worker->ring_step) {
        salvage(worker, &worker->rings[i]);
        tidy(worker, false);
    }
    tidy(worker, true);
    return NULL;
}

wt_worker *wt_worker_start(wt_crew *crew, unsigned index, unsigned count, wt_error *error)
{
    wt_worker *worker = calloc(1, sizeof *worker);
    if (!worker) {
        wt_error_set(error, "out of memory");
        return NULL;
    }
    worker->crew = crew;
    worker->first_ring = index;
    worker->ring_step = count;
    for (uint32_t i = worker->first_ring; i < worker->crew->shape.ring_count; i += worker->ring_step)
        worker->rings[i] =
            (wt_ring){wt_ring_words(crew->flights.channel, crew->shape, i), crew->shape.ring_words, 0};
    worker->bench = (wt_workbench){
        .writer = crew->flights.writer, .modules = crew->modules, .values = crew->values, .thread = index};
    int cause = pthread_create(&worker->thread, NULL, work, worker);
    if (!cause) return worker;
    wt_error_set(error, "cannot start a thread: %s", strerror(cause));
    free(worker);
    return NULL;
}

bool wt_worker_has_failed(wt_worker *worker)
{
    return worker->has_failed;
}

bool wt_worker_join(wt_worker *worker, wt_error *error)
{
    pthread_join(worker->thread, NULL);
    bool ok = !worker->has_failed || wt_fail(error, "%s", worker->error.message);
    wt_workbench_free(&worker->bench);
    free(worker->launches.items);
    free(worker);
    return ok;
}

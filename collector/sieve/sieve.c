#include "collector/sieve/sieve.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/system.h"
#include "collector/sieve/hearing.h"
#include "collector/sieve/keeper.h"

enum {
    BATCH_ENTRIES = 1 << 13,
    BATCH_CHUNK_BYTES = 32 << 20,
    /* Past these, of what waits only for the sieve, the program is held up. */
    BACKLOG_ENTRIES = 4 * BATCH_ENTRIES,
    BACKLOG_CHUNK_BYTES = 8 * BATCH_CHUNK_BYTES,
    MOST_OVERTAKING_ENTRIES = 1 << 19,
};

static const uint64_t ROUND_NS = 20 * WT_MILLISECOND_NS;

struct wt_sieve {
    const wt_capture *capture;
    wt_pulse *pulse;
    wt_writer *file, *front;
    wt_spool *spool;
    wt_shelf *shelf;
    wt_hearing *hearing; /* or NULL */
    wt_keeper keeper;
    pthread_t thread;
    atomic_bool has_stopped;

    pthread_mutex_t lock;    /* of all below; the shelf's and the spool's may be taken inside it */
    pthread_cond_t has_room; /* is signalled in every round */
    pthread_cond_t is_needed;
    wt_entries waiting;
    wt_map running; /* those of them that have not ended, by number */
    uint64_t ended_launches, ended_bytes;
    bool is_closing, has_failed;
    wt_error failure;
};

static bool is_backed_up(const wt_sieve *sieve)
{
    return (sieve->waiting.count >= BACKLOG_ENTRIES || sieve->ended_bytes >= BACKLOG_CHUNK_BYTES) &&
           !sieve->waiting.first->is_running && !sieve->has_failed;
}

static bool is_timeline(const wt_sieve *sieve)
{
    return sieve->capture->engine == WT_ENGINE_TIMELINE;
}

static void end_launch(wt_sieve *sieve, wt_entry *launch)
{
    wt_map_remove(&sieve->running, launch->event.launch.number);
    launch->is_running = false;
    launch->counts = launch->chunks.count || is_timeline(sieve);
    launch->orders = launch->counts ? wt_shelf_order_count(sieve->shelf) : 0;
    sieve->ended_launches += launch->counts;
    sieve->ended_bytes += launch->chunk_bytes;
}

static bool take_end(wt_sieve *sieve, const wt_host_event *event)
{
    wt_entry *launch = wt_map_pointer(&sieve->running, event->launch_end.number);
    if (!launch) return true;
    launch->end = malloc(sizeof *launch->end);
    if (launch->end) *launch->end = *event;
    end_launch(sieve, launch);
    return launch->end;
}

static bool begin_launch(wt_sieve *sieve, wt_entry *launch)
{
    if (!is_timeline(sieve) && launch->event.flags & WT_LAUNCH_UNRECORDED) return true;
    wt_shelf_note_kernel(sieve->shelf, launch->event.launch.function);
    launch->is_running = wt_map_set(&sieve->running, launch->event.launch.number, (uintptr_t)launch);
    return launch->is_running;
}

static bool enqueue(wt_sieve *sieve, const wt_host_event *event)
{
    wt_entry *entry = wt_entry_new(event);
    if (entry) wt_entries_append(&sieve->waiting, entry);
    return entry && (event->kind != WT_HOST_LAUNCH || begin_launch(sieve, entry));
}

/* Ends a call from the recording. `ok` is false if memory ran out. */
static bool unlock(wt_sieve *sieve, bool ok, wt_error *error)
{
    ok = sieve->has_failed ? wt_fail(error, "%s", sieve->failure.message) : ok || wt_fail_memory(error);
    pthread_mutex_unlock(&sieve->lock);
    return ok;
}

static bool take_record(void *context, wt_record_type type, const void *record, wt_error *error)
{
    wt_sieve *sieve = context;
    if (wt_shelf_takes(type, record)) return wt_shelf_add(sieve->shelf, type, record, error);
    const wt_host_event *event = record;
    pthread_mutex_lock(&sieve->lock);
    if (event->kind == WT_HOST_LAUNCH_END) return unlock(sieve, take_end(sieve, event), error);
    for (; is_backed_up(sieve); sieve->pulse->beats++)
        pthread_cond_wait(&sieve->has_room, &sieve->lock);
    bool is_wanted = !sieve->has_failed && (!sieve->has_stopped || event->kind == WT_HOST_GAP);
    return unlock(sieve, !is_wanted || enqueue(sieve, event), error);
}

static bool find_launch(void *context, uint64_t number, wt_launch_size *size)
{
    wt_sieve *sieve = context;
    pthread_mutex_lock(&sieve->lock);
    const wt_entry *launch = wt_map_pointer(&sieve->running, number);
    bool found = launch && wt_launch_size_of(&launch->event, size, NULL);
    pthread_mutex_unlock(&sieve->lock);
    return found;
}

static bool take_chunk(void *context, uint64_t number, wt_cursor chunk, wt_error *error)
{
    wt_sieve *sieve = context;
    wt_spooled spooled;
    if (!wt_spool_put(sieve->spool, chunk, &spooled, error)) return false;
    pthread_mutex_lock(&sieve->lock);
    wt_entry *launch = wt_map_pointer(&sieve->running, number);
    bool is_taken = launch && wt_array_push(&launch->chunks, spooled);
    if (is_taken) launch->chunk_bytes += spooled.size_bytes;
    if (!is_taken) wt_spool_drop(sieve->spool, spooled);
    return unlock(sieve, is_taken || !launch, error);
}

static bool is_overtaken(const wt_sieve *sieve)
{
    return sieve->ended_launches >= WT_MOST_OVERTAKING_LAUNCHES ||
           sieve->waiting.count - sieve->running.count >= MOST_OVERTAKING_ENTRIES;
}

static bool give_up_on(wt_sieve *sieve, wt_entry *launch)
{
    static const char sentence[] =
        "Launches that outlasted thousands of later ones were not recorded: a trigger "
        "takes launches in order.";
    wt_entry_drop_chunks(launch, sieve->spool);
    launch->event.flags |= WT_LAUNCH_UNRECORDED;
    end_launch(sieve, launch);
    return enqueue(sieve,
                   &(wt_host_event){.kind = WT_HOST_GAP, .data = sentence, .data_bytes = strlen(sentence)});
}

/* Moves what is ready to the batch. False if memory ran out. */
static bool take_batch(wt_sieve *sieve, wt_entries *batch)
{
    size_t settled = sieve->hearing && !sieve->is_closing ? wt_shelf_settled_count(sieve->shelf) : SIZE_MAX;
    uint64_t chunk_bytes = 0;
    for (wt_entry *entry;
         (entry = sieve->waiting.first) && batch->count < BATCH_ENTRIES && chunk_bytes < BATCH_CHUNK_BYTES;) {
        if (entry->is_running && sieve->is_closing) end_launch(sieve, entry);
        if (entry->is_running && is_overtaken(sieve) && !give_up_on(sieve, entry)) return false;
        if (entry->is_running || entry->orders > settled) break;
        wt_entries_append(batch, wt_entries_take_first(&sieve->waiting));
        chunk_bytes += entry->chunk_bytes;
        sieve->ended_launches -= entry->counts;
    }
    sieve->ended_bytes -= chunk_bytes;
    return true;
}

static bool sift(wt_sieve *sieve, wt_entries *batch, wt_error *error)
{
    uint8_t verdicts[BATCH_ENTRIES] = {0}, *verdict = verdicts;
    bool ok =
        !sieve->hearing || sieve->has_stopped || wt_hearing_hold(sieve->hearing, batch, verdicts, error);
    for (wt_entry *entry; ok && (entry = wt_entries_take_first(batch));)
        ok = wt_keeper_take(&sieve->keeper, entry, entry->event.kind == WT_HOST_LAUNCH ? *verdict++ : 0,
                            error);
    sieve->has_stopped = sieve->keeper.result.has_stopped;
    return ok && wt_keeper_save(&sieve->keeper, error);
}

/* A batch has a fixed cost, so a round takes its time unless much is waiting. */
static void await_round(wt_sieve *sieve, bool was_idle)
{
    uint64_t due_ns = wt_now_ns() + ROUND_NS;
    const struct timespec due = {(time_t)(due_ns / WT_SECOND_NS), (long)(due_ns % WT_SECOND_NS)};
    bool has_much = sieve->waiting.count >= BATCH_ENTRIES || sieve->ended_bytes >= BATCH_CHUNK_BYTES;
    if (!sieve->is_closing && (was_idle || !has_much))
        pthread_cond_clockwait(&sieve->is_needed, &sieve->lock, CLOCK_MONOTONIC, &due);
}

static void *work(void *argument)
{
    wt_sieve *sieve = argument;
    wt_error error;
    bool ok = true;
    pthread_mutex_lock(&sieve->lock);
    while (ok && (!sieve->is_closing || sieve->waiting.first)) {
        wt_entries batch = {0};
        ok = take_batch(sieve, &batch) || wt_fail_memory(&error);
        bool is_idle = !batch.count;
        pthread_cond_broadcast(&sieve->has_room);
        pthread_mutex_unlock(&sieve->lock);
        ok = ok && sift(sieve, &batch, &error);
        wt_entries_free(&batch, sieve->spool);
        pthread_mutex_lock(&sieve->lock);
        await_round(sieve, is_idle);
    }
    sieve->has_failed = !ok;
    if (!ok) sieve->failure = error;
    pthread_cond_broadcast(&sieve->has_room);
    pthread_mutex_unlock(&sieve->lock);
    return NULL;
}

static void free_sieve(wt_sieve *sieve)
{
    wt_writer_close(sieve->front, NULL, NULL);
    wt_entries_free(&sieve->waiting, sieve->spool);
    wt_map_free(&sieve->running);
    wt_keeper_free(&sieve->keeper);
    wt_hearing_close(sieve->hearing);
    wt_shelf_free(sieve->shelf);
    wt_spool_close(sieve->spool);
    free(sieve);
}

static bool start(wt_sieve *sieve, const char *path, wt_error *error)
{
    const wt_triggers *triggers = &sieve->capture->triggers;
    if (!(sieve->spool = wt_spool_open(path, error))) return false;
    sieve->shelf = wt_shelf_new(sieve->spool);
    sieve->front =
        wt_writer_divert(sieve->file, &(wt_diversion){sieve, take_record, find_launch, take_chunk});
    if (!sieve->shelf || !sieve->front) return wt_fail_memory(error);
    if (triggers->judge &&
        !(sieve->hearing = wt_hearing_open(sieve->capture, path, sieve->shelf, sieve->spool, error)))
        return false;
    wt_keeper_start(&sieve->keeper, triggers, sieve->file, sieve->shelf, sieve->spool);
    int cause = pthread_create(&sieve->thread, NULL, work, sieve);
    return !cause || wt_fail(error, "cannot start a thread: %s", strerror(cause));
}

wt_sieve *wt_sieve_open(const wt_capture *capture, wt_writer *file, const char *path, wt_pulse *pulse,
                        wt_error *error)
{
    wt_sieve *sieve = malloc(sizeof *sieve);
    if (sieve)
        *sieve = (wt_sieve){.capture = capture,
                            .pulse = pulse,
                            .file = file,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .has_room = PTHREAD_COND_INITIALIZER,
                            .is_needed = PTHREAD_COND_INITIALIZER};
    if (sieve ? start(sieve, path, error) : wt_fail_memory(error)) return sieve;
    if (sieve) free_sieve(sieve);
    wt_writer_close(file, NULL, NULL);
    return NULL;
}

wt_writer *wt_sieve_writer(wt_sieve *sieve)
{
    return sieve->front;
}

void wt_sieve_watch_code(void *sieve, uint32_t function, bool is_coming)
{
    wt_shelf_await_code(((wt_sieve *)sieve)->shelf, function, is_coming);
}

bool wt_sieve_has_stopped(wt_sieve *sieve)
{
    return sieve->has_stopped;
}

bool wt_sieve_close(wt_sieve *sieve, const wt_ending *ending, wt_sifting *result, wt_error *error)
{
    pthread_mutex_lock(&sieve->lock);
    sieve->is_closing = true;
    pthread_cond_signal(&sieve->is_needed);
    pthread_mutex_unlock(&sieve->lock);
    pthread_join(sieve->thread, NULL);

    /* After a failure, what was kept until then is still written, and left cut off. */
    bool ok = !sieve->has_failed || wt_fail(error, "%s", sieve->failure.message);
    ok &= wt_keeper_finish(&sieve->keeper, ok ? error : NULL);
    *result = sieve->keeper.result;
    /* How the program ended is no part of a recording that stopped before, even if it is known by now. */
    static const wt_ending unknown = {WT_ENDED_UNKNOWN, 0};
    if (ending && result->has_stopped) ending = &unknown;
    ok &= wt_writer_close(sieve->file, ok ? ending : NULL, ok ? error : NULL);
    free_sieve(sieve);
    return ok;
}

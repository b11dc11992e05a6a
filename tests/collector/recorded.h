/* Records the producer, and opens what came of it. */
#ifndef WT_TESTS_COLLECTOR_RECORDED_H
#define WT_TESTS_COLLECTOR_RECORDED_H

#include <stdlib.h>

#include "collector/supervisor.h"
#include "format/reader.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

#define PRODUCER (WT_BUILD_DIR "/tests/collector/producer")

typedef struct {
    wt_outcome outcome;
    const wt_recording *recording; /* the first */
    wt_reader *reader;             /* of its trace, if it has one */
    const wt_contents *contents;
} recorded;

/* What `capture` leaves at 0 gets a default. The result lives until the next call. */
static inline const recorded *record_arguments(wt_capture capture, const char *const *arguments)
{
    static recorded last;
    static uint64_t runs;
    wt_outcome_free(&last.outcome);
    wt_reader_close(last.reader);
    last = (recorded){0};
    setenv("WARPTRACE_NVDISASM", "/nonexistent", 1);
    if (!capture.output) capture.output = scratch_path("run.wtrace");
    if (!capture.channel_bytes) capture.channel_bytes = 4 << 20;
    capture.run_id = wt_hash_mix(wt_hash_text(0, capture.output), ++runs);
    wt_error error;
    if (!wt_supervise(&capture, (char *const *)arguments, &last.outcome, &error))
        fail_msg("%s", error.message);
    assert_true(last.outcome.recordings.count > 0);
    last.recording = last.outcome.recordings.items[0];
    if (last.recording->path) last.reader = wt_reader_open(last.recording->path, NULL);
    if (last.reader) last.contents = wt_reader_contents(last.reader);
    return &last;
}

#define record_with(capture, ...) record_arguments(capture, (const char *const[]){__VA_ARGS__, NULL})
#define record_scene(...) record_with((wt_capture){0}, PRODUCER, __VA_ARGS__)

/* The trace's host events of this kind that have all these flags; `last` may be NULL. */
static inline size_t count_host_events(const recorded *run, wt_host_kind kind, uint64_t flags,
                                       const wt_host_event **last)
{
    size_t count = 0;
    assert_non_null(run->contents);
    for (size_t i = 0; i < run->contents->host_event_count; i++) {
        const wt_host_event *event = &run->contents->host_events[i];
        if (event->kind != kind || (event->flags & flags) != flags) continue;
        if (last) *last = event;
        count++;
    }
    return count;
}

static inline const wt_host_event *only_host_event(const recorded *run, wt_host_kind kind, uint64_t flags)
{
    const wt_host_event *event = NULL;
    assert_int_equal(count_host_events(run, kind, flags, &event), 1);
    assert_non_null(event);
    return event;
}

static inline uint64_t count_records(const recorded *run, uint64_t launch)
{
    uint64_t count = 0;
    assert_non_null(run->contents);
    for (size_t i = 0; i < run->contents->chunk_count; i++)
        if (run->contents->chunks[i].launch == launch) count += run->contents->chunks[i].records;
    return count;
}

/* Recording succeeded, and lost nothing. */
static inline void assert_whole(const recorded *run)
{
    if (run->recording->has_failed) fail_msg("%s", run->recording->error.message);
    assert_non_null(run->contents);
    assert_null(run->contents->damage);
    assert_int_equal(count_host_events(run, WT_HOST_GAP, WT_GAP_LOST, NULL), 0);
}

#endif

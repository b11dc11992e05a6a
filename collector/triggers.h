/* Which of the recorded launches the user wants kept, and when the recording is to end. */
#ifndef WT_COLLECTOR_TRIGGERS_H
#define WT_COLLECTOR_TRIGGERS_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum { WT_MOST_HELD_LAUNCHES = 1000000, WT_TRIGGER_OPTIONS_BYTES = 320 };

/* What a judge says of one launch. */
typedef enum {
    WT_VERDICT_WHEN = 1 << 0,
    WT_VERDICT_STOP = 1 << 1,
    WT_VERDICT_BLIND = 1 << 2, /* a predicate needs lines or machine code that the launch lacks */
} wt_verdict_flag;

/* Adds to `verdicts`, which has a zeroed byte for each of the `count` launches in the trace at `path`. Each
 * recorded process has a thread of its own that calls it. */
typedef bool wt_judge(const void *context, const char *path, uint8_t *verdicts, size_t count,
                      wt_error *error);

/* A zeroed one keeps everything. */
typedef struct {
    wt_judge *judge; /* or NULL */
    const void *judge_context;
    bool keeps_only_matches; /* those with WT_VERDICT_WHEN, and the `before` launches before each */
    uint64_t before;
    uint64_t skip; /* so many WT_VERDICT_STOP are passed over */
    bool kills;
    uint64_t last, max_size_bytes;          /* 0: no limit */
    char options[WT_TRIGGER_OPTIONS_BYTES]; /* as typed, for the trace to say why it is partial */
} wt_triggers;

/* What they did to one process's trace. */
typedef struct {
    uint64_t kept_launches; /* but for those in which no warp was recorded */
    uint64_t blind_launches;
    uint64_t stop_matches;
    bool has_stopped;
    uint64_t stop_launch;
    bool is_too_large; /* the newest launch alone is past `max_size_bytes` */
} wt_sifting;

static inline bool wt_triggers_have_window(const wt_triggers *triggers)
{
    return triggers->last || triggers->max_size_bytes;
}

static inline bool wt_triggers_are_set(const wt_triggers *triggers)
{
    return triggers->judge || wt_triggers_have_window(triggers);
}

#endif

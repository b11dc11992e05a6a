/* The events of one block that two runs should share, held in memory so that they can be read thread by
 * thread.
 *
 * Left out is what the compiler or the scheduler decides: local memory, __syncwarp, failed waits, the
 * driver's memory, and all but a thread's first poll or atomic whose result it uses. */
#ifndef WT_ANALYZER_DIFF_LOG_H
#define WT_ANALYZER_DIFF_LOG_H

#include "analyzer/diff/pair.h"

/* What an event needs from its chunk. */
typedef struct {
    uint8_t type;            /* wt_value_type */
    bool observes;           /* a poll, or an atomic whose result is used */
    bool after_observation;  /* in its block */
    const wt_buffer *inside; /* the buffer of all lanes; or NULL, and then for a global access... */
    uint32_t buffers;        /* ...an index into the log's buffers, one for each active lane */
} wt_log_entry;

/* Starts zeroed. */
typedef struct {
    wt_batch batch;                 /* without runs; each event has the site of its own index */
    WT_ARRAY(wt_log_entry) entries; /* one for each event */
    WT_ARRAY(const wt_buffer *) buffers;
    uint32_t observers[WT_BLOCK_WARPS]; /* the lanes that have observed */
    bool observed;
    bool present;   /* the block has events in this run */
    bool truncated; /* later events did not fit */
} wt_log;

/* What one thread did. */
typedef struct {
    wt_action action;
    wt_name name; /* of an access */
    uint32_t epoch;
    bool after_observation;
} wt_step;

typedef WT_ARRAY(wt_step) wt_steps;

/* How much memory the event takes in a log, at most. */
uint64_t wt_log_cost(const wt_view *view, const wt_event *event);

/* Adds the run's events of the warps in `warps`, until the log takes about `most_bytes`. False if memory ran
 * out. */
bool wt_log_add(wt_log *log, const wt_view *view, const wt_run *run, uint32_t warps, uint64_t most_bytes);
void wt_log_free(wt_log *log);

/* Indexes into a log's events. */
typedef WT_ARRAY(uint32_t) wt_log_indexes;

/* These two replace what the array held, and return false if memory ran out. */
bool wt_log_warp(const wt_log *log, unsigned warp, wt_log_indexes *events);
bool wt_log_steps(const wt_pair *pair, wt_side side, const wt_log *log, const wt_log_indexes *events,
                  unsigned lane, wt_steps *steps);

/* True only if every lane's steps are the same; a quick test that may say no although they are. */
bool wt_logs_match(const wt_pair *pair, const wt_log logs[WT_SIDES], const wt_log_indexes events[WT_SIDES]);

#endif

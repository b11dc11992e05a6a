/* Follows one block's events and writes its log: it pairs arrivals with releases, copies with their waits,
 * and strong reads with the time by which they had ended. */
#ifndef WT_ANALYZER_ORDER_SCRIBE_H
#define WT_ANALYZER_ORDER_SCRIBE_H

#include "analyzer/order/log.h"

enum { WT_NAMED_BARRIERS = 16 };

typedef struct wt_scribe wt_scribe;

/* Where a warp may arrive at barriers without an event. */
typedef struct {
    uint32_t offset, barriers; /* a bit for each */
    uint32_t sure_from; /* from this offset on, control can't help getting there; else above `offset` */
} wt_unseen_arrival;

/* What the scribes of one strand have in common. The caller sets the first group of fields. */
typedef struct {
    bool is_global;  /* global memory is checked, warp by warp; else shared memory, lane by lane */
    bool with_flags; /* strong accesses are logged as synchronisation too */
    /* If set, it is given the log at each barrier of the whole block, and at the end. The log then starts
     * again, with just the copies that are still under way. */
    bool (*check_window)(void *context, const wt_step_log *log);
    void *context;

    const wt_launch *launch;
    WT_ARRAY(wt_unseen_arrival) arrivals;
    wt_step_log spare;
    bool lacks_times; /* some step that orders blocks has no time */
} wt_scribing;

/* False if memory ran out, here and below; or if check_window failed. */
bool wt_scribing_start(wt_scribing *scribing, const wt_trace *trace, const wt_launch *launch);
void wt_scribing_free(wt_scribing *scribing);

/* Whether the launch may pass a fence, without which strong accesses order nothing. */
bool wt_launch_may_fence(const wt_trace *trace, const wt_launch *launch);

typedef struct {
    uint32_t waiting[WT_BLOCK_WARPS];
    uint32_t arrived, expected;
    /* While the same warps wait in every round, a warp's Nth unseen arrival is not before the Nth round. */
    uint32_t rounds, first_waiters, sure_arrivals[WT_BLOCK_WARPS], most_arrivals;
    bool is_irregular;
} wt_open_barrier;

typedef struct {
    uint32_t exited, at_barrier;
    uint32_t at_syncwarp, syncwarp_lanes; /* those that wait, and those that they wait for */
    uint32_t observing, fence_due;
    uint32_t cluster_phase; /* a bit for each lane, which flips at each cluster barrier */
    uint32_t
        guessed_arrival; /* 1 + the index of the last WT_STEP_MAY_ARRIVE that its next event will settle */
    uint8_t fence_scope;
    const wt_origin *last;
    uint32_t last_lanes, last_load;
    struct wt_warp_reads *reads;
    struct wt_warp_copies *copies;
} wt_scribe_warp;

/* Starts zeroed. Only `log` is for the caller to read, or to take. */
struct wt_scribe {
    wt_step_log log;
    wt_scribing *scribing;
    uint64_t order; /* see wt_cluster_order */
    uint64_t cluster, rank;
    uint32_t tick, rounds, bulk_copies;
    bool has_copies;
    wt_open_barrier *barriers[WT_NAMED_BARRIERS];
    wt_scribe_warp warps[WT_BLOCK_WARPS];
};

/* Comes before its other calls; it may be repeated. */
void wt_scribe_start(wt_scribe *scribe, wt_scribing *scribing, uint64_t block);
/* Takes every event of the block, in order. An access is logged as one if `is_checked`. */
bool wt_scribe_follow(wt_scribe *scribe, const wt_batch *batch, const wt_event *event,
                      const wt_origin *origin, bool is_checked);
/* Has the log checked as it stands, and forgets it. */
bool wt_scribe_flush(wt_scribe *scribe);
/* Frees what the state, a wt_scribe, points to. */
void wt_scribe_free(void *state);

#endif

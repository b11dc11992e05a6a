/* A block's accesses and synchronisation, boiled down to the few kinds of step that a replay knows. */
#ifndef WT_ANALYZER_ORDER_LOG_H
#define WT_ANALYZER_ORDER_LOG_H

#include "analyzer/order/origin.h"

/* Besides its warps, a block has agents for the copies that they start. */
enum {
    WT_COPY_AGENTS = WT_BLOCK_WARPS,          /* + the warp: cp.async */
    WT_BULK_READ_AGENTS = 2 * WT_BLOCK_WARPS, /* + the warp: bulk copies that end at a wait */
    WT_MBARRIER_AGENTS = 3 * WT_BLOCK_WARPS,  /* + the mbarrier's address: those that end at an mbarrier */
};

typedef enum {
    WT_STEP_ACCESS,     /* may race */
    WT_STEP_PUBLISH,    /* a strong write: passes on what the lanes have fenced */
    WT_STEP_OBSERVE,    /* a strong read has ended: the lanes see what was published there */
    WT_STEP_FENCE,      /* `address` is its wt_scope */
    WT_STEP_JOIN_LANES, /* the lanes learn of each other */
    WT_STEP_JOIN_BLOCK, /* all threads do */
    WT_STEP_SIGNAL,     /* the lanes pass all that they know to the object named by `address` */
    WT_STEP_WAIT,       /* and learn all that it was passed */
    WT_STEP_COPIED,     /* the lanes learn that their agent's copies below `tick` are done */
    WT_STEP_WILL_COPY,  /* the object learns that */
    WT_STEP_MAY_ARRIVE, /* a signal, to each barrier with a bit in `address`, that the recording can't see */
    WT_STEP_WAIT_BLIND, /* a wait for those signals, at the barrier whose number is `address` */
} wt_action;

typedef struct {
    uint64_t address; /* of an access: as in wt_event, but a shared one is in WT_CLUSTER space */
    uint64_t time_ns; /* 0, or when it was recorded */
    const wt_origin *origin;
    uint32_t mask, list, values; /* of a guessed arrival, `list` links to the one before */
    int32_t lane_stride, row_stride;
    uint32_t agent, tick; /* who did it, and when by that agent's count */
    uint32_t last_load;   /* of an access: a hash of what its warp loaded last, or 0 */
    uint8_t row_shift, warp;
    uint8_t action; /* wt_action */
    bool is_sparse; /* as in wt_event */
} wt_step;

/* Starts zeroed. */
typedef struct {
    uint64_t block;
    WT_ARRAY(wt_step) steps;
    WT_ARRAY(uint64_t) addresses;
    WT_ARRAY(uint8_t) values; /* of stores only */
} wt_step_log;

/* `lane` must be in the step's mask. */
static inline uint64_t wt_step_address(const wt_step_log *log, const wt_step *step, unsigned lane)
{
    if (step->list != WT_NONE) return log->addresses.items[step->list + wt_lane_rank(step->mask, lane)];
    int64_t row = lane >> step->row_shift, column = lane & ((1U << step->row_shift) - 1);
    return step->address + (uint64_t)(row * step->row_stride + column * step->lane_stride);
}

/* NULL if it was not recorded. */
static inline const uint8_t *wt_step_value(const wt_step_log *log, const wt_step *step, unsigned lane)
{
    if (step->values == WT_NONE) return NULL;
    size_t size_bytes = step->origin->site.size_bytes;
    const uint8_t *bytes = log->values.items + step->values + size_bytes * wt_lane_rank(step->mask, lane);
    return step->is_sparse && wt_is_left_out(bytes, size_bytes) ? NULL : bytes;
}

/* These return the new step, which lives until the next is added; NULL if memory ran out. */

/* The event's lanes and addresses, each plus `shift`. The rest is for the caller to fill in. */
wt_step *wt_step_log_add_event(wt_step_log *log, const wt_batch *batch, const wt_event *event,
                               const wt_origin *origin, uint64_t shift);
/* A step of another log, for `lanes` of its mask, without its values. */
wt_step *wt_step_log_add_copy(wt_step_log *log, const wt_step_log *from, const wt_step *step, uint32_t lanes);

/* Empties it and keeps its memory. */
void wt_step_log_clear(wt_step_log *log);
void wt_step_log_free(wt_step_log *log);
size_t wt_step_log_bytes(const wt_step_log *log);

/* A hash of all that decides which of its accesses race, apart from values and the order of its warps. 0 if
 * that order matters, as it does where warps wait for each other. */
uint64_t wt_step_log_pattern(const wt_step_log *log);
/* A hash of all that decides the verdicts too, given the log's pattern. 0 if that is 0, if the log has
 * values, or if its stores follow too many different loads. */
uint64_t wt_step_log_case(const wt_step_log *log, uint64_t pattern);

#endif

/* What the files of the scribe share. Functions return false if memory ran out. */
#ifndef WT_ANALYZER_ORDER_SCRIBE_PARTS_H
#define WT_ANALYZER_ORDER_SCRIBE_PARTS_H

#include "analyzer/order/scribe.h"

typedef enum {
    WT_OBJECT_BARRIER = 1,
    WT_OBJECT_EARLY_ARRIVALS,
    WT_OBJECT_MBARRIER,
    WT_OBJECT_CLUSTER
} wt_object_kind;

static inline uint64_t wt_object_name(wt_object_kind kind, uint64_t owner, uint64_t number)
{
    return wt_hash_mix(wt_hash_mix(kind, owner << 2), number);
}

static inline uint64_t wt_mbarrier_name(const wt_scribe *scribe, uint64_t address)
{
    return wt_object_name(WT_OBJECT_MBARRIER, scribe->cluster, (uint32_t)address);
}

/* Adds a step that is no access. Without an agent of copies, it is its warp's, at the present tick. */
bool wt_scribe_note(wt_scribe *scribe, wt_step step);
/* The same, for a step that orders the blocks of a cluster. */
bool wt_scribe_note_timed(wt_scribe *scribe, wt_step step, const wt_event *event);
/* Logs an access as its warp's. NULL if memory ran out. */
wt_step *wt_scribe_access(wt_scribe *scribe, const wt_batch *batch, const wt_event *event,
                          const wt_origin *origin, uint64_t shift);
/* All threads of the block have met. */
bool wt_scribe_meet(wt_scribe *scribe);

/* barriers.c */
bool wt_find_unseen_arrivals(wt_scribing *scribing, const wt_code *code);
bool wt_scribe_arrive(wt_scribe *scribe, const wt_event *event);
/* The event shows that its lanes have got past their barriers, and what unseen arrivals lay on the way. */
bool wt_scribe_pass_barriers(wt_scribe *scribe, const wt_event *event, const wt_origin *origin);

/* copies.c */
bool wt_scribe_copy(wt_scribe *scribe, const wt_batch *batch, const wt_event *event, const wt_origin *origin,
                    uint64_t shift);
bool wt_scribe_commit(wt_scribe *scribe, const wt_event *event);
bool wt_scribe_await_copies(wt_scribe *scribe, const wt_event *event);
bool wt_scribe_arrive_after_copies(wt_scribe *scribe, const wt_event *event, uint64_t object);
/* Adds to `next` the copies of the scribe's log that nothing has waited for. */
bool wt_scribe_carry_copies(const wt_scribe *scribe, wt_step_log *next);

#endif

/* Decides whether two overlapping accesses that nothing orders are a race, and of what sort. */
#ifndef WT_ANALYZER_ORDER_VERDICT_H
#define WT_ANALYZER_ORDER_VERDICT_H

#include "analyzer/order/shadow.h"

typedef struct {
    const wt_step_log *log;
    const wt_step *step;
    unsigned lane;
    wt_use use;
} wt_party;

typedef struct {
    wt_party first, second;
    bool is_seen, is_heard; /* the second has the first in that clock */
    bool was_cached;        /* a plain read of the word came before the first */
} wt_conflict;

typedef struct {
    wt_race_reason reason;
    wt_habit habit; /* of the write among them, or 0 */
    bool used_values;
} wt_verdict;

wt_verdict wt_judge(const wt_conflict *conflict);

/* Whether the instruction is a volatile store of the user's own, which may hold data as well as a flag. */
static inline bool wt_is_volatile_store(const wt_origin *origin)
{
    return origin->site.kind == WT_STORE && origin->use == WT_STRONG_WRITE && origin->is_users;
}

#endif

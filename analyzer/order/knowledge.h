/* Carries out the synchronising steps of a replay: who learns what from whom. It belongs to one thread. */
#ifndef WT_ANALYZER_ORDER_KNOWLEDGE_H
#define WT_ANALYZER_ORDER_KNOWLEDGE_H

#include "analyzer/order/shadow.h"

/* Lanes of a warp that know the same. */
typedef struct {
    uint32_t lanes;
    wt_knowledge knowledge;
} wt_lane_group;

/* Starts zeroed, but for `clocks`. */
typedef struct {
    wt_clocks *clocks;
    const wt_replaying *replaying;
    unsigned block_warps, group_room;
    WT_ARRAY(wt_lane_group) groups; /* `group_room` for each warp of each block */
    WT_ARRAY(uint8_t) group_counts;
    WT_ARRAY(uint32_t) met_at; /* by block */
    wt_map object_numbers;
    WT_ARRAY(wt_knowledge) objects;
} wt_minds;

/* These return false if memory ran out. */

/* Makes every lane know nothing. */
bool wt_minds_reset(wt_minds *minds, const wt_replaying *replaying, unsigned block_warps);
/* Announces a WT_STEP_OBSERVE, before any step is taken: nothing is published where nobody looks. */
bool wt_minds_expect_observer(wt_minds *minds, uint32_t block, const wt_step *step);
/* Takes a step that is no access. */
bool wt_minds_take(wt_minds *minds, uint32_t block, const wt_step *step);

/* The groups that a warp's lanes fall into. */
wt_lane_group *wt_minds_groups(const wt_minds *minds, uint32_t block, unsigned warp, unsigned *count);
/* Leaves `clocks` alone. */
void wt_minds_free(wt_minds *minds);

#endif

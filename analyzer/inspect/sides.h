/* The two accesses of a race's example, each among the other events of its thread. */
#ifndef WT_ANALYZER_INSPECT_SIDES_H
#define WT_ANALYZER_INSPECT_SIDES_H

#include "analyzer/inspect/walk.h"

/* Starts zeroed. */
typedef struct {
    /* Of the finding's `sides`. The goal is the access; the walk of a host's call is empty. */
    wt_walk walks[2];
    bool in_one_block;
    uint32_t barriers_between; /* of the whole block, if both accesses were found in one */
} wt_sides;

/* The finding must have two sides. Where a loop makes the accesses again and again, a pair between the same
 * barriers is preferred. Free the sides also after a failure. */
bool wt_sides_read(wt_sides *sides, const wt_trace *trace, const wt_finding *finding, wt_error *error);
void wt_sides_free(wt_sides *sides);

/* Whether a step of the side's warp is its access, or one just like it. */
bool wt_side_is_step(const wt_finding_side *side, const wt_walk_step *step);

#endif

/* Narrows a launch's global memory down to the bytes that may race, so that only those need a replay.
 *
 * A first look, cheap enough for every launch, finds the suspects: bytes that are written twice, or written
 * and perhaps read. A second keeps those that different blocks touch, or different warps between two
 * barriers, or the lanes of one store. Functions without a wt_error return false if memory ran out. */
#ifndef WT_ANALYZER_ORDER_CONTEST_H
#define WT_ANALYZER_ORDER_CONTEST_H

#include "analyzer/checks/check.h"
#include "analyzer/order/footprint.h"
#include "analyzer/order/races.h"

/* Of a strand, or of a launch. Starts zeroed. */
typedef struct {
    wt_footprint writes;
    wt_bytes suspects;
    WT_ARRAY(wt_span) reads; /* bounds, for each instruction */
    wt_map read_numbers;
    uint64_t observing_lanes;
    wt_origins origins;
} wt_first_look;

/* The view needs its outline. */
bool wt_first_look_visit(wt_first_look *look, const wt_view *view);
bool wt_first_look_merge(wt_first_look *look, const wt_first_look *from);
/* Completes `suspects`, after the last merge. */
bool wt_first_look_finish(wt_first_look *look);
/* Leaves it empty, and usable. */
void wt_first_look_free(wt_first_look *look);

/* Scans the launch, and adds to `contested`; and to `races` those within warps (see lanes.h). */
bool wt_second_look(const wt_checking *checking, const wt_launch *launch, const wt_bytes *suspects,
                    wt_bytes *contested, wt_races *races, wt_error *error);

/* Whether lanes of a plain store may overwrite each other's values. The spans are wt_access_spans'. */
bool wt_lanes_collide(const wt_event *event, const wt_origin *origin, const wt_span *spans, unsigned count);

/* A strong access that can still be part of a finding counts as a plain one here. */
wt_use wt_contesting_use(const wt_origin *origin);

#endif

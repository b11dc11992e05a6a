/* Races between the lanes of one warp in global memory, which a replay leaves out: it follows whole warps.
 *
 * Only a write against a read is looked for, both plain and of the user's own code, among the warp's last few
 * accesses since it did anything that might synchronise. */
#ifndef WT_ANALYZER_ORDER_LANES_H
#define WT_ANALYZER_ORDER_LANES_H

#include "analyzer/order/races.h"

/* A warp's recent accesses. Starts as NULL; free() frees it. */
typedef struct wt_lane_window wt_lane_window;

/* Takes every event of the warp, in order, before wt_lanes_access does. */
void wt_lanes_follow(wt_lane_window *window, const wt_origin *origin);
/* Takes the global accesses that may race. The origin must outlive the window. False if memory ran out. */
bool wt_lanes_access(wt_lane_window **window, const wt_view *view, uint64_t block, const wt_event *event,
                     const wt_origin *origin, wt_races *races);

#endif

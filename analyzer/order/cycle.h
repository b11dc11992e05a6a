/* Tells whether a sequence of hashes has ended in a cycle, however long, in constant memory. */
#ifndef WT_ANALYZER_ORDER_CYCLE_H
#define WT_ANALYZER_ORDER_CYCLE_H

#include <stdint.h>

/* Starts zeroed. A lap runs from one sight of the anchor to the next, so the cycle needs an item that occurs
 * once in it. */
typedef struct {
    uint64_t anchor, patience; /* an anchor that stays away for so many items is replaced */
    uint64_t lap_hash, lap_items, last_lap_hash, last_lap_items;
    uint64_t laps; /* equal ones in a row, up to the last that was finished */
} wt_cycle;

void wt_cycle_follow(wt_cycle *cycle, uint64_t hash);
/* How many items its finished laps have; 0 if they are too few to call it a cycle. */
uint64_t wt_cycle_items(const wt_cycle *cycle);

#endif

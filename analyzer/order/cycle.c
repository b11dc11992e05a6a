#include "analyzer/order/cycle.h"

#include "base/map.h"

enum { FEWEST_LAPS = 4 };

/* Brent's method: patience doubles until it spans the cycle. */
void wt_cycle_follow(wt_cycle *cycle, uint64_t hash)
{
    cycle->lap_hash = wt_hash_mix(cycle->lap_hash, hash);
    cycle->lap_items++;
    if (hash == cycle->anchor && (!cycle->laps || cycle->lap_hash == cycle->last_lap_hash)) {
        cycle->laps++;
        cycle->last_lap_hash = cycle->lap_hash;
        cycle->last_lap_items = cycle->lap_items;
        cycle->lap_hash = cycle->lap_items = 0;
    } else if (hash != cycle->anchor &&
               cycle->lap_items > (cycle->laps ? cycle->last_lap_items : cycle->patience)) {
        *cycle = (wt_cycle){hash, .patience = cycle->laps ? cycle->patience : 2 * cycle->patience + 1};
    }
}

uint64_t wt_cycle_items(const wt_cycle *cycle)
{
    return cycle->laps < FEWEST_LAPS ? 0 : cycle->laps * cycle->last_lap_items;
}

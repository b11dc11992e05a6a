#include "analyzer/speed/hot_spots.h"

#include <stdlib.h>

/* A prime, so that counters at any power-of-two stride get slots of their own. */
enum { SLOTS = 1031 };

bool wt_hot_spots_add(wt_hot_spots *spots, wt_hot_spot spot)
{
    if (!spots->slots) spots->slots = calloc(SLOTS, sizeof *spots->slots);
    if (!spots->slots) return false;
    wt_hot_spot *slot = &spots->slots[spot.address % SLOTS];
    if (slot->updates && slot->address == spot.address) {
        slot->updates += spot.updates;
    } else if (slot->updates >= spot.updates) {
        slot->updates -= spot.updates;
    } else {
        spot.updates -= slot->updates;
        *slot = spot;
    }
    return true;
}

bool wt_hot_spots_add_all(wt_hot_spots *spots, const wt_hot_spots *other)
{
    for (size_t i = 0; other->slots && i < SLOTS; i++)
        if (other->slots[i].updates && !wt_hot_spots_add(spots, other->slots[i])) return false;
    return true;
}

wt_hot_spot wt_hottest_spot(const wt_hot_spots *spots)
{
    wt_hot_spot best = {0};
    for (size_t i = 0; spots->slots && i < SLOTS; i++) {
        const wt_hot_spot *slot = &spots->slots[i];
        if (slot->updates > best.updates || (slot->updates == best.updates && slot->address < best.address))
            best = *slot;
    }
    return best;
}

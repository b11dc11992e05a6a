/* The addresses that atomics update most often, in fixed memory. Two that share a slot cancel each other's
 * updates, so a count is never too high, and is exact where there are few addresses. */
#ifndef WT_ANALYZER_SPEED_HOT_SPOTS_H
#define WT_ANALYZER_SPEED_HOT_SPOTS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t address, updates;
    uint64_t instruction; /* the key of the first that was counted */
} wt_hot_spot;

/* Starts zeroed; free(slots) releases it. */
typedef struct {
    wt_hot_spot *slots;
} wt_hot_spots;

/* These two return false if memory ran out. */
bool wt_hot_spots_add(wt_hot_spots *spots, wt_hot_spot spot);
bool wt_hot_spots_add_all(wt_hot_spots *spots, const wt_hot_spots *other);
/* The lowest address among equals; all zero if there is none. */
wt_hot_spot wt_hottest_spot(const wt_hot_spots *spots);

#endif

/* A trace's NVTX ranges and tests, as a tree. */
#ifndef WT_ANALYZER_MODEL_RANGES_H
#define WT_ANALYZER_MODEL_RANGES_H

#include "analyzer/model/trace.h"
#include "base/map.h"

/* Starts zeroed. */
typedef struct {
    wt_range *items;
    size_t count;
    wt_map by_id;
} wt_ranges;

/* False if memory runs out. The ranges point into `contents`. */
bool wt_ranges_read(wt_ranges *ranges, const wt_contents *contents);
void wt_ranges_free(wt_ranges *ranges);

/* NULL for an id that no range has. */
const wt_range *wt_ranges_find(const wt_ranges *ranges, uint64_t id);

#endif

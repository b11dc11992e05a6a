/* What a launch's accesses cost, by instruction. Polls are left out: their number depends on the recording.
 */
#ifndef WT_ANALYZER_SPEED_MEASURE_H
#define WT_ANALYZER_SPEED_MEASURE_H

#include "analyzer/model/view.h"
#include "analyzer/speed/hot_spots.h"
#include "analyzer/speed/request.h"
#include "base/map.h"

/* What an instruction's steps stand for. */
typedef enum {
    WT_COST_FIXED,         /* no layout changes them, or the rules are not known */
    WT_COST_SECTORS,       /* a global load or store */
    WT_COST_PASSES,        /* a shared load or store */
    WT_COST_SHARED_UPDATE, /* a shared atomic: the most lanes on one address */
    WT_COST_GLOBAL_UPDATE, /* a global atomic: that, or its sectors if they are more */
} wt_cost_rule;

/* Sums over requests, each of which is one access of one warp. */
typedef struct {
    uint64_t requests, steps, ideal_steps;
    uint64_t active_lanes, lanes; /* `lanes` are those that the warps have */
    uint64_t idle_lanes;          /* where at least half had been idle for a while */
} wt_costs;

void wt_costs_add(wt_costs *sum, const wt_costs *part);

typedef struct {
    wt_site site;
    wt_cost_rule rule;
    wt_costs costs;
    /* Its first request of those with the most steps. */
    uint32_t worst_steps;
    uint64_t worst_address;
    int64_t worst_stride; /* between the lanes of a row; 0 if they have none */
} wt_measured;

/* Starts zeroed. */
typedef struct {
    WT_ARRAY(wt_measured) instructions;
    wt_map index; /* key -> index + 1 */
    wt_costs total;
    wt_hot_spots hot_spots; /* of WT_COST_GLOBAL_UPDATE */
} wt_measures;

/* These two return false if memory ran out. The view needs its outline. */
bool wt_measure(wt_measures *measures, const wt_view *view);
bool wt_measures_add(wt_measures *measures, const wt_measures *other);
/* The instruction that a hot spot names; it must be one of these measures' with updates. */
const wt_measured *wt_measured_at(const wt_measures *measures, const wt_hot_spot *spot);
/* Leaves it empty, and usable. */
void wt_measures_free(wt_measures *measures);

#endif

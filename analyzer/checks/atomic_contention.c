/* Atomics that queue for one address: a launch's in global memory, and a warp's in shared memory. */
#include "analyzer/speed/speed.h"

enum {
    LEAST_UPDATES = 1024,
    LEAST_PER_GROUP = 2, /* one update for each warp or block is the cure, not the fault */
    LEAST_SHARED_LANES = 8,
    MOST_SMS = 1024,
};

static void describe_global(const wt_judging *judging, const wt_hot_spot *spot, wt_finding *finding)
{
    wt_finding_say(finding, "%s atomic updates queue for one address", wt_thousands(spot->updates).text);
    const wt_buffer *buffer =
        wt_live_buffer_at(judging->checking->trace, spot->address, judging->launch->position);
    if (buffer)
        wt_finding_detail(finding, "address", "byte %s of %s",
                          wt_thousands(spot->address - buffer->address).text,
                          wt_buffer_label(judging->launch, buffer).text);
    wt_finding_detail(
        finding, "updates", "%s from each block; combine them in the warp or block first",
        wt_average_label(spot->updates, judging->launch->end_block - judging->launch->first_block).text);
}

static bool judge_global(const wt_judging *judging)
{
    const wt_trace *trace = judging->checking->trace;
    const wt_launch *launch = judging->launch;
    wt_hot_spot spot = wt_hottest_spot(&judging->measures->hot_spots);
    uint64_t blocks = launch->end_block - launch->first_block;
    if (!launch->gpu || spot.updates < LEAST_UPDATES || spot.updates / LEAST_PER_GROUP < blocks) return true;
    const wt_measured *measured = wt_measured_at(judging->measures, &spot);
    if (measured->costs.active_lanes / LEAST_PER_GROUP / launch->block_warps < blocks) return true;
    /* One address takes one update at a time, in which every SM could have made a step. */
    double waste = (double)spot.updates * (double)WT_MIN(launch->gpu->gpu.sm_count, MOST_SMS);
    wt_place place = wt_place_at(trace, measured->site.function, measured->site.offset);
    if (!wt_is_real_share(waste, judging->measures->total.steps) ||
        wt_place_is_in_library(trace, launch, &place))
        return true;
    wt_finding *finding = wt_note_waste(judging, WT_FINDING_ATOMIC_CONTENTION, &place, NULL, waste);
    if (finding && !finding->message) describe_global(judging, &spot, finding);
    return finding;
}

static double shared_waste(const wt_measured *measured)
{
    const wt_costs *costs = &measured->costs;
    bool is_bad =
        measured->rule == WT_COST_SHARED_UPDATE && costs->steps >= LEAST_SHARED_LANES * costs->requests;
    return is_bad ? (double)(costs->steps - costs->requests) : 0;
}

static void describe_shared(const wt_judging *judging, const wt_wasteful_line *line, wt_finding *finding)
{
    (void)judging;
    wt_finding_say(finding, "%s lanes of a warp queue to update one shared address",
                   wt_average_label(line->costs.steps, line->costs.requests).text);
    wt_finding_detail(finding, "updates", "go one at a time; combine them in the warp first");
}

bool wt_judge_atomic_contention(const wt_judging *judging)
{
    return judge_global(judging) &&
           wt_judge_lines(judging, &(wt_line_judge){WT_FINDING_ATOMIC_CONTENTION, .waste = shared_waste,
                                                    .describe = describe_shared});
}

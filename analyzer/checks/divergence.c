/* Lines that warps run again and again with most of their lanes idle. Only accesses show a warp's lanes. */
#include "analyzer/speed/speed.h"

/* In requests of a whole warp. */
static double waste(const wt_measured *measured)
{
    const wt_costs *costs = &measured->costs;
    if (!costs->idle_lanes || 2 * costs->active_lanes > costs->lanes) return 0;
    return (double)costs->idle_lanes / (double)costs->lanes * (double)costs->requests;
}

static void describe(const wt_judging *judging, const wt_wasteful_line *line, wt_finding *finding)
{
    (void)judging;
    wt_finding_say(finding, "warps run this line with %s of %s lanes active on average",
                   wt_average_label(line->costs.active_lanes, line->costs.requests).text,
                   wt_average_label(line->costs.lanes, line->costs.requests).text);
    wt_finding_detail(
        finding, "lanes",
        "idle while others branch or loop on; give a warp's threads the same path and amount of work");
}

bool wt_judge_divergence(const wt_judging *judging)
{
    return wt_judge_lines(judging,
                          &(wt_line_judge){WT_FINDING_DIVERGENCE, .in_requests = true,
                                           .takes_whole_lines = true, .waste = waste, .describe = describe});
}

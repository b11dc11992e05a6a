/* Global loads and stores that touch many more sectors than their bytes would fill. */
#include <stdlib.h>

#include "analyzer/speed/speed.h"

/* A few rows or a misaligned start cost a sector or two more, and are no cause for a note. */
enum { LEAST_FACTOR = 2, LEAST_SPARE_SECTORS = 4 };

static double waste(const wt_measured *measured)
{
    const wt_costs *costs = &measured->costs;
    uint64_t spare = costs->steps - costs->ideal_steps;
    bool is_bad = measured->rule == WT_COST_SECTORS && costs->steps >= LEAST_FACTOR * costs->ideal_steps &&
                  spare >= LEAST_SPARE_SECTORS * costs->requests;
    return is_bad ? (double)spare : 0;
}

static void describe(const wt_judging *judging, const wt_wasteful_line *line, wt_finding *finding)
{
    const wt_measured *worst = line->worst;
    wt_finding_say(finding, "%s touch %s sectors a request (%s would do)", wt_line_accesses(line),
                   wt_average_label(line->costs.steps, line->costs.requests).text,
                   wt_average_label(line->costs.ideal_steps, line->costs.requests).text);
    const wt_buffer *buffer =
        wt_live_buffer_at(judging->checking->trace, worst->worst_address, judging->launch->position);
    wt_label where =
        wt_phrase("%s%s", buffer ? " in " : "", buffer ? wt_buffer_label(judging->launch, buffer).text : "");
    uint64_t stride = (uint64_t)llabs(worst->worst_stride);
    if (stride > worst->site.size_bytes)
        wt_finding_detail(finding, "lanes",
                          "are %s apart%s, and use %u each; let neighbours take neighbouring elements",
                          wt_counted(stride, "byte").text, where.text, worst->site.size_bytes);
    else
        wt_finding_detail(finding, "lanes",
                          "are scattered%s; order the data or the work so that neighbours stay close",
                          where.text);
}

bool wt_judge_uncoalesced(const wt_judging *judging)
{
    return wt_judge_lines(judging,
                          &(wt_line_judge){WT_FINDING_UNCOALESCED, .waste = waste, .describe = describe});
}

/* Shared loads and stores whose lanes want different words of one bank. */
#include <stdlib.h>

#include "analyzer/speed/speed.h"

enum { LEAST_WAYS = 2 };

static double waste(const wt_measured *measured)
{
    const wt_costs *costs = &measured->costs;
    bool is_bad = measured->rule == WT_COST_PASSES && costs->steps >= LEAST_WAYS * costs->ideal_steps;
    return is_bad ? (double)(costs->steps - costs->ideal_steps) : 0;
}

static void describe(const wt_judging *judging, const wt_wasteful_line *line, wt_finding *finding)
{
    (void)judging;
    const wt_site *site = &line->worst->site;
    wt_finding_say(finding, "shared %s have %s-way bank conflicts", wt_line_accesses(line),
                   wt_average_label(line->costs.steps, line->costs.ideal_steps).text);
    uint64_t stride = (uint64_t)llabs(line->worst->worst_stride);
    uint32_t unit_bytes = WT_MAX(site->size_bytes, WT_BANK_BYTES);
    /* An odd number of units apart, lanes meet every bank in turn. */
    if (stride && stride % (2 * unit_bytes) == 0)
        wt_finding_detail(finding, site->flags & WT_MATRIX ? "rows" : "lanes",
                          "are %s apart; padded to %s, they would fall in different banks",
                          wt_counted(stride, "byte").text, wt_thousands(stride + unit_bytes).text);
    else
        wt_finding_detail(finding, "lanes",
                          "meet in banks that repeat every %d bytes; pad or swizzle the array",
                          WT_PASS_BYTES);
}

bool wt_judge_bank_conflict(const wt_judging *judging)
{
    return wt_judge_lines(judging,
                          &(wt_line_judge){WT_FINDING_BANK_CONFLICT, .waste = waste, .describe = describe});
}

/* Words that the checks about synchronisation share. */
#ifndef WT_ANALYZER_ORDER_PHRASES_H
#define WT_ANALYZER_ORDER_PHRASES_H

#include "analyzer/model/finding.h"
#include "analyzer/model/words.h"

/* "read", "write", "atomic" or "copy" */
const char *wt_access_noun(const wt_site *site);
/* "scale.cu:31    out[i] = in[i] * k;", or without the text where the trace lacks it. */
wt_label wt_place_with_text(const wt_place *place);
/* Shows the other side of a race, unless that is on the finding's own line. */
void wt_detail_other(wt_finding *finding, const char *noun, const wt_place *place);
/* Says that `what` was not checked in those launches, if there are any: "WHAT in LAUNCHES, WHY". */
void wt_launches_not_checked(wt_findings *findings, const wt_launch_count *launches, const char *what,
                             const char *why);

#endif

/* What each kind of finding means, for readers who meet it away from the manual. */
#ifndef WT_ANALYZER_REPORT_KIND_HELP_H
#define WT_ANALYZER_REPORT_KIND_HELP_H

#include "analyzer/model/finding.h"

/* Code in the sentences is between backticks. */
typedef struct {
    wt_severity severity; /* the usual one */
    const char *title, *meaning, *fix;
} wt_kind_help;

const wt_kind_help *wt_help_for(wt_finding_kind kind);

#endif

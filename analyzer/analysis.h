/* From a trace to its ranked findings: checks, rules, folding, numbering and explanations, in that order. */
#ifndef WT_ANALYZER_ANALYSIS_H
#define WT_ANALYZER_ANALYSIS_H

#include "analyzer/model/finding.h"
#include "analyzer/model/selection.h"

struct wt_rules;

/* A zeroed one runs every check on all cores. Ids depend on the trace, `kinds` and `rules` alone. */
typedef struct {
    wt_kinds kinds;               /* 0 for all */
    const struct wt_rules *rules; /* or NULL */
    unsigned threads;
    bool explain;       /* look for what each finding's threads have in common */
    wt_selection shown; /* findings outside it need no explanation */
} wt_analysis_options;

/* Fills zeroed `findings`, which the caller frees, also after a failure. */
bool wt_analyze(const wt_trace *trace, const wt_analysis_options *options, wt_findings *findings,
                wt_error *error);

/* Whether it occurs in a selected launch. One about the host alone is only in the whole selection. */
bool wt_finding_is_selected(const wt_finding *finding, const wt_trace *trace, const wt_selection *selection);

#endif

/* What some threads have in common: the shortest predicate that separates them from the rest of their launch.
 * docs/predicates.md says what is tried. The work is bounded, and the result is the same on any machine. */
#ifndef WT_ANALYZER_EXPLAIN_EXPLAIN_H
#define WT_ANALYZER_EXPLAIN_EXPLAIN_H

#include "analyzer/model/finding.h"
#include "analyzer/model/selection.h"

typedef struct {
    const wt_trace *trace;
    uint64_t launch;
    const wt_threads *threads; /* sealed */
    unsigned workers;          /* 0 for all cores */
    /* The instruction at fault, or NULL. What it loaded is the fault's effect, so it explains nothing. */
    const wt_place *fault;
} wt_explain_request;

/* Fills a zeroed explanation, whose strings the caller frees, also after a failure. `misses` and `extra` come
 * from evaluating the predicate for every thread of the launch. The predicate is NULL if nothing tells these
 * threads from the others. It never holds bytes of the trace, so it is safe to print. */
bool wt_explain(const wt_explain_request *request, wt_finding_explanation *explanation, wt_error *error);

/* Explains the first occurrence of each selected finding, in their order, until a fixed amount of work is
 * spent. A finding gets no explanation that is more wrong than right. */
bool wt_explain_findings(const wt_trace *trace, wt_findings *findings, const wt_selection *shown,
                         unsigned workers, wt_error *error);

void wt_explanation_free(wt_finding_explanation *explanation);

static inline bool wt_explanation_is_exact(const wt_finding_explanation *explanation)
{
    return explanation->predicate && explanation->misses == 0 && explanation->extra == 0;
}

#endif

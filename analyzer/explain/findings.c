/* Which findings of a report are explained. */
#include <string.h>

#include "analyzer/explain/formula.h"
#include "analyzer/explain/sample.h"

/* Each explanation reads its launch a few times. A note's is worth less, and the first finding always gets
 * one. */
enum { MOST_EXPLAINED = 32, MOST_RECORDS = 100000000, MOST_RECORDS_FOR_A_NOTE = 200000 };

enum { HANDFUL = 32 };
static const double worst_misfit = 0.34;

/* Alternatives can be made to fit most of any handful of threads. */
static bool is_worth_telling(const wt_finding_explanation *explanation, uint64_t chosen)
{
    if (!explanation->predicate || wt_explanation_is_exact(explanation)) return true;
    return (chosen > HANDFUL || !strstr(explanation->predicate, "||")) &&
           wt_misfit((double)chosen, (double)explanation->misses, (double)explanation->extra) <= worst_misfit;
}

static bool is_shown(const wt_trace *trace, const wt_finding *finding, const wt_selection *shown)
{
    for (size_t i = 0; i < finding->occurrences.count; i++)
        if (wt_selection_has(shown, wt_trace_launch(trace, finding->occurrences.items[i].launch)))
            return true;
    return false;
}

bool wt_explain_findings(const wt_trace *trace, wt_findings *findings, const wt_selection *shown,
                         unsigned workers, wt_error *error)
{
    uint64_t records_read = 0;
    for (size_t i = 0, explained = 0;
         i < findings->list.count && explained < MOST_EXPLAINED && records_read < MOST_RECORDS; i++) {
        wt_finding *finding = findings->list.items[i];
        if (!is_shown(trace, finding, shown) || finding->occurrences.items[0].threads.count == 0) continue;
        const wt_occurrence *first = &finding->occurrences.items[0];
        uint64_t records = wt_launch_records(trace, wt_trace_launch(trace, first->launch));
        if (finding->severity == WT_NOTE && records > MOST_RECORDS_FOR_A_NOTE) continue;
        records_read += records;
        explained++;

        wt_finding_explanation *explanation = &finding->explanation;
        wt_explain_request request = {trace, first->launch, &first->threads, workers, &finding->place};
        if (!wt_explain(&request, explanation, error)) return false;
        if (!is_worth_telling(explanation, wt_threads_count(&first->threads)))
            wt_explanation_free(explanation);
    }
    return true;
}

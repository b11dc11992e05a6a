#include "analyzer/inspect/matches.h"

typedef struct {
    wt_match_counts *counts;
    const wt_findings *findings;
} counting;

static bool count_launch(void *context, const wt_launch *launch, wt_threads *threads, wt_error *error)
{
    const counting *self = context;
    wt_match_counts *counts = self->counts;
    uint64_t count = wt_threads_count(threads);
    counts->threads += count;
    bool ok = count == 0 || wt_map_set(&counts->launches, launch->number, count);
    for (size_t i = 0; ok && self->findings && i < self->findings->list.count; i++) {
        const wt_finding *finding = self->findings->list.items[i];
        const wt_threads *own = wt_finding_threads(finding, launch->number);
        uint64_t common = own ? wt_threads_common(own, threads) : 0;
        ok = common == 0 ||
             wt_map_set(&counts->findings, finding->id, wt_map_get(&counts->findings, finding->id) + common);
    }
    return ok || wt_fail_memory(error);
}

const wt_finding *wt_search_sole_finding(const wt_search *search)
{
    if (!search->predicate || !search->findings) return NULL;
    return wt_findings_by_id(search->findings, wt_predicate_sole_finding(search->predicate));
}

bool wt_match_counts_read(wt_match_counts *counts, const wt_search *search, wt_error *error)
{
    counting self = {counts, search->findings};
    const wt_finding *sole = wt_search_sole_finding(search);
    if (!sole) return wt_search_threads(search, count_launch, &self, error);
    for (size_t i = 0; i < sole->occurrences.count; i++) {
        wt_occurrence occurrence = sole->occurrences.items[i];
        const wt_launch *launch = wt_trace_launch(search->trace, occurrence.launch);
        if (wt_selection_has(&search->scan.selection, launch) &&
            !count_launch(&self, launch, &occurrence.threads, error))
            return false;
    }
    return true;
}

void wt_match_counts_free(wt_match_counts *counts)
{
    wt_map_free(&counts->launches);
    wt_map_free(&counts->findings);
    *counts = (wt_match_counts){0};
}

bool wt_matching_threads(const wt_search *search, uint64_t launch, wt_threads *threads, wt_error *error)
{
    const wt_finding *sole = wt_search_sole_finding(search);
    if (!sole) return wt_search_launch(search, launch, threads, error);
    const wt_threads *own = wt_finding_threads(sole, launch);
    if (own && !wt_threads_add_all(threads, own)) return wt_fail_memory(error);
    wt_threads_seal(threads);
    return true;
}

/* How many threads a search matches in each launch, and in each finding. */
#ifndef WT_ANALYZER_INSPECT_MATCHES_H
#define WT_ANALYZER_INSPECT_MATCHES_H

#include "analyzer/predicate/search.h"

/* Starts zeroed. */
typedef struct {
    wt_map launches; /* from the number; only those with matches */
    wt_map findings; /* from the id, over all its launches; only those with matches */
    uint64_t threads;
} wt_match_counts;

/* Findings are the search's, if it has any. Free the counts also after a failure. */
bool wt_match_counts_read(wt_match_counts *counts, const wt_search *search, wt_error *error);
void wt_match_counts_free(wt_match_counts *counts);

/* The finding if the predicate is finding(ID) and no more, else NULL. */
const wt_finding *wt_search_sole_finding(const wt_search *search);

/* wt_search_launch, without reading any event where a finding has the answer. */
bool wt_matching_threads(const wt_search *search, uint64_t launch, wt_threads *threads, wt_error *error);

#endif

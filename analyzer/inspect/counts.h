/* How often each instruction and each source line of a launch made an event. */
#ifndef WT_ANALYZER_INSPECT_COUNTS_H
#define WT_ANALYZER_INSPECT_COUNTS_H

#include "analyzer/predicate/search.h"

/* Starts zeroed. The counts are of lanes x repeats. */
typedef struct {
    wt_map instructions, lines;
    uint64_t busiest_line; /* its count */
} wt_code_counts;

/* Counts the events that the search finds in the launch. Free the counts also after a failure. */
bool wt_code_counts_read(wt_code_counts *counts, const wt_search *search, uint64_t launch, wt_error *error);
void wt_code_counts_free(wt_code_counts *counts);

uint64_t wt_count_at_instruction(const wt_code_counts *counts, uint32_t function, uint32_t offset);
/* Inlined library code counts at the user's line, as wt_place_at has it. */
uint64_t wt_count_at_line(const wt_code_counts *counts, const wt_source *source, uint32_t line);

#endif

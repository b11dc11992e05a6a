/* The steps of wt_analyze that have a file of their own. */
#ifndef WT_ANALYZER_STEPS_H
#define WT_ANALYZER_STEPS_H

#include "analyzer/model/finding.h"

/* Notes what the recording itself leaves unchecked. */
void wt_note_coverage(const wt_trace *trace, wt_findings *findings);
/* A part of that: the pools whose buffers the trace cannot tell apart. */
void wt_note_pools(const wt_trace *trace, wt_findings *findings);

/* Folds consequences under their causes, puts the likely root cause first, and numbers the findings. */
void wt_rank_findings(const wt_trace *trace, wt_findings *findings);

#endif

/* The step at which a set of threads repeats. */
#ifndef WT_ANALYZER_EXPLAIN_PERIOD_H
#define WT_ANALYZER_EXPLAIN_PERIOD_H

#include "analyzer/model/threads.h"

/* The greatest number that divides every distance between the starts of runs of consecutive gids; 0 if it is
 * 1, or there are too few runs to tell it from chance. The set must be sealed. */
uint64_t wt_threads_period(const wt_threads *threads, const wt_launch *launch);

#endif

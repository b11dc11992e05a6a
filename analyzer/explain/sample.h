/* Which of a launch's warps an explanation is learnt from. */
#ifndef WT_ANALYZER_EXPLAIN_SAMPLE_H
#define WT_ANALYZER_EXPLAIN_SAMPLE_H

#include "analyzer/explain/explain.h"

/* The index of pick number `pick`, when `wanted` of `count` items are taken: the first, the last, and one
 * from each stretch between, at an uneven step so that no period of the items is missed. */
uint64_t wt_spread(uint64_t pick, uint64_t wanted, uint64_t count);

uint64_t wt_launch_records(const wt_trace *trace, const wt_launch *launch);
/* How many warps of the launch can be afforded. */
size_t wt_sample_size(const wt_trace *trace, const wt_launch *launch);

/* These add to `sample` and seal it. False if memory ran out. */

/* At most `wanted` warps of a sealed set, with only the lanes that it has. */
bool wt_sample_lanes(wt_threads *sample, const wt_threads *from, size_t wanted);
/* The same warps, whole, and their neighbours. */
bool wt_sample_around(wt_threads *sample, const wt_launch *launch, const wt_threads *from, size_t wanted);
/* Whole warps from all over the launch. */
bool wt_sample_launch(wt_threads *sample, const wt_launch *launch, size_t wanted);

#endif

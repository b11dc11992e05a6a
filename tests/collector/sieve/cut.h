/* Plays a whole trace through filters and the real sieve, as if it were being recorded again. */
#ifndef WT_TESTS_COLLECTOR_SIEVE_CUT_H
#define WT_TESTS_COLLECTOR_SIEVE_CUT_H

#include "analyzer/model/trace.h"
#include "collector/triggers.h"

typedef struct {
    wt_triggers triggers;
    uint64_t seed;
    unsigned unrecorded_percent;
    uint64_t first_block, end_block; /* as in a launch event */
} cut;

/* The caller closes the result, before the next call. Trouble fails the test. */
wt_trace *cut_trace(const wt_trace *whole, const cut *how);

#endif

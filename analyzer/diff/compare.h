/* The ways in which a pair of launches is compared. */
#ifndef WT_ANALYZER_DIFF_COMPARE_H
#define WT_ANALYZER_DIFF_COMPARE_H

#include "analyzer/diff/pair.h"

/* Adds the thread to the parting of its kind and place. False if memory ran out. */
bool wt_partings_add(wt_partings *partings, const wt_pair *pair, const wt_difference *difference);
/* Seals the threads, and puts the earliest parting first. */
void wt_partings_rank(wt_partings *partings);
/* Leaves them empty, and usable. */
void wt_partings_free(wt_partings *partings);

typedef struct {
    wt_partings partings;
    bool truncated;      /* some threads were compared only in part */
    bool blocks_missing; /* one run did not record some blocks */
} wt_thread_comparison;

/* Thread by thread. The launches have one shape. The result starts zeroed; free its partings in any case. */
bool wt_compare_threads(const wt_pair *pair, wt_thread_comparison *result, wt_error *error);

typedef enum {
    WT_OUTCOME_SAME,
    WT_OUTCOME_PERMUTED, /* the same values in the same buffers, at other places */
    WT_OUTCOME_DIFFERENT,
    WT_OUTCOME_TOO_LARGE,
} wt_outcome_kind;

typedef struct {
    wt_outcome_kind kind;
    bool partial;         /* some results have no value, or several writers */
    wt_partings partings; /* the writers of what differs */
} wt_outcome;

/* By what the launches left in global memory, whichever thread wrote it. The outcome starts zeroed; free its
 * partings in any case. */
bool wt_compare_outcome(const wt_pair *pair, wt_outcome *outcome, wt_error *error);

/* These add to the diff's settings, and return false if memory ran out. `in_full` adds what differs even
 * between equal runs, such as the padding of a struct. */
bool wt_compare_runs(wt_diff *diff);
bool wt_compare_settings(wt_diff *diff, const wt_pair *pair, bool in_full);

/* Pairs launches by kernel and occurrence: first by the whole name, then those left over by the name without
 * template arguments and parameters. Returns the good launch of each bad one, or NULL where it has none; the
 * caller frees the array. NULL if memory ran out. */
const wt_launch **wt_pair_launches(const wt_trace *good, const wt_trace *bad);
/* Whether a trigger left the launch's place out of the other run's trace. */
bool wt_partner_may_be_omitted(const wt_launch *launch, const wt_trace *other);

#endif

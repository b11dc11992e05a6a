/* Finds where one thread's steps in two runs first differ. */
#ifndef WT_ANALYZER_DIFF_STEPS_H
#define WT_ANALYZER_DIFF_STEPS_H

#include "analyzer/diff/log.h"

#define WT_NO_STEP SIZE_MAX

/* Indexes of the steps that differ; at most one is WT_NO_STEP. */
typedef struct {
    bool found;
    wt_parting_kind kind;
    size_t step[WT_SIDES];
} wt_mismatch;

typedef struct wt_piece wt_piece;

/* Holds a thread's steps, and working memory. Starts zeroed but for `pair`. */
typedef struct {
    const wt_pair *pair;
    wt_steps steps[WT_SIDES];
    WT_ARRAY(wt_piece) pieces[WT_SIDES];
    WT_ARRAY(bool) unmatched[WT_SIDES]; /* by step */
} wt_comparer;

/* Compares the steps. Fills in all of the difference but its thread. False if memory ran out. */
bool wt_compare_steps(wt_comparer *comparer, bool *differs, wt_difference *difference);
void wt_comparer_free(wt_comparer *comparer);

/* Matches accesses by their bytes, whatever their order, width and number, as two builds need. False if
 * memory ran out. */
bool wt_match_steps(wt_comparer *comparer, wt_mismatch *mismatch);

/* Compares the bytes that both accesses cover and use. True where a value is missing, unless that shows that
 * only one is a NaN or an infinity. */
bool wt_steps_agree_in_value(const wt_pair *pair, const wt_step *good, const wt_step *bad);
wt_place wt_step_place(const wt_pair *pair, wt_side side, const wt_step *step);

#endif

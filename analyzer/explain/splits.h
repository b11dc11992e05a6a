/* The most promising comparisons of one feature, for a set of examples. */
#ifndef WT_ANALYZER_EXPLAIN_SPLITS_H
#define WT_ANALYZER_EXPLAIN_SPLITS_H

#include "analyzer/explain/formula.h"

enum { WT_MAX_EXAMPLES = 2560, WT_MAX_SPLITS = 12 };

/* A bit for each example. */
typedef struct {
    uint64_t words[WT_MAX_EXAMPLES / 64];
} wt_cover;

static inline bool wt_cover_has(const wt_cover *cover, size_t example)
{
    return cover->words[example / 64] >> example % 64 & 1;
}

static inline void wt_cover_add(wt_cover *cover, size_t example)
{
    cover->words[example / 64] |= UINT64_C(1) << example % 64;
}

/* The weight of some chosen examples, and of some others. Weights are whole numbers, so sums are exact. */
typedef struct {
    double chosen, others;
} wt_weights;

/* The bits that are saved by knowing that a thread is among `part` of `whole`. */
double wt_gain(wt_weights part, wt_weights whole);

/* The examples that have a value of one feature, by rising value. */
typedef struct {
    struct wt_sorted_example {
        double value;
        wt_weights weights;
        uint32_t example;
    } items[WT_MAX_EXAMPLES];
    size_t count;
} wt_sorted_examples;

void wt_sort_examples(wt_sorted_examples *sorted, const wt_feature_table *table, const wt_feature *feature,
                      const wt_example *examples, size_t count);

typedef struct {
    wt_atom atom;
    wt_weights kept;
} wt_split;

/* For each kind of comparison, the one that loses no chosen example, the one that keeps no other, and the one
 * that gains most. Each turns away some example that has a value, so none merely asks whether a thread made a
 * load. Returns how many there are. */
size_t wt_find_splits(const wt_feature *feature, const wt_symbols *symbols, const wt_sorted_examples *sorted,
                      const wt_cover *cover, wt_weights whole, wt_split splits[WT_MAX_SPLITS]);

#endif

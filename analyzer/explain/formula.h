/* Explanations as they are searched for: alternatives, each a few comparisons of a feature with a constant.
 */
#ifndef WT_ANALYZER_EXPLAIN_FORMULA_H
#define WT_ANALYZER_EXPLAIN_FORMULA_H

#include "analyzer/explain/features.h"

enum { WT_MAX_ATOMS = 6, WT_MAX_CONJUNCTS = 4, WT_MAX_ALTERNATIVES = 3 };

/* Of each comparison after the first. */
enum { WT_JOINING_COST = 4 };
/* Of a misfit of 1. An inexact formula takes on a comparison only if that mends a few percent. */
enum { WT_MISFIT_COST = 250 };

typedef enum { WT_AT_LEAST, WT_ABOVE, WT_BELOW, WT_AT_MOST, WT_EQUAL_TO, WT_OTHER_THAN } wt_relation;

typedef struct {
    const wt_feature *feature;
    wt_relation relation;
    double constant;
    const wt_symbol *symbol; /* that has the constant's value, or NULL */
    double cost;
    bool starts_alternative; /* || stands before it, not && */
} wt_atom;

/* Without atoms it is `true`. */
typedef struct {
    wt_atom atoms[WT_MAX_ATOMS];
    size_t count;
} wt_formula;

/* These choose the cheapest constant that does the job, and return false if the feature allows none. The
 * first keeps the values from `high` up, or those from `low` down, where low < high and no value lies
 * between. */
bool wt_atom_between(wt_atom *atom, const wt_feature *feature, const wt_symbols *symbols, double low,
                     double high, bool keeps_high);
bool wt_atom_at(wt_atom *atom, const wt_feature *feature, const wt_symbols *symbols, double value,
                bool keeps_value);

static inline bool wt_atom_holds(const wt_atom *atom, size_t row)
{
    double value = atom->feature->values[row];
    switch (atom->relation) {
    case WT_AT_LEAST:
        return value >= atom->constant;
    case WT_ABOVE:
        return value > atom->constant;
    case WT_BELOW:
        return value < atom->constant;
    case WT_AT_MOST:
        return value <= atom->constant;
    case WT_EQUAL_TO:
        return value == atom->constant;
    default:
        return value < atom->constant || value > atom->constant;
    }
}

bool wt_formula_holds(const wt_formula *formula, size_t row);
/* The index after the last atom of the alternative that starts at `first`. */
size_t wt_alternative_end(const wt_formula *formula, size_t first);
double wt_formula_cost(const wt_formula *formula);

/* The predicate, and "arg1 = 40000" for the arguments that it names (NULL for none). False if memory ran out.
 */
bool wt_formula_write(const wt_formula *formula, const wt_symbols *symbols,
                      wt_finding_explanation *explanation);

/* How badly a predicate fits: 0 if it is exact, 1 if it has none of the `chosen` threads. This is 1 - F1. */
static inline double wt_misfit(double chosen, double misses, double extra)
{
    return (misses + extra) / (2 * chosen - misses + extra);
}

/* A row of the table, and how many of the launch's threads it stands for. */
typedef struct {
    uint32_t row;
    double weight;
} wt_example;

/* The cheapest formula found that is right for all the examples, or else the best trade of cost against
 * misfit. Some examples must be chosen threads. False if memory ran out. */
bool wt_learn(const wt_feature_table *table, const wt_symbols *symbols, const wt_example *examples,
              size_t count, wt_formula *formula);

/* The same for a whole table, of a launch with so many chosen and other threads. It learns from a few rows,
 * and adds those that the result gets wrong. */
bool wt_fit(const wt_feature_table *table, const wt_symbols *symbols, double chosen, double others,
            wt_formula *formula, bool *is_exact);

#endif

/* Picks the rows of a table to learn from. */
#include <math.h>
#include <stdlib.h>

#include "analyzer/explain/sample.h"
#include "analyzer/explain/splits.h"

enum {
    CHOSEN_ROWS = 384,
    OTHER_ROWS = 640,
    EDGE_ROWS = 192,
    WRONG_ROWS = 64,
    MOST_ROUNDS = 10,
    INEXACT_ROUNDS = 3
};

typedef struct {
    const wt_feature_table *table;
    wt_example examples[WT_MAX_EXAMPLES];
    size_t count;
    bool *is_example; /* by row */
    uint32_t *rows;   /* room for a list of them all */
} picker;

static void pick(picker *p, size_t row, double weight)
{
    if (row >= p->table->row_count || p->is_example[row] || p->count == WT_MAX_EXAMPLES) return;
    p->is_example[row] = true;
    p->examples[p->count++] = (wt_example){(uint32_t)row, weight};
}

static void pick_listed(picker *p, size_t listed, size_t wanted, double weight)
{
    for (size_t i = 0; i < WT_MIN(listed, wanted); i++)
        pick(p, p->rows[wt_spread(i, wanted, listed)], weight);
}

static void pick_at_large(picker *p, bool chosen, size_t wanted, double threads)
{
    size_t listed = 0;
    for (uint32_t row = 0; row < p->table->row_count; row++)
        if (p->table->is_chosen[row] == chosen) p->rows[listed++] = row;
    if (listed) pick_listed(p, listed, wanted, fmax(1, round(threads / (double)WT_MIN(listed, wanted))));
}

/* Neighbours of which one is chosen. */
static void pick_edges(picker *p)
{
    size_t listed = 0;
    for (uint32_t row = 1; row < p->table->row_count; row++)
        if (p->table->is_chosen[row] != p->table->is_chosen[row - 1]) p->rows[listed++] = row;
    for (size_t i = 0; i < WT_MIN(listed, EDGE_ROWS / 2); i++) {
        uint32_t row = p->rows[wt_spread(i, EDGE_ROWS / 2, listed)];
        pick(p, row - 1, 1);
        pick(p, row, 1);
    }
}

/* The chosen row with the highest (or lowest) value, and the next row beyond it. They pin a bound to its
 * place. */
static void pick_extremes(picker *p, const double *values, double sign)
{
    size_t extreme = SIZE_MAX, beyond = SIZE_MAX;
    double highest = -INFINITY, next = INFINITY;
    for (size_t row = 0; row < p->table->row_count; row++) {
        if (!p->table->is_chosen[row] || !(sign * values[row] > highest)) continue;
        highest = sign * values[row];
        extreme = row;
    }
    for (size_t row = 0; row < p->table->row_count; row++) {
        if (!(sign * values[row] > highest && sign * values[row] < next)) continue;
        next = sign * values[row];
        beyond = row;
    }
    pick(p, extreme, 1);
    pick(p, beyond, 1);
}

typedef struct {
    size_t count;     /* of the rows, which are listed */
    bool has_example; /* so the search has found nothing exact, and more examples won't help with that */
    double misfit;
} mistakes;

static mistakes list_mistakes(picker *p, const wt_formula *formula)
{
    mistakes found = {0};
    double chosen = 0, misses = 0;
    for (uint32_t row = 0; row < p->table->row_count; row++) {
        bool is_chosen = p->table->is_chosen[row];
        chosen += is_chosen;
        if (wt_formula_holds(formula, row) == is_chosen) continue;
        p->rows[found.count++] = row;
        found.has_example |= p->is_example[row];
        misses += is_chosen;
    }
    found.misfit = wt_misfit(chosen, misses, (double)found.count - misses);
    return found;
}

static bool fit(picker *p, const wt_symbols *symbols, wt_formula *best, bool *is_exact)
{
    double least_cost = INFINITY;
    for (unsigned round = 0, inexact = 0; round < MOST_ROUNDS && least_cost > 0 && inexact < INEXACT_ROUNDS;
         round++) {
        wt_formula formula;
        if (!wt_learn(p->table, symbols, p->examples, p->count, &formula)) return false;
        mistakes wrong = list_mistakes(p, &formula);
        double cost = wrong.count ? wt_formula_cost(&formula) + WT_MISFIT_COST * wrong.misfit : 0;
        if (cost < least_cost) *best = formula;
        least_cost = fmin(cost, least_cost);
        inexact += wrong.has_example;
        pick_listed(p, wrong.count, WRONG_ROWS, ceil((double)wrong.count / WRONG_ROWS));
    }
    *is_exact = least_cost == 0;
    return true;
}

bool wt_fit(const wt_feature_table *table, const wt_symbols *symbols, double chosen, double others,
            wt_formula *formula, bool *is_exact)
{
    picker p = {.table = table,
                .is_example = calloc(table->row_count, sizeof(bool)),
                .rows = calloc(table->row_count, sizeof(uint32_t))};
    bool ok = p.is_example && p.rows;
    if (ok) {
        pick_at_large(&p, true, CHOSEN_ROWS, chosen);
        pick_at_large(&p, false, OTHER_ROWS, others);
        pick_edges(&p);
        for (size_t i = 0; i < table->feature_count; i++) {
            pick_extremes(&p, table->features[i].values, 1);
            pick_extremes(&p, table->features[i].values, -1);
        }
        ok = fit(&p, symbols, formula, is_exact);
    }
    free(p.is_example);
    free(p.rows);
    return ok;
}

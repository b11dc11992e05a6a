/* Searches for a formula: a beam search grows each conjunction one comparison at a time, and where no
 * conjunction has all the chosen examples, the best few that have no other are each tried as the first of
 * several alternatives. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/explain/splits.h"

enum { BEAM_WIDTH = 5, FIRST_ALTERNATIVES = 3 };

static const double cheapest_atom = 2 + WT_JOINING_COST;

/* A formula whose last alternative is being grown, and the examples of that which no earlier alternative has.
 */
typedef struct {
    wt_formula formula;
    wt_cover cover;
    wt_weights kept;
    double merit;
} candidate;

/* The best few, by falling merit, no two with the same cover. */
typedef struct {
    candidate items[BEAM_WIDTH];
    size_t count, width;
} shortlist;

typedef struct {
    const wt_feature_table *table;
    const wt_symbols *symbols;
    const wt_example *examples;
    size_t example_count;
    wt_sorted_examples *sorted; /* by feature */
    double chosen;              /* the weight of all chosen examples */
    wt_formula exact, inexact;
    double exact_cost, inexact_cost;
} learner;

/* The search for one alternative. */
typedef struct {
    const candidate *start;
    shortlist lossless, gainful; /* the next beam */
    shortlist pure;
} stage;

static bool would_enter(const shortlist *list, double merit)
{
    return list->count < list->width || merit > list->items[list->count - 1].merit;
}

static void enter(shortlist *list, const candidate *c)
{
    size_t place = 0;
    while (place < list->count && memcmp(&list->items[place].cover, &c->cover, sizeof c->cover) != 0)
        place++;
    if (place < list->count && list->items[place].merit >= c->merit) return;
    if (place == list->count && list->count < list->width) list->count++;
    for (place = WT_MIN(place, list->count - 1); place > 0 && list->items[place - 1].merit < c->merit;
         place--)
        list->items[place] = list->items[place - 1];
    list->items[place] = *c;
}

static void narrow(const learner *l, const wt_cover *cover, const wt_atom *atom, wt_cover *narrowed)
{
    *narrowed = (wt_cover){0};
    for (size_t i = 0; i < l->example_count; i++)
        if (wt_cover_has(cover, i) && wt_atom_holds(atom, l->examples[i].row)) wt_cover_add(narrowed, i);
}

static void judge(learner *l, const wt_formula *formula, double cost, double misses, double extra)
{
    if (misses == 0 && extra == 0) {
        l->exact = *formula;
        l->exact_cost = cost;
    } else if ((cost += WT_MISFIT_COST * wt_misfit(l->chosen, misses, extra)) < l->inexact_cost) {
        l->inexact = *formula;
        l->inexact_cost = cost;
    }
}

static void try_split(learner *l, stage *s, const candidate *parent, const wt_split *split)
{
    candidate child = {.formula = parent->formula, .kept = split->kept};
    wt_atom *atom = &child.formula.atoms[child.formula.count++];
    *atom = split->atom;
    atom->starts_alternative = parent == s->start && parent->formula.count > 0;
    double cost = wt_formula_cost(&child.formula), misses = s->start->kept.chosen - child.kept.chosen;
    if (cost >= l->exact_cost) return;
    judge(l, &child.formula, cost, misses, child.kept.others);
    if (cost + cheapest_atom >= l->exact_cost || child.formula.count == WT_MAX_ATOMS) return;

    shortlist *list = child.kept.others == 0 ? &s->pure : misses == 0 ? &s->lossless : &s->gainful;
    child.merit = wt_gain(child.kept, s->start->kept) - cost;
    if (!would_enter(list, child.merit)) return;
    narrow(l, &parent->cover, atom, &child.cover);
    enter(list, &child);
}

static void grow(learner *l, stage *s, const candidate *parent)
{
    for (size_t i = 0; i < l->table->feature_count; i++) {
        wt_split splits[WT_MAX_SPLITS];
        size_t count = wt_find_splits(&l->table->features[i], l->symbols, &l->sorted[i], &parent->cover,
                                      parent->kept, splits);
        for (size_t j = 0; j < count; j++)
            try_split(l, s, parent, &splits[j]);
    }
}

/* The examples that a formula leaves for another alternative. An empty formula leaves all. */
static candidate start_after(const learner *l, wt_formula formula)
{
    candidate start = {.formula = formula};
    for (size_t i = 0; i < l->example_count; i++) {
        const wt_example *example = &l->examples[i];
        if (formula.count && wt_formula_holds(&formula, example->row)) continue;
        wt_cover_add(&start.cover, i);
        *(l->table->is_chosen[example->row] ? &start.kept.chosen : &start.kept.others) += example->weight;
    }
    return start;
}

static void search_alternatives(learner *l, const candidate *start, unsigned alternatives)
{
    stage s = {start,
               {.width = BEAM_WIDTH},
               {.width = BEAM_WIDTH},
               {.width = alternatives == 0 ? FIRST_ALTERNATIVES : 1}};
    grow(l, &s, start);
    for (unsigned conjuncts = 1; conjuncts < WT_MAX_CONJUNCTS; conjuncts++) {
        const shortlist beams[] = {s.lossless, s.gainful};
        s.lossless.count = s.gainful.count = 0;
        for (size_t beam = 0; beam < WT_COUNT(beams); beam++)
            for (size_t i = 0; i < beams[beam].count; i++)
                if (wt_formula_cost(&beams[beam].items[i].formula) + cheapest_atom < l->exact_cost)
                    grow(l, &s, &beams[beam].items[i]);
    }
    for (size_t i = 0; i < s.pure.count && alternatives + 1 < WT_MAX_ALTERNATIVES; i++) {
        candidate rest = start_after(l, s.pure.items[i].formula);
        if (wt_formula_cost(&rest.formula) + cheapest_atom >= l->exact_cost) continue;
        search_alternatives(l, &rest, alternatives + 1);
    }
}

static bool agree(const learner *l, const wt_formula *a, const wt_formula *b)
{
    for (size_t i = 0; i < l->example_count; i++)
        if (wt_formula_holds(a, l->examples[i].row) != wt_formula_holds(b, l->examples[i].row)) return false;
    return true;
}

/* `count` atoms from `first` on must be one atom, or a whole alternative. */
static wt_formula without(wt_formula formula, size_t first, size_t count)
{
    wt_atom *atoms = formula.atoms;
    if (first + count < formula.count)
        atoms[first + count].starts_alternative |= atoms[first].starts_alternative;
    formula.count -= count;
    memmove(atoms + first, atoms + first + count, (formula.count - first) * sizeof *atoms);
    atoms[0].starts_alternative = false;
    return formula;
}

/* Later comparisons can make an earlier one needless. */
static void prune(const learner *l, wt_formula *formula)
{
    for (size_t i = formula->count; i-- > 0 && formula->count > 1;) {
        wt_formula shorter = without(*formula, i, 1);
        if (agree(l, formula, &shorter)) *formula = shorter;
    }
}

/* An early alternative was chosen for how much it covers, but need only cover what the later ones leave. */
static void rethink_alternatives(learner *l)
{
    wt_formula found = l->exact;
    for (size_t first = 0, end; (end = wt_alternative_end(&found, first)) < found.count; first = end) {
        candidate start = start_after(l, without(found, first, end - first));
        if (start.kept.chosen > 0) search_alternatives(l, &start, WT_MAX_ALTERNATIVES - 1);
    }
}

bool wt_learn(const wt_feature_table *table, const wt_symbols *symbols, const wt_example *examples,
              size_t count, wt_formula *formula)
{
    learner l = {table, symbols, examples, count, .exact_cost = INFINITY, .inexact_cost = INFINITY};
    l.sorted = malloc((table->feature_count + 1) * sizeof *l.sorted);
    if (!l.sorted) return false;
    for (size_t i = 0; i < table->feature_count; i++)
        wt_sort_examples(&l.sorted[i], table, &table->features[i], examples, count);

    candidate everything = start_after(&l, (wt_formula){0});
    l.chosen = everything.kept.chosen;
    if (everything.kept.others > 0) search_alternatives(&l, &everything, 0);
    rethink_alternatives(&l);
    *formula = l.exact_cost < INFINITY ? l.exact : l.inexact;
    prune(&l, formula);
    free(l.sorted);
    return true;
}

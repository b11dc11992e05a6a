#include "analyzer/explain/splits.h"

#include <math.h>
#include <stdlib.h>

typedef enum { KEEP_HIGH, KEEP_LOW, KEEP_VALUE, DROP_VALUE, SHAPE_COUNT } shape;
enum { LOSSLESS, PURE, GAINFUL, AIM_COUNT };

/* The examples that have one value. */
typedef struct {
    double value;
    wt_weights weights;
} level;

typedef struct {
    double merit;
    const level *at; /* NULL for none yet */
    wt_weights kept;
} choice;

double wt_gain(wt_weights part, wt_weights whole)
{
    return part.chosen *
           log2(part.chosen * (whole.chosen + whole.others) / ((part.chosen + part.others) * whole.chosen));
}

static int by_value(const void *left, const void *right)
{
    const struct wt_sorted_example *a = left, *b = right;
    return (a->value > b->value) - (a->value < b->value);
}

void wt_sort_examples(wt_sorted_examples *sorted, const wt_feature_table *table, const wt_feature *feature,
                      const wt_example *examples, size_t count)
{
    sorted->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        double value = feature->values[examples[i].row], weight = examples[i].weight;
        wt_weights weights =
            table->is_chosen[examples[i].row] ? (wt_weights){weight, 0} : (wt_weights){0, weight};
        if (!isnan(value)) sorted->items[sorted->count++] = (struct wt_sorted_example){value, weights, i};
    }
    qsort(sorted->items, sorted->count, sizeof *sorted->items, by_value);
}

static wt_weights plus(wt_weights a, wt_weights b)
{
    return (wt_weights){a.chosen + b.chosen, a.others + b.others};
}

static wt_weights minus(wt_weights a, wt_weights b)
{
    return (wt_weights){a.chosen - b.chosen, a.others - b.others};
}

static size_t find_levels(const wt_sorted_examples *sorted, const wt_cover *cover, level *levels,
                          wt_weights *total)
{
    size_t count = 0;
    for (size_t i = 0; i < sorted->count; i++) {
        const struct wt_sorted_example *item = &sorted->items[i];
        if (!wt_cover_has(cover, item->example)) continue;
        if (count == 0 || levels[count - 1].value != item->value)
            levels[count++] = (level){.value = item->value};
        levels[count - 1].weights = plus(levels[count - 1].weights, item->weights);
        *total = plus(*total, item->weights);
    }
    return count;
}

static void consider(choice best[AIM_COUNT], const level *at, wt_weights kept, wt_weights whole)
{
    if (kept.chosen == 0) return;
    double merits[AIM_COUNT] = {
        [LOSSLESS] = kept.chosen == whole.chosen ? whole.others - kept.others : 0,
        [PURE] = kept.others == 0 ? kept.chosen : 0,
        [GAINFUL] = wt_gain(kept, whole),
    };
    for (size_t aim = 0; aim < AIM_COUNT; aim++)
        if (merits[aim] > best[aim].merit) best[aim] = (choice){merits[aim], at, kept};
}

static bool make_atom(wt_atom *atom, const wt_feature *feature, const wt_symbols *symbols, shape kind,
                      const level *at)
{
    if (kind == KEEP_HIGH) return wt_atom_between(atom, feature, symbols, at[-1].value, at->value, true);
    if (kind == KEEP_LOW) return wt_atom_between(atom, feature, symbols, at->value, at[1].value, false);
    return wt_atom_at(atom, feature, symbols, at->value, kind == KEEP_VALUE);
}

size_t wt_find_splits(const wt_feature *feature, const wt_symbols *symbols, const wt_sorted_examples *sorted,
                      const wt_cover *cover, wt_weights whole, wt_split splits[WT_MAX_SPLITS])
{
    level levels[WT_MAX_EXAMPLES];
    wt_weights total = {0, 0}, below = {0, 0};
    size_t level_count = find_levels(sorted, cover, levels, &total), count = 0;
    if (level_count < 2) return 0;
    choice best[SHAPE_COUNT][AIM_COUNT] = {0};
    for (size_t i = 0; i < level_count; i++) {
        wt_weights here = levels[i].weights, through = plus(below, here);
        if (here.chosen == 0) {
            consider(best[DROP_VALUE], &levels[i], minus(total, here), whole);
        } else {
            if (i > 0 && levels[i - 1].weights.others > 0)
                consider(best[KEEP_HIGH], &levels[i], minus(total, below), whole);
            if (i + 1 < level_count && levels[i + 1].weights.others > 0)
                consider(best[KEEP_LOW], &levels[i], through, whole);
            if (total.others > here.others) consider(best[KEEP_VALUE], &levels[i], here, whole);
        }
        below = through;
    }
    for (shape kind = 0; kind < SHAPE_COUNT; kind++) {
        for (size_t aim = 0; aim < AIM_COUNT; aim++) {
            const choice *c = &best[kind][aim];
            bool is_new = c->at != NULL;
            for (size_t earlier = 0; earlier < aim; earlier++)
                is_new &= best[kind][earlier].at != c->at;
            if (is_new && make_atom(&splits[count].atom, feature, symbols, kind, c->at))
                splits[count++].kept = c->kept;
        }
    }
    return count;
}

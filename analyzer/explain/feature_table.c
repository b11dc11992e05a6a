/* Evaluates features for a sample of threads, as the columns of one search. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/explain/features.h"

/* While it fills, the table has a row for every lane of the sample's warps. Workers write different rows. */
typedef struct {
    wt_feature_table *table;
    const wt_threads *sample;
    uint32_t *seen; /* by warp of the sample */
} filler;

static int compare_warps(const void *left, const void *right)
{
    const wt_warp_lanes *a = left, *b = right;
    return a->block != b->block ? (a->block < b->block ? -1 : 1) : (int)a->warp - (int)b->warp;
}

static bool take(void *context, void *strand, const wt_match *match, wt_error *error)
{
    (void)strand;
    (void)error;
    filler *f = context;
    wt_warp_lanes key = {.block = match->block, .warp = match->warp};
    const wt_warp_lanes *warp = bsearch(&key, f->sample->items, f->sample->count, sizeof key, compare_warps);
    size_t index = (size_t)(warp - f->sample->items);
    f->seen[index] = match->mask;
    for (size_t i = 0; i < f->table->feature_count; i++) {
        const wt_lanes *column = &match->columns[i];
        double *values = f->table->features[i].values + index * WT_WARP_LANES;
        WT_EACH_LANE (lane, match->mask) {
            values[lane] = column->defined >> lane & 1
                               ? wt_scalar_real(match->types[i], wt_lanes_get(column, lane))
                               : NAN;
        }
    }
    return true;
}

static void keep_seen_rows(const filler *f, const wt_threads *chosen)
{
    wt_feature_table *table = f->table;
    for (size_t index = 0; index < f->sample->count; index++) {
        uint32_t chosen_lanes =
            wt_threads_mask(chosen, f->sample->items[index].block, f->sample->items[index].warp);
        WT_EACH_LANE (lane, f->seen[index]) {
            for (size_t i = 0; i < table->feature_count; i++)
                table->features[i].values[table->row_count] =
                    table->features[i].values[index * WT_WARP_LANES + lane];
            table->is_chosen[table->row_count++] = chosen_lanes >> lane & 1;
        }
    }
}

static wt_predicate *parse_features(const wt_feature_table *table, wt_error *error)
{
    char text[WT_MAX_FEATURES * (WT_FEATURE_TEXT_BYTES + 1)] = "", *end = text;
    for (size_t i = 0; i < table->feature_count; i++)
        end = stpcpy(stpcpy(end, i ? "," : ""), table->features[i].text);
    return wt_predicate_parse_columns(text, error);
}

bool wt_fill_features(wt_feature_table *table, const wt_explain_request *request, const wt_threads *sample,
                      wt_error *error)
{
    size_t rows = sample->count * WT_WARP_LANES;
    filler f = {table, sample, calloc(sample->count, sizeof *f.seen)};
    table->is_chosen = calloc(rows, sizeof *table->is_chosen);
    bool ok = f.seen && table->is_chosen;
    for (size_t i = 0; ok && i < table->feature_count; i++) {
        table->features[i].values = malloc(rows * sizeof(double));
        ok = table->features[i].values != NULL;
    }
    if (!ok) wt_error_set(error, "out of memory");

    wt_predicate *columns = ok ? parse_features(table, error) : NULL;
    wt_search search = wt_explain_search(request, NULL);
    search.within = sample;
    search.columns = columns;
    ok = columns && wt_search_run(&search, &(wt_consumer){.context = &f, .take = take}, error);
    if (ok) keep_seen_rows(&f, request->threads);
    wt_predicate_free(columns);
    free(f.seen);
    return ok;
}

void wt_feature_table_free(wt_feature_table *table)
{
    for (size_t i = 0; i < table->feature_count; i++)
        free(table->features[i].values);
    free(table->is_chosen);
    table->feature_count = table->row_count = 0;
    table->is_chosen = NULL;
}

/* Learns a formula from a sample of warps, checks it against the whole launch as a predicate, and adds the
 * warps that it gets wrong to the sample. */
#include "analyzer/explain/explain.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/explain/formula.h"
#include "analyzer/explain/period.h"
#include "analyzer/explain/sample.h"

enum { MOST_ROUNDS = 5, CHOSEN_SHARE = 8, WRONG_SHARE = 32 };

typedef struct {
    const wt_explain_request *request;
    const wt_launch *launch;
    uint64_t chosen;
    uint64_t period; /* of the chosen gids, once it is on offer; else 0 */
    size_t sample_size;
    wt_symbols symbols;
    wt_loads loads;
    wt_threads sample;
    wt_feature_table table;
} explainer;

void wt_explanation_free(wt_finding_explanation *explanation)
{
    free(explanation->predicate);
    free(explanation->values);
    explanation->predicate = explanation->values = NULL;
    explanation->misses = explanation->extra = 0;
}

static bool prepare(explainer *e, wt_error *error)
{
    const wt_explain_request *request = e->request;
    size_t chosen_warps = e->sample_size / CHOSEN_SHARE;
    wt_threads some = {0};
    bool ok = (wt_find_symbols(request->trace, e->launch, &e->symbols) &&
               wt_sample_lanes(&some, request->threads, chosen_warps) &&
               wt_sample_around(&e->sample, e->launch, request->threads, chosen_warps) &&
               wt_sample_launch(&e->sample, e->launch, e->sample_size)) ||
              wt_fail_memory(error);
    ok = ok && wt_find_loads(request, &some, &e->loads, error);
    wt_threads_free(&some);
    return ok;
}

static bool has_chosen_row(const wt_feature_table *table)
{
    for (size_t row = 0; row < table->row_count; row++)
        if (table->is_chosen[row]) return true;
    return false;
}

/* Leaves the attempt without a predicate if the trace saw none of the chosen threads. */
static bool propose(explainer *e, wt_finding_explanation *attempt, bool *fits_sample, wt_error *error)
{
    wt_feature_table_free(&e->table);
    wt_list_features(&e->table, e->launch, &e->symbols, &e->loads,
                     e->request->trace->contents->process.values);
    if (e->period) wt_list_period(&e->table, e->launch, e->period);
    if (!wt_fill_features(&e->table, e->request, &e->sample, error)) return false;
    if (!has_chosen_row(&e->table)) return true;
    wt_formula formula;
    double others = (double)(e->launch->recorded_threads - WT_MIN(e->chosen, e->launch->recorded_threads));
    return (wt_derive_features(&e->table) &&
            wt_fit(&e->table, &e->symbols, (double)e->chosen, others, &formula, fits_sample) &&
            wt_formula_write(&formula, &e->symbols, attempt)) ||
           wt_fail_memory(error);
}

static bool sample_mistakes(explainer *e, wt_threads *matched)
{
    wt_threads missed = {0};
    bool ok = wt_threads_add_all(&missed, e->request->threads);
    wt_threads_seal(&missed);
    wt_threads_remove(&missed, matched);
    wt_threads_remove(matched, e->request->threads);
    size_t wanted = e->sample_size / WRONG_SHARE;
    ok = ok && wt_sample_around(&e->sample, e->launch, &missed, wanted) &&
         wt_sample_around(&e->sample, e->launch, matched, wanted);
    wt_threads_free(&missed);
    return ok;
}

static bool check(explainer *e, wt_finding_explanation *attempt, wt_error *error)
{
    wt_predicate *predicate = wt_predicate_parse(attempt->predicate, error);
    wt_search search = wt_explain_search(e->request, predicate);
    wt_threads matched = {0};
    bool ok = predicate && wt_search_launch(&search, e->launch->number, &matched, error);
    if (ok) {
        uint64_t common = wt_threads_common(&matched, e->request->threads);
        attempt->misses = e->chosen - common;
        attempt->extra = wt_threads_count(&matched) - common;
        ok = sample_mistakes(e, &matched) || wt_fail_memory(error);
    }
    wt_threads_free(&matched);
    wt_predicate_free(predicate);
    return ok;
}

static double misfit(const explainer *e, const wt_finding_explanation *explanation)
{
    return explanation->predicate
               ? wt_misfit((double)e->chosen, (double)explanation->misses, (double)explanation->extra)
               : 1;
}

/* One round. Sets whether another could do better. */
static bool improve(explainer *e, wt_finding_explanation *best, bool *is_hopeful, wt_error *error)
{
    wt_finding_explanation attempt = {0};
    *is_hopeful = false;
    bool ok = propose(e, &attempt, is_hopeful, error) && (!attempt.predicate || check(e, &attempt, error));
    bool is_better = ok && misfit(e, &attempt) < misfit(e, best);
    wt_explanation_free(is_better ? best : &attempt);
    if (is_better) memcpy(best, &attempt, sizeof attempt);
    return ok;
}

static bool run_rounds(explainer *e, wt_finding_explanation *best, wt_error *error)
{
    bool ok = true, is_hopeful = true;
    for (unsigned round = 0; ok && is_hopeful && round < MOST_ROUNDS && !wt_explanation_is_exact(best);
         round++)
        ok = improve(e, best, &is_hopeful, error);
    return ok;
}

bool wt_explain(const wt_explain_request *request, wt_finding_explanation *explanation, wt_error *error)
{
    if (request->threads->count == 0) return true;
    explainer *e = calloc(1, sizeof *e);
    if (!e) return wt_fail_memory(error);
    e->request = request;
    e->launch = wt_trace_launch(request->trace, request->launch);
    e->chosen = wt_threads_count(request->threads);
    e->sample_size = wt_sample_size(request->trace, e->launch);

    bool ok = prepare(e, error) && run_rounds(e, explanation, error);
    /* A period comes last: where the data repeats, the data is the cause. */
    e->period = wt_threads_period(request->threads, e->launch);
    if (ok && e->period) ok = run_rounds(e, explanation, error);
    wt_feature_table_free(&e->table);
    wt_threads_free(&e->sample);
    free(e->symbols.items);
    free(e);
    return ok;
}

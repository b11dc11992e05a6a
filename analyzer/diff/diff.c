/* Takes the pairs of launches in turn, and decides for each whether the runs part there. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/diff/compare.h"
#include "analyzer/explain/explain.h"

#define DEFAULT_MEMORY_BYTES (UINT64_C(128) << 20)

bool wt_diff_has_values(const wt_diff_request *request)
{
    return request->trace[WT_GOOD]->contents->process.values == WT_VALUES_ALL &&
           request->trace[WT_BAD]->contents->process.values == WT_VALUES_ALL;
}

bool wt_diff_differs(const wt_diff *diff)
{
    return diff->partings.count || diff->settings_differ || diff->unpartnered[WT_GOOD].count ||
           diff->unpartnered[WT_BAD].count;
}

static void note(wt_diff *diff, const wt_pair *pair, wt_note_kind kind)
{
    wt_count_launch(&diff->notes[kind], pair->launch[WT_BAD]);
}

static void keep(wt_diff *diff, wt_partings *partings)
{
    diff->partings = *partings;
    *partings = (wt_partings){0};
}

static bool has_doubt(const wt_partings *partings, wt_doubt doubt)
{
    for (size_t i = 0; i < partings->count; i++)
        if (partings->items[i].doubt == doubt) return true;
    return false;
}

/* Whether the outcome shows that doubtful partings changed nothing. */
static bool is_excused(const wt_diff *diff, const wt_partings *partings, const wt_outcome *outcome)
{
    if (outcome->kind == WT_OUTCOME_DIFFERENT || outcome->kind == WT_OUTCOME_TOO_LARGE) return false;
    if (has_doubt(partings, WT_MAYBE_UNUSED) && outcome->partial) return false;
    return has_doubt(partings, WT_MAYBE_ORDER) ? !diff->request.strict : outcome->kind == WT_OUTCOME_SAME;
}

static bool has_part(const wt_pair *pair)
{
    return wt_launch_is_part(pair->launch[WT_GOOD]) || wt_launch_is_part(pair->launch[WT_BAD]);
}

static bool judge_threads(wt_diff *diff, const wt_pair *pair, wt_thread_comparison *threads,
                          wt_outcome *outcome, wt_error *error)
{
    if (!wt_compare_threads(pair, threads, error)) return false;
    if (!pair->same_code) note(diff, pair, WT_NOTE_OTHER_CODE);
    if (threads->blocks_missing || has_part(pair)) note(diff, pair, WT_NOTE_BLOCKS_MISSING);
    if (threads->truncated) note(diff, pair, WT_NOTE_TOO_LONG);
    wt_partings *partings = &threads->partings;
    if (!partings->count && !threads->truncated) return true;

    /* Without all blocks there is no outcome to show whether a doubtful parting matters. */
    bool is_certain = has_doubt(partings, WT_CERTAIN) || has_doubt(partings, WT_CUT_SHORT);
    if (has_part(pair) && !is_certain && !diff->request.strict) return true;
    bool whole = !has_part(pair) && pair->launch[WT_GOOD]->finished && pair->launch[WT_BAD]->finished &&
                 !threads->blocks_missing;
    if (!whole || is_certain) {
        keep(diff, partings);
        return true;
    }
    if (!wt_compare_outcome(pair, outcome, error)) return false;
    if (!partings->count)
        keep(diff, &outcome->partings);
    else if (is_excused(diff, partings, outcome))
        note(diff, pair, has_doubt(partings, WT_MAYBE_ORDER) ? WT_NOTE_ORDER : WT_NOTE_UNUSED);
    else
        keep(diff, partings);
    return true;
}

/* Threads of other shapes have other work, so only the results can be compared. */
static bool judge_outcome(wt_diff *diff, const wt_pair *pair, wt_outcome *outcome, wt_error *error)
{
    if (!wt_compare_outcome(pair, outcome, error)) return false;
    note(diff, pair, outcome->kind == WT_OUTCOME_TOO_LARGE ? WT_NOTE_TOO_LARGE : WT_NOTE_OTHER_SHAPE);
    keep(diff, &outcome->partings);
    return true;
}

static bool judge_pair(wt_diff *diff, const wt_pair *pair, wt_error *error)
{
    const wt_launch *good = pair->launch[WT_GOOD], *bad = pair->launch[WT_BAD];
    bool same_shape = memcmp(good->grid, bad->grid, sizeof bad->grid) == 0 &&
                      memcmp(good->block, bad->block, sizeof bad->block) == 0;
    bool shares_blocks =
        WT_MAX(good->first_block, bad->first_block) < WT_MIN(good->end_block, bad->end_block);
    if (!shares_blocks || (has_part(pair) && !same_shape)) {
        note(diff, pair, WT_NOTE_UNRECORDED);
        return true;
    }
    diff->compared++;
    if (!good->finished || !bad->finished) note(diff, pair, WT_NOTE_UNFINISHED);
    bool has_unseen_values = (good->code_flags | bad->code_flags) & WT_WRITES_GLOBAL_UNSEEN ||
                             (good->kinds | bad->kinds) & 1U << WT_ATOMIC ||
                             (good->flags | bad->flags) & WT_BULK;
    if (has_unseen_values && wt_diff_has_values(&diff->request)) note(diff, pair, WT_NOTE_UNSEEN_VALUES);

    wt_thread_comparison threads = {0};
    wt_outcome outcome = {0};
    bool ok = same_shape ? judge_threads(diff, pair, &threads, &outcome, error)
                         : judge_outcome(diff, pair, &outcome, error);
    wt_partings_free(&threads.partings);
    wt_partings_free(&outcome.partings);
    return ok;
}

static bool explain_first(wt_diff *diff, const wt_pair *pair, wt_error *error)
{
    memcpy(diff->launch, pair->launch, sizeof diff->launch);
    const wt_parting *first = diff->partings.items;
    wt_side side = first->example.side;
    wt_explain_request request = {diff->request.trace[side], diff->launch[side]->number, &first->threads,
                                  .fault = &first->place};
    return wt_explain(&request, &diff->explanation, error);
}

static bool judge_pairs(wt_diff *diff, const wt_launch *const *partners, wt_pair *pair, wt_error *error)
{
    const wt_trace *bad = diff->request.trace[WT_BAD];
    for (size_t i = 0; i < bad->launch_count; i++) {
        if (!partners[i] || !wt_selection_has(&diff->request.selection, &bad->launches[i])) continue;
        if (!wt_pair_select(pair, partners[i], &bad->launches[i])) return wt_fail_memory(error);
        if (!judge_pair(diff, pair, error)) return false;
        if (!wt_compare_settings(diff, pair, diff->partings.count)) return wt_fail_memory(error);
        if (diff->partings.count) return explain_first(diff, pair, error);
    }
    return true;
}

static bool list_unpartnered(wt_diff *diff, const wt_launch *const *partners)
{
    const wt_trace *good = diff->request.trace[WT_GOOD], *bad = diff->request.trace[WT_BAD];
    const wt_selection *selection = &diff->request.selection;
    bool *taken = calloc(good->launch_count + 1, sizeof *taken);
    bool ok = taken;
    for (size_t i = 0; ok && i < bad->launch_count; i++)
        if (partners[i])
            taken[partners[i]->index] = true;
        else if (wt_selection_has(selection, &bad->launches[i]) &&
                 !wt_partner_may_be_omitted(&bad->launches[i], good))
            ok = wt_array_push(&diff->unpartnered[WT_BAD], &bad->launches[i]);
    for (size_t i = 0; ok && i < good->launch_count; i++)
        if (!taken[i] && wt_selection_has(selection, &good->launches[i]) &&
            !wt_partner_may_be_omitted(&good->launches[i], bad))
            ok = wt_array_push(&diff->unpartnered[WT_GOOD], &good->launches[i]);
    free(taken);
    return ok;
}

static bool check_sameness_is_known(const wt_diff *diff, wt_error *error)
{
    if (!wt_selection_check(&diff->request.selection, diff->request.trace[WT_BAD], error)) return false;
    if (!diff->compared) return wt_fail(error, "nothing to compare: no launch was recorded in both traces");
    for (wt_side side = 0; side < WT_SIDES; side++)
        if (!diff->request.trace[side]->complete)
            return wt_fail(error, "%s is incomplete; in what it holds, the runs do not differ",
                           diff->request.trace[side]->path);
    return true;
}

bool wt_diff_find(const wt_diff_request *request, wt_diff *diff, wt_error *error)
{
    *diff = (wt_diff){.request = *request};
    if (!request->memory_bytes) diff->request.memory_bytes = DEFAULT_MEMORY_BYTES;
    wt_pair pair = {0};
    const wt_launch **partners = wt_pair_launches(request->trace[WT_GOOD], request->trace[WT_BAD]);
    bool ok = (partners && wt_pair_init(&pair, &diff->request) && list_unpartnered(diff, partners) &&
               wt_compare_runs(diff)) ||
              wt_fail_memory(error);
    ok = ok && judge_pairs(diff, partners, &pair, error) &&
         (wt_diff_differs(diff) || check_sameness_is_known(diff, error));
    wt_pair_free(&pair);
    free(partners);
    return ok;
}

void wt_diff_free(wt_diff *diff)
{
    free(diff->unpartnered[WT_GOOD].items);
    free(diff->unpartnered[WT_BAD].items);
    free(diff->settings.items);
    wt_partings_free(&diff->partings);
    wt_explanation_free(&diff->explanation);
    *diff = (wt_diff){0};
}

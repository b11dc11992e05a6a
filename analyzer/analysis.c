#include "analyzer/analysis.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/checks/check.h"
#include "analyzer/explain/explain.h"
#include "analyzer/model/times.h"
#include "analyzer/rules/rules.h"
#include "analyzer/steps.h"

/* The most inlined lines and host frames that a finding lists. */
enum { RELATED_LIMIT = 16 };
/* What the host's calls alone can show. */
static const wt_kinds HOST_KINDS = WT_KIND_BIT(WT_FINDING_ASSERT) | WT_KIND_BIT(WT_FINDING_CUDA_ERROR) |
                                   WT_KIND_BIT(WT_FINDING_LEAK) | WT_KIND_BIT(WT_FINDING_TRANSFER);

static void drop_other_kinds(wt_findings *findings, wt_kinds kinds)
{
    for (size_t i = findings->list.count; i-- > 0;)
        if (!(kinds & WT_KIND_BIT(findings->list.items[i]->kind)))
            wt_findings_remove(findings, findings->list.items[i]);
}

static void relate_surroundings(const wt_trace *trace, wt_finding *finding)
{
    wt_place places[RELATED_LIMIT];
    size_t count = wt_place_chain(trace, &finding->place, places, RELATED_LIMIT);
    for (size_t i = 0; i < count; i++)
        if (!wt_place_equal(&places[i], &finding->place))
            wt_finding_relate(finding, WT_ROLE_INLINED, &places[i]);
    if (finding->occurrences.count == 0) return;
    const wt_launch *launch = wt_trace_launch(trace, finding->occurrences.items[0].launch);
    count = wt_stack_places(trace, launch->event->stack, places, RELATED_LIMIT);
    for (size_t i = 0; i < count; i++)
        wt_finding_relate(finding, WT_ROLE_LAUNCHED, &places[i]);
}

/* By what the line says, not by its number or its folder. */
static uint64_t content_hash(const wt_finding *finding)
{
    const wt_place *place = &finding->place;
    const char *slash = strrchr(place->file, '/');
    uint64_t hash = wt_hash_text(wt_hash_text(0, wt_finding_kind_name(finding->kind)), finding->tag);
    hash = wt_hash_text(wt_hash_text(hash, slash ? slash + 1 : place->file), place->function);
    size_t length;
    const char *text = wt_place_text(place, &length);
    for (size_t i = 0; i < length; i++)
        if (!isspace((unsigned char)text[i])) hash = wt_hash_mix(hash, (unsigned char)text[i]);
    return hash;
}

static int compare_places(const void *left, const void *right)
{
    return wt_place_compare(&(*(wt_finding *const *)left)->place, &(*(wt_finding *const *)right)->place);
}

/* Findings on lines that say the same are told apart by their order in the file. */
static bool set_fingerprints(wt_findings *findings)
{
    if (findings->list.count == 0) return true;
    qsort((void *)findings->list.items, findings->list.count, sizeof *findings->list.items, compare_places);
    wt_map seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < findings->list.count; i++) {
        uint64_t hash = content_hash(findings->list.items[i]), *count = wt_map_insert(&seen, hash);
        ok = count;
        if (ok) findings->list.items[i]->fingerprint = wt_hash_mix(hash, (*count)++);
    }
    wt_map_free(&seen);
    return ok;
}

bool wt_analyze(const wt_trace *trace, const wt_analysis_options *options, wt_findings *findings,
                wt_error *error)
{
    wt_checking checking = {trace, findings, options->kinds ? options->kinds : WT_ALL_KINDS,
                            options->threads};
    if (wt_is_timeline(trace)) checking.kinds &= HOST_KINDS;
    wt_note_coverage(trace, findings);
    if (!wt_run_checks(&checking, error)) return false;
    drop_other_kinds(findings, checking.kinds);
    if (options->rules && (!wt_rules_check(options->rules, trace, options->threads, findings, error) ||
                           !wt_rules_ignore(options->rules, trace, options->threads, findings, error)))
        return false;
    if (!set_fingerprints(findings)) return wt_fail_memory(error);
    wt_rank_findings(trace, findings);
    for (size_t i = 0; i < findings->list.count; i++)
        relate_surroundings(trace, findings->list.items[i]);
    return wt_findings_check(findings, error) &&
           (!options->explain ||
            wt_explain_findings(trace, findings, &options->shown, options->threads, error));
}

bool wt_finding_is_selected(const wt_finding *finding, const wt_trace *trace, const wt_selection *selection)
{
    if (wt_selection_is_all(selection)) return true;
    for (size_t i = 0; i < finding->occurrences.count; i++)
        if (wt_selection_has(selection, wt_trace_launch(trace, finding->occurrences.items[i].launch)))
            return true;
    return false;
}

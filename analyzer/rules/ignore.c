/* ignore. Event fields speak of the finding's own events: a thread is not excused for a fault on one line
 * because it also passed the line that a rule names. */
#include <stdlib.h>

#include "analyzer/model/words.h"
#include "analyzer/rules/scope.h"

typedef struct {
    const wt_search *search;
    wt_finding *finding;
} ignorer;

/* The finding's place for side 0, and after it those of a race's other sides; NULL for a related place that
 * is none. */
static const wt_place *side_of(const wt_finding *finding, size_t side)
{
    if (side == 0) return &finding->place;
    const wt_related *related = &finding->related.items[side - 1];
    return related->role == WT_ROLE_OTHER ? &related->place : NULL;
}

static bool test_sides(const ignorer *g, const wt_launch *launch, bool *holds, wt_error *error)
{
    *holds = !g->search->predicate;
    for (size_t side = 0; side <= g->finding->related.count && !*holds; side++) {
        const wt_place *place = side_of(g->finding, side);
        if (place && !wt_predicate_test_place(g->search->predicate, launch, place, holds, error))
            return false;
    }
    return true;
}

static bool is_at_a_side(const wt_finding *finding, const wt_match *match)
{
    const wt_site *site = wt_view_site(match->view, match->event);
    wt_place place = wt_place_at(match->view->trace, site->function, site->offset);
    for (size_t side = 0; side <= finding->related.count; side++)
        if (side_of(finding, side) && wt_place_equal(side_of(finding, side), &place)) return true;
    return false;
}

static bool excuses(const void *finding, const wt_match *match)
{
    return !match->event || is_at_a_side(finding, match);
}

static bool ignore_occurrence(ignorer *g, size_t index, wt_error *error)
{
    const wt_occurrence *occurrence = &g->finding->occurrences.items[index];
    const wt_launch *launch = wt_trace_launch(g->search->trace, occurrence->launch);
    if (!wt_selection_has(&g->search->scan.selection, launch)) return true;
    if (!g->search->predicate || wt_predicate_is_about_places(g->search->predicate)) {
        bool holds;
        if (!test_sides(g, launch, &holds, error)) return false;
        if (holds) wt_finding_remove_threads(g->finding, launch->number, NULL);
        return true;
    }
    wt_search search = *g->search;
    search.within = &occurrence->threads;
    search.accepts = excuses;
    search.accepts_context = g->finding;
    wt_threads excused = {0};
    bool ok = wt_search_launch(&search, launch->number, &excused, error);
    if (ok && excused.count) wt_finding_remove_threads(g->finding, launch->number, &excused);
    wt_threads_free(&excused);
    return ok;
}

/* Sets `is_gone` if nothing is left of the finding. */
static bool ignore_finding(ignorer *g, bool *is_gone, wt_error *error)
{
    const wt_search *search = g->search;
    *is_gone = false;
    if (g->finding->occurrences.count == 0) {
        bool can_apply = !search->scan.selection.kernel &&
                         (!search->predicate || wt_predicate_is_about_places(search->predicate));
        return !can_apply || test_sides(g, NULL, is_gone, error);
    }
    for (size_t i = g->finding->occurrences.count; i-- > 0;)
        if (!ignore_occurrence(g, i, error)) return false;
    *is_gone = g->finding->occurrences.count == 0;
    return true;
}

typedef struct {
    uint64_t launch, threads; /* of the first occurrence */
    uint64_t total;           /* launches and threads of all */
} extent;

static extent extent_of(const wt_finding *finding)
{
    extent result = {.total = finding->occurrences.count};
    for (size_t i = finding->occurrences.count; i-- > 0;) {
        result.launch = finding->occurrences.items[i].launch;
        result.threads = wt_threads_count(&finding->occurrences.items[i].threads);
        result.total += result.threads;
    }
    return result;
}

static bool apply(const wt_rules *rules, const wt_rule *rule, const wt_search *search, wt_findings *findings,
                  wt_error *error)
{
    wt_ignored *ignored = &findings->ignored.items[rule - rules->list.items];
    for (size_t i = findings->list.count; i-- > 0;) {
        ignorer g = {search, findings->list.items[i]};
        if (!(rule->kinds & WT_KIND_BIT(g.finding->kind))) continue;
        extent before = extent_of(g.finding);
        bool is_gone;
        if (!ignore_finding(&g, &is_gone, error)) return false;
        extent after = extent_of(g.finding);
        ignored->whole += is_gone;
        ignored->in_part += !is_gone && after.total != before.total;
        if (is_gone) {
            wt_findings_remove(findings, g.finding);
        } else if (before.launch != after.launch || before.threads != after.threads) {
            wt_finding_detail(g.finding, "ignored",
                              "the figures above are from before %s, which leaves %s in launch %s",
                              wt_rule_label(rules, rule).text, wt_counted(after.threads, "thread").text,
                              wt_thousands(after.launch).text);
        }
    }
    return true;
}

bool wt_rules_ignore(const wt_rules *rules, const wt_trace *trace, unsigned workers, wt_findings *findings,
                     wt_error *error)
{
    for (size_t i = 0; i < rules->list.count; i++) {
        const wt_rule *rule = &rules->list.items[i];
        if (!wt_array_push(&findings->ignored, (wt_ignored){0})) return wt_fail_memory(error);
        if (rule->verb != WT_RULE_IGNORE) continue;
        wt_search search = wt_rule_search(rule, trace, workers);
        bool has_launches;
        if (!wt_rule_prepare(rules, rule, &search, findings, &has_launches, error) ||
            !apply(rules, rule, &search, findings, error))
            return false;
    }
    return true;
}

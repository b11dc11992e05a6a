/* never and always. A rule about events is broken at the lines of those events; one about whole threads has
 * no line of its own in the kernel, and is reported at its line in the rules file. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/model/words.h"
#include "analyzer/rules/scope.h"

typedef struct {
    const wt_rules *rules;
    const wt_rule *rule;
    const wt_trace *trace;
    wt_findings *findings;
    WT_ARRAY(wt_finding *) broken; /* this rule's findings */
} checker;

/* The threads that break the rule at one instruction. */
typedef struct {
    wt_site site;
    wt_threads threads;
} breach;

typedef struct {
    WT_ARRAY(breach) list;
    wt_map index;
} breaches;

static bool take(void *context, void *strand, const wt_match *match, wt_error *error)
{
    (void)context;
    breaches *all = strand;
    wt_site site = match->event ? *wt_view_site(match->view, match->event) : (wt_site){0};
    uint64_t *number = wt_map_insert(&all->index, wt_site_key(&site));
    if (!number || (!*number && !wt_array_push(&all->list, (breach){.site = site})))
        return wt_fail_memory(error);
    if (!*number) *number = all->list.count;
    return wt_threads_add(&all->list.items[*number - 1].threads, match->block, match->warp, match->mask) ||
           wt_fail_memory(error);
}

static bool merge(void *context, void *strand, const wt_launch *launch, wt_error *error)
{
    checker *c = context;
    const breaches *all = strand;
    /* A thread that was cut short may have been about to do what the rule asks. */
    bool is_certain = launch->finished || !wt_predicate_needs_whole_threads(c->rule->predicate);
    for (size_t i = 0; i < all->list.count; i++) {
        const breach *b = &all->list.items[i];
        wt_place place = {.file = c->rules->path, .line = c->rule->line, .function = ""};
        if (wt_predicate_is_about_events(c->rule->predicate))
            place = wt_place_at(c->trace, b->site.function, b->site.offset);
        wt_finding *finding = wt_findings_get(c->findings, WT_FINDING_RULE,
                                              is_certain ? WT_ERROR : WT_WARNING, &place, c->rule->name);
        if (!finding || (finding->occurrences.count == 0 && !wt_array_push(&c->broken, finding)))
            return wt_fail_memory(error);
        wt_finding_add_threads(finding, launch->number, &b->threads);
    }
    return true;
}

static void free_breaches(void *context, void *strand)
{
    (void)context;
    breaches *all = strand;
    for (size_t i = 0; i < all->list.count; i++)
        wt_threads_free(&all->list.items[i].threads);
    free(all->list.items);
    wt_map_free(&all->index);
}

static void describe(const checker *c, wt_finding *finding)
{
    if (finding->occurrences.count == 0) return;
    const wt_occurrence *first = &finding->occurrences.items[0];
    const char *statement = c->rule->text + strspn(c->rule->text, " \t");
    wt_label subject =
        wt_threads_do(wt_trace_launch(c->trace, first->launch), wt_threads_count(&first->threads), "break");
    wt_finding_say(finding, "%s rule `%s`", subject.text, c->rule->name);
    wt_finding_detail(finding, "rule", "%s    (%s)", statement, wt_rule_label(c->rules, c->rule).text);
    if (finding->severity == WT_WARNING)
        wt_finding_detail(finding, "caution",
                          "the launch did not finish, so these threads may have been cut short");
}

static void note_caveat(void *context, const char *sentence)
{
    const checker *c = context;
    wt_findings_not_checked(c->findings, "rule `%s` (%s) was not checked in full: %s", c->rule->name,
                            wt_rule_label(c->rules, c->rule).text, sentence);
}

static bool check_rule(checker *c, unsigned workers, wt_error *error)
{
    wt_search search = wt_rule_search(c->rule, c->trace, workers);
    bool has_launches;
    if (!wt_rule_prepare(c->rules, c->rule, &search, c->findings, &has_launches, error)) return false;
    if (!has_launches) return true;
    wt_search_caveats(&search, note_caveat, c);
    c->broken.count = 0;
    if (!wt_search_run(&search, &(wt_consumer){c, sizeof(breaches), take, merge, NULL, free_breaches}, error))
        return false;
    for (size_t i = 0; i < c->broken.count; i++)
        describe(c, c->broken.items[i]);
    return true;
}

bool wt_rules_check(const wt_rules *rules, const wt_trace *trace, unsigned workers, wt_findings *findings,
                    wt_error *error)
{
    checker c = {.rules = rules, .trace = trace, .findings = findings};
    bool ok = true;
    for (size_t i = 0; ok && i < rules->list.count; i++) {
        c.rule = &rules->list.items[i];
        ok = c.rule->verb == WT_RULE_IGNORE || check_rule(&c, workers, error);
    }
    free(c.broken.items);
    return ok;
}

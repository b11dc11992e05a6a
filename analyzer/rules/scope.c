#include "analyzer/rules/scope.h"

wt_label wt_rule_label(const wt_rules *rules, const wt_rule *rule)
{
    return wt_place_label(&(wt_place){.file = rules->path, .line = rule->line, .function = ""});
}

wt_search wt_rule_search(const wt_rule *rule, const wt_trace *trace, unsigned workers)
{
    return (wt_search){
        .trace = trace,
        .scan = {.selection.kernel = rule->kernel, .threads = workers},
        .predicate = rule->predicate,
        .negated = rule->verb == WT_RULE_ALWAYS,
        .by_event = rule->predicate && wt_predicate_is_about_events(rule->predicate),
    };
}

bool wt_rule_has_launches(const wt_rule *rule, const wt_trace *trace)
{
    wt_selection selection = {.kernel = rule->kernel};
    for (size_t i = 0; i < trace->launch_count; i++)
        if (wt_selection_has(&selection, &trace->launches[i])) return true;
    return false;
}

bool wt_rule_prepare(const wt_rules *rules, const wt_rule *rule, const wt_search *search,
                     wt_findings *findings, bool *has_launches, wt_error *error)
{
    *has_launches = wt_rule_has_launches(rule, search->trace);
    if (!*has_launches && (rule->kernel || rule->verb != WT_RULE_IGNORE))
        wt_findings_not_checked(findings, "rule `%s%s` (%s) applies to no launch: no kernel matches `%s`",
                                rule->verb == WT_RULE_IGNORE ? "ignore " : "", rule->name,
                                wt_rule_label(rules, rule).text, rule->kernel ? rule->kernel : "*");
    if (!*has_launches) return true;
    /* Without lines an ignore hides nothing, which is safe; another rule would hold unchecked. */
    bool is_answerable = wt_search_check(search, error) && wt_search_check_arguments(search, error) &&
                         (rule->verb == WT_RULE_IGNORE || wt_search_check_lines(search, error));
    return is_answerable || wt_fail(error, "%s:%u: %s", rules->path, rule->line, error->message);
}

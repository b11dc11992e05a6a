/* The launches that a rule is about. Private to analyzer/rules/. */
#ifndef WT_ANALYZER_RULES_SCOPE_H
#define WT_ANALYZER_RULES_SCOPE_H

#include "analyzer/predicate/search.h"
#include "analyzer/rules/rules.h"

/* "kernel.rules:3" */
wt_label wt_rule_label(const wt_rules *rules, const wt_rule *rule);

wt_search wt_rule_search(const wt_rule *rule, const wt_trace *trace, unsigned workers);

/* Sets whether the search selects any launch, and notes it if not. Fails if the trace cannot answer it. */
bool wt_rule_prepare(const wt_rules *rules, const wt_rule *rule, const wt_search *search,
                     wt_findings *findings, bool *has_launches, wt_error *error);

#endif

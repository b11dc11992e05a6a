/* Rules files: never, always and ignore; docs/rules.md describes them. */
#ifndef WT_ANALYZER_RULES_RULES_H
#define WT_ANALYZER_RULES_RULES_H

#include "analyzer/model/finding.h"
#include "analyzer/predicate/predicate.h"

enum { WT_RULES_MAX_BYTES = 1 << 20, WT_RULES_MAX_COUNT = 1000 };

typedef enum { WT_RULE_NEVER, WT_RULE_ALWAYS, WT_RULE_IGNORE } wt_rule_verb;

typedef struct {
    wt_rule_verb verb;
    uint32_t line;
    char *text;              /* its line, without the comment */
    char *name;              /* of an ignore: its kinds, as typed */
    wt_kinds kinds;          /* of an ignore */
    char *kernel;            /* a glob, or NULL for all */
    wt_predicate *predicate; /* NULL only in an ignore, for all threads */
} wt_rule;

typedef struct wt_rules {
    char *path;
    WT_ARRAY(wt_rule) list;
} wt_rules;

/* NULL on failure. A message about a rule begins "PATH:LINE: ", and has a caret under the place. */
wt_rules *wt_rules_load(const char *path, wt_error *error);
void wt_rules_free(wt_rules *rules);

/* The fewest values that a recording must keep for these rules. */
wt_values_mode wt_rules_values_needed(const wt_rules *rules);

/* Whether the trace has a launch that the rule is about, recorded or not. */
bool wt_rule_has_launches(const wt_rule *rule, const wt_trace *trace);

/* Both fail for a rule that the trace cannot answer, and note what they could not check. Findings borrow from
 * the rules, which must outlive them. */

/* Adds a finding for each place at which a never or an always is broken. */
bool wt_rules_check(const wt_rules *rules, const wt_trace *trace, unsigned workers, wt_findings *findings,
                    wt_error *error);
/* Takes out the threads that an ignore names, and the findings that have none left, and counts them. */
bool wt_rules_ignore(const wt_rules *rules, const wt_trace *trace, unsigned workers, wt_findings *findings,
                     wt_error *error);

#endif

/* Analyses a made-up trace, for tests of checks. Link wt_test_analysis. What these return lives until the
 * next analysis, and trouble fails the test. */
#ifndef WT_TESTS_ANALYZER_ANALYZED_H
#define WT_TESTS_ANALYZER_ANALYZED_H

#include "analyzer/analysis.h"
#include "tests/support/builder.h"
#include "tests/support/test.h"

#define KIND(name) WT_KIND_BIT(WT_FINDING_##name)

/* Ends the trace and runs those checks (0: all), on one thread and on several, which must agree. */
const wt_findings *analyze(trace_builder *t, wt_kinds kinds);

wt_trace *analyzed_trace(void);

/* The only finding, which must be of this kind. */
const wt_finding *only_finding(const wt_findings *findings, wt_finding_kind kind);

/* Of the first launch in which it occurs. */
uint64_t thread_count(const wt_finding *finding);
void assert_first_thread(const wt_finding *finding, uint64_t block, uint32_t thread);
/* The text of the detail with this label, which must exist. */
const char *detail(const wt_finding *finding, const char *label);
/* The line of the first related place in this role, or 0. */
uint32_t related_line(const wt_finding *finding, wt_role role);
bool says_not_checked(const wt_findings *findings, const char *part);

#define assert_quiet(findings) assert_finding_count(findings, 0)
/* Shows the findings if there are more or fewer. */
void assert_finding_count(const wt_findings *findings, size_t count);

#endif

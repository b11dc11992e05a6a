/* What `query` and `explain` share: a trace, a predicate, and the findings that it may name. */
#ifndef WT_CLI_QUESTION_H
#define WT_CLI_QUESTION_H

#include "analyzer/predicate/search.h"
#include "cli/narrowing.h"
#include "cli/report.h"

/* clang-format off */
#define WT_QUESTION_OPTIONS                                        \
    WT_NARROWING_OPTIONS,                                          \
    {"checks", required_argument, NULL, WT_REPORT_CHECKS},         \
    {"rules", required_argument, NULL, WT_REPORT_RULES}

#define WT_QUESTION_HELP                                                                    \
    WT_NARROWING_HELP                                                                       \
    "  --checks LIST, --rules FILE\n"                                                       \
    "                       number finding(ID) as `report` does with these options\n"
/* clang-format on */

/* Starts zeroed. Set the first three, by the two functions below and by hand. */
typedef struct {
    wt_report_options options;
    const char *path, *text;
    const char *columns_text; /* or NULL */

    wt_search search;
    wt_trace *trace;
    wt_predicate *predicate, *columns;
    wt_findings findings;
} wt_question;

/* These two exit on bad usage, as those of cli/options.h do. The operands are [TRACE] PREDICATE. */
void wt_question_option(wt_question *question, int option);
void wt_question_operands(wt_question *question, int argc, char **argv);

/* Makes the search ready, or fails if the trace cannot answer it. Close the question either way. */
bool wt_question_open(wt_question *question, wt_error *error);
/* Says on stderr why the answer may leave out threads. */
void wt_question_warn(const wt_question *question);
void wt_question_close(wt_question *question);

#endif

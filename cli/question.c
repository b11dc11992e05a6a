#include "cli/question.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/model/times.h"
#include "cli/command.h"
#include "cli/options.h"

void wt_question_option(wt_question *question, int option)
{
    wt_error error;
    wt_narrowing_option(&question->options.selection, option);
    if (wt_is_report_option(option) && !wt_report_option(&question->options, option, optarg, &error))
        wt_refuse_option(&error);
}

static bool looks_like_a_trace(const char *word)
{
    const char *dot = strrchr(word, '.');
    return dot && strcmp(dot, strrchr(WT_DEFAULT_TRACE, '.')) == 0;
}

void wt_question_operands(wt_question *question, int argc, char **argv)
{
    int count = argc - optind;
    if (count == 0 || (count == 1 && looks_like_a_trace(argv[optind])))
        exit(wt_usage_error("the predicate is missing"));
    if (count > 2)
        exit(wt_usage_error("too many operands; put the predicate in quotes, as in 'store && oob'"));
    if (count == 2 && looks_like_a_trace(argv[optind + 1]))
        exit(wt_usage_error("the trace comes before the predicate"));
    question->path = count == 2 ? argv[optind] : WT_DEFAULT_TRACE;
    question->text = argv[argc - 1];
}

static bool parse(wt_question *question, wt_error *error)
{
    question->predicate = wt_predicate_parse(question->text, error);
    if (!question->predicate) return false;
    if (question->columns_text) question->columns = wt_predicate_parse_columns(question->columns_text, error);
    return !question->columns_text || question->columns;
}

static bool check_recorded(const wt_search *search, wt_error *error)
{
    for (size_t i = 0; i < search->trace->launch_count; i++) {
        const wt_launch *launch = &search->trace->launches[i];
        if (launch->recorded && wt_selection_has(&search->scan.selection, launch)) return true;
    }
    return wt_fail(error, "%s has no warp events%s, so it can say nothing about threads", search->trace->path,
                   wt_selection_is_all(&search->scan.selection) ? "" : " of the selected launches");
}

bool wt_question_open(wt_question *question, wt_error *error)
{
    if (!parse(question, error)) return false;
    question->trace = wt_trace_open(question->path, error);
    if (!question->trace) return false;
    wt_search *search = &question->search;
    *search = (wt_search){
        .trace = question->trace,
        .scan.selection = question->options.selection,
        .predicate = question->predicate,
        .findings = &question->findings,
        .columns = question->columns,
    };
    if (!wt_selection_check(&search->scan.selection, search->trace, error) ||
        !wt_require_warps(search->trace, error) || !check_recorded(search, error) ||
        !wt_search_check_arguments(search, error))
        return false;
    bool uses_findings = wt_predicate_uses_findings(question->predicate) ||
                         (question->columns && wt_predicate_uses_findings(question->columns));
    wt_analysis_options analysis = {.kinds = question->options.kinds, .rules = question->options.rules};
    return !uses_findings || wt_analyze(question->trace, &analysis, &question->findings, error);
}

static void warn(void *context, const char *sentence)
{
    (void)context;
    wt_complain("note: %s", sentence);
}

void wt_question_warn(const wt_question *question)
{
    if (!question->trace->complete) warn(NULL, "the trace is incomplete");
    wt_search_caveats(&question->search, warn, NULL);
}

void wt_question_close(wt_question *question)
{
    wt_findings_free(&question->findings);
    wt_report_options_free(&question->options);
    wt_predicate_free(question->predicate);
    wt_predicate_free(question->columns);
    wt_trace_close(question->trace);
}

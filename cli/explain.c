#include "analyzer/explain/explain.h"

#include <stdlib.h>

#include "analyzer/model/words.h"
#include "analyzer/query/explanation.h"
#include "analyzer/report/json_values.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cli/question.h"

enum { DEFAULT_LAUNCHES = 3 };
enum { OPTION_LIMIT = WT_FIRST_LONG_OPTION, OPTION_FORMAT };

typedef struct {
    wt_question question;
    bool json;
    uint64_t limit, launches;
    json_t *answers;
} explaining;

static bool add_json(explaining *e, const wt_launch *launch, const wt_threads *threads,
                     const wt_finding_explanation *explanation)
{
    json_t *answer = json_pack("{so so so}", "launch", wt_json_count(launch->number), "kernel",
                               wt_json_text(launch->signature->name), "thread_count",
                               wt_json_count(wt_threads_count(threads)));
    return json_array_append_new(e->answers, wt_json_extend(answer, wt_json_explanation(explanation))) == 0;
}

static bool explain_launch(void *context, const wt_launch *launch, wt_threads *threads, wt_error *error)
{
    explaining *e = context;
    if (e->launches++ >= e->limit) return true;
    const wt_finding *finding =
        wt_findings_by_id(&e->question.findings, wt_predicate_sole_finding(e->question.predicate));
    wt_explain_request request = {e->question.trace, launch->number, threads,
                                  .fault = finding ? &finding->place : NULL};
    wt_finding_explanation explanation = {0};
    bool ok = wt_explain(&request, &explanation, error);
    if (ok && !e->json && e->launches > 1) putchar('\n');
    ok = ok && ((e->json ? add_json(e, launch, threads, &explanation)
                         : wt_print_explanation(stdout, request.trace, launch, threads, &explanation)) ||
                wt_fail_memory(error));
    wt_explanation_free(&explanation);
    return ok;
}

static bool explain(explaining *e, wt_error *error)
{
    if (!wt_search_threads(&e->question.search, explain_launch, e, error)) return false;
    if (e->json) {
        json_t *document = json_pack("{si sb sO so}", "schema", 1, "complete", e->question.trace->complete,
                                     "launches", e->answers, "launch_count", wt_json_count(e->launches));
        if (!wt_json_print(stdout, document)) return wt_fail_memory(error);
    } else if (e->launches == 0) {
        puts("no thread matches");
    } else if (e->launches > e->limit) {
        printf("\nthreads match in %s; choose with --launch, or raise --limit\n",
               wt_counted(e->launches - e->limit, "more launch").text);
    }
    wt_question_warn(&e->question);
    return true;
}

static int run(int argc, char **argv)
{
    static const char *const formats[] = {"text", "json"};
    static const struct option options[] = {
        {"limit", required_argument, NULL, OPTION_LIMIT},
        {"format", required_argument, NULL, OPTION_FORMAT},
        WT_QUESTION_OPTIONS,
        {0},
    };
    explaining e = {.limit = DEFAULT_LAUNCHES};
    for (int option; (option = wt_next_option(argc, argv, NULL, options)) != -1;) {
        if (option == OPTION_LIMIT) {
            e.limit = wt_option_number(0, UINT64_MAX);
        } else if (option == OPTION_FORMAT) {
            e.json = wt_option_choice(formats, WT_COUNT(formats)) == 1;
        } else {
            wt_question_option(&e.question, option);
        }
    }
    if (e.limit == 0) e.limit = UINT64_MAX;
    wt_question_operands(&e.question, argc, argv);
    wt_error error;
    e.answers = json_array();
    bool ok = wt_question_open(&e.question, &error) && explain(&e, &error);
    json_decref(e.answers);
    wt_question_close(&e.question);
    return ok ? WT_EXIT_OK : wt_complain_of(&error);
}

const wt_command wt_explain_command = {
    .name = "explain",
    .summary = "say what the threads that match a predicate have in common",
    .usage = "[TRACE] PREDICATE [OPTIONS]",
    .help =
        "Searches for the shortest condition on coordinates, arguments and loaded values that separates the\n"
        "matching threads from the rest of their launch, and checks it against every thread. Loaded values\n"
        "need a trace recorded with `--values all`. See 'warptrace help query' for predicates.\n\n"
        "  --limit N            explain the first N launches with matches; 0 for all (default: 3)\n"
        "  --format text|json   the output's format (default: text)\n" WT_QUESTION_HELP,
    .examples = "  warptrace explain 'finding(1)'\n"
                "  warptrace explain 'store && f32 < 0' --kernel normalize\n",
    .run = run,
};

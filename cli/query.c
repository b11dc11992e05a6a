#include "analyzer/query/query.h"

#include <stdlib.h>

#include "cli/command.h"
#include "cli/options.h"
#include "cli/question.h"

enum { TEXT_LIMIT = 50 };
enum {
    OPTION_COUNT = WT_FIRST_LONG_OPTION,
    OPTION_EVENTS,
    OPTION_GROUP_BY,
    OPTION_SORT,
    OPTION_LIMIT,
    OPTION_FORMAT
};

static void set_mode(wt_query *query, wt_query_mode mode)
{
    if (query->mode != WT_QUERY_THREADS)
        exit(wt_usage_error("give only one of --count, --events and --group-by; to group by several things, "
                            "put commas between them"));
    query->mode = mode;
}

static void read_options(int argc, char **argv, wt_query *query, wt_question *question)
{
    static const char *const formats[] = {[WT_TABLE_TEXT] = "text",
                                          [WT_TABLE_JSON] = "json",
                                          [WT_TABLE_JSON_LINES] = "jsonl",
                                          [WT_TABLE_CSV] = "csv"};
    static const char *const orders[] = {"key", "count"};
    static const struct option options[] = {
        {"count", no_argument, NULL, OPTION_COUNT},
        {"events", no_argument, NULL, OPTION_EVENTS},
        {"group-by", required_argument, NULL, OPTION_GROUP_BY},
        {"sort", required_argument, NULL, OPTION_SORT},
        {"limit", required_argument, NULL, OPTION_LIMIT},
        {"format", required_argument, NULL, OPTION_FORMAT},
        WT_QUESTION_OPTIONS,
        {0},
    };
    bool has_limit = false;
    for (int option; (option = wt_next_option(argc, argv, NULL, options)) != -1;) {
        switch (option) {
        case OPTION_COUNT:
            set_mode(query, WT_QUERY_COUNT);
            break;
        case OPTION_EVENTS:
            set_mode(query, WT_QUERY_EVENTS);
            break;
        case OPTION_GROUP_BY:
            set_mode(query, WT_QUERY_GROUPS);
            question->columns_text = optarg;
            break;
        case OPTION_SORT:
            query->largest_first = wt_option_choice(orders, WT_COUNT(orders)) == 1;
            break;
        case OPTION_LIMIT:
            query->limit = wt_option_number(0, UINT64_MAX);
            has_limit = true;
            break;
        case OPTION_FORMAT:
            query->format = (wt_table_format)wt_option_choice(formats, WT_COUNT(formats));
            break;
        default:
            wt_question_option(question, option);
            break;
        }
    }
    if (query->largest_first && query->mode != WT_QUERY_GROUPS)
        exit(wt_usage_error("--sort orders the rows of --group-by"));
    if (!has_limit && query->format == WT_TABLE_TEXT) query->limit = TEXT_LIMIT;
    if (query->limit == 0) query->limit = UINT64_MAX;
    wt_question_operands(question, argc, argv);
}

static int run(int argc, char **argv)
{
    wt_query query = {.out = stdout};
    wt_question question = {0};
    read_options(argc, argv, &query, &question);
    wt_error error;
    wt_query_totals totals;
    bool ok = wt_question_open(&question, &error);
    query.search = question.search;
    ok = ok && wt_query_run(&query, &totals, &error);
    if (ok) wt_question_warn(&question);
    wt_question_close(&question);
    return ok ? WT_EXIT_OK : wt_complain_of(&error);
}

const wt_command wt_query_command = {
    .name = "query",
    .summary = "list the threads or events that a predicate matches",
    .usage = "[TRACE] PREDICATE [--count | --events | --group-by EXPR] [OPTIONS]",
    .help = "Lists the threads that match, as ranges.\n\n"
            "  --count              print only their number; a thread counts once in each launch\n"
            "  --events             list the matching events, a lane a row\n"
            "  --group-by EXPR,...  count threads and events for each value of the expressions\n"
            "  --sort key|count     order groups by rising key (default), or the largest first\n"
            "  --limit N            print at most N rows; 0 for all (default: 50 as text, else all)\n"
            "  --format text|json|jsonl|csv\n"
            "                       the output's format (default: text)\n" WT_QUESTION_HELP "\n"
            "A predicate is a C expression on integers, doubles and strings; `~` matches a glob. Its names:\n"
            "  launch   launch kernel range stream device gridDim.x blockDim.x arg0 arg0.u32[6]\n"
            "  thread   blockIdx.x threadIdx.x bid tid gid gid.x warp lane sm exited finding(ID)\n"
            "  event    load store atomic barrier syncwarp event global shared local space addr size\n"
            "           buffer offset oob nan inf file line pc opcode epoch active\n"
            "  value    i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64 isnan() isinf() abs()\n"
            "  events   any(P) all(P) count(P) min(X, P) max(X, P) sum(X, P) first(X, P) last(X, P)\n"
            "Event names outside an aggregate mean any() of the whole predicate.\n",
    .examples = "  warptrace query 'store && oob'\n"
                "  warptrace query 'gid < arg2 && count(store && global) == 0' --kernel 'scale*'\n"
                "  warptrace query 'store && nan && !any(load && nan)' --events\n"
                "  warptrace query 'load || store' --group-by launch,event,space\n",
    .run = run,
};

#include "analyzer/export/export.h"
#include <string.h>

#include "analyzer/analysis.h"
#include "analyzer/describe/overview.h"
#include "analyzer/model/omissions.h"
#include "analyzer/model/times.h"
#include "cli/command.h"
#include "cli/narrowing.h"
#include "cli/outputs.h"

enum {
    OPTION_FORMAT = WT_FIRST_LONG_OPTION,
    OPTION_OUTPUT,
    OPTION_ROWS,
    OPTION_FOLD_REPEATS,
    OPTION_NO_FINDINGS
};
typedef enum { FORMAT_PERFETTO, FORMAT_CSV, FORMAT_JSON_LINES, NO_FORMAT } export_format;
typedef enum { ROWS_EVENTS, ROWS_LAUNCHES, ROWS_HOST, USUAL_ROWS } export_rows;

typedef struct {
    wt_export export;
    export_format format;
    export_rows rows;
    bool omits_findings;
    const char *output; /* NULL for standard output */
} request;

static request read_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, OPTION_FORMAT},
        {"output", required_argument, NULL, OPTION_OUTPUT},
        {"rows", required_argument, NULL, OPTION_ROWS},
        {"fold-repeats", no_argument, NULL, OPTION_FOLD_REPEATS},
        {"no-findings", no_argument, NULL, OPTION_NO_FINDINGS},
        WT_NARROWING_OPTIONS,
        {0},
    };
    static const char *const formats[] = {"perfetto", "csv", "jsonl"}, *const rows[] = {"events", "launches",
                                                                                        "host"};
    request asked = {.format = NO_FORMAT, .rows = USUAL_ROWS};
    for (int option; (option = wt_next_option(argc, argv, NULL, options)) != -1;) {
        if (option == OPTION_FORMAT)
            asked.format = (export_format)wt_option_choice(formats, WT_COUNT(formats));
        if (option == OPTION_ROWS) asked.rows = (export_rows)wt_option_choice(rows, WT_COUNT(rows));
        if (option == OPTION_OUTPUT) asked.output = strcmp(optarg, "-") == 0 ? NULL : optarg;
        asked.export.folds_repeats |= option == OPTION_FOLD_REPEATS;
        asked.omits_findings |= option == OPTION_NO_FINDINGS;
        wt_narrowing_option(&asked.export.selection, option);
    }
    asked.export.format = asked.format == FORMAT_CSV ? WT_TABLE_CSV : WT_TABLE_JSON_LINES;
    return asked;
}

/* NULL if the options agree with each other. */
static const char *contradiction(const request *asked)
{
    if (asked->format == NO_FORMAT) return "choose a --format: perfetto, csv or jsonl";
    if (asked->format != FORMAT_PERFETTO)
        return asked->omits_findings ? "--no-findings is for --format perfetto" : NULL;
    return asked->rows != USUAL_ROWS || asked->export.folds_repeats
               ? "--rows and --fold-repeats are for --format csv and jsonl"
               : NULL;
}

static bool write_perfetto(const request *asked, wt_error *error)
{
    wt_findings findings = {0};
    wt_export export = asked->export;
    export.findings = &findings;
    bool ok =
        (asked->omits_findings || wt_analyze(export.trace, &(wt_analysis_options){0}, &findings, error)) &&
        wt_export_perfetto(&export, error);
    wt_findings_free(&findings);
    return ok;
}

static bool write_export(void *context, FILE *out, wt_error *error)
{
    request *asked = context;
    asked->export.out = out;
    const wt_trace *trace = asked->export.trace;
    if (asked->format == FORMAT_PERFETTO) return write_perfetto(asked, error);
    if (asked->rows == ROWS_HOST) return wt_export_host(&asked->export, error);
    if (asked->rows == ROWS_LAUNCHES || (asked->rows == USUAL_ROWS && wt_is_timeline(trace)))
        return wt_export_launches(&asked->export, error);
    return wt_require_warps(trace, error) && wt_export_events(&asked->export, error);
}

static int run_export(int argc, char **argv)
{
    request asked = read_options(argc, argv);
    const char *path = wt_trace_operand(argc, argv);
    if (contradiction(&asked)) return wt_usage_error("%s", contradiction(&asked));
    wt_trace *trace = wt_open_narrowed(path, &asked.export.selection);
    if (!trace) return WT_EXIT_TROUBLE;
    asked.export.trace = trace;
    if (!trace->complete)
        wt_complain("%s is incomplete (%s); exporting what it holds", path, wt_incomplete_because(trace));
    wt_omissions omissions = wt_list_omissions(trace, &asked.export.selection);
    for (size_t i = 0; i < omissions.count; i++)
        wt_complain("note: the trace lacks %s", omissions.items[i].text);
    wt_error error;
    int status =
        wt_output_fill(asked.output, write_export, &asked, &error) ? WT_EXIT_OK : wt_complain_of(&error);
    wt_trace_close(trace);
    return status;
}

const wt_command wt_export_command = {
    .name = "export",
    .summary = "write a trace for Perfetto, or as rows for DuckDB, Spark or pandas",
    .usage = "[TRACE] --format FORMAT [OPTIONS]",
    .help = "TRACE defaults to " WT_DEFAULT_TRACE ". docs/export.md gives the columns.\n\n"
            "  --format perfetto|csv|jsonl\n"
            "                       a timeline for ui.perfetto.dev, or rows\n"
            "  --output FILE        write there, and not to standard output\n"
            "  --rows events|launches|host\n"
            "                       a row for each lane's event (the default), each launch (the default\n"
            "                       for a timeline trace), or each event on the host\n"
            "  --fold-repeats       one row for a lane's repeated polls, with their number in `repeat`\n"
            "  --no-findings        do not run the checks to mark their findings on the "
            "timeline\n" WT_NARROWING_HELP,
    .examples = "  warptrace export --format perfetto > run.json\n"
                "  warptrace export --format csv --launch 3 > events.csv\n"
                "  warptrace export first.wtrace --format jsonl --rows host\n",
    .run = run_export,
};

/* A predicate, and after a line feed the columns of --group-by: parsed, and then asked of a trace. */
#include "analyzer/analysis.h"
#include "analyzer/query/query.h"
#include "tests/fuzz/fuzz.h"

enum { ROWS = 20, MODES_WITHOUT_COLUMNS = WT_QUERY_GROUPS, FORMATS = WT_TABLE_CSV + 1 };

static void ask(const wt_predicate *predicate, const wt_predicate *columns, size_t dice)
{
    static wt_trace *trace;
    static wt_findings findings;
    wt_error error;
    if (!trace) {
        trace = wt_trace_open(FUZZ_SAMPLE_TRACE, &error);
        fuzz_require(trace && wt_analyze(trace, &(wt_analysis_options){0}, &findings, &error));
    }
    const wt_query query = {
        .search = {trace, .scan.threads = 1, .predicate = predicate, .findings = &findings,
                   .columns = columns},
        .mode = columns ? WT_QUERY_GROUPS : (wt_query_mode)(dice % MODES_WITHOUT_COLUMNS),
        .format = (wt_table_format)(dice % FORMATS),
        .limit = ROWS,
        .out = fuzz_sink(),
    };
    wt_query_totals totals;
    if (wt_search_check_arguments(&query.search, &error)) wt_query_run(&query, &totals, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    char *text = strndup((const char *)data, size_bytes), *rest = text;
    wt_error error;
    wt_predicate *predicate = wt_predicate_parse(strsep(&rest, "\n"), &error);
    wt_predicate *columns = rest ? wt_predicate_parse_columns(rest, &error) : NULL;
    if (predicate) ask(predicate, columns, size_bytes);
    wt_predicate_free(predicate);
    wt_predicate_free(columns);
    free(text);
    return 0;
}

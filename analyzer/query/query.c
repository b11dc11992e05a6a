/* What stands around a query's rows. */
#include "analyzer/query/query.h"

#include <inttypes.h>

#include "analyzer/model/words.h"

static void print_summary(const wt_query *query, const wt_query_totals *totals)
{
    FILE *out = query->out;
    if (totals->rows > query->limit)
        fprintf(out, "... and %s; --limit 0 shows all\n",
                wt_counted(totals->rows - query->limit, "more line").text);
    if (totals->threads == 0) {
        fprintf(out, "no %s matches\n", totals->by_event ? "event" : "thread");
        return;
    }
    if (query->mode == WT_QUERY_THREADS && totals->launches == 1) return;
    if (totals->by_event) fprintf(out, "%s of ", wt_counted(totals->events, "event").text);
    fprintf(out, "%s in %s\n", wt_counted(totals->threads, "thread").text,
            wt_counted(totals->launches, "launch").text);
}

static void print_json_totals(const wt_query *query, const wt_query_totals *totals)
{
    fprintf(query->out,
            ", \"row_count\": %" PRIu64 ", \"thread_count\": %" PRIu64 ", \"launch_count\": %" PRIu64,
            totals->rows, totals->threads, totals->launches);
    if (totals->by_event) fprintf(query->out, ", \"event_count\": %" PRIu64, totals->events);
    fputs("}\n", query->out);
}

bool wt_query_run(const wt_query *query, wt_query_totals *totals, wt_error *error)
{
    *totals = (wt_query_totals){0};
    if (query->mode == WT_QUERY_COUNT) {
        if (!wt_search_count(&query->search, &totals->threads, &totals->launches, error)) return false;
        fprintf(query->out, "%" PRIu64 "\n", totals->threads);
        return true;
    }
    /* A refusal must come before any output. */
    wt_search widest = query->search;
    widest.by_event = true;
    if (!wt_search_check(&widest, error)) return false;

    if (query->format == WT_TABLE_JSON)
        fprintf(query->out,
                "{\"schema\": 1, \"complete\": %s, \"rows\": ", widest.trace->complete ? "true" : "false");
    bool ok = query->mode == WT_QUERY_THREADS  ? wt_query_threads(query, totals, error)
              : query->mode == WT_QUERY_EVENTS ? wt_query_events(query, totals, error)
                                               : wt_query_groups(query, totals, error);
    if (ok && query->format == WT_TABLE_JSON) print_json_totals(query, totals);
    if (ok && query->format == WT_TABLE_TEXT) print_summary(query, totals);
    return ok;
}

/* The answers of `warptrace query`. */
#ifndef WT_ANALYZER_QUERY_QUERY_H
#define WT_ANALYZER_QUERY_QUERY_H

#include "analyzer/predicate/search.h"
#include "analyzer/query/table.h"

enum { WT_QUERY_MAX_GROUPS = 1 << 22 };

typedef enum { WT_QUERY_THREADS, WT_QUERY_COUNT, WT_QUERY_EVENTS, WT_QUERY_GROUPS } wt_query_mode;

typedef struct {
    wt_search search; /* its columns are what to group by; `by_event` is ignored */
    wt_query_mode mode;
    wt_table_format format;
    uint64_t limit;     /* of rows; UINT64_MAX for none */
    bool largest_first; /* of groups; otherwise they come by key */
    FILE *out;
} wt_query;

/* Of the whole answer, whatever the limit. */
typedef struct {
    uint64_t rows, threads, launches;
    uint64_t events; /* lanes x repeats, in a search by event */
    bool by_event;
} wt_query_totals;

bool wt_query_run(const wt_query *query, wt_query_totals *totals, wt_error *error);

/* The modes, which write the rows alone and add to zeroed totals. */
bool wt_query_threads(const wt_query *query, wt_query_totals *totals, wt_error *error);
bool wt_query_events(const wt_query *query, wt_query_totals *totals, wt_error *error);
bool wt_query_groups(const wt_query *query, wt_query_totals *totals, wt_error *error);

#endif

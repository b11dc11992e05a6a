/* The matching threads: ranges of blocks and threads for people, runs of consecutive gids for programs. */
#include "analyzer/query/query.h"
#include "analyzer/query/ranges.h"

static const char *const names[] = {"launch",    "kernel",    "threads",  "first_gid", "last_gid",
                                    "first_bid", "first_tid", "last_bid", "last_tid"};

typedef struct {
    const wt_query *query;
    wt_query_totals *totals;
    wt_table table;
} lister;

static bool print_ranges(lister *l, const wt_launch *launch, const wt_threads *threads, wt_error *error)
{
    const wt_query *query = l->query;
    uint64_t left = query->limit - WT_MIN(l->totals->rows, query->limit);
    if (left > 0) wt_print_launch_title(query->out, launch, wt_threads_count(threads));
    wt_range_printer printer = {query->out, "  ", query->limit == UINT64_MAX ? UINT64_MAX : left, 0};
    if (!wt_print_thread_ranges(&printer, launch, threads)) return wt_fail_memory(error);
    l->totals->rows += printer.lines;
    return true;
}

static uint64_t gid_of(const wt_launch *launch, wt_thread thread)
{
    return thread.block * launch->block_threads + thread.thread;
}

static bool add_run(lister *l, const wt_launch *launch, wt_thread first, wt_thread last, wt_error *error)
{
    if (l->totals->rows++ >= l->query->limit) return true;
    uint64_t first_gid = gid_of(launch, first), last_gid = gid_of(launch, last);
    wt_cell cells[] = {
        wt_number_cell(launch->number),
        wt_text_cell(launch->signature->name),
        wt_number_cell(last_gid - first_gid + 1),
        wt_number_cell(first_gid),
        wt_number_cell(last_gid),
        wt_number_cell(first.block),
        wt_number_cell(first.thread),
        wt_number_cell(last.block),
        wt_number_cell(last.thread),
    };
    return wt_table_add(&l->table, cells, error);
}

static bool add_runs(lister *l, const wt_launch *launch, const wt_threads *threads, wt_error *error)
{
    wt_thread first = wt_threads_first(threads), last = first;
    for (size_t i = 0; i < threads->count; i++) {
        const wt_warp_lanes *warp = &threads->items[i];
        WT_EACH_LANE (lane, warp->mask) {
            wt_thread next = {warp->block, warp->warp * WT_WARP_LANES + lane};
            if (gid_of(launch, next) - gid_of(launch, last) > 1) {
                if (!add_run(l, launch, first, last, error)) return false;
                first = next;
            }
            last = next;
        }
    }
    return add_run(l, launch, first, last, error);
}

static bool list_launch(void *context, const wt_launch *launch, wt_threads *threads, wt_error *error)
{
    lister *l = context;
    l->totals->threads += wt_threads_count(threads);
    l->totals->launches++;
    if (l->query->format == WT_TABLE_TEXT) return print_ranges(l, launch, threads, error);
    return add_runs(l, launch, threads, error);
}

bool wt_query_threads(const wt_query *query, wt_query_totals *totals, wt_error *error)
{
    lister l = {
        query,
        totals,
        {.out = query->out, .format = query->format, .names = names, .column_count = WT_COUNT(names)}};
    bool ok = wt_table_begin(&l.table, error) && wt_search_threads(&query->search, list_launch, &l, error);
    wt_table_end(&l.table);
    return ok;
}

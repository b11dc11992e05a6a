/* The matching events, by launch and block and then in each block's own order.
 *
 * A first search counts them by block. Further ones fetch as many blocks at a time as fit in memory, so any
 * number of rows can be written, and a short list of a large trace costs little more than its count. */
#include <stdlib.h>

#include "analyzer/query/event_rows.h"
#include "analyzer/query/query.h"

enum { WINDOW_ROWS = 1 << 18 };

typedef struct {
    wt_threads threads;
    wt_map rows_by_block;
    uint64_t events;
} census;

typedef WT_ARRAY(wt_event_row) row_list;

typedef struct {
    const wt_query *query;
    wt_query_totals *totals;
    wt_search fetch;
    wt_table table;
    wt_opcodes opcodes;
    census launch;
    row_list window;
} lister;

static bool add_rows(census *c, uint64_t block, uint64_t rows)
{
    uint64_t *count = wt_map_insert(&c->rows_by_block, block);
    if (count) *count += rows;
    return count != NULL;
}

static bool count_match(void *context, void *strand, const wt_match *match, wt_error *error)
{
    (void)context;
    census *c = strand;
    c->events += (uint64_t)wt_lane_count(match->mask) * match->event->repeat;
    return (add_rows(c, match->block, wt_lane_count(match->mask)) &&
            wt_threads_add(&c->threads, match->block, match->warp, match->mask)) ||
           wt_fail_memory(error);
}

static bool merge_census(void *context, void *strand, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    lister *l = context;
    const census *c = strand;
    l->totals->events += c->events;
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&c->rows_by_block, entry));) {
        l->totals->rows += entry->value;
        if (!add_rows(&l->launch, entry->key, entry->value)) return wt_fail_memory(error);
    }
    return wt_threads_add_all(&l->launch.threads, &c->threads) || wt_fail_memory(error);
}

static void free_census(void *context, void *strand)
{
    (void)context;
    census *c = strand;
    wt_threads_free(&c->threads);
    wt_map_free(&c->rows_by_block);
    *c = (census){0};
}

static bool write_row(lister *l, const wt_launch *launch, const wt_event_row *row, wt_error *error)
{
    return l->table.row_count >= l->query->limit ||
           wt_event_table_add(&l->table, l->fetch.trace, launch, row, &l->opcodes, error);
}

/* One block's matches come in order and from one thread, so they need not be kept. */
static bool write_match(void *context, void *strand, const wt_match *match, wt_error *error)
{
    (void)strand;
    WT_EACH_LANE (lane, match->mask) {
        wt_event_row row = wt_event_row_of(match, lane);
        if (!write_row(context, match->launch, &row, error)) return false;
    }
    return true;
}

static bool keep_match(void *context, void *strand, const wt_match *match, wt_error *error)
{
    (void)context;
    row_list *rows = strand;
    WT_EACH_LANE (lane, match->mask) {
        if (!wt_array_push(rows, wt_event_row_of(match, lane))) return wt_fail_memory(error);
    }
    return true;
}

static bool merge_rows(void *context, void *strand, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    lister *l = context;
    const row_list *rows = strand;
    for (size_t i = 0; i < rows->count; i++)
        if (!wt_array_push(&l->window, rows->items[i])) return wt_fail_memory(error);
    return true;
}

static void free_rows(void *context, void *strand)
{
    (void)context;
    free(((row_list *)strand)->items);
}

static int compare_rows(const void *left, const void *right)
{
    const wt_event_row *a = left, *b = right;
    if (a->thread.block != b->thread.block) return a->thread.block < b->thread.block ? -1 : 1;
    if (a->sequence != b->sequence) return a->sequence < b->sequence ? -1 : 1;
    return (int)a->thread.thread - (int)b->thread.thread;
}

static bool write_window(lister *l, const wt_launch *launch, const wt_threads *threads, wt_error *error)
{
    wt_search search = wt_search_narrowed(&l->fetch, launch->number);
    search.within = threads;
    if (threads->items[0].block == threads->items[threads->count - 1].block) {
        search.scan.threads = 1;
        return wt_search_run(&search, &(wt_consumer){.context = l, .take = write_match}, error);
    }
    l->window.count = 0;
    wt_consumer keeper = {l, sizeof(row_list), keep_match, merge_rows, NULL, free_rows};
    if (!wt_search_run(&search, &keeper, error)) return false;
    if (l->window.count) qsort(l->window.items, l->window.count, sizeof *l->window.items, compare_rows);
    for (size_t i = 0; i < l->window.count; i++)
        if (!write_row(l, launch, &l->window.items[i], error)) return false;
    return true;
}

/* Where the window that starts at that warp of the launch's matches ends. */
static size_t window_end(const lister *l, size_t start)
{
    const wt_threads *threads = &l->launch.threads;
    uint64_t rows = 0, wanted = l->query->limit - l->table.row_count;
    for (size_t end = start; end < threads->count; end++) {
        uint64_t block = threads->items[end].block;
        if (end > start && block == threads->items[end - 1].block) continue;
        uint64_t more = wt_map_get(&l->launch.rows_by_block, block);
        if (end > start && (rows >= wanted || rows + more > WINDOW_ROWS)) return end;
        rows += more;
    }
    return threads->count;
}

static bool write_launch(void *context, const wt_launch *launch, wt_error *error)
{
    lister *l = context;
    wt_threads *threads = &l->launch.threads;
    wt_threads_seal(threads);
    l->totals->threads += wt_threads_count(threads);
    l->totals->launches += threads->count > 0;
    bool ok = true;
    for (size_t start = 0, end; ok && start < threads->count && l->table.row_count < l->query->limit;
         start = end) {
        end = window_end(l, start);
        ok = write_window(l, launch, &(wt_threads){.items = threads->items + start, .count = end - start},
                          error);
    }
    free_census(l, &l->launch);
    return ok;
}

bool wt_query_events(const wt_query *query, wt_query_totals *totals, wt_error *error)
{
    wt_predicate *columns = wt_predicate_parse_columns(WT_EVENT_ROW_COLUMNS, error);
    if (!columns) return false;
    wt_search count = query->search;
    count.by_event = totals->by_event = true;
    lister l = {query, totals, count, wt_event_table(query->out, query->format), .opcodes = WT_NO_OPCODES};
    l.fetch.columns = columns;

    wt_consumer counter = {&l, sizeof(census), count_match, merge_census, write_launch, free_census};
    bool ok = wt_table_begin(&l.table, error) && wt_search_run(&count, &counter, error);
    wt_table_end(&l.table);
    wt_opcodes_free(&l.opcodes);
    free_census(&l, &l.launch);
    free(l.window.items);
    wt_predicate_free(columns);
    return ok;
}

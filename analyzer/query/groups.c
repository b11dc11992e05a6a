/* A row for each value of the --group-by expressions. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/query/group_set.h"

enum { MOST_COLUMNS = WT_PREDICATE_MAX_COLUMNS + 2 };

static bool is_address(const char *name)
{
    return strcmp(name, "addr") == 0 || strcmp(name, "buffer") == 0 || strcmp(name, "pc") == 0;
}

static bool write_rows(const wt_query *query, const wt_group_set *groups, wt_table *table, wt_error *error)
{
    bool ok = wt_table_begin(table, error);
    for (size_t row = 0; ok && row < groups->list.count && row < query->limit; row++) {
        const wt_group *group = groups->list.items[row];
        wt_cell cells[MOST_COLUMNS];
        for (size_t i = 0; i < group->key_count; i++) {
            cells[i] = group->keys[i];
            cells[i].hexadecimal = is_address(table->names[i]);
        }
        cells[group->key_count] = wt_number_cell(group->threads);
        cells[group->key_count + 1] = wt_number_cell(group->events);
        ok = wt_table_add(table, cells, error);
    }
    wt_table_end(table);
    return ok;
}

static bool write_groups(const wt_query *query, const wt_group_set *groups, bool by_event, wt_error *error)
{
    size_t key_count = wt_predicate_column_count(query->search.columns);
    char *keys[WT_PREDICATE_MAX_COLUMNS] = {0};
    const char *names[MOST_COLUMNS] = {0};
    bool ok = true;
    for (size_t i = 0, length; ok && i < key_count; i++) {
        const char *text = wt_predicate_column_text(query->search.columns, i, &length);
        names[i] = keys[i] = strndup(text, length);
        ok = keys[i] || wt_fail_memory(error);
    }
    names[key_count] = "threads";
    names[key_count + 1] = "events";
    wt_table table = {
        .out = query->out, .format = query->format, .names = names, .column_count = key_count + 1 + by_event};
    ok = ok && write_rows(query, groups, &table, error);
    for (size_t i = 0; i < key_count; i++)
        free(keys[i]);
    return ok;
}

bool wt_query_groups(const wt_query *query, wt_query_totals *totals, wt_error *error)
{
    wt_search search = query->search;
    search.by_event =
        wt_predicate_is_about_events(search.predicate) || wt_predicate_is_about_events(search.columns);
    wt_group_set groups = {0};
    bool ok = wt_group_matches(&search, &groups, error);
    if (query->largest_first) wt_group_set_sort_by_size(&groups);
    *totals =
        (wt_query_totals){groups.list.count, groups.threads, groups.launches, groups.events, search.by_event};
    ok = ok && write_groups(query, &groups, search.by_event, error);
    wt_group_set_free(&groups);
    return ok;
}

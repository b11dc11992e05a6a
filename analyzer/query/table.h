/* Rows as aligned text, JSON, JSON Lines or CSV, written as they come. */
#ifndef WT_ANALYZER_QUERY_TABLE_H
#define WT_ANALYZER_QUERY_TABLE_H

#include <stdio.h>

#include "analyzer/predicate/value.h"
#include "base/array.h"
#include "base/error.h"

typedef enum { WT_TABLE_TEXT, WT_TABLE_JSON, WT_TABLE_JSON_LINES, WT_TABLE_CSV } wt_table_format;

/* A zeroed one has no value. */
typedef struct {
    wt_scalar value;
    wt_type type;
    bool has_value;
    bool hexadecimal; /* in text */
    bool is_trusted;  /* a string that warptrace made, so that a leading minus is no formula */
} wt_cell;

static inline wt_cell wt_number_cell(uint64_t number)
{
    return (wt_cell){.has_value = true, .type = WT_UNSIGNED, .value.bits = number};
}

/* An empty string has no value. */
static inline wt_cell wt_text_cell(const char *text)
{
    return (wt_cell){.has_value = *text != '\0', .type = WT_STRING, .value.string = text};
}

static inline wt_cell wt_lane_cell(wt_type type, const wt_lanes *value, unsigned lane)
{
    if (!(value->defined >> lane & 1)) return (wt_cell){0};
    return (wt_cell){.has_value = true, .type = type, .value = wt_lanes_get(value, lane)};
}

/* Set the first five, and leave the rest zero. No other thread may write to `out` meanwhile. */
typedef struct {
    FILE *out;
    wt_table_format format;
    const char *const *names;
    size_t column_count;
    /* Every text of a CSV is quoted, so that a reader that guesses the dialect from the first rows is right.
     */
    bool always_quotes;

    uint64_t row_count;
    WT_ARRAY(char *) pending; /* text is aligned some rows at a time */
    struct wt_table_column *columns;
} wt_table;

/* An untrusted text as a table that always quotes has it. The caller frees it. NULL if memory ran out. */
char *wt_table_quote(wt_table_format format, const char *text);

/* As JSON, the table is an array without a line end. */
bool wt_table_begin(wt_table *table, wt_error *error);
/* Also fails once the output does. */
bool wt_table_add(wt_table *table, const wt_cell *cells, wt_error *error);
/* Writes what is pending and frees it; call it after a failure too. */
void wt_table_end(wt_table *table);

#endif

#include "analyzer/query/table.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"

enum { ALIGNED_ROWS = 1000, WIDEST_PADDING = 60 };

/* Machine formats repeat a few strings, such as a kernel's name, in millions of rows. */
struct wt_table_column {
    char *last_text, *last_quoted;
    size_t width;
    bool is_numeric;
};

/* These two return a string that the caller frees, or NULL if memory ran out. */
static char *json_quoted(const char *text)
{
    json_t *string = wt_json_text(text);
    char *quoted = string ? json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII) : NULL;
    json_decref(string);
    return quoted;
}

static char *csv_quoted(const char *untrusted, bool may_be_formula, bool is_always_quoted)
{
    char *text = wt_safe_text(untrusted), *quoted = text ? malloc(2 * strlen(text) + sizeof "\"'\"") : NULL;
    if (quoted) {
        const char *quote = is_always_quoted || strpbrk(text, "\",;\t") ? "\"" : "";
        char first = text[strspn(text, " \t")], *end = stpcpy(quoted, quote);
        if (may_be_formula && first && strchr("=+-@", first)) *end++ = '\'';
        for (const char *next = text; *next; *end++ = *next++)
            if (*next == '"') *end++ = '"';
        stpcpy(end, quote);
    }
    free(text);
    return quoted;
}

char *wt_table_quote(wt_table_format format, const char *text)
{
    return format == WT_TABLE_CSV ? csv_quoted(text, true, true) : json_quoted(text);
}

static bool print_string(const wt_table *table, struct wt_table_column *column, const wt_cell *cell)
{
    const char *text = cell->value.string;
    if (!column->last_text || strcmp(column->last_text, text) != 0) {
        free(column->last_text);
        free(column->last_quoted);
        column->last_quoted = table->format == WT_TABLE_CSV
                                  ? csv_quoted(text, !cell->is_trusted, table->always_quotes)
                                  : json_quoted(text);
        column->last_text = column->last_quoted ? strdup(text) : NULL;
        if (!column->last_text) return false;
    }
    fputs_unlocked(column->last_quoted, table->out);
    return true;
}

static bool print_cell(const wt_table *table, size_t column, const wt_cell *cell)
{
    bool is_json = table->format != WT_TABLE_CSV;
    if (!cell->has_value) {
        if (is_json) fputs_unlocked("null", table->out);
    } else if (cell->type == WT_STRING) {
        return print_string(table, &table->columns[column], cell);
    } else if (is_json && cell->type == WT_REAL && !isfinite(cell->value.real)) {
        fprintf(table->out, "\"%s\"", wt_scalar_text(cell->type, cell->value).text);
    } else {
        fputs_unlocked(wt_scalar_text(cell->type, cell->value).text, table->out);
    }
    return true;
}

/* `pending` holds the names, ready quoted. */
static bool print_json_row(const wt_table *table, const wt_cell *cells)
{
    if (table->format == WT_TABLE_JSON) fputs(table->row_count ? ",\n  " : "\n  ", table->out);
    for (size_t i = 0; i < table->column_count; i++) {
        fputs_unlocked(i ? ", " : "{", table->out);
        fputs_unlocked(table->pending.items[i], table->out);
        fputs_unlocked(": ", table->out);
        if (!print_cell(table, i, &cells[i])) return false;
    }
    fputs(table->format == WT_TABLE_JSON ? "}" : "}\n", table->out);
    return true;
}

/* Without cells, prints the names. */
static bool print_csv_row(const wt_table *table, const wt_cell *cells)
{
    for (size_t i = 0; i < table->column_count; i++) {
        wt_cell cell = cells ? cells[i] : wt_text_cell(table->names[i]);
        if (!print_cell(table, i, &cell)) return false;
        fputc_unlocked(i + 1 < table->column_count ? ',' : '\n', table->out);
    }
    return true;
}

static char *cell_text(const wt_cell *cell)
{
    if (!cell->has_value) return strdup("-");
    if (cell->type == WT_STRING) return wt_safe_text(cell->value.string);
    wt_number_text number = wt_scalar_text(cell->type, cell->value);
    bool is_negative = cell->type == WT_SIGNED && cell->value.integer < 0;
    if (cell->hexadecimal && cell->type != WT_REAL && !is_negative)
        snprintf(number.text, sizeof number.text, "0x%" PRIx64, cell->value.bits);
    return strdup(number.text);
}

/* Takes over the text, which is NULL if memory ran out. */
static bool keep(wt_table *table, char *text)
{
    if (text && wt_array_push(&table->pending, text)) return true;
    free(text);
    return false;
}

static void drop_pending(wt_table *table)
{
    for (size_t i = 0; i < table->pending.count; i++)
        free(table->pending.items[i]);
    table->pending.count = 0;
}

static void print_pending_rows(wt_table *table)
{
    size_t columns = table->column_count;
    for (size_t i = 0; i < table->pending.count; i++)
        table->columns[i % columns].width =
            WT_MAX(table->columns[i % columns].width, strnlen(table->pending.items[i], WIDEST_PADDING));
    for (size_t i = 0; i < table->pending.count; i++) {
        size_t column = i % columns;
        bool is_last = column + 1 == columns;
        int width = (int)table->columns[column].width;
        if (!table->columns[column].is_numeric) width = is_last ? 0 : -width;
        fprintf(table->out, "%*s%s", width, table->pending.items[i], is_last ? "\n" : "  ");
    }
    drop_pending(table);
}

static bool keep_text_row(wt_table *table, const wt_cell *cells)
{
    for (size_t i = 0; i < table->column_count; i++) {
        table->columns[i].is_numeric |= cells[i].has_value && cells[i].type != WT_STRING;
        if (!keep(table, cell_text(&cells[i]))) return false;
    }
    if (table->pending.count >= ALIGNED_ROWS * table->column_count) print_pending_rows(table);
    return true;
}

bool wt_table_begin(wt_table *table, wt_error *error)
{
    table->columns = calloc(table->column_count, sizeof *table->columns);
    if (!table->columns) return wt_fail_memory(error);
    if (table->format == WT_TABLE_CSV) return print_csv_row(table, NULL) || wt_fail_memory(error);
    if (table->format == WT_TABLE_JSON) fputc('[', table->out);
    bool ok = true;
    for (size_t i = 0; ok && i < table->column_count; i++)
        ok = keep(table, table->format == WT_TABLE_TEXT ? wt_safe_text(table->names[i])
                                                        : json_quoted(table->names[i]));
    return ok || wt_fail_memory(error);
}

bool wt_table_add(wt_table *table, const wt_cell *cells, wt_error *error)
{
    bool ok = table->format == WT_TABLE_TEXT  ? keep_text_row(table, cells)
              : table->format == WT_TABLE_CSV ? print_csv_row(table, cells)
                                              : print_json_row(table, cells);
    table->row_count++;
    if (!ok) return wt_fail_memory(error);
    return !ferror(table->out) || wt_fail(error, "cannot write the rows: %s", strerror(errno));
}

void wt_table_end(wt_table *table)
{
    if (table->format == WT_TABLE_TEXT && table->row_count) print_pending_rows(table);
    if (table->format == WT_TABLE_JSON) fputs(table->row_count ? "\n]" : "]", table->out);
    drop_pending(table);
    free(table->pending.items);
    for (size_t i = 0; table->columns && i < table->column_count; i++) {
        free(table->columns[i].last_text);
        free(table->columns[i].last_quoted);
    }
    free(table->columns);
}

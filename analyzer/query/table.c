#include "analyzer/query/table.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNED_ROWS = 1000, WIDEST_PADDING = 60 };

static char *json_quoted(const char *text)
{
    char *valid = wt_valid_utf8(text, strlen(text));
    json_t *string = valid ? json_string(valid) : NULL;
    char *quoted = string ? json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII) : NULL;
    json_decref(string);
    free(valid);
    return quoted;
}

bool wt_print_json_string(FILE *out, const char *text)
{
    char *quoted = text ? json_quoted(text) : strdup("null");
    if (!quoted) return false;
    fputs(quoted, out);
    free(quoted);
    return true;
}

static bool print_json_cell(FILE *out, const wt_cell *cell)
{
    if (cell->has_value && cell->type == WT_STRING) return wt_print_json_string(out, cell->value.string);
    const char *quote = cell->has_value && cell->type == WT_REAL && !isfinite(cell->value.real) ? "\"" : "";
    fprintf(out, "%s%s%s", quote, cell->has_value ? wt_scalar_text(cell->type, cell->value).text : "null",
            quote);
    return true;
}

/* `pending` holds the names, ready quoted. */
static bool print_json_row(const wt_table *table, const wt_cell *cells)
{
    if (table->format == WT_TABLE_JSON) fputs(table->row_count ? ",\n  " : "\n  ", table->out);
    for (size_t i = 0; i < table->column_count; i++) {
        fprintf(table->out, "%s%s: ", i ? ", " : "{", table->pending.items[i]);
        if (!print_json_cell(table->out, &cells[i])) return false;
    }
    fputs(table->format == WT_TABLE_JSON ? "}" : "}\n", table->out);
    return true;
}

static bool print_csv_cell(FILE *out, const wt_cell *cell)
{
    if (!cell->has_value) return true;
    if (cell->type != WT_STRING) return fputs(wt_scalar_text(cell->type, cell->value).text, out), true;
    char *text = wt_safe_text(cell->value.string);
    if (!text) return false;
    const char *quote = strpbrk(text, "\",;\t") ? "\"" : "";
    char first = text[strspn(text, " \t")];
    bool is_formula = !cell->is_trusted && first && strchr("=+-@", first);
    fprintf(out, "%s%s", quote, is_formula ? "'" : "");
    for (const char *next = text; *next; next++) {
        if (*next == '"') fputc('"', out);
        fputc(*next, out);
    }
    fputs(quote, out);
    free(text);
    return true;
}

static bool print_csv_row(const wt_table *table, const wt_cell *cells)
{
    for (size_t i = 0; i < table->column_count; i++) {
        wt_cell cell = cells ? cells[i] : wt_text_cell(table->names[i]);
        if (!print_csv_cell(table->out, &cell)) return false;
        fputc(i + 1 < table->column_count ? ',' : '\n', table->out);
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
        table->widths[i % columns] =
            WT_MAX(table->widths[i % columns], strnlen(table->pending.items[i], WIDEST_PADDING));
    for (size_t i = 0; i < table->pending.count; i++) {
        size_t column = i % columns;
        bool is_last = column + 1 == columns;
        int width = (int)table->widths[column];
        if (!table->is_numeric[column]) width = is_last ? 0 : -width;
        fprintf(table->out, "%*s%s", width, table->pending.items[i], is_last ? "\n" : "  ");
    }
    drop_pending(table);
}

static bool keep_text_row(wt_table *table, const wt_cell *cells)
{
    for (size_t i = 0; i < table->column_count; i++) {
        table->is_numeric[i] |= cells[i].has_value && cells[i].type != WT_STRING;
        if (!keep(table, cell_text(&cells[i]))) return false;
    }
    if (table->pending.count >= ALIGNED_ROWS * table->column_count) print_pending_rows(table);
    return true;
}

bool wt_table_begin(wt_table *table, wt_error *error)
{
    if (table->format == WT_TABLE_CSV) return print_csv_row(table, NULL) || wt_fail_memory(error);
    if (table->format == WT_TABLE_JSON) fputc('[', table->out);
    table->widths = calloc(table->column_count, sizeof *table->widths);
    table->is_numeric = calloc(table->column_count, sizeof *table->is_numeric);
    bool ok = table->widths && table->is_numeric;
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
    free(table->widths);
    free(table->is_numeric);
}

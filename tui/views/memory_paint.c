/* The memory view's cells, and the words for the one under the cursor. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tui/views/memory.h"

typedef struct {
    bool is_outside, is_written, has_value, is_special, touched, marked, unordered;
    wt_scalar value;
} cell;

static cell read_cell(const wt_memory_state *view, int64_t element)
{
    const wt_snapshot_byte *bytes = wt_element_bytes_at(view, element);
    uint32_t size_bytes = (uint32_t)wt_element_bytes(view);
    cell it = {.is_outside = !wt_span_holds(view->region.span,
                                            wt_span_at(wt_element_address(view, element), size_bytes))};
    if (!bytes) return it;
    for (const wt_snapshot_byte *byte = bytes; byte < bytes + size_bytes; byte++) {
        it.is_written |=
            byte->unseen || byte->unordered || (byte->write.call && byte->write.kind != WT_ENTRY_ALLOCATE);
        it.touched |= byte->touched;
        it.marked |= byte->marked;
        it.unordered |= byte->unordered;
    }
    it.is_written |= view->region.has_unseen_writers;
    uint8_t value[sizeof(uint64_t)];
    it.has_value = wt_snapshot_value(bytes, size_bytes, value);
    if (it.has_value) it.value = wt_bits_read(view->type, value);
    it.is_special = it.has_value && wt_bits_table[view->type].type == WT_REAL && !isfinite(it.value.real);
    return it;
}

/* As many digits as fit. */
static wt_label value_label(const wt_memory_state *view, wt_scalar value, int columns)
{
    wt_type type = wt_bits_table[view->type].type;
    wt_label label = wt_phrase("%s", wt_scalar_text(type, value).text);
    if (view->type == WT_BITS_U64 && value.bits > UINT32_MAX) label = wt_phrase("0x%" PRIx64, value.bits);
    for (int digits = columns; digits > 0 && (int)strlen(label.text) > columns; digits--)
        label = wt_phrase("%.*g", digits, wt_scalar_real(type, value));
    return label;
}

/* After a cell's text, where there is room. */
static int padding(const wt_memory_state *view)
{
    return view->cell_width > view->text_width + 1;
}

static void draw_cell(const wt_memory_state *view, wt_area area, int64_t element)
{
    cell it = read_cell(view, element);
    bool is_read_unwritten = it.touched && !it.is_written && !it.is_outside &&
                             wt_course_step(view->browser)->site.kind != WT_STORE;
    bool is_stray = (it.is_outside || view->region.is_freed) && (it.touched || it.marked);
    bool is_bad = it.is_special || is_read_unwritten || is_stray;
    wt_ground ground = element == wt_cursor_element(view) ? WT_ON_CURSOR
                       : it.touched                       ? (is_bad ? WT_ON_ALARM : WT_ON_HIGHLIGHT)
                                                          : WT_ON_NOTHING;
    wt_style style = is_bad                                            ? WT_BAD
                     : it.marked                                       ? WT_DOUBTFUL
                     : it.has_value && !it.unordered && !it.is_outside ? WT_PLAIN
                                                                       : WT_FAINT;
    wt_label text = is_stray            ? wt_phrase(it.is_outside ? "oob" : "freed")
                    : it.is_outside     ? (wt_label){""}
                    : it.has_value      ? value_label(view, it.value, area.width - 1 - padding(view))
                    : is_read_unwritten ? wt_phrase("unset")
                                        : wt_phrase("%s", it.is_written ? wt_glyph(WT_GLYPH_SPECK) : "-");
    wt_pen pen = wt_pen_on(area, ground);
    pen.x = WT_MAX(area.width - padding(view) - (int)mbstowcs(NULL, text.text, 0), 0);
    wt_draw(&pen, style, "%s", text.text);
}

static void draw_cells(const wt_memory_state *view)
{
    const wt_area *area = &view->cells;
    wt_pen ruler = {.area = {area->x, area->y - 1, area->width, 1}};
    for (int column = 0; column < view->columns; column++)
        wt_draw(&ruler, WT_FAINT, "%*s%*s", view->cell_width - padding(view),
                wt_phrase("+%" PRId64, view->left_column + column).text, padding(view), "");
    for (int row = 0; row < view->rows; row++) {
        int64_t first = (view->top_row + row) * view->row_elements;
        wt_pen margin = {.area = {0, area->y + row, area->x, 1}};
        bool is_inside = first >= 0 && wt_element_address(view, first) < view->region.span.end;
        bool has_cursor = wt_divide_down(wt_cursor_element(view), view->row_elements) == view->top_row + row;
        if (is_inside || has_cursor)
            wt_draw(&margin, is_inside ? WT_ACCENT : WT_FAINT, "%*" PRId64, area->x - 1, first);
        for (int column = 0; column < view->columns; column++)
            draw_cell(view,
                      (wt_area){area->x + column * view->cell_width, area->y + row, view->cell_width, 1},
                      first + view->left_column + column);
    }
}

static void draw_words(const wt_memory_state *view, wt_area area)
{
    int64_t element = wt_cursor_element(view);
    const wt_snapshot_byte *bytes = wt_element_bytes_at(view, element);
    cell it = read_cell(view, element);
    wt_pen legend = {.area = wt_cut_bottom(&area, 1)}, pen = wt_pen_for_prose(area);
    wt_draw(&pen, WT_STRONG, "%s[%" PRId64 "]", view->region.name.text, element);
    if (it.has_value)
        wt_draw(&pen, it.is_special ? WT_BAD : WT_STRONG, " = %s",
                value_label(view, it.value, sizeof(wt_number_text)).text);
    if (it.is_outside)
        wt_draw(&pen, WT_BAD, " is outside the %s",
                wt_counted(view->region.span.end - view->region.span.start, "byte").text);
    if (bytes && (!it.is_outside || bytes->write.call))
        wt_draw(&pen, WT_PLAIN, ": %s", wt_last_write_label(view->browser->trace, bytes).text);
    bool has_all_values = view->browser->trace->contents->process.values == WT_VALUES_ALL;
    wt_draw(&legend, WT_FAINT, " - not written   %s written, but its value is not in the trace%s",
            wt_glyph(WT_GLYPH_SPECK), has_all_values ? "" : " (--values all)");
}

void wt_memory_draw(void *state, wt_area area)
{
    const wt_memory_state *view = state;
    const wt_region *region = &view->region;
    wt_course_draw_heading(view->browser, &area, true);
    wt_draw_rule(wt_cut_top(&area, 1),
                 wt_phrase("%s%s, %s, as %s in rows of %" PRId64, region->name.text,
                           region->is_freed ? " (freed)" : "",
                           wt_counted(region->span.end - region->span.start, "byte").text,
                           wt_bits_table[view->type].name, view->row_elements)
                     .text);
    draw_cells(view);
    draw_words(view, wt_cut_bottom(&area, WT_MEMORY_ROWS_BELOW));
}

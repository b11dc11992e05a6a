/* Source and SASS side by side. Each follows the step, and the other's cursor. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/inspect/counts.h"
#include "base/text.h"
#include "tui/browser.h"
#include "tui/views/syntax.h"

enum { COUNT_COLUMNS = 6, WIDEST_SASS = 62, LEAST_FOR_OFFSETS = 40 };

typedef struct {
    wt_browser *browser;
    wt_code_counts counts;
    wt_slot counts_slot;
    uint64_t followed;       /* the order of the step that the cursors last went to */
    wt_place step;           /* that step's */
    uint32_t function;       /* whose SASS is shown */
    const wt_code *code;     /* or NULL */
    const wt_source *source; /* whose lines are shown, or NULL */
    WT_ARRAY(size_t) starts; /* of each line, and of where one after the last would be */
    wt_list lines, sass;
    bool in_sass; /* where there is a choice */
} source_view;

static bool load_counts(void *state, wt_error *error)
{
    source_view *view = state;
    wt_search search = wt_filter_search(view->browser);
    wt_code_counts_free(&view->counts);
    return wt_code_counts_read(&view->counts, &search, view->browser->focus.launch->number, error);
}

static void show_source(source_view *view, const wt_source *source)
{
    if (!source || !source->text_bytes || source == view->source) return;
    size_t at = wt_byte_order_mark(source->text, source->text_bytes);
    view->starts.count = 0;
    bool ok;
    while ((ok = wt_array_push(&view->starts, at)) && at < source->text_bytes) {
        const char *end = memchr(source->text + at, '\n', source->text_bytes - at);
        at = (end ? (size_t)(end - source->text) : source->text_bytes) + 1;
    }
    view->source = ok && view->starts.count > 1 ? source : NULL;
    wt_list_resize(&view->lines, view->source ? view->starts.count - 1 : 0);
}

static wt_place place_of(const source_view *view, size_t instruction)
{
    return wt_place_at(view->browser->trace, view->function, view->code->instructions[instruction].offset);
}

static void go_to_line(source_view *view, const wt_place *place)
{
    show_source(view, place->source);
    if (view->source && place->source == view->source && place->line)
        view->lines.cursor = WT_MIN(place->line, view->lines.count) - 1;
}

static bool is_of_chosen_line(const source_view *view, size_t instruction)
{
    wt_place place = place_of(view, instruction);
    return view->source && place.source == view->source && place.line == view->lines.cursor + 1;
}

/* To the line's first instruction that made events, or else its first. */
static void go_to_instruction(source_view *view)
{
    bool found = false;
    for (size_t i = 0; i < view->sass.count; i++) {
        if (!is_of_chosen_line(view, i)) continue;
        bool made_events =
            wt_count_at_instruction(&view->counts, view->function, view->code->instructions[i].offset);
        if (made_events || !found) view->sass.cursor = i;
        if (made_events) return;
        found = true;
    }
}

static void follow_step(source_view *view, const wt_walk_step *step)
{
    const wt_contents *contents = view->browser->trace->contents;
    uint32_t function =
        step->site.function != WT_NONE ? step->site.function : view->browser->focus.launch->function->id;
    if (function != view->function) view->source = NULL;
    view->followed = step->moment.order;
    view->function = function;
    view->code = contents->code[function].instruction_count ? &contents->code[function] : NULL;
    view->step = wt_place_at(view->browser->trace, function, step->site.offset);
    wt_list_resize(&view->sass, contents->code[function].instruction_count);
    if (view->code && view->step.instruction)
        view->sass.cursor = (size_t)(view->step.instruction - view->code->instructions);
    go_to_line(view, &view->step);
}

static bool prepare(void *state, wt_area area, wt_error *error)
{
    (void)area;
    source_view *view = state;
    wt_browser *browser = view->browser;
    if (!wt_course_prepare(browser, error)) return false;
    if (view->followed != browser->focus.order) follow_step(view, wt_course_step(browser));
    if (!view->code)
        return wt_fail(error, "This trace has no disassembly of %.200s. Record with nvdisasm on the PATH.",
                       browser->trace->signatures[view->function].short_name);
    view->lines.inactive = view->in_sass || !view->source;
    view->sass.inactive = !view->lines.inactive;
    return wt_fill(browser, &view->counts_slot,
                   WT_KEY_OF(browser->focus.launch->number, browser->filter.version), "Counting", load_counts,
                   view, error);
}

/* At most five characters: "512", "64.0K", "1.31M". */
static wt_label count_label(uint64_t count)
{
    enum { LONGEST_PLAIN = 99999, THOUSAND = 1000 };
    if (count <= LONGEST_PLAIN) return count ? wt_phrase("%" PRIu64, count) : (wt_label){""};
    const char *unit = "KMGTPE";
    double scaled = (double)count / THOUSAND;
    for (; scaled >= THOUSAND - 0.5; unit++)
        scaled /= THOUSAND;
    return wt_phrase("%.3g%c", scaled, *unit);
}

static void draw_gutter(const source_view *view, wt_pen *pen, uint64_t count, bool is_step)
{
    wt_style style =
        view->browser->filter.predicate || count > view->counts.busiest_line / 2 ? WT_DOUBTFUL : WT_PLAIN;
    wt_draw(pen, style, "%*s", COUNT_COLUMNS, count_label(count).text);
    wt_draw(pen, WT_KEY, "%s", is_step ? wt_glyph(WT_GLYPH_RIGHT) : " ");
}

static void draw_line(const void *state, wt_pen *pen, size_t row)
{
    const source_view *view = state;
    uint32_t line = (uint32_t)row + 1;
    const char *text = view->source->text + view->starts.items[row];
    size_t length = view->starts.items[row + 1] - view->starts.items[row] - 1;
    draw_gutter(view, pen, wt_count_at_line(&view->counts, view->source, line),
                view->step.source == view->source && view->step.line == line);
    wt_draw(pen, WT_FAINT, "%*" PRIu32 " ", snprintf(NULL, 0, "%zu", view->lines.count), line);
    wt_draw_source_line(pen, text, length - (length && text[length - 1] == '\r'));
}

static void draw_instruction(const void *state, wt_pen *pen, size_t row)
{
    const source_view *view = state;
    const wt_instruction *instruction = &view->code->instructions[row];
    uint64_t count = wt_count_at_instruction(&view->counts, view->function, instruction->offset);
    if (!pen->ground && !pen->copy && is_of_chosen_line(view, row)) *pen = wt_pen_on(pen->area, WT_ON_BAR);
    draw_gutter(view, pen, count, instruction == view->step.instruction);
    if (pen->area.width >= LEAST_FOR_OFFSETS) wt_draw(pen, WT_FAINT, "%04" PRIx32 " ", instruction->offset);
    wt_draw_sass(pen, instruction->text, count > 0);
    wt_place place = place_of(view, row);
    if (!view->source && place.line) wt_draw_right(pen, WT_ACCENT, wt_place_label(&place).text);
}

static wt_list *list(void *state, wt_rows *rows)
{
    source_view *view = state;
    *rows = (wt_rows){view->lines.inactive ? draw_instruction : draw_line, state};
    return view->lines.inactive ? &view->sass : &view->lines;
}

static void moved(void *state)
{
    source_view *view = state;
    if (view->lines.inactive) {
        wt_place place = place_of(view, view->sass.cursor);
        go_to_line(view, &place);
    } else {
        go_to_instruction(view);
    }
}

/* A narrow screen gives more to the side that has the keys. */
static int sass_columns(const source_view *view, int width)
{
    if (!view->source) return width;
    return WT_MIN(view->in_sass ? width * 3 / 5 : width * 2 / 5, WIDEST_SASS);
}

static void draw(void *state, wt_area area)
{
    source_view *view = state;
    wt_course_draw_heading(view->browser, &area, true);
    wt_area foot = wt_cut_bottom(&area, 1),
            left = wt_cut_left(&area, area.width - sass_columns(view, area.width));
    if (view->source) {
        const char *slash = strrchr(view->source->path, '/');
        wt_draw_rule(wt_cut_top(&left, 1), slash ? slash + 1 : view->source->path);
        wt_list_draw(&view->lines, left, (wt_rows){draw_line, view});
    }
    wt_draw_rule(wt_cut_top(&area, 1), view->source      ? "SASS"
                                       : view->step.line ? "SASS; the trace lacks the source's text"
                                                         : "SASS; source lines take -lineinfo");
    wt_pen wall = {.area = wt_cut_left(&area, view->source != NULL)};
    for (; wall.y < wall.area.height; wt_new_line(&wall))
        wt_draw_glyphs(&wall, WT_FAINT, WT_GLYPH_WALL, 1);
    wt_list_draw(&view->sass, area, (wt_rows){draw_instruction, view});
    wt_pen pen = {.area = foot, .x = 1};
    wt_place chosen = view->lines.inactive ? place_of(view, view->sass.cursor)
                                           : (wt_place){view->source->path, (uint32_t)view->lines.cursor + 1,
                                                        .source = view->source};
    size_t length;
    const char *text = wt_place_text(&chosen, &length);
    wt_draw_source_line(&pen, text, length);
    wt_draw_right(&pen, WT_FAINT,
                  view->browser->filter.predicate ? "counts: matching lane events" : "counts: lane events");
}

static wt_label chosen_predicate(const source_view *view)
{
    if (view->lines.inactive)
        return wt_phrase("pc == 0x%" PRIx32, view->code->instructions[view->sass.cursor].offset);
    return wt_phrase("line == %zu", view->lines.cursor + 1);
}

static bool act(void *state, wt_ui_action action)
{
    source_view *view = state;
    wt_error error;
    if (action == WT_DO_LEFT || action == WT_DO_RIGHT)
        view->in_sass = action == WT_DO_RIGHT;
    else if (action != WT_DO_OPEN)
        return wt_course_act(view->browser, action);
    else if (wt_filter_set(view->browser, chosen_predicate(view).text, &error))
        wt_show(view->browser, WT_MAP);
    else
        wt_tell(view->browser, WT_BAD, "%s", error.message);
    return true;
}

static bool click(void *state, int x, int y)
{
    source_view *view = state;
    if (!view->source || !wt_list_click(view->in_sass ? &view->lines : &view->sass, x, y)) return false;
    view->lines.inactive = view->in_sass = !view->in_sass;
    moved(view);
    return false;
}

static void command(void *state, FILE *out)
{
    const source_view *view = state;
    wt_print_query(view->browser, out, view->lines.inactive ? " --group-by pc" : " --group-by line");
}

static void free_state(void *state)
{
    source_view *view = state;
    wt_code_counts_free(&view->counts);
    free(view->starts.items);
}

const wt_tui_view wt_source_view = {"Source", sizeof(source_view), prepare, draw, act, list, moved, click,
                                    command,  free_state};

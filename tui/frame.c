/* What surrounds a view: the tabs above it, and below it the filter, messages and the key bar. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/describe/overview.h"
#include "analyzer/model/times.h"
#include "tui/browser.h"

enum { FOOT_ROWS = 3, MOST_MESSAGE_ROWS = 4, WIDEST_NOTICE = 72 };

/* Drawing the tabs or a row of keys, or with a pen that shows nothing, finding what lies at a column. */
typedef struct {
    wt_pen pen;
    int column, key;
} strip;

static void offer(strip *row, int start, int key)
{
    if (row->column >= start && row->column < row->pen.x) row->key = key;
}

static void lay_out_tabs(const wt_browser *browser, strip *row)
{
    for (int tab = 0; tab < WT_TAB_COUNT; tab++) {
        int start = row->pen.x;
        bool is_shown = tab == (int)wt_shown_view(browser);
        row->pen.ground = is_shown ? WT_ON_CURSOR : WT_ON_BAR;
        wt_draw(&row->pen, WT_KEY, " %d ", tab + 1);
        wt_draw(&row->pen, is_shown ? WT_STRONG : WT_FAINT, "%s ", wt_tui_views[tab]->name);
        offer(row, start, '1' + tab);
    }
    row->pen.ground = WT_ON_BAR;
}

static void lay_out_key(strip *row, const wt_binding *binding, const char *after)
{
    int start = row->pen.x;
    wt_draw(&row->pen, WT_KEY, "%s", wt_key_name(binding->keys[0]).text);
    wt_draw(&row->pen, WT_PLAIN, "%s", after);
    offer(row, start, binding->keys[0]);
}

/* A timeline trace has no threads to open, filter or explain. */
static bool is_of_use(const wt_trace *trace, wt_view_id view, wt_ui_action action)
{
    return !wt_is_timeline(trace) || (action != WT_DO_FILTER && action != WT_DO_EXPLAIN &&
                                      (action != WT_DO_OPEN || view != WT_LAUNCHES));
}

/* The hints of the bindings of that view alone, or with `common` those of every view. */
static void lay_out_keys(const wt_trace *trace, strip *row, wt_view_id view, bool common)
{
    row->pen.x = 1;
    for (const wt_binding *binding = wt_keymap; binding < wt_keymap + wt_keymap_count; binding++) {
        if (!binding->hint || !(binding->views >> view & 1) || (binding->views == WT_EVERY_VIEW) != common)
            continue;
        if (!is_of_use(trace, view, binding->action)) continue;
        const wt_binding *last = binding + !*binding->hint;
        size_t columns = strlen(last->hint) + 1;
        for (const wt_binding *it = binding; it <= last; it++)
            columns += mbstowcs(NULL, wt_key_name(it->keys[0]).text, 0) + (it != last);
        if (row->pen.x + (int)columns > row->pen.area.width) return;
        if (last != binding) lay_out_key(row, binding++, " ");
        lay_out_key(row, binding, wt_phrase(" %s  ", binding->hint).text);
    }
}

static void lay_out_row(const wt_browser *browser, strip *row, int y)
{
    int from_bottom = wt_whole_screen().height - 1 - y;
    if (y == 0) lay_out_tabs(browser, row);
    if (browser->prompt.kind && from_bottom == 0) lay_out_keys(browser->trace, row, WT_PROMPT, false);
    if (!browser->prompt.kind && !browser->panel.text && from_bottom <= 1)
        lay_out_keys(browser->trace, row, wt_shown_view(browser), from_bottom == 0);
}

int wt_frame_key_at(const wt_browser *browser, int x, int y)
{
    strip row = {{.area.width = wt_whole_screen().width}, x, WT_NO_KEY};
    lay_out_row(browser, &row, y);
    return row.key;
}

wt_area wt_view_area(void)
{
    wt_area area = wt_whole_screen();
    if (area.width < WT_LEAST_COLUMNS || area.height < WT_LEAST_ROWS) return (wt_area){0};
    wt_cut_top(&area, 1);
    wt_cut_bottom(&area, FOOT_ROWS);
    return area;
}

wt_pen wt_draw_heading(const wt_browser *browser, wt_area *area)
{
    const wt_launch *launch = browser->focus.launch;
    wt_pen pen = {.area = wt_cut_top(area, 1), .x = 1};

    wt_draw(&pen, WT_FAINT, "launch %" PRIu64 " ", launch->number);
    wt_pen name = wt_pen_field(&pen, area->width / 3);
    wt_draw(&name, WT_STRONG, "%s", launch->signature->short_name);
    pen.x -= WT_MAX(name.area.width - name.x, 0);
    return pen;
}

void wt_draw_notice(wt_area area, const char *text)
{
    int width = WT_MIN(area.width, (int)WT_MIN(strlen(text) + 2, WIDEST_NOTICE));
    wt_cut_left(&area, (area.width - width) / 2);
    area.width = width;
    wt_cut_top(&area, (area.height - wt_rows_of_prose(area, text)) / 2);
    wt_pen pen = wt_pen_for_prose(area);
    wt_draw_lines(&pen, WT_PLAIN, text);
}

static void draw_status(const wt_browser *browser, wt_area area)
{
    wt_pen pen = wt_pen_on(area, WT_ON_BAR);
    const char *flaw = wt_incomplete_because(browser->trace);
    if (browser->filter.predicate) {
        wt_label summary = wt_filter_summary(browser);
        wt_draw(&pen, WT_FAINT, " filter: ");
        wt_draw_field(&pen, area.width - pen.x - (int)strlen(summary.text) - 2, WT_STRONG, "%s",
                      browser->filter.text);
        wt_draw_right(&pen, WT_DOUBTFUL, summary.text);
    } else if (browser->checks.running) {
        wt_draw_progress(&pen, "Checking", &browser->checks);
    } else {
        const char *slash = strrchr(browser->trace->path, '/');
        wt_draw(&pen, WT_FAINT, " %s", slash ? slash + 1 : browser->trace->path);
        if (flaw)
            wt_draw(&pen, WT_DOUBTFUL, "  is incomplete: %s", flaw);
        else if (browser->trace->has_omissions)
            wt_draw(&pen, WT_DOUBTFUL, "  holds a part of the run");
    }
}

/* It covers the status row, and rises from there. */
static void draw_message(const wt_browser *browser, wt_area above_keys)
{
    const char *text = browser->message.message;
    wt_area area = wt_cut_bottom(&above_keys, WT_MIN(wt_rows_of_prose(above_keys, text), MOST_MESSAGE_ROWS));
    wt_pen_on(area, WT_ON_HIGHLIGHT);
    wt_pen pen = wt_pen_for_prose(area);
    pen.ground = WT_ON_HIGHLIGHT;
    wt_draw_lines(&pen, browser->message_style, text);
}

static void draw_panel(const wt_browser *browser, wt_area screen)
{
    wt_cut_top(&screen, 1);
    wt_pen keys = wt_pen_on(wt_cut_bottom(&screen, 1), WT_ON_BAR);
    if (browser->panel.offered) {
        wt_draw(&keys, WT_KEY, " Enter");
        wt_draw(&keys, WT_PLAIN, " filter by this ");
    }
    wt_draw(&keys, WT_KEY, " Esc");
    wt_draw(&keys, WT_PLAIN, " close");
    wt_area area = wt_cut_bottom(&screen, wt_rows_of_prose(screen, browser->panel.text) + 2);
    wt_pen_on(area, WT_ON_NOTHING);
    wt_draw_rule(wt_cut_top(&area, 1), browser->panel.title);
    wt_pen pen = wt_pen_for_prose(area);
    wt_draw_lines(&pen, WT_PLAIN, browser->panel.text);
}

static void draw_row(const wt_browser *browser, wt_area area, wt_ground ground)
{
    strip row = {.pen = wt_pen_on(area, ground)};
    lay_out_row(browser, &row, area.y);
    if (area.y == 0) wt_draw_right(&row.pen, WT_FAINT, "warptrace");
}

void wt_frame_draw(wt_browser *browser)
{
    wt_area screen = wt_whole_screen(), view = wt_view_area(), rest = screen;
    wt_view_id shown = wt_shown_view(browser);
    erase();
    curs_set(browser->prompt.kind != NULL);
    if (view.height == 0) {
        wt_draw_notice(screen, wt_phrase("This needs %dx%d.", WT_LEAST_COLUMNS, WT_LEAST_ROWS).text);
        return;
    }
    if (browser->is_ready)
        wt_tui_views[shown]->draw(browser->states[shown], view);
    else
        wt_draw_notice(view, browser->trouble.message);
    draw_row(browser, wt_cut_top(&rest, 1), WT_ON_BAR);
    draw_row(browser, wt_cut_bottom(&rest, 1), WT_ON_NOTHING);
    if (browser->prompt.kind) {
        wt_prompt_draw(browser, rest, wt_filter_summary(browser).text);
        return;
    }
    draw_row(browser, wt_cut_bottom(&rest, 1), WT_ON_NOTHING);
    wt_area above_keys = rest;
    draw_status(browser, wt_cut_bottom(&rest, 1));
    if (*browser->message.message) draw_message(browser, above_keys);
    if (browser->panel.text) draw_panel(browser, screen);
}

/* The keymap as a list: the keys of the view that it was opened from, those of every view, then the rest. */
#include <stdlib.h>

#include "tui/browser.h"

enum { KEYS_COLUMNS = 18 };

typedef struct {
    const char *title;
    const wt_binding *binding; /* with no title either, the row is blank */
} help_row;

typedef struct {
    wt_browser *browser;
    WT_ARRAY(help_row) rows;
    wt_list list;
    wt_view_id from;
} help_view;

static bool add_section(help_view *view, const char *title, unsigned views)
{
    bool ok = (view->rows.count == 0 || wt_array_push(&view->rows, (help_row){0})) &&
              wt_array_push(&view->rows, (help_row){.title = title});
    for (const wt_binding *binding = wt_keymap; ok && binding < wt_keymap + wt_keymap_count; binding++)
        if (binding->views & views && (binding->views == WT_EVERY_VIEW) == (views == WT_EVERY_VIEW))
            ok = wt_array_push(&view->rows, (help_row){.binding = binding});
    return ok;
}

static bool prepare(void *state, wt_area area, wt_error *error)
{
    (void)area;
    help_view *view = state;
    wt_view_id from = view->browser->open[view->browser->open_count - 2];
    if (from != view->from) view->list.cursor = 0;
    view->from = from;
    view->rows.count = 0;
    bool ok = add_section(view, wt_tui_views[from]->name, 1U << from) &&
              add_section(view, "Every view", WT_EVERY_VIEW);
    for (unsigned tab = 0; ok && tab < WT_TAB_COUNT; tab++)
        ok = tab == from || add_section(view, wt_tui_views[tab]->name, 1U << tab);
    ok = ok && add_section(view, "While typing", 1U << WT_PROMPT);
    wt_list_resize(&view->list, view->rows.count);
    return ok || wt_fail_memory(error);
}

static void draw_row(const void *state, wt_pen *pen, size_t index)
{
    const help_row *row = &((const help_view *)state)->rows.items[index];
    if (row->title) wt_draw(pen, WT_STRONG, " %s", row->title);
    if (!row->binding) return;
    pen->x = 2;
    wt_draw_field(pen, KEYS_COLUMNS - 1, WT_KEY, "%s", wt_binding_keys(row->binding).text);
    wt_draw(pen, WT_PLAIN, "%s", row->binding->help);
}

static wt_list *list(void *state, wt_rows *rows)
{
    *rows = (wt_rows){draw_row, state};
    return &((help_view *)state)->list;
}

static void draw(void *state, wt_area area)
{
    help_view *view = state;
    wt_pen pen = {.area = wt_cut_bottom(&area, 1)};
    wt_draw(&pen, WT_FAINT, " A click chooses, a second one opens, and the wheel scrolls.");
    wt_draw_right(&pen, WT_FAINT, wt_phrase("%zu of %zu", view->list.cursor + 1, view->list.count).text);
    wt_list_draw(&view->list, area, (wt_rows){draw_row, view});
}

static void free_state(void *state)
{
    free(((help_view *)state)->rows.items);
}

const wt_tui_view wt_help_view = {"Help", sizeof(help_view), prepare,
                                  draw,   .list = list,      .free_state = free_state};

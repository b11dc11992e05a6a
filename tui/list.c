#include "tui/list.h"

#include <stdlib.h>
#include <string.h>

#include "tui/terminal.h"

enum { SCROLL_MARGIN = 2, ROWS_BETWEEN_KEYS = 4096 };

void wt_list_resize(wt_list *list, size_t count)
{
    list->count = count;
    list->cursor = WT_MIN(list->cursor, count - (count > 0));
}

static void scroll_to_cursor(wt_list *list, size_t height)
{
    size_t margin = WT_MIN(SCROLL_MARGIN, (height - 1) / 2);
    if (list->cursor + 1 < list->top || list->cursor > list->top + height)
        list->top = list->cursor - WT_MIN(list->cursor, height / 2);
    list->top = WT_MIN(list->top, list->cursor - WT_MIN(list->cursor, margin));
    if (list->cursor + margin >= list->top + height) list->top = list->cursor + margin + 1 - height;
    list->top = WT_MIN(list->top, list->count - WT_MIN(list->count, height));
}

void wt_list_draw(wt_list *list, wt_area area, wt_rows rows)
{
    if (list->area.height == 0) list->top = SIZE_MAX / 2; /* as after a jump */
    list->area = area;
    if (area.height <= 0) return;
    scroll_to_cursor(list, (size_t)area.height);
    for (size_t row = list->top; row < list->count && area.height > 0; row++) {
        wt_ground ground = row != list->cursor ? WT_ON_NOTHING
                           : list->inactive    ? WT_ON_HIGHLIGHT
                                               : WT_ON_CURSOR;
        wt_pen pen = wt_pen_on(wt_cut_top(&area, 1), ground);
        rows.draw(rows.context, &pen, row);
    }
}

int64_t wt_rows_moved(wt_ui_action action, int height)
{
    int64_t page = WT_MAX(height - 1, 1), half = WT_MAX(height / 2, 1);
    const int64_t moves[] = {
        [WT_DO_UP] = -1,
        [WT_DO_DOWN] = 1,
        [WT_DO_PAGE_UP] = -page,
        [WT_DO_PAGE_DOWN] = page,
        [WT_DO_HALF_UP] = -half,
        [WT_DO_HALF_DOWN] = half,
        [WT_DO_FIRST] = -INT64_MAX,
        [WT_DO_LAST] = INT64_MAX,
    };
    return action < WT_COUNT(moves) ? moves[action] : 0;
}

int64_t wt_moved_within(int64_t from, int64_t by, int64_t lowest, int64_t highest)
{
    int64_t to;
    if (__builtin_add_overflow(from, by, &to)) return by < 0 ? lowest : highest;
    return WT_MAX(WT_MIN(to, highest), lowest);
}

bool wt_list_move(wt_list *list, wt_ui_action action)
{
    int64_t by = wt_rows_moved(action, list->area.height);
    list->cursor = (size_t)wt_moved_within((int64_t)list->cursor, by, 0, (int64_t)list->count - 1);
    return by != 0;
}

bool wt_list_click(wt_list *list, int x, int y)
{
    size_t row = list->top + (size_t)(y - list->area.y);
    if (!wt_area_holds(list->area, x, y) || row >= list->count) return false;
    list->cursor = row;
    return true;
}

static bool row_has(const wt_list *list, wt_rows rows, size_t row, const char *wanted)
{
    char *text = NULL;
    size_t length;
    wt_pen pen = {.area.width = list->area.width, .copy = open_memstream(&text, &length)};
    if (!pen.copy) return false;
    rows.draw(rows.context, &pen, row);
    bool has = fclose(pen.copy) == 0 && strcasestr(text, wanted);
    free(text);
    return has;
}

bool wt_list_search(wt_list *list, wt_rows rows, const char *text, bool backwards)
{
    for (size_t distance = 1; distance <= list->count; distance++) {
        size_t row = (list->cursor + (backwards ? list->count - distance : distance)) % list->count;
        if (distance % ROWS_BETWEEN_KEYS == 0 && wt_key_take_through(WT_ESCAPE)) break;
        if (!row_has(list, rows, row, text)) continue;
        list->cursor = row;
        return true;
    }
    return false;
}

wt_pen wt_scroller_begin(const wt_scroller *scroller, wt_area area)
{
    wt_pen pen = wt_pen_for_prose(area);
    pen.y = -scroller->offset;
    return pen;
}

void wt_scroller_end(wt_scroller *scroller, const wt_pen *pen)
{
    wt_area area = pen->area;
    scroller->has_more = pen->y >= area.height;
    wt_pen corner = {.area = {area.x + area.width, area.y + area.height - 1, 1, 1}};
    if (scroller->has_more) wt_draw_glyphs(&corner, WT_KEY, WT_GLYPH_DOWN, 1);
}

bool wt_scroller_act(wt_scroller *scroller, wt_ui_action action)
{
    if (action == WT_DO_DETAIL_DOWN) scroller->offset += scroller->has_more;
    if (action == WT_DO_DETAIL_UP) scroller->offset -= scroller->offset > 0;
    return action == WT_DO_DETAIL_DOWN || action == WT_DO_DETAIL_UP;
}

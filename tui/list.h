/* A cursor in rows that scroll. */
#ifndef WT_TUI_LIST_H
#define WT_TUI_LIST_H

#include "tui/keymap.h"
#include "tui/paint.h"

/* Starts zeroed. */
typedef struct {
    size_t count, cursor, top;
    wt_area area;  /* where it was last drawn */
    bool inactive; /* another list has the keys */
} wt_list;

typedef struct {
    void (*draw)(const void *context, wt_pen *pen, size_t row);
    const void *context;
} wt_rows;

/* Keeps the cursor within the rows. */
void wt_list_resize(wt_list *list, size_t count);
/* Scrolls so that the cursor is in view, in the middle if it has jumped. */
void wt_list_draw(wt_list *list, wt_area area, wt_rows rows);

/* How many rows the action moves, in an area of that height; 0 if it is no move up or down. */
int64_t wt_rows_moved(wt_ui_action action, int height);
/* Stays from `lowest` to `highest`. */
int64_t wt_moved_within(int64_t from, int64_t by, int64_t lowest, int64_t highest);

/* These say whether they moved the cursor, or tried to. */
bool wt_list_move(wt_list *list, wt_ui_action action);
bool wt_list_click(wt_list *list, int x, int y);
/* Finds the text, in any case, in a row after the cursor or before it, going round the end. Esc ends it. */
bool wt_list_search(wt_list *list, wt_rows rows, const char *text, bool backwards);

/* Prose that may be longer than its area. Starts zeroed. */
typedef struct {
    int offset;
    bool has_more;
} wt_scroller;

/* Draw with the pen between these two. */
wt_pen wt_scroller_begin(const wt_scroller *scroller, wt_area area);
void wt_scroller_end(wt_scroller *scroller, const wt_pen *pen);
/* Takes the actions that scroll details. */
bool wt_scroller_act(wt_scroller *scroller, wt_ui_action action);

#endif

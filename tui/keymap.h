/* The one table of keys, from which come what they do, the key bar and the help. */
#ifndef WT_TUI_KEYMAP_H
#define WT_TUI_KEYMAP_H

#include "analyzer/model/place.h"

/* Those before WT_HELP are tabs, in this order. */
typedef enum {
    WT_FINDINGS,
    WT_LAUNCHES,
    WT_MAP,
    WT_TIMELINE,
    WT_SOURCE,
    WT_MEMORY,
    WT_RACE,
    WT_WARPS,
    WT_HELP,
    WT_PROMPT, /* no view, but it has keys of its own */
} wt_view_id;

enum { WT_TAB_COUNT = WT_HELP, WT_VIEW_COUNT = WT_HELP + 1 };

typedef enum {
    WT_DO_NOTHING,
    /* Moving. */
    WT_DO_UP,
    WT_DO_DOWN,
    WT_DO_LEFT,
    WT_DO_RIGHT,
    WT_DO_PAGE_UP,
    WT_DO_PAGE_DOWN,
    WT_DO_HALF_UP,
    WT_DO_HALF_DOWN,
    WT_DO_FIRST,
    WT_DO_LAST,
    WT_DO_SEARCH,
    WT_DO_NEXT,
    WT_DO_PREVIOUS,
    /* The browser's own. */
    WT_DO_SHOW_TAB,
    WT_DO_NEXT_TAB,
    WT_DO_PREVIOUS_TAB,
    WT_DO_HELP,
    WT_DO_CLOSE,
    WT_DO_QUIT,
    WT_DO_CANCEL,
    WT_DO_REDRAW,
    WT_DO_FILTER,
    WT_DO_EXPLAIN,
    WT_DO_COMMAND,
    WT_DO_NEXT_LAUNCH,
    WT_DO_PREVIOUS_LAUNCH,
    /* Along a warp's course. */
    WT_DO_STEP,
    WT_DO_STEP_BACK,
    WT_DO_NEXT_BARRIER,
    WT_DO_PREVIOUS_BARRIER,
    WT_DO_FOLLOW,
    WT_DO_RETURN,
    /* What each view makes of them. */
    WT_DO_OPEN,
    WT_DO_ZOOM_IN,
    WT_DO_ZOOM_OUT,
    WT_DO_MODE,
    WT_DO_ROW_LENGTH,
    WT_DO_NEXT_BUFFER,
    WT_DO_DETAIL_UP,
    WT_DO_DETAIL_DOWN,
    /* Typing. */
    WT_DO_COMPLETE,
    WT_DO_ERASE,
    WT_DO_DELETE,
    WT_DO_ERASE_WORD,
    WT_DO_ERASE_LINE,
} wt_ui_action;

enum { WT_BINDING_KEYS = 8, WT_EVERY_VIEW = (1 << WT_VIEW_COUNT) - 1 };

typedef struct {
    unsigned views;            /* 1 << wt_view_id */
    int keys[WT_BINDING_KEYS]; /* ends at a 0 */
    wt_ui_action action;
    /* In the key bar; NULL keeps it out, and an empty one shares the next binding's. */
    const char *hint;
    const char *help;
} wt_binding;

/* A view's own bindings come before those of every view. */
extern const wt_binding wt_keymap[];
extern const size_t wt_keymap_count;

wt_ui_action wt_key_action(wt_view_id view, int key);
/* "Enter", "^D", "w" */
wt_label wt_key_name(int key);
/* All of a binding's: "Down j". */
wt_label wt_binding_keys(const wt_binding *binding);

#endif

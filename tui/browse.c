/* The browser's loop: load, draw, and take a key to whoever it is for. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "tui/browser.h"

enum { PAUSE_MS = 150, BUSY_MS = 30, IDLE_MS = 2000, WHEEL_ROWS = 3 };

const wt_tui_view *const wt_tui_views[WT_VIEW_COUNT] = {
    [WT_FINDINGS] = &wt_findings_view, [WT_LAUNCHES] = &wt_launches_view, [WT_MAP] = &wt_map_view,
    [WT_TIMELINE] = &wt_timeline_view, [WT_SOURCE] = &wt_source_view,     [WT_MEMORY] = &wt_memory_view,
    [WT_RACE] = &wt_race_view,         [WT_WARPS] = &wt_warps_view,       [WT_HELP] = &wt_help_view,
};

void wt_show(wt_browser *browser, wt_view_id view)
{
    if (browser->open_count && wt_shown_view(browser) == WT_HELP) browser->open_count--;
    size_t depth = 0;
    while (depth < browser->open_count && browser->open[depth] != view)
        depth++;
    browser->open[depth] = view;
    browser->open_count = depth + 1;
    browser->is_ready = false;
    *browser->search = '\0';
}

void wt_tell(wt_browser *browser, wt_style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(browser->message.message, sizeof browser->message.message, format, arguments);
    va_end(arguments);
    browser->message_style = style;
}

static const wt_tui_view *shown(const wt_browser *browser, void **state)
{
    *state = browser->states[wt_shown_view(browser)];
    return wt_tui_views[wt_shown_view(browser)];
}

static void prepare(wt_browser *browser)
{
    void *state;
    const wt_tui_view *view = shown(browser, &state);
    wt_area area = wt_view_area();
    browser->is_ready = area.height > 0 && view->prepare(state, area, &browser->trouble);
}

static wt_list *shown_list(const wt_browser *browser, wt_rows *rows)
{
    void *state;
    const wt_tui_view *view = shown(browser, &state);
    return browser->is_ready && view->list ? view->list(state, rows) : NULL;
}

static void tell_moved(const wt_browser *browser)
{
    void *state;
    const wt_tui_view *view = shown(browser, &state);
    if (view->moved) view->moved(state);
}

static bool find(wt_browser *browser, bool backwards, wt_error *error)
{
    wt_rows rows;
    wt_list *list = shown_list(browser, &rows);
    if (!*browser->search) return wt_fail(error, "There is nothing to look for yet: / searches.");
    if (!list || !wt_list_search(list, rows, browser->search, backwards))
        return wt_fail(error, "No row has \"%.200s\".", browser->search);
    tell_moved(browser);
    return true;
}

static bool accept_search(wt_browser *browser, const char *text, wt_error *error)
{
    snprintf(browser->search, sizeof browser->search, "%s", text);
    if (!*text || find(browser, false, error)) return true;
    *browser->search = '\0'; /* or it would take the next n and the next Esc */
    return false;
}

static const wt_prompt_kind search_prompt = {"search", "text in a row, in any case; n and N find it again",
                                             accept_search, NULL};

static void cancel(wt_browser *browser)
{
    if (wt_shown_view(browser) == WT_HELP && !*browser->search)
        browser->open_count--;
    else if (*browser->search)
        *browser->search = '\0';
    else if (browser->checks.running)
        browser->checks.progress.cancelled = true;
    else
        wt_filter_set(browser, "", NULL);
}

static void retry(wt_browser *browser)
{
    browser->attempt++;
    clearok(curscr, true);
    if (!browser->checks.running && !browser->checks.ok) wt_checks_start(browser);
}

static void show_tab_beside(wt_browser *browser, int direction)
{
    wt_show(browser, (wt_view_id)(((int)wt_shown_view(browser) + WT_TAB_COUNT + direction) % WT_TAB_COUNT));
}

static void act_anywhere(wt_browser *browser, wt_ui_action action, int key)
{
    wt_error error;
    switch (action) {
    case WT_DO_SHOW_TAB:
        wt_show(browser, (wt_view_id)(key - '1'));
        break;
    case WT_DO_NEXT_TAB:
    case WT_DO_PREVIOUS_TAB:
        show_tab_beside(browser, action == WT_DO_NEXT_TAB ? 1 : -1);
        break;
    case WT_DO_HELP:
        wt_show(browser, WT_HELP);
        break;
    case WT_DO_CLOSE:
    case WT_DO_QUIT:
        browser->quitting = action == WT_DO_QUIT || browser->open_count == 1;
        browser->open_count -= !browser->quitting;
        *browser->search = '\0';
        break;
    case WT_DO_CANCEL:
        cancel(browser);
        break;
    case WT_DO_REDRAW:
        retry(browser);
        break;
    case WT_DO_FILTER:
        wt_filter_edit(browser);
        break;
    case WT_DO_EXPLAIN:
        wt_answer_explain(browser);
        break;
    case WT_DO_COMMAND:
        wt_answer_command(browser);
        break;
    case WT_DO_NEXT_LAUNCH:
    case WT_DO_PREVIOUS_LAUNCH:
        wt_focus_other_launch(browser, action == WT_DO_NEXT_LAUNCH ? 1 : -1);
        break;
    case WT_DO_SEARCH:
        wt_prompt_open(browser, &search_prompt, "");
        break;
    case WT_DO_NEXT:
    case WT_DO_PREVIOUS:
        if (!find(browser, action == WT_DO_PREVIOUS, &error))
            wt_tell(browser, WT_DOUBTFUL, "%s", error.message);
        break;
    default:
        break;
    }
}

static void act(wt_browser *browser, wt_ui_action action, int key)
{
    void *state;
    wt_rows rows;
    const wt_tui_view *view = shown(browser, &state);
    if (browser->is_ready && view->act && view->act(state, action)) return;
    wt_list *list = shown_list(browser, &rows);
    if (list && wt_list_move(list, action))
        tell_moved(browser);
    else
        act_anywhere(browser, action, key);
}

/* A second click on the same thing opens it. */
static void click(wt_browser *browser, int x, int y)
{
    void *state;
    wt_rows rows;
    const wt_tui_view *view = shown(browser, &state);
    wt_list *list = shown_list(browser, &rows);
    size_t cursor = list ? list->cursor : 0;
    bool again;
    if (list && wt_list_click(list, x, y)) {
        tell_moved(browser);
        again = list->cursor == cursor;
    } else {
        again = browser->is_ready && view->click && view->click(state, x, y);
    }
    if (again) act(browser, WT_DO_OPEN, '\n');
}

static void close_panel(wt_browser *browser, int key)
{
    wt_error error;
    if (key == '\n' && browser->panel.offered && !wt_filter_set(browser, browser->panel.offered, &error))
        wt_tell(browser, WT_BAD, "%s", error.message);
    browser->quitting = key == 'Q';
    wt_answer_close(browser);
}

static void take_key(wt_browser *browser, wt_key key)
{
    browser->touched = true;
    *browser->message.message = '\0';
    int stands_for = key.code == WT_KEY_CLICK ? wt_frame_key_at(browser, key.x, key.y) : WT_NO_KEY;
    if (stands_for != WT_NO_KEY && (!browser->prompt.kind || key.y > 0)) key.code = stands_for;
    if (key.code == WT_KEY_HANGUP) {
        browser->quitting = true;
    } else if (browser->prompt.kind) {
        wt_prompt_key(browser, key.code);
    } else if (browser->panel.text) {
        close_panel(browser, key.code);
    } else if (key.code == WT_KEY_CLICK) {
        click(browser, key.x, key.y);
    } else if (key.code == WT_KEY_WHEEL_UP || key.code == WT_KEY_WHEEL_DOWN) {
        for (int i = 0; i < WHEEL_ROWS; i++)
            act(browser, key.code == WT_KEY_WHEEL_UP ? WT_DO_UP : WT_DO_DOWN, key.code);
    } else {
        act(browser, wt_key_action(wt_shown_view(browser), key.code), key.code);
    }
}

static void run(wt_browser *browser)
{
    while (!browser->quitting) {
        wt_checks_poll(browser);
        prepare(browser);
        if (browser->quitting) return;
        wt_frame_draw(browser);
        if (!wt_key_waits()) refresh();
        wt_key key = wt_key_take(browser->prompt.untried   ? PAUSE_MS
                                 : browser->checks.running ? BUSY_MS
                                                           : IDLE_MS);
        if (key.code == WT_NO_KEY)
            wt_prompt_try(browser);
        else if (key.code != KEY_RESIZE)
            take_key(browser, key);
    }
}

static bool start(wt_browser *browser, wt_error *error)
{
    for (size_t i = 0; i < WT_VIEW_COUNT; i++) {
        browser->states[i] = calloc(1, wt_tui_views[i]->state_bytes);
        if (!browser->states[i]) return wt_fail_memory(error);
        *(wt_browser **)browser->states[i] = browser;
    }
    wt_filter_start(browser);
    wt_show(browser, WT_LAUNCHES);
    /* The first screen takes the index alone, and does not share the cores with the checks. */
    prepare(browser);
    wt_frame_draw(browser);
    refresh();
    wt_checks_start(browser);
    uint64_t id = browser->options->finding;
    if (!id) return true;
    if (!wt_checks_await(browser, error)) return browser->checks.progress.cancelled;
    const wt_finding *finding = wt_findings_by_id(&browser->findings, id);
    if (!finding)
        return wt_fail(error, "there is no finding %s: %s has %s", wt_thousands(id).text,
                       browser->trace->path, wt_counted(browser->findings.list.count, "finding").text);
    wt_checks_poll(browser);
    wt_open_finding(browser, finding);
    return true;
}

static void free_browser(wt_browser *browser)
{
    wt_task_stop(&browser->checks);
    for (size_t i = 0; i < WT_VIEW_COUNT; i++) {
        if (browser->states[i] && wt_tui_views[i]->free_state)
            wt_tui_views[i]->free_state(browser->states[i]);
        free(browser->states[i]);
    }
    wt_answer_close(browser);
    wt_prompt_free(&browser->prompt);
    wt_course_free(&browser->course);
    wt_filter_free(&browser->filter);
    wt_findings_free(&browser->findings);
}

bool wt_browse(const wt_browse_options *options, wt_error *error)
{
    if (!wt_terminal_open(error)) return false;
    wt_paint_start(options->color);
    wt_trace *trace;
    bool ok = wt_open_watched(options, &trace, error);
    wt_browser browser = {.options = options, .trace = trace};
    if (trace && (ok = start(&browser, error))) run(&browser);
    wt_terminal_close();
    free_browser(&browser);
    wt_trace_close(trace);
    return ok;
}

/* Launches, copies and waits, each on its stream's track and within its ranges, and with its time. */
#include "tui/views/launches.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analyzer/describe/overview.h"
#include "analyzer/inspect/calls.h"
#include "analyzer/model/times.h"
#include "analyzer/report/printer.h"

enum { MOST_TRACKS = 8, NUMBER_COLUMNS = 7, TIME_COLUMNS = 10, NOTE_COLUMNS = 18, DEEPEST_INDENT = 6 };

typedef struct {
    wt_browser *browser;
    wt_call_list calls;
    wt_call_order order;
    wt_slot slot;
    wt_list list;
    wt_scroller detail;
    const wt_host_event *chosen;
    const wt_launch *followed; /* the focus's launch when it was last looked at */
    wt_map flagged;            /* from a launch's number to its gravest finding */
} launches_view;

static const wt_launch *launch_of(const wt_trace *trace, const wt_host_event *call)
{
    return call && call->kind == WT_HOST_LAUNCH ? &trace->launches[call->launch.number] : NULL;
}

static bool flag_launches(launches_view *view)
{
    const wt_findings *findings = wt_known_findings(view->browser);
    wt_map_clear(&view->flagged);
    for (size_t i = findings ? findings->list.count : 0; i-- > 0;) {
        const wt_finding *finding = findings->list.items[i];
        for (size_t k = 0; finding->severity != WT_NOTE && k < finding->occurrences.count; k++)
            if (!wt_map_set(&view->flagged, finding->occurrences.items[k].launch, (uintptr_t)finding))
                return false;
    }
    return true;
}

static bool load(void *state, wt_error *error)
{
    launches_view *view = state;
    const wt_browser *browser = view->browser;
    wt_call_request request = {browser->trace, &browser->options->analysis.shown,
                               browser->filter.predicate ? &browser->filter.counts.launches : NULL,
                               view->order};
    wt_call_list_free(&view->calls);
    return wt_call_list_make(&view->calls, &request, error) && (flag_launches(view) || wt_fail_memory(error));
}

static void moved(void *state)
{
    launches_view *view = state;
    view->chosen = view->calls.items[view->list.cursor];
    view->detail.offset = 0;
    const wt_launch *launch = launch_of(view->browser->trace, view->chosen);
    if (launch) wt_focus_launch(view->browser, launch);
    view->followed = view->browser->focus.launch;
}

/* Goes to the call that was asked for, or else the first after it. */
static void go_to(launches_view *view, const wt_host_event *call)
{
    const wt_host_event *const *calls = view->calls.items;
    if (calls[view->list.cursor] == call) return;
    size_t best = view->calls.count - 1;
    for (size_t i = 0; i < view->calls.count; i++)
        if (calls[i] >= call && (calls[best] < call || calls[i] < calls[best])) best = i;
    view->list.cursor = best;
}

static bool prepare(void *state, wt_area area, wt_error *error)
{
    (void)area;
    launches_view *view = state;
    wt_browser *browser = view->browser;
    uint64_t key = WT_KEY_OF(browser->filter.version, view->order, wt_known_findings(browser) != NULL);
    if (!wt_filter_count(browser, error) || !wt_fill(browser, &view->slot, key, "Listing", load, view, error))
        return false;
    wt_list_resize(&view->list, view->calls.count);
    if (view->calls.count == 0)
        return !browser->filter.predicate || wt_fail(error, "No thread of any launch matches the filter.");
    const wt_host_event *wanted = view->chosen;
    if (browser->focus.launch != view->followed) wanted = browser->focus.launch->event;
    if (browser->call) wanted = browser->call;
    browser->call = NULL;
    if (wanted) go_to(view, wanted);
    if (view->calls.items[view->list.cursor] != view->chosen) moved(view);
    view->followed = browser->focus.launch;
    return true;
}

static size_t track_count(const launches_view *view)
{
    return WT_MIN(view->calls.streams.count, MOST_TRACKS);
}

/* Streams past the last track share it. */
static void draw_tracks(const launches_view *view, wt_pen *pen, const wt_host_event *call)
{
    static const wt_style styles[] = {WT_ACCENT, WT_GOOD, WT_DOUBTFUL, WT_KEYWORD};
    const uint64_t *own = wt_map_find(&view->calls.streams, call->stream);
    for (size_t track = 0; track < track_count(view); track++) {
        bool is_own = own && WT_MIN(*own, MOST_TRACKS - 1) == track && call->kind != WT_HOST_RANGE_BEGIN;
        wt_glyph_name glyph = !is_own                        ? WT_GLYPH_WALL
                              : call->kind == WT_HOST_LAUNCH ? WT_GLYPH_DOT
                                                             : WT_GLYPH_HALF;
        pen->x++;
        wt_draw_glyphs(pen, is_own ? styles[track % WT_COUNT(styles)] : WT_FAINT, glyph, 1);
    }
}

static void draw_call(const launches_view *view, wt_pen *pen, const wt_host_event *call)
{
    const wt_trace *trace = view->browser->trace;
    const wt_launch *launch = launch_of(trace, call);
    const wt_range *range = wt_event_range(trace, call);
    bool is_nested = view->order == WT_BY_CALL && !view->browser->filter.predicate;
    int depth = 0;
    for (const wt_range *outer = range; is_nested && outer && depth < DEEPEST_INDENT; outer = outer->parent)
        depth++;
    pen->x += depth * 2;
    if (launch) {
        wt_draw(pen, launch->recorded || view->calls.has_times ? WT_STRONG : WT_PLAIN, "%s",
                launch->signature->short_name);
        wt_draw(pen, WT_FAINT, " <<<%s, %s>>>", wt_shape_label(launch->grid).text,
                wt_shape_label(launch->block).text);
    } else {
        wt_draw(pen,
                call->kind == WT_HOST_RANGE_BEGIN ? WT_KEYWORD
                : wt_call_is_trouble(call)        ? WT_BAD
                : wt_is_omission(call)            ? WT_DOUBTFUL
                : wt_call_is_work(call)           ? WT_PLAIN
                                                  : WT_FAINT,
                "%s", wt_call_label(trace, call).text);
    }
    if (range && !is_nested) wt_draw(pen, WT_KEYWORD, "  %s", range->name);
}

static void draw_note(const launches_view *view, wt_pen *pen, const wt_launch *launch)
{
    const wt_finding *finding = wt_map_pointer(&view->flagged, launch->number);
    const wt_filter *filter = &view->browser->filter;
    if (filter->predicate)
        wt_draw(pen, WT_DOUBTFUL, " %s",
                wt_counted(wt_map_get(&filter->counts.launches, launch->number), "thread").text);
    else if (finding)
        wt_draw(pen, wt_severity_style(finding->severity), " %s", wt_finding_kind_name(finding->kind));
    else if (!wt_launch_is_whole(launch))
        wt_draw(pen, WT_FAINT, launch->recorded ? " recorded in part" : " not recorded");
    else if (!launch->finished)
        wt_draw(pen, WT_FAINT, " did not finish");
}

/* The bars span the rows on the screen, so that short calls can be told apart in a long trace. */
static wt_span shown_time(const launches_view *view)
{
    const wt_list *list = &view->list;
    wt_span time = {UINT64_MAX, 0};
    for (size_t i = list->top; i < WT_MIN(list->top + (size_t)list->area.height, list->count); i++) {
        wt_period own = wt_true_period(view->browser->trace, view->calls.items[i]);
        if (own.end_ns) time = (wt_span){WT_MIN(time.start, own.start_ns), WT_MAX(time.end, own.end_ns)};
    }
    return time;
}

static void draw_time(const launches_view *view, wt_pen *pen, const wt_host_event *call)
{
    wt_period own = wt_true_period(view->browser->trace, call);
    if (!own.end_ns) return;
    wt_draw(pen, WT_PLAIN, "%*s ", TIME_COLUMNS - 1, wt_duration(wt_period_ns(own)).text);
    if (pen->copy) return;
    wt_span time = shown_time(view);
    double scale = (pen->area.width - pen->x - 2) / (double)WT_MAX(time.end - time.start, 1);
    pen->x += (int)((double)(own.start_ns - time.start) * scale);
    wt_draw_glyphs(pen,
                   call->kind == WT_HOST_LAUNCH ? WT_ACCENT
                   : wt_call_is_work(call)      ? WT_GOOD
                                                : WT_FAINT,
                   WT_GLYPH_BAR, 1 + (int)((double)wt_period_ns(own) * scale));
}

static int right_columns(const launches_view *view, int width)
{
    return view->calls.has_times ? width * 2 / 5 : NOTE_COLUMNS;
}

static void draw_row(const void *state, wt_pen *pen, size_t row)
{
    const launches_view *view = state;
    const wt_host_event *call = view->calls.items[row];
    const wt_launch *launch = launch_of(view->browser->trace, call);
    draw_tracks(view, pen, call);
    wt_draw(pen, WT_FAINT, "%*s ", NUMBER_COLUMNS - 1,
            launch ? wt_phrase("%" PRIu64, launch->number).text : "");
    bool has_right = launch || view->calls.has_times;
    wt_pen middle =
        wt_pen_field(pen, pen->area.width - pen->x - (has_right ? right_columns(view, pen->area.width) : 0));
    draw_call(view, &middle, call);
    if (view->calls.has_times)
        draw_time(view, pen, call);
    else if (launch)
        draw_note(view, pen, launch);
}

static wt_list *list(void *state, wt_rows *rows)
{
    launches_view *view = state;
    *rows = (wt_rows){draw_row, state};
    return view->calls.count ? &view->list : NULL;
}

static void draw_empty(const wt_trace *trace, wt_area area)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out) return;
    wt_print_trace_heading(out, trace);
    fclose(out);
    wt_cut_top(&area, 1);
    wt_pen pen = wt_pen_for_prose(area);
    wt_draw_lines(&pen, WT_STRONG, "This trace has no launch and no copy.\n\n");
    wt_draw_lines(&pen, WT_PLAIN, text);
    free(text);
}

static void draw(void *state, wt_area area)
{
    static const char *const orders[] = {"in the order of the calls", "by stream", "longest first"};
    launches_view *view = state;
    const wt_trace *trace = view->browser->trace;
    if (view->calls.count == 0) {
        draw_empty(trace, area);
        return;
    }
    wt_pen pen = {.area = wt_cut_top(&area, 1), .x = 1};
    wt_draw(&pen, WT_STRONG, "%s", wt_counted(view->calls.launch_count, "launch").text);
    wt_draw(&pen, WT_FAINT, " on %s, %s", wt_counted(view->calls.streams.count, "stream").text,
            orders[view->order]);
    int title_column = pen.x;
    wt_area rows = wt_cut_top(&area, (int)WT_MIN(view->list.count, (size_t)area.height * 3 / 5));
    wt_list_draw(&view->list, rows, (wt_rows){draw_row, view});
    wt_span time = shown_time(view);
    pen.x = title_column;
    if (time.end)
        wt_draw_right(&pen, WT_FAINT,
                      wt_phrase("bars span %s", wt_duration(time.end - time.start).text).text);
    const wt_launch *launch = launch_of(trace, view->chosen);
    wt_draw_rule(wt_cut_top(&area, 1), launch ? wt_phrase("launch %" PRIu64, launch->number).text : "");
    pen = wt_scroller_begin(&view->detail, area);
    wt_draw_call_detail(&pen, trace, view->chosen);
    wt_scroller_end(&view->detail, &pen);
}

static bool act(void *state, wt_ui_action action)
{
    launches_view *view = state;
    if (view->calls.count == 0) return false;
    if (action == WT_DO_MODE) {
        view->order = (view->order + 1) % (view->calls.has_times ? WT_BY_DURATION + 1 : WT_BY_DURATION);
        if (view->order == WT_BY_DURATION) view->chosen = NULL, view->list.cursor = 0;
    } else if (action == WT_DO_OPEN && view->chosen->kind == WT_HOST_LAUNCH) {
        wt_show(view->browser, WT_MAP);
    } else if (action == WT_DO_OPEN) {
        wt_tell(view->browser, WT_DOUBTFUL, "Only a launch has threads.");
    } else {
        return wt_scroller_act(&view->detail, action);
    }
    return true;
}

static void command(void *state, FILE *out)
{
    const wt_browser *browser = ((const launches_view *)state)->browser;
    if (browser->filter.predicate) {
        wt_print_command(browser, out, "query", browser->filter.text);
        fputs(" --group-by launch", out);
        wt_print_check_options(browser, out);
    } else {
        wt_print_command(browser, out, "info", NULL);
    }
}

static void free_state(void *state)
{
    launches_view *view = state;
    wt_call_list_free(&view->calls);
    wt_map_free(&view->flagged);
}

const wt_tui_view wt_launches_view = {
    "Launches",         sizeof(launches_view),   prepare, draw, act, list, moved,
    .command = command, .free_state = free_state};

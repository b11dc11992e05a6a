/* One warp's or thread's steps, and below them every lane's address and value in the chosen one. */
#include <inttypes.h>
#include <string.h>

#include "tui/browser.h"

enum {
    WIDE_SCREEN = 120,
    LANES_TO_A_GLYPH = 4, /* on a narrower screen */
    ACTION_COLUMNS = 34,
    LEAST_LANE_COLUMNS = 20,
    LANE_PANEL_EXTRA_ROWS = 2,
};

typedef struct {
    wt_browser *browser;
    wt_list list;
    wt_area lanes; /* where they were drawn, down one column after another */
    int lane_columns;
} timeline_view;

static bool prepare(void *state, wt_area area, wt_error *error)
{
    (void)area;
    timeline_view *view = state;
    const wt_course *course = &view->browser->course;
    if (!wt_course_prepare(view->browser, error)) return false;
    view->list.count = course->walk.steps.count;
    view->list.cursor = course->index;
    return true;
}

static void moved(void *state)
{
    timeline_view *view = state;
    view->browser->focus.order = view->browser->course.walk.steps.items[view->list.cursor]->moment.order;
}

static void draw_mask(wt_pen *pen, const wt_walk_step *step, unsigned lanes_to_a_glyph)
{
    for (unsigned lane = 0; lane < WT_WARP_LANES; lane += lanes_to_a_glyph) {
        uint32_t lanes = ((1U << lanes_to_a_glyph) - 1) << lane, active = step->mask & lanes;
        wt_style style = wt_walk_trouble(step, lanes) ? WT_BAD
                         : step->matched & lanes      ? WT_DOUBTFUL
                                                      : WT_FAINT;
        wt_draw_glyphs(pen, style,
                       active == lanes ? WT_GLYPH_FULL
                       : active        ? WT_GLYPH_HALF
                                       : WT_GLYPH_SPECK,
                       1);
    }
}

static wt_style style_of(const wt_browser *browser, const wt_walk_step *step)
{
    if (!(step->mask >> browser->focus.thread.thread % WT_WARP_LANES & 1)) return WT_FAINT;
    if (wt_site_is_access(&step->site)) return wt_site_writes(&step->site) ? WT_GOOD : WT_PLAIN;
    return step->site.kind == WT_ENTER || step->site.kind == WT_EXIT ? WT_FAINT : WT_KEYWORD;
}

static void draw_row(const void *state, wt_pen *pen, size_t row)
{
    const wt_browser *browser = ((const timeline_view *)state)->browser;
    const wt_walk *walk = &browser->course.walk;
    const wt_walk_step *step = walk->steps.items[row];
    bool is_wide = pen->area.width >= WIDE_SCREEN;
    unsigned lane = wt_course_lane(browser, step);
    wt_action action = wt_walk_action(step, lane);
    wt_draw(pen, WT_DOUBTFUL, "%s", step->matched ? wt_glyph(WT_GLYPH_DOT) : " ");
    wt_draw(pen, WT_FAINT, "%*" PRIu64 " ", snprintf(NULL, 0, "%" PRIu64, walk->total) + 1,
            walk->skipped + row + 1);
    draw_mask(pen, step, is_wide ? 1 : LANES_TO_A_GLYPH);
    wt_pen field = wt_pen_field(pen, is_wide ? ACTION_COLUMNS * 4 / 3 : ACTION_COLUMNS);
    const char *trouble = wt_walk_trouble(step, 1U << lane);
    wt_draw(&field, trouble ? WT_BAD : style_of(browser, step), " %s",
            wt_action_label(browser->focus.launch, &action).text);
    if (trouble && pen->copy) wt_draw(pen, WT_BAD, " %s", trouble);
    wt_place place = wt_place_at(browser->trace, step->site.function, step->site.offset);
    pen->x++;
    if (place.line || !place.instruction) {
        wt_draw_line_of(pen, &place);
    } else { /* The function's name would fill the row, and stands above the lanes anyway. */
        wt_draw(pen, WT_ACCENT, "%04" PRIx64 "  ", place.offset);
        wt_draw(pen, WT_PLAIN, "%s", place.instruction->text);
    }
}

static wt_label address_label(const wt_launch *launch, const wt_walk_step *step, unsigned lane)
{
    return wt_address_label(launch, step->site.space, step->buffers[lane], step->addresses[lane]);
}

/* How many bytes of every lane's address say the same name, as in "arg1+128". */
static size_t common_name(const wt_launch *launch, const wt_walk_step *step)
{
    wt_label first = address_label(launch, step, wt_first_lane(step->mask));
    size_t length = strcspn(first.text, "+-");
    WT_EACH_LANE (lane, step->mask) {
        wt_label own = address_label(launch, step, lane);
        if (strcspn(own.text, "+-") != length || strncmp(own.text, first.text, length) != 0) return 0;
    }
    return first.text[length] ? length : 0;
}

static void draw_lane(const wt_browser *browser, wt_pen *pen, unsigned lane, size_t name_bytes)
{
    const wt_walk_step *step = wt_course_step(browser);
    wt_draw(pen, step->matched >> lane & 1 ? WT_DOUBTFUL : WT_FAINT, "%3u ", lane);
    if (!(step->mask >> lane & 1)) {
        wt_draw_glyphs(
            pen, WT_FAINT, WT_GLYPH_SPECK,
            (wt_launch_lanes(browser->focus.launch, browser->course.walk.request.warp) >> lane & 1) != 0);
        return;
    }
    wt_action action = wt_walk_action(step, lane);
    const char *trouble = wt_walk_trouble(step, 1U << lane);
    if (step->site.space == WT_NO_SPACE) {
        wt_draw(pen, WT_PLAIN, "%s", wt_action_name(&action));
        return;
    }
    bool is_bad_value = (step->specials.nan | step->specials.inf) >> lane & 1;
    wt_draw(pen, trouble && !is_bad_value ? WT_BAD : WT_ACCENT, "%s",
            address_label(browser->focus.launch, step, lane).text + name_bytes);
    if (action.value_bytes) {
        wt_label value = wt_value_label(&action);
        /* Cutting a vector short could hide the element that matters. */
        if (is_bad_value && *value.text == '{' && pen->x + 1 + (int)strlen(value.text) > pen->area.width)
            value = wt_phrase("has %s", step->specials.nan >> lane & 1 ? "nan" : "inf");
        wt_draw(pen, trouble ? WT_BAD : WT_PLAIN, " %s", value.text);
    } else if (trouble) {
        wt_draw(pen, WT_BAD, " %s", step->access.oob >> lane & 1 ? "oob" : trouble);
    }
}

static wt_label lanes_title(const wt_browser *browser, size_t name_bytes)
{
    const wt_walk_step *step = wt_course_step(browser);
    unsigned lane = wt_course_lane(browser, step);
    const char *trouble = wt_walk_trouble(step, step->mask);
    wt_label title = wt_phrase("warp %u, %s", browser->course.walk.request.warp,
                               wt_counted(wt_lane_count(step->mask), "lane").text);
    if (name_bytes)
        title = wt_phrase("%s in %.*s", title.text, (int)name_bytes,
                          address_label(browser->focus.launch, step, lane).text);
    if (trouble) title = wt_phrase("%s: %s", title.text, trouble);
    if (step->moment.epoch)
        title = wt_phrase("%s, after %s", title.text, wt_counted(step->moment.epoch, "barrier").text);
    bool lacks_values = (step->site.kind == WT_LOAD || step->site.kind == WT_STORE) &&
                        step->with_values != step->mask &&
                        browser->trace->contents->process.values != WT_VALUES_ALL;
    return lacks_values && !trouble ? wt_phrase("%s (values take --values all)", title.text) : title;
}

static void draw_lanes(timeline_view *view, wt_area area)
{
    const wt_browser *browser = view->browser;
    const wt_walk_step *step = wt_course_step(browser);
    size_t name_bytes = step->site.space == WT_NO_SPACE ? 0 : common_name(browser->focus.launch, step);
    wt_draw_rule(wt_cut_top(&area, 1), lanes_title(browser, name_bytes).text);
    wt_place place = wt_place_at(browser->trace, step->site.function, step->site.offset);
    wt_draw_place(&(wt_pen){.area = wt_cut_top(&area, 1), .x = 1}, &place);
    view->lanes = area;
    for (unsigned lane = 0; area.height > 0 && lane < WT_WARP_LANES; lane++) {
        wt_area cell = {area.x + (int)lane / area.height * view->lane_columns,
                        area.y + (int)lane % area.height, view->lane_columns, 1};
        wt_pen pen = wt_pen_on(cell, lane == browser->focus.thread.thread % WT_WARP_LANES ? WT_ON_CURSOR
                                                                                          : WT_ON_NOTHING);
        draw_lane(browser, &pen, lane, name_bytes);
    }
}

static wt_list *list(void *state, wt_rows *rows)
{
    *rows = (wt_rows){draw_row, state};
    return &((timeline_view *)state)->list;
}

static void draw(void *state, wt_area area)
{
    timeline_view *view = state;
    wt_course_draw_heading(view->browser, &area, false);
    int columns = area.width >= 8 * LEAST_LANE_COLUMNS && area.height < 30 ? 8 : 4;
    view->lane_columns = area.width / columns;
    wt_area lanes = wt_cut_bottom(&area, WT_WARP_LANES / columns + LANE_PANEL_EXTRA_ROWS);
    wt_list_draw(&view->list, area, (wt_rows){draw_row, view});
    draw_lanes(view, lanes);
}

static void choose_lane(wt_browser *browser, int64_t lane)
{
    wt_focus *focus = &browser->focus;
    uint32_t first = focus->thread.thread / WT_WARP_LANES * WT_WARP_LANES;
    uint32_t last = WT_MIN(first + WT_WARP_LANES, focus->launch->block_threads) - 1;
    focus->thread.thread = (uint32_t)wt_moved_within(first, lane, first, last);
}

static void go_to_notable_step(wt_browser *browser, int direction)
{
    const wt_walk *walk = &browser->course.walk;
    for (size_t i = browser->course.index + (size_t)direction; i < walk->steps.count;
         i += (size_t)direction) {
        const wt_walk_step *step = walk->steps.items[i];
        if (browser->filter.predicate ? !step->matched : !wt_walk_trouble(step, step->mask)) continue;
        browser->focus.order = step->moment.order;
        return;
    }
    wt_tell(browser, WT_DOUBTFUL, "No %s step%s %s.", direction > 0 ? "later" : "earlier",
            walk->total > walk->steps.count ? " nearby" : "",
            browser->filter.predicate ? "matches the filter" : "is at fault");
}

static bool act(void *state, wt_ui_action action)
{
    wt_browser *browser = ((timeline_view *)state)->browser;
    if (action == WT_DO_OPEN) {
        wt_show(browser, WT_SOURCE);
    } else if (action == WT_DO_FIRST || action == WT_DO_LAST) {
        browser->focus.order = action == WT_DO_FIRST ? 1 : UINT64_MAX;
    } else if (action == WT_DO_LEFT || action == WT_DO_RIGHT) {
        choose_lane(browser, (int64_t)(browser->focus.thread.thread % WT_WARP_LANES) +
                                 (action == WT_DO_LEFT ? -1 : 1));
    } else if (action == WT_DO_MODE) {
        browser->course.one_thread ^= true;
        wt_tell(browser, WT_PLAIN,
                browser->course.one_thread ? "Showing this thread's steps alone."
                                           : "Showing the whole warp's steps.");
    } else if ((action == WT_DO_NEXT || action == WT_DO_PREVIOUS) && !*browser->search) {
        go_to_notable_step(browser, action == WT_DO_NEXT ? 1 : -1);
    } else {
        return wt_course_act(browser, action);
    }
    return true;
}

static bool click(void *state, int x, int y)
{
    const timeline_view *view = state;
    if (wt_area_holds(view->lanes, x, y))
        choose_lane(view->browser,
                    (x - view->lanes.x) / view->lane_columns * view->lanes.height + y - view->lanes.y);
    return false;
}

static void command(void *state, FILE *out)
{
    const wt_browser *browser = ((const timeline_view *)state)->browser;
    const wt_focus *focus = &browser->focus;
    wt_print_command(browser, out, "history", NULL);
    fprintf(out, " --launch %" PRIu64 " --thread %" PRIu64 "/%" PRIu32 "\n", focus->launch->number,
            focus->thread.block, focus->thread.thread);
    if (browser->filter.predicate) wt_print_query(browser, out, " --events");
}

const wt_tui_view wt_timeline_view = {
    "Timeline", sizeof(timeline_view), prepare, draw, act, list, moved, click, command, NULL};

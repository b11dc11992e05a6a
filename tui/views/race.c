/* A race's two sides, each between the barriers of its own thread, and what stands between them. */
#include <inttypes.h>
#include <string.h>

#include "analyzer/inspect/calls.h"
#include "analyzer/inspect/sides.h"
#include "tui/browser.h"

enum { SIDE_ROWS = 12, MOST_CALLS = 3 };

typedef struct {
    wt_browser *browser;
    const wt_finding *finding;
    wt_sides sides;
    wt_slot slot;
    int side;
    wt_area areas[2];
} race_view;

/* The nearest race from that index on, or NULL. */
static const wt_finding *race_from(const wt_browser *browser, size_t index, int direction)
{
    const wt_filter *filter = &browser->filter;
    for (; index < browser->findings.list.count; index += (size_t)direction) {
        const wt_finding *finding = browser->findings.list.items[index];
        if (wt_finding_has_two_sides(finding) &&
            (!wt_filter_hides(filter) || wt_map_find(&filter->counts.findings, finding->id)) &&
            wt_finding_is_selected(finding, browser->trace, &browser->options->analysis.shown))
            return finding;
    }
    return NULL;
}

static bool load(void *state, wt_error *error)
{
    race_view *view = state;
    wt_sides_free(&view->sides);
    return wt_sides_read(&view->sides, view->browser->trace, view->finding, error);
}

static bool prepare(void *state, wt_area area, wt_error *error)
{
    (void)area;
    race_view *view = state;
    wt_browser *browser = view->browser;

    if (!wt_checks_prepare(browser, error)) return false;
    view->finding = browser->finding ? race_from(browser, browser->finding->id - 1, 1) : NULL;
    if (!view->finding) view->finding = race_from(browser, 0, 1);
    if (!view->finding && wt_filter_hides(&browser->filter))
        return wt_fail(error, "No race has a thread that matches the filter.");
    if (!view->finding)
        return wt_fail(error, "The checks found no race%s.",
                       browser->findings.not_checked.count ? ", but 1 lists what was not checked" : "");
    browser->finding = view->finding;
    return wt_fill(browser, &view->slot, view->finding->id, "Reading both sides", load, view, error);
}

static void draw_line_of(wt_pen *pen, const wt_trace *trace, const wt_site *site, int rows)
{
    wt_place place = wt_place_at(trace, site->function, site->offset);
    wt_area area = pen->area;
    wt_cut_top(&area, pen->y);
    wt_cut_left(&area, 2);
    wt_pen text = {wt_cut_top(&area, rows), .wraps = rows > 1};
    wt_draw_line_of(&text, &place);
    for (int row = 0; row <= WT_MIN(text.y, rows - 1); row++, wt_new_line(pen))
        wt_draw_glyphs(pen, WT_FAINT, WT_GLYPH_WALL, 1);
}

static void draw_step(wt_pen *pen, const wt_walk *walk, size_t index)
{
    const wt_walk_step *step = walk->steps.items[index];
    wt_action action = wt_walk_action(step, wt_first_lane(walk->request.lanes));
    wt_style style = index == walk->goal ? WT_BAD : wt_walk_step_is_barrier(step) ? WT_KEYWORD : WT_FAINT;
    wt_draw(pen, style, "%s %s", wt_glyph(index == walk->goal ? WT_GLYPH_RIGHT : WT_GLYPH_DOT),
            wt_action_label(walk->request.launch, &action).text);
    if (step->site.kind == WT_BARRIER)
        wt_draw(pen, WT_FAINT, ", which starts epoch %" PRIu32, step->moment.epoch + 1);
    wt_new_line(pen);
    if (step->site.kind != WT_ENTER && step->site.kind != WT_EXIT)
        draw_line_of(pen, walk->request.trace, &step->site, index == walk->goal ? 2 : 1);
}

static void draw_gap(wt_pen *pen, size_t steps)
{
    wt_draw_glyphs(pen, WT_FAINT, WT_GLYPH_WALL, 1);
    if (steps) wt_draw(pen, WT_FAINT, " %s", wt_counted(steps, "other step").text);
    wt_new_line(pen);
}

/* The nearest barrier in that direction, or else the last step that way. */
static size_t bound_of(const wt_walk *walk, int direction)
{
    size_t at = walk->goal;
    while (at + (size_t)direction < walk->steps.count &&
           (at == walk->goal || !wt_walk_step_is_barrier(walk->steps.items[at])))
        at += (size_t)direction;
    return at;
}

static void draw_thread(wt_pen *pen, const wt_walk *walk)
{
    size_t before = bound_of(walk, -1), after = bound_of(walk, 1);
    if (before < walk->goal) {
        draw_step(pen, walk, before);
        draw_gap(pen, walk->goal - before - 1);
    }
    draw_step(pen, walk, walk->goal);
    if (after > walk->goal) {
        draw_gap(pen, after - walk->goal - 1);
        draw_step(pen, walk, after);
    }
}

static void draw_side(const race_view *view, int which, wt_area area)
{
    const wt_trace *trace = view->browser->trace;
    const wt_finding_side *side = &view->finding->sides[which];
    const wt_launch *launch = side->is_thread ? &trace->launches[side->call->launch.number] : NULL;
    wt_pen pen = wt_pen_on(wt_cut_top(&area, 1), which == view->side ? WT_ON_CURSOR : WT_ON_BAR);
    wt_draw(&pen, WT_STRONG, " %s", launch ? wt_thread_label(launch, side->thread).text : "the host");
    wt_cut_left(&area, 1);
    pen = (wt_pen){.area = area, .wraps = !launch};
    if (launch)
        wt_draw(&pen, WT_FAINT, "%s", wt_launches_label(&(wt_launch_count){launch, 1}).text);
    else
        wt_draw(&pen, WT_BAD, "%s", wt_call_label(trace, side->call).text);
    if (view->finding->sides[0].call != view->finding->sides[1].call) {
        wt_new_line(&pen);
        wt_draw(&pen, WT_FAINT, "%s", wt_stream_label(trace, side->call).text);
    }
    wt_new_line(&pen);
    if (view->sides.walks[which].has_goal)
        draw_thread(&pen, &view->sides.walks[which]);
    else if (launch)
        draw_line_of(&pen, trace, &side->site, 2);
    else
        wt_draw(&pen, WT_ACCENT, "%s", wt_stack_label(trace, side->call->stack).text);
}

static void draw_waits_between(wt_pen *pen, const wt_trace *trace, const wt_host_event *one,
                               const wt_host_event *other)
{
    size_t count = 0;
    for (const wt_host_event *call = WT_MIN(one, other) + 1; call < WT_MAX(one, other); call++) {
        if (!wt_call_orders(call) || count++ >= MOST_CALLS) continue;
        wt_draw(pen, WT_PLAIN, "%s%s", count > 1 ? "; " : "", wt_call_label(trace, call).text);
    }
    if (count > MOST_CALLS) wt_draw(pen, WT_PLAIN, "; and %zu more", count - MOST_CALLS);
    wt_draw(pen, WT_BAD, count ? ", of which none orders these two" : "no event and no wait");
}

static void draw_between(const race_view *view, wt_pen *pen)
{
    const wt_finding_side *sides = view->finding->sides;
    wt_draw_label(pen, "between");
    if (sides[0].call != sides[1].call)
        draw_waits_between(pen, view->browser->trace, sides[0].call, sides[1].call);
    else if (sides[0].thread.block != sides[1].thread.block)
        wt_draw(pen, WT_BAD, "no barrier: each of those above holds for one block alone");
    else if (!view->sides.in_one_block)
        wt_draw(pen, WT_PLAIN, "not known, as an access was not found among its thread's events");
    else if (view->sides.barriers_between == 0)
        wt_draw(pen, WT_BAD, "no barrier of the block");
    else
        wt_draw(pen, WT_PLAIN, "%s of the block", wt_counted(view->sides.barriers_between, "barrier").text);
}

static void draw(void *state, wt_area area)
{
    race_view *view = state;
    const wt_finding *finding = view->finding;
    wt_pen pen = {.area = wt_cut_top(&area, 1), .x = 1};
    wt_draw(&pen, WT_FAINT, "finding %u ", finding->id);
    wt_draw(&pen, WT_STRONG, "%s", finding->message ? finding->message : "");
    view->areas[1] = wt_cut_top(&area, SIDE_ROWS);
    view->areas[0] = wt_cut_left(&view->areas[1], area.width / 2);
    view->areas[0].width--;
    for (int side = 0; side < 2; side++)
        draw_side(view, side, view->areas[side]);
    wt_draw_rule(wt_cut_top(&area, 1), "");
    pen = wt_pen_for_prose(area);
    draw_between(view, &pen);
    for (size_t i = 0; i < finding->details.count; i++) {
        const wt_detail *detail = &finding->details.items[i];
        if (strcmp(detail->label, "why") != 0 && strcmp(detail->label, "fix") != 0) continue;
        wt_draw_label(&pen, detail->label);
        wt_draw(&pen, WT_PLAIN, "%s", detail->text);
    }
}

static void open_side(const race_view *view)
{
    wt_browser *browser = view->browser;
    const wt_finding_side *side = &view->finding->sides[view->side];
    const wt_walk *walk = &view->sides.walks[view->side];
    if (side->is_thread)
        wt_focus_thread(browser, walk->request.launch, side->thread,
                        walk->has_goal ? walk->steps.items[walk->goal]->moment.order : 0);
    else
        browser->call = side->call;
    wt_show(browser, side->is_thread ? WT_TIMELINE : WT_LAUNCHES);
}

static bool act(void *state, wt_ui_action action)
{
    race_view *view = state;
    if (action == WT_DO_LEFT || action == WT_DO_RIGHT) {
        view->side = action == WT_DO_RIGHT;
    } else if (action == WT_DO_UP || action == WT_DO_DOWN) {
        int direction = action == WT_DO_UP ? -1 : 1;
        const wt_finding *other =
            race_from(view->browser, (size_t)view->finding->id - 1 + (size_t)direction, direction);
        if (other)
            wt_open_finding(view->browser, other);
        else
            wt_tell(view->browser, WT_DOUBTFUL, "There is no %s race.", direction > 0 ? "later" : "earlier");
    } else if (action == WT_DO_OPEN) {
        open_side(view);
    } else {
        return false;
    }
    return true;
}

static bool click(void *state, int x, int y)
{
    race_view *view = state;
    if (wt_area_holds(view->areas[view->side], x, y)) return true;
    view->side ^= wt_area_holds(view->areas[!view->side], x, y);
    return false;
}

static void command(void *state, FILE *out)
{
    const race_view *view = state;
    wt_print_command(view->browser, out, "query", wt_phrase("finding(%u)", view->finding->id).text);
    wt_print_check_options(view->browser, out);
    if (!view->finding->has_address) return;
    wt_print_command(view->browser, out, "history", wt_phrase("0x%" PRIx64, view->finding->address).text);
    fputc('\n', out);
}

static void free_state(void *state)
{
    wt_sides_free(&((race_view *)state)->sides);
}

const wt_tui_view wt_race_view = {"Race",
                                  sizeof(race_view),
                                  prepare,
                                  draw,
                                  act,
                                  .click = click,
                                  .command = command,
                                  .free_state = free_state};

/* Moving along one warp's steps, and from a value to where it came from. The timeline, the source and the
 * memory all show the same step. */
#include <inttypes.h>
#include <stdlib.h>

#include "analyzer/inspect/provider.h"
#include "analyzer/inspect/sides.h"
#include "tui/browser.h"

static unsigned own_lane(const wt_browser *browser)
{
    return browser->focus.thread.thread % WT_WARP_LANES;
}

static bool is_centre(const void *context, const wt_walk_step *step)
{
    const wt_browser *browser = context;
    if (browser->course.centre) return step->moment.order >= browser->course.centre;
    wt_search search = wt_filter_search(browser);
    const wt_finding *finding = wt_search_sole_finding(&search);
    uint32_t lane = 1U << own_lane(browser);
    const wt_focus *focus = &browser->focus;
    for (size_t i = 0; finding && i < WT_COUNT(finding->sides); i++) {
        const wt_finding_side *side = &finding->sides[i];
        if (side->call == focus->launch->event && side->thread.block == focus->thread.block &&
            side->thread.thread == focus->thread.thread)
            return wt_side_is_step(side, step);
    }
    if (finding) return wt_walk_finding_lanes(browser->trace, finding, step) & lane;
    return wt_walk_trouble(step, lane);
}

static uint32_t walked_lanes(const wt_browser *browser)
{
    return browser->course.one_thread ? 1U << own_lane(browser) : UINT32_MAX;
}

static bool load_walk(void *context, wt_error *error)
{
    wt_browser *browser = context;
    const wt_focus *focus = &browser->focus;
    wt_walk_free(&browser->course.walk);
    browser->course.marks_slot.tried = false;
    wt_walk_request request = {browser->trace,
                               focus->launch,
                               focus->thread.block,
                               focus->thread.thread / WT_WARP_LANES,
                               walked_lanes(browser),
                               is_centre,
                               browser};
    return wt_walk_read(&browser->course.walk, &request, error);
}

static bool load_marks(void *context, wt_error *error)
{
    wt_browser *browser = context;
    wt_search search = wt_filter_search(browser);
    return wt_walk_mark(&browser->course.walk, &search, &browser->course.first_match, error);
}

static bool load(wt_browser *browser, wt_error *error)
{
    const wt_focus *focus = &browser->focus;
    wt_course *course = &browser->course;
    uint64_t key = WT_KEY_OF(focus->launch->number, focus->thread.block, focus->thread.thread / WT_WARP_LANES,
                             walked_lanes(browser), course->centre);
    if (!wt_fill(browser, &course->walk_slot, key, "Reading the warp", load_walk, browser, error))
        return false;
    if (course->walk.steps.count == 0)
        return wt_fail(error, "The trace has no event of %s in launch %" PRIu64 ".",
                       wt_thread_label(focus->launch, focus->thread).text, focus->launch->number);
    return wt_fill(browser, &course->marks_slot, browser->filter.version, "Filtering", load_marks, browser,
                   error);
}

static uint64_t most_telling_order(const wt_browser *browser)
{
    const wt_course *course = &browser->course;
    const wt_walk *walk = &course->walk;
    if (walk->has_goal && !wt_filter_hides(&browser->filter))
        return walk->steps.items[walk->goal]->moment.order;
    for (size_t i = 0; i < walk->steps.count; i++)
        if (walk->steps.items[i]->matched >> own_lane(browser) & 1) return walk->steps.items[i]->moment.order;
    if (course->first_match) return course->first_match;
    return walk->has_goal ? walk->steps.items[walk->goal]->moment.order : 1;
}

static bool has_later_steps(const wt_walk *walk)
{
    return walk->skipped + walk->steps.count < walk->total;
}

bool wt_course_prepare(wt_browser *browser, wt_error *error)
{
    wt_course *course = &browser->course;
    wt_focus *focus = &browser->focus;
    const wt_walk *walk = &course->walk;
    if (!wt_filter_prepare(browser, error)) return false;
    if (!focus->order && (course->centre || course->walk_slot.ok)) {
        course->centre = 0;
        course->walk_slot.tried = false;
    }
    if (!load(browser, error)) return false;
    if (!focus->order) focus->order = most_telling_order(browser);
    size_t index = wt_walk_find(walk, focus->order);
    if ((index == 0 && walk->skipped) || (index + 1 >= walk->steps.count && has_later_steps(walk))) {
        course->centre = focus->order;
        if (!load(browser, error)) return false;
        index = wt_walk_find(walk, focus->order);
    }
    course->index = WT_MIN(index, walk->steps.count - 1);
    focus->order = wt_course_step(browser)->moment.order;
    return true;
}

const wt_walk_step *wt_course_step(const wt_browser *browser)
{
    return browser->course.walk.steps.items[browser->course.index];
}

unsigned wt_course_lane(const wt_browser *browser, const wt_walk_step *step)
{
    return step->mask >> own_lane(browser) & 1 ? own_lane(browser) : wt_first_lane(step->mask);
}

wt_viewpoint wt_course_viewpoint(const wt_browser *browser)
{
    const wt_focus *focus = &browser->focus;
    const wt_walk_step *step = wt_course_step(browser);
    wt_thread thread = {focus->thread.block,
                        focus->thread.thread - own_lane(browser) + wt_course_lane(browser, step)};
    return (wt_viewpoint){browser->trace, focus->launch->position, focus->launch, thread, step->moment};
}

static void advance(wt_browser *browser, int direction, bool to_barrier)
{
    const wt_walk *walk = &browser->course.walk;
    bool has_more = direction > 0 ? has_later_steps(walk) : walk->skipped > 0;
    for (size_t i = browser->course.index + (size_t)direction; i < walk->steps.count;
         i += (size_t)direction) {
        bool is_edge = i + (size_t)direction >= walk->steps.count;
        if (to_barrier && !wt_walk_step_is_barrier(walk->steps.items[i]) && !(is_edge && has_more)) continue;
        browser->focus.order = walk->steps.items[i]->moment.order;
        return;
    }
    wt_tell(browser, WT_DOUBTFUL, "This warp has no %s %s.", direction > 0 ? "later" : "earlier",
            to_barrier ? "barrier" : "step");
}

static void jump(wt_browser *browser, const wt_launch *launch, wt_thread thread, uint64_t order)
{
    if (wt_array_push(&browser->course.trail, browser->focus))
        wt_focus_thread(browser, launch, thread, order);
}

void wt_course_go_to_write(wt_browser *browser, const wt_snapshot_byte *byte)
{
    const wt_last_write *write = &byte->write;
    bool is_a_step = write->call && write->kind == WT_ENTRY_THREAD;
    if (is_a_step && !byte->unseen && !byte->unordered)
        wt_tell(browser, WT_PLAIN, "This is the write that left the value; b goes back.");
    else
        wt_tell(browser, WT_DOUBTFUL, "%s %s.",
                is_a_step ? "It was" : "The trail ends:", wt_last_write_label(browser->trace, byte).text);
    if (is_a_step)
        jump(browser, &browser->trace->launches[write->call->launch.number], write->thread,
             write->moment.order);
}

typedef struct {
    wt_viewpoint from;
    wt_action load;
    wt_provider provider;
} following;

static bool find_provider(void *context, wt_error *error)
{
    following *it = context;
    return wt_provider_find(&it->from, &it->load, &it->provider, error);
}

static void follow_load(wt_browser *browser, const wt_walk_step *step)
{
    following it = {wt_course_viewpoint(browser),
                    .load = wt_walk_action(step, wt_course_lane(browser, step))};
    wt_error error;
    if (!wt_work(browser, "Looking for the write", find_provider, &it, &error)) {
        wt_tell(browser, WT_BAD, "%s", error.message);
        return;
    }
    wt_course_go_to_write(browser, &it.provider.byte);
    if (it.load.buffer && wt_buffer_has_unseen_writers(it.load.buffer))
        wt_error_set(&browser->message, "%s The host or a peer can also write it unseen.",
                     browser->message.message);
    if (it.provider.copies)
        wt_error_set(&browser->message, "%s It was copied on the device since.", browser->message.message);
}

static void follow_store(wt_browser *browser, const wt_walk_step *step)
{
    const wt_walk *walk = &browser->course.walk;
    unsigned lane = wt_course_lane(browser, step);
    bool is_nan = step->specials.nan >> lane & 1;
    size_t load;
    if (wt_walk_feeding_load(walk, browser->course.index, lane, &load)) {
        jump(browser, browser->focus.launch, wt_course_viewpoint(browser).thread,
             walk->steps.items[load]->moment.order);
        wt_tell(browser, WT_PLAIN, "This is its last %s before that store; w goes on.",
                is_nan ? "load of a NaN" : "load");
    } else if (walk->skipped) {
        wt_tell(browser, WT_DOUBTFUL, "The %s before this store have no such load.",
                wt_counted(browser->course.index, "step").text);
    } else if (is_nan) {
        wt_tell(browser, WT_BAD, "The NaN is born here: this thread stores one, and has loaded none.");
    } else {
        wt_tell(browser, WT_DOUBTFUL, "The trail ends: this thread has loaded nothing.");
    }
}

static void follow(wt_browser *browser)
{
    const wt_walk_step *step = wt_course_step(browser);
    if (!wt_site_is_access(&step->site))
        wt_tell(browser, WT_DOUBTFUL, "Step to a load or a store first.");
    else if (step->site.kind == WT_STORE)
        follow_store(browser, step);
    else if (step->site.space == WT_CONSTANT)
        wt_tell(browser, WT_DOUBTFUL, "The trail ends: this is constant memory, or an argument.");
    else
        follow_load(browser, step);
}

static void go_back(wt_browser *browser)
{
    wt_course *course = &browser->course;
    if (course->trail.count == 0) {
        wt_tell(browser, WT_DOUBTFUL, "No value has been followed to here; q closes the view.");
        return;
    }
    wt_focus before = course->trail.items[--course->trail.count];
    wt_focus_thread(browser, before.launch, before.thread, before.order);
}

bool wt_course_act(wt_browser *browser, wt_ui_action action)
{
    if (action == WT_DO_STEP || action == WT_DO_NEXT_BARRIER)
        advance(browser, 1, action == WT_DO_NEXT_BARRIER);
    else if (action == WT_DO_STEP_BACK || action == WT_DO_PREVIOUS_BARRIER)
        advance(browser, -1, action == WT_DO_PREVIOUS_BARRIER);
    else if (action == WT_DO_FOLLOW)
        follow(browser);
    else if (action == WT_DO_RETURN)
        go_back(browser);
    else
        return false;
    return true;
}

void wt_course_draw_heading(const wt_browser *browser, wt_area *area, bool with_step)
{
    const wt_course *course = &browser->course;
    const wt_focus *focus = &browser->focus;
    wt_pen pen = wt_draw_heading(browser, area);
    wt_draw(&pen, WT_PLAIN, "  %s", wt_thread_label(focus->launch, focus->thread).text);
    wt_draw_right(&pen, WT_FAINT,
                  wt_phrase("step %s of %s", wt_thousands(course->walk.skipped + course->index + 1).text,
                            wt_thousands(course->walk.total).text)
                      .text);
    if (!with_step) return;
    const wt_walk_step *step = wt_course_step(browser);
    unsigned lane = wt_course_lane(browser, step);
    wt_action action = wt_walk_action(step, lane);
    const char *trouble = wt_walk_trouble(step, 1U << lane);
    pen = (wt_pen){.area = wt_cut_top(area, 1), .x = 1};
    wt_draw(&pen, WT_KEY, "%s ", wt_glyph(WT_GLYPH_RIGHT));
    if (lane != own_lane(browser)) wt_draw(&pen, WT_FAINT, "lane %u: ", lane);
    wt_draw(&pen, WT_PLAIN, "%s", wt_action_label(focus->launch, &action).text);
    if (trouble) wt_draw(&pen, WT_BAD, "  %s", trouble);
}

void wt_course_free(wt_course *course)
{
    wt_walk_free(&course->walk);
    free(course->trail.items);
}

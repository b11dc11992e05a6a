/* A buffer or a block's shared memory at the step: which part is shown in what shape, and moving about in it.
 */
#include "tui/views/memory.h"

#include <inttypes.h>

#include "analyzer/history/target.h"
#include "base/parse.h"

enum { MOST_ROW_ELEMENTS = 1 << 24, ROWS_OUTSIDE = 2, PAGES_LOADED = 3, LEAST_MARGIN_NUMBER = 99999 };

static const int cell_widths[WT_BITS_COUNT] = {
    [WT_BITS_I8] = 5,  [WT_BITS_U8] = 4,   [WT_BITS_I16] = 7,  [WT_BITS_U16] = 6,
    [WT_BITS_I32] = 8, [WT_BITS_U32] = 11, [WT_BITS_I64] = 16, [WT_BITS_U64] = 16,
    [WT_BITS_F16] = 8, [WT_BITS_BF16] = 8, [WT_BITS_F32] = 8,  [WT_BITS_F64] = 12,
};

static void show_region(wt_memory_state *view, const wt_region *region, uint64_t address)
{
    bool is_new = !view->has_region || region->space != view->region.space ||
                  region->span.start != view->region.span.start;
    if (is_new) {
        view->type = region->type;
        view->chosen_row = 0;
        view->top_row = view->left_column = 0;
    }
    view->has_region = true;
    view->region = *region;
    view->cursor = (int64_t)(address - region->span.start);
}

static bool show_next_region(wt_memory_state *view)
{
    wt_region region;
    if (!wt_region_after(view->browser->trace, view->browser->focus.launch,
                         view->has_region ? &view->region : NULL, &region))
        return false;
    show_region(view, &region, region.span.start);
    return true;
}

static void follow_step(wt_memory_state *view)
{
    const wt_browser *browser = view->browser;
    const wt_walk_step *step = wt_course_step(browser);
    wt_action action = wt_walk_action(step, wt_course_lane(browser, step));
    wt_region region;
    if (view->has_region && view->region.launch != browser->focus.launch) view->has_region = false;
    if (wt_region_of_action(browser->trace, browser->focus.launch, &action, &region))
        show_region(view, &region, action.address);
    else if (!view->has_region)
        show_next_region(view);
}

static int64_t region_bytes(const wt_memory_state *view)
{
    return (int64_t)(view->region.span.end - view->region.span.start);
}

static int64_t scrolled(int64_t first, int64_t cursor, int shown)
{
    if (cursor < first - 1 || cursor > first + shown) return cursor - shown / 2;
    return WT_MAX(WT_MIN(first, cursor), cursor - shown + 1);
}

static void lay_out(wt_memory_state *view, wt_area area)
{
    wt_cut_top(&area, WT_MEMORY_ROWS_ABOVE);
    wt_cut_bottom(&area, WT_MEMORY_ROWS_BELOW);
    int64_t furthest =
        WT_MAX(region_bytes(view), view->cursor < 0 ? -view->cursor * 10 /* for the sign */ : view->cursor) /
        wt_element_bytes(view);
    wt_cut_left(&area, snprintf(NULL, 0, " %" PRId64 " ", WT_MAX(furthest, LEAST_MARGIN_NUMBER)));
    view->cells = area;
    int fitting = 1;
    while (fitting * 2 * cell_widths[view->type] <= area.width)
        fitting *= 2;
    int64_t row = (int64_t)(view->chosen_row ? view->chosen_row
                                             : view->region.row_bytes / (uint64_t)wt_element_bytes(view));
    if (row == 0 || row > MOST_ROW_ELEMENTS) row = fitting;
    view->row_elements = row;
    view->columns = row <= area.width / cell_widths[view->type] ? (int)row : fitting;
    view->cell_width = WT_MIN(area.width / view->columns, cell_widths[view->type] * 3 / 2);
    view->text_width = cell_widths[view->type] - 1;
    view->rows = area.height;
    int64_t cursor_row = wt_divide_down(wt_cursor_element(view), row);
    int64_t last_row =
        WT_MAX(wt_divide_down(region_bytes(view) - 1, row * wt_element_bytes(view)), cursor_row + 1);
    view->top_row = scrolled(view->top_row, cursor_row, view->rows);
    view->top_row = WT_MAX(WT_MIN(view->top_row, last_row + 1 - view->rows), WT_MIN(cursor_row, 0));
    view->left_column =
        scrolled(view->left_column, wt_cursor_element(view) - cursor_row * row, view->columns);
    view->left_column = WT_MAX(WT_MIN(view->left_column, row - view->columns), 0);
}

/* Asks for some screens around the one shown, so that most moves need no scan. */
static void plan_request(wt_memory_state *view)
{
    int64_t size = wt_element_bytes(view), row = view->row_elements;
    int64_t pages =
        (int64_t)view->rows * view->columns * size * PAGES_LOADED * PAGES_LOADED <= WT_SNAPSHOT_MOST_BYTES
            ? PAGES_LOADED
            : 1;
    int64_t top = pages > 1 ? wt_divide_down(view->top_row, 2 * view->rows) * 2 * view->rows : view->top_row;
    int64_t left =
        pages > 1 ? view->left_column / (2 * view->columns) * 2 * view->columns : view->left_column;
    view->request = (wt_snapshot_request){
        wt_course_viewpoint(view->browser),
        view->region.space,
        wt_element_address(view, top * row + left),
        (uint64_t)(row * size),
        (uint32_t)(view->rows * pages),
        .row_bytes = (uint32_t)(WT_MIN(view->columns * pages, row - left) * size),
    };
}

static bool load(void *state, wt_error *error)
{
    wt_memory_state *view = state;
    wt_search search = wt_filter_search(view->browser);
    wt_snapshot_request request = view->request;
    request.marked = search.predicate ? &search : NULL;
    wt_snapshot_free(&view->snapshot);
    return wt_snapshot_read(&view->snapshot, &request, error);
}

static bool prepare(void *state, wt_area area, wt_error *error)
{
    wt_memory_state *view = state;
    wt_browser *browser = view->browser;
    if (!wt_course_prepare(browser, error)) return false;
    uint64_t step = WT_KEY_OF(browser->focus.order, browser->focus.thread.thread);
    if (step != view->followed) follow_step(view);
    view->followed = step;
    if (!view->has_region)
        return wt_fail(error, "This launch names no buffer. Step to a load or a store in the timeline.");
    lay_out(view, area);
    plan_request(view);
    const wt_snapshot_request *request = &view->request;
    uint64_t key = WT_KEY_OF(step, browser->filter.version, request->space, request->start,
                             request->pitch_bytes, request->rows, request->row_bytes);
    return wt_fill(browser, &view->slot, key, "Replaying the writes", load, view, error);
}

/* The cursor may stray a little outside, where bad accesses land; from further out it may only come back. */
static void move_by(wt_memory_state *view, int64_t elements)
{
    int64_t size = wt_element_bytes(view), from = wt_cursor_element(view),
            slack = ROWS_OUTSIDE * view->row_elements;
    int64_t to = wt_moved_within(from, elements, WT_MIN(from, -slack),
                                 WT_MAX(from, region_bytes(view) / size + slack));
    view->cursor = to * size;
}

static bool accept_row(wt_browser *browser, const char *text, wt_error *error)
{
    wt_memory_state *view = browser->states[WT_MEMORY];
    return wt_parse_number(*text ? text : "0", 0, MOST_ROW_ELEMENTS, &view->chosen_row, error);
}

static bool accept_address(wt_browser *browser, const char *text, wt_error *error)
{
    const wt_launch *launch = browser->focus.launch;
    wt_selection selection = {
        .has_launches = true, .first_launch = launch->number, .last_launch = launch->number};
    wt_address address;
    if (!wt_address_parse(browser->trace, &selection, text, &address, error)) return false;
    if (address.space == WT_SHARED) address.address += launch->function->shared_start;
    wt_region region = wt_region_at(browser->trace, launch, address.space, address.address);
    show_region(browser->states[WT_MEMORY], &region, address.address);
    return true;
}

static const wt_prompt_kind row_prompt = {"elements in a row", "nothing leaves it to the view", accept_row,
                                          NULL};
static const wt_prompt_kind address_prompt = {
    "address", "such as arg0+128, shared+64, a variable's name, or 0x7f2a00000080", accept_address, NULL};

static bool act(void *state, wt_ui_action action)
{
    wt_memory_state *view = state;
    int64_t down = wt_rows_moved(action, view->rows);
    const wt_snapshot_byte *bytes = wt_element_bytes_at(view, wt_cursor_element(view));
    if (action == WT_DO_FIRST || action == WT_DO_LAST)
        view->cursor = action == WT_DO_FIRST ? 0 : WT_MAX(region_bytes(view) - 1, 0);
    else if (down || action == WT_DO_LEFT || action == WT_DO_RIGHT)
        move_by(view, down * view->row_elements + (action == WT_DO_RIGHT) - (action == WT_DO_LEFT));
    else if (action == WT_DO_MODE)
        view->type = (view->type + 1) % WT_BITS_COUNT;
    else if (action == WT_DO_NEXT_BUFFER)
        show_next_region(view);
    else if (action == WT_DO_SEARCH || action == WT_DO_ROW_LENGTH)
        wt_prompt_open(view->browser, action == WT_DO_SEARCH ? &address_prompt : &row_prompt, "");
    else if (action == WT_DO_OPEN && bytes)
        wt_course_go_to_write(view->browser, bytes);
    else
        return wt_course_act(view->browser, action);
    return true;
}

static bool click(void *state, int x, int y)
{
    wt_memory_state *view = state;
    int column = (x - view->cells.x) / view->cell_width;
    if (!wt_area_holds(view->cells, x, y) || column >= view->columns) return false;
    int64_t element = (view->top_row + y - view->cells.y) * view->row_elements + view->left_column + column;
    bool again = element == wt_cursor_element(view);
    move_by(view, element - wt_cursor_element(view));
    return again;
}

static void command(void *state, FILE *out)
{
    const wt_memory_state *view = state;
    const wt_focus *focus = &view->browser->focus;
    uint64_t address = wt_element_address(view, wt_cursor_element(view));
    bool is_global = view->region.space == WT_GLOBAL;
    if (view->region.space == WT_LOCAL) {
        wt_timeline_view.command(view->browser->states[WT_TIMELINE], out);
        return;
    }
    wt_label target = is_global
                          ? wt_phrase("0x%" PRIx64, address)
                          : wt_phrase("shared%+" PRId64, wt_cursor_element(view) * wt_element_bytes(view));
    wt_print_command(view->browser, out, "history", target.text);
    if (!is_global)
        fprintf(out, " --launch %" PRIu64 " --block %" PRIu64, focus->launch->number, focus->thread.block);
    fputc('\n', out);
}

static void free_state(void *state)
{
    wt_snapshot_free(&((wt_memory_state *)state)->snapshot);
}

const wt_tui_view wt_memory_view = {
    "Memory",           sizeof(wt_memory_state), prepare, wt_memory_draw, act, .click = click,
    .command = command, .free_state = free_state};

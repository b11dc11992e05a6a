/* The thread map: what part of a launch is shown at what size, and moving about in it. */
#include "tui/views/map.h"

#include "analyzer/history/target.h"
#include "base/parse.h"

enum { ZOOM_SHIFT = 2, WIDEST_CELL = 12, HIGHEST_CELL_ROWS = 3, MOST_ZOOM_STEPS = 31 };

/* The least width in columns, and height in half rows, at which a unit can be told from its neighbours. */
static const struct {
    int width, height;
} least_cells[] = {[WT_UNIT_BLOCK] = {1, 1}, [WT_UNIT_WARP] = {3, 2}, [WT_UNIT_LANE] = {2, 2}};

static wt_point cell_count(const wt_picture_frame *frame)
{
    return (wt_point){wt_divide_up(frame->plane.size.x, frame->merge.x),
                      wt_divide_up(frame->plane.size.y, frame->merge.y)};
}

static uint64_t merge_for(const wt_map_state *map, uint64_t units, int pixels)
{
    if (map->unit != WT_UNIT_BLOCK) return 1;
    return WT_MAX(wt_divide_up(units, (uint64_t)pixels) >> map->closer * ZOOM_SHIFT, 1);
}

static int fitted(int pixels, uint64_t cells, int least, int most)
{
    return (int)WT_MAX(WT_MIN((uint64_t)pixels / cells, (uint64_t)most), (uint64_t)least);
}

/* Keeps the cursor in view, and if they fit the `tile` cells of its block. It jumps by half a screen, since
 * each new frame may take a scan. */
static uint64_t scrolled(uint64_t corner, uint64_t cursor, uint64_t tile, uint64_t shown, uint64_t all)
{
    uint64_t middle = tile <= shown ? cursor - cursor % tile + tile / 2 : cursor;
    if (cursor < corner || cursor >= corner + shown) corner = middle - WT_MIN(middle, shown / 2);
    return WT_MIN(corner, all - shown);
}

static void lay_out(wt_map_state *map, wt_area area)
{
    wt_cut_top(&area, WT_MAP_ROWS_ABOVE);
    wt_cut_bottom(&area, WT_MAP_ROWS_BELOW);
    wt_cut_left(&area, WT_MAP_MARGIN);
    int width = area.width - 1, height = area.height * wt_pixels_per_row();
    wt_picture_frame *frame = &map->frame;
    wt_picture_frame before = *frame;
    frame->plane = wt_plane_of(map->launch, map->unit, map->row_blocks);
    frame->merge =
        (wt_point){merge_for(map, frame->plane.size.x, width), merge_for(map, frame->plane.size.y, height)};
    wt_point cells = cell_count(frame), cursor = wt_map_cursor(map);
    int least_height = WT_MIN(least_cells[map->unit].height, wt_pixels_per_row());
    map->cell_width = fitted(width, cells.x, least_cells[map->unit].width, WIDEST_CELL);
    map->cell_height = fitted(height, cells.y, least_height,
                              WT_MIN(HIGHEST_CELL_ROWS * 2, map->cell_width) * wt_pixels_per_row() / 2);
    frame->size = (wt_point){WT_MIN(cells.x, (uint64_t)(width / map->cell_width)),
                             WT_MIN(cells.y, (uint64_t)(height / map->cell_height))};
    if (before.plane.unit != map->unit || before.merge.x != frame->merge.x ||
        before.merge.y != frame->merge.y)
        frame->corner = (wt_point){UINT64_MAX, UINT64_MAX};
    frame->corner =
        (wt_point){scrolled(frame->corner.x, cursor.x, frame->plane.tile.x, frame->size.x, cells.x),
                   scrolled(frame->corner.y, cursor.y, frame->plane.tile.y, frame->size.y, cells.y)};
    map->canvas =
        (wt_area){area.x, area.y, (int)frame->size.x * map->cell_width,
                  ((int)frame->size.y * map->cell_height + wt_pixels_per_row() - 1) / wt_pixels_per_row()};
}

static bool load(void *state, wt_error *error)
{
    wt_map_state *map = state;
    wt_picture_free(&map->picture);
    return wt_picture_make(&map->picture, &map->frame, &map->browser->filter.threads, error) &&
           (map->coloring == WT_BY_MATCHES ||
            wt_picture_add_activity(&map->picture, map->browser->trace, error));
}

static bool prepare(void *state, wt_area area, wt_error *error)
{
    wt_map_state *map = state;
    wt_browser *browser = map->browser;
    const wt_filter *filter = &browser->filter;
    if (!wt_filter_prepare(browser, error)) return false;
    if (map->launch != browser->focus.launch) {
        map->launch = browser->focus.launch;
        map->unit = WT_UNIT_BLOCK;
        map->closer = 0;
        map->row_blocks = 0;
    }
    if (map->filter_version != filter->version)
        map->coloring = filter->predicate ? WT_BY_MATCHES : WT_BY_ACCESSES;
    map->filter_version = filter->version;
    lay_out(map, area);
    const wt_picture_frame *frame = &map->frame;
    uint64_t key = WT_KEY_OF(map->launch->number, filter->version, map->coloring == WT_BY_MATCHES, map->unit,
                             frame->plane.blocks.x, frame->merge.x, frame->merge.y, frame->corner.x,
                             frame->corner.y, frame->size.x, frame->size.y);
    return wt_fill(browser, &map->slot, key, "Counting", load, map, error);
}

/* Chooses the cell's first matching thread, or else its first. False if it has none. */
static bool choose(wt_map_state *map, wt_point cell)
{
    const wt_picture_frame *frame = &map->frame;
    const wt_threads *matching = &map->browser->filter.threads;
    wt_thread thread;
    if (!wt_plane_thread(&frame->plane, (wt_point){cell.x * frame->merge.x, cell.y * frame->merge.y},
                         &thread))
        return false;
    wt_picture_frame alone = {frame->plane, frame->merge, cell, {1, 1}};
    wt_picture picture = {0};
    const wt_picture_cell *known = wt_picture_at(&map->picture, cell);
    if (!known && wt_picture_make(&picture, &alone, matching, NULL)) known = picture.cells;
    wt_focus_thread(map->browser, map->launch, known && known->matching ? known->first_match : thread, 0);
    wt_picture_free(&picture);
    return true;
}

/* Cells without threads, at the end of a last row, are passed over. */
static void move_by(wt_map_state *map, int64_t right, int64_t down)
{
    wt_point cells = cell_count(&map->frame), from = wt_map_cursor(map);
    wt_point to = {(uint64_t)wt_moved_within((int64_t)from.x, right, 0, (int64_t)cells.x - 1),
                   (uint64_t)wt_moved_within((int64_t)from.y, down, 0, (int64_t)cells.y - 1)};
    if (choose(map, to)) return;
    if (right > 0)
        choose(map,
               (wt_point){WT_MIN((to.x / map->frame.plane.tile.x + 1) * map->frame.plane.tile.x, cells.x - 1),
                          to.y});
    if (down && !choose(map, (wt_point){to.x, to.y + (down < 0 ? -1 : 1)}) && down > 0) {
        wt_thread last = {map->launch->block_count - 1, map->launch->block_threads - 1};
        choose(map, wt_picture_cell_of(&map->frame, last));
    }
}

static void go_to_match(wt_map_state *map, bool backwards)
{
    wt_thread thread;
    if (wt_picture_next_match(&map->frame, &map->browser->filter.threads, wt_map_cursor(map), backwards,
                              &thread))
        wt_focus_thread(map->browser, map->launch, thread, 0);
    else
        wt_tell(map->browser, WT_DOUBTFUL, "No thread of this launch matches; f sets a filter.");
}

static bool zoom_in(wt_map_state *map)
{
    if (WT_MAX(map->frame.merge.x, map->frame.merge.y) >> ZOOM_SHIFT)
        map->closer = WT_MIN(map->closer + 1, MOST_ZOOM_STEPS);
    else if (map->unit != WT_UNIT_LANE)
        map->unit = map->launch->block_warps > 1 ? map->unit + 1 : WT_UNIT_LANE;
    else
        return false;
    return true;
}

static void zoom_out(wt_map_state *map)
{
    if (map->unit != WT_UNIT_BLOCK)
        map->unit = map->launch->block_warps > 1 ? map->unit - 1 : WT_UNIT_BLOCK;
    else if (map->closer)
        map->closer--;
}

static bool accept_thread(wt_browser *browser, const char *text, wt_error *error)
{
    const wt_launch *launch = browser->focus.launch;
    wt_thread_name name;
    wt_thread thread;
    if (!wt_thread_name_parse(text, &name, error)) return false;
    if (!wt_thread_name_resolve(&name, launch, &thread))
        return wt_fail(error, "this launch has no such thread");
    wt_focus_thread(browser, launch, thread, 0);
    return true;
}

static bool accept_row(wt_browser *browser, const char *text, wt_error *error)
{
    wt_map_state *map = browser->states[WT_MAP];
    return wt_parse_number(*text ? text : "0", 0, INT32_MAX, &map->row_blocks, error);
}

static const wt_prompt_kind thread_prompt = {"thread", "BLOCK/THREAD, as in 3/17 or 0,24/0,7; or a gid",
                                             accept_thread, NULL};
static const wt_prompt_kind row_prompt = {"blocks in a row", "nothing gives the grid its own shape back",
                                          accept_row, NULL};

static bool act(void *state, wt_ui_action action)
{
    wt_map_state *map = state;
    wt_browser *browser = map->browser;
    int64_t down = wt_rows_moved(action, (int)map->frame.size.y);
    if (down || action == WT_DO_LEFT || action == WT_DO_RIGHT) {
        move_by(map, (action == WT_DO_RIGHT) - (action == WT_DO_LEFT), down);
    } else if (action == WT_DO_OPEN || action == WT_DO_ZOOM_IN) {
        if (!zoom_in(map) && action == WT_DO_OPEN) wt_show(browser, WT_TIMELINE);
    } else if (action == WT_DO_ZOOM_OUT) {
        zoom_out(map);
    } else if (action == WT_DO_MODE) {
        map->coloring = (map->coloring + 1) % WT_COLORING_COUNT;
        if (map->coloring == WT_BY_MATCHES && !browser->filter.predicate) map->coloring++;
    } else if (action == WT_DO_NEXT || action == WT_DO_PREVIOUS) {
        go_to_match(map, action == WT_DO_PREVIOUS);
    } else if (action == WT_DO_SEARCH || action == WT_DO_ROW_LENGTH) {
        wt_prompt_open(browser, action == WT_DO_SEARCH ? &thread_prompt : &row_prompt, "");
    } else {
        return false;
    }
    return true;
}

/* A character may hold two cells; one with a match is the likelier meant. */
static bool click(void *state, int x, int y)
{
    wt_map_state *map = state;
    if (!wt_area_holds(map->canvas, x, y)) return false;
    wt_point cursor = wt_map_cursor(map), chosen = {0};
    bool is_match = false;
    for (int half = wt_pixels_per_row(); half-- > 0;) {
        wt_point cell = {map->frame.corner.x + (uint64_t)((x - map->canvas.x) / map->cell_width),
                         map->frame.corner.y + (uint64_t)(((y - map->canvas.y) * wt_pixels_per_row() + half) /
                                                          map->cell_height)};
        const wt_picture_cell *figures = wt_picture_at(&map->picture, cell);
        if (cell.x == cursor.x && cell.y == cursor.y) return true;
        if (is_match) continue;
        chosen = cell;
        is_match = figures && figures->matching;
    }
    choose(map, chosen);
    return false;
}

static void command(void *state, FILE *out)
{
    wt_print_query(((const wt_map_state *)state)->browser, out, "");
}

static void free_state(void *state)
{
    wt_picture_free(&((wt_map_state *)state)->picture);
}

const wt_tui_view wt_map_view = {"Map",
                                 sizeof(wt_map_state),
                                 prepare,
                                 wt_map_draw,
                                 act,
                                 .click = click,
                                 .command = command,
                                 .free_state = free_state};

/* Where every warp of an unfinished launch stands: a letter for each place, and a row for each block. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/inspect/standing.h"
#include "tui/browser.h"

enum { BLOCK_COLUMNS = 20, LETTERS = 26 };

static const struct {
    const char *words;
    wt_style style;
} stances[] = {
    [WT_POLLING] = {"polling at", WT_BAD},      [WT_FAULTED] = {"faulted at", WT_BAD},
    [WT_WAITING] = {"waiting at", WT_DOUBTFUL}, [WT_RUNNING] = {"last seen at", WT_GOOD},
    [WT_EXITED] = {"exited", WT_FAINT},         [WT_NOT_STARTED] = {"not started", WT_FAINT},
};

typedef struct {
    wt_browser *browser;
    wt_standing standing;
    WT_ARRAY(const wt_standing_block *) rows;
    wt_slot standing_slot, rows_slot;
    wt_list list;
    unsigned warp;
} warps_view;

static bool load_standing(void *state, wt_error *error)
{
    warps_view *view = state;
    wt_standing_free(&view->standing);
    view->rows_slot.tried = false;
    return wt_standing_read(&view->standing, view->browser->trace, view->browser->focus.launch, error);
}

static bool has_match(const wt_browser *browser, uint64_t block)
{
    for (unsigned warp = 0; warp < browser->focus.launch->block_warps; warp++)
        if (wt_threads_mask(&browser->filter.threads, block, warp)) return true;
    return false;
}

static bool list_rows(void *state, wt_error *error)
{
    warps_view *view = state;
    const wt_browser *browser = view->browser;

    view->rows.count = 0;
    for (size_t i = 0; i < view->standing.blocks.count; i++) {
        const wt_standing_block *block = &view->standing.blocks.items[i];
        if (wt_filter_hides(&browser->filter) && !has_match(browser, block->block)) continue;
        if (block->block <= browser->focus.thread.block) view->list.cursor = view->rows.count;
        if (!wt_array_push(&view->rows, block)) return wt_fail_memory(error);
    }
    view->warp = browser->focus.thread.thread / WT_WARP_LANES;
    return true;
}

static bool prepare(void *state, wt_area area, wt_error *error)
{
    (void)area;
    warps_view *view = state;
    wt_browser *browser = view->browser;
    if (!wt_filter_prepare(browser, error)) return false;
    const wt_launch *launch = browser->focus.launch;
    if (launch->finished)
        return wt_fail(error,
                       "No warp of %s is left standing: it ran to its end. This view is for a launch that "
                       "hung or was cut short.",
                       wt_launches_label(&(wt_launch_count){launch, 1}).text);
    if (!wt_fill(browser, &view->standing_slot, launch->number, "Finding the warps", load_standing, view,
                 error) ||
        !wt_fill(browser, &view->rows_slot, browser->filter.version, "Listing", list_rows, view, error))
        return false;
    wt_list_resize(&view->list, view->rows.count);
    return true;
}

static const char *letter_of(const warps_view *view, size_t stand, char letter[2])
{
    wt_stance stance = view->standing.stands.items[stand].stance;
    letter[0] = (char)(stance == WT_NOT_STARTED ? '_' : stand < LETTERS ? 'A' + stand : '?');
    letter[1] = '\0';
    return stance == WT_EXITED ? wt_glyph(WT_GLYPH_SPECK) : letter;
}

static void draw_stand(const warps_view *view, wt_pen *pen, size_t index)
{
    const wt_stand *stand = &view->standing.stands.items[index];
    wt_draw(pen, stances[stand->stance].style, "%s ", stances[stand->stance].words);
    if (stand->place.source && stand->place.source->text_bytes) wt_draw(pen, WT_ACCENT, "line ");
    if (wt_place_is_known(&stand->place)) wt_draw_line_of(pen, &stand->place);
}

static int warp_columns(const warps_view *view, int width)
{
    return BLOCK_COLUMNS + 2 * (int)view->browser->focus.launch->block_warps <= width ? 2 : 1;
}

static void draw_row(const void *state, wt_pen *pen, size_t row)
{
    const warps_view *view = state;
    const wt_launch *launch = view->browser->focus.launch;
    const wt_standing_block *block = view->rows.items[row];
    wt_draw_field(pen, BLOCK_COLUMNS, WT_PLAIN, " block %s", wt_index_label(launch->grid, block->block).text);
    size_t gravest = SIZE_MAX;
    for (unsigned warp = 0; warp < launch->block_warps; warp++) {
        uint32_t stand = block->warps[warp].stand;
        bool is_chosen = row == view->list.cursor && warp == view->warp;
        wt_pen field = wt_pen_field(pen, warp_columns(view, pen->area.width));
        field.ground = is_chosen ? WT_ON_CURSOR : pen->ground;
        wt_draw(&field, stances[view->standing.stands.items[stand].stance].style, "%s",
                letter_of(view, stand, (char[2]){0}));
        gravest = WT_MIN(gravest, stand);
    }
    pen->x++;
    if (pen->x < pen->area.width * 2 / 3) draw_stand(view, pen, gravest);
}

static wt_list *list(void *state, wt_rows *rows)
{
    warps_view *view = state;
    *rows = (wt_rows){draw_row, state};
    return view->rows.count ? &view->list : NULL;
}

static const wt_standing_warp *chosen_warp(const warps_view *view)
{
    return &view->rows.items[view->list.cursor]->warps[view->warp];
}

static void draw_stands(const warps_view *view, wt_area *area)
{
    size_t count = view->standing.stands.count, shown = WT_MIN(count, (size_t)area->height / 3);
    for (size_t i = 0; i < shown; i++) {
        const wt_stand *stand = &view->standing.stands.items[i];
        wt_pen pen = {.area = wt_cut_top(area, 1)};
        if (i + 1 == shown && shown < count) {
            wt_draw(&pen, WT_FAINT, " and %s", wt_counted(count - i, "more place").text);
            break;
        }
        wt_draw(&pen, stances[stand->stance].style, " %s", letter_of(view, i, (char[2]){0}));
        wt_draw(&pen, WT_STRONG, " %13s ", wt_counted(stand->warps, "warp").text);
        draw_stand(view, &pen, i);
    }
}

static void draw(void *state, wt_area area)
{
    warps_view *view = state;
    const wt_standing *standing = &view->standing;
    wt_pen pen = wt_draw_heading(view->browser, &area);
    wt_draw(&pen, WT_PLAIN, "  %s unfinished, %s ended", wt_counted(standing->blocks.count, "block").text,
            wt_thousands(standing->ended_blocks).text);
    if (standing->unseen_blocks)
        wt_draw(&pen, WT_PLAIN, ", %s never seen", wt_thousands(standing->unseen_blocks).text);
    draw_stands(view, &area);
    wt_draw_rule(wt_cut_top(&area, 1),
                 view->rows.count ? "each unfinished block's warps" : "no unfinished block to show");
    if (view->rows.count == 0) return;
    pen = (wt_pen){.area = wt_cut_bottom(&area, 1)};
    view->list.inactive = true; /* the cursor is one warp of the row */
    wt_list_draw(&view->list, area, (wt_rows){draw_row, view});
    wt_draw(&pen, WT_STRONG, " warp %u, %s: ", view->warp,
            wt_counted(wt_lane_count(chosen_warp(view)->lanes), "lane").text);
    draw_stand(view, &pen, chosen_warp(view)->stand);
}

static void moved(void *state)
{
    const warps_view *view = state;
    wt_thread thread = {view->rows.items[view->list.cursor]->block,
                        view->warp * WT_WARP_LANES + wt_first_lane(chosen_warp(view)->lanes)};
    wt_focus_thread(view->browser, view->browser->focus.launch, thread, UINT64_MAX);
}

static bool act(void *state, wt_ui_action action)
{
    warps_view *view = state;
    if (view->rows.count == 0 || (action != WT_DO_LEFT && action != WT_DO_RIGHT && action != WT_DO_OPEN))
        return false;
    view->warp = (unsigned)wt_moved_within(view->warp, (action == WT_DO_RIGHT) - (action == WT_DO_LEFT), 0,
                                           view->browser->focus.launch->block_warps - 1);
    moved(view);
    if (action == WT_DO_OPEN) wt_show(view->browser, WT_TIMELINE);
    return true;
}

static void command(void *state, FILE *out)
{
    const wt_browser *browser = ((const warps_view *)state)->browser;
    wt_print_command(browser, out, "query", "!exited");
    fprintf(out, " --launch %" PRIu64 " --group-by 'last(line, true)'\n", browser->focus.launch->number);
}

static void free_state(void *state)
{
    warps_view *view = state;
    wt_standing_free(&view->standing);
    free((void *)view->rows.items);
}

const wt_tui_view wt_warps_view = {"Warps",
                                   sizeof(warps_view),
                                   prepare,
                                   draw,
                                   act,
                                   list,
                                   moved,
                                   .command = command,
                                   .free_state = free_state};

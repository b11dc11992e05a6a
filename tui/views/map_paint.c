/* The thread map as a picture: in pixels where the terminal has them, and otherwise in characters. */
#include <float.h>
#include <inttypes.h>
#include <string.h>

#include "analyzer/model/omissions.h"
#include "analyzer/report/printer.h"
#include "tui/views/map.h"

enum {
    SHADES = 6,
    NO_THREADS = -2,
    NOTHING = -1,
    CURSOR_COLOR = 231,
    LEAST_GAPPED = 3,
    RULER_STEP = 8,
    PERCENT = 100
};

/* Blocks with nothing to show alternate, as on a chessboard. */
static const int greys[] = {238, 240};
static const char characters[SHADES] = {':', '-', '+', '*', '%', '#'};
static const wt_style character_styles[SHADES] = {WT_ACCENT,   WT_ACCENT,   WT_GOOD,
                                                  WT_DOUBTFUL, WT_DOUBTFUL, WT_BAD};

static const struct {
    const char *name;
    int colors[SHADES];
} colorings[WT_COLORING_COUNT] = {
    [WT_BY_MATCHES] = {"matching threads", {214, 214, 208, 208, 202, 196}},
    [WT_BY_ACCESSES] = {"accesses a thread", {61, 31, 37, 71, 149, 226}},
    [WT_BY_DIVERGENCE] = {"idle lanes", {60, 97, 133, 169, 210, 222}},
};

typedef struct {
    const wt_map_state *map;
    double lowest, highest; /* of the values that the shades span */
} painter;

static double value_of(const wt_map_state *map, const wt_picture_cell *cell)
{
    if (!cell->threads || (map->browser->filter.predicate && !cell->matching)) return 0;
    if (map->coloring == WT_BY_DIVERGENCE)
        return cell->lanes ? (double)cell->idle_lanes / (double)cell->lanes : 0;
    return (double)(map->coloring == WT_BY_MATCHES ? cell->matching : cell->accesses) / (double)cell->threads;
}

static painter painter_for(const wt_map_state *map)
{
    if (map->coloring != WT_BY_ACCESSES) return (painter){map, 0, 1};
    painter self = {map, DBL_MAX, 0};
    for (uint64_t i = 0; i < map->frame.size.x * map->frame.size.y; i++) {
        double value = value_of(map, &map->picture.cells[i]);
        if (value > 0) self = (painter){map, WT_MIN(self.lowest, value), WT_MAX(self.highest, value)};
    }
    self.lowest = WT_MIN(self.lowest, self.highest);
    return self;
}

static int shade_of(const painter *self, wt_point at)
{
    const wt_picture_cell *cell = wt_picture_at(&self->map->picture, at);
    if (!cell || !cell->threads) return NO_THREADS;
    double value = value_of(self->map, cell);
    if (value <= 0) return NOTHING;
    if (self->highest <= self->lowest) return 1;
    return (int)((value - self->lowest) / (self->highest - self->lowest) * (SHADES - 1));
}

typedef struct {
    wt_point cell;
    int x, y; /* within it */
    bool is_cursor, is_gap;
} pixel;

static bool has_side_gaps(const wt_map_state *map)
{
    return map->cell_width >= LEAST_GAPPED && map->cell_height >= wt_pixels_per_row();
}

static pixel pixel_at(const wt_map_state *map, int x, int y)
{
    wt_point cursor = wt_map_cursor(map);
    pixel it = {{map->frame.corner.x + (uint64_t)(x / map->cell_width),
                 map->frame.corner.y + (uint64_t)(y / map->cell_height)},
                .x = x % map->cell_width,
                .y = y % map->cell_height};
    it.is_cursor = it.cell.x == cursor.x && it.cell.y == cursor.y;
    it.is_gap = (has_side_gaps(map) && it.x == map->cell_width - 1) ||
                (map->cell_height >= LEAST_GAPPED && it.y == map->cell_height - 1);
    return it;
}

/* '[' or ']' at the sides of the cursor's cell, or 0. */
static char bracket_at(const wt_map_state *map, pixel it)
{
    int last = map->cell_width - 1 - has_side_gaps(map);
    if (!it.is_cursor || it.is_gap) return 0;
    if (it.x == 0) return '[';
    if (it.x == last) return ']';
    return 0;
}

static int color_of(const painter *self, pixel it)
{
    const wt_plane *plane = &self->map->frame.plane;
    int shade = shade_of(self, it.cell);
    if (shade == NO_THREADS || it.is_gap) return WT_NO_COLOR;
    if (shade == NOTHING && plane->unit == WT_UNIT_BLOCK &&
        (has_side_gaps(self->map) || self->map->cell_width < LEAST_GAPPED))
        return greys[0];
    if (shade == NOTHING) return greys[(it.cell.x / plane->tile.x + it.cell.y / plane->tile.y) % 2];
    return colorings[self->map->coloring].colors[shade];
}

/* A cell of one row is drawn in characters that leave a little room around it. */
static void draw_pixels(const painter *self, int x, int y)
{
    const wt_map_state *map = self->map;
    pixel upper = pixel_at(map, x, 2 * y), lower = pixel_at(map, x, 2 * y + 1);
    int color = color_of(self, upper);
    x += map->canvas.x;
    y += map->canvas.y;
    if (map->cell_height != 2 || color == WT_NO_COLOR)
        wt_draw_pixels(x, y, bracket_at(map, upper) ? CURSOR_COLOR : color,
                       bracket_at(map, lower) ? CURSOR_COLOR : color_of(self, lower));
    else if (bracket_at(map, upper))
        wt_draw_in_colors(x, y, (char[]){bracket_at(map, upper), '\0'}, CURSOR_COLOR, color);
    else
        wt_draw_in_colors(x, y,
                          map->cell_width == 2 && upper.x == 1 ? " "
                          : map->cell_width == 2               ? "■"
                                                               : "▇",
                          color, WT_NO_COLOR);
}

static void draw_shade(wt_pen *pen, wt_coloring coloring, int shade)
{
    if (wt_has_pixels()) {
        int color = shade == NOTHING ? greys[1] : colorings[coloring].colors[shade];
        if (pen->x < pen->area.width) wt_draw_pixels(pen->area.x + pen->x++, pen->area.y, color, color);
    } else if (shade == NOTHING) {
        wt_draw(pen, WT_FAINT, ".");
    } else if (coloring == WT_BY_MATCHES) {
        wt_draw(pen, WT_BAD, shade == SHADES - 1 ? "#" : "x");
    } else {
        wt_draw(pen, character_styles[shade], "%c", characters[shade]);
    }
}

static void draw_character(const painter *self, int x, int y)
{
    const wt_map_state *map = self->map;
    pixel it = pixel_at(map, x, y);
    int shade = shade_of(self, it.cell);
    if (shade == NO_THREADS || it.is_gap) return;
    wt_pen pen = {map->canvas, x, y, .ground = it.is_cursor ? WT_ON_CURSOR : WT_ON_NOTHING};
    if (map->cell_width > 2 + has_side_gaps(map) && bracket_at(map, it))
        wt_draw(&pen, WT_STRONG, "%c", bracket_at(map, it));
    else
        draw_shade(&pen, map->coloring, shade);
}

/* Whether rows of the picture are rows of the grid. */
static bool has_grid_shape(const wt_map_state *map)
{
    return map->frame.plane.blocks.x == map->launch->grid[0];
}

/* Each ruler names a block where it begins, if there is room. */
static void draw_rulers(const wt_map_state *map)
{
    const wt_picture_frame *frame = &map->frame;
    wt_point cursor = wt_map_cursor(map);
    wt_pen top = {.area = {map->canvas.x, map->canvas.y - 1, wt_whole_screen().width - map->canvas.x, 1}};
    int arrow = (int)(cursor.x - frame->corner.x) * map->cell_width + (map->cell_width - 2) / 2;
    for (uint64_t i = 0; i < frame->size.x; i++) {
        uint64_t unit = (frame->corner.x + i) * frame->merge.x;
        int x = (int)i * map->cell_width;
        wt_label label =
            wt_phrase("%s%" PRIu64 " ", has_grid_shape(map) ? "" : "+", unit / frame->plane.tile.x);
        int end = x + (int)strlen(label.text);
        if ((i && unit % frame->plane.tile.x) ||
            (map->cell_width < LEAST_GAPPED && map->unit == WT_UNIT_BLOCK && i % RULER_STEP) || x < top.x ||
            end > top.area.width || (arrow >= x && arrow < end - 1))
            continue;
        top.x = x;
        wt_draw(&top, WT_FAINT, "%s", label.text);
    }
    top.x = arrow;
    wt_draw_glyphs(&top, WT_KEY, WT_GLYPH_DOWN, 1);

    wt_pen left = {{map->canvas.x - WT_MAP_MARGIN, map->canvas.y, WT_MAP_MARGIN, map->canvas.height},
                   .y = -1};
    for (uint64_t i = 0; i < frame->size.y; i++) {
        uint64_t unit = (frame->corner.y + i) * frame->merge.y, row = unit / frame->plane.tile.y;
        int y = (int)i * map->cell_height / wt_pixels_per_row();
        if ((i && unit % frame->plane.tile.y) || y == left.y) continue;
        left = (wt_pen){left.area, .y = y};
        wt_draw(&left, WT_FAINT, "%*" PRIu64, WT_MAP_MARGIN - 1,
                has_grid_shape(map) ? row : row * frame->plane.blocks.x);
    }
    left.x = WT_MAP_MARGIN - 1;
    left.y = (int)(cursor.y - frame->corner.y) * map->cell_height / wt_pixels_per_row();
    wt_draw_glyphs(&left, WT_KEY, WT_GLYPH_RIGHT, 1);
}

static wt_label cell_name(const wt_map_state *map)
{
    static const char *const names[] = {"a block", "a warp", "a thread"};
    wt_point merge = map->frame.merge;
    if (merge.x == 1 && merge.y == 1) return wt_phrase("%s", names[map->unit]);
    return wt_phrase("%" PRIu64 "x%" PRIu64 " blocks", merge.x, merge.y);
}

static void draw_cursor_words(const wt_map_state *map, wt_pen *pen)
{
    const wt_picture_cell *cell = wt_picture_at(&map->picture, wt_map_cursor(map));
    wt_thread thread = map->browser->focus.thread;
    wt_label name = map->unit == WT_UNIT_LANE
                        ? wt_thread_label(map->launch, thread)
                        : wt_phrase("block %s", wt_index_label(map->launch->grid, thread.block).text);
    bool is_merged = map->frame.merge.x > 1 || map->frame.merge.y > 1;
    wt_draw(pen, WT_STRONG, " %s%s", is_merged ? "around " : "", name.text);
    if (map->unit == WT_UNIT_WARP) wt_draw(pen, WT_STRONG, ", warp %" PRIu32, thread.thread / WT_WARP_LANES);
    if (map->browser->filter.predicate && cell->threads == 1)
        wt_draw(pen, cell->matching ? WT_BAD : WT_PLAIN, cell->matching ? "  matches" : "  does not match");
    else if (map->browser->filter.predicate)
        wt_draw(pen, cell->matching ? WT_BAD : WT_PLAIN, "  %s of %s match",
                wt_thousands(cell->matching).text, wt_counted(cell->threads, "thread").text);
    if (map->coloring == WT_BY_ACCESSES)
        wt_draw(pen, WT_PLAIN, "  %s", wt_counted(cell->accesses, "access").text);
    if (map->coloring == WT_BY_DIVERGENCE)
        wt_draw(pen, WT_PLAIN, "  idle in %s of %s", wt_thousands(cell->idle_lanes).text,
                wt_counted(cell->lanes, "lane step").text);
}

static void draw_legend(const painter *self, wt_pen *pen)
{
    wt_coloring coloring = self->map->coloring;
    wt_draw(pen, WT_FAINT, " %s: ", colorings[coloring].name);
    draw_shade(pen, coloring, NOTHING);
    wt_draw(pen, WT_FAINT,
            coloring != WT_BY_MATCHES && self->map->browser->filter.predicate ? " none, or no match  "
                                                                              : " none  ");
    if (coloring == WT_BY_MATCHES) {
        draw_shade(pen, coloring, 0);
        wt_draw(pen, WT_FAINT, " some  ");
        draw_shade(pen, coloring, SHADES - 1);
        wt_draw(pen, WT_FAINT, " all");
    } else if (self->highest > self->lowest) {
        wt_draw(pen, WT_FAINT, coloring == WT_BY_ACCESSES ? "%.4g " : "%.0f%% ", self->lowest);
        for (int shade = 0; shade < 2 * SHADES; shade++)
            draw_shade(pen, coloring, shade / 2);
        wt_draw(pen, WT_FAINT, coloring == WT_BY_ACCESSES ? " %.4g" : " %.0f%%",
                self->highest * (coloring == WT_BY_ACCESSES ? 1 : PERCENT));
    } else if (self->highest > 0) {
        draw_shade(pen, coloring, 1);
        wt_draw(pen, WT_FAINT, " %.4g", self->highest);
    }
    wt_draw_right(pen, WT_FAINT, wt_phrase("a cell is %s", cell_name(self->map).text).text);
}

void wt_map_draw(void *state, wt_area area)
{
    const wt_map_state *map = state;
    painter self = painter_for(map);
    wt_pen pen = wt_draw_heading(map->browser, &area);
    wt_draw(&pen, WT_PLAIN, "  %s block%s of %s thread%s", wt_shape_label(map->launch->grid).text,
            wt_plural(map->launch->block_count), wt_shape_label(map->launch->block).text,
            wt_plural(map->launch->block_threads));
    if (wt_launch_is_part(map->launch))
        wt_draw(&pen, WT_DOUBTFUL, "  only %s recorded", wt_recorded_blocks_label(map->launch).text);
    if (!map->launch->finished) wt_draw(&pen, WT_DOUBTFUL, "  did not finish");
    for (int y = 0; y < map->canvas.height; y++)
        for (int x = 0; x < map->canvas.width; x++)
            (wt_has_pixels() ? draw_pixels : draw_character)(&self, x, y);
    draw_rulers(map);
    draw_legend(&self, &(wt_pen){.area = wt_cut_bottom(&area, 1)});
    draw_cursor_words(map, &(wt_pen){.area = wt_cut_bottom(&area, 1)});
}

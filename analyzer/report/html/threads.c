/* Thread maps as SVG. A map is a path of runs for each shade, so a regular pattern takes a few bytes. */
#include <inttypes.h>

#include "analyzer/report/html/page.h"
#include "analyzer/report/printer.h"
#include "analyzer/report/thread_map.h"

enum { PATTERNS = 3, MOST_ROW_LABELS = 8 };

/* In CSS pixels. */
enum {
    GRID_WIDTH = 448,
    BLOCK_WIDTH = 320,
    SLICE_WIDTH = 144,
    MAP_HEIGHT = 288,
    SMALLEST_CELL = 3,
    LARGEST_CELL = 16,
    MOST_STRETCH = 4,
    RULED_CELL = 5,
    DIGIT_WIDTH = 7,
    LABEL_HEIGHT = 14,
    LABEL_GAP = 4,
};

typedef struct {
    FILE *out;
    const wt_thread_map *map;
    uint32_t cell_width, cell_height;
    uint32_t left; /* the room for the rows' labels */
} drawing;

static void draw_shade(const drawing *self, uint32_t slice, wt_share share)
{
    bool has_begun = false;
    for (uint32_t row = 0; row < self->map->rows; row++)
        for (uint32_t start = 0, end; start < self->map->columns; start = end + 1) {
            for (end = start;
                 end < self->map->columns && wt_thread_map_share(self->map, end, row, slice) == share;)
                end++;
            if (end == start) continue;
            if (!has_begun) fprintf(self->out, "<path class=\"share%u\" d=\"", share);
            has_begun = true;
            fprintf(self->out, "M%u %uh%uv1H%uz", start, row, end - start, start);
        }
    if (has_begun) fputs("\"/>", self->out);
}

static void draw_rules(const drawing *self)
{
    fputs("<path class=\"rules\" d=\"", self->out);
    for (uint32_t column = 1; column < self->map->columns; column++)
        fprintf(self->out, "M%u 0V%u", column, self->map->rows);
    for (uint32_t row = 1; row < self->map->rows; row++)
        fprintf(self->out, "M0 %uH%u", row, self->map->columns);
    fputs("\"/>", self->out);
}

/* The index at which a row begins: x where one dimension is wrapped, else y. */
static uint64_t row_start(const wt_thread_map *map, uint32_t row)
{
    return map->is_wrapped ? (uint64_t)row * map->columns * map->step[0] : (uint64_t)row * map->step[1];
}

static void draw_labels(const drawing *self)
{
    const wt_thread_map *map = self->map;
    uint32_t every = 1;
    while (every * self->cell_height < LABEL_HEIGHT || map->rows > every * MOST_ROW_LABELS)
        every *= 2;
    for (uint32_t row = 0; row < map->rows; row += every)
        fprintf(self->out, "<text class=\"end\" x=\"%u\" y=\"%u\">%" PRIu64 "</text>", self->left - LABEL_GAP,
                LABEL_HEIGHT + row * self->cell_height + self->cell_height / 2 + LABEL_GAP,
                row_start(map, row));
    if (map->is_wrapped) return;
    fprintf(self->out, "<text x=\"%u\" y=\"%u\">0</text>", self->left, LABEL_HEIGHT - LABEL_GAP);
    if (map->columns * self->cell_width >= DIGIT_WIDTH * MOST_ROW_LABELS)
        fprintf(self->out, "<text class=\"end\" x=\"%u\" y=\"%u\">x=%u</text>",
                self->left + map->columns * self->cell_width, LABEL_HEIGHT - LABEL_GAP, map->shape[0] - 1);
}

static void draw_slice(const drawing *self, uint32_t slice, const char *description)
{
    const wt_thread_map *map = self->map;
    uint32_t width = self->left + map->columns * self->cell_width;
    uint32_t height = LABEL_HEIGHT + map->rows * self->cell_height + LABEL_GAP;
    fprintf(self->out, "<div><svg role=\"img\" width=\"%u\" height=\"%u\" viewBox=\"0 0 %u %u\"", width,
            height, width, height);
    wt_markup(self->out, " aria-label=\"%s\">", description);
    fprintf(self->out, "<g transform=\"translate(%u %u) scale(%u %u)\">", self->left, LABEL_HEIGHT,
            self->cell_width, self->cell_height);
    for (wt_share share = WT_SHARE_NONE; share <= WT_SHARE_ALL; share++)
        draw_shade(self, slice, share);
    if (WT_MIN(self->cell_width, self->cell_height) >= RULED_CELL) draw_rules(self);
    fputs("</g>", self->out);
    draw_labels(self);
    fputs("</svg>", self->out);
    uint64_t first = (uint64_t)slice * map->step[2], last = WT_MIN(first + map->step[2], map->shape[2]) - 1;
    if (map->shape[2] > 1)
        fprintf(self->out, "<small>z = %" PRIu64 "%s</small>", first,
                last > first ? wt_phrase("&ndash;%" PRIu64, last).text : "");
    fputs("</div>", self->out);
}

/* A cell is as much wider than high as the threads in it, within limits, so an image's grid looks like the
 * image. `inner` is the shape of a block for a map of the grid, and NULL for one of a block. */
static drawing lay_out(FILE *out, const wt_thread_map *map, const uint32_t *inner)
{
    uint32_t stretch = 1, width = map->slices > 1 ? SLICE_WIDTH : inner ? GRID_WIDTH : BLOCK_WIDTH;
    while (inner && inner[1] > 1 && !map->is_wrapped && stretch < MOST_STRETCH &&
           (double)inner[0] * map->step[0] >= 2.0 * stretch * inner[1] * map->step[1] &&
           map->columns * 2 * stretch * SMALLEST_CELL <= width)
        stretch *= 2;
    uint32_t cell = WT_MIN(width / (map->columns * stretch), MAP_HEIGHT / map->rows);
    cell = WT_MAX(SMALLEST_CELL, WT_MIN(cell, LARGEST_CELL));
    int digits = snprintf(NULL, 0, "%" PRIu64, row_start(map, map->rows - 1));
    return (drawing){out, map, cell * stretch, cell, (uint32_t)digits * DIGIT_WIDTH + LABEL_GAP};
}

static void draw_figure(wt_page *page, const wt_thread_map *map, const uint32_t *inner, const char *title,
                        const char *remark)
{
    drawing self = lay_out(page->out, map, inner);
    bool is_one = map->step[0] == 1 && map->step[1] == 1 && map->step[2] == 1;
    wt_markup(page->out, "<figure><figcaption><b>%s</b> %s</figcaption><div class=\"slices\">", title,
              remark);
    for (uint32_t slice = 0; slice < map->slices; slice++)
        draw_slice(&self, slice, title);
    fputs("</div>", page->out);
    if (!is_one)
        wt_markup(page->out, "<small>A cell spans %s %ss.</small>", wt_shape_label(map->step).text,
                  inner ? "block" : "thread");
    fputs("</figure>", page->out);
}

static void draw_pattern(wt_page *page, const wt_launch *launch, const wt_block_pattern *pattern)
{
    wt_thread_map map;
    if (!wt_map_block(&map, launch, pattern->warps, pattern->warp_count)) {
        page->failed = true;
        return;
    }
    wt_label alike = wt_phrase("and %s alike", wt_thousands(pattern->block_count - 1).text);
    draw_figure(
        page, &map, NULL,
        wt_phrase("Threads of block %s", wt_index_label(launch->grid, pattern->warps->block).text).text,
        pattern->block_count > 1 ? alike.text : "");
    wt_thread_map_free(&map);
}

void wt_page_threads(wt_page *page, const wt_launch *launch, const wt_threads *threads)
{
    wt_block_pattern patterns[PATTERNS];
    uint64_t other_blocks;
    size_t count = wt_block_patterns(threads, patterns, PATTERNS, &other_blocks);
    uint64_t blocks = other_blocks;
    for (size_t i = 0; i < count; i++)
        blocks += patterns[i].block_count;
    fputs("<div class=\"maps\">", page->out);
    wt_thread_map grid;
    page->failed |= !wt_map_grid(&grid, launch, threads);
    if (grid.counts && launch->block_count > 1)
        draw_figure(
            page, &grid, launch->block, "Blocks of the grid",
            wt_phrase("%s of %s", wt_thousands(blocks).text, wt_thousands(launch->block_count).text).text);
    wt_thread_map_free(&grid);
    fputs("<div class=\"blocks\">", page->out);
    for (size_t i = 0; i < count; i++)
        draw_pattern(page, launch, &patterns[i]);
    fputs("</div></div><p class=\"legend\">Threads in this finding:", page->out);
    static const char *const shares[] = {"none", "up to &#8539;", "up to &frac12;", "most", "all"};
    for (wt_share share = WT_SHARE_NONE; share <= WT_SHARE_ALL; share++)
        fprintf(page->out, " <span><i class=\"share%u\"></i>%s</span>", share, shares[share]);
    if (other_blocks)
        wt_markup(page->out, " <span>Other patterns: %s.</span>", wt_counted(other_blocks, "block").text);
    fputs("</p>\n", page->out);
}

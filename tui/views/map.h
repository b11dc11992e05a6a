/* What the two halves of the thread map share. */
#ifndef WT_TUI_VIEWS_MAP_H
#define WT_TUI_VIEWS_MAP_H

#include "analyzer/inspect/picture.h"
#include "tui/browser.h"

typedef enum { WT_BY_MATCHES, WT_BY_ACCESSES, WT_BY_DIVERGENCE, WT_COLORING_COUNT } wt_coloring;

/* Around the picture: the heading and a ruler above, a ruler to its left, and two rows of words below. */
enum { WT_MAP_ROWS_ABOVE = 2, WT_MAP_ROWS_BELOW = 2, WT_MAP_MARGIN = 8 };

typedef struct {
    wt_browser *browser;
    const wt_launch *launch; /* that the next three are for */
    wt_unit unit;
    unsigned closer; /* steps from the whole grid towards a block to a cell */
    uint64_t row_blocks;
    wt_coloring coloring;
    uint64_t filter_version; /* when the colouring was chosen */

    wt_picture_frame frame;
    wt_area canvas;
    /* Of a cell. A pixel is a column wide, and half a row high where the terminal can show that. */
    int cell_width, cell_height;
    wt_picture picture;
    wt_slot slot;
} wt_map_state;

static inline int wt_pixels_per_row(void)
{
    return wt_has_pixels() ? 2 : 1;
}

static inline wt_point wt_map_cursor(const wt_map_state *map)
{
    return wt_picture_cell_of(&map->frame, map->browser->focus.thread);
}

void wt_map_draw(void *state, wt_area area);

#endif

/* What the two halves of the memory view share. */
#ifndef WT_TUI_VIEWS_MEMORY_H
#define WT_TUI_VIEWS_MEMORY_H

#include "analyzer/inspect/region.h"
#include "tui/browser.h"

/* Above the cells: the step's two rows, a rule and a ruler. Below: three rows of words. */
enum { WT_MEMORY_ROWS_ABOVE = 4, WT_MEMORY_ROWS_BELOW = 3 };

/* Elements count from the region's start, and may lie outside it. */
typedef struct {
    wt_browser *browser;
    uint64_t followed; /* the key of the step and lane that the cursor last went to */
    bool has_region;
    wt_region region;
    wt_bits type;
    uint64_t chosen_row; /* elements; 0 leaves it to the view */
    int64_t cursor;      /* in bytes */

    int64_t row_elements, top_row, left_column;
    int rows, columns, cell_width, text_width;
    wt_area cells;
    wt_snapshot_request request;
    wt_snapshot snapshot;
    wt_slot slot;
} wt_memory_state;

static inline int64_t wt_element_bytes(const wt_memory_state *view)
{
    return wt_bits_table[view->type].size_bytes;
}

static inline int64_t wt_divide_down(int64_t number, int64_t by)
{
    return number / by - (number % by < 0);
}

static inline int64_t wt_cursor_element(const wt_memory_state *view)
{
    return wt_divide_down(view->cursor, wt_element_bytes(view));
}

static inline uint64_t wt_element_address(const wt_memory_state *view, int64_t element)
{
    return view->region.span.start + (uint64_t)(element * wt_element_bytes(view));
}

/* NULL if they are not on the screen. */
static inline const wt_snapshot_byte *wt_element_bytes_at(const wt_memory_state *view, int64_t element)
{
    return wt_snapshot_at(&view->snapshot, wt_element_address(view, element),
                          (uint32_t)wt_element_bytes(view));
}

void wt_memory_draw(void *state, wt_area area);

#endif

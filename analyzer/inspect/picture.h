/* A launch's threads laid out in a plane, and figures for the cells of a picture of it.
 *
 * Blocks lie as in the grid and threads as in their block, with each z below the one before. A line of blocks
 * is folded into rows, and so is a line of threads, a warp to a row. */
#ifndef WT_ANALYZER_INSPECT_PICTURE_H
#define WT_ANALYZER_INSPECT_PICTURE_H

#include <stdatomic.h>

#include "analyzer/model/threads.h"

/* What the plane is measured in. */
typedef enum { WT_UNIT_BLOCK, WT_UNIT_WARP, WT_UNIT_LANE } wt_unit;

typedef struct {
    uint64_t x, y;
} wt_point;

typedef struct {
    const wt_launch *launch;
    wt_unit unit;
    uint32_t unit_threads;
    wt_point blocks, tile; /* blocks in the plane, and units in a block */
    wt_point size;         /* units in the plane */
} wt_plane;

/* `row_blocks` is how many blocks make a row; 0 takes the grid's own shape, or folds a line to about a
 * square.
 */
wt_plane wt_plane_of(const wt_launch *launch, wt_unit unit, uint64_t row_blocks);
wt_point wt_plane_point(const wt_plane *plane, wt_thread thread);
/* The first thread of the unit there. False if there is none. */
bool wt_plane_thread(const wt_plane *plane, wt_point point, wt_thread *thread);

typedef struct {
    uint64_t threads, matching; /* the former saturates */
    wt_thread first_match;
    _Atomic uint64_t accesses; /* loads, stores and atomics, by lane */
    /* The lanes of each event of its warps, but for entries and exits; and those that sat the event out. */
    _Atomic uint64_t lanes, idle_lanes;
} wt_picture_cell;

typedef struct {
    wt_plane plane;
    wt_point merge;        /* units in a cell; more than 1 only for blocks */
    wt_point corner, size; /* in cells: the part that is wanted */
} wt_picture_frame;

typedef struct {
    wt_picture_frame frame;
    wt_picture_cell *cells; /* row by row */
} wt_picture;

/* Counts each cell's threads, and those among the sealed `matching`, which may be NULL. Free the picture also
 * after a failure. */
bool wt_picture_make(wt_picture *picture, const wt_picture_frame *frame, const wt_threads *matching,
                     wt_error *error);
/* Adds the figures that take the launch's events. */
bool wt_picture_add_activity(wt_picture *picture, const wt_trace *trace, wt_error *error);
void wt_picture_free(wt_picture *picture);

/* The cell at that point, in cells of the whole plane; NULL outside the frame. */
wt_picture_cell *wt_picture_at(const wt_picture *picture, wt_point cell);

/* A thread of the sealed set in the next cell that has one, reading row by row from that cell and round the
 * end. False if the set is empty. */
bool wt_picture_next_match(const wt_picture_frame *frame, const wt_threads *matching, wt_point from,
                           bool backwards, wt_thread *thread);

static inline wt_point wt_picture_cell_of(const wt_picture_frame *frame, wt_thread thread)
{
    wt_point point = wt_plane_point(&frame->plane, thread);
    return (wt_point){point.x / frame->merge.x, point.y / frame->merge.y};
}

static inline uint64_t wt_divide_up(uint64_t number, uint64_t by)
{
    return number / by + (number % by != 0);
}

#endif

#include "analyzer/inspect/picture.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/model/scan.h"

static uint64_t natural_row_blocks(const wt_launch *launch)
{
    if (launch->grid[0] > 1 && launch->block_count > launch->grid[0]) return launch->grid[0];
    enum { SHORTEST_ROW = 16 };
    uint64_t row = SHORTEST_ROW;
    while (row < launch->block_count / row)
        row *= 2;
    return row;
}

wt_plane wt_plane_of(const wt_launch *launch, wt_unit unit, uint64_t row_blocks)
{
    bool is_line = launch->block[0] == launch->block_threads || launch->block[0] == 1;
    uint32_t row_threads = is_line ? WT_MIN(launch->block_threads, WT_WARP_LANES) : launch->block[0];
    wt_plane plane = {launch, unit, launch->block_threads, .tile = {1, 1}};
    if (unit == WT_UNIT_WARP) {
        plane.unit_threads = WT_WARP_LANES;
        plane.tile.x = row_threads % WT_WARP_LANES ? 1 : row_threads / WT_WARP_LANES;
    } else if (unit == WT_UNIT_LANE) {
        plane.unit_threads = 1;
        plane.tile.x = row_threads;
    }
    plane.tile.y = wt_divide_up(wt_divide_up(launch->block_threads, plane.unit_threads), plane.tile.x);
    plane.blocks.x = WT_MIN(row_blocks ? row_blocks : natural_row_blocks(launch), launch->block_count);
    plane.blocks.y = wt_divide_up(launch->block_count, plane.blocks.x);
    plane.size = (wt_point){plane.blocks.x * plane.tile.x, plane.blocks.y * plane.tile.y};
    return plane;
}

wt_point wt_plane_point(const wt_plane *plane, wt_thread thread)
{
    uint32_t unit = thread.thread / plane->unit_threads;
    return (wt_point){thread.block % plane->blocks.x * plane->tile.x + unit % plane->tile.x,
                      thread.block / plane->blocks.x * plane->tile.y + unit / plane->tile.x};
}

bool wt_plane_thread(const wt_plane *plane, wt_point point, wt_thread *thread)
{
    if (point.x >= plane->size.x || point.y >= plane->size.y) return false;
    uint64_t unit = point.y % plane->tile.y * plane->tile.x + point.x % plane->tile.x;
    *thread = (wt_thread){point.y / plane->tile.y * plane->blocks.x + point.x / plane->tile.x,
                          (uint32_t)unit * plane->unit_threads};
    return thread->block < plane->launch->block_count && thread->thread < plane->launch->block_threads;
}

wt_picture_cell *wt_picture_at(const wt_picture *picture, wt_point cell)
{
    const wt_picture_frame *frame = &picture->frame;
    uint64_t x = cell.x - frame->corner.x, y = cell.y - frame->corner.y;
    return picture->cells && x < frame->size.x && y < frame->size.y ? &picture->cells[y * frame->size.x + x]
                                                                    : NULL;
}

static wt_picture_cell *cell_of(const wt_picture *picture, uint64_t block, uint32_t thread)
{
    return wt_picture_at(picture, wt_picture_cell_of(&picture->frame, (wt_thread){block, thread}));
}

static uint64_t threads_in(const wt_picture_frame *frame, wt_point cell)
{
    const wt_plane *plane = &frame->plane;
    const wt_launch *launch = plane->launch;
    wt_point at = {cell.x * frame->merge.x, cell.y * frame->merge.y};
    wt_thread first;
    if (!wt_plane_thread(plane, at, &first)) return 0;
    if (plane->unit != WT_UNIT_BLOCK)
        return WT_MIN(plane->unit_threads, launch->block_threads - first.thread);
    uint64_t columns = WT_MIN(frame->merge.x, plane->size.x - at.x);
    uint64_t full_rows = WT_MIN(frame->merge.y, plane->size.y - at.y) - 1;
    uint64_t last_row = first.block + full_rows * plane->blocks.x, threads;
    uint64_t blocks =
        full_rows * columns + WT_MIN(columns, launch->block_count - WT_MIN(last_row, launch->block_count));
    return __builtin_mul_overflow(blocks, launch->block_threads, &threads) ? UINT64_MAX : threads;
}

static void add_matches(wt_picture *picture, wt_warp_lanes warp, uint32_t lanes)
{
    wt_thread first = {warp.block, warp.warp * WT_WARP_LANES + wt_first_lane(lanes)};
    wt_picture_cell *cell = cell_of(picture, first.block, first.thread);
    if (!cell) return;
    if (!cell->matching) cell->first_match = first;
    cell->matching += wt_lane_count(lanes);
}

/* Whether any of the blocks from `first` to `last` lies in a row of the frame. */
static bool rows_hold(const wt_picture_frame *frame, uint64_t first, uint64_t last)
{
    uint64_t top = wt_picture_cell_of(frame, (wt_thread){first, 0}).y;
    uint64_t bottom = wt_picture_cell_of(frame, (wt_thread){last, frame->plane.launch->block_threads - 1}).y;
    return top < frame->corner.y + frame->size.y && frame->corner.y <= bottom;
}

bool wt_picture_make(wt_picture *picture, const wt_picture_frame *frame, const wt_threads *matching,
                     wt_error *error)
{
    *picture = (wt_picture){*frame, calloc(frame->size.x * frame->size.y + 1, sizeof *picture->cells)};
    if (!picture->cells) return wt_fail_memory(error);
    for (uint64_t y = frame->corner.y; y < frame->corner.y + frame->size.y; y++)
        for (uint64_t x = frame->corner.x; x < frame->corner.x + frame->size.x; x++)
            wt_picture_at(picture, (wt_point){x, y})->threads = threads_in(frame, (wt_point){x, y});
    for (size_t i = 0; matching && i < matching->count; i++) {
        wt_warp_lanes warp = matching->items[i];
        if (frame->plane.unit != WT_UNIT_LANE)
            add_matches(picture, warp, warp.mask);
        else if (rows_hold(frame, warp.block, warp.block))
            WT_EACH_LANE (lane, warp.mask)
                add_matches(picture, warp, 1U << lane);
    }
    return true;
}

bool wt_picture_next_match(const wt_picture_frame *frame, const wt_threads *matching, wt_point from,
                           bool backwards, wt_thread *thread)
{
    /* Distances wrap round, so those behind come after all that lie ahead, and the cell itself last. */
    uint64_t start = from.y * frame->plane.size.x + from.x, nearest = UINT64_MAX;
    if (matching->count) *thread = wt_threads_first(matching);
    for (size_t i = 0; i < matching->count; i++) {
        wt_warp_lanes warp = matching->items[i];
        WT_EACH_LANE (lane, frame->plane.unit == WT_UNIT_LANE ? warp.mask : warp.mask & -warp.mask) {
            wt_thread candidate = {warp.block, warp.warp * WT_WARP_LANES + lane};
            wt_point cell = wt_picture_cell_of(frame, candidate);
            uint64_t at = cell.y * frame->plane.size.x + cell.x,
                     distance = (backwards ? start - at : at - start) - 1;
            if (distance >= nearest) continue;
            nearest = distance;
            *thread = candidate;
        }
    }
    return matching->count > 0;
}

typedef struct {
    uint64_t accesses, lanes, idle_lanes;
} activity;

static void add_event(activity *sum, const wt_site *site, uint32_t lanes, uint32_t active)
{
    sum->accesses += wt_site_is_access(site) ? wt_lane_count(lanes & active) : 0;
    sum->lanes += wt_lane_count(lanes);
    sum->idle_lanes += wt_lane_count(lanes & ~active);
}

static void visit_run(const wt_picture *picture, const wt_view *view, const wt_run *run)
{
    const wt_plane *plane = &picture->frame.plane;
    activity sums[WT_BLOCK_WARPS * WT_WARP_LANES];
    uint32_t units = (uint32_t)wt_divide_up(view->launch->block_threads, plane->unit_threads);
    memset(sums, 0, units * sizeof *sums);
    for (uint32_t i = 0; i < run->event_count; i++) {
        const wt_event *event = &view->batch->events.items[run->first_event + i];
        const wt_site *site = wt_view_site(view, event);
        uint32_t lanes = wt_launch_lanes(view->launch, event->warp);
        if (site->kind == WT_ENTER || site->kind == WT_EXIT) continue;
        if (plane->unit != WT_UNIT_LANE)
            add_event(&sums[plane->unit == WT_UNIT_WARP ? event->warp : 0], site, lanes, event->mask);
        else
            WT_EACH_LANE (lane, lanes)
                add_event(&sums[event->warp * WT_WARP_LANES + lane], site, 1U << lane, event->mask);
    }
    for (uint32_t unit = 0; unit < units; unit++) {
        wt_picture_cell *cell = cell_of(picture, run->block, unit * plane->unit_threads);
        if (!cell) continue;
        cell->accesses += sums[unit].accesses;
        cell->lanes += sums[unit].lanes;
        cell->idle_lanes += sums[unit].idle_lanes;
    }
}

static bool visit(void *context, void *strand, const wt_view *view, wt_error *error)
{
    (void)strand, (void)error;
    const wt_picture *picture = context;
    for (size_t i = 0; i < view->batch->runs.count; i++) {
        const wt_run *run = &view->batch->runs.items[i];
        if (rows_hold(&picture->frame, run->block, run->block)) visit_run(picture, view, run);
    }
    return true;
}

static bool wants_chunk(void *context, const wt_launch *launch, const wt_chunk *chunk)
{
    (void)launch;
    return rows_hold(&((const wt_picture *)context)->frame, chunk->first_block, chunk->last_block);
}

bool wt_picture_add_activity(wt_picture *picture, const wt_trace *trace, wt_error *error)
{
    wt_visitor visitor = {.context = picture, .wants_chunk = wants_chunk, .visit = visit};
    return wt_scan_launch(trace, picture->frame.plane.launch->number, 0, &visitor, error);
}

void wt_picture_free(wt_picture *picture)
{
    free(picture->cells);
    *picture = (wt_picture){0};
}

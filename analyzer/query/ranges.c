#include "analyzer/query/ranges.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analyzer/model/words.h"
#include "analyzer/report/printer.h"
#include "base/map.h"

enum { ITEMS_SHOWN = 8, SHORTEST_STEPPED_RUN = 4, MOST_BLOCK_THREADS = WT_BLOCK_WARPS * WT_WARP_LANES };

/* Rising, without repeats, and not empty. */
typedef struct {
    uint64_t *items;
    size_t count;
} numbers;

/* Blocks that have the same threads. */
typedef struct {
    const wt_warp_lanes *warps;
    size_t warp_count;
    WT_ARRAY(uint64_t) blocks;
} pattern;

typedef struct {
    WT_ARRAY(pattern) list;
    wt_map index;
} patterns;

/* How many numbers from `start` on are evenly spaced, if they are enough to be written as one item. */
static size_t run_length(numbers set, size_t start)
{
    size_t end = start + 1;
    uint64_t step = end < set.count ? set.items[end] - set.items[start] : 0;
    while (end < set.count && set.items[end] - set.items[end - 1] == step)
        end++;
    return step == 1 || end - start >= SHORTEST_STEPPED_RUN ? end - start : 1;
}

/* "3-9,12,16-64 step 4" */
static void print_list(const wt_range_printer *printer, numbers set)
{
    for (size_t start = 0, item = 0, length; start < set.count; start += length, item++) {
        if (item == ITEMS_SHOWN && printer->most_lines != UINT64_MAX) {
            fprintf(printer->out, " and %s more", wt_thousands(set.count - start).text);
            return;
        }
        length = run_length(set, start);
        const uint64_t *run = set.items + start;
        fprintf(printer->out, "%s%" PRIu64, item ? "," : "", run[0]);
        if (length > 1) fprintf(printer->out, "-%" PRIu64, run[length - 1]);
        if (length > 1 && run[1] - run[0] > 1) fprintf(printer->out, " step %" PRIu64, run[1] - run[0]);
    }
}

static void print_named_list(const wt_range_printer *printer, const char *noun, numbers set)
{
    fprintf(printer->out, "%s%s ", noun, wt_plural(set.count));
    print_list(printer, set);
}

/* If every row of `width` that has members has the same ones, splits the set into those columns and rows.
 * `columns.items` and `rows.items` need room for the set; the latter may be the set's own. */
static bool factor(numbers set, uint64_t width, numbers *columns, numbers *rows)
{
    size_t across = 0;
    for (; across < set.count && set.items[across] / width == set.items[0] / width; across++)
        columns->items[across] = set.items[across] % width;
    if (across == 0 || set.count % across != 0) return false;
    for (size_t i = 0; i < set.count; i++)
        if (set.items[i] != set.items[i - i % across] / width * width + columns->items[i % across])
            return false;
    columns->count = across;
    rows->count = set.count / across;
    for (size_t row = 0; row < rows->count; row++)
        rows->items[row] = set.items[row * across] / width;
    return true;
}

static unsigned dimensions(const uint32_t shape[3])
{
    return shape[2] > 1 ? 3 : shape[1] > 1 ? 2 : 1;
}

/* Prints "blocks (0-19, 24)" if the set is such a box. `room` is for three times the set. */
static bool print_box(const wt_range_printer *printer, const char *noun, const uint32_t shape[3], numbers set,
                      uint64_t *room)
{
    numbers axes[3] = {{room, 0}, {room + set.count, 0}, {room + 2 * set.count, 0}};
    if (dimensions(shape) == 1 || !factor(set, shape[0], &axes[0], &axes[2]) ||
        !factor(axes[2], shape[1], &axes[1], &axes[2]))
        return false;
    fprintf(printer->out, "%s%s ", noun, wt_plural(set.count));
    for (unsigned axis = 0; axis < dimensions(shape); axis++) {
        fputs(axis ? ", " : "(", printer->out);
        print_list(printer, axes[axis]);
    }
    fputc(')', printer->out);
    return true;
}

static bool print_blocks(const wt_range_printer *printer, const wt_launch *launch, numbers blocks)
{
    if (blocks.count == launch->block_count && blocks.count > 1)
        return fputs("all blocks", printer->out), true;
    uint64_t *room = calloc(blocks.count, 3 * sizeof *room);
    if (!room) return false;
    if (!print_box(printer, "block", launch->grid, blocks, room))
        print_named_list(printer, dimensions(launch->grid) > 1 ? "bid" : "block", blocks);
    free(room);
    return true;
}

/* Prints "warps 1-7, lane 0" if several warps have the same lanes, unless that is one range of threads. */
static bool print_lanes(const wt_range_printer *printer, const wt_launch *launch, numbers threads,
                        uint64_t *room)
{
    numbers lanes = {room, 0}, warps = {room + threads.count, 0};
    bool is_range = threads.items[threads.count - 1] - threads.items[0] + 1 == threads.count;
    if (is_range || !factor(threads, WT_WARP_LANES, &lanes, &warps) || warps.count == 1) return false;
    bool all_warps = warps.count == launch->block_warps, all_lanes = lanes.count == WT_WARP_LANES;
    if (!all_warps) print_named_list(printer, "warp", warps);
    if (!all_warps && !all_lanes) fputs(", ", printer->out);
    if (!all_lanes) print_named_list(printer, "lane", lanes);
    return true;
}

static void print_threads(const wt_range_printer *printer, const wt_launch *launch, const pattern *p)
{
    uint64_t items[MOST_BLOCK_THREADS], room[3 * MOST_BLOCK_THREADS];
    numbers threads = {items, 0};
    for (size_t i = 0; i < p->warp_count; i++)
        for (unsigned lane = 0; lane < WT_WARP_LANES; lane++)
            if (p->warps[i].mask >> lane & 1)
                items[threads.count++] = p->warps[i].warp * WT_WARP_LANES + lane;
    if (threads.count == 0) return;
    if (threads.count == launch->block_threads && threads.count > 1) {
        fputs("all threads", printer->out);
    } else if (!print_box(printer, "thread", launch->block, threads, room) &&
               !print_lanes(printer, launch, threads, room)) {
        print_named_list(printer, dimensions(launch->block) > 1 ? "tid" : "thread", threads);
    }
}

static bool is_pattern(const pattern *p, const wt_warp_lanes *warps, size_t count)
{
    for (size_t i = 0; i < count && count == p->warp_count; i++)
        if (warps[i].warp != p->warps[i].warp || warps[i].mask != p->warps[i].mask) return false;
    return count == p->warp_count;
}

static bool add_block(patterns *all, const wt_warp_lanes *warps, size_t count)
{
    uint64_t hash = 0, *slot;
    for (size_t i = 0; i < count; i++)
        hash = wt_hash_mix(hash, (uint64_t)warps[i].warp << 32 | warps[i].mask);
    while ((slot = wt_map_insert(&all->index, hash)) && *slot &&
           !is_pattern(&all->list.items[*slot - 1], warps, count))
        hash++;
    if (!slot) return false;
    if (!*slot) {
        if (!wt_array_push(&all->list, (pattern){.warps = warps, .warp_count = count})) return false;
        *slot = all->list.count;
    }
    return wt_array_push(&all->list.items[*slot - 1].blocks, warps->block);
}

bool wt_print_thread_ranges(wt_range_printer *printer, const wt_launch *launch, const wt_threads *threads)
{
    patterns all = {0};
    bool ok = true;
    for (size_t start = 0, end = 0; ok && start < threads->count; start = end) {
        while (end < threads->count && threads->items[end].block == threads->items[start].block)
            end++;
        ok = add_block(&all, threads->items + start, end - start);
    }
    printer->lines = all.list.count;
    for (size_t i = 0; i < all.list.count; i++) {
        pattern *p = &all.list.items[i];
        if (ok && i < printer->most_lines) {
            fputs(printer->indent, printer->out);
            ok = print_blocks(printer, launch, (numbers){p->blocks.items, p->blocks.count});
            fputs(", ", printer->out);
            print_threads(printer, launch, p);
            fputc('\n', printer->out);
        }
        free(p->blocks.items);
    }
    free(all.list.items);
    wt_map_free(&all.index);
    return ok;
}

void wt_print_launch_title(FILE *out, const wt_launch *launch, uint64_t thread_count)
{
    wt_print_text(out, wt_launch_heading(launch).text);
    fprintf(
        out, ": %s of %s\n", wt_thousands(thread_count).text,
        wt_counted(launch->recorded_threads, wt_launch_is_part(launch) ? "recorded thread" : "thread").text);
}

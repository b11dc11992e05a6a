/* Compares two launches thread by thread. A first scan weighs the blocks; then as many as fit in memory are
 * read from both runs at a time, and a block that does not fit is read warp by warp. */
#include <stdlib.h>

#include "analyzer/diff/compare.h"
#include "analyzer/diff/steps.h"
#include "analyzer/model/scan.h"

#define ALL_WARPS UINT32_MAX

enum { SMALL_LAUNCH_THREADS = 1 << 14 };

typedef struct {
    uint64_t block, bytes;
} weight;

typedef WT_ARRAY(weight) weights;

typedef struct {
    const wt_pair *pair;
    wt_thread_comparison *result;
    weights blocks; /* by rising block, once weighed */
    /* The window in memory. */
    const weight *first;
    size_t count;
    uint32_t warps;
    wt_side side; /* that is being read */
    wt_log (*logs)[WT_SIDES];
    wt_log_indexes events[WT_SIDES];
    wt_comparer comparer;
} comparison;

/* Starting threads for each window would take longer than reading a small launch. */
static bool scan(const wt_pair *pair, wt_side side, const wt_visitor *visitor, wt_error *error)
{
    const wt_launch *launch = pair->launch[side];
    unsigned workers = launch->thread_count < SMALL_LAUNCH_THREADS ? 1 : 0;
    return wt_scan_launch(pair->request->trace[side], launch->number, workers, visitor, error);
}

static bool weigh_runs(void *context, void *strand, const wt_view *view, wt_error *error)
{
    (void)context;
    for (size_t r = 0; r < view->batch->runs.count; r++) {
        const wt_run *run = &view->batch->runs.items[r];
        weight found = {run->block, sizeof(wt_log)};
        for (uint32_t i = 0; i < run->event_count; i++)
            found.bytes += wt_log_cost(view, &view->batch->events.items[run->first_event + i]);
        if (!wt_array_push((weights *)strand, found)) return wt_fail_memory(error);
    }
    return true;
}

static bool merge_weights(void *context, void *strand, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    const weights *found = strand;
    for (size_t i = 0; i < found->count; i++)
        if (!wt_array_push((weights *)context, found->items[i])) return wt_fail_memory(error);
    return true;
}

static void free_weights(void *context, void *strand)
{
    (void)context;
    free(((weights *)strand)->items);
}

static int compare_blocks(const void *left, const void *right)
{
    const weight *a = left, *b = right;
    return WT_COMPARE(a->block, b->block);
}

/* A block weighs what it takes in both runs together. */
static bool weigh_blocks(comparison *self, wt_error *error)
{
    weights *blocks = &self->blocks;
    wt_visitor visitor = {blocks, sizeof(weights), .visit = weigh_runs, .merge = merge_weights,
                          .free_strand = free_weights};
    for (wt_side side = 0; side < WT_SIDES; side++)
        if (!scan(self->pair, side, &visitor, error)) return false;
    if (!blocks->count) return true;
    qsort(blocks->items, blocks->count, sizeof(weight), compare_blocks);
    size_t last = 0;
    for (size_t i = 1; i < blocks->count; i++)
        if (blocks->items[i].block == blocks->items[last].block)
            blocks->items[last].bytes += blocks->items[i].bytes;
        else
            blocks->items[++last] = blocks->items[i];
    blocks->count = last + 1;
    return true;
}

static bool in_window(void *context, const wt_launch *launch, const wt_chunk *chunk)
{
    (void)launch;
    const comparison *self = context;
    return chunk->first_block <= self->first[self->count - 1].block &&
           chunk->last_block >= self->first->block;
}

/* A block has one strand, so no two threads share a log. */
static bool fill_logs(void *context, void *strand, const wt_view *view, wt_error *error)
{
    (void)strand;
    const comparison *self = context;
    for (size_t r = 0; r < view->batch->runs.count; r++) {
        const wt_run *run = &view->batch->runs.items[r];
        const weight *found =
            bsearch(&(weight){.block = run->block}, self->first, self->count, sizeof(weight), compare_blocks);
        if (found && !wt_log_add(&self->logs[found - self->first][self->side], view, run, self->warps,
                                 self->pair->request->memory_bytes))
            return wt_fail_memory(error);
    }
    return true;
}

/* Whether a thread that stops early in one run does so only because nothing later is known. */
static bool is_unknowable(const comparison *self, const wt_log logs[WT_SIDES])
{
    return logs[WT_GOOD].truncated || logs[WT_BAD].truncated ||
           (!self->pair->launch[WT_GOOD]->finished && !self->pair->launch[WT_BAD]->finished);
}

static bool compare_warp(comparison *self, const wt_log logs[WT_SIDES], uint64_t block, unsigned warp)
{
    for (wt_side side = 0; side < WT_SIDES; side++)
        if (!wt_log_warp(&logs[side], warp, &self->events[side])) return false;
    if (wt_logs_match(self->pair, logs, self->events)) return true;

    WT_EACH_LANE (lane, wt_launch_lanes(self->pair->launch[WT_BAD], warp)) {
        for (wt_side side = 0; side < WT_SIDES; side++)
            if (!wt_log_steps(self->pair, side, &logs[side], &self->events[side], lane,
                              &self->comparer.steps[side]))
                return false;
        bool differs;
        wt_difference difference;
        if (!wt_compare_steps(&self->comparer, &differs, &difference)) return false;
        if (!differs || (difference.doubt == WT_CUT_SHORT && is_unknowable(self, logs))) continue;
        difference.thread = (wt_thread){block, warp * WT_WARP_LANES + lane};
        if (!wt_partings_add(&self->result->partings, self->pair, &difference)) return false;
    }
    return true;
}

static bool compare_block(comparison *self, const wt_log logs[WT_SIDES], uint64_t block)
{
    for (wt_side side = 0; side < WT_SIDES; side++) {
        self->result->truncated |= logs[side].truncated;
        const wt_launch *launch = self->pair->launch[side];
        if (logs[side].present || (!launch->finished && wt_launch_recorded_block(launch, block))) continue;
        self->result->blocks_missing = true;
        return true;
    }
    for (unsigned warp = 0; warp < self->pair->launch[WT_BAD]->block_warps; warp++)
        if (self->warps >> warp & 1 && !compare_warp(self, logs, block, warp)) return false;
    return true;
}

static bool compare_window(comparison *self, uint32_t warps, wt_error *error)
{
    self->warps = warps;
    if (!(self->logs = calloc(self->count, sizeof *self->logs))) return wt_fail_memory(error);
    wt_visitor visitor = {self, .wants_chunk = in_window, .visit = fill_logs};
    bool ok = true;
    for (self->side = 0; ok && self->side < WT_SIDES; self->side++)
        ok = scan(self->pair, self->side, &visitor, error);
    for (size_t i = 0; i < self->count; i++) {
        ok = ok && (compare_block(self, self->logs[i], self->first[i].block) || wt_fail_memory(error));
        wt_log_free(&self->logs[i][WT_GOOD]);
        wt_log_free(&self->logs[i][WT_BAD]);
    }
    free(self->logs);
    return ok;
}

static bool compare_windows(comparison *self, wt_error *error)
{
    uint64_t room = self->pair->request->memory_bytes;
    for (size_t start = 0; start < self->blocks.count; start += self->count) {
        self->first = &self->blocks.items[start];
        uint64_t bytes = self->first->bytes;
        for (self->count = 1;
             start + self->count < self->blocks.count && bytes + self->first[self->count].bytes <= room;
             self->count++)
            bytes += self->first[self->count].bytes;
        if (bytes <= room) {
            if (!compare_window(self, ALL_WARPS, error)) return false;
            continue;
        }
        for (unsigned warp = 0; warp < self->pair->launch[WT_BAD]->block_warps; warp++)
            if (!compare_window(self, 1U << warp, error)) return false;
    }
    return true;
}

bool wt_compare_threads(const wt_pair *pair, wt_thread_comparison *result, wt_error *error)
{
    comparison self = {pair, result, .comparer.pair = pair};
    bool ok = weigh_blocks(&self, error) && compare_windows(&self, error);
    wt_partings_rank(&result->partings);
    wt_comparer_free(&self.comparer);
    free(self.events[WT_GOOD].items);
    free(self.events[WT_BAD].items);
    free(self.blocks.items);
    return ok;
}

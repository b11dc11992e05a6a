#include "analyzer/inspect/standing.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/order/blocks.h"
#include "analyzer/order/standstill.h"

typedef struct {
    wt_site last, fault;
    uint32_t entered, exited, faulted;
} warp_state;

typedef struct {
    const wt_trace *trace;
    const wt_launch *launch;
    wt_standing *standing;
    wt_standstill standstill;
} reading;

static void follow(warp_state *warp, const wt_site *site, uint32_t lanes)
{
    warp->entered |= lanes;
    if (site->kind == WT_EXIT) {
        warp->exited |= lanes;
    } else if (site->flags & WT_WITHHELD) {
        warp->faulted |= lanes;
        warp->fault = *site;
    } else {
        warp->last = *site;
    }
}

static bool visit(void *context, void *strand, const wt_view *view, wt_error *error)
{
    (void)context;
    for (size_t i = 0; i < view->batch->runs.count; i++) {
        const wt_run *run = &view->batch->runs.items[i];
        if (run->ends_block) {
            wt_blocks_drop(strand, run->block);
            continue;
        }
        warp_state *warps = wt_blocks_get(strand, run->block, view->launch->block_warps * sizeof *warps);
        if (!warps) return wt_fail_memory(error);
        for (uint32_t k = 0; k < run->event_count; k++) {
            const wt_event *event = &view->batch->events.items[run->first_event + k];
            follow(&warps[event->warp], wt_view_site(view, event), event->mask);
        }
    }
    return true;
}

typedef struct {
    wt_stance stance;
    uint32_t lanes;
    const wt_site *site; /* or NULL */
} verdict;

static verdict find_stop(const wt_stops *stops, wt_stance stance, uint64_t block, unsigned warp)
{
    for (size_t i = 0; i < stops->count; i++) {
        uint32_t lanes = wt_threads_mask(&stops->items[i].threads, block, warp);
        if (lanes) return (verdict){stance, lanes, &stops->items[i].site};
    }
    return (verdict){0};
}

static verdict judge(const reading *self, uint64_t block, unsigned warp, const warp_state *state)
{
    uint32_t all = wt_launch_lanes(self->launch, warp);
    const verdict candidates[] = {
        find_stop(&self->standstill.polling, WT_POLLING, block, warp),
        {WT_FAULTED, state->faulted, &state->fault},
        find_stop(&self->standstill.waiting, WT_WAITING, block, warp),
        {WT_RUNNING, state->entered & ~state->exited, &state->last},
        {WT_EXITED, state->exited, NULL},
    };
    for (size_t i = 0; i < WT_COUNT(candidates); i++)
        if (candidates[i].lanes) return candidates[i];
    return (verdict){WT_NOT_STARTED, all, NULL};
}

static int compare_stands(const void *left, const void *right)
{
    const wt_stand *a = left, *b = right;
    return a->stance != b->stance ? WT_COMPARE(a->stance, b->stance) : wt_place_compare(&a->place, &b->place);
}

static size_t find_stand(const wt_stand *stands, size_t count, const wt_stand *wanted)
{
    size_t at = 0;
    while (at < count && compare_stands(&stands[at], wanted) != 0)
        at++;
    return at;
}

static bool add_block(void *context, uint64_t block, void *states)
{
    const reading *self = context;
    wt_standing *standing = self->standing;
    wt_standing_block added = {.block = block};
    for (unsigned warp = 0; warp < self->launch->block_warps; warp++) {
        verdict it = judge(self, block, warp, (const warp_state *)states + warp);
        wt_stand stand = {it.stance,
                          .place = it.site ? wt_place_at(self->trace, it.site->function, it.site->offset)
                                           : wt_nowhere()};
        size_t at = find_stand(standing->stands.items, standing->stands.count, &stand);
        if (at == standing->stands.count && !wt_array_push(&standing->stands, stand)) return false;
        standing->stands.items[at].warps++;
        added.warps[warp] = (wt_standing_warp){(uint32_t)at, it.lanes};
    }
    return wt_array_push(&standing->blocks, added);
}

static bool merge(void *context, void *strand, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    return wt_blocks_each(strand, add_block, context) || wt_fail_memory(error);
}

static void free_strand(void *context, void *strand)
{
    (void)context;
    wt_blocks_free(strand, NULL);
}

static int compare_blocks(const void *left, const void *right)
{
    return WT_COMPARE(((const wt_standing_block *)left)->block, ((const wt_standing_block *)right)->block);
}

static bool put_in_order(wt_standing *standing, unsigned block_warps, wt_error *error)
{
    size_t count = standing->stands.count;
    if (count == 0) return true;
    wt_stand *unsorted = malloc(count * sizeof *unsorted), *sorted = standing->stands.items;
    if (!unsorted) return wt_fail_memory(error);
    memcpy(unsorted, sorted, count * sizeof *unsorted);
    qsort(sorted, count, sizeof *sorted, compare_stands);
    qsort(standing->blocks.items, standing->blocks.count, sizeof *standing->blocks.items, compare_blocks);
    for (size_t i = 0; i < standing->blocks.count; i++)
        for (wt_standing_warp *warp = standing->blocks.items[i].warps, *end = warp + block_warps; warp < end;
             warp++)
            warp->stand = (uint32_t)find_stand(sorted, count, &unsorted[warp->stand]);
    free(unsorted);
    return true;
}

bool wt_standing_read(wt_standing *standing, const wt_trace *trace, const wt_launch *launch, wt_error *error)
{
    reading self = {trace, launch, .standing = standing};
    wt_visitor visitor = {&self, sizeof(wt_blocks), .visit = visit, .merge = merge,
                          .free_strand = free_strand};
    bool ok = wt_standstill_read(&self.standstill, &(wt_checking){.trace = trace}, launch, error) &&
              wt_scan_launch(trace, launch->number, 0, &visitor, error) &&
              put_in_order(standing, launch->block_warps, error);
    uint64_t started = WT_MIN(self.standstill.started_blocks, launch->block_count);
    standing->ended_blocks = started - WT_MIN(standing->blocks.count, started);
    standing->unseen_blocks = launch->block_count - started;
    wt_standstill_free(&self.standstill);
    return ok;
}

void wt_standing_free(wt_standing *standing)
{
    free(standing->stands.items);
    free(standing->blocks.items);
    *standing = (wt_standing){0};
}

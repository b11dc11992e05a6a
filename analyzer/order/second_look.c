#include <stdlib.h>

#include "analyzer/model/access.h"
#include "analyzer/order/blocks.h"
#include "analyzer/order/contest.h"
#include "analyzer/order/lanes.h"

/* A block that keeps more is settled early, and then contests what it touches again: slower, but as exact. */
enum { CLAIMS_PER_WARP = 1024, ANY_WARP = WT_BLOCK_WARPS };

typedef struct {
    wt_span span;
    uint8_t warp, use;
} claim;

typedef struct {
    WT_ARRAY(claim) claims;
    size_t open_from; /* the claims since the block's last barrier start here */
    uint32_t barriers, warp_barriers[WT_BLOCK_WARPS], exited[WT_BLOCK_WARPS];
    wt_lane_window *windows[WT_BLOCK_WARPS];
} block_state;

typedef struct {
    wt_origins origins;
    wt_blocks blocks;
    wt_footprint footprint; /* of the blocks that are settled */
    wt_bytes contested;
    wt_races races;
} strand_state;

typedef struct {
    const wt_bytes *suspects;
    wt_bytes *contested;
    wt_races *races;
    wt_footprint footprint;
} job;

static int compare_claims(const void *left, const void *right)
{
    const claim *a = left, *b = right;
    return WT_COMPARE(a->span.start, b->span.start);
}

/* Joins those of one warp and use that touch, among the claims from that index on, which must be sorted. */
static void join_claims(block_state *block, size_t from)
{
    claim *claims = block->claims.items, *latest[ANY_WARP + 1][WT_USE_COUNT] = {0};

    size_t kept = from;
    for (size_t i = from; i < block->claims.count; i++) {
        claim **same = &latest[claims[i].warp][claims[i].use];
        if (*same && claims[i].span.start <= (*same)->span.end) {
            (*same)->span.end = WT_MAX((*same)->span.end, claims[i].span.end);
        } else {
            claims[kept] = claims[i];
            *same = &claims[kept++];
        }
    }
    block->claims.count = kept;
}

static void tidy(block_state *block, size_t from)
{
    if (block->claims.count - from < 2) return;
    qsort(block->claims.items + from, block->claims.count - from, sizeof(claim), compare_claims);
    join_claims(block, from);
}

/* How far the claims of one use reach so far: the furthest, and the furthest of any other warp. */
typedef struct {
    uint64_t end, others_end;
    uint8_t warp;
} reach;

static bool contest_warps(strand_state *strand, block_state *block)
{
    reach reaches[WT_USE_COUNT] = {0};
    tidy(block, block->open_from);
    for (size_t i = block->open_from; i < block->claims.count; i++) {
        const claim *it = &block->claims.items[i];
        for (wt_use use = 0; use < WT_USE_COUNT; use++) {
            uint64_t end = reaches[use].warp == it->warp ? reaches[use].others_end : reaches[use].end;
            if (end > it->span.start && wt_uses_conflict(use, it->use) &&
                !wt_bytes_add(&strand->contested, (wt_span){it->span.start, WT_MIN(end, it->span.end)}))
                return false;
        }
        reach *own = &reaches[it->use];
        if (it->warp != own->warp) own->others_end = WT_MAX(own->others_end, WT_MIN(own->end, it->span.end));
        if (it->span.end > own->end) *own = (reach){it->span.end, own->others_end, it->warp};
    }
    return true;
}

static bool pass_barrier(strand_state *strand, block_state *block)
{
    if (!contest_warps(strand, block)) return false;
    for (size_t i = block->open_from; i < block->claims.count; i++)
        block->claims.items[i].warp = ANY_WARP;
    join_claims(block, block->open_from);
    block->open_from = block->claims.count;
    return true;
}

/* Holds the block's claims against those of the blocks before it. */
static bool settle(void *context, uint64_t number, void *state)
{
    (void)number;
    strand_state *strand = context;
    block_state *block = state;
    if (!pass_barrier(strand, block)) return false;
    const claim *claims = block->claims.items;
    for (size_t i = 0; i < block->claims.count; i++)
        if (!wt_footprint_contest_span(&strand->footprint, claims[i].span, claims[i].use, &strand->contested))
            return false;
    for (size_t i = 0; i < block->claims.count; i++)
        if (!wt_bytes_add(&strand->footprint.by_use[claims[i].use], claims[i].span)) return false;
    block->claims.count = block->open_from = 0;
    return true;
}

static bool make_room(strand_state *strand, block_state *block, size_t limit)
{
    if (block->open_from > limit / 2) {
        size_t open = block->claims.count - block->open_from, closed = block->open_from;
        block->claims.count = closed;
        tidy(block, 0);
        block->open_from = block->claims.count;
        for (size_t i = 0; i < open; i++)
            block->claims.items[block->claims.count++] = block->claims.items[closed + i];
    }
    tidy(block, block->open_from);
    return block->claims.count <= limit - limit / 4 || settle(strand, 0, block);
}

static bool note_access(const job *work, strand_state *strand, block_state *block, const wt_view *view,
                        const wt_event *event, wt_span bounds)
{
    const wt_origin *origin = strand->origins.by_site.items[event->site];
    if (block->warp_barriers[event->warp] > block->barriers) {
        block->barriers = block->warp_barriers[event->warp];
        if (!pass_barrier(strand, block)) return false;
    }
    bool takes_all = wt_bytes_has_all(work->suspects, bounds);
    wt_span spans[WT_WARP_LANES];
    unsigned count = wt_access_spans(view, event, origin, spans);
    bool collides = wt_lanes_collide(event, origin, spans, count);
    for (unsigned i = 0; i < count; i++) {
        claim made = {spans[i], event->warp, (uint8_t)wt_contesting_use(origin)};
        if (collides && !wt_bytes_add(&strand->contested, spans[i])) return false;
        if ((takes_all || wt_bytes_has_any(work->suspects, spans[i])) && !wt_array_push(&block->claims, made))
            return false;
    }
    size_t limit = (size_t)CLAIMS_PER_WARP * view->launch->block_warps;
    return block->claims.count < limit || make_room(strand, block, limit);
}

static void free_block(void *state)
{
    block_state *block = state;
    free(block->claims.items);
    for (unsigned warp = 0; warp < WT_BLOCK_WARPS; warp++)
        free(block->windows[warp]);
}

static bool follow_run(const job *work, strand_state *strand, const wt_view *view, const wt_run *run)
{
    block_state *block = wt_blocks_get(&strand->blocks, run->block, sizeof *block);
    if (!block) return false;
    for (uint32_t i = 0; i < run->event_count; i++) {
        const wt_event *event = &view->batch->events.items[run->first_event + i];
        const wt_site *site = wt_view_site(view, event);
        uint32_t live = wt_launch_lanes(view->launch, event->warp) & ~block->exited[event->warp];
        if (site->kind == WT_EXIT) block->exited[event->warp] |= event->mask;
        /* A warp's lanes may arrive apart, so its lowest one counts for it. */
        if (site->kind == WT_BARRIER && event->operand >> 32 == 0 && live & -live & event->mask)
            block->warp_barriers[event->warp]++;
        const wt_origin *origin = strand->origins.by_site.items[event->site];
        wt_lanes_follow(block->windows[event->warp], origin);
        if (site->space != WT_GLOBAL || !wt_site_is_access(site)) continue;
        wt_span bounds = wt_event_span(view->batch, event);
        if (!wt_bytes_has_any(work->suspects, bounds)) continue;
        if (!note_access(work, strand, block, view, event, bounds) ||
            !wt_lanes_access(&block->windows[event->warp], view, run->block, event, origin, &strand->races))
            return false;
    }
    if (!run->ends_block) return true;
    if (!settle(strand, run->block, block)) return false;
    free_block(block);
    wt_blocks_drop(&strand->blocks, run->block);
    return true;
}

static bool visit(void *context, void *state, const wt_view *view, wt_error *error)
{
    strand_state *strand = state;
    bool ok = wt_origins_read(&strand->origins, view);
    for (size_t i = 0; ok && i < view->batch->runs.count; i++)
        ok = follow_run(context, strand, view, &view->batch->runs.items[i]);
    return ok || wt_fail_memory(error);
}

static bool end_strand(void *context, void *state, const wt_launch *launch, wt_error *error)
{
    (void)context, (void)launch;
    return wt_blocks_each(&((strand_state *)state)->blocks, settle, state) || wt_fail_memory(error);
}

static bool merge(void *context, void *state, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    job *work = context;
    const strand_state *strand = state;
    return (wt_races_merge(work->races, &strand->races) &&
            wt_bytes_add_all(work->contested, &strand->contested) &&
            wt_footprint_contest(&work->footprint, &strand->footprint, work->contested) &&
            wt_footprint_add_all(&work->footprint, &strand->footprint)) ||
           wt_fail_memory(error);
}

static void free_strand(void *context, void *state)
{
    (void)context;
    strand_state *strand = state;
    wt_origins_free(&strand->origins);
    wt_blocks_free(&strand->blocks, free_block);
    wt_footprint_free(&strand->footprint);
    wt_bytes_free(&strand->contested);
    wt_races_free(&strand->races);
}

bool wt_second_look(const wt_checking *checking, const wt_launch *launch, const wt_bytes *suspects,
                    wt_bytes *contested, wt_races *races, wt_error *error)
{
    job work = {.suspects = suspects, .contested = contested, .races = races};
    wt_visitor visitor = {.context = &work,
                          .strand_bytes = sizeof(strand_state),
                          .visit = visit,
                          .end_strand = end_strand,
                          .merge = merge,
                          .free_strand = free_strand};
    bool ok = wt_scan_launch(checking->trace, launch->number, checking->threads, &visitor, error);
    wt_footprint_free(&work.footprint);
    return ok;
}

/* What threads did to an address, or what one thread did. */
#include <stdlib.h>

#include "analyzer/history/entries.h"
#include "analyzer/model/scan.h"
#include "base/map.h"

/* How far a block has come. It exists from the block's first event to its last. */
typedef struct {
    uint64_t sequence, time_ns;
    uint32_t *epochs; /* by thread; NULL until a barrier */
} progress;

typedef struct {
    wt_history found;
    wt_map open_blocks; /* to progress */
} strand_state;

/* The request, in terms of one launch. */
typedef struct {
    const wt_history_request *request;
    const wt_launch *launch;
    bool one_block, one_thread;
    wt_thread thread; /* its block is also the owner of a shared address */
} focus;

static bool focus_on(const wt_history_request *request, const wt_launch *launch, focus *aim)
{
    *aim = (focus){request, launch, .one_thread = request->thread.thread.count};
    aim->one_block = aim->one_thread || request->block.count;
    if (aim->one_thread && !wt_thread_name_resolve(&request->thread, launch, &aim->thread)) return false;
    uint64_t block;
    if (!request->block.count) return true;
    if (!wt_index_resolve(&request->block, launch->grid, &block)) return false;
    if (aim->one_thread) return block == aim->thread.block;
    aim->thread.block = block;
    return true;
}

/* Whether other blocks of a cluster can reach the address. */
static bool reaches_across_blocks(const focus *aim)
{
    return aim->request->address.space == WT_SHARED && !aim->one_thread &&
           aim->launch->event->launch.cluster[0];
}

/* The block's rank in its cluster, and in `*first` the cluster's first block. */
static uint64_t cluster_rank(const wt_launch *launch, uint64_t block, uint64_t *first)
{
    uint32_t at[3];
    wt_coordinates(launch->grid, block, at);
    uint64_t rank = 0;
    *first = 0;
    for (int axis = 2; axis >= 0; axis--) {
        uint64_t side = WT_MAX(launch->event->launch.cluster[axis], 1);
        rank = rank * side + at[axis] % side;
        *first = *first * launch->grid[axis] + at[axis] / side * side;
    }
    return rank;
}

static bool touches_shared(const focus *aim, uint64_t block, const wt_site *site, uint64_t address,
                           uint64_t operand)
{
    if (site->space == WT_CLUSTER) {
        uint64_t owner_cluster, own_cluster;
        uint64_t rank = cluster_rank(aim->launch, aim->thread.block, &owner_cluster);
        cluster_rank(aim->launch, block, &own_cluster);
        uint64_t multicast = site->flags & WT_BULK ? operand >> 32 : 0;
        bool reached =
            multicast ? rank < 32 && multicast >> rank & 1 : address >> WT_CLUSTER_RANK_SHIFT == rank;
        if (own_cluster != owner_cluster || !reached) return false;
        address &= (1U << WT_CLUSTER_RANK_SHIFT) - 1;
    } else if (site->space != WT_SHARED || block != aim->thread.block) {
        return false;
    }
    uint64_t size_bytes = site->kind == WT_MBARRIER ? sizeof(uint64_t) : site->size_bytes;
    return wt_request_overlaps(aim->request, address - aim->launch->function->shared_start, size_bytes);
}

static bool touches_global(const focus *aim, const wt_view *view, const wt_site *site, uint64_t address,
                           uint64_t operand)
{
    if (site->kind == WT_MALLOC) return address && wt_request_overlaps(aim->request, address, operand);
    if (site->kind == WT_FREE) {
        const wt_buffer *freed = wt_buffer_at(view->trace, address, aim->launch->position);
        return freed && wt_request_overlaps(aim->request, freed->address, freed->size_bytes);
    }
    return site->space == WT_GLOBAL && wt_site_is_access(site) &&
           wt_request_overlaps(aim->request, address, site->size_bytes);
}

static uint32_t matching_lanes(const focus *aim, const wt_view *view, uint64_t block, const wt_event *event)
{
    const wt_history_request *request = aim->request;
    const wt_site *site = wt_view_site(view, event);
    uint32_t lanes = event->mask;
    if (aim->one_thread)
        lanes &=
            event->warp == aim->thread.thread / WT_WARP_LANES ? 1U << aim->thread.thread % WT_WARP_LANES : 0;
    if (site->kind >= WT_KIND_COUNT || site->kind == WT_PREFETCH) return 0;
    if (request->writes_only && !wt_site_writes(site)) return 0;
    if (!request->has_address || !lanes) return lanes;

    bool is_global = request->address.space == WT_GLOBAL;
    if (wt_site_is_access(site) && is_global != (site->space == WT_GLOBAL)) return 0;
    if (wt_site_is_access(site) && is_global) {
        wt_span span = wt_event_span(view->batch, event);
        if (!wt_request_overlaps(request, span.start, span.end - span.start)) return 0;
    }
    WT_EACH_LANE (lane, lanes) {
        uint64_t address = wt_lane_address(view->batch, event, lane);
        if (is_global ? !touches_global(aim, view, site, address, event->operand)
                      : !touches_shared(aim, block, site, address, event->operand))
            lanes &= ~(1U << lane);
    }
    return lanes;
}

static bool add_entries(wt_history *found, const wt_view *view, uint64_t block, const progress *so_far,
                        const wt_event *event, uint32_t lanes)
{
    while (lanes) {
        unsigned lane = wt_first_lane(lanes);
        wt_history_entry entry = {
            .kind = WT_ENTRY_THREAD,
            .position = view->launch->position,
            .host = view->launch->event,
            .launch = view->launch,
            .action = wt_lane_action(view, event, lane),
            .thread = {block, event->warp * WT_WARP_LANES + lane},
            .sequence = so_far->sequence,
            .time_ns = so_far->time_ns,
            .timed = event->time_ns && event->time_ns == so_far->time_ns,
        };
        uint32_t alike = 1U << lane;
        if (entry.action.site.kind == WT_LOAD || entry.action.site.kind == WT_MBARRIER)
            WT_EACH_LANE (other, lanes)
                alike |= (uint32_t)(wt_lane_address(view->batch, event, other) == entry.action.address)
                         << other;
        entry.lanes = wt_lane_count(alike);
        entry.epoch = so_far->epochs ? so_far->epochs[entry.thread.thread] : 0;
        if (!wt_history_add(found, &entry)) return false;
        lanes &= ~alike;
    }
    return true;
}

static bool advance(progress *so_far, const wt_view *view, const wt_event *event)
{
    so_far->sequence++;
    so_far->time_ns = WT_MAX(so_far->time_ns, event->time_ns);
    if (!wt_event_joins_block(view, event)) return true;
    if (!so_far->epochs && !(so_far->epochs = calloc(view->launch->block_threads, sizeof *so_far->epochs)))
        return false;
    WT_EACH_LANE (lane, event->mask)
        so_far->epochs[event->warp * WT_WARP_LANES + lane] += event->repeat;
    return true;
}

static void free_progress(progress *so_far)
{
    if (so_far) free(so_far->epochs);
    free(so_far);
}

static bool visit_run(strand_state *state, const focus *aim, const wt_view *view, const wt_run *run)
{
    progress *so_far = wt_map_object(&state->open_blocks, run->block, sizeof *so_far);
    if (!so_far) return false;
    for (uint32_t i = 0; i < run->event_count; i++) {
        const wt_event *event = &view->batch->events.items[run->first_event + i];
        if (!advance(so_far, view, event) || !add_entries(&state->found, view, run->block, so_far, event,
                                                          matching_lanes(aim, view, run->block, event)))
            return false;
    }
    if (run->ends_block) {
        free_progress(so_far);
        wt_map_remove(&state->open_blocks, run->block);
    }
    return true;
}

static bool visit(void *context, void *strand, const wt_view *view, wt_error *error)
{
    const wt_history *history = context;
    strand_state *state = strand;
    state->found.request = history->request;
    focus aim;
    if (!focus_on(&history->request, view->launch, &aim)) return true;
    for (size_t i = 0; i < view->batch->runs.count; i++) {
        const wt_run *run = &view->batch->runs.items[i];
        if (aim.one_block && run->block != aim.thread.block && !reaches_across_blocks(&aim)) continue;
        if (!visit_run(state, &aim, view, run)) return wt_fail_memory(error);
    }
    return true;
}

/* Chunks without the address hold barriers that order it, so only whole launches are passed over for that. */
static bool wants_launch(void *context, const wt_launch *launch)
{
    const wt_history *history = context;
    const wt_history_request *request = &history->request;
    if (!request->has_address || request->address.space != WT_GLOBAL) return true;
    if (launch->kinds & (1U << WT_MALLOC | 1U << WT_FREE)) return true;
    for (const wt_strand *strand = launch->strands; strand < launch->strands + launch->strand_count; strand++)
        for (size_t i = 0; i < strand->chunk_count; i++) {
            const wt_chunk *chunk = &history->trace->contents->chunks[strand->chunks[i]];
            if (chunk->lowest_global <= request->address.address + (request->size_bytes - 1) &&
                chunk->highest_global >= request->address.address)
                return true;
        }
    return false;
}

static bool wants_chunk(void *context, const wt_launch *launch, const wt_chunk *chunk)
{
    const wt_history *history = context;
    focus aim;
    if (!focus_on(&history->request, launch, &aim)) return false;
    return !aim.one_block || reaches_across_blocks(&aim) ||
           (chunk->first_block <= aim.thread.block && aim.thread.block <= chunk->last_block);
}

static bool merge(void *context, void *strand, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    wt_history *history = context, *found = &((strand_state *)strand)->found;
    history->total += found->total - found->entries.count;
    for (size_t i = 0; i < found->entries.count; i++)
        if (!wt_history_add(history, &found->entries.items[i])) return wt_fail_memory(error);
    return true;
}

static void free_strand(void *context, void *strand)
{
    (void)context;
    strand_state *state = strand;
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&state->open_blocks, entry));)
        free_progress((progress *)(uintptr_t)entry->value);
    wt_map_free(&state->open_blocks);
    wt_history_free(&state->found);
}

bool wt_history_add_threads(wt_history *history, wt_error *error)
{
    wt_visitor visitor = {
        .context = history,
        .strand_bytes = sizeof(strand_state),
        .wants_launch = wants_launch,
        .wants_chunk = wants_chunk,
        .visit = visit,
        .merge = merge,
        .free_strand = free_strand,
    };
    return wt_scan(history->trace, &(wt_scan_options){.selection = history->request.selection}, &visitor, 1,
                   error);
}

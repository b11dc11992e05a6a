#include "analyzer/model/access.h"
#include "analyzer/order/blocks.h"
#include "analyzer/order/standstill.h"

typedef struct {
    const wt_stop *poll;
    uint64_t address; /* a shared one is in WT_CLUSTER space */
    wt_span buffer;   /* empty unless it is global */
    wt_writers *writers;
} job;

typedef struct {
    wt_writers found;
    wt_map writing_blocks; /* that have not ended */
} strand_state;

static uint64_t address_in_cluster(const wt_launch *launch, uint64_t block, const wt_site *site,
                                   uint64_t address)
{
    if (site->space != WT_SHARED) return address;
    return address + (wt_cluster_order(launch, block) % wt_cluster_size(launch) << WT_CLUSTER_RANK_SHIFT);
}

static bool changes_memory(const wt_site *site, const wt_event *event)
{
    uint64_t action = event->operand >> 32;
    if (site->kind != WT_MBARRIER) return site->kind == WT_STORE || site->kind == WT_ATOMIC;
    return action >= WT_MBARRIER_ARRIVE && action <= WT_MBARRIER_ARRIVE_DROP_NO_COMPLETE;
}

static bool can_reach(const job *work, const wt_launch *launch, uint64_t block, const wt_site *site)
{
    if (work->poll->site.space == WT_GLOBAL) return site->space == WT_GLOBAL;
    uint64_t size = wt_cluster_size(launch);
    return (site->space == WT_SHARED || site->space == WT_CLUSTER) &&
           wt_cluster_order(launch, block) / size == wt_cluster_order(launch, work->poll->first.block) / size;
}

static void note_last(wt_writers *writers, const wt_site *site, wt_thread writer, uint64_t time_ns)
{
    if (time_ns < writers->last_ns) return;
    writers->last_site = *site;
    writers->last_writer = writer;
    writers->last_ns = time_ns;
}

static bool note_event(const job *work, strand_state *strand, const wt_view *view, uint64_t block,
                       const wt_event *event)
{
    const wt_site *site = wt_view_site(view, event);
    if (site->kind == WT_EXIT && block == work->poll->first.block)
        strand->found.exited_threads += wt_lane_count(event->mask);
    /* The attempts of those that wait for a lock change nothing, but the last one before them took it. */
    bool is_attempt = wt_site_key(site) == wt_site_key(&work->poll->site) &&
                      wt_threads_mask(&work->poll->threads, block, event->warp) & event->mask;
    if (is_attempt || !changes_memory(site, event) || !can_reach(work, view->launch, block, site))
        return true;
    WT_EACH_LANE (lane, event->mask) {
        uint64_t address =
            address_in_cluster(view->launch, block, site, wt_lane_address(view->batch, event, lane));
        if (!wt_span_distance(work->buffer, address) && !wt_map_insert(&strand->writing_blocks, block))
            return false;
        if (work->address - address >= WT_MAX(site->size_bytes, 1)) continue;
        strand->found.writes += event->repeat;
        note_last(&strand->found, site, (wt_thread){block, event->warp * WT_WARP_LANES + lane},
                  event->time_ns);
    }
    return true;
}

static void note_silent(const job *work, wt_writers *writers, uint64_t block, uint64_t count)
{
    /* Counting down from the poller's block wraps round, which puts those above it last. */
    uint64_t own = work->poll->first.block;
    if (count && (!writers->silent_blocks || own - block < own - writers->nearest_silent_block))
        writers->nearest_silent_block = block;
    writers->silent_blocks += count;
}

static bool visit(void *context, void *state, const wt_view *view, wt_error *error)
{
    strand_state *strand = state;
    for (size_t i = 0; i < view->batch->runs.count; i++) {
        const wt_run *run = &view->batch->runs.items[i];
        for (uint32_t j = 0; j < run->event_count; j++)
            if (!note_event(context, strand, view, run->block,
                            &view->batch->events.items[run->first_event + j]))
                return wt_fail_memory(error);
        if (!run->ends_block) continue;
        bool wrote = wt_map_find(&strand->writing_blocks, run->block);
        strand->found.writing_blocks += wrote;
        note_silent(context, &strand->found, run->block, !wrote);
        wt_map_remove(&strand->writing_blocks, run->block);
    }
    return true;
}

static bool merge(void *context, void *state, const wt_launch *launch, wt_error *error)
{
    (void)launch, (void)error;
    const job *work = context;
    const strand_state *strand = state;
    const wt_writers *part = &strand->found;
    work->writers->writes += part->writes;
    work->writers->exited_threads += part->exited_threads;
    work->writers->writing_blocks += part->writing_blocks + strand->writing_blocks.count;
    if (part->writes) note_last(work->writers, &part->last_site, part->last_writer, part->last_ns);
    note_silent(work, work->writers, part->nearest_silent_block, part->silent_blocks);
    return true;
}

static void free_strand(void *context, void *state)
{
    (void)context;
    wt_map_free(&((strand_state *)state)->writing_blocks);
}

bool wt_writers_read(wt_writers *writers, const wt_checking *checking, const wt_launch *launch,
                     const wt_stop *poll, wt_error *error)
{
    const wt_buffer *buffer = poll->site.space == WT_GLOBAL
                                  ? wt_live_buffer_at(checking->trace, poll->address, launch->position)
                                  : NULL;
    job work = {poll, address_in_cluster(launch, poll->first.block, &poll->site, poll->address),
                buffer ? wt_buffer_span(buffer) : (wt_span){0}, writers};
    wt_visitor visitor = {.context = &work,
                          .strand_bytes = sizeof(strand_state),
                          .visit = visit,
                          .merge = merge,
                          .free_strand = free_strand};
    *writers = (wt_writers){0};
    return wt_scan_launch(checking->trace, launch->number, checking->threads, &visitor, error);
}

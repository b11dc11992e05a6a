#include "analyzer/order/gather.h"

#include <stdlib.h>

#include "analyzer/order/blocks.h"
#include "analyzer/order/scribe.h"

enum { MAX_STRAND_BYTES = 1 << 28, MAX_BYTES = 1 << 30 };

typedef struct {
    const wt_gathering *gathering;
    wt_gathered *gathered;
} job;

typedef struct {
    wt_scribing scribing;
    wt_origins origins;
    wt_blocks blocks;
    wt_gathered gathered;
} strand_state;

static bool has_effect(const wt_step_log *log)
{
    for (size_t i = 0; i < log->steps.count; i++)
        if (log->steps.items[i].action != WT_STEP_JOIN_BLOCK && log->steps.items[i].action != WT_STEP_FENCE)
            return true;
    return false;
}

static bool take_log(void *context, uint64_t block, void *state)
{
    (void)block;
    wt_gathered *gathered = context;
    wt_scribe *scribe = state;
    if (!has_effect(&scribe->log)) {
        gathered->size_bytes -= wt_step_log_bytes(&scribe->log);
        return true;
    }
    if (!wt_array_push(&gathered->logs, scribe->log)) return false;
    scribe->log = (wt_step_log){0};
    return true;
}

static bool follow_run(const wt_gathering *gathering, strand_state *strand, const wt_view *view,
                       const wt_run *run)
{
    wt_scribe *scribe = wt_blocks_get(&strand->blocks, run->block, sizeof *scribe);
    if (!scribe) return false;
    wt_scribe_start(scribe, &strand->scribing, run->block);
    size_t before = wt_step_log_bytes(&scribe->log);
    for (uint32_t i = 0; i < run->event_count; i++) {
        const wt_event *event = &view->batch->events.items[run->first_event + i];
        const wt_origin *origin = strand->origins.by_site.items[event->site];
        bool is_checked =
            origin->size_bytes && gathering->is_checked(gathering->context, view, event, origin);
        if (!wt_scribe_follow(scribe, view->batch, event, origin, is_checked)) return false;
    }
    strand->gathered.size_bytes += wt_step_log_bytes(&scribe->log) - before;
    strand->gathered.is_too_large |= strand->gathered.size_bytes > MAX_STRAND_BYTES;
    if (!run->ends_block) return true;
    if (!take_log(&strand->gathered, run->block, scribe)) return false;
    wt_scribe_free(scribe);
    wt_blocks_drop(&strand->blocks, run->block);
    return true;
}

static bool visit(void *context, void *state, const wt_view *view, wt_error *error)
{
    const wt_gathering *gathering = ((const job *)context)->gathering;
    strand_state *strand = state;
    if (!strand->scribing.launch) {
        strand->scribing =
            (wt_scribing){.is_global = gathering->is_global, .with_flags = gathering->with_flags};
        if (!wt_scribing_start(&strand->scribing, view->trace, view->launch)) return wt_fail_memory(error);
    }
    if (!wt_origins_read(&strand->origins, view)) return wt_fail_memory(error);
    for (size_t i = 0; i < view->batch->runs.count && !strand->gathered.is_too_large; i++) {
        const wt_run *run = &view->batch->runs.items[i];
        uint64_t cluster = wt_cluster_order(view->launch, run->block) / wt_cluster_size(view->launch);
        if (cluster < gathering->first_cluster || cluster >= gathering->end_cluster) continue;
        if (!follow_run(gathering, strand, view, run)) return wt_fail_memory(error);
    }
    return true;
}

static bool merge(void *context, void *state, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    wt_gathered *all = ((job *)context)->gathered;
    strand_state *strand = state;
    all->size_bytes += strand->gathered.size_bytes;
    all->lacks_times |= strand->scribing.lacks_times;
    all->is_too_large |= strand->gathered.is_too_large || all->size_bytes > MAX_BYTES;
    if (all->is_too_large) return true;
    if (!wt_blocks_each(&strand->blocks, take_log, &strand->gathered) ||
        !wt_array_reserve(&all->logs, strand->gathered.logs.count) ||
        !wt_array_push(&all->origins, strand->origins))
        return wt_fail_memory(error);
    strand->origins = (wt_origins){0};
    while (strand->gathered.logs.count > 0)
        all->logs.items[all->logs.count++] = strand->gathered.logs.items[--strand->gathered.logs.count];
    return true;
}

static void free_strand(void *context, void *state)
{
    (void)context;
    strand_state *strand = state;
    wt_blocks_free(&strand->blocks, wt_scribe_free);
    wt_scribing_free(&strand->scribing);
    wt_origins_free(&strand->origins);
    wt_gathered_free(&strand->gathered);
}

static int compare_logs(const void *left, const void *right, void *launch)
{
    const wt_step_log *a = left, *b = right;
    return WT_COMPARE(wt_cluster_order(launch, a->block), wt_cluster_order(launch, b->block));
}

bool wt_gather(const wt_checking *checking, const wt_launch *launch, const wt_gathering *gathering,
               wt_gathered *gathered, wt_error *error)
{
    job context = {gathering, gathered};
    wt_visitor visitor = {.context = &context,
                          .strand_bytes = sizeof(strand_state),
                          .visit = visit,
                          .merge = merge,
                          .free_strand = free_strand};
    if (!wt_scan_launch(checking->trace, launch->number, checking->threads, &visitor, error)) return false;
    if (gathered->logs.count > 0)
        qsort_r(gathered->logs.items, gathered->logs.count, sizeof(wt_step_log), compare_logs,
                (void *)launch);
    return true;
}

void wt_gathered_free(wt_gathered *gathered)
{
    for (size_t i = 0; i < gathered->logs.count; i++)
        wt_step_log_free(&gathered->logs.items[i]);
    for (size_t i = 0; i < gathered->origins.count; i++)
        wt_origins_free(&gathered->origins.items[i]);
    free(gathered->logs.items);
    free(gathered->origins.items);
    *gathered = (wt_gathered){0};
}

bool wt_launch_has_holes(const wt_trace *trace, const wt_launch *launch)
{
    return !trace->complete && !launch->finished;
}

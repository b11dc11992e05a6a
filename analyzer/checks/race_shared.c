/* race-shared. Each stretch between two barriers of a whole block is checked alone, and most repeat a pattern
 * whose outcome is known. Blocks that reach into each other's memory are replayed cluster by cluster. */
#include <stdlib.h>

#include "analyzer/order/blocks.h"
#include "analyzer/order/gather.h"
#include "analyzer/order/phrases.h"
#include "analyzer/order/replay.h"
#include "analyzer/order/scribe.h"

enum {
    WINDOW_STEPS_PER_WARP = 2048, /* a stretch without a barrier is cut after so many */
    MAX_CLEAN_PATTERNS = 1 << 16,
    MAX_CASES = 256,
    RECORDS_AT_ONCE = 1 << 21, /* of clusters that are gathered together */
};

typedef enum { LONG_STRETCH, SHARED_FLAGS, TOO_LARGE, NO_TIMES, HOLES, LIMIT_COUNT } limit;

static const struct {
    const char *what, *why;
} limits[LIMIT_COUNT] = {
    [LONG_STRETCH] = {"shared-memory races between accesses thousands apart",
                      "which runs long without a block barrier"},
    [SHARED_FLAGS] = {"some shared-memory races",
                      "where threads signal each other through fenced shared stores"},
    [TOO_LARGE] = {"some shared-memory races", "which synchronises too often to follow"},
    [NO_TIMES] = {"shared-memory races", "whose clusters were recorded without times"},
    [HOLES] = {"shared-memory races", "of which events may be missing"},
};

/* Of a strand, or of a launch. */
typedef struct {
    wt_races races;
    uint32_t limits; /* a bit for each that was met */
    bool has_remote_accesses;
} outcome;

typedef struct {
    wt_checking checking;
    outcome launch;
    wt_launch_count limited[LIMIT_COUNT];
} check_state;

typedef struct {
    wt_scribing scribing;
    wt_origins origins;
    wt_blocks blocks;
    wt_replay *replay;
    wt_map clean_patterns;
    wt_map cases;       /* of windows that are not clean: wt_step_log_case -> wt_races */
    bool has_conflicts; /* or has had a replay that left it open */
    outcome outcome;
} strand_state;

static wt_replay_result replay_logs(wt_replay *replay, const wt_launch *launch, const wt_step_log *logs,
                                    size_t count, outcome *into)
{
    wt_replaying replaying = {.logs = logs,
                              .log_count = (uint32_t)count,
                              .shared_start = launch->function->shared_start,
                              .races = &into->races};
    wt_replay_result result = wt_replay_run(replay, &replaying, launch->block_warps);
    if (result == WT_REPLAY_SHARED_FLAGS) into->limits |= 1U << SHARED_FLAGS;
    if (result == WT_REPLAY_TOO_LARGE) into->limits |= 1U << TOO_LARGE;
    return result;
}

static bool may_hold_races(const wt_step_log *log)
{
    uint32_t uses = 0;
    for (size_t i = 0; i < log->steps.count; i++)
        if (log->steps.items[i].action == WT_STEP_ACCESS) uses |= 1U << log->steps.items[i].origin->use;
    return uses & 1U << WT_PLAIN_WRITE || (uses & 1U << WT_STRONG_WRITE && uses & 1U << WT_PLAIN_READ);
}

static bool remember_clean(strand_state *strand, uint64_t pattern)
{
    if (strand->clean_patterns.count == MAX_CLEAN_PATTERNS) wt_map_clear(&strand->clean_patterns);
    return !pattern || wt_map_set(&strand->clean_patterns, pattern, true);
}

/* Takes the races over, if there is room. */
static bool remember_case(strand_state *strand, uint64_t key, wt_races *races)
{
    if (!key || strand->cases.count == MAX_CASES) return true;
    wt_races *kept = wt_map_object(&strand->cases, key, sizeof *kept);
    if (!kept) return false;
    *kept = *races;
    *races = (wt_races){0};
    return true;
}

static bool check_window(void *context, const wt_step_log *log)
{
    strand_state *strand = context;
    if (!may_hold_races(log)) return true;
    uint64_t pattern = wt_step_log_pattern(log);
    if (wt_map_get(&strand->clean_patterns, pattern)) return true;
    /* Compilers that give several warps the same tile have them all store it, in every block. */
    uint64_t key = wt_step_log_case(log, pattern);
    wt_races *known = wt_map_pointer(&strand->cases, key);
    if (known) {
        wt_races_move(known, log->block);
        return wt_races_merge(&strand->outcome.races, known);
    }
    if (!strand->replay && !(strand->replay = wt_replay_new())) return false;
    outcome found = {0};
    wt_replay_result result = replay_logs(strand->replay, strand->scribing.launch, log, 1, &found);
    strand->has_conflicts |= result != WT_REPLAY_CLEAN;
    strand->outcome.limits |= found.limits;
    bool ok = result != WT_REPLAY_NO_MEMORY && wt_races_merge(&strand->outcome.races, &found.races) &&
              (result == WT_REPLAY_CLEAN ? remember_clean(strand, pattern)
                                         : remember_case(strand, key, &found.races));
    wt_races_free(&found.races);
    return ok;
}

/* Frees what only its windows need. */
static void forget_windows(strand_state *strand)
{
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&strand->cases, entry));) {
        wt_races *races = (wt_races *)(uintptr_t)entry->value;
        if (races) wt_races_free(races);
        free(races);
    }
    wt_map_free(&strand->cases);
    wt_map_free(&strand->clean_patterns);
    wt_replay_free(strand->replay);
    strand->replay = NULL;
}

static bool follow_run(strand_state *strand, const wt_view *view, const wt_run *run)
{
    wt_scribe *scribe = wt_blocks_get(&strand->blocks, run->block, sizeof *scribe);
    if (!scribe) return false;
    wt_scribe_start(scribe, &strand->scribing, run->block);
    size_t window_steps = (size_t)WINDOW_STEPS_PER_WARP * view->launch->block_warps;
    for (uint32_t i = 0; i < run->event_count; i++) {
        const wt_event *event = &view->batch->events.items[run->first_event + i];
        const wt_origin *origin = strand->origins.by_site.items[event->site];
        strand->outcome.has_remote_accesses |= origin->site.space == WT_CLUSTER && origin->size_bytes;
        if (!wt_scribe_follow(scribe, view->batch, event, origin, origin->site.space == WT_SHARED))
            return false;
        if (scribe->log.steps.count < window_steps) continue;
        if (may_hold_races(&scribe->log)) strand->outcome.limits |= 1U << LONG_STRETCH;
        if (!wt_scribe_flush(scribe)) return false;
    }
    if (!run->ends_block) return true;
    if (!wt_scribe_flush(scribe)) return false;
    wt_scribe_free(scribe);
    wt_blocks_drop(&strand->blocks, run->block);
    return true;
}

static bool wants_launch(void *context, const wt_launch *launch)
{
    (void)context;
    return launch->spaces & (1U << WT_SHARED | 1U << WT_CLUSTER);
}

static bool visit(void *context, void *state, const wt_view *view, wt_error *error)
{
    (void)context;
    strand_state *strand = state;
    bool ok = wt_origins_read(&strand->origins, view);
    if (ok && !strand->scribing.launch) {
        strand->scribing = (wt_scribing){.with_flags = wt_launch_may_fence(view->trace, view->launch),
                                         .check_window = check_window,
                                         .context = strand};
        ok = wt_scribing_start(&strand->scribing, view->trace, view->launch);
    }
    /* Twins may differ in the global flags that they wait for, and in their place in a cluster. */
    bool twins_agree = !strand->scribing.with_flags && wt_cluster_size(view->launch) == 1;
    WT_EACH_RUN (run, view->batch)
        if (!twins_agree || strand->has_conflicts || !wt_run_is_twin(view, run))
            ok = ok && follow_run(strand, view, run);
    return ok || wt_fail_memory(error);
}

static bool flush_block(void *context, uint64_t block, void *scribe)
{
    (void)context, (void)block;
    return wt_scribe_flush(scribe);
}

static bool end_strand(void *context, void *state, const wt_launch *launch, wt_error *error)
{
    (void)context, (void)launch;
    strand_state *strand = state;
    bool ok = wt_blocks_each(&strand->blocks, flush_block, NULL);
    forget_windows(strand); /* it may wait long for its merge */
    return ok || wt_fail_memory(error);
}

static bool merge(void *context, void *state, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    outcome *all = &((check_state *)context)->launch;
    const outcome *part = &((strand_state *)state)->outcome;
    all->limits |= part->limits;
    all->has_remote_accesses |= part->has_remote_accesses;
    return wt_races_merge(&all->races, &part->races) || wt_fail_memory(error);
}

static bool is_shared(const void *context, const wt_view *view, const wt_event *event,
                      const wt_origin *origin)
{
    (void)context, (void)view, (void)event;
    return origin->site.space == WT_SHARED || origin->site.space == WT_CLUSTER;
}

static bool replay_clusters(const wt_launch *launch, const wt_gathered *gathered, outcome *into)
{
    wt_replay *replay = wt_replay_new();
    const wt_step_log *logs = gathered->logs.items;
    uint64_t size = wt_cluster_size(launch);
    bool ok = replay;
    for (size_t start = 0, end = 0; ok && start < gathered->logs.count; start = end) {
        uint64_t cluster = wt_cluster_order(launch, logs[start].block) / size;
        while (end < gathered->logs.count && wt_cluster_order(launch, logs[end].block) / size == cluster)
            end++;
        ok = replay_logs(replay, launch, logs + start, end - start, into) != WT_REPLAY_NO_MEMORY;
    }
    wt_replay_free(replay);
    return ok;
}

static bool check_clusters(check_state *check, const wt_launch *launch, wt_error *error)
{
    uint64_t records = 0, clusters = launch->block_count / wt_cluster_size(launch);
    for (size_t strand = 0; strand < launch->strand_count; strand++)
        for (size_t i = 0; i < launch->strands[strand].chunk_count; i++)
            records += check->checking.trace->contents->chunks[launch->strands[strand].chunks[i]].records;
    uint64_t at_once = clusters / (records / RECORDS_AT_ONCE + 1) + 1;
    wt_gathering gathering = {.with_flags = wt_launch_may_fence(check->checking.trace, launch),
                              .is_checked = is_shared};
    bool ok = true;
    for (; ok && gathering.first_cluster < clusters; gathering.first_cluster = gathering.end_cluster) {
        wt_gathered gathered = {0};
        gathering.end_cluster = gathering.first_cluster + WT_MIN(at_once, clusters - gathering.first_cluster);
        ok = wt_gather(&check->checking, launch, &gathering, &gathered, error);
        if (gathered.is_too_large || gathered.lacks_times)
            check->launch.limits |= 1U << (gathered.is_too_large ? TOO_LARGE : NO_TIMES);
        else if (ok && !replay_clusters(launch, &gathered, &check->launch))
            ok = wt_fail_memory(error);
        wt_gathered_free(&gathered);
    }
    return ok;
}

static bool end_launch(void *context, const wt_launch *launch, wt_error *error)
{
    check_state *check = context;
    outcome *all = &check->launch;
    /* What seems a race within a block may be put in order by way of another block of its cluster. */
    bool needs_clusters =
        all->has_remote_accesses || (wt_cluster_size(launch) > 1 && all->races.list.count > 0);
    bool has_holes =
        wt_launch_has_holes(check->checking.trace, launch) || (needs_clusters && wt_launch_is_part(launch));
    if (needs_clusters || has_holes) {
        wt_races_free(&all->races);
        all->limits = has_holes ? 1U << HOLES : 0;
    }
    if (needs_clusters && !has_holes && !check_clusters(check, launch, error)) return false;
    WT_EACH_LANE (met, all->limits)
        wt_count_launch(&check->limited[met], launch);
    bool ok = wt_races_report(&all->races, &check->checking, launch, WT_FINDING_RACE_SHARED, error);
    *all = (outcome){0};
    return ok;
}

static void free_strand(void *context, void *state)
{
    (void)context;
    strand_state *strand = state;
    wt_blocks_free(&strand->blocks, wt_scribe_free);
    wt_scribing_free(&strand->scribing);
    wt_origins_free(&strand->origins);
    forget_windows(strand);
    wt_races_free(&strand->outcome.races);
}

static bool finish(void *state, wt_error *error)
{
    (void)error;
    check_state *check = state;
    for (unsigned i = 0; i < LIMIT_COUNT; i++)
        wt_launches_not_checked(check->checking.findings, &check->limited[i], limits[i].what, limits[i].why);
    return true;
}

static void free_state(void *state)
{
    wt_races_free(&((check_state *)state)->launch.races);
}

const wt_check wt_check_race_shared = {
    .kinds = WT_KIND_BIT(WT_FINDING_RACE_SHARED),
    .state_bytes = sizeof(check_state),
    .visitor = {.strand_bytes = sizeof(strand_state),
                .wants_launch = wants_launch,
                .needs_outline = true,
                .visit = visit,
                .end_strand = end_strand,
                .merge = merge,
                .end_launch = end_launch,
                .free_strand = free_strand},
    .finish = finish,
    .free_state = free_state,
};

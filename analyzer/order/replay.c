#include "analyzer/order/replay.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/order/knowledge.h"

/* A step that orders blocks, and when to take it. */
typedef struct {
    uint64_t time;
    uint32_t block, step;
} turn;

struct wt_replay {
    wt_shadow *shadow;
    wt_minds minds;
    WT_ARRAY(turn) turns;
    WT_ARRAY(uint32_t) next_steps; /* by block */
    wt_map fenced_stores;          /* by address: 1 + the thread */
};

wt_replay *wt_replay_new(void)
{
    wt_replay *replay = calloc(1, sizeof *replay);
    if (!replay) return NULL;
    replay->shadow = wt_shadow_new();
    replay->minds.clocks = wt_clocks_new();
    if (replay->shadow && replay->minds.clocks) return replay;
    wt_replay_free(replay);
    return NULL;
}

void wt_replay_free(wt_replay *replay)
{
    if (!replay) return;
    wt_shadow_free(replay->shadow);
    wt_clocks_free(replay->minds.clocks);
    wt_minds_free(&replay->minds);
    free(replay->turns.items);
    free(replay->next_steps.items);
    wt_map_free(&replay->fenced_stores);
    free(replay);
}

/* A compare-and-swap loop starts from a plain read, and `if (v < *p) atomicMin(p, v)` saves an atomic by one.
 * A stale value does no harm there, unlike before an addition. */
static bool is_peek(const wt_step_log *log, const wt_step *read, const wt_step *atomic)
{
    if (!read || read->origin->use != WT_PLAIN_READ || atomic->origin->site.kind != WT_ATOMIC) return false;
    uint32_t lanes = read->mask & atomic->mask;
    if (!lanes) return false;
    unsigned lane = wt_first_lane(lanes);
    uint64_t distance = wt_step_address(log, read, lane) - wt_step_address(log, atomic, lane);
    if (distance >= atomic->origin->size_bytes) return false;
    const char *text = atomic->origin->instruction ? atomic->origin->instruction->text : "";
    return !strstr(text, ".ADD") && !strstr(text, ".INC") && !strstr(text, ".DEC");
}

static uint64_t thread_number(uint32_t block, const wt_step *step, unsigned lane)
{
    return 1 + ((uint64_t)block * WT_BLOCK_WARPS + step->warp) * WT_WARP_LANES + lane;
}

static bool note_fenced_store(wt_replay *replay, const wt_step_log *log, uint32_t block, const wt_step *step)
{
    WT_EACH_LANE (lane, step->mask)
        if (!wt_map_set(&replay->fenced_stores, wt_step_address(log, step, lane),
                        thread_number(block, step, lane)))
            return false;
    return true;
}

/* Looks through a log for what must be known before its first access is judged. */
static bool prepare(wt_replay *replay, const wt_replaying *replaying, uint32_t block)
{
    const wt_step_log *log = &replaying->logs[block];
    const wt_step *last_access[WT_BLOCK_WARPS] = {0};
    for (const wt_step *step = log->steps.items, *end = step + log->steps.count; step < end; step++) {
        if (step->action == WT_STEP_OBSERVE && !wt_minds_expect_observer(&replay->minds, block, step))
            return false;
        if (step->action != WT_STEP_ACCESS) continue;
        const wt_step *last = last_access[step->warp];
        last_access[step->warp] = step;
        if (!wt_use_writes(step->origin->use)) continue;
        if (is_peek(log, last, step) && !wt_races_note_habit(replaying->races, last->origin, WT_HABIT_PEEKS))
            return false;
        if (!wt_shadow_expect_write(replay->shadow, log, step)) return false;
        if (step->origin->may_signal && !note_fenced_store(replay, log, block, step)) return false;
    }
    return true;
}

/* Whether a thread reads a word that another stored just after a fence: the mark of a flag. */
static bool reads_flags(const wt_replay *replay, const wt_replaying *replaying)
{
    for (uint32_t block = 0; replay->fenced_stores.count && block < replaying->log_count; block++) {
        const wt_step_log *log = &replaying->logs[block];
        for (const wt_step *step = log->steps.items, *end = step + log->steps.count; step < end; step++) {
            if (step->action != WT_STEP_ACCESS || step->origin->site.kind == WT_STORE) continue;
            WT_EACH_LANE (lane, step->mask) {
                uint64_t writer = wt_map_get(&replay->fenced_stores, wt_step_address(log, step, lane));
                if (writer && writer != thread_number(block, step, lane)) return true;
            }
        }
    }
    return false;
}

static bool take_access(wt_replay *replay, uint32_t block, const wt_step *step)
{
    unsigned count;
    const wt_lane_group *groups = wt_minds_groups(&replay->minds, block, step->warp, &count);
    for (unsigned i = 0; i < count; i++) {
        wt_visit visit = {step, block, step->mask & groups[i].lanes, &groups[i].knowledge,
                          replay->minds.met_at.items[block]};
        if (visit.lanes && !wt_shadow_access(replay->shadow, &visit)) return false;
    }
    return true;
}

/* Takes a block's steps below `end`, and those without a time that follow them. */
static bool advance(wt_replay *replay, const wt_replaying *replaying, uint32_t block, size_t end)
{
    const wt_step_log *log = &replaying->logs[block];
    for (uint32_t *next = &replay->next_steps.items[block]; *next < log->steps.count; ++*next) {
        const wt_step *step = &log->steps.items[*next];
        if ((*next >= end && step->time_ns) || wt_clocks_exhausted(replay->minds.clocks)) break;
        if (!(step->action == WT_STEP_ACCESS ? take_access(replay, block, step)
                                             : wt_minds_take(&replay->minds, block, step)))
            return false;
    }
    return true;
}

static int compare_turns(const void *left, const void *right)
{
    const turn *a = left, *b = right;
    if (a->time != b->time) return WT_COMPARE(a->time, b->time);
    return a->block != b->block ? WT_COMPARE(a->block, b->block) : WT_COMPARE(a->step, b->step);
}

/* A record takes its place in its block's order before it is stamped, so no step is later than those after
 * it. At one time, those that tell come before those that learn. */
static bool order_turns(wt_replay *replay, const wt_replaying *replaying)
{
    replay->turns.count = 0;
    for (uint32_t block = 0; block < replaying->log_count; block++) {
        const wt_step_log *log = &replaying->logs[block];
        uint64_t time = UINT64_MAX;
        for (uint32_t i = (uint32_t)log->steps.count; i-- > 0;) {
            const wt_step *step = &log->steps.items[i];
            if (!step->time_ns) continue;
            bool learns = step->action == WT_STEP_OBSERVE || step->action == WT_STEP_WAIT;
            time = WT_MIN(time, 2 * step->time_ns + learns);
            if (!wt_array_push(&replay->turns, (turn){time, block, i})) return false;
        }
    }
    if (replay->turns.count) qsort(replay->turns.items, replay->turns.count, sizeof(turn), compare_turns);
    return true;
}

static bool play(wt_replay *replay, const wt_replaying *replaying)
{
    if (!order_turns(replay, replaying) || !wt_array_reserve(&replay->next_steps, replaying->log_count))
        return false;
    for (uint32_t block = 0; block < replaying->log_count; block++) {
        replay->next_steps.items[block] = 0;
        if (!advance(replay, replaying, block, 0)) return false;
    }
    for (size_t i = 0; i < replay->turns.count; i++)
        if (!advance(replay, replaying, replay->turns.items[i].block, replay->turns.items[i].step + 1))
            return false;
    return true;
}

static wt_replay_result run(wt_replay *replay, const wt_replaying *replaying, unsigned block_warps)
{
    wt_shadow_reset(replay->shadow, replaying, replay->minds.clocks);
    wt_map_clear(&replay->fenced_stores);
    if (!wt_minds_reset(&replay->minds, replaying, block_warps)) return WT_REPLAY_NO_MEMORY;
    for (uint32_t block = 0; block < replaying->log_count; block++)
        if (!prepare(replay, replaying, block)) return WT_REPLAY_NO_MEMORY;
    if (!play(replay, replaying)) return WT_REPLAY_NO_MEMORY;
    return wt_clocks_exhausted(replay->minds.clocks) ? WT_REPLAY_TOO_LARGE : WT_REPLAY_DONE;
}

wt_replay_result wt_replay_run(wt_replay *replay, const wt_replaying *replaying, unsigned block_warps)
{
    wt_races found = {0};
    wt_replaying trial = *replaying;
    trial.races = &found;
    wt_replay_result result = run(replay, &trial, block_warps);
    if (result == WT_REPLAY_DONE && !found.list.count && !wt_shadow_used_values(replay->shadow))
        result = WT_REPLAY_CLEAN;
    if (found.list.count && result != WT_REPLAY_NO_MEMORY && reads_flags(replay, replaying))
        result = WT_REPLAY_SHARED_FLAGS;
    else if (!wt_races_merge(replaying->races, &found))
        result = WT_REPLAY_NO_MEMORY;
    wt_races_free(&found);
    return result;
}

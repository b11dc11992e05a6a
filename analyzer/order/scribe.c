#include <stdlib.h>
#include <string.h>

#include "analyzer/order/blocks.h"
#include "analyzer/order/scribe_parts.h"

/* The strong reads that a warp's lanes have begun. */
struct wt_warp_reads {
    const wt_origin *origin;
    uint64_t addresses[WT_WARP_LANES];
};

bool wt_scribing_start(wt_scribing *scribing, const wt_trace *trace, const wt_launch *launch)
{
    scribing->launch = launch;
    return !(launch->code_flags & WT_ONLY_ARRIVES) ||
           wt_find_unseen_arrivals(scribing, &trace->contents->code[launch->function->id]);
}

void wt_scribing_free(wt_scribing *scribing)
{
    free(scribing->arrivals.items);
    wt_step_log_free(&scribing->spare);
}

bool wt_launch_may_fence(const wt_trace *trace, const wt_launch *launch)
{
    const wt_code *code = &trace->contents->code[launch->function->id];
    for (size_t i = 0; i < code->instruction_count; i++) {
        const wt_instruction *instruction = &code->instructions[i];
        if (instruction->fence_before) return true;
        if (strstr(instruction->text, "CALL.ABS")) return true;
    }
    return !launch->has_code;
}

void wt_scribe_start(wt_scribe *scribe, wt_scribing *scribing, uint64_t block)
{
    if (scribe->scribing) return;
    scribe->scribing = scribing;
    scribe->log.block = block;
    scribe->order = wt_cluster_order(scribing->launch, block);
    scribe->cluster = scribe->order / wt_cluster_size(scribing->launch);
    scribe->rank = scribe->order % wt_cluster_size(scribing->launch);
}

void wt_scribe_free(void *state)
{
    wt_scribe *scribe = state;
    wt_step_log_free(&scribe->log);
    for (unsigned i = 0; i < WT_NAMED_BARRIERS; i++)
        free(scribe->barriers[i]);
    for (unsigned warp = 0; warp < WT_BLOCK_WARPS; warp++) {
        free(scribe->warps[warp].reads);
        free(scribe->warps[warp].copies);
    }
}

bool wt_scribe_note(wt_scribe *scribe, wt_step step)
{
    if (step.agent < WT_COPY_AGENTS) {
        step.agent = step.warp;
        step.tick = scribe->tick;
    }
    step.list = step.values = WT_NONE;
    return wt_array_push(&scribe->log.steps, step);
}

bool wt_scribe_note_timed(wt_scribe *scribe, wt_step step, const wt_event *event)
{
    if (wt_cluster_size(scribe->scribing->launch) > 1) {
        step.time_ns = event->time_ns;
        scribe->scribing->lacks_times |= !event->time_ns;
    }
    return wt_scribe_note(scribe, step);
}

wt_step *wt_scribe_access(wt_scribe *scribe, const wt_batch *batch, const wt_event *event,
                          const wt_origin *origin, uint64_t shift)
{
    wt_step *step = wt_step_log_add_event(&scribe->log, batch, event, origin, shift);
    if (!step) return NULL;
    step->agent = event->warp;
    step->tick = scribe->tick++;
    step->last_load = scribe->warps[event->warp].last_load;
    return step;
}

bool wt_scribe_flush(wt_scribe *scribe)
{
    bool ok = scribe->scribing->check_window(scribe->scribing->context, &scribe->log);
    wt_step_log_clear(&scribe->log);
    scribe->tick = 0;
    scribe->has_copies = false;
    for (unsigned warp = 0; warp < scribe->scribing->launch->block_warps; warp++)
        scribe->warps[warp].guessed_arrival = 0;
    return ok;
}

bool wt_scribe_meet(wt_scribe *scribe)
{
    wt_step_log *log = &scribe->log, *next = &scribe->scribing->spare;
    if (!scribe->scribing->check_window) {
        bool is_needless =
            !log->steps.count || log->steps.items[log->steps.count - 1].action == WT_STEP_JOIN_BLOCK;
        return is_needless || wt_scribe_note(scribe, (wt_step){.action = WT_STEP_JOIN_BLOCK});
    }
    wt_step_log_clear(next);
    if ((scribe->has_copies && !wt_scribe_carry_copies(scribe, next)) || !wt_scribe_flush(scribe))
        return false;
    if (!next->steps.count) return true;
    wt_step_log emptied = *log;
    next->block = log->block;
    *log = *next;
    *next = emptied;
    scribe->has_copies = true;
    return true;
}

static bool join_lanes(wt_scribe *scribe, unsigned warp, uint32_t lanes)
{
    return scribe->scribing->is_global ||
           wt_scribe_note(scribe,
                          (wt_step){.action = WT_STEP_JOIN_LANES, .warp = (uint8_t)warp, .mask = lanes});
}

static bool end_syncwarp(wt_scribe *scribe, unsigned warp)
{
    wt_scribe_warp *state = &scribe->warps[warp];
    uint32_t lanes = state->syncwarp_lanes;
    state->at_syncwarp = state->syncwarp_lanes = 0;
    return join_lanes(scribe, warp, lanes);
}

/* Lanes may come to a __syncwarp apart, and the last of them ends it. */
static bool syncwarp(wt_scribe *scribe, const wt_event *event)
{
    wt_scribe_warp *state = &scribe->warps[event->warp];
    uint32_t named = (uint32_t)event->operand | event->mask;
    uint32_t awaited = named & wt_launch_lanes(scribe->scribing->launch, event->warp) & ~state->exited;
    if (!(awaited & ~event->mask)) return join_lanes(scribe, event->warp, named);
    state->at_syncwarp |= event->mask;
    state->syncwarp_lanes |= named;
    return state->syncwarp_lanes & awaited & ~state->at_syncwarp || end_syncwarp(scribe, event->warp);
}

/* Shared accesses of one block are in order without a time. */
static uint64_t time_of(wt_scribe *scribe, const wt_event *event, const wt_origin *origin)
{
    if (scribe->scribing->check_window) return 0;
    if (origin->site.space == WT_GLOBAL) scribe->scribing->lacks_times |= !event->time_ns;
    return event->time_ns;
}

/* A read is recorded before it runs, so it has seen whatever was published until its lanes' next event. */
static bool end_reads(wt_scribe *scribe, const wt_event *event)
{
    wt_scribe_warp *state = &scribe->warps[event->warp];
    wt_step_log *log = &scribe->log;
    wt_step step = {.action = WT_STEP_OBSERVE,
                    .origin = state->reads->origin,
                    .warp = event->warp,
                    .mask = state->observing & event->mask,
                    .time_ns = time_of(scribe, event, state->reads->origin)};
    state->observing &= ~event->mask;
    if (!wt_scribe_note(scribe, step) || !wt_array_reserve(&log->addresses, WT_WARP_LANES)) return false;
    log->steps.items[log->steps.count - 1].list = (uint32_t)log->addresses.count;
    WT_EACH_LANE (lane, step.mask)
        log->addresses.items[log->addresses.count++] = state->reads->addresses[lane];
    return true;
}

static bool begin_read(wt_scribe *scribe, const wt_batch *batch, const wt_event *event,
                       const wt_origin *origin, uint64_t shift)
{
    wt_scribe_warp *state = &scribe->warps[event->warp];
    if (!state->reads && !(state->reads = calloc(1, sizeof *state->reads))) return false;
    if (!state->observing || origin->is_wide) state->reads->origin = origin;
    state->observing |= event->mask;
    WT_EACH_LANE (lane, event->mask)
        state->reads->addresses[lane] = wt_lane_address(batch, event, lane) + shift;
    return true;
}

static bool use_flag(wt_scribe *scribe, const wt_batch *batch, const wt_event *event, const wt_origin *origin,
                     uint64_t shift)
{
    if (origin->use == WT_STRONG_WRITE) {
        wt_step *step = wt_scribe_access(scribe, batch, event, origin, shift);
        if (!step) return false;
        step->action = WT_STEP_PUBLISH;
        step->time_ns = time_of(scribe, event, origin);
    }
    return !origin->observes || begin_read(scribe, batch, event, origin, shift);
}

/* The same for two warps only if they read the same memory. */
static uint32_t hash_of_load(const wt_scribe *scribe, const wt_batch *batch, const wt_event *event,
                             const wt_origin *origin)
{
    if (origin->site.kind != WT_LOAD || origin->site.space == WT_LOCAL) return 0;
    uint64_t owner = origin->site.space == WT_GLOBAL ? 0 : scribe->order << 32;
    uint64_t first = wt_lane_address(batch, event, wt_first_lane(event->mask));
    uint64_t last = wt_lane_address(batch, event, WT_WARP_LANES - 1 - (unsigned)__builtin_clz(event->mask));
    return (uint32_t)wt_hash_mix(origin->key + owner + event->mask, first + (last << 24));
}

static bool access(wt_scribe *scribe, const wt_batch *batch, const wt_event *event, const wt_origin *origin,
                   bool is_checked)
{
    const wt_site *site = &origin->site;
    if (site->kind != WT_STORE)
        scribe->warps[event->warp].last_load = hash_of_load(scribe, batch, event, origin);
    if (!origin->size_bytes || site->space == WT_LOCAL || site->space == WT_CONSTANT) return true;
    uint64_t shift = site->space == WT_SHARED ? scribe->rank << WT_CLUSTER_RANK_SHIFT : 0;
    if (is_checked && site->space != WT_GLOBAL && site->flags & (WT_ASYNC | WT_BULK))
        return wt_scribe_copy(scribe, batch, event, origin, shift);
    if (is_checked) {
        /* The whole warp takes part in a matrix access, whichever lane names a row. */
        bool converges = site->flags & WT_MATRIX;
        if (converges && !join_lanes(scribe, event->warp, UINT32_MAX)) return false;
        if (!wt_scribe_access(scribe, batch, event, origin, shift)) return false;
        if (converges && !join_lanes(scribe, event->warp, UINT32_MAX)) return false;
    }
    return !scribe->scribing->with_flags || !wt_use_is_strong(origin->use) || site->flags & WT_BULK ||
           use_flag(scribe, batch, event, origin, shift);
}

static bool fence(wt_scribe *scribe, const wt_event *event, const wt_origin *origin)
{
    wt_scribe_warp *state = &scribe->warps[event->warp];
    uint8_t scope = WT_MAX(origin->fence_before, state->fence_due & event->mask ? state->fence_scope : 0);
    state->fence_due &= ~event->mask;
    if (origin->fence_after) {
        state->fence_scope = WT_MAX(origin->fence_after, state->fence_due ? state->fence_scope : 0);
        state->fence_due |= event->mask;
    }
    wt_step step = {.action = WT_STEP_FENCE, .warp = event->warp, .mask = event->mask, .address = scope};
    return !scope || wt_scribe_note(scribe, step);
}

/* Its phases are not recorded, so a wait is taken to have seen every arrival before it. */
static bool mbarrier(wt_scribe *scribe, const wt_batch *batch, const wt_event *event)
{
    uint64_t action = event->operand >> 32;
    if (action == WT_MBARRIER_INIT || action == WT_MBARRIER_INVALIDATE || action == WT_MBARRIER_WAIT_FAILED)
        return true;
    for (uint32_t left = event->mask; left;) {
        uint64_t address = wt_lane_address(batch, event, wt_first_lane(left));
        wt_event same = *event;
        same.mask = 0;
        WT_EACH_LANE (lane, left)
            same.mask |= (uint32_t)(wt_lane_address(batch, event, lane) == address) << lane;
        left &= ~same.mask;
        wt_step step = {.action = action == WT_MBARRIER_WAITED ? WT_STEP_WAIT : WT_STEP_SIGNAL,
                        .warp = event->warp,
                        .mask = same.mask,
                        .address = wt_mbarrier_name(scribe, address)};
        if (!wt_scribe_note_timed(scribe, step, event)) return false;
        if (action == WT_MBARRIER_ASYNC_ARRIVE && !wt_scribe_arrive_after_copies(scribe, &same, step.address))
            return false;
    }
    return true;
}

/* No thread can be two cluster barriers ahead of another, so two objects take turns. */
static bool cluster_barrier(wt_scribe *scribe, const wt_event *event, wt_action action)
{
    uint32_t *phase = &scribe->warps[event->warp].cluster_phase;
    wt_step step = {.action = (uint8_t)action,
                    .warp = event->warp,
                    .mask = event->mask,
                    .address = wt_object_name(WT_OBJECT_CLUSTER, scribe->cluster, !!(*phase & event->mask))};
    if (action == WT_STEP_WAIT) *phase ^= event->mask;
    /* An exit counts as an arrival, but has no time. */
    return event->time_ns || action == WT_STEP_WAIT ? wt_scribe_note_timed(scribe, step, event)
                                                    : wt_scribe_note(scribe, step);
}

static bool leave(wt_scribe *scribe, const wt_event *event)
{
    scribe->warps[event->warp].exited |= event->mask;
    return !(scribe->scribing->launch->kinds & 1U << WT_CLUSTER_RELEASE) ||
           cluster_barrier(scribe, event, WT_STEP_SIGNAL);
}

/* Ends whatever the event's lanes were in the middle of. */
static bool go_on(wt_scribe *scribe, const wt_event *event, const wt_origin *origin)
{
    const wt_scribe_warp *state = &scribe->warps[event->warp];
    if (state->at_syncwarp & event->mask && !end_syncwarp(scribe, event->warp)) return false;
    if (state->observing & event->mask && !end_reads(scribe, event)) return false;
    if ((state->at_barrier & event->mask || scribe->scribing->arrivals.count) &&
        !wt_scribe_pass_barriers(scribe, event, origin))
        return false;
    return !scribe->scribing->with_flags || fence(scribe, event, origin);
}

bool wt_scribe_follow(wt_scribe *scribe, const wt_batch *batch, const wt_event *event,
                      const wt_origin *origin, bool is_checked)
{
    if (!go_on(scribe, event, origin)) return false;
    if (origin->site.flags & WT_WITHHELD) return leave(scribe, event);
    switch (origin->site.kind) {
    case WT_LOAD:
    case WT_STORE:
    case WT_ATOMIC:
        if (origin->size_bytes > WT_MAX_VALUE_BYTES) {
            /* A bulk copy is made once, whatever the mask says. */
            wt_event once = *event;
            once.mask &= -once.mask;
            return access(scribe, batch, &once, origin, is_checked);
        }
        return access(scribe, batch, event, origin, is_checked);
    case WT_EXIT:
        return leave(scribe, event);
    case WT_BARRIER:
        return wt_scribe_arrive(scribe, event);
    case WT_SYNCWARP:
        return syncwarp(scribe, event);
    case WT_MBARRIER:
        return mbarrier(scribe, batch, event);
    case WT_CLUSTER_ARRIVE:
        return cluster_barrier(scribe, event, WT_STEP_SIGNAL);
    case WT_CLUSTER_RELEASE:
        return cluster_barrier(scribe, event, WT_STEP_WAIT);
    case WT_ASYNC_COMMIT:
        return wt_scribe_commit(scribe, event);
    case WT_ASYNC_WAIT:
        return wt_scribe_await_copies(scribe, event);
    default:
        return true;
    }
}

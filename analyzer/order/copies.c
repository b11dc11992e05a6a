/* Asynchronous copies to and from shared memory. Each belongs to an agent that runs beside the threads, so
 * even the lane that started it must wait to learn of it. */
#include <stdlib.h>

#include "analyzer/order/scribe_parts.h"

enum { REMEMBERED_COMMITS = 64, MBARRIER_BUCKETS = 256, OFFSET_MASK = (1 << WT_CLUSTER_RANK_SHIFT) - 1 };

struct wt_warp_copies {
    uint32_t started;
    uint32_t done_before[WT_WARP_LANES], bulk_done_before;
    uint32_t bulk_lanes; /* with bulk reads under way */
    uint32_t commit_count;
    struct {
        uint32_t lanes, before;
    } commits[REMEMBERED_COMMITS];
};

static bool note_landing(wt_scribe *scribe, const wt_step *copy, const wt_event *event)
{
    wt_step step = {.action = WT_STEP_SIGNAL,
                    .warp = copy->warp,
                    .mask = copy->mask,
                    .address = wt_mbarrier_name(scribe, copy->agent - WT_MBARRIER_AGENTS)};
    wt_step landing = step;
    landing.action = WT_STEP_WILL_COPY;
    landing.agent = copy->agent;
    landing.tick = copy->tick + 1;
    return wt_scribe_note_timed(scribe, step, event) && wt_scribe_note(scribe, landing);
}

static bool copy_to_mbarrier(wt_scribe *scribe, const wt_batch *batch, const wt_event *event,
                             const wt_origin *origin, uint64_t shift, uint32_t mbarrier)
{
    wt_step *step = wt_scribe_access(scribe, batch, event, origin, shift);
    if (!step) return false;
    step->agent = WT_MBARRIER_AGENTS + (mbarrier & INT32_MAX);
    step->tick = ++scribe->bulk_copies;
    return note_landing(scribe, step, event);
}

/* A multicast lands at the same offsets in each of its targets. */
static bool multicast(wt_scribe *scribe, const wt_batch *batch, const wt_event *event,
                      const wt_origin *origin)
{
    uint64_t named = wt_lane_address(batch, event, wt_first_lane(event->mask)) & ~(uint64_t)OFFSET_MASK;
    WT_EACH_LANE (rank, (uint16_t)(event->operand >> 32)) {
        uint32_t base = rank << WT_CLUSTER_RANK_SHIFT;
        if (!copy_to_mbarrier(scribe, batch, event, origin, base - named,
                              base | (event->operand & OFFSET_MASK)))
            return false;
    }
    return true;
}

bool wt_scribe_copy(wt_scribe *scribe, const wt_batch *batch, const wt_event *event, const wt_origin *origin,
                    uint64_t shift)
{
    bool is_bulk = origin->site.flags & WT_BULK;
    scribe->has_copies = true;
    if (is_bulk && event->operand >> 32) return multicast(scribe, batch, event, origin);
    if (is_bulk && event->operand)
        return copy_to_mbarrier(scribe, batch, event, origin, shift, (uint32_t)event->operand);
    wt_step *step = wt_scribe_access(scribe, batch, event, origin, shift);
    if (!step || (is_bulk && origin->site.kind != WT_LOAD)) return step != NULL;

    struct wt_warp_copies **copies = &scribe->warps[event->warp].copies;
    if (!*copies && !(*copies = calloc(1, sizeof **copies))) return false;
    step->agent = event->warp + (is_bulk ? WT_BULK_READ_AGENTS : WT_COPY_AGENTS);
    step->tick = ++(*copies)->started;
    if (is_bulk) (*copies)->bulk_lanes |= event->mask;
    return true;
}

bool wt_scribe_commit(wt_scribe *scribe, const wt_event *event)
{
    struct wt_warp_copies *copies = scribe->warps[event->warp].copies;
    if (!copies) return true;
    unsigned slot = copies->commit_count++ % REMEMBERED_COMMITS;
    copies->commits[slot].lanes = event->mask;
    copies->commits[slot].before = copies->started + 1;
    return true;
}

static bool finish_copies(wt_scribe *scribe, wt_step step)
{
    struct wt_warp_copies *copies = scribe->warps[step.warp].copies;
    step.agent = WT_COPY_AGENTS + step.warp;
    WT_EACH_LANE (lane, step.mask)
        copies->done_before[lane] = WT_MAX(copies->done_before[lane], step.tick);
    return !step.mask || wt_scribe_note(scribe, step);
}

/* The commits of bulk copies are not recorded, so any wait is taken to end them all. */
static bool finish_bulk_reads(wt_scribe *scribe, wt_step step)
{
    struct wt_warp_copies *copies = scribe->warps[step.warp].copies;
    if (!(copies->bulk_lanes & step.mask)) return true;
    copies->bulk_lanes &= ~step.mask;
    copies->bulk_done_before = step.tick;
    step.agent = WT_BULK_READ_AGENTS + step.warp;
    return wt_scribe_note(scribe, step);
}

bool wt_scribe_await_copies(wt_scribe *scribe, const wt_event *event)
{
    const struct wt_warp_copies *copies = scribe->warps[event->warp].copies;
    if (!copies) return true;
    wt_step step = {
        .action = WT_STEP_COPIED, .warp = event->warp, .mask = event->mask, .tick = copies->started + 1};
    if (!finish_bulk_reads(scribe, step)) return false;
    if (event->operand == 0) return finish_copies(scribe, step);

    uint8_t newer_groups[WT_WARP_LANES] = {0};
    uint32_t left = event->mask, remembered = WT_MIN(copies->commit_count, REMEMBERED_COMMITS);
    for (uint32_t age = 1; age <= remembered && left; age++) {
        unsigned slot = (copies->commit_count - age) % REMEMBERED_COMMITS;
        step.tick = copies->commits[slot].before;
        step.mask = age == REMEMBERED_COMMITS ? left : 0;
        WT_EACH_LANE (lane, left & copies->commits[slot].lanes)
            step.mask |= (uint32_t)(newer_groups[lane]++ == event->operand) << lane;
        left &= ~step.mask;
        if (!finish_copies(scribe, step)) return false;
    }
    return true;
}

bool wt_scribe_arrive_after_copies(wt_scribe *scribe, const wt_event *event, uint64_t object)
{
    const struct wt_warp_copies *copies = scribe->warps[event->warp].copies;
    return !copies || finish_copies(scribe, (wt_step){.action = WT_STEP_WILL_COPY,
                                                      .warp = event->warp,
                                                      .mask = event->mask,
                                                      .address = object,
                                                      .tick = copies->started + 1});
}

static uint32_t lanes_still_copying(const wt_scribe *scribe, const wt_step *step)
{
    const struct wt_warp_copies *copies = scribe->warps[step->warp].copies;
    if (step->agent >= WT_BULK_READ_AGENTS) return step->tick < copies->bulk_done_before ? 0 : step->mask;
    uint32_t lanes = 0;
    WT_EACH_LANE (lane, step->mask)
        lanes |= (uint32_t)(step->tick >= copies->done_before[lane]) << lane;
    return lanes;
}

bool wt_scribe_carry_copies(const wt_scribe *scribe, wt_step_log *next)
{
    const wt_step_log *log = &scribe->log;
    uint32_t last_wait[MBARRIER_BUCKETS] = {0};
    for (uint32_t i = 0; i < log->steps.count; i++)
        if (log->steps.items[i].action == WT_STEP_WAIT)
            last_wait[log->steps.items[i].address % MBARRIER_BUCKETS] = i;
    for (uint32_t i = 0; i < log->steps.count; i++) {
        const wt_step *step = &log->steps.items[i];
        uint32_t lanes = 0;
        if (step->agent >= WT_MBARRIER_AGENTS) {
            uint64_t object = wt_mbarrier_name(scribe, step->agent - WT_MBARRIER_AGENTS);
            lanes = last_wait[object % MBARRIER_BUCKETS] > i ? 0 : step->mask;
        } else if (step->agent >= WT_COPY_AGENTS && step->action == WT_STEP_ACCESS) {
            lanes = lanes_still_copying(scribe, step);
        }
        if (lanes && !wt_step_log_add_copy(next, log, step, lanes)) return false;
    }
    return true;
}

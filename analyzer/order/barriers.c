/* Block barriers, named and counted ones too. A release has no event: it shows when a waiting lane goes on.
 * Nor has `bar.arrive`: the code shows between which events of a warp one may lie. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/order/scribe_parts.h"
#include "base/text.h"

enum { EVERY_BARRIER = (1 << WT_NAMED_BARRIERS) - 1 };

/* "BAR.ARV 0x1, 0x40" names its barrier; with a register there it may be any. */
static uint32_t barriers_named(const char *text)
{
    const char *opcode = strstr(text, "BAR"), *operands = opcode ? strchr(opcode, ' ') : NULL;
    if (!operands || !wt_starts_with(operands, " 0x")) return EVERY_BARRIER;
    return 1U << strtoul(operands, NULL, 0) % WT_NAMED_BARRIERS;
}

bool wt_find_unseen_arrivals(wt_scribing *scribing, const wt_code *code)
{
    uint32_t after_jump = 0;
    for (size_t i = 0; i < code->instruction_count; i++) {
        const wt_instruction *instruction = &code->instructions[i];
        const char *text = instruction->text;
        bool is_call = strstr(text, "CALL");
        if (is_call || strstr(text, "BR") || strstr(text, "JM") || strstr(text, "RET"))
            after_jump = instruction->offset + 1;
        if (!(instruction->flags & WT_ONLY_ARRIVES) && !is_call) continue;
        wt_unseen_arrival arrival = {instruction->offset, barriers_named(text), after_jump};
        if (*text == '@' || arrival.barriers == EVERY_BARRIER) arrival.sure_from = UINT32_MAX;
        if (!wt_array_push(&scribing->arrivals, arrival)) return false;
    }
    return true;
}

/* A bit for each barrier. */
typedef struct {
    uint32_t possible, sure;
} arrivals;

static arrivals arrivals_between(const wt_scribing *scribing, const wt_site *from, const wt_site *to)
{
    uint32_t kernel = scribing->launch->function->id;
    if (from->function != kernel || to->function != kernel || to->kind == WT_EXIT)
        return (arrivals){EVERY_BARRIER, 0};
    arrivals found = {0};
    for (size_t i = 0; i < scribing->arrivals.count; i++) {
        const wt_unseen_arrival *it = &scribing->arrivals.items[i];
        if (!wt_may_lie_between(from->offset, it->offset, to->offset)) continue;
        found.possible |= it->barriers;
        if (it->sure_from <= from->offset && from->offset <= it->offset) found.sure |= it->barriers;
    }
    return found;
}

static wt_step warp_step(wt_action action, unsigned warp, uint64_t address)
{
    return (wt_step){
        .action = (uint8_t)action, .warp = (uint8_t)warp, .mask = UINT32_MAX, .address = address};
}

/* NULL if memory ran out. */
static wt_open_barrier *barrier_of(wt_scribe *scribe, uint64_t number)
{
    wt_open_barrier **slot = &scribe->barriers[number % WT_NAMED_BARRIERS];
    if (!*slot) *slot = calloc(1, sizeof **slot);
    return *slot;
}

static uint64_t early_arrivals(const wt_scribe *scribe, unsigned number, uint64_t round)
{
    return wt_object_name(WT_OBJECT_EARLY_ARRIVALS, scribe->order, round * WT_NAMED_BARRIERS + number);
}

/* Whether the warp's next arrival is for a later round than the open one. */
static bool is_ahead(const wt_open_barrier *barrier, unsigned warp)
{
    return barrier && !barrier->is_irregular && barrier->sure_arrivals[warp] > barrier->rounds;
}

/* Each warp may have arrived since its latest event; its next one tells. */
static bool guess_arrivals(wt_scribe *scribe, unsigned number, uint32_t barriers)
{
    for (unsigned warp = 0; scribe->scribing->arrivals.count && warp < scribe->scribing->launch->block_warps;
         warp++) {
        uint32_t excluded = (uint32_t)is_ahead(scribe->barriers[number], warp) << number;
        uint32_t *latest = &scribe->warps[warp].guessed_arrival;
        if (!(barriers & ~excluded) ||
            !(wt_launch_lanes(scribe->scribing->launch, warp) & ~scribe->warps[warp].exited))
            continue;
        if (!wt_scribe_note(scribe, warp_step(WT_STEP_MAY_ARRIVE, warp, barriers & ~excluded))) return false;
        scribe->log.steps.items[scribe->log.steps.count - 1].list = *latest;
        *latest = (uint32_t)scribe->log.steps.count;
    }
    return true;
}

static bool note_waiters(wt_scribe *scribe, const wt_open_barrier *barrier, wt_action action,
                         uint64_t address)
{
    for (unsigned warp = 0; warp < scribe->scribing->launch->block_warps; warp++) {
        wt_step step = warp_step(action, warp, address);
        step.mask = barrier->waiting[warp];
        if (step.mask && !wt_scribe_note(scribe, step)) return false;
    }
    return true;
}

static bool await_unseen_arrivals(wt_scribe *scribe, unsigned number)
{
    wt_open_barrier *barrier = scribe->barriers[number];
    /* Warps that seem to wait at other barriers may have left them, and passed on what they learnt there. */
    uint32_t barriers = 0;
    for (unsigned other = 0; other < WT_NAMED_BARRIERS; other++)
        if (scribe->barriers[other] && scribe->barriers[other]->arrived) barriers |= 1U << other;
    uint32_t last_round =
        barrier->is_irregular ? barrier->most_arrivals : WT_MIN(barrier->most_arrivals, barrier->rounds + 1);
    for (uint32_t round = barrier->rounds + 1; round <= last_round; round++)
        if (!note_waiters(scribe, barrier, WT_STEP_WAIT, early_arrivals(scribe, number, round))) return false;
    return guess_arrivals(scribe, number, barriers) &&
           note_waiters(scribe, barrier, WT_STEP_WAIT_BLIND, barriers);
}

static bool release_some(wt_scribe *scribe, unsigned number, uint32_t waiters)
{
    const wt_open_barrier *barrier = scribe->barriers[number];
    uint64_t object = wt_object_name(WT_OBJECT_BARRIER, scribe->order, scribe->rounds++);
    bool lacks_arrivals = !barrier->expected || wt_lane_count(waiters) * WT_WARP_LANES < barrier->expected;
    return (!lacks_arrivals || await_unseen_arrivals(scribe, number)) &&
           note_waiters(scribe, barrier, WT_STEP_SIGNAL, object) &&
           note_waiters(scribe, barrier, WT_STEP_WAIT, object);
}

static bool release(wt_scribe *scribe, unsigned number)
{
    const wt_launch *launch = scribe->scribing->launch;
    wt_open_barrier *barrier = scribe->barriers[number];
    uint32_t absent = 0, waiters = 0;
    for (unsigned warp = 0; warp < launch->block_warps; warp++) {
        absent |= wt_launch_lanes(launch, warp) & ~scribe->warps[warp].exited & ~barrier->waiting[warp];
        waiters |= (uint32_t)(barrier->waiting[warp] != 0) << warp;
        scribe->warps[warp].at_barrier &= ~barrier->waiting[warp];
    }
    if (!barrier->rounds) barrier->first_waiters = waiters;
    barrier->is_irregular |= waiters != barrier->first_waiters;
    bool is_whole = !absent || (!barrier->expected && !scribe->scribing->arrivals.count);
    bool ok = is_whole ? wt_scribe_meet(scribe) : release_some(scribe, number, waiters);
    memset(barrier->waiting, 0, sizeof barrier->waiting);
    barrier->arrived = 0;
    barrier->rounds++;
    return ok;
}

bool wt_scribe_arrive(wt_scribe *scribe, const wt_event *event)
{
    wt_open_barrier *barrier = barrier_of(scribe, event->operand);
    if (!barrier) return false;
    barrier->waiting[event->warp] |= event->mask;
    barrier->arrived += wt_lane_count(event->mask);
    barrier->expected = (uint32_t)(event->operand >> 32);
    scribe->warps[event->warp].at_barrier |= event->mask;
    return !barrier->expected || barrier->arrived < barrier->expected ||
           release(scribe, event->operand % WT_NAMED_BARRIERS);
}

static bool note_unseen_arrivals(wt_scribe *scribe, unsigned warp, arrivals made)
{
    WT_EACH_LANE (number, made.possible) {
        wt_open_barrier *barrier =
            made.sure >> number & 1 ? barrier_of(scribe, number) : scribe->barriers[number];
        if (is_ahead(barrier, warp)) {
            uint32_t round = barrier->sure_arrivals[warp] + 1;
            barrier->most_arrivals = WT_MAX(barrier->most_arrivals, round);
            made.possible &= ~(1U << number);
            if (!wt_scribe_note(scribe,
                                warp_step(WT_STEP_SIGNAL, warp, early_arrivals(scribe, number, round))))
                return false;
        }
        if (!(made.sure >> number & 1)) continue;
        if (!barrier) return false;
        barrier->sure_arrivals[warp]++;
    }
    return !made.possible || wt_scribe_note(scribe, warp_step(WT_STEP_MAY_ARRIVE, warp, made.possible));
}

bool wt_scribe_pass_barriers(wt_scribe *scribe, const wt_event *event, const wt_origin *origin)
{
    wt_scribe_warp *state = &scribe->warps[event->warp];
    for (unsigned number = 0; number < WT_NAMED_BARRIERS && state->at_barrier & event->mask; number++) {
        const wt_open_barrier *barrier = scribe->barriers[number];
        if (barrier && barrier->waiting[event->warp] & event->mask && !release(scribe, number)) return false;
    }
    if (!scribe->scribing->arrivals.count) return true;
    arrivals made =
        state->last ? arrivals_between(scribe->scribing, &state->last->site, &origin->site) : (arrivals){0};
    /* The events of diverged lanes don't follow each other in the code. */
    if (state->last_lanes != event->mask ||
        event->mask != (wt_launch_lanes(scribe->scribing->launch, event->warp) & ~state->exited))
        made.sure = 0;
    for (uint32_t guess = state->guessed_arrival; guess; guess = scribe->log.steps.items[guess - 1].list)
        scribe->log.steps.items[guess - 1].address &= made.possible;
    state->guessed_arrival = 0;
    state->last = origin;
    state->last_lanes = event->mask;
    return note_unseen_arrivals(scribe, event->warp, made);
}

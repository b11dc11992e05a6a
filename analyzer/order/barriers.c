/* Block barriers, named and counted ones too. A release has no event: it shows when a waiting lane goes on.
 */
#include <stdlib.h>
#include <string.h>

#include "analyzer/order/scribe_parts.h"

enum { EVERY_BARRIER = (1 << WT_NAMED_BARRIERS) - 1 };

/* "BAR.ARV 0x1, 0x40" names its barrier; with a register there it may be any. */
static uint32_t barriers_named(const char *text)
{
    const char *opcode = strstr(text, "BAR"), *operands = opcode ? strchr(opcode, ' ') : NULL;
    if (!operands || strncmp(operands, " 0x", strlen(" 0x")) != 0) return EVERY_BARRIER;
    return 1U << strtoul(operands, NULL, 0) % WT_NAMED_BARRIERS;
}

bool wt_find_unseen_arrivals(wt_scribing *scribing, const wt_code *code)
{
    for (size_t i = 0; i < code->instruction_count; i++) {
        const wt_instruction *instruction = &code->instructions[i];
        if (!(instruction->flags & WT_ONLY_ARRIVES) && !strstr(instruction->text, "CALL")) continue;
        wt_unseen_arrival arrival = {instruction->offset, barriers_named(instruction->text)};
        if (!wt_array_push(&scribing->arrivals, arrival)) return false;
    }
    return true;
}

static uint32_t arrivals_between(const wt_scribing *scribing, const wt_site *from, const wt_site *to)
{
    uint32_t kernel = scribing->launch->function->id, barriers = 0;
    if (from->function != kernel || to->function != kernel || to->kind == WT_EXIT) return EVERY_BARRIER;
    for (size_t i = 0; i < scribing->arrivals.count; i++) {
        const wt_unseen_arrival *arrival = &scribing->arrivals.items[i];
        if (wt_may_lie_between(from->offset, arrival->offset, to->offset)) barriers |= arrival->barriers;
    }
    return barriers;
}

static bool may_arrive(wt_scribe *scribe, unsigned warp, uint32_t barriers)
{
    wt_step step = {
        .action = WT_STEP_MAY_ARRIVE, .warp = (uint8_t)warp, .mask = UINT32_MAX, .address = barriers};
    return wt_scribe_note(scribe, step);
}

/* Each warp may have arrived since its latest event; its next one tells. Returns the barriers whose arrivals
 * can have reached this one, through warps that have left them without an event yet. */
static bool guess_arrivals(wt_scribe *scribe, uint32_t *barriers)
{
    for (unsigned number = 0; number < WT_NAMED_BARRIERS; number++)
        if (scribe->barriers[number] && scribe->barriers[number]->arrived) *barriers |= 1U << number;
    if (!scribe->scribing->arrivals.count) return true;
    for (unsigned warp = 0; warp < scribe->scribing->launch->block_warps; warp++) {
        if (scribe->warps[warp].guessed_arrival) continue;
        if (!may_arrive(scribe, warp, EVERY_BARRIER)) return false;
        scribe->warps[warp].guessed_arrival = (uint32_t)scribe->log.steps.count;
    }
    return true;
}

static bool note_waiters(wt_scribe *scribe, const wt_open_barrier *barrier, wt_action action,
                         uint64_t address)
{
    for (unsigned warp = 0; warp < scribe->scribing->launch->block_warps; warp++) {
        wt_step step = {.action = (uint8_t)action,
                        .warp = (uint8_t)warp,
                        .mask = barrier->waiting[warp],
                        .address = address};
        if (step.mask && !wt_scribe_note(scribe, step)) return false;
    }
    return true;
}

static bool release_some(wt_scribe *scribe, const wt_open_barrier *barrier, bool lacks_arrivals)
{
    uint64_t object = wt_object_name(WT_OBJECT_BARRIER, scribe->order, scribe->rounds++);
    uint32_t blind = 0;
    if (lacks_arrivals &&
        !(guess_arrivals(scribe, &blind) && note_waiters(scribe, barrier, WT_STEP_WAIT_BLIND, blind)))
        return false;
    return note_waiters(scribe, barrier, WT_STEP_SIGNAL, object) &&
           note_waiters(scribe, barrier, WT_STEP_WAIT, object);
}

static bool release(wt_scribe *scribe, wt_open_barrier *barrier)
{
    const wt_launch *launch = scribe->scribing->launch;
    uint32_t absent = 0, counted = 0;
    for (unsigned warp = 0; warp < launch->block_warps; warp++) {
        absent |= wt_launch_lanes(launch, warp) & ~scribe->warps[warp].exited & ~barrier->waiting[warp];
        counted += barrier->waiting[warp] ? WT_WARP_LANES : 0;
        scribe->warps[warp].at_barrier &= ~barrier->waiting[warp];
    }
    bool is_whole = !absent || (!barrier->expected && !scribe->scribing->arrivals.count);
    bool ok = is_whole ? wt_scribe_meet(scribe)
                       : release_some(scribe, barrier, !barrier->expected || counted < barrier->expected);
    *barrier = (wt_open_barrier){0};
    return ok;
}

bool wt_scribe_arrive(wt_scribe *scribe, const wt_event *event)
{
    wt_open_barrier **slot = &scribe->barriers[event->operand % WT_NAMED_BARRIERS];
    if (!*slot && !(*slot = calloc(1, sizeof **slot))) return false;
    wt_open_barrier *barrier = *slot;
    barrier->waiting[event->warp] |= event->mask;
    barrier->arrived += wt_lane_count(event->mask);
    barrier->expected = (uint32_t)(event->operand >> 32);
    scribe->warps[event->warp].at_barrier |= event->mask;
    return !barrier->expected || barrier->arrived < barrier->expected || release(scribe, barrier);
}

bool wt_scribe_pass_barriers(wt_scribe *scribe, const wt_event *event, const wt_origin *origin)
{
    wt_scribe_warp *state = &scribe->warps[event->warp];
    for (unsigned number = 0; number < WT_NAMED_BARRIERS && state->at_barrier & event->mask; number++) {
        wt_open_barrier *barrier = scribe->barriers[number];
        if (barrier && barrier->waiting[event->warp] & event->mask && !release(scribe, barrier)) return false;
    }
    if (!scribe->scribing->arrivals.count) return true;
    uint32_t barriers =
        state->last ? arrivals_between(scribe->scribing, &state->last->site, &origin->site) : 0;
    if (state->guessed_arrival) scribe->log.steps.items[state->guessed_arrival - 1].address = barriers;
    state->guessed_arrival = 0;
    state->last = origin;
    return !barriers || may_arrive(scribe, event->warp, barriers);
}

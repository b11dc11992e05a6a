#include "analyzer/order/standstill.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/order/blocks.h"
#include "analyzer/order/cycle.h"
#include "base/system.h"

enum {
    LOOP_EVENTS = 16,      /* a polling loop has at most so many different ones */
    TEST_INSTRUCTIONS = 8, /* between a read and the jump that depends on it */
};
/* A poller that is still at it is heard from about twice a second. */
#define SILENCE_NS (2 * WT_SECOND_NS)

/* An event that a warp made lately, and how often since its lanes last did anything new. */
typedef struct {
    uint64_t hash, address, count, first_ns, last_ns, used;
    wt_site site;
    uint32_t mask, looping; /* the latter are those that have done nothing new since */
    bool can_poll;
} habit;

typedef struct {
    habit habits[LOOP_EVENTS];
    uint64_t events;
    uint32_t exited, at_barrier;
    wt_site barrier;
    wt_cycle cycle; /* of its events since it last wrote to memory that others can see */
} warp_state;

typedef struct {
    wt_blocks blocks; /* each a warp_state for each of its warps */
    uint64_t started_blocks;
} strand_state;

static uint64_t hash_of(const wt_view *view, const wt_event *event)
{
    uint64_t hash =
        wt_hash_mix(wt_hash_mix(event->mask, wt_site_key(wt_view_site(view, event)) << 4), event->operand);
    uint32_t lanes = event->list == WT_NONE ? event->mask & -event->mask : event->mask;
    WT_EACH_LANE (lane, lanes)
        hash = wt_hash_mix(hash, wt_lane_address(view->batch, event, lane));
    return hash;
}

static bool can_poll(const wt_view *view, const wt_event *event)
{
    const wt_site *site = wt_view_site(view, event);
    const wt_instruction *instruction = view->instructions[event->site];
    if (site->kind == WT_MBARRIER) return event->operand >> 32 == WT_MBARRIER_WAIT_FAILED;
    if (site->kind == WT_ATOMIC) return !instruction || !(instruction->flags & WT_RESULT_UNUSED);
    return site->kind == WT_LOAD && site->space != WT_LOCAL && site->space != WT_CONSTANT;
}

static void note_event(warp_state *warp, const wt_view *view, const wt_event *event)
{
    uint64_t hash = hash_of(view, event);
    const wt_site *site = wt_view_site(view, event);
    if (wt_site_is_access(site) && site->space != WT_LOCAL && !can_poll(view, event))
        warp->cycle = (wt_cycle){0};
    else
        wt_cycle_follow(&warp->cycle, hash);
    habit *it = warp->habits, *oldest = it, *end = it + LOOP_EVENTS;
    for (; it < end && it->hash != hash; it++)
        if (it->used < oldest->used) oldest = it;
    if (it == end) {
        for (it = warp->habits; it < end; it++)
            it->looping &= ~event->mask;
        it = oldest;
        *it = (habit){.hash = hash,
                      .address = wt_lane_address(view->batch, event, wt_first_lane(event->mask)),
                      .site = *site,
                      .mask = event->mask,
                      .can_poll = can_poll(view, event)};
    }
    if (it->looping != it->mask) it->count = it->first_ns = it->last_ns = 0;
    it->looping = it->mask;
    it->count += event->repeat;
    it->used = ++warp->events;
    if (!it->first_ns) it->first_ns = event->time_ns;
    it->last_ns = WT_MAX(it->last_ns, event->time_ns);
}

static void follow(warp_state *warp, const wt_view *view, const wt_event *event)
{
    const wt_site *site = wt_view_site(view, event);
    /* If one lane has got past a block's barrier, so have the others, though they may have no event yet. */
    if (warp->at_barrier & event->mask && warp->barrier.kind == WT_BARRIER) warp->at_barrier = 0;
    warp->at_barrier &= ~event->mask;
    if (site->kind == WT_EXIT || site->flags & WT_WITHHELD) warp->exited |= event->mask;
    if (site->kind == WT_BARRIER || site->kind == WT_SYNCWARP || site->kind == WT_CLUSTER_WAIT) {
        warp->at_barrier |= event->mask;
        warp->barrier = *site;
    }
    note_event(warp, view, event);
}

static bool visit(void *context, void *state, const wt_view *view, wt_error *error)
{
    (void)context;
    strand_state *strand = state;
    for (size_t i = 0; i < view->batch->runs.count; i++) {
        const wt_run *run = &view->batch->runs.items[i];
        strand->started_blocks += !wt_map_find(&strand->blocks.states, run->block);
        if (run->ends_block) {
            wt_blocks_drop(&strand->blocks, run->block);
            continue;
        }
        warp_state *warps =
            wt_blocks_get(&strand->blocks, run->block, view->launch->block_warps * sizeof *warps);
        if (!warps) return wt_fail_memory(error);
        for (uint32_t j = 0; j < run->event_count; j++) {
            const wt_event *event = &view->batch->events.items[run->first_event + j];
            follow(&warps[event->warp], view, event);
        }
    }
    return true;
}

static bool share_a_line(const wt_trace *trace, const wt_site *a, const wt_site *b)
{
    if (wt_site_key(a) == wt_site_key(b)) return true;
    wt_place first = wt_place_at(trace, a->function, a->offset),
             second = wt_place_at(trace, b->function, b->offset);
    return wt_place_equal(&first, &second);
}

static bool add_stop(const wt_trace *trace, wt_stops *stops, wt_stop stop, uint64_t block, unsigned warp,
                     uint32_t lanes)
{
    wt_stop *known = stops->items;
    stop.first = (wt_thread){block, warp * WT_WARP_LANES + wt_first_lane(lanes)};
    while (known < stops->items + stops->count && !share_a_line(trace, &known->site, &stop.site))
        known++;
    if (known == stops->items + stops->count) {
        if (!wt_array_push(stops, stop)) return false;
        known = &stops->items[stops->count - 1];
    }
    if (block < known->first.block ||
        (block == known->first.block && stop.first.thread < known->first.thread)) {
        known->first = stop.first;
        known->site = stop.site;
        known->address = stop.address;
        known->lap = stop.lap;
    }
    known->polls = WT_MAX(known->polls, stop.polls);
    known->polling_ns = WT_MAX(known->polling_ns, stop.polling_ns);
    return wt_threads_add(&known->threads, block, warp, lanes);
}

static bool is_polling(const wt_launch *launch, const habit *it)
{
    uint64_t end_ns = launch->end ? launch->end->launch_end.last_ns : 0;
    return it->can_poll && it->count > 1 && (!it->last_ns || it->last_ns + SILENCE_NS >= end_ns);
}

/* What `while (*flag == 0);` becomes where nothing tells the compiler that the flag can change. */
static bool leads_to_endless_jump(const wt_trace *trace, const wt_site *read)
{
    const wt_instruction *next = wt_instruction_at(trace, read->function, read->offset);
    if (!next) return false;
    const wt_code *code = &trace->contents->code[read->function];
    const wt_instruction *end = code->instructions + code->instruction_count;
    for (unsigned passed = 0; ++next < end && passed < TEST_INSTRUCTIONS; passed++) {
        const char *jump = strstr(next->text, "BRA 0x");
        if (jump && strtoul(jump + strlen("BRA "), NULL, 0) == next->offset) return true;
        /* Every function ends with such a jump, which nothing reaches. */
        if (*next->text != '@' && (jump || strstr(next->text, "EXIT") || strstr(next->text, "RET")))
            return false;
    }
    return false;
}

typedef struct {
    const wt_trace *trace;
    const wt_launch *launch;
    wt_standstill *standstill;
} summary;

/* The latest read of a warp that has gone round a long cycle, such as a list without an end; else NULL. */
static const habit *circling_read(const warp_state *warp)
{
    const habit *latest = NULL;
    for (const habit *it = warp->habits; it < warp->habits + LOOP_EVENTS; it++)
        if (it->can_poll && (!latest || it->used > latest->used)) latest = it;
    return wt_cycle_items(&warp->cycle) && warp->cycle.last_lap_items > LOOP_EVENTS ? latest : NULL;
}

static bool sum_up_warp(const summary *sum, uint64_t block, unsigned number, const warp_state *warp)
{
    uint32_t live = wt_launch_lanes(sum->launch, number) & ~warp->exited, polling = 0;
    /* Of a loop's several reads, one that may synchronise has a time, and is the likelier poll. */
    for (int timed = 1; timed >= 0; timed--) {
        for (const habit *it = warp->habits; it < warp->habits + LOOP_EVENTS; it++) {
            uint32_t lanes = it->looping & live & ~polling;
            if (!lanes || (it->last_ns != 0) != timed) continue;
            bool reads_once = it->can_poll && it->count == 1 && leads_to_endless_jump(sum->trace, &it->site);
            if (!reads_once && !is_polling(sum->launch, it)) continue;
            wt_stop stop = {it->site, .address = it->address, .polls = it->count, .reads_once = reads_once,
                            .polling_ns = it->last_ns - it->first_ns};
            if (!add_stop(sum->trace, &sum->standstill->polling, stop, block, number, lanes)) return false;
            polling |= lanes;
        }
    }
    const habit *read = polling ? NULL : circling_read(warp);
    if (read && read->mask & live) {
        polling = read->mask & live;
        wt_stop stop = {read->site, .address = read->address, .polls = wt_cycle_items(&warp->cycle),
                        .lap = warp->cycle.last_lap_items};
        if (!add_stop(sum->trace, &sum->standstill->polling, stop, block, number, polling)) return false;
    }
    uint32_t waiting = warp->at_barrier & live & ~polling;
    if (!polling && !waiting) sum->standstill->running_threads += wt_lane_count(live);
    return !waiting || add_stop(sum->trace, &sum->standstill->waiting, (wt_stop){.site = warp->barrier},
                                block, number, waiting);
}

static bool sum_up_block(void *context, uint64_t block, void *warps)
{
    const summary *sum = context;
    for (unsigned warp = 0; warp < sum->launch->block_warps; warp++)
        if (!sum_up_warp(sum, block, warp, (const warp_state *)warps + warp)) return false;
    return true;
}

static bool merge(void *context, void *state, const wt_launch *launch, wt_error *error)
{
    const strand_state *strand = state;
    (void)launch;
    ((summary *)context)->standstill->started_blocks += strand->started_blocks;
    return wt_blocks_each(&strand->blocks, sum_up_block, context) || wt_fail_memory(error);
}

static void free_strand(void *context, void *state)
{
    (void)context;
    wt_blocks_free(&((strand_state *)state)->blocks, NULL);
}

bool wt_standstill_read(wt_standstill *standstill, const wt_checking *checking, const wt_launch *launch,
                        wt_error *error)
{
    summary sum = {checking->trace, launch, standstill};
    wt_visitor visitor = {.context = &sum,
                          .strand_bytes = sizeof(strand_state),
                          .visit = visit,
                          .merge = merge,
                          .free_strand = free_strand};
    if (!wt_scan_launch(checking->trace, launch->number, checking->threads, &visitor, error)) return false;
    for (size_t i = 0; i < standstill->polling.count; i++)
        wt_threads_seal(&standstill->polling.items[i].threads);
    for (size_t i = 0; i < standstill->waiting.count; i++)
        wt_threads_seal(&standstill->waiting.items[i].threads);
    return true;
}

static void free_stops(wt_stops *stops)
{
    for (size_t i = 0; i < stops->count; i++)
        wt_threads_free(&stops->items[i].threads);
    free(stops->items);
}

void wt_standstill_free(wt_standstill *standstill)
{
    free_stops(&standstill->polling);
    free_stops(&standstill->waiting);
    *standstill = (wt_standstill){0};
}

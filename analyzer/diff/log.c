#include "analyzer/diff/log.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/model/values.h"

static bool is_step(const wt_launch *launch, const wt_site *site, const wt_event *event)
{
    if (wt_site_is_access(site))
        return site->space == WT_GLOBAL || site->space == WT_SHARED || site->space == WT_CLUSTER;
    if (site->kind == WT_MBARRIER) return event->operand >> 32 == WT_MBARRIER_WAITED;
    /* Without copies this is the compiler's own wait for a load, which it also puts in polling loops. */
    if (site->kind == WT_ASYNC_WAIT) return launch->flags & (WT_ASYNC | WT_BULK);
    return site->kind == WT_BARRIER || site->kind == WT_CLUSTER_WAIT || site->kind == WT_EXIT;
}

static bool observes(const wt_site *site, const wt_instruction *instruction)
{
    if (site->kind == WT_ATOMIC) return !instruction || !(instruction->flags & WT_RESULT_UNUSED);
    return site->kind == WT_LOAD && instruction && instruction->scope != WT_SCOPE_NONE;
}

uint64_t wt_log_cost(const wt_view *view, const wt_event *event)
{
    uint64_t lane_bytes = (event->list != WT_NONE ? sizeof(uint64_t) : 0) +
                          (event->values != WT_NONE ? wt_view_site(view, event)->size_bytes : 0);
    return sizeof(wt_event) + sizeof(wt_site) + sizeof(wt_log_entry) +
           lane_bytes * wt_lane_count(event->mask);
}

static uint64_t bytes_taken(const wt_log *log)
{
    return log->entries.count * (sizeof(wt_event) + sizeof(wt_site) + sizeof(wt_log_entry)) +
           log->batch.addresses.count * sizeof(uint64_t) + log->batch.values.count;
}

/* Copies what the lanes in `mask` did. */
static bool append(wt_log *log, const wt_view *view, const wt_event *event, uint32_t mask, wt_log_entry entry)
{
    wt_batch *batch = &log->batch;
    const wt_site *site = wt_view_site(view, event);
    bool has_values = event->values != WT_NONE && !entry.observes && site->size_bytes <= WT_MAX_VALUE_BYTES;
    wt_event copy = *event;
    copy.mask = mask;
    copy.site = (uint32_t)batch->sites.count;
    copy.list = event->list == WT_NONE ? WT_NONE : (uint32_t)batch->addresses.count;
    copy.values = has_values ? (uint32_t)batch->values.count : WT_NONE;
    entry.buffers = (uint32_t)log->buffers.count;

    if (has_values && !wt_array_reserve(&batch->values, (size_t)site->size_bytes * wt_lane_count(mask)))
        return false;
    bool by_lane = site->space == WT_GLOBAL && !entry.inside;
    WT_EACH_LANE (lane, has_values || by_lane || copy.list != WT_NONE ? mask : 0) {
        if (copy.list != WT_NONE &&
            !wt_array_push(&batch->addresses, wt_lane_address(view->batch, event, lane)))
            return false;
        if (by_lane && !wt_array_push(&log->buffers, wt_lane_target(view, event, lane).buffer)) return false;
        if (!has_values) continue;
        memcpy(batch->values.items + batch->values.count, wt_lane_bytes(view->batch, event, lane),
               site->size_bytes);
        batch->values.count += site->size_bytes;
    }
    return wt_array_push(&batch->sites, *site) && wt_array_push(&batch->events, copy) &&
           wt_array_push(&log->entries, entry);
}

bool wt_log_add(wt_log *log, const wt_view *view, const wt_run *run, uint32_t warps, uint64_t most_bytes)
{
    log->present = true;
    for (uint32_t i = 0; i < run->event_count && !log->truncated; i++) {
        const wt_event *event = &view->batch->events.items[run->first_event + i];
        const wt_site *site = wt_view_site(view, event);
        if (!is_step(view->launch, site, event)) continue;
        wt_log_entry entry = {.observes = observes(site, view->instructions[event->site]),
                              .after_observation = log->observed};
        uint32_t mask = event->mask;
        if (entry.observes) {
            mask &= ~log->observers[event->warp];
            log->observers[event->warp] |= mask;
            log->observed = true;
        }
        if (!mask || !(warps >> event->warp & 1)) continue;
        if (site->space == WT_GLOBAL) entry.inside = wt_classify(view, event).inside;
        if (entry.inside && entry.inside->kind == WT_MEMORY_INTERNAL) continue;
        entry.type = (uint8_t)wt_site_type(view, event->site);
        log->truncated = bytes_taken(log) > most_bytes;
        if (!log->truncated && !append(log, view, event, mask, entry)) return false;
    }
    return true;
}

void wt_log_free(wt_log *log)
{
    wt_batch_free(&log->batch);
    free(log->entries.items);
    free(log->buffers.items);
    *log = (wt_log){0};
}

bool wt_log_warp(const wt_log *log, unsigned warp, wt_log_indexes *events)
{
    events->count = 0;
    for (uint32_t i = 0; i < log->entries.count; i++)
        if (log->batch.events.items[i].warp == warp && !wt_array_push(events, i)) return false;
    return true;
}

static void make_step(const wt_pair *pair, wt_side side, const wt_log *log, uint32_t index, unsigned lane,
                      wt_step *step)
{
    const wt_event *event = &log->batch.events.items[index];
    const wt_log_entry *entry = &log->entries.items[index];
    wt_action *action = &step->action;
    wt_action_read(action, &log->batch, event, lane);
    action->type = entry->type;
    action->buffer = entry->inside;
    if (action->site.space == WT_GLOBAL && !entry->inside)
        action->buffer = log->buffers.items[entry->buffers + wt_lane_rank(event->mask, lane)];
    /* How often a thread polled is up to the scheduler. */
    if (entry->observes || action->site.kind == WT_LOAD || action->site.kind == WT_MBARRIER)
        action->repeat = 1;
    step->name = wt_site_is_access(&action->site)
                     ? wt_name_address(pair, side, action->site.space, action->buffer, action->address)
                     : (wt_name){0};
    step->after_observation = entry->after_observation;
}

/* Whether repeats were folded into one event depends on the other lanes, so all are folded here. */
static bool fold_repeat(wt_step *previous, const wt_step *step)
{
    wt_action *earlier = &previous->action;
    const wt_action *later = &step->action;
    if (wt_site_key(&earlier->site) != wt_site_key(&later->site) || earlier->site.kind != later->site.kind ||
        earlier->address != later->address)
        return false;
    uint32_t repeat =
        later->site.kind == WT_LOAD || later->site.kind == WT_MBARRIER ? 1 : earlier->repeat + later->repeat;
    *earlier = *later;
    earlier->repeat = repeat;
    return true;
}

bool wt_log_steps(const wt_pair *pair, wt_side side, const wt_log *log, const wt_log_indexes *events,
                  unsigned lane, wt_steps *steps)
{
    steps->count = 0;
    if (!wt_array_reserve(steps, events->count)) return false;
    uint32_t epoch = 0;
    for (size_t i = 0; i < events->count; i++) {
        if (!(log->batch.events.items[events->items[i]].mask >> lane & 1)) continue;
        wt_step *step = &steps->items[steps->count];
        make_step(pair, side, log, events->items[i], lane, step);
        step->epoch = epoch;
        if (step->action.site.kind == WT_BARRIER) epoch += step->action.repeat;
        if (!steps->count || !fold_repeat(step - 1, step)) steps->count++;
    }
    return true;
}

static bool same_addresses(const wt_pair *pair, const wt_log logs[WT_SIDES],
                           const wt_event *const event[WT_SIDES])
{
    unsigned first = wt_first_lane(event[WT_GOOD]->mask);
    uint64_t start[WT_SIDES];
    wt_name name[WT_SIDES];
    for (wt_side side = 0; side < WT_SIDES; side++) {
        const wt_buffer *inside = logs[side].entries.items[event[side]->site].inside;
        wt_space space = logs[side].batch.sites.items[event[side]->site].space;
        if (space == WT_GLOBAL && !inside) return false;
        start[side] = wt_lane_address(&logs[side].batch, event[side], first);
        name[side] = wt_name_address(pair, side, space, inside, start[side]);
    }
    if (!wt_same_name(name[WT_GOOD], name[WT_BAD])) return false;
    const wt_event *good = event[WT_GOOD], *bad = event[WT_BAD];
    if (good->list == WT_NONE && bad->list == WT_NONE && good->lane_stride == bad->lane_stride &&
        good->row_stride == bad->row_stride && good->row_shift == bad->row_shift)
        return true;
    WT_EACH_LANE (lane, good->mask)
        if (wt_lane_address(&logs[WT_GOOD].batch, good, lane) - start[WT_GOOD] !=
            wt_lane_address(&logs[WT_BAD].batch, bad, lane) - start[WT_BAD])
            return false;
    return true;
}

static bool same_event(const wt_pair *pair, const wt_log logs[WT_SIDES], uint32_t good_index,
                       uint32_t bad_index)
{
    const wt_batch *good_batch = &logs[WT_GOOD].batch, *bad_batch = &logs[WT_BAD].batch;
    const wt_event *good = &good_batch->events.items[good_index], *bad = &bad_batch->events.items[bad_index];
    const wt_site *a = &good_batch->sites.items[good_index], *b = &bad_batch->sites.items[bad_index];
    if (good->mask != bad->mask || good->repeat != bad->repeat || a->kind != b->kind ||
        a->space != b->space || a->size_bytes != b->size_bytes || a->flags != b->flags ||
        (pair->same_code && a->offset != b->offset))
        return false;
    if (!wt_site_is_access(a)) return true;
    if (!same_addresses(pair, logs, (const wt_event *const[]){good, bad})) return false;
    if (good->values == WT_NONE || bad->values == WT_NONE) return good->values == bad->values;
    return memcmp(good_batch->values.items + good->values, bad_batch->values.items + bad->values,
                  (size_t)a->size_bytes * wt_lane_count(good->mask)) == 0;
}

bool wt_logs_match(const wt_pair *pair, const wt_log logs[WT_SIDES], const wt_log_indexes events[WT_SIDES])
{
    if (events[WT_GOOD].count != events[WT_BAD].count) return false;
    for (size_t i = 0; i < events[WT_GOOD].count; i++)
        if (!same_event(pair, logs, events[WT_GOOD].items[i], events[WT_BAD].items[i])) return false;
    return true;
}

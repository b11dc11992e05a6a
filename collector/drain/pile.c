#include "collector/drain/pile.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"

static void empty(wt_pile *block)
{
    block->entries.count = block->addresses.count = block->values.count = block->segment_starts.count = 0;
    block->first_poll = block->last_ordered_warp = 0;
    block->lowest_barrier = UINT32_MAX;
    for (unsigned i = 0; i < block->warp_count; i++)
        block->warps[i].latest = WT_NONE;
}

void wt_pile_start(wt_pile *block, uint64_t id, uint32_t threads)
{
    block->id = id;
    block->threads_left = threads;
    block->was_drained = block->keeps_order = false;
    block->warp_count = (threads + WT_WARP_LANES - 1) / WT_WARP_LANES;
    memset(block->warps, 0, block->warp_count * sizeof *block->warps);
    empty(block);
}

void wt_pile_free(wt_pile *block)
{
    if (!block) return;
    free(block->entries.items);
    free(block->addresses.items);
    free(block->values.items);
    free(block->segment_starts.items);
    free(block);
}

bool wt_pile_advances(wt_pile *block, const wt_record *record)
{
    const wt_event *event = &record->event;
    if (record->site.kind == WT_STORE && record->site.space != WT_LOCAL) return true;
    uint64_t address = event->list == WT_NONE ? event->address : record->addresses[0];
    uint32_t hash = (uint32_t)wt_hash_mix(address, event->site) | 1;
    uint32_t *last = &block->warps[event->warp].last_at_site[event->site % WT_REMEMBERED_SITES];
    bool is_new = *last != hash;
    *last = hash;
    return is_new || record->site.kind == WT_EXIT;
}

static size_t value_bytes(const wt_record *record)
{
    return record->event.values == WT_NONE
               ? 0
               : (size_t)record->site.size_bytes * wt_lane_count(record->event.mask);
}

static size_t list_length(const wt_record *record)
{
    return record->event.list == WT_NONE ? 0 : wt_lane_count(record->event.mask);
}

static bool may_poll(const wt_record *record)
{
    const wt_site *site = &record->site;
    if (site->kind == WT_MBARRIER) return record->event.operand >> 32 == WT_MBARRIER_WAIT_FAILED;
    return (site->kind == WT_LOAD || site->kind == WT_ATOMIC) && !(site->flags & ~WT_SYSTEM);
}

static bool is_same(const wt_pile *block, const wt_event *old, const wt_record *record)
{
    const wt_event *event = &record->event;
    if (old->site != event->site || old->mask != event->mask || old->address != event->address ||
        old->operand != event->operand || old->lane_stride != event->lane_stride ||
        old->row_stride != event->row_stride || old->row_shift != event->row_shift ||
        (old->list == WT_NONE) != (event->list == WT_NONE) ||
        (old->values == WT_NONE) != (event->values == WT_NONE))
        return false;
    return (old->list == WT_NONE || !memcmp(block->addresses.items + old->list, record->addresses,
                                            list_length(record) * sizeof *record->addresses)) &&
           (old->values == WT_NONE ||
            !memcmp(block->values.items + old->values, record->values, value_bytes(record)));
}

/* The entry that the record repeats, or WT_NONE. Other lanes of the warp may have acted since. */
static uint32_t find_repeated(const wt_pile *block, const wt_record *record)
{
    uint32_t index = block->warps[record->event.warp].latest;
    for (unsigned steps = 0; index != WT_NONE && steps < 2 * WT_WARP_LANES; steps++) {
        const wt_pile_entry *entry = &block->entries.items[index];
        if (entry->event.mask & record->event.mask)
            return is_same(block, &entry->event, record) && entry->event.repeat < UINT32_MAX ? index
                                                                                             : WT_NONE;
        index = entry->earlier;
    }
    return WT_NONE;
}

static bool append(wt_pile *block, const wt_event *event)
{
    wt_pile_warp *warp = &block->warps[event->warp];
    if (!wt_array_reserve(&block->entries, 1)) return false;
    wt_pile_entry *entry = &block->entries.items[block->entries.count];
    __builtin_prefetch(entry + 4, 1);
    entry->event = *event;
    entry->earlier = warp->latest;
    warp->latest = (uint32_t)block->entries.count++;
    return true;
}

/* A folded event stands for the last repeat, so it moves behind whatever else the block did meanwhile. */
static bool fold(wt_pile *block, uint32_t index, const wt_record *record)
{
    wt_event *event = &block->entries.items[index].event;
    event->repeat++;
    event->time_ns = record->event.time_ns;
    block->warps[event->warp].owed_times |= event->mask;
    block->keeps_order = true;
    if (index >= block->first_poll) return true;
    wt_event moved = *event;
    event->mask = 0;
    return append(block, &moved);
}

static bool needs_recorded_order(const wt_pile_warp *warp, const wt_record *record)
{
    const wt_site *site = &record->site;
    if (site->kind == WT_BARRIER) return record->event.operand || record->event.mask != warp->live_lanes;
    if (site->kind == WT_ATOMIC) return site->space != WT_GLOBAL;
    return site->kind >= WT_CLUSTER_ARRIVE && site->kind <= WT_MBARRIER;
}

/* Opens a segment wherever sorting by warp could put this event before one that it must follow. */
static bool place_in_segment(wt_pile *block, wt_pile_warp *warp, const wt_record *record, bool is_ordered)
{
    bool is_released = warp->is_at_barrier && block->lowest_barrier <= warp->barriers;
    if (is_released || (is_ordered && record->event.warp < block->last_ordered_warp)) {
        if (!wt_array_push(&block->segment_starts, (uint32_t)block->entries.count)) return false;
        block->lowest_barrier = UINT32_MAX;
        block->last_ordered_warp = 0;
    }
    if (is_ordered) block->last_ordered_warp = record->event.warp;
    warp->is_at_barrier = record->site.kind == WT_BARRIER;
    /* To end is to arrive at the next barrier too. */
    if (warp->is_at_barrier || record->site.kind == WT_EXIT || record->site.flags & WT_WITHHELD)
        block->lowest_barrier = WT_MIN(block->lowest_barrier, warp->barriers + 1);
    warp->barriers += warp->is_at_barrier;
    return true;
}

static bool keep_payload(wt_pile *block, const wt_record *record, wt_event *event)
{
    size_t length = list_length(record), bytes = value_bytes(record);
    if (!wt_array_reserve(&block->addresses, length) || !wt_array_reserve(&block->values, bytes))
        return false;
    if (length) {
        event->list = (uint32_t)block->addresses.count;
        memcpy(block->addresses.items + event->list, record->addresses, length * sizeof *record->addresses);
        block->addresses.count += length;
    }
    if (bytes) {
        event->values = (uint32_t)block->values.count;
        memcpy(block->values.items + event->values, record->values, bytes);
        block->values.count += bytes;
    }
    return true;
}

bool wt_pile_add(wt_pile *block, const wt_record *record, bool may_synchronise)
{
    uint32_t repeated = may_poll(record) ? find_repeated(block, record) : WT_NONE;
    if (repeated != WT_NONE) return fold(block, repeated, record);

    wt_pile_warp *warp = &block->warps[record->event.warp];
    uint32_t mask = record->event.mask, kind = record->site.kind;
    bool is_timed = may_synchronise || warp->owed_times & mask;
    warp->owed_times = may_synchronise ? warp->owed_times | mask : warp->owed_times & ~mask;
    block->keeps_order |= needs_recorded_order(warp, record);
    if (!place_in_segment(block, warp, record, is_timed || kind == WT_MALLOC || kind == WT_FREE) ||
        !append(block, &record->event))
        return false;
    block->first_poll = (uint32_t)block->entries.count;
    wt_event *event = &block->entries.items[warp->latest].event;
    if (!is_timed) event->time_ns = 0;
    if (kind == WT_ENTER) warp->live_lanes |= mask;
    if (kind == WT_EXIT || record->site.flags & WT_WITHHELD) {
        block->threads_left -= WT_MIN(block->threads_left, wt_lane_count(mask));
        warp->live_lanes &= ~mask;
    }
    return (event->list == WT_NONE && event->values == WT_NONE) || keep_payload(block, record, event);
}

static void copy_event(const wt_event *from, wt_event *to, const wt_batch *batch)
{
    *to = *from;
    if (to->list != WT_NONE) to->list += (uint32_t)batch->addresses.count;
    if (to->values != WT_NONE) to->values += (uint32_t)batch->values.count;
}

static void copy_by_warp(const wt_pile_entry *first, const wt_pile_entry *end, unsigned warp_count,
                         wt_batch *batch)
{
    uint32_t places[WT_BLOCK_WARPS] = {0};
    for (const wt_pile_entry *entry = first; entry < end; entry++)
        places[entry->event.warp]++;
    for (unsigned warp = 0; warp < warp_count; warp++) {
        uint32_t count = places[warp];
        places[warp] = (uint32_t)batch->events.count;
        batch->events.count += count;
    }
    for (const wt_pile_entry *entry = first; entry < end; entry++)
        copy_event(&entry->event, &batch->events.items[places[entry->event.warp]++], batch);
}

static void copy_events(const wt_pile *block, wt_batch *batch)
{
    const wt_pile_entry *entries = block->entries.items;
    if (block->keeps_order) {
        for (size_t i = 0; i < block->entries.count; i++)
            if (entries[i].event.mask)
                copy_event(&entries[i].event, &batch->events.items[batch->events.count++], batch);
        return;
    }
    for (size_t i = 0, start = 0; i <= block->segment_starts.count; i++) {
        size_t end = i < block->segment_starts.count ? block->segment_starts.items[i] : block->entries.count;
        copy_by_warp(entries + start, entries + end, block->warp_count, batch);
        start = end;
    }
}

bool wt_pile_drain(wt_pile *block, wt_batch *batch)
{
    if (!wt_array_reserve(&batch->runs, 1) || !wt_array_reserve(&batch->events, block->entries.count) ||
        !wt_array_reserve(&batch->addresses, block->addresses.count) ||
        !wt_array_reserve(&batch->values, block->values.count))
        return false;
    wt_run *run = &batch->runs.items[batch->runs.count++];
    *run = (wt_run){
        .block = block->id, .first_event = (uint32_t)batch->events.count, .ends_block = !block->threads_left};
    copy_events(block, batch);
    run->event_count = (uint32_t)batch->events.count - run->first_event;
    if (block->addresses.count)
        memcpy(batch->addresses.items + batch->addresses.count, block->addresses.items,
               block->addresses.count * sizeof(uint64_t));
    if (block->values.count)
        memcpy(batch->values.items + batch->values.count, block->values.items, block->values.count);
    batch->addresses.count += block->addresses.count;
    batch->values.count += block->values.count;
    block->was_drained = true;
    empty(block);
    return true;
}

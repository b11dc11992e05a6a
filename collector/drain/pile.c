#include "collector/drain/pile.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"

static void empty(wt_pile *block)
{
    block->entries.count = block->long_events.count = 0;
    block->offsets.count = block->listed_lanes = block->values.count = block->segment_starts.count = 0;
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
    if (threads % WT_WARP_LANES)
        block->warps[block->warp_count - 1].missing_lanes = UINT32_MAX << threads % WT_WARP_LANES;
    empty(block);
}

void wt_pile_free(wt_pile *block)
{
    if (!block) return;
    free(block->entries.items);
    free(block->long_events.items);
    free(block->offsets.items);
    free(block->values.items);
    free(block->segment_starts.items);
    free(block);
}

size_t wt_pile_memory_bytes(const wt_pile *block)
{
    return sizeof *block + block->entries.capacity * sizeof(wt_pile_entry) +
           block->long_events.capacity * sizeof(wt_long_event) + block->offsets.capacity * sizeof(uint64_t) +
           block->values.capacity + block->segment_starts.capacity * sizeof(uint32_t);
}

__attribute__((always_inline)) static inline void expand_short(const wt_pile_entry *entry, wt_event *event)
{
    wt_record_header header = entry->header;
    wt_record_fields fields = {.address = header.address};
    wt_unpack_strides(&header, &fields.lane_stride, &fields.row_stride);
    header.has_list = header.has_values = false;
    wt_interpret(&header, &fields, event);
    event->site = entry->site;
}

static void expand(const wt_pile *block, const wt_pile_entry *entry, wt_event *event)
{
    if (entry->long_event == WT_NONE)
        expand_short(entry, event);
    else
        *event = block->long_events.items[entry->long_event].event;
}

static size_t value_bytes(const wt_ring_record *record)
{
    return record->event.values == WT_NONE
               ? 0
               : (size_t)record->site.size_bytes * wt_lane_count(record->event.mask);
}

static size_t list_length(const wt_ring_record *record)
{
    return record->event.list == WT_NONE ? 0 : wt_lane_count(record->event.mask);
}

static bool may_poll(const wt_ring_record *record)
{
    const wt_site *site = &record->site;
    if (site->kind == WT_MBARRIER) return record->event.operand >> 32 == WT_MBARRIER_WAIT_FAILED;
    return (site->kind == WT_LOAD || site->kind == WT_ATOMIC) && !(site->flags & ~WT_SYSTEM);
}

static bool has_offsets(const wt_pile *block, size_t index, const wt_ring_record *record)
{
    size_t length = list_length(record);
    return index + length <= block->offsets.count &&
           !memcmp(block->offsets.items + index, record->offsets, length * sizeof *record->offsets);
}

static bool is_same(const wt_pile *block, const wt_event *old, const wt_ring_record *record)
{
    const wt_event *event = &record->event;
    if (old->site != event->site || old->mask != event->mask || old->address != event->address ||
        old->operand != event->operand || old->lane_stride != event->lane_stride ||
        old->row_stride != event->row_stride || old->row_shift != event->row_shift ||
        (old->list == WT_NONE) != (event->list == WT_NONE) ||
        (old->values == WT_NONE) != (event->values == WT_NONE))
        return false;
    return (old->list == WT_NONE || has_offsets(block, old->list, record)) &&
           (old->values == WT_NONE ||
            !memcmp(block->values.items + old->values, record->values, value_bytes(record)));
}

/* The entry that the record repeats, or WT_NONE. Other lanes of the warp may have acted since. */
static uint32_t find_repeated(const wt_pile *block, const wt_ring_record *record)
{
    uint32_t index = block->warps[record->event.warp].latest;
    for (unsigned steps = 0; index != WT_NONE && steps < 2 * WT_WARP_LANES; steps++) {
        const wt_pile_entry *entry = &block->entries.items[index];
        if (entry->mask & record->event.mask) {
            wt_event old;
            expand(block, entry, &old);
            return is_same(block, &old, record) && old.repeat < UINT32_MAX ? index : WT_NONE;
        }
        index = entry->long_event == WT_NONE ? WT_NONE : block->long_events.items[entry->long_event].earlier;
    }
    return WT_NONE;
}

static bool append(wt_pile *block, const wt_event *event)
{
    wt_pile_warp *warp = &block->warps[event->warp];
    wt_pile_entry entry = {.header.warp = event->warp};
    entry.site = event->site;
    entry.mask = event->mask;
    entry.long_event = block->long_events.count;
    if (!wt_array_push(&block->long_events, (wt_long_event){*event, warp->latest}) ||
        !wt_array_push(&block->entries, entry))
        return false;
    warp->latest = (uint32_t)block->entries.count - 1;
    return true;
}

/* A folded event stands for the last repeat, so it moves behind whatever else the block did meanwhile. */
static bool fold(wt_pile *block, uint32_t index, const wt_ring_record *record)
{
    wt_pile_entry *entry = &block->entries.items[index];
    wt_event event;
    expand(block, entry, &event);
    event.repeat++;
    event.time_ns = record->event.time_ns;
    block->warps[event.warp].owed_times |= event.mask;
    block->keeps_order = true;
    if (index >= block->first_poll) {
        block->long_events.items[entry->long_event].event = event;
        return true;
    }
    entry->mask = 0;
    return append(block, &event);
}

static bool needs_recorded_order(const wt_site *site)
{
    if (site->kind == WT_ATOMIC) return site->space != WT_GLOBAL;
    return site->kind >= WT_CLUSTER_ARRIVE && site->kind <= WT_MBARRIER;
}

static bool keep_list(wt_pile *block, const wt_ring_record *record, wt_event *event)
{
    size_t length = list_length(record);
    if (!length) return true;
    uint64_t hash = wt_hash_mix(record->offsets[length / 2], record->offsets[length - 1]);
    uint32_t *recent = &block->recent_offsets[hash % WT_REMEMBERED_LISTS];
    if (!has_offsets(block, *recent, record)) {
        if (!wt_array_reserve(&block->offsets, length)) return false;
        *recent = (uint32_t)block->offsets.count;
        memcpy(block->offsets.items + *recent, record->offsets, length * sizeof *record->offsets);
        block->offsets.count += length;
    }
    event->list = *recent;
    block->listed_lanes += length;
    return true;
}

static bool keep_values(wt_pile *block, const wt_ring_record *record, wt_event *event)
{
    size_t bytes = value_bytes(record);
    if (!bytes) return true;
    if (!wt_array_reserve(&block->values, bytes)) return false;
    event->values = (uint32_t)block->values.count;
    memcpy(block->values.items + event->values, record->values, bytes);
    block->values.count += bytes;
    return true;
}

bool wt_pile_add(wt_pile *block, const wt_ring_record *record, bool may_synchronise)
{
    uint32_t repeated = may_poll(record) ? find_repeated(block, record) : WT_NONE;
    if (repeated != WT_NONE) return fold(block, repeated, record);

    wt_pile_warp *warp = &block->warps[record->event.warp];
    uint32_t mask = record->event.mask, kind = record->site.kind;
    bool is_timed = may_synchronise || warp->owed_times & mask;
    warp->owed_times = may_synchronise ? warp->owed_times | mask : warp->owed_times & ~mask;
    block->keeps_order |= needs_recorded_order(&record->site);
    wt_event event = record->event;
    if (!is_timed) event.time_ns = 0;
    if (!wt_pile_keep_order(block, event.warp, is_timed || kind == WT_MALLOC || kind == WT_FREE) ||
        !keep_list(block, record, &event) || !keep_values(block, record, &event) || !append(block, &event))
        return false;
    block->first_poll = (uint32_t)block->entries.count;
    wt_pile_follow(block, warp, &record->site, mask, event.operand);
    return true;
}

static void copy_long_event(const wt_pile *block, const wt_event *from, wt_event *to, wt_batch *batch)
{
    *to = *from;
    if (from->values != WT_NONE) to->values += (uint32_t)batch->values.count;
    if (from->list == WT_NONE) return;
    const uint64_t *offsets = block->offsets.items + from->list, address = from->address;
    uint64_t *list = batch->addresses.items + batch->addresses.count;
    unsigned length = wt_lane_count(from->mask);
#pragma GCC unroll 8
    for (unsigned i = 0; i < length; i++)
        list[i] = address + offsets[i];
    to->address = 0;
    to->list = (uint32_t)batch->addresses.count;
    batch->addresses.count += length;
}

__attribute__((always_inline)) static inline void copy_event(const wt_pile *block, const wt_pile_entry *from,
                                                             wt_event *to, wt_batch *batch)
{
    if (from->long_event == WT_NONE)
        expand_short(from, to);
    else
        copy_long_event(block, &block->long_events.items[from->long_event].event, to, batch);
}

static void copy_by_warp(const wt_pile *block, const wt_pile_entry *first, const wt_pile_entry *end,
                         wt_batch *batch)
{
    uint32_t counts[WT_BLOCK_WARPS] = {0};
    wt_event *places[WT_BLOCK_WARPS];
    for (const wt_pile_entry *entry = first; entry < end; entry++) {
        __builtin_prefetch(entry + 4 * WT_ENTRIES_AHEAD);
        counts[entry->header.warp]++;
    }
    for (unsigned warp = 0; warp < block->warp_count; warp++) {
        places[warp] = batch->events.items + batch->events.count;
        batch->events.count += counts[warp];
    }
    for (const wt_pile_entry *entry = first; entry < end; entry++)
        copy_event(block, entry, places[entry->header.warp]++, batch);
}

static void copy_events(const wt_pile *block, wt_batch *batch)
{
    const wt_pile_entry *entries = block->entries.items;
    if (block->keeps_order) {
        for (size_t i = 0; i < block->entries.count; i++)
            if (entries[i].mask)
                copy_event(block, &entries[i], &batch->events.items[batch->events.count++], batch);
        return;
    }
    for (size_t i = 0, start = 0; i <= block->segment_starts.count; i++) {
        size_t end = i < block->segment_starts.count ? block->segment_starts.items[i] : block->entries.count;
        copy_by_warp(block, entries + start, entries + end, batch);
        start = end;
    }
}

bool wt_pile_drain(wt_pile *block, wt_batch *batch)
{
    if (!wt_array_reserve(&batch->runs, 1) || !wt_array_reserve(&batch->events, block->entries.count) ||
        !wt_array_reserve(&batch->addresses, block->listed_lanes) ||
        !wt_array_reserve(&batch->values, block->values.count))
        return false;
    wt_run *run = &batch->runs.items[batch->runs.count++];
    *run = (wt_run){
        .block = block->id, .first_event = (uint32_t)batch->events.count, .ends_block = !block->threads_left};
    copy_events(block, batch);
    run->event_count = (uint32_t)batch->events.count - run->first_event;
    if (block->values.count)
        memcpy(batch->values.items + batch->values.count, block->values.items, block->values.count);
    batch->values.count += block->values.count;
    block->was_drained = true;
    empty(block);
    return true;
}

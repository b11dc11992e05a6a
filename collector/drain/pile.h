/* A pile is one block's events on their way to a chunk.
 *
 * They arrive in whatever order the warps were scheduled. The codec predicts a block from the one before, so
 * they are put warp by warp as far as the order promised by wt_run allows. Polls are folded here too. */
#ifndef WT_COLLECTOR_DRAIN_PILE_H
#define WT_COLLECTOR_DRAIN_PILE_H

#include "collector/drain/record.h"

enum { WT_REMEMBERED_SITES = 16, WT_REMEMBERED_LISTS = 16, WT_PILED_EVENT_BYTES = 64, WT_ENTRIES_AHEAD = 16 };

/* An event. A short one, as nearly all are, has no list, values, time or repeats, and stays as its header had
 * it. Of a long one, the header has only the warp. */
typedef union {
    wt_record_header header;
    struct {
        uint32_t site, mask; /* the mask is 0 once the event has been moved */
        uint64_t long_event; /* its index, or WT_NONE */
    };
} wt_pile_entry;

typedef struct {
    wt_event event;
    uint32_t earlier; /* the same warp's previous entry, or WT_NONE */
} wt_long_event;

typedef struct {
    uint32_t latest;        /* entry, or WT_NONE */
    uint32_t live_lanes;    /* that have entered and not ended */
    uint32_t owed_times;    /* lanes whose next event keeps its time */
    uint32_t barriers;      /* arrivals so far */
    uint32_t missing_lanes; /* that the block has no threads for */
    bool is_at_barrier;
    uint32_t last_at_site[WT_REMEMBERED_SITES]; /* a hash of the event */
} wt_pile_warp;

/* Starts zeroed, and can be reused. */
typedef struct {
    uint64_t id;
    uint32_t threads_left, warp_count;
    bool was_drained; /* some of its events are in a chunk already */
    bool keeps_order; /* it synchronises in ways that only the recorded order shows */
    WT_ARRAY(wt_pile_entry) entries;
    WT_ARRAY(wt_long_event) long_events;
    /* A long event's list is its address plus these. Events share them, as a loop repeats a few patterns. */
    WT_ARRAY(uint64_t) offsets;
    uint32_t recent_offsets[WT_REMEMBERED_LISTS]; /* indices, by a hash; any may be stale */
    size_t listed_lanes;
    WT_ARRAY(uint8_t) values;
    uint32_t first_poll; /* only polls stand from this entry on */
    /* Entries are reordered within a segment. */
    WT_ARRAY(uint32_t) segment_starts;
    uint32_t lowest_barrier; /* that a warp arrives at in the open segment */
    uint32_t last_ordered_warp;
    wt_pile_warp warps[WT_BLOCK_WARPS];
} wt_pile;

void wt_pile_start(wt_pile *block, uint64_t id, uint32_t threads);
void wt_pile_free(wt_pile *block);
/* What it has allocated, used or not. */
size_t wt_pile_memory_bytes(const wt_pile *block);

/* The record's event must have its site and time, which stays if it `may_synchronise` or another rule of
 * wt_event says so. False if memory ran out. */
bool wt_pile_add(wt_pile *block, const wt_ring_record *record, bool may_synchronise);

/* What the events would take in a batch, at most. */
static inline size_t wt_pile_bytes(const wt_pile *block)
{
    return block->entries.count * WT_PILED_EVENT_BYTES + block->listed_lanes * sizeof(uint64_t) +
           block->values.count;
}

/* Moves the events into a new run of the batch, with their sites as they are. False if memory ran out. */
bool wt_pile_drain(wt_pile *block, wt_batch *batch);

/* The rest runs for every record, so it is inline. */

/* Whether the warp did anything but go round a loop that touches the same addresses. */
static inline bool wt_pile_advances(wt_pile_warp *warp, const wt_site *what, uint32_t site, uint64_t address)
{
    if (what->kind == WT_STORE && what->space != WT_LOCAL) return true;
    uint32_t hash = (uint32_t)((address + ((uint64_t)~site << 40)) * 0x9e3779b97f4a7c15U >> 32);
    uint32_t *last = &warp->last_at_site[site % WT_REMEMBERED_SITES];
    bool is_new = *last != hash;
    *last = hash;
    return is_new || what->kind == WT_EXIT;
}

/* Opens a segment wherever sorting by warp could put the warp's next event before one that it must follow. */
static inline bool wt_pile_keep_order(wt_pile *block, unsigned index, bool is_ordered)
{
    wt_pile_warp *warp = &block->warps[index];
    bool is_released = warp->is_at_barrier && block->lowest_barrier <= warp->barriers;
    if (is_released || (is_ordered && index < block->last_ordered_warp)) {
        if (!wt_array_push(&block->segment_starts, (uint32_t)block->entries.count)) return false;
        block->lowest_barrier = UINT32_MAX;
        block->last_ordered_warp = 0;
    }
    if (is_ordered) block->last_ordered_warp = index;
    warp->is_at_barrier = false;
    return true;
}

/* Keeps track of which lanes run, and of the barriers that the warp has come to. */
static inline void wt_pile_follow(wt_pile *block, wt_pile_warp *warp, const wt_site *what, uint32_t mask,
                                  uint64_t operand)
{
    bool ends = what->kind == WT_EXIT || what->flags & WT_WITHHELD;
    /* To end is to arrive at the next barrier too. */
    if (ends || what->kind == WT_BARRIER)
        block->lowest_barrier = WT_MIN(block->lowest_barrier, warp->barriers + 1);
    if (what->kind == WT_BARRIER) {
        block->keeps_order |= operand || mask != warp->live_lanes;
        warp->is_at_barrier = true;
        warp->barriers++;
    }
    if (what->kind == WT_ENTER) warp->live_lanes |= mask;
    if (ends) {
        block->threads_left -= WT_MIN(block->threads_left, wt_lane_count(mask));
        warp->live_lanes &= ~mask;
    }
}

/* Whether an event of this kind can be short, unless it may synchronise. */
static inline bool wt_may_be_short(const wt_site *what)
{
    bool is_ordered = what->kind == WT_ATOMIC || what->kind == WT_MALLOC || what->kind == WT_FREE ||
                      (what->kind >= WT_CLUSTER_ARRIVE && what->kind <= WT_MBARRIER);
    return !is_ordered && !(what->flags & WT_WITHHELD);
}

/* Whether a load might repeat an earlier one, and so must be folded. */
static inline bool wt_pile_may_repeat(const wt_pile *block, const wt_pile_warp *warp,
                                      const wt_pile_entry *entry)
{
    if (warp->latest == WT_NONE) return false;
    const wt_pile_entry *latest = &block->entries.items[warp->latest];
    return !(latest->mask & entry->mask) ||
           (latest->site == entry->site &&
            (latest->long_event != WT_NONE || latest->header.words[2] == entry->header.words[2]));
}

/* Adds an event whose site may be short. False, having added nothing, if it needs wt_pile_add after all. */
static inline bool wt_pile_add_short(wt_pile *block, const wt_site *what, const wt_pile_entry *entry)
{
    unsigned index = entry->header.warp;
    wt_pile_warp *warp = &block->warps[index];
    size_t count = block->entries.count;
    if (index >= block->warp_count || !entry->mask ||
        (warp->owed_times | warp->missing_lanes) & entry->mask || count == block->entries.capacity ||
        (what->kind == WT_LOAD && wt_pile_may_repeat(block, warp, entry)) ||
        (warp->is_at_barrier && !wt_pile_keep_order(block, index, false)))
        return false;
    wt_pile_entry *added = &block->entries.items[count];
    __builtin_prefetch(added + WT_ENTRIES_AHEAD, 1);
    for (int i = 0; i < WT_CELL_WORDS; i++)
        added->header.words[i] = entry->header.words[i];
    warp->latest = (uint32_t)count;
    block->entries.count = block->first_poll = (uint32_t)count + 1;
    if (what->space == WT_NO_SPACE) wt_pile_follow(block, warp, what, entry->mask, entry->header.address);
    return true;
}

#endif

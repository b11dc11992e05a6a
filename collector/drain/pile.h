/* A pile is one block's events on their way to a chunk.
 *
 * They arrive in whatever order the warps were scheduled. The codec predicts a block from the one before, so
 * they are put warp by warp as far as the order promised by wt_run allows. Polls are folded here too. */
#ifndef WT_COLLECTOR_DRAIN_PILE_H
#define WT_COLLECTOR_DRAIN_PILE_H

#include "collector/drain/record.h"

enum { WT_REMEMBERED_SITES = 16 };

typedef struct {
    wt_event event;   /* its mask is 0 once it has been moved */
    uint32_t earlier; /* the same warp's previous entry, or WT_NONE */
} wt_pile_entry;

typedef struct {
    uint32_t latest;     /* entry, or WT_NONE */
    uint32_t live_lanes; /* that have entered and not ended */
    uint32_t owed_times; /* lanes whose next event keeps its time */
    uint32_t barriers;   /* arrivals so far */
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
    WT_ARRAY(uint64_t) addresses;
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

/* Whether the warp did anything but go round a loop that touches the same addresses. */
bool wt_pile_advances(wt_pile *block, const wt_record *record);

/* The record's event must have its site and time, which stays if it `may_synchronise` or another rule of
 * wt_event says so. False if memory ran out. */
bool wt_pile_add(wt_pile *block, const wt_record *record, bool may_synchronise);

static inline size_t wt_pile_bytes(const wt_pile *block)
{
    return block->entries.count * sizeof(wt_pile_entry) + block->addresses.count * sizeof(uint64_t) +
           block->values.count;
}

/* Moves the events into a new run of the batch, with their sites as they are. False if memory ran out. */
bool wt_pile_drain(wt_pile *block, wt_batch *batch);

#endif

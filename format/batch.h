/* Warp events in memory: what one chunk of a trace encodes. */
#ifndef WT_FORMAT_BATCH_H
#define WT_FORMAT_BATCH_H

#include <stdint.h>

#include "base/array.h"
#include "format/kinds.h"

#define WT_NONE UINT32_MAX

/* Limits of one batch. A reader refuses a chunk past them. */
enum {
    WT_BATCH_MAX_EVENTS = 1 << 18, /* and as many sites, and as many runs */
    WT_BATCH_MAX_ADDRESSES = 1 << 21,
    WT_BATCH_MAX_VALUE_BYTES = 1 << 24,
};

/* An instruction and what it does. One instruction can have several sites. */
typedef struct {
    uint32_t function;     /* or WT_NONE */
    uint32_t offset;       /* from the function's start */
    uint32_t size_bytes;   /* of each lane's access; 0 where there is none */
    uint32_t unused_bytes; /* of a load: a bit for each byte that the program ignores */
    uint16_t flags;        /* wt_site_flag */
    uint8_t kind;          /* wt_kind; readers pass over kinds that they don't know */
    uint8_t space;         /* wt_space */
} wt_site;

/* What some lanes of one warp did together. */
typedef struct {
    uint64_t address; /* lane 0's, whether it is active or not; 0 with a list */
    uint64_t operand; /* see wt_kind */
    /* The GPU's clock before the access, or 0. Kept for global accesses that may synchronise (atomic or
     * strong), for cluster events and repeats, and for the same lanes' next event after each. Only
     * differences within one context mean anything, and equal times say nothing about order. */
    uint64_t time_ns;
    uint32_t site;   /* index into the batch's sites */
    uint32_t mask;   /* the active lanes; never 0 */
    uint32_t repeat; /* times in a row that the lanes did just this; the event stands for the last */
    uint32_t list;   /* index into the batch's addresses, one for each active lane; or WT_NONE */
    uint32_t values; /* index into the batch's values, size_bytes for each active lane; or WT_NONE */
    int32_t lane_stride, row_stride;
    uint8_t row_shift; /* a row has 1 << row_shift lanes; 5 is a single row */
    uint8_t warp;      /* in the block */
    /* Of an event with values: only the lanes that may hold a NaN or an infinity have theirs. The others are
     * finite in every type, and have zero bytes in place of a value. */
    bool is_sparse;
} wt_event;

/* Consecutive events of one block.
 *
 * A block's events keep each lane's order. Across warps, every arrival at a barrier comes before all that
 * follows its release; and atomics, mbarrier, cluster and heap events, repeats and timed events keep the
 * order in which they were recorded. Nothing else about the order of two warps is known. */
typedef struct {
    uint64_t block; /* linear */
    uint32_t first_event, event_count;
    bool ends_block; /* every thread of the block has exited or was withheld: no run of it follows */
} wt_run;

/* Starts zeroed, and can be reused. */
typedef struct {
    uint64_t launch;
    /* Within a launch, all chunks that hold runs of one block have one strand, and stand in the file in
     * order. Different strands can be read in parallel. */
    uint32_t strand;
    WT_ARRAY(wt_site) sites;
    WT_ARRAY(wt_run) runs; /* by rising block, each block at most once; they tile the events in order */
    WT_ARRAY(wt_event) events;
    WT_ARRAY(uint64_t) addresses;
    WT_ARRAY(uint8_t) values; /* little-endian */
} wt_batch;

/* Empties the batch and keeps its memory. */
void wt_batch_clear(wt_batch *batch);
void wt_batch_free(wt_batch *batch);

static inline unsigned wt_lane_count(uint32_t mask)
{
    return (unsigned)__builtin_popcount(mask);
}

/* `mask` must not be 0. */
static inline unsigned wt_first_lane(uint32_t mask)
{
    return (unsigned)__builtin_ctz(mask);
}

/* How many active lanes come before this one. */
static inline unsigned wt_lane_rank(uint32_t mask, unsigned lane)
{
    return wt_lane_count(mask & ((1U << lane) - 1));
}

/* How far a lane's address lies from lane 0's. */
static inline uint64_t wt_lane_offset(int32_t lane_stride, int32_t row_stride, unsigned row_shift,
                                      unsigned lane)
{
    int64_t row = lane >> row_shift, column = lane & ((1U << row_shift) - 1);
    return (uint64_t)(row * row_stride + column * lane_stride);
}

/* `lane` must be active. */
static inline uint64_t wt_lane_address(const wt_batch *batch, const wt_event *event, unsigned lane)
{
    if (event->list != WT_NONE) return batch->addresses.items[event->list + wt_lane_rank(event->mask, lane)];
    return event->address + wt_lane_offset(event->lane_stride, event->row_stride, event->row_shift, lane);
}

/* Whether a lane of a sparse event has these bytes in place of its value. */
static inline bool wt_is_left_out(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i]) return false;
    return true;
}

/* An active lane's place among the event's values, which it must have. It may hold no value. */
static inline const uint8_t *wt_lane_bytes(const wt_batch *batch, const wt_event *event, unsigned lane)
{
    size_t size = batch->sites.items[event->site].size_bytes;
    return batch->values.items + event->values + size * wt_lane_rank(event->mask, lane);
}

/* `lane` must be active. NULL if its value was not kept. */
static inline const uint8_t *wt_lane_value(const wt_batch *batch, const wt_event *event, unsigned lane)
{
    if (event->values == WT_NONE) return NULL;
    const uint8_t *bytes = wt_lane_bytes(batch, event, lane);
    return event->is_sparse && wt_is_left_out(bytes, batch->sites.items[event->site].size_bytes) ? NULL
                                                                                                 : bytes;
}

/* The lanes whose values were kept. */
static inline uint32_t wt_lanes_with_values(const wt_batch *batch, const wt_event *event)
{
    if (event->values == WT_NONE) return 0;
    uint32_t kept = event->mask;
    for (uint32_t lanes = event->is_sparse ? kept : 0; lanes; lanes &= lanes - 1)
        if (!wt_lane_value(batch, event, wt_first_lane(lanes))) kept ^= lanes & -lanes;
    return kept;
}

#endif

/* What the producer's warps do, so that a test can work out what the trace must hold. */
#ifndef WT_TESTS_COLLECTOR_PRODUCER_SCRIPT_H
#define WT_TESTS_COLLECTOR_PRODUCER_SCRIPT_H

#include "base/map.h"
#include "format/batch.h"

#define KERNEL_CUBIN (WT_SOURCE_DIR "/tests/collector/producer/kernel.cubin")

/* The instructions of kernel.cubin. */
enum {
    AT_ENTRY = 0,
    AT_LOAD = 0x80,
    AT_POLL = 0xb0,
    AT_BARRIER = 0xe0,
    AT_STORE = 0x120,
    AT_EXIT = 0x130,
    CODE_BYTES = 0x200
};

/* A launch of the scene `steady`. */
enum { STEADY_BLOCKS = 16, STEADY_BLOCK_RECORDS = 5 };

static const uint64_t CODE = 0x7f3456789000, INPUT = 0x7f0000000000, OUTPUT = 0x7f0100000000,
                      FLAG = 0x7f0200000000;

typedef struct {
    wt_site site;                      /* without a function */
    wt_event event;                    /* `list` and `values` only say whether there are any */
    uint64_t addresses[WT_WARP_LANES]; /* by lane */
    uint64_t value_seed;
} step;

static inline uint8_t step_value(const step *what, unsigned lane, unsigned byte)
{
    return (uint8_t)wt_hash_mix(what->value_seed, lane * WT_MAX_VALUE_BYTES + byte);
}

static inline uint64_t step_address(const step *what, unsigned lane)
{
    return what->event.list == WT_NONE ? wt_lane_address(NULL, &what->event, lane) : what->addresses[lane];
}

static inline void plain_step(step *out, unsigned warp, wt_kind kind, uint32_t offset)
{
    out->site = (wt_site){.kind = kind, .offset = offset};
    out->value_seed = 0;
    out->event = (wt_event){
        .warp = warp, .mask = UINT32_MAX, .list = WT_NONE, .values = WT_NONE, .row_shift = WT_SINGLE_ROW};
}

static inline void access_step(step *out, unsigned warp, wt_kind kind, uint32_t offset, uint64_t address,
                               int32_t stride)
{
    plain_step(out, warp, kind, offset);
    out->site.space = WT_GLOBAL;
    out->site.size_bytes = 4;
    out->event.address = address;
    out->event.lane_stride = stride;
}

/* The random kernel: every warp enters, makes accesses of any shape with a barrier as each eighth step, and
 * exits. */
enum { RANDOM_BLOCKS = 96, RANDOM_WARPS = 4, RANDOM_STEPS = 42, BARRIER_PERIOD = 8 };

static inline void random_access(step *out, unsigned warp, uint64_t seed)
{
    uint64_t dice = wt_hash_mix(seed, 1), wide = wt_hash_mix(seed, 2);
    access_step(out, warp, dice & 1 ? WT_LOAD : WT_STORE, dice & 1 ? AT_LOAD : AT_STORE,
                wide >> (dice & 2 ? 0 : 17), 0);
    out->site.size_bytes = 1U << (dice >> 2) % 6;
    if (dice >> 8 & 1) out->event.mask = (uint32_t)wt_hash_mix(seed, 3) | 1U << (dice >> 9 & 31);
    if ((dice >> 14 & 3) == 0 && dice & 1) out->site.unused_bytes = 1;
    if (dice >> 16 & 1) out->event.values = 0;
    out->value_seed = seed;
    if ((dice >> 17 & 3) == 0) {
        /* The lanes lie anywhere, or so close together that a step spans most or all of their distances. */
        uint64_t near_items = dice >> 19 & 1 ? 0 : UINT64_C(3) << (11 + (dice >> 20 & 1));
        out->event.list = 0;
        for (unsigned lane = 0; lane < WT_WARP_LANES; lane++)
            out->addresses[lane] =
                near_items ? out->event.address + wt_hash_mix(wide, lane) % near_items * out->site.size_bytes
                           : wt_hash_mix(wide, lane) >> (dice & 2 ? 0 : 17);
        return;
    }
    out->event.lane_stride = (int32_t)wt_hash_mix(seed, 4) >> (dice >> 20 & 31);
    if (dice >> 25 & 1) return;
    out->event.row_shift = 1 + (dice >> 26 & 3);
    out->event.row_stride = (int32_t)wt_hash_mix(seed, 5) >> (dice >> 28 & 31);
}

static inline void random_step(step *out, uint64_t block, unsigned warp, unsigned index)
{
    if (index == 0) {
        plain_step(out, warp, WT_ENTER, AT_ENTRY);
        out->event.address = 0xfffdc0;
        out->event.operand = block % 132;
    } else if (index == RANDOM_STEPS - 1) {
        plain_step(out, warp, WT_EXIT, AT_EXIT);
    } else if (index % BARRIER_PERIOD == 0) {
        plain_step(out, warp, WT_BARRIER, AT_BARRIER);
    } else {
        random_access(out, warp, wt_hash_mix(wt_hash_mix(block, warp), index));
    }
}

#endif

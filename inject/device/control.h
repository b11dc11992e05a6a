/* What the patches of one context keep in device memory. The host writes the start of it once and zeroes the
 * rest. A patch's userdata is its address, with the launch's tag in the top bits, so a launch needs no copy.
 */
#ifndef WT_INJECT_DEVICE_CONTROL_H
#define WT_INJECT_DEVICE_CONTROL_H

#include "collector/channel.h"

/* After the patch of a generic access the API may call that of another space too, with what the first left in
 * the registers: its result, 0, as the low half of the userdata. This bit tells a true call. */
enum { WT_USERDATA_MARK = 1 };
/* Only the blocks in the settings are recorded. */
enum { WT_USERDATA_SOME_BLOCKS = 2, WT_USERDATA_FLAGS = WT_USERDATA_MARK | WT_USERDATA_SOME_BLOCKS };

enum { WT_USERDATA_TAG_SHIFT = 48, WT_LAUNCH_SLOTS = 1 << 16, WT_PAGE_GROUPS = 1 << 14 };

typedef struct {
    wt_channel *channel; /* as the device sees it */
    wt_channel_shape shape;
    uint32_t values; /* wt_values_mode */
    uint32_t reaches_system_memory;
    wt_interval blocks;
} wt_control_settings;

typedef struct {
    unsigned long long head; /* words reserved so far; the top bits are notices to every warp */
    unsigned long long tail; /* the channel's, when a warp last looked */
    uint64_t padding[14];    /* gives each ring's atomics a cache line */
} wt_ring_counters;

/* Of a running launch. Its last thread zeroes the slot. */
typedef struct {
    unsigned long long state; /* the threads that have ended; the top bits are flags */
    unsigned long long fault; /* the first withheld access, or 0 */
} wt_launch_slot;

typedef struct {
    wt_control_settings settings;
    unsigned long long heap_below, heap_end; /* the device heap seen so far: ~its start, and its end */
    unsigned long long stack_bytes;          /* the channel's, when a warp last looked */
    unsigned long long last_fault;
    wt_ring_counters rings[WT_MAX_RINGS] __attribute__((aligned(128)));
    wt_launch_slot launches[WT_LAUNCH_SLOTS];
    /* A word of the channel's `mapped`, below which word it is and the tag of the launch that read it. */
    uint64_t page_groups[WT_PAGE_GROUPS];
} wt_control;

#endif

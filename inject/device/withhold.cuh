/* Puts off an access that would kill the launch, so that every other thread gets its turn to fail.
 *
 * The lanes are recorded and ended, and the launch's last thread makes the access. Threads that wait for the
 * ended ones would keep that from ever happening; then the collector calls the launch stalled, and whichever
 * warp next runs a patch makes it. Warps at a counted barrier run none, so in a launch that has both, one
 * warp stays behind to watch. */
#ifndef WT_INJECT_DEVICE_WITHHOLD_CUH
#define WT_INJECT_DEVICE_WITHHOLD_CUH

#include "inject/device/bounds.cuh"

/* Flags in a launch's state. */
constexpr uint64_t HAS_WITHHELD = 1ULL << 63, HAS_COUNTED_BARRIER = 1ULL << 62, HAS_WATCHER = 1ULL << 61;
constexpr unsigned ENDED_BITS = 61;

/* A fault is a space above an address, which is odd if the access was misaligned. */
constexpr unsigned FAULT_SPACE_SHIFT = 62;

WT_INLINE wt_launch_slot *slot_of(const warp &lanes)
{
    return &lanes.control->launches[wt_key_hash(lanes.key) % WT_LAUNCH_SLOTS];
}

WT_INLINE uint64_t fault_of(const access &what)
{
    uint64_t space = what.space, address = what.address;
    if (is_misaligned(what)) {
        address |= 1;
        if (space == WT_CLUSTER) address = wt_low_bits(address, WT_CLUSTER_RANK_SHIFT);
    } else if (space == WT_CLUSTER) {
        address = (1 << WT_CLUSTER_RANK_SHIFT) - 2;
    } else {
        address = (address + what.size_bytes - 1) & ~1ULL;
    }
    if (space == WT_CLUSTER) space = WT_SHARED;
    /* The bits that make way for the space are of no valid address, and it must stay invalid. */
    if (address >> FAULT_SPACE_SHIFT) address |= 1ULL << (FAULT_SPACE_SHIFT - 1);
    return space << FAULT_SPACE_SHIFT | wt_low_bits(address, FAULT_SPACE_SHIFT);
}

/* A load stands in for any access: it fails alike, and does no harm should the address be mapped after all.
 */
WT_OUT_OF_LINE void make_fault(uint64_t fault)
{
    /* A fault discards the stores that other warps still have on their way to the host. */
    __threadfence_system();
    __nanosleep(2 * LONGEST_NAP_NS);
    uint64_t address = wt_low_bits(fault, FAULT_SPACE_SHIFT);
    uint16_t value;
    if (fault >> FAULT_SPACE_SHIFT == WT_GLOBAL)
        asm volatile("ld.volatile.global.u16 %0, [%1];" : "=h"(value) : "l"(address));
    else if (fault >> FAULT_SPACE_SHIFT == WT_SHARED)
        asm volatile("ld.volatile.shared.u16 %0, [%1];"
                     : "=h"(value)
                     : "r"((uint32_t)address + own_window()));
    else
        asm volatile("ld.local.u16 %0, [%1];" : "=h"(value) : "r"((uint32_t)address));
    __nanosleep(value & 1); /* waits for the load, and keeps it from being optimised away */
}

WT_OUT_OF_LINE void fault_if_stalled(wt_control *control)
{
    const wt_channel *channel = control->settings.channel;
    const uint32_t one_time_in_16 = 0xf0; /* asking crosses the bus */
    if (clock() & one_time_in_16) return;
    uint64_t fault = fresh(control->last_fault);
    if (!fault || !(fresh(channel->stalled) || fresh(channel->abandoned))) return;
    make_fault(fault);
    __trap();
}

/* For one lane to call. Does not return if this warp becomes the watcher. */
WT_OUT_OF_LINE void flag_launch(wt_control *control, wt_launch_slot *slot, uint64_t flag)
{
    const uint64_t both = HAS_WITHHELD | HAS_COUNTED_BARRIER;
    uint64_t state = fresh(slot->state);
    if (state & flag) return;
    state = atomicOr(&slot->state, flag) | flag;
    if ((state & both) != both || atomicOr(&slot->state, HAS_WATCHER) & HAS_WATCHER) return;
    for (;;) {
        fault_if_stalled(control);
        __nanosleep(LONGEST_NAP_NS);
    }
}

/* Counts these lanes as ended. */
WT_INLINE void finish(const warp &lanes)
{
    if (!leads(lanes)) return;
    wt_launch_slot *slot = slot_of(lanes);
    uint64_t state = atomicAdd(&slot->state, __popc(lanes.mask)) + __popc(lanes.mask);
    if (wt_low_bits(state, ENDED_BITS) != recorded_threads(lanes.control)) return;
    slot->state = 0;
    if (state & HAS_WITHHELD) make_fault(atomicExch(&slot->fault, 0));
}

/* Returns only if nothing is being recorded any more. */
WT_INLINE void withhold(warp lanes, access what)
{
    what.flags |= WT_WITHHELD;
    what.value = nullptr;
    if (record(lanes, what) == ABANDONED) return;
    wt_launch_slot *slot = slot_of(lanes);
    if (leads(lanes)) {
        uint64_t fault = fault_of(what);
        if (!atomicCAS(&slot->fault, 0, fault) && !atomicExch(&lanes.control->last_fault, fault))
            notify_all_warps(lanes.control, FAULT_PENDING);
    }
    __threadfence_system();
    __syncwarp(lanes.mask);
    if (leads(lanes)) flag_launch(lanes.control, slot, HAS_WITHHELD);
    finish(lanes);
    asm volatile("exit;"); /* ends these lanes alone; SANITIZER_PATCH_ERROR would end the warp */
}

/* Records an access, after ending the lanes for which it would be fatal. */
WT_OUT_OF_LINE void guard_and_record(warp lanes, access what)
{
    bool fatal = is_misaligned(what) || !is_reachable(lanes, what, true);
    uint32_t withheld = __ballot_sync(lanes.mask, fatal);
    lanes.mask = fatal ? withheld : lanes.mask & ~withheld;
    if (fatal)
        withhold(lanes, what);
    else
        record(lanes, what);
}

#endif

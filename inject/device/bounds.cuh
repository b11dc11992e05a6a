/* Tells whether an access would kill the launch. */
#ifndef WT_INJECT_DEVICE_BOUNDS_CUH
#define WT_INJECT_DEVICE_BOUNDS_CUH

#include "inject/device/ring.cuh"

/* A thread's stack grows down from a little below the end of its local window. */
constexpr uint32_t LOCAL_WINDOW_BYTES = 1 << 24, ABOVE_STACK_BYTES = 4096;

WT_INLINE void note_heap_block(wt_control *control, uint64_t address, uint64_t size_bytes)
{
    atomicMax(&control->heap_below, ~address);
    atomicMax(&control->heap_end, address + size_bytes);
}

WT_INLINE bool is_heap_page(const wt_control *control, uint64_t page)
{
    return page >= ~fresh(control->heap_below) >> WT_PAGE_SHIFT &&
           page <= fresh(control->heap_end) >> WT_PAGE_SHIFT;
}

/* Only the host knows which ordinary memory is mapped. Without an answer the access goes ahead. */
WT_INLINE bool is_system_page(warp lanes, uint64_t page)
{
    lanes.mask = __match_any_sync(__activemask(), page);
    uint64_t answer;
    do {
        uint64_t end = record_plain(lanes, WT_ASK_PAGE, page);
        if (end == ABANDONED || !await_tail(lanes.control, ring_of(lanes), end)) return true;
        answer = __shfl_sync(lanes.mask, fresh(lanes.control->settings.channel->answers[page % WT_ANSWERS]),
                             leader(lanes));
    } while (answer >> 1 != page);
    return answer & 1;
}

WT_OUT_OF_LINE bool look_up_page(warp lanes, uint64_t page)
{
    if (page >> (WT_ADDRESS_BITS - WT_PAGE_SHIFT)) return false;
    const wt_control_settings &settings = lanes.control->settings;
    uint32_t bit = page % WT_MAPPED_PAGES;
    return is_heap_page(lanes.control, page) || fresh(settings.channel->mapped[bit / 32]) >> bit % 32 & 1 ||
           (settings.reaches_system_memory && is_system_page(lanes, page));
}

/* The table is in host memory, so each launch remembers what it found there. */
WT_INLINE bool is_mapped(const warp &lanes, uint64_t address)
{
    uint64_t page = address >> WT_PAGE_SHIFT, entry = page << 16 | wt_key_tag(lanes.key);
    uint64_t *cached = &lanes.control->pages[(page + wt_key_hash(lanes.key)) % WT_CACHED_PAGES];
    if (*cached == entry) return true;
    if (!look_up_page(lanes, page)) return false;
    *cached = entry;
    return true;
}

WT_INLINE bool is_in_shared_window(uint64_t offset, uint32_t size_bytes)
{
    uint32_t end = read_reserved_smem_offset_cap() + read_total_smem_size();
    return offset < end && offset + size_bytes <= end;
}

WT_INLINE bool is_in_stack(wt_control *control, uint64_t offset)
{
    if (offset >= LOCAL_WINDOW_BYTES) return false;
    uint64_t depth = LOCAL_WINDOW_BYTES - offset;
    if (depth <= control->stack_bytes + ABOVE_STACK_BYTES) return true;
    uint64_t stack_bytes = control->stack_bytes = fresh(control->settings.channel->stack_bytes);
    return depth <= stack_bytes + ABOVE_STACK_BYTES;
}

WT_INLINE bool is_misaligned(const access &what)
{
    const uint32_t bulk_alignment = 16;
    return what.address & (min(what.size_bytes & -what.size_bytes, bulk_alignment) - 1);
}

WT_INLINE bool is_reachable(const warp &lanes, const access &what)
{
    switch (what.space) {
    case WT_GLOBAL:
        return is_mapped(lanes, what.address) &&
               (!(what.flags & WT_BULK) || is_mapped(lanes, what.address + what.size_bytes - 1));
    case WT_SHARED:
        return is_in_shared_window(what.address, what.size_bytes);
    case WT_CLUSTER:
        return what.address >> WT_CLUSTER_RANK_SHIFT < read_cluster_nctarank() &&
               is_in_shared_window(wt_low_bits(what.address, WT_CLUSTER_RANK_SHIFT), what.size_bytes);
    case WT_LOCAL:
        return is_in_stack(lanes.control, what.address);
    default:
        return true;
    }
}

#endif

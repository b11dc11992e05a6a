/* Tells whether an access would kill the launch. */
#ifndef WT_INJECT_DEVICE_BOUNDS_CUH
#define WT_INJECT_DEVICE_BOUNDS_CUH

#include "inject/device/ring.cuh"

constexpr uint32_t LOCAL_WINDOW_BYTES = 1 << 24, MAX_STACK_BYTES = 1 << 20;

/* A thread's stack grows down from here; 0 if unknown. Kernels take it from their constant bank, which a
 * patch can only find by way of the arguments in it. */
WT_INLINE uint32_t stack_top()
{
    const int from_arguments = __CUDA_ARCH__ >= 1000  ? 0x37c - 0x380
                               : __CUDA_ARCH__ >= 900 ? 0x28 - 0x210
                                                      : 0x28 - 0x160;
    uint64_t arguments;
    asm("cvta.param.u64 %0, %1;" : "=l"(arguments) : "l"(0ULL));
    if (arguments >> WT_PAGE_SHIFT == 0) return 0;
    uint32_t top = *(const uint32_t *)((const char *)arguments + from_arguments);
    return top <= LOCAL_WINDOW_BYTES && top > LOCAL_WINDOW_BYTES - MAX_STACK_BYTES ? top : 0;
}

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
        if (end == ABANDONED || !await_tail(lanes.control, ring_of(lanes), end, UINT32_MAX)) return true;
        answer = __shfl_sync(lanes.mask, fresh(lanes.control->settings.channel->answers[page % WT_ANSWERS]),
                             leader(lanes));
    } while (answer >> 1 != page);
    return answer & 1;
}

/* Of the 32 pages around this one, those known to be mapped. */
WT_OUT_OF_LINE uint32_t look_up_pages(warp lanes, uint32_t page)
{
    const wt_control_settings &settings = lanes.control->settings;
    uint32_t mapped = fresh(settings.channel->mapped[page % WT_MAPPED_PAGES / 32]), own = 1U << page % 32;
    if (mapped & own) return mapped;
    bool is_other =
        is_heap_page(lanes.control, page) || (settings.reaches_system_memory && is_system_page(lanes, page));
    return is_other ? mapped | own : mapped;
}

/* The table is in host memory, so each launch remembers what it found there. */
WT_INLINE bool is_mapped(const warp &lanes, uint64_t address, bool may_look_up)
{
    if (address >> WT_ADDRESS_BITS) return false;
    uint32_t page = address >> WT_PAGE_SHIFT, group = page / 32, own = 1U << page % 32,
             tag = wt_key_tag(lanes.key);
    uint32_t name = group / WT_PAGE_GROUPS << 16 | tag;
    uint64_t *cached = &lanes.control->page_groups[(group + wt_key_hash(tag << 16)) % WT_PAGE_GROUPS];
    uint64_t entry = may_look_up ? fresh(*cached) : *cached;
    uint32_t mapped = entry >> 32 == name ? entry : 0;
    if (!may_look_up) return mapped & own;
    if (!(mapped & own)) mapped |= look_up_pages(lanes, page);
    *cached = (uint64_t)name << 32 | mapped;
    return mapped & own;
}

WT_INLINE bool is_in_shared_window(uint64_t offset, uint32_t size_bytes)
{
    /* The system's part comes after the program's on sm_8x, and before it from sm_90. */
    uint32_t end = read_reserved_smem_offset_cap() + (__CUDA_ARCH__ / 100 == 8 ? 0 : read_total_smem_size());
    return offset < end && offset + size_bytes <= end;
}

WT_INLINE bool is_in_stack(wt_control *control, uint64_t offset, bool may_look_up)
{
    uint32_t top = stack_top();
    if (offset >= LOCAL_WINDOW_BYTES) return false;
    if (!top) return offset >= LOCAL_WINDOW_BYTES - MAX_STACK_BYTES;
    if (offset + control->stack_bytes >= top) return true;
    return may_look_up &&
           offset + (control->stack_bytes = fresh(control->settings.channel->stack_bytes)) >= top;
}

WT_INLINE bool is_misaligned(const access &what)
{
    const uint32_t bulk_alignment = 16;
    return what.address & (min(what.size_bytes & -what.size_bytes, bulk_alignment) - 1);
}

/* Unless it `may_look_up` in host memory, it is false where in doubt. */
WT_INLINE bool is_reachable(const warp &lanes, const access &what, bool may_look_up)
{
    switch (what.space) {
    case WT_GLOBAL:
        return is_mapped(lanes, what.address, may_look_up) &&
               (!(what.flags & WT_BULK) || is_mapped(lanes, what.address + what.size_bytes - 1, may_look_up));
    case WT_SHARED:
        return is_in_shared_window(what.address, what.size_bytes);
    case WT_CLUSTER:
        return what.address >> WT_CLUSTER_RANK_SHIFT < read_cluster_nctarank() &&
               is_in_shared_window(wt_low_bits(what.address, WT_CLUSTER_RANK_SHIFT), what.size_bytes);
    case WT_LOCAL:
        return is_in_stack(lanes.control, what.address, may_look_up);
    default:
        return true;
    }
}

#endif

/* Who is running a patch, and what the hardware can say about them. */
#ifndef WT_INJECT_DEVICE_WARP_CUH
#define WT_INJECT_DEVICE_WARP_CUH

#include "inject/device/control.h"

/* A patch has some twenty registers, and the API gives every thread of the program a stack as large as the
 * frames of all functions here together. So the usual records are made inline, and the rest share code. */
#define WT_INLINE static __device__ __forceinline__
#define WT_OUT_OF_LINE static __device__ __noinline__

#define WT_SPECIAL_REGISTER(name)                                                                            \
    WT_INLINE uint32_t read_##name()                                                                         \
    {                                                                                                        \
        uint32_t value;                                                                                      \
        asm volatile("mov.u32 %0, %%" #name ";" : "=r"(value));                                              \
        return value;                                                                                        \
    }

WT_SPECIAL_REGISTER(laneid)
WT_SPECIAL_REGISTER(smid)
WT_SPECIAL_REGISTER(total_smem_size)
#if __CUDA_ARCH__ >= 800
WT_SPECIAL_REGISTER(reserved_smem_offset_cap)
#else
WT_INLINE uint32_t read_reserved_smem_offset_cap()
{
    return 0;
}
#endif
#if __CUDA_ARCH__ >= 900
WT_SPECIAL_REGISTER(cluster_ctarank)
WT_SPECIAL_REGISTER(cluster_nctarank)
#else
WT_INLINE uint32_t read_cluster_ctarank()
{
    return 0;
}
WT_INLINE uint32_t read_cluster_nctarank()
{
    return 1;
}
#endif

/* The lanes of one warp that reached one instruction together. */
struct warp {
    wt_control *control;
    uint32_t key, pc, mask;
};

WT_INLINE uint64_t linear_block()
{
    return blockIdx.x + (uint64_t)gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
}

WT_INLINE wt_control *control_in(const void *userdata)
{
    wt_control *control =
        (wt_control *)wt_low_bits((uint64_t)userdata & ~WT_USERDATA_FLAGS, WT_USERDATA_TAG_SHIFT);
    __builtin_assume(__isGlobal(control));
    return control;
}

WT_INLINE bool is_recorded(const void *userdata)
{
    uint32_t flags = (uint64_t)userdata;
    return flags & WT_USERDATA_MARK &&
           (!(flags & WT_USERDATA_SOME_BLOCKS) ||
            wt_interval_has(control_in(userdata)->settings.blocks, linear_block()));
}

/* Lanes that came from different instructions can meet inside a patch. */
WT_INLINE uint32_t lanes_at(uint32_t pc)
{
    return __match_any_sync(__activemask(), pc);
}

WT_INLINE warp warp_at(const void *userdata, uint32_t pc, uint32_t mask)
{
    uint64_t grid_id;
    asm volatile("mov.u64 %0, %%gridid;" : "=l"(grid_id));
    return {control_in(userdata), wt_launch_key((uint64_t)userdata >> WT_USERDATA_TAG_SHIFT, grid_id), pc,
            mask};
}

WT_INLINE warp only(warp lanes, uint32_t mask)
{
    lanes.mask = mask;
    return lanes;
}

WT_INLINE unsigned leader(const warp &lanes)
{
    return __ffs(lanes.mask) - 1;
}

WT_INLINE bool leads(const warp &lanes)
{
    return read_laneid() == leader(lanes);
}

WT_INLINE uint32_t warp_in_block()
{
    return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) / WT_WARP_LANES;
}

WT_INLINE uint64_t recorded_threads(const wt_control *control)
{
    wt_interval wanted = control->settings.blocks;
    uint64_t blocks = (uint64_t)gridDim.x * gridDim.y * gridDim.z;
    if (wanted.end) blocks = min(blocks, wanted.end) - wanted.first;
    return blocks * (blockDim.x * blockDim.y * blockDim.z);
}

WT_INLINE uint64_t now_ns()
{
    uint64_t time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

/* Reads past the SM's cache. */
template <typename T>
WT_INLINE T fresh(const T &word)
{
    return *(const volatile T *)&word;
}

/* A shared address carries its block's rank in the cluster. */
WT_INLINE uint32_t own_window()
{
    return read_cluster_ctarank() << WT_CLUSTER_RANK_SHIFT;
}

WT_INLINE uint64_t shared_offset(uint32_t address)
{
    return (int64_t)(int32_t)(address - own_window());
}

#endif

/* The functions that the Sanitizer API calls before each patched instruction: they say what it does. */
#include <sanitizer_patching.h>

#include "inject/device/quick.cuh"

/* Defines a patch whose body sees the caller, `by`. The lanes must leave it together, as they came. */
#define QUICK_PATCH(name, parameters, arguments)                                                             \
    WT_INLINE void name(caller by UNWRAP parameters);                                                        \
    extern "C" __device__ __noinline__ SanitizerPatchResult wt_patch_##name(void *userdata,                  \
                                                                            uint64_t pc UNWRAP parameters)   \
    {                                                                                                        \
        uint32_t short_pc = pc >> WT_PC_SHIFT;                                                               \
        if (is_recorded(userdata)) name({userdata, short_pc, lanes_at(short_pc)} UNWRAP arguments);          \
        return SANITIZER_PATCH_SUCCESS;                                                                      \
    }                                                                                                        \
    WT_INLINE void name(caller by UNWRAP parameters)

/* Defines a patch whose body sees `lanes`, and may part them. */
#define PATCH(name, parameters, arguments)                                                                   \
    WT_INLINE void name##_body(const warp &lanes UNWRAP parameters);                                         \
    QUICK_PATCH(name, parameters, arguments)                                                                 \
    {                                                                                                        \
        name##_body(lanes_of(by) UNWRAP arguments);                                                          \
        __syncwarp(by.mask);                                                                                 \
    }                                                                                                        \
    WT_INLINE void name##_body(const warp &lanes UNWRAP parameters)
#define UNWRAP(...) __VA_OPT__(, ) __VA_ARGS__

#define MEMORY_PATCH(kind, name)                                                                             \
    kind(name, (void *pointer, uint32_t size, uint32_t flags, const void *data), (pointer, size, flags, data))

constexpr uint32_t BULK_UNIT_BYTES = 16, MEMSET_UNIT_BYTES = 8, MATRIX_ROWS = 8;

/* Lanes whose operands differ get a record each. */
WT_OUT_OF_LINE void note_at(warp lanes, uint32_t kind, uint32_t space, uint64_t address, uint64_t operand)
{
    record(only(lanes, __match_any_sync(lanes.mask, operand)), {kind, space, 0, 0, address, operand});
}

WT_OUT_OF_LINE void note_plain(caller by, uint32_t kind, uint64_t operand, uint32_t flags)
{
    record_plain(lanes_of(by), kind, operand, flags);
    __syncwarp(by.mask);
}

/* For the kinds without addresses that every kernel has. */
WT_INLINE void note_frequent(caller by, uint32_t kind, uint64_t operand = 0, uint32_t flags = 0)
{
    if (is_block_short() && operand >> WT_ADDRESS_BITS == 0)
        write_plain(by, kind, operand, flags);
    else
        note_plain(by, kind, operand, flags);
}

/* Entry and exit. */

QUICK_PATCH(BLOCK_ENTER, (), ())
{
    note_frequent(by, WT_ENTER, (uint64_t)read_smid() << 32 | stack_top());
}

QUICK_PATCH(BLOCK_EXIT, (), ())
{
    note_frequent(by, WT_EXIT);
    finish(lanes_of(by));
    __syncwarp(by.mask);
}

/* Loads, stores and atomics. */

/* `readable` is the address as a generic pointer. */
WT_INLINE access describe(uint32_t space, uint64_t address, const void *readable, uint32_t size,
                          uint32_t flags, const void *data)
{
    bool reads = flags & SANITIZER_MEMORY_DEVICE_FLAG_READ,
         writes = flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE;
    access what = {WT_ATOMIC, space, 0, size, address};
    if (flags & SANITIZER_MEMORY_DEVICE_FLAG_ATOMSYS) what.flags = WT_SYSTEM;
    if (reads == writes) return what;
    what.kind = reads ? WT_LOAD : WT_STORE;
    what.value = reads ? readable : data;
    if (reads && data) what.operand = wt_low_bits(~*(const uint32_t *)data, size);
    return what;
}

/* `pointer` is generic for global memory, and an offset in the window for shared and local. */
WT_INLINE access describe_own(uint32_t space, void *pointer, uint32_t size, uint32_t flags, const void *data)
{
    uint32_t offset = (uint64_t)pointer;
    if (space == WT_GLOBAL) return describe(space, (uint64_t)pointer, pointer, size, flags, data);
    if (space == WT_SHARED)
        return describe(space, shared_offset(offset), __cvta_shared_to_generic(offset), size, flags, data);
    return describe(space, (int64_t)(int32_t)offset, __cvta_local_to_generic(offset), size, flags, data);
}

WT_OUT_OF_LINE void note_unusual(caller by, uint32_t space, void *pointer, uint32_t size, uint32_t flags,
                                 const void *data)
{
    warp lanes = lanes_of(by);
    access what = describe_own(space, pointer, size, flags, data);
    if (space == WT_GLOBAL && (__isConstant(pointer) || __isGridConstant(pointer))) what.space = WT_CONSTANT;
    if (flags & SANITIZER_MEMORY_DEVICE_FLAG_PREFETCH)
        note_at(lanes, WT_PREFETCH, space, what.address, 0);
    else
        guard_and_record(only(lanes, __match_any_sync(lanes.mask, what.space)), what);
    __syncwarp(by.mask);
}

WT_INLINE void note_access(caller by, uint32_t space, void *pointer, uint32_t size, uint32_t flags,
                           const void *data)
{
    wt_record_header header = {};
    if (!(flags & SANITIZER_MEMORY_DEVICE_FLAG_PREFETCH) &&
        describe_short(by, describe_own(space, pointer, size, flags, data), &header))
        write_short(by, header);
    else
        note_unusual(by, space, pointer, size, flags, data);
}

MEMORY_PATCH(QUICK_PATCH, GLOBAL_MEMORY_ACCESS)
{
    note_access(by, WT_GLOBAL, pointer, size, flags, data);
}

MEMORY_PATCH(QUICK_PATCH, SHARED_MEMORY_ACCESS)
{
    note_access(by, WT_SHARED, pointer, size, flags, data);
}

MEMORY_PATCH(QUICK_PATCH, LOCAL_MEMORY_ACCESS)
{
    note_access(by, WT_LOCAL, pointer, size, flags, data);
}

MEMORY_PATCH(PATCH, REMOTE_SHARED_MEMORY_ACCESS)
{
    uint32_t address = (uint64_t)pointer;
    const void *readable = nullptr;
#if __CUDA_ARCH__ >= 900
    asm("cvta.shared::cluster.u64 %0, %1;" : "=l"(readable) : "l"((uint64_t)address));
#endif
    guard_and_record(lanes, describe(WT_CLUSTER, address, readable, size, flags, data));
}

/* What a store passes as its value is the lane's fragment, not the row at its address. */
PATCH(MATRIX_MEMORY_ACCESS, (uint32_t address, uint32_t size, uint32_t flags, uint32_t count, const void *),
      (address, size, flags, count, nullptr))
{
    uint32_t rows = lanes.mask & (uint32_t)wt_low_bits(~0ULL, MATRIX_ROWS * count);
    access what =
        describe(WT_SHARED, shared_offset(address), __cvta_shared_to_generic(address), size, flags, nullptr);
    what.flags = WT_MATRIX;
    if (rows >> read_laneid() & 1) guard_and_record(only(lanes, rows), what);
}

PATCH(CACHE_CONTROL, (void *pointer, Sanitizer_CacheControlInstructionKind), (pointer, {}))
{
    note_at(lanes, WT_PREFETCH, WT_GLOBAL, (uint64_t)pointer, 0);
}

/* Memory that comes and goes. */

WT_INLINE void note_malloc(const warp &lanes, void *pointer, uint64_t size)
{
    if (pointer) note_heap_block(lanes.control, (uint64_t)pointer, size);
    note_at(lanes, WT_MALLOC, WT_GLOBAL, (uint64_t)pointer, size);
}

PATCH(DEVICE_SIDE_MALLOC, (void *pointer, uint64_t size), (pointer, size))
{
    note_malloc(lanes, pointer, size);
}

PATCH(DEVICE_ALIGNED_MALLOC, (void *pointer, uint64_t size), (pointer, size))
{
    note_malloc(lanes, pointer, size);
}

PATCH(DEVICE_SIDE_FREE, (void *pointer), (pointer))
{
    note_at(lanes, WT_FREE, WT_GLOBAL, (uint64_t)pointer, 0);
}

PATCH(SET_SHARED_MEMORY_SIZE, (uint32_t size), (size))
{
    record_plain(lanes, WT_RESIZE_SHARED, size);
}

/* Barriers. */

WT_OUT_OF_LINE void note_counted_barrier(caller by, uint64_t operand, uint32_t flags)
{
    warp lanes = lanes_of(by);
    record_plain(lanes, WT_BARRIER, operand, flags);
    if (leads(lanes)) flag_launch(lanes.control, slot_of(lanes), HAS_COUNTED_BARRIER);
    __syncwarp(by.mask);
}

QUICK_PATCH(BARRIER, (uint32_t number, uint32_t threads, uint32_t flags), (number, threads, flags))
{
    uint32_t unaligned = flags & SANITIZER_BARRIER_FLAG_UNALIGNED_ALLOWED ? WT_UNALIGNED : 0;
    if (threads)
        note_counted_barrier(by, (uint64_t)threads << 32 | number, unaligned);
    else
        note_frequent(by, WT_BARRIER, number, unaligned);
}

QUICK_PATCH(SYNCWARP, (uint32_t mask), (mask))
{
    note_frequent({by.userdata, by.pc, __match_any_sync(by.mask, mask)}, WT_SYNCWARP, mask);
    __syncwarp(by.mask);
}

PATCH(CLUSTER_BARRIER_ARRIVE, (), ())
{
    record_plain(lanes, WT_CLUSTER_ARRIVE);
}

PATCH(CLUSTER_BARRIER_WAIT_ENTRY, (), ())
{
    record_plain(lanes, WT_CLUSTER_WAIT);
    if (leads(lanes)) flag_launch(lanes.control, slot_of(lanes), HAS_COUNTED_BARRIER);
}

PATCH(CLUSTER_BARRIER_WAIT, (), ())
{
    record_plain(lanes, WT_CLUSTER_RELEASE);
}

WT_INLINE void note_mbarrier(const warp &lanes, uint32_t address, uint64_t action, uint32_t data)
{
    note_at(lanes, WT_MBARRIER, WT_CLUSTER, address, action << 32 | data);
}

static_assert((int)WT_MBARRIER_INIT == SANITIZER_CUDA_BARRIER_INIT &&
              (int)WT_MBARRIER_INVALIDATE == SANITIZER_CUDA_BARRIER_INVALIDATE);

/* The API leaves `data` undefined but for an arrival's count. */
PATCH(CUDA_BARRIER, (void *barrier, uint32_t action, uint32_t data), (barrier, action, data))
{
    if (action == SANITIZER_CUDA_BARRIER_WAIT) return;
    uint32_t first_counted =
        __CUDA_ARCH__ >= 900 ? SANITIZER_CUDA_BARRIER_ARRIVE : SANITIZER_CUDA_BARRIER_ARRIVE_NOCOMPLETE;
    bool has_count = action >= first_counted && action <= SANITIZER_CUDA_BARRIER_ARRIVE_DROP_NOCOMPLETE;
    note_mbarrier(lanes, (uint64_t)barrier, action, has_count ? data : 0);
}

PATCH(CUDA_BARRIER_ATTEMPT, (void *barrier, uint32_t action, uint32_t, uint32_t succeeded),
      (barrier, action, 0, succeeded))
{
    if (action != SANITIZER_CUDA_BARRIER_WAIT) return;
    note_mbarrier(lanes, (uint64_t)barrier, succeeded ? WT_MBARRIER_WAITED : WT_MBARRIER_WAIT_FAILED, 0);
}

PATCH(MEMCPY_ASYNC_BARRIER, (uint32_t barrier), (barrier))
{
    note_mbarrier(lanes, barrier, WT_MBARRIER_ASYNC_ARRIVE, 0);
}

PATCH(TENSOR_CORE_BARRIER, (uint32_t barrier, uint32_t is_multicast, uint32_t targets),
      (barrier, is_multicast, targets))
{
    if (leads(lanes))
        note_mbarrier(only(lanes, 1U << leader(lanes)), barrier, WT_MBARRIER_TENSOR_ARRIVE,
                      is_multicast ? targets : 0);
}

/* Asynchronous copies. */

WT_OUT_OF_LINE void note_unusual_half(caller by, uint32_t kind, uint32_t space, uint64_t address,
                                      uint32_t size)
{
    guard_and_record(lanes_of(by), {kind, space, WT_ASYNC, size, address});
}

WT_INLINE void note_half(caller by, uint32_t kind, uint32_t space, uint64_t address, uint32_t size)
{
    wt_record_header header = {};
    if (describe_short(by, {kind, space, WT_ASYNC, size, address}, &header))
        write_short(by, header);
    else
        note_unusual_half(by, kind, space, address, size);
}

QUICK_PATCH(MEMCPY_ASYNC, (void *from, uint32_t to, uint32_t size), (from, to, size))
{
    uint32_t reading = __ballot_sync(by.mask, from != nullptr); /* the others fill with zeros */
    if (from) note_half({by.userdata, by.pc, reading}, WT_LOAD, WT_GLOBAL, (uint64_t)from, size);
    by.mask = __ballot_sync(by.mask, true); /* less those that were withheld */
    note_half(by, WT_STORE, WT_SHARED, shared_offset(to), size);
    __syncwarp(by.mask);
}

QUICK_PATCH(PIPELINE_COMMIT, (), ())
{
    note_frequent(by, WT_ASYNC_COMMIT);
}

QUICK_PATCH(PIPELINE_WAIT, (uint32_t groups), (groups))
{
    note_frequent(by, WT_ASYNC_WAIT, groups);
}

WT_OUT_OF_LINE void note_remote(warp lanes, uint32_t kind, uint32_t to, uint32_t barrier, uint32_t size,
                                const void *value)
{
    guard_and_record(only(lanes, __match_any_sync(lanes.mask, barrier)),
                     {kind, WT_CLUSTER, WT_BULK, size, to, barrier, value});
}

PATCH(ASYNC_STORE, (uint32_t to, uint32_t barrier, void *value, uint32_t size), (to, barrier, value, size))
{
    note_remote(lanes, WT_STORE, to, barrier, size, value);
}

PATCH(ASYNC_REDUCTION, (uint32_t to, uint32_t barrier, uint32_t size), (to, barrier, size))
{
    note_remote(lanes, WT_ATOMIC, to, barrier, size, nullptr);
}

/* One end of a bulk copy. */
struct end {
    uint32_t space;
    uint64_t address;
};

WT_INLINE end in_cluster(uint32_t address, bool is_multicast = false)
{
    if (is_multicast || address >> WT_CLUSTER_RANK_SHIFT != read_cluster_ctarank())
        return {WT_CLUSTER, address};
    return {WT_SHARED, shared_offset(address)};
}

WT_OUT_OF_LINE void note_bulk(warp lanes, uint32_t kind, end at, uint32_t size, uint64_t operand)
{
    if (size && leads(lanes))
        guard_and_record(only(lanes, 1U << leader(lanes)),
                         {kind, at.space, WT_BULK, size, at.address, operand});
}

WT_OUT_OF_LINE void note_copy(warp lanes, uint32_t kind, end to, end from, uint32_t units, uint64_t operand)
{
    note_bulk(lanes, WT_LOAD, from, units * BULK_UNIT_BYTES, operand);
    note_bulk(lanes, kind, to, units * BULK_UNIT_BYTES, operand);
}

PATCH(BULK_COPY_GLOBAL_TO_SHARED,
      (uint64_t from, uint32_t to, uint32_t barrier, uint32_t data, uint32_t is_multicast),
      (from, to, barrier, data, is_multicast))
{
    uint64_t targets = is_multicast ? data >> 16 : 0;
    note_copy(lanes, WT_STORE, in_cluster(to, is_multicast), {WT_GLOBAL, from}, data & 0xffff,
              targets << 32 | barrier);
}

PATCH(BULK_COPY_SHARED_TO_GLOBAL, (uint64_t to, uint32_t from, uint32_t units), (to, from, units))
{
    note_copy(lanes, WT_STORE, {WT_GLOBAL, to}, in_cluster(from), units, 0);
}

PATCH(BULK_REDUCTION_SHARED_TO_GLOBAL, (uint64_t to, uint32_t from, uint32_t units), (to, from, units))
{
    note_copy(lanes, WT_ATOMIC, {WT_GLOBAL, to}, in_cluster(from), units, 0);
}

PATCH(BULK_COPY_SHARED_TO_SHARED, (uint32_t from, uint32_t to, uint32_t barrier, uint32_t units),
      (from, to, barrier, units))
{
    note_copy(lanes, WT_STORE, in_cluster(to), in_cluster(from), units, barrier);
}

PATCH(BULK_REDUCTION_SHARED_TO_SHARED, (uint32_t from, uint32_t to, uint32_t barrier, uint32_t units),
      (from, to, barrier, units))
{
    note_copy(lanes, WT_ATOMIC, in_cluster(to), in_cluster(from), units, barrier);
}

PATCH(MEMSET_SHARED, (uint32_t to, uint32_t units), (to, units))
{
    if (leads(lanes))
        record(only(lanes, 1U << leader(lanes)),
               {WT_STORE, WT_SHARED, WT_BULK, units * MEMSET_UNIT_BYTES, shared_offset(to)});
}

/* Warpgroup matrix products. Their operands are addressed without the block's rank. */

WT_OUT_OF_LINE void note_operand(warp lanes, uint32_t address, uint32_t size)
{
    if (size && leads(lanes))
        record(only(lanes, 1U << leader(lanes)),
               {WT_LOAD, WT_SHARED, WT_WARPGROUP, size, wt_low_bits(address, WT_CLUSTER_RANK_SHIFT)});
}

PATCH(WARPGROUP_MMA_ASYNC,
      (uint32_t a, uint32_t a_size, uint32_t b, uint32_t b_size, uint32_t flags, uint32_t performing),
      (a, a_size, b, b_size, flags, performing))
{
    if (performing) {
        note_operand(lanes, a, a_size);
        note_operand(lanes, b, b_size);
    }
    if (flags & SANITIZER_WARPGROUP_MMA_ASYNC_FLAG_COMMIT_GROUP) record_plain(lanes, WT_WARPGROUP_COMMIT);
}

PATCH(WARPGROUP_WAIT_GROUP, (uint32_t groups, uint32_t), (groups, 0))
{
    record_plain(lanes, WT_WARPGROUP_WAIT, groups);
}

PATCH(WARPGROUP_FENCE, (uint32_t), (0))
{
    record_plain(lanes, WT_WARPGROUP_FENCE);
}

/* Writes the usual records, which are a header alone, without leaving the patch.
 *
 * A patch's time goes into its stack: the API saves the program's registers there at each call, and the
 * stacks of all resident warps overflow the caches. So this code must fit in a patch's few registers. It
 * works in 32 bits, and keeps nothing across a call: whatever it cannot do is left whole to the general code.
 */
#ifndef WT_INJECT_DEVICE_QUICK_CUH
#define WT_INJECT_DEVICE_QUICK_CUH

#include "inject/device/withhold.cuh"

/* A `warp` as it takes the fewest registers. */
struct caller {
    const void *userdata;
    uint32_t pc, mask;
};

/* The second half of a header. */
struct summary {
    uint64_t what, where;
};

WT_INLINE warp lanes_of(caller by)
{
    return warp_at(by.userdata, by.pc, by.mask);
}

WT_INLINE void store_header(caller by, summary half, uint32_t ring, uint32_t place)
{
    warp lanes = lanes_of(by);
    wt_record_header header = header_of(lanes, 0, 0, 0);
    header.first_tag = WT_TAG_HEADER;
    header.stamp = now_ns() >> WT_STAMP_SHIFT;
    header.words[2] = half.what;
    header.words[3] = half.where;
    store_cell(lanes, word_at(lanes.control, ring, place), header.words);
}

/* `place` is the leader's. */
WT_OUT_OF_LINE void store_when_free(caller by, summary half, uint64_t place)
{
    warp lanes = lanes_of(by);
    uint32_t ring = ring_of(lanes);
    if (leads(lanes)) place = await_place(lanes.control, ring, place, WT_CELL_WORDS);
    place = __shfl_sync(by.mask, place, leader(lanes));
    if (place != ABANDONED) store_header(by, half, ring, place);
    __syncwarp(by.mask);
}

/* The header needs only its kind, space, address, strides, size and flags. The block must fit in it. */
WT_INLINE void write_short(caller by, wt_record_header header)
{
    const uint32_t must_wait = 1; /* no cell begins there */
    warp lanes = lanes_of(by);
    header.second_tag = WT_TAG_HEADER;
    header.warp = warp_in_block();
    header.block = linear_block();
    summary half = {header.words[2], header.words[3]};
    uint32_t ring = wt_ring_of(lanes.control->settings.shape, lanes.key, header.block), at = 0;
    uint64_t place = 0;
    if (leads(lanes)) at = reserve(lanes.control, ring, WT_CELL_WORDS, &place) ? place : must_wait;
    at = __shfl_sync(by.mask, at, leader(lanes));
    if (at == must_wait) return store_when_free(by, half, place);
    store_header(by, half, ring, at);
    __syncwarp(by.mask);
}

WT_INLINE bool is_block_short()
{
    return linear_block() >> WT_BLOCK_BITS == 0;
}

/* An event without addresses. The block and the operand must fit in a header. */
WT_INLINE void write_plain(caller by, uint32_t kind, uint64_t operand, uint32_t flags)
{
    wt_record_header header = {};
    header.kind = kind;
    header.address = operand;
    header.row_shift = WT_SINGLE_ROW;
    header.flags = flags;
    write_short(by, header);
}

/* As fit_strides, for addresses that share their high half, and strides that a header has room for. Each lane
 * answers for itself. */
WT_INLINE bool fit_short_strides(uint32_t mask, uint32_t address, uint32_t base, wt_record_header *header)
{
    int lane = read_laneid(), first = __ffs(mask) - 1;
    int32_t distance = address - base,
            stride = __shfl_sync(mask, distance, mask >> first & 2 ? first + 1 : first);
    bool fits = address >= base == distance >= 0;
    uint32_t missed = __ballot_sync(mask, distance != stride * (lane - first));
    header->row_shift = WT_SINGLE_ROW;
    if (!missed) return wt_pack_strides(header, stride, 0) && fits;

    int next_row = __ffs(missed) - 1, shift = 31 - __clz(next_row ^ first), columns = (1 << shift) - 1;
    distance -= stride * ((lane & columns) - (first & columns));
    int32_t row_stride = __shfl_sync(mask, distance, next_row);
    header->row_shift = shift;
    return wt_pack_strides(header, stride, row_stride) && fits &&
           distance == row_stride * ((lane >> shift) - (first >> shift));
}

/* Fills in the header of an access that is plainly harmless and keeps no values. False for any other. */
WT_INLINE bool describe_short(caller by, const access &what, wt_record_header *header)
{
    const uint32_t largest_size = 16;
    warp lanes = lanes_of(by);
    uint32_t size = what.size_bytes, low = what.address, high = what.address >> 32, first = leader(lanes);
    bool is_short = !what.operand && size - 1 < largest_size && !((low | size) & (size - 1)) &&
                    is_block_short() && is_reachable(lanes, what, false) &&
                    !wants_value(lanes.control, what.value, size);
    if (what.space == WT_GLOBAL)
        is_short &= high == __shfl_sync(by.mask, high, first);
    else
        high = 0;
    uint32_t base = __shfl_sync(by.mask, low, first);
    header->size_code = __ffs(size);
    is_short &= fit_short_strides(by.mask, low, base, header);
    header->kind = what.kind;
    header->space = what.space;
    header->address = (uint64_t)high << 32 | base;
    header->flags = what.flags;
    return __all_sync(by.mask, is_short);
}

#endif

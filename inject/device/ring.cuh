/* Writes records into the channel; collector/channel.h gives their layout. */
#ifndef WT_INJECT_DEVICE_RING_CUH
#define WT_INJECT_DEVICE_RING_CUH

#include "inject/device/values.cuh"

/* Notices in a ring's head, which a warp gets for nothing with each reservation. */
constexpr uint64_t ABANDONED = 1ULL << 63, FAULT_PENDING = 1ULL << 62;

constexpr uint32_t FIRST_NAP_NS = 2000, LONGEST_NAP_NS = 256000;

WT_OUT_OF_LINE void fault_if_stalled(wt_control *control);

WT_INLINE uint32_t ring_of(const warp &lanes)
{
    return wt_ring_of(lanes.control->settings.shape, lanes.key, linear_block());
}

WT_INLINE void notify_all_warps(wt_control *control, uint64_t notice)
{
    for (uint32_t ring = 0; ring < control->settings.shape.ring_count; ring++)
        atomicOr(&control->rings[ring].head, notice);
}

/* Waits until the collector has read this many words of the ring. False if it never will. Thousands of warps
 * may wait, so only those `within` so many words of the last known tail ask the host; they tell the others.
 */
WT_OUT_OF_LINE bool await_tail(wt_control *control, uint32_t ring, uint64_t words, uint32_t within)
{
    const wt_channel *channel = control->settings.channel;
    wt_ring_counters *counters = &control->rings[ring];
    for (uint32_t nap_ns = FIRST_NAP_NS;; nap_ns = min(2 * nap_ns, LONGEST_NAP_NS)) {
        uint64_t tail = fresh(counters->tail);
        if (tail >= words) return true;
        if (words - tail <= within) {
            tail = fresh(channel->tails[ring].words);
            atomicMax(&counters->tail, tail);
            if (tail >= words) return true;
            if (nap_ns == LONGEST_NAP_NS && fresh(channel->abandoned)) atomicOr(&counters->head, ABANDONED);
        }
        if (fresh(counters->head) & ABANDONED) return false;
        __nanosleep(nap_ns);
    }
}

/* For one lane to call. Takes a place in the ring. False if it must go through await_place. */
WT_INLINE bool reserve(wt_control *control, uint32_t ring, uint32_t words, uint64_t *place)
{
    wt_ring_counters *counters = &control->rings[ring];
    uint64_t tail = fresh(counters->tail);
    *place = atomicAdd(&counters->head, words);
    return *place + words <= tail + control->settings.shape.ring_words;
}

/* Heeds the notices that came with a place, and returns it once it is free; or ABANDONED. */
WT_INLINE uint64_t await_place(wt_control *control, uint32_t ring, uint64_t place, uint32_t words)
{
    if (place >= FAULT_PENDING) {
        fault_if_stalled(control);
        if (place & ABANDONED) return ABANDONED;
        place -= FAULT_PENDING;
    }
    uint32_t capacity = control->settings.shape.ring_words;
    bool is_free =
        place + words <= capacity || await_tail(control, ring, place + words - capacity, WT_MIN_RING_WORDS);
    return is_free ? place : ABANDONED;
}

WT_INLINE uint64_t *word_at(const wt_control *control, uint32_t ring, uint64_t place)
{
    wt_channel_shape shape = control->settings.shape;
    return wt_ring_words(control->settings.channel, shape, ring) + ((uint32_t)place & (shape.ring_words - 1));
}

WT_INLINE void store_word(uint64_t *at, uint64_t payload)
{
    asm volatile("st.volatile.global.u64 [%0], %1;" ::"l"(at), "l"(wt_payload_word(payload)) : "memory");
}

WT_INLINE void store_step(uint64_t *word, uint32_t index, uint16_t step)
{
    asm volatile("st.volatile.global.u16 [%0], %1;" ::"l"((uint16_t *)word + index), "h"(step) : "memory");
}

WT_INLINE void store_pair(uint64_t *at, uint64_t first, uint64_t second)
{
    asm volatile("st.volatile.global.v2.u64 [%0], {%1, %2};" ::"l"(at), "l"(first), "l"(second) : "memory");
}

/* Where there are two lanes, each stores half, so that the cell crosses the bus in one piece. */
WT_INLINE void store_cell(const warp &lanes, uint64_t *at, const uint64_t *words)
{
    uint32_t lane = 1U << read_laneid(), others = lanes.mask & (lanes.mask - 1);
    bool is_first = lane == (lanes.mask ^ others), is_second = lane == (others & -others);
    uint64_t left = words[0], right = words[1];
    if (is_second) left = words[2], right = words[3];
    if (is_first || is_second) store_pair(at + 2 * is_second, left, right);
    if (!others) store_pair(at + 2, words[2], words[3]);
}

WT_INLINE wt_record_header header_of(const warp &lanes, uint32_t kind, uint32_t space, uint32_t flags)
{
    wt_record_header header = {};
    header.pc = lanes.pc;
    header.mask = lanes.mask;
    header.launch_key = lanes.key;
    header.kind = kind;
    header.space = space;
    header.warp = warp_in_block();
    header.row_shift = WT_SINGLE_ROW;
    header.flags = flags;
    return header;
}

/* Reserves a record of so many words, and writes its header. Returns its place, or ABANDONED. */
WT_INLINE uint64_t begin_record(const warp &lanes, wt_record_header header, uint32_t words)
{
    uint32_t ring = ring_of(lanes);
    uint64_t place = 0;
    if (leads(lanes) && !reserve(lanes.control, ring, words, &place))
        place = await_place(lanes.control, ring, place, words);
    place = __shfl_sync(lanes.mask, place, leader(lanes));
    if (place == ABANDONED) return ABANDONED;
    header.stamp = now_ns() >> WT_STAMP_SHIFT;
    store_cell(lanes, word_at(lanes.control, ring, place), header.words);
    return place;
}

/* One lane's part in an event. All but `address` and `value` is the same in every lane. */
struct access {
    uint32_t kind : 8, space : 8, flags : 16, size_bytes;
    uint64_t address, operand;
    const void *value; /* see value_word */
};

/* Finds strides that give every lane's address from the first's, and the lanes to a row. A block narrower
 * than a warp makes several rows: the first lane to leave the line is the first of the second row. */
WT_INLINE bool fit_strides(const warp &lanes, uint64_t address, wt_record_fields *fields, uint32_t *row_shift)
{
    int lane = read_laneid(), first = leader(lanes);
    int64_t distance = address - fields->address;
    uint32_t others = lanes.mask & (lanes.mask - 1);
    if (!others) return true;
    int second = __ffs(others) - 1;
    int32_t stride = __shfl_sync(lanes.mask, (int32_t)distance, second);
    if (second != first + 1) stride /= second - first;
    fields->lane_stride = stride;
    uint32_t missed = __ballot_sync(lanes.mask, distance != (int64_t)stride * (lane - first));
    if (!missed) return true;

    int next_row = __ffs(missed) - 1, shift = 31 - __clz(next_row ^ first), columns = (1 << shift) - 1;
    int64_t across = distance - (int64_t)stride * ((lane & columns) - (first & columns));
    fields->row_stride = __shfl_sync(lanes.mask, (int32_t)across, next_row);
    *row_shift = shift;
    return __all_sync(lanes.mask,
                      across == (int64_t)fields->row_stride * ((lane >> shift) - (first >> shift)));
}

/* The lane's step, and the fields that go with it; or 0, and those of a full list, if any lane has none. */
WT_INLINE uint16_t fit_steps(const warp &lanes, const access &what, wt_record_fields *fields)
{
    unsigned shift = __ffs(what.size_bytes | WT_MAX_VALUE_BYTES) - 1;
    uint16_t step = wt_step_over(what.address - fields->address, shift);
    bool fits = __all_sync(lanes.mask, step);
    if (!fits) fields->address = 0;
    fields->lane_stride = fits << shift;
    fields->row_stride = 0;
    return fits ? step : 0;
}

/* Any record. Returns the place after it, or ABANDONED. */
WT_OUT_OF_LINE uint64_t record(warp lanes, access what)
{
    wt_record_header header = header_of(lanes, what.kind, what.space, what.flags);
    wt_record_fields fields = {};
    fields.address = __shfl_sync(lanes.mask, what.address, leader(lanes));
    fields.operand = what.operand;
    fields.block = linear_block();
    fields.size_bytes = what.size_bytes;
    uint32_t row_shift = WT_SINGLE_ROW;
    uint16_t step = 0;
    if (fit_strides(lanes, what.address, &fields, &row_shift)) {
        header.row_shift = row_shift;
    } else {
        header.has_list = true;
        step = fit_steps(lanes, what, &fields);
        header.is_wide = !step && __any_sync(lanes.mask, what.address >> WT_ADDRESS_BITS != 0);
    }
    header.has_values = __any_sync(lanes.mask, wants_value(lanes.control, what.value, what.size_bytes));
    uint32_t value_planes = header.has_values ? wt_value_planes(what.size_bytes) : 0;
    uint32_t count = __popc(lanes.mask), step_words = step ? wt_step_words(count) : 0,
             planes = (header.has_list && !step) + header.is_wide + value_planes;
    wt_pack_header(&header, &fields);
    uint32_t fixed_words = WT_CELL_WORDS << header.has_extra,
             words = fixed_words + wt_whole_cells(step_words + planes * count);
    uint64_t place = begin_record(lanes, header, words), end = place + words;
    if (place == ABANDONED) return ABANDONED;

    uint32_t ring = ring_of(lanes);
    if (header.has_extra) {
        wt_record_extra extra;
        wt_pack_extra(&extra, &fields);
        store_cell(lanes, word_at(lanes.control, ring, place + WT_CELL_WORDS), extra.words);
    }
    uint32_t rank = __popc(lanes.mask & ((1U << read_laneid()) - 1));
    place += fixed_words;
    if (step)
        store_step(word_at(lanes.control, ring, place + rank / WT_WORD_STEPS), rank % WT_WORD_STEPS, step);
    place += step_words + rank;
    auto put = [&](uint64_t payload) {
        store_word(word_at(lanes.control, ring, place), payload);
        place += count;
    };
    if (header.has_list && !step) put(wt_low_bits(what.address, WT_ADDRESS_BITS));
    if (header.is_wide) put(what.address >> WT_ADDRESS_BITS);
#pragma unroll 1
    for (uint32_t plane = 0; plane < value_planes; plane++)
        put(value_word(what.value, what.size_bytes, plane));
    return end;
}

/* An event without addresses, whose operand is the same in all lanes. */
WT_OUT_OF_LINE uint64_t record_plain(warp lanes, uint32_t kind, uint64_t operand = 0, uint32_t flags = 0)
{
    return record(lanes, {kind, WT_NO_SPACE, flags, 0, operand});
}

#endif

#include "format/codec/encode.h"

#include <stdlib.h>

#include "base/map.h"
#include "format/codec/packing.h"

enum {
    /* What the lowest, the width and the shift of packed values may cost. */
    PACKING_OVERHEAD_BYTES = 6,
    /* Shorter lists and values cost less than the distance to a copy. */
    SHORTEST_COPIED_LIST = 3,
    SHORTEST_COPIED_BYTES = 4,
};

static void put_layout(wt_bytes *out, const wt_batch *batch)
{
    wt_put_varint(out, batch->sites.count);
    uint64_t offset = 0, next_block = 0;
    for (size_t i = 0; i < batch->sites.count; i++) {
        const wt_site *site = &batch->sites.items[i];
        wt_put_varint(out, (uint32_t)(site->function + 1));
        wt_put_signed(out, site->offset - offset);
        offset = site->offset;
        const uint32_t rest[] = {site->kind, site->space, site->flags, site->size_bytes, site->unused_bytes};
        for (size_t j = 0; j < WT_COUNT(rest); j++)
            wt_put_varint(out, rest[j]);
    }
    wt_put_varint(out, batch->runs.count);
    for (size_t i = 0; i < batch->runs.count; i++) {
        const wt_run *run = &batch->runs.items[i];
        wt_put_varint(out, run->block - next_block);
        wt_put_varint(out, run->event_count << 1 | run->ends_block);
        next_block = run->block + 1;
    }
}

/* Notes the current event under this hash, and returns the one that was there, or WT_NONE. */
static uint32_t swap_recent(uint32_t *recent, uint64_t hash, const wt_predictor *p)
{
    uint32_t *slot = &recent[wt_hash_mix(0, hash) % WT_RECENT_SLOTS], earlier = *slot - 1;
    *slot = p->index + 1;
    return earlier;
}

static uint64_t fold(uint64_t hash, uint64_t word)
{
    return (hash << 7 | hash >> 57) * 5 + word;
}

static wt_form put_copy(wt_encoding *e, const wt_predictor *p, uint32_t original)
{
    wt_put_varint(&e->streams[WT_CODEC_LANES], original == p->reference ? 0 : p->index - original);
    return WT_FORM_COPY;
}

/* Whether the list is that of event `other` plus a constant; if so, sets its anchor. */
static bool is_moved_list(const wt_batch *batch, const wt_predictor *p, uint32_t other, uint64_t *anchor)
{
    if (other == WT_NONE) return false;
    const wt_event *event = &p->events[p->index], *original = &p->events[other];
    unsigned count = wt_lane_count(event->mask);
    if (original->list == WT_NONE || wt_lane_count(original->mask) != count) return false;
    const uint64_t *list = batch->addresses.items + event->list,
                   *old = batch->addresses.items + original->list;
    uint64_t move = list[0] - old[0];
#pragma GCC unroll 8
    for (unsigned i = 1; i < count; i++)
        if (list[i] - old[i] != move) return false;
    *anchor = p->trails[other].anchor + move;
    return true;
}

static wt_form put_list(wt_encoding *e, const wt_batch *batch, const wt_predictor *p, uint64_t *anchor)
{
    if (is_moved_list(batch, p, p->reference, anchor)) return put_copy(e, p, p->reference);
    const wt_event *event = &p->events[p->index];
    const uint64_t *list = batch->addresses.items + event->list;
    unsigned count = wt_lane_count(event->mask);
    if (count >= SHORTEST_COPIED_LIST) {
        uint64_t hash = count;
        for (unsigned i = 1; i < count; i++)
            hash = fold(hash, list[i] - list[0]);
        uint32_t earlier = swap_recent(e->recent_lists, hash, p);
        if (is_moved_list(batch, p, earlier, anchor)) return put_copy(e, p, earlier);
    }
    wt_packing packing = wt_choose_packing(list, count);
    wt_pack(&e->streams[WT_CODEC_LANES], &e->plain, packing, list, count);
    *anchor = packing.lowest;
    return WT_FORM_PACKED;
}

static size_t value_bytes(const wt_predictor *p, const wt_event *event)
{
    return (size_t)p->sites[event->site].size_bytes * wt_lane_count(event->mask);
}

static bool has_values(const wt_batch *batch, const wt_predictor *p, uint32_t other, const uint8_t *values,
                       size_t size)
{
    if (other == WT_NONE) return false;
    const wt_event *original = &p->events[other];
    return original->values != WT_NONE && value_bytes(p, original) == size &&
           memcmp(batch->values.items + original->values, values, size) == 0;
}

static uint64_t hash_bytes(const uint8_t *bytes, size_t size)
{
    uint64_t hash = size;
    wt_cursor in = wt_cursor_over(bytes, size);
    while (in.left >= sizeof hash)
        hash = fold(hash, wt_take_fixed(&in, sizeof hash));
    return fold(hash, wt_take_fixed(&in, in.left));
}

/* False, with nothing written, if packing would not pay. */
static bool put_packed_values(wt_encoding *e, const uint8_t *values, size_t size, unsigned element_bytes)
{
    size_t count = element_bytes ? size / element_bytes : 0;
    if (!count || size <= PACKING_OVERHEAD_BYTES) return false;
    uint64_t numbers[WT_MAX_VALUE_ELEMENTS];
    wt_cursor in = wt_cursor_over(values, size);
    /* The usual size is spelt out, so that it compiles to plain loads. */
    for (size_t i = 0; i < count; i++)
        numbers[i] = element_bytes == sizeof(uint32_t) ? wt_take_fixed(&in, sizeof(uint32_t))
                                                       : wt_take_fixed(&in, element_bytes);
    wt_packing packing = wt_choose_packing(numbers, count);
    /* Integers on both sides of 0 are close together once their sign is flipped. A decoder need not know: the
     * sum that it makes wraps at the element's size. */
    uint64_t sign = UINT64_C(1) << (8 * element_bytes - 1);
    if (packing.width + packing.shift < 8 * element_bytes) sign = 0;
    for (size_t i = 0; sign && i < count; i++)
        numbers[i] ^= sign;
    if (sign) packing = wt_choose_packing(numbers, count);
    if (count * packing.width / 8 + PACKING_OVERHEAD_BYTES >= size) return false;
    wt_put_varint(&e->streams[WT_CODEC_LANES], packing.lowest ^ sign);
    wt_pack(&e->streams[WT_CODEC_LANES], &e->plain, packing, numbers, count);
    return true;
}

static void put_sparse_values(wt_encoding *e, const uint8_t *values, size_t lane_bytes, unsigned lane_count)
{
    wt_bytes *out = &e->streams[WT_CODEC_LANES];
    uint32_t ranks = 0;
    for (unsigned rank = 0; rank < lane_count; rank++)
        if (!wt_is_left_out(values + rank * lane_bytes, lane_bytes)) ranks |= 1U << rank;
    wt_put_varint(out, wt_lane_count(ranks));
    const uint8_t *previous = values;
    for (unsigned next_rank = 0; ranks; ranks &= ranks - 1) {
        unsigned rank = wt_first_lane(ranks);
        const uint8_t *value = values + rank * lane_bytes;
        bool repeats = next_rank && memcmp(previous, value, lane_bytes) == 0;
        wt_put_varint(out, (rank - next_rank) << 1 | repeats);
        if (!repeats) wt_put_bytes(&e->plain, value, lane_bytes);
        previous = value;
        next_rank = rank + 1;
    }
}

static wt_form put_values(wt_encoding *e, const wt_batch *batch, const wt_predictor *p)
{
    const wt_event *event = &p->events[p->index];
    const uint8_t *values = batch->values.items + event->values;
    size_t size = value_bytes(p, event);
    if (has_values(batch, p, p->reference, values, size)) return put_copy(e, p, p->reference);
    if (size >= SHORTEST_COPIED_BYTES) {
        uint32_t earlier = swap_recent(e->recent_values, hash_bytes(values, size), p);
        if (has_values(batch, p, earlier, values, size)) return put_copy(e, p, earlier);
    }
    if (event->is_sparse) {
        put_sparse_values(e, values, p->sites[event->site].size_bytes, wt_lane_count(event->mask));
        return WT_FORM_PLAIN;
    }
    if (put_packed_values(e, values, size, wt_element_bytes(p->sites[event->site].size_bytes)))
        return WT_FORM_PACKED;
    wt_put_bytes(&e->plain, values, size);
    return WT_FORM_PLAIN;
}

/* An event with a list has no strides, whatever the batch holds in their place. */
static bool has_other_strides(const wt_event *event, const wt_event *reference)
{
    static const wt_event none = {.row_shift = WT_SINGLE_ROW};
    if (event->list != WT_NONE) return false;
    if (reference->list != WT_NONE) reference = &none;
    return event->lane_stride != reference->lane_stride || event->row_stride != reference->row_stride ||
           event->row_shift != reference->row_shift;
}

/* Writes what the control stream says of an event that was not guessed whole. */
static void put_control(wt_bytes *out, const wt_predictor *p, unsigned misses, uint8_t forms)
{
    const wt_event *event = &p->events[p->index];
    wt_put_varint(out, misses);
    if (misses & WT_MISS_PLACE) {
        wt_put_signed(out, (uint64_t)event->site - p->site);
        wt_put_varint(out, (uint8_t)(event->warp - p->warp) % WT_BLOCK_WARPS);
    }
    if (misses & WT_MISS_MASK) wt_put_fixed(out, event->mask, sizeof event->mask);
    if (misses & WT_MISS_FORMS) wt_put_varint(out, forms);
    if (misses & WT_MISS_STRIDES) {
        wt_put_signed(out, (uint64_t)event->lane_stride);
        wt_put_signed(out, (uint64_t)event->row_stride);
        wt_put_varint(out, event->row_shift);
    }
    if (misses & WT_MISS_REPEAT) wt_put_varint(out, event->repeat);
}

/* Stores the difference if there is one, and then returns `miss`. */
static unsigned put_difference(wt_bytes *out, uint64_t actual, uint64_t guess, wt_miss miss)
{
    if (actual == guess) return 0;
    wt_put_signed(out, actual - guess);
    return miss;
}

/* `hits` counts the events guessed whole since the last that was not. */
static void put_event(wt_encoding *e, const wt_batch *batch, wt_predictor *p, uint32_t *hits)
{
    const wt_event *event = &p->events[p->index];
    unsigned misses = 0;
    if (event->site != wt_reference_event(p)->site || event->warp != wt_guess_warp(p)) {
        misses = WT_MISS_PLACE;
        wt_predictor_relocate(p, event->site, event->warp);
    }
    uint64_t anchor = event->address;
    uint8_t forms = event->list == WT_NONE ? WT_FORM_NONE : put_list(e, batch, p, &anchor);
    if (event->values != WT_NONE)
        forms |= put_values(e, batch, p) << WT_FORM_BITS | (event->is_sparse ? WT_FORMS_SPARSE : 0);

    const wt_event *reference = wt_reference_event(p);
    if (event->mask != reference->mask) misses |= WT_MISS_MASK;
    if (forms != wt_reference_trail(p)->forms) misses |= WT_MISS_FORMS;
    if (has_other_strides(event, reference)) misses |= WT_MISS_STRIDES;
    if (event->repeat != reference->repeat) misses |= WT_MISS_REPEAT;
    misses |= put_difference(&e->streams[WT_CODEC_ANCHORS], anchor, wt_guess_anchor(p, event->site),
                             WT_MISS_ANCHOR);
    misses |= put_difference(&e->streams[WT_CODEC_OPERANDS], event->operand, wt_guess_operand(p, event->site),
                             WT_MISS_OPERAND);
    if (misses & WT_MISS_ANCHOR) wt_learn_anchor(p, event->site, anchor);
    if (event->time_ns) {
        misses |= WT_MISS_TIME;
        wt_put_signed(&e->streams[WT_CODEC_TIMES], event->time_ns - p->time_ns);
        p->time_ns = event->time_ns;
    }

    if (misses) {
        wt_put_varint(&e->streams[WT_CODEC_CONTROL], *hits);
        put_control(&e->streams[WT_CODEC_CONTROL], p, misses, forms);
    }
    *hits = misses ? 0 : *hits + 1;
    wt_predictor_advance(p, event, anchor, forms);
}

static inline bool has_same_shape(const wt_event *a, const wt_event *b)
{
    const size_t start = offsetof(wt_event, site), end = offsetof(wt_event, row_shift) + sizeof a->row_shift;
    return memcmp((const char *)a + start, (const char *)b + start, end - start) == 0;
}

/* Passes over events without lists or values that are guessed whole, up to `end`, and returns how many. */
__attribute__((noinline)) static uint32_t pass_guessed(wt_predictor *predictor, uint32_t end)
{
    wt_predictor p = *predictor; /* in registers */
    while (p.index < end && p.reference != WT_NONE) {
        const wt_event *event = &p.events[p.index];
        if ((event->list & event->values) != WT_NONE || event->time_ns ||
            !has_same_shape(event, wt_reference_event(&p)) || event->warp != wt_guess_warp(&p) ||
            event->address != wt_guess_anchor(&p, event->site) ||
            event->operand != wt_guess_operand(&p, event->site))
            break;
        wt_predictor_advance(&p, event, event->address, WT_FORM_NONE);
    }
    uint32_t count = p.index - predictor->index;
    *predictor = p;
    return count;
}

bool wt_encode_batch(wt_encoding *encoding, const wt_batch *batch)
{
    wt_predictor predictor;
    if (!wt_predictor_start(&predictor, &encoding->predictor, batch, batch->events.count)) return false;
    for (size_t i = 0; i < WT_CODEC_STREAMS; i++)
        wt_bytes_clear(&encoding->streams[i]);
    wt_bytes_clear(&encoding->deflated);
    wt_bytes_clear(&encoding->plain);
    memset(encoding->recent_lists, 0, sizeof encoding->recent_lists);
    memset(encoding->recent_values, 0, sizeof encoding->recent_values);

    put_layout(&encoding->streams[WT_CODEC_LAYOUT], batch);
    uint32_t hits = 0;
    for (uint32_t run = 0; run < batch->runs.count; run++) {
        uint32_t end = predictor.index + batch->runs.items[run].event_count;
        if (predictor.index < end) wt_predictor_enter_run(&predictor, run);
        while (predictor.index < end) {
            hits += pass_guessed(&predictor, end);
            if (predictor.index < end) put_event(encoding, batch, &predictor, &hits);
        }
    }
    wt_put_varint(&encoding->streams[WT_CODEC_CONTROL], hits);

    bool failed = encoding->plain.failed;
    for (size_t i = 0; i < WT_CODEC_STREAMS; i++) {
        wt_put_sized(&encoding->deflated, encoding->streams[i].items, encoding->streams[i].count);
        failed |= encoding->streams[i].failed;
    }
    return !failed && !encoding->deflated.failed;
}

void wt_encoding_free(wt_encoding *encoding)
{
    for (size_t i = 0; i < WT_CODEC_STREAMS; i++)
        free(encoding->streams[i].items);
    free(encoding->deflated.items);
    free(encoding->plain.items);
    wt_predictor_memory_free(&encoding->predictor);
}

#include "collector/drain/record.h"

#include <string.h>

static uint64_t word_at(const wt_ring *ring, uint32_t index)
{
    return __atomic_load_n(&ring->words[(ring->tail + index) & (ring->capacity - 1)], __ATOMIC_ACQUIRE);
}

static bool read_plane(const wt_ring *ring, uint32_t *index, unsigned count, uint64_t *payloads)
{
    for (unsigned i = 0; i < count; i++) {
        uint64_t word = word_at(ring, (*index)++);
        if ((word & WT_TAG_MASK) != WT_TAG_PAYLOAD) return false;
        payloads[i] = word >> WT_TAG_BITS;
    }
    return true;
}

/* Sets the offsets of all lanes, active or not, as that compiles to vectors. */
static bool read_steps(const wt_ring *ring, unsigned count, wt_ring_record *record)
{
    const uint64_t each_step = 0x0001000100010001;
    union {
        uint64_t words[WT_WARP_LANES / WT_WORD_STEPS];
        int16_t steps[WT_WARP_LANES];
    } list = {0};
    unsigned tagged = 0, words = wt_step_words(count);
    for (unsigned i = 0; i < words; i++) {
        list.words[i] = word_at(ring, record->words + i);
        tagged += (unsigned)__builtin_popcountll(list.words[i] & each_step * WT_TAG_PAYLOAD);
    }
    int16_t stride = (int16_t)record->event.lane_stride;
    for (unsigned i = 0; i < WT_WARP_LANES; i++)
        record->offsets[i] = (uint64_t)((int16_t)(list.steps[i] >> WT_TAG_BITS) * stride);
    record->event.lane_stride = 0;
    record->words += words;
    return tagged >= count;
}

static bool read_list(const wt_ring *ring, unsigned count, bool is_wide, wt_ring_record *record)
{
    if (record->event.lane_stride) return read_steps(ring, count, record);
    uint64_t *list = record->offsets, high[WT_WARP_LANES];
    if (!read_plane(ring, &record->words, count, list) ||
        (is_wide && !read_plane(ring, &record->words, count, high)))
        return false;
    for (unsigned i = 0; is_wide && i < count; i++)
        list[i] |= high[i] << WT_ADDRESS_BITS;
    uint64_t first = record->event.address = record->first_address = list[0];
    for (unsigned i = 0; i < count; i++)
        list[i] -= first;
    return true;
}

static bool read_payload(const wt_ring *ring, const wt_record_header *header, wt_ring_record *record)
{
    unsigned count = wt_lane_count(header->mask);
    uint64_t plane[WT_WARP_LANES];
    if (header->has_list && !read_list(ring, count, header->is_wide, record)) return false;
    uint32_t size = header->has_values ? WT_MIN(record->site.size_bytes, WT_MAX_VALUE_BYTES) : 0;
    for (uint32_t at = 0; at < size; at += 4) {
        if (!read_plane(ring, &record->words, count, plane)) return false;
        for (unsigned i = 0; i < count; i++)
            if (size - at >= 4)
                memcpy(record->values + i * size + at, &plane[i], 4);
            else
                memcpy(record->values + i * size + at, &plane[i], size - at);
    }
    record->words = wt_whole_cells(record->words);
    return true;
}

static wt_record_fields unpack(const wt_record_header *header, const wt_record_extra *extra)
{
    wt_record_fields fields = {.address = header->address, .block = header->block};
    if (header->has_extra) {
        fields.address |= (uint64_t)extra->address_high << WT_ADDRESS_BITS;
        fields.operand = (uint64_t)extra->operand_high << 32 | extra->operand_low;
        fields.block |= (uint64_t)extra->block_high << WT_BLOCK_BITS;
        fields.size_bytes = extra->size_bytes;
        fields.lane_stride = (int32_t)extra->lane_stride;
        fields.row_stride = (int32_t)extra->row_stride;
        return fields;
    }
    fields.size_bytes = 1U << header->size_code >> 1;
    wt_unpack_strides(header, &fields.lane_stride, &fields.row_stride);
    return fields;
}

static void interpret(const wt_record_header *header, const wt_record_fields *fields, wt_ring_record *record)
{
    wt_site *site = &record->site;
    wt_event *event = &record->event;
    *site = (wt_site){.size_bytes = fields->size_bytes,
                      .flags = header->flags,
                      .kind = header->kind,
                      .space = header->space};
    wt_interpret(header, fields, event);
    if (site->kind == WT_LOAD && !(site->flags & WT_BULK)) {
        site->unused_bytes = (uint32_t)event->operand;
        event->operand = 0;
    }
}

bool wt_ring_peek(const wt_ring *ring, wt_ring_record *record)
{
    wt_record_header header;
    wt_record_extra extra = {0};
    if (!wt_ring_read_cell(ring, 0, WT_TAG_HEADER, header.words)) return false;
    if (header.has_extra && !wt_ring_read_cell(ring, WT_CELL_WORDS, WT_TAG_PAYLOAD, extra.words))
        return false;
    wt_record_fields fields = unpack(&header, &extra);
    record->look = wt_look_of(&header);
    record->first_address = header.address;
    record->launch_key = header.launch_key;
    record->pc = header.pc;
    record->stamp = header.stamp;
    record->words = WT_CELL_WORDS << header.has_extra;
    record->block = fields.block;
    interpret(&header, &fields, record);
    return !(header.has_list || header.has_values) || read_payload(ring, &header, record);
}

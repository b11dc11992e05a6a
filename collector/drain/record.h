/* Takes records out of a ring. */
#ifndef WT_COLLECTOR_DRAIN_RECORD_H
#define WT_COLLECTOR_DRAIN_RECORD_H

#include <stdbool.h>
#include <string.h>

#include "collector/channel.h"
#include "format/batch.h"

typedef struct {
    uint64_t *words;
    uint32_t capacity;
    uint64_t tail; /* words read so far */
} wt_ring;

/* The program can scribble on the channel, so a record may hold anything. */
typedef struct {
    uint32_t launch_key, pc, stamp;
    uint32_t words;                      /* that it takes up in the ring */
    uint64_t block, look, first_address; /* the address is the first active lane's */
    wt_site site;                        /* without its function and offset */
    wt_event event;                      /* without its site and time; `list` and `values` are 0 or WT_NONE */
    /* With a list, the event's address is the first active lane's, and these lead from it to each. */
    uint64_t offsets[WT_WARP_LANES];
    uint8_t values[WT_WARP_LANES * WT_MAX_VALUE_BYTES];
} wt_ring_record;

/* Reads the record at the ring's tail. False if it is not all there. */
bool wt_ring_peek(const wt_ring *ring, wt_ring_record *record);

/* Reads so many words past the tail. They are read in order, so each pair's tag is seen before its other
 * word.
 */
static inline bool wt_ring_read_cell(const wt_ring *ring, uint32_t index, uint64_t tag, uint64_t *words)
{
    enum { LOOK_AHEAD_WORDS = 256 };
    const uint64_t *cell = &ring->words[(ring->tail + index) & (ring->capacity - 1)];
    words[0] = __atomic_load_n(&cell[0], __ATOMIC_ACQUIRE);
    words[1] = __atomic_load_n(&cell[1], __ATOMIC_ACQUIRE);
    words[2] = __atomic_load_n(&cell[2], __ATOMIC_ACQUIRE);
    words[3] = __atomic_load_n(&cell[3], __ATOMIC_ACQUIRE);
    if (((words[0] ^ tag) | (words[2] ^ tag)) & WT_TAG_MASK) return false;
    __builtin_prefetch(cell + LOOK_AHEAD_WORDS, 1);
    return true;
}

/* What the headers of one site have in common, unless their rows or their parts differ. Its low half holds
 * the pc, so it is never 0. */
static inline uint64_t wt_look_of(const wt_record_header *header)
{
    const wt_record_header bits = {.second_tag = WT_TAG_MASK, .kind = 31, .space = 7, .is_wide = 1};
    const unsigned past_strides = WT_BLOCK_BITS + WT_STRIDE_BITS;
    return (uint32_t)header->words[0] | (header->words[2] & bits.words[2]) << 32 |
           header->words[3] >> past_strides << past_strides;
}

/* Sets all of the event but its site. `list` and `values` are 0 or WT_NONE. */
static inline void wt_interpret(const wt_record_header *header, const wt_record_fields *fields,
                                wt_event *event)
{
    uint64_t address = fields->address, operand = fields->operand;
    uint32_t mask = header->mask;
    if (header->space == WT_NO_SPACE) {
        bool enters = header->kind == WT_ENTER;
        operand = enters ? address >> 32 : address;
        address = enters ? (uint32_t)address : 0;
    } else if (!(mask & 1) && mask && !header->has_list) {
        address -=
            wt_lane_offset(fields->lane_stride, fields->row_stride, header->row_shift, wt_first_lane(mask));
    }
    event->address = address;
    event->operand = operand;
    event->time_ns = 0;
    event->mask = mask;
    event->repeat = 1;
    event->list = header->has_list ? 0 : WT_NONE;
    event->values = header->has_values ? 0 : WT_NONE;
    event->lane_stride = fields->lane_stride;
    event->row_stride = fields->row_stride;
    event->row_shift = header->row_shift;
    event->warp = header->warp;
    event->is_sparse = false;
}

/* Clears so many words for the next lap, and moves the tail past them. */
static inline void wt_ring_advance(wt_ring *ring, uint32_t words)
{
    for (uint64_t end = ring->tail + words; ring->tail < end; ring->tail += WT_CELL_WORDS)
        memset(&ring->words[ring->tail & (ring->capacity - 1)], 0, WT_CELL_WORDS * sizeof *ring->words);
}

#endif

/* The memory through which one context's warps hand records to the collector; docs/recording.md gives the
 * reasons. The injector makes it, and the GPU, the injector and the collector all map it. Device code
 * includes this file. Both ends come from one build, so nothing here is stored or promised.
 *
 * All warps of a block write to one ring, at places reserved by an atomic counter in device memory. A record
 * is a header, then the parts that the header announces, padded to whole cells:
 *
 *     extra    one cell
 *     list     a word for each active lane: the low 48 bits of its address. If the record has a lane stride,
 *              a step of 16 bits for each instead, padded to whole words
 *     wide     a word for each active lane: the high 16
 *     values   for each 4 bytes of the access, a word for each active lane
 *
 * Every word, step, or aligned pair stored at once carries a tag, and the collector zeroes what it has read.
 * So a record is whole when all its tags are there, in whatever order they came, and warps need no fence. */
#ifndef WT_COLLECTOR_CHANNEL_H
#define WT_COLLECTOR_CHANNEL_H

#include <stdbool.h>
#include <stdint.h>

#include "format/kinds.h"

#ifdef __CUDACC__
#define WT_EITHER_SIDE static __host__ __device__ __forceinline__
#else
#define WT_EITHER_SIDE static inline
#endif

enum {
    WT_CELL_WORDS = 4,
    WT_MAX_RINGS = 256,
    WT_MIN_RING_WORDS = 512, /* holds the longest record */
    WT_LAUNCH_TAGS = 1 << 16,
    WT_PAGE_SHIFT = 21,
    WT_MAPPED_PAGES = 1 << 26,
    WT_ANSWERS = 1 << 12,
    WT_ADDRESS_BITS = 48,
    WT_PC_SHIFT = 4, /* instructions are 16 bytes long */
    WT_PC_BITS = 30,
    WT_BLOCK_BITS = 24,
    WT_STRIDE_BITS = 24,
    /* Where there are several rows: a bit that says which stride is narrow, that one, and the other. */
    WT_NARROW_STRIDE_BITS = 8,
    WT_WIDE_STRIDE_BITS = WT_STRIDE_BITS - 1 - WT_NARROW_STRIDE_BITS,
    WT_STAMP_SHIFT = 5,
    WT_STEP_BITS = 16,
    WT_WORD_STEPS = 64 / WT_STEP_BITS,
    /* A kind that never reaches a trace. Address: a page that may be ordinary host memory. The warp waits
     * until the record has been read, and then looks in `answers`. */
    WT_ASK_PAGE = 31,
};

enum { WT_TAG_MASK = 3, WT_TAG_BITS = 2, WT_TAG_HEADER = 1, WT_TAG_PAYLOAD = 2 };

typedef union {
    uint64_t words[WT_CELL_WORDS];
    struct {
        uint64_t first_tag : WT_TAG_BITS, pc : WT_PC_BITS, mask : 32;
        uint64_t stamp : 32, launch_key : 32;
        /* `address` is the first active lane's. Without a space it is the operand instead, and of WT_ENTER
         * it is the SM << 32 | the top of the stack. */
        uint64_t second_tag : WT_TAG_BITS,
                              kind : 5,
                              space : 3,
                              warp : 5,
                              is_wide : 1,
                              address : WT_ADDRESS_BITS;
        uint64_t block : WT_BLOCK_BITS,
                         strides : WT_STRIDE_BITS,
                                   row_shift : 3,
                                   size_code : 3, /* 0: no size; else 1 << (size_code - 1) bytes */
                                   flags : 7,
                                   has_extra : 1,
                                   has_list : 1,
                                   has_values : 1;
    };
} wt_record_header;

/* What does not fit in a header. Its size and strides replace the header's. */
typedef union {
    uint64_t words[WT_CELL_WORDS];
    struct { /* the operand of a load that is no bulk copy is its unused bytes */
        uint64_t tag_0 : WT_TAG_BITS, address_high : 30, operand_low : 32;
        uint64_t tag_1 : WT_TAG_BITS, size_bytes : 30, operand_high : 32;
        uint64_t tag_2 : WT_TAG_BITS, block_high : 30, lane_stride : 32;
        uint64_t tag_3 : WT_TAG_BITS, spare : 30, row_stride : 32;
    };
} wt_record_extra;

typedef struct {
    uint32_t abandoned;   /* nobody drains: warps that find no room stop recording */
    uint32_t stalled;     /* a launch with withheld lanes makes no progress: its fault is due */
    uint64_t announced;   /* launches whose messages the injector has sent */
    uint64_t stack_bytes; /* the most local memory that a thread may have */
    struct {
        uint64_t words; /* read so far */
        uint64_t padding[7];
    } tails[WT_MAX_RINGS] __attribute__((aligned(64)));
    uint32_t tag_users[WT_LAUNCH_TAGS];    /* launches not yet drained; a tag is reused only at 0 */
    uint64_t answers[WT_ANSWERS];          /* by page: the page << 1 | whether the GPU can reach it */
    uint32_t mapped[WT_MAPPED_PAGES / 32]; /* a bit for each page, modulo their number, that holds a buffer */
    /* The rings follow. */
} wt_channel;

/* Numbers from `first` and below `end`; all of them if `end` is 0. */
typedef struct {
    uint64_t first, end;
} wt_interval;

WT_EITHER_SIDE bool wt_interval_has(wt_interval interval, uint64_t number)
{
    return !interval.end || (number >= interval.first && number < interval.end);
}

/* Both are powers of two. */
typedef struct {
    uint32_t ring_count, ring_words;
} wt_channel_shape;

WT_EITHER_SIDE uint64_t wt_channel_bytes(wt_channel_shape shape)
{
    return sizeof(wt_channel) + sizeof(uint64_t) * shape.ring_count * shape.ring_words;
}

WT_EITHER_SIDE uint64_t *wt_ring_words(wt_channel *channel, wt_channel_shape shape, uint32_t ring)
{
    return (uint64_t *)(channel + 1) + (uint64_t)ring * shape.ring_words;
}

/* The kernel nodes of one graph launch share a tag, and differ in %gridid. Tag 0 is not recorded. */
WT_EITHER_SIDE uint32_t wt_launch_key(uint32_t tag, uint64_t grid_id)
{
    return tag << 16 | (uint32_t)(grid_id & 0xffff);
}

WT_EITHER_SIDE uint32_t wt_key_tag(uint32_t launch_key)
{
    return launch_key >> 16;
}

/* Spreads keys over their low bits. */
WT_EITHER_SIDE uint32_t wt_key_hash(uint32_t launch_key)
{
    return launch_key + wt_key_tag(launch_key) * 40502U;
}

WT_EITHER_SIDE uint32_t wt_ring_of(wt_channel_shape shape, uint32_t launch_key, uint64_t block)
{
    return ((uint32_t)block + wt_key_hash(launch_key)) & (shape.ring_count - 1);
}

WT_EITHER_SIDE uint32_t wt_value_planes(uint32_t size_bytes)
{
    return (size_bytes + 3) / 4;
}

WT_EITHER_SIDE uint32_t wt_whole_cells(uint32_t words)
{
    return (words + WT_CELL_WORDS - 1) & ~(uint32_t)(WT_CELL_WORDS - 1);
}

WT_EITHER_SIDE uint64_t wt_payload_word(uint64_t payload)
{
    return payload << WT_TAG_BITS | WT_TAG_PAYLOAD;
}

WT_EITHER_SIDE uint64_t wt_low_bits(uint64_t word, unsigned bits)
{
    return word & ((UINT64_C(1) << bits) - 1);
}

WT_EITHER_SIDE int32_t wt_sign_extend(uint32_t word, unsigned bits)
{
    return (int32_t)(word << (32 - bits)) >> (32 - bits);
}

/* A step says how many lane strides, of 1 << `shift` bytes, a lane lies from the first. The tiles of matrix
 * products follow no stride, and as steps they take a third of the room. 0 if no step spans `distance`. */
WT_EITHER_SIDE uint16_t wt_step_over(uint64_t distance, unsigned shift)
{
    int32_t strides = wt_sign_extend((uint32_t)(distance >> shift), WT_STEP_BITS - WT_TAG_BITS);
    return (uint64_t)strides << shift == distance ? (uint16_t)wt_payload_word((uint64_t)strides) : 0;
}

WT_EITHER_SIDE uint32_t wt_step_words(uint32_t lanes)
{
    return (lanes + WT_WORD_STEPS - 1) / WT_WORD_STEPS;
}

/* The wide fields of a record, before they are split between its header and its extra cell. */
typedef struct {
    uint64_t address, operand, block;
    uint32_t size_bytes;
    int32_t lane_stride, row_stride;
} wt_record_fields;

/* With several rows, a header's strides count in accesses. Its row_shift and size_code must be set. False if
 * they do not fit. */
WT_EITHER_SIDE bool wt_pack_strides(wt_record_header *header, int32_t lane, int32_t row)
{
    if (header->row_shift == WT_SINGLE_ROW) {
        header->strides = (uint32_t)lane;
        return lane == wt_sign_extend((uint32_t)lane, WT_STRIDE_BITS) && !row;
    }
    int scale = header->size_code - (header->size_code > 0);
    bool is_whole = !wt_low_bits((uint32_t)(lane | row), scale);
    lane >>= scale;
    row >>= scale;
    bool is_swapped = lane != wt_sign_extend((uint32_t)lane, WT_NARROW_STRIDE_BITS);
    int32_t narrow = is_swapped ? row : lane, wide = is_swapped ? lane : row;
    header->strides = ((uint32_t)wide << WT_NARROW_STRIDE_BITS | (uint8_t)narrow) << 1 | is_swapped;
    return is_whole && narrow == wt_sign_extend((uint32_t)narrow, WT_NARROW_STRIDE_BITS) &&
           wide == wt_sign_extend((uint32_t)wide, WT_WIDE_STRIDE_BITS);
}

WT_EITHER_SIDE void wt_unpack_strides(const wt_record_header *header, int32_t *lane, int32_t *row)
{
    int32_t strides = wt_sign_extend(header->strides, WT_STRIDE_BITS);
    *lane = strides;
    *row = 0;
    if (header->row_shift == WT_SINGLE_ROW) return;
    int32_t size = 1 << (header->size_code - (header->size_code > 0));
    int32_t narrow = wt_sign_extend((uint32_t)strides >> 1, WT_NARROW_STRIDE_BITS) * size,
            wide = (strides >> (1 + WT_NARROW_STRIDE_BITS)) * size;
    *lane = strides & 1 ? wide : narrow;
    *row = strides & 1 ? narrow : wide;
}

/* Fills in the header, whose row_shift must be set, and says in it whether an extra cell must follow. */
WT_EITHER_SIDE void wt_pack_header(wt_record_header *header, const wt_record_fields *fields)
{
    uint32_t size = fields->size_bytes;
    uint32_t code = (uint32_t)(size > 0) + (size > 1) + (size > 2) + (size > 4) + (size > 8) + (size > 16);
    header->first_tag = header->second_tag = WT_TAG_HEADER;
    header->address = fields->address;
    header->block = fields->block;
    header->size_code = code;
    header->has_extra = !wt_pack_strides(header, fields->lane_stride, fields->row_stride) ||
                        fields->operand || fields->address >> WT_ADDRESS_BITS ||
                        fields->block >> WT_BLOCK_BITS || size != 1U << code >> 1;
}

WT_EITHER_SIDE void wt_pack_extra(wt_record_extra *extra, const wt_record_fields *fields)
{
    extra->tag_0 = extra->tag_1 = extra->tag_2 = extra->tag_3 = WT_TAG_PAYLOAD;
    extra->address_high = fields->address >> WT_ADDRESS_BITS;
    extra->operand_low = fields->operand;
    extra->size_bytes = fields->size_bytes;
    extra->operand_high = fields->operand >> 32;
    extra->block_high = fields->block >> WT_BLOCK_BITS;
    extra->lane_stride = (uint32_t)fields->lane_stride;
    extra->spare = 0;
    extra->row_stride = (uint32_t)fields->row_stride;
}

#endif

#include "format/codec/packing.h"

enum { WORD_BITS = 64, WORD_BYTES = 8 };

wt_packing wt_choose_packing(const uint64_t *numbers, size_t count)
{
    uint64_t lowest = numbers[0], highest = numbers[0], varying = 0;
    for (size_t i = 1; i < count; i++) {
        lowest = WT_MIN(lowest, numbers[i]);
        highest = WT_MAX(highest, numbers[i]);
        varying |= numbers[i] ^ numbers[0];
    }
    if (!varying) return (wt_packing){lowest, 0, 0};
    unsigned shift = (unsigned)__builtin_ctzll(varying);
    return (wt_packing){lowest, shift, WORD_BITS - (unsigned)__builtin_clzll(highest - lowest) - shift};
}

static size_t packed_bytes(size_t count, unsigned width)
{
    return (count * width + 7) / 8;
}

void wt_pack(wt_bytes *lanes, wt_bytes *plain, wt_packing packing, const uint64_t *numbers, size_t count)
{
    wt_put_varint(lanes, packing.width);
    if (!packing.width) return;
    wt_put_varint(lanes, packing.shift);
    size_t size = packed_bytes(count, packing.width);
    if (!wt_bytes_reserve(plain, size + WORD_BYTES)) return;
    uint8_t *out = plain->items + plain->count;
    uint64_t word = 0;
    unsigned filled = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = (numbers[i] - packing.lowest) >> packing.shift;
        word |= bits << filled;
        filled += packing.width;
        if (filled < WORD_BITS) continue;
        memcpy(out, &word, WORD_BYTES);
        out += WORD_BYTES;
        filled -= WORD_BITS;
        word = filled ? bits >> (packing.width - filled) : 0;
    }
    memcpy(out, &word, WORD_BYTES);
    plain->count += size;
}

void wt_unpack(wt_cursor *lanes, wt_cursor *plain, uint64_t lowest, uint64_t *numbers, size_t count)
{
    unsigned width = (unsigned)wt_take_at_most(lanes, WORD_BITS);
    unsigned shift = width ? (unsigned)wt_take_at_most(lanes, WORD_BITS - width) : 0;
    wt_cursor bits = wt_take_bytes(plain, packed_bytes(count, width));
    if (!width || !bits.left) {
        for (size_t i = 0; i < count; i++)
            numbers[i] = lowest;
        return;
    }
    /* With a word of zeros after the bits, each number can be read from two whole words. */
    uint64_t words[WT_MAX_VALUE_ELEMENTS + 2];
    words[bits.left / WORD_BYTES] = words[bits.left / WORD_BYTES + 1] = 0;
    memcpy(words, bits.at, bits.left);
    uint64_t mask = UINT64_MAX >> (WORD_BITS - width);
    for (size_t i = 0, at = 0; i < count; i++, at += width) {
        const uint64_t *pair = &words[at / WORD_BITS];
        unsigned skipped = at % WORD_BITS;
        uint64_t number = pair[0] >> skipped | pair[1] << 1 << (WORD_BITS - 1 - skipped);
        numbers[i] = lowest + ((number & mask) << shift);
    }
}

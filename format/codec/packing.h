/* Numbers as offsets from their lowest, at just the bits that they need. It suits what zlib cannot shrink. */
#ifndef WT_FORMAT_CODEC_PACKING_H
#define WT_FORMAT_CODEC_PACKING_H

#include "format/bytes.h"
#include "format/kinds.h"

/* A number is lowest + (its `width` bits << shift). */
typedef struct {
    uint64_t lowest;
    unsigned shift, width;
} wt_packing;

enum { WT_MAX_VALUE_ELEMENTS = WT_WARP_LANES * WT_MAX_VALUE_BYTES / sizeof(uint32_t) };

/* The size of the numbers that a lane's value is packed as, or 0 if values of this size are never packed. */
static inline unsigned wt_element_bytes(uint32_t size_bytes)
{
    if (size_bytes == 1 || size_bytes == 2 || size_bytes == sizeof(uint64_t)) return size_bytes;
    return size_bytes % sizeof(uint32_t) ? 0 : sizeof(uint32_t);
}

/* `count` is at least 1. */
wt_packing wt_choose_packing(const uint64_t *numbers, size_t count);

/* The shift and the width go to `lanes`, and the bits to `plain`; the lowest is the caller's to store. */
void wt_pack(wt_bytes *lanes, wt_bytes *plain, wt_packing packing, const uint64_t *numbers, size_t count);
/* `count` is at most WT_MAX_VALUE_ELEMENTS. All numbers are set, also if a cursor fails. */
void wt_unpack(wt_cursor *lanes, wt_cursor *plain, uint64_t lowest, uint64_t *numbers, size_t count);

#endif

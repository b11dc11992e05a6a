/* The bytes that a lane loads or stores. */
#ifndef WT_INJECT_DEVICE_VALUES_CUH
#define WT_INJECT_DEVICE_VALUES_CUH

#include "inject/device/warp.cuh"

/* A load's value is read from the address about to be loaded, so that must be known to be good. `at` is NULL
 * where there is no value. The read is volatile, so that it leaves no stale line for the program to find. */
WT_INLINE uint32_t value_word(const void *at, uint32_t size_bytes, uint32_t plane)
{
    if (size_bytes == 1) return fresh(*(const uint8_t *)at);
    if (size_bytes == 2) return fresh(*(const uint16_t *)at);
    return fresh(((const uint32_t *)at)[plane]);
}

/* Only what f16 and bf16 arithmetic makes: a full test would match two in three ordinary f32 accesses. */
WT_INLINE bool is_canonical_half(uint32_t bits)
{
    bits &= 0x7fff;
    return bits == 0x7fff || bits == 0x7c00 || bits == 0x7e00 || bits == 0x7f80 || bits == 0x7fc0;
}

WT_INLINE bool may_be_nan_or_infinite(const void *at, uint32_t size_bytes)
{
    const uint32_t f16_exponent = 0x7c00, f32_exponent = 0x7f800000; /* bf16's and f64's contain them */
    if (size_bytes == 1) return false;
    if (size_bytes == 2) return (value_word(at, 2, 0) & f16_exponent) == f16_exponent;
    bool suspect = false;
#pragma unroll 1
    for (uint32_t plane = 0; plane < size_bytes / 4; plane++) {
        uint32_t word = value_word(at, 4, plane);
        suspect |= (word & f32_exponent) == f32_exponent;
        suspect |= is_canonical_half(word) | is_canonical_half(word >> 16);
    }
    return suspect;
}

/* A warp keeps its values if any lane wants its own. */
WT_INLINE bool wants_value(const wt_control *control, const void *at, uint32_t size_bytes)
{
    uint32_t mode = control->settings.values;
    return at && mode != WT_VALUES_NONE && (mode == WT_VALUES_ALL || may_be_nan_or_infinite(at, size_bytes));
}

#endif

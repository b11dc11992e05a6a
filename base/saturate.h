/* Arithmetic that stops at UINT64_MAX, for figures made from a trace's untrusted numbers. */
#ifndef WT_BASE_SATURATE_H
#define WT_BASE_SATURATE_H

#include <stdint.h>

static inline void wt_accumulate(uint64_t *sum, uint64_t more)
{
    if (__builtin_add_overflow(*sum, more, sum)) *sum = UINT64_MAX;
}

static inline uint64_t wt_saturating_product(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

#endif

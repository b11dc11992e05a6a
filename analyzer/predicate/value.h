/* The values that expressions have. */
#ifndef WT_ANALYZER_PREDICATE_VALUE_H
#define WT_ANALYZER_PREDICATE_VALUE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"
#include "format/kinds.h"
#include "format/symbols.h"

/* Arithmetic on two numbers is done in the later of their types. */
typedef enum { WT_SIGNED, WT_UNSIGNED, WT_REAL, WT_STRING } wt_type;

typedef union {
    int64_t integer;
    uint64_t bits;
    double real;
    const char *string; /* borrowed from the trace or the predicate */
} wt_scalar;

/* An expression's value in some lanes of a warp. */
typedef struct {
    uint32_t defined; /* the lanes that have a value */
    bool uniform;     /* they all have lanes[0] */
    wt_scalar lanes[WT_WARP_LANES];
} wt_lanes;

static inline wt_scalar wt_lanes_get(const wt_lanes *value, unsigned lane)
{
    return value->lanes[value->uniform ? 0 : lane];
}

static inline void wt_lanes_set_uniform(wt_lanes *value, uint32_t defined, wt_scalar scalar)
{
    value->defined = defined;
    value->uniform = true;
    value->lanes[0] = scalar;
}

/* Ways to read bytes as a number. */
typedef enum {
    WT_BITS_I8,
    WT_BITS_U8,
    WT_BITS_I16,
    WT_BITS_U16,
    WT_BITS_I32,
    WT_BITS_U32,
    WT_BITS_I64,
    WT_BITS_U64,
    WT_BITS_F16,
    WT_BITS_BF16,
    WT_BITS_F32,
    WT_BITS_F64,
    WT_BITS_COUNT
} wt_bits;

typedef struct {
    const char *name;
    unsigned size_bytes;
    wt_type type;
} wt_bits_info;

extern const wt_bits_info wt_bits_table[WT_BITS_COUNT];

wt_scalar wt_bits_read(wt_bits bits, const uint8_t *bytes);

/* False for a type that is not floating-point. */
bool wt_bits_of_real(wt_value_type type, wt_bits *bits);

static inline double wt_scalar_real(wt_type type, wt_scalar number)
{
    return type == WT_REAL ? number.real : type == WT_SIGNED ? (double)number.integer : (double)number.bits;
}

/* Negative, 0 or positive. A total order: NaNs come last and equal each other. */
int wt_scalar_order(wt_type type, wt_scalar a, wt_scalar b);

/* The shortest text that reads back as the same number; as the same float, if it is one. */
wt_number_text wt_scalar_text(wt_type type, wt_scalar value);

#endif

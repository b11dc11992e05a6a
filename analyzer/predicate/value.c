#include "analyzer/predicate/value.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const wt_bits_info wt_bits_table[WT_BITS_COUNT] = {
    [WT_BITS_I8] = {"i8", 1, WT_SIGNED},   [WT_BITS_U8] = {"u8", 1, WT_SIGNED},
    [WT_BITS_I16] = {"i16", 2, WT_SIGNED}, [WT_BITS_U16] = {"u16", 2, WT_SIGNED},
    [WT_BITS_I32] = {"i32", 4, WT_SIGNED}, [WT_BITS_U32] = {"u32", 4, WT_SIGNED},
    [WT_BITS_I64] = {"i64", 8, WT_SIGNED}, [WT_BITS_U64] = {"u64", 8, WT_UNSIGNED},
    [WT_BITS_F16] = {"f16", 2, WT_REAL},   [WT_BITS_BF16] = {"bf16", 2, WT_REAL},
    [WT_BITS_F32] = {"f32", 4, WT_REAL},   [WT_BITS_F64] = {"f64", 8, WT_REAL},
};

static uint32_t read_16(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8;
}

static uint32_t read_32(const uint8_t *bytes)
{
    return read_16(bytes) | read_16(bytes + 2) << 16;
}

static double single_value(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static double half_value(uint32_t bits)
{
    uint32_t exponent = bits >> 10 & 0x1f, fraction = bits & 0x3ff;
    double magnitude = fraction ? NAN : INFINITY;
    if (exponent == 0) magnitude = fraction * 0x1p-24;
    if (exponent > 0 && exponent < 0x1f) magnitude = (fraction | 0x400) * 0x1p-25 * (1U << exponent);
    return bits & 0x8000 ? -magnitude : magnitude;
}

wt_scalar wt_bits_read(wt_bits bits, const uint8_t *bytes)
{
    switch (bits) {
    case WT_BITS_I8:
        return (wt_scalar){.integer = (bytes[0] ^ 0x80) - 0x80};
    case WT_BITS_U8:
        return (wt_scalar){.integer = bytes[0]};
    case WT_BITS_I16:
        return (wt_scalar){.integer = (int16_t)read_16(bytes)};
    case WT_BITS_U16:
        return (wt_scalar){.integer = read_16(bytes)};
    case WT_BITS_I32:
        return (wt_scalar){.integer = (int32_t)read_32(bytes)};
    case WT_BITS_U32:
        return (wt_scalar){.integer = read_32(bytes)};
    case WT_BITS_F16:
        return (wt_scalar){.real = half_value(read_16(bytes))};
    case WT_BITS_BF16:
        return (wt_scalar){.real = single_value(read_16(bytes) << 16)};
    case WT_BITS_F32:
        return (wt_scalar){.real = single_value(read_32(bytes))};
    default:
        return (wt_scalar){.bits = read_32(bytes) | (uint64_t)read_32(bytes + 4) << 32};
    }
}

bool wt_bits_of_real(wt_value_type type, wt_bits *bits)
{
    if (type < WT_TYPE_F16 || type > WT_TYPE_F64) return false;
    *bits = WT_BITS_F16 + (type - WT_TYPE_F16);
    return true;
}

int wt_scalar_order(wt_type type, wt_scalar a, wt_scalar b)
{
    switch (type) {
    case WT_SIGNED:
        return (a.integer > b.integer) - (a.integer < b.integer);
    case WT_UNSIGNED:
        return (a.bits > b.bits) - (a.bits < b.bits);
    case WT_REAL:
        if (isnan(a.real) || isnan(b.real)) return !isnan(b.real) - !isnan(a.real);
        return (a.real > b.real) - (a.real < b.real);
    default:
        return a.string == b.string ? 0 : strcmp(a.string, b.string);
    }
}

wt_number_text wt_scalar_text(wt_type type, wt_scalar value)
{
    wt_number_text out;
    if (type != WT_REAL) {
        /* printf would take most of the time of a large export. */
        bool is_negative = type == WT_SIGNED && value.integer < 0;
        char digits[sizeof out.text], *start = digits + sizeof digits;
        *--start = '\0';
        for (uint64_t left = is_negative ? -value.bits : value.bits; left || !*start; left /= 10)
            *--start = (char)('0' + left % 10);
        if (is_negative) *--start = '-';
        memcpy(out.text, start, (size_t)(digits + sizeof digits - start));
    } else if (isnan(value.real)) {
        snprintf(out.text, sizeof out.text, "nan");
    } else {
        bool is_single = (float)value.real == value.real;
        for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
            snprintf(out.text, sizeof out.text, "%.*g", digits, value.real);
            if ((is_single ? strtof(out.text, NULL) : strtod(out.text, NULL)) == value.real) break;
        }
    }
    return out;
}

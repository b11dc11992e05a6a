/* Operators on the lanes of a warp. Uniform operands cost one operation. Nothing here is undefined in C's
 * sense: integers are unsigned wherever they might overflow. */
#include <math.h>

#include "analyzer/predicate/evaluate.h"

enum { WORD_BITS = 64 };

/* Both use `count`, `a` and `b`. */
#define SET_EACH(member, expression)                                                                         \
    for (unsigned i = 0; i < count; i++)                                                                     \
    a[i].member = (expression)
#define COLLECT_EACH(expression)                                                                             \
    for (unsigned i = count; i-- > 0;)                                                                       \
    (holds = holds << 1 | (expression))

void wt_lanes_spread(wt_lanes *value)
{
    if (!value->uniform) return;
    for (unsigned lane = 1; lane < WT_WARP_LANES; lane++)
        value->lanes[lane] = value->lanes[0];
    value->uniform = false;
}

static unsigned lane_count(const wt_lanes *value)
{
    return value->uniform ? 1 : WT_WARP_LANES;
}

static void take_value_from(wt_lanes *value, unsigned index)
{
    value->defined &= value->uniform ? 0 : ~(1U << index);
}

/* Gives both operands one shape, and returns how many lanes that has. */
static unsigned pair(wt_lanes *left, wt_lanes *right)
{
    left->defined &= right->defined;
    if (left->uniform && right->uniform) return 1;
    wt_lanes_spread(left);
    wt_lanes_spread(right);
    return WT_WARP_LANES;
}

void wt_lanes_unary(wt_op op, wt_type type, wt_lanes *value)
{
    unsigned count = lane_count(value);
    wt_scalar *a = value->lanes;
    if (type == WT_REAL) {
        SET_EACH(real, op == WT_OP_ABS ? fabs(a[i].real) : -a[i].real);
    } else if (op == WT_OP_COMPLEMENT) {
        SET_EACH(bits, ~a[i].bits);
    } else {
        SET_EACH(bits,
                 op == WT_OP_NEGATE || (type == WT_SIGNED && a[i].integer < 0) ? -a[i].bits : a[i].bits);
    }
}

static void truncate_reals(wt_lanes *value)
{
    for (unsigned i = 0; i < lane_count(value); i++) {
        double real = value->lanes[i].real;
        bool fits = real >= -0x1p63 && real < 0x1p63;
        value->lanes[i].integer = fits ? (int64_t)real : 0;
        if (!fits) take_value_from(value, i);
    }
}

void wt_lanes_cast(wt_type from, wt_bits to, wt_lanes *value)
{
    unsigned count = lane_count(value);
    wt_scalar *a = value->lanes;
    if (wt_bits_table[to].type == WT_REAL) {
        if (from == WT_SIGNED) SET_EACH(real, (double)a[i].integer);
        if (from == WT_UNSIGNED) SET_EACH(real, (double)a[i].bits);
        if (to == WT_BITS_F32) SET_EACH(real, (float)a[i].real);
        return;
    }
    if (from == WT_REAL) truncate_reals(value);
    if (to == WT_BITS_I32) SET_EACH(integer, (int32_t)a[i].bits);
    if (to == WT_BITS_U32) SET_EACH(bits, (uint32_t)a[i].bits);
}

static void combine_reals(wt_op op, unsigned count, wt_scalar *a, const wt_scalar *b)
{
    if (op == WT_OP_ADD) SET_EACH(real, a[i].real + b[i].real);
    if (op == WT_OP_SUBTRACT) SET_EACH(real, a[i].real - b[i].real);
    if (op == WT_OP_MULTIPLY) SET_EACH(real, a[i].real * b[i].real);
    if (op == WT_OP_DIVIDE) SET_EACH(real, a[i].real / b[i].real);
    if (op == WT_OP_REMAINDER) SET_EACH(real, fmod(a[i].real, b[i].real));
}

static void divide(bool remainder, wt_type type, wt_lanes *left, const wt_scalar *b)
{
    wt_scalar *a = left->lanes;
    for (unsigned i = 0; i < lane_count(left); i++) {
        if (b[i].bits == 0) {
            take_value_from(left, i);
        } else if ((a[i].bits | b[i].bits) <= UINT32_MAX) { /* the usual case, and much the fastest */
            uint32_t dividend = (uint32_t)a[i].bits, divisor = (uint32_t)b[i].bits;
            a[i].bits = remainder ? dividend % divisor : dividend / divisor;
        } else if (type == WT_UNSIGNED) {
            a[i].bits = remainder ? a[i].bits % b[i].bits : a[i].bits / b[i].bits;
        } else if (b[i].integer == -1) {
            a[i].bits = remainder ? 0 : -a[i].bits;
        } else {
            a[i].integer = remainder ? a[i].integer % b[i].integer : a[i].integer / b[i].integer;
        }
    }
}

static uint64_t shift_right(wt_type type, wt_scalar value, uint64_t by)
{
    uint64_t sign = type == WT_SIGNED && value.integer < 0 ? UINT64_MAX : 0;
    return by < WORD_BITS ? ((value.bits ^ sign) >> by) ^ sign : sign;
}

void wt_lanes_binary(wt_op op, wt_type type, wt_lanes *left, wt_lanes *right)
{
    unsigned count = pair(left, right);
    wt_scalar *a = left->lanes;
    const wt_scalar *b = right->lanes;
    if (type == WT_REAL) {
        combine_reals(op, count, a, b);
        return;
    }
    switch (op) {
    case WT_OP_ADD:
        SET_EACH(bits, a[i].bits + b[i].bits);
        break;
    case WT_OP_SUBTRACT:
        SET_EACH(bits, a[i].bits - b[i].bits);
        break;
    case WT_OP_MULTIPLY:
        SET_EACH(bits, a[i].bits * b[i].bits);
        break;
    case WT_OP_BIT_AND:
        SET_EACH(bits, a[i].bits & b[i].bits);
        break;
    case WT_OP_BIT_XOR:
        SET_EACH(bits, a[i].bits ^ b[i].bits);
        break;
    case WT_OP_BIT_OR:
        SET_EACH(bits, a[i].bits | b[i].bits);
        break;
    case WT_OP_SHIFT_LEFT:
        SET_EACH(bits, b[i].bits < WORD_BITS ? a[i].bits << b[i].bits : 0);
        break;
    case WT_OP_SHIFT_RIGHT:
        SET_EACH(bits, shift_right(type, a[i], b[i].bits));
        break;
    default:
        divide(op == WT_OP_REMAINDER, type, left, right->lanes);
        break;
    }
}

static uint32_t lanes_below(wt_type type, bool or_equal, unsigned count, const wt_scalar *a,
                            const wt_scalar *b)
{
    uint32_t holds = 0;
    if (type != WT_REAL && or_equal) return ~lanes_below(type, false, count, b, a);
    if (type == WT_SIGNED) COLLECT_EACH(a[i].integer < b[i].integer);
    if (type == WT_UNSIGNED) COLLECT_EACH(a[i].bits < b[i].bits);
    if (type == WT_REAL) COLLECT_EACH(or_equal ? a[i].real <= b[i].real : a[i].real < b[i].real);
    return holds;
}

static uint32_t lanes_equal(wt_type type, unsigned count, const wt_scalar *a, const wt_scalar *b)
{
    uint32_t holds = 0;
    if (type == WT_REAL) COLLECT_EACH(a[i].real == b[i].real);
    if (type != WT_REAL) COLLECT_EACH(a[i].bits == b[i].bits);
    return holds;
}

uint32_t wt_lanes_compare(wt_op op, wt_type type, wt_lanes *left, wt_lanes *right)
{
    unsigned count = pair(left, right);
    const wt_scalar *a = left->lanes, *b = right->lanes;
    uint32_t holds;
    switch (op) {
    case WT_OP_EQUAL:
        holds = lanes_equal(type, count, a, b);
        break;
    case WT_OP_NOT_EQUAL:
        holds = ~lanes_equal(type, count, a, b);
        break;
    case WT_OP_LESS:
    case WT_OP_LESS_EQUAL:
        holds = lanes_below(type, op == WT_OP_LESS_EQUAL, count, a, b);
        break;
    default:
        holds = lanes_below(type, op == WT_OP_GREATER_EQUAL, count, b, a);
        break;
    }
    if (count == 1) holds = holds & 1 ? UINT32_MAX : 0;
    return holds & left->defined;
}

/* The launch's numbers that a bound is likely to have come from. The more of a kind there are, the likelier
 * one fits by chance, so the more it costs. */
#include <math.h>
#include <stdarg.h>

#include "analyzer/explain/features.h"
#include "analyzer/model/buffers.h"

enum { MOST_NUMBERS = 48, MOST_FACTORS = 8, SMALLEST_ADJUSTED = 16 };

static const double argument_cost = 4, member_cost = 5.75, shape_cost = 4.5;
static const double adjustment_cost = 1.5, product_cost = 2.5, quotient_cost = 3;

__attribute__((format(printf, 4, 5))) static bool add(wt_symbols *symbols, double value, double cost,
                                                      const char *format, ...)
{
    wt_symbol symbol = {.value = value, .cost = cost};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(symbol.text, sizeof symbol.text, format, arguments);
    va_end(arguments);
    return wt_array_push(symbols, symbol);
}

static bool is_plausible(double value)
{
    return fabs(value) >= 2 && fabs(value) < 0x1p40;
}

static bool add_members(wt_symbols *symbols, const wt_trace *trace, const wt_launch *launch, size_t index)
{
    const wt_argument *argument = &launch->signature->arguments[index];
    const uint8_t *bytes = wt_launch_bytes(launch, argument->offset, argument->size_bytes);
    for (size_t word = 0;
         bytes && word < argument->size_bytes / sizeof(int32_t) && symbols->count < MOST_NUMBERS; word++) {
        /* Neither half of what looks like a pointer is a size. */
        const uint8_t *pair = bytes + word / 2 * sizeof(uint64_t);
        if ((word | 1) < argument->size_bytes / sizeof(int32_t) &&
            wt_buffer_at(trace, wt_bits_read(WT_BITS_U64, pair).bits, launch->position))
            continue;
        double value = (double)wt_bits_read(WT_BITS_I32, bytes + word * sizeof(int32_t)).integer;
        if (is_plausible(value) && !add(symbols, value, member_cost, "arg%zu.i32[%zu]", index, word))
            return false;
    }
    return true;
}

static bool add_arguments(wt_symbols *symbols, const wt_trace *trace, const wt_launch *launch)
{
    for (size_t i = 0; i < launch->signature->argument_count && symbols->count < MOST_NUMBERS; i++) {
        const wt_argument *argument = &launch->signature->arguments[i];
        wt_type type;
        wt_scalar scalar;
        if (argument->kind == WT_ARGUMENT_POINTER) continue;
        if (!wt_argument_value(launch, i, &type, &scalar)) {
            if (!add_members(symbols, trace, launch, i)) return false;
            continue;
        }
        double value = wt_scalar_real(type, scalar);
        bool wanted = type == WT_REAL ? isfinite(value) && value != 0 : is_plausible(value);
        if (wanted && !add(symbols, value, argument_cost, "arg%zu", i)) return false;
        if (!wanted && argument->kind == WT_ARGUMENT_BYTES && argument->size_bytes == sizeof(uint64_t) &&
            !add_members(symbols, trace, launch, i))
            return false;
        if (wanted) symbols->items[symbols->count - 1].is_real = type == WT_REAL;
    }
    for (size_t i = 0; i < symbols->count; i++)
        symbols->items[i].is_argument = true;
    return true;
}

/* A halo or a tail before the end, and a count of vectors or of warps. */
static bool add_variations(wt_symbols *symbols, wt_symbol base)
{
    static const int margins[] = {1, 2, 3, 4, 8, 16, 32}, divisors[] = {2, 4, 8, 16, 32};
    bool ok = true;
    for (size_t i = 0; ok && i < WT_COUNT(margins) && base.value >= SMALLEST_ADJUSTED * margins[i] / 2.0; i++)
        ok = add(symbols, base.value - margins[i], base.cost + adjustment_cost + log2(margins[i]) / 4,
                 "%s - %d", base.text, margins[i]);
    for (size_t i = 0; ok && i < WT_COUNT(divisors) && base.value >= SMALLEST_ADJUSTED * divisors[i]; i++) {
        int by = divisors[i];
        double cost = base.cost + quotient_cost;
        ok = add(symbols, floor(base.value / by), cost, "%s / %d", base.text, by) &&
             add(symbols, ceil(base.value / by), cost + 1, "(%s + %d) / %d", base.text, by - 1, by) &&
             add(symbols, base.value * by, cost, "%s * %d", base.text, by);
    }
    return ok;
}

static bool add_combinations(wt_symbols *symbols, wt_symbol a, wt_symbol b)
{
    double cost = WT_MAX(a.cost, b.cost) + product_cost;
    if (!add(symbols, a.value * b.value, cost - 1, "%s * %s", a.text, b.text)) return false;
    if (a.value <= b.value) return true;
    return add(symbols, a.value - b.value, cost + 1, "%s - %s", a.text, b.text) &&
           add(symbols, a.value + b.value, cost + 1, "%s + %s", a.text, b.text) &&
           add(symbols, trunc(a.value / b.value), cost + 1, "%s / %s", a.text, b.text);
}

bool wt_find_symbols(const wt_trace *trace, const wt_launch *launch, wt_symbols *symbols)
{
    bool ok = add_arguments(symbols, trace, launch);
    size_t count = symbols->count;
    for (size_t i = 0; ok && i < count; i++) {
        if (symbols->items[i].is_real) continue;
        ok = add_variations(symbols, symbols->items[i]);
        for (size_t j = 0; ok && i < MOST_FACTORS && j < WT_MIN(count, MOST_FACTORS); j++)
            if (!symbols->items[j].is_real)
                ok = add_combinations(symbols, symbols->items[i], symbols->items[j]);
    }
    for (unsigned axis = 0; ok && axis < 3; axis++) {
        char name = (char)('x' + axis);
        size_t first = symbols->count;
        ok = add(symbols, launch->block[axis] - 1, shape_cost, "blockDim.%c - 1", name) &&
             add(symbols, launch->grid[axis] - 1, shape_cost, "gridDim.%c - 1", name);
        for (size_t i = first; i < symbols->count; i++)
            snprintf(symbols->items[i].only_for, sizeof symbols->items[i].only_for, "%s.%c",
                     i == first ? "threadIdx" : "blockIdx", name);
    }
    return ok;
}

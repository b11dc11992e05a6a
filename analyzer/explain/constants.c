/* Chooses a comparison's constant: an argument where one sits at the boundary, else the roundest number. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/explain/formula.h"

enum { WIDEST_ALIGNMENT = 32, NARROW_GAP_PARTS = 16, MOST_EXACT_DIGITS = 3, FULL_PRICE_BITS = 10 };

static const double largest_exact_integer = 0x1p53;
static const double sentinel_cost = 2.5, digit_cost = 3.3;
/* A loaded value that stops exactly at an argument is hardly chance, however small that is. */
static const double loaded_bound_discount = 2;
static const double relation_costs[] = {
    [WT_AT_LEAST] = 0.25, [WT_BELOW] = 0.25, [WT_ABOVE] = 0.6,
    [WT_AT_MOST] = 0.6,   [WT_EQUAL_TO] = 0, [WT_OTHER_THAN] = 1,
};

static double integer_cost(double value)
{
    if (value == INT32_MAX || value == INT32_MIN || value == UINT16_MAX || value == -1) return sentinel_cost;
    if (value == 0) return 1;
    uint64_t magnitude = (uint64_t)fabs(value), decimal = magnitude;
    unsigned twos = (unsigned)__builtin_ctzll(magnitude), tens = 0;
    for (; decimal % 10 == 0; decimal /= 10)
        tens++;
    double as_binary = log2((double)(magnitude >> twos) + 1) + log2(twos + 1) * 0.8;
    double as_decimal = log2((double)decimal + 1) + log2(tens + 1) * 2;
    double bits = WT_MIN(as_binary, as_decimal);
    /* One long number reads better than two conditions with short ones. */
    if (bits > FULL_PRICE_BITS) bits = (bits + FULL_PRICE_BITS) / 2;
    return 1.25 + bits + (value < 0);
}

static void offer(wt_atom *best, wt_relation relation, double constant, const wt_symbol *symbol, double cost)
{
    cost += best->feature->cost + relation_costs[relation];
    if (cost < best->cost) *best = (wt_atom){best->feature, relation, constant, symbol, cost, false};
}

/* Offers the constant, if it parts `low` from `high`. */
static void offer_bound(wt_atom *best, double low, double high, bool keeps_high, double constant,
                        const wt_symbol *symbol, double cost)
{
    if (low < constant && constant <= high)
        offer(best, keeps_high ? WT_AT_LEAST : WT_BELOW, constant, symbol, cost);
    /* Among large numbers, one that is rounder than its neighbour is mostly so by chance. */
    if (!symbol && !best->feature->is_real) cost += log2(fabs(constant) + 1) / 10;
    if (low <= constant && constant < high)
        offer(best, keeps_high ? WT_ABOVE : WT_AT_MOST, constant, symbol, cost);
}

static bool suits(const wt_symbol *symbol, const wt_feature *feature)
{
    return symbol->is_real == feature->is_real &&
           (!symbol->only_for[0] || strcmp(symbol->only_for, feature->text) == 0);
}

static double symbol_cost(const wt_symbol *symbol, const wt_feature *feature)
{
    return symbol->cost -
           (feature->kind != WT_FEATURE_COORDINATE && symbol->is_argument ? loaded_bound_discount : 0);
}

/* Any number may lie somewhere in a wide gap, so there a name counts only at an edge. */
static bool marks_boundary(const wt_symbol *symbol, const wt_feature *feature, double low, double high)
{
    if (!symbol->is_real && high - low == 1) return true;
    if (!symbol->is_argument) return feature->kind == WT_FEATURE_COORDINATE && symbol->value == high;
    return symbol->value == high || (!symbol->is_real && symbol->value == low + 1) ||
           high - low <= fabs(symbol->value) / NARROW_GAP_PARTS;
}

static void offer_integers(wt_atom *best, double low, double high, bool keeps_high)
{
    offer_bound(best, low, high, keeps_high, 0, NULL, integer_cost(0));
    for (unsigned base = 2; base <= 10; base += 8) {
        for (uint64_t unit = 1; (double)unit <= largest_exact_integer; unit *= base) {
            double step = (double)unit, candidates[] = {ceil(low / step) * step, floor(high / step) * step};
            for (size_t i = 0; i < WT_COUNT(candidates); i++)
                if (fabs(candidates[i]) <= largest_exact_integer)
                    offer_bound(best, low, high, keeps_high, candidates[i], NULL,
                                integer_cost(candidates[i]));
        }
    }
}

static double rounded(double value, int digits)
{
    wt_number_text number;
    snprintf(number.text, sizeof number.text, "%.*g", digits, value);
    return strtod(number.text, NULL);
}

static void offer_reals(wt_atom *best, double low, double high, bool keeps_high)
{
    offer_bound(best, low, high, keeps_high, 0, NULL, integer_cost(0));
    double from = isinf(low) ? high - fabs(high) : low, to = isinf(high) ? low + fabs(low) : high;
    double middle = from / 2 + to / 2;
    for (int digits = 1; digits <= DBL_DIG && isfinite(middle) && best->cost == INFINITY; digits++)
        offer_bound(best, low, high, keeps_high, rounded(middle, digits), NULL, 1 + digit_cost * digits);
}

bool wt_atom_between(wt_atom *atom, const wt_feature *feature, const wt_symbols *symbols, double low,
                     double high, bool keeps_high)
{
    *atom = (wt_atom){.feature = feature, .cost = INFINITY};
    if (feature->kind == WT_FEATURE_FLAG) {
        if (keeps_high) offer(atom, WT_AT_LEAST, 1, NULL, 0);
    } else if (feature->kind == WT_FEATURE_ALIGNMENT) {
        if (!keeps_high && low > 0 && 2 * low <= WIDEST_ALIGNMENT) offer(atom, WT_BELOW, 2 * low, NULL, 1);
    } else {
        (feature->is_real ? offer_reals : offer_integers)(atom, low, high, keeps_high);
        for (size_t i = 0; i < symbols->count; i++) {
            const wt_symbol *symbol = &symbols->items[i];
            if (symbol->value >= low && symbol->value <= high && suits(symbol, feature) &&
                marks_boundary(symbol, feature, low, high))
                offer_bound(atom, low, high, keeps_high, symbol->value, symbol, symbol_cost(symbol, feature));
        }
    }
    return atom->cost < INFINITY;
}

bool wt_atom_at(wt_atom *atom, const wt_feature *feature, const wt_symbols *symbols, double value,
                bool keeps_value)
{
    *atom = (wt_atom){.feature = feature, .cost = INFINITY};
    if (feature->kind == WT_FEATURE_FLAG || feature->kind == WT_FEATURE_ALIGNMENT || !isfinite(value))
        return false;
    /* A NaN differs from everything, which the table cannot show. */
    if (feature->is_real && !keeps_value) return false;
    wt_relation relation = keeps_value ? WT_EQUAL_TO : WT_OTHER_THAN;
    if (fabs(value) < largest_exact_integer && value == trunc(value)) {
        offer(atom, relation, value, NULL, integer_cost(value));
    } else if (rounded(value, MOST_EXACT_DIGITS) == value) {
        offer(atom, relation, value, NULL, digit_cost * MOST_EXACT_DIGITS);
    }
    /* `== arg1` is one case of `>= arg1`, and the latter names the bound that was crossed. */
    for (size_t i = 0; i < symbols->count; i++) {
        const wt_symbol *symbol = &symbols->items[i];
        if (symbol->value == value && suits(symbol, feature))
            offer(atom, relation, value, symbol,
                  symbol_cost(symbol, feature) + (symbol->is_argument ? relation_costs[WT_ABOVE] : 0));
    }
    return atom->cost < INFINITY;
}

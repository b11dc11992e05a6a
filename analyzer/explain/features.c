/* Which features a launch's threads have. */
#include "analyzer/explain/features.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIVISORS = 4, MOST_COMBINED_LOADS = 4 };

/* What a feature costs: the one that a kernel most likely indexes by, its other coordinates, and so on. */
static const double index_cost = 2, coordinate_cost = 3, flattened_cost = 4.5, remainder_cost = 6;
/* A bound on threadIdx.x can be held against an array's size; one on the warp has to be worked out. */
static const double warp_cost = 5.25;
static const double loaded_cost = 8, refinement_cost = 2, computed_cost = 12;
/* An earlier load is more likely the cause of a later one than its effect. */
static const double later_load_cost = 0.25;

/* Returns NULL if the table is full. */
__attribute__((format(printf, 4, 5))) static wt_feature *add(wt_feature_table *table, wt_feature_kind kind,
                                                             double cost, const char *format, ...)
{
    if (table->feature_count == WT_MAX_FEATURES) return NULL;
    wt_feature *feature = &table->features[table->feature_count++];
    *feature = (wt_feature){.kind = kind, .cost = cost};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(feature->text, sizeof feature->text, format, arguments);
    va_end(arguments);
    return feature;
}

#define add_coordinate(table, cost, ...) add(table, WT_FEATURE_COORDINATE, cost, __VA_ARGS__)

static void list_coordinates(wt_feature_table *table, const wt_launch *launch)
{
    bool flat_blocks = launch->block[0] == launch->block_threads,
         flat_grid = launch->grid[0] == launch->block_count;
    bool flat = flat_blocks && flat_grid;
    add_coordinate(table, flat ? index_cost : flattened_cost, "gid");
    for (int axis = 'x'; axis <= 'z'; axis++) {
        if (!flat && launch->block[axis - 'x'] > 1 && launch->grid[axis - 'x'] > 1)
            add_coordinate(table, index_cost + 0.5, "gid.%c", axis);
        add_coordinate(table, coordinate_cost, "threadIdx.%c", axis);
        add_coordinate(table, coordinate_cost, "blockIdx.%c", axis);
    }
    add_coordinate(table, coordinate_cost + 0.25, "lane");
    add_coordinate(table, warp_cost, "warp");
    if (!flat_blocks) add_coordinate(table, flattened_cost, "tid");
    if (!flat_grid) add_coordinate(table, flattened_cost, "bid");
    if (!flat_blocks) {
        add_coordinate(table, remainder_cost, "threadIdx.x - threadIdx.y");
        add_coordinate(table, remainder_cost, "gid.x - gid.y");
    }
    if (!flat_grid) add_coordinate(table, remainder_cost, "blockIdx.x - blockIdx.y");
}

static void list_remainders(wt_feature_table *table, const wt_launch *launch, const wt_symbols *symbols)
{
    static const int of_threads[] = {2, 4, 8, 16, 64, 128}, of_gids[] = {3, 5, 6, 7, 10},
                     of_blocks[] = {2, 3, 4};
    for (size_t i = 0; i < WT_COUNT(of_threads); i++)
        add_coordinate(table, remainder_cost + log2(of_threads[i]) / 4, "threadIdx.x %% %d", of_threads[i]);
    for (size_t i = 0; i < WT_COUNT(of_gids); i++)
        add_coordinate(table, remainder_cost + log2(of_gids[i]), "gid %% %d", of_gids[i]);
    for (size_t i = 0; i < WT_COUNT(of_blocks); i++)
        add_coordinate(table, remainder_cost + log2(of_blocks[i]), "blockIdx.x %% %d", of_blocks[i]);
    for (size_t i = 0, used = 0; i < symbols->count && used < MOST_DIVISORS; i++) {
        const wt_symbol *width = &symbols->items[i];
        if (!width->is_argument || width->is_real || width->value < 2 ||
            2 * width->value > (double)launch->thread_count)
            continue;
        add_coordinate(table, width->cost + 1, "gid %% %s", width->text);
        add_coordinate(table, width->cost + 2, "gid / %s", width->text);
        used++;
    }
}

void wt_list_period(wt_feature_table *table, const wt_launch *launch, uint64_t period)
{
    add_coordinate(table, remainder_cost + 1, "gid %% %" PRIu64, period);
    if (period % launch->block_threads == 0)
        add_coordinate(table, remainder_cost, "%s %% %" PRIu64,
                       launch->grid[0] == launch->block_count ? "blockIdx.x" : "bid",
                       period / launch->block_threads);
}

static void list_extremes(wt_feature_table *table, const wt_load *load, double cost)
{
    static const char *const functions[] = {"min", "max"};
    for (size_t i = 0; i < WT_COUNT(functions); i++) {
        wt_feature *feature = add(table, i ? WT_FEATURE_GREATEST : WT_FEATURE_LEAST, cost, "%s(%s, %s)",
                                  functions[i], load->subject, load->condition);
        if (feature) feature->load = *load;
    }
}

static void list_load(wt_feature_table *table, const wt_load *load, double cost, wt_values_mode values)
{
    const char *bits = load->subject, *condition = load->condition;
    size_t first = table->feature_count;
    if (values == WT_VALUES_ALL) list_extremes(table, load, cost);
    if (values == WT_VALUES_ALL && load->is_real) {
        wt_load magnitude = *load;
        snprintf(magnitude.subject, sizeof magnitude.subject, "abs(%.4s)", bits);
        list_extremes(table, &magnitude, cost + refinement_cost);
    } else if (values == WT_VALUES_ALL) {
        add(table, WT_FEATURE_COMPUTED, cost + refinement_cost, "first(%s, %s)", bits, condition);
        add(table, WT_FEATURE_COMPUTED, cost + refinement_cost, "last(%s, %s)", bits, condition);
        wt_feature *alignment = add(table, WT_FEATURE_ALIGNMENT, cost + refinement_cost,
                                    "min(%s & -%s, %s && %s)", bits, bits, condition, bits);
        if (alignment) alignment->load = *load;
    }
    if (load->is_real) {
        add(table, WT_FEATURE_FLAG, cost, "any(%s && isnan(%s))", condition, bits);
        add(table, WT_FEATURE_FLAG, cost, "any(%s && isinf(%s))", condition, bits);
    }
    for (size_t i = first; i < table->feature_count; i++)
        table->features[i].is_real = load->is_real;
}

void wt_list_features(wt_feature_table *table, const wt_launch *launch, const wt_symbols *symbols,
                      const wt_loads *loads, wt_values_mode values)
{
    list_coordinates(table, launch);
    list_remainders(table, launch, symbols);
    for (size_t i = 0; i < loads->count; i++)
        list_load(table, &loads->items[i], loaded_cost + later_load_cost * (double)i, values);
}

static bool have_same_values(const wt_feature_table *table, const wt_feature *a, const wt_feature *b)
{
    return memcmp(a->values, b->values, table->row_count * sizeof *a->values) == 0;
}

static bool add_computed(wt_feature_table *table, const wt_feature *a, char sign, const wt_feature *b)
{
    wt_feature *result = add(table, WT_FEATURE_COMPUTED, computed_cost, "%s %c %s", a->text, sign, b->text);
    if (!result) return true;
    result->is_real = a->is_real;
    result->values = malloc(table->row_count * sizeof *result->values);
    for (size_t row = 0; result->values && row < table->row_count; row++)
        result->values[row] = sign == '+' ? a->values[row] + b->values[row] : a->values[row] - b->values[row];
    return result->values != NULL;
}

/* A start and a length, a start and an end, or a start and the thread's place after it. */
static bool combine_integers(wt_feature_table *table)
{
    const wt_feature *integers[MOST_COMBINED_LOADS], *thread = NULL;
    size_t count = 0;
    bool ok = true;
    for (size_t i = 0; i < table->feature_count && count < MOST_COMBINED_LOADS; i++) {
        const wt_feature *feature = &table->features[i];
        if (strcmp(feature->text, "threadIdx.x") == 0) thread = feature;
        if (feature->kind == WT_FEATURE_LOADED && !feature->is_real) integers[count++] = feature;
    }
    for (size_t i = 0; ok && i < count; i++) {
        ok = !thread ||
             (add_computed(table, integers[i], '+', thread) && add_computed(table, thread, '-', integers[i]));
        for (size_t j = 0; ok && j < i; j++)
            ok = add_computed(table, integers[j], '+', integers[i]) &&
                 add_computed(table, integers[i], '-', integers[j]);
    }
    return ok;
}

static bool tells_nothing(const wt_feature_table *table, const wt_feature *feature, size_t kept)
{
    for (size_t i = 0; i < kept; i++)
        if (table->features[i].cost <= feature->cost && have_same_values(table, &table->features[i], feature))
            return true;
    double first = NAN;
    for (size_t row = 0; row < table->row_count; row++) {
        if (isnan(first)) first = feature->values[row];
        if (islessgreater(first, feature->values[row])) return false;
    }
    return true;
}

bool wt_derive_features(wt_feature_table *table)
{
    if (table->row_count == 0) return true;
    for (size_t i = 0, listed = table->feature_count; i + 1 < listed; i++) {
        wt_feature *least = &table->features[i], *greatest = least + 1;
        if (least->kind != WT_FEATURE_LEAST) continue;
        if (have_same_values(table, least, greatest)) {
            least->kind = WT_FEATURE_LOADED;
            wt_load load = least->load;
            snprintf(least->text, sizeof least->text, "first(%s, %s)", load.subject, load.condition);
        } else if (!least->is_real && !add_computed(table, greatest, '-', least)) {
            return false;
        }
    }
    if (!combine_integers(table)) return false;

    size_t kept = 0;
    for (size_t i = 0; i < table->feature_count; i++) {
        if (tells_nothing(table, &table->features[i], kept)) {
            free(table->features[i].values);
        } else {
            table->features[kept++] = table->features[i];
        }
    }
    table->feature_count = kept;
    return true;
}

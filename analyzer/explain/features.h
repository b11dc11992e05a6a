/* The numbers that a thread has, which an explanation can compare with a constant. Costs here are roughly
 * bits of description, so that a cheaper explanation is both shorter and less likely to fit by chance. */
#ifndef WT_ANALYZER_EXPLAIN_FEATURES_H
#define WT_ANALYZER_EXPLAIN_FEATURES_H

#include "analyzer/explain/explain.h"
#include "analyzer/predicate/search.h"

enum { WT_MAX_LOADS = 12, WT_MAX_FEATURES = 160, WT_LOAD_TEXT_BYTES = 80, WT_FEATURE_TEXT_BYTES = 224 };

/* A search of the request's launch. `predicate` may be NULL. */
static inline wt_search wt_explain_search(const wt_explain_request *request, const wt_predicate *predicate)
{
    wt_search search = {.trace = request->trace, .scan.threads = request->workers, .predicate = predicate};
    return wt_search_narrowed(&search, request->launch);
}

/* Loads that belong together, such as those of one line. */
typedef struct {
    char condition[WT_LOAD_TEXT_BYTES]; /* "load && line == 20" */
    char subject[16];                   /* "f32", or "abs(f32)" */
    bool is_real;
} wt_load;

typedef struct {
    wt_load items[WT_MAX_LOADS];
    size_t count;
} wt_loads;

/* The first loads that these threads made, less those that failed. */
bool wt_find_loads(const wt_explain_request *request, const wt_threads *threads, wt_loads *loads,
                   wt_error *error);

typedef enum {
    WT_FEATURE_COORDINATE,
    WT_FEATURE_COMPUTED,  /* from loaded values */
    WT_FEATURE_LOADED,    /* the one value that a thread loaded */
    WT_FEATURE_LEAST,     /* of several */
    WT_FEATURE_GREATEST,  /* likewise */
    WT_FEATURE_ALIGNMENT, /* the least power of two that divides a loaded value */
    WT_FEATURE_FLAG,      /* its text is a condition */
} wt_feature_kind;

typedef struct {
    wt_feature_kind kind;
    char text[WT_FEATURE_TEXT_BYTES]; /* an expression */
    wt_load load;
    bool is_real;
    double cost;
    double *values; /* by row; NaN where a thread has none */
} wt_feature;

/* A number that has a name, such as "arg1 - 1". */
typedef struct {
    char text[64];
    double value, cost;
    bool is_argument; /* and nothing more */
    bool is_real;
    char only_for[16]; /* the one feature that it can bound, or empty */
} wt_symbol;

typedef WT_ARRAY(wt_symbol) wt_symbols;

/* Adds to a zeroed array. False if memory ran out. */
bool wt_find_symbols(const wt_trace *trace, const wt_launch *launch, wt_symbols *symbols);

/* Some of a launch's threads, a row for each by rising gid. Starts zeroed. */
typedef struct {
    wt_feature features[WT_MAX_FEATURES];
    size_t feature_count;
    size_t row_count;
    bool *is_chosen; /* by row: it is one of the threads to explain */
} wt_feature_table;

/* Lists the features that a search can evaluate, without values. */
void wt_list_features(wt_feature_table *table, const wt_launch *launch, const wt_symbols *symbols,
                      const wt_loads *loads, wt_values_mode values);
/* Adds the remainder that tells apart threads which repeat every `period` gids. */
void wt_list_period(wt_feature_table *table, const wt_launch *launch, uint64_t period);
/* Evaluates them for the threads of `sample` that the trace saw. */
bool wt_fill_features(wt_feature_table *table, const wt_explain_request *request, const wt_threads *sample,
                      wt_error *error);
/* Adds the features that follow from those, and drops those that tell nothing. False if memory ran out. */
bool wt_derive_features(wt_feature_table *table);
void wt_feature_table_free(wt_feature_table *table);

#endif

/* Evaluates a program's terms for the lanes of one warp at a time. Private to analyzer/predicate/. */
#ifndef WT_ANALYZER_PREDICATE_EVALUATE_H
#define WT_ANALYZER_PREDICATE_EVALUATE_H

#include "analyzer/predicate/opcodes.h"
#include "analyzer/predicate/program.h"

/* What is known of one warp. */
typedef struct {
    uint32_t wanted; /* the lanes that pass the guard */
    uint32_t seen, exited;
    bool has_sm;
    int64_t sm;
    uint32_t *gathered; /* for each aggregate, the lanes in which an event has met its condition */
    wt_scalar *lanes;   /* the aggregates' numbers */
    uint64_t *epochs;   /* for each lane; NULL if the program has no use for them */
} wt_warp_state;

enum { WT_SITE_MEMO_ENTRIES = 1024 };

typedef struct {
    uint64_t key; /* the site and the term */
    wt_scalar value;
    bool defined;
} wt_site_memo_entry;

/* The values of terms that vary by site alone, for one batch. Starts zeroed. */
typedef struct {
    wt_site_memo_entry entries[WT_SITE_MEMO_ENTRIES];
} wt_site_memo;

/* Only what the terms vary with needs to be set. */
typedef struct {
    const wt_program *program;
    uint64_t block;
    unsigned warp;
    const wt_warp_state *state;
    const wt_view *view;
    const wt_event *event;
    unsigned element_offset; /* in bytes */
    const wt_place *place;   /* stands in for the event's */
    wt_opcodes *opcodes;
    wt_site_memo *memo; /* or NULL */
} wt_evaluation;

/* The lanes of `mask` in which the test at that index holds. */
uint32_t wt_test(const wt_evaluation *at, uint32_t index, uint32_t mask);
/* `mask` must not be 0, and `value->defined` lies within it. Unless the value is uniform all its lanes are
 * written, if only with numbers that mean nothing. */
void wt_compute(const wt_evaluation *at, uint32_t index, uint32_t mask, wt_lanes *value);

/* fields.c: the same for names. */
bool wt_field_is_test(wt_field field);
uint32_t wt_field_test(const wt_evaluation *at, wt_field field, uint32_t mask);
void wt_field_compute(const wt_evaluation *at, wt_field field, uint32_t mask, wt_lanes *value);
/* Inclusive bounds on a name, where that is quicker than computing it and every lane has a value. */
bool wt_field_range(const wt_evaluation *at, wt_field field, int64_t *low, int64_t *high);
void wt_bits_compute(const wt_evaluation *at, wt_bits bits, uint32_t mask, wt_lanes *value);
/* A bit for the byte offset of each element that a condition is tested on; never 0. */
uint32_t wt_event_elements(const wt_evaluation *at, unsigned element_bytes);
/* Whether a test of the site's kind or space holds. */
bool wt_site_field_holds(wt_field field, unsigned kind, unsigned space);
/* Entering and exiting are not events of the language. */
static inline bool wt_kind_is_event(unsigned kind)
{
    return kind != WT_ENTER && kind != WT_EXIT && kind < WT_KIND_COUNT;
}

/* arithmetic.c: these leave their result in the first operand, and may change the second. */
void wt_lanes_spread(wt_lanes *value);
void wt_lanes_unary(wt_op op, wt_type type, wt_lanes *value);
void wt_lanes_cast(wt_type from, wt_bits to, wt_lanes *value);
void wt_lanes_binary(wt_op op, wt_type type, wt_lanes *left, wt_lanes *right);
uint32_t wt_lanes_compare(wt_op op, wt_type type, wt_lanes *left, wt_lanes *right);

/* aggregate.c */
void wt_aggregate_add_event(wt_evaluation *at, size_t index, wt_warp_state *state, uint32_t mask);
void wt_aggregate_compute(const wt_evaluation *at, size_t index, uint32_t mask, wt_lanes *value);

#endif

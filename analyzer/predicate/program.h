/* A search bound to one launch: typed terms, with the launch's names folded away, and the aggregates arranged
 * in passes over its events. Private to analyzer/predicate/. */
#ifndef WT_ANALYZER_PREDICATE_PROGRAM_H
#define WT_ANALYZER_PREDICATE_PROGRAM_H

#include "analyzer/predicate/search.h"
#include "analyzer/predicate/syntax.h"

/* Every program starts with these terms. */
enum { WT_TERM_FALSE, WT_TERM_TRUE, WT_TERM_NO_VALUE };

/* Operands have been converted to the type that their operator works in, and conditions to tests. */
typedef struct {
    wt_op op;
    wt_type type;
    unsigned varies; /* wt_variation */
    unsigned ready;  /* how many passes must have ended before it has its value */
    uint32_t detail; /* as in wt_node; of an aggregate, its index */
    uint32_t operands[3];
    bool is_test;     /* always 0 or 1 */
    bool is_missing;  /* a constant without a value */
    bool needs_state; /* of the warp: its SM, its exits or its aggregates */
    wt_scalar value;
    const wt_threads *threads; /* of WT_OP_FINDING */
} wt_term;

typedef struct {
    wt_op op; /* never WT_OP_ALL */
    wt_type type;
    uint32_t condition, operand;
    unsigned element_bytes; /* 0 if it names no value */
    bool by_element;        /* the operand names a value, so each element counts */
    unsigned pass;
    /* Of its numbers among a warp's: one for each lane. WT_OP_ANY has none, and WT_OP_COUNT one more, for
     * what all lanes did together. */
    size_t lanes_offset;
} wt_aggregate;

typedef struct {
    const wt_launch *launch;
    WT_ARRAY(wt_term) terms;
    WT_ARRAY(wt_aggregate) aggregates;
    size_t lanes_per_warp; /* the aggregates' numbers */
    uint64_t fields;       /* 1 << wt_field of those that it names */
    unsigned passes;
    bool by_event;
    uint32_t guard; /* a test of coordinates that every match passes */
    uint32_t
        condition; /* what else it must pass: for each event if by_event, otherwise at the thread's end */
    unsigned element_bytes; /* of the condition and the columns */
    WT_ARRAY(uint32_t) columns;
    WT_ARRAY(wt_type) column_types;
    bool columns_vary_by_element;
} wt_program;

/* Fills a zeroed program, which the caller frees, also after a failure. `launch` may be NULL. */
bool wt_program_bind(wt_program *program, const wt_search *search, const wt_launch *launch, wt_error *error);
void wt_program_free(wt_program *program);

static inline bool wt_program_names(const wt_program *program, wt_field field)
{
    return program->fields >> field & 1;
}

/* False only if no thread of the launch can match, or if the chunk can't change which do. */
bool wt_program_wants_launch(const wt_program *program);
bool wt_program_wants_chunk(const wt_program *program, const wt_chunk *chunk);

/* What a site's events in a chunk can change. */
typedef enum { WT_TELLS_NOTHING, WT_TELLS_WHO_RAN, WT_TELLS_MORE } wt_site_worth;
wt_site_worth wt_program_site_worth(const wt_program *program, const wt_chunk *chunk, const wt_site *site);

/* The constant that a launch's name or argument stands for. `launch` may be NULL. */
wt_term wt_launch_constant(const wt_launch *launch, const wt_node *node);

#endif

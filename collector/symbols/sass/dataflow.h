/* Which instructions' results each register operand can hold: a section in static single assignment form,
 * by 32-bit word. */
#ifndef WT_COLLECTOR_SYMBOLS_SASS_DATAFLOW_H
#define WT_COLLECTOR_SYMBOLS_SASS_DATAFLOW_H

#include "collector/symbols/sass/control.h"

typedef enum {
    WT_VALUE_JOIN,    /* any of its inputs, where paths meet */
    WT_VALUE_RESULT,  /* one word of an instruction's results */
    WT_VALUE_GUARDED, /* any of its inputs: a result, or what a false guard leaves in place */
    WT_VALUE_OUTSIDE, /* made by a caller or a callee */
} wt_value_kind;

typedef struct {
    uint8_t kind;  /* wt_value_kind */
    uint16_t word; /* of a result: which; of a join: the register */
    uint32_t step;
    uint32_t first_input, input_count;
} wt_value;

typedef struct {
    const wt_control *control;
    WT_ARRAY(wt_value) values;
    WT_ARRAY(uint32_t) inputs; /* values: merges' inputs, and what operands hold */
    uint32_t *first_input;     /* by step: its operands' registers in order, results included */
    uint32_t *order;           /* the values, in the order of the code */
} wt_dataflow;

/* As wt_control_build. */
bool wt_dataflow_build(wt_dataflow *flow, const wt_control *control);
void wt_dataflow_free(wt_dataflow *flow);

/* The value that a word of a step's operand is read from or written as, or WT_NONE if it has no such
 * register. An address's uniform registers follow its others. */
uint32_t wt_operand_value(const wt_dataflow *flow, uint32_t step, const wt_operand *operand, unsigned word);

/* What an analysis knows of a value, as a set: paths that meet give the union. */
typedef unsigned __int128 wt_facts;
/* A result's facts from those of the values before it. More facts in must never give fewer out. */
typedef wt_facts wt_transfer(const void *analysis, const wt_facts *facts, const wt_value *result);

/* The facts of every value, which the caller frees. NULL if memory ran out. */
wt_facts *wt_dataflow_solve(const wt_dataflow *flow, wt_facts outside, wt_transfer *transfer,
                            const void *analysis);

/* If the instruction only copies, signs aside: the one or two operands that its result can be. Returns how
 * many. */
unsigned wt_copied_operands(const wt_decoded *decoded, const wt_operand *copied[2]);

#endif

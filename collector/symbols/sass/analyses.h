/* The analyses behind wt_derive_attributes. Each fills its own fields of the instructions, and returns false
 * if memory ran out. */
#ifndef WT_COLLECTOR_SYMBOLS_SASS_ANALYSES_H
#define WT_COLLECTOR_SYMBOLS_SASS_ANALYSES_H

#include "collector/symbols/sass/attributes.h"
#include "collector/symbols/sass/dataflow.h"

typedef struct {
    const wt_section_facts *section;
    const wt_dataflow *flow;
    const wt_step *steps;
    size_t count;
    wt_instruction *instructions;
    const wt_facts *literals; /* by value, from wt_find_literals */
} wt_sass;

/* Which values are literals. The caller frees the result; NULL if memory ran out. */
wt_facts *wt_find_literals(const wt_sass *sass);
/* True if a word of an operand always has the same bits, at least in its low `size_bytes`. */
bool wt_literal_of(const wt_sass *sass, uint32_t step, const wt_operand *operand, unsigned word,
                   unsigned size_bytes, uint32_t *bits);
/* True if the instruction makes a literal without reading a register. */
bool wt_makes_literal(const wt_decoded *decoded);
/* True if a constant operand is always at the same offset of its bank. */
bool wt_constant_offset(const wt_sass *sass, uint32_t step, const wt_operand *operand, uint32_t *offset);

/* scope, fence_before and fence_after. `may_fence` says, by step, which calls may pass a fence. */
bool wt_derive_ordering(const wt_sass *sass, const bool *may_fence);
bool wt_derive_types(const wt_sass *sass);
bool wt_derive_provenance(const wt_sass *sass);

#endif

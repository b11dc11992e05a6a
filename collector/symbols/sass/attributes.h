/* Derives from SASS what no recorded event says about an instruction. docs/symbols.md gives the rules. */
#ifndef WT_COLLECTOR_SYMBOLS_SASS_ATTRIBUTES_H
#define WT_COLLECTOR_SYMBOLS_SASS_ATTRIBUTES_H

#include "collector/symbols/cubin.h"
#include "collector/symbols/listing.h"

/* What the cubin says about a listing's function. */
typedef struct {
    bool is_kernel;
    uint32_t parameter_base, parameter_bytes;
    const wt_cubin_import *imports;
    size_t import_count;
    uint32_t callee_flags; /* see wt_cubin_callee_flags */
} wt_section_facts;

/* Fills the remaining fields of the listing's instructions. False if memory ran out or the function is past
 * the limits of the analysis. */
bool wt_derive_attributes(wt_listing *listing, const wt_section_facts *section);

#endif

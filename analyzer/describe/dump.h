/* Prints a trace as it is stored, for people. */
#ifndef WT_ANALYZER_DESCRIBE_DUMP_H
#define WT_ANALYZER_DESCRIBE_DUMP_H

#include <stdio.h>

#include "analyzer/model/selection.h"

typedef enum {
    WT_DUMP_SOURCES,
    WT_DUMP_CODE,
    WT_DUMP_STACKS,
    WT_DUMP_HOST,
    WT_DUMP_WARPS,
    WT_DUMP_PART_COUNT
} wt_dump_part;

typedef struct {
    bool parts[WT_DUMP_PART_COUNT];
    /* Narrows the code to the selected kernels, and the host's events to their launches. */
    wt_selection selection;
    uint64_t first_block, last_block;
} wt_dump_options;

/* Fails at a damaged chunk, after printing all before it. Stops early, without failing, if `out` does. */
bool wt_dump(FILE *out, const wt_trace *trace, const wt_dump_options *options, wt_error *error);

#endif

/* The printers that a dump is made of. */
#ifndef WT_ANALYZER_DESCRIBE_DUMP_PARTS_H
#define WT_ANALYZER_DESCRIBE_DUMP_PARTS_H

#include <stdio.h>

#include "analyzer/model/trace.h"

void wt_dump_source(FILE *out, const wt_source *source);
void wt_dump_function(FILE *out, const wt_trace *trace, const wt_function *function);
void wt_dump_stack(FILE *out, const wt_stack *stack);
void wt_dump_host_event(FILE *out, const wt_trace *trace, const wt_host_event *event);
void wt_dump_run(FILE *out, const wt_trace *trace, const wt_batch *batch, const wt_run *run);

/* Prints a space and the name of each flag that is set. */
static inline void wt_dump_flags(FILE *out, uint64_t flags, const char *(*name_of_bit)(uint64_t))
{
    for (; flags; flags &= flags - 1)
        fprintf(out, " %s", name_of_bit((uint64_t)__builtin_ctzll(flags)));
}

#endif

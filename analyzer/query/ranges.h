/* A set of threads as a person reads it: "blocks 3-9, lanes 0-15". */
#ifndef WT_ANALYZER_QUERY_RANGES_H
#define WT_ANALYZER_QUERY_RANGES_H

#include <stdio.h>

#include "analyzer/model/threads.h"

typedef struct {
    FILE *out;
    const char *indent;
    uint64_t most_lines; /* UINT64_MAX prints everything; otherwise long lists of numbers are cut too */
    uint64_t lines;      /* set to how many there are, printed or not */
} wt_range_printer;

/* Prints a line for all the blocks that have the same threads in the sealed set, by their first block. False
 * if memory ran out. */
bool wt_print_thread_ranges(wt_range_printer *printer, const wt_launch *launch, const wt_threads *threads);

/* "launch 3, scale<<<(20,25), 256>>>: 320 of 128,000 threads", and a line end */
void wt_print_launch_title(FILE *out, const wt_launch *launch, uint64_t thread_count);

#endif

/* What the files that print an overview share. */
#ifndef WT_ANALYZER_DESCRIBE_OVERVIEW_PARTS_H
#define WT_ANALYZER_DESCRIBE_OVERVIEW_PARTS_H

#include "analyzer/describe/overview.h"

void wt_start_overview_row(FILE *out, const char *label);
/* As much of the name as suits a table. */
void wt_print_kernel_name(FILE *out, const wt_signature *kernel);
/* Says how many rows past `limit` a table left out, if any. */
void wt_print_rest(FILE *out, size_t count, size_t limit, const char *noun);

/* The rows about transfers, and about time if the trace has any. */
void wt_print_timing(FILE *out, const wt_overview *overview);
/* Time by kernel and by range, and what to record next. */
void wt_print_time_tables(FILE *out, const wt_overview *overview, size_t limit);

#endif

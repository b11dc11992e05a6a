/* Rows of text that both kinds of diff print. */
#ifndef WT_ANALYZER_DIFF_ROWS_H
#define WT_ANALYZER_DIFF_ROWS_H

#include "analyzer/report/printer.h"

/* What the sealed threads have in common, and where they lie. */
void wt_print_thread_rows(wt_printer *printer, const wt_launch *launch, const wt_threads *threads,
                          const wt_finding_explanation *explanation);

/* Suggests the command that shows the thread's timeline. */
void wt_print_next_row(wt_printer *printer, const wt_trace *trace, const wt_launch *launch, wt_thread thread);

#endif

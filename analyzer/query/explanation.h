/* The answer of `warptrace explain` for one launch, as text. */
#ifndef WT_ANALYZER_QUERY_EXPLANATION_H
#define WT_ANALYZER_QUERY_EXPLANATION_H

#include <stdio.h>

#include "analyzer/model/finding.h"

/* The threads must be sealed. False if memory ran out. */
bool wt_print_explanation(FILE *out, const wt_trace *trace, const wt_launch *launch,
                          const wt_threads *threads, const wt_finding_explanation *explanation);

#endif

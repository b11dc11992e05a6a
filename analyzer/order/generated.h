/* Libraries and tile compilers race on purpose, in ways that the trace cannot tell from a fault. */
#ifndef WT_ANALYZER_ORDER_GENERATED_H
#define WT_ANALYZER_ORDER_GENERATED_H

#include "analyzer/order/races.h"

/* If the race looks like one of those, what to list as not checked in its place; else NULL. */
const char *wt_excuse_for_generated_code(const wt_trace *trace, const wt_launch *launch,
                                         const wt_race_side *writer, const wt_race_side *other);

#endif

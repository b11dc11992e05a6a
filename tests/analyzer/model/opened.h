/* Opens a made-up trace, for tests of the model. */
#ifndef WT_TESTS_ANALYZER_MODEL_OPENED_H
#define WT_TESTS_ANALYZER_MODEL_OPENED_H

#include "analyzer/model/trace.h"
#include "tests/support/builder.h"
#include "tests/support/test.h"

/* Ends the trace. The caller closes it. */
static inline wt_trace *open_built(trace_builder *t)
{
    wt_error error;
    wt_trace *trace = wt_trace_open(trace_end(t), &error);
    if (!trace) print_error("%s\n", error.message);
    assert_non_null(trace);
    return trace;
}

#endif

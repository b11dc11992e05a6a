/* Compares what a launch stored with a reference. */
#ifndef WT_ANALYZER_DIFF_EXPECT_H
#define WT_ANALYZER_DIFF_EXPECT_H

#include <jansson.h>

#include "analyzer/diff/reference.h"
#include "analyzer/diff/tolerance.h"
#include "analyzer/model/buffers.h"
#include "analyzer/model/selection.h"
#include "analyzer/report/printer.h"

enum { WT_SAMPLES = 4, WT_EXPLAINED_CULPRITS = 3, WT_UNWRITTEN_SPANS = 64 };

typedef struct {
    const wt_trace *trace;
    wt_selection selection; /* its last launch is judged */
    const char *argument;   /* "arg1", or "arg1.u64[2]" */
    const wt_reference *reference;
    wt_tolerance tolerance;
    bool prefix; /* the reference may end before the buffer does */
} wt_expect_request;

typedef struct {
    uint64_t element;
    wt_scalar got;
    wt_thread thread;
} wt_sample;

/* The stores of one source line that left wrong elements. */
typedef struct {
    wt_place place;
    wt_threads threads;
    uint64_t elements;
    wt_sample samples[WT_SAMPLES]; /* the lowest elements */
    size_t sample_count;
    wt_finding_explanation explanation; /* of the first WT_EXPLAINED_CULPRITS */
} wt_culprit;

/* Borrows from its request. Each element is right, wrong, unwritten or unknown. */
typedef struct {
    wt_expect_request request;
    const wt_launch *launch;
    uint64_t pointer;
    uint64_t right, wrong, unwritten;
    uint64_t without_value; /* unknown: an atomic or a bulk copy wrote it, or something unrecorded may have */
    uint64_t contested;     /* unknown: blocks left different values, among them the right one */
    double largest_error, largest_relative_error; /* of wrong floats that are finite */
    WT_ARRAY(wt_culprit) culprits;                /* those with the most elements first */
    WT_ARRAY(wt_span) unwritten_spans;            /* of elements: the first WT_UNWRITTEN_SPANS */
    uint64_t unwritten_span_count;
} wt_expectation;

/* Fails if the reference does not fit the argument, the trace lacks values, or no element could be judged.
 * Takes the reference's size in memory, and 12 bytes an element. Free the result also after a failure. */
bool wt_expect(const wt_expect_request *request, wt_expectation *result, wt_error *error);
void wt_expectation_free(wt_expectation *result);

static inline bool wt_expectation_differs(const wt_expectation *result)
{
    return result->wrong || result->unwritten;
}

void wt_expectation_print(wt_printer *printer, const wt_expectation *result);
/* NULL if memory ran out. */
json_t *wt_expectation_json(const wt_expectation *result);

#endif

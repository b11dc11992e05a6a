/* Made-up runs of one kernel, `out[i] = 2 * in[i]`, for a test to vary. */
#ifndef WT_TESTS_ANALYZER_DIFF_RUNS_H
#define WT_TESTS_ANALYZER_DIFF_RUNS_H

#include "tests/support/builder.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

enum { BLOCKS = 4, BLOCK = 64, THREADS = BLOCKS * BLOCK, LOAD_LINE = 2, STORE_LINE = 3 };

typedef struct {
    trace_builder *t;
    uint32_t kernel;
    uint64_t out, in; /* arg0 and arg1; each run has them elsewhere */
    wt_site load, store;
    float inputs[THREADS], outputs[THREADS];
} made_run;

/* begin_run(NAME, ...) takes a trace_spec's fields. The name's parameters are (float*, float const*, int). */
#define begin_run(name, ...) begin_run_spec(name, (trace_spec){__VA_ARGS__})
made_run begin_run_spec(const char *name, trace_spec spec);
/* A run of "scale" with all values. */
made_run begin_scale(void);

void launch(made_run *run);
/* The first so many threads load their input, or store their output. */
void load_inputs(made_run *run, uint64_t threads);
void store_outputs(made_run *run, uint64_t threads);
/* Launches, loads and stores with all threads, and ends the trace. */
const char *finish(made_run *run);

/* Runs `diff` with these arguments, requires the status, and returns what it printed. */
#define diff(status, ...) checked_output(run_warptrace("diff", __VA_ARGS__), status, __FILE__, __LINE__)
const char *checked_output(run_result result, int status, const char *file, int line);

#endif

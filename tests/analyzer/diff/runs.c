#include "tests/analyzer/diff/runs.h"

made_run begin_run_spec(const char *name, trace_spec spec)
{
    static uint64_t runs;
    uint64_t base = UINT64_C(0x7f0000000000) + (++runs << 24);
    made_run run = {.t = trace_begin_spec(spec)};
    trace_source(run.t, TRACE_SOURCE,
                 "if (i < n) {\nx = in[i];\nout[i] = 2 * x;\n}\n__syncthreads();\n__syncthreads();\n", false);
    run.out = trace_allocate(run.t, sizeof run.outputs, .address = base + (runs % 2 ? 0x4000 : 0));
    run.in = trace_allocate(run.t, sizeof run.inputs, .address = base + 0x2000);
    run.kernel = trace_function(run.t, format_text("%s(float*, float const*, int)", name),
                                PARAMETERS(8, 8, 4), .static_shared_bytes = 1024);
    run.load = trace_site(run.t, run.kernel, .kind = WT_LOAD, .space = WT_GLOBAL, .line = LOAD_LINE,
                          .type = WT_TYPE_F32);
    run.store = trace_site(run.t, run.kernel, .kind = WT_STORE, .space = WT_GLOBAL, .line = STORE_LINE,
                           .type = WT_TYPE_F32);
    for (int i = 0; i < THREADS; i++) {
        run.inputs[i] = (float)i + 0.25F;
        run.outputs[i] = 2 * run.inputs[i];
    }
    return run;
}

made_run begin_scale(void)
{
    return begin_run("scale", .values = WT_VALUES_ALL);
}

void launch(made_run *run)
{
    trace_launch(run->t, run->kernel, .grid = {BLOCKS}, .block = {BLOCK}, ARGUMENTS(run->out, run->in, 200));
}

void load_inputs(made_run *run, uint64_t threads)
{
    trace_grid_values(run->t, run->load, run->in, threads, run->inputs);
}

void store_outputs(made_run *run, uint64_t threads)
{
    trace_grid_values(run->t, run->store, run->out, threads, run->outputs);
}

const char *finish(made_run *run)
{
    launch(run);
    load_inputs(run, THREADS);
    store_outputs(run, THREADS);
    return trace_end(run->t);
}

const char *checked_output(run_result result, int status, const char *file, int line)
{
    check_status(result, status, file, line);
    return status == 2 ? result.err : result.out;
}

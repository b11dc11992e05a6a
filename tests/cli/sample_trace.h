/* A small trace for tests of query, explain and rules. */
#ifndef WT_TESTS_CLI_SAMPLE_TRACE_H
#define WT_TESTS_CLI_SAMPLE_TRACE_H

#include "tests/support/builder.h"

enum { SAMPLE_THREADS = 1280, SAMPLE_ELEMENTS = 1200, SAMPLE_OUT = 0x10000000 };

/* Launches 0 and 2 run scale_rows<<<10, 128>>>(in, out, 1200): every thread loads gid - 2.5 on line 30 and
 * stores it on line 31, so the last 80 write past `out`. Launch 1 runs ns::tile<<<(4,3), (8,8)>>>(in), in
 * which every thread meets a barrier on line 50, and thread 0 of block 0 polls 500 times on line 51. */
static inline const char *sample_trace(trace_spec spec)
{
    trace_builder *t = trace_begin_spec(spec);
    uint64_t in = trace_allocate(t, SAMPLE_THREADS * sizeof(float));
    uint64_t out = trace_allocate(t, SAMPLE_ELEMENTS * sizeof(float), .address = SAMPLE_OUT);
    trace_upload(t, in, SAMPLE_THREADS * sizeof(float));
    uint32_t scale = trace_function(t, "scale_rows(float const*, float*, int)", PARAMETERS(8, 8, 4));
    uint32_t tile = trace_function(t, "ns::tile(float*)", PARAMETERS(8));
    wt_site load = trace_site(t, scale, .kind = WT_LOAD, .space = WT_GLOBAL, .line = 30, .type = WT_TYPE_F32);
    wt_site store =
        trace_site(t, scale, .kind = WT_STORE, .space = WT_GLOBAL, .line = 31, .type = WT_TYPE_F32);
    wt_site barrier = trace_site(t, tile, .kind = WT_BARRIER, .line = 50);
    wt_site poll = trace_site(t, tile, .kind = WT_ATOMIC, .space = WT_GLOBAL, .line = 51);
    float values[SAMPLE_THREADS];
    for (int i = 0; i < SAMPLE_THREADS; i++)
        values[i] = (float)i - 2.5F;
    for (int round = 0; round < 2; round++) {
        trace_launch(t, scale, .grid = {10}, .block = {128}, ARGUMENTS(in, out, SAMPLE_ELEMENTS));
        trace_grid_values(t, load, in, SAMPLE_THREADS, spec.values == WT_VALUES_ALL ? values : NULL);
        trace_grid_values(t, store, out, SAMPLE_THREADS, spec.values == WT_VALUES_ALL ? values : NULL);
        if (round == 1) break;
        trace_launch(t, tile, .grid = {4, 3}, .block = {8, 8}, ARGUMENTS(in), .unfinished = spec.cut_off);
        for (uint64_t block = 0; block < 12; block++)
            trace_block_event(t, barrier, block);
        trace_event(t, poll, .mask = 1, .address = in, .repeat = 500);
    }
    trace_free(t, in);
    trace_free(t, out);
    return trace_end(t);
}

#define SAMPLE_TRACE(...) sample_trace((trace_spec){.strands = 3, .chunk_events = 10, __VA_ARGS__})

#endif

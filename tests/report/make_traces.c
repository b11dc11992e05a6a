/* make_report_traces NAME PATH: writes one of the traces that the Python tests read. */
#include <stdio.h>

#include "tests/report/scene.h"

/* reading.py has the same. */
#define AWKWARD "<script>alert(1)</script>]]>=1+1\"'&amp;[x](y)%s\033[2J\xff\xef\xbf\xbf"

static const char *awkward(void)
{
    return scene(.faults = STORE, .scale = "k" AWKWARD "(float*, int)",
                 .file = "/src/a b#%\xc3\xa9\xff/<i>]]>.cu", .comment = " // " AWKWARD,
                 .trace.program = "./=1+1<b>");
}

/* Two tests, of which the second overruns its buffer within an NVTX range; then a range, and a bare launch.
 */
static const char *ranges(void)
{
    trace_builder *t = trace_begin(.program = "suite");
    uint64_t buffer = trace_allocate(t, 128);
    uint32_t fill = trace_function(t, "fill(float*)", PARAMETERS(8));
    wt_site store = trace_site(t, fill, .kind = WT_STORE, .space = WT_GLOBAL, .line = 9);
    trace_host(t, WT_HOST_RANGE_BEGIN, .flags = WT_RANGE_TEST, .named_range = {1}, .data = "a.py::test_good");
    trace_host(t, WT_HOST_RANGE_BEGIN, .flags = WT_RANGE_TEST, .named_range = {2},
               .data = "a.py::test_bad[<1>]");
    trace_host(t, WT_HOST_RANGE_BEGIN, .range = 2, .named_range = {3}, .data = "forward");
    trace_host(t, WT_HOST_RANGE_BEGIN, .named_range = {4}, .data = "epoch");
    trace_host(t, WT_HOST_RANGE_BEGIN, .range = 4, .named_range = {5}, .data = "step");
    static const uint64_t launched_in[] = {1, 3, 5, 0};
    for (size_t i = 0; i < WT_COUNT(launched_in); i++) {
        trace_launch(t, fill, ARGUMENTS(buffer), .range = launched_in[i]);
        trace_event(t, store, .address = buffer + (launched_in[i] == 3 ? 4 : 0));
    }
    trace_free(t, buffer);
    return trace_end(t);
}

/* A million threads on an image. Those in a ring, and scattered others, write outside their buffer. */
static const char *million(void)
{
    enum { SIDE = 1024, ROWS = 8, ACROSS = SIDE / WT_WARP_LANES, INNER = 300, OUTER = 420 };
    trace_builder *t = trace_begin();
    uint64_t buffer = trace_allocate(t, 4), seed = 0;
    uint32_t blur = trace_function(t, "blur(float*)", PARAMETERS(8));
    wt_site store = trace_site(t, blur, .kind = WT_STORE, .space = WT_GLOBAL, .line = 9);
    trace_launch(t, blur, .grid = {ACROSS, SIDE / ROWS}, .block = {WT_WARP_LANES, ROWS}, ARGUMENTS(buffer));
    for (int warp = 0; warp < SIDE * ACROSS; warp++) {
        int block = warp / ROWS, y = block / ACROSS * ROWS + warp % ROWS - SIDE / 2;
        uint32_t mask = next_random(&seed) % 40 ? 0 : (uint32_t)next_random(&seed);
        for (int lane = 0, x = block % ACROSS * WT_WARP_LANES - SIDE / 2; lane < WT_WARP_LANES; lane++, x++)
            mask |= (uint32_t)(x * x + y * y > INNER * INNER && x * x + y * y < OUTER * OUTER) << lane;
        if (mask)
            trace_event(t, store, .block = (uint64_t)block, .warp = (uint8_t)(warp % ROWS), .mask = mask,
                        .address = buffer + 4);
    }
    trace_free(t, buffer);
    return trace_end(t);
}

/* A fault in a library's header, without and then with a line of the user's that launched it. */
static const char *library(void)
{
    trace_builder *t = trace_begin();
    trace_source(t, "/cuda/include/sort.h", "", true);
    uint64_t buffer = trace_allocate(t, 64);
    uint32_t kernels[] = {trace_function(t, "stripped(float*)", PARAMETERS(8)),
                          trace_function(t, "sort(float*)", PARAMETERS(8))};
    for (uint32_t i = 0; i < WT_COUNT(kernels); i++) {
        trace_launch(t, kernels[i], ARGUMENTS(buffer), .stack = i ? trace_stack_at(t, TRACE_SOURCE, 60) : 0);
        trace_event(t,
                    trace_site(t, kernels[i], .kind = WT_STORE, .space = WT_GLOBAL,
                               .file = "/cuda/include/sort.h", .line = i * 9),
                    .address = buffer);
    }
    trace_free(t, buffer);
    return trace_end(t);
}

static const char *empty(void)
{
    return trace_end(trace_begin());
}

static const struct {
    const char *name;
    const char *(*make)(void); /* or NULL, for the scene */
    scene_spec scene;
} traces[] = {
    {"awkward", .make = awkward},
    {"empty", .make = empty},
    {"library", .make = library},
    {"million", .make = million},
    {"ranges", .make = ranges},
    {"clean", .scene.faults = 0},
    {"store", .scene.faults = STORE},
    {"load_and_shift", .scene.faults = LOAD | SHIFT},
    {"store_and_shift", .scene.faults = STORE | SHIFT},
    {"three_in_scale", .scene.faults = STORE | LOAD | ECHO},
    {"flood", .scene.flood = 5100},
    {"warning", .scene.has_refused_launch = true},
    {"unrecorded", .scene.shift_flags = WT_LAUNCH_UNRECORDED},
    {"cut_off", .scene.trace.cut_off = true},
    {"failed", .scene.trace.ending = {WT_ENDED_SIGNAL, 11}},
    {"rank_3", .scene = {.faults = STORE, .trace = {.has_rank = true, .rank = 3}}},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 3 && i < WT_COUNT(traces); i++)
        if (strcmp(argv[1], traces[i].name) == 0)
            return run_program("cp", traces[i].make ? traces[i].make() : scene_trace(traces[i].scene),
                               argv[2])
                .status;
    fputs("usage: make_report_traces NAME PATH\n", stderr);
    return 2;
}

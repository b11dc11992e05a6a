/* Shorthand for the tests of the checks about synchronisation: one kernel, whose every event has a line. */
#ifndef WT_TESTS_ANALYZER_CHECKS_SCENE_H
#define WT_TESTS_ANALYZER_CHECKS_SCENE_H

#include "tests/analyzer/analyzed.h"

enum { TILE = TRACE_SHARED_START, MBARRIER = TILE + 2048, WORD = 4, ROW = WORD * WT_WARP_LANES };

typedef struct {
    trace_builder *t;
    uint32_t kernel;
    uint64_t data, flag; /* global buffers of 4 KiB, which are its arguments */
} scene;

/* By default blocks lie in several strands, and chunks are short. */
static inline scene scene_of(trace_spec spec)
{
    if (!spec.strands) spec.strands = 3;
    if (!spec.chunk_events) spec.chunk_events = 7;
    scene s = {.t = trace_begin_spec(spec)};
    s.kernel = trace_function(s.t, "kernel(int*, int*)", PARAMETERS(8, 8), .static_shared_bytes = 4096);
    s.data = trace_allocate(s.t, 4096);
    s.flag = trace_allocate(s.t, 4096);
    return s;
}

static inline scene new_scene(void)
{
    return scene_of((trace_spec){0});
}

#define launch_scene(s, ...) trace_launch((s).t, (s).kernel, ARGUMENTS((s).data, (s).flag), __VA_ARGS__)
/* site_at(s, LINE, KIND, ...) */
#define site_at(s, at, ...) trace_site((s).t, (s).kernel, .line = (at), .kind = __VA_ARGS__)
#define shared_at(s, at, ...) site_at(s, at, __VA_ARGS__, .space = WT_SHARED)
#define global_at(s, at, ...) site_at(s, at, __VA_ARGS__, .space = WT_GLOBAL)

static inline uint64_t counted_barrier(unsigned number, unsigned threads)
{
    return (uint64_t)threads << 32 | number;
}

static inline uint64_t mbarrier_action(wt_mbarrier_action action)
{
    return (uint64_t)action << 32;
}

#endif

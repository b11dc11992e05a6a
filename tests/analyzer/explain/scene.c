#include "tests/analyzer/explain/scene.h"

#include <stdlib.h>

#include "analyzer/predicate/search.h"

static uint64_t thread_count(const scene *s)
{
    uint64_t count = 1;
    for (unsigned axis = 0; axis < 3; axis++)
        count *= WT_MAX(s->grid[axis], 1) * WT_MAX(s->block[axis], 1);
    return count;
}

static wt_site add_load(trace_builder *t, const scene *s, size_t index, uint32_t function, uint64_t buffer)
{
    unsigned size_bytes = s->loads[index].size_bytes ? s->loads[index].size_bytes : sizeof(int32_t);
    bool is_float = s->loads[index].type == WT_TYPE_F32;
    uint8_t *values = malloc(thread_count(s) * size_bytes);
    assert_non_null(values);
    for (uint64_t gid = 0; gid < thread_count(s); gid++) {
        double value = s->loads[index].value(gid);
        float real = (float)value;
        int64_t integer = is_float ? 0 : (int64_t)value;
        memcpy(values + gid * size_bytes, is_float ? (void *)&real : (void *)&integer, size_bytes);
    }
    wt_site site = trace_site(t, function, .kind = WT_LOAD, .space = WT_GLOBAL, .size_bytes = size_bytes,
                              .line = s->loads[index].line, .type = s->loads[index].type);
    trace_grid_values(t, site, buffer, thread_count(s), values);
    free(values);
    return site;
}

static wt_trace *build(const scene *s, wt_place *fault)
{
    trace_builder *t =
        trace_begin(.values = s->suspect_values ? WT_VALUES_SUSPECT : WT_VALUES_ALL, .strands = 3);
    uint32_t f = trace_function(t, "kernel(void*, void*, void*, int, int, int, Shape)",
                                PARAMETERS(8, 8, 8, 4, 4, 4, 16));
    struct {
        uint64_t buffers[SCENE_LOADS];
        int32_t numbers[4], members[4];
    } arguments = {0};
    for (size_t i = 0; i < SCENE_LOADS; i++)
        arguments.buffers[i] = trace_allocate(t, thread_count(s) * sizeof(int64_t));
    memcpy(arguments.numbers, s->numbers, sizeof s->numbers);
    memcpy(arguments.members, s->members, sizeof s->members);
    trace_launch(t, f, .grid = {s->grid[0], s->grid[1], s->grid[2]},
                 .block = {s->block[0], s->block[1], s->block[2]}, .argument_bytes = &arguments);
    wt_site sites[SCENE_LOADS] = {0};
    for (size_t i = 0; i < SCENE_LOADS && s->loads[i].value; i++)
        sites[i] = add_load(t, s, i, f, arguments.buffers[s->loads[i].buffer]);
    wt_trace *trace = wt_trace_open(trace_end(t), NULL);
    assert_non_null(trace);
    *fault = s->faulty_load ? wt_place_at(trace, f, sites[s->faulty_load - 1].offset) : wt_nowhere();
    return trace;
}

static wt_threads matching(const wt_trace *trace, const char *text)
{
    wt_error error;
    wt_threads threads = {0};
    wt_predicate *predicate = wt_predicate_parse(text, &error);
    if (!predicate ||
        !wt_search_launch(&(wt_search){.trace = trace, .predicate = predicate}, 0, &threads, &error))
        fail_msg("%s", error.message);
    wt_predicate_free(predicate);
    return threads;
}

const wt_finding_explanation *explain_scene(scene s)
{
    static wt_finding_explanation explanation;
    wt_explanation_free(&explanation);
    wt_place fault;
    wt_trace *trace = build(&s, &fault);
    wt_threads chosen = matching(trace, s.chosen);
    wt_finding_explanation again = {0};
    wt_error error;
    assert_true(chosen.count > 0);
    if (!wt_explain(&(wt_explain_request){trace, 0, &chosen, 3, &fault}, &explanation, &error) ||
        !wt_explain(&(wt_explain_request){trace, 0, &chosen, 1, &fault}, &again, &error))
        fail_msg("%s", error.message);
    assert_non_null(explanation.predicate);
    assert_non_null(again.predicate);
    assert_string_equal(explanation.predicate, again.predicate);

    wt_threads named = matching(trace, explanation.predicate);
    uint64_t common = wt_threads_common(&named, &chosen);
    assert_int_equal(explanation.misses, wt_threads_count(&chosen) - common);
    assert_int_equal(explanation.extra, wt_threads_count(&named) - common);
    wt_threads_free(&named);
    wt_threads_free(&chosen);
    wt_explanation_free(&again);
    wt_trace_close(trace);
    return &explanation;
}

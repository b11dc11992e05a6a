/* Counts by line, lists of calls, regions, the sides of a race, and where warps stand. */
#include "analyzer/analysis.h"
#include "analyzer/inspect/calls.h"
#include "analyzer/inspect/counts.h"
#include "analyzer/inspect/matches.h"
#include "analyzer/inspect/region.h"
#include "analyzer/inspect/sides.h"
#include "analyzer/inspect/standing.h"
#include "tests/analyzer/model/opened.h"

TEST(lines_sum_their_instructions_and_launches_their_matches)
{
    trace_builder *t = trace_begin(.strands = 2);
    uint32_t kernel = trace_function(t, "twice()", .registers = 8);
    wt_site load = trace_site(t, kernel, .kind = WT_LOAD, .space = WT_LOCAL, .line = 4);
    wt_site store = trace_site(t, kernel, .kind = WT_STORE, .space = WT_LOCAL, .line = 4);
    trace_launch(t, kernel, .grid = {2});
    trace_event(t, load, .repeat = 3);
    trace_event(t, store, .block = 1, .mask = lanes(0, 4));
    trace_launch(t, kernel, .grid = {2});
    wt_trace *trace = open_built(t);
    wt_predicate *predicate = wt_predicate_parse("lane < 2 && local", NULL);
    wt_search search = {.trace = trace};
    for (int is_filtered = 0; is_filtered < 2; is_filtered++, search.predicate = predicate) {
        wt_code_counts counts = {0};
        assert_true(wt_code_counts_read(&counts, &search, 0, NULL));
        assert_int_equal(wt_count_at_instruction(&counts, kernel, load.offset), is_filtered ? 6 : 96);
        assert_int_equal(wt_count_at_line(&counts, trace->contents->sources, 4), is_filtered ? 8 : 101);
        wt_code_counts_free(&counts);
    }
    wt_match_counts matches = {0};
    assert_true(wt_match_counts_read(&matches, &search, NULL));
    assert_int_equal(matches.launches.count, 1);
    assert_int_equal(wt_map_get(&matches.launches, 0), 4);
    wt_match_counts_free(&matches);
    wt_predicate_free(predicate);
    wt_trace_close(trace);
}

TEST(calls_are_listed_in_each_order)
{
    trace_builder *t = trace_begin(.engine = WT_ENGINE_TIMELINE);
    uint32_t kernel = trace_function(t, "step()", .no_code = true);
    trace_launch(t, kernel, .stream = trace_stream(t, 0), .start_ns = 1, .end_ns = 5,
                 .flags = WT_LAUNCH_UNRECORDED);
    trace_synchronize(t);
    trace_upload(t, trace_allocate(t, 2048), 2048);
    trace_launch(t, kernel, .start_ns = 6, .end_ns = 60, .flags = WT_LAUNCH_UNRECORDED);
    wt_trace *trace = open_built(t);
    static const char *const firsts[] = {"launch 0 (step)", "copy 2.0 KiB host-to-device", "launch 1 (step)"};
    for (wt_call_order order = WT_BY_CALL; order <= WT_BY_DURATION; order++) {
        wt_call_list list = {0};
        assert_true(
            wt_call_list_make(&list, &(wt_call_request){trace, &(wt_selection){0}, NULL, order}, NULL));
        assert_int_equal(list.count, 4);
        assert_int_equal(list.streams.count, 2);
        assert_string_equal(wt_call_label(trace, list.items[0]).text, firsts[order]);
        wt_call_list_free(&list);
    }
    wt_trace_close(trace);
}

TEST(regions_go_round_the_arguments_and_shared_memory_with_their_shapes)
{
    trace_builder *t = trace_begin(.values = WT_VALUES_ALL);
    uint64_t image = trace_allocate(t, 64 * 20 * 4), table = trace_allocate(t, 64 * 4);
    uint32_t kernel = trace_function(t, "blur(float*, int, int*, float*)", PARAMETERS(8, 4, 8, 8),
                                     .static_shared_bytes = 48);
    trace_launch(t, kernel, .grid = {2, 3}, .block = {32, 8}, ARGUMENTS(image, 9, table, image + 4));
    wt_trace *trace = open_built(t);
    static const char *const names[] = {"arg0", "arg2", "shared", "arg0"};
    wt_region region;
    for (size_t i = 0; i < WT_COUNT(names); i++) {
        assert_true(wt_region_after(trace, trace->launches, i ? &region : NULL, &region));
        assert_string_equal(region.name.text, names[i]);
        assert_int_equal(region.type, i % 3 ? WT_BITS_I32 : WT_BITS_F32);
        assert_int_equal(region.row_bytes, i % 3 ? 0 : 64 * 4);
    }
    region = wt_region_at(trace, trace->launches, WT_GLOBAL, UINT64_MAX);
    assert_int_equal(region.span.start, region.span.end);
    wt_trace_close(trace);
}

TEST(the_sides_of_a_race_in_a_loop_are_those_between_the_same_barriers)
{
    trace_builder *t = trace_begin(.values = WT_VALUES_SUSPECT);
    uint32_t kernel = trace_function(t, "tile()", .static_shared_bytes = 4);
    wt_site store = trace_site(t, kernel, .kind = WT_STORE, .space = WT_SHARED, .line = 3);
    wt_site barrier = trace_site(t, kernel, .kind = WT_BARRIER, .line = 4);
    wt_site load = trace_site(t, kernel, .kind = WT_LOAD, .space = WT_SHARED, .line = 5);
    trace_launch(t, kernel, .block = {64});
    for (int lap = 0; lap < 2; lap++) {
        trace_event(t, store, .mask = 1, .address = TRACE_SHARED_START);
        trace_block_event(t, barrier, 0);
        trace_event(t, load, .warp = 1, .mask = 1, .address = TRACE_SHARED_START);
    }
    wt_trace *trace = open_built(t);
    wt_findings findings = {0};
    assert_true(wt_analyze(trace, &(wt_analysis_options){.kinds = WT_KIND_BIT(WT_FINDING_RACE_SHARED)},
                           &findings, NULL));
    assert_int_equal(findings.list.count, 1);
    wt_sides sides = {0};
    assert_true(wt_sides_read(&sides, trace, findings.list.items[0], NULL));
    assert_true(sides.in_one_block);
    assert_int_equal(sides.barriers_between, 0);
    for (size_t i = 0; i < 2; i++) {
        const wt_walk_step *step = sides.walks[i].steps.items[sides.walks[i].goal];
        assert_int_equal(step->site.kind, i ? WT_LOAD : WT_STORE);
        assert_int_equal(step->moment.epoch, 1);
    }
    wt_sides_free(&sides);
    wt_findings_free(&findings);
    wt_trace_close(trace);
}

TEST(each_warp_of_an_unfinished_block_has_its_stance)
{
    trace_builder *t = trace_begin(.strands = 2);
    uint64_t flag = trace_allocate(t, 4);
    uint32_t kernel = trace_function(t, "stuck()", .registers = 8);
    wt_site enter = trace_site(t, kernel, .kind = WT_ENTER, .line = 1);
    wt_site poll =
        trace_site(t, kernel, .kind = WT_LOAD, .space = WT_GLOBAL, .scope = WT_SCOPE_GPU, .line = 2);
    trace_launch(t, kernel, .grid = {9}, .block = {6 * 32}, .bare = true, .unfinished = true);
    for (uint8_t warp = 0; warp < 5; warp++)
        trace_event(t, enter, .block = 3, .warp = warp);
    trace_event(t, poll, .block = 3, .warp = 4, .mask = 4, .address = flag, .uniform = true, .repeat = 1000);
    trace_event(t, trace_site(t, kernel, .kind = WT_STORE, .space = WT_GLOBAL, .flags = WT_WITHHELD),
                .block = 3, .warp = 3);
    trace_event(t, trace_site(t, kernel, .kind = WT_BARRIER, .line = 3), .block = 3, .warp = 2);
    trace_event(t, trace_site(t, kernel, .kind = WT_EXIT), .block = 3, .warp = 0);
    wt_trace *trace = open_built(t);
    wt_standing standing = {0};
    assert_true(wt_standing_read(&standing, trace, trace->launches, NULL));
    static const wt_stance stances[] = {WT_EXITED,  WT_RUNNING, WT_WAITING,
                                        WT_FAULTED, WT_POLLING, WT_NOT_STARTED};
    assert_int_equal(standing.blocks.count, 1);
    assert_int_equal(standing.unseen_blocks, 8);
    for (size_t warp = 0; warp < WT_COUNT(stances); warp++) {
        assert_int_equal(standing.blocks.items->warps[warp].stand, stances[warp]);
        assert_int_equal(standing.stands.items[stances[warp]].stance, stances[warp]);
    }
    assert_int_equal(standing.stands.items[WT_POLLING].place.line, 2);
    assert_int_equal(standing.blocks.items->warps[4].lanes, 4);
    wt_standing_free(&standing);
    wt_trace_close(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_sum_their_instructions_and_launches_their_matches),
        cmocka_unit_test(calls_are_listed_in_each_order),
        cmocka_unit_test(regions_go_round_the_arguments_and_shared_memory_with_their_shapes),
        cmocka_unit_test(the_sides_of_a_race_in_a_loop_are_those_between_the_same_barriers),
        cmocka_unit_test(each_warp_of_an_unfinished_block_has_its_stance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

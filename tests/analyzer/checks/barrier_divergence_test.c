#include "tests/analyzer/checks/scene.h"

static const wt_findings *check(scene s)
{
    return analyze(s.t, KIND(BARRIER_DIVERGENCE));
}

typedef struct {
    uint32_t inner_lanes; /* of warp 1; all of warp 0 take the branch */
    bool falls_through;   /* those in the branch go on to the other barrier */
    uint32_t other_line;
    uint16_t flags;
    uint64_t operand;
    const char *source;
} branch;

/* Block 0 is whole; block 1 has a barrier in a branch. */
static scene diverging(branch how)
{
    scene s = new_scene();
    if (how.source) trace_source(s.t, TRACE_SOURCE, how.source, false);
    wt_site inner = site_at(s, 10, WT_BARRIER, .flags = how.flags);
    wt_site outer = site_at(s, how.other_line ? how.other_line : 12, WT_BARRIER, .flags = how.flags);
    launch_scene(s, .grid = {2}, .block = {64});
    trace_block_event(s.t, inner, 0);
    trace_block_event(s.t, outer, 0);
    trace_event(s.t, inner, .block = 1, .operand = how.operand);
    if (how.inner_lanes)
        trace_event(s.t, inner, .block = 1, .warp = 1, .mask = how.inner_lanes, .operand = how.operand);
    trace_event(s.t, outer, .block = 1, .warp = 1, .mask = ~how.inner_lanes, .operand = how.operand);
    if (how.falls_through) trace_event(s.t, outer, .block = 1, .operand = how.operand);
    return s;
}

static const wt_finding *the_divergence(branch how, wt_severity severity)
{
    const wt_finding *finding = only_finding(check(diverging(how)), WT_FINDING_BARRIER_DIVERGENCE);
    assert_int_equal(finding->severity, severity);
    return finding;
}

TEST(a_barrier_in_a_guard_counts_the_whole_block)
{
    const wt_finding *finding = the_divergence((branch){.falls_through = true}, WT_ERROR);
    assert_int_equal(finding->place.line, 10);
    assert_int_equal(related_line(finding, WT_ROLE_OTHER), 12);
    assert_int_equal(thread_count(finding), 64);
    assert_first_thread(finding, 1, 0);
    the_divergence((branch){.falls_through = true, .flags = WT_UNALIGNED}, WT_ERROR);
}

TEST(a_split_warp_is_an_error_and_whole_warps_in_step_a_warning)
{
    assert_contains(detail(the_divergence((branch){.inner_lanes = 0xff}, WT_ERROR), "why"),
                    "lanes of one warp");
    the_divergence((branch){0}, WT_WARNING);
}

TEST(named_unaligned_and_copied_barriers_are_legal)
{
    assert_quiet(check(diverging((branch){.operand = counted_barrier(1, 64)})));
    assert_quiet(check(diverging((branch){.inner_lanes = 0xff, .flags = WT_UNALIGNED})));
    assert_quiet(check(diverging((branch){.other_line = 10})));
}

TEST(threads_may_leave_early_and_arrive_apart)
{
    scene s = new_scene();
    wt_site first = site_at(s, 10, WT_BARRIER), leave = site_at(s, 11, WT_EXIT),
            second = site_at(s, 12, WT_BARRIER);
    launch_scene(s, .block = {64});
    trace_event(s.t, first, .mask = lanes(0, 3));
    trace_event(s.t, first, .warp = 1);
    trace_event(s.t, first, .mask = lanes(4, 31));
    trace_event(s.t, leave, .warp = 1);
    trace_event(s.t, leave, .mask = lanes(8, 31));
    trace_event(s.t, second, .mask = lanes(0, 7));
    assert_quiet(check(s));
}

TEST(whole_warps_may_not_each_have_a_syncthreads_of_their_own)
{
    const wt_finding *finding =
        the_divergence((branch){.other_line = 1, .source = "__syncthreads();\n"}, WT_ERROR);
    assert_contains(detail(finding, "why"), "CUDA C++");
    the_divergence((branch){.other_line = 1, .source = "asm volatile(\"bar.sync 0;\");\n"}, WT_WARNING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_barrier_in_a_guard_counts_the_whole_block),
        cmocka_unit_test(a_split_warp_is_an_error_and_whole_warps_in_step_a_warning),
        cmocka_unit_test(named_unaligned_and_copied_barriers_are_legal),
        cmocka_unit_test(threads_may_leave_early_and_arrive_apart),
        cmocka_unit_test(whole_warps_may_not_each_have_a_syncthreads_of_their_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

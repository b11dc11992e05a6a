/* Each scene is a fault if the trace is all that ran, and may be none if something ran unseen. */
#include <signal.h>

#include "base/system.h"
#include "tests/analyzer/checks/scene.h"

typedef enum { NOTHING, A_FILTERED_LAUNCH, AN_OMITTED_LAUNCH, OTHER_BLOCKS } unseen;

static void run_unseen(scene s, unseen what)
{
    if (what == A_FILTERED_LAUNCH) launch_scene(s, .flags = WT_LAUNCH_UNRECORDED);
    if (what == AN_OMITTED_LAUNCH)
        trace_host(s.t, WT_HOST_GAP, .flags = WT_GAP_OMITTED, .gap.omitted_launches = 1, .data = "--last 1");
    if (what == OTHER_BLOCKS) launch_scene(s, .grid = {2}, .end_block = 1, .bare = true);
}

/* Blocks 0 and 1, of two or of three. */
static void launch_two_blocks(scene s, unseen what, bool unfinished)
{
    bool is_part = what == OTHER_BLOCKS;
    launch_scene(s, .grid = {2 + is_part}, .end_block = is_part ? 2 : 0, .bare = true,
                 .unfinished = unfinished);
}

static const wt_findings *read_unwritten(unseen what)
{
    scene s = new_scene();
    run_unseen(s, what);
    launch_scene(s, .grid = {1});
    trace_event(s.t, global_at(s, 1, WT_LOAD), .address = s.data);
    return analyze(s.t, KIND(UNINIT_GLOBAL));
}

TEST(what_ran_unseen_may_have_written_any_buffer)
{
    only_finding(read_unwritten(NOTHING), WT_FINDING_UNINIT_GLOBAL);
    for (unseen what = A_FILTERED_LAUNCH; what <= OTHER_BLOCKS; what++) {
        const wt_findings *findings = read_unwritten(what);
        assert_quiet(findings);
        assert_true(says_not_checked(findings, "uninit-global"));
    }
}

static const wt_findings *use_two_streams(unseen what, bool polls)
{
    scene s = new_scene();
    uint64_t first = trace_stream(s.t, WT_STREAM_NON_BLOCKING),
             second = trace_stream(s.t, WT_STREAM_NON_BLOCKING);
    launch_scene(s, .stream = first);
    trace_event(s.t, global_at(s, 1, WT_STORE), .address = s.data);
    run_unseen(s, what);
    launch_scene(s, .stream = second);
    if (polls)
        trace_event(s.t, global_at(s, 2, WT_LOAD, .scope = WT_SCOPE_GPU, .fence_after = WT_SCOPE_GPU),
                    .mask = 1, .address = s.flag, .repeat = 5, .time_ns = 1);
    trace_event(s.t, global_at(s, 3, WT_LOAD), .address = s.data);
    return analyze(s.t, KIND(RACE_STREAM));
}

TEST(streams_may_have_waited_in_an_omitted_stretch_or_for_an_unseen_signal)
{
    only_finding(use_two_streams(NOTHING, true), WT_FINDING_RACE_STREAM);
    only_finding(use_two_streams(A_FILTERED_LAUNCH, false), WT_FINDING_RACE_STREAM);
    assert_quiet(use_two_streams(A_FILTERED_LAUNCH, true));
    assert_quiet(use_two_streams(AN_OMITTED_LAUNCH, false));
}

/* Block 0 writes and signals, and block 1 waits for another flag, which a third block could pass on. */
static const wt_findings *signal_indirectly(unseen what)
{
    scene s = new_scene();
    launch_two_blocks(s, what, false);
    trace_event(s.t, global_at(s, 1, WT_STORE), .mask = 1, .address = s.data);
    trace_event(s.t, global_at(s, 2, WT_STORE, .scope = WT_SCOPE_GPU, .fence_before = WT_SCOPE_GPU),
                .mask = 1, .address = s.flag, .time_ns = 100);
    trace_event(s.t, global_at(s, 3, WT_LOAD, .scope = WT_SCOPE_GPU, .fence_after = WT_SCOPE_GPU), .block = 1,
                .mask = 1, .address = s.flag + ROW, .time_ns = 200);
    trace_event(s.t, global_at(s, 4, WT_LOAD), .block = 1, .mask = 1, .address = s.data, .time_ns = 300);
    return analyze(s.t, KIND(RACE_GLOBAL));
}

TEST(blocks_may_synchronise_through_those_that_were_not_recorded)
{
    only_finding(signal_indirectly(NOTHING), WT_FINDING_RACE_GLOBAL);
    const wt_findings *findings = signal_indirectly(OTHER_BLOCKS);
    assert_quiet(findings);
    assert_true(says_not_checked(findings, "through blocks that were not recorded"));
}

static const wt_findings *poll_until_killed(unseen what)
{
    scene s = scene_of((trace_spec){.ending = {WT_ENDED_SIGNAL, SIGINT}});
    wt_site poll = global_at(s, 1, WT_LOAD, .scope = WT_SCOPE_GPU);
    launch_two_blocks(s, what, true);
    for (uint64_t second = 1; second <= 3; second++)
        trace_event(s.t, poll, .address = s.flag, .uniform = true, .repeat = 1000,
                    .time_ns = second * WT_SECOND_NS);
    return analyze(s.t, KIND(HANG));
}

TEST(pollers_may_wait_for_blocks_that_were_not_recorded)
{
    only_finding(poll_until_killed(NOTHING), WT_FINDING_HANG);
    const wt_findings *findings = poll_until_killed(OTHER_BLOCKS);
    assert_quiet(findings);
    assert_true(says_not_checked(findings, "hangs"));
}

static const wt_findings *store_beside_heap_block(unseen what)
{
    const uint64_t block = 0x7e0000000000;
    scene s = new_scene();
    run_unseen(s, what);
    launch_scene(s, .grid = {1});
    trace_event(s.t, site_at(s, 1, WT_MALLOC), .mask = 1, .address = block, .operand = 64);
    trace_event(s.t, global_at(s, 2, WT_STORE), .mask = 1, .address = block + ROW);
    return analyze(s.t, KIND(OOB_GLOBAL));
}

TEST(what_ran_unseen_may_have_allocated_on_the_heap)
{
    only_finding(store_beside_heap_block(NOTHING), WT_FINDING_OOB_GLOBAL);
    for (unseen what = A_FILTERED_LAUNCH; what <= OTHER_BLOCKS; what++) {
        const wt_findings *findings = store_beside_heap_block(what);
        assert_quiet(findings);
        assert_true(says_not_checked(findings, "heap blocks"));
    }
}

TEST(a_nan_that_is_only_passed_on_may_come_from_what_ran_unseen)
{
    static const uint32_t nan = 0x7fffffff;
    scene s = new_scene();
    run_unseen(s, AN_OMITTED_LAUNCH);
    launch_scene(s, .grid = {1});
    trace_event(s.t, global_at(s, 1, WT_LOAD, .type = WT_TYPE_F32), .mask = 1, .address = s.data,
                .values = &nan);
    trace_event(s.t, global_at(s, 2, WT_STORE, .type = WT_TYPE_F32), .mask = 1, .address = s.flag,
                .values = &nan);
    const wt_finding *finding = only_finding(analyze(s.t, KIND(NAN_INF)), WT_FINDING_NAN_INF);
    assert_int_equal(finding->occurrences.items[0].launch, 1);
    assert_contains(detail(finding, "origin"), "that the trace leaves out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_ran_unseen_may_have_written_any_buffer),
        cmocka_unit_test(streams_may_have_waited_in_an_omitted_stretch_or_for_an_unseen_signal),
        cmocka_unit_test(blocks_may_synchronise_through_those_that_were_not_recorded),
        cmocka_unit_test(pollers_may_wait_for_blocks_that_were_not_recorded),
        cmocka_unit_test(what_ran_unseen_may_have_allocated_on_the_heap),
        cmocka_unit_test(a_nan_that_is_only_passed_on_may_come_from_what_ran_unseen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include <signal.h>

#include "analyzer/model/words.h"
#include "base/system.h"
#include "tests/analyzer/checks/scene.h"

#define HALF_A_SECOND_NS (WT_SECOND_NS / 2)

static const wt_findings *check(scene s)
{
    return analyze(s.t, KIND(HANG));
}

static scene timed_out_scene(void)
{
    scene s = scene_of((trace_spec){.ending = {WT_ENDED_SIGNAL, SIGKILL}});
    trace_host(s.t, WT_HOST_GAP, .flags = WT_GAP_HUNG,
               .data = "warptrace ended the program (--hang-timeout).");
    return s;
}

/* Block 0 passes the turn on, block 1 leaves without doing so, and blocks 2 and 3 wait for it. */
static scene skipped_turn(scene s, unsigned half_seconds, bool has_worker)
{
    wt_site leave = site_at(s, 9, WT_EXIT), poll = global_at(s, 10, WT_LOAD, .scope = WT_SCOPE_SYSTEM);
    wt_site barrier = site_at(s, 11, WT_BARRIER), work = global_at(s, 12, WT_STORE),
            pass = global_at(s, 13, WT_ATOMIC);
    launch_scene(s, .grid = {4}, .block = {64}, .unfinished = true);
    trace_event(s.t, pass, .mask = 1, .address = s.flag, .time_ns = 1);
    trace_block_event(s.t, leave, 0);
    trace_block_event(s.t, leave, 1);
    for (uint64_t block = 2; block < 4; block++) {
        trace_event(s.t, has_worker ? work : barrier, .block = block, .warp = 1,
                    .address = has_worker ? s.data : 0);
        for (uint64_t i = 1; i <= half_seconds; i++)
            trace_event(s.t, poll, .block = block, .mask = 1, .address = s.flag, .repeat = 1000,
                        .time_ns = i * HALF_A_SECOND_NS);
    }
    return s;
}

TEST(it_names_pollers_waiters_the_writer_and_who_left)
{
    const wt_finding *finding = only_finding(check(skipped_turn(new_scene(), 9, false)), WT_FINDING_HANG);
    assert_int_equal(finding->severity, WT_ERROR);
    assert_int_equal(finding->place.line, 10);
    assert_first_thread(finding, 2, 0);
    assert_string_equal(
        finding->message,
        "64 threads wait at a barrier while 2 of 256 threads poll `arg1` for 4.0 s without success");
    assert_contains(detail(finding, "waiting"), "64 threads at kernel.cu:11");
    assert_contains(detail(finding, "written"), "block 0, thread 0 at kernel.cu:13");
    assert_contains(detail(finding, "exited"), "block 1 without writing");
}

TEST(a_short_wait_is_a_hang_only_if_the_timeout_ended_it)
{
    assert_quiet(check(skipped_turn(new_scene(), 1, false)));
    only_finding(check(skipped_turn(timed_out_scene(), 1, false)), WT_FINDING_HANG);
}

TEST(with_others_still_working_it_is_a_warning)
{
    assert_int_equal(only_finding(check(skipped_turn(new_scene(), 9, true)), WT_FINDING_HANG)->severity,
                     WT_WARNING);
}

TEST(a_fault_or_an_assert_explains_the_wait)
{
    scene s = skipped_turn(new_scene(), 9, false);
    trace_host(s.t, WT_HOST_CUDA_ERROR, .flags = WT_ERROR_STICKY, .error.code = 700);
    assert_quiet(check(s));
    s = skipped_turn(new_scene(), 9, false);
    trace_host(s.t, WT_HOST_ASSERT);
    assert_quiet(check(s));
}

static scene loop_with_barrier(bool gets_on)
{
    scene s = new_scene();
    wt_site poll = global_at(s, 10, WT_LOAD, .scope = WT_SCOPE_GPU), barrier = site_at(s, 11, WT_BARRIER);
    wt_site work = global_at(s, 12, WT_STORE);
    launch_scene(s, .grid = {3}, .block = {64}, .unfinished = true, .bare = true);
    for (uint64_t i = 1; i <= 10; i++) {
        trace_event(s.t, poll, .mask = 1, .address = s.flag, .time_ns = i * HALF_A_SECOND_NS);
        if (gets_on) trace_event(s.t, work, .address = s.data + i * ROW);
        trace_block_event(s.t, barrier, 0);
    }
    return s;
}

TEST(a_loop_of_several_events_hangs_unless_it_does_something_new)
{
    const wt_finding *finding = only_finding(check(loop_with_barrier(false)), WT_FINDING_HANG);
    assert_int_equal(thread_count(finding), 1);
    assert_contains(detail(finding, "written"), "by no thread");
    assert_contains(detail(finding, "no room"), "2 blocks never started");
    assert_quiet(check(loop_with_barrier(true)));
}

TEST(an_mbarrier_that_lacks_arrivals)
{
    scene s = new_scene();
    wt_site arrive = site_at(s, 10, WT_MBARRIER, .space = WT_CLUSTER),
            wait = site_at(s, 11, WT_MBARRIER, .space = WT_CLUSTER);
    launch_scene(s, .block = {64}, .unfinished = true);
    trace_event(s.t, site_at(s, 9, WT_EXIT), .warp = 1);
    trace_event(s.t, arrive, .address = MBARRIER, .operand = mbarrier_action(WT_MBARRIER_ARRIVE));
    for (uint64_t i = 1; i <= 4; i++)
        trace_event(s.t, wait, .address = MBARRIER, .operand = mbarrier_action(WT_MBARRIER_WAIT_FAILED),
                    .repeat = 99, .time_ns = i * HALF_A_SECOND_NS);
    const wt_finding *finding = only_finding(check(s), WT_FINDING_HANG);
    assert_int_equal(thread_count(finding), 32);
    assert_contains(detail(finding, "arrived"), "32 times");
    assert_contains(detail(finding, "exited"), "32 threads");
}

static scene hoisted_read(const char *between)
{
    scene s = new_scene();
    wt_site read = global_at(s, 10, WT_LOAD);
    wt_site test = site_at(s, 10, WT_PREFETCH, .sass = between);
    wt_label jump = wt_phrase("BRA 0x%x", test.offset + (test.offset - read.offset));
    site_at(s, 10, WT_PREFETCH, .sass = jump.text);
    launch_scene(s, .block = {32}, .unfinished = true);
    trace_event(s.t, read, .mask = 1, .address = s.flag);
    return s;
}

TEST(a_read_that_the_compiler_took_out_of_its_loop)
{
    const wt_finding *finding = only_finding(check(hoisted_read("@!P0 BRA 0x30")), WT_FINDING_HANG);
    assert_string_equal(finding->message, "1 of 32 threads spins for ever on one read of `arg1`");
    assert_quiet(check(hoisted_read("EXIT")));
}

static scene crossed_barriers(scene s)
{
    launch_scene(s, .block = {64}, .unfinished = true);
    for (uint8_t warp = 0; warp < 2; warp++)
        trace_event(s.t, site_at(s, 10 + warp, WT_BARRIER), .warp = warp,
                    .operand = counted_barrier(1 + warp, 64));
    return s;
}

TEST(barriers_alone_can_hang_but_a_kill_proves_nothing)
{
    const wt_finding *finding = only_finding(check(crossed_barriers(timed_out_scene())), WT_FINDING_HANG);
    assert_int_equal(thread_count(finding), 64);
    assert_int_equal(related_line(finding, WT_ROLE_OTHER), 11);
    assert_quiet(check(crossed_barriers(scene_of((trace_spec){.ending = {WT_ENDED_SIGNAL, SIGKILL}}))));
}

typedef struct {
    bool writes, leaves, is_brief;
    uint32_t lanes;
} walk;

/* Some lanes walk a list whose last 40 nodes are a ring. */
static scene walk_ring(walk how)
{
    enum { STEM = 100, RING = 40, STEPS = 5000 };
    scene s = new_scene();
    wt_site next = global_at(s, 10, WT_LOAD), mark = global_at(s, 11, WT_STORE);
    launch_scene(s, .unfinished = true, .busy_ns = how.is_brief ? 0 : WT_SECOND_NS);
    for (uint64_t step = 0; step < STEPS; step++) {
        uint64_t node = step < STEM ? step : STEM + step % RING;
        if (how.leaves && step + 2 * RING >= STEPS) node = STEM + RING + STEPS - step;
        trace_event(s.t, next, .mask = how.lanes, .address = s.data + node * WORD);
        if (how.writes && step % RING == 0) trace_event(s.t, mark, .mask = how.lanes, .address = s.flag);
    }
    return s;
}

TEST(a_long_cycle_of_reads_is_a_hang_but_not_with_writes_or_a_way_out)
{
    const wt_finding *finding = only_finding(check(walk_ring((walk){.lanes = lanes(4, 6)})), WT_FINDING_HANG);
    assert_string_equal(finding->message, "3 of 32 threads repeat the same 40 reads of `arg0` over and over");
    assert_int_equal(finding->place.line, 10);
    assert_first_thread(finding, 0, 4);
    assert_int_equal(finding->severity, WT_ERROR);
    assert_int_equal(only_finding(check(walk_ring((walk){.lanes = UINT32_MAX})), WT_FINDING_HANG)->severity,
                     WT_WARNING);
    assert_quiet(check(walk_ring((walk){.writes = true})));
    assert_quiet(check(walk_ring((walk){.is_brief = true})));
    assert_quiet(check(walk_ring((walk){.leaves = true})));
}

TEST(lanes_do_not_wait_at_a_barrier_that_their_poller_has_passed)
{
    scene s = timed_out_scene();
    wt_site barrier = site_at(s, 9, WT_BARRIER), poll = shared_at(s, 10, WT_ATOMIC);
    launch_scene(s, .unfinished = true);
    trace_event(s.t, barrier, .warp = 0);
    trace_event(s.t, poll, .mask = 1, .address = TILE, .repeat = 1000);
    assert_string_equal(only_finding(check(s), WT_FINDING_HANG)->message,
                        "1 of 32 threads polls shared memory 1,000 times without success");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_names_pollers_waiters_the_writer_and_who_left),
        cmocka_unit_test(a_short_wait_is_a_hang_only_if_the_timeout_ended_it),
        cmocka_unit_test(with_others_still_working_it_is_a_warning),
        cmocka_unit_test(a_fault_or_an_assert_explains_the_wait),
        cmocka_unit_test(a_loop_of_several_events_hangs_unless_it_does_something_new),
        cmocka_unit_test(an_mbarrier_that_lacks_arrivals),
        cmocka_unit_test(a_read_that_the_compiler_took_out_of_its_loop),
        cmocka_unit_test(barriers_alone_can_hang_but_a_kill_proves_nothing),
        cmocka_unit_test(a_long_cycle_of_reads_is_a_hang_but_not_with_writes_or_a_way_out),
        cmocka_unit_test(lanes_do_not_wait_at_a_barrier_that_their_poller_has_passed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

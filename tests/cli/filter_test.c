/* --kernel, --launch, --range, --block and --paused while recording, with the producer as the program. */
#include <stdlib.h>

#include "base/array.h"
#include "collector/protocol.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

#define PRODUCER (WT_BUILD_DIR "/tests/collector/producer")
#define TRACE scratch_path("run.wtrace")
#define record(...) run_program(recording_command(), "record", "-o", TRACE, __VA_ARGS__)
#define check(...) run_program(recording_command(), "check", "-o", TRACE, __VA_ARGS__)

static const char *count(const char *predicate)
{
    return run_warptrace("query", TRACE, predicate, "--count").out;
}

TEST(launches_keep_the_numbers_of_the_whole_run)
{
    run_result run = record("--launch", "3-4", "--", PRODUCER, "many", "10");
    assert_status(run, 0);
    assert_non_null(strstr(run.err, "recorded 2 of 10 launches"));
    assert_string_equal(count("store"), "64\n");
    assert_string_equal(count("store && (launch == 3 || launch == 4)"), "64\n");
    assert_non_null(strstr(record("--launch", "7-", "--", PRODUCER, "many", "10").err, "recorded 3 of 10"));
}

TEST(a_kernel_is_matched_as_readers_match_it)
{
    const char *const matching[] = {"relay", "steps::relay<2>", "rel*", "relay<2>(int*)"};
    for (size_t i = 0; i < WT_COUNT(matching); i++)
        assert_non_null(
            strstr(record("--kernel", matching[i], "--", PRODUCER, "many", "3").err, "recorded 3 launches"));
    assert_non_null(strstr(record("--kernel", "steps", "--", PRODUCER, "many", "3").err, "recorded 0 of 3"));
}

TEST(only_the_chosen_blocks_are_recorded_and_they_finish_the_launch)
{
    assert_status(record("--block", "5-99", "--", PRODUCER, "copy", "8"), 0);
    assert_string_equal(count("exited"), "768\n");
    assert_string_equal(count("bid < 5"), "0\n");
    assert_null(strstr(run_warptrace("info", TRACE).out, "unfinished"));
}

TEST(a_check_that_recorded_nothing_does_not_pass)
{
    assert_status(check("--block", "8", "--", PRODUCER, "copy", "8"), 2);
    assert_status(check("--range", "absent", "--", PRODUCER, "many", "3"), 2);
    assert_status(check("--paused", "--", PRODUCER, "many", "3"), 2);
}

TEST(a_signal_ends_the_pause)
{
    const char *script = "kill -USR1 $PPID; until grep -qx 'warptrace: recording' /proc/$$/fd/2; do sleep "
                         "0.01; done; exec \"$0\" many 3";
    run_result run = record("--paused", "--", "sh", "-c", script, PRODUCER);
    assert_status(run, 0);
    assert_non_null(strstr(run.err, "`kill -USR1 "));
    assert_string_equal(count("store"), "96\n");
}

TEST(bad_filters_are_refused_before_the_program_runs)
{
    char glob[WT_MAX_GLOB_BYTES + 1] = "";
    memset(glob, 'x', WT_MAX_GLOB_BYTES);
    const char *const bad[][3] = {
        {"--range", glob, "must be shorter"}, {"--block", "9-3", "--block"}, {"--launch", "x", "--launch"}};
    for (size_t i = 0; i < WT_COUNT(bad); i++) {
        run_result run = record(bad[i][0], bad[i][1], "--", "echo", "ran");
        assert_status(run, 2);
        assert_string_equal(run.out, "");
        assert_non_null(strstr(run.err, bad[i][2]));
    }
}

int main(void)
{
    setenv("WARPTRACE_NVDISASM", "/nonexistent", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_keep_the_numbers_of_the_whole_run),
        cmocka_unit_test(a_kernel_is_matched_as_readers_match_it),
        cmocka_unit_test(only_the_chosen_blocks_are_recorded_and_they_finish_the_launch),
        cmocka_unit_test(a_check_that_recorded_nothing_does_not_pass),
        cmocka_unit_test(a_signal_ends_the_pause),
        cmocka_unit_test(bad_filters_are_refused_before_the_program_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

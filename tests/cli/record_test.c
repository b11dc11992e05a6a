/* `record` and `check`, with the producer as the program. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/run.h"
#include "tests/support/test.h"

#define PRODUCER (WT_BUILD_DIR "/tests/collector/producer")
#define record(...) run_program(recording_command(), "record", "-o", scratch_path("run.wtrace"), __VA_ARGS__)
#define check(...) run_program(recording_command(), "check", "-o", scratch_path("run.wtrace"), __VA_ARGS__)

TEST(record_exits_as_the_program_did_and_keeps_its_output)
{
    run_result result = record("--", "sh", "-c", "echo out; \"$0\" copy 2; exit 42", PRODUCER);
    assert_status(result, 42);
    assert_string_equal(result.out, "out\n");
    assert_contains(result.err, "recorded 1 launch; next: warptrace report ");
    assert_status(record(PRODUCER, "die", "9"), 128 + SIGKILL);
    assert_status(record(PRODUCER, "silent"), 2);
}

TEST(record_names_a_loss)
{
    run_result result = record(PRODUCER, "stray", "0");
    assert_status(result, 0);
    assert_contains(result.err, "run.wtrace is incomplete. Kernels that the GPU launched by itself");
    assert_null(strstr(record(PRODUCER, "copy", "2").err, "incomplete"));
}

TEST(a_killed_worker_is_not_taken_to_have_succeeded)
{
    const char *caveat = "not checked: whether the process succeeded";
    assert_contains(check("sh", "-c", "\"$0\" die 9; exit 0", PRODUCER).out, caveat);
    assert_null(strstr(check("sh", "-c", "\"$0\" copy 2; exit 0", PRODUCER).out, caveat));
}

TEST(check_reads_more_traces_than_the_soft_limit_of_open_files)
{
    const char *script = "ulimit -S -n 64; \"$0\" check -o \"$2\" --channel-size 64K -- "
                         "sh -c 'for i in $(seq 70); do \"$0\" overrun 1; done' \"$1\"";
    run_result result =
        run_program("sh", "-c", script, recording_command(), PRODUCER, scratch_path("%p.wtrace"));
    assert_status(result, 1);
    assert_contains(result.out, "and 69 more");
}

TEST(check_names_the_failing_threads)
{
    run_result result = check("--", PRODUCER, "overrun", "5");
    assert_status(result, 1);
    assert_contains(result.out, "error[oob-global]: 5 of 256 threads write past the end");
    assert_string_equal(run_warptrace("query", scratch_path("run.wtrace"), "store && oob", "--count").out,
                        "5\n");
}

TEST(check_exits_by_what_it_found_and_could_check)
{
    assert_status(check(PRODUCER, "copy", "2"), 0);
    assert_status(check("sh", "-c", "\"$0\" copy 2; exit 1", PRODUCER), 3);
    assert_status(check("sh", "-c", "\"$0\" copy 2; \"$0\" overrun 1", PRODUCER), 1);
    assert_status(check("sh", "-c", "\"$0\" copy 2; \"$0\" silent", PRODUCER), 2);
    assert_status(check(PRODUCER, "stray"), 2);
    assert_status(check("--allow-empty", PRODUCER, "refused"), 2);
}

TEST(check_does_not_pass_without_kernels_unless_told_to)
{
    run_result result = check("true");
    assert_status(result, 2);
    assert_contains(result.err, "nothing was recorded");
    assert_status(check("--allow-empty", "true"), 0);
    assert_status(check("--allow-empty", "false"), 3);
}

TEST(check_keeps_all_values_for_rules_that_need_them)
{
    const char rule[] = "never negative in relay: store && i32 < 0\n";
    check("--rules", scratch_file("rules", rule, sizeof rule - 1), PRODUCER, "copy", "1");
    assert_contains(run_warptrace("info", scratch_path("run.wtrace")).out, "--values all");
}

static void assert_refused(run_result result, const char *cause)
{
    assert_status(result, 2);
    assert_contains(result.err, cause);
    assert_string_equal(result.out, "");
}

TEST(trouble_is_named_before_the_program_runs)
{
    assert_refused(record("--"), "name the program");
    assert_refused(record("no-such-program"), "there is no such program");
    assert_refused(record("--values", "some", "echo"), "suspect");
    assert_refused(record("--channel-size", "1", "echo"), "from 4K to 4G");
    assert_refused(check("-o", "/nonexistent/run.wtrace", "echo"), "cannot write /nonexistent/run.wtrace");
    assert_refused(check("--output", "/nonexistent/report", "echo"), "/nonexistent/report");
    assert_refused(
        run_program("env", "CUDA_INJECTION64_PATH=/opt/other.so", recording_command(), "check", "echo"),
        "another tool is attached");
}

int main(void)
{
    setenv("WARPTRACE_NVDISASM", "/nonexistent", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(record_exits_as_the_program_did_and_keeps_its_output),
        cmocka_unit_test(record_names_a_loss),
        cmocka_unit_test(a_killed_worker_is_not_taken_to_have_succeeded),
        cmocka_unit_test(check_reads_more_traces_than_the_soft_limit_of_open_files),
        cmocka_unit_test(check_names_the_failing_threads),
        cmocka_unit_test(check_exits_by_what_it_found_and_could_check),
        cmocka_unit_test(check_does_not_pass_without_kernels_unless_told_to),
        cmocka_unit_test(check_keeps_all_values_for_rules_that_need_them),
        cmocka_unit_test(trouble_is_named_before_the_program_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

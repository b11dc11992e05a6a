/* --when, --stop-when, --last and --max-size, with the producer as the program. In its `steps`, launches 99,
 * 199 and so on store out of bounds. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

#include "analyzer/model/buffers.h"
#include "collector/sieve/sieve.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

#define PRODUCER (WT_BUILD_DIR "/tests/collector/producer")
#define TRACE scratch_path("run.wtrace")
#define record(...) run_program(recording_command(), "record", "-o", TRACE, __VA_ARGS__)
#define check(...) run_program(recording_command(), "check", "-o", TRACE, __VA_ARGS__)

/* It lives until the next call. */
static const wt_trace *open_trace(void)
{
    static wt_trace *trace;
    wt_trace_close(trace);
    return trace = wt_trace_open(TRACE, NULL);
}

/* "97-99 197-199" */
static const char *kept_launches(void)
{
    const wt_trace *trace = open_trace();
    assert_non_null(trace);
    assert_true(trace->complete);
    const char *text = "";
    for (const wt_launch *first = trace->launches, *end = first + trace->launch_count, *last; first < end;
         first = last + 1) {
        for (last = first; last + 1 < end && last[1].number == last->number + 1;)
            last++;
        text = format_text("%s%s%" PRIu64, text, *text ? " " : "", first->number);
        if (last > first) text = format_text("%s-%" PRIu64, text, last->number);
    }
    return text;
}

static uint64_t trace_bytes(void)
{
    struct stat file;
    assert_int_equal(stat(TRACE, &file), 0);
    return (uint64_t)file.st_size;
}

TEST(last_keeps_the_newest_launches_and_what_they_need)
{
    run_result result = record("--last", "3", PRODUCER, "steps", "1000");
    assert_status(result, 0);
    assert_contains(result.err, "kept 3 of 1,000 launches");
    assert_string_equal(kept_launches(), "997-999");
    const wt_launch *last = &open_trace()->launches[2];
    assert_non_null(last->gpu);
    assert_true(last->finished);

    result = run_warptrace("report", TRACE);
    assert_status(result, 1);
    assert_contains(result.out, "32 of 64 threads write past the end of `arg1` in relay (launch 999)");
    const char *lack = "997 of 1,000 launches and the host's calls around them, left out by --last 3";
    assert_contains(run_warptrace("report", TRACE, "--format", "json").out, lack);
    assert_contains(run_warptrace("info", TRACE).out, lack);
    assert_contains(run_warptrace("info", TRACE, "--format", "json").out, "\"omitted_launches\": 997");
    assert_contains(run_warptrace("history", TRACE, "arg1").out, "a trigger left launches");
    assert_contains(run_warptrace("dump", TRACE, "--host").out, "launch=999");
    assert_string_equal(run_warptrace("query", TRACE, "launch == 998", "--count").out, "32\n");
    assert_string_equal(run_warptrace("query", TRACE, "oob", "--count", "--launch", "999").out, "32\n");
    assert_contains(run_warptrace("query", TRACE, "oob", "--launch", "5").err,
                    "launch 5 was not kept; the nearest that was is 997");
}

TEST(a_window_that_is_never_full_leaves_nothing_out)
{
    assert_status(record("--last", "50", "--max-size", "1M", PRODUCER, "steps", "50"), 0);
    assert_string_equal(kept_launches(), "0-49");
    assert_false(open_trace()->has_omissions);
}

TEST(the_trace_does_not_grow_with_the_run)
{
    assert_status(record("--last", "5", PRODUCER, "steps", "1000"), 0);
    size_t events = open_trace()->contents->host_event_count;
    assert_status(record("--last", "5", PRODUCER, "steps", "4000"), 0);
    assert_int_equal(open_trace()->contents->host_event_count, events);
}

TEST(max_size_bounds_the_file_and_keeps_the_newest)
{
    assert_status(record("--max-size", "64K", PRODUCER, "steps", "2000"), 0);
    assert_in_range(trace_bytes(), 16 << 10, 64 << 10);
    assert_contains(kept_launches(), "-1999");

    run_result result = record("--max-size", "16K", PRODUCER, "random");
    assert_contains(result.err, "the trace is larger than --max-size");
    assert_string_equal(kept_launches(), "0");
}

TEST(when_keeps_the_matches_and_those_before_them)
{
    assert_status(record("--when", "store && oob", PRODUCER, "steps", "350"), 0);
    assert_string_equal(kept_launches(), "99 199 299");
    assert_int_equal(open_trace()->omitted_launches, 347);
    assert_status(record("--when", "oob || launch == 101", "--before", "2", PRODUCER, "steps", "250"), 0);
    assert_string_equal(kept_launches(), "97-101 197-199");
    assert_status(record("--when", "warp == 1 && count(store) == 1", "--before", "1", "--last", "3", PRODUCER,
                         "steps", "450"),
                  0);
    assert_string_equal(kept_launches(), "299 398-399");
}

TEST(stop_when_ends_the_recording_and_the_program_runs_on)
{
    run_result result = record("--stop-when", "oob", PRODUCER, "steps");
    assert_status(result, 0);
    assert_string_equal(result.out, "ran to its end\n");
    assert_contains(result.err, "launch 99 matched --stop-when, which ended the recording\n");
    assert_string_equal(kept_launches(), "0-99");

    assert_status(record("--stop-when", "oob", "--skip", "2", "--last", "4", PRODUCER, "steps"), 0);
    assert_string_equal(kept_launches(), "296-299");
    assert_status(record("--stop-when", "launch == 250", "--when", "oob", PRODUCER, "steps", "400"), 0);
    assert_string_equal(kept_launches(), "99 199 250");

    result = record("--stop-when", "oob", "--skip", "1", PRODUCER, "steps", "150");
    assert_contains(result.err, "--stop-when matched 1 launch, and so never ended the recording");
    assert_string_equal(kept_launches(), "0-149");
}

TEST(kill_ends_the_program_too_and_that_is_not_its_failure)
{
    run_result result = record("--stop-when", "oob", "--kill", "--last", "2", PRODUCER, "steps");
    assert_status(result, 128 + SIGKILL);
    assert_string_equal(result.out, "");
    assert_string_equal(kept_launches(), "98-99");
    assert_status(check("--stop-when", "oob", "--kill", PRODUCER, "steps"), 1);
    assert_status(check("--stop-when", "launch == 5", "--kill", PRODUCER, "steps"), 0);
}

TEST(launches_that_never_ran_do_not_push_a_crash_out_of_the_window)
{
    assert_status(record("--last", "2", PRODUCER, "crash", "100"), 128 + SIGKILL);
    assert_string_equal(kept_launches(), "98-119");
    assert_status(run_warptrace("report", TRACE), 1);
}

static bool holds_a_launch(void)
{
    const wt_trace *trace = open_trace();
    return trace && trace->launch_count && trace->launches[0].finished;
}

TEST(a_killed_collector_leaves_a_recent_window_that_says_it_is_incomplete)
{
    remove(TRACE);
    started_program collector =
        start_program(recording_command(), "record", "-o", TRACE, "--last", "5", PRODUCER, "steps");
    await_true(holds_a_launch());
    kill(collector.pid, SIGKILL);
    finish_program(collector);
    assert_non_null(open_trace());
    assert_false(open_trace()->complete);
    assert_contains(run_warptrace("info", TRACE).out, "incomplete");
}

TEST(a_launch_that_never_ends_does_not_hold_the_others_for_ever)
{
    const char *steps = format_text("%d", WT_MOST_OVERTAKING_LAUNCHES + 3000);
    assert_status(record("--when", "launch == 100", PRODUCER, "persistent", steps), 0);
    assert_string_equal(kept_launches(), "100");
    assert_contains(run_warptrace("report", TRACE, "--format", "json").out,
                    "outlasted thousands of later ones");
}

TEST(check_does_not_pass_when_no_launch_was_kept)
{
    run_result result = check("--when", "barrier && lane > 40", PRODUCER, "steps", "50");
    assert_status(result, 2);
    assert_contains(result.err, "kept no launch, so nothing was checked; --allow-empty");
    assert_status(check("--allow-empty", "--when", "oob", PRODUCER, "steps", "50"), 0);
}

TEST(a_predicate_gets_the_values_that_it_needs_and_says_what_it_lacks)
{
    run_result result = record("--when", "store && i32 < 0", PRODUCER, "steps", "2");
    assert_contains(result.err, "--when needs values, so this records with --values all");
    assert_int_equal(open_trace()->contents->process.values, WT_VALUES_ALL);
    record("--values", "none", "--stop-when", "nan", PRODUCER, "steps", "2");
    assert_int_equal(open_trace()->contents->process.values, WT_VALUES_SUSPECT);
    assert_contains(record("--when", "line == 8", PRODUCER, "steps", "7").err,
                    "7 launches could not be judged");
}

TEST(an_argument_that_no_launch_has_is_pointed_out)
{
    assert_contains(record("--stop-when", "arg9 == 1", PRODUCER, "steps", "3").err,
                    "note: --stop-when: no selected launch has this argument");
    assert_null(strstr(record("--stop-when", "arg2 == 1", PRODUCER, "steps", "3").err, "this argument"));
}

TEST(a_window_in_a_pipe_is_refused_before_the_program_starts)
{
    assert_int_equal(mkfifo(scratch_path("pipe"), S_IRUSR | S_IWUSR), 0);
    run_result result = record("-o", scratch_path("pipe"), "--last", "3", "echo", "started");
    assert_status(result, 2);
    assert_string_equal(result.out, "");
    assert_contains(result.err, "is a pipe");
}

TEST(bad_triggers_are_refused_before_the_program_starts)
{
    static const char *const cases[][3] = {
        {"--when", "store &&", "^"},
        {"--stop-when", "finding(1)", "finding() cannot be judged while recording"},
        {"--before", "3", "--before needs --when"},
        {"--skip", "3", "--skip needs --stop-when"},
        {"--kill", "--", "--kill needs --stop-when"},
        {"--when=oob", "--when=nan", "give it once"},
        {"--last", "0", "--last"},
        {"--max-size", "100", "16K or more"},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        run_result result = check(cases[i][0], cases[i][1], "echo", "started");
        assert_status(result, 2);
        assert_string_equal(result.out, "");
        assert_contains(result.err, cases[i][2]);
    }
}

TEST(a_preloaded_process_takes_triggers_from_its_environment)
{
    const char *options = format_text("WARPTRACE_OPTIONS=-o %s --when 'store && oob' --last 1", TRACE);
    assert_status(run_program("env", options, PRODUCER, "steps", "250"), 0);
    assert_string_equal(kept_launches(), "199");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(last_keeps_the_newest_launches_and_what_they_need),
        cmocka_unit_test(a_window_that_is_never_full_leaves_nothing_out),
        cmocka_unit_test(the_trace_does_not_grow_with_the_run),
        cmocka_unit_test(max_size_bounds_the_file_and_keeps_the_newest),
        cmocka_unit_test(when_keeps_the_matches_and_those_before_them),
        cmocka_unit_test(stop_when_ends_the_recording_and_the_program_runs_on),
        cmocka_unit_test(kill_ends_the_program_too_and_that_is_not_its_failure),
        cmocka_unit_test(launches_that_never_ran_do_not_push_a_crash_out_of_the_window),
        cmocka_unit_test(a_killed_collector_leaves_a_recent_window_that_says_it_is_incomplete),
        cmocka_unit_test(a_launch_that_never_ends_does_not_hold_the_others_for_ever),
        cmocka_unit_test(check_does_not_pass_when_no_launch_was_kept),
        cmocka_unit_test(a_predicate_gets_the_values_that_it_needs_and_says_what_it_lacks),
        cmocka_unit_test(an_argument_that_no_launch_has_is_pointed_out),
        cmocka_unit_test(a_window_in_a_pipe_is_refused_before_the_program_starts),
        cmocka_unit_test(bad_triggers_are_refused_before_the_program_starts),
        cmocka_unit_test(a_preloaded_process_takes_triggers_from_its_environment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The table of docs/limits.md, row by row: the program is never left hanging, a trace is never silently
 * short, and what was written stays readable. */
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/model/scan.h"
#include "base/system.h"
#include "tests/collector/producer/script.h"
#include "tests/collector/recorded.h"

enum { SIGNALLED = 128, RANDOM_RECORDS = RANDOM_BLOCKS * RANDOM_WARPS * RANDOM_STEPS, PAGE_BYTES = 4096 };

typedef struct {
    started_program recorder;
    const char *trace, *tally;
} session;

/* Runs a shell script in which `record` takes the program, and $producer is the producer. */
static session start(const char *script)
{
    static unsigned count;
    count++;
    session run = {.trace = scratch_path(format_text("%u.wtrace", count)),
                   .tally = scratch_file(format_text("%u.tally", count), &(uint64_t){0}, sizeof(uint64_t))};
    const char *preamble = "command=$0 producer=$1 trace=$2; export PRODUCER_TALLY=$3\n"
                           "record() { exec \"$command\" record -o \"$trace\" --channel-size 64K \"$@\"; }\n";
    run.recorder = start_program("sh", "-c", format_text("%s%s", preamble, script), recording_command(),
                                 PRODUCER, run.trace, run.tally);
    return run;
}

static uint64_t blocks_written(const session *run)
{
    return *(uint64_t *)read_whole_file(run->tally, NULL);
}

static bool has_said(const session *run, const char *text)
{
    return strstr(read_whole_file(run->recorder.err_path, NULL), text);
}

static bool has_events(const char *path)
{
    wt_reader *reader = wt_reader_open(path, NULL);
    bool found = reader && wt_reader_contents(reader)->chunk_count;
    wt_reader_close(reader);
    return found;
}

/* Decodes the whole trace, which must be as complete as is said, and returns the number of its records. */
static uint64_t read_back(const char *path, bool is_complete)
{
    wt_error error;
    wt_trace *trace = wt_trace_open(path, &error);
    if (!trace) print_error("%s\n", error.message);
    assert_non_null(trace);
    assert_int_equal(trace->complete, is_complete);
    wt_trace_close(trace);
    wt_reader *reader = wt_reader_open(path, NULL);
    wt_decoder *decoder = wt_decoder_new();
    wt_batch batch = {0};
    uint64_t records = 0;
    for (size_t chunk = 0; chunk < wt_reader_contents(reader)->chunk_count; chunk++) {
        if (!wt_reader_decode(reader, decoder, chunk, &batch, &error)) fail_msg("%s", error.message);
        records += batch.events.count;
    }
    wt_batch_free(&batch);
    wt_decoder_free(decoder);
    wt_reader_close(reader);
    return records;
}

/* A complete trace has every block that the producer finished, and at most the one that it was in. */
static void assert_has_all_blocks(const session *run)
{
    uint64_t least = blocks_written(run) * STEADY_BLOCK_RECORDS;
    assert_in_range(read_back(run->trace, true), least, least + STEADY_BLOCK_RECORDS);
}

static void assert_fails_with(const session *run, const char *cause)
{
    run_result result = finish_program(run->recorder);
    assert_status(result, 2);
    assert_contains(result.err, cause);
}

#define AND_SAY_SO(scene) "sh -c '\"$0\" " scene "; echo \"the program ended with $?\" >&2' \"$producer\""

TEST(a_disk_that_fills_ends_the_recording_and_not_the_program)
{
    session run =
        start("ulimit -S -f 100; record sh -c 'ulimit -S -f unlimited; exec \"$0\" steady' \"$producer\"");
    assert_fails_with(&run, "File too large");
    assert_true(read_back(run.trace, false) > 0);
}

TEST(a_disk_that_fills_under_a_trigger_does_the_same)
{
    const char *const triggers[] = {"--when store", "--last 100000"};
    for (size_t i = 0; i < WT_COUNT(triggers); i++) {
        session run = start(format_text(
            "ulimit -S -f 100; record %s sh -c 'ulimit -S -f unlimited; exec \"$0\" steady' \"$producer\"",
            triggers[i]));
        assert_fails_with(&run, "File too large");
        read_back(run.trace, false);
    }
}

TEST(a_limit_on_file_sizes_below_the_channel_does_not_kill_the_program)
{
    enum { PRODUCER_HAS_NO_CHANNEL = 99 };
    assert_status(finish_program(start("ulimit -f 100; record \"$producer\" copy 1").recorder),
                  PRODUCER_HAS_NO_CHANNEL);
}

/* A pipe that holds one page stands in for the disk. */
static int open_slow_disk(const char *name)
{
    assert_int_equal(mkfifo(scratch_path(name), S_IRUSR | S_IWUSR), 0);
    int fd = open(scratch_path(name), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    assert_true(fcntl(fd, F_SETPIPE_SZ, PAGE_BYTES) > 0);
    return fd;
}

static bool copy_page(int from, FILE *to)
{
    char page[PAGE_BYTES];
    ssize_t size = read(from, page, sizeof page);
    return size > 0 && fwrite(page, (size_t)size, 1, to);
}

/* Takes a page for each nap. */
static void copy_until_ended(int disk, const session *run)
{
    FILE *copy = fopen(run->trace, "wbe");
    await_true(has_ended(run->recorder) || (copy_page(disk, copy), false));
    while (copy_page(disk, copy))
        continue;
    fclose(copy);
    close(disk);
}

TEST(a_slow_disk_slows_the_program_and_loses_nothing)
{
    int disk = open_slow_disk("slow");
    session run = start("trace=${trace%/*}/slow; record \"$producer\" random");
    copy_until_ended(disk, &run);
    assert_status(finish_program(run.recorder), 0);
    assert_int_equal(read_back(run.trace, true), RANDOM_RECORDS);
}

static session start_on_stuck_disk(const char *name)
{
    session run = start(format_text("export WARPTRACE_PATIENCE=3; trace=${trace%%/*}/%s; record %s", name,
                                    AND_SAY_SO("steady")));
    await_true(has_said(&run, "the program ended with 0"));
    assert_true(has_said(&run, "the program goes on unrecorded"));
    return run;
}

TEST(a_disk_that_stands_still_is_given_up_and_the_trace_says_so)
{
    int disk = open_slow_disk("stuck");
    session run = start_on_stuck_disk("stuck");
    copy_until_ended(disk, &run);
    assert_fails_with(&run, "went on without it");
    assert_true(read_back(run.trace, false) > 0);
}

TEST(signals_end_a_recorder_whose_disk_never_answers)
{
    int disk = open_slow_disk("dead");
    session run = start_on_stuck_disk("dead");
    await_true(has_ended(run.recorder) || kill(run.recorder.pid, SIGINT) != 0);
    assert_status(finish_program(run.recorder), SIGNALLED + SIGINT);
    close(disk);
}

TEST(the_program_outlives_a_killed_collector)
{
    session run = start("record " AND_SAY_SO("steady"));
    await_true(has_events(run.trace));
    kill(run.recorder.pid, SIGKILL);
    await_true(has_said(&run, "the program ended with 0"));
    assert_status(finish_program(run.recorder), SIGNALLED + SIGKILL);
    assert_true(read_back(run.trace, false) > 0);
}

TEST(the_program_gives_up_a_stopped_collector_which_then_knows_it)
{
    session run = start("export WARPTRACE_PATIENCE=3; record " AND_SAY_SO("steady"));
    await_true(has_events(run.trace));
    kill(run.recorder.pid, SIGSTOP);
    await_true(has_said(&run, "the program ended with 0"));
    kill(run.recorder.pid, SIGCONT);
    assert_fails_with(&run, "went on without it");
    assert_true(read_back(run.trace, false) > 0);
}

TEST(a_collector_that_is_stopped_from_the_start_does_not_hold_the_program)
{
    session run = start("export WARPTRACE_PATIENCE=1; record sh -c 'kill -STOP $PPID; \"$0\" copy 1; kill "
                        "-CONT $PPID' \"$producer\"");
    assert_fails_with(&run, "stopped when the program began to use CUDA");
}

/* Stops `whom` for so long, lets the program work again, and ends it. */
static void assert_pause_loses_nothing(const session *run, pid_t whom, unsigned seconds)
{
    await_true(blocks_written(run));
    kill(whom, SIGSTOP);
    sleep(seconds);
    uint64_t before = blocks_written(run);
    kill(whom, SIGCONT);
    await_true(blocks_written(run) > before + 500 * STEADY_BLOCKS);
    kill(run->recorder.pid, SIGTERM);
    assert_status(finish_program(run->recorder), SIGNALLED + SIGTERM);
    assert_has_all_blocks(run);
}

TEST(a_short_stop_of_the_collector_loses_nothing)
{
    session run = start("record \"$producer\" steady");
    assert_pause_loses_nothing(&run, run.recorder.pid, 1);
}

TEST(stopping_both_as_ctrl_z_does_uses_up_no_patience)
{
    session run = start("export WARPTRACE_PATIENCE=3; record \"$producer\" steady");
    assert_pause_loses_nothing(&run, -run.recorder.pid, 4);
}

TEST(a_signal_to_both_leaves_a_complete_trace)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < WT_COUNT(signals); i++) {
        session run = start("record \"$producer\" steady");
        await_true(blocks_written(&run));
        kill(-run.recorder.pid, signals[i]);
        assert_status(finish_program(run.recorder), SIGNALLED + signals[i]);
        assert_has_all_blocks(&run);
    }
}

/* The delay is from 8 microseconds to 16 milliseconds, and as likely in one power of two as in another. */
static session start_doomed(uint64_t number)
{
    enum { LEAST_SHIFT = 13, SHIFTS = 11 };
    uint64_t least_ns = UINT64_C(1) << (LEAST_SHIFT + number % SHIFTS), seed = number;
    return start(format_text("export KILL_FROM_%s=%" PRIu64 "; record \"$producer\" steady",
                             number % 4 ? "LAUNCH" : "START", least_ns + next_random(&seed) % least_ns));
}

TEST(a_program_killed_at_any_moment_leaves_all_that_it_wrote)
{
    enum { RUNS = 200, AT_ONCE = 20 };
    unsigned with_records = 0;
    session runs[RUNS];
    for (size_t i = 0; i < RUNS + AT_ONCE; i++) {
        if (i < RUNS) runs[i] = start_doomed(i);
        if (i < AT_ONCE) continue;
        const session *run = &runs[i - AT_ONCE];
        run_result result = finish_program(run->recorder);
        assert_status(result, SIGNALLED + SIGKILL);
        if (strstr(result.err, "recording failed")) fail_msg("%s", result.err);
        assert_has_all_blocks(run);
        with_records += blocks_written(run) > 0;
    }
    print_message("%u runs were killed after their first block\n", with_records);
    assert_true(with_records > 0);
}

TEST(one_core_is_enough)
{
    session run =
        start(format_text("taskset -p -c %d $$ || exit; record \"$producer\" random", sched_getcpu()));
    assert_status(finish_program(run.recorder), 0);
    assert_int_equal(read_back(run.trace, true), RANDOM_RECORDS);
}

static void assert_lacks_only_code(const session *run, const char *cause)
{
    assert_status(finish_program(run->recorder), 0);
    assert_has_all_blocks(run);
    assert_contains(run_warptrace("report", run->trace).out, cause);
}

TEST(without_nvdisasm_the_report_says_how_to_get_it)
{
    session run = start("record \"$producer\" steady 1");
    assert_lacks_only_code(&run, "WARPTRACE_NVDISASM");
}

static const char *hanging_nvdisasm(void)
{
    static const char script[] = "#!/bin/sh\nsleep 600\n";
    const char *path = scratch_file("nvdisasm", script, sizeof script - 1);
    assert_int_equal(chmod(path, S_IRWXU), 0);
    return format_text("export WARPTRACE_NVDISASM='%s' XDG_CACHE_HOME='%s'", path, scratch_path("cache"));
}

TEST(nvdisasm_that_hangs_is_ended)
{
    session run = start(format_text(
        "%s; export WARPTRACE_PATIENCE=1; record env -u WARPTRACE_PATIENCE \"$producer\" steady 1",
        hanging_nvdisasm()));
    assert_lacks_only_code(&run, "it ran for more than 5 seconds");
}

TEST(a_signal_ends_the_wait_for_nvdisasm)
{
    session run = start(format_text("%s; record \"$producer\" steady", hanging_nvdisasm()));
    await_true(blocks_written(&run));
    for (int i = 0; i < 30 && !has_ended(run.recorder); i++) {
        kill(run.recorder.pid, SIGTERM);
        for (int naps = 0; naps < 30 && !has_ended(run.recorder); naps++)
            wt_sleep_ns(100 * WT_MILLISECOND_NS);
    }
    assert_status(finish_program(run.recorder), SIGNALLED + SIGTERM);
    assert_has_all_blocks(&run);
    assert_contains(run_warptrace("report", run.trace).out, "warptrace was interrupted");
}

int main(int argc, char **argv)
{
    setenv("WARPTRACE_NVDISASM", "/nonexistent", 1);
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_disk_that_fills_ends_the_recording_and_not_the_program),
        cmocka_unit_test(a_disk_that_fills_under_a_trigger_does_the_same),
        cmocka_unit_test(a_limit_on_file_sizes_below_the_channel_does_not_kill_the_program),
        cmocka_unit_test(a_slow_disk_slows_the_program_and_loses_nothing),
        cmocka_unit_test(a_disk_that_stands_still_is_given_up_and_the_trace_says_so),
        cmocka_unit_test(signals_end_a_recorder_whose_disk_never_answers),
        cmocka_unit_test(the_program_outlives_a_killed_collector),
        cmocka_unit_test(the_program_gives_up_a_stopped_collector_which_then_knows_it),
        cmocka_unit_test(a_collector_that_is_stopped_from_the_start_does_not_hold_the_program),
        cmocka_unit_test(a_short_stop_of_the_collector_loses_nothing),
        cmocka_unit_test(stopping_both_as_ctrl_z_does_uses_up_no_patience),
        cmocka_unit_test(a_signal_to_both_leaves_a_complete_trace),
        cmocka_unit_test(a_program_killed_at_any_moment_leaves_all_that_it_wrote),
        cmocka_unit_test(one_core_is_enough),
        cmocka_unit_test(without_nvdisasm_the_report_says_how_to_get_it),
        cmocka_unit_test(nvdisasm_that_hangs_is_ended),
        cmocka_unit_test(a_signal_ends_the_wait_for_nvdisasm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

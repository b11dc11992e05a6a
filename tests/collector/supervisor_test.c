/* Processes, signals, trace names and what can go wrong with them. */
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system.h"
#include "collector/output.h"
#include "tests/collector/recorded.h"

TEST(each_process_gets_a_trace_and_the_first_the_plain_name)
{
    const recorded *run = record_with((wt_capture){0}, "sh", "-c",
                                      "\"$0\" copy 1; \"$0\" copy 2 & \"$0\" die 9; wait; exit 5", PRODUCER);
    assert_whole(run);
    assert_int_equal(run->outcome.ending.status, 5);
    assert_int_equal(run->outcome.recordings.count, 3);
    assert_string_equal(run->recording->path, scratch_path("run.wtrace"));
    assert_string_equal(run->contents->process.arguments[1], "copy");
    for (size_t i = 1; i < 3; i++) {
        const char *path = run->outcome.recordings.items[i]->path;
        wt_reader *reader = wt_reader_open(path, NULL);
        assert_non_null(reader);
        const wt_process *process = &wt_reader_contents(reader)->process;
        assert_string_equal(path, scratch_path(format_text("run.%" PRIu64 ".wtrace", process->pid)));
        assert_int_equal(process->run_id, run->contents->process.run_id);
        wt_reader_close(reader);
    }
}

TEST(a_name_expands_in_the_recorded_process)
{
    wt_capture capture = {.output = scratch_path("%q{RANK}-%p-%%-%h")};
    const recorded *run = record_with(capture, "env", "RANK=seven", PRODUCER, "copy", "1");
    assert_whole(run);
    const wt_process *process = &run->contents->process;
    assert_string_equal(run->recording->path, scratch_path(format_text("seven-%" PRIu64 "-%%-%s",
                                                                       process->pid, process->host_name)));

    run = record_with(capture, PRODUCER, "copy", "1");
    assert_contains(run->recording->error.message, "RANK is not set");
}

TEST(the_rank_is_that_of_the_innermost_launcher)
{
    static const char *const settings[][2] = {
        {"RANK=3", "SLURM_PROCID=1"},     {"OMPI_COMM_WORLD_RANK=3", "SLURM_PROCID=0"},
        {"PMI_RANK=3", "LOCAL_RANK=1"},   {"PMIX_RANK=3", "RANK="},
        {"SLURM_PROCID=3", "RANK=major"},
    };
    for (size_t i = 0; i < WT_COUNT(settings); i++) {
        const recorded *run =
            record_with((wt_capture){0}, "env", settings[i][0], settings[i][1], PRODUCER, "copy", "1");
        assert_true(run->contents->process.has_rank);
        assert_int_equal(run->contents->process.rank, 3);
    }
    const recorded *alone = record_with((wt_capture){0}, "env", "-u", "SLURM_PROCID", PRODUCER, "copy", "1");
    assert_false(alone->contents->process.has_rank);
}

TEST(a_bad_name_is_refused_before_the_program_runs)
{
    const char *notes = scratch_file("notes", "mine", 4);
    const char *const refusals[][2] = {
        {"", "is empty"},
        {"a%", "after % must come"},
        {"a%q{RANK", "after % must come"},
        {scratch_path("nowhere/%p"), "No such file or directory"},
        {scratch_path(""), "Is a directory"},
        {notes, "is not a trace"},
    };
    wt_error error;
    for (size_t i = 0; i < WT_COUNT(refusals); i++) {
        assert_false(wt_output_preflight(refusals[i][0], &error));
        assert_contains(error.message, refusals[i][1]);
    }
    assert_true(wt_output_preflight(scratch_path("%q{RANK}/new"), &error));
    assert_true(record_with((wt_capture){.output = notes}, PRODUCER, "copy", "1")->recording->has_failed);
    assert_string_equal(read_whole_file(notes, NULL), "mine");
}

TEST(a_run_without_cuda_replaces_an_earlier_trace_with_an_empty_one)
{
    assert_int_equal(record_scene("copy", "1")->recording->launches, 1);
    const recorded *run = record_with((wt_capture){0}, "false");
    assert_true(run->outcome.is_empty);
    assert_int_equal(count_host_events(run, WT_HOST_LAUNCH, 0, NULL), 0);
    assert_int_equal(run->contents->ending.status, 1);
}

TEST(a_missing_program_leaves_an_earlier_trace_alone)
{
    const char *path = record_scene("copy", "1")->recording->path;
    wt_outcome outcome = {0};
    wt_error error;
    assert_false(wt_supervise(&(wt_capture){.output = path, .run_id = (uint64_t)getpid()},
                              (char *[]){"./no-such-program", NULL}, &outcome, &error));
    assert_contains(error.message, "no such program");
    wt_outcome_free(&outcome);
    assert_contains(run_warptrace("info", path).out, "relay");
}

TEST(a_signal_to_the_recorder_ends_the_program_and_not_the_trace)
{
    const recorded *run = record_scene("interrupted");
    assert_whole(run);
    assert_int_equal(run->contents->ending.status, SIGTERM);
    only_host_event(run, WT_HOST_LAUNCH_END, WT_LAUNCH_FINISHED);
}

TEST(the_program_runs_on_when_its_trace_cannot_be_written)
{
    const recorded *run =
        record_with(((wt_capture){.output = "/dev/full", .channel_bytes = 4096}), PRODUCER, "copy", "1000");
    assert_true(run->recording->has_failed);
    assert_contains(run->recording->error.message, "No space left");
    assert_int_equal(run->outcome.ending.how, WT_ENDED_EXIT);
    assert_int_equal(run->outcome.ending.status, 0);
}

TEST(another_tool_is_named_as_the_cause)
{
    const recorded *run = record_scene("silent");
    assert_true(run->recording->has_failed);
    assert_contains(run->recording->error.message, "one tool at a time");
    assert_string_equal(record_scene("refused")->recording->error.message, "the API said 39");
}

TEST(the_drivers_report_of_an_assert_is_recorded)
{
    const wt_host_event *event = only_host_event(record_scene("assert"), WT_HOST_ASSERT, 0);
    const uint64_t place[] = {27, 1, 2, 3, 4, 5, 6};
    const char text[] = "/a:b/k.cu\0void ns::k(int *)\0a ? `b` : c";
    assert_memory_equal(&event->failed_assert, place, sizeof place);
    assert_int_equal(event->data_bytes, sizeof text - 1);
    assert_memory_equal(event->data, text, sizeof text);
}

TEST(another_run_leaves_a_trace_alone_until_it_is_released)
{
    const char *path = record_scene("copy", "1")->recording->path;
    wt_outcome other = {0};
    wt_capture capture = {.output = path, .channel_bytes = 4096, .run_id = wt_hash_text(0, path)};
    assert_true(wt_supervise(&capture, (char *[]){PRODUCER, "copy", "2", NULL}, &other, NULL));
    assert_string_not_equal(other.recordings.items[0]->path, path);
    assert_contains(run_warptrace("info", path).out, "40 warp records");
    wt_outcome_free(&other);
}

TEST(a_trace_that_another_rank_has_finished_since_the_start_is_kept)
{
    const char *path = scratch_path("ranks.wtrace");
    wt_capture later = {.output = path, .start_unix_ns = wt_unix_ns() - WT_SECOND_NS};
    record_with((wt_capture){.output = path}, PRODUCER, "copy", "1");
    assert_string_not_equal(record_with(later, PRODUCER, "copy", "2")->recording->path, path);
    assert_contains(run_warptrace("info", path).out, "40 warp records");
    later.start_unix_ns = wt_unix_ns();
    assert_string_equal(record_with(later, PRODUCER, "copy", "2")->recording->path, path);
}

static mode_t mode_of(const char *path)
{
    struct stat file;
    assert_int_equal(stat(path, &file), 0);
    return file.st_mode & ALLPERMS;
}

TEST(a_trace_is_for_its_owner_alone_also_where_it_replaces_an_open_one)
{
    mode_t mask = umask(0);
    wt_capture capture = {.output = scratch_path("private.wtrace")};
    assert_int_equal(mode_of(record_with(capture, PRODUCER, "copy", "1")->recording->path), 0600);
    assert_int_equal(chmod(capture.output, 0666), 0);
    assert_string_equal(record_with(capture, PRODUCER, "copy", "1")->recording->path, capture.output);
    assert_int_equal(mode_of(capture.output), 0600);

    capture.output = scratch_file("shared notes", "mine", 4);
    assert_true(record_with(capture, PRODUCER, "copy", "1")->recording->has_failed);
    assert_int_equal(mode_of(capture.output), 0666);
    umask(mask);
}

TEST(sources_can_be_left_out)
{
    const wt_source source = {.path = "/src/secret.cu", .text = "int key;", .text_bytes = 8};
    for (int omits = 0; omits < 2; omits++) {
        wt_capture capture = {
            .output = scratch_path("sources.wtrace"), .run_id = 1 + omits, .omits_sources = omits};
        wt_recording recording = {0};
        wt_writer *writer = wt_output_open(&capture, getpid(), NULL, &recording, NULL);
        assert_true(writer && wt_writer_add_source(writer, &source, NULL));
        assert_true(wt_writer_close(writer, &(wt_ending){WT_ENDED_EXIT, 0}, NULL));
        const char *dump = run_warptrace("dump", "--sources", recording.path).out;
        assert_contains(dump, source.path);
        assert_int_equal(strstr(dump, source.text) == NULL, omits);
        wt_output_release(&recording);
    }
}

TEST(a_process_that_is_not_waited_for_has_an_incomplete_trace)
{
    const recorded *run = record_with((wt_capture){0}, "sh", "-c", "\"$0\" outlive $PPID & wait", PRODUCER);
    assert_true(run->recording->has_failed);
    assert_contains((const char *)only_host_event(run, WT_HOST_GAP, WT_GAP_LOST)->data, "still ran");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_process_gets_a_trace_and_the_first_the_plain_name),
        cmocka_unit_test(a_name_expands_in_the_recorded_process),
        cmocka_unit_test(the_rank_is_that_of_the_innermost_launcher),
        cmocka_unit_test(a_bad_name_is_refused_before_the_program_runs),
        cmocka_unit_test(a_run_without_cuda_replaces_an_earlier_trace_with_an_empty_one),
        cmocka_unit_test(a_missing_program_leaves_an_earlier_trace_alone),
        cmocka_unit_test(a_signal_to_the_recorder_ends_the_program_and_not_the_trace),
        cmocka_unit_test(the_program_runs_on_when_its_trace_cannot_be_written),
        cmocka_unit_test(another_tool_is_named_as_the_cause),
        cmocka_unit_test(the_drivers_report_of_an_assert_is_recorded),
        cmocka_unit_test(another_run_leaves_a_trace_alone_until_it_is_released),
        cmocka_unit_test(a_trace_that_another_rank_has_finished_since_the_start_is_kept),
        cmocka_unit_test(a_trace_is_for_its_owner_alone_also_where_it_replaces_an_open_one),
        cmocka_unit_test(sources_can_be_left_out),
        cmocka_unit_test(a_process_that_is_not_waited_for_has_an_incomplete_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

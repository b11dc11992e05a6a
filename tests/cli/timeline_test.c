/* What the verbs make of --engine timeline and of its traces. */
#include <jansson.h>

#include "tests/support/readers.h"
#include "tests/support/run.h"
#include "tests/support/test.h"
#include "tests/support/timeline.h"

enum { ILLEGAL_ADDRESS = 700, FAILED_ASSERT = 710 };

static trace_builder *begin_step(void)
{
    trace_builder *t = trace_begin(.engine = WT_ENGINE_TIMELINE, .program = "./my train");
    uint32_t gemm = trace_function(t, "gemm()", .registers = 96, .static_shared_bytes = 1024);
    uint32_t relu = trace_function(t, "relu()", .registers = 16);
    uint64_t side = trace_stream(t, 0);
    trace_host(t, WT_HOST_COPY, .copy = {1, 2, 1000, 10, 2, .direction = WT_COPY_HOST_TO_DEVICE},
               DURING(90, 100));
    begin_range(t, 1, 0, "step", 100);
    timed_launch(t, relu, .range = 1, DURING(100, 350));
    begin_range(t, 2, 1, "step", 110);
    timed_launch(t, gemm, .range = 2, .stream = side, DURING(300, 400));
    end_range(t, 2, 120);
    end_range(t, 1, 130);
    timed_launch(t, gemm, .dynamic_shared_bytes = 1024, DURING(890, 1090));
    trace_host(t, WT_HOST_CONTEXT_SYNCED, DURING(140, 1100));
    return t;
}

TEST(info_gives_time_by_kernel_and_range_and_what_to_record_next)
{
    const char *out = run_warptrace("info", trace_end(begin_step())).out;
    assert_contains(out, "  launches  3\n"
                         "  GPU busy  for 510 us, 51.0% of the 1.00 ms from its first work to its last\n"
                         "  waited    for 960 us on the host, in 1 call\n"
                         "  moved     19.5 KiB host-to-device by 1 copy, in 10.0 us: 2.0 GB/s\n\n"
                         "     time  share  launches      mean   longest registers     shared  kernel\n"
                         "   300 us  54.5%         2    150 us    200 us        96    2.0 KiB  gemm()\n"
                         "   250 us  45.5%         1    250 us    250 us        16          -  relu()\n\n"
                         "     time  share  launches   entered   on host  range\n"
                         "   350 us  63.6%         2         1   30.0 us  step\n\n");
    assert_contains(out, "  warptrace record -o launch2.wtrace --launch 2 -- './my train'\n");
}

TEST(info_has_the_same_in_json_and_narrows_it)
{
    json_t *info = json_loads(
        run_warptrace("info", trace_end(begin_step()), "--format", "json", "--launch", "0-1").out, 0, NULL);
    int all_ns, busy_ns, first_ns, longest, bytes, range_ns;
    const char *first, *next;
    assert_int_equal(json_unpack(info, "{si si s[{ss si si}] s[{si}] s[{si}] ss}", "kernel_ns", &all_ns,
                                 "busy_ns", &busy_ns, "kernels", "kernel", &first, "kernel_ns", &first_ns,
                                 "longest_launch", &longest, "transfers", "bytes", &bytes, "ranges",
                                 "kernel_ns", &range_ns, "next", &next),
                     0);
    assert_string_equal(
        format_text("%d %d %s %d %d %d %d", all_ns, busy_ns, first, first_ns, longest, bytes, range_ns),
        "350000 310000 relu() 250000 0 20000 350000");
    assert_contains(next, "--launch 0 --");
    json_decref(info);
}

TEST(a_recorded_timeline_has_its_times)
{
    run_result result =
        run_warptrace("info", (WT_SOURCE_DIR "/examples/traces/timeline.wtrace"), "--range", "step");
    assert_status(result, 0);
    assert_contains(result.out, "launches  3 selected of 4");
    assert_contains(result.out, "256.0 KiB device-to-device by 1 copy, in ");
    assert_contains(result.out, "launch 1 (take) is the longest");
}

TEST(a_launch_gets_times_that_came_with_its_end)
{
    trace_builder *t = trace_begin(.engine = WT_ENGINE_TIMELINE);
    timed_launch(t, trace_function(t, "slow()"));
    trace_host(t, WT_HOST_LAUNCH_END, .flags = WT_LAUNCH_FINISHED, DURING(1, 60000001));
    assert_contains(run_warptrace("info", trace_end(t)).out, "60.0 s 100.0%");
}

static const char *failed_step(bool has_another)
{
    trace_builder *t = begin_step();
    timed_launch(t, trace_function(t, "scatter()"));
    if (has_another) timed_launch(t, trace_function(t, "gather()"));
    trace_host(t, WT_HOST_CUDA_ERROR, .flags = WT_ERROR_STICKY, .error = {ILLEGAL_ADDRESS},
               .data = "cudaMemcpy");
    return trace_end(t);
}

TEST(the_launch_that_failed_is_named_by_info_and_by_report)
{
    const char *trace = failed_step(false), *info = run_warptrace("info", trace).out;
    assert_contains(info, "launch 3 (scatter) is the first that was not seen to end");
    assert_contains(info, "--launch 3 --");
    run_result report = run_warptrace("report", trace);
    assert_status(report, 1);
    assert_contains(report.out, "in scatter (launch 3)");
}

TEST(of_several_launches_without_times_none_is_blamed_and_all_are_to_be_recorded)
{
    const char *trace = failed_step(true);
    assert_contains(run_warptrace("info", trace).out, "--launch 3-4 --");
    run_result report = run_warptrace("report", trace);
    assert_status(report, 1);
    assert_contains(report.out, "launch 3 (scatter) and 1 more, which were not seen to end");
    assert_null(strstr(report.out, "in scatter"));
}

static const char *report_of_assert(int threads_before)
{
    trace_builder *t = begin_step();
    timed_launch(t, trace_function(t, "before()"), .block = {threads_before});
    timed_launch(t, trace_function(t, "insist()"), .block = {64});
    static const char texts[] = "k.cu\0void insist()\0i < n";
    trace_host(t, WT_HOST_ASSERT, .failed_assert = {.line = 7, .thread = {40}}, .data = texts,
               .data_bytes = sizeof texts - 1);
    trace_host(t, WT_HOST_CUDA_ERROR, .flags = WT_ERROR_STICKY, .error = {FAILED_ASSERT},
               .data = "cudaMemcpy");
    run_result report = run_warptrace("report", trace_end(t));
    assert_status(report, 1);
    assert_contains(report.out, "also     error[cuda-error]: cudaMemcpy returns");
    return report.out;
}

TEST(an_assert_names_a_launch_without_times_only_if_no_other_has_its_thread)
{
    assert_contains(report_of_assert(32), "in insist (launch 4)");
    const char *doubtful = report_of_assert(64);
    assert_contains(doubtful, "`assert(i < n)` fails in one of the launches that were not seen to end");
    assert_contains(doubtful, "void insist()");
    assert_null(strstr(doubtful, "(launch"));
}

TEST(no_hint_names_an_option_that_a_timeline_refuses)
{
    assert_null(strstr(report_of_assert(32), "--values"));
}

TEST(a_timeline_does_not_pass_for_checked)
{
    const char *trace = trace_end(begin_step());
    run_result report = run_warptrace("report", trace);
    assert_status(report, 2);
    assert_contains(report.out, "Nothing was checked");
    assert_contains(report.err, "--engine timeline records no threads");
    assert_status(run_warptrace("report", trace, "--allow-empty"), 0);
}

TEST(every_reader_works_or_says_what_it_lacks)
{
    const char *trace = trace_end(begin_step());
    for (size_t i = 0; i < WT_COUNT(readers); i++) {
        const char *words[READER_WORDS + 1] = {WARPTRACE_PATH};
        reader_words(i, trace, words + 1);
        run_result result = run_arguments(words);
        assert_status(result, strstr("info dump export", words[1]) ? 0 : 2);
        if (result.status) assert_contains(result.err, "--engine timeline");
    }
    assert_contains(run_warptrace("history", trace, "0x1").out, "written by a copy of 20,000 bytes");
}

TEST(options_that_need_warps_are_refused_in_either_order)
{
    static const char *const options[] = {"--values=all", "--hang-timeout=5", "--channel-size=1M",
                                          "--kernel=a",   "--block=0",        "--paused"};
    for (size_t i = 0; i < WT_COUNT(options); i++) {
        run_result result = i % 2 ? run_warptrace("record", "--engine", "timeline", options[i], "--", "true")
                                  : run_warptrace("record", options[i], "--engine", "timeline", "--", "true");
        assert_status(result, 2);
        assert_contains(result.err, "--engine timeline has no use for");
        assert_contains(result.err, format_text("%.*s", (int)strcspn(options[i], "="), options[i]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(info_gives_time_by_kernel_and_range_and_what_to_record_next),
        cmocka_unit_test(info_has_the_same_in_json_and_narrows_it),
        cmocka_unit_test(a_recorded_timeline_has_its_times),
        cmocka_unit_test(a_launch_gets_times_that_came_with_its_end),
        cmocka_unit_test(the_launch_that_failed_is_named_by_info_and_by_report),
        cmocka_unit_test(of_several_launches_without_times_none_is_blamed_and_all_are_to_be_recorded),
        cmocka_unit_test(an_assert_names_a_launch_without_times_only_if_no_other_has_its_thread),
        cmocka_unit_test(no_hint_names_an_option_that_a_timeline_refuses),
        cmocka_unit_test(a_timeline_does_not_pass_for_checked),
        cmocka_unit_test(every_reader_works_or_says_what_it_lacks),
        cmocka_unit_test(options_that_need_warps_are_refused_in_either_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

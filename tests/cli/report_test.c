#include <jansson.h>

#include "tests/support/builder.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

typedef struct {
    trace_spec trace;
    const char *first_kernel; /* default: scale_rows */
    bool faulty, empty;
    uint32_t more_faults;
} run_spec;

/* Launch 0 is of the first kernel, and launches 1 and 2 of `shift`; in a faulty run each overruns its buffer.
 */
#define record(...) record_spec((run_spec){__VA_ARGS__})
static const char *record_spec(run_spec spec)
{
    trace_builder *t = trace_begin_spec(spec.trace);
    trace_source(t, TRACE_SOURCE, "// scale\n    out[i] = k;\n    out[i] = shift;\n", false);
    uint64_t out = trace_allocate(t, 4000, .stack = trace_stack_at(t, TRACE_SOURCE, 52));
    uint32_t kernels[] = {trace_function(t, spec.first_kernel ? spec.first_kernel : "scale_rows(float*, int)",
                                         PARAMETERS(8, 4)),
                          trace_function(t, "shift(float*, int)", PARAMETERS(8, 4))};
    for (uint32_t i = 0; i < 3 && !spec.empty; i++) {
        uint32_t kernel = kernels[i > 0];
        trace_launch(t, kernel, .grid = {4}, .block = {256}, ARGUMENTS(out, 1000),
                     .stack = trace_stack_at(t, TRACE_SOURCE, 60));
        trace_grid_access(t, trace_site(t, kernel, .kind = WT_STORE, .space = WT_GLOBAL, .line = i ? 3 : 2),
                          out, spec.faulty ? 1024 : 1000);
    }
    for (uint32_t i = 0; i < spec.more_faults; i++)
        trace_event(t, trace_site(t, kernels[1], .kind = WT_LOAD, .space = WT_GLOBAL, .line = 100 + i),
                    .mask = i + 1, .address = out + 4000);
    trace_free(t, out);
    return trace_end(t);
}

static json_t *parse(run_result result)
{
    json_error_t error;
    json_t *report = json_loads(result.out, 0, &error);
    if (!report) fail_msg("%s in:\n%s%s", error.text, result.out, result.err);
    return report;
}

static json_int_t field(const json_t *report, size_t finding, const char *name)
{
    const json_t *value = json_object_get(json_array_get(json_object_get(report, "findings"), finding), name);
    assert_true(json_is_integer(value));
    return json_integer_value(value);
}

TEST(the_text_report_says_what_where_who_and_what_next)
{
    const char *trace = record(.faulty = true);
    run_result result = run_warptrace("report", trace);
    assert_status(result, 1);
    assert_contains(
        result.out,
        "error[oob-global]: 24 of 1,024 threads write past the end of `arg0` in scale_rows (launch 0)\n"
        "  --> kernel.cu:2    out[i] = k;    STG.E [R4.64], R7\n"
        "  buffer   4,000 bytes, allocated at kernel.cu:52; the writes land 0..92 bytes past its end\n"
        "  threads  ");
    assert_contains(result.out, format_text("first: block 3, thread 232\n"
                                            "  launch   <<<4, 256>>> at kernel.cu:60\n"
                                            "  next     warptrace browse %s --finding 1\n"
                                            "           warptrace query %s 'finding(1)' --launch 0",
                                            trace, trace));
    assert_contains(result.out, "in shift (launch 1, and 1 more)\n");
    assert_contains(result.out, "\n2 errors");
    assert_null(strchr(result.out, '\033'));
    assert_contains(run_warptrace("report", trace, "--color", "always").out, "\033[1;31merror[oob-global]");
}

TEST(the_json_report_has_the_promised_fields)
{
    json_t *report = parse(run_warptrace("report", record(.faulty = true), "--format", "json"));
    const char *kind, *severity, *message, *kernel, *file, *role;
    int schema, complete, status, id, launch, launches, line, threads, block, thread, exact, related_line;
    json_t *predicate, *not_checked;
    json_error_t error;
    if (json_unpack_ex(report, &error, 0,
                       "{si sb si so s[{si ss ss ss ss si si ss si si s{s[i] s[i]} so sb s[{ss si}]}]}",
                       "schema", &schema, "complete", &complete, "program_exit", &status, "not_checked",
                       &not_checked, "findings", "id", &id, "kind", &kind, "severity", &severity, "message",
                       &message, "kernel", &kernel, "launch", &launch, "launch_count", &launches, "file",
                       &file, "line", &line, "thread_count", &threads, "first_thread", "block", &block,
                       "thread", &thread, "predicate", &predicate, "predicate_exact", &exact, "related",
                       "role", &role, "line", &related_line) != 0)
        fail_msg("%s", error.text);
    assert_string_equal(
        format_text("%d %d %d %d %s %s %s %d %d %s:%d %d %d/%d %s:%d", schema, complete, status, id, kind,
                    severity, kernel, launch, launches, file, line, threads, block, thread, role,
                    related_line),
        "1 1 0 1 oob-global error scale_rows(float*, int) 0 1 /src/kernel.cu:2 24 3/232 allocated:52");
    json_decref(report);
}

TEST(the_exit_status_is_never_0_unless_something_was_checked_and_is_clean)
{
    const char *faulty = record(.faulty = true), *empty = record(.empty = true);
    assert_status(run_warptrace("report", record(.faulty = false)), 0);
    assert_status(run_warptrace("report", faulty, "--fail-on", "never"), 0);
    assert_status(run_warptrace("report", faulty, "--checks", "misaligned"), 0);
    assert_status(run_warptrace("report", record(.trace.ending = {WT_ENDED_SIGNAL, 11})), 3);
    assert_status(run_warptrace("report", record(.trace.ending = {WT_ENDED_EXIT, 1}, .faulty = true)), 1);
    assert_status(run_warptrace("report", empty), 2);
    assert_status(run_warptrace("report", empty, "--allow-empty"), 0);
    assert_status(run_warptrace("report", empty, "--allow-empty", "--kernel", "scael"), 0);
    assert_status(run_warptrace("report", faulty, "--allow-empty", "--kernel", "scael"), 2);
    assert_status(run_warptrace("report", record(.trace.cut_off = true, .faulty = true)), 1);
    run_result cut_off = run_warptrace("report", record(.trace.cut_off = true), "--allow-empty");
    assert_status(cut_off, 2);
    assert_contains(cut_off.out, "The recording is incomplete.");
}

TEST(a_warning_fails_only_on_request)
{
    trace_builder *t = trace_begin();
    trace_launch(t, trace_function(t, "tune()", .registers = 8), .flags = 0);
    trace_host(t, WT_HOST_CUDA_ERROR, .error.code = 701, .data = "cuLaunchKernel");
    const char *trace = trace_end(t);
    assert_status(run_warptrace("report", trace), 0);
    assert_status(run_warptrace("report", trace, "--fail-on", "warning"), 1);
}

TEST(narrowing_hides_findings_but_never_changes_them)
{
    const char *trace = record(.faulty = true), *narrowings[][2] = {{"--kernel", "sh*"}, {"--launch", "2"}};
    for (size_t i = 0; i < WT_COUNT(narrowings); i++) {
        json_t *report =
            parse(run_warptrace("report", trace, "--format=json", narrowings[i][0], narrowings[i][1]));
        assert_int_equal(field(report, 0, "id"), 2);
        assert_int_equal(field(report, 0, "launch"), 1);
        assert_int_equal(field(report, 0, "launch_count"), 2);
        json_decref(report);
    }
}

TEST(several_traces_make_one_report_without_repeats)
{
    const char *clean = record(.faulty = false), *faulty = record(.faulty = true);
    json_t *report = parse(run_warptrace("report", clean, faulty,
                                         record(.faulty = true, .first_kernel = "other"), "--format=json"));
    assert_int_equal(field(report, 0, "trace_count"), 1);
    assert_int_equal(field(report, 2, "id"), 3);
    assert_int_equal(field(report, 2, "id_in_trace"), 2);
    assert_int_equal(field(report, 2, "trace_count"), 2);
    json_decref(report);
    assert_contains(run_warptrace("report", clean, faulty, faulty).out,
                    format_text("  trace    %s, and 1 more\n", faulty));
}

TEST(a_flood_is_shortened_unless_all_is_asked_for)
{
    const char *trace = record(.more_faults = 40);
    const char *shortened = run_warptrace("report", trace).out,
               *whole = run_warptrace("report", trace, "--all").out;
    assert_contains(shortened, "at kernel.cu:108 (finding 9)\n");
    assert_contains(shortened, "... and 8 more findings. --all shows every one in full.\n");
    assert_contains(whole, "--> kernel.cu:139");
}

TEST(a_hang_names_each_line_once)
{
    const char *text =
        run_warptrace("report", WT_SOURCE_DIR "/examples/traces/skipped_split_never_signals.wtrace").out;
    const char *lines[] = {"__syncthreads();", "atomicExch("};
    for (size_t i = 0; i < WT_COUNT(lines); i++) {
        assert_contains(text, lines[i]);
        assert_null(strstr(strstr(text, lines[i]) + 1, lines[i]));
    }
}

TEST(a_traces_text_stays_text)
{
    const char *trace = record(.faulty = true, .first_kernel = "evil\033[2J\xff(float*, int)");
    assert_contains(run_warptrace("report", trace).out, "in evil\\x1b[2J\\xff");
    json_decref(parse(run_warptrace("report", trace, "--format", "json")));
}

TEST(output_goes_to_a_file_but_never_over_a_trace)
{
    const char *trace = record(.faulty = true), *file = scratch_path("report.txt");
    run_result result = run_warptrace("report", trace, "--output", file);
    assert_status(result, 1);
    assert_string_equal(result.out, "");
    assert_contains(read_whole_file(file, NULL), "error[oob-global]");
    assert_contains(run_warptrace("report", trace, "--output", trace).err, "is a trace");
    assert_status(run_warptrace("report", trace), 1);
}

TEST(trouble_is_named_and_exits_2)
{
    const char *trace = record(.faulty = true);
    const char *troubles[][3] = {
        {"--format", "yaml", "text, json"},
        {"--checks", "oob", "oob-global"},
        {"--fail-on", "note", "error, warning"},
        {"--launch", "7", "there is no launch 7; the last is 2"},
        {"--kernel", "scale", "it has scale_rows, shift"},
        {"--range", "step", "no ranges"},
        {"--output", scratch_path("missing/report.txt"), "No such file"},
        {"--all", scratch_path("none.wtrace"), "none.wtrace"},
    };
    for (size_t i = 0; i < WT_COUNT(troubles); i++) {
        run_result result = run_warptrace("report", trace, troubles[i][0], troubles[i][1]);
        assert_status(result, 2);
        assert_contains(result.err, troubles[i][2]);
    }
}

TEST(a_kernel_without_lines_is_named_with_its_long_template_arguments)
{
    assert_contains(
        run_warptrace("report", (WT_SOURCE_DIR "/examples/traces/torch_log_of_negative.wtrace")).out,
        "  kernel   at::native::vectorized_elementwise_kernel<4, at::native::log_kernel_cuda");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_text_report_says_what_where_who_and_what_next),
        cmocka_unit_test(the_json_report_has_the_promised_fields),
        cmocka_unit_test(the_exit_status_is_never_0_unless_something_was_checked_and_is_clean),
        cmocka_unit_test(a_warning_fails_only_on_request),
        cmocka_unit_test(narrowing_hides_findings_but_never_changes_them),
        cmocka_unit_test(several_traces_make_one_report_without_repeats),
        cmocka_unit_test(a_flood_is_shortened_unless_all_is_asked_for),
        cmocka_unit_test(a_hang_names_each_line_once),
        cmocka_unit_test(a_traces_text_stays_text),
        cmocka_unit_test(output_goes_to_a_file_but_never_over_a_trace),
        cmocka_unit_test(trouble_is_named_and_exits_2),
        cmocka_unit_test(a_kernel_without_lines_is_named_with_its_long_template_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

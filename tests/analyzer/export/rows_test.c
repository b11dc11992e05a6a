/* The rows are read back by DuckDB, which is told nothing about them. */
#include <jansson.h>
#include <math.h>
#include <unistd.h>

#include "tests/support/run.h"
#include "tests/support/test.h"
#include "tests/support/timeline.h"

enum { NO_DUCKDB = 77, SHELL_FOUND_NOTHING = 127, PAST_THE_SAMPLE = 25000 };
#define EXAMPLE(name) (WT_SOURCE_DIR "/examples/traces/" name ".wtrace")

static const char *const formats[] = {"csv", "jsonl"};

static const char *sql(const char *statement)
{
    run_result result =
        run_program("env", "python3", (WT_SOURCE_DIR "/tests/analyzer/export/sql.py"), statement);
    if (result.status == NO_DUCKDB || result.status == SHELL_FOUND_NOTHING) {
        print_message("DuckDB is missing; scripts/setup --tests installs it\n");
        skip();
    }
    assert_status(result, 0);
    return result.out;
}

/* Returns the file's name as SQL has it. */
static const char *export_rows(const char *format, const char *const *more)
{
    const char *path = scratch_path(format_text("rows.%s", format));
    const char *words[16] = {WARPTRACE_PATH, "export", "--format", format, "--output", path};
    for (size_t i = 6; *more; i++)
        words[i] = *more++;
    assert_status(run_arguments(words), 0);
    return format_text("'%s'", path);
}
#define exported(format, ...) export_rows(format, (const char *const[]){__VA_ARGS__, NULL})

static long long info_count(const char *trace, const char *field)
{
    json_t *info = json_loads(run_warptrace("info", trace, "--format", "json").out, 0, NULL);
    long long count = json_integer_value(json_object_get(info, field));
    json_decref(info);
    assert_true(count > 0);
    return count;
}

TEST(a_recorded_trace_has_the_rows_that_info_and_query_count)
{
    const char *trace = EXAMPLE("missing_tail_guard");
    const char *threads = run_warptrace("query", trace, "store && offset >= 200000", "--count").out;
    for (size_t i = 0; i < WT_COUNT(formats); i++)
        assert_string_equal(
            sql(format_text("select count(*), count(distinct record), count(distinct gid) filter (oob), "
                            "count(distinct gid) filter (event = 'store' and \"offset\" >= 200000) from %s",
                            exported(formats[i], trace))),
            format_text("%lld|%lld|155|%s", info_count(trace, "lane_events"),
                        info_count(trace, "warp_records"), threads));
}

static const char *polling_trace(uint32_t polls)
{
    trace_builder *t = trace_begin();
    uint64_t flag = trace_allocate(t, 4);
    uint32_t wait = trace_function(t, "wait()"), other = trace_function(t, "other()");
    wt_site load = trace_site(t, wait, .kind = WT_LOAD, .space = WT_GLOBAL);
    trace_launch(t, wait, .bare = true);
    trace_event(t, load, .mask = 0x3, .address = flag, .uniform = true, .repeat = polls);
    trace_launch(t, other);
    return trace_end(t);
}

TEST(a_poll_is_a_row_each_time_unless_folded)
{
    const char *trace = polling_trace(1000), *counts = "select count(*), sum(repeat) from";
    assert_int_equal(info_count(trace, "lane_events"), 2064);
    assert_string_equal(sql(format_text("%s %s", counts, exported("csv", trace))), "2064|2064\n");
    assert_string_equal(
        sql(format_text("%s %s", counts, exported("csv", trace, "--fold-repeats", "--kernel", "wait"))),
        "2|2000\n");
}

TEST(billions_of_polls_are_refused_and_leave_no_file)
{
    const char *trace = polling_trace(UINT32_MAX), *path = scratch_path("polls.csv");
    run_result result = run_warptrace("export", trace, "--format", "csv", "--output", path);
    assert_status(result, 2);
    assert_contains(result.err, "--fold-repeats");
    assert_int_not_equal(access(path, F_OK), 0);
    assert_status(run_warptrace("export", trace, "--format", "csv", "--launch", "1"), 0);
}

/* DuckDB guesses the dialect and the types from the first rows, so all that is odd comes after those. */
static const char *awkward_trace(void)
{
    static float whole_numbers[PAST_THE_SAMPLE];
    const float odd_values[] = {NAN, -INFINITY, 0.1F};
    const uint64_t addresses[] = {0xfffffffffffffff0, 0x7ffffffffffffff4, 0x20000000000004};
    trace_builder *t = trace_begin(.values = WT_VALUES_ALL);
    uint64_t buffer = trace_allocate(t, sizeof whole_numbers);
    uint32_t plain = trace_function(t, "plain()"), odd = trace_function(t, "=1+1");
    wt_site store =
        trace_site(t, plain, .kind = WT_STORE, .space = WT_GLOBAL, .type = WT_TYPE_F32, .line = 1);
    wt_site odd_store = trace_site(t, odd, .kind = WT_STORE, .space = WT_GLOBAL, .type = WT_TYPE_F32,
                                   .line = 2, .file = "/a,\"b\"\n\xff\xc3\xa9\\");
    trace_launch(t, plain, .grid = {PAST_THE_SAMPLE / 100}, .block = {100}, .bare = true);
    trace_grid_values(t, store, buffer, PAST_THE_SAMPLE, whole_numbers);
    trace_launch(t, odd, .bare = true);
    trace_event(t, odd_store, .mask = 0x7, .addresses = addresses, .values = odd_values);
    return trace_end(t);
}

TEST(odd_numbers_and_text_survive)
{
    const char *trace = awkward_trace();
    const char *texts[] = {"'=1+1|/a,\"b\"\\x0a\\xff\xc3\xa9\\", "=1+1|/a,\"b\"\n\xef\xbf\xbd\xc3\xa9\\"};
    for (size_t i = 0; i < WT_COUNT(formats); i++) {
        const char *rows = exported(formats[i], trace);
        assert_string_equal(
            sql(format_text("select hex(addr), value, nan, inf, bytes from %s where launch = 1; ", rows)),
            "FFFFFFFFFFFFFFF0|nan|True|False|x0000c07f\n7FFFFFFFFFFFFFF4|-inf|False|True|"
            "x000080ff\n20000000000004|0.1|False|False|xcdcccc3d\n");
        assert_string_equal(sql(format_text("select distinct kernel, file from %s where launch = 1", rows)),
                            format_text("%s\n", texts[i]));
    }
}

TEST(values_that_begin_past_the_sample_are_read_as_the_manual_says)
{
    const char *trace = EXAMPLE("torch_log_of_negative");
    const char *counts = "select count(value), count(*) filter (isnan(value::double)) from";
    const char *of_csv = sql(format_text("%s %s", counts, exported("csv", trace)));
    assert_null(strstr(of_csv, "|0\n"));
    assert_string_equal(
        sql(format_text("%s read_json(%s, sample_size = -1)", counts, exported("jsonl", trace))), of_csv);
}

static const char *timeline_trace(void)
{
    trace_builder *t = trace_begin(.engine = WT_ENGINE_TIMELINE);
    uint32_t gemm = trace_function(t, "void gemm<1, 2>(float*)", .registers = 96, .static_shared_bytes = 512);
    trace_upload(t, 0x1000, 64);
    begin_range(t, 1, 0, "test[\"a,b\"]", 1);
    timed_launch(t, gemm, .grid = {4, 2}, .range = 1, DURING(10, 25));
    trace_host(t, WT_HOST_MEMSET, .memset = {0x1000, 16, 2, .pitch_bytes = 32}, .range = 1, DURING(25, 26));
    end_range(t, 1, 30);
    timed_launch(t, gemm);
    trace_download(t, 0x1000, 128);
    return trace_end(t);
}

TEST(a_timeline_gives_its_launches)
{
    const char *trace = timeline_trace();
    for (size_t i = 0; i < WT_COUNT(formats); i++)
        assert_string_equal(
            sql(format_text("select launch, kernel, range, grid_y, registers, duration_ns, finished from %s",
                            exported(formats[i], trace))),
            "0|gemm|test[\"a,b\"]|2|96|15000|1\n1|gemm|None|1|96|None|0\n");
    run_result result = run_warptrace("export", trace, "--format", "csv", "--rows", "events");
    assert_status(result, 2);
    assert_contains(result.err, "--engine timeline");
}

TEST(host_rows_are_narrowed_with_the_launches)
{
    static const struct {
        const char *option, *value, *rows;
    } cases[] = {
        {"--kernel", "gemm", "launch|None\nlaunch-end|None\nlaunch|None\n"},
        {"--launch", "1", "memset|32\nrange-end|None\nlaunch|None\ncopy|128\n"},
        {"--range", "test*", "range-begin|None\nlaunch|None\nlaunch-end|None\nmemset|32\nrange-end|None\n"},
    };
    const char *trace = timeline_trace();
    for (size_t i = 0; i < WT_COUNT(cases); i++)
        assert_string_equal(
            sql(format_text("select event, size_bytes from %s",
                            exported("csv", trace, "--rows", "host", cases[i].option, cases[i].value))),
            cases[i].rows);
}

TEST(bad_requests_are_refused)
{
    const char *trace = timeline_trace();
    assert_contains(run_warptrace("export", trace).err, "choose a --format");
    assert_contains(run_warptrace("export", trace, "--format", "perfetto", "--rows", "host").err,
                    "are for --format csv");
    assert_contains(run_warptrace("export", trace, "--format", "csv", "--output", trace).err,
                    "would overwrite it");
    assert_status(
        run_warptrace("export", EXAMPLE("missing_tail_guard"), "--format", "csv", "--output", "/dev/full"),
        2);
    assert_status(run_warptrace("export", trace, "--format", "perfetto", "--output", "/dev/full"), 2);
}

TEST(a_tensor_has_its_address_and_size)
{
    const char *rows = exported("csv", EXAMPLE("triton_store_without_mask"), "--rows", "host");
    assert_string_equal(
        sql(format_text("select count(*) from %s where event like 'sub-%%' and addr is null", rows)), "0\n");
    assert_contains(sql(format_text("select size_bytes from %s where event = 'sub-allocate'", rows)),
                    "160256\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recorded_trace_has_the_rows_that_info_and_query_count),
        cmocka_unit_test(a_poll_is_a_row_each_time_unless_folded),
        cmocka_unit_test(billions_of_polls_are_refused_and_leave_no_file),
        cmocka_unit_test(odd_numbers_and_text_survive),
        cmocka_unit_test(values_that_begin_past_the_sample_are_read_as_the_manual_says),
        cmocka_unit_test(a_timeline_gives_its_launches),
        cmocka_unit_test(host_rows_are_narrowed_with_the_launches),
        cmocka_unit_test(bad_requests_are_refused),
        cmocka_unit_test(a_tensor_has_its_address_and_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The commands info and dump. */
#include <jansson.h>

#include "tests/support/builder.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

#define assert_lacks(text, part) assert_null(strstr(text, part))

/* Two launches of scale, then one of wait that never ends, and one that was not recorded. */
static const char *make_trace(trace_spec spec)
{
    trace_builder *t = trace_begin_spec(spec);
    trace_source(t, TRACE_SOURCE, "first\r\nsecond", false);
    uint64_t out = trace_allocate(t, 400, .stack = trace_stack_at(t, TRACE_SOURCE, 52));
    trace_upload(t, out, 400);
    uint32_t scale = trace_function(t, "scale(float*, int, float)", PARAMETERS(8, 4, 4));
    uint32_t wait = trace_function(t, "wait(Flags)", PARAMETERS(12), .no_code = true);
    wt_site store = trace_site(t, scale, .kind = WT_STORE, .space = WT_GLOBAL, .line = 31, .caller_line = 40,
                               .type = WT_TYPE_F32, .address_arguments = 1);
    wt_site poll = trace_site(t, wait, .kind = WT_LOAD, .space = WT_SHARED, .size_bytes = 16);
    for (int i = 0; i < 2; i++) {
        trace_launch(t, scale, .grid = {2}, .block = {64}, ARGUMENTS(out, -100, 0x3fc00000));
        trace_grid_access(t, store, out, 100);
    }
    trace_launch(t, wait, ARGUMENTS(0xab), .unfinished = true);
    trace_event(t, poll, .mask = 0x80000003, .addresses = (uint64_t[]){0x410, 0x400, 0x480}, .repeat = 1000,
                .time_ns = 77, .values = (uint32_t[12]){1, 2, 3, 4, [11] = 0x7fffffff});
    trace_launch(t, wait, .flags = WT_LAUNCH_UNRECORDED | WT_LAUNCH_NO_ARGUMENTS);
    trace_host(t, WT_HOST_CUDA_ERROR, .flags = WT_ERROR_STICKY, .error = {700},
               .data = "cuCtxSynchronize\0BAD", .data_bytes = 20);
    return trace_end(t);
}

static json_t *json_of(run_result result)
{
    assert_status(result, 0);
    json_t *document = json_loads(result.out, 0, NULL);
    assert_non_null(document);
    return document;
}

static void assert_field(const json_t *object, const char *name, const char *expected)
{
    json_t *wanted = json_loads(expected, JSON_DECODE_ANY, NULL);
    if (!json_equal(json_object_get(object, name), wanted))
        fail_msg("%s is not %s in %s", name, expected, json_dumps(object, 0));
    json_decref(wanted);
}

TEST(info_counts_launches_records_and_lanes)
{
    const char *path = make_trace((trace_spec){.ending = {WT_ENDED_SIGNAL, 9}, .strands = 2});
    json_t *info = json_of(run_warptrace("info", path, "--format", "json"));
    const char *fields[][2] = {
        {"complete", "true"},         {"incomplete_because", "null"}, {"launches", "4"},
        {"unrecorded_launches", "1"}, {"unfinished_launches", "1"},   {"warp_records", "26"},
        {"lane_events", "3744"},      {"program", "[\"./program\"]"}, {"program_exit", "137"},
        {"program_signal", "9"},      {"values", "\"suspect\""}};
    for (size_t i = 0; i < WT_COUNT(fields); i++)
        assert_field(info, fields[i][0], fields[i][1]);
    assert_field(json_array_get(json_object_get(info, "gpus"), 0), "compute_capability", "[9, 0]");
    json_t *busiest = json_array_get(json_object_get(info, "kernels"), 0);
    assert_field(busiest, "kernel", "\"scale(float*, int, float)\"");
    assert_field(busiest, "threads", "256");
    json_decref(info);

    info = json_of(run_warptrace("info", "--format=json", "--kernel", "sc*", "--launch", "1-2", path));
    assert_field(info, "launches", "1");
    assert_field(info, "lane_events", "356");
    json_decref(info);

    const char *text = run_warptrace("info", path).out;
    assert_contains(text, ", complete\n  program   ./program\n  started   2023-11-14 22:13:20 UTC");
    assert_contains(text, "ended     by signal 9 (Killed)\n");
    assert_contains(text,
                    "GPU 0     NVIDIA H100 80GB HBM3: sm_90, 132 SMs, 80.0 GiB, driver for CUDA 13.0\n");
    assert_contains(text, "host      1 allocation, 1 copy, 1 stream, 1 CUDA error\n");
    assert_contains(
        text, "launches  4, 1 not recorded, 1 unfinished\n  events    26 warp records, 3,744 lane events");
}

TEST(info_says_why_a_trace_is_incomplete)
{
    const char *cut = make_trace((trace_spec){.cut_off = true});
    assert_contains(run_warptrace("info", cut).out, "incomplete (cut off at byte ");
    json_t *info = json_of(run_warptrace("info", cut, "--format", "json"));
    assert_field(info, "complete", "false");
    assert_field(info, "program_exit", "null");
    json_decref(info);

    trace_builder *t = trace_begin();
    trace_host(t, WT_HOST_GAP, .flags = WT_GAP_LOST, .data = "The channel broke.");
    const char *text = run_warptrace("info", trace_end(t)).out;
    assert_contains(text, "incomplete (events were lost)");
    assert_contains(text, "gap       The channel broke.\n");
}

TEST(info_lists_the_busiest_kernels_unless_asked_for_all)
{
    trace_builder *t = trace_begin();
    for (unsigned i = 1; i <= 22; i++)
        trace_launch(t, trace_function(t, format_text("k%u()", i)), .grid = {i});
    const char *path = trace_end(t), *text = run_warptrace("info", path).out;
    assert_contains(text, " k3()\n  and 2 more kernels; --all lists them\n");
    assert_contains(run_warptrace("info", path, "--all").out, " k1()\n");
}

TEST(dump_shows_every_part)
{
    run_result dump = run_warptrace("dump", make_trace((trace_spec){0}));
    assert_status(dump, 0);
    const char *parts[] = {
        "source 0: /src/kernel.cu\n     1  first\n     2  second\n",
        "  kernel.cu:31, inlined at kernel.cu:40\n    0x0010  STG.E [R4.64], R7  // f32 via=arguments+0\n",
        "  arg0: offset=0 bytes=12\n  (not disassembled)\n",
        "stack 1:\n  main at /src/kernel.cu:52 in ./program+0x34\n",
        "s stream-create legacy context=1 stream=1",
        "s allocate address=0x7f0000000000 bytes=400 kind=device context=1 stack=1",
        "s copy direction=host-to-device to=0x7f0000000000",
        "s launch 1 scale(0x7f0000000000, -100, 1.5) grid=2,1,1 block=64,1,1 function=0",
        "    block 1 warp 1 lanes 0-3: store global bytes=4 address=0x7f0000000180 stride=4  @",
        "stride=4  @ scale+0x10 kernel.cu:31\n",
        "    block 1 ends\n",
        "s launch-end finished launch=1",
        "s launch 2 wait({ab000000 00000000 00000000})",
        "lanes 0-1,31: load shared bytes=16 repeat=1000 time_ns=77  @ wait+0x10\n",
        "        addresses 0x410 0x400 0x480\n        values    00000001:00000002:00000003:00000004 0",
        ":7fffffff\n",
        "s launch 3 wait(?) unrecorded no-arguments",
        "s cuda-error \"cuCtxSynchronize\" \"BAD\" sticky code=700",
    };
    for (size_t i = 0; i < WT_COUNT(parts); i++)
        assert_contains(dump.out, parts[i]);
}

TEST(dump_can_be_narrowed)
{
    const char *path = make_trace((trace_spec){0});
    const char *text = run_warptrace("dump", path, "--launch", "1", "--block", "1").out;
    assert_contains(text, "launch 1 scale(");
    assert_contains(text, "block 1 warp 0 lanes 0-31: enter sm=1");
    const char *others[] = {"launch 0", "launch 2", "block 0", "s allocate", "STG", "second", "stack 1:"};
    for (size_t i = 0; i < WT_COUNT(others); i++)
        assert_lacks(text, others[i]);

    text = run_warptrace("dump", path, "--code", "--kernel", "scale").out;
    assert_contains(text, "STG");
    assert_lacks(text, "wait");
    text = run_warptrace("dump", path, "--host").out;
    assert_contains(text, "s allocate");
    assert_lacks(text, "lanes");
}

TEST(a_traces_text_cannot_steer_the_terminal)
{
    const char *nasty = "a\033[2J\xff\xc2\x9b";
    trace_builder *t = trace_begin(.program = nasty);
    trace_source(t, nasty, nasty, false);
    uint32_t kernel = trace_function(t, nasty, .shared_variables = &(wt_shared_variable){nasty, 0, 0},
                                     .shared_variable_count = 1);
    wt_site load = trace_site(t, kernel, .kind = WT_LOAD, .sass = nasty, .file = nasty, .line = 1);
    trace_host(t, WT_HOST_CONTEXT_CREATE, .gpu = {.device = 1}, .data = nasty);
    trace_host(t, WT_HOST_GAP, .data = nasty);
    trace_launch(t, kernel, .stack = trace_stack(t, &(wt_frame){nasty, 0, nasty, nasty, 1, false}, 1));
    trace_event(t, load);
    const char *path = trace_end(t);
    run_result results[] = {run_warptrace("info", path), run_warptrace("dump", path),
                            run_warptrace("info", path, "--format", "json")};
    for (size_t i = 0; i < WT_COUNT(results); i++) {
        assert_contains(results[i].out, "[2J");
        assert_null(strpbrk(results[i].out, "\033\xff\x9b"));
    }
    json_decref(json_of(results[2]));
}

TEST(bad_requests_are_refused_with_the_cause)
{
    const char *path = make_trace((trace_spec){0}), *text = scratch_file("notes.txt", "hello", 5);
    const struct {
        run_result result;
        const char *message;
    } refusals[] = {
        {run_warptrace("info", text), "notes.txt: not a warptrace trace"},
        {run_warptrace("info", path, "--format", "xml"), "--format: 'xml' is not one of text, json"},
        {run_warptrace("info", path, "--format"), "--format needs a value"},
        {run_warptrace("info", path, path), "unexpected argument"},
        {run_warptrace("info", path, "--kernel", "nothing"), "nothing"},
        {run_warptrace("dump", path, "--block", "5-3"), "--block: the range '5-3' ends before it starts"},
        {run_warptrace("dump", path, "--block", "2"), "no selected launch has a block 2"},
        {run_program("env", "-C", scratch_path("."), WARPTRACE_PATH, "dump"), "run.wtrace: No such file"},
    };
    for (size_t i = 0; i < WT_COUNT(refusals); i++) {
        assert_status(refusals[i].result, 2);
        assert_string_equal(refusals[i].result.out, "");
        assert_contains(refusals[i].result.err, refusals[i].message);
    }
}

TEST(the_most_extreme_trace_is_printed)
{
    const char *path = WT_SOURCE_DIR "/tests/format/version1.wtrace";
    assert_status(run_warptrace("dump", path), 0);
    assert_contains(run_warptrace("info", path).out, "./scale '' 'größe 2'\n");
    json_decref(json_of(run_warptrace("info", path, "--format", "json")));
}

TEST(info_tells_the_instances_of_a_long_template_apart)
{
    assert_contains(
        run_warptrace("info", (WT_SOURCE_DIR "/examples/traces/torch_log_of_negative.wtrace")).out,
        "vectorized_elementwise_kernel<4, at::native::log_kernel_cuda");
}

TEST(export_and_explain_say_what_a_partial_trace_lacks)
{
    trace_builder *t = trace_begin();
    trace_host(t, WT_HOST_GAP, .flags = WT_GAP_OMITTED, .gap.omitted_launches = 9, .data = "--last 1");
    uint32_t fill = trace_function(t, "fill()");
    trace_launch(t, fill, .grid = {4}, .end_block = 1, .bare = true);
    trace_event(t, trace_site(t, fill, .kind = WT_STORE, .space = WT_GLOBAL));
    const char *path = trace_end(t);
    run_result exported = run_warptrace("export", path, "--format", "csv");
    assert_status(exported, 0);
    assert_contains(exported.err, "lacks 9 of 10 launches");
    assert_contains(exported.err, "where --block recorded block 0");
    assert_contains(run_warptrace("explain", path, "store").out, "that is every recorded thread");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(info_counts_launches_records_and_lanes),
        cmocka_unit_test(info_says_why_a_trace_is_incomplete),
        cmocka_unit_test(info_lists_the_busiest_kernels_unless_asked_for_all),
        cmocka_unit_test(dump_shows_every_part),
        cmocka_unit_test(dump_can_be_narrowed),
        cmocka_unit_test(a_traces_text_cannot_steer_the_terminal),
        cmocka_unit_test(bad_requests_are_refused_with_the_cause),
        cmocka_unit_test(the_most_extreme_trace_is_printed),
        cmocka_unit_test(info_tells_the_instances_of_a_long_template_apart),
        cmocka_unit_test(export_and_explain_say_what_a_partial_trace_lacks),
    };
    return cmocka_run_group_tests_name("cli.reading", tests, NULL, NULL);
}

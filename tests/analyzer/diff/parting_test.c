/* Two runs of the same code. */
#include <jansson.h>
#include <math.h>

#include "tests/analyzer/diff/runs.h"

static const char *plain_run(void)
{
    made_run run = begin_scale();
    return finish(&run);
}

TEST(allocation_addresses_and_chunks_make_no_difference)
{
    made_run bad = begin_run("scale", .values = WT_VALUES_ALL, .strands = 3, .chunk_events = 3);
    trace_allocate(bad.t, 1024);
    assert_string_equal(diff(0, plain_run(), finish(&bad)), "no difference in 1 launch\n");
}

TEST(a_stored_value_parts_with_its_threads_explained)
{
    made_run bad = begin_scale();
    for (int i = 200; i < THREADS; i++)
        bad.outputs[i] = -1;
    const char *good_path = plain_run(), *bad_path = finish(&bad), *out = diff(1, good_path, bad_path);
    assert_contains(out, "the runs part in launch 0, scale<<<4, 64>>>\nvalue: 56 of 256 threads store "
                         "another value\n  --> kernel.cu:3    out[i] = 2 * x;");
    assert_contains(out, "exactly those with  gid >= arg2");
    assert_contains(out, "  good     store arg0+800 = 400.5\n  bad      store arg0+800 = -1");
    assert_contains(out, format_text("warptrace history %s --launch 0 --thread 3/8\n", bad_path));

    json_t *document = json_loads(diff(1, good_path, bad_path, "--format", "json"), 0, NULL);
    const char *kind, *predicate, *value;
    int differs, line, count;
    assert_int_equal(json_unpack(document, "{sb s[{ss si si ss s{ss}}!]}", "differs", &differs, "partings",
                                 "kind", &kind, "line", &line, "thread_count", &count, "predicate",
                                 &predicate, "good", "value", &value),
                     0);
    assert_string_equal(format_text("%d %s %d %d %s %s", differs, kind, line, count, predicate, value),
                        "1 value 3 56 gid >= arg2 400.5");
    json_decref(document);
}

TEST(the_earliest_difference_comes_first)
{
    made_run bad = begin_scale();
    bad.outputs[3] = bad.outputs[77] = bad.inputs[77] = 0;
    const char *out = diff(1, plain_run(), finish(&bad));
    assert_contains(out, "value: 1 of 256 threads loads another value\n  --> kernel.cu:2");
    assert_contains(out, "later    kernel.cu:3: 1 of 256 threads stores another value");
}

TEST(an_address_and_a_path_part)
{
    made_run shifted = begin_scale(), guarded = begin_scale();
    launch(&shifted);
    trace_grid_values(shifted.t, shifted.load, shifted.in + 4, THREADS, shifted.inputs);
    store_outputs(&shifted, THREADS);
    const char *out = diff(1, plain_run(), trace_end(shifted.t));
    assert_contains(out, "address: all 256 threads load from another address");
    assert_contains(out, "bad      load arg1+4 = 0.25");

    launch(&guarded);
    load_inputs(&guarded, 200);
    store_outputs(&guarded, 200);
    out = diff(1, plain_run(), trace_end(guarded.t));
    assert_contains(out, "control-flow: 56 of 256 threads take another path\n      kernel.cu:1    if (i < n) "
                         "{\n  --> kernel.cu:2");
    assert_contains(out, "bad      exit");
}

TEST(tolerances_accept_rounding)
{
    made_run bad = begin_scale();
    bad.outputs[50] = 100.51F;
    const char *good_path = plain_run(), *bad_path = finish(&bad);
    diff(1, good_path, bad_path);
    diff(1, good_path, bad_path, "--rtol", "1e-5");
    diff(0, good_path, bad_path, "--rtol", "1e-3");
    diff(0, good_path, bad_path, "--atol", "0.02");
    assert_contains(diff(2, good_path, bad_path, "--atol", "-1"), "--atol");
}

/* Loads a pointer into `in` from a table, follows it, and stores one just past a buffer that no argument
 * names.
 */
static const char *chase_pointers(uint64_t offset)
{
    made_run run = begin_scale();
    static uint64_t runs;
    uint64_t other = trace_allocate(run.t, 512, .address = run.in + 0x8000 * ++runs);
    wt_site load =
        trace_site(run.t, run.kernel, .kind = WT_LOAD, .space = WT_GLOBAL, .size_bytes = 16, .line = 1);
    launch(&run);
    trace_event(run.t, load, .mask = 1, .address = run.in,
                .values = (uint64_t[]){other + offset, other + 512});
    trace_event(run.t, load, .mask = 1, .address = other,
                .values = (uint64_t[]){run.out + 8, UINT64_C(0x7ffc00000000) + 64 * runs});
    return trace_end(run.t);
}

TEST(pointers_in_memory_are_compared_by_what_they_point_to)
{
    diff(0, chase_pointers(16), chase_pointers(16));
    assert_contains(diff(1, chase_pointers(16), chase_pointers(24)), "loads another value");
}

static const char *in_one_pool(uint64_t out_offset, uint64_t in_offset)
{
    made_run run = begin_scale();
    uint64_t pool = trace_allocate(run.t, 1 << 20);
    run.out = pool + out_offset;
    run.in = pool + in_offset;
    return finish(&run);
}

TEST(tensors_may_lie_anywhere_in_a_pool)
{
    diff(0, in_one_pool(0, 4096), in_one_pool(65536, 512));
}

static const char *without_values(bool with_nan)
{
    made_run run = begin_run("scale", .values = WT_VALUES_SUSPECT);
    run.outputs[9] = NAN;
    launch(&run);
    trace_event(run.t, run.store, .address = run.out, .values = with_nan ? run.outputs : NULL);
    return trace_end(run.t);
}

TEST(says_when_values_are_missing_but_still_sees_a_nan)
{
    assert_contains(diff(0, without_values(false), without_values(false)),
                    "record both runs with --values all");
    assert_contains(diff(1, without_values(false), without_values(true)),
                    "1 of 256 threads stores another value");
}

TEST(launches_pair_by_kernel_and_occurrence)
{
    made_run good = begin_scale(), bad = begin_scale();
    trace_launch(bad.t, trace_function(bad.t, "warm_up()"));
    launch(&good);
    launch(&bad);
    trace_launch(good.t, trace_function(good.t, "clear\033[2J()"));
    trace_launch(good.t, trace_function(good.t, "log()"));
    bad.outputs[0] = 1;
    const char *good_path = finish(&good), *bad_path = finish(&bad), *out = diff(1, good_path, bad_path);
    assert_contains(out, "part in launch 2, scale<<<4, 64>>> (launch 3 of the good run)");
    assert_contains(out, "only in the bad run: launch 0, warm_up");
    assert_contains(out, "only in the good run: launch 2, log");
    assert_null(strchr(out, '\033'));
    diff(0, good_path, bad_path, "--launch", "1", "--kernel", "scale");
    assert_contains(diff(1, good_path, bad_path, "--kernel", "log"), "differ in their launches");
    assert_contains(diff(2, good_path, bad_path, "--kernel", "absent"), "absent");
}

static const char *in_wider_blocks(float last_output)
{
    made_run run = begin_scale();
    run.outputs[THREADS - 1] = last_output;
    trace_launch(run.t, run.kernel, .grid = {BLOCKS / 2}, .block = {2 * BLOCK},
                 ARGUMENTS(run.out, run.in, 201));
    store_outputs(&run, THREADS);
    return trace_end(run.t);
}

TEST(other_shapes_are_compared_by_their_results)
{
    const char *out = diff(1, plain_run(), in_wider_blocks(510.5F));
    assert_contains(out, "no threads part");
    assert_contains(out, "grid of launch 0: 4 in the good run, 2 in the bad");
    assert_contains(out, "arg2 of launch 0: 200 in the good run, 201 in the bad");
    out = diff(1, plain_run(), in_wider_blocks(7));
    assert_contains(out, "1 of 256 threads stores another value");
    assert_contains(out, "block 1, thread 127");
}

TEST(another_gpu_and_exit_status_are_only_mentioned)
{
    made_run run = begin_run("scale", .values = WT_VALUES_ALL, .ending = {WT_ENDED_EXIT, 3});
    trace_host(run.t, WT_HOST_CONTEXT_CREATE, .gpu = {.major = 8, .sm_count = 108}, .data = "A100");
    const char *out = diff(0, plain_run(), finish(&run));
    assert_contains(out, "in the good run, A100 (sm_80, 108 SMs");
    assert_contains(out, "exit status: 0 in the good run, 3 in the bad");
}

static const char *stopped_after_loading(uint64_t threads)
{
    made_run run = begin_scale();
    trace_launch(run.t, run.kernel, .grid = {BLOCKS}, .block = {BLOCK}, ARGUMENTS(run.out, run.in, 200),
                 .unfinished = true);
    load_inputs(&run, threads);
    return trace_end(run.t);
}

TEST(a_launch_that_stops_parts_only_from_one_that_ends)
{
    assert_contains(diff(1, plain_run(), stopped_after_loading(THREADS)),
                    "all 256 threads stop early in the bad run");
    assert_contains(diff(0, stopped_after_loading(64), stopped_after_loading(THREADS)), "did not finish");
}

TEST(never_calls_runs_equal_without_comparing_them)
{
    const char *empty = trace_end(trace_begin());
    assert_contains(diff(2, empty, empty), "nothing to compare");
    made_run cut = begin_run("scale", .values = WT_VALUES_ALL, .cut_off = true);
    assert_contains(diff(2, plain_run(), finish(&cut)), "incomplete");
    assert_contains(diff(2, plain_run(), scratch_path("absent.wtrace")), "absent.wtrace");
    assert_contains(diff(2, empty), "two traces");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allocation_addresses_and_chunks_make_no_difference),
        cmocka_unit_test(a_stored_value_parts_with_its_threads_explained),
        cmocka_unit_test(the_earliest_difference_comes_first),
        cmocka_unit_test(an_address_and_a_path_part),
        cmocka_unit_test(tolerances_accept_rounding),
        cmocka_unit_test(pointers_in_memory_are_compared_by_what_they_point_to),
        cmocka_unit_test(tensors_may_lie_anywhere_in_a_pool),
        cmocka_unit_test(says_when_values_are_missing_but_still_sees_a_nan),
        cmocka_unit_test(launches_pair_by_kernel_and_occurrence),
        cmocka_unit_test(other_shapes_are_compared_by_their_results),
        cmocka_unit_test(another_gpu_and_exit_status_are_only_mentioned),
        cmocka_unit_test(a_launch_that_stops_parts_only_from_one_that_ends),
        cmocka_unit_test(never_calls_runs_equal_without_comparing_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

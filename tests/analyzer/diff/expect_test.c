#include <jansson.h>
#include <math.h>
#include <stdio.h>

#include "tests/support/builder.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

enum { COUNT = 128, NPY_HEADER_BYTES = 128, NPY_PREFIX_BYTES = 10 };
#define FLOATS "{'descr': '<f4', 'fortran_order': False, 'shape': (8, 16), }"

typedef struct {
    trace_builder *t;
    uint32_t kernel;
    uint64_t out;
    wt_site store;
    float values[COUNT];
} made_run;

static void fill(float values[COUNT])
{
    for (int i = 0; i < COUNT; i++)
        values[i] = (float)i + 0.5F;
}

static made_run begin(wt_values_mode values, uint64_t buffer_bytes)
{
    made_run run = {trace_begin(.values = values, .strands = 2), 0, 0, {0}, {0}};
    run.out = trace_allocate(run.t, buffer_bytes);
    run.kernel = trace_function(run.t, "fill(int, float*)", PARAMETERS(4, 8));
    run.store = trace_site(run.t, run.kernel, .kind = WT_STORE, .space = WT_GLOBAL, .line = 7);
    fill(run.values);
    trace_launch(run.t, run.kernel, .grid = {4}, ARGUMENTS(100, run.out));
    return run;
}

static made_run begin_exact(void)
{
    return begin(WT_VALUES_ALL, COUNT * sizeof(float));
}

static const char *finish(made_run *run, uint64_t threads)
{
    trace_grid_values(run->t, run->store, run->out, threads, run->values);
    return trace_end(run->t);
}

/* "arg1=PATH" of a file with the right values, or its first bytes; raw without a header. */
static const char *reference(const char *header, size_t data_bytes)
{
    static int files;
    char bytes[NPY_HEADER_BYTES + COUNT * sizeof(float)] = "\x93NUMPY\1\0\x76";
    snprintf(bytes + NPY_PREFIX_BYTES, sizeof bytes - NPY_PREFIX_BYTES, "%-117s\n", header ? header : "");
    float values[COUNT];
    fill(values);
    size_t start = header ? NPY_HEADER_BYTES : 0;
    memcpy(bytes + start, values, sizeof values);
    return format_text("arg1=%s", scratch_file(format_text("a=b%d", files++), bytes, start + data_bytes));
}

static const char *npy(void)
{
    return reference(FLOATS, COUNT * sizeof(float));
}

#define expect(status, path, ...) checked(run_warptrace("diff", path, "--expect", __VA_ARGS__), status)
static const char *checked(run_result result, int status)
{
    assert_status(result, status);
    return status == 2 ? result.err : result.out;
}

TEST(accepts_the_right_values_from_npy_or_raw)
{
    made_run run = begin_exact();
    const char *path = finish(&run, COUNT);
    assert_string_equal(expect(0, path, npy()),
                        "128 of 128 elements of arg1 are right after launch 0, fill<<<4, 32>>>\n");
    expect(0, path, reference(NULL, sizeof run.values), "--type", "f32");
    expect(0, path,
           reference("{\"shape\":(128,),\"fortran_order\":True,\"descr\":\"|V4\"}", sizeof run.values),
           "--type", "f32");
}

TEST(names_and_explains_wrong_threads_and_lists_unwritten_elements)
{
    made_run run = begin_exact();
    for (int i = 100; i < COUNT; i++)
        run.values[i] = -0.25F;
    const char *out = expect(1, finish(&run, COUNT), npy());
    assert_contains(out, "wrong: 28 of 128 threads store 28 wrong elements\n  --> kernel.cu:7");
    assert_contains(out, "exactly those with  gid >= arg0");
    assert_contains(out, "samples  [6,4] is -0.25, not 100.5    block 3, thread 4\n");

    run = begin_exact();
    run.values[2] = NAN;
    const char *path = finish(&run, 100);
    out = expect(1, path, npy());
    assert_contains(out, "29 of 128 elements of arg1 differ");
    assert_contains(out, "stores 28 elements\n  elements [6,4] to [7,15]\n");

    json_t *document = json_loads(expect(1, path, npy(), "--format", "json"), 0, NULL);
    int right, line, element, first, last;
    const char *got;
    assert_int_equal(json_unpack(document, "{si s[{si s[{si ss}!]}!] s[[ii]!]}", "right", &right,
                                 "wrong_stores", "line", &line, "samples", "element", &element, "got", &got,
                                 "unwritten_ranges", &first, &last),
                     0);
    assert_string_equal(format_text("%d %d %d %s %d %d", right, line, element, got, first, last),
                        "99 7 2 nan 100 127");
    json_decref(document);
}

TEST(only_the_last_store_of_the_last_launch_counts)
{
    made_run run = begin_exact();
    const float zeros[COUNT] = {0};
    trace_grid_values(run.t, run.store, run.out, COUNT, zeros);
    trace_launch(run.t, run.kernel, .grid = {4}, ARGUMENTS(100, run.out));
    wt_site clear = trace_site(run.t, run.kernel, .kind = WT_STORE, .space = WT_GLOBAL, .line = 5);
    wt_site wide =
        trace_site(run.t, run.kernel, .kind = WT_STORE, .space = WT_GLOBAL, .size_bytes = 16, .line = 9);
    trace_grid_values(run.t, clear, run.out, COUNT, zeros);
    trace_grid_values(run.t, run.store, run.out, COUNT, run.values);
    trace_event(run.t, wide, .block = 1, .mask = 1, .address = run.out + 128,
                .values = (float[]){32.5F, 0, 0, 35.5F});
    const char *path = trace_end(run.t), *out = expect(1, path, npy());
    assert_contains(out, "1 of 128 threads stores 2 wrong elements\n  --> kernel.cu:9");
    assert_null(strstr(out, "kernel.cu:5"));
    assert_contains(expect(1, path, npy(), "--launch", "0"), "all 128 threads store 128 wrong elements");
}

TEST(tolerances_accept_rounding)
{
    made_run run = begin_exact();
    run.values[99] = 99.51F;
    const char *path = finish(&run, COUNT);
    assert_contains(expect(1, path, npy()), "--rtol");
    expect(0, path, npy(), "--rtol", "1e-3");
    expect(0, path, npy(), "--atol", "0.1");
}

TEST(does_not_judge_what_the_trace_cannot_show)
{
    made_run run = begin_exact();
    wt_site add = trace_site(run.t, run.kernel, .kind = WT_ATOMIC, .space = WT_GLOBAL, .line = 8);
    trace_event(run.t, add, .mask = 0x7, .address = run.out);
    trace_event(run.t, run.store, .block = 3, .mask = 1, .address = run.out + 40, .values = &(float){1});
    const char *out = expect(0, finish(&run, COUNT), npy());
    assert_contains(out, "124 of 128");
    assert_contains(out, "3 elements not judged: the trace lacks the values of atomics");
    assert_contains(out, "1 element not judged: blocks stored both");

    run = begin_exact();
    trace_grid_access(run.t, trace_site(run.t, run.kernel, .kind = WT_ATOMIC, .space = WT_GLOBAL), run.out,
                      COUNT);
    assert_contains(expect(2, trace_end(run.t), npy()), "could be judged");

    run = begin(WT_VALUES_SUSPECT, sizeof run.values);
    assert_contains(expect(2, trace_end(run.t), npy()), "--values all");
}

TEST(refuses_a_reference_of_another_size_or_type)
{
    made_run run = begin(WT_VALUES_ALL, 1024);
    const char *larger = finish(&run, COUNT);
    assert_contains(expect(2, larger, npy()),
                    "128 elements of f32 (512 bytes), but arg1 of launch 0 (fill) points to 1,024 bytes");
    expect(0, larger, npy(), "--prefix");

    run = begin(WT_VALUES_ALL, 256);
    assert_contains(expect(2, finish(&run, 64), npy(), "--prefix"),
                    "(512 bytes), but arg1 of launch 0 (fill) points to 256 bytes");

    run = begin_exact();
    assert_contains(expect(2, finish(&run, COUNT), reference(NULL, 512), "--type", "f64"),
                    "64 elements of f64 (512 bytes), but arg1 of launch 0 (fill) is a float* to 512 bytes");
}

TEST(refuses_bad_files_and_arguments)
{
    made_run run = begin_exact();
    const char *path = finish(&run, COUNT);
    const char *cases[][2] = {
        {reference(NULL, 512), "--type f32"},
        {reference(NULL, 0), "empty"},
        {reference(FLOATS, 500), "promises 128 elements of f32, but only 500 bytes follow"},
        {reference("{'descr': '>f4', 'shape': (128,)}", 512), "big-endian"},
        {reference("{'descr': '<c8', 'shape': (64,)}", 512), "c8"},
        {reference("{'descr': [('a', '<f4')], 'shape': (128,)}", 512), "not plain numbers"},
        {reference("{'descr': '<f4', 'fortran_order': True, 'shape': (8, 16)}", 512), "Fortran"},
        {reference("{'descr': '<f4', 'shape': (99999999999, 99999999999)}", 512), "impossibly large"},
        {reference("{'descr': '<f4', 'shape': (8, 16", 512), "not a list of numbers"},
        {reference("{'descr': '<f4', 'shape': (0, 16)}", 0), "no elements"},
        {reference("{'descr': '<f4'}", 512), "no shape"},
        {format_text("arg1=%s", scratch_file("short", "\x93NUMPY\1\0\xff\xff{}", 12)), "cut off"},
        {format_text("arg1=%s", scratch_path("absent")), "No such file"},
        {format_text("arg1=%s", scratch_path(".")), "not a regular file"},
        {format_text("arg0%s", strchr(npy(), '=')), "not a pointer"},
        {format_text("out%s", strchr(npy(), '=')), "'out' is not an argument"},
        {"arg1", "as in arg1=reference.npy"},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++)
        assert_contains(expect(2, path, cases[i][0]), cases[i][1]);
    assert_contains(expect(2, path, reference(NULL, 510), "--type", "f32"), "510 bytes are no whole number");
    assert_contains(expect(2, path, npy(), "--type", "f16"), "have 4 bytes, but those of --type f16 have 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accepts_the_right_values_from_npy_or_raw),
        cmocka_unit_test(names_and_explains_wrong_threads_and_lists_unwritten_elements),
        cmocka_unit_test(only_the_last_store_of_the_last_launch_counts),
        cmocka_unit_test(tolerances_accept_rounding),
        cmocka_unit_test(does_not_judge_what_the_trace_cannot_show),
        cmocka_unit_test(refuses_a_reference_of_another_size_or_type),
        cmocka_unit_test(refuses_bad_files_and_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

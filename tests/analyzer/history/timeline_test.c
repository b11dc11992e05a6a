#include "tests/support/builder.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

/* Two launches of (2,2) blocks of (16,4) threads. Only block 3 does anything, and only in the first. */
static const char *two_launches(void)
{
    trace_builder *t = trace_begin(.values = WT_VALUES_ALL);
    trace_source(t, TRACE_SOURCE, "v = in[i];\n__syncthreads();\nwhile (!*flag);\n", false);
    uint64_t in = trace_allocate(t, 4096);
    uint32_t kernel = trace_function(t, "wait(int2 const*)", PARAMETERS(8));
    wt_site load = trace_site(t, kernel, .kind = WT_LOAD, .space = WT_GLOBAL, .size_bytes = 16, .line = 1,
                              .type = WT_TYPE_INTEGER, .sass = "LDG.E.128 R4, [R2.64]");
    wt_site barrier = trace_site(t, kernel, .kind = WT_BARRIER, .line = 2, .sass = "BAR.SYNC 0x0");
    wt_site poll = trace_site(t, kernel, .kind = WT_LOAD, .space = WT_GLOBAL, .line = 3,
                              .sass = "LDG.E.STRONG.GPU R0, [R2.64]");
    trace_launch(t, kernel, .grid = {2, 2}, .block = {16, 4}, ARGUMENTS(in));
    trace_event(t, load, .block = 3, .warp = 1, .mask = 0x6, .address = in,
                .values = (int32_t[]){1, 2, 3, 4, 5, -6, 7, 8});
    trace_block_event(t, barrier, 3);
    trace_event(t, poll, .block = 3, .warp = 1, .address = in + 1024, .uniform = true, .repeat = 1500);
    trace_launch(t, kernel, .grid = {2, 2}, .block = {16, 4}, ARGUMENTS(in));
    return trace_end(t);
}

TEST(shows_a_threads_steps_with_source_and_sass)
{
    run_result result = run_warptrace("history", two_launches(), "--thread", "3/34", "--launch", "0");
    assert_status(result, 0);
    assert_contains(result.out,
                    "launch 0, wait<<<(2,2), (16,4)>>>: block (1,1), thread (2,2)\n  enter on SM ");
    assert_contains(
        result.out,
        "  load arg0+32 = {5, -6, 7, 8}          kernel.cu:1    v = in[i];    LDG.E.128 R4, [R2.64]\n"
        "  barrier 0                             kernel.cu:2    __syncthreads();    BAR.SYNC 0x0\n"
        "  load arg0+1024, 4 bytes, 1,500 times  kernel.cu:3    while (!*flag);    LDG.E.STRONG.GPU R0, "
        "[R2.64]\n"
        "  exit ");
    assert_null(strstr(result.out, "launch 1"));
}

TEST(a_thread_goes_by_numbers_coordinates_or_gid)
{
    const char *path = two_launches(), *expected = run_warptrace("history", path, "--thread", "3/34").out;
    assert_contains(expected, "launch 1");
    const char *forms[] = {"1,1/2,2", "(1,1,0) / (2,2,0)", "226"};
    for (size_t i = 0; i < WT_COUNT(forms); i++)
        assert_string_equal(run_warptrace("history", path, "--thread", forms[i]).out, expected);
    assert_string_equal(run_warptrace("history", path, "--block", "3", "--thread", "34").out, expected);
}

TEST(an_address_narrows_the_timeline)
{
    const char *out = run_warptrace("history", two_launches(), "arg0+1024", "--thread", "226").out;
    assert_contains(out, "1,500 times");
    assert_null(strstr(out, "barrier"));
}

TEST(refuses_a_thread_that_does_not_exist)
{
    const char *path = two_launches();
    const char *cases[][2] = {{"4/0", "no such thread"}, {"0/16,0", "(16,4,1) threads"},
                              {"256", "no such thread"}, {"1,2", "neither"},
                              {"1,1,1,1/0", "three"},    {"a/b", "'a'"},
                              {"1/", "--thread"}};
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        run_result result = run_warptrace("history", path, "--thread", cases[i][0]);
        assert_status(result, 2);
        assert_contains(result.err, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shows_a_threads_steps_with_source_and_sass),
        cmocka_unit_test(a_thread_goes_by_numbers_coordinates_or_gid),
        cmocka_unit_test(an_address_narrows_the_timeline),
        cmocka_unit_test(refuses_a_thread_that_does_not_exist),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

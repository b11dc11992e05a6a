/* A lane that a sparse event leaves out has no value, wherever values are shown or used. */
#include "tests/support/builder.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

/* Pairs of f16. The NaN is not the one that arithmetic makes. */
enum { INFINITE = 0x3c007c00, NOT_A_NUMBER = 0x3c007d01, SMALL = 0x3c003c00 };

typedef struct {
    uint32_t values[4];
    bool is_whole, is_uniform;
    bool is_stored_again; /* by another block and instruction */
} scene;

/* Four threads store the values. */
#define STORES(...) stores((scene){.values = __VA_ARGS__})
static const char *stores(scene it)
{
    trace_builder *t = trace_begin(.values = WT_VALUES_SUSPECT);
    uint64_t out = trace_allocate(t, sizeof it.values, .address = 0x10000);
    uint32_t kernel = trace_function(t, "fill(void*)", PARAMETERS(8));
    wt_site sites[2];
    for (uint32_t i = 0; i < WT_COUNT(sites); i++)
        sites[i] =
            trace_site(t, kernel, .kind = WT_STORE, .space = WT_GLOBAL, .type = WT_TYPE_F16, .line = 7 + i);
    trace_launch(t, kernel, .grid = {1 + it.is_stored_again}, .block = {4}, ARGUMENTS(out));
    for (uint64_t block = 0; block <= it.is_stored_again; block++)
        trace_event(t, sites[block], .block = block, .address = out, .uniform = it.is_uniform,
                    .values = it.values, .is_sparse = !it.is_whole);
    return trace_end(t);
}

static const char *output(run_result result, int status)
{
    assert_status(result, status);
    return result.out;
}

static unsigned count_of(const char *text, const char *part)
{
    unsigned count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

TEST(dump_marks_the_lanes_that_were_left_out)
{
    assert_contains(output(run_warptrace("dump", STORES({0, INFINITE})), 0), " - 3c007c00 - -\n");
    assert_contains(output(run_warptrace("dump", STORES({0, INFINITE}, .is_whole = true)), 0),
                    " 00000000 3c007c00 00000000 00000000\n");
}

TEST(rows_have_values_for_kept_lanes_only)
{
    const char *trace = STORES({0, INFINITE});
    const char *rows = output(run_warptrace("export", trace, "--format", "csv"), 0);
    assert_int_equal(count_of(rows, "\"x"), 1);
    assert_contains(rows, "\"x007c003c\"");
    rows = output(run_warptrace("query", trace, "store", "--events", "--format", "json"), 0);
    assert_int_equal(count_of(rows, "\"value\":"), 4);
    assert_int_equal(count_of(rows, "\"value\":null") + count_of(rows, "\"value\": null"), 3);
}

TEST(history_says_that_a_value_is_missing)
{
    const char *trace = STORES({0, INFINITE});
    assert_contains(output(run_warptrace("history", trace, "--thread", "0"), 0), "--values all");
    assert_null(strstr(output(run_warptrace("history", trace, "--thread", "1"), 0), "--values all"));
}

TEST(nans_and_infinities_are_found_as_in_a_whole_event)
{
    const char *traces[] = {STORES({0, INFINITE, 0, NOT_A_NUMBER}),
                            STORES({SMALL, INFINITE, SMALL, NOT_A_NUMBER}, .is_whole = true)};
    const char *const predicates[] = {
        "inf && tid == 1", "nan && tid == 3", "isinf(f16)", "isnan(f16)", "nan", "inf"};
    for (size_t i = 0; i < WT_COUNT(traces); i++)
        for (size_t j = 0; j < WT_COUNT(predicates); j++)
            assert_string_equal(run_warptrace("query", traces[i], predicates[j], "--count").out, "1\n");
}

TEST(diff_knows_only_that_a_lane_which_was_left_out_is_finite)
{
    const char *sparse = STORES({0, INFINITE});
    output(run_warptrace("diff", sparse, STORES({SMALL, INFINITE, SMALL, SMALL}, .is_whole = true)), 0);
    assert_contains(output(run_warptrace("diff", sparse, STORES({0, INFINITE, 0, NOT_A_NUMBER})), 1),
                    "1 of 4 threads stores another value");
}

TEST(lanes_that_were_left_out_excuse_no_race)
{
    output(run_warptrace("report", STORES({0, INFINITE}, .is_stored_again = true, .is_whole = true)), 0);
    assert_contains(output(run_warptrace("report", STORES({0, INFINITE}, .is_stored_again = true)), 1),
                    "race");
}

TEST(a_kept_lane_differs_from_one_that_was_left_out)
{
    assert_contains(output(run_warptrace("report", STORES({0, INFINITE}, .is_uniform = true)), 1), "race");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dump_marks_the_lanes_that_were_left_out),
        cmocka_unit_test(rows_have_values_for_kept_lanes_only),
        cmocka_unit_test(history_says_that_a_value_is_missing),
        cmocka_unit_test(nans_and_infinities_are_found_as_in_a_whole_event),
        cmocka_unit_test(diff_knows_only_that_a_lane_which_was_left_out_is_finite),
        cmocka_unit_test(lanes_that_were_left_out_excuse_no_race),
        cmocka_unit_test(a_kept_lane_differs_from_one_that_was_left_out),
    };
    return cmocka_run_group_tests_name("cli.sparse", tests, NULL, NULL);
}

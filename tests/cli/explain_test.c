#include <jansson.h>

#include "tests/cli/sample_trace.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

TEST(explains_each_launch_up_to_a_limit)
{
    run_result result = run_warptrace("explain", SAMPLE_TRACE(), "finding(1)", "--limit", "1");
    assert_status(result, 0);
    assert_string_equal(result.out,
                        "launch 0, scale_rows<<<10, 128>>>: 80 of 1,280 threads\n"
                        "  exactly those with  gid >= arg2    (arg2 = 1200)\n"
                        "    block 9, threads 48-127\n"
                        "\n"
                        "threads match in 1 more launch; choose with --launch, or raise --limit\n");
    assert_contains(run_warptrace("explain", SAMPLE_TRACE(), "barrier").out, "that is every thread");
    assert_string_equal(run_warptrace("explain", SAMPLE_TRACE(), "shared").out, "no thread matches\n");
}

TEST(never_calls_a_near_miss_exact)
{
    const char *trace = SAMPLE_TRACE(), *chosen = "gid < 700 && gid * gid % 53 != 1";
    run_result text = run_warptrace("explain", trace, chosen, "--launch", "0");
    assert_contains(text.out, "no exact condition; the closest is  gid < 700\n  it misses 0 of the 673 "
                              "threads, and adds 27 others\n");
    assert_contains(text.out, "--values all");

    json_t *answer = json_loads(run_warptrace("explain", trace, chosen, "--format", "json").out, 0, NULL);
    assert_non_null(answer);
    json_t *launches = json_object_get(answer, "launches"), *first = json_array_get(launches, 0);
    assert_int_equal(json_array_size(launches), 3);
    assert_string_equal(json_string_value(json_object_get(first, "predicate")), "gid < 700");
    assert_true(json_is_false(json_object_get(first, "predicate_exact")));
    assert_int_equal(json_integer_value(json_object_get(first, "predicate_adds")), 27);
    json_decref(answer);
}

TEST(a_finding_carries_its_explanation)
{
    json_t *report = json_loads(run_warptrace("report", SAMPLE_TRACE(), "--format", "json").out, 0, NULL);
    assert_non_null(report);
    json_t *finding = json_array_get(json_object_get(report, "findings"), 0);
    assert_string_equal(json_string_value(json_object_get(finding, "predicate")), "gid >= arg2");
    assert_true(json_is_true(json_object_get(finding, "predicate_exact")));
    json_decref(report);
}

TEST(refuses_before_it_prints)
{
    run_result result = run_warptrace("explain", SAMPLE_TRACE(), "f32 < 0", "--format", "json");
    assert_status(result, 2);
    assert_string_equal(result.out, "");
    assert_contains(result.err, "--values all");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(explains_each_launch_up_to_a_limit),
        cmocka_unit_test(never_calls_a_near_miss_exact),
        cmocka_unit_test(a_finding_carries_its_explanation),
        cmocka_unit_test(refuses_before_it_prints),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* One report on the traces of a job's processes. */
#include "tests/report/scene.h"

#define of_rank(number, ...) scene(.trace = {.has_rank = true, .rank = (number)}, __VA_ARGS__)

TEST(a_finding_names_the_ranks_that_have_it)
{
    const char *traces[] = {of_rank(10, .faults = STORE), of_rank(2, .faults = STORE | SHIFT),
                            of_rank(0, .faults = STORE),  of_rank(3, .faults = 0),
                            of_rank(1, .faults = STORE),  of_rank(1, .faults = STORE),
                            scene(.faults = STORE)};
#define JOB traces[0], traces[1], traces[2], traces[3], traces[4], traces[5], traces[6]
    const char *text = run_warptrace("report", JOB).out;
    assert_contains(text, format_text("  ranks    0-2, 10\n  trace    %s, and 5 more\n", traces[2]));
    assert_contains(text, format_text("  ranks    2\n  trace    %s\n", traces[1]));
    run_result result = run_warptrace("report", JOB, "--format=json");
    assert_string_equal(json_at(result, "findings.0.ranks"), "[0,1,2,10]");
    assert_string_equal(json_at(result, "findings.1.traces"), format_text("[\"%s\"]", traces[1]));
    assert_string_equal(json_at(result, "findings.2"), "absent");
    assert_string_equal(json_at(result, "traces.0.rank"), "10");
    assert_string_equal(json_at(result, "traces.6.rank"), "null");
}

TEST(lines_without_text_are_not_mixed_up_between_ranks)
{
    run_result result =
        run_warptrace("report", "--format=json", of_rank(0, .faults = STORE, .without_sources = true),
                      of_rank(1, .faults = LOAD, .without_sources = true));
    assert_string_equal(json_at(result, "findings.0.ranks"), "[0]");
    assert_string_equal(json_at(result, "findings.1.ranks"), "[1]");
    assert_string_equal(json_at(result, "findings.1.line"), "3");
    assert_string_not_equal(json_at(result, "findings.0.fingerprint"),
                            json_at(result, "findings.1.fingerprint"));
}

TEST(the_failed_process_is_named_by_its_rank)
{
    const char *failed = scene(.trace = {.has_rank = true, .rank = 1, .ending = {WT_ENDED_EXIT, 4}});
    run_result result = run_warptrace("report", of_rank(0, .faults = 0), failed);
    assert_status(result, 3);
    assert_contains(result.out, format_text("The program of rank 1 (%s) exited with status 4.", failed));
}

TEST(what_many_ranks_could_not_check_is_said_once)
{
    const char *first = of_rank(0, .shift_flags = WT_LAUNCH_UNRECORDED),
               *second = of_rank(1, .shift_flags = WT_LAUNCH_UNRECORDED);
    const char *text = run_warptrace("report", first, second).out;
    assert_contains(text, "not checked: launch 1 (shift)");
    assert_null(strstr(strstr(text, "launch 1 (shift)") + 1, "launch 1 (shift)"));
    assert_contains(run_warptrace("report", first, second, of_rank(2, .faults = 0)).out,
                    format_text("not checked: rank 0 (%s), and 1 more: launch 1 (shift)", first));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_finding_names_the_ranks_that_have_it),
        cmocka_unit_test(lines_without_text_are_not_mixed_up_between_ranks),
        cmocka_unit_test(the_failed_process_is_named_by_its_rank),
        cmocka_unit_test(what_many_ranks_could_not_check_is_said_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

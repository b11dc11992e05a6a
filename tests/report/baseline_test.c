#include "tests/report/scene.h"

#define against(baseline, ...) run_warptrace("report", "--baseline", baseline, __VA_ARGS__)
#define json_against(baseline, ...) against(baseline, "--format=json", __VA_ARGS__)

static const char *saved(const char *text)
{
    static unsigned count;
    return scratch_file(format_text("saved-%u", count++), text, strlen(text));
}

#define baseline_of(...) saved(run_warptrace("report", "--format=json", __VA_ARGS__).out)

static void assert_all_known(const char *baseline, const char *trace)
{
    run_result result = json_against(baseline, trace);
    assert_status(result, 0);
    assert_string_equal(json_at(result, "findings.0.baseline"), "\"known\"");
    assert_string_equal(json_at(result, "baseline.fixed"), "[]");
    assert_string_equal(json_at(result, "baseline.not_rechecked"), "[]");
}

TEST(a_fingerprint_survives_moved_lines_another_checkout_and_more_launches)
{
    const char *other = scene(.faults = STORE, .moved = 7, .file = "/ci/job-9/kernel.cu", .repeats = 3);
    /* Baselines and GitHub's alerts hold it, so it must never change. */
    assert_string_equal(json_at(run_warptrace("report", "--format=json", other), "findings.0.fingerprint"),
                        "\"cfd95e02803d427b\"");
    assert_all_known(baseline_of(scene(.faults = STORE)), other);
}

TEST(a_finding_stays_known_with_a_comment_other_parameters_or_no_sources)
{
    const char *baseline = baseline_of(scene(.faults = STORE | LOAD));
    assert_all_known(baseline,
                     scene(.faults = STORE | LOAD, .moved = 1, .comment = " /* known */ // see notes"));
    assert_all_known(baseline, scene(.faults = STORE | LOAD, .scale = "scale(float*, unsigned int)"));
    assert_all_known(baseline, scene(.faults = STORE | LOAD, .without_sources = true));
}

TEST(a_python_comment_is_one_too)
{
    assert_all_known(baseline_of(scene(.faults = STORE, .file = "/src/a.py")),
                     scene(.faults = STORE, .file = "/src/a.py", .comment = " # known"));
    assert_status(against(baseline_of(scene(.faults = STORE, .file = "/src/a.py")),
                          scene(.faults = STORE, .file = "/src/a.py", .comment = " // 2")),
                  1);
}

TEST(without_lines_template_arguments_tell_kernels_apart)
{
    const char *log = "void each<Log>(float*, int)", *root = "void each<Root>(float*, int)";
    const char *baseline = baseline_of(scene(.faults = STORE, .without_lines = true, .scale = log));
    assert_all_known(baseline, scene(.faults = STORE | ECHO, .without_lines = true, .scale = log));
    assert_status(against(baseline, scene(.faults = STORE, .without_lines = true, .scale = root)), 1);
}

TEST(only_new_findings_fail_and_the_fixed_are_listed)
{
    const char *baseline = baseline_of(scene(.faults = STORE | SHIFT));
    run_result result = against(baseline, scene(.faults = LOAD | SHIFT));
    assert_status(result, 1);
    assert_contains(result.out, "  --> kernel.cu:3 ");
    assert_contains(
        result.out,
        "known: error[oob-global]: 24 of 1,024 threads write past the end of `arg0`, at kernel.cu:5");
    assert_contains(
        result.out,
        "fixed: error[oob-global]: 24 of 1,024 threads write past the end of `arg0`, at kernel.cu:2\n");
    assert_contains(result.out, "1 new error in 2 launches. Of the baseline, 1 known and 1 fixed.\n");
    assert_status(against(baseline, scene(.faults = SHIFT)), 0);
    assert_status(against(baseline, scene(.faults = STORE, .scale = "other(float*, int)")), 1);
}

TEST(a_fault_that_takes_the_line_number_of_a_fixed_one_is_new)
{
    assert_status(against(baseline_of(scene(.faults = STORE, .moved = 1)), scene(.faults = LOAD)), 1);
}

TEST(a_new_finding_cannot_hide_under_a_known_cause)
{
    const char *both = scene(.faults = STORE | ECHO);
    assert_string_equal(json_at(run_warptrace("report", "--format=json", both), "findings.1.cause"), "1");
    assert_status(against(baseline_of(both), both), 0);
    run_result result = against(baseline_of(scene(.faults = STORE)), both);
    assert_status(result, 1);
    assert_contains(result.out, "  --> kernel.cu:4 ");
}

TEST(a_finding_that_has_become_graver_is_new)
{
    const char *trace = scene(.faults = STORE);
    const char *fingerprint =
        json_at(run_warptrace("report", "--format=json", trace), "findings.0.fingerprint");
    const char *milder = format_text("{\"schema\": 1, \"findings\": [{\"kind\": \"oob-global\", "
                                     "\"severity\": \"warning\", \"fingerprint\": %s}]}",
                                     fingerprint);
    assert_status(against(saved(milder), trace), 1);
}

TEST(a_report_made_with_a_baseline_can_be_the_next_one)
{
    const char *trace = scene(.faults = STORE | SHIFT);
    assert_all_known(baseline_of(trace, "--baseline", baseline_of(scene(.faults = STORE))), trace);
}

static void assert_in_doubt(run_result result, const char *reason)
{
    assert_string_equal(json_at(result, "baseline.fixed"), "[]");
    assert_contains(json_at(result, "baseline.not_rechecked.0.reason"), reason);
}

TEST(what_was_not_looked_for_is_not_fixed)
{
    const char *faulty = scene(.faults = SHIFT), *clean = scene(.faults = 0), *baseline = baseline_of(faulty);
    assert_string_equal(json_at(json_against(baseline, clean), "baseline.fixed.0.line"), "5");
    assert_in_doubt(json_against(baseline, scene(.without_shift = true)), "kernel did not run");
    assert_in_doubt(json_against(baseline, scene(.shift_flags = WT_LAUNCH_UNRECORDED)),
                    "not checked in full");
    assert_in_doubt(json_against(baseline, faulty, "--checks", "race-*"), "check did not run");
    assert_in_doubt(json_against(baseline, clean, "--kernel", "scale"), "not selected");
    assert_in_doubt(json_against(baseline, scene(.trace.cut_off = true)), "incomplete");
    assert_in_doubt(json_against(baseline, faulty, "--rules", saved("ignore oob-* in shift")), "`ignore`");
    assert_contains(against(baseline, scene(.without_shift = true)).out, "not rechecked: error[oob-global]");
}

TEST(a_broken_rule_is_fixed_only_if_that_rule_ran)
{
    const char *clean = scene(.faults = 0);
    const char *baseline = baseline_of(clean, "--rules", saved("never late in shift: store && gid > 900"));
    assert_in_doubt(json_against(baseline, clean), "check did not run");
    run_result renamed =
        json_against(baseline, clean, "--rules", saved("never other in shift: store && gid > 900"));
    assert_status(renamed, 1);
    assert_in_doubt(renamed, "check did not run");
    assert_string_equal(
        json_at(json_against(baseline, clean, "--rules", saved("never late in shift: store && gid > 2000")),
                "baseline.fixed.0.kind"),
        "\"rule\"");
}

TEST(a_leak_is_fixed_only_if_its_code_ran_to_the_end)
{
    const char *baseline = baseline_of(scene(.leaks = true));
    assert_string_equal(json_at(json_against(baseline, scene(.leaks = false)), "baseline.fixed.0.kind"),
                        "\"leak\"");
    assert_in_doubt(json_against(baseline, scene(.file = "/src/other.cu")), "code did not run");
    assert_in_doubt(json_against(baseline, scene(.trace.ending = {WT_ENDED_EXIT, 1})), "program failed");
}

TEST(known_findings_excuse_no_other_trouble)
{
    const char *baseline = baseline_of(scene(.faults = STORE));
    assert_status(against(baseline, scene(.faults = STORE, .trace.cut_off = true)), 2);
    assert_status(against(baseline, scene(.faults = STORE, .trace.ending = {WT_ENDED_EXIT, 1})), 3);
}

TEST(a_baseline_saved_on_windows_reads_the_same)
{
    const char *trace = scene(.faults = STORE), *text = "\xef\xbb\xbf\r\n";
    for (const char *line = run_warptrace("report", "--format=json", trace).out; *line;
         line = strchr(line, '\n') + 1)
        text = format_text("%s%.*s \r\n", text, (int)strcspn(line, "\n"), line);
    assert_all_known(saved(text), trace);
}

TEST(a_broken_baseline_is_trouble_with_its_place)
{
    const char *troubles[][2] = {
        {saved(""), ":1:0: "},
        {saved("{\"schema\": 1,\n \"findings\": [\n<<<<<<< HEAD\n"), ":3:1: "},
        {saved("{\"schema\": 1, \"findings\": [], \"findings\": []}"), "duplicate"},
        {saved("[]"), "no `schema`"},
        {saved("{\"schema\": 1, \"launches\": 3}"), "no list of `findings`"},
        {saved("{\"schema\": 2, \"findings\": []}"), "`schema` is 2"},
        {saved("{\"schema\": 1, \"findings\": [{\"fingerprint\": \"12\"}]}"),
         "findings[0] needs a `fingerprint`"},
        {saved(
             "{\"schema\": 1, \"findings\": [{\"fingerprint\": \"0123456789abcdef\", \"kind\": \"hang\"}]}"),
         "findings[0] needs a `severity`"},
        {scene(.faults = 0), "binary or UTF-16"},
        {scratch_path("absent.json"), "No such file"},
        {scratch_path(""), "Is a directory"},
        {"/dev/zero", "the limit is 64.0 MiB"},
    };
    const char *clean = scene(.faults = 0);
    for (size_t i = 0; i < WT_COUNT(troubles); i++) {
        run_result result = against(troubles[i][0], clean);
        assert_status(result, 2);
        assert_contains(result.err, troubles[i][0]);
        assert_contains(result.err, troubles[i][1]);
    }
}

TEST(each_ignore_says_how_much_it_hides)
{
    const char *trace = scene(.faults = STORE | LOAD | SHIFT, .repeats = 1);
    const char *rules = saved("ignore oob-global in shift\nignore oob-global: launch == 1\nignore hang\n");
    const char *text = run_warptrace("report", trace, "--rules", rules).out;
    assert_contains(text, ":1) hides 1 finding\n");
    assert_contains(text, ":2) hides part of 2 findings\n");
    assert_contains(text, ":3) hides nothing\n");
    run_result result = run_warptrace("report", trace, scene(.faults = 0), "--rules", rules, "--format=json");
    assert_contains(json_at(result, "ignores.0"), "\"line\":1,\"hidden\":1,\"partly_hidden\":0");
    assert_contains(json_at(result, "ignores.2"), "\"line\":3,\"hidden\":0,\"partly_hidden\":0");
    assert_contains(json_at(result, "not_checked"), "hides 1 finding");
    assert_contains(run_warptrace("report", trace, "--rules", rules, "--checks", "oob-*").out,
                    ":3) hides nothing: --checks leaves out its kinds\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fingerprint_survives_moved_lines_another_checkout_and_more_launches),
        cmocka_unit_test(a_finding_stays_known_with_a_comment_other_parameters_or_no_sources),
        cmocka_unit_test(a_python_comment_is_one_too),
        cmocka_unit_test(without_lines_template_arguments_tell_kernels_apart),
        cmocka_unit_test(only_new_findings_fail_and_the_fixed_are_listed),
        cmocka_unit_test(a_fault_that_takes_the_line_number_of_a_fixed_one_is_new),
        cmocka_unit_test(a_new_finding_cannot_hide_under_a_known_cause),
        cmocka_unit_test(a_finding_that_has_become_graver_is_new),
        cmocka_unit_test(a_report_made_with_a_baseline_can_be_the_next_one),
        cmocka_unit_test(what_was_not_looked_for_is_not_fixed),
        cmocka_unit_test(a_broken_rule_is_fixed_only_if_that_rule_ran),
        cmocka_unit_test(a_leak_is_fixed_only_if_its_code_ran_to_the_end),
        cmocka_unit_test(known_findings_excuse_no_other_trouble),
        cmocka_unit_test(a_baseline_saved_on_windows_reads_the_same),
        cmocka_unit_test(a_broken_baseline_is_trouble_with_its_place),
        cmocka_unit_test(each_ignore_says_how_much_it_hides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

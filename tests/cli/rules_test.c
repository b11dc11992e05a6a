#include <jansson.h>

#include "analyzer/rules/rules.h"
#include "tests/cli/sample_trace.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

#define QUIET "ignore oob-global\n"

static const char *rules_file(const char *text)
{
    return scratch_file("test.rules", text, strlen(text));
}

/* "KIND:LINE:THREADS:LAUNCHES " for each error and warning, then a line for each thing not checked. */
static const char *verdict_on(const char *trace, const char *rules, int status)
{
    run_result result = run_warptrace("report", trace, "--rules", rules_file(rules), "--format", "json");
    assert_status(result, status);
    json_t *report = json_loads(result.out, 0, NULL), *item;
    assert_non_null(report);
    const char *summary = "", *kind, *severity;
    size_t i;
    json_array_foreach(json_object_get(report, "findings"), i, item)
    {
        int line = 0, threads = 0, launches = 0;
        assert_int_equal(json_unpack(item, "{s:s, s:s}", "kind", &kind, "severity", &severity), 0);
        if (strcmp(severity, "note") == 0) continue;
        assert_int_equal(json_unpack(item, "{s:i, s:i, s:i}", "line", &line, "thread_count", &threads,
                                     "launch_count", &launches),
                         0);
        summary = format_text("%s%s%s:%d:%d:%d ", summary, kind, *severity == 'w' ? "?" : "", line, threads,
                              launches);
    }
    summary = format_text("%s\n", summary);
    json_array_foreach(json_object_get(report, "not_checked"), i, item) summary =
        format_text("%s%s\n", summary, json_string_value(item));
    json_decref(report);
    return summary;
}

static void assert_findings(const char *rules, const char *expected)
{
    const char *summary = verdict_on(SAMPLE_TRACE(.values = WT_VALUES_ALL), rules, *expected ? 1 : 0);
    assert_string_equal(format_text("%.*s", (int)strcspn(summary, "\n"), summary), expected);
}

TEST(never_is_broken_at_the_events_line)
{
    assert_findings(QUIET "never negative in scale*: store && global && f32 < 0", "rule:31:3:2 ");
    assert_findings(QUIET "never negative: f32 < -2", "rule:30:1:2 rule:31:1:2 ");
    assert_findings(QUIET "never negative in ns::tile: f32 < 0", "");
    run_result result = run_warptrace("report", SAMPLE_TRACE(), "--rules",
                                      rules_file(QUIET "never late in scale_rows: store && gid >= 700"));
    assert_contains(result.out, "580 of 1,280 threads break rule `late`");
    assert_contains(result.out, "test.rules:2");
    assert_contains(result.out, "gid >= 700");
}

TEST(always_asks_it_of_every_event_or_thread)
{
    assert_findings(QUIET "always positive in scale_rows: !store || f32 > -1", "rule:31:2:2 ");
    assert_findings(QUIET "always in_global in scale_rows: global", "");
    assert_findings(QUIET "always one_output in scale_rows: gid >= arg2 || count(store && global) == 1", "");
    assert_findings(QUIET "\nalways one_event: count(true) <= 2", "rule:3:1:1 ");
}

TEST(ignore_takes_out_threads_or_findings)
{
    assert_findings("ignore oob-global in scale_rows: line == 31", "");
    assert_findings("ignore race-*, oob-* in 'scale*'", "");
    assert_findings("ignore oob-global: offset < 4840", "oob-global:31:70:2 ");
    assert_findings("ignore oob-global: gid > 1200", "oob-global:31:1:2 ");
    assert_findings("ignore oob-global: launch == 0", "oob-global:31:80:1 ");
    assert_findings(QUIET "ignore rule: gid == 0\nnever negative: store && f32 < 0", "rule:31:2:2 ");
    assert_contains(verdict_on(SAMPLE_TRACE(), QUIET, 0), "test.rules:1) hides 1 finding");
}

TEST(ignore_hides_nothing_else)
{
    /* The failing threads also pass line 30, and also load. */
    static const char *const rules[] = {"ignore oob-global: line == 30", "ignore oob-global: load",
                                        "ignore oob-shared", "ignore oob-global in tile"};
    for (size_t i = 0; i < WT_COUNT(rules); i++)
        assert_findings(rules[i], "oob-global:31:80:2 ");
}

TEST(a_rule_that_checked_nothing_is_reported)
{
    assert_contains(verdict_on(SAMPLE_TRACE(), QUIET "never x in scael*: f32 < 0", 2),
                    "test.rules:2) applies to no launch: no kernel matches `scael*`");
    const char *misspelt = rules_file(QUIET "never x in scael*: oob");
    assert_contains(run_warptrace("report", SAMPLE_TRACE(), "--rules", misspelt).err,
                    "rule `x` checked nothing");
    assert_status(run_warptrace("report", SAMPLE_TRACE(), "--rules", misspelt, "--allow-empty"), 0);
    assert_contains(verdict_on(SAMPLE_TRACE(), QUIET "ignore hang in absent", 0), "applies to no launch");
    assert_status(run_warptrace("report", SAMPLE_TRACE(), "--checks", "rule"), 2);
    assert_status(run_warptrace("report", SAMPLE_TRACE(), "--checks", "rule", "--rules", rules_file(QUIET)),
                  2);
    const char *cut =
        verdict_on(SAMPLE_TRACE(.cut_off = true), QUIET "always two in tile: count(barrier) == 2", 2);
    assert_contains(cut, "rule?:2:768:1");
    assert_contains(cut, "was not checked in full: 1 launch did not finish");
}

TEST(a_rule_about_lines_is_refused_where_there_are_none)
{
    const char *closed_source = WT_SOURCE_DIR "/examples/traces/cublas_gemm.fixed.wtrace";
    run_result result = run_warptrace("report", closed_source, "--rules", rules_file("never x: line == 3"));
    assert_status(result, 2);
    assert_contains(result.err, "test.rules:1: this needs source lines");
    assert_status(run_warptrace("report", closed_source, "--rules", rules_file("ignore hang: line == 3")), 0);
}

TEST(files_read_as_people_save_them)
{
    assert_findings("\xef\xbb\xbf# rules\r\n\r\n \t\r\n  ignore\toob-global  # it's meant\r\nnever  hash "
                    ":file == \"#\" # no\r"
                    "never negative in \"scale_rows(float const*, *\" : store && f32 < 0\r\n",
                    "rule:31:3:2 ");
    assert_findings("ignore\xc2\xa0oob-global:\xc2\xa0line == 31", "");
    assert_findings("# nothing yet\n", "oob-global:31:80:2 ");
}

static const char *refusal(const char *path)
{
    run_result result = run_warptrace("report", SAMPLE_TRACE(), "--rules", path);
    assert_status(result, 2);
    assert_string_equal(result.out, "");
    return result.err;
}

TEST(mistakes_have_a_file_a_line_and_a_caret)
{
    assert_contains(
        refusal(rules_file("\r\n# first\r\nnever x: stroe # why\r\n")),
        "test.rules:3: unknown name `stroe`; did you mean `store`?\n  never x: stroe\n           ^~~~~\n");
    static const char *const mistakes[][2] = {
        {"nevr x: load", "did you mean `never`?"},
        {"store && oob", "begins with never, always or ignore"},
        {"never: load", "expected the rule's name"},
        {"never store && oob", "expected `:` or `in KERNEL`"},
        {"never x in: load", "after `in`"},
        {"never x in k load", "no `:`"},
        {"ignore leak in k line == 3", "no `:`"},
        {"never x:", "the predicate ends here"},
        {"ignore race-globl: true", "race-globl"},
        {"never x: load\nalways x: load", "test.rules:2: line 1 already has a rule"},
        {"never x: finding(1)", "cannot name a finding"},
        {"\nnever x: f32 < 0", "test.rules:2: this needs values"},
        {"never x in tile: gid < arg1", "tile takes 1"},
    };
    for (size_t i = 0; i < WT_COUNT(mistakes); i++)
        assert_contains(refusal(rules_file(mistakes[i][0])), mistakes[i][1]);
    assert_contains(refusal(scratch_path("absent.rules")), "No such file");
    assert_contains(refusal(scratch_file("wide.rules", "\xff\xfen\0e\0", 6)), "UTF-16");
}

TEST(a_report_never_overwrites_its_rules)
{
    const char *rules = rules_file(QUIET);
    assert_status(run_warptrace("report", SAMPLE_TRACE(), "--rules", rules, "--output", rules), 2);
    assert_string_equal(read_whole_file(rules, NULL), QUIET);
}

TEST(limits)
{
    static char text[WT_RULES_MAX_BYTES + 2];
    memset(text, '\n', WT_RULES_MAX_BYTES + 1);
    assert_contains(refusal(rules_file(text)), "too large");
    char *end = text;
    for (int i = 0; i <= WT_RULES_MAX_COUNT; i++)
        end = stpcpy(end, QUIET);
    assert_contains(refusal(rules_file(text)), "more than 1000 rules");
}

TEST(rules_say_which_values_they_need)
{
    static const char *const texts[] = {[WT_VALUES_SUSPECT] = "never a: nan\nnever b: oob",
                                        [WT_VALUES_ALL] = "never a: u8\nnever b: inf",
                                        [WT_VALUES_NONE] = QUIET};
    for (wt_values_mode mode = 0; mode < WT_COUNT(texts); mode++) {
        wt_error error;
        wt_rules *rules = wt_rules_load(rules_file(texts[mode]), &error);
        assert_non_null(rules);
        assert_int_equal(wt_rules_values_needed(rules), mode);
        wt_rules_free(rules);
    }
}

TEST(query_numbers_findings_by_the_same_rules)
{
    const char *rules = rules_file(QUIET "never first: gid == 0");
    assert_string_equal(run_warptrace("query", SAMPLE_TRACE(), "finding(1)", "--rules", rules, "--count").out,
                        "3\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(never_is_broken_at_the_events_line),
        cmocka_unit_test(always_asks_it_of_every_event_or_thread),
        cmocka_unit_test(ignore_takes_out_threads_or_findings),
        cmocka_unit_test(ignore_hides_nothing_else),
        cmocka_unit_test(a_rule_that_checked_nothing_is_reported),
        cmocka_unit_test(a_rule_about_lines_is_refused_where_there_are_none),
        cmocka_unit_test(files_read_as_people_save_them),
        cmocka_unit_test(mistakes_have_a_file_a_line_and_a_caret),
        cmocka_unit_test(a_report_never_overwrites_its_rules),
        cmocka_unit_test(limits),
        cmocka_unit_test(rules_say_which_values_they_need),
        cmocka_unit_test(query_numbers_findings_by_the_same_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Where reports go, and what is left when that fails. */
#include <sys/stat.h>
#include <unistd.h>

#include "tests/report/scene.h"

#define PRODUCER (WT_BUILD_DIR "/tests/collector/producer")

static const char *content(const char *name)
{
    return read_whole_file(scratch_path(name), NULL);
}

TEST(one_run_writes_every_format_and_prints_the_text)
{
    static const char *const formats[] = {"json", "junit", "sarif", "html"};
    const char *trace = scene(.faults = STORE);
    run_result result =
        run_warptrace("report", trace, "--json", scratch_path("json"), "--junit", scratch_path("junit"),
                      "--sarif", scratch_path("sarif"), "--html", scratch_path("html"));
    assert_status(result, 1);
    assert_string_equal(result.out, run_warptrace("report", trace).out);
    for (size_t i = 0; i < WT_COUNT(formats); i++)
        assert_string_equal(content(formats[i]), run_warptrace("report", trace, "--format", formats[i]).out);
}

TEST(a_name_expands_for_each_rank)
{
    assert_status(run_program("env", "RANK=5", WARPTRACE_PATH, "report", scene(.faults = 0), "--junit",
                              scratch_path("rank%q{RANK}.xml")),
                  0);
    assert_contains(content("rank5.xml"), "<testsuites");
}

TEST(a_write_that_fails_leaves_the_earlier_file_and_nothing_else)
{
    const char *folder = scratch_path("limited");
    assert_int_equal(mkdir(folder, S_IRWXU), 0);
    const char *page = scratch_file("limited/page.html", "earlier", 7);
    run_result result =
        run_program("sh", "-c", "ulimit -f 8; exec \"$@\"", "sh", WARPTRACE_PATH, "report",
                    scene(.faults = STORE), "--html", page, "--sarif", scratch_path("limited/new.sarif"));
    assert_status(result, 2);
    assert_contains(result.err, "page.html: File too large");
    assert_contains(result.out, "error[oob-global]");
    assert_string_equal(read_whole_file(page, NULL), "earlier");
    assert_string_equal(run_program("ls", "-A", folder).out, "page.html\n");
    assert_status(run_warptrace("report", scene(.faults = 0), "--junit", "/dev/full"), 2);
}

TEST(a_replaced_file_keeps_its_links_and_its_mode)
{
    const char *real = scratch_file("real.json", "", 0), *link = scratch_path("link.json");
    assert_int_equal(chmod(real, S_IRUSR | S_IWUSR | S_IRGRP) | symlink(real, link), 0);
    assert_status(run_warptrace("report", scene(.faults = 0), "--json", link), 0);
    struct stat status;
    assert_int_equal(stat(real, &status), 0);
    assert_int_equal(status.st_mode & ACCESSPERMS, S_IRUSR | S_IWUSR | S_IRGRP);
    assert_contains(content("real.json"), "\"findings\"");
}

TEST(no_input_and_no_other_report_is_overwritten)
{
    const char *trace = scene(.faults = STORE), *known = scratch_path("known.json"),
               *twice = scratch_path("twice");
    run_warptrace("report", trace, "--json", known);
    const char *refusals[][5] = {
        {"--json", known, "--baseline", known, "holds the baseline"},
        {"--html", twice, "--junit", scratch_path("./twice"), "--junit and --html both name"},
        {"--html", twice, "--output", twice, "both name"},
        {"--html", twice, "--html", known, "one file for each format"},
        {"--json", trace, "--all", "--all", "is a trace, and --json would"},
        {"--json", "--all", "--all", "--all", "--format json writes to standard output"},
        {"--sarif", scratch_path(""), "--all", "--all", "it is a folder"},
        {"--sarif", scratch_path("absent/"), "--all", "--all", "No such file"},
    };
    for (size_t i = 0; i < WT_COUNT(refusals); i++) {
        run_result result =
            run_warptrace("report", trace, refusals[i][0], refusals[i][1], refusals[i][2], refusals[i][3]);
        assert_status(result, 2);
        assert_contains(result.err, refusals[i][4]);
    }
    assert_int_not_equal(access(twice, F_OK), 0);
    assert_status(run_warptrace("report", trace, "--baseline", known), 0);
}

#define check(...)                                                                                           \
    run_program(recording_command(), "check", "-o", scratch_path("run.wtrace"), "--junit",                   \
                scratch_path("check.xml"), __VA_ARGS__)

TEST(junit_is_never_green_when_check_is_not)
{
    const struct {
        const char *script, *message;
    } runs[] = {
        {"\"$0\" copy 2; exit 7", "the program exited with status 7"},
        {"\"$0\" copy 2; \"$0\" silent", "recording failed: "},
        {"true", "no kernel was recorded"},
    };
    for (size_t i = 0; i < WT_COUNT(runs); i++) {
        assert_status(check(PRODUCER, "copy", "2"), 0);
        assert_null(strstr(content("check.xml"), "<error"));
        assert_int_not_equal(check("sh", "-c", runs[i].script, PRODUCER).status, 0);
        assert_contains(content("check.xml"),
                        format_text("<error type=\"warptrace\" message=\"%s", runs[i].message));
    }
    assert_status(check(scratch_path("no-such-program")), 2);
    assert_contains(content("check.xml"), "could not be run");
}

TEST(check_refuses_a_bad_output_or_baseline_before_it_runs_the_program)
{
    const char *mark = scratch_path("has-run");
    assert_status(check("--html", scratch_path("absent/page.html"), "touch", mark), 2);
    assert_status(check("--baseline", scratch_file("broken.json", "{", 1), "touch", mark), 2);
    assert_int_not_equal(access(mark, F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_run_writes_every_format_and_prints_the_text),
        cmocka_unit_test(a_name_expands_for_each_rank),
        cmocka_unit_test(a_write_that_fails_leaves_the_earlier_file_and_nothing_else),
        cmocka_unit_test(a_replaced_file_keeps_its_links_and_its_mode),
        cmocka_unit_test(no_input_and_no_other_report_is_overwritten),
        cmocka_unit_test(junit_is_never_green_when_check_is_not),
        cmocka_unit_test(check_refuses_a_bad_output_or_baseline_before_it_runs_the_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

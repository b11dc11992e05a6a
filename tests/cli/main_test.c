#include "tests/support/run.h"
#include "tests/support/test.h"

static void assert_refused(run_result result, const char *message)
{
    assert_status(result, 2);
    assert_string_equal(result.out, "");
    assert_contains(result.err, message);
}

TEST(prints_the_version)
{
    assert_string_equal(run_warptrace("-V").out, "warptrace " WT_VERSION "\n");
    assert_string_equal(run_warptrace("--version").out, "warptrace " WT_VERSION "\n");
}

TEST(every_listed_command_has_help_in_three_ways)
{
    run_result overview = run_warptrace("--help");
    assert_status(overview, 0);
    const char *line = strstr(overview.out, "Commands:\n");
    assert_non_null(line);
    unsigned count = 0;
    for (line = strchr(line, '\n') + 1; *line == ' '; line = strchr(line, '\n') + 1, count++) {
        const char *verb = format_text("%.*s", (int)strcspn(line + 2, " "), line + 2);
        run_result help = run_warptrace("help", verb);
        assert_status(help, 0);
        assert_contains(help.out, format_text("usage: warptrace %s", verb));
        assert_contains(help.out, format_text("\nExamples:\n  warptrace %s", verb));
        assert_string_equal(run_warptrace(verb, "-h").out, help.out);
        assert_string_equal(run_warptrace(verb, "--help").out, help.out);
    }
    assert_true(count > 0);
}

TEST(a_wrong_command_gets_a_hint)
{
    assert_refused(run_program(WARPTRACE_PATH), "usage: warptrace COMMAND");
    assert_refused(run_warptrace("hlep"), "warptrace: unknown command 'hlep'; did you mean 'help'?");
    assert_refused(run_warptrace("./a.out"), "put 'check --' before it");
    assert_refused(run_warptrace("--format"), "options come after the command");
    assert_refused(run_warptrace("\033[2Jzzz"), "'\\x1b[2Jzzz'");
}

TEST(a_wrong_option_is_named)
{
    assert_refused(run_warptrace("help", "--colour"), "unknown option '--colour'; did you mean '--color'?");
    assert_refused(run_warptrace("help", "--color=never", "-zy"), "unknown option '-z'");
    assert_refused(run_warptrace("help", "--help=me"), "--help takes no value");
    assert_refused(run_warptrace("help", "--color=red"), "--color: 'red' is not one of auto, always, never");
    assert_status(run_warptrace("help", "--color", "never"), 0);
}

TEST(lost_output_is_a_failure)
{
    assert_refused(run_program("sh", "-c", "\"$0\" --help >/dev/full", WARPTRACE_PATH),
                   "cannot write to standard output: No space left on device");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prints_the_version),
        cmocka_unit_test(every_listed_command_has_help_in_three_ways),
        cmocka_unit_test(a_wrong_command_gets_a_hint),
        cmocka_unit_test(a_wrong_option_is_named),
        cmocka_unit_test(lost_output_is_a_failure),
    };
    return cmocka_run_group_tests_name("cli.main", tests, NULL, NULL);
}

/* The predicate bar, and the two questions about what it selects. */
#include <stdlib.h>

#include "tests/tui/screen.h"

TEST(names_are_completed_and_mistakes_are_marked_in_place)
{
    browse(EXAMPLE("stencil_halo_off_by_one"));
    see("oob-global");
    press("f", "blo");
    see(" blockDim.x  blockDim.y", "blockIdx.z");
    press("Tab", "I", "Tab", "y > 3 && cou", "Tab");
    see("filter: blockIdx.y > 3 && count(");
    press("stor) > 0");
    see("\n                                 ^", "unknown name `stor`");
    press("C-u", "f32 < 0", "Enter");
    see("this needs values", "all`", "Esc cancel");
    press("C-u", "arg9 > 0", "Enter");
    see("arg9", "argument", "Esc cancel");
    press("Escape");
    see("!filter:", "f filter");
    quit_browser();
}

TEST(the_views_follow_the_typing_and_escape_undoes_it)
{
    browse(EXAMPLE("stencil_halo_off_by_one"), "--finding 1", "NO_COLOR=1");
    see("block (0,24)");
    press("f", "blockIdx.x == 2");
    see("6,400 of 64,000 threads", "...... ###### ......", "block (2,0)", "Enter accept");
    press("Escape");
    see("filter: finding(1)", "block (0,24)");
    press("f", "bid == 7", "Enter", "1");
    see("No finding has a thread that matches the filter");
    press("f", "C-u", "bid == 243", "Enter");
    see("oob-global", "256 threads in 1 launch");
    press("f", "Up");
    see("filter: bid == 7", "Enter accept");
    press("Up", "Down", "Down");
    see("filter: bid == 243", "Enter accept");
    press("C-u", "load && line == 19", "Enter", "4");
    see("step 4 of 8", "● 4 ", "!● 5 ");
    press("5");
    see("64000▶19", "\n       18 ");
    quit_browser();
}

TEST(one_key_explains_the_selection_and_offers_it_as_the_filter)
{
    browse(EXAMPLE("missing_tail_guard"));
    see("oob-global");
    press("3", "e");
    see("Choose some threads first");
    press("f", "store && oob", "Enter", "e");
    see("What these threads have in common", "exactly those with  gid >= 50021");
    press("Enter");
    see("filter: gid >= 50021", "!have in common");
    quit_browser();
}

/* Runs each command that the panel shows, as a shell would. */
static const char *run_shown_commands(void)
{
    press("c");
    const char *line = strstr(see("as a command line", "Esc close"), "as a command line"), *out = NULL;
    while ((line = strstr(line, "\n warptrace "))) {
        line += strlen("\n warptrace ");
        if (strncmp(line, "browse", strlen("browse")) == 0) continue;
        const char *end = strchr(line, '\n');
        while (end[-1] == '\\')
            end = strchr(end + 1, '\n');
        run_result result =
            run_program("sh", "-c", format_text("'%s' %.*s", WARPTRACE_PATH, (int)(end - line), line));
        assert_status(result, strncmp(line, "report", strlen("report")) == 0);
        out = result.out;
    }
    assert_non_null(out);
    press("Escape");
    see("!as a command line");
    return out;
}

TEST(every_view_has_a_command_line_that_works)
{
    browse(EXAMPLE("reduce_missing_barrier"), "--checks 'race-*'",
           .columns = 40 + (int)strlen(EXAMPLE("reduce_missing_barrier")));
    see("race-shared");
    assert_contains(run_shown_commands(), "error[race-shared]");
    press("f", "-1 < 0 && store && kernel ~ \"row*\"", "Enter");
    static const char *const answers[] = {"launch", "1,920 of 61,440 threads", "store", "line", "shared+0",
                                          "3,360"};
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++) {
        press(format_text("%zu", i + 2));
        assert_contains(run_shown_commands(), answers[i]);
    }
    quit_browser();

    browse(EXAMPLE("skipped_split_never_signals"), "--finding 1", .columns = 400);
    see("polling at");
    assert_contains(run_shown_commands(), "29");
    quit_browser();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_completed_and_mistakes_are_marked_in_place),
        cmocka_unit_test(the_views_follow_the_typing_and_escape_undoes_it),
        cmocka_unit_test(one_key_explains_the_selection_and_offers_it_as_the_filter),
        cmocka_unit_test(every_view_has_a_command_line_that_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

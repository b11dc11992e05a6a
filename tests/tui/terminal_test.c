/* Terminals of all kinds, and leaving them as they were. */
#include <signal.h>

#include "tests/tui/screen.h"

#define STENCIL EXAMPLE("stencil_halo_off_by_one")

TEST(without_a_terminal_it_says_so)
{
    run_result result = run_warptrace("browse", STENCIL);
    assert_status(result, 2);
    assert_contains(result.err, "needs a terminal");
    assert_string_equal(result.out, "");
    browse(STENCIL, .environment = "TERM=dumb");
    assert_contains(await_exit(2), "TERM is dumb");
}

TEST(bad_usage_is_told_on_the_restored_terminal)
{
    browse(STENCIL, "--finding 7");
    assert_contains(await_exit(2), "there is no finding 7");
    browse(scratch_path("missing.wtrace"), .columns = 200);
    assert_contains(await_exit(2), "No such file");
}

TEST(signals_restore_the_terminal)
{
    static const int signals[] = {SIGTERM, SIGHUP, SIGQUIT, SIGABRT};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        browse(STENCIL);
        see("oob-global");
        assert_string_equal(screen_property("#{alternate_on} #{cursor_flag} #{mouse_any_flag}"), "1 0 1\n");
        kill(browser_pid(), signals[i]);
        await_exit(128 + signals[i]);
    }
    browse(STENCIL);
    see("oob-global");
    press("C-c");
    await_exit(128 + SIGINT);
}

static bool is_running(pid_t pid)
{
    run_result result = run_program("cat", format_text("/proc/%d/stat", pid));
    return result.status == 0 && !strstr(result.out, ") Z ");
}

TEST(it_ends_with_its_terminal_even_if_hangups_are_ignored)
{
    browse(STENCIL, .environment = "sh -c 'trap \"\" HUP; exec \"$@\"' sh");
    see("oob-global");
    pid_t pid = browser_pid();
    close_terminal();
    await_true(!is_running(pid));
}

TEST(without_utf8_or_colours_every_view_is_plain_ascii)
{
    static const char *const signs[] = {
        "- finding 1 of 1 --", "*     0 diffuse", "24>[xxxx] xxxxxx", "* 5 ######## load", "320>20",
        "oob      oob",        "no race",         "ran to its end"};
    browse(STENCIL, "--finding 1", "LC_ALL=C TERM=vt100");
    see("finding(1)");
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        press(format_text("%zu", i + 1));
        for (const char *at = see(signs[i]); *at; at++)
            assert_false(*at & 0x80);
        assert_null(strstr(colored_screen(), "8;5;"));
    }
    quit_browser();
}

TEST(an_unknown_terminal_is_taken_for_an_xterm_and_unknown_keys_do_nothing)
{
    browse(STENCIL, "--finding 1", "TERM=from-the-future");
    see("block (0,24)", "▀");
    press("\033[1;9Z", "\033[28;7~", "m");
    see("accesses a thread", "filter: finding(1)");
    quit_browser();
}

TEST(it_fills_any_size_and_says_when_that_is_too_small)
{
    browse(STENCIL, "--finding 1", "NO_COLOR=1");
    see("a cell is 1x2 blocks");
    resize_screen(140, 50);
    see("a cell is a block", "     23 ........... ...........", "warptrace\n");
    resize_screen(40, 10);
    see("This needs 60x16");
    resize_screen(80, 24);
    see("a cell is 1x2 blocks", "Q quit");
    quit_browser();
}

TEST(the_mouse_chooses_opens_and_scrolls)
{
    browse(STENCIL, .environment = "NO_COLOR=1", .rows = 40);
    see("oob-global");
    click_at(10, 1);
    see("block (0,24)");
    click_at(24, 5);
    see("block (2,2)  0 of 256");
    turn_wheel_down();
    see("block (2,5)  0 of 256");
    click_at(35, 0);
    see("step 1 of 8");
    click_at(20, 4);
    see("step 3 of 8");
    click_at(22, 30);
    see("thread (9,0)");
    click_at(2, 39);
    see("Enter accept");
    quit_browser();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_terminal_it_says_so),
        cmocka_unit_test(bad_usage_is_told_on_the_restored_terminal),
        cmocka_unit_test(signals_restore_the_terminal),
        cmocka_unit_test(it_ends_with_its_terminal_even_if_hangups_are_ignored),
        cmocka_unit_test(without_utf8_or_colours_every_view_is_plain_ascii),
        cmocka_unit_test(an_unknown_terminal_is_taken_for_an_xterm_and_unknown_keys_do_nothing),
        cmocka_unit_test(it_fills_any_size_and_says_when_that_is_too_small),
        cmocka_unit_test(the_mouse_chooses_opens_and_scrolls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

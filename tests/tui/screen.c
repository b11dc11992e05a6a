#include "tests/tui/screen.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "base/system.h"

enum { MOST_ARGUMENTS = 512, NAP_MS = 15, PATIENCE_SECONDS = 90, MOUSE_OFFSET = 33 };

static const char *socket_path;

#define tmux(...) run_program("tmux", "-u", "-f", "/dev/null", "-S", socket_path, __VA_ARGS__)

void close_terminal(void)
{
    if (socket_path) tmux("kill-server");
    socket_path = NULL;
}

void start_browser(browse_spec spec)
{
    static unsigned count;
    close_terminal();
    socket_path = scratch_path(format_text("tmux%u", count));
    if (count++ == 0) atexit(close_terminal);
    unlink(scratch_path("pid"));
    /* The shell outlives Ctrl-C and reports, and the server ends by itself if the test is killed. */
    const char *script =
        format_text("trap : INT; ulimit -c 0; modes=$(stty -g); "
                    "env -u NO_COLOR -u LC_ALL -u LC_CTYPE LANG=C.UTF-8 TERM=screen-256color %s "
                    "sh -c 'echo $$ >\"$0\"; exec \"$@\"' '%s' '%s' browse '%s' %s; status=$?; "
                    "[ \"$modes\" = \"$(stty -g)\" ] && echo 'the modes are as before'; echo \"ended with "
                    "status $status.\"; sleep 600",
                    spec.environment ? spec.environment : "", scratch_path("pid"), WARPTRACE_PATH, spec.trace,
                    spec.options ? spec.options : "");
    assert_status(tmux("new-session", "-d", "-x", format_text("%d", spec.columns ? spec.columns : 80), "-y",
                       format_text("%d", spec.rows ? spec.rows : 24), "sh", "-c", script),
                  0);
}

void press_keys(const char *const *keys)
{
    const char *arguments[MOST_ARGUMENTS] = {"tmux", "-S", socket_path, "send-keys", "--"};
    size_t count = 5;
    for (; *keys; keys++) {
        assert_true(count + 1 < MOST_ARGUMENTS);
        arguments[count++] = *keys;
    }
    assert_status(run_arguments(arguments), 0);
}

static void send_mouse(const char *button, int x, int y)
{
    assert_status(tmux("send-keys", "-H", "1b", "5b", "4d", button, format_text("%x", x + MOUSE_OFFSET),
                       format_text("%x", y + MOUSE_OFFSET)),
                  0);
}

void click_at(int x, int y)
{
    send_mouse("20", x, y);
    send_mouse("23", x, y);
}

void turn_wheel_down(void)
{
    send_mouse("61", 5, 5);
}

void resize_screen(int columns, int rows)
{
    assert_status(tmux("resize-window", "-x", format_text("%d", columns), "-y", format_text("%d", rows)), 0);
}

static const char *first_unmet(const char *screen, const char *const *texts)
{
    while (*texts && (**texts == '!' ? !strstr(screen, *texts + 1) : strstr(screen, *texts) != NULL))
        texts++;
    return *texts;
}

const char *await_screen(const char *const *texts)
{
    uint64_t deadline_ns = wt_now_ns() + PATIENCE_SECONDS * WT_SECOND_NS;
    for (uint64_t nap_ms = NAP_MS;; nap_ms += nap_ms / 4) {
        const char *screen = tmux("capture-pane", "-p").out, *unmet = first_unmet(screen, texts);
        if (!unmet) return screen;
        bool has_ended = strstr(screen, "ended with status");
        if (has_ended || wt_now_ns() > deadline_ns) {
            fputs(tmux("capture-pane", "-p", "-J", "-S", "-").out, stderr);
            fail_msg("waited in vain for \"%s\"", unmet);
        }
        wt_sleep_ns(nap_ms * WT_MILLISECOND_NS);
    }
}

const char *colored_screen(void)
{
    return tmux("capture-pane", "-p", "-e").out;
}

const char *screen_property(const char *format)
{
    return tmux("display-message", "-p", format).out;
}

pid_t browser_pid(void)
{
    return (pid_t)strtol(read_whole_file(scratch_path("pid"), NULL), NULL, 10);
}

const char *await_exit(int status)
{
    const char *screen = see(format_text("ended with status %d.", status), "the modes are as before");
    assert_string_equal(
        screen_property("#{alternate_on} #{cursor_flag} #{mouse_any_flag} #{keypad_cursor_flag}"),
        "0 1 0 0\n");
    return screen;
}

void quit_browser(void)
{
    press("Escape", "Q");
    await_exit(0);
}

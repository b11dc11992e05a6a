/* The progress line, on a pseudo-terminal. */
#include "cli/progress.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/model/progress.h"
#include "tests/support/test.h"

enum { SCREEN_BYTES = 1 << 16, STEP_RECORDS = 100000, STEP_MS = 10 };

/* Reads records until a key is pressed, and prints its result with the line still up. */
_Noreturn static void work(const char *terminal)
{
    setenv("TERM", terminal, 1);
    wt_start_progress();
    wt_progress *progress = wt_progress_watched();
    while (progress && !poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, STEP_MS)) {
        progress->total += STEP_RECORDS;
        progress->done += STEP_RECORDS;
    }
    puts("result");
    wt_stop_progress();
    exit(EXIT_SUCCESS);
}

/* Run as a program of its own, so that its stdout is fresh. */
static const char *screen_of(const char *terminal)
{
    static char screen[SCREEN_BYTES];
    int master;
    pid_t child = forkpty(&master, NULL, NULL, NULL);
    assert_true(child >= 0);
    if (!child) _exit(execl("/proc/self/exe", "progress", terminal, NULL));
    size_t length = 0;
    bool has_answered = false;
    for (ssize_t got; (got = read(master, screen + length, sizeof screen - 1 - length)) > 0;) {
        screen[length += (size_t)got] = '\0';
        if (!has_answered && strstr(screen, "to go")) has_answered = write(master, "\n", 1) == 1;
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    close(master);
    return screen;
}

TEST(long_work_shows_a_line_that_is_erased_before_the_result)
{
    const char *screen = screen_of("xterm"), *result = strstr(screen, "\r\033[Kresult");
    assert_contains(screen, "warptrace: reading records: ");
    assert_non_null(result);
    assert_string_equal(result, "\r\033[Kresult\r\n");
}

TEST(a_dumb_terminal_gets_none)
{
    assert_string_equal(screen_of("dumb"), "result\r\n");
}

TEST(a_file_gets_none)
{
    int before = dup(STDERR_FILENO), nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
    assert_true(before >= 0 && nothing >= 0);
    setenv("TERM", "xterm", 1);
    dup2(nothing, STDERR_FILENO);
    wt_start_progress();
    dup2(before, STDERR_FILENO);
    assert_null(wt_progress_watched());
    close(nothing);
    close(before);
}

int main(int argc, char **argv)
{
    if (argc > 1) work(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_work_shows_a_line_that_is_erased_before_the_result),
        cmocka_unit_test(a_dumb_terminal_gets_none),
        cmocka_unit_test(a_file_gets_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

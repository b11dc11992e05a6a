#include "cli/command.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/progress.h"

enum { SHELL_SIGNAL_BASE = 128 };

static const wt_command *running;

int wt_run_command(const wt_command *command, int argc, char **argv)
{
    running = command;
    /* The hidden verb is a collector that shares the terminal with a program. */
    if (command->summary) wt_start_progress();
    int status = command->run(argc, argv);
    wt_stop_progress();
    return status;
}

static void print_usage(FILE *out, const wt_command *command)
{
    const char *form = command->usage, *lead = "usage:";
    do {
        int length = (int)strcspn(form, "\n");
        fprintf(out, "%6s warptrace %s%s%.*s\n", lead, command->name, length ? " " : "", length, form);
        form += length + (form[length] == '\n');
        lead = "";
    } while (*form);
}

void wt_print_help(const wt_command *command)
{
    print_usage(stdout, command);
    printf("\n%s", command->help);
    if (command->examples) printf("\nExamples:\n%s", command->examples);
}

_Noreturn void wt_exit_with_help(void)
{
    wt_print_help(running);
    exit(wt_finish_output(WT_EXIT_OK));
}

/* Under a caller that ignores SIGPIPE, the end is to be as quiet as under any other. */
static bool has_lost_reader(void)
{
    struct pollfd out = {.fd = STDOUT_FILENO};
    return ferror(stdout) && poll(&out, 1, 0) > 0 && out.revents & POLLERR;
}

__attribute__((format(printf, 1, 0))) static void complain(const char *format, va_list arguments)
{
    char message[4 * sizeof(wt_error)];
    vsnprintf(message, sizeof message, format, arguments);
    fflush(stdout);
    if (has_lost_reader()) return;
    flockfile(stderr);
    fputs("warptrace: ", stderr);
    wt_print_lines(stderr, message);
    fputc('\n', stderr);
    funlockfile(stderr);
}

int wt_complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    return WT_EXIT_TROUBLE;
}

int wt_complain_of(const wt_error *error)
{
    return wt_complain("%s", error->message);
}

int wt_usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    if (running) {
        print_usage(stderr, running);
        fprintf(stderr, "See 'warptrace help %s'.\n", running->name);
    } else {
        fputs("See 'warptrace --help'.\n", stderr);
    }
    return WT_EXIT_TROUBLE;
}

int wt_finish_output(int status)
{
    int cause = fflush(stdout) != 0 ? errno : 0;
    if (!ferror(stdout)) return status;
    if (has_lost_reader()) return SHELL_SIGNAL_BASE + SIGPIPE;
    return wt_complain("cannot write to standard output%s%s", cause ? ": " : "",
                       cause ? strerror(cause) : "");
}

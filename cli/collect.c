/* The collector of a process that was started with LD_PRELOAD. The injector runs it. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/capture.h"
#include "cli/command.h"
#include "collector/output.h"
#include "collector/protocol.h"
#include "collector/session.h"

typedef WT_ARRAY(char *) words;

/* Splits in place at spaces, but not within quotes. wordexp would refuse the braces of %q{VAR}. */
static bool split_words(char *text, words *list)
{
    static const char spaces[] = " \t\r\n";
    for (char *from = text + strspn(text, spaces); *from; from += strspn(from, spaces)) {
        char *to = from, quote = 0;
        if (!wt_array_push(list, to)) return false;
        for (; *from && (quote || !strchr(spaces, *from)); from++) {
            if (quote ? *from == quote : *from == '"' || *from == '\'')
                quote = (char)(quote ? 0 : *from);
            else
                *to++ = *from;
        }
        if (quote) return false;
        from += *from != '\0';
        *to = '\0';
    }
    return true;
}

/* Leaves the program's process group, files and signal settings. Only stderr stays, for messages. */
static bool detach(void)
{
    pid_t child = fork();
    if (child > 0) _exit(WT_EXIT_OK);
    setsid();
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    closefrom(WT_COLLECTOR_FD + 1);
    fcntl(WT_COLLECTOR_FD, F_SETFD, FD_CLOEXEC);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return child == 0;
}

static int collect(words *arguments)
{
    int count = (int)arguments->count - 1;
    wt_capture capture = wt_read_capture(count, arguments->items);
    if (optind < count)
        return wt_complain(WT_OPTIONS_VARIABLE ": '%s' is not an option", arguments->items[optind]);
    if (!wt_check_engine(&capture)) return WT_EXIT_TROUBLE;
    const char *run = getenv(WT_RUN_VARIABLE);
    if (run && strtoull(run, NULL, 10)) capture.run_id = strtoull(run, NULL, 10);
    if (!detach()) return wt_complain("not recording: cannot start a process");

    wt_filter_accept_toggles(&capture.filter, capture.engine == WT_ENGINE_WARP);
    wt_recording recording = {0};
    wt_run_session(WT_COLLECTOR_FD, &capture, NULL, NULL, &recording);
    wt_complain_of_recording(&recording);
    wt_announce_recording(&recording);
    wt_output_release(&recording);
    return recording.has_failed ? WT_EXIT_TROUBLE : WT_EXIT_OK;
}

static int run_collect(int argc, char **argv)
{
    struct stat passed;
    if (argc > 1) wt_exit_with_help();
    if (fstat(WT_COLLECTOR_FD, &passed) != 0 || !S_ISSOCK(passed.st_mode))
        return wt_complain("`collect` is started by the preloaded library; use `warptrace record`");
    const char *options = getenv(WT_OPTIONS_VARIABLE);
    char *text = strdup(options ? options : "");
    words arguments = {0};
    bool ok = text && wt_array_push(&arguments, argv[0]) && split_words(text, &arguments) &&
              wt_array_push(&arguments, NULL);
    int status = ok ? collect(&arguments)
                    : wt_complain("not recording: " WT_OPTIONS_VARIABLE " has a quote left open");
    free(arguments.items);
    free(text);
    return status;
}

const wt_command wt_collect_command = {
    .name = "collect",
    .usage = "",
    .help = "Records a process that was started with LD_PRELOAD=lib/warptrace/" WT_PRELOAD_LIBRARY ".\n"
            "The library runs this itself. It takes these options from " WT_OPTIONS_VARIABLE
            ":\n" WT_CAPTURE_HELP WT_NARROWING_HELP,
    .run = run_collect,
};

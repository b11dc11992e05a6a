/* While the line stands, its thread holds the locks of stderr and stdout, so no verb need know of it. Whoever
 * wants to print waits; that stalls the work, and a stall erases the line. */
#include "cli/progress.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/model/progress.h"
#include "base/array.h"
#include "base/text.h"
#include "collector/symbols/symbolizer.h"

enum { TICK_MS = 100, PATIENCE_MS = 1000, LINE_BYTES = 80, MILLION = 1000000 };

static struct {
    pthread_t thread;
    bool is_running, is_shown;
    bool guards_stdout; /* it may reach the terminal, perhaps through a pipe */
    int stop_fd;
    wt_progress scans;
    uint64_t records_seen;
} meter;

/* False if no work is going on. */
static bool describe_work(char *line)
{
    uint64_t functions = wt_awaited_functions(), done = meter.scans.done, total = meter.scans.total;
    bool has_advanced = done != meter.records_seen;
    meter.records_seen = done;
    if (functions)
        snprintf(line, LINE_BYTES, "disassembling: %s function%s to go", wt_thousands(functions).text,
                 wt_plural(functions));
    else /* a later pass raises the total, so a percentage would fall */
        snprintf(line, LINE_BYTES, "reading records: %.1f million done, at least %.1f million to go",
                 (double)done / MILLION, (double)(total - WT_MIN(done, total)) / MILLION);
    return functions || has_advanced;
}

/* Once results are flowing they show progress themselves, and must not be held up. A stream gets its buffer
 * at the first write. */
static bool take_terminal(void)
{
    if (meter.guards_stdout && ftrylockfile(stdout) != 0) return false;
    if (!(meter.guards_stdout && __fbufsize(stdout)) && ftrylockfile(stderr) == 0) return true;
    if (meter.guards_stdout) funlockfile(stdout);
    return false;
}

static void erase_line(void)
{
    if (!meter.is_shown) return;
    fputs("\r\033[K", stderr);
    funlockfile(stderr);
    if (meter.guards_stdout) funlockfile(stdout);
    meter.is_shown = false;
}

static bool is_stopped_within(int timeout_ms)
{
    return poll(&(struct pollfd){.fd = meter.stop_fd, .events = POLLIN}, 1, timeout_ms) > 0;
}

static void *show_work(void *unused)
{
    for (int wait_ms = PATIENCE_MS; !is_stopped_within(wait_ms); wait_ms = TICK_MS) {
        char line[LINE_BYTES];
        bool is_in_foreground = tcgetpgrp(STDERR_FILENO) < 0 || tcgetpgrp(STDERR_FILENO) == getpgrp();
        if (!describe_work(line) || !is_in_foreground) {
            erase_line();
        } else if (meter.is_shown || take_terminal()) {
            meter.is_shown = true;
            /* Wrapping is off meanwhile: a narrow terminal would scroll. */
            fprintf(stderr, "\r\033[?7lwarptrace: %s\033[K\033[?7h", line);
        }
    }
    erase_line();
    return unused;
}

void wt_start_progress(void)
{
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || !terminal || strcmp(terminal, "dumb") == 0) return;
    struct stat out;
    meter.guards_stdout = fstat(STDOUT_FILENO, &out) != 0 || !S_ISREG(out.st_mode);
    meter.stop_fd = eventfd(0, EFD_CLOEXEC);
    if (meter.stop_fd < 0) return;
    sigset_t all, before;
    sigfillset(&all); /* the supervisor takes the signals */
    pthread_sigmask(SIG_SETMASK, &all, &before);
    meter.is_running = pthread_create(&meter.thread, NULL, show_work, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (meter.is_running) wt_progress_watch(&meter.scans);
}

void wt_stop_progress(void)
{
    if (!meter.is_running) return;
    wt_progress_watch(NULL);
    eventfd_write(meter.stop_fd, 1);
    pthread_join(meter.thread, NULL);
    close(meter.stop_fd);
    meter.is_running = false;
}

#include "tui/work.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <time.h>

#include "base/system.h"
#include "tui/browser.h"

enum { QUIET_MS = 120, FRAME_MS = 40, BAR_COLUMNS = 20, PERCENT = 100 };

static void *run_task(void *argument)
{
    wt_task *task = argument;
    wt_progress_watch(&task->progress);
    task->ok = task->job(task->context, &task->error);
    return NULL;
}

void wt_task_start(wt_task *task, wt_job *job, void *context)
{
    *task = (wt_task){.job = job, .context = context};
    /* Handlers touch the terminal, so they must not run beside the main thread's drawing. */
    sigset_t blocked, before;
    sigfillset(&blocked);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < WT_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int code = pthread_create(&task->thread, NULL, run_task, task);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    task->running = code == 0;
    if (code) wt_error_set(&task->error, "cannot start a thread: %s", strerror(code));
}

bool wt_task_await(wt_task *task, int timeout_ms)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    uint64_t later_ns = (uint64_t)deadline.tv_nsec + (uint64_t)timeout_ms * WT_MILLISECOND_NS;
    deadline.tv_sec += (time_t)(later_ns / WT_SECOND_NS);
    deadline.tv_nsec = (long)(later_ns % WT_SECOND_NS);
    task->running = task->running && pthread_timedjoin_np(task->thread, NULL, &deadline) == ETIMEDOUT;
    return !task->running;
}

void wt_task_stop(wt_task *task)
{
    if (!task->running) return;
    task->progress.cancelled = true;
    pthread_join(task->thread, NULL);
    task->running = false;
}

void wt_draw_progress(wt_pen *pen, const char *doing, const wt_task *task)
{
    /* The total is that of the scans so far, so only the end is all of it. */
    int percent = WT_MIN((int)wt_progress_percent(&task->progress), PERCENT - 1);
    int done = percent * BAR_COLUMNS / PERCENT;
    wt_draw(pen, WT_PLAIN, " %s ", doing);
    wt_draw_glyphs(pen, WT_ACCENT, WT_GLYPH_BAR, done);
    wt_draw_glyphs(pen, WT_FAINT, WT_GLYPH_RULE, BAR_COLUMNS - done);
    wt_draw(pen, WT_PLAIN, " %2d%%  ", percent);
    wt_draw(pen, WT_KEY, "Esc");
    wt_draw(pen, WT_PLAIN, " cancels");
}

static bool is_interrupted(wt_browser *browser)
{
    if (browser->prompt.kind) return wt_key_waits();
    browser->quitting |= wt_key_take_through(WT_KEY_HANGUP) || wt_key_take_through('Q');
    return browser->quitting || wt_key_take_through(WT_ESCAPE);
}

bool wt_watch(wt_browser *browser, const char *doing, wt_task *task)
{
    for (int patience_ms = QUIET_MS; !wt_task_await(task, patience_ms); patience_ms = FRAME_MS) {
        if (is_interrupted(browser)) return false;
        wt_area screen = wt_whole_screen();
        wt_pen pen = wt_pen_on(wt_cut_bottom(&screen, 1), WT_ON_BAR);
        wt_draw_progress(&pen, doing, task);
        refresh();
    }
    return true;
}

static bool run_watched(wt_browser *browser, const char *doing, wt_task *task, wt_error *error)
{
    if (!wt_watch(browser, doing, task)) wt_task_stop(task);
    if (task->ok) return true;
    if (!task->progress.cancelled) return wt_fail(error, "%s", task->error.message);
    return wt_fail(error, "%s", browser->prompt.kind ? "" : "Cancelled.");
}

bool wt_work(wt_browser *browser, const char *doing, wt_job *job, void *context, wt_error *error)
{
    wt_task task;
    wt_task_start(&task, job, context);
    return run_watched(browser, doing, &task, error);
}

bool wt_fill(wt_browser *browser, wt_slot *slot, uint64_t key, const char *doing, wt_job *job, void *context,
             wt_error *error)
{
    if (!slot->tried || slot->key != key || (!slot->ok && slot->attempt != browser->attempt)) {
        wt_task task;
        wt_task_start(&task, job, context);
        slot->ok = run_watched(browser, doing, &task, &slot->error);
        slot->key = key;
        slot->attempt = browser->attempt;
        bool gave_up = !slot->ok && task.progress.cancelled;
        slot->tried = !gave_up || !browser->prompt.kind;
        if (gave_up && slot->tried)
            wt_error_set(&slot->error, "%s was cancelled. Ctrl-L tries again.", doing);
    }
    return slot->ok || wt_fail(error, "%s", slot->error.message);
}

uint64_t wt_hash_words(const uint64_t *words, size_t count)
{
    uint64_t hash = count;
    for (size_t i = 0; i < count; i++)
        hash = wt_hash_mix(hash, words[i]);
    return hash;
}

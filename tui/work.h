/* Reading the trace without freezing the screen. */
#ifndef WT_TUI_WORK_H
#define WT_TUI_WORK_H

#include <pthread.h>

#include "analyzer/model/progress.h"
#include "tui/paint.h"

typedef struct wt_browser wt_browser;

/* It runs on another thread, so it must not draw. */
typedef bool wt_job(void *context, wt_error *error);

/* A job and its thread. */
typedef struct {
    wt_job *job;
    void *context;
    pthread_t thread;
    wt_progress progress;
    bool running, ok; /* the latter and the error are set once it is not running */
    wt_error error;
} wt_task;

void wt_task_start(wt_task *task, wt_job *job, void *context);
/* Whether it has ended, now or before, after waiting at most so long. */
bool wt_task_await(wt_task *task, int timeout_ms);
/* Cancels it, and waits until it has ended. */
void wt_task_stop(wt_task *task);
/* "Checking  ====----  40%  Esc cancels" */
void wt_draw_progress(wt_pen *pen, const char *doing, const wt_task *task);

/* Shows the task's progress until it ends. False if the user would not wait: by Esc, by quitting, or at a
 * prompt by typing on. Other keys keep until later. */
bool wt_watch(wt_browser *browser, const char *doing, wt_task *task);
/* Runs a job, and watches it. Nothing else runs on the main thread meanwhile, so the job may use the browser.
 */
bool wt_work(wt_browser *browser, const char *doing, wt_job *job, void *context, wt_error *error);

/* Remembers the outcome of the work that loaded something. Starts zeroed. */
typedef struct {
    uint64_t key, attempt;
    bool tried, ok;
    wt_error error;
} wt_slot;

/* wt_work, unless it was last done for the same key; then it has the same outcome. */
bool wt_fill(wt_browser *browser, wt_slot *slot, uint64_t key, const char *doing, wt_job *job, void *context,
             wt_error *error);

uint64_t wt_hash_words(const uint64_t *words, size_t count);
/* A slot's key, from all the numbers that its content depends on. */
#define WT_KEY_OF(...)                                                                                       \
    wt_hash_words((const uint64_t[]){__VA_ARGS__}, WT_COUNT(((const uint64_t[]){__VA_ARGS__})))

#endif

/* Reading a trace's index and host events takes time in proportion to its launches. If that is noticeable,
 * the screen says so meanwhile. */
#include <stdlib.h>

#include "tui/browser.h"

enum { UNNOTICED_MS = 30, FRAME_MS = 20 };

/* On the heap: reading cannot be interrupted, so a user who gives up leaves it to its thread. */
typedef struct {
    wt_task task;
    const char *path;
    wt_selection selection;
    wt_trace *trace;
} opening;

static bool open_trace(void *context, wt_error *error)
{
    opening *it = context;
    it->trace = wt_trace_open(it->path, error);
    return it->trace && wt_selection_check(&it->selection, it->trace, error);
}

static void draw(const char *path)
{
    wt_area screen = wt_whole_screen();
    erase();
    wt_pen keys = {.area = wt_cut_bottom(&screen, 1)};
    wt_draw(&keys, WT_KEY, " Esc");
    wt_draw(&keys, WT_PLAIN, " cancels");
    wt_draw_notice(screen, wt_phrase("Opening %s", path).text);
    refresh();
}

bool wt_open_watched(const wt_browse_options *options, wt_trace **trace, wt_error *error)
{
    *trace = NULL;
    opening *it = calloc(1, sizeof *it);
    if (!it) return wt_fail_memory(error);
    it->path = options->path;
    it->selection = options->analysis.shown;
    wt_task_start(&it->task, open_trace, it);
    for (int patience_ms = UNNOTICED_MS; !wt_task_await(&it->task, patience_ms); patience_ms = FRAME_MS) {
        if (wt_key_take_through(WT_ESCAPE) || wt_key_take_through('Q') ||
            wt_key_take_through(WT_KEY_HANGUP)) {
            pthread_detach(it->task.thread);
            return true;
        }
        draw(options->path);
    }
    bool ok = it->task.ok || wt_fail(error, "%s", it->task.error.message);
    if (ok)
        *trace = it->trace;
    else
        wt_trace_close(it->trace);
    free(it);
    return ok;
}

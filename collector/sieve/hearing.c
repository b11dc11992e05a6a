#include "collector/sieve/hearing.h"

#include <stdio.h>
#include <stdlib.h>

struct wt_hearing {
    const wt_triggers *triggers;
    char path[32];
    wt_edition edition;
    wt_digest past; /* all that came before the batch */
};

wt_hearing *wt_hearing_open(const wt_capture *capture, const char *trace_path, wt_shelf *shelf,
                            wt_spool *spool, wt_error *error)
{
    wt_hearing *hearing = calloc(1, sizeof *hearing);
    if (!hearing) {
        (void)wt_fail_memory(error);
        return NULL;
    }
    hearing->triggers = &capture->triggers;
    hearing->edition = (wt_edition){.shelf = shelf, .spool = spool, .options = ""};
    int fd = wt_open_scratch_file(trace_path, error);
    snprintf(hearing->path, sizeof hearing->path, "/proc/self/fd/%d", fd);
    wt_process process = {.run_id = capture->run_id, .values = capture->values};
    if (fd >= 0) hearing->edition.writer = wt_writer_open(fd, "the trace's scratch file", &process, error);
    if (hearing->edition.writer) return hearing;
    free(hearing);
    return NULL;
}

void wt_hearing_close(wt_hearing *hearing)
{
    if (!hearing) return;
    wt_writer_close(hearing->edition.writer, NULL, NULL);
    wt_edition_free(&hearing->edition);
    wt_digest_free(&hearing->past);
    free(hearing);
}

static bool judge(wt_hearing *hearing, const wt_entries *batch, uint8_t *verdicts, wt_error *error)
{
    const wt_triggers *triggers = hearing->triggers;
    wt_edition *edition = &hearing->edition;
    return wt_edition_restart(edition, error) && wt_edition_add_digest(edition, &hearing->past, error) &&
           wt_edition_add(edition, batch, error) && wt_writer_flush(edition->writer, error) &&
           triggers->judge(triggers->judge_context, hearing->path, verdicts, edition->launches, error);
}

bool wt_hearing_hold(wt_hearing *hearing, const wt_entries *batch, uint8_t *verdicts, wt_error *error)
{
    const wt_entry *entry = batch->first;
    while (entry && !entry->chunks.count)
        entry = entry->next;
    if (entry && !judge(hearing, batch, verdicts, error)) return false;
    for (entry = batch->first; entry; entry = entry->next)
        if (!wt_digest_add(&hearing->past, &entry->event)) return wt_fail_memory(error);
    return true;
}

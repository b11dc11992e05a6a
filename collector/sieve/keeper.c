/* Without a window the file is only appended to. With one it is written anew from time to time, in place: it
 * keeps its lock and its permissions, and any prefix of it is a trace. */
#include "collector/sieve/keeper.h"

#include "base/system.h"

enum {
    MOST_HELD_ENTRIES = 4 * WT_MOST_HELD_LAUNCHES,
    PAUSES_PER_REWRITE = 20, /* so rewriting takes about 5% of the time at most */
    FRAME_BYTES = 1024,      /* the gaps, the ending, the index, and the frames of records */
    TRIM_SHARE = 16, /* of a window's launches, at most one in so many goes before it is measured again */
};

static const uint64_t LEAST_REWRITE_PAUSE_NS = WT_SECOND_NS;

void wt_keeper_start(wt_keeper *keeper, const wt_triggers *triggers, wt_writer *file, wt_shelf *shelf,
                     wt_spool *spool)
{
    const char *options = triggers->options;
    *keeper = (wt_keeper){
        .triggers = triggers,
        .edition = {.writer = file, .shelf = shelf, .spool = spool, .options = options},
        .recent = {.spool = spool, .options = options, .is_bounded = true},
        .kept = {.spool = spool, .options = options, .is_bounded = wt_triggers_have_window(triggers)},
    };
}

void wt_keeper_free(wt_keeper *keeper)
{
    wt_reel_free(&keeper->recent);
    wt_reel_free(&keeper->kept);
    wt_edition_free(&keeper->edition);
}

static bool trim(wt_reel *reel, uint64_t most_launches, uint64_t most_bytes)
{
    bool ok = true;
    while (ok && (reel->launches > most_launches ||
                  (reel->launches > 1 &&
                   (reel->file_bytes > most_bytes || reel->entries.count > MOST_HELD_ENTRIES))))
        ok = wt_reel_omit_oldest(reel);
    return ok;
}

static uint64_t limit_or(uint64_t limit, uint64_t otherwise)
{
    return limit ? limit : otherwise;
}

static bool keep(wt_keeper *keeper, wt_entry *entry)
{
    const wt_triggers *triggers = keeper->triggers;
    keeper->has_changed = true;
    bool ok = wt_reel_move(&keeper->recent, &keeper->kept);
    return wt_reel_push(&keeper->kept, entry) && ok &&
           (!wt_triggers_have_window(triggers) ||
            trim(&keeper->kept, limit_or(triggers->last, WT_MOST_HELD_LAUNCHES),
                 limit_or(triggers->max_size_bytes, UINT64_MAX)));
}

static bool stop_after(wt_keeper *keeper, wt_entry *launch)
{
    const char *options = keeper->triggers->options;
    keeper->result.has_stopped = true;
    keeper->result.stop_launch = launch->event.launch.number;
    wt_entry *gap = wt_entry_new(&(wt_host_event){
        .kind = WT_HOST_GAP, .flags = WT_GAP_STOPPED, .data = options, .data_bytes = strlen(options)});
    bool ok = keep(keeper, launch);
    return gap && keep(keeper, gap) && ok;
}

static bool take(wt_keeper *keeper, wt_entry *entry, unsigned verdict)
{
    const wt_triggers *triggers = keeper->triggers;
    wt_sifting *result = &keeper->result;
    if (result->has_stopped) {
        /* Losses are told late, and may be of the launches that were kept. */
        if (entry->event.kind == WT_HOST_GAP) return keep(keeper, entry);
        wt_entry_free(entry, keeper->kept.spool);
        return true;
    }
    result->blind_launches += (verdict & WT_VERDICT_BLIND) != 0;
    if (verdict & WT_VERDICT_STOP && result->stop_matches++ == triggers->skip)
        return stop_after(keeper, entry);
    if (!triggers->keeps_only_matches || verdict & WT_VERDICT_WHEN) return keep(keeper, entry);
    return wt_reel_push(&keeper->recent, entry) && trim(&keeper->recent, triggers->before, UINT64_MAX);
}

bool wt_keeper_take(wt_keeper *keeper, wt_entry *entry, unsigned verdict, wt_error *error)
{
    return take(keeper, entry, verdict) || wt_fail_memory(error);
}

/* The most that the window takes in the file, which has been emptied. False if memory ran out. */
static bool measure_window(wt_keeper *keeper, uint64_t *file_bytes)
{
    wt_reel *window = &keeper->kept;
    const wt_entries *parts[] = {&window->head.entries, &window->entries, &window->tail.entries};
    wt_loans loans = {0};
    bool ok = true;
    uint64_t total = wt_writer_size(keeper->edition.writer) + FRAME_BYTES;
    for (size_t i = 0; i < WT_COUNT(parts); i++)
        for (wt_entry *entry = parts[i]->first; ok && entry; entry = entry->next) {
            total += wt_entry_measure(entry, &window->scratch);
            ok = wt_loans_need(&loans, &entry->event);
        }
    *file_bytes = total + wt_shelf_measure(keeper->edition.shelf, &loans);
    wt_loans_free(&loans);
    return ok;
}

/* A launch that goes may take its code and its stack along, so the window shrinks in steps. */
static bool fit_window(wt_keeper *keeper)
{
    wt_reel *window = &keeper->kept;
    uint64_t most_bytes = keeper->triggers->max_size_bytes, file_bytes;
    while (most_bytes && window->launches > 1) {
        if (!measure_window(keeper, &file_bytes)) return false;
        if (file_bytes <= most_bytes) break;
        uint64_t wanted_bytes = window->file_bytes - WT_MIN(file_bytes - most_bytes, window->file_bytes);
        uint64_t fewest = window->launches - 1 - window->launches / TRIM_SHARE;
        while (window->launches > fewest && window->file_bytes > wanted_bytes)
            if (!wt_reel_omit_oldest(window)) return false;
    }
    return true;
}

static bool rewrite_window(wt_keeper *keeper, wt_error *error)
{
    wt_edition *edition = &keeper->edition;
    uint64_t start_ns = wt_now_ns();
    bool ok = wt_edition_restart(edition, error) && (fit_window(keeper) || wt_fail_memory(error)) &&
              wt_edition_add_digest(edition, &keeper->kept.head, error) &&
              wt_edition_add(edition, &keeper->kept.entries, error) &&
              wt_edition_add_digest(edition, &keeper->kept.tail, error);
    uint64_t end_ns = wt_now_ns();
    keeper->next_rewrite_ns =
        end_ns + WT_MAX(LEAST_REWRITE_PAUSE_NS, PAUSES_PER_REWRITE * (end_ns - start_ns));
    keeper->has_changed = false;
    return ok;
}

static bool append_kept(wt_keeper *keeper, wt_error *error)
{
    bool ok = wt_edition_add(&keeper->edition, &keeper->kept.entries, error);
    keeper->result.kept_launches += keeper->kept.launches;
    wt_reel_clear(&keeper->kept);
    return ok;
}

static bool update_file(wt_keeper *keeper, bool is_due, wt_error *error)
{
    if (!wt_triggers_have_window(keeper->triggers)) return append_kept(keeper, error);
    return !is_due || rewrite_window(keeper, error);
}

bool wt_keeper_save(wt_keeper *keeper, wt_error *error)
{
    return update_file(keeper, keeper->has_changed && wt_now_ns() >= keeper->next_rewrite_ns, error) &&
           wt_writer_flush(keeper->edition.writer, error);
}

bool wt_keeper_finish(wt_keeper *keeper, wt_error *error)
{
    if (!trim(&keeper->recent, 0, UINT64_MAX) || !wt_reel_move(&keeper->recent, &keeper->kept))
        return wt_fail_memory(error);
    if (!update_file(keeper, true, error) || !wt_writer_flush(keeper->edition.writer, error)) return false;
    uint64_t most_bytes = keeper->triggers->max_size_bytes;
    keeper->result.kept_launches += keeper->kept.launches;
    keeper->result.is_too_large = most_bytes && wt_writer_size(keeper->edition.writer) > most_bytes;
    return true;
}

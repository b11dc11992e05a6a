#include "collector/sieve/reel.h"

#include <stdlib.h>

static void append(wt_reel *reel, wt_entry *entry)
{
    wt_entries_append(&reel->entries, entry);
    reel->launches += entry->counts;
    reel->file_bytes += wt_entry_measure(entry, &reel->scratch);
}

static wt_entry *take_first(wt_reel *reel)
{
    wt_entry *entry = wt_entries_take_first(&reel->entries);
    if (!entry) return NULL;
    reel->launches -= entry->counts;
    reel->file_bytes -= entry->file_bytes;
    return entry;
}

static bool omit(const wt_reel *reel, wt_digest *digest, wt_entry *entry)
{
    bool ok = wt_digest_add(digest, &entry->event);
    wt_entry_free(entry, reel->spool);
    return ok;
}

/* Empties the digest into a list that ends with its gap. */
static bool unfold(const wt_reel *reel, wt_digest *digest, wt_entries *entries)
{
    *entries = (wt_entries){0};
    if (!digest->is_used) return true;
    wt_host_event event = wt_digest_gap(digest, reel->options);
    wt_entry *gap = wt_entry_new(&event);
    if (!gap) return false;
    *entries = digest->entries;
    digest->entries = (wt_entries){0};
    wt_digest_free(digest);
    wt_entries_append(entries, gap);
    return true;
}

bool wt_reel_push(wt_reel *reel, wt_entry *entry)
{
    reel->since_launch = entry->counts ? 0 : reel->since_launch + 1;
    if (reel->is_bounded && reel->since_launch > WT_MOST_EVENTS_BETWEEN_LAUNCHES)
        return omit(reel, &reel->tail, entry);
    wt_entries omitted;
    bool ok = unfold(reel, &reel->tail, &omitted);
    for (wt_entry *remnant; (remnant = wt_entries_take_first(&omitted));)
        append(reel, remnant);
    append(reel, entry);
    return ok;
}

/* Up to the last gap before the next launch, since two gaps in a row say no more than one. */
static size_t count_oldest(const wt_reel *reel)
{
    size_t count = 0, seen = 0;
    for (const wt_entry *entry = reel->entries.first; entry && !(count && entry->counts);
         entry = entry->next) {
        seen++;
        bool is_gap = entry->event.kind == WT_HOST_GAP && entry->event.flags & WT_GAP_OMITTED;
        if (entry->counts || (count && is_gap)) count = seen;
    }
    return count;
}

bool wt_reel_omit_oldest(wt_reel *reel)
{
    bool ok = true;
    for (size_t count = count_oldest(reel); count > 0; count--)
        ok &= omit(reel, &reel->head, take_first(reel));
    return ok;
}

static bool move_digest(const wt_reel *from, wt_digest *digest, wt_reel *to)
{
    wt_entries omitted;
    bool ok = unfold(from, digest, &omitted);
    for (wt_entry *entry; (entry = wt_entries_take_first(&omitted));)
        ok &= wt_reel_push(to, entry);
    return ok;
}

bool wt_reel_move(wt_reel *from, wt_reel *to)
{
    bool ok = move_digest(from, &from->head, to);
    for (wt_entry *entry; (entry = take_first(from));)
        ok &= wt_reel_push(to, entry);
    from->since_launch = 0;
    return move_digest(from, &from->tail, to) && ok;
}

void wt_reel_clear(wt_reel *reel)
{
    wt_entries_free(&reel->entries, reel->spool);
    reel->launches = reel->file_bytes = 0;
}

void wt_reel_free(wt_reel *reel)
{
    wt_reel_clear(reel);
    wt_digest_free(&reel->head);
    wt_digest_free(&reel->tail);
    free(reel->scratch.items);
}

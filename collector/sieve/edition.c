/* Records of one kind stand together, where they compress best. Ends come last, so that a trace which is cut
 * off calls no launch finished whose events it lacks. */
#include "collector/sieve/edition.h"

#include <stdlib.h>

static bool add_events(wt_edition *edition, const wt_entries *entries, wt_error *error)
{
    for (const wt_entry *entry = entries->first; entry; entry = entry->next) {
        wt_host_event event = entry->event;
        if (event.kind == WT_HOST_LAUNCH) event.launch.number = edition->launches++;
        if (!wt_writer_add_host_event(edition->writer, &event, error)) return false;
    }
    return true;
}

static bool add_chunks(wt_edition *edition, const wt_entry *launch, uint64_t index, wt_error *error)
{
    wt_bytes *chunk = &edition->chunk;
    for (size_t i = 0; i < launch->chunks.count; i++)
        if (!wt_spool_get(edition->spool, launch->chunks.items[i], chunk, error) ||
            !wt_writer_copy_chunk(edition->writer, wt_cursor_over(chunk->items, chunk->count), index, error))
            return false;
    return true;
}

static bool add_end(wt_edition *edition, const wt_entry *launch, uint64_t index, wt_error *error)
{
    if (!launch->end) return true;
    wt_host_event end = *launch->end;
    end.launch_end.number = index;
    return wt_writer_add_host_event(edition->writer, &end, error);
}

typedef bool launch_part(wt_edition *edition, const wt_entry *launch, uint64_t index, wt_error *error);

static bool add_parts(wt_edition *edition, const wt_entries *entries, uint64_t index, launch_part *add,
                      wt_error *error)
{
    for (const wt_entry *entry = entries->first; entry; entry = entry->next)
        if (entry->event.kind == WT_HOST_LAUNCH && !add(edition, entry, index++, error)) return false;
    return true;
}

bool wt_edition_add(wt_edition *edition, const wt_entries *entries, wt_error *error)
{
    for (const wt_entry *entry = entries->first; entry; entry = entry->next)
        if (!wt_loans_need(&edition->loans, &entry->event)) return wt_fail_memory(error);
    uint64_t first_index = edition->launches;
    return wt_shelf_lend(edition->shelf, &edition->loans, edition->writer, error) &&
           add_events(edition, entries, error) &&
           add_parts(edition, entries, first_index, add_chunks, error) &&
           add_parts(edition, entries, first_index, add_end, error);
}

bool wt_edition_add_digest(wt_edition *edition, const wt_digest *digest, wt_error *error)
{
    if (!digest->is_used) return true;
    wt_host_event gap = wt_digest_gap(digest, edition->options);
    return wt_edition_add(edition, &digest->entries, error) &&
           wt_writer_add_host_event(edition->writer, &gap, error);
}

bool wt_edition_restart(wt_edition *edition, wt_error *error)
{
    wt_loans_free(&edition->loans);
    edition->launches = 0;
    return wt_writer_rewind(edition->writer, error);
}

void wt_edition_free(wt_edition *edition)
{
    wt_loans_free(&edition->loans);
    free(edition->chunk.items);
}

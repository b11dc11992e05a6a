#include "collector/sieve/entry.h"

#include <stdlib.h>

#include "format/records.h"

/* Beyond their own bytes: a record's type and length, and a chunk's place in the index. */
enum { RECORD_HEAD_BYTES = 6, INDEX_ENTRY_BYTES = 96 };

wt_entry *wt_entry_new(const wt_host_event *event)
{
    size_t data_bytes = event->data ? event->data_bytes : 0;
    wt_entry *entry = calloc(1, sizeof *entry + data_bytes + 1);
    if (!entry) return NULL;
    entry->event = *event;
    entry->event.data = entry->data;
    entry->event.data_bytes = data_bytes;
    if (data_bytes) memcpy(entry->data, event->data, data_bytes);
    return entry;
}

void wt_entry_drop_chunks(wt_entry *entry, wt_spool *spool)
{
    for (size_t i = 0; i < entry->chunks.count; i++)
        wt_spool_drop(spool, entry->chunks.items[i]);
    entry->chunks.count = entry->chunk_bytes = 0;
}

void wt_entry_free(wt_entry *entry, wt_spool *spool)
{
    if (!entry) return;
    wt_entry_drop_chunks(entry, spool);
    free(entry->chunks.items);
    free(entry->end);
    free(entry);
}

uint64_t wt_entry_measure(wt_entry *entry, wt_bytes *scratch)
{
    if (entry->file_bytes) return entry->file_bytes;
    wt_bytes_clear(scratch);
    wt_put_record(scratch, WT_RECORD_HOST_EVENT, &entry->event);
    if (entry->end) wt_put_record(scratch, WT_RECORD_HOST_EVENT, entry->end);
    return entry->file_bytes = scratch->count + (entry->end ? 2 : 1) * RECORD_HEAD_BYTES +
                               entry->chunk_bytes + entry->chunks.count * INDEX_ENTRY_BYTES;
}

void wt_entries_append(wt_entries *entries, wt_entry *entry)
{
    entry->previous = entries->last;
    entry->next = NULL;
    *(entries->last ? &entries->last->next : &entries->first) = entry;
    entries->last = entry;
    entries->count++;
}

void wt_entries_remove(wt_entries *entries, wt_entry *entry)
{
    *(entry == entries->first ? &entries->first : &entry->previous->next) = entry->next;
    *(entry == entries->last ? &entries->last : &entry->next->previous) = entry->previous;
    entries->count--;
}

wt_entry *wt_entries_take_first(wt_entries *entries)
{
    wt_entry *first = entries->first;
    if (first) wt_entries_remove(entries, first);
    return first;
}

void wt_entries_free(wt_entries *entries, wt_spool *spool)
{
    for (wt_entry *entry; (entry = wt_entries_take_first(entries));)
        wt_entry_free(entry, spool);
}

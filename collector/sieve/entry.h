/* A host event that is held back from the trace; of a launch, with its warp events and its end. */
#ifndef WT_COLLECTOR_SIEVE_ENTRY_H
#define WT_COLLECTOR_SIEVE_ENTRY_H

#include "collector/sieve/spool.h"
#include "format/host.h"

typedef struct wt_entry {
    struct wt_entry *previous, *next;
    wt_host_event event; /* a launch has its number in the run */
    uint64_t file_bytes; /* the most that all of it takes in a trace; 0 until it has been measured */
    /* The rest is of a launch. */
    WT_ARRAY(wt_spooled) chunks;
    uint64_t chunk_bytes;
    wt_host_event *end;
    size_t orders; /* for code, on the shelf when it ended: it needs none of the later ones */
    bool is_running;
    bool counts; /* for --last and --before: it has warp events, or the engine gives none */
    char data[];
} wt_entry;

/* Starts zeroed. */
typedef struct {
    wt_entry *first, *last;
    size_t count;
} wt_entries;

/* Copies the event. NULL if memory ran out. */
wt_entry *wt_entry_new(const wt_host_event *event);
/* `spool` may be NULL for what is no launch, here and below. */
void wt_entry_drop_chunks(wt_entry *entry, wt_spool *spool);
void wt_entry_free(wt_entry *entry, wt_spool *spool);
/* Sets `file_bytes`, and returns it. */
uint64_t wt_entry_measure(wt_entry *entry, wt_bytes *scratch);

void wt_entries_append(wt_entries *entries, wt_entry *entry);
void wt_entries_remove(wt_entries *entries, wt_entry *entry);
/* NULL if there is none. */
wt_entry *wt_entries_take_first(wt_entries *entries);
void wt_entries_free(wt_entries *entries, wt_spool *spool);

#endif

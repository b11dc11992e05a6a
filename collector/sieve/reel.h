/* Host events in their order, of which the oldest can be left out. For one thread to use. A function that
 * returns false has run out of memory. */
#ifndef WT_COLLECTOR_SIEVE_REEL_H
#define WT_COLLECTOR_SIEVE_REEL_H

#include "collector/sieve/digest.h"

/* Where a reel is bounded, what comes after so many events without a launch that counts is left out. */
enum { WT_MOST_EVENTS_BETWEEN_LAUNCHES = 8192 };

/* Starts zeroed but for the first three. */
typedef struct {
    wt_spool *spool;
    const char *options; /* for its gaps */
    bool is_bounded;

    wt_digest head; /* what was left out before the entries */
    wt_entries entries;
    wt_digest tail;    /* and after them */
    uint64_t launches; /* of the entries, those that count */
    uint64_t file_bytes;
    size_t since_launch;
    wt_bytes scratch;
} wt_reel;

/* Takes over the entry, also on failure. */
bool wt_reel_push(wt_reel *reel, wt_entry *entry);
/* Leaves out the oldest launch that counts, with all before it. */
bool wt_reel_omit_oldest(wt_reel *reel);
/* Pushes all that `from` holds, its gaps too. */
bool wt_reel_move(wt_reel *from, wt_reel *to);
/* Frees the entries, which have been written. */
void wt_reel_clear(wt_reel *reel);
void wt_reel_free(wt_reel *reel);

#endif

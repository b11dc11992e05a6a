/* What must be remembered of a stretch of host events that is left out, for the later ones to be read: what
 * it made and did not destroy, what it destroyed and had not made, the latest freed memory, and its errors.
 * Its size depends on what the program holds at one time, not on the stretch's length. */
#ifndef WT_COLLECTOR_SIEVE_DIGEST_H
#define WT_COLLECTOR_SIEVE_DIGEST_H

#include "base/map.h"
#include "collector/sieve/entry.h"

/* Allocations and their frees that stay, so that a later use of the memory is known for what it is. */
enum { WT_DIGEST_FREED_EVENTS = 512 };

/* Starts zeroed. */
typedef struct {
    wt_entries entries; /* in their order */
    wt_map by_key;
    wt_entry *freed[WT_DIGEST_FREED_EVENTS];
    size_t freed_count, edge_count, assert_count;
    uint64_t launches;
    bool is_used;
} wt_digest;

/* Takes in the stretch's next event, which may be the gap of another digest. False if memory ran out. */
bool wt_digest_add(wt_digest *digest, const wt_host_event *event);
/* What follows its entries in a trace. The text is borrowed. */
wt_host_event wt_digest_gap(const wt_digest *digest, const char *options);
/* Leaves it zeroed. */
void wt_digest_free(wt_digest *digest);

#endif

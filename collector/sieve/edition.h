/* A trace that is made of held entries, and of what they need from the shelf. For one thread to use. */
#ifndef WT_COLLECTOR_SIEVE_EDITION_H
#define WT_COLLECTOR_SIEVE_EDITION_H

#include "collector/sieve/digest.h"
#include "collector/sieve/shelf.h"

/* Starts zeroed but for the first four, which are borrowed. */
typedef struct {
    wt_writer *writer;
    wt_shelf *shelf;
    wt_spool *spool;
    const char *options; /* for its gaps */

    wt_loans loans;
    uint64_t launches; /* written so far */
    wt_bytes chunk;
} wt_edition;

/* Appends the entries, and whatever has come to the shelf for earlier ones. */
bool wt_edition_add(wt_edition *edition, const wt_entries *entries, wt_error *error);
/* Appends the digest and its gap, if it was used. */
bool wt_edition_add_digest(wt_edition *edition, const wt_digest *digest, wt_error *error);
/* Empties the trace. */
bool wt_edition_restart(wt_edition *edition, wt_error *error);
void wt_edition_free(wt_edition *edition);

#endif

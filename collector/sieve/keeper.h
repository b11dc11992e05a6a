/* Decides by the triggers what becomes of each judged entry, and writes those that stay. For one thread to
 * use. */
#ifndef WT_COLLECTOR_SIEVE_KEEPER_H
#define WT_COLLECTOR_SIEVE_KEEPER_H

#include "collector/sieve/edition.h"
#include "collector/sieve/reel.h"
#include "collector/triggers.h"

typedef struct {
    const wt_triggers *triggers;
    wt_edition edition;
    wt_reel recent; /* with --when: what a later match may yet bring in */
    wt_reel kept;   /* the window; or without one, what is not yet written */
    bool has_changed;
    uint64_t next_rewrite_ns;
    wt_sifting result;
} wt_keeper;

/* All must outlive it. */
void wt_keeper_start(wt_keeper *keeper, const wt_triggers *triggers, wt_writer *file, wt_shelf *shelf,
                     wt_spool *spool);
void wt_keeper_free(wt_keeper *keeper);

/* Takes over the run's next entry, also on failure. The verdict is 0 for what is no launch. */
bool wt_keeper_take(wt_keeper *keeper, wt_entry *entry, unsigned verdict, wt_error *error);
/* Brings the file up to date, as far as that is cheap. */
bool wt_keeper_save(wt_keeper *keeper, wt_error *error);
/* Writes all that stays. The file is then ready to be closed. */
bool wt_keeper_finish(wt_keeper *keeper, wt_error *error);

#endif

/* Runs a program over the events of one block. Private to analyzer/predicate/. */
#ifndef WT_ANALYZER_PREDICATE_BLOCK_H
#define WT_ANALYZER_PREDICATE_BLOCK_H

#include <stdatomic.h>

#include "analyzer/predicate/evaluate.h"

typedef struct wt_block wt_block;

/* One thread's means of running a pass. */
typedef struct {
    wt_evaluation at; /* with its program, view, memo and opcodes */
    unsigned pass;
    const wt_search *search;
    const wt_consumer *consumer;
    void *consumer_strand;
    wt_lanes *columns;                /* room for the program's */
    const wt_site_worth *site_worths; /* by the batch's site */
} wt_pass;

static inline bool wt_pass_is_last(const wt_pass *pass)
{
    return pass->pass + 1 == pass->at.program->passes;
}

/* NULL if memory ran out. */
wt_block *wt_block_new(const wt_program *program, uint64_t number);
/* For a block that outlives its run: counts it in `bytes_in_use` until it is freed. Fails if that passes
 * WT_SEARCH_MAX_STATE_BYTES. */
bool wt_block_keep(wt_block *block, atomic_size_t *bytes_in_use, wt_error *error);
void wt_block_free(wt_block *block);

/* Takes in the block's next events. In the last pass of a search by event, the consumer gets the matches. */
bool wt_block_read(wt_block *block, wt_pass *pass, const wt_run *run, wt_error *error);
/* After its last pass: in a search by thread, the consumer gets the matches. */
bool wt_block_finish(wt_block *block, wt_pass *pass, wt_error *error);

#endif

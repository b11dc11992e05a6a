/* What lets a check pass over most events of a chunk: where its global events are, what they reach, and which
 * blocks only do again what the block before did. */
#ifndef WT_ANALYZER_MODEL_OUTLINE_H
#define WT_ANALYZER_MODEL_OUTLINE_H

#include "analyzer/model/buffers.h"
#include "format/batch.h"

typedef struct {
    /* This run and the one before are whole blocks with the same events in the same order. They may differ
     * only in global addresses, values, times and the SM. */
    bool is_twin;
    uint32_t first_global, global_count; /* among the outline's `globals` */
} wt_run_outline;

/* All events of a site in WT_GLOBAL space together. */
typedef struct {
    const wt_event *first; /* NULL if there are none, or the site is in another space */
    wt_span bounds;        /* the least that holds each wt_event_span */
    uint64_t address_bits; /* every address is a multiple of the lowest of these */
} wt_reach;

/* Starts zeroed, and can be reused. */
typedef struct {
    WT_ARRAY(wt_run_outline) runs; /* by the batch's run */
    WT_ARRAY(uint32_t) globals;    /* the events in WT_GLOBAL space, counted from their run's first */
    WT_ARRAY(wt_reach) reaches;    /* by the batch's site */
} wt_outline;

/* False if memory ran out. */
bool wt_outline_batch(wt_outline *outline, const wt_batch *batch, uint32_t block_threads);
void wt_outline_free(wt_outline *outline);

#endif

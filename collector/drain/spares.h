/* Piles that one thread has emptied, kept with their memory for later blocks. */
#ifndef WT_COLLECTOR_DRAIN_SPARES_H
#define WT_COLLECTOR_DRAIN_SPARES_H

#include "collector/drain/pile.h"

enum { WT_MOST_SPARE_BYTES = 32 << 20 };

/* Starts zeroed. A pile's memory only grows, so the large ones are kept apart and go out first: else each
 * would in time be given a large block. */
typedef struct {
    WT_ARRAY(wt_pile *) small, large;
    size_t bytes;
} wt_spares;

/* A pile to start. NULL if memory ran out. */
wt_pile *wt_spares_take(wt_spares *spares);
/* Keeps the pile, or frees it. */
void wt_spares_give(wt_spares *spares, wt_pile *block);
void wt_spares_free(wt_spares *spares);

#endif

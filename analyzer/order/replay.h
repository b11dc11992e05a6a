/* Plays the logs of some blocks in an order in which they can have run, works out what each access knows, and
 * hands it to the shadow. Where the recording leaves the order open, it takes the one that tells the most. */
#ifndef WT_ANALYZER_ORDER_REPLAY_H
#define WT_ANALYZER_ORDER_REPLAY_H

#include "analyzer/order/shadow.h"

/* Working memory, for one thread. */
typedef struct wt_replay wt_replay;

typedef enum {
    WT_REPLAY_CLEAN,        /* no conflict, whatever values were stored */
    WT_REPLAY_DONE,         /* any races have been added */
    WT_REPLAY_SHARED_FLAGS, /* not checked: threads signal by plain shared accesses, whose order is unknown */
    WT_REPLAY_TOO_LARGE,    /* checked only in part: the clocks outgrew their allowance */
    WT_REPLAY_NO_MEMORY,
} wt_replay_result;

wt_replay *wt_replay_new(void);
void wt_replay_free(wt_replay *replay);

wt_replay_result wt_replay_run(wt_replay *replay, const wt_replaying *replaying, unsigned block_warps);

#endif

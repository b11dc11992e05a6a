/* Reads a launch again, for the whole logs of blocks that must be replayed together. */
#ifndef WT_ANALYZER_ORDER_GATHER_H
#define WT_ANALYZER_ORDER_GATHER_H

#include "analyzer/checks/check.h"
#include "analyzer/order/log.h"

typedef struct {
    bool is_global, with_flags;          /* see wt_scribing */
    uint64_t first_cluster, end_cluster; /* without clusters, each block is one */
    /* Whether to log an access. Any thread may call it. */
    bool (*is_checked)(const void *context, const wt_view *view, const wt_event *event,
                       const wt_origin *origin);
    const void *context;
} wt_gathering;

/* Starts zeroed. */
typedef struct {
    WT_ARRAY(wt_step_log) logs; /* in wt_cluster_order; none for a block that can't take part in a race */
    WT_ARRAY(wt_origins) origins;
    size_t size_bytes;
    bool lacks_times;  /* see wt_scribing */
    bool is_too_large; /* then logs are missing */
} wt_gathered;

bool wt_gather(const wt_checking *checking, const wt_launch *launch, const wt_gathering *gathering,
               wt_gathered *gathered, wt_error *error);
void wt_gathered_free(wt_gathered *gathered);

/* Whether events that the launch made may be missing, so that a missing barrier or fence proves nothing. */
bool wt_launch_has_holes(const wt_trace *trace, const wt_launch *launch);

#endif

/* Pairs up the operations that nothing orders and whose bounds conflict in some buffer. */
#ifndef WT_ANALYZER_ORDER_OVERLAPS_H
#define WT_ANALYZER_ORDER_OVERLAPS_H

#include "analyzer/order/host_order.h"
#include "analyzer/order/usage.h"

typedef struct {
    size_t earlier, later; /* among the order's operations */
    const wt_buffer *buffer;
} wt_overlap;

/* Starts zeroed. */
typedef struct {
    WT_ARRAY(wt_overlap) list; /* by the later operation, then by the earlier, newest first */
    /* The first launch of a pair that was left out because one of them waits for, or signals, others through
     * memory; or NULL. */
    const wt_host_event *coordinated;
    bool is_partial; /* there were too many */
} wt_overlaps;

/* The usages are by the order's operations; this sorts them, after which no more may be added. False if
 * memory ran out. The caller frees `overlaps->list.items`. */
bool wt_find_overlaps(const wt_host_order *order, wt_usages *usages, wt_overlaps *overlaps);

#endif

/* Which of the host's operations on the GPU are in order, by streams, events, graph edges and waits. Where
 * the trace can't tell, as with callbacks or other host threads, they are taken to be. */
#ifndef WT_ANALYZER_ORDER_HOST_ORDER_H
#define WT_ANALYZER_ORDER_HOST_ORDER_H

#include "analyzer/model/trace.h"

/* Operations that can run at once beyond this many are taken to be in order with some others. */
enum { WT_MAX_CHAINS = 128 };

/* A launch, a copy, a memset or a stream-ordered free. Each is a link in a chain of ordered ones. */
typedef struct {
    const wt_host_event *event;
    uint32_t chain, link; /* links count from 1 */
    size_t clock;         /* where wt_host_order.clocks has, for each chain, the last link before it */
    uint32_t clock_chains;
} wt_operation;

/* Starts zeroed. */
typedef struct {
    WT_ARRAY(wt_operation) operations; /* in the host's order */
    WT_ARRAY(uint32_t) clocks;
    uint32_t chain_count;
    bool lacks_threads; /* the trace does, so a flag may have been set unseen */
    bool ran_out_of_chains;
    bool waits_on_values; /* a stream waited on a word of memory, and was taken to wait for everything */
} wt_host_order;

/* False if memory ran out. */
bool wt_host_order_read(wt_host_order *order, const wt_trace *trace);
void wt_host_order_free(wt_host_order *order);

/* Whether `earlier` has ended before `later` begins. It must come first in the host's order. */
static inline bool wt_operation_precedes(const wt_host_order *order, const wt_operation *earlier,
                                         const wt_operation *later)
{
    return earlier->chain < later->clock_chains &&
           order->clocks.items[later->clock + earlier->chain] >= earlier->link;
}

#endif

/* What launches, copies, memsets and frees did to each buffer: first as bounds, and on demand to the byte. */
#ifndef WT_ANALYZER_ORDER_USAGE_H
#define WT_ANALYZER_ORDER_USAGE_H

#include "analyzer/checks/tally.h"
#include "analyzer/order/footprint.h"

typedef struct {
    const wt_buffer *buffer;
    size_t operation; /* the caller's number for it */
    wt_span bounds[WT_USE_COUNT];
    bool polls;    /* a load that may wait for somebody else: volatile, acquiring or repeated */
    bool acquires; /* an atomic whose result is used, with a fence after it */
} wt_usage;

/* Starts zeroed. Functions without a wt_error return false if memory ran out. */
typedef struct {
    WT_ARRAY(wt_usage) list;
    wt_map index;
} wt_usages;

/* Joins it with what that operation already has for that buffer. */
bool wt_usages_add(wt_usages *usages, const wt_usage *usage);
/* The view needs its outline. */
bool wt_usages_add_view(wt_usages *usages, size_t operation, const wt_view *view, wt_origins *origins);
/* Of a copy, a memset, or a free, which counts as writing the whole buffer. */
bool wt_usages_add_call(wt_usages *usages, size_t operation, const wt_trace *trace,
                        const wt_host_event *call);
void wt_usages_free(wt_usages *usages);

/* Adds all that such a call, or a launch, touched. */
bool wt_operation_footprint(const wt_checking *checking, const wt_host_event *event, wt_footprint *footprint,
                            wt_error *error);

/* Tallies, as faults of that kind, the launch's accesses within the span that conflict with the footprint. */
bool wt_blame_launch(const wt_checking *checking, const wt_host_event *launch, const wt_footprint *against,
                     wt_span within, wt_finding_kind kind, wt_tally *tally, wt_error *error);

#endif

/* The host's calls that put work on a stream or order it, as a list, and the words for them. */
#ifndef WT_ANALYZER_INSPECT_CALLS_H
#define WT_ANALYZER_INSPECT_CALLS_H

#include "analyzer/model/place.h"
#include "analyzer/model/selection.h"
#include "base/map.h"

typedef enum { WT_BY_CALL, WT_BY_STREAM, WT_BY_DURATION } wt_call_order;

typedef struct {
    const wt_trace *trace;
    const wt_selection *selection;
    const wt_map *launches; /* the numbers of those to list, or NULL */
    wt_call_order order;
} wt_call_request;

/* Starts zeroed. */
typedef struct {
    const wt_host_event **items;
    size_t count, capacity, launch_count;
    wt_map streams; /* numbers them from 0, as they first appear */
    bool has_times;
} wt_call_list;

/* A request that leaves out launches gets launches alone. The beginnings of ranges are listed only by call.
 * Free the list also after a failure. */
bool wt_call_list_make(wt_call_list *list, const wt_call_request *request, wt_error *error);
void wt_call_list_free(wt_call_list *list);

/* A launch, a copy or a memset. */
bool wt_call_is_work(const wt_host_event *call);
/* It records an event, or waits. */
bool wt_call_orders(const wt_host_event *call);
/* An error, or a gap in the recording that nobody asked for. */
bool wt_call_is_trouble(const wt_host_event *call);

/* "copy 1.5 KiB host-to-device", "wait for event 2". May hold the trace's untrusted bytes. */
wt_label wt_call_label(const wt_trace *trace, const wt_host_event *call);
/* "40000", "0.5", "0x7f2a00000000", or for a struct "{24 bytes}". */
wt_label wt_argument_label(const wt_launch *launch, size_t index);

#endif

/* The events of one CUDA call, of which launches, copies and memsets await their times. */
#ifndef WT_COLLECTOR_TIMELINE_CALL_H
#define WT_COLLECTOR_TIMELINE_CALL_H

#include "base/array.h"
#include "collector/protocol.h"
#include "format/symbols.h"

typedef struct {
    wt_host_event event;  /* owns its data */
    wt_function function; /* of a launch: its symbol, which is borrowed, and its resources */
    bool is_awaited;      /* CUPTI has yet to speak of it */
    uint64_t order;       /* as in wt_timing_message */
} wt_work;

typedef struct wt_held_call {
    struct wt_held_call *next;
    uint64_t id; /* CUPTI's, or 0 for an event that needs no times */
    wt_work *work;
    size_t count, capacity;
    size_t awaited, first_awaited;
    uint64_t held_ns; /* since when, by the ticks */
    bool is_written, is_cancelled;
} wt_held_call;

/* Takes over the event's data, also on failure. */
bool wt_call_add(wt_held_call *call, const wt_host_event *event, const char *symbol);

/* Gives the times, and all else that CUPTI knows, to the work that they are of. Symbols are compared as
 * pointers. NULL if no such work is awaited. */
wt_work *wt_call_complete(wt_held_call *call, const wt_timing_message *timing, const char *symbol);

/* Puts a graph's nodes in the order in which the driver launched them, if that is known of all. */
void wt_call_sort(wt_held_call *call);

void wt_call_free(wt_held_call *call);

#endif

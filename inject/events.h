/* Sends host events, with when, on which thread and from where they happened. Any thread may call. */
#ifndef WT_INJECT_EVENTS_H
#define WT_INJECT_EVENTS_H

#include "inject/link.h"
#include "inject/stacks.h"

/* The caller's, which is asked of the system once. */
uint64_t wt_thread_id(void);
/* Sets the event's time and thread. */
void wt_stamp_event(wt_host_event *event);
/* Stamps the event and sends it, with its data. */
void wt_send_event(wt_host_event *event);

/* Says what could not be recorded. With WT_GAP_LOST in `flags` the trace is incomplete. */
void wt_send_gap(uint64_t flags, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif

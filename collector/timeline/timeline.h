/* Joins the timeline engine's messages into host events that have their times. For one thread to call.
 *
 * Events go out in the order in which they came, so all wait behind work whose times are still to come. The
 * wait is bounded in time and in memory. A launch that outlasts it is written without times, and gets them
 * with its WT_HOST_LAUNCH_END; a copy or a memset goes without. */
#ifndef WT_COLLECTOR_TIMELINE_TIMELINE_H
#define WT_COLLECTOR_TIMELINE_TIMELINE_H

#include "collector/recorder.h"
#include "format/writer.h"

enum { WT_MOST_HELD_EVENTS = 1 << 16, WT_LONGEST_HOLD_SECONDS = 10 };

typedef struct wt_timeline wt_timeline;

/* Writes an event, whose times are still those of wt_now_ns. It may change the event, and it must give a
 * launch its number. */
typedef bool wt_event_sink(void *context, wt_host_event *event, wt_error *error);

/* Functions go to `writer` itself. NULL if memory ran out. */
wt_timeline *wt_timeline_new(wt_writer *writer, wt_event_sink *sink, void *context);
/* Takes a WT_MESSAGE_HOST, _WORK, _TIMING or _CANCEL. */
bool wt_timeline_take(wt_timeline *timeline, wt_message *message, wt_error *error);
bool wt_timeline_tick(wt_timeline *timeline, uint64_t tick_ns, wt_error *error);
/* Writes all that is held, and says what has no times. `has_exited`: the process flushed CUPTI at its exit.
 */
bool wt_timeline_finish(wt_timeline *timeline, bool has_exited, wt_error *error);
/* Accepts NULL. */
void wt_timeline_free(wt_timeline *timeline);

#endif

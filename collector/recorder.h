/* Turns one process's messages into its trace. For one thread to call. */
#ifndef WT_COLLECTOR_RECORDER_H
#define WT_COLLECTOR_RECORDER_H

#include <sys/types.h>

#include "collector/capture.h"
#include "collector/protocol.h"
#include "collector/pulse.h"
#include "format/symbols.h"

typedef struct {
    wt_message_head head;
    union {
        wt_hello hello;
        wt_host_event host;
        wt_launch_message launch;
        wt_module_message module;
        wt_place_message place;
        wt_stack_message stack;
        wt_channel_message channel;
        wt_work_message work;
        wt_cancel_message cancel;
        wt_timing_message timing;
        wt_goodbye goodbye;
    };
    char *data; /* with a 0 after it. Whoever keeps it sets this to NULL */
    int fd;     /* or -1 */
} wt_message;

typedef struct wt_recorder wt_recorder;

/* Opens the trace, and keeps `recording`'s path and counts up to date. The pointers must outlive it. */
wt_recorder *wt_recorder_open(const wt_capture *capture, pid_t pid, wt_pulse *pulse, wt_recording *recording,
                              wt_error *error);

/* Takes a message that has a bearing on the trace. */
bool wt_recorder_take(wt_recorder *recorder, wt_message *message, wt_error *error);

/* Tells that the process has said goodbye. */
void wt_recorder_note_exit(wt_recorder *recorder);

/* To be called every `tick_ns`. Ends the process if it has hung for too long. */
bool wt_recorder_tick(wt_recorder *recorder, uint64_t tick_ns, wt_error *error);

/* True if --stop-when has matched: the recorder is then to be stopped, as the recording `has_enough`. With
 * --kill it ends the process. */
bool wt_recorder_heed_trigger(wt_recorder *recorder);

/* Takes the last records. `trouble`, unless NULL, is why the recording ends early, and goes in the trace. */
bool wt_recorder_stop(wt_recorder *recorder, const char *trouble, wt_error *error);
/* Finishes the trace and frees the recorder, which must have been stopped. */
bool wt_recorder_close(wt_recorder *recorder, const wt_ending *ending, wt_error *error);

#endif

/* What the injector and the collector say over their Unix socket. Each message is a head, the structure named
 * below, and any data. A message is sent before the GPU can act on what it tells, and the socket and the
 * mailbox both outlive their writer, so a killed process loses none. Both ends come from one build. */
#ifndef WT_COLLECTOR_PROTOCOL_H
#define WT_COLLECTOR_PROTOCOL_H

#include "collector/channel.h"
#include "format/host.h"
#include "format/symbols.h"

/* The driver loads the library that this names. */
#define WT_INJECTION_VARIABLE "CUDA_INJECTION64_PATH"
/* So does NVTX, to tell it of ranges. */
#define WT_NVTX_VARIABLE "NVTX_INJECTION64_PATH"
/* The name of a listening collector's abstract socket. Without one, a process starts its own collector. */
#define WT_SOCKET_VARIABLE "WARPTRACE_SOCKET"
/* For those collectors: the capture options, and a number that all processes of one command share. */
#define WT_OPTIONS_VARIABLE "WARPTRACE_OPTIONS"
#define WT_RUN_VARIABLE "WARPTRACE_RUN"

#define WT_PRELOAD_LIBRARY "libwarptrace.so"
#define WT_WARP_LIBRARY "libwarptrace-warp.so"
#define WT_TIMELINE_LIBRARY "libwarptrace-timeline.so"

static inline const char *wt_engine_library(wt_engine engine)
{
    return engine == WT_ENGINE_TIMELINE ? WT_TIMELINE_LIBRARY : WT_WARP_LIBRARY;
}

enum {
    WT_PROTOCOL_VERSION = 3,
    WT_COLLECTOR_FD = 3, /* where a collector started by the injector finds its socket */
    WT_MAX_MESSAGE_BYTES = 1 << 30,
    WT_MAX_STACK_FRAMES = 128,
    WT_MAX_GLOB_BYTES = 4096,
};

typedef enum {
    WT_MESSAGE_HELLO = 1, /* wt_hello; the answer is wt_settings, with a wt_pulse's descriptor */
    WT_MESSAGE_ALIVE,     /* the driver has called the injector back */
    WT_MESSAGE_KERNEL,    /* data: a kernel's symbol; the answer is a bool: whether it is wanted */
    WT_MESSAGE_REFUSED,   /* data: why nothing can be recorded, as a sentence */
    WT_MESSAGE_HOST,      /* wt_host_event, timed by wt_now_ns; data: the event's */
    WT_MESSAGE_LAUNCH,    /* wt_launch_message; data: the arguments */
    WT_MESSAGE_MODULE,    /* wt_module_message; data: the cubin */
    WT_MESSAGE_UNLOAD,    /* wt_module_message */
    WT_MESSAGE_PLACE,     /* wt_place_message; data: the function's symbol */
    WT_MESSAGE_STACK,     /* wt_stack_message; data: its frames' texts */
    WT_MESSAGE_CHANNEL,   /* wt_channel_message, with the channel's file descriptor */
    WT_MESSAGE_GOODBYE,   /* wt_goodbye; the collector closes the socket once the trace is written */
    WT_MESSAGE_MAILBOX,   /* with a mailbox's file descriptor: all later messages go through that */
    WT_MESSAGE_ON_SOCKET, /* in the mailbox: the next message comes through the socket */
    WT_MESSAGE_WORK,      /* wt_work_message; data: a launch's symbol */
    WT_MESSAGE_CANCEL,    /* wt_cancel_message */
    WT_MESSAGE_TIMING,    /* wt_timing_message; data: a launch's symbol */
} wt_message_type;

typedef struct {
    uint32_t type, fixed_bytes;
    uint64_t data_bytes;
} wt_message_head;

typedef struct {
    uint64_t version;
} wt_hello;

typedef struct {
    wt_interval launches, blocks;
    uint64_t asks_of_kernels, has_range;
    char range[WT_MAX_GLOB_BYTES];
} wt_filter_settings;

typedef struct {
    wt_filter_settings filter;
    uint64_t values; /* wt_values_mode */
    wt_channel_shape shape;
    uint64_t engine; /* wt_engine */
} wt_settings;

typedef struct {
    wt_host_event event; /* without its number and function */
    uint64_t module, pc;
    uint64_t key; /* wt_launch_key, or 0 if the launch is not recorded */
} wt_launch_message;

typedef struct {
    uint64_t module; /* numbered from 1 */
} wt_module_message;

/* Where a function's code lies on the device. */
typedef struct {
    uint64_t module, pc, size_bytes;
} wt_place_message;

/* Each text ends with a 0. A native frame has one, its object. A Python frame has an empty one, its file and
 * its function, and its offset is its line. */
typedef struct {
    uint64_t id, frame_count;
    uint64_t offsets[WT_MAX_STACK_FRAMES];
} wt_stack_message;

typedef struct {
    uint64_t context;
} wt_channel_message;

/* The timeline engine's: a launch, copy or memset that a call is about to queue, or a graph's launch. */
typedef struct {
    uint64_t call; /* CUPTI's correlation id */
    wt_host_event event;
} wt_work_message;

/* The call failed, and queued nothing. */
typedef struct {
    uint64_t call;
} wt_cancel_message;

/* What CUPTI knows of one piece of a call's work. */
typedef struct {
    uint64_t call, kind;       /* WT_HOST_LAUNCH, WT_HOST_COPY or WT_HOST_MEMSET */
    uint64_t order;            /* rises from 1 in the order in which the driver queued the work */
    uint64_t start_ns, end_ns; /* by wt_now_ns; 0 if it did not end */
    uint64_t grid[3], block[3], cluster[3];
    uint64_t registers, static_shared_bytes, dynamic_shared_bytes, local_bytes;
    uint64_t size_bytes, direction;
} wt_timing_message;

typedef struct {
    uint64_t exit_status;
} wt_goodbye;

#endif

/* What the host did, in the order in which it called CUDA. The numbers and the order of fields are stored in
 * traces: add to the end, never change. Every field is 64 bits wide, so that one encoding serves all kinds;
 * a field that a trace lacks reads as 0.
 *
 * Contexts, streams, CUDA events, graphs, ranges and stacks are numbered from 1 and never reused; 0 is none.
 */
#ifndef WT_FORMAT_HOST_H
#define WT_FORMAT_HOST_H

#include <stdint.h>

typedef enum {
    WT_HOST_CONTEXT_CREATE = 1,  /* context; data: the GPU's name */
    WT_HOST_CONTEXT_DESTROY = 2, /* frees all that the context owns */
    WT_HOST_STREAM_CREATE = 3,   /* flags: wt_stream_flag. Comes before any use, for default streams too */
    WT_HOST_STREAM_DESTROY = 4,
    WT_HOST_LAUNCH = 5,     /* launch; data: the arguments, laid out as wt_function.parameters says */
    WT_HOST_LAUNCH_END = 6, /* launch_end; written when the collector has all its events, at no fixed place */
    WT_HOST_ALLOCATE = 7,   /* memory; data: a variable's name. With a stream, it is ordered on that */
    WT_HOST_FREE = 8,       /* memory.address. With a stream, it is ordered on that */
    WT_HOST_COPY = 9,       /* copy; flags: WT_HOST_ASYNC */
    WT_HOST_MEMSET = 10,    /* memset; flags: WT_HOST_ASYNC */
    WT_HOST_EVENT_RECORD = 11,   /* event, on the stream */
    WT_HOST_STREAM_WAIT = 12,    /* event: the stream waits for its latest record */
    WT_HOST_EVENT_SYNCED = 13,   /* event: a wait for it ended, or a query found it done */
    WT_HOST_STREAM_SYNCED = 14,  /* a wait for the stream ended, or a query found it idle */
    WT_HOST_CONTEXT_SYNCED = 15, /* a wait for the whole context ended */
    WT_HOST_GRAPH_EDGE = 16,     /* edge; comes before the graph's first launch */
    WT_HOST_GRAPH_LAUNCH = 17,   /* graph, on the stream; its nodes follow, each after those it depends on */
    WT_HOST_STREAM_VALUE = 18, /* stream_value: the stream writes a word, or with WT_HOST_WAITS waits on it */
    WT_HOST_CUDA_ERROR = 19,   /* error; data: "FUNCTION\0ERROR_NAME\0description" */
    WT_HOST_GAP = 20,          /* gap; data: what could not be recorded and why, as a sentence */
    WT_HOST_CALLBACK = 21,     /* host code runs on the stream, after its earlier work */
    /* failed_assert: one thread's, as the driver reported it when the program next waited for the GPU. It
     * names no launch. Data: "FILE\0FUNCTION\0EXPRESSION" */
    WT_HOST_ASSERT = 22,
    /* named_range; data: its name; flags: WT_RANGE_TEST. `range` is the one around it. Comes before any use
     */
    WT_HOST_RANGE_BEGIN = 23,
    WT_HOST_RANGE_END = 24, /* named_range */
    /* sub_buffer; data: its name. A part of an allocation that the program uses as a buffer. It may be told
     * late, but comes before any recorded work that could touch it */
    WT_HOST_SUB_ALLOCATE = 25,
    WT_HOST_SUB_FREE = 26, /* sub_buffer: the address, and WT_SUB_TENSOR as it was. Orders nothing */
    WT_HOST_EXPORT = 27,   /* memory.address: an allocation was offered to other processes */
    WT_HOST_KIND_COUNT
} wt_host_kind;

typedef enum {
    WT_STREAM_NON_BLOCKING = 1 << 0, /* not ordered with the legacy default stream */
    WT_STREAM_LEGACY = 1 << 1,
    WT_STREAM_PER_THREAD = 1 << 2,
} wt_stream_flag;

typedef enum {
    WT_HOST_ASYNC = 1 << 0,
    WT_HOST_WAITS = 1 << 1,
    WT_LAUNCH_COOPERATIVE = 1 << 2,
    WT_LAUNCH_UNRECORDED = 1 << 3,   /* it ran, but without warp events */
    WT_LAUNCH_NO_ARGUMENTS = 1 << 4, /* the arguments could not be read */
    WT_LAUNCH_OVERLAPS = 1 << 5,     /* it may start before the stream's previous kernel has ended */
    WT_LAUNCH_FINISHED = 1 << 6,     /* of a launch's end: every thread exited or was withheld */
    WT_ERROR_STICKY = 1 << 7,        /* a kernel failed, and the context is dead */
    WT_GAP_LOST = 1 << 8,            /* events are missing, so the trace is incomplete */
    WT_GAP_HUNG = 1 << 9,    /* the recorder ended the program, whose kernels had only polled for too long */
    WT_RANGE_TEST = 1 << 10, /* a test runner's current test, and no NVTX range */
    /* A trigger left out what the program did here, on purpose. Of that, only what later events need stands
     * before the gap, such as the allocations that are still live. */
    WT_GAP_OMITTED = 1 << 11,
    WT_GAP_STOPPED = 1 << 12, /* a trigger ended the recording here, while the program still ran */
} wt_host_flag;

typedef enum {
    WT_MEMORY_DEVICE = 0,
    WT_MEMORY_MANAGED = 1,
    WT_MEMORY_PINNED = 2,   /* host memory that CUDA allocated or registered */
    WT_MEMORY_POOL = 3,     /* stream-ordered, or a graph's */
    WT_MEMORY_VARIABLE = 4, /* __device__, __managed__ or __constant__, initialised with its module */
    WT_MEMORY_VIRTUAL = 5,  /* one cuMemMap; adjacent ones can make one buffer */
    WT_MEMORY_IMPORTED = 6, /* another process's, device's or API's */
    WT_MEMORY_INTERNAL = 7, /* the driver's, such as a grid barrier's workspace; legal to touch */
    /* Ordinary host memory on a machine whose GPU can reach it: the whole mapping. It is noted when a kernel
     * first touches it, so it counts as live for the whole trace. */
    WT_MEMORY_SYSTEM = 8,
} wt_memory_kind;

typedef enum {
    WT_SUB_TENSOR = 1 << 0,   /* a framework's, which reports all that it takes from that allocation */
    WT_SUB_FRESH = 1 << 1,    /* what its bytes hold is left over from earlier uses */
    WT_SUB_CAPTURED = 1 << 2, /* made while a stream was captured, so a graph may use it at any time */
} wt_sub_buffer_trait;

typedef enum {
    WT_COPY_UNKNOWN = 0,
    WT_COPY_HOST_TO_HOST = 1,
    WT_COPY_HOST_TO_DEVICE = 2,
    WT_COPY_DEVICE_TO_HOST = 3,
    WT_COPY_DEVICE_TO_DEVICE = 4,
} wt_copy_direction;

enum { WT_HOST_FIELDS = 16 };

typedef struct {
    uint64_t kind; /* wt_host_kind; readers pass over kinds that they don't know */
    uint64_t flags;
    uint64_t time_ns; /* the host's clock at the call, from the recording's start */
    uint64_t thread;  /* the host thread's id */
    uint64_t context, stream, stack;
    uint64_t replay; /* of a graph's launch and its nodes: which graph launch of the trace, from 1 */
    uint64_t node;   /* of a graph's node: its number in the graph, from 1 */
    union {
        uint64_t fields[WT_HOST_FIELDS];
        struct {
            uint64_t device, major, minor, sm_count, max_threads_per_sm, max_blocks_per_sm;
            uint64_t registers_per_sm, shared_bytes_per_sm, memory_bytes, driver_version;
            uint64_t reaches_system_memory;
        } gpu; /* of WT_HOST_CONTEXT_CREATE */
        struct {
            uint64_t number; /* from 0, in the order of these events; omitted launches do not count */
            uint64_t function;
            uint64_t grid[3], block[3], cluster[3]; /* a cluster of 0s: none */
            uint64_t dynamic_shared_bytes;
            /* Unless end_block is 0, only the blocks from first_block and below it were to be recorded. */
            uint64_t first_block, end_block;
        } launch;
        struct {
            uint64_t number;
            uint64_t first_ns, last_ns; /* the GPU's clock at its first and last warp event */
        } launch_end;
        struct {
            uint64_t address, size_bytes;
            uint64_t kind;                   /* wt_memory_kind */
            uint64_t pitch_bytes, row_bytes; /* of a pitched allocation, else 0 */
        } memory;
        struct {
            uint64_t address, size_bytes;
            uint64_t reserved_bytes; /* with the padding after it, which is no other buffer's */
            uint64_t traits;         /* wt_sub_buffer_trait */
        } sub_buffer;
        struct { /* `slices` of `rows` of `row_bytes`; an address of 0 is a CUDA array */
            uint64_t to, from, row_bytes, rows, slices;
            uint64_t to_pitch_bytes, from_pitch_bytes, to_slice_bytes, from_slice_bytes;
            uint64_t direction; /* wt_copy_direction */
        } copy;
        struct {
            uint64_t address, row_bytes, rows, pitch_bytes, element_bytes, value;
        } memset;
        struct {
            uint64_t id;
        } event, graph, named_range;
        struct {
            uint64_t graph, from_node, to_node;
        } edge;
        struct {
            uint64_t address, size_bytes, value;
        } stream_value;
        struct {
            uint64_t code; /* a CUresult */
        } error;
        struct {
            uint64_t lost_records; /* 0 if unknown */
            uint64_t omitted_launches;
        } gap;
        struct {
            uint64_t line, block[3], thread[3];
        } failed_assert;
    };
    const void *data; /* text is not terminated when written; a reader adds a 0 after it */
    uint64_t data_bytes;
    uint64_t range; /* the innermost that the call was made in */
    /* From the timeline engine, on the clock of time_ns: when the GPU did the work, or the host waited. An
     * end of 0: not known. */
    uint64_t start_ns, end_ns;
} wt_host_event;

#endif

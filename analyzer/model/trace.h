/* An opened trace, arranged by launch. It never changes, so any thread may read it, and all that it points
 * to lives until it is closed. */
#ifndef WT_ANALYZER_MODEL_TRACE_H
#define WT_ANALYZER_MODEL_TRACE_H

#include "format/reader.h"

/* A position among the host events that is never reached. */
#define WT_NEVER SIZE_MAX

typedef struct wt_buffers wt_buffers;

typedef enum {
    WT_ARGUMENT_BYTES, /* a struct, or a type that the signature doesn't give, as for extern "C" */
    WT_ARGUMENT_SIGNED,
    WT_ARGUMENT_UNSIGNED, /* also bool */
    WT_ARGUMENT_FLOAT,    /* float or double, by its size */
    WT_ARGUMENT_POINTER,
} wt_argument_kind;

typedef struct {
    wt_argument_kind kind;
    uint32_t offset, size_bytes; /* among the launch's argument bytes */
    const char *type;            /* "float const*"; empty if unknown */
    wt_value_type pointee;       /* of a pointer to numbers, or to vectors of them */
} wt_argument;

/* What a function's demangled name says. */
typedef struct {
    const char *name;             /* "void ns::scale<4>(float*, int)" */
    const char *templated_name;   /* "ns::scale<4>" */
    const char *qualified_name;   /* "ns::scale" */
    const char *short_name;       /* "scale" */
    const wt_argument *arguments; /* one for each of wt_function.parameters */
    size_t argument_count;
} wt_signature;

/* An NVTX range, or a test. */
typedef struct wt_range {
    const char *name;
    const struct wt_range *parent;    /* the one around it, or NULL */
    const wt_host_event *begin, *end; /* `end` is NULL if it was still open */
    bool is_test;
} wt_range;

/* Ranges nested deeper than this are taken to lie in the one at this depth. */
enum { WT_MAX_RANGE_DEPTH = 256 };

/* Chunks of one launch that must be read in order. No block has events in two strands. */
typedef struct {
    const size_t *chunks; /* indexes into wt_contents.chunks */
    size_t chunk_count;
} wt_strand;

typedef struct {
    uint64_t number; /* in the whole run: what users see and type, and what findings and scans take */
    size_t index;    /* in the trace: what host events and chunks call its number */
    const wt_host_event *event; /* its stream, context, stack, flags, cluster shape, graph replay and node */
    size_t position;            /* of `event` among the host events */
    const wt_host_event *end;   /* its WT_HOST_LAUNCH_END, or NULL */
    const wt_host_event *gpu;   /* its context's WT_HOST_CONTEXT_CREATE, or NULL */
    const wt_range *range;      /* the innermost that it was launched in, or NULL */
    const wt_function *function;
    const wt_signature *signature;
    uint32_t grid[3], block[3];
    uint64_t block_count, thread_count; /* saturating */
    uint32_t block_threads, block_warps;
    /* The blocks that were to be recorded, from the first and below the end: all, none, or those that --block
     * chose. */
    uint64_t first_block, end_block;
    uint64_t recorded_threads; /* in those; saturating */
    const wt_strand *strands;
    size_t strand_count;
    uint32_t kinds, spaces, flags; /* of its chunks together; see wt_chunk */
    uint32_t code_flags;           /* the wt_instruction_flags of its kernel together */
    bool recorded;                 /* it was meant to have warp events */
    bool finished;                 /* each of the recorded threads exited or was withheld */
    bool has_code;                 /* its kernel was disassembled */
} wt_launch;

typedef struct {
    const char *path;
    wt_reader *reader;
    const wt_contents *contents;
    const wt_launch *launches; /* by index; a trigger may have left out numbers between them */
    size_t launch_count;
    const wt_signature *signatures; /* by function */
    const wt_buffers *buffers;
    const wt_range *ranges; /* in the order in which they began */
    size_t range_count;
    /* Closed by the collector, not damaged, and without WT_GAP_LOST. A launch that a fault or a kill cut
     * short leaves a trace complete. */
    bool complete;
    bool has_omissions; /* it has a WT_GAP_OMITTED or a WT_GAP_STOPPED, which leave it complete */
    uint64_t omitted_launches;
    /* The index of the first launch that is not whole, or that follows an omitted one; or WT_NEVER. */
    size_t first_unseen;
} wt_trace;

wt_trace *wt_trace_open(const char *path, wt_error *error);
void wt_trace_close(wt_trace *trace);

/* A WT_GAP_OMITTED or a WT_GAP_STOPPED. */
static inline bool wt_is_omission(const wt_host_event *event)
{
    return event->kind == WT_HOST_GAP && event->flags & (WT_GAP_OMITTED | WT_GAP_STOPPED);
}

/* The index of the first launch with this number or a higher one; `launch_count` if there is none. */
size_t wt_launch_index_from(const wt_trace *trace, uint64_t number);

/* All its blocks were to be recorded. */
static inline bool wt_launch_is_whole(const wt_launch *launch)
{
    return launch->end_block - launch->first_block == launch->block_count;
}

/* It was recorded, under a --block that left some of it out. */
static inline bool wt_launch_is_part(const wt_launch *launch)
{
    return launch->recorded && !wt_launch_is_whole(launch);
}

static inline bool wt_launch_recorded_block(const wt_launch *launch, uint64_t block)
{
    return launch->first_block <= block && block < launch->end_block;
}

/* No thread ran, for as long as the recording lasted, that was not meant to be in the trace. */
static inline bool wt_trace_has_all_threads(const wt_trace *trace)
{
    return trace->first_unseen == WT_NEVER;
}

/* The trace must hold a launch with this number. */
static inline const wt_launch *wt_trace_launch(const wt_trace *trace, uint64_t number)
{
    return &trace->launches[wt_launch_index_from(trace, number)];
}

/* The launch that the event is or ends; else NULL. */
const wt_launch *wt_event_launch(const wt_trace *trace, const wt_host_event *event);
/* The innermost range that the event's call was made in, or NULL. */
const wt_range *wt_event_range(const wt_trace *trace, const wt_host_event *event);

/* Those bytes of the launch's arguments, or NULL if they were not recorded. */
const uint8_t *wt_launch_bytes(const wt_launch *launch, uint64_t offset, uint64_t size_bytes);
/* An argument of at most 8 bytes, sign-extended if it is WT_ARGUMENT_SIGNED. False if there is none. */
bool wt_launch_argument(const wt_launch *launch, size_t index, uint64_t *bits);

/* One of the texts in an event's data, which zero bytes separate; empty if there are fewer. */
const char *wt_host_text(const wt_host_event *event, unsigned index);

/* Where the program's part of each block's shared window ends, until a WT_RESIZE_SHARED. */
uint64_t wt_launch_shared_end(const wt_launch *launch);

/* The lanes that exist in a warp of the launch's blocks. */
static inline uint32_t wt_launch_lanes(const wt_launch *launch, unsigned warp)
{
    if (warp >= launch->block_warps) return 0;
    uint32_t left = launch->block_threads - warp * WT_WARP_LANES;
    return left >= WT_WARP_LANES ? UINT32_MAX : (1U << left) - 1;
}

/* Splits a linear index by a launch's `grid` or `block`. */
static inline void wt_coordinates(const uint32_t shape[3], uint64_t linear, uint32_t coordinates[3])
{
    coordinates[0] = (uint32_t)(linear % shape[0]);
    coordinates[1] = (uint32_t)(linear / shape[0] % shape[1]);
    coordinates[2] = (uint32_t)(linear / shape[0] / shape[1]);
}

#endif

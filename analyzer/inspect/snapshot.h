/* What a trace shows of some memory at one point: each byte's value, and the write that left it.
 *
 * Launches and host calls count in the order in which the host made them. Within a launch, a block's events
 * are in order; another block's count as earlier unless the GPU's clock says otherwise. */
#ifndef WT_ANALYZER_INSPECT_SNAPSHOT_H
#define WT_ANALYZER_INSPECT_SNAPSHOT_H

#include "analyzer/history/history.h"
#include "analyzer/inspect/walk.h"

enum { WT_SNAPSHOT_MOST_BYTES = 1 << 17 };

/* A point of view: just after a thread's event, or with no launch just before a host call. */
typedef struct {
    const wt_trace *trace;
    size_t position; /* among the host events; with a launch, its own */
    const wt_launch *launch;
    wt_thread thread;
    wt_moment moment;
} wt_viewpoint;

typedef struct {
    wt_viewpoint from;
    /* Shared memory is that of the thread's block, unless WT_CLUSTER addresses name another. */
    wt_space space;
    uint64_t start, pitch_bytes; /* rows are this far apart, and don't overlap */
    uint32_t rows, row_bytes;
    /* What a load found in those bytes, or NULL. Unordered writes of something else are passed over. */
    const uint8_t *expected;
    const wt_search *marked; /* or NULL */
} wt_snapshot_request;

typedef struct {
    const wt_host_event *call; /* a launch, a copy, a memset or an allocation; NULL if none is known */
    wt_history_entry_kind kind;
    /* The rest is of a thread's write. */
    uint32_t function, offset;
    bool is_atomic;
    wt_thread thread;
    wt_moment moment;
} wt_last_write;

typedef struct {
    wt_last_write write;
    /* A later launch that may have written it without leaving an event, or a gap in the trace; or NULL. */
    const wt_host_event *unseen;
    bool has_value;
    uint8_t value;
    bool unordered; /* the trace does not show that `write` is the one that counts */
    bool touched;   /* by the viewpoint's event */
    bool marked;    /* an event of the launch that the request's search finds touches it */
} wt_snapshot_byte;

typedef struct {
    wt_snapshot_request request;
    wt_snapshot_byte *bytes; /* row by row */
} wt_snapshot;

/* Free the snapshot also after a failure. */
bool wt_snapshot_read(wt_snapshot *snapshot, const wt_snapshot_request *request, wt_error *error);
void wt_snapshot_free(wt_snapshot *snapshot);

/* NULL unless all those bytes are in one row. */
const wt_snapshot_byte *wt_snapshot_at(const wt_snapshot *snapshot, uint64_t address, uint32_t size_bytes);
/* Copies the values of so many bytes. False if one has none. */
bool wt_snapshot_value(const wt_snapshot_byte *bytes, uint32_t size_bytes, uint8_t *value);

/* "stored by block 3, thread 7 of launch 0 (fill) at fill.cu:9", "no earlier write was recorded" */
wt_label wt_last_write_label(const wt_trace *trace, const wt_snapshot_byte *byte);

#endif

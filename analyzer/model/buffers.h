/* Every piece of global memory that the program had, and when. Time is a position among the host events, such
 * as wt_launch.position: the order of the host's calls, which a stream-ordered free also obeys. */
#ifndef WT_ANALYZER_MODEL_BUFFERS_H
#define WT_ANALYZER_MODEL_BUFFERS_H

#include "analyzer/model/place.h"

/* A kind beside wt_memory_kind: a block from malloc or new in a kernel. It is live throughout the launches
 * that allocate and free it, and blocks that one launch had at one address are one buffer, the largest. */
enum { WT_MEMORY_HEAP = 255 };

typedef struct {
    uint32_t id; /* its index */
    uint32_t kind;
    uint64_t address, size_bytes; /* their sum does not overflow */
    size_t born, died;            /* live at positions from `born` and below `died`, which may be WT_NEVER */
    const wt_host_event *allocation; /* NULL for a heap block */
    const wt_host_event *release;    /* a free or a context's end; NULL for a heap block, or if never freed */
    const char *name;                /* a variable's, else empty */
    /* Of a heap block: the instructions that allocated and freed it. */
    uint32_t malloc_function, malloc_offset, free_function, free_offset;
} wt_buffer;

/* The bytes [start, end). */
typedef struct {
    uint64_t start, end;
} wt_span;

/* By rising `born`. */
const wt_buffer *wt_buffers_all(const wt_trace *trace, size_t *count);

static inline bool wt_buffer_is_live(const wt_buffer *buffer, size_t position)
{
    return buffer->born <= position && position < buffer->died;
}

/* The newest buffer born by then that holds the address, live or freed; or NULL. */
const wt_buffer *wt_buffer_at(const wt_trace *trace, uint64_t address, size_t position);
/* The same, but NULL unless it is live. */
const wt_buffer *wt_live_buffer_at(const wt_trace *trace, uint64_t address, size_t position);
/* The live buffer closest to the address, or NULL. The driver's and the system's are passed over. */
const wt_buffer *wt_buffer_near(const wt_trace *trace, uint64_t address, size_t position);

/* The buffer's bytes, with those of the live WT_MEMORY_VIRTUAL mappings that adjoin it. */
wt_span wt_buffer_extent(const wt_trace *trace, const wt_buffer *buffer, size_t position);

/* Whether the host, the driver or a peer can write it without leaving an event. */
bool wt_buffer_has_unseen_writers(const wt_buffer *buffer);

/* Nowhere if unknown. */
wt_place wt_buffer_allocated_at(const wt_trace *trace, const wt_buffer *buffer);
wt_place wt_buffer_freed_at(const wt_trace *trace, const wt_buffer *buffer);

#endif

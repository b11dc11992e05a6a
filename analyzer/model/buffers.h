/* Every piece of global memory that the program had, and when. Time is a position among the host events, such
 * as wt_launch.position: the order of the host's calls, which a stream-ordered free also obeys. */
#ifndef WT_ANALYZER_MODEL_BUFFERS_H
#define WT_ANALYZER_MODEL_BUFFERS_H

#include "analyzer/model/place.h"

/* A kind beside wt_memory_kind: a block from malloc or new in a kernel. It is live throughout the launches
 * that allocate and free it, and blocks that one launch had at one address are one buffer, the largest. */
enum { WT_MEMORY_HEAP = 255 };

/* What is known of the buffers inside a buffer. */
typedef enum {
    WT_UNDIVIDED,
    WT_PARTLY_NAMED, /* the program named some; the rest is still this buffer's */
    WT_INTO_TENSORS, /* what no tensor has is nobody's */
    WT_BY_GRAPHS,    /* CUDA graphs use it as it was divided when they were captured, so it counts as one */
} wt_division;

typedef struct wt_buffer {
    uint32_t id; /* its index */
    uint32_t kind;
    uint64_t address, size_bytes; /* their sum does not overflow */
    size_t born, died;            /* live at positions from `born` and below `died`, which may be WT_NEVER */
    const wt_host_event *allocation; /* NULL for a heap block */
    const wt_host_event *release;    /* a free or a context's end; NULL for a heap block, or if never freed */
    const char *name;                /* a variable's or a named sub-buffer's, else empty */
    /* Of a heap block: the instructions that allocated and freed it. */
    uint32_t malloc_function, malloc_offset, free_function, free_offset;
    wt_division division;
    bool is_exported; /* to other processes, at any time of its life */
    /* A tensor, or a buffer that the program named. It has the kind of the allocation that it lies in. */
    bool is_sub_buffer;
    uint64_t padding_bytes;        /* after its end, and no other buffer's */
    const struct wt_buffer *outer; /* the sub-buffer around a named one, or NULL */
} wt_buffer;

static inline bool wt_buffer_has_trait(const wt_buffer *buffer, wt_sub_buffer_trait trait)
{
    return buffer->is_sub_buffer && buffer->allocation && buffer->allocation->sub_buffer.traits & trait;
}

static inline bool wt_buffer_is_tensor(const wt_buffer *buffer)
{
    return wt_buffer_has_trait(buffer, WT_SUB_TENSOR);
}

/* The bytes [start, end). */
typedef struct {
    uint64_t start, end;
} wt_span;

static inline bool wt_span_holds(wt_span outer, wt_span inner)
{
    return outer.start <= inner.start && inner.end <= outer.end;
}

/* 0 inside; 1 for the byte on either side. */
static inline uint64_t wt_span_distance(wt_span span, uint64_t address)
{
    if (address < span.start) return span.start - address;
    return address < span.end ? 0 : address - span.end + 1;
}

/* Cut short where it would pass the end of the address space. */
static inline wt_span wt_span_at(uint64_t start, uint64_t size_bytes)
{
    return (wt_span){start, start + WT_MIN(size_bytes, UINT64_MAX - start)};
}

static inline wt_span wt_buffer_span(const wt_buffer *buffer)
{
    return (wt_span){buffer->address, buffer->address + buffer->size_bytes};
}

static inline wt_span wt_buffer_padded_span(const wt_buffer *buffer)
{
    return (wt_span){buffer->address, buffer->address + buffer->size_bytes + buffer->padding_bytes};
}

/* By rising `born`. */
const wt_buffer *wt_buffers_all(const wt_trace *trace, size_t *count);

static inline bool wt_buffer_is_live(const wt_buffer *buffer, size_t position)
{
    return buffer->born <= position && position < buffer->died;
}

/* The newest buffer born by then that holds the address, live or freed; or NULL, as between the tensors of a
 * pool. */
const wt_buffer *wt_buffer_at(const wt_trace *trace, uint64_t address, size_t position);
/* The same, but NULL unless it is live. */
const wt_buffer *wt_live_buffer_at(const wt_trace *trace, uint64_t address, size_t position);
/* As wt_buffer_at, but a tensor also holds its padding. */
const wt_buffer *wt_padded_buffer_at(const wt_trace *trace, uint64_t address, size_t position);
/* These two pass over sub-buffers, for what concerns the memory whoever has it. */
const wt_buffer *wt_allocation_at(const wt_trace *trace, uint64_t address, size_t position);
const wt_buffer *wt_live_allocation_at(const wt_trace *trace, uint64_t address, size_t position);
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

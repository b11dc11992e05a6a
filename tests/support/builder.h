/* Makes up traces for tests, and writes them as real files. Misuse, or a failure to write, fails the test.
 *
 *     trace_builder *t = trace_begin();
 *     uint64_t out = trace_allocate(t, 4000);
 *     uint32_t scale = trace_function(t, "scale(float*, int)", PARAMETERS(8, 4));
 *     wt_site store = trace_site(t, scale, .kind = WT_STORE, .space = WT_GLOBAL, .line = 31);
 *     trace_launch(t, scale, .grid = {4}, .block = {256}, ARGUMENTS(out, 1000));
 *     trace_grid_access(t, store, out, 1024);
 *     trace_event(t, store, .block = 3, .warp = 7, .mask = 0x3, .address = out, .stride = 8);
 *     const char *path = trace_end(t);
 *
 * What is written `...` below is designated initialisers of the matching spec; all may be left out. */
#ifndef WT_TESTS_SUPPORT_BUILDER_H
#define WT_TESTS_SUPPORT_BUILDER_H

#include "format/batch.h"
#include "format/host.h"
#include "format/symbols.h"

typedef struct trace_builder trace_builder;

enum {
    TRACE_CONTEXT = 1, /* exists from the start: an H100 */
    TRACE_STREAM = 1,  /* its legacy default stream */
    TRACE_SHARED_START = 0x400,
    TRACE_SM_COUNT = 132,
    TRACE_MAX_PARAMETERS = 16,
};
#define TRACE_SOURCE "/src/kernel.cu" /* the file of places that name none */
#define ALL_LANES UINT32_MAX

/* Lanes `first` to `last`, both included. */
static inline uint32_t lanes(unsigned first, unsigned last)
{
    return (ALL_LANES >> (31 - last)) & (ALL_LANES << first);
}

typedef struct {
    wt_values_mode values;
    wt_engine engine;
    const char *program; /* default: "./program" */
    bool has_rank;
    uint32_t rank;
    wt_ending ending; /* default: exit 0 */
    bool cut_off;     /* no ending and no index */
    /* A chunk ends after this many events, within a block too; default: as many as fit. */
    uint32_t chunk_events;
    uint32_t strands; /* block B goes to strand B % strands; default 1 */
} trace_spec;

#define trace_begin(...) trace_begin_spec((trace_spec){__VA_ARGS__})
trace_builder *trace_begin_spec(trace_spec spec);
/* Writes the file and frees the builder. The path lives, and the file stays, until the test program ends. */
const char *trace_end(trace_builder *t);

/* ---- Symbols. They may be added at any time. ---- */

/* Gives the file of this path a text, or makes it a library's. Files that places name exist without this. */
void trace_source(trace_builder *t, const char *path, const char *text, bool is_library);

typedef struct {
    const char *name;                               /* demangled */
    uint32_t parameter_bytes[TRACE_MAX_PARAMETERS]; /* ends at a 0; each is aligned to its size, up to 8 */
    const char *symbol;                             /* default: the name */
    uint32_t registers, stack_bytes, static_shared_bytes;
    const wt_shared_variable *shared_variables;
    size_t shared_variable_count;
    bool no_code; /* as if recorded without nvdisasm */
} function_spec;

#define PARAMETERS(...) .parameter_bytes = {__VA_ARGS__}
/* trace_function(t, NAME, ...) returns the function's id. */
#define trace_function(t, ...) trace_function_spec(t, (function_spec){.name = __VA_ARGS__})
uint32_t trace_function_spec(trace_builder *t, function_spec spec);

typedef struct {
    uint32_t function;
    wt_kind kind;
    wt_space space;
    uint32_t size_bytes; /* default: 4 for loads, stores and atomics */
    uint32_t unused_bytes;
    uint16_t flags; /* wt_site_flag */
    /* The instruction. */
    const char *sass; /* default: one that suits the kind and space, such as "STG.E [R4.64], R7" */
    const char *file;
    uint32_t line; /* 0: no location */
    const char *caller_file;
    uint32_t caller_line;       /* if not 0, the place is inlined there */
    uint32_t instruction_flags; /* wt_instruction_flag */
    wt_scope scope, fence_before, fence_after;
    wt_value_type type;
    uint64_t address_arguments;
} site_spec;

/* trace_site(t, FUNCTION, ...) appends an instruction to the function, 16 bytes after the last, and returns
 * its site. Change a copy for a second site of the same instruction; ignore it for an instruction without
 * events. */
#define trace_site(t, ...) trace_site_spec(t, (site_spec){.function = __VA_ARGS__})
wt_site trace_site_spec(trace_builder *t, site_spec spec);

/* Returns the id of a stack of these frames, innermost first; or of the one frame at this place. */
uint64_t trace_stack(trace_builder *t, const wt_frame *frames, size_t count);
uint64_t trace_stack_at(trace_builder *t, const char *file, uint32_t line);

/* ---- Host events, in the order of the calls. ---- */

/* trace_host(t, KIND, ...) adds any host event. The time, thread and context are filled in where 0, and so
 * is `data_bytes`, by strlen; the stream is not. */
#define trace_host(t, ...) trace_host_event(t, (wt_host_event){.kind = __VA_ARGS__})
void trace_host_event(trace_builder *t, wt_host_event event);

/* Creates a stream with these wt_stream_flag, and returns it. */
uint64_t trace_stream(trace_builder *t, uint64_t flags);

typedef struct {
    uint64_t size_bytes;
    uint64_t address; /* default: a fresh one, a multiple of 512, at least 1 MiB from any other */
    wt_memory_kind kind;
    uint64_t stream, stack;
    const char *name; /* a variable's */
} allocation_spec;

/* trace_allocate(t, SIZE, ...) returns the address. */
#define trace_allocate(t, ...) trace_allocate_spec(t, (allocation_spec){.size_bytes = __VA_ARGS__})
uint64_t trace_allocate_spec(trace_builder *t, allocation_spec spec);
void trace_free(trace_builder *t, uint64_t address);

/* Synchronous, on TRACE_STREAM, from or to pageable host memory; trace_host makes the other kinds. */
void trace_upload(trace_builder *t, uint64_t to, uint64_t size_bytes);
void trace_download(trace_builder *t, uint64_t from, uint64_t size_bytes);
void trace_memset(trace_builder *t, uint64_t address, uint8_t value, uint64_t size_bytes);
/* cudaDeviceSynchronize */
void trace_synchronize(trace_builder *t);

typedef struct {
    uint32_t function;
    uint64_t grid[3], block[3]; /* 0 reads as 1, but as 32 for block[0] */
    uint64_t cluster[3];
    uint64_t dynamic_shared_bytes;
    uint64_t arguments[TRACE_MAX_PARAMETERS]; /* a value for each parameter, cut to its size */
    const void *argument_bytes;               /* or all of them, laid out */
    uint64_t stream;                          /* default: TRACE_STREAM */
    uint64_t flags, stack, replay, node, range;
    uint64_t first_block, end_block; /* stored as they are: give no events to other blocks, and set `bare` */
    uint64_t start_ns, end_ns;
    /* Unless this is set, every warp of the grid gets a WT_ENTER before its block's events, and after them a
     * WT_EXIT for the lanes that have neither exited nor been withheld. Set it for a huge grid. */
    bool bare;
    /* No exits are added, and the launch's end lacks WT_LAUNCH_FINISHED: a hang, or a crash. */
    bool unfinished;
    uint64_t busy_ns;   /* from its first event to its last, if that is to be long */
    uint64_t stack_top; /* the address of the added WT_ENTER events */
} launch_spec;

#define ARGUMENTS(...) .arguments = {__VA_ARGS__}
/* trace_launch(t, FUNCTION, ...) returns the launch's number. Warp events go to the latest launch; its chunks
 * and its WT_HOST_LAUNCH_END are written at the next launch, or the end. With WT_LAUNCH_UNRECORDED it gets
 * neither. */
#define trace_launch(t, ...) trace_launch_spec(t, (launch_spec){.function = __VA_ARGS__})
uint64_t trace_launch_spec(trace_builder *t, launch_spec spec);

/* ---- Warp events. Blocks may come in any order; within a block the order of the calls is kept. ---- */

typedef struct {
    wt_site site;
    uint64_t block;
    uint8_t warp;
    uint32_t mask;     /* default: all lanes that the warp has */
    uint64_t address;  /* lane 0's, whether it is active or not */
    int32_t stride;    /* between lanes; default: the site's size, unless `uniform` */
    bool uniform;      /* all lanes have the same address */
    uint8_t row_shift; /* default 5: one row */
    int32_t row_stride;
    const uint64_t *addresses; /* or a list, one for each ACTIVE lane */
    const void *values;        /* the site's size for each ACTIVE lane */
    bool is_sparse;            /* lanes whose values are 0 have none */
    uint64_t operand, time_ns;
    uint32_t repeat; /* default 1 */
} event_spec;

/* trace_event(t, SITE, ...) */
#define trace_event(t, ...) trace_event_spec(t, (event_spec){.site = __VA_ARGS__})
void trace_event_spec(trace_builder *t, event_spec spec);

/* Every warp of the block, in order, does this with all its lanes, at address 0: a barrier. */
void trace_block_event(trace_builder *t, wt_site site, uint64_t block);
/* Each thread with gid < `threads` accesses the element at base + gid * the site's size. `values` is NULL, or
 * holds an element for each of them. */
void trace_grid_values(trace_builder *t, wt_site site, uint64_t base, uint64_t threads, const void *values);
#define trace_grid_access(t, site, base, threads) trace_grid_values(t, site, base, threads, NULL)

#endif

/* Reads a trace, which is untrusted input.
 *
 * An open reader never changes, so any thread may use it, and what it returns lives until it is closed. Every
 * id and index in what it returns is in range or marked as none, launches are numbered without gaps and have
 * a function and a shape that CUDA allows, and a decoded event's block, warp and lanes exist in its launch.
 * Events of unknown kinds are left out, and enumerated fields hold known values. A launch without
 * WT_LAUNCH_NO_ARGUMENTS has data for all its parameters.
 *
 * Not checked: numbers that index nothing here (contexts, streams, CUDA events, graphs, an assert's
 * coordinates), addresses and sizes, and what batch.h says of the order of events and chunks. */
#ifndef WT_FORMAT_READER_H
#define WT_FORMAT_READER_H

#include "base/error.h"
#include "format/batch.h"
#include "format/chunk.h"
#include "format/host.h"
#include "format/symbols.h"

typedef struct wt_reader wt_reader;
/* One thread's working memory for decoding. */
typedef struct wt_decoder wt_decoder;

/* Everything in a trace but its warp events. */
typedef struct {
    uint32_t format_version;
    uint64_t file_bytes;
    wt_process process;
    wt_ending ending;
    /* NULL if the file is whole; otherwise why not, such as "cut off at byte 40960". */
    const char *damage;
    const wt_host_event *host_events;
    size_t host_event_count;
    const wt_function *functions; /* by id */
    const wt_code *code;          /* by function; without instructions where there is none */
    size_t function_count;
    const wt_source *sources; /* by id */
    size_t source_count;
    const wt_stack *stacks; /* by id; stack 0 is empty */
    size_t stack_count;
    const wt_chunk *chunks; /* in file order */
    size_t chunk_count;
} wt_contents;

/* Fails for a file that is no trace, or of a newer format. One that is cut off or damaged opens, with its
 * whole chunks. */
wt_reader *wt_reader_open(const char *path, wt_error *error);
/* The same, as it is done for a large file: chunks of events are taken from a sound index unread, so damage
 * inside one shows only when it is decoded. */
wt_reader *wt_reader_open_by_index(const char *path, wt_error *error);
void wt_reader_close(wt_reader *reader);

const wt_contents *wt_reader_contents(const wt_reader *reader);

/* Replaces what `batch` held with the chunk's events. Fails if the chunk is damaged. */
bool wt_reader_decode(const wt_reader *reader, wt_decoder *decoder, size_t chunk, wt_batch *batch,
                      wt_error *error);

wt_decoder *wt_decoder_new(void);
void wt_decoder_free(wt_decoder *decoder);

/* The run id of the trace in `fd`, or 0 if it holds none. Reads only the file's start. */
uint64_t wt_trace_run_id(int fd);

#endif

/* The file's outer layer: its header, the frame of a chunk, and the trailer. */
#ifndef WT_FORMAT_CONTAINER_H
#define WT_FORMAT_CONTAINER_H

#include "base/error.h"
#include "format/bytes.h"

enum {
    WT_FORMAT_VERSION = 2,
    WT_HEADER_BYTES = 24,
    WT_FRAME_BYTES = 28,
    WT_TRAILER_BYTES = 16,
    WT_MAX_SUMMARY_BYTES = 1024,
    WT_MAX_SECTION_BYTES = 1 << 28,
};

typedef enum { WT_CHUNK_RECORDS = 1, WT_CHUNK_EVENTS = 2, WT_CHUNK_INDEX = 3 } wt_chunk_type;

/* What a chunk holds. Any of them may be empty. */
typedef struct {
    wt_cursor summary;  /* repeated in the index */
    wt_cursor deflated; /* stored through zlib */
    wt_cursor plain;    /* stored as it is */
} wt_sections;

void wt_put_header(wt_bytes *out, uint64_t run_id);
/* False, with `out` failed, if memory ran out. No section is past its limit. */
bool wt_put_chunk(wt_bytes *out, uint32_t type, const wt_sections *sections);
/* Of a chunk that wt_put_chunk made. */
uint32_t wt_chunk_type_of(wt_cursor chunk);
wt_cursor wt_chunk_summary_of(wt_cursor chunk);
/* Appends such a chunk with another summary. */
void wt_put_chunk_again(wt_bytes *out, wt_cursor chunk, wt_cursor summary);
void wt_put_trailer(wt_bytes *out, uint64_t index_offset);

typedef struct {
    int fd;
    uint64_t size_bytes;
} wt_file;

/* A chunk being read. Starts zeroed, and can be reused; its sections live until then. */
typedef struct {
    uint32_t type;
    uint64_t file_offset, file_bytes;
    bool is_cut_off; /* after a failure: the file ends inside it */
    wt_sections sections;
    uint32_t stored_bytes, inflated_bytes, plain_bytes, body_checksum;
    uint8_t head[WT_FRAME_BYTES + WT_MAX_SUMMARY_BYTES];
    wt_bytes body, inflated;
} wt_frame_reader;

/* The messages of these give the cause alone, without the file or the place. */
bool wt_read_header(int fd, uint32_t *version, uint64_t *run_id, wt_error *error);
/* The three steps of reading a chunk: they give the summary, the plain section and the deflated one. */
bool wt_read_frame(wt_frame_reader *chunk, const wt_file *file, uint64_t offset, wt_error *error);
bool wt_read_body(wt_frame_reader *chunk, const wt_file *file, wt_error *error);
bool wt_inflate_body(wt_frame_reader *chunk, wt_error *error);
void wt_frame_reader_free(wt_frame_reader *chunk);

/* The index's offset, from a trailer at `offset`; 0 if there is none. */
uint64_t wt_read_trailer(const wt_file *file, uint64_t offset);

#endif

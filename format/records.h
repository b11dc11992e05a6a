/* The bytes of everything but warp events. One table of fields serves writing and reading. */
#ifndef WT_FORMAT_RECORDS_H
#define WT_FORMAT_RECORDS_H

#include "format/arena.h"
#include "format/bytes.h"
#include "format/chunk.h"
#include "format/host.h"
#include "format/symbols.h"

typedef enum {
    WT_RECORD_PROCESS = 1,
    WT_RECORD_ENDING = 2,
    WT_RECORD_HOST_EVENT = 3,
    WT_RECORD_FUNCTION = 4,
    WT_RECORD_SOURCE = 5,
    WT_RECORD_CODE = 6,
    WT_RECORD_STACK = 7,
    WT_RECORD_TYPE_COUNT
} wt_record_type;

typedef union {
    wt_process process;
    wt_ending ending;
    wt_host_event host_event;
    wt_function function;
    wt_source source;
    wt_code code;
    wt_stack stack;
} wt_record;

/* Appends the fields of `record`, which points to the type's struct. A NULL string is written as empty. */
void wt_put_record(wt_bytes *out, wt_record_type type, const void *record);
/* Reads fields, with strings and lists in the arena. False if they are malformed, or the arena failed. */
bool wt_take_record(wt_cursor in, wt_record_type type, wt_record *record, wt_arena *arena);

/* The summary of a chunk of events: all but its place in the file. */
void wt_put_summary(wt_bytes *out, const wt_chunk *chunk);
bool wt_take_summary(wt_cursor in, wt_chunk *chunk);

#endif

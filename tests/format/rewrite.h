/* Copies a trace with changed chunks, and with checksums and an index that suit them. */
#ifndef WT_TESTS_FORMAT_REWRITE_H
#define WT_TESTS_FORMAT_REWRITE_H

#include "format/container.h"

typedef struct {
    uint32_t type;
    wt_bytes summary, deflated, plain;
} loose_chunk;

/* `edit` sees each chunk but the index, numbered from 0, and then an empty one of type 0, which is written if
 * it gets a type. Returns the path of a scratch file, which the next call replaces. */
const char *rewrite_trace(const char *path, void (*edit)(loose_chunk *chunk, size_t number, void *context),
                          void *context);

#endif

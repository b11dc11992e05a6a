/* The source files of a trace. */
#ifndef WT_COLLECTOR_SYMBOLS_SOURCES_H
#define WT_COLLECTOR_SYMBOLS_SOURCES_H

#include "base/map.h"
#include "format/writer.h"

/* Starts zeroed, and wt_map_free(&sources.ids) releases it. Not thread-safe. */
typedef struct {
    wt_map ids; /* by a hash of the path */
    size_t text_bytes;
} wt_sources;

/* Gives the file's id, and writes the file the first time. */
bool wt_sources_add(wt_sources *sources, wt_writer *writer, const char *path, uint32_t *id, wt_error *error);

/* True for a source file or a binary of the toolkit, the system or a framework. */
bool wt_is_library_path(const char *path);

#endif

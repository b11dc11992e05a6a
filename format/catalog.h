/* Gathers a trace's records and chunk summaries, checked, into its wt_contents. */
#ifndef WT_FORMAT_CATALOG_H
#define WT_FORMAT_CATALOG_H

#include "base/map.h"
#include "format/ledger.h"
#include "format/reader.h"

typedef struct {
    wt_arena arena;
    wt_ledger ledger;
    wt_process process;
    wt_ending ending;
    WT_ARRAY(wt_host_event) host_events;
    WT_ARRAY(wt_function) functions;
    WT_ARRAY(wt_code) code;
    WT_ARRAY(uint32_t) argument_bytes; /* by function */
    WT_ARRAY(wt_source) sources;
    WT_ARRAY(wt_stack) stacks;
    WT_ARRAY(wt_chunk) chunks;
    wt_map broken_launches;
} wt_catalog;

/* The file's size sets how much memory it may ask for. */
void wt_catalog_start(wt_catalog *catalog, uint64_t file_bytes);
void wt_catalog_free(wt_catalog *catalog);

/* After a failure of these, the catalog keeps all that came before the bad part. If memory ran out, the arena
 * says so, and the catalog is good only for freeing. */
bool wt_catalog_add_records(wt_catalog *catalog, wt_cursor records, wt_error *error);
/* A chunk that is not `intact` is left out with all later ones of its launch, which then counts as
 * unfinished: events after a hole would mislead an analysis. */
bool wt_catalog_add_chunk(wt_catalog *catalog, wt_cursor summary, uint64_t file_offset, uint64_t file_bytes,
                          bool intact, wt_error *error);

/* Sets the lists, the process and the ending, which live as long as the catalog. */
void wt_catalog_finish(wt_catalog *catalog, wt_contents *contents);

#endif

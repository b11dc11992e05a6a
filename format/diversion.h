/* For holding back what a writer is given, and writing some of it later. writer.h's contract holds. */
#ifndef WT_FORMAT_DIVERSION_H
#define WT_FORMAT_DIVERSION_H

#include "format/ledger.h"
#include "format/writer.h"

/* Takes, in a file's place, what a diverted writer is given. Any thread may call these. */
typedef struct {
    void *context;
    bool (*take_record)(void *context, wt_record_type type, const void *record, wt_error *error);
    /* False if the launch's events are not wanted. */
    bool (*find_launch)(void *context, uint64_t launch, wt_launch_size *size);
    bool (*take_chunk)(void *context, uint64_t launch, wt_cursor chunk, wt_error *error);
} wt_diversion;

/* A writer with the settings of `model` and without a file: it checks and encodes, and remembers nothing of
 * launches. Close it without an ending. NULL if memory ran out. */
wt_writer *wt_writer_divert(const wt_writer *model, const wt_diversion *diversion);

/* Appends a finished chunk, which is not checked again; one of events becomes this launch's. It is buffered.
 */
bool wt_writer_copy_chunk(wt_writer *writer, wt_cursor chunk, uint64_t launch, wt_error *error);
/* Cuts the file back to what opening it wrote. */
bool wt_writer_rewind(wt_writer *writer, wt_error *error);
/* The most that the file would take if it were closed now, but for what is buffered and the ending. */
uint64_t wt_writer_size(wt_writer *writer);

#endif

/* Writes a trace; docs/format.md gives the bytes.
 *
 * Any thread may call any function but close. Arguments are copied. Everything but warp events is buffered,
 * and goes out before the next chunk of warp events, when the buffer is large, and at a flush. After a
 * failed write every call fails with the same message, and the file keeps its whole chunks.
 *
 * What a reader would refuse (see reader.h), such as a launch out of turn or an id not yet written, fails
 * that call alone, and nothing of it is written. */
#ifndef WT_FORMAT_WRITER_H
#define WT_FORMAT_WRITER_H

#include "base/error.h"
#include "format/batch.h"
#include "format/host.h"
#include "format/symbols.h"

typedef struct wt_writer wt_writer;
/* One thread's working memory for encoding. */
typedef struct wt_encoder wt_encoder;

/* Takes over `fd`, an empty file, also on failure, and writes the header and `process` at once. `path` is
 * for messages. */
wt_writer *wt_writer_open(int fd, const char *path, const wt_process *process, wt_error *error);
/* Sources will have their paths alone. Call it before other threads have the writer. */
void wt_writer_omit_source_text(wt_writer *writer);

bool wt_writer_add_host_event(wt_writer *writer, const wt_host_event *event, wt_error *error);
bool wt_writer_add_function(wt_writer *writer, const wt_function *function, wt_error *error);
bool wt_writer_add_source(wt_writer *writer, const wt_source *source, wt_error *error);
bool wt_writer_add_code(wt_writer *writer, const wt_code *code, wt_error *error);
bool wt_writer_add_stack(wt_writer *writer, const wt_stack *stack, wt_error *error);

/* Encodes and compresses without holding the writer's lock, then appends one chunk; none for a batch without
 * runs. */
bool wt_writer_add_batch(wt_writer *writer, wt_encoder *encoder, const wt_batch *batch, wt_error *error);

/* Whether it was given a WT_GAP_LOST, and the first one's sentence. */
bool wt_writer_has_loss(wt_writer *writer, wt_error *cause);

bool wt_writer_flush(wt_writer *writer, wt_error *error);

/* Writes the ending and the index, and frees the writer, also on failure. Without an ending the trace is
 * left cut off. Accepts NULL. */
bool wt_writer_close(wt_writer *writer, const wt_ending *ending, wt_error *error);

wt_encoder *wt_encoder_new(void);
void wt_encoder_free(wt_encoder *encoder);

#endif

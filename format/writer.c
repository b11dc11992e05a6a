#include "format/writer.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "format/codec/encode.h"
#include "format/container.h"
#include "format/diversion.h"
#include "format/summary.h"

enum {
    FLUSH_BYTES = 1 << 18,
    /* So that a record fits a section together with what is buffered before it. */
    MAX_RECORD_BYTES = WT_MAX_SECTION_BYTES / 2,
};

struct wt_writer {
    bool omits_source_text;
    wt_diversion diversion; /* zeroed where there is a file */
    pthread_mutex_t lock;   /* of all below */
    int fd;
    char *path;
    uint64_t file_bytes;
    size_t opening_bytes, opening_index_bytes;
    bool failed;
    wt_error failure;
    wt_error loss; /* empty while there is none */
    wt_ledger ledger;
    wt_bytes copies, records; /* not yet written; they come in this order */
    wt_bytes index;
    bool index_overflowed; /* it is then left empty, and readers walk the file */
    wt_bytes scratch;
};

struct wt_encoder {
    wt_encoding encoding;
    wt_bytes summary, chunk;
};

static bool give_up(wt_writer *writer, int cause)
{
    writer->failed = true;
    return wt_fail(&writer->failure, "cannot write %s: %s", writer->path, strerror(cause));
}

/* Ends a public call. `good` is false if the writer has failed, or if `error` is already set. */
static bool unlock(wt_writer *writer, bool good, wt_error *error)
{
    if (writer->failed) good = wt_fail(error, "%s", writer->failure.message);
    pthread_mutex_unlock(&writer->lock);
    return good;
}

static bool append(wt_writer *writer, const wt_bytes *bytes)
{
    if (writer->failed) return false;
    if (bytes->failed) return give_up(writer, ENOMEM);
    for (size_t done = 0; done < bytes->count;) {
        ssize_t written = write(writer->fd, bytes->items + done, bytes->count - done);
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            return give_up(writer, written ? errno : EIO);
    }
    writer->file_bytes += bytes->count;
    return true;
}

static wt_cursor contents_of(const wt_bytes *bytes)
{
    return wt_cursor_over(bytes->items, bytes->count);
}

static void index_chunk(wt_writer *writer, wt_chunk_type type, size_t chunk_bytes, wt_cursor summary)
{
    if (writer->index_overflowed) return;
    wt_put_varint(&writer->index, type);
    wt_put_varint(&writer->index, chunk_bytes);
    wt_put_sized(&writer->index, summary.at, summary.left);
    writer->index_overflowed = writer->index.failed || writer->index.count > WT_MAX_SECTION_BYTES;
    if (writer->index_overflowed) writer->index.count = 0;
}

static bool append_chunk(wt_writer *writer, wt_chunk_type type, const wt_bytes *chunk, wt_cursor summary)
{
    if (!append(writer, chunk)) return false;
    index_chunk(writer, type, chunk->count, summary);
    return true;
}

static bool flush_records(wt_writer *writer)
{
    append(writer, &writer->copies);
    wt_bytes_clear(&writer->copies);
    if (writer->failed || !writer->records.count) return !writer->failed;
    wt_bytes_clear(&writer->scratch);
    wt_put_chunk(&writer->scratch, WT_CHUNK_RECORDS,
                 &(wt_sections){.deflated = contents_of(&writer->records)});
    wt_bytes_clear(&writer->records);
    return append_chunk(writer, WT_CHUNK_RECORDS, &writer->scratch, (wt_cursor){0});
}

static bool buffer_record(wt_writer *writer, wt_record_type type, const void *record, wt_error *error)
{
    wt_bytes_clear(&writer->scratch);
    wt_put_record(&writer->scratch, type, record);
    if (writer->scratch.failed) return give_up(writer, ENOMEM);
    if (writer->scratch.count > MAX_RECORD_BYTES)
        return wt_fail(error, "%s: a record of %zu bytes is too large", writer->path, writer->scratch.count);
    wt_error cause;
    if (!wt_ledger_add(&writer->ledger, type, record, &cause))
        return wt_fail(error, "%s: %s", writer->path, cause.message);
    wt_put_varint(&writer->records, type);
    wt_put_sized(&writer->records, writer->scratch.items, writer->scratch.count);
    if (writer->records.failed) return give_up(writer, ENOMEM);
    return writer->records.count < FLUSH_BYTES || flush_records(writer);
}

static bool divert_record(wt_writer *writer, wt_record_type type, const void *record, wt_error *error)
{
    const wt_host_event *event = record;
    const wt_diversion *to = &writer->diversion;
    if (type == WT_RECORD_HOST_EVENT)
        return (event->kind != WT_HOST_LAUNCH || wt_launch_size_of(event, &(wt_launch_size){0}, error)) &&
               to->take_record(to->context, type, record, error);
    pthread_mutex_lock(&writer->lock);
    bool good = unlock(writer, wt_ledger_add(&writer->ledger, type, record, error), error);
    return good && to->take_record(to->context, type, record, error);
}

static bool add_record(wt_writer *writer, wt_record_type type, const void *record, wt_error *error)
{
    if (writer->diversion.context) return divert_record(writer, type, record, error);
    pthread_mutex_lock(&writer->lock);
    return unlock(writer, !writer->failed && buffer_record(writer, type, record, error), error);
}

wt_writer *wt_writer_open(int fd, const char *path, const wt_process *process, wt_error *error)
{
    wt_writer *writer = calloc(1, sizeof *writer);
    char *own_path = strdup(path);
    if (!writer || !own_path) {
        free(writer);
        free(own_path);
        close(fd);
        wt_error_set(error, "out of memory");
        return NULL;
    }
    *writer = (wt_writer){.lock = PTHREAD_MUTEX_INITIALIZER, .fd = fd, .path = own_path};
    wt_put_header(&writer->scratch, process->run_id);
    append(writer, &writer->scratch);
    if (add_record(writer, WT_RECORD_PROCESS, process, error) && wt_writer_flush(writer, error)) {
        writer->opening_bytes = writer->file_bytes;
        writer->opening_index_bytes = writer->index.count;
        return writer;
    }
    wt_writer_close(writer, NULL, NULL);
    return NULL;
}

wt_writer *wt_writer_divert(const wt_writer *model, const wt_diversion *diversion)
{
    wt_writer *writer = malloc(sizeof *writer);
    if (!writer) return NULL;
    *writer = (wt_writer){.omits_source_text = model->omits_source_text,
                          .diversion = *diversion,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .fd = -1,
                          .path = strdup(model->path)};
    if (writer->path) return writer;
    free(writer);
    return NULL;
}

bool wt_writer_has_loss(wt_writer *writer, wt_error *cause)
{
    pthread_mutex_lock(&writer->lock);
    *cause = writer->loss;
    pthread_mutex_unlock(&writer->lock);
    return *cause->message;
}

static void note_loss(wt_writer *writer, const wt_host_event *gap)
{
    pthread_mutex_lock(&writer->lock);
    if (!*writer->loss.message && gap->data)
        wt_error_set(&writer->loss, "%.*s", (int)gap->data_bytes, (const char *)gap->data);
    pthread_mutex_unlock(&writer->lock);
}

bool wt_writer_add_host_event(wt_writer *writer, const wt_host_event *event, wt_error *error)
{
    if (event->kind == WT_HOST_GAP && event->flags & WT_GAP_LOST) note_loss(writer, event);
    return add_record(writer, WT_RECORD_HOST_EVENT, event, error);
}

bool wt_writer_add_function(wt_writer *writer, const wt_function *function, wt_error *error)
{
    return add_record(writer, WT_RECORD_FUNCTION, function, error);
}

void wt_writer_omit_source_text(wt_writer *writer)
{
    writer->omits_source_text = true;
}

bool wt_writer_add_source(wt_writer *writer, const wt_source *source, wt_error *error)
{
    const wt_source bare = {
        .id = source->id, .path = source->path, .is_library = source->is_library, .text = ""};
    return add_record(writer, WT_RECORD_SOURCE, writer->omits_source_text ? &bare : source, error);
}

bool wt_writer_add_code(wt_writer *writer, const wt_code *code, wt_error *error)
{
    return add_record(writer, WT_RECORD_CODE, code, error);
}

bool wt_writer_add_stack(wt_writer *writer, const wt_stack *stack, wt_error *error)
{
    return add_record(writer, WT_RECORD_STACK, stack, error);
}

static bool encode_chunk(wt_encoder *encoder, const wt_batch *batch, wt_error *error)
{
    wt_chunk summary = wt_summarize(batch);
    wt_bytes_clear(&encoder->summary);
    wt_bytes_clear(&encoder->chunk);
    wt_put_summary(&encoder->summary, &summary);
    if (encoder->summary.failed || !wt_encode_batch(&encoder->encoding, batch)) return wt_fail_memory(error);
    wt_sections sections = {contents_of(&encoder->summary), contents_of(&encoder->encoding.deflated),
                            contents_of(&encoder->encoding.plain)};
    return wt_put_chunk(&encoder->chunk, WT_CHUNK_EVENTS, &sections) || wt_fail_memory(error);
}

bool wt_writer_add_batch(wt_writer *writer, wt_encoder *encoder, const wt_batch *batch, wt_error *error)
{
    wt_batch_bounds bounds;
    wt_error cause;
    const wt_diversion *to = &writer->diversion;
    if (to->context && !to->find_launch(to->context, batch->launch, &bounds.size)) return true;
    pthread_mutex_lock(&writer->lock);
    bounds.function_count = writer->ledger.function_count;
    bool known = to->context || wt_ledger_bounds(&writer->ledger, batch->launch, &bounds, &cause);
    if (!unlock(writer, true, error)) return false;

    if (!known || !wt_check_batch(batch, &bounds, &cause) ||
        (batch->runs.count && !encode_chunk(encoder, batch, &cause)))
        return wt_fail(error, "%s: events of launch %" PRIu64 ": %s", writer->path, batch->launch,
                       cause.message);
    if (!batch->runs.count) return true;
    if (to->context) return to->take_chunk(to->context, batch->launch, contents_of(&encoder->chunk), error);

    pthread_mutex_lock(&writer->lock);
    bool good = flush_records(writer) &&
                append_chunk(writer, WT_CHUNK_EVENTS, &encoder->chunk, contents_of(&encoder->summary));
    return unlock(writer, good, error);
}

bool wt_writer_flush(wt_writer *writer, wt_error *error)
{
    pthread_mutex_lock(&writer->lock);
    return unlock(writer, flush_records(writer), error);
}

static bool copy_chunk(wt_writer *writer, wt_cursor chunk, uint64_t launch)
{
    if (writer->records.count && !flush_records(writer)) return false;
    wt_chunk_type type = wt_chunk_type_of(chunk);
    wt_chunk summary;
    wt_bytes_clear(&writer->scratch);
    if (type == WT_CHUNK_EVENTS && wt_take_summary(wt_chunk_summary_of(chunk), &summary)) {
        summary.launch = launch;
        wt_put_summary(&writer->scratch, &summary);
    }
    size_t start = writer->copies.count;
    wt_put_chunk_again(&writer->copies, chunk, contents_of(&writer->scratch));
    if (writer->scratch.failed || writer->copies.failed) return give_up(writer, ENOMEM);
    index_chunk(writer, type, writer->copies.count - start, contents_of(&writer->scratch));
    return writer->copies.count < FLUSH_BYTES || flush_records(writer);
}

bool wt_writer_copy_chunk(wt_writer *writer, wt_cursor chunk, uint64_t launch, wt_error *error)
{
    pthread_mutex_lock(&writer->lock);
    return unlock(writer, !writer->failed && copy_chunk(writer, chunk, launch), error);
}

bool wt_writer_rewind(wt_writer *writer, wt_error *error)
{
    pthread_mutex_lock(&writer->lock);
    off_t start = (off_t)writer->opening_bytes;
    if (!writer->failed && (lseek(writer->fd, start, SEEK_SET) < 0 ||
                            (ftruncate(writer->fd, start) != 0 && errno != EINVAL /* a device */)))
        give_up(writer, errno);
    writer->file_bytes = writer->opening_bytes;
    writer->index.count = writer->index_overflowed ? 0 : writer->opening_index_bytes;
    writer->ledger =
        (wt_ledger){.launches = {writer->ledger.launches.items, 0, writer->ledger.launches.capacity}};
    wt_bytes_clear(&writer->copies);
    wt_bytes_clear(&writer->records);
    return unlock(writer, true, error);
}

uint64_t wt_writer_size(wt_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    uint64_t size_bytes = writer->file_bytes + WT_FRAME_BYTES + writer->index.count + WT_TRAILER_BYTES;
    pthread_mutex_unlock(&writer->lock);
    return size_bytes;
}

static void append_index(wt_writer *writer)
{
    wt_bytes_clear(&writer->scratch);
    wt_put_chunk(&writer->scratch, WT_CHUNK_INDEX, &(wt_sections){.deflated = contents_of(&writer->index)});
    wt_put_trailer(&writer->scratch, writer->file_bytes);
    append(writer, &writer->scratch);
}

bool wt_writer_close(wt_writer *writer, const wt_ending *ending, wt_error *error)
{
    if (!writer) return true;
    if (ending) add_record(writer, WT_RECORD_ENDING, ending, NULL);
    if (flush_records(writer) && ending) append_index(writer);
    if (writer->fd >= 0 && close(writer->fd) != 0 && !writer->failed) give_up(writer, errno);
    bool good = !writer->failed || wt_fail(error, "%s", writer->failure.message);
    pthread_mutex_destroy(&writer->lock);
    free(writer->ledger.launches.items);
    free(writer->copies.items);
    free(writer->records.items);
    free(writer->index.items);
    free(writer->scratch.items);
    free(writer->path);
    free(writer);
    return good;
}

wt_encoder *wt_encoder_new(void)
{
    return calloc(1, sizeof(wt_encoder));
}

void wt_encoder_free(wt_encoder *encoder)
{
    if (!encoder) return;
    wt_encoding_free(&encoder->encoding);
    free(encoder->summary.items);
    free(encoder->chunk.items);
    free(encoder);
}

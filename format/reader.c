#include "format/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/catalog.h"
#include "format/codec/decode.h"

/* Up to here, checking every chunk takes no time that a person would notice. */
enum { WALKED_FILE_BYTES = 1 << 26 };

struct wt_reader {
    wt_file file;
    char *path;
    bool is_by_index; /* its chunks of events have not been checked */
    wt_catalog catalog;
    wt_contents contents;
    wt_error damage;
};

struct wt_decoder {
    wt_frame_reader chunk;
    wt_predictor_memory predictor;
    WT_ARRAY(uint32_t) new_sites;
};

/* The first damage is the one that is told. */
static void note_cut(wt_reader *reader)
{
    if (reader->contents.damage) return;
    wt_error_set(&reader->damage, "cut off at byte %" PRIu64, reader->file.size_bytes);
    reader->contents.damage = reader->damage.message;
}

static void note_damage(wt_reader *reader, uint64_t offset, const char *cause)
{
    if (reader->contents.damage) return;
    wt_error_set(&reader->damage, "damaged at byte %" PRIu64 ": %s", offset, cause);
    reader->contents.damage = reader->damage.message;
}

static bool load_records(wt_reader *reader, wt_frame_reader *chunk, wt_error *cause)
{
    return wt_read_body(chunk, &reader->file, cause) && wt_inflate_body(chunk, cause) &&
           wt_catalog_add_records(&reader->catalog, chunk->sections.deflated, cause);
}

/* False if nothing after this chunk can be trusted. */
static bool load_chunk(wt_reader *reader, wt_frame_reader *chunk, wt_error *cause)
{
    if (chunk->type == WT_CHUNK_RECORDS) return load_records(reader, chunk, cause);
    bool intact = wt_read_body(chunk, &reader->file, cause);
    if (!intact) note_damage(reader, chunk->file_offset, cause->message);
    return chunk->type != WT_CHUNK_EVENTS ||
           wt_catalog_add_chunk(&reader->catalog, chunk->sections.summary, chunk->file_offset,
                                chunk->file_bytes, intact, cause);
}

static void check_trailer(wt_reader *reader, uint64_t offset, uint64_t index_offset)
{
    uint64_t left = reader->file.size_bytes - offset;
    if (left < WT_TRAILER_BYTES)
        note_cut(reader);
    else if (wt_read_trailer(&reader->file, offset) != index_offset)
        note_damage(reader, offset, "bad trailer");
    else if (left > WT_TRAILER_BYTES)
        note_damage(reader, offset + WT_TRAILER_BYTES, "data follows the trace's end");
}

static void load_by_walking(wt_reader *reader)
{
    wt_frame_reader chunk = {0};
    wt_error cause;
    uint64_t offset = WT_HEADER_BYTES;
    bool good;
    while (
        (good = wt_read_frame(&chunk, &reader->file, offset, &cause) && load_chunk(reader, &chunk, &cause)) &&
        chunk.type != WT_CHUNK_INDEX)
        offset += chunk.file_bytes;
    if (good)
        check_trailer(reader, offset + chunk.file_bytes, offset);
    else if (chunk.is_cut_off)
        note_cut(reader);
    else
        note_damage(reader, offset, cause.message);
    wt_frame_reader_free(&chunk);
}

/* The entries must tile the file from the header to `end`. */
static bool load_entries(wt_reader *reader, wt_cursor entries, uint64_t end)
{
    wt_frame_reader chunk = {0};
    uint64_t offset = WT_HEADER_BYTES;
    bool good = true;
    while (good && entries.left) {
        uint64_t type = wt_take_varint(&entries), size = wt_take_at_most(&entries, end - offset);
        wt_cursor summary = wt_take_sized(&entries);
        good = !entries.failed && size >= WT_FRAME_BYTES;
        if (good && type == WT_CHUNK_EVENTS)
            good = wt_catalog_add_chunk(&reader->catalog, summary, offset, size, true, NULL);
        if (good && type == WT_CHUNK_RECORDS)
            good = wt_read_frame(&chunk, &reader->file, offset, NULL) && chunk.type == type &&
                   chunk.file_bytes == size && load_records(reader, &chunk, NULL);
        offset += size;
    }
    wt_frame_reader_free(&chunk);
    return good && offset == end;
}

/* False at any flaw, which walking the file will then name. */
static bool load_by_index(wt_reader *reader)
{
    const wt_file *file = &reader->file;
    uint64_t end = file->size_bytes - WT_TRAILER_BYTES, offset = wt_read_trailer(file, end);
    wt_frame_reader index = {0};
    bool good = offset >= WT_HEADER_BYTES && wt_read_frame(&index, file, offset, NULL) &&
                index.type == WT_CHUNK_INDEX && offset + index.file_bytes == end &&
                wt_read_body(&index, file, NULL) && wt_inflate_body(&index, NULL) &&
                load_entries(reader, index.sections.deflated, offset);
    wt_frame_reader_free(&index);
    return good;
}

static bool open_file(wt_file *file, const char *path, wt_error *error)
{
    struct stat status;
    /* Opening a named pipe would otherwise wait for a writer. */
    file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->fd < 0 || fstat(file->fd, &status) != 0)
        return wt_fail(error, "%s%s", strerror(errno),
                       errno == ENOENT ? "; make a trace with 'warptrace record -- PROGRAM'" : "");
    if (S_ISDIR(status.st_mode)) return wt_fail(error, "a folder, not a trace");
    if (!S_ISREG(status.st_mode))
        return wt_fail(error, "not a regular file; a trace cannot be read from a pipe or a device");
    file->size_bytes = (uint64_t)status.st_size;
    return true;
}

static bool load(wt_reader *reader, uint64_t walked_bytes, wt_error *error)
{
    wt_contents *contents = &reader->contents;
    uint64_t run_id;
    if (!open_file(&reader->file, reader->path, error) ||
        !wt_read_header(reader->file.fd, &contents->format_version, &run_id, error))
        return false;
    contents->file_bytes = reader->file.size_bytes;
    wt_catalog_start(&reader->catalog, contents->file_bytes);
    reader->is_by_index = contents->file_bytes > walked_bytes && load_by_index(reader);
    if (!reader->is_by_index) {
        wt_catalog_free(&reader->catalog);
        wt_catalog_start(&reader->catalog, contents->file_bytes);
        load_by_walking(reader);
    }
    if (reader->catalog.arena.out_of_memory) return wt_fail_memory(error);
    wt_catalog_finish(&reader->catalog, contents);
    contents->process.run_id = run_id;
    return true;
}

static wt_reader *open_reader(const char *path, uint64_t walked_bytes, wt_error *error)
{
    wt_error cause = {"out of memory"};
    wt_reader *reader = calloc(1, sizeof *reader);
    if (reader) {
        reader->file.fd = -1;
        reader->path = strdup(path);
        if (reader->path && load(reader, walked_bytes, &cause)) return reader;
    }
    wt_error_set(error, "%s: %s", path, cause.message);
    wt_reader_close(reader);
    return NULL;
}

wt_reader *wt_reader_open(const char *path, wt_error *error)
{
    return open_reader(path, WALKED_FILE_BYTES, error);
}

wt_reader *wt_reader_open_by_index(const char *path, wt_error *error)
{
    return open_reader(path, 0, error);
}

void wt_reader_close(wt_reader *reader)
{
    if (!reader) return;
    if (reader->file.fd >= 0) close(reader->file.fd);
    wt_catalog_free(&reader->catalog);
    free(reader->path);
    free(reader);
}

const wt_contents *wt_reader_contents(const wt_reader *reader)
{
    return &reader->contents;
}

/* Takes out the sites that only a newer version understands, with their events. */
static bool drop_unknown_sites(wt_decoder *decoder, wt_batch *batch, wt_error *error)
{
    if (!wt_array_reserve(&decoder->new_sites, batch->sites.count)) return wt_fail_memory(error);
    uint32_t *new_sites = decoder->new_sites.items, kept = 0;
    for (size_t i = 0; i < batch->sites.count; i++) {
        wt_site site = batch->sites.items[i];
        new_sites[i] = site.kind < WT_KIND_COUNT && site.space < WT_SPACE_COUNT ? kept++ : WT_NONE;
        if (new_sites[i] != WT_NONE) batch->sites.items[new_sites[i]] = site;
    }
    if (kept == batch->sites.count) return true;
    batch->sites.count = kept;
    kept = 0;
    for (size_t i = 0; i < batch->runs.count; i++) {
        wt_run *run = &batch->runs.items[i];
        uint32_t first = kept;
        for (uint32_t j = 0; j < run->event_count; j++) {
            wt_event event = batch->events.items[run->first_event + j];
            event.site = new_sites[event.site];
            if (event.site != WT_NONE) batch->events.items[kept++] = event;
        }
        run->first_event = first;
        run->event_count = kept - first;
    }
    batch->events.count = kept;
    return true;
}

static bool decode(const wt_reader *reader, wt_decoder *decoder, const wt_chunk *summary, wt_batch *batch,
                   wt_error *error)
{
    wt_frame_reader *chunk = &decoder->chunk;
    wt_batch_bounds bounds;
    if (!wt_ledger_bounds(&reader->catalog.ledger, summary->launch, &bounds, error) ||
        !wt_read_frame(chunk, &reader->file, summary->file_offset, error))
        return false;
    if (chunk->type != WT_CHUNK_EVENTS || chunk->file_bytes != summary->file_bytes)
        return wt_fail(error, "not the chunk that the index names");
    if (!wt_read_body(chunk, &reader->file, error) || !wt_inflate_body(chunk, error) ||
        !wt_decode_batch(&chunk->sections, &bounds, &decoder->predictor, batch, error))
        return false;
    if (batch->events.count != summary->records || batch->runs.items[0].block != summary->first_block ||
        batch->runs.items[batch->runs.count - 1].block != summary->last_block)
        return wt_fail(error, "its events are not those of its summary");
    batch->launch = summary->launch;
    batch->strand = summary->strand;
    return drop_unknown_sites(decoder, batch, error);
}

bool wt_reader_decode(const wt_reader *reader, wt_decoder *decoder, size_t chunk, wt_batch *batch,
                      wt_error *error)
{
    const wt_chunk *summary = &reader->contents.chunks[chunk];
    wt_error cause;
    if (decode(reader, decoder, summary, batch, &cause)) return true;
    wt_batch_clear(batch);
    const char *advice = ". To read the sound part, take the last byte off a copy: truncate -s -1 COPY";
    return wt_fail(error, "%s: chunk %zu at byte %" PRIu64 ": %s%s", reader->path, chunk,
                   summary->file_offset, cause.message, reader->is_by_index ? advice : "");
}

wt_decoder *wt_decoder_new(void)
{
    return calloc(1, sizeof(wt_decoder));
}

void wt_decoder_free(wt_decoder *decoder)
{
    if (!decoder) return;
    wt_frame_reader_free(&decoder->chunk);
    wt_predictor_memory_free(&decoder->predictor);
    free(decoder->new_sites.items);
    free(decoder);
}

uint64_t wt_trace_run_id(int fd)
{
    uint32_t version;
    uint64_t run_id;
    return wt_read_header(fd, &version, &run_id, NULL) ? run_id : 0;
}

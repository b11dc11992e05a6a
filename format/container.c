#include "format/container.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

enum {
    MAGIC_BYTES = 8,
    CHECKSUM_BYTES = 4,
    /* Up to this size a section gets zlib's default effort; a longer one would hold up the recording. */
    THOROUGH_BYTES = 1 << 16,
    DEFLATE_BEST_RATIO = 1032,
};

static const char header_magic[] = "\x89WTR\r\n\x1a\n", trailer_magic[] = "WTRINDEX";

static uint32_t checksum(uint32_t so_far, const uint8_t *data, size_t size)
{
    return size ? (uint32_t)crc32_z(so_far, data, size) : so_far;
}

void wt_put_header(wt_bytes *out, uint64_t run_id)
{
    size_t start = out->count;
    wt_put_bytes(out, header_magic, MAGIC_BYTES);
    wt_put_fixed(out, WT_FORMAT_VERSION, sizeof(uint32_t));
    wt_put_fixed(out, run_id, sizeof run_id);
    if (!out->failed) wt_put_fixed(out, checksum(0, out->items + start, out->count - start), CHECKSUM_BYTES);
}

/* The frame's other words are in `out`, which has room for the rest. */
static void end_frame(wt_bytes *out, const uint8_t *frame, wt_cursor summary)
{
    uint32_t frame_checksum = checksum(0, frame, WT_FRAME_BYTES - CHECKSUM_BYTES);
    wt_put_fixed(out, checksum(frame_checksum, summary.at, summary.left), CHECKSUM_BYTES);
    wt_put_bytes(out, summary.at, summary.left);
}

bool wt_put_chunk(wt_bytes *out, uint32_t type, const wt_sections *sections)
{
    const wt_cursor *summary = &sections->summary, *deflated = &sections->deflated, *plain = &sections->plain;
    uLongf stored_bytes = deflated->left ? compressBound(deflated->left) : 0;
    if (!wt_bytes_reserve(out, WT_FRAME_BYTES + summary->left + stored_bytes + plain->left)) return false;
    uint8_t *frame = out->items + out->count, *body = frame + WT_FRAME_BYTES + summary->left;

    int level = deflated->left <= THOROUGH_BYTES ? Z_DEFAULT_COMPRESSION : Z_BEST_SPEED;
    if (deflated->left && compress2(body, &stored_bytes, deflated->at, deflated->left, level) != Z_OK) {
        out->failed = true;
        return false;
    }
    const uint64_t words[] = {
        type,           summary->left, stored_bytes,
        deflated->left, plain->left,   checksum(checksum(0, body, stored_bytes), plain->at, plain->left)};
    for (size_t i = 0; i < WT_COUNT(words); i++)
        wt_put_fixed(out, words[i], sizeof(uint32_t));
    end_frame(out, frame, *summary);
    out->count += stored_bytes;
    wt_put_bytes(out, plain->at, plain->left);
    return !out->failed;
}

void wt_put_trailer(wt_bytes *out, uint64_t index_offset)
{
    wt_put_fixed(out, index_offset, sizeof index_offset);
    wt_put_bytes(out, trailer_magic, MAGIC_BYTES);
}

/* A cursor over up to `size` bytes of the file; it has failed if the file cannot be read. */
static wt_cursor read_at(int fd, uint8_t *to, size_t size, uint64_t offset, wt_error *error)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = pread(fd, to + done, size - done, (off_t)(offset + done));
        if (got == 0) break;
        if (got > 0) {
            done += (size_t)got;
        } else if (errno != EINTR) {
            wt_error_set(error, "%s", strerror(errno));
            return (wt_cursor){.failed = true};
        }
    }
    return wt_cursor_over(to, done);
}

static uint32_t take_word(wt_cursor *in)
{
    return (uint32_t)wt_take_fixed(in, sizeof(uint32_t));
}

uint32_t wt_chunk_type_of(wt_cursor chunk)
{
    return take_word(&chunk);
}

wt_cursor wt_chunk_summary_of(wt_cursor chunk)
{
    wt_cursor frame = wt_take_bytes(&chunk, WT_FRAME_BYTES);
    take_word(&frame);
    return wt_take_bytes(&chunk, take_word(&frame));
}

void wt_put_chunk_again(wt_bytes *out, wt_cursor chunk, wt_cursor summary)
{
    if (!wt_bytes_reserve(out, chunk.left + summary.left)) return;
    const uint8_t *new_frame = out->items + out->count;
    wt_cursor frame = wt_take_bytes(&chunk, WT_FRAME_BYTES);
    wt_put_fixed(out, take_word(&frame), sizeof(uint32_t));
    wt_take_bytes(&chunk, take_word(&frame));
    wt_put_fixed(out, summary.left, sizeof(uint32_t));
    wt_put_bytes(out, frame.at, frame.left - CHECKSUM_BYTES);
    end_frame(out, new_frame, summary);
    wt_put_bytes(out, chunk.at, chunk.left);
}

bool wt_read_header(int fd, uint32_t *version, uint64_t *run_id, wt_error *error)
{
    uint8_t header[WT_HEADER_BYTES];
    wt_cursor in = read_at(fd, header, sizeof header, 0, error);
    if (in.failed) return false;
    if (!in.left) return wt_fail(error, "the file is empty; make a trace with 'warptrace record -- PROGRAM'");
    if (memcmp(header, header_magic, WT_MIN(in.left, MAGIC_BYTES)) != 0)
        return wt_fail(error, "not a warptrace trace; make one with 'warptrace record -- PROGRAM'");
    if (in.left < sizeof header) return wt_fail(error, "cut off at byte %zu, inside its header", in.left);
    wt_take_bytes(&in, MAGIC_BYTES);
    *version = take_word(&in);
    *run_id = wt_take_fixed(&in, sizeof *run_id);
    if (take_word(&in) != checksum(0, header, sizeof header - CHECKSUM_BYTES) || !*version)
        return wt_fail(error, "the trace's header is damaged");
    if (*version > WT_FORMAT_VERSION)
        return wt_fail(error, "the trace has format %u, and this warptrace reads up to %d; use a newer one",
                       *version, WT_FORMAT_VERSION);
    return true;
}

static bool cut_off(wt_frame_reader *chunk, wt_error *error)
{
    chunk->is_cut_off = true;
    return wt_fail(error, "the file ends inside it");
}

bool wt_read_frame(wt_frame_reader *chunk, const wt_file *file, uint64_t offset, wt_error *error)
{
    chunk->file_offset = offset;
    chunk->is_cut_off = false;
    chunk->sections = (wt_sections){0};
    if (offset >= file->size_bytes) return cut_off(chunk, error);
    wt_cursor in = read_at(file->fd, chunk->head, sizeof chunk->head, offset, error);
    if (in.failed) return false;
    chunk->type = take_word(&in);
    uint32_t summary_bytes = take_word(&in);
    chunk->stored_bytes = take_word(&in);
    chunk->inflated_bytes = take_word(&in);
    chunk->plain_bytes = take_word(&in);
    chunk->body_checksum = take_word(&in);
    uint32_t expected = take_word(&in);
    if (summary_bytes > WT_MAX_SUMMARY_BYTES) return wt_fail(error, "bad frame");
    wt_cursor summary = chunk->sections.summary = wt_take_bytes(&in, summary_bytes);
    if (in.failed) return cut_off(chunk, error);
    uint32_t frame_checksum = checksum(0, chunk->head, WT_FRAME_BYTES - CHECKSUM_BYTES);
    if (checksum(frame_checksum, summary.at, summary.left) != expected) return wt_fail(error, "bad checksum");

    if (chunk->inflated_bytes > WT_MAX_SECTION_BYTES || chunk->plain_bytes > WT_MAX_SECTION_BYTES ||
        chunk->stored_bytes > compressBound(WT_MAX_SECTION_BYTES) ||
        chunk->inflated_bytes > (uint64_t)chunk->stored_bytes * DEFLATE_BEST_RATIO)
        return wt_fail(error, "impossible sizes");
    chunk->file_bytes = (uint64_t)WT_FRAME_BYTES + summary_bytes + chunk->stored_bytes + chunk->plain_bytes;
    return chunk->file_bytes <= file->size_bytes - offset || cut_off(chunk, error);
}

bool wt_read_body(wt_frame_reader *chunk, const wt_file *file, wt_error *error)
{
    size_t size = (size_t)chunk->stored_bytes + chunk->plain_bytes;
    if (!wt_bytes_reserve(&chunk->body, size)) return wt_fail_memory(error);
    uint64_t offset = chunk->file_offset + chunk->file_bytes - size;
    wt_cursor in = read_at(file->fd, chunk->body.items, size, offset, error);
    if (in.failed) return false;
    if (in.left < size) return cut_off(chunk, error);
    if (checksum(0, in.at, size) != chunk->body_checksum) return wt_fail(error, "bad checksum");
    wt_take_bytes(&in, chunk->stored_bytes);
    chunk->sections.plain = in;
    return true;
}

bool wt_inflate_body(wt_frame_reader *chunk, wt_error *error)
{
    uLongf size = chunk->inflated_bytes;
    if (!size) return true;
    if (!wt_bytes_reserve(&chunk->inflated, size)) return wt_fail_memory(error);
    int status = uncompress(chunk->inflated.items, &size, chunk->body.items, chunk->stored_bytes);
    if (status == Z_MEM_ERROR) return wt_fail_memory(error);
    if (status != Z_OK || size != chunk->inflated_bytes) return wt_fail(error, "bad compressed data");
    chunk->sections.deflated = wt_cursor_over(chunk->inflated.items, size);
    return true;
}

void wt_frame_reader_free(wt_frame_reader *chunk)
{
    free(chunk->body.items);
    free(chunk->inflated.items);
}

uint64_t wt_read_trailer(const wt_file *file, uint64_t offset)
{
    uint8_t trailer[WT_TRAILER_BYTES];
    wt_cursor in = read_at(file->fd, trailer, sizeof trailer, offset, NULL);
    uint64_t index_offset = wt_take_fixed(&in, sizeof index_offset);
    return in.left == MAGIC_BYTES && memcmp(in.at, trailer_magic, MAGIC_BYTES) == 0 ? index_offset : 0;
}

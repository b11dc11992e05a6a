#include "tests/format/rewrite.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/run.h"
#include "tests/support/test.h"

static wt_bytes copy_of(wt_cursor section)
{
    wt_bytes copy = {0};
    wt_put_bytes(&copy, section.at, section.left);
    return copy;
}

static wt_cursor over(const wt_bytes *bytes)
{
    return wt_cursor_over(bytes->items, bytes->count);
}

static void put_and_free(wt_bytes *out, wt_bytes *index, loose_chunk *chunk)
{
    if (chunk->type) {
        size_t start = out->count;
        assert_true(
            wt_put_chunk(out, chunk->type,
                         &(wt_sections){over(&chunk->summary), over(&chunk->deflated), over(&chunk->plain)}));
        wt_put_varint(index, chunk->type);
        wt_put_varint(index, out->count - start);
        wt_put_sized(index, chunk->summary.items, chunk->summary.count);
    }
    free(chunk->summary.items);
    free(chunk->deflated.items);
    free(chunk->plain.items);
}

const char *rewrite_trace(const char *path, void (*edit)(loose_chunk *chunk, size_t number, void *context),
                          void *context)
{
    wt_file file = {.fd = open(path, O_RDONLY)};
    file.size_bytes = (uint64_t)lseek(file.fd, 0, SEEK_END);
    uint32_t version;
    uint64_t run_id, offset = WT_HEADER_BYTES;
    assert_true(wt_read_header(file.fd, &version, &run_id, NULL));
    wt_bytes out = {0}, index = {0};
    wt_put_header(&out, run_id);
    wt_frame_reader in = {0};
    for (size_t number = 0; in.type != WT_CHUNK_INDEX; number++, offset += in.file_bytes) {
        assert_true(wt_read_frame(&in, &file, offset, NULL) && wt_read_body(&in, &file, NULL) &&
                    wt_inflate_body(&in, NULL));
        loose_chunk chunk = {0};
        if (in.type != WT_CHUNK_INDEX)
            chunk = (loose_chunk){in.type, copy_of(in.sections.summary), copy_of(in.sections.deflated),
                                  copy_of(in.sections.plain)};
        edit(&chunk, number, context);
        put_and_free(&out, &index, &chunk);
    }
    offset = out.count;
    assert_true(wt_put_chunk(&out, WT_CHUNK_INDEX, &(wt_sections){.deflated = over(&index)}));
    wt_put_trailer(&out, offset);
    const char *result = scratch_file("rewritten.wtrace", out.items, out.count);
    wt_frame_reader_free(&in);
    free(index.items);
    free(out.items);
    close(file.fd);
    return result;
}

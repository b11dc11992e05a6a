/* A trace, through the commands that read it. Most mutations are made under the checksums and the deflate, so
 * an input stays a file that `warptrace` opens. */
#include <fcntl.h>
#include <getopt.h>
#include <unistd.h>
#include <zlib.h>

#include "base/map.h"
#include "format/container.h"
#include "format/reader.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/readers.h"
#include "tests/support/test.h"

enum { GROWTH_BYTES = 32, RAW_ONE_IN = 16 };

int warptrace_main(int argc, char **argv);

static void put_mutated(wt_bytes *out, wt_cursor bytes, bool keeps_size)
{
    fuzz_require(wt_bytes_reserve(out, bytes.left + GROWTH_BYTES) && out->items);
    uint8_t *start = out->items + out->count;
    memset(start, 0, bytes.left + GROWTH_BYTES);
    if (bytes.left) memcpy(start, bytes.at, bytes.left);
    keeps_size &= bytes.left > 0;
    size_t size = LLVMFuzzerMutate(start, bytes.left, bytes.left + (keeps_size ? 0 : GROWTH_BYTES));
    out->count += keeps_size ? bytes.left : size;
}

/* Changes, drops or doubles one record, and keeps its length true. */
static void put_mutated_records(wt_bytes *out, wt_cursor records, uint64_t *seed)
{
    size_t count = 0;
    for (wt_cursor in = records; in.left; count++) {
        wt_take_varint(&in);
        wt_take_sized(&in);
    }
    for (size_t i = 0, victim = next_random(seed) % WT_MAX(count, 1); i < count; i++) {
        uint64_t type = wt_take_varint(&records), dice = next_random(seed);
        wt_cursor record = wt_take_sized(&records);
        wt_bytes changed = {0};
        if (i == victim) {
            put_mutated(&changed, record, dice & 1);
            if (dice % RAW_ONE_IN != 2) {
                wt_put_varint(out, type);
                wt_put_sized(out, changed.items, changed.count);
            }
        }
        if (i != victim || dice % RAW_ONE_IN == 0) {
            wt_put_varint(out, type);
            wt_put_sized(out, record.at, record.left);
        }
        free(changed.items);
    }
}

static void put_mutated_chunk(wt_bytes *out, const wt_frame_reader *chunk, uint64_t *seed)
{
    wt_sections sections = chunk->sections;
    wt_cursor *choices[] = {&sections.deflated, &sections.deflated, &sections.deflated, &sections.plain,
                            &sections.summary};
    wt_cursor *victim = choices[chunk->type == WT_CHUNK_EVENTS ? next_random(seed) % WT_COUNT(choices) : 0];
    wt_bytes changed = {0};
    if (chunk->type == WT_CHUNK_RECORDS)
        put_mutated_records(&changed, *victim, seed);
    else
        put_mutated(&changed, *victim, next_random(seed) % 4);
    *victim = wt_cursor_over(changed.items, changed.count);
    fuzz_require(wt_put_chunk(out, chunk->type, &sections));
    free(changed.items);
}

/* Reads one of the file's chunks, a large one more likely. False if the file is not sound up to there. */
static bool pick_chunk(const wt_file *file, wt_frame_reader *chunk, uint64_t *seed)
{
    uint64_t target = next_random(seed) % file->size_bytes, offset = WT_HEADER_BYTES;
    for (; wt_read_frame(chunk, file, offset, NULL); offset += chunk->file_bytes)
        if (offset + chunk->file_bytes > target || next_random(seed) % 4 == 0)
            return wt_read_body(chunk, file, NULL) && wt_inflate_body(chunk, NULL);
    return false;
}

static bool mutate_chunk(wt_bytes *out, const uint8_t *data, size_t size_bytes, uint64_t *seed)
{
    if (size_bytes < WT_HEADER_BYTES + WT_TRAILER_BYTES) return false;
    wt_file file = {open(fuzz_file(data, size_bytes), O_RDONLY | O_CLOEXEC), size_bytes};
    wt_frame_reader chunk = {0};
    uint64_t trailer = size_bytes - WT_TRAILER_BYTES, index = wt_read_trailer(&file, trailer);
    bool found = pick_chunk(&file, &chunk, seed);
    if (found) {
        size_t end = chunk.file_offset + chunk.file_bytes;
        wt_put_bytes(out, data, chunk.file_offset);
        put_mutated_chunk(out, &chunk, seed);
        if (index >= end) index += out->count - end;
        wt_put_bytes(out, data + end, size_bytes - end);
        out->count -= index ? WT_TRAILER_BYTES : 0;
        if (index) wt_put_trailer(out, index);
    }
    wt_frame_reader_free(&chunk);
    close(file.fd);
    return found;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size_bytes, size_t most_bytes, unsigned dice)
{
    uint64_t seed = (uint64_t)dice << 32;
    wt_bytes out = {0};
    bool fits = dice % RAW_ONE_IN && mutate_chunk(&out, data, size_bytes, &seed) && out.count <= most_bytes;
    if (fits) memcpy(data, out.items, out.count);
    free(out.items);
    return fits ? out.count : LLVMFuzzerMutate(data, size_bytes, most_bytes);
}

static void run_reader(size_t reader, const char *path)
{
    const char *words[1 + READER_WORDS] = {"warptrace"};
    int count = 1 + reader_words(reader, path, words + 1);
    FILE *out = stdout, *err = stderr;
    stdout = stderr = fuzz_sink();
    optind = 0;
    warptrace_main(count, (char **)words);
    stdout = out;
    stderr = err;
}

/* While fuzzing, an input gets the report as often as all other readers together. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    const char *path = fuzz_file(data, size_bytes);
    wt_reader *indexed = wt_reader_open_by_index(path, NULL);
    if (indexed) fuzz_decode_all(indexed);
    wt_reader_close(indexed);
    uint64_t chosen = crc32_z(0, data, size_bytes) % (2 * WT_COUNT(readers));
    if (chosen >= WT_COUNT(readers)) chosen = 0;
    for (size_t reader = 0; reader < WT_COUNT(readers); reader++)
        if (reader == chosen || !WT_IS_FUZZING) run_reader(reader, path);
    return 0;
}

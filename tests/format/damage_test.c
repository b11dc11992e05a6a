/* Files that are cut off, damaged, or no traces at all. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/records.h"
#include "tests/format/rewrite.h"
#include "tests/format/sample.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

static const char *sample_path;
static char *sample;
static size_t sample_bytes;
static wt_chunk sample_chunks[SAMPLE_CHUNKS];
static wt_batch batch;

static int load_sample(void **state)
{
    (void)state;
    sample_path = write_sample();
    sample = read_whole_file(sample_path, &sample_bytes);
    wt_reader *reader = open_test_reader(sample_path);
    memcpy(sample_chunks, wt_reader_contents(reader)->chunks, sizeof sample_chunks);
    wt_reader_close(reader);
    return 0;
}

static void assert_not_opened(const char *path, const char *cause)
{
    wt_error error;
    assert_null(wt_reader_open(path, &error));
    assert_contains(error.message, format_text("%s: %s", path, cause));
}

TEST(what_is_no_trace_is_refused_with_the_cause)
{
    assert_not_opened(scratch_path("absent"), "No such file or directory; make a trace with");
    assert_not_opened(scratch_path("."), "a folder");
    assert_not_opened(scratch_file("empty", "", 0), "the file is empty");
    assert_not_opened(scratch_file("text", "hello\n", 6), "not a warptrace trace");
    assert_not_opened(scratch_file("stub", sample, 10), "cut off at byte 10, inside its header");
    assert_int_equal(mkfifo(scratch_path("pipe"), 0600), 0);
    assert_not_opened(scratch_path("pipe"), "not a regular file");
    int fd = open(scratch_path("text"), O_RDONLY);
    assert_int_equal(wt_trace_run_id(fd), 0);
    close(fd);
}

TEST(a_trace_cut_at_any_byte_opens_with_its_whole_chunks)
{
    const char *path = scratch_file("cut.wtrace", sample, sample_bytes);
    size_t whole = SAMPLE_CHUNKS;
    for (size_t size = sample_bytes - 1; size >= WT_HEADER_BYTES; size--) {
        assert_int_equal(truncate(path, (off_t)size), 0);
        if (whole && sample_chunks[whole - 1].file_offset + sample_chunks[whole - 1].file_bytes > size)
            whole--;
        wt_reader *reader = size % 2 ? wt_reader_open(path, NULL) : wt_reader_open_by_index(path, NULL);
        assert_non_null(reader);
        assert_string_equal(wt_reader_contents(reader)->damage, format_text("cut off at byte %zu", size));
        assert_int_equal(wt_reader_contents(reader)->chunk_count, whole);
        if (whole) {
            make_sample_batch(&batch, whole - 1);
            assert_chunk_holds(reader, whole - 1, &batch);
        }
        wt_reader_close(reader);
    }
}

static const char *sample_with_flipped_bit(size_t offset)
{
    sample[offset] = (char)(sample[offset] ^ 1 << offset % 8);
    const char *path = scratch_file("flipped.wtrace", sample, sample_bytes);
    sample[offset] = (char)(sample[offset] ^ 1 << offset % 8);
    return path;
}

TEST(damage_to_any_byte_is_noticed)
{
    for (size_t offset = 0; offset < sample_bytes; offset++) {
        wt_reader *reader = wt_reader_open(sample_with_flipped_bit(offset), NULL);
        assert_int_equal(reader != NULL, offset >= WT_HEADER_BYTES);
        if (reader) assert_non_null(wt_reader_contents(reader)->damage);
        wt_reader_close(reader);
    }
}

TEST(damaged_events_cost_only_the_rest_of_their_launch)
{
    const wt_chunk *victim = &sample_chunks[3];
    wt_reader *reader =
        open_test_reader(sample_with_flipped_bit(victim->file_offset + victim->file_bytes - 1));
    const wt_contents *contents = wt_reader_contents(reader);
    assert_string_equal(contents->damage,
                        format_text("damaged at byte %zu: bad checksum", (size_t)victim->file_offset));
    static const size_t survivors[] = {0, 1, 2, 4, 6};
    assert_int_equal(contents->chunk_count, WT_COUNT(survivors));
    for (size_t i = 0; i < WT_COUNT(survivors); i++) {
        make_sample_batch(&batch, survivors[i]);
        assert_chunk_holds(reader, i, &batch);
    }
    const wt_host_event *ends = &contents->host_events[contents->host_event_count - SAMPLE_LAUNCHES];
    assert_true(ends[0].flags == WT_LAUNCH_FINISHED && ends[1].flags == 0);
    wt_reader_close(reader);
}

TEST(with_the_index_damaged_events_show_when_decoded)
{
    const wt_chunk *victim = &sample_chunks[3];
    wt_reader *reader =
        wt_reader_open_by_index(sample_with_flipped_bit(victim->file_offset + victim->file_bytes - 1), NULL);
    assert_non_null(reader);
    wt_decoder *decoder = wt_decoder_new();
    wt_error error;
    assert_false(wt_reader_decode(reader, decoder, 3, &batch, &error));
    assert_contains(error.message, format_text("flipped.wtrace: chunk 3 at byte %zu: bad checksum",
                                               (size_t)victim->file_offset));
    assert_contains(error.message, "truncate -s -1");
    assert_true(wt_reader_decode(reader, decoder, 4, &batch, &error));
    wt_decoder_free(decoder);
    wt_reader_close(reader);
}

TEST(a_damaged_index_or_data_after_it_loses_nothing)
{
    const char *paths[] = {sample_with_flipped_bit(sample_bytes - WT_TRAILER_BYTES - 1),
                           scratch_file("longer.wtrace", sample, sample_bytes + 1)};
    for (size_t i = 0; i < WT_COUNT(paths); i++) {
        wt_reader *reader = wt_reader_open_by_index(paths[i], NULL);
        assert_non_null(reader);
        assert_contains(wt_reader_contents(reader)->damage, "damaged at byte");
        assert_is_sample(reader);
        wt_reader_close(reader);
    }
}

static void add_swarm(loose_chunk *chunk, size_t number, void *context)
{
    enum { FRAMES = 20000000 };
    (void)number, (void)context;
    if (chunk->type) return;
    wt_bytes fields = {0};
    wt_put_varint(&fields, 1);
    wt_put_varint(&fields, FRAMES);
    assert_true(wt_bytes_reserve(&fields, FRAMES));
    memset(fields.items + fields.count, 0, FRAMES);
    chunk->type = WT_CHUNK_RECORDS;
    wt_put_varint(&chunk->deflated, WT_RECORD_STACK);
    wt_put_sized(&chunk->deflated, fields.items, fields.count + FRAMES);
    free(fields.items);
}

TEST(a_small_file_cannot_ask_for_much_memory)
{
    wt_reader *reader = open_test_reader(rewrite_trace(sample_path, add_swarm, NULL));
    assert_contains(wt_reader_contents(reader)->damage, "far more memory");
    assert_is_sample(reader);
    wt_reader_close(reader);
}

typedef struct {
    uint64_t seed;
    size_t victim;
} mutation;

static void mutate(loose_chunk *chunk, size_t number, void *context)
{
    mutation *m = context;
    if (number != m->victim) return;
    wt_bytes *bytes =
        chunk->summary.count && next_random(&m->seed) % 8 == 0 ? &chunk->summary : &chunk->deflated;
    for (uint64_t changes = 1 + next_random(&m->seed) % 3; changes && bytes->count; changes--) {
        uint64_t random = next_random(&m->seed);
        size_t at = next_random(&m->seed) % bytes->count;
        if (random % 16 == 0)
            bytes->count = at;
        else if (random % 2)
            bytes->items[at] ^= (uint8_t)(1 << (random >> 8) % 8);
        else
            bytes->items[at] = (uint8_t)(random >> 8);
    }
}

/* Whatever a reader gives out keeps the rules, so a writer takes it. Returns how many chunks decoded. */
static size_t copy_what_is_read(const wt_reader *reader, wt_decoder *decoder)
{
    const wt_contents *contents = wt_reader_contents(reader);
    wt_writer *writer = wt_writer_open(open("/dev/null", O_WRONLY), "copy", &contents->process, NULL);
    assert_non_null(writer);
    for (size_t i = 0; i < contents->source_count; i++)
        assert_true(wt_writer_add_source(writer, &contents->sources[i], NULL));
    for (size_t i = 0; i < contents->function_count; i++)
        assert_true(wt_writer_add_function(writer, &contents->functions[i], NULL) &&
                    wt_writer_add_code(writer, &contents->code[i], NULL));
    for (size_t i = 0; i < contents->host_event_count; i++) {
        assert_true(contents->host_events[i].stack < contents->stack_count);
        assert_true(wt_writer_add_host_event(writer, &contents->host_events[i], NULL));
    }
    size_t decoded = 0;
    for (size_t chunk = 0; chunk < contents->chunk_count; chunk++) {
        if (!wt_reader_decode(reader, decoder, chunk, &batch, NULL)) continue;
        write_batch(writer, &batch);
        decoded++;
    }
    close_test_writer(writer);
    return decoded;
}

TEST(damage_under_good_checksums_is_refused_or_harmless)
{
    enum { ROUNDS = 1500, CHUNKS_OF_ALL_TYPES = SAMPLE_CHUNKS + 5 };
    wt_decoder *decoder = wt_decoder_new();
    size_t refused = 0;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        const char *path =
            rewrite_trace(sample_path, mutate, &(mutation){round << 32, round % CHUNKS_OF_ALL_TYPES});
        wt_reader *reader = round % 2 ? wt_reader_open(path, NULL) : wt_reader_open_by_index(path, NULL);
        assert_non_null(reader);
        refused += copy_what_is_read(reader, decoder) < SAMPLE_CHUNKS;
        wt_reader_close(reader);
    }
    assert_in_range(refused, ROUNDS / 10, ROUNDS - ROUNDS / 10);
    wt_decoder_free(decoder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_no_trace_is_refused_with_the_cause),
        cmocka_unit_test(a_trace_cut_at_any_byte_opens_with_its_whole_chunks),
        cmocka_unit_test(damage_to_any_byte_is_noticed),
        cmocka_unit_test(damaged_events_cost_only_the_rest_of_their_launch),
        cmocka_unit_test(with_the_index_damaged_events_show_when_decoded),
        cmocka_unit_test(a_damaged_index_or_data_after_it_loses_nothing),
        cmocka_unit_test(a_small_file_cannot_ask_for_much_memory),
        cmocka_unit_test(damage_under_good_checksums_is_refused_or_harmless),
    };
    return cmocka_run_group_tests_name("format.damage", tests, load_sample, NULL);
}

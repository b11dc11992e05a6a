/* Every reader, as a user runs it, on damaged traces and with little memory: it gives what is whole or a
 * clear refusal. tests/format/damage_test.c tries every byte, on the reader alone. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "format/container.h"
#include "tests/support/readers.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

#define SAMPLE (WT_SOURCE_DIR "/examples/traces/streams_with_events.fixed.wtrace")

enum { TROUBLE = 2, SIGNALLED = 128, WORD_BYTES = 4, ROUNDS = 6 };

/* The limit on processor time makes a hang a failure. A sanitizer reserves terabytes of addresses, and has
 * its own limit. */
#ifdef WT_HAS_SANITIZER
#define LIMITS "ulimit -t 60; export ASAN_OPTIONS=$ASAN_OPTIONS:hard_rss_limit_mb=1024; "
#else
#define LIMITS "ulimit -t 10; ulimit -v 1048576; "
#endif
#define WITH_LIMITS (LIMITS "exec \"$0\" \"$@\"")

static run_result run_reader(const char *script, size_t reader, const char *path)
{
    const char *words[4 + READER_WORDS] = {"sh", "-c", script, WARPTRACE_PATH};
    reader_words(reader, path, words + 4);
    return finish_program(start_arguments(words));
}

static bool says_any(run_result result, const char *const *phrases)
{
    for (; *phrases; phrases++)
        if (strstr(result.out, *phrases) || strstr(result.err, *phrases)) return true;
    return false;
}

/* Each reader ends by itself, with a refusal or with one of the phrases; without any, it must refuse. */
static void assert_all_readers(const char *path, const char *refusal, const char *const *phrases)
{
    for (size_t reader = 0; reader < WT_COUNT(readers); reader++) {
        run_result result = run_reader(WITH_LIMITS, reader, path);
        bool refuses = result.status == TROUBLE && strstr(result.err, refusal);
        bool answers = result.status <= TROUBLE + 1 && says_any(result, phrases);
        if ((!refuses && !answers) || strstr(result.err, "out of memory"))
            fail_msg("%s %s: status %d\n%.500s\n%s", readers[reader][0], readers[reader][2], result.status,
                     result.out, result.err);
    }
}

static void assert_all_refuse(const char *path, const char *cause)
{
    assert_all_readers(path, cause, (const char *[]){NULL});
}

static void assert_all_notice(const char *path)
{
    assert_all_readers(path, "warptrace: ", (const char *[]){"incomplete", "\"complete\": false", NULL});
    assert_status(run_warptrace("report", path), TROUBLE);
}

TEST(the_limits_leave_room_for_a_whole_trace)
{
    for (size_t reader = 0; reader < WT_COUNT(readers); reader++)
        assert_status(run_reader(WITH_LIMITS, reader, SAMPLE), 0);
}

TEST(a_cut_is_noticed)
{
    size_t size_bytes;
    const char *sample = read_whole_file(SAMPLE, &size_bytes);
    for (size_t round = 0; round <= ROUNDS; round++)
        assert_all_notice(scratch_file("cut.wtrace", sample, (size_bytes - 1) * round / ROUNDS));
}

TEST(a_flipped_byte_is_noticed)
{
    for (uint64_t round = 0, seed = 0; round < ROUNDS; round++) {
        size_t size_bytes;
        char *sample = read_whole_file(SAMPLE, &size_bytes);
        sample[(size_bytes * round + next_random(&seed) % size_bytes) / ROUNDS] ^= 0x55;
        assert_all_notice(scratch_file("flipped.wtrace", sample, size_bytes));
    }
}

/* Sets a word of the `size_bytes` at `offset`, which end in their checksum, and mends that. */
static const char *with_word(const char *path, size_t offset, size_t size_bytes, size_t word, uint32_t value)
{
    size_t file_bytes;
    char *file = read_whole_file(path, &file_bytes), *part = file + offset;
    memcpy(part + word * WORD_BYTES, &value, WORD_BYTES);
    uint32_t checksum = (uint32_t)crc32_z(0, (uint8_t *)part, size_bytes - WORD_BYTES);
    memcpy(part + size_bytes - WORD_BYTES, &checksum, WORD_BYTES);
    return scratch_file("forged.wtrace", file, file_bytes);
}

TEST(a_length_that_lies_under_a_good_checksum_is_noticed)
{
    enum { SUMMARY = 1, STORED, INFLATED, PLAIN };
    for (size_t word = SUMMARY; word <= PLAIN; word++) {
        assert_all_notice(with_word(SAMPLE, WT_HEADER_BYTES, WT_FRAME_BYTES, word, UINT32_MAX));
        assert_all_notice(with_word(SAMPLE, WT_HEADER_BYTES, WT_FRAME_BYTES, word, 1000));
    }
}

TEST(a_newer_format_is_refused)
{
    enum { VERSION = 2 };
    assert_all_refuse(with_word(SAMPLE, 0, WT_HEADER_BYTES, VERSION, WT_FORMAT_VERSION + 1),
                      "use a newer one");
}

/* The sample, cut off before its index, and then chunks of zeros that inflate to 5 GiB in all. */
static const char *write_bomb(size_t section_bytes)
{
    const uint64_t inflated_bytes = UINT64_C(5) << 30;
    size_t size_bytes;
    const char *sample = read_whole_file(SAMPLE, &size_bytes);
    uint64_t index_offset;
    memcpy(&index_offset, sample + size_bytes - WT_TRAILER_BYTES, sizeof index_offset);
    wt_bytes file = {0}, chunk = {0};
    uint8_t *zeros = calloc(section_bytes, 1);
    assert_true(wt_put_chunk(&chunk, WT_CHUNK_RECORDS,
                             &(wt_sections){.deflated = wt_cursor_over(zeros, section_bytes)}));
    wt_put_bytes(&file, sample, index_offset);
    for (uint64_t i = 0; i < inflated_bytes / section_bytes; i++)
        wt_put_bytes(&file, chunk.items, chunk.count);
    const char *path = scratch_file("bomb.wtrace", file.items, file.count);
    free(zeros);
    free(file.items);
    free(chunk.items);
    return path;
}

TEST(an_inflate_bomb_is_refused_early)
{
    const size_t section_bytes[] = {1 << 16, WT_MAX_SECTION_BYTES};
    for (size_t i = 0; i < WT_COUNT(section_bytes); i++) {
        const char *bomb = write_bomb(section_bytes[i]);
        assert_all_notice(bomb);
        assert_contains(run_reader(WITH_LIMITS, 0, bomb).out, "far more memory");
    }
}

/* Whether or not the caller ignores SIGPIPE, as Python's and systemd's children may. */
TEST(a_closed_pipe_ends_a_reader_quietly)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    for (size_t i = 0; i < 2 * WT_COUNT(readers); i++) {
        const char *script = format_text("%s exec \"$0\" \"$@\" >&%d", i % 2 ? "trap '' PIPE;" : "", ends[1]);
        run_result result = run_reader(script, i / 2, SAMPLE);
        assert_status(result, SIGNALLED + SIGPIPE);
        assert_null(strstr(result.err, "write"));
    }
    close(ends[1]);
}

TEST(a_full_disk_under_the_output_is_an_error)
{
    for (size_t reader = 0; reader < WT_COUNT(readers); reader++) {
        run_result result = run_reader("exec \"$0\" \"$@\" >/dev/full", reader, SAMPLE);
        assert_status(result, TROUBLE);
        assert_contains(result.err, "cannot write");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_limits_leave_room_for_a_whole_trace),
        cmocka_unit_test(a_cut_is_noticed),
        cmocka_unit_test(a_flipped_byte_is_noticed),
        cmocka_unit_test(a_length_that_lies_under_a_good_checksum_is_noticed),
        cmocka_unit_test(a_newer_format_is_refused),
        cmocka_unit_test(an_inflate_bomb_is_refused_early),
        cmocka_unit_test(a_closed_pipe_ends_a_reader_quietly),
        cmocka_unit_test(a_full_disk_under_the_output_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Traces of earlier and later writers. */
#include <stdlib.h>
#include <zlib.h>

#include "format/records.h"
#include "tests/format/rewrite.h"
#include "tests/format/sample.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

#define FROZEN_TRACE WT_SOURCE_DIR "/tests/format/version1.wtrace"

enum { FROM_THE_FUTURE = 100 };

static void assert_opens_as_sample(const char *path, uint32_t version)
{
    wt_reader *readers[] = {open_test_reader(path), wt_reader_open_by_index(path, NULL)};
    for (size_t i = 0; i < WT_COUNT(readers); i++) {
        assert_null(wt_reader_contents(readers[i])->damage);
        assert_int_equal(wt_reader_contents(readers[i])->format_version, version);
        assert_is_sample(readers[i]);
        wt_reader_close(readers[i]);
    }
}

TEST(a_stored_version_1_trace_still_opens)
{
    assert_opens_as_sample(FROZEN_TRACE, 1);
}

static void put_record(wt_bytes *out, uint64_t type, const char *fields, size_t size)
{
    wt_put_varint(out, type);
    wt_put_sized(out, fields, size);
}

static void add_novelties(loose_chunk *chunk, size_t number, void *context)
{
    (void)number, (void)context;
    if (chunk->type == WT_CHUNK_EVENTS) {
        wt_put_varint(&chunk->summary, 12345);
        wt_put_sized(&chunk->deflated, "a seventh stream", 16);
    } else if (chunk->type == WT_CHUNK_RECORDS) {
        wt_bytes longer = {0};
        for (wt_cursor in = wt_cursor_over(chunk->deflated.items, chunk->deflated.count); in.left;) {
            wt_put_varint(&longer, wt_take_varint(&in));
            wt_cursor fields = wt_take_sized(&in);
            wt_put_varint(&longer, fields.left + 3);
            wt_put_bytes(&longer, fields.at, fields.left);
            wt_put_bytes(&longer, "new", 3);
        }
        put_record(&longer, FROM_THE_FUTURE, "\xff\xff", 2);
        put_record(&longer, WT_RECORD_HOST_EVENT, (char[]){FROM_THE_FUTURE}, 1);
        free(chunk->deflated.items);
        chunk->deflated = longer;
    } else {
        chunk->type = FROM_THE_FUTURE;
        wt_put_bytes(&chunk->plain, "anything", 8);
    }
}

TEST(unknown_chunks_records_fields_and_host_events_are_passed_over)
{
    assert_opens_as_sample(rewrite_trace(FROZEN_TRACE, add_novelties, NULL), WT_FORMAT_VERSION);
}

static void add_short_records(loose_chunk *chunk, size_t number, void *context)
{
    (void)number, (void)context;
    if (chunk->type) return;
    chunk->type = WT_CHUNK_RECORDS;
    put_record(&chunk->deflated, WT_RECORD_FUNCTION, "\1\1f", 3);
    put_record(&chunk->deflated, WT_RECORD_ENDING, (char[]){FROM_THE_FUTURE}, 1);
}

TEST(missing_fields_and_unknown_enumerators_read_as_zero)
{
    wt_reader *reader = open_test_reader(rewrite_trace(FROZEN_TRACE, add_short_records, NULL));
    const wt_contents *contents = wt_reader_contents(reader);
    assert_null(contents->damage);
    assert_int_equal(contents->function_count, 2);
    assert_string_equal(contents->functions[1].symbol, "f");
    assert_string_equal(contents->functions[1].name, "");
    assert_true(!contents->functions[1].parameter_count && !contents->code[1].instruction_count);
    assert_true(contents->ending.how == WT_ENDED_UNKNOWN && contents->ending.status == 0);
    wt_reader_close(reader);
}

TEST(warp_events_of_unknown_kinds_and_spaces_are_left_out)
{
    wt_site sites[] = {
        {.kind = FROM_THE_FUTURE}, {.kind = WT_EXIT}, {.kind = WT_LOAD, .space = FROM_THE_FUTURE}};
    wt_event events[4];
    for (uint32_t i = 0; i < WT_COUNT(events); i++)
        events[i] =
            (wt_event){.site = (i + 2) % 3, .mask = i + 1, .repeat = 1, .list = WT_NONE, .values = WT_NONE};
    wt_run runs[] = {{0, 0, 2, true}, {1, 2, 2, true}}, kept_runs[] = {{0, 0, 0, true}, {1, 0, 1, true}};
    const char *path;
    wt_writer *writer = open_test_writer(&path);
    write_batch(writer, &(wt_batch){.sites = {sites, 3, 3}, .runs = {runs, 2, 2}, .events = {events, 4, 4}});
    close_test_writer(writer);
    wt_reader *reader = open_test_reader(path);
    assert_chunk_holds(
        reader, 0,
        &(wt_batch){.sites = {sites, 3, 3}, .runs = {kept_runs, 2, 2}, .events = {events + 2, 1, 1}});
    wt_reader_close(reader);
}

TEST(a_newer_format_is_refused_by_name)
{
    enum { VERSION_AT = 8, CHECKSUM_AT = 20 };
    size_t size;
    char *bytes = read_whole_file(FROZEN_TRACE, &size);
    bytes[VERSION_AT] = 3;
    uint32_t checksum = (uint32_t)crc32(0, (const Bytef *)bytes, CHECKSUM_AT);
    memcpy(bytes + CHECKSUM_AT, &checksum, sizeof checksum);
    wt_error error;
    assert_null(wt_reader_open(scratch_file("newer.wtrace", bytes, size), &error));
    assert_contains(error.message, "has format 3, and this warptrace reads up to 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stored_version_1_trace_still_opens),
        cmocka_unit_test(unknown_chunks_records_fields_and_host_events_are_passed_over),
        cmocka_unit_test(missing_fields_and_unknown_enumerators_read_as_zero),
        cmocka_unit_test(warp_events_of_unknown_kinds_and_spaces_are_left_out),
        cmocka_unit_test(a_newer_format_is_refused_by_name),
    };
    return cmocka_run_group_tests_name("format.compatibility", tests, NULL, NULL);
}

/* What came with format 2 and shortly before. version2.wtrace is this sample as that release wrote it, so
 * neither may change. */
#include "tests/format/fixtures.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

enum { CHUNKS = 6, CHUNK_EVENTS = 96, POOL = 0x7f000000 };

static const wt_host_event host_events[] = {
    {WT_HOST_RANGE_BEGIN, WT_RANGE_TEST, 10, .named_range = {1}, .data = "test_step", .data_bytes = 9},
    {WT_HOST_RANGE_BEGIN, 0, 11, .named_range = {2}, .data = "forward", .data_bytes = 7, .range = 1},
    {WT_HOST_ALLOCATE, .memory = {.address = POOL, .size_bytes = 1 << 21}, .range = 2},
    {WT_HOST_SUB_ALLOCATE, .sub_buffer = {POOL + 512, 400, 512, WT_SUB_TENSOR | WT_SUB_FRESH},
     .data = "weights", .data_bytes = 7, .range = 2},
    {WT_HOST_GAP, WT_GAP_OMITTED, .gap = {.omitted_launches = 990}, .data = "--last 10", .data_bytes = 9},
    {WT_HOST_LAUNCH, .launch = {1, 0, {8, 1, 1}, {32, 1, 1}, .first_block = 2, .end_block = 4}, .range = 2,
     .start_ns = 5000, .end_ns = 7500},
    {WT_HOST_MEMSET, .memset = {POOL + 512, 400, 1, 400, 1, 0xff}, .start_ns = 8000, .end_ns = 8100},
    {WT_HOST_SUB_FREE, .sub_buffer = {POOL + 512, .traits = WT_SUB_TENSOR}},
    {WT_HOST_EXPORT, .memory.address = POOL},
    {WT_HOST_RANGE_END, 0, 9000, .named_range = {2}},
    {WT_HOST_RANGE_END, 0, 9001, .named_range = {1}},
};

static const char *write_sample(void)
{
    const char *path;
    wt_writer *writer = open_test_writer(&path);
    wt_batch batch = {0};
    for (size_t chunk = 0; chunk < CHUNKS; chunk++) {
        make_sparse_batch(&batch, chunk, CHUNK_EVENTS);
        write_batch(writer, &batch);
    }
    wt_batch_free(&batch);
    for (size_t i = 0; i < WT_COUNT(host_events); i++)
        assert_true(wt_writer_add_host_event(writer, &host_events[i], NULL));
    close_test_writer(writer);
    return path;
}

static void assert_holds_sample(const wt_reader *reader)
{
    const wt_contents *contents = wt_reader_contents(reader);
    assert_null(contents->damage);
    assert_int_equal(contents->host_event_count, 1 + WT_COUNT(host_events));
    for (size_t i = 0; i < WT_COUNT(host_events); i++) {
        const wt_host_event *read = &contents->host_events[1 + i], *written = &host_events[i];
        assert_memory_equal(read, written, offsetof(wt_host_event, data));
        assert_string_equal(read->data, written->data ? written->data : "");
        assert_true(read->range == written->range && read->start_ns == written->start_ns &&
                    read->end_ns == written->end_ns);
    }
    assert_int_equal(contents->chunk_count, CHUNKS);
    wt_batch batch = {0};
    size_t sparse_events = 0;
    for (size_t chunk = 0; chunk < CHUNKS; chunk++) {
        make_sparse_batch(&batch, chunk, CHUNK_EVENTS);
        assert_chunk_holds(reader, chunk, &batch);
        for (size_t i = 0; i < batch.events.count; i++)
            sparse_events += batch.events.items[i].is_sparse;
    }
    assert_true(sparse_events >= 20);
    wt_batch_free(&batch);
}

TEST(the_sample_comes_back_as_it_was)
{
    wt_reader *reader = open_test_reader(write_sample());
    assert_holds_sample(reader);
    wt_reader_close(reader);
}

TEST(a_stored_version_2_trace_still_opens)
{
    const char *path = WT_SOURCE_DIR "/tests/format/version2.wtrace";
    wt_reader *readers[] = {open_test_reader(path), wt_reader_open_by_index(path, NULL)};
    for (size_t i = 0; i < WT_COUNT(readers); i++) {
        assert_int_equal(wt_reader_contents(readers[i])->format_version, 2);
        assert_holds_sample(readers[i]);
        wt_reader_close(readers[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sample_comes_back_as_it_was),
        cmocka_unit_test(a_stored_version_2_trace_still_opens),
    };
    return cmocka_run_group_tests_name("format.version2", tests, NULL, NULL);
}

#include "tests/format/fixtures.h"

#include <fcntl.h>

#include "tests/support/run.h"
#include "tests/support/test.h"

wt_host_event largest_launch(uint64_t number)
{
    return (wt_host_event){
        .kind = WT_HOST_LAUNCH,
        .launch = {.number = number, .grid = {INT32_MAX, UINT16_MAX, UINT16_MAX}, .block = {1024, 1, 1}}};
}

wt_writer *open_test_writer(const char **path)
{
    static unsigned count;
    *path = scratch_path(format_text("written-%u.wtrace", count++));
    wt_writer *writer = wt_writer_open(open(*path, O_WRONLY | O_CREAT | O_EXCL, 0600), *path,
                                       &(wt_process){.run_id = 77}, NULL);
    assert_non_null(writer);
    wt_host_event launch = largest_launch(0);
    assert_true(wt_writer_add_function(writer, &(wt_function){.name = "kernel()"}, NULL));
    assert_true(wt_writer_add_host_event(writer, &launch, NULL));
    return writer;
}

void write_batch(wt_writer *writer, const wt_batch *batch)
{
    static wt_encoder *encoder; /* reused, so that anything left from one batch would show in the next */
    if (!encoder) encoder = wt_encoder_new();
    wt_error error;
    if (!wt_writer_add_batch(writer, encoder, batch, &error)) fail_msg("%s", error.message);
}

void close_test_writer(wt_writer *writer)
{
    assert_true(wt_writer_close(writer, &(wt_ending){WT_ENDED_EXIT, 0}, NULL));
}

wt_reader *open_test_reader(const char *path)
{
    wt_error error;
    wt_reader *reader = wt_reader_open(path, &error);
    if (!reader) fail_msg("%s", error.message);
    return reader;
}

static void assert_same_event(const wt_batch *actual, const wt_batch *expected, size_t index)
{
    const wt_event *a = &actual->events.items[index], *e = &expected->events.items[index];
    assert_memory_equal(&actual->sites.items[a->site], &expected->sites.items[e->site], sizeof(wt_site));
    assert_true(a->warp == e->warp && a->mask == e->mask && a->repeat == e->repeat);
    assert_true(a->operand == e->operand && a->time_ns == e->time_ns);
    assert_true((a->list == WT_NONE) == (e->list == WT_NONE) &&
                (a->values == WT_NONE) == (e->values == WT_NONE));
    assert_int_equal(a->is_sparse, e->is_sparse);
    size_t lanes = wt_lane_count(e->mask);
    if (e->list == WT_NONE) {
        assert_true(a->address == e->address && a->lane_stride == e->lane_stride);
        assert_true(a->row_stride == e->row_stride && a->row_shift == e->row_shift);
    } else {
        assert_int_equal(a->address, 0);
        assert_memory_equal(actual->addresses.items + a->list, expected->addresses.items + e->list,
                            lanes * sizeof(uint64_t));
    }
    if (e->values != WT_NONE)
        assert_memory_equal(actual->values.items + a->values, expected->values.items + e->values,
                            lanes * expected->sites.items[e->site].size_bytes);
}

void assert_same_batch(const wt_batch *actual, const wt_batch *expected)
{
    assert_true(actual->launch == expected->launch && actual->strand == expected->strand);
    assert_int_equal(actual->runs.count, expected->runs.count);
    for (size_t i = 0; i < expected->runs.count; i++) {
        const wt_run *a = &actual->runs.items[i], *e = &expected->runs.items[i];
        assert_true(a->block == e->block && a->ends_block == e->ends_block);
        assert_true(a->first_event == e->first_event && a->event_count == e->event_count);
    }
    assert_int_equal(actual->events.count, expected->events.count);
    for (size_t i = 0; i < expected->events.count; i++)
        assert_same_event(actual, expected, i);
}

void assert_chunk_holds(const wt_reader *reader, size_t chunk, const wt_batch *expected)
{
    static wt_decoder *decoder;
    static wt_batch decoded;
    if (!decoder) decoder = wt_decoder_new();
    wt_error error;
    assert_true(chunk < wt_reader_contents(reader)->chunk_count);
    if (!wt_reader_decode(reader, decoder, chunk, &decoded, &error)) fail_msg("%s", error.message);
    assert_same_batch(&decoded, expected);
}

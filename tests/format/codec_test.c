#include "format/codec/decode.h"
#include "format/codec/encode.h"
#include "tests/format/fixtures.h"
#include "tests/support/test.h"

static wt_batch batch;

/* Returns what the index says of the batch. */
static wt_chunk round_trip(void)
{
    const char *path;
    wt_writer *writer = open_test_writer(&path);
    write_batch(writer, &batch);
    close_test_writer(writer);
    wt_reader *reader = open_test_reader(path);
    assert_chunk_holds(reader, 0, &batch);
    wt_chunk chunk = wt_reader_contents(reader)->chunks[0];
    wt_reader_close(reader);
    return chunk;
}

static void assert_summary_covers_batch(const wt_chunk *chunk)
{
    uint64_t lane_events = 0;
    for (size_t i = 0; i < batch.events.count; i++) {
        const wt_event *event = &batch.events.items[i];
        const wt_site *site = &batch.sites.items[event->site];
        assert_true(chunk->kinds >> site->kind & 1 && chunk->spaces >> site->space & 1);
        assert_true((chunk->flags & site->flags) == site->flags &&
                    (chunk->has_values || event->values == WT_NONE));
        for (uint32_t lanes = event->mask; lanes; lanes &= lanes - 1) {
            lane_events += event->repeat;
            if (site->space != WT_GLOBAL || !site->size_bytes) continue;
            uint64_t first = wt_lane_address(&batch, event, wt_first_lane(lanes)),
                     last = first + site->size_bytes - 1;
            assert_true(chunk->lowest_global <= WT_MIN(first, last) &&
                        WT_MAX(first, last) <= chunk->highest_global);
        }
    }
    assert_int_equal(chunk->lane_events, lane_events);
    assert_int_equal(chunk->records, batch.events.count);
}

TEST(random_batches_come_back_as_they_were)
{
    for (uint64_t seed = 0; seed < 1500; seed++) {
        make_random_batch(&batch, seed, seed % 3 ? seed % 400 : seed % 4);
        wt_chunk chunk = round_trip();
        assert_summary_covers_batch(&chunk);
    }
}

TEST(so_do_sparse_values)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        make_sparse_batch(&batch, seed, seed);
        round_trip();
    }
}

TEST(a_sparse_event_takes_a_few_bytes)
{
    enum { PERIOD = 50, LANE_BYTES = sizeof(float), EVENT_BYTES = WT_WARP_LANES * LANE_BYTES };
    make_kernel_batch(&batch, SAXPY, 1);
    uint64_t plain_bytes = round_trip().file_bytes, seed = 0;
    for (size_t i = 1; i < batch.events.count; i += PERIOD) {
        batch.events.items[i].values = (uint32_t)batch.values.count;
        batch.events.items[i].is_sparse = true;
        uint64_t lane = next_random(&seed) % WT_WARP_LANES;
        for (unsigned at = 0; at < EVENT_BYTES; at++)
            assert_true(
                wt_array_push(&batch.values, at / LANE_BYTES == lane ? (uint8_t)next_random(&seed) : 0));
    }
    assert_in_range(round_trip().file_bytes - plain_bytes, 1, batch.events.count / PERIOD * 8);
}

TEST(regular_kernels_take_a_fraction_of_a_byte_a_record)
{
    for (test_kernel kernel = 0; kernel < GATHER; kernel++) {
        make_kernel_batch(&batch, kernel, 1);
        assert_in_range(round_trip().file_bytes, 1, batch.events.count / 16);
        make_kernel_batch(&batch, kernel, 8);
        assert_in_range(round_trip().file_bytes, 1, batch.events.count / 8);
    }
}

TEST(random_addresses_take_little_more_than_their_bits)
{
    make_kernel_batch(&batch, GATHER, 1);
    size_t entropy_bytes = batch.addresses.count * 3;
    assert_in_range(round_trip().file_bytes, entropy_bytes, entropy_bytes * 106 / 100);
}

TEST(a_list_that_only_moves_is_stored_once)
{
    make_kernel_batch(&batch, GATHER, 1);
    for (size_t i = WT_WARP_LANES; i < batch.addresses.count; i++)
        batch.addresses.items[i] = batch.addresses.items[i - WT_WARP_LANES] + 4096;
    assert_in_range(round_trip().file_bytes, 1, batch.events.count / 16);
}

TEST(equal_values_are_stored_once)
{
    make_kernel_batch(&batch, SAXPY, 1);
    uint64_t seed = 0;
    while (batch.values.count < WT_WARP_LANES * sizeof(float))
        assert_true(wt_array_push(&batch.values, (uint8_t)next_random(&seed)));
    for (size_t i = 0; i < batch.events.count; i++)
        if (batch.sites.items[batch.events.items[i].site].kind == WT_STORE) batch.events.items[i].values = 0;
    assert_in_range(round_trip().file_bytes, 1, batch.events.count / 16);
}

TEST(small_integers_of_both_signs_are_packed)
{
    make_kernel_batch(&batch, SAXPY, 1);
    uint64_t seed = 0;
    for (size_t i = 0; i < batch.events.count; i += 100) {
        wt_event *load = &batch.events.items[i + 1];
        load->values = (uint32_t)batch.values.count;
        assert_true(wt_array_reserve(&batch.values, WT_WARP_LANES * sizeof(int32_t)));
        for (unsigned lane = 0; lane < WT_WARP_LANES; lane++, batch.values.count += sizeof(int32_t))
            memcpy(batch.values.items + batch.values.count, &(int32_t){(int8_t)next_random(&seed)},
                   sizeof(int32_t));
    }
    assert_in_range(round_trip().file_bytes, batch.values.count / 4, batch.values.count / 3);
}

TEST(the_global_bounds_of_one_row_are_exact)
{
    make_kernel_batch(&batch, SAXPY, 1);
    batch.runs.count = 1;
    batch.events.count = batch.runs.items[0].event_count = 2;
    wt_event *load = &batch.events.items[1];
    load->mask = 0x0ff0;
    load->lane_stride = -8;
    wt_chunk chunk = round_trip();
    assert_int_equal(chunk.lowest_global, load->address - 11 * 8);
    assert_int_equal(chunk.highest_global, load->address - 4 * 8 + 3);
}

static bool decodes_within(uint32_t block_threads, size_t function_count)
{
    static wt_encoding encoding;
    static wt_predictor_memory memory;
    static wt_batch decoded;
    assert_true(wt_encode_batch(&encoding, &batch));
    wt_sections sections = {.deflated = wt_cursor_over(encoding.deflated.items, encoding.deflated.count),
                            .plain = wt_cursor_over(encoding.plain.items, encoding.plain.count)};
    wt_batch_bounds bounds = {{INT64_MAX, block_threads}, function_count};
    return wt_decode_batch(&sections, &bounds, &memory, &decoded, NULL);
}

TEST(the_decoder_refuses_what_the_writer_would)
{
    make_kernel_batch(&batch, SAXPY, 1);
    assert_true(decodes_within(256, 1));
    assert_false(decodes_within(255, 1));
    assert_false(decodes_within(256, 0));
    wt_event *last = &batch.events.items[batch.events.count - 1];
    last->repeat = 0;
    assert_false(decodes_within(256, 1));
    last->repeat = 1;
    last->mask = 0;
    assert_false(decodes_within(256, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_batches_come_back_as_they_were),
        cmocka_unit_test(so_do_sparse_values),
        cmocka_unit_test(a_sparse_event_takes_a_few_bytes),
        cmocka_unit_test(regular_kernels_take_a_fraction_of_a_byte_a_record),
        cmocka_unit_test(random_addresses_take_little_more_than_their_bits),
        cmocka_unit_test(a_list_that_only_moves_is_stored_once),
        cmocka_unit_test(equal_values_are_stored_once),
        cmocka_unit_test(small_integers_of_both_signs_are_packed),
        cmocka_unit_test(the_global_bounds_of_one_row_are_exact),
        cmocka_unit_test(the_decoder_refuses_what_the_writer_would),
    };
    return cmocka_run_group_tests_name("format.codec", tests, NULL, NULL);
}

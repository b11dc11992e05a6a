#include "collector/drain/thin.h"

#include "tests/support/test.h"

/* As f32, ONE is 1 and the next two are close to it. */
enum { ONE = 0x3f800000, LOW_INFINITY = ONE | 0x7c00, LOW_NAN = ONE | 0xfd01, HIGH_NAN = 0x7e000000 };

static wt_ring_record record;

static void fill(uint32_t size_bytes, uint32_t mask)
{
    record = (wt_ring_record){.site.size_bytes = size_bytes, .event.mask = mask};
    for (size_t at = 0; at < sizeof record.values; at += sizeof(uint32_t))
        memcpy(record.values + at, &(uint32_t){ONE}, sizeof(uint32_t));
}

static void set_word(unsigned index, uint32_t word)
{
    memcpy(record.values + index * sizeof word, &word, sizeof word);
}

/* Thins the record, and returns the lanes that still have their values. */
static uint32_t kept_lanes(void)
{
    wt_ring_record before = record;
    wt_thin_values(&record);
    wt_batch batch = {.sites.items = &record.site, .values.items = record.values};
    uint32_t kept = wt_lanes_with_values(&batch, &record.event);
    for (uint32_t lanes = kept; lanes; lanes &= lanes - 1) {
        const uint8_t *value = wt_lane_value(&batch, &record.event, wt_first_lane(lanes));
        assert_memory_equal(value, before.values + (value - record.values), record.site.size_bytes);
    }
    assert_int_equal(record.event.is_sparse, kept != record.event.mask);
    return kept;
}

TEST(every_lane_with_a_nan_or_an_infinity_of_16_bits_is_kept)
{
    fill(4, UINT32_MAX);
    set_word(0, LOW_INFINITY);
    set_word(9, LOW_NAN);
    set_word(31, HIGH_NAN);
    assert_int_equal(kept_lanes(), 0x80000201);
    fill(16, 0xf0);
    set_word(4 + 3, LOW_INFINITY);
    assert_int_equal(kept_lanes(), 0x20);
}

TEST(a_wider_nan_or_infinity_keeps_the_whole_warp)
{
    const uint32_t words[] = {0x7f800000, 0xffc00000, 0x7ff00000 /* of an f64 */};
    for (size_t i = 0; i < WT_COUNT(words); i++) {
        fill(8, UINT32_MAX);
        set_word(0, LOW_INFINITY);
        set_word(63, words[i]);
        assert_int_equal(kept_lanes(), UINT32_MAX);
    }
}

TEST(so_does_an_access_of_two_bytes)
{
    fill(2, UINT32_MAX);
    set_word(0, LOW_INFINITY);
    assert_int_equal(kept_lanes(), UINT32_MAX);
}

TEST(so_do_many_suspects_unless_they_are_equal)
{
    for (uint32_t count = 1; count < WT_WARP_LANES; count++)
        for (uint32_t step = 0; step < 2; step++) {
            fill(4, UINT32_MAX);
            for (unsigned lane = 0; lane < count; lane++)
                set_word(lane, LOW_INFINITY + lane * step);
            assert_int_equal(kept_lanes(),
                             step && count > WT_MOST_SPARSE_VALUES ? UINT32_MAX : (1U << count) - 1);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_lane_with_a_nan_or_an_infinity_of_16_bits_is_kept),
        cmocka_unit_test(a_wider_nan_or_infinity_keeps_the_whole_warp),
        cmocka_unit_test(so_does_an_access_of_two_bytes),
        cmocka_unit_test(so_do_many_suspects_unless_they_are_equal),
    };
    return cmocka_run_group_tests_name("collector.thin", tests, NULL, NULL);
}

/* Lists of steps, as they are read from a ring. */
#include "collector/drain/record.h"

#include "tests/collector/producer/gpu.h"
#include "tests/support/test.h"

enum { FARTHEST = 8191, NEAREST = -8192, ITEM_BYTES = 4 };

static uint64_t words[WT_MIN_RING_WORDS];
static const wt_ring ring = {words, WT_MIN_RING_WORDS, 0};

/* Puts a load at the ring's tail whose last lane lies so many bytes from its first. */
static void put_list(uint32_t mask, int64_t distance)
{
    step what;
    access_step(&what, 0, WT_LOAD, AT_LOAD, 0, 0);
    what.event.mask = mask;
    what.event.list = 0;
    for (unsigned lane = 0; lane < WT_WARP_LANES; lane++)
        what.addresses[lane] = INPUT + (mask >> lane == 1 ? (uint64_t)distance : 0);
    memset(words, 0, sizeof words);
    gpu_encode(1, 0, &what, words);
}

TEST(steps_are_used_as_far_as_they_reach)
{
    const struct {
        int distance;
        unsigned list_words;
    } cases[] = {{FARTHEST * ITEM_BYTES, 8},
                 {(FARTHEST + 1) * ITEM_BYTES, 32},
                 {NEAREST * ITEM_BYTES, 8},
                 {(NEAREST - 1) * ITEM_BYTES, 32},
                 {ITEM_BYTES + 1, 32}};
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        wt_ring_record record;
        put_list(UINT32_MAX, cases[i].distance);
        assert_true(wt_ring_peek(&ring, &record));
        assert_int_equal(record.words, WT_CELL_WORDS + cases[i].list_words);
        assert_int_equal(record.event.address, INPUT);
        assert_int_equal(record.offsets[WT_WARP_LANES - 2], 0);
        assert_int_equal(record.offsets[WT_WARP_LANES - 1], (int64_t)cases[i].distance);
    }
}

TEST(a_record_waits_for_each_of_its_steps)
{
    wt_ring_record record;
    for (unsigned lanes = 2; lanes <= WT_WARP_LANES; lanes++)
        for (size_t late = 0; late < lanes; late++) {
            put_list(UINT32_MAX << (WT_WARP_LANES - lanes), -ITEM_BYTES);
            assert_true(wt_ring_peek(&ring, &record));
            memset((char *)&words[WT_CELL_WORDS] + late * sizeof(uint16_t), 0, sizeof(uint16_t));
            assert_false(wt_ring_peek(&ring, &record));
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_are_used_as_far_as_they_reach),
        cmocka_unit_test(a_record_waits_for_each_of_its_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

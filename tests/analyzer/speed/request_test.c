/* The cost of one request: known patterns, and random ones against a count by the byte. */
#include "analyzer/speed/request.h"

#include "analyzer/model/view.h"
#include "analyzer/speed/hot_spots.h"
#include "tests/support/builder.h"
#include "tests/support/test.h"

#include <stdlib.h>

typedef struct {
    uint32_t size_bytes;
    int32_t stride;
    uint32_t steps, ideal;
    uint64_t address;
    uint32_t mask;     /* default: all */
    uint8_t row_shift; /* default: one row */
    int32_t row_stride;
    uint16_t flags;
    bool stores;
} pattern;

typedef wt_request_cost measure(const wt_batch *batch, const wt_event *event);

/* A list of the same addresses must cost the same. */
static void assert_cost(measure *cost_of, const pattern *p)
{
    wt_site site = {.kind = p->stores ? WT_STORE : WT_LOAD, .size_bytes = p->size_bytes, .flags = p->flags};
    uint64_t addresses[WT_WARP_LANES];
    wt_batch batch = {.sites = {&site, 1, 1}, .addresses = {addresses, WT_WARP_LANES, WT_WARP_LANES}};
    wt_event strided = {.address = 0x10000 + p->address,
                        .mask = p->mask ? p->mask : ALL_LANES,
                        .list = WT_NONE,
                        .lane_stride = p->stride,
                        .row_stride = p->row_stride,
                        .row_shift = p->row_shift ? p->row_shift : WT_SINGLE_ROW};
    wt_event listed = {.mask = strided.mask, .row_shift = WT_SINGLE_ROW};
    WT_EACH_LANE (lane, strided.mask)
        addresses[wt_lane_rank(strided.mask, lane)] = wt_lane_address(&batch, &strided, lane);
    for (int i = 0; i < 2; i++) {
        wt_request_cost cost = cost_of(&batch, i ? &listed : &strided);
        if (cost.steps != p->steps || cost.ideal != p->ideal)
            fail_msg("size %u, stride %d: %u of %u, not %u of %u", p->size_bytes, p->stride, cost.steps,
                     cost.ideal, p->steps, p->ideal);
    }
}

TEST(sectors_of_known_patterns)
{
    const pattern patterns[] = {
        {4, 4, .steps = 4, .ideal = 4},
        {4, -4, .steps = 4, .ideal = 4, .address = 124},
        {4, 4, .steps = 5, .ideal = 4, .address = 4},
        {4, 0, .steps = 1, .ideal = 1},
        {4, 8, .steps = 8, .ideal = 4},
        {4, 4096, .steps = 32, .ideal = 4},
        {1, 1, .steps = 1, .ideal = 1},
        {16, 16, .steps = 16, .ideal = 16},
        {4, 4096, .steps = 3, .ideal = 1, .mask = 0x111},
        {4, 4, .steps = 4, .ideal = 4, .row_shift = 3, .row_stride = 4096},
        {4, 0, .steps = 2, .ideal = 1, .row_shift = 4, .row_stride = 4096},
    };
    for (size_t i = 0; i < WT_COUNT(patterns); i++)
        assert_cost(wt_request_sectors, &patterns[i]);
}

TEST(passes_of_known_patterns)
{
    const pattern patterns[] = {
        {4, 4, .steps = 1, .ideal = 1},
        {4, 0, .steps = 1, .ideal = 1},
        {1, 1, .steps = 1, .ideal = 1},
        {2, 128, .steps = 32, .ideal = 1},
        {4, 8, .steps = 2, .ideal = 1},
        {4, 12, .steps = 1, .ideal = 1},
        {4, 128, .steps = 32, .ideal = 1},
        {4, 132, .steps = 1, .ideal = 1},
        {4, 0, .steps = 2, .ideal = 1, .row_shift = 4, .row_stride = 128},
        {8, 8, .steps = 2, .ideal = 2},
        {8, 8, .steps = 1, .ideal = 1, .mask = 0xffff},
        {8, 16, .steps = 4, .ideal = 2},
        {16, 16, .steps = 4, .ideal = 4},
        {16, 128, .steps = 32, .ideal = 4},
        {16, 144, .steps = 4, .ideal = 4},
        /* Different quarters never conflict... */
        {16, 16, .steps = 4, .ideal = 4, .row_shift = 3, .row_stride = 1024},
        /* ...unless a load's lanes come in pairs. */
        {8, 0, .steps = 1, .ideal = 1},
        {16, 0, .steps = 2, .ideal = 2},
        {16, 0, .steps = 4, .ideal = 4, .stores = true},
        {16, 0, .steps = 4, .ideal = 2, .row_shift = 3, .row_stride = 1024},
        {8, 8, .steps = 1, .ideal = 1, .row_shift = 1},
        {16, 128, .steps = 8, .ideal = 1, .mask = 0xff, .flags = WT_MATRIX},
        {16, 144, .steps = 4, .ideal = 4, .row_shift = 4, .row_stride = 16, .flags = WT_MATRIX},
        {16, 0, .steps = 4, .ideal = 4, .flags = WT_MATRIX},
    };
    for (size_t i = 0; i < WT_COUNT(patterns); i++)
        assert_cost(wt_request_passes, &patterns[i]);
}

TEST(random_patterns_cost_what_their_bytes_do)
{
    enum { MIDDLE = 1 << 14, ROUNDS = 500 };
    uint64_t seed = 0;
    for (int round = 0; round < ROUNDS; round++) {
        pattern p = {.size_bytes = 1U << next_random(&seed) % 3};
        p.stride = ((int32_t)(next_random(&seed) % (round % 2 ? 3 : 70)) - 1) * (int32_t)p.size_bytes;
        p.address = MIDDLE + next_random(&seed) % 64 * p.size_bytes;
        p.mask = round % 3 ? lanes(next_random(&seed) % 8, 8 + next_random(&seed) % 24)
                           : (uint32_t)next_random(&seed) | 1;
        bool bytes[2 * MIDDLE] = {0};
        WT_EACH_LANE (lane, p.mask)
            memset(&bytes[(int)p.address + (int)lane * p.stride], true, p.size_bytes);
        unsigned used = 0, sectors = 0, words[WT_BANKS] = {0}, passes = 0;
        for (size_t at = 0; at < sizeof bytes; at++) {
            used += bytes[at];
            sectors += at % WT_SECTOR_BYTES == 0 && memchr(&bytes[at], true, WT_SECTOR_BYTES);
            unsigned *depth = &words[at / WT_BANK_BYTES % WT_BANKS];
            *depth += at % WT_BANK_BYTES == 0 && memchr(&bytes[at], true, WT_BANK_BYTES);
            passes = WT_MAX(passes, *depth);
        }
        p.steps = sectors;
        p.ideal = (used + WT_SECTOR_BYTES - 1) / WT_SECTOR_BYTES;
        assert_cost(wt_request_sectors, &p);
        p.steps = passes;
        p.ideal = 1;
        assert_cost(wt_request_passes, &p);
    }
}

TEST(a_hot_spot_stands_out_among_many_addresses_and_is_never_overcounted)
{
    enum { HOT = 0x1000, UPDATES = 5000, COLD_EACH = 20 };
    wt_hot_spots spots = {0};
    uint64_t seed = 0;
    for (int i = 0; i < UPDATES; i++) {
        assert_true(wt_hot_spots_add(&spots, (wt_hot_spot){.address = HOT, .updates = 1}));
        for (int k = 0; k < COLD_EACH; k++)
            assert_true(wt_hot_spots_add(&spots, (wt_hot_spot){.address = next_random(&seed), .updates = 1}));
    }
    wt_hot_spot hottest = wt_hottest_spot(&spots);
    assert_int_equal(hottest.address, HOT);
    assert_in_range(hottest.updates, UPDATES * 9 / 10, UPDATES);
    free(spots.slots);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sectors_of_known_patterns),
        cmocka_unit_test(passes_of_known_patterns),
        cmocka_unit_test(random_patterns_cost_what_their_bytes_do),
        cmocka_unit_test(a_hot_spot_stands_out_among_many_addresses_and_is_never_overcounted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

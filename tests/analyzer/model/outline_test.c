#include "analyzer/model/outline.h"

#include "tests/support/test.h"

enum { ENTER, LOAD, SHARED_STORE, BARRIER, SITES, BLOCKS = 3, BUFFER = 0x10000, BLOCK_BYTES = 128 };

static wt_site sites[SITES] = {
    [ENTER] = {.kind = WT_ENTER},
    [LOAD] = {.kind = WT_LOAD, .space = WT_GLOBAL, .size_bytes = 4},
    [SHARED_STORE] = {.kind = WT_STORE, .space = WT_SHARED, .size_bytes = 4},
    [BARRIER] = {.kind = WT_BARRIER},
};
static wt_event events[BLOCKS * SITES];
static wt_event *const middle = events + SITES;
static wt_run runs[BLOCKS];
static uint64_t lists[BLOCKS * WT_WARP_LANES];
static const wt_batch batch = {.sites = {sites, .count = SITES},
                               .runs = {runs, .count = BLOCKS},
                               .events = {events, .count = WT_COUNT(events)},
                               .addresses = {lists, .count = WT_COUNT(lists)}};
static wt_outline outline;

/* Blocks on different SMs that each load their own part of a buffer. */
static void make_twins(void)
{
    for (uint32_t block = 0; block < BLOCKS; block++) {
        wt_event *own = &events[(size_t)block * SITES];
        runs[block] = (wt_run){block, block * SITES, SITES, true};
        for (uint32_t site = 0; site < SITES; site++)
            own[site] = (wt_event){.site = site,
                                   .mask = UINT32_MAX,
                                   .repeat = 1,
                                   .list = WT_NONE,
                                   .values = WT_NONE,
                                   .lane_stride = 4,
                                   .row_shift = WT_SINGLE_ROW};
        own[ENTER].operand = block;
        own[LOAD].address = BUFFER + block * BLOCK_BYTES;
    }
}

/* A bit for each run. */
static unsigned twins(uint32_t block_threads)
{
    assert_true(wt_outline_batch(&outline, &batch, block_threads));
    unsigned bits = 0;
    for (size_t i = 0; i < BLOCKS; i++)
        bits |= (unsigned)outline.runs.items[i].is_twin << i;
    return bits;
}

static void assert_middle_differs(void)
{
    assert_int_equal(twins(WT_WARP_LANES), 0);
    make_twins();
}

TEST(twins_differ_only_in_global_addresses_and_their_sm)
{
    make_twins();
    middle[LOAD].lane_stride = 8;
    assert_int_equal(twins(WT_WARP_LANES), 0x6);
    middle[SHARED_STORE].address = 4;
    assert_middle_differs();
    middle[SHARED_STORE].lane_stride = 0;
    assert_middle_differs();
    middle[LOAD].mask = 1;
    assert_middle_differs();
    middle[LOAD].warp = 1;
    assert_middle_differs();
    middle[LOAD].repeat = 2;
    assert_middle_differs();
    middle[BARRIER].operand = 1;
    assert_middle_differs();
    middle[BARRIER].site = ENTER;
    assert_middle_differs();
}

TEST(lists_of_shared_addresses_are_compared_by_content)
{
    make_twins();
    for (uint32_t block = 0; block < BLOCKS; block++)
        events[block * SITES + SHARED_STORE].list = block * WT_WARP_LANES;
    assert_int_equal(twins(WT_WARP_LANES), 0x6);
    lists[WT_COUNT(lists) - 1] = 4;
    assert_int_equal(twins(WT_WARP_LANES), 0x2);
}

TEST(only_whole_blocks_are_twins)
{
    make_twins();
    assert_int_equal(twins(2 * WT_WARP_LANES), 0);
    runs[1].ends_block = false;
    assert_middle_differs();
}

TEST(a_reach_covers_the_events_of_twins)
{
    make_twins();
    middle[LOAD].address += 2;
    assert_int_equal(twins(WT_WARP_LANES), 0x6);
    const wt_reach *reach = &outline.reaches.items[LOAD];
    assert_ptr_equal(reach->first, &events[LOAD]);
    assert_int_equal(reach->bounds.start, BUFFER);
    assert_int_equal(reach->bounds.end, BUFFER + BLOCKS * BLOCK_BYTES);
    assert_int_equal(reach->address_bits & 3, 2);
    assert_null(outline.reaches.items[SHARED_STORE].first);
    assert_int_equal(outline.runs.items[2].global_count, 1);
    assert_int_equal(outline.globals.items[outline.runs.items[2].first_global], LOAD);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(twins_differ_only_in_global_addresses_and_their_sm),
        cmocka_unit_test(lists_of_shared_addresses_are_compared_by_content),
        cmocka_unit_test(only_whole_blocks_are_twins),
        cmocka_unit_test(a_reach_covers_the_events_of_twins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

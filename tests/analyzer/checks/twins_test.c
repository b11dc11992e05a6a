/* Checks pass over a block that repeats the one before. A fault must still count in every block that has it.
 */
#include "tests/analyzer/checks/scene.h"

enum { BLOCKS = 6, THREADS = 64 };

static const trace_spec one_chunk = {.strands = 1, .chunk_events = WT_BATCH_MAX_EVENTS};

static uint64_t failing_threads(scene s, wt_finding_kind kind)
{
    return thread_count(only_finding(analyze(s.t, WT_KIND_BIT(kind)), kind));
}

/* The first two blocks store to the tile, and the rest at `bad`; then all read what the first two stored. */
static scene later_blocks_store_at(uint64_t bad)
{
    scene s = scene_of(one_chunk);
    wt_site store = shared_at(s, 10, WT_STORE), load = shared_at(s, 11, WT_LOAD),
            result = global_at(s, 12, WT_STORE);
    launch_scene(s, .grid = {BLOCKS}, .block = {THREADS});
    for (unsigned block = 0; block < BLOCKS; block++) {
        trace_event(s.t, store, .block = block, .address = block < 2 ? TILE : bad);
        trace_event(s.t, load, .block = block, .address = TILE);
        trace_event(s.t, result, .block = block, .address = s.data + (uint64_t)block * ROW);
    }
    return s;
}

TEST(shared_faults_count_in_every_twin)
{
    assert_int_equal(failing_threads(later_blocks_store_at(1 << 20), WT_FINDING_OOB_SHARED),
                     4 * WT_WARP_LANES);
    assert_int_equal(failing_threads(later_blocks_store_at(TILE + ROW), WT_FINDING_UNINIT_SHARED),
                     4 * WT_WARP_LANES);
}

TEST(one_twin_may_stray_in_global_memory)
{
    for (unsigned is_misaligned = 0; is_misaligned < 2; is_misaligned++) {
        scene s = scene_of(one_chunk);
        wt_site store = global_at(s, 10, WT_STORE, .address_arguments = 1);
        launch_scene(s, .grid = {BLOCKS}, .block = {THREADS});
        uint64_t stray = is_misaligned ? s.data + 1 : s.data - WORD;
        for (unsigned block = 0; block < BLOCKS; block++)
            trace_event(s.t, store, .block = block, .mask = 1,
                        .address = block == 4 ? stray : s.data + (uint64_t)block * ROW);
        assert_int_equal(failing_threads(s, is_misaligned ? WT_FINDING_MISALIGNED : WT_FINDING_OOB_GLOBAL),
                         1);
    }
}

TEST(twins_whose_warps_copy_different_sources_race_where_the_others_do_not)
{
    scene s = scene_of(one_chunk);
    wt_site load = global_at(s, 10, WT_LOAD), store = shared_at(s, 10, WT_STORE);
    launch_scene(s, .grid = {BLOCKS}, .block = {THREADS});
    for (unsigned block = 0; block < BLOCKS; block++) {
        for (uint8_t warp = 0; warp < 2; warp++) {
            uint64_t row = block + (block >= 3 ? warp : 0);
            trace_event(s.t, load, .block = block, .warp = warp, .address = s.data + row * ROW);
            trace_event(s.t, store, .block = block, .warp = warp, .address = TILE);
        }
    }
    const wt_finding *finding = only_finding(analyze(s.t, KIND(RACE_SHARED)), WT_FINDING_RACE_SHARED);
    assert_int_equal(finding->severity, WT_ERROR);
    /* Once the line has a race, all that store to one address there count. */
    assert_int_equal(thread_count(finding), BLOCKS * THREADS);
}

TEST(every_twin_meets_at_different_barriers)
{
    scene s = scene_of(one_chunk);
    wt_site barriers[] = {site_at(s, 10, WT_BARRIER), site_at(s, 12, WT_BARRIER)};
    launch_scene(s, .grid = {BLOCKS}, .block = {WT_WARP_LANES});
    for (unsigned block = 0; block < BLOCKS; block++) {
        trace_event(s.t, barriers[0], .block = block, .mask = lanes(0, 15));
        trace_event(s.t, barriers[block >= 2], .block = block, .mask = lanes(16, 31));
    }
    assert_int_equal(failing_threads(s, WT_FINDING_BARRIER_DIVERGENCE), 4 * WT_WARP_LANES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shared_faults_count_in_every_twin),
        cmocka_unit_test(one_twin_may_stray_in_global_memory),
        cmocka_unit_test(twins_whose_warps_copy_different_sources_race_where_the_others_do_not),
        cmocka_unit_test(every_twin_meets_at_different_barriers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "analyzer/model/finding.h"

#include "tests/support/test.h"

enum { BLOCKS = 40, WARPS = 3, LAUNCHES = 8 };

TEST(a_thread_set_agrees_with_an_array_and_stays_small)
{
    uint32_t plain[BLOCKS][WARPS] = {0};
    wt_threads threads = {0};
    uint64_t seed = 4, count = 0;
    for (int i = 0; i < 20000; i++) {
        uint64_t block = 1 + next_random(&seed) % (BLOCKS - 1), warp = next_random(&seed) % WARPS;
        uint32_t mask = 2U << next_random(&seed) % (1 + block % 30);
        assert_true(wt_threads_add(&threads, block, (unsigned)warp, mask));
        plain[block][warp] |= mask;
    }
    assert_true(threads.capacity <= 4 * BLOCKS * WARPS);
    wt_threads_seal(&threads);
    for (unsigned i = 0; i < BLOCKS * WARPS; i++) {
        assert_int_equal(wt_threads_mask(&threads, i / WARPS, i % WARPS), plain[i / WARPS][i % WARPS]);
        count += wt_lane_count(plain[i / WARPS][i % WARPS]);
    }
    assert_int_equal(wt_threads_count(&threads), count);
    assert_int_equal(wt_threads_first(&threads).block, 1);
    assert_int_equal(wt_threads_first(&threads).thread, 1);
    wt_threads_free(&threads);
}

/* With so few different sets, launches keep borrowing from each other and being cut off. */
TEST(occurrences_keep_their_own_threads_through_any_changes)
{
    wt_findings findings = {0};
    wt_place place = wt_nowhere();
    wt_finding *finding = wt_findings_get(&findings, WT_FINDING_RULE, WT_ERROR, &place, "rule");
    uint32_t plain[LAUNCHES] = {0};
    uint64_t seed = 5;
    for (int round = 0; round < 5000; round++) {
        uint64_t launch = next_random(&seed) % LAUNCHES;
        uint32_t mask = 1 + next_random(&seed) % 3;
        bool adds = next_random(&seed) % 2;
        wt_threads threads = {0};
        assert_true(wt_threads_add(&threads, 7, 0, mask));
        (adds ? wt_finding_add_threads : wt_finding_remove_threads)(finding, launch, &threads);
        plain[launch] = adds ? plain[launch] | mask : plain[launch] & ~mask;
        wt_threads_free(&threads);
        for (uint64_t i = 0; i < LAUNCHES; i++) {
            const wt_threads *found = wt_finding_threads(finding, i);
            assert_int_equal(found ? wt_threads_mask(found, 7, 0) : 0, plain[i]);
            assert_int_equal(found != NULL, plain[i] != 0);
        }
    }
    wt_findings_free(&findings);
}

TEST(there_is_one_finding_for_a_kind_line_and_tag)
{
    wt_findings findings = {0};
    wt_place place = {"a.cu", 3, .function = "first", .offset = 16},
             same_line = {"a.cu", 3, .function = "second", .offset = 32};
    wt_finding *finding = wt_findings_get(&findings, WT_FINDING_HANG, WT_WARNING, &place, NULL);
    assert_ptr_equal(wt_findings_get(&findings, WT_FINDING_HANG, WT_ERROR, &same_line, ""), finding);
    assert_int_equal(finding->severity, WT_ERROR);
    assert_ptr_not_equal(wt_findings_get(&findings, WT_FINDING_HANG, WT_ERROR, &place, "tag"), finding);
    assert_ptr_not_equal(wt_findings_get(&findings, WT_FINDING_ASSERT, WT_ERROR, &place, NULL), finding);
    wt_findings_free(&findings);
}

TEST(kinds_are_named_by_globs)
{
    wt_kinds kinds;
    wt_error error;
    assert_true(wt_kinds_parse(" uninit-*, hang,", &kinds, &error));
    assert_int_equal(kinds, WT_KIND_BIT(WT_FINDING_UNINIT_GLOBAL) | WT_KIND_BIT(WT_FINDING_UNINIT_SHARED) |
                                WT_KIND_BIT(WT_FINDING_HANG));
    assert_false(wt_kinds_parse("hang,races", &kinds, &error));
    assert_contains(error.message, "'races' names no check; there are use-after-free, oob-global");
    assert_false(wt_kinds_parse(",", &kinds, &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_set_agrees_with_an_array_and_stays_small),
        cmocka_unit_test(occurrences_keep_their_own_threads_through_any_changes),
        cmocka_unit_test(there_is_one_finding_for_a_kind_line_and_tag),
        cmocka_unit_test(kinds_are_named_by_globs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What a drain thread keeps of the piles that it has emptied. */
#include "collector/drain/spares.h"

#include "tests/support/test.h"

static wt_pile *pile_of(size_t entries)
{
    wt_pile *block = wt_spares_take(&(wt_spares){0});
    assert_true(block && wt_array_reserve(&block->entries, entries));
    return block;
}

TEST(a_large_pile_goes_out_before_small_ones)
{
    wt_spares spares = {0};
    wt_pile *large = pile_of(10000);
    wt_spares_give(&spares, pile_of(10));
    wt_spares_give(&spares, large);
    wt_spares_give(&spares, pile_of(10));
    assert_ptr_equal(wt_spares_take(&spares), large);
    wt_pile_free(large);
    wt_spares_free(&spares);
}

TEST(no_more_is_kept_than_the_limit_whatever_takes_the_room)
{
    enum { PILES = 100, LIST_BYTES = 1 << 20 };
    wt_spares spares = {0};
    for (int i = 0; i < PILES; i++) {
        wt_pile *block = pile_of(10);
        assert_true(wt_array_reserve(&block->offsets, LIST_BYTES / sizeof(uint64_t)));
        wt_spares_give(&spares, block);
    }
    size_t kept_bytes = 0;
    for (int i = 0; i < PILES; i++) {
        wt_pile *block = wt_spares_take(&spares);
        kept_bytes += block->offsets.capacity * sizeof(uint64_t);
        wt_pile_free(block);
    }
    assert_in_range(kept_bytes, WT_MOST_SPARE_BYTES / 2, WT_MOST_SPARE_BYTES);
    wt_spares_free(&spares);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_pile_goes_out_before_small_ones),
        cmocka_unit_test(no_more_is_kept_than_the_limit_whatever_takes_the_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/support/test.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/map.h"

TEST(map_agrees_with_a_table_through_insertions_and_removals)
{
    enum { KEYS = 300 };
    uint64_t table[KEYS] = {0}, seed = 1;
    wt_map map = {0};
    for (int step = 0; step < 20000; step++) {
        uint64_t key = next_random(&seed) % KEYS;
        table[key] = next_random(&seed) % 3 ? (uint64_t)step + 1 : 0;
        if (table[key])
            assert_true(wt_map_set(&map, key, table[key]));
        else
            wt_map_remove(&map, key);
        uint64_t other = next_random(&seed) % KEYS;
        assert_int_equal(wt_map_get(&map, other), table[other]);
    }
    size_t walked = 0;
    for (wt_map_entry *entry = wt_map_next(&map, NULL); entry; entry = wt_map_next(&map, entry), walked++)
        assert_int_equal(entry->value, table[entry->key]);
    assert_int_equal(walked, map.count);
    wt_map_free(&map);
}

TEST(array_survives_an_impossible_reservation)
{
    WT_ARRAY(int) numbers = {0};
    for (int i = 0; i < 100; i++)
        assert_true(wt_array_push(&numbers, i));
    assert_false(wt_array_reserve(&numbers, SIZE_MAX - 1));
    assert_int_equal(numbers.count, 100);
    assert_int_equal(numbers.items[99], 99);
    free(numbers.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(map_agrees_with_a_table_through_insertions_and_removals),
        cmocka_unit_test(array_survives_an_impossible_reservation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

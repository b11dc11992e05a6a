#include "analyzer/report/thread_map.h"

#include "base/array.h"
#include "tests/support/test.h"

enum { MOST_CELLS = 24 * 24 * 8 };

static wt_launch launch_of(uint32_t x, uint32_t y, uint32_t z)
{
    return (wt_launch){.grid = {x, y, z}, .block = {8, 4, 1}, .block_threads = WT_WARP_LANES};
}

/* Frees the map. Rows end with a slash, and shares are . 1 2 3 # */
static void assert_picture(wt_thread_map *map, const char *expected)
{
    char picture[128] = "", *at = picture;
    assert_true((size_t)(map->columns + 1) * map->rows * map->slices < sizeof picture);
    for (uint32_t row = 0; row < map->rows * map->slices; row++, *at++ = '/')
        for (uint32_t column = 0; column < map->columns; column++)
            *at++ = ".123# "[wt_thread_map_share(map, column, row % map->rows, row / map->rows)];
    assert_string_equal(picture, expected);
    wt_thread_map_free(map);
}

TEST(a_map_keeps_the_shape_and_shades_by_share)
{
    const wt_warp_lanes warps[] = {{2, 0, 0x80808080}, {5, 0, 0x1}, {6, 0, 0x7fffffff}, {11, 0, UINT32_MAX}};
    wt_threads threads = {(wt_warp_lanes *)warps, WT_COUNT(warps), 0, false};
    wt_thread_map map;
    wt_launch flat = launch_of(3, 4, 1), deep = launch_of(2, 3, 2), line = launch_of(34, 1, 1);
    assert_true(wt_map_grid(&map, &flat, &threads));
    assert_picture(&map, "..1/..1/3../..#/");
    assert_true(wt_map_grid(&map, &deep, &threads));
    assert_picture(&map, "../1./.1/3./../.#/");
    assert_true(wt_map_grid(&map, &line, &threads));
    assert_picture(&map, "..1..13....#..................../..                              /");
    assert_true(wt_map_block(&map, &flat, warps, 1));
    assert_picture(&map, ".......#/.......#/.......#/.......#/");
}

TEST(one_thread_of_any_grid_shows_in_one_of_few_cells)
{
    uint64_t seed = 0;
    for (int round = 0; round < 300; round++) {
        uint32_t shape[3];
        for (size_t axis = 0; axis < 3; axis++)
            shape[axis] = next_random(&seed) % 3
                              ? 1 + (uint32_t)(next_random(&seed) % (1U << next_random(&seed) % 21))
                              : 1;
        wt_launch launch = launch_of(shape[0], shape[1], shape[2]);
        wt_warp_lanes last = {(uint64_t)shape[0] * shape[1] * shape[2] - 1, 0, 1};
        wt_thread_map map;
        assert_true(wt_map_grid(&map, &launch, &(wt_threads){&last, 1, 0, false}));
        uint32_t cells = map.columns * map.rows * map.slices, marked = 0;
        assert_in_range(cells, 1, MOST_CELLS);
        for (uint32_t i = 0; i < cells; i++)
            marked += wt_thread_map_share(&map, i % map.columns, i / map.columns % map.rows,
                                          i / map.columns / map.rows) == WT_SHARE_FEW;
        assert_int_equal(marked, 1);
        wt_thread_map_free(&map);
    }
}

TEST(blocks_with_the_same_threads_are_one_pattern)
{
    const wt_warp_lanes warps[] = {{0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {2, 0, 1}, {3, 1, 1}, {4, 0, 2}};
    wt_block_pattern patterns[2];
    uint64_t others;
    assert_int_equal(wt_block_patterns(&(wt_threads){(wt_warp_lanes *)warps, WT_COUNT(warps), 0, false},
                                       patterns, 2, &others),
                     2);
    assert_int_equal(patterns[0].block_count, 2);
    assert_int_equal(patterns[1].warps->block, 1);
    assert_int_equal(patterns[1].warp_count, 2);
    assert_int_equal(others, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_keeps_the_shape_and_shades_by_share),
        cmocka_unit_test(one_thread_of_any_grid_shows_in_one_of_few_cells),
        cmocka_unit_test(blocks_with_the_same_threads_are_one_pattern),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

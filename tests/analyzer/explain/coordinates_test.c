/* Explanations by coordinates and arguments. */
#include "tests/analyzer/explain/scene.h"
#include "tests/support/run.h"

#define X "blockIdx.x*blockDim.x+threadIdx.x"
#define Y "blockIdx.y*blockDim.y+threadIdx.y"

TEST(a_bound_is_named_by_its_argument)
{
    const wt_finding_explanation *why = EXPLAIN({157}, {256}, {3, 40000}, .chosen = "gid >= 40000");
    assert_exactly(why, "gid >= arg4");
    assert_string_equal(why->values, "arg4 = 40000");
    assert_exactly(EXPLAIN({5}, {256}, {1024}, .chosen = "gid >= 1024"), "gid >= arg3");
    assert_exactly(EXPLAIN({9}, {128}, {1001}, .chosen = "gid == 1001"), "gid == arg3");
    assert_exactly(EXPLAIN({9}, {128}, {1001}, .chosen = "gid == 1000"), "gid == arg3 - 1");
    assert_exactly(EXPLAIN({9}, {128}, {37, 29}, .chosen = "gid >= 37 * 29"), "gid >= arg3 * arg4");
    assert_exactly(EXPLAIN({9}, {128}, {4364}, .chosen = "gid * 4 >= 4364"), "gid >= arg3 / 4");
    assert_exactly(EXPLAIN({9}, {128}, .members = {1, 1, 1091}, .chosen = "gid >= 1091"),
                   "gid >= arg6.i32[2]");
}

TEST(a_constant_stays_where_no_argument_fits_or_one_fits_by_chance)
{
    const wt_finding_explanation *why = EXPLAIN({196}, {256}, {50000}, .chosen = "gid >= 50021");
    assert_exactly(why, "gid >= 50021");
    assert_null(why->values);
    assert_exactly(EXPLAIN({8}, {64}, {3}, .chosen = "bid >= 3"), "blockIdx.x >= 3");
    assert_exactly(EXPLAIN({8}, {256}, {32}, .chosen = "tid < 32"), "warp == 0");
}

TEST(rows_and_columns)
{
    assert_exactly(EXPLAIN({10, 25}, {32, 8}, {320, 200}, .chosen = Y " == 199"), Y " == arg4 - 1");
    assert_exactly(EXPLAIN({7, 7}, {16, 16}, {100, 107}, .chosen = X " >= 100 || " Y " >= 107"),
                   X " >= arg3 || " Y " >= arg4");
    assert_exactly(EXPLAIN({4, 64}, {256}, {1000}, .chosen = X " >= 992 && " X " < 1000"),
                   X " >= arg3 - 8 && " X " < arg3");
    assert_exactly(EXPLAIN({7, 7}, {16, 16}, {100, 107},
                           .chosen = "gid.x == 99 && gid.y < 107 || gid.x < 100 && gid.y == 106"),
                   "(gid.x == arg3 - 1 && gid.y < arg4) || (gid.x < arg3 && gid.y == arg4 - 1)");
    assert_exactly(EXPLAIN({40}, {128}, {75, 68}, .chosen = "gid % 75 == 0"), "gid % arg3 == 0");
    assert_exactly(EXPLAIN({3}, {16, 16}, .chosen = "threadIdx.x > threadIdx.y"),
                   "threadIdx.x - threadIdx.y > 0");
}

TEST(lanes_warps_and_remainders)
{
    assert_exactly(EXPLAIN({9}, {128}, .chosen = "true"), "true");
    assert_exactly(EXPLAIN({9}, {128}, .chosen = "lane >= 16"), "lane >= 16");
    assert_exactly(EXPLAIN({9}, {128}, .chosen = "gid % 4 == 3"), "threadIdx.x % 4 == 3");
    assert_exactly(EXPLAIN({160}, {256}, {49}, .chosen = "tid < 49 && tid != 24"),
                   "threadIdx.x < arg3 && threadIdx.x != 24");
}

TEST(threads_that_repeat_at_any_step)
{
    static const char *const conditions[] = {"gid % 1000 == 7", "gid % 33 == 0", "gid % 100 < 3",
                                             "blockIdx.x % 7 == 0"};
    for (size_t i = 0; i < WT_COUNT(conditions); i++)
        assert_exactly(EXPLAIN({196}, {256}, .chosen = conditions[i]), conditions[i]);
}

TEST(alternatives)
{
    assert_exactly(
        EXPLAIN({300}, {256}, .chosen = "tid == 0 && bid > 0 || tid == 255 && bid < 299"),
        "(gid > 0 && threadIdx.x == 0) || (threadIdx.x == blockDim.x - 1 && blockIdx.x < gridDim.x - 1)");
    assert_exactly(EXPLAIN({240}, {256}, .chosen = "tid > 0 && (tid < 8 || lane == 0)"),
                   "(threadIdx.x > 0 && lane == 0) || (threadIdx.x > 0 && threadIdx.x < 8)");
}

TEST(a_huge_launch_is_learnt_from_a_sample)
{
    assert_exactly(EXPLAIN({8000}, {256}, {2047777}, .chosen = "gid >= 2047777"), "gid >= arg3");
    assert_exactly(EXPLAIN({8000}, {256}, .chosen = "lane == 3 && bid != 4321"),
                   "blockIdx.x != 4321 && lane == 3");
}

TEST(an_inexact_explanation_says_how_far_off_it_is)
{
    const wt_finding_explanation *why =
        EXPLAIN({64}, {256}, {9001}, .chosen = "gid >= 9001 && gid * gid % 101 != 1");
    assert_string_equal(why->predicate, "gid >= arg3");
    assert_int_equal(why->misses, 0);
    assert_int_equal(why->extra, 146);
    assert_false(wt_explanation_is_exact(why));
    assert_false(wt_explanation_is_exact(EXPLAIN({64}, {256}, .chosen = "gid * gid * gid % 1009 < 100")));
}

TEST(finds_random_conditions_of_its_grammar)
{
    static const struct {
        const char *name;
        unsigned values;
    } names[] = {{"threadIdx.x", 24}, {"threadIdx.y", 4}, {"blockIdx.x", 9},
                 {"blockIdx.y", 7},   {"lane", 32},       {X, 216}};
    static const char *const relations[] = {">=", "<=", "=="};
    uint64_t seed = 7;
    for (unsigned round = 0; round < 30; round++) {
        const char *chosen = "";
        size_t first = next_random(&seed) % 4;
        for (size_t i = 0; i < 3; i++) {
            size_t name = i < 2 ? (first + i) % 4 : next_random(&seed) % WT_COUNT(names);
            uint64_t value = next_random(&seed) % names[name].values;
            chosen = format_text("%s%s%s %s %u", chosen,
                                 i == 0   ? ""
                                 : i == 1 ? " && "
                                          : " || ",
                                 names[name].name, relations[next_random(&seed) % WT_COUNT(relations)],
                                 (unsigned)value);
        }
        if (!wt_explanation_is_exact(EXPLAIN({9, 7}, {24, 4}, .chosen = chosen)))
            fail_msg("`%s` was not found", chosen);
    }
}

TEST(conditions_are_spelt_as_in_a_kernel)
{
    assert_exactly(EXPLAIN({12}, {256}, {37}, .chosen = "gid < 37"), "gid < arg3");
    assert_exactly(EXPLAIN({6}, {256}, .chosen = "tid >= 64"), "threadIdx.x >= 64");
    assert_exactly(EXPLAIN({8}, {160}, .chosen = "tid >= 128"), "threadIdx.x >= 128");
    assert_exactly(EXPLAIN({8}, {128}, .chosen = "gid % 2 == 1"), "threadIdx.x % 2 != 0");
    assert_exactly(EXPLAIN({4}, {256}, .members = {1000}, .chosen = "gid >= 1000"), "gid >= arg6.i32[0]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bound_is_named_by_its_argument),
        cmocka_unit_test(a_constant_stays_where_no_argument_fits_or_one_fits_by_chance),
        cmocka_unit_test(rows_and_columns),
        cmocka_unit_test(lanes_warps_and_remainders),
        cmocka_unit_test(threads_that_repeat_at_any_step),
        cmocka_unit_test(alternatives),
        cmocka_unit_test(a_huge_launch_is_learnt_from_a_sample),
        cmocka_unit_test(an_inexact_explanation_says_how_far_off_it_is),
        cmocka_unit_test(finds_random_conditions_of_its_grammar),
        cmocka_unit_test(conditions_are_spelt_as_in_a_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

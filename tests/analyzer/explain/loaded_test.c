/* Explanations by what the threads loaded. */
#include <math.h>

#include "tests/analyzer/explain/scene.h"

#define INTEGERS(function, ...)                                                                              \
    {                                                                                                        \
        function, .type = WT_TYPE_INTEGER, __VA_ARGS__                                                       \
    }
#define FLOATS(function, ...)                                                                                \
    {                                                                                                        \
        function, .type = WT_TYPE_F32, __VA_ARGS__                                                           \
    }

static uint64_t noise(uint64_t gid, uint64_t below)
{
    return wt_hash_mix(below, gid) % below;
}

static double label(uint64_t gid)
{
    return noise(gid, 900) ? (double)noise(gid, 5) : 5;
}
static double pixel(uint64_t gid)
{
    return (double)noise(gid, 256);
}
static double code(uint64_t gid)
{
    return noise(gid / 16, 90) ? (double)noise(gid / 16, 8) : INT32_MAX;
}
static double index_or_missing(uint64_t gid)
{
    return noise(gid, 500) ? (double)noise(gid, 9000) : -1;
}
static double start(uint64_t gid)
{
    uint64_t block = gid / 128;
    return (double)(block * 256 + (noise(block, 9) == 0));
}
static double rank(uint64_t gid)
{
    return (double)noise(gid, 700);
}
static double segment_start(uint64_t gid)
{
    return (double)(gid * 20 + noise(gid, 7));
}
static double segment_end(uint64_t gid)
{
    return segment_start(gid) + (double)noise(gid, 12);
}
static double score(uint64_t gid)
{
    return noise(gid, 400) ? (double)noise(gid, 8000) / 100 : 95.5 + (double)noise(gid, 30);
}
static double other_score(uint64_t gid)
{
    return score(gid + 1000000);
}
static double sometimes_infinite(uint64_t gid)
{
    return noise(gid, 300) ? 1.5 : -INFINITY;
}

static double signed_score(uint64_t gid)
{
    return gid % 2 ? score(gid) : -score(gid);
}

TEST(a_magnitude)
{
    assert_exactly(
        EXPLAIN({60}, {256}, .loads = {FLOATS(signed_score, .line = 5)}, .chosen = "abs(f32) > 88"),
        "any(load && line == 5 && abs(f32) >= 90)");
}

TEST(a_value_past_an_argument)
{
    assert_exactly(
        EXPLAIN({60}, {256}, {5, 15360}, .loads = {INTEGERS(label, .line = 33)}, .chosen = "i32 == 5"),
        "any(load && line == 33 && i32 >= arg3)");
}

TEST(a_value_past_a_round_number)
{
    assert_exactly(EXPLAIN({60}, {256}, {15360}, .loads = {INTEGERS(pixel, .line = 38, .size_bytes = 1)},
                           .chosen = "u8 > 127"),
                   "any(load && line == 38 && u8 >= 128)");
    assert_exactly(EXPLAIN({60}, {256}, .loads = {FLOATS(score, .line = 23), FLOATS(other_score, .line = 23)},
                           .chosen = "f32 > 88.72"),
                   "any(load && line == 23 && f32 >= 90)");
}

TEST(a_sentinel_is_not_blamed_on_an_argument_that_lies_below_it)
{
    assert_exactly(
        EXPLAIN({256}, {256}, {4096}, .loads = {INTEGERS(code, .line = 41)}, .chosen = "i32 > 100"),
        "any(load && line == 41 && i32 == 2147483647)");
    assert_exactly(
        EXPLAIN({60}, {256}, .loads = {INTEGERS(index_or_missing, .line = 7)}, .chosen = "i32 == -1"),
        "any(load && line == 7 && i32 < 0)");
}

TEST(an_odd_start)
{
    assert_exactly(EXPLAIN({120}, {128}, .loads = {INTEGERS(start, .line = 26)}, .chosen = "i32 & 3"),
                   "any(load && line == 26 && i32 % 2 != 0)");
}

TEST(loads_of_one_line_are_told_apart_by_their_buffers)
{
    assert_exactly(EXPLAIN({60}, {256}, {640},
                           .loads = {INTEGERS(label, .line = 33), INTEGERS(rank, .line = 33, .buffer = 1)},
                           .chosen = "any(buffer == arg0 && i32 == 3) && any(buffer == arg1 && i32 >= 640)"),
                   "any(load && buffer == arg0 && i32 == 3) && any(load && buffer == arg1 && i32 >= arg3)");
}

TEST(the_distance_between_two_values)
{
    assert_exactly(EXPLAIN({30}, {128},
                           .loads = {INTEGERS(segment_start, .line = 33), INTEGERS(segment_end, .line = 33)},
                           .chosen = "last(i32) - first(i32) > 8"),
                   "max(i32, load && line == 33) - min(i32, load && line == 33) > 8");
}

TEST(an_infinity_needs_only_the_default_values)
{
    assert_exactly(EXPLAIN({30}, {128}, .loads = {FLOATS(sometimes_infinite, .line = 9)},
                           .suspect_values = true, .chosen = "inf"),
                   "any(load && line == 9 && isinf(f32))");
}

TEST(what_the_faulty_load_read_is_no_cause)
{
    scene s = {{60},
               {256},
               .loads = {INTEGERS(label, .line = 20), INTEGERS(label, .line = 21, .buffer = 1)},
               .chosen = "i32 == 5"};
    s.faulty_load = 1;
    assert_contains(explain_scene(s)->predicate, "line == 21");
    s.loads[1].value = NULL;
    assert_false(wt_explanation_is_exact(explain_scene(s)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_magnitude),
        cmocka_unit_test(a_value_past_an_argument),
        cmocka_unit_test(a_value_past_a_round_number),
        cmocka_unit_test(a_sentinel_is_not_blamed_on_an_argument_that_lies_below_it),
        cmocka_unit_test(an_odd_start),
        cmocka_unit_test(loads_of_one_line_are_told_apart_by_their_buffers),
        cmocka_unit_test(the_distance_between_two_values),
        cmocka_unit_test(an_infinity_needs_only_the_default_values),
        cmocka_unit_test(what_the_faulty_load_read_is_no_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

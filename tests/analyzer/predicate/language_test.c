/* What predicates mean, against answers worked out by hand. */
#include <inttypes.h>
#include <math.h>

#include "analyzer/predicate/block.h"
#include "tests/support/builder.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

enum { THREADS = 96, ELEMENTS = 80 };

static wt_trace *trace;

/* Launch 0 has 2 blocks of 48 threads and 80 elements. Each thread loads its gid, meets a barrier, and stores
 * gid / 2.0, but gid 5 a NaN. Gid 0 also polls 1,000 times, and loads the vector (1, -2, 3, 4). Launch 1 has
 * no events. */
static int set_up(void **state)
{
    (void)state;
    trace_builder *t = trace_begin(.values = WT_VALUES_ALL, .chunk_events = 2, .strands = 2);
    uint64_t in = trace_allocate(t, THREADS * 4), out = trace_allocate(t, ELEMENTS * 4);
    uint32_t f = trace_function(t, "void ns::scale<4>(int const*, float*, int, float, Shape)",
                                PARAMETERS(8, 8, 4, 4, 16));
    struct {
        uint64_t in, out;
        int32_t count;
        float factor;
        int32_t shape[4];
    } arguments = {in, out, ELEMENTS, 0.1F, {7, -8, 9, 10}};
    int32_t gids[THREADS], vector[] = {1, -2, 3, 4};
    float halves[THREADS];
    for (int i = 0; i < THREADS; i++) {
        gids[i] = i;
        halves[i] = i == 5 ? NAN : (float)i / 2;
    }
    trace_launch(t, f, .grid = {2}, .block = {16, 3}, .argument_bytes = &arguments);
    trace_grid_values(t, trace_site(t, f, .kind = WT_LOAD, .space = WT_GLOBAL, .line = 10), in, THREADS,
                      gids);
    trace_event(t, trace_site(t, f, .kind = WT_ATOMIC, .space = WT_GLOBAL, .line = 11), .mask = 1,
                .address = in, .repeat = 1000);
    trace_event(t, trace_site(t, f, .kind = WT_LOAD, .space = WT_GLOBAL, .line = 12, .size_bytes = 16),
                .mask = 1, .address = in, .values = vector);
    wt_site barrier = trace_site(t, f, .kind = WT_BARRIER, .line = 13);
    trace_block_event(t, barrier, 0);
    trace_block_event(t, barrier, 1);
    wt_site store = trace_site(t, f, .kind = WT_STORE, .space = WT_GLOBAL, .line = 14, .type = WT_TYPE_F32,
                               .sass = "@P0 STG.E.STRONG [R4.64], R7");
    trace_grid_values(t, store, out, THREADS, halves);
    trace_launch(t, trace_function(t, "idle()"), .block = {4}, .unfinished = true);
    trace = wt_trace_open(trace_end(t), NULL);
    return trace ? 0 : -1;
}

static int tear_down(void **state)
{
    (void)state;
    wt_trace_close(trace);
    return 0;
}

static uint64_t count_in(uint64_t launch, const char *text)
{
    wt_error error;
    wt_predicate *predicate = wt_predicate_parse(text, &error);
    wt_threads threads = {0};
    if (!predicate ||
        !wt_search_launch(&(wt_search){.trace = trace, .predicate = predicate}, launch, &threads, &error))
        fail_msg("%s", error.message);
    uint64_t count = wt_threads_count(&threads);
    wt_threads_free(&threads);
    wt_predicate_free(predicate);
    return count;
}

static void expect(const char *text, uint64_t expected)
{
    uint64_t count = count_in(0, text);
    if (count != expected) fail_msg("`%s` matches %" PRIu64 " threads, not %" PRIu64, text, count, expected);
}

#define LIKE_C(expression) expect(format_text("(%s) == %lld", #expression, (long long)(expression)), THREADS)

TEST(operators_bind_as_in_c)
{
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wparentheses"
    LIKE_C(2 + 3 * 4 - 10 / 3 % 2);
    LIKE_C(100 - 20 - 5);
    LIKE_C(1 << 2 + 1 >> 1);
    LIKE_C(1 | 6 ^ 3 & 5);
    LIKE_C(6 & 2 == 2);
    LIKE_C(1 < 2 == 3 > 2);
    LIKE_C(1 || 0 && 0);
    LIKE_C(0 && 1 | 1);
    LIKE_C(0 ? 1 : 0 ? 2 : 3);
    LIKE_C(-7 / 2 * 10 + -7 % 2);
    LIKE_C(~5 + !3 - -2 + +1);
    LIKE_C(0x1F + 010 + 0b11 + 3L);
    LIKE_C((int)2.9 + (int)-2.9 + (int)(1 / 2.0 * 1e2));
    LIKE_C((int)0x1ffffffff + (long)(unsigned)-1);
#pragma GCC diagnostic pop
}

TEST(nothing_is_undefined)
{
    static const char *const truths[] = {
        "!(1 / 0) && !(1 / 0 == 0) && !(1 / 0 != 0) && !(1 % 0 + 1)",
        "1.0 / 0 == INFINITY && isnan(0.0 / 0) && 7.5 % 2 == 1.5",
        "9223372036854775807 + 1 == 1 << 63",
        "(1 << 63) / -1 == 1 << 63 && (1 << 63) % -1 == 0 && abs(1 << 63) < 0",
        "1 << 64 == 0 && 1 << -1 == 0 && 8 >> 99 == 0 && -8 >> 99 == -1 && -8 >> 1 == -4",
        "0xffffffffffffffff > 0 && 0xffffffffffffffff == -1 && 0xffffffffffffffff >> 63 == 1",
        "!((long)1e30 == (long)1e30) && !((int)(0.0 / 0) == 0)",
        "0.1f != 0.1 && 0.1f == (float)0.1",
    };
    for (size_t i = 0; i < WT_COUNT(truths); i++)
        expect(truths[i], THREADS);
    expect("100 / (gid % 2) == 100", THREADS / 2);
}

TEST(names_of_launches)
{
    expect(
        "launch == 0 && stream == 1 && device == 0 && gridDim.x == 2 && blockDim.y == 3 && blockDim.z == 1",
        THREADS);
    expect("kernel == 'scale' && kernel == 'ns::scale<4>' && kernel ~ 'sc?l*' && kernel ~ '*Shape)'",
           THREADS);
    expect("kernel == 'sc*' || kernel != 'scale' || kernel ~ 'cale'", 0);
    expect("gid >= arg2", THREADS - ELEMENTS);
    expect(
        "arg3 == 0.1f && arg4.i32[1] == -8 && arg4.u32[1] == 0xfffffff8 && arg4.u8[8] == 9 && arg4.i32 == 7",
        THREADS);
    expect("arg4 == arg4 || arg5 == arg5 || arg4.i32[4] >= 0 || arg4.u64[0x2000000000000000] > 0", 0);
}

TEST(names_of_threads)
{
    expect("blockIdx.x == 1 && threadIdx.x == 3 && threadIdx.y == 2 && gid == 83 && tid == 35 && warp == 1 "
           "&& lane == 3",
           1);
    expect("gid.x == 19 && gid.y == 2 && gid.z == 0 && gid == 83", 1);
    expect("exited && sm >= 0", THREADS);
    assert_int_equal(
        count_in(1, "!exited && all(false) && !any(true) && sum(size) == 0 && !(max(size) >= 0)"), 4);
}

TEST(names_of_events)
{
    expect("store && oob", THREADS - ELEMENTS);
    expect("store && buffer == arg1 && offset == 4 * gid && addr == arg1 + offset && size == 4", THREADS);
    expect("store && epoch == 1 && any(barrier && epoch == 0) && !any(load && epoch)", THREADS);
    expect("store && epoch == 1", THREADS);
    expect("barrier && active == 16", 32);
    expect("barrier && (addr >= 0 || global || i32 == 0)", 0);
    expect("line == 14 && file == 'kernel.cu' && file ~ 'src/*.cu' && opcode == 'STG' && opcode ~ '*.STRONG'",
           THREADS);
    expect("event == 'atomic' && space == 'global'", 1);
    expect("nan", 1);
    expect("store && nan && !any(load && nan)", 1);
}

TEST(one_event_must_meet_all_conditions)
{
    expect("load && store", 0);
    expect("any(load) && any(store)", THREADS);
    expect("!store", THREADS);
    expect("!any(store)", 0);
}

TEST(a_vector_is_its_elements)
{
    expect("i32 == -2", 1);
    expect("line == 12 && i32 > 1 && i32 < 3", 0);
    expect("count(line == 12 && i32 > 0) == 1 && sum(i32, line == 12) == 6 && sum(size, line == 12 && i32 > "
           "0) == 16",
           1);
    expect("first(i32, line == 12 && i32 > 1) == 3 && last(i32, line == 12) == 4 && min(i32, load) == -2", 1);
    expect("!all(!load || i32 >= 0)", 1);
    expect("line == 12 && u8 == 0xfe && i64 < 0", 1);
    expect("line == 10 && i64 >= 0", 0);
}

TEST(aggregates)
{
    expect("count(atomic) == 1000 && sum(size, atomic) == 4000", 1);
    expect("count(true) == 3 && last(event) == 'store' && first(line) == 10", THREADS - 1);
    expect("max(f32, store) == gid / 2.0", THREADS - 1);
    expect("gid == 5 && isnan(max(f32, store)) && max(f32, global) > 0", 1);
    expect("load && i32 == max(i32, load) && line == 12", 1);
    expect("count(line < last(line, line < max(line))) == 1", THREADS - 1);
}

TEST(values_are_read_by_their_type)
{
    static const struct {
        wt_bits bits;
        uint8_t bytes[4];
        double value;
    } cases[] = {
        {WT_BITS_I8, {0xfe}, -2},
        {WT_BITS_U8, {0xfe}, 254},
        {WT_BITS_I16, {0, 0x80}, -32768},
        {WT_BITS_F16, {0, 0xc1}, -2.5},
        {WT_BITS_F16, {1, 0}, 0x1p-24},
        {WT_BITS_F16, {0xff, 0x7b}, 65504},
        {WT_BITS_F16, {0, 0x7c}, INFINITY},
        {WT_BITS_BF16, {0x20, 0xc0}, -2.5},
        {WT_BITS_F32, {0, 0, 0xc0, 0x3f}, 1.5},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++)
        assert_true(wt_scalar_real(wt_bits_table[cases[i].bits].type,
                                   wt_bits_read(cases[i].bits, cases[i].bytes)) == cases[i].value);
}

/* The chunks of launch 0 that a search would read, and how often. */
static size_t chunks_read(const char *text, unsigned passes)
{
    wt_predicate *predicate = wt_predicate_parse(text, NULL);
    wt_program program = {0};
    assert_non_null(predicate);
    assert_true(wt_program_bind(&program, &(wt_search){.trace = trace, .predicate = predicate},
                                trace->launches, NULL));
    assert_int_equal(program.passes, passes);
    size_t count = 0;
    for (size_t i = 0; i < trace->contents->chunk_count; i++)
        count += trace->contents->chunks[i].launch == 0 && wt_program_wants_launch(&program) &&
                 wt_program_wants_chunk(&program, &trace->contents->chunks[i]);
    wt_program_free(&program);
    wt_predicate_free(predicate);
    return count;
}

TEST(reads_only_what_can_matter)
{
    assert_int_equal(chunks_read("true", 1), 11);
    assert_int_equal(chunks_read("count(atomic) == 0", 1), 11);
    assert_int_equal(chunks_read("gid >= arg2", 1), 5);
    assert_int_equal(chunks_read("atomic", 1), 1);
    assert_int_equal(chunks_read("count(store) > 1", 1), 2);
    assert_int_equal(chunks_read("global && addr == arg1 + 4", 1), 1);
    assert_int_equal(chunks_read("store && nan && !any(atomic)", 1), 3);
    assert_int_equal(chunks_read("store && f32 == max(f32, store)", 2), 2);
    assert_int_equal(chunks_read("shared || kernel == 'idle' || arg7 || tid > 48", 1), 0);
}

TEST(state_is_counted_and_limited)
{
    wt_program program = {0};
    wt_error error;
    assert_true(wt_program_bind(&program, &(wt_search){.trace = trace}, trace->launches, &error));
    atomic_size_t in_use = 0;
    wt_block *block = wt_block_new(&program, 0);
    assert_true(block && wt_block_keep(block, &in_use, &error) && in_use > 0);
    assert_true(wt_block_keep(block, &in_use, &error));
    wt_block_free(block);
    assert_int_equal(in_use, 0);
    in_use = WT_SEARCH_MAX_STATE_BYTES;
    block = wt_block_new(&program, 0);
    assert_false(wt_block_keep(block, &in_use, &error));
    assert_contains(error.message, "more than 2.0 GiB");
    wt_block_free(block);
    wt_program_free(&program);
}

TEST(the_deepest_predicate_is_evaluated)
{
    const char *sum = "gid";
    for (int i = 1; i < WT_PREDICATE_MAX_DEPTH; i++)
        sum = format_text("%s+1", sum);
    expect(format_text("%s == %d", sum, WT_PREDICATE_MAX_DEPTH), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_as_in_c),
        cmocka_unit_test(nothing_is_undefined),
        cmocka_unit_test(names_of_launches),
        cmocka_unit_test(names_of_threads),
        cmocka_unit_test(names_of_events),
        cmocka_unit_test(one_event_must_meet_all_conditions),
        cmocka_unit_test(a_vector_is_its_elements),
        cmocka_unit_test(aggregates),
        cmocka_unit_test(values_are_read_by_their_type),
        cmocka_unit_test(reads_only_what_can_matter),
        cmocka_unit_test(state_is_counted_and_limited),
        cmocka_unit_test(the_deepest_predicate_is_evaluated),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

/* The races that libraries and Triton make on purpose, beside their twins that are faults. */
#include "tests/analyzer/analyzed.h"

enum { WORD = 4, TILE = TRACE_SHARED_START };

typedef struct {
    const char *symbol, *file; /* no file: no lines */
    bool is_launched_by_library;
} origin;

static const origin CUDA = {"_Z6kernelPi", "/src/kernel.cu", true},
                    NUMBA = {"_ZN8__main__6kernelE", "/src/a.py", true},
                    TRITON = {"kernel", "/src/a.py", false}, LIBRARY = {"kernel", NULL, true},
                    WITHOUT_LINES = {"kernel", NULL, false};

typedef struct {
    wt_space space;
    wt_kind first;       /* a store follows */
    bool is_same_store;  /* and is the same instruction */
    bool is_store_first; /* in the code */
    unsigned lane_shift, block;
} race;

/* Warp 1 of the race's block makes the first access, and warp 0 of block 0 the store. */
static bool is_reported(origin from, race what)
{
    trace_builder *t = trace_begin();
    uint32_t kernel =
        trace_function(t, "kernel", PARAMETERS(8), .symbol = from.symbol, .static_shared_bytes = 512);
    uint64_t data = trace_allocate(t, 512), address = what.space == WT_GLOBAL ? data : TILE;
    wt_site sites[2];
    for (unsigned i = 0; i < 2; i++) {
        bool is_store = i != what.is_store_first;
        sites[is_store] = trace_site(t, kernel, .kind = is_store ? WT_STORE : what.first, .space = what.space,
                                     .file = from.file, .line = from.file ? i + 1 : 0);
    }
    const wt_frame caller = {"/lib/libtorch_cuda.so", 16, "", "", 0, from.is_launched_by_library};
    trace_launch(t, kernel, .grid = {2}, .block = {64}, ARGUMENTS(data), .stack = trace_stack(t, &caller, 1));
    trace_event(t, sites[what.is_same_store], .block = what.block, .warp = 1, .mask = lanes(0, 7),
                .address = address + what.lane_shift * WORD);
    trace_event(t, sites[1], .mask = lanes(0, 7), .address = address);
    const wt_findings *findings = analyze(t, KIND(RACE_SHARED) | KIND(RACE_GLOBAL));
    assert_int_equal(says_not_checked(findings, "Triton"), findings->list.count == 0);
    return findings->list.count > 0;
}

static void assert_excused_only_in_generated_code(race what)
{
    assert_false(is_reported(TRITON, what));
    assert_false(is_reported(LIBRARY, what));
    assert_true(is_reported(CUDA, what));
    assert_true(is_reported(NUMBA, what));
    assert_true(is_reported(WITHOUT_LINES, what));
}

TEST(shared_memory_may_be_read_ahead_and_stored_twice)
{
    assert_excused_only_in_generated_code((race){.space = WT_SHARED, .first = WT_LOAD});
    assert_excused_only_in_generated_code(
        (race){.space = WT_SHARED, .first = WT_STORE, .is_same_store = true, .lane_shift = 1});
    assert_true(is_reported(LIBRARY, (race){.space = WT_SHARED, .first = WT_STORE, .lane_shift = 1}));
}

TEST(spare_warps_may_load_what_is_updated_in_place)
{
    assert_excused_only_in_generated_code((race){.space = WT_GLOBAL, .first = WT_LOAD});
}

TEST(other_races_in_global_memory_are_tritons_users_faults)
{
    assert_true(is_reported(TRITON, (race){.space = WT_GLOBAL, .first = WT_LOAD, .block = 1}));
    assert_true(is_reported(TRITON, (race){.space = WT_GLOBAL, .first = WT_LOAD, .lane_shift = 1}));
    assert_true(is_reported(TRITON, (race){.space = WT_GLOBAL, .first = WT_LOAD, .is_store_first = true}));
    assert_true(is_reported(TRITON, (race){.space = WT_GLOBAL, .first = WT_STORE, .lane_shift = 1}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shared_memory_may_be_read_ahead_and_stored_twice),
        cmocka_unit_test(spare_warps_may_load_what_is_updated_in_place),
        cmocka_unit_test(other_races_in_global_memory_are_tritons_users_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/analyzer/analyzed.h"

enum { TILE = TRACE_SHARED_START, TILE_BYTES = 256 };

typedef struct {
    trace_builder *t;
    uint32_t kernel;
    wt_site load, store, barrier;
} program;

/* Launches two blocks of two warps. */
static program begin(void)
{
    program p = {.t = trace_begin(.chunk_events = 3)};
    p.kernel = trace_function(p.t, "tiled()", .static_shared_bytes = TILE_BYTES);
    p.store = trace_site(p.t, p.kernel, .kind = WT_STORE, .space = WT_SHARED, .line = 10);
    p.barrier = trace_site(p.t, p.kernel, .kind = WT_BARRIER, .line = 11);
    p.load = trace_site(p.t, p.kernel, .kind = WT_LOAD, .space = WT_SHARED, .line = 12, .type = WT_TYPE_F32);
    trace_launch(p.t, p.kernel, .grid = {2}, .block = {64});
    return p;
}

static const wt_finding *finding_of(const program *p)
{
    return only_finding(analyze(p->t, KIND(UNINIT_SHARED)), WT_FINDING_UNINIT_SHARED);
}

TEST(each_block_starts_with_nothing_written)
{
    program p = begin();
    for (uint64_t block = 0; block < 2; block++) {
        trace_event(p.t, p.store, .block = block, .address = TILE, .mask = block ? lanes(0, 19) : ALL_LANES);
        trace_block_event(p.t, p.barrier, block);
        trace_event(p.t, p.load, .block = block, .warp = 1, .address = TILE);
        trace_event(p.t, trace_site(p.t, p.kernel, .kind = WT_STORE, .space = WT_GLOBAL), .block = block,
                    .warp = 1);
    }
    const wt_finding *finding = finding_of(&p);
    assert_string_equal(finding->message,
                        "12 of 128 threads read shared memory that the block has not written");
    assert_string_equal(detail(finding, "shared"), "256 bytes; the reads are at offsets 80..124");
    assert_first_thread(finding, 1, 52);
}

TEST(only_another_warps_write_before_the_next_barrier_excuses_a_read)
{
    for (int variant = 0; variant < 3; variant++) {
        program p = begin();
        trace_event(p.t, p.load, .address = TILE);
        trace_event(p.t, p.barrier, .warp = 0);
        if (variant == 0) trace_event(p.t, p.store, .warp = 1, .address = TILE);
        trace_event(p.t, p.barrier, .warp = 1);
        if (variant > 0) trace_event(p.t, p.store, .warp = (uint8_t)(variant - 1), .address = TILE);
        assert_finding_count(analyze(p.t, KIND(UNINIT_SHARED)), variant > 0);
    }
}

TEST(every_update_of_counters_that_were_never_zeroed_counts_but_not_the_final_read)
{
    program p = begin();
    wt_site add = trace_site(p.t, p.kernel, .kind = WT_ATOMIC, .space = WT_SHARED, .line = 9,
                             .sass = "ATOMS.ADD RZ, [R2], R3");
    trace_event(p.t, add, .warp = 0, .address = TILE);
    trace_event(p.t, add, .warp = 1, .address = TILE);
    trace_block_event(p.t, p.barrier, 0);
    trace_event(p.t, p.load, .address = TILE);
    const wt_finding *finding = finding_of(&p);
    assert_int_equal(finding->place.line, 9);
    assert_int_equal(thread_count(finding), 64);
}

TEST(a_partly_written_vector_counts_if_it_is_computed_with)
{
    for (int computes = 0; computes <= 1; computes++) {
        program p = begin();
        trace_event(p.t, p.store, .address = TILE, .mask = 0x7);
        trace_event(p.t,
                    trace_site(p.t, p.kernel, .kind = WT_LOAD, .space = WT_SHARED, .size_bytes = 16,
                               .line = 13, .type = computes ? WT_TYPE_F32 : WT_TYPE_UNKNOWN),
                    .address = TILE, .mask = 1);
        assert_finding_count(analyze(p.t, KIND(UNINIT_SHARED)), (size_t)computes);
    }
}

TEST(garbage_that_goes_nowhere_is_only_a_note)
{
    enum { COPIES_NEXT_TILE, STORES_RESULT, STORES_IN_TILE, SHUFFLES, READS_INTEGER, VARIANTS };
    for (int variant = 0; variant < VARIANTS; variant++) {
        program p = begin();
        wt_site integer =
            trace_site(p.t, p.kernel, .kind = WT_LOAD, .space = WT_SHARED, .type = WT_TYPE_INTEGER);
        trace_event(p.t, variant == READS_INTEGER ? integer : p.load, .address = TILE, .mask = lanes(20, 31));
        if (variant != STORES_IN_TILE)
            trace_event(p.t, trace_site(p.t, p.kernel, .kind = WT_LOAD, .space = WT_GLOBAL), .warp = 0);
        trace_event(p.t, p.store, .address = TILE + 128);
        trace_event(p.t, trace_site(p.t, p.kernel, .kind = WT_STORE, .space = WT_GLOBAL),
                    .mask = lanes(0, variant == STORES_RESULT ? 20 : 19));
        if (variant == SHUFFLES) trace_site(p.t, p.kernel, .sass = "SHFL.DOWN PT, R3, R2, 0x10, 0x1f");
        assert_int_equal(finding_of(&p)->severity, variant == COPIES_NEXT_TILE ? WT_NOTE : WT_ERROR);
    }
}

TEST(copies_mbarriers_and_the_systems_part_count_as_written)
{
    program p = begin();
    trace_event(
        p.t,
        trace_site(p.t, p.kernel, .kind = WT_STORE, .space = WT_SHARED, .size_bytes = 120, .flags = WT_BULK),
        .address = TILE, .mask = 1);
    trace_event(p.t, trace_site(p.t, p.kernel, .kind = WT_MBARRIER, .space = WT_CLUSTER),
                .address = TILE + 120, .mask = 1, .operand = (uint64_t)WT_MBARRIER_INIT << 32);
    trace_event(p.t, p.load, .address = TILE);
    trace_event(p.t, p.load, .address = 0);
    assert_quiet(analyze(p.t, KIND(UNINIT_SHARED)));
}

TEST(template_libraries_may_read_ahead_but_an_intrinsic_is_its_callers)
{
    const char *headers[] = {"/cuda/include/cub/block/sort.cuh", "/cuda/include/crt/mma.hpp"};
    for (size_t i = 0; i < WT_COUNT(headers); i++) {
        program p = begin();
        trace_source(p.t, headers[i], "", true);
        trace_event(p.t,
                    trace_site(p.t, p.kernel, .kind = WT_LOAD, .space = WT_SHARED, .file = headers[i],
                               .line = 9, .caller_line = 20),
                    .address = TILE);
        const wt_findings *findings = analyze(p.t, KIND(UNINIT_SHARED));
        assert_finding_count(findings, i);
        assert_int_equal(says_not_checked(findings, "library code"), i == 0);
    }
}

TEST(without_lines_the_launching_object_tells_a_librarys_kernel)
{
    const char *objects[] = {"/cuda/libcublas.so.13", "/cuda/libcudart.so.13"};
    for (size_t i = 0; i < WT_COUNT(objects); i++) {
        program p = begin();
        const wt_frame frames[] = {{objects[i], 16, "", "", 0, true},
                                   {"/src/program", 32, "main", "", 0, false}};
        trace_launch(p.t, p.kernel, .stack = trace_stack(p.t, frames, WT_COUNT(frames)));
        trace_event(p.t, trace_site(p.t, p.kernel, .kind = WT_LOAD, .space = WT_SHARED), .address = TILE);
        assert_finding_count(analyze(p.t, KIND(UNINIT_SHARED)), i);
    }
}

TEST(another_block_of_the_cluster_may_have_written_it)
{
    program p = begin();
    trace_launch(p.t, p.kernel, .grid = {2}, .cluster = {2, 1, 1});
    trace_event(p.t, p.load, .address = TILE);
    trace_event(p.t, trace_site(p.t, p.kernel, .kind = WT_STORE, .space = WT_CLUSTER), .block = 1,
                .address = TILE);
    const wt_findings *findings = analyze(p.t, KIND(UNINIT_SHARED));
    assert_quiet(findings);
    assert_true(says_not_checked(findings, "uninit-shared in launch 1"));
}

TEST(a_kernel_with_tensor_copies_is_not_checked)
{
    program p = begin();
    trace_site(p.t, p.kernel, .instruction_flags = WT_WRITES_SHARED_UNSEEN);
    trace_event(p.t, p.load, .address = TILE);
    const wt_findings *findings = analyze(p.t, KIND(UNINIT_SHARED));
    assert_quiet(findings);
    assert_true(says_not_checked(findings, "uninit-shared in launch 0 (tiled)"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_block_starts_with_nothing_written),
        cmocka_unit_test(only_another_warps_write_before_the_next_barrier_excuses_a_read),
        cmocka_unit_test(every_update_of_counters_that_were_never_zeroed_counts_but_not_the_final_read),
        cmocka_unit_test(a_partly_written_vector_counts_if_it_is_computed_with),
        cmocka_unit_test(garbage_that_goes_nowhere_is_only_a_note),
        cmocka_unit_test(copies_mbarriers_and_the_systems_part_count_as_written),
        cmocka_unit_test(template_libraries_may_read_ahead_but_an_intrinsic_is_its_callers),
        cmocka_unit_test(without_lines_the_launching_object_tells_a_librarys_kernel),
        cmocka_unit_test(another_block_of_the_cluster_may_have_written_it),
        cmocka_unit_test(a_kernel_with_tensor_copies_is_not_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/analyzer/analyzed.h"

#define BAD_ACCESS                                                                                           \
    (KIND(OOB_GLOBAL) | KIND(OOB_SHARED) | KIND(OOB_LOCAL) | KIND(MISALIGNED) | KIND(USE_AFTER_FREE))
#define BASE UINT64_C(0x7e0000000000)

enum { FROM_ARG0 = 1, FROM_ARG1 = 2, STACK_TOP = 0xfffdc0 };

typedef struct {
    trace_builder *t;
    uint32_t kernel;
} program;

static program begin(void)
{
    trace_builder *t = trace_begin(.strands = 3, .chunk_events = 7);
    return (program){t, trace_function(t, "copy(float*, float const*)", PARAMETERS(8, 8),
                                       .static_shared_bytes = 128, .stack_bytes = 64)};
}

#define global(p, what, ...)                                                                                 \
    trace_site((p).t, (p).kernel, .kind = what, .space = WT_GLOBAL, .line = 31, __VA_ARGS__)

TEST(counts_every_thread_past_the_end_over_launches_and_instructions)
{
    program p = begin();
    uint64_t out = trace_allocate(p.t, 4000, .stack = trace_stack_at(p.t, TRACE_SOURCE, 52));
    wt_site load = global(p, WT_LOAD, .address_arguments = FROM_ARG0),
            store = global(p, WT_STORE, .flags = 0);
    for (int launch = 0; launch < 3; launch++) {
        trace_launch(p.t, p.kernel, .grid = {5}, .block = {256}, ARGUMENTS(out));
        trace_grid_access(p.t, load, out, 1280);
        trace_grid_access(p.t, store, out, 1280);
    }
    const wt_finding *finding = only_finding(analyze(p.t, BAD_ACCESS), WT_FINDING_OOB_GLOBAL);
    assert_string_equal(finding->message, "280 of 1,280 threads read and write past the end of `arg0`");
    assert_string_equal(
        detail(finding, "buffer"),
        "4,000 bytes, allocated at kernel.cu:52; the accesses land 0..1,116 bytes past its end");
    assert_first_thread(finding, 3, 232);
    assert_int_equal(finding->occurrences.count, 3);
    assert_int_equal(related_line(finding, WT_ROLE_ALLOCATED), 52);
}

TEST(an_access_that_only_sticks_out_counts_unless_those_bytes_are_ignored)
{
    for (uint32_t unused = 0; unused <= 0xf000; unused += 0xf000) {
        program p = begin();
        uint64_t in = trace_allocate(p.t, 32 * 16 - 4);
        trace_launch(p.t, p.kernel, ARGUMENTS(in));
        trace_event(p.t, global(p, WT_LOAD, .size_bytes = 16, .unused_bytes = unused), .address = in);
        const wt_findings *findings = analyze(p.t, BAD_ACCESS);
        assert_finding_count(findings, unused == 0);
        if (!unused)
            assert_contains(detail(findings->list.items[0], "buffer"), "starts 12 bytes before its end");
    }
}

TEST(prefetches_and_zero_filling_copies_may_pass_the_end)
{
    program p = begin();
    uint64_t in = trace_allocate(p.t, 32 * 16 - 8);
    trace_launch(p.t, p.kernel, ARGUMENTS(in));
    trace_event(p.t, global(p, WT_PREFETCH, .size_bytes = 4), .address = in + 4096);
    trace_event(p.t, global(p, WT_LOAD, .size_bytes = 16, .flags = WT_ASYNC, .sass = "LDGSTS.E.128.ZFILL"),
                .address = in);
    assert_quiet(analyze(p.t, BAD_ACCESS));
}

/* Two buffers of 512 bytes with no gap. */
static program begin_neighbours(void)
{
    program p = begin();
    trace_allocate(p.t, 512, .address = BASE);
    trace_allocate(p.t, 512, .address = BASE + 512);
    return p;
}

TEST(an_overflow_into_a_live_neighbour_is_found_by_provenance)
{
    program p = begin_neighbours();
    trace_launch(p.t, p.kernel, .block = {192}, ARGUMENTS(BASE, BASE + 512));
    trace_grid_access(p.t, global(p, WT_STORE, .address_arguments = FROM_ARG0), BASE, 192);
    const wt_finding *finding = only_finding(analyze(p.t, BAD_ACCESS), WT_FINDING_OOB_GLOBAL);
    assert_int_equal(thread_count(finding), 64);
    assert_contains(detail(finding, "damages"), "`arg1`");
}

TEST(an_underflow_into_a_neighbour_needs_the_pointer_to_be_used_on_its_own_buffer)
{
    for (int uses_own = 0; uses_own <= 1; uses_own++) {
        program p = begin_neighbours();
        trace_launch(p.t, p.kernel, ARGUMENTS(BASE + 512));
        trace_event(p.t, global(p, WT_LOAD, .address_arguments = FROM_ARG0), .address = BASE + 384);
        if (uses_own)
            trace_event(p.t, global(p, WT_LOAD, .address_arguments = FROM_ARG0), .address = BASE + 512);
        const wt_findings *findings = analyze(p.t, BAD_ACCESS);
        assert_finding_count(findings, (size_t)uses_own);
        if (uses_own) assert_contains(findings->list.items[0]->message, "read before the start of `arg0`");
    }
}

TEST(a_far_jump_by_a_pointer_that_never_reaches_its_buffer_is_only_a_warning)
{
    program p = begin();
    uint64_t base = trace_allocate(p.t, 512, .address = BASE),
             other = trace_allocate(p.t, 512, .address = BASE + 8192);
    trace_launch(p.t, p.kernel, ARGUMENTS(base));
    trace_event(p.t, global(p, WT_LOAD, .address_arguments = FROM_ARG0), .address = other);
    assert_int_equal(only_finding(analyze(p.t, BAD_ACCESS), WT_FINDING_OOB_GLOBAL)->severity, WT_WARNING);
}

TEST(a_distance_given_as_an_argument_may_lead_to_any_buffer_but_the_next)
{
    for (uint64_t distance = 512; distance <= 8192; distance *= 16) {
        program p = begin_neighbours();
        trace_allocate(p.t, 512, .address = BASE + 8192);
        trace_launch(p.t, p.kernel, ARGUMENTS(BASE, distance / sizeof(float)));
        trace_event(p.t, global(p, WT_LOAD, .address_arguments = FROM_ARG0), .address = BASE);
        trace_event(p.t, global(p, WT_LOAD, .address_arguments = FROM_ARG0), .address = BASE + distance);
        assert_finding_count(analyze(p.t, BAD_ACCESS), distance == 512);
    }
}

TEST(choosing_between_buffers_and_tables_of_pointers_are_legal)
{
    program p = begin_neighbours();
    trace_launch(p.t, p.kernel, ARGUMENTS(BASE, BASE + 512));
    trace_event(p.t, global(p, WT_STORE, .address_arguments = FROM_ARG0 | FROM_ARG1), .address = BASE + 448);
    trace_launch(p.t, p.kernel, ARGUMENTS(trace_allocate(p.t, 16)));
    trace_event(p.t, global(p, WT_STORE, .flags = 0), .address = BASE + 448);
    assert_quiet(analyze(p.t, BAD_ACCESS));
}

TEST(without_provenance_the_other_lanes_show_an_overflow)
{
    program p = begin_neighbours();
    trace_launch(p.t, p.kernel, ARGUMENTS(BASE));
    trace_event(p.t, global(p, WT_STORE, .flags = 0), .address = BASE + 500);
    assert_int_equal(thread_count(only_finding(analyze(p.t, BAD_ACCESS), WT_FINDING_OOB_GLOBAL)), 29);
}

TEST(adjoining_mappings_are_one_buffer)
{
    program p = begin();
    for (uint64_t i = 0; i < 3; i++)
        trace_allocate(p.t, 256, .address = BASE + 256 * i, .kind = WT_MEMORY_VIRTUAL);
    trace_launch(p.t, p.kernel, .block = {200}, ARGUMENTS(BASE + 256));
    trace_grid_access(p.t, global(p, WT_STORE, .address_arguments = FROM_ARG0), BASE, 200);
    const wt_finding *finding = only_finding(analyze(p.t, BAD_ACCESS), WT_FINDING_OOB_GLOBAL);
    assert_int_equal(thread_count(finding), 8);
    assert_contains(detail(finding, "buffer"), "768 bytes");
}

TEST(unknown_memory_is_a_finding_only_if_the_access_was_withheld)
{
    program p = begin();
    trace_launch(p.t, p.kernel, .flags = 0);
    trace_event(p.t, global(p, WT_LOAD, .flags = 0), .address = BASE);
    const wt_findings *findings = analyze(p.t, BAD_ACCESS);
    assert_quiet(findings);
    assert_true(says_not_checked(findings, "32 accesses to memory whose allocation was not recorded"));

    p = begin();
    trace_launch(p.t, p.kernel, .flags = 0);
    trace_event(p.t, global(p, WT_LOAD, .flags = WT_WITHHELD, .address_arguments = FROM_ARG0), .mask = 0x6);
    const wt_finding *finding = only_finding(analyze(p.t, BAD_ACCESS), WT_FINDING_OOB_GLOBAL);
    assert_string_equal(finding->message, "2 of 32 threads read through a null pointer");
    assert_true(finding->ends_launch);
}

TEST(a_freed_buffer_is_freed_until_its_address_is_handed_out_again)
{
    program p = begin();
    uint64_t table = trace_allocate(p.t, 128);
    wt_site load = global(p, WT_LOAD, .address_arguments = FROM_ARG1);
    for (int launch = 0; launch < 3; launch++) {
        if (launch == 1)
            trace_host(p.t, WT_HOST_FREE, .memory.address = table,
                       .stack = trace_stack_at(p.t, TRACE_SOURCE, 70));
        if (launch == 2) trace_allocate(p.t, 256, .address = table);
        trace_launch(p.t, p.kernel, ARGUMENTS(0, table));
        trace_event(p.t, load, .address = table);
    }
    const wt_finding *finding = only_finding(analyze(p.t, BAD_ACCESS), WT_FINDING_USE_AFTER_FREE);
    assert_string_equal(finding->message, "all 32 threads read `arg1` after it was freed");
    assert_int_equal(finding->occurrences.count, 1);
    assert_int_equal(finding->occurrences.items[0].launch, 1);
    assert_int_equal(related_line(finding, WT_ROLE_FREED), 70);
}

TEST(a_heap_block_has_bounds_and_dies_with_the_launch_that_frees_it)
{
    program p = begin();
    wt_site store = global(p, WT_STORE, .flags = 0);
    trace_launch(p.t, p.kernel, .flags = 0);
    trace_event(p.t, trace_site(p.t, p.kernel, .kind = WT_MALLOC, .line = 5), .mask = 1, .address = BASE,
                .operand = 120);
    trace_event(p.t, store, .address = BASE);
    trace_launch(p.t, p.kernel, .flags = 0);
    trace_event(p.t, store, .address = BASE, .mask = 1);
    trace_event(p.t, trace_site(p.t, p.kernel, .kind = WT_FREE, .line = 6), .mask = 1, .address = BASE);
    trace_launch(p.t, p.kernel, .flags = 0);
    trace_event(p.t, store, .address = BASE, .mask = 1);
    const wt_findings *findings = analyze(p.t, BAD_ACCESS);
    assert_finding_count(findings, 2);
    assert_contains(findings->list.items[0]->message, "2 of 32 threads write past the end of the heap block");
    assert_int_equal(findings->list.items[1]->occurrences.items[0].launch, 2);
    assert_int_equal(related_line(findings->list.items[1], WT_ROLE_ALLOCATED), 5);
    assert_int_equal(related_line(findings->list.items[1], WT_ROLE_FREED), 6);
}

TEST(a_thread_may_not_touch_the_heap_block_that_it_freed_unless_it_can_have_come_back)
{
    enum { USES, FREES_AGAIN, ALLOCATES_FIRST, SYNCHRONISES_FIRST, VARIANTS };
    for (int variant = 0; variant < VARIANTS; variant++) {
        program p = begin();
        wt_site allocate = trace_site(p.t, p.kernel, .kind = WT_MALLOC, .line = 5);
        wt_site release = trace_site(p.t, p.kernel, .kind = WT_FREE, .line = 6);
        trace_launch(p.t, p.kernel, .flags = 0);
        trace_event(p.t, allocate, .address = BASE, .stride = 64, .operand = 48);
        trace_event(p.t, release, .address = BASE, .stride = 64, .mask = 0xf0);
        if (variant == ALLOCATES_FIRST)
            trace_event(p.t, allocate, .address = BASE, .stride = 64, .operand = 48, .mask = 0xf0);
        if (variant == SYNCHRONISES_FIRST)
            trace_event(p.t, trace_site(p.t, p.kernel, .kind = WT_BARRIER), .warp = 0);
        trace_event(p.t, variant == FREES_AGAIN ? release : global(p, WT_STORE, .flags = 0),
                    .address = BASE + (variant == FREES_AGAIN ? 0 : 44), .stride = 64);
        const wt_findings *findings = analyze(p.t, BAD_ACCESS);
        assert_finding_count(findings, variant <= FREES_AGAIN);
        if (variant > FREES_AGAIN) continue;
        assert_string_equal(findings->list.items[0]->message,
                            variant == USES ? "4 of 32 threads write in a heap block after freeing it"
                                            : "4 of 32 threads free a heap block twice");
        assert_int_equal(related_line(findings->list.items[0], WT_ROLE_FREED), 6);
    }
}

static const wt_findings *access_shared(int64_t offset, const char *file)
{
    program p = begin();
    trace_source(p.t, "/cuda/groups.h", "", true);
    trace_launch(p.t, p.kernel, .dynamic_shared_bytes = 64);
    trace_event(p.t, trace_site(p.t, p.kernel, .kind = WT_STORE, .space = WT_SHARED, .file = file, .line = 9),
                .address = (uint64_t)(TRACE_SHARED_START + offset));
    return analyze(p.t, BAD_ACCESS);
}

TEST(shared_memory_ends_after_the_dynamic_part_and_starts_after_the_systems)
{
    assert_quiet(access_shared(64, NULL));
    const wt_finding *finding = only_finding(access_shared(72, NULL), WT_FINDING_OOB_SHARED);
    assert_string_equal(detail(finding, "shared"),
                        "192 bytes (128 static, 64 dynamic); the writes land 0..4 bytes past its end");
    assert_int_equal(thread_count(only_finding(access_shared(-4, NULL), WT_FINDING_OOB_SHARED)), 1);
    assert_int_equal(thread_count(only_finding(access_shared(-400, NULL), WT_FINDING_OOB_SHARED)), 32);
    assert_contains(only_finding(access_shared(-8000, NULL), WT_FINDING_OOB_SHARED)->message,
                    "before the start");
    assert_quiet(access_shared(-400, "/cuda/groups.h"));
}

TEST(a_cluster_access_must_name_a_block_of_the_cluster)
{
    program p = begin();
    wt_site store = trace_site(p.t, p.kernel, .kind = WT_STORE, .space = WT_CLUSTER, .line = 9);
    trace_launch(p.t, p.kernel, .grid = {2}, .cluster = {2, 1, 1});
    for (uint64_t block = 0; block < 2; block++)
        trace_event(p.t, store, .block = block,
                    .address = (block + 1) << WT_CLUSTER_RANK_SHIFT | TRACE_SHARED_START);
    const wt_finding *finding = only_finding(analyze(p.t, BAD_ACCESS), WT_FINDING_OOB_SHARED);
    assert_string_equal(finding->message, "32 of 64 threads write in a block that its cluster lacks");
}

TEST(the_stack_is_bounded_on_both_sides_in_every_chunk)
{
    program p = begin();
    wt_site store = trace_site(p.t, p.kernel, .kind = WT_STORE, .space = WT_LOCAL, .line = 9);
    trace_launch(p.t, p.kernel, .grid = {9}, .stack_top = STACK_TOP);
    for (uint64_t block = 0; block < 9; block++)
        trace_event(p.t, store, .block = block, .address = STACK_TOP - 72);
    const wt_finding *finding = only_finding(analyze(p.t, BAD_ACCESS), WT_FINDING_OOB_LOCAL);
    assert_int_equal(thread_count(finding), 9 * 16);
    assert_contains(detail(finding, "stack"), "from 8 bytes before its start to 52 bytes past its end");
}

TEST(misalignment_is_the_cause_of_the_last_access_sticking_out)
{
    program p = begin();
    uint64_t in = trace_allocate(p.t, 512);
    trace_launch(p.t, p.kernel, ARGUMENTS(in + 4));
    trace_event(p.t, global(p, WT_LOAD, .size_bytes = 16, .flags = WT_WITHHELD), .address = in + 4);
    const wt_findings *findings = analyze(p.t, BAD_ACCESS);
    assert_finding_count(findings, 2);
    assert_string_equal(findings->list.items[0]->message,
                        "all 32 threads read 16 bytes at an address that is not a multiple of 16");
    assert_ptr_equal(findings->list.items[1]->cause, findings->list.items[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_every_thread_past_the_end_over_launches_and_instructions),
        cmocka_unit_test(an_access_that_only_sticks_out_counts_unless_those_bytes_are_ignored),
        cmocka_unit_test(prefetches_and_zero_filling_copies_may_pass_the_end),
        cmocka_unit_test(an_overflow_into_a_live_neighbour_is_found_by_provenance),
        cmocka_unit_test(an_underflow_into_a_neighbour_needs_the_pointer_to_be_used_on_its_own_buffer),
        cmocka_unit_test(a_far_jump_by_a_pointer_that_never_reaches_its_buffer_is_only_a_warning),
        cmocka_unit_test(a_distance_given_as_an_argument_may_lead_to_any_buffer_but_the_next),
        cmocka_unit_test(choosing_between_buffers_and_tables_of_pointers_are_legal),
        cmocka_unit_test(without_provenance_the_other_lanes_show_an_overflow),
        cmocka_unit_test(adjoining_mappings_are_one_buffer),
        cmocka_unit_test(unknown_memory_is_a_finding_only_if_the_access_was_withheld),
        cmocka_unit_test(a_freed_buffer_is_freed_until_its_address_is_handed_out_again),
        cmocka_unit_test(a_heap_block_has_bounds_and_dies_with_the_launch_that_frees_it),
        cmocka_unit_test(a_thread_may_not_touch_the_heap_block_that_it_freed_unless_it_can_have_come_back),
        cmocka_unit_test(shared_memory_ends_after_the_dynamic_part_and_starts_after_the_systems),
        cmocka_unit_test(a_cluster_access_must_name_a_block_of_the_cluster),
        cmocka_unit_test(the_stack_is_bounded_on_both_sides_in_every_chunk),
        cmocka_unit_test(misalignment_is_the_cause_of_the_last_access_sticking_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

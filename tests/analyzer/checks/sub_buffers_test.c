/* The checks on tensors and named buffers, which lie inside a larger allocation. */
#include "tests/analyzer/analyzed.h"

enum { POOL_BYTES = 2 << 20, WORD = 4, ROW = WORD * WT_WARP_LANES, GRAIN = 512, FIRST_ARGUMENT = 1 };

typedef struct {
    trace_builder *t;
    uint64_t pool;
    uint32_t kernel, library;
    wt_site load, store; /* from the kernel's first argument */
    wt_site blind_store; /* from no argument that is known */
    wt_site library_load, library_store;
    uint64_t library_stack;
} scene;

static scene new_scene(void)
{
    scene s = {.t = trace_begin()};
    s.pool = trace_allocate(s.t, POOL_BYTES, .address = UINT64_C(0x7f0000000000));
    s.kernel = trace_function(s.t, "kernel(float*)", PARAMETERS(8));
    s.library = trace_function(s.t, "gemm(float*)", PARAMETERS(8));
    s.load = trace_site(s.t, s.kernel, .kind = WT_LOAD, .space = WT_GLOBAL, .line = 1,
                        .address_arguments = FIRST_ARGUMENT);
    s.store = trace_site(s.t, s.kernel, .kind = WT_STORE, .space = WT_GLOBAL, .line = 2,
                         .address_arguments = FIRST_ARGUMENT);
    s.blind_store = trace_site(s.t, s.kernel, .kind = WT_STORE, .space = WT_GLOBAL, .line = 3);
    s.library_load =
        trace_site(s.t, s.library, .kind = WT_LOAD, .space = WT_GLOBAL, .address_arguments = FIRST_ARGUMENT);
    s.library_store =
        trace_site(s.t, s.library, .kind = WT_STORE, .space = WT_GLOBAL, .address_arguments = FIRST_ARGUMENT);
    const wt_frame frames[] = {{"/site-packages/libcublas.so", 16, "", "", 0, true},
                               {"", 0, "main", "a.py", 9, false}};
    s.library_stack = trace_stack(s.t, frames, WT_COUNT(frames));
    return s;
}

static uint64_t python_line(scene s, uint32_t line)
{
    return trace_stack(s.t, &(wt_frame){"", 0, "main", "a.py", line, false}, 1);
}

static uint64_t tensor(scene s, uint64_t offset, uint64_t size_bytes, uint64_t traits)
{
    trace_host(s.t, WT_HOST_SUB_ALLOCATE, .stack = python_line(s, 7),
               .sub_buffer = {s.pool + offset, size_bytes, (size_bytes + GRAIN - 1) / GRAIN * GRAIN,
                              WT_SUB_TENSOR | traits});
    return s.pool + offset;
}

static uint64_t name(scene s, uint64_t offset, uint64_t size_bytes, const char *text, uint64_t traits)
{
    trace_host(s.t, WT_HOST_SUB_ALLOCATE, .sub_buffer = {s.pool + offset, size_bytes, size_bytes, traits},
               .data = text);
    return s.pool + offset;
}

static void release(scene s, uint64_t address, uint64_t traits)
{
    trace_host(s.t, WT_HOST_SUB_FREE, .stack = python_line(s, 8),
               .sub_buffer = {.address = address, .traits = traits});
}

/* A launch whose threads access consecutive words from its argument. */
static void run_on(scene s, uint64_t stream, wt_site site, uint64_t pointer, uint64_t threads)
{
    trace_launch(s.t, site.function, .block = {threads}, ARGUMENTS(pointer), .stream = stream,
                 .stack = site.function == s.library ? s.library_stack : 0);
    trace_grid_access(s.t, site, pointer, threads);
}

static void run(scene s, wt_site site, uint64_t pointer, uint64_t threads)
{
    run_on(s, TRACE_STREAM, site, pointer, threads);
}

static const wt_findings *faults_of(scene s)
{
    return analyze(s.t, KIND(OOB_GLOBAL) | KIND(USE_AFTER_FREE) | KIND(UNINIT_GLOBAL) | KIND(RACE_STREAM) |
                            KIND(RACE_GLOBAL));
}

TEST(an_overrun_counts_the_threads_in_the_padding_the_neighbour_and_the_free_pool)
{
    scene s = new_scene();
    uint64_t out = tensor(s, 0, 400, 0);
    tensor(s, GRAIN, GRAIN, 0);
    run(s, s.store, out, 320);
    const wt_findings *findings = faults_of(s);
    const wt_finding *found = only_finding(findings, WT_FINDING_OOB_GLOBAL);
    assert_int_equal(thread_count(found), 220);
    assert_first_thread(found, 0, 100);
    assert_contains(detail(found, "buffer"), "400 bytes, a tensor, allocated at a.py:7");
    assert_false(says_not_checked(findings, "pool"));
}

TEST(padding_is_the_live_tensors_though_a_freed_one_lay_there)
{
    scene s = new_scene();
    release(s, tensor(s, 0, GRAIN, 0), WT_SUB_TENSOR);
    run(s, s.blind_store, tensor(s, 0, ROW, 0), 128);
    assert_int_equal(thread_count(only_finding(faults_of(s), WT_FINDING_OOB_GLOBAL)), 96);
}

TEST(what_no_tensor_has_is_out_of_bounds_without_a_known_pointer_too)
{
    scene s = new_scene();
    run(s, s.blind_store, tensor(s, 0, GRAIN, 0), 192);
    assert_int_equal(thread_count(only_finding(faults_of(s), WT_FINDING_OOB_GLOBAL)), 64);
}

TEST(a_library_may_read_the_padding_and_no_further)
{
    scene s = new_scene();
    run(s, s.library_load, tensor(s, 0, 400, 0), 128);
    assert_quiet(faults_of(s));
    s = new_scene();
    run(s, s.library_load, tensor(s, 0, 400, 0), 130);
    assert_int_equal(thread_count(only_finding(faults_of(s), WT_FINDING_OOB_GLOBAL)), 2);
    s = new_scene();
    run(s, s.load, tensor(s, 0, 400, 0), 128);
    assert_int_equal(thread_count(only_finding(faults_of(s), WT_FINDING_OOB_GLOBAL)), 28);
}

TEST(a_tensor_may_be_freed_right_after_its_launch_but_not_before)
{
    scene s = new_scene();
    uint64_t out = tensor(s, 0, GRAIN, WT_SUB_FRESH);
    run(s, s.store, out, 32);
    release(s, out, WT_SUB_TENSOR);
    run(s, s.store, out, 64);
    const wt_finding *found = only_finding(faults_of(s), WT_FINDING_USE_AFTER_FREE);
    assert_int_equal(thread_count(found), 64);
    assert_int_equal(related_line(found, WT_ROLE_FREED), 8);
}

TEST(a_new_tensor_is_unwritten_unless_it_came_with_content)
{
    for (uint64_t traits = 0; traits <= WT_SUB_FRESH; traits += WT_SUB_FRESH) {
        scene s = new_scene();
        run(s, s.store, tensor(s, 0, ROW, WT_SUB_FRESH), 32);
        release(s, s.pool, WT_SUB_TENSOR);
        run(s, s.load, tensor(s, 0, ROW, traits), 32);
        if (traits)
            only_finding(faults_of(s), WT_FINDING_UNINIT_GLOBAL);
        else
            assert_quiet(faults_of(s));
    }
}

TEST(memory_that_is_reused_races_only_with_a_stream_that_was_not_waited_for)
{
    for (int waits = 0; waits < 2; waits++) {
        scene s = new_scene();
        uint64_t side = trace_stream(s.t, WT_STREAM_NON_BLOCKING);
        run_on(s, side, s.load, tensor(s, 0, ROW, 0), 32);
        release(s, s.pool, WT_SUB_TENSOR);
        if (waits) trace_host(s.t, WT_HOST_STREAM_SYNCED, .stream = side);
        run(s, s.store, tensor(s, 0, 2 * ROW, WT_SUB_FRESH), 32);
        if (waits)
            assert_quiet(faults_of(s));
        else
            assert_contains(detail(only_finding(faults_of(s), WT_FINDING_RACE_STREAM), "buffer"),
                            "256 bytes, a tensor");
    }
}

TEST(a_graphs_pool_is_one_buffer_and_is_listed)
{
    scene s = new_scene();
    release(s, tensor(s, 0, ROW, WT_SUB_FRESH | WT_SUB_CAPTURED), WT_SUB_TENSOR);
    run(s, s.store, s.pool, 64);
    run(s, s.load, tensor(s, 0, ROW, WT_SUB_FRESH), 32);
    const wt_findings *findings = faults_of(s);
    assert_quiet(findings);
    assert_true(says_not_checked(findings, "inside 1 pool (2.0 MiB), which CUDA graphs use"));
}

TEST(a_pool_that_arguments_point_into_is_listed)
{
    for (uint64_t offset = 0; offset <= GRAIN; offset += GRAIN) {
        scene s = new_scene();
        run(s, s.store, s.pool + offset, 32);
        assert_int_equal(says_not_checked(faults_of(s), "whose parts the trace does not show"), offset != 0);
    }
}

TEST(a_tensor_lies_across_the_mappings_of_an_expandable_segment)
{
    scene s = new_scene();
    s.pool += UINT64_C(1) << 30;
    for (uint64_t i = 0; i < 2; i++)
        trace_allocate(s.t, POOL_BYTES, .address = s.pool + i * POOL_BYTES, .kind = WT_MEMORY_VIRTUAL);
    run(s, s.store, tensor(s, POOL_BYTES - GRAIN, 2 * GRAIN, 0), 260);
    assert_int_equal(thread_count(only_finding(faults_of(s), WT_FINDING_OOB_GLOBAL)), 4);
}

TEST(a_name_bounds_a_part_and_leaves_the_rest_and_the_content_alone)
{
    scene s = new_scene();
    trace_upload(s.t, s.pool, POOL_BYTES);
    uint64_t keys = name(s, GRAIN, ROW, "keys", 0);
    run(s, s.load, keys, 32);
    run(s, s.load, s.pool, 256);
    run(s, s.store, keys, 33);
    const wt_finding *found = only_finding(faults_of(s), WT_FINDING_OOB_GLOBAL);
    assert_contains(found->message, "past the end of `keys`");
    assert_int_equal(thread_count(found), 1);
}

TEST(a_name_inside_a_tensor_ends_with_it)
{
    scene s = new_scene();
    uint64_t whole = tensor(s, 0, GRAIN, 0), part = name(s, ROW, ROW, "part", 0);
    run(s, s.store, whole, 128);
    release(s, whole, WT_SUB_TENSOR);
    run(s, s.store, part, 32);
    assert_contains(only_finding(faults_of(s), WT_FINDING_USE_AFTER_FREE)->message, "`part`");
}

TEST(sub_buffers_end_with_their_pool_and_leave_its_successor_whole)
{
    scene s = new_scene();
    name(s, 0, ROW, "old", 0);
    trace_free(s.t, s.pool);
    name(s, 0, ROW, "in no allocation", 0);
    run(s, s.store, trace_allocate(s.t, GRAIN, .address = s.pool), 128);
    assert_quiet(faults_of(s));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_overrun_counts_the_threads_in_the_padding_the_neighbour_and_the_free_pool),
        cmocka_unit_test(padding_is_the_live_tensors_though_a_freed_one_lay_there),
        cmocka_unit_test(what_no_tensor_has_is_out_of_bounds_without_a_known_pointer_too),
        cmocka_unit_test(a_library_may_read_the_padding_and_no_further),
        cmocka_unit_test(a_tensor_may_be_freed_right_after_its_launch_but_not_before),
        cmocka_unit_test(a_new_tensor_is_unwritten_unless_it_came_with_content),
        cmocka_unit_test(memory_that_is_reused_races_only_with_a_stream_that_was_not_waited_for),
        cmocka_unit_test(a_graphs_pool_is_one_buffer_and_is_listed),
        cmocka_unit_test(a_pool_that_arguments_point_into_is_listed),
        cmocka_unit_test(a_tensor_lies_across_the_mappings_of_an_expandable_segment),
        cmocka_unit_test(a_name_bounds_a_part_and_leaves_the_rest_and_the_content_alone),
        cmocka_unit_test(a_name_inside_a_tensor_ends_with_it),
        cmocka_unit_test(sub_buffers_end_with_their_pool_and_leave_its_successor_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

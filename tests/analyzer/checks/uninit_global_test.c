#include "tests/analyzer/analyzed.h"

enum { THREADS = 128, BYTES = THREADS * 4, FROM_ARG0 = 1 };

typedef struct {
    trace_builder *t;
    uint32_t kernel;
    uint64_t buffer;
    wt_site load, store;
} program;

static program begin_with(const char *name, wt_memory_kind kind)
{
    program p = {.t = trace_begin(.strands = 2, .chunk_events = 3)};
    p.kernel = trace_function(p.t, name, PARAMETERS(8));
    p.buffer = trace_allocate(p.t, BYTES, .kind = kind, .stack = trace_stack_at(p.t, TRACE_SOURCE, 50));
    p.load = trace_site(p.t, p.kernel, .kind = WT_LOAD, .space = WT_GLOBAL, .line = 10,
                        .address_arguments = FROM_ARG0);
    p.store = trace_site(p.t, p.kernel, .kind = WT_STORE, .space = WT_GLOBAL, .line = 11,
                         .address_arguments = FROM_ARG0);
    return p;
}

static program begin(void)
{
    return begin_with("sum(float*)", WT_MEMORY_DEVICE);
}

static void launch(const program *p)
{
    trace_launch(p->t, p->kernel, .grid = {THREADS / 32}, ARGUMENTS(p->buffer));
}

static uint64_t failing_threads(const program *p)
{
    const wt_findings *findings = analyze(p->t, KIND(UNINIT_GLOBAL));
    return findings->list.count ? thread_count(only_finding(findings, WT_FINDING_UNINIT_GLOBAL)) : 0;
}

/* How many threads fail in a last launch that reads the whole buffer. */
static uint64_t read_all(const program *p)
{
    launch(p);
    trace_grid_access(p->t, p->load, p->buffer, THREADS);
    return failing_threads(p);
}

TEST(accumulating_into_a_fresh_buffer_is_found_once)
{
    program p = begin();
    for (int round = 0; round < 2; round++) {
        launch(&p);
        trace_grid_access(p.t, p.load, p.buffer, 100);
        trace_grid_access(p.t, p.store, p.buffer, 100);
    }
    const wt_finding *finding = only_finding(analyze(p.t, KIND(UNINIT_GLOBAL)), WT_FINDING_UNINIT_GLOBAL);
    assert_string_equal(finding->message, "100 of 128 threads read bytes of `arg0` that nothing has written");
    assert_string_equal(detail(finding, "reads"), "at offsets 0..396");
    assert_int_equal(finding->occurrences.count, 1);
    assert_int_equal(related_line(finding, WT_ROLE_ALLOCATED), 50);
}

TEST(memsets_copies_and_kernels_write_just_their_bytes)
{
    program p = begin();
    trace_memset(p.t, p.buffer, 0, 40);
    trace_upload(p.t, p.buffer + 400, 40);
    trace_host(p.t, WT_HOST_MEMSET, .memset = {p.buffer + 100, .row_bytes = 8, .rows = 3, .pitch_bytes = 64});
    trace_host(p.t, WT_HOST_STREAM_VALUE, .stream_value = {p.buffer + 508, 4, 1});
    launch(&p);
    trace_event(p.t, p.store, .address = p.buffer + 300, .mask = 0x5);
    assert_int_equal(read_all(&p), THREADS - 10 - 10 - 6 - 1 - 2);
}

TEST(a_copy_carries_unwritten_bytes_along)
{
    program p = begin();
    uint64_t source = trace_allocate(p.t, BYTES);
    trace_memset(p.t, p.buffer, 0, BYTES);
    trace_memset(p.t, source, 0, BYTES - 20);
    trace_host(p.t, WT_HOST_COPY,
               .copy = {p.buffer, source, BYTES, 1, 1, .direction = WT_COPY_DEVICE_TO_DEVICE});
    assert_int_equal(read_all(&p), 5);
}

TEST(a_reused_address_starts_unwritten)
{
    program p = begin();
    trace_memset(p.t, p.buffer, 0, BYTES);
    trace_free(p.t, p.buffer);
    trace_allocate(p.t, BYTES, .address = p.buffer);
    assert_int_equal(read_all(&p), THREADS);
}

TEST(a_write_by_another_warp_of_the_launch_excuses_a_read_in_any_order)
{
    program p = begin();
    launch(&p);
    for (uint64_t block = 0; block < 3; block++)
        trace_event(p.t, p.load, .block = block, .address = p.buffer + 128 * block);
    trace_event(p.t, p.store, .block = 2, .address = p.buffer);
    trace_event(p.t, p.store, .block = 3, .address = p.buffer + 128);
    assert_int_equal(failing_threads(&p), 32);
}

TEST(atomic_updates_read_but_an_exchange_writes)
{
    const char *instructions[] = {"RED.E.ADD [R2.64], R5", "ATOMG.E.EXCH R0, [R2.64], R5"};
    for (size_t i = 0; i < WT_COUNT(instructions); i++) {
        program p = begin();
        wt_site atomic = trace_site(p.t, p.kernel, .kind = WT_ATOMIC, .space = WT_GLOBAL, .line = 12,
                                    .sass = instructions[i]);
        launch(&p);
        for (uint64_t block = 0; block < 4; block++)
            trace_event(p.t, atomic, .block = block, .address = p.buffer, .uniform = true);
        assert_int_equal(failing_threads(&p), i == 0 ? THREADS : 0);
    }
}

/* One thread loads from a buffer whose first 12 bytes are written. */
static uint64_t read_partly_written(const char *kernel, uint64_t offset, site_spec load)
{
    program p = begin_with(kernel, WT_MEMORY_DEVICE);
    trace_upload(p.t, p.buffer, 12);
    load.kind = WT_LOAD;
    load.space = WT_GLOBAL;
    load.address_arguments = FROM_ARG0;
    launch(&p);
    trace_event(p.t, trace_site_spec(p.t, load), .address = p.buffer + offset, .mask = 1);
    return failing_threads(&p);
}

TEST(padding_and_ignored_bytes_are_quiet_but_an_unwritten_number_is_not)
{
    assert_int_equal(
        read_partly_written("f(Particle*)", 0, (site_spec){.size_bytes = 16, .type = WT_TYPE_F32}), 0);
    assert_int_equal(read_partly_written("f(Particle*)", 12, (site_spec){.size_bytes = 4}), 0);
    assert_int_equal(read_partly_written("f(Particle*)", 16, (site_spec){.size_bytes = 4}), 1);
    assert_int_equal(read_partly_written("f(Particle*)", 12, (site_spec){.type = WT_TYPE_INTEGER}), 1);
    assert_int_equal(read_partly_written("f(float*)", 12, (site_spec){.size_bytes = 4}), 1);
    assert_int_equal(read_partly_written("f(float*)", 0, (site_spec){.size_bytes = 16, .type = WT_TYPE_F32}),
                     1);
    assert_int_equal(
        read_partly_written("f(float*)", 0,
                            (site_spec){.size_bytes = 16, .unused_bytes = 0xf000, .type = WT_TYPE_F32}),
        0);
}

TEST(a_structs_unwritten_word_is_a_field_if_arithmetic_takes_it_before_a_store_does)
{
    const struct {
        const char *first, *second;
        uint64_t failing;
    } uses[] = {{"FMUL R0, R8, R10", "@P0 FFMA R9, R9, -R11, R0", 1},
                {"FMUL R8, R8, R110", "FADD R0, R9, UR11", 0},
                {"STG.E.128 [R4.64], R8", "FADD R0, R11, 1", 0},
                {"MOV R11, RZ", "FADD R0, R11, 1", 0}};
    for (size_t i = 0; i < WT_COUNT(uses); i++) {
        program p = begin_with("advance(Body*)", WT_MEMORY_DEVICE);
        wt_site load = trace_site(p.t, p.kernel, .kind = WT_LOAD, .space = WT_GLOBAL, .size_bytes = 16,
                                  .type = WT_TYPE_F32, .sass = "LDG.E.128 R8, desc[UR4][R2.64]");
        trace_site(p.t, p.kernel, .sass = uses[i].first);
        trace_site(p.t, p.kernel, .sass = uses[i].second);
        trace_upload(p.t, p.buffer, 12);
        launch(&p);
        trace_event(p.t, load, .address = p.buffer, .mask = 1);
        assert_int_equal(failing_threads(&p), uses[i].failing);
    }
}

TEST(a_library_is_blamed_only_for_a_blank_buffer_of_the_users)
{
    enum { BLANK, PARTLY_WRITTEN, WORKSPACE, VARIANTS };
    for (int variant = 0; variant < VARIANTS; variant++) {
        program p = begin_with("cub::reduce(float*)", WT_MEMORY_DEVICE);
        const wt_frame library = {"/cuda/libcublas.so", 16, "", "", 0, true};
        if (variant == PARTLY_WRITTEN) trace_upload(p.t, p.buffer, 16);
        if (variant == WORKSPACE)
            p.buffer = trace_allocate(p.t, BYTES, .stack = trace_stack(p.t, &library, 1));
        launch(&p);
        trace_event(p.t, trace_site(p.t, p.kernel, .kind = WT_LOAD, .space = WT_GLOBAL), .address = p.buffer);
        const wt_findings *findings = analyze(p.t, KIND(UNINIT_GLOBAL));
        assert_finding_count(findings, variant != WORKSPACE);
        if (variant != WORKSPACE)
            assert_int_equal(findings->list.items[0]->severity, variant == BLANK ? WT_ERROR : WT_WARNING);
    }
}

TEST(memory_that_others_can_write_counts_as_written)
{
    const wt_memory_kind kinds[] = {WT_MEMORY_MANAGED, WT_MEMORY_PINNED, WT_MEMORY_VARIABLE,
                                    WT_MEMORY_IMPORTED, WT_MEMORY_POOL};
    for (size_t i = 0; i < WT_COUNT(kinds); i++) {
        program p = begin_with("sum(float*)", kinds[i]);
        assert_int_equal(read_all(&p), kinds[i] == WT_MEMORY_POOL ? THREADS : 0);
    }
}

TEST(a_buffer_that_is_exported_to_other_processes_counts_as_written)
{
    for (int is_another = 0; is_another < 2; is_another++) {
        program p = begin();
        uint64_t another = trace_allocate(p.t, BYTES);
        trace_host(p.t, WT_HOST_EXPORT, .memory = {.address = is_another ? another : p.buffer});
        assert_int_equal(read_all(&p), is_another ? THREADS : 0);
    }
}

TEST(a_launch_with_unseen_writes_may_have_written_anything)
{
    for (int is_recorded = 0; is_recorded <= 1; is_recorded++) {
        program p = begin();
        uint32_t writer = trace_function(p.t, "writer()", .registers = 8);
        if (is_recorded) trace_site(p.t, writer, .instruction_flags = WT_WRITES_GLOBAL_UNSEEN);
        trace_launch(p.t, writer, .flags = is_recorded ? 0 : WT_LAUNCH_UNRECORDED, .bare = !is_recorded);
        launch(&p);
        trace_grid_access(p.t, p.load, p.buffer, THREADS);
        const wt_findings *findings = analyze(p.t, KIND(UNINIT_GLOBAL));
        assert_quiet(findings);
        assert_true(
            says_not_checked(findings, "uninit-global in the buffers that existed during launch 0 (writer)"));
    }
}

TEST(a_kernel_that_polls_may_read_what_another_stream_writes_later)
{
    program p = begin();
    uint64_t side = trace_stream(p.t, WT_STREAM_NON_BLOCKING),
             flag = trace_allocate(p.t, 4, .kind = WT_MEMORY_PINNED);
    launch(&p);
    trace_event(p.t, trace_site(p.t, p.kernel, .kind = WT_LOAD, .space = WT_GLOBAL, .scope = WT_SCOPE_SYSTEM),
                .address = flag, .mask = 1);
    trace_event(p.t, p.load, .address = p.buffer);
    trace_host(p.t, WT_HOST_MEMSET, .stream = side, .memset = {p.buffer, BYTES, .rows = 1});
    const wt_findings *findings = analyze(p.t, KIND(UNINIT_GLOBAL));
    assert_quiet(findings);
    assert_true(says_not_checked(findings, "another stream"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accumulating_into_a_fresh_buffer_is_found_once),
        cmocka_unit_test(memsets_copies_and_kernels_write_just_their_bytes),
        cmocka_unit_test(a_copy_carries_unwritten_bytes_along),
        cmocka_unit_test(a_reused_address_starts_unwritten),
        cmocka_unit_test(a_write_by_another_warp_of_the_launch_excuses_a_read_in_any_order),
        cmocka_unit_test(atomic_updates_read_but_an_exchange_writes),
        cmocka_unit_test(padding_and_ignored_bytes_are_quiet_but_an_unwritten_number_is_not),
        cmocka_unit_test(a_structs_unwritten_word_is_a_field_if_arithmetic_takes_it_before_a_store_does),
        cmocka_unit_test(a_library_is_blamed_only_for_a_blank_buffer_of_the_users),
        cmocka_unit_test(memory_that_others_can_write_counts_as_written),
        cmocka_unit_test(a_buffer_that_is_exported_to_other_processes_counts_as_written),
        cmocka_unit_test(a_launch_with_unseen_writes_may_have_written_anything),
        cmocka_unit_test(a_kernel_that_polls_may_read_what_another_stream_writes_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

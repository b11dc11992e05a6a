/* When a kernel earns a note on speed, and when it stays quiet. */
#include "tests/analyzer/analyzed.h"
#include "tests/support/run.h"

enum { BLOCKS = 2 * TRACE_SM_COUNT, THREADS = 256, WARPS = THREADS / WT_WARP_LANES, LINE = 12 };

static trace_builder *t;
static uint32_t kernel;
static uint64_t data, blocks, warps;

#define begin(...) begin_spec((function_spec){.name = __VA_ARGS__})
static void begin_spec(function_spec spec)
{
    t = trace_begin(.strands = 3);
    spec.parameter_bytes[0] = sizeof data;
    kernel = trace_function_spec(t, spec);
    data = trace_allocate(t, 1 << 20);
}

#define launch(...) launch_with((launch_spec){.function = kernel, ARGUMENTS(data), __VA_ARGS__})
static void launch_with(launch_spec spec)
{
    blocks = spec.grid[0];
    warps = (spec.block[0] + WT_WARP_LANES - 1) / WT_WARP_LANES;
    trace_launch_spec(t, spec);
}

static void begin_full_grid(void)
{
    begin("kernel(float*)");
    launch(.grid = {BLOCKS}, .block = {THREADS});
}

#define global(...) trace_site(t, kernel, .space = WT_GLOBAL, .kind = __VA_ARGS__)
#define shared(...) trace_site(t, kernel, .space = WT_SHARED, .kind = __VA_ARGS__)

/* Every warp of the launch does it so many times. */
#define all_do(times, ...) all_do_spec(times, (event_spec){.site = __VA_ARGS__})
static void all_do_spec(unsigned times, event_spec spec)
{
    spec.address = spec.site.space == WT_GLOBAL ? data : TRACE_SHARED_START;
    for (spec.block = 0; spec.block < blocks; spec.block++)
        for (spec.warp = 0; spec.warp < warps; spec.warp++)
            for (unsigned i = 0; i < times; i++)
                trace_event_spec(t, spec);
}

static const wt_findings *notes(void)
{
    return analyze(t, WT_SPEED_KINDS);
}

static const wt_finding *only_note(wt_finding_kind kind, const char *message)
{
    const wt_finding *finding = only_finding(notes(), kind);
    assert_int_equal(finding->severity, WT_NOTE);
    assert_string_equal(finding->message, message);
    return finding;
}

TEST(a_strided_store_is_noted_without_the_good_load_on_its_line)
{
    begin_full_grid();
    all_do(1, global(WT_LOAD, .line = LINE));
    all_do(1, global(WT_STORE, .line = LINE), .stride = 2048);
    const wt_finding *note =
        only_note(WT_FINDING_UNCOALESCED, "stores touch 32 sectors a request (4 would do)");
    assert_int_equal(note->place.line, LINE);
    assert_contains(detail(note, "lanes"), "2,048 bytes apart in `arg0`");
    assert_string_equal(detail(note, "cost"), "wastes 78% of the launch's memory work in 2,112 requests");
}

TEST(waste_must_be_a_real_share_of_real_work)
{
    begin_full_grid();
    all_do(1, global(WT_LOAD, .line = LINE), .stride = 2048);
    all_do(8, global(WT_LOAD, .line = LINE + 1, .size_bytes = 16));
    assert_quiet(notes());

    begin("toy(float*)");
    wt_site load = global(WT_LOAD, .line = LINE);
    for (int i = 0; i < 40; i++) {
        launch(.grid = {16}, .block = {THREADS});
        all_do(1, load, .stride = 2048);
    }
    assert_quiet(notes());

    begin_full_grid();
    all_do(1, global(WT_LOAD, .line = LINE), .stride = 2048);
    launch(.grid = {BLOCKS}, .block = {THREADS});
    all_do(1, global(WT_STORE, .line = LINE + 1), .repeat = 1000);
    assert_quiet(notes());
}

TEST(modest_launches_add_up)
{
    for (size_t launches = 1; launches <= 3; launches += 2) {
        begin("kernel(float*)");
        wt_site load = global(WT_LOAD, .line = LINE);
        for (size_t i = 0; i < launches; i++) {
            launch(.grid = {64}, .block = {THREADS});
            all_do(1, load, .stride = 2048);
        }
        if (launches == 1)
            assert_quiet(notes());
        else
            assert_int_equal(only_finding(notes(), WT_FINDING_UNCOALESCED)->occurrences.count, launches);
    }
}

TEST(the_worst_of_many_small_lines_stands_for_them)
{
    begin_full_grid();
    for (uint32_t line = 1; line <= 10; line++)
        all_do(line == 7 ? 2 : 1, global(WT_LOAD, .line = line), .stride = 2048);
    const wt_finding *note = only_finding(notes(), WT_FINDING_UNCOALESCED);
    assert_int_equal(note->place.line, 7);
    assert_contains(detail(note, "cost"), "and 88% with 9 more lines");
}

TEST(libraries_polls_and_failed_launches_are_quiet)
{
    begin("cub::sort(float*)");
    launch(.grid = {BLOCKS}, .block = {THREADS});
    all_do(1, global(WT_LOAD), .stride = 2048);
    assert_quiet(notes());

    begin_full_grid();
    trace_source(t, "/cuda/cub/block_load.cuh", "", true);
    all_do(1, global(WT_LOAD, .file = "/cuda/cub/block_load.cuh", .line = 1, .caller_line = LINE),
           .stride = 2048);
    all_do(1, global(WT_LOAD, .line = LINE + 1, .scope = WT_SCOPE_GPU), .stride = 2048, .repeat = 50);
    assert_quiet(notes());

    begin("kernel(float*)");
    launch(.grid = {BLOCKS}, .block = {THREADS}, .unfinished = true);
    all_do(1, global(WT_LOAD, .line = LINE), .stride = 2048);
    assert_quiet(notes());

    begin_full_grid();
    all_do(1, global(WT_LOAD, .line = LINE), .stride = 2048);
    trace_event(t, global(WT_STORE, .line = LINE + 1, .flags = WT_WITHHELD));
    assert_quiet(notes());
}

TEST(matrix_rows_in_one_bank_are_told_their_padding)
{
    begin_full_grid();
    all_do(1, shared(WT_LOAD, .line = LINE, .size_bytes = 16, .flags = WT_MATRIX), .stride = 128);
    all_do(4, shared(WT_LOAD, .line = LINE + 1, .size_bytes = 16));
    const wt_finding *note = only_note(WT_FINDING_BANK_CONFLICT, "shared loads have 8-way bank conflicts");
    assert_contains(detail(note, "rows"), "128 bytes apart; padded to 144");
}

TEST(a_long_branch_diverges)
{
    begin_full_grid();
    all_do(30, shared(WT_LOAD, .line = LINE), .mask = 0x11111111);
    only_note(WT_FINDING_DIVERGENCE, "warps run this line with 8 of 32 lanes active on average");

    begin_full_grid();
    warps = 1;
    all_do(300, shared(WT_LOAD, .line = LINE), .mask = 1);
    assert_contains(only_finding(analyze(t, KIND(DIVERGENCE)), WT_FINDING_DIVERGENCE)->message, "1 of 32");
}

TEST(short_branches_and_the_last_steps_of_a_tree_are_quiet)
{
    begin_full_grid();
    wt_site whole = shared(WT_STORE, .line = LINE), part = shared(WT_LOAD, .line = LINE + 1);
    for (int round = 0; round < 2; round++) {
        all_do(1, whole);
        for (unsigned half = WT_WARP_LANES / 2; half > 0; half /= 2)
            all_do(3, part, .mask = lanes(0, half - 1));
    }
    assert_quiet(notes());

    begin_full_grid();
    whole = shared(WT_STORE, .line = LINE), part = shared(WT_LOAD, .line = LINE + 1);
    for (int round = 0; round < 6; round++) {
        all_do(1, whole);
        all_do(4, part, .mask = 0x00010001);
    }
    assert_quiet(notes());
}

TEST(updates_of_one_address_are_counted_with_their_repeats)
{
    begin_full_grid();
    all_do(1, global(WT_ATOMIC, .line = LINE, .instruction_flags = WT_RESULT_UNUSED), .uniform = true,
           .repeat = 2);
    const wt_finding *note =
        only_note(WT_FINDING_ATOMIC_CONTENTION, "135,168 atomic updates queue for one address");
    assert_string_equal(detail(note, "address"), "byte 0 of `arg0`");

    begin_full_grid();
    all_do(1, shared(WT_ATOMIC, .line = LINE), .uniform = true);
    only_note(WT_FINDING_ATOMIC_CONTENTION, "32 lanes of a warp queue to update one shared address");
}

TEST(one_update_a_warp_a_lock_and_a_combined_increment_are_not_contention)
{
    const struct {
        site_spec site;
        uint32_t mask, repeat;
    } cases[] = {
        {{.space = WT_GLOBAL}, 1, 1},
        {{.space = WT_GLOBAL}, ALL_LANES, 100},
        {{.space = WT_GLOBAL, .sass = "ATOMG.E.CAS.STRONG.GPU PT, R2, [R2], R4, R5"}, ALL_LANES, 1},
        {{.space = WT_SHARED, .sass = "ATOMS.POPC.INC.32 RZ, [R2+URZ]"}, ALL_LANES, 1},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        begin_full_grid();
        site_spec spec = cases[i].site;
        spec.kind = WT_ATOMIC;
        spec.function = kernel;
        spec.line = LINE;
        all_do(1, global(WT_LOAD, .line = 1));
        all_do(1, trace_site_spec(t, spec), .uniform = true, .mask = cases[i].mask,
               .repeat = cases[i].repeat);
        assert_quiet(notes());
    }
}

TEST(occupancy_names_what_limits_it)
{
    enum { MANY = 40 * TRACE_SM_COUNT, LONG = 10000 };
    const struct {
        uint64_t grid, block, shared_bytes;
        uint32_t registers, repeat;
        uint16_t flags;
        const char *message, *limit; /* NULL if it is quiet */
    } cases[] = {
        {1, 1024, 0, 32, LONG, 0, "only 1 of this GPU's 132 SMs has work",
         "the grid: 1 block of 1,024 threads"},
        {66, 256, 0, 32, LONG, WT_ASYNC, "only 66 of this GPU's 132 SMs have work", "the grid"},
        {132, 32, 0, 32, LONG, 0, "an SM holds only 1 of 64 possible warps", "the grid"},
        {MANY, 32, 0, 32, 4, 0, "an SM holds only 32 of 64 possible warps", "the block size"},
        {MANY, 8, 0, 32, 16, 0, "an SM holds only 256 of 2,048 possible threads", "the block size"},
        {BLOCKS, 256, 0, 200, 10, 0, "an SM holds only 8 of 64 possible warps", "registers: at 200"},
        /* Two would fit but for the 1 KiB that each block reserves. */
        {BLOCKS, 256, 114 << 10, 32, 10, 0, "an SM holds only 8 of 64 possible warps", "shared memory"},
        {BLOCKS, 256, 113 << 10, 32, 10, 0, NULL, NULL},
        {BLOCKS, 256, 114 << 10, 32, 10, WT_ASYNC, NULL, NULL},
        {BLOCKS, 256, 0, 128, 10, 0, NULL, NULL},
        {132, 256, 0, 32, LONG, 0, NULL, NULL},
        {64, 256, 0, 32, 50, 0, NULL, NULL},
        {1, 256, 0, 32, 1000, 0, NULL, NULL},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        begin("kernel(float*)", .registers = cases[i].registers);
        launch(.grid = {cases[i].grid}, .block = {cases[i].block},
               .dynamic_shared_bytes = cases[i].shared_bytes, .stack = trace_stack_at(t, TRACE_SOURCE, 80));
        all_do(1, global(WT_STORE, .line = LINE, .flags = cases[i].flags), .repeat = cases[i].repeat);
        if (!cases[i].message) {
            assert_quiet(notes());
            continue;
        }
        const wt_finding *note = only_note(WT_FINDING_LOW_OCCUPANCY, cases[i].message);
        assert_contains(detail(note, "limit"), cases[i].limit);
        assert_int_equal(note->place.line, 80);
    }
}

TEST(small_grids_on_several_streams_may_fill_the_gpu_together)
{
    begin("kernel(float*)");
    wt_site store = global(WT_STORE, .line = LINE);
    for (int i = 0; i < 2; i++) {
        launch(.grid = {4}, .block = {THREADS}, .stream = trace_stream(t, WT_STREAM_NON_BLOCKING));
        all_do(1, store, .repeat = 10000);
    }
    assert_quiet(notes());
}

TEST(a_report_shows_the_costliest_three_and_passes)
{
    begin("kernel(float*)", .static_shared_bytes = 4096);
    trace_memset(t, data, 0, 1 << 20);
    for (uint32_t line = 1; line <= 4; line++) {
        launch(.grid = {8 * BLOCKS}, .block = {WT_WARP_LANES});
        all_do(line, line % 2 ? global(WT_LOAD, .line = line) : shared(WT_STORE, .line = line),
               .stride = 128);
    }
    const char *path = trace_end(t);
    run_result some = run_warptrace("report", path, "--checks", "leak,uncoalesced,bank-conflict");
    assert_contains(some.out, "kernel.cu:1");
    assert_null(strstr(some.out, "--all"));

    run_result brief = run_warptrace("report", path, "--fail-on", "warning");
    assert_status(brief, 0);
    const char *at = brief.out;
    for (int line = 4; line >= 2; line--) {
        at = strstr(at, format_text("--> kernel.cu:%d", line));
        assert_non_null(at);
    }
    assert_null(strstr(brief.out, "--> kernel.cu:1"));
    assert_contains(brief.out, "and 1 more note");
    assert_contains(run_warptrace("report", path, "--all").out, "--> kernel.cu:1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_strided_store_is_noted_without_the_good_load_on_its_line),
        cmocka_unit_test(waste_must_be_a_real_share_of_real_work),
        cmocka_unit_test(modest_launches_add_up),
        cmocka_unit_test(the_worst_of_many_small_lines_stands_for_them),
        cmocka_unit_test(libraries_polls_and_failed_launches_are_quiet),
        cmocka_unit_test(matrix_rows_in_one_bank_are_told_their_padding),
        cmocka_unit_test(a_long_branch_diverges),
        cmocka_unit_test(short_branches_and_the_last_steps_of_a_tree_are_quiet),
        cmocka_unit_test(updates_of_one_address_are_counted_with_their_repeats),
        cmocka_unit_test(one_update_a_warp_a_lock_and_a_combined_increment_are_not_contention),
        cmocka_unit_test(occupancy_names_what_limits_it),
        cmocka_unit_test(small_grids_on_several_streams_may_fill_the_gpu_together),
        cmocka_unit_test(a_report_shows_the_costliest_three_and_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

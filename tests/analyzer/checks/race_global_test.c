#include "tests/analyzer/checks/scene.h"

enum { BLOCKS = 70 };

static const wt_findings *check(scene s)
{
    return analyze(s.t, KIND(RACE_GLOBAL));
}

static const wt_finding *the_race(scene s, wt_severity severity)
{
    const wt_finding *finding = only_finding(check(s), WT_FINDING_RACE_GLOBAL);
    assert_int_equal(finding->severity, severity);
    return finding;
}

static scene shifted_read(unsigned shift, unsigned warps, bool has_barrier)
{
    scene s = new_scene();
    wt_site store = global_at(s, 10, WT_STORE), barrier = site_at(s, 11, WT_BARRIER),
            load = global_at(s, 12, WT_LOAD);
    unsigned blocks = 4 / warps;
    launch_scene(s, .grid = {blocks}, .block = {warps * WT_WARP_LANES});
    trace_grid_access(s.t, store, s.data, 128);
    for (unsigned block = 0; has_barrier && block < blocks; block++)
        trace_block_event(s.t, barrier, block);
    trace_grid_access(s.t, load, s.data + shift * WORD, 128);
    return s;
}

TEST(a_block_barrier_orders_warps_but_not_blocks)
{
    const wt_finding *finding = the_race(shifted_read(1, 2, true), WT_ERROR);
    assert_int_equal(finding->place.line, 10);
    assert_int_equal(related_line(finding, WT_ROLE_OTHER), 12);
    assert_int_equal(thread_count(finding), 2);
    assert_first_thread(finding, 0, 63);
    assert_contains(finding->message, "race on `arg0`");
    assert_contains(detail(finding, "why"), "different blocks");

    assert_int_equal(thread_count(the_race(shifted_read(1, 4, false), WT_ERROR)), 128);
    assert_quiet(check(shifted_read(1, 4, true)));
    assert_quiet(check(shifted_read(0, 2, false)));
}

typedef struct {
    wt_scope before, after, data; /* the fences round the ticket, and the scope of the partial sums */
    bool reads_early, resets;
    uint64_t last_ns; /* when the last block draws its ticket; 0: after all others */
} reduction;

static scene last_block(reduction how)
{
    scene s = new_scene();
    wt_site early = global_at(s, 9, WT_LOAD), store = global_at(s, 10, WT_STORE, .scope = how.data);
    wt_site ticket = global_at(s, 11, WT_ATOMIC, .scope = WT_SCOPE_GPU, .fence_before = how.before,
                               .fence_after = how.after);
    wt_site barrier = site_at(s, 12, WT_BARRIER), load = global_at(s, 13, WT_LOAD, .scope = how.data);
    wt_site reset = global_at(s, 14, WT_STORE);
    launch_scene(s, .grid = {BLOCKS}, .block = {64});
    for (uint64_t block = 0; block < BLOCKS; block++) {
        uint64_t now = block == 0 ? (how.last_ns ? how.last_ns : 10000) : 100 * block;
        if (how.reads_early)
            trace_event(s.t, early, .block = block, .mask = 1, .address = s.data + block * WORD);
        trace_event(s.t, store, .block = block, .mask = 1, .address = s.data + block * WORD,
                    .time_ns = now - 1);
        trace_event(s.t, ticket, .block = block, .mask = 1, .address = s.flag, .time_ns = now);
        trace_event(s.t, barrier, .block = block, .time_ns = now + 50);
        trace_event(s.t, barrier, .block = block, .warp = 1);
    }
    trace_event(s.t, load, .warp = 1, .address = s.data + ROW, .time_ns = 20000);
    trace_event(s.t, barrier, .warp = 1, .time_ns = 20001);
    if (how.resets) trace_event(s.t, reset, .mask = 1, .address = s.flag);
    return s;
}

TEST(the_last_block_may_read_what_fences_published)
{
    assert_quiet(check(last_block((reduction){WT_SCOPE_GPU, .after = WT_SCOPE_GPU, .resets = true})));
    assert_quiet(check(last_block((reduction){WT_SCOPE_GPU, .data = WT_SCOPE_SYSTEM, .resets = true})));
}

TEST(a_missing_or_narrow_fence_is_named)
{
    const wt_scope too_little[] = {WT_SCOPE_NONE, WT_SCOPE_BLOCK};
    for (size_t i = 0; i < WT_COUNT(too_little); i++) {
        const wt_finding *finding =
            the_race(last_block((reduction){too_little[i], .after = WT_SCOPE_GPU}), WT_ERROR);
        assert_int_equal(thread_count(finding), 64);
        assert_contains(detail(finding, "why"), "no fence wide enough");
    }
    assert_contains(detail(the_race(last_block((reduction){.data = WT_SCOPE_SYSTEM}), WT_ERROR), "why"),
                    "volatile");
}

TEST(a_missing_acquire_is_an_error_only_where_a_cache_can_be_stale)
{
    the_race(last_block((reduction){.before = WT_SCOPE_GPU}), WT_WARNING);
    the_race(last_block((reduction){.before = WT_SCOPE_GPU, .reads_early = true}), WT_ERROR);
}

TEST(an_atomic_sees_what_was_published_until_its_next_event)
{
    /* Blocks up to 63 wrote what is read; the last of them draws at 6,300. */
    assert_quiet(check(last_block((reduction){WT_SCOPE_GPU, WT_SCOPE_GPU, .last_ns = 6250})));
    assert_int_equal(thread_count(the_race(
                         last_block((reduction){WT_SCOPE_GPU, WT_SCOPE_GPU, .last_ns = 6249}), WT_ERROR)),
                     2);
}

static scene spin_lock(wt_scope fence, wt_scope scope, uint64_t tick_ns)
{
    scene s = new_scene();
    wt_site take = global_at(s, 10, WT_ATOMIC, .scope = scope, .fence_after = fence);
    wt_site load = global_at(s, 11, WT_LOAD), store = global_at(s, 11, WT_STORE);
    wt_site give = global_at(s, 12, WT_ATOMIC, .scope = scope, .fence_before = fence,
                             .instruction_flags = WT_RESULT_UNUSED);
    launch_scene(s, .grid = {BLOCKS});
    for (uint64_t block = 0; block < BLOCKS; block++) {
        uint64_t now = (1 + block * 17 % BLOCKS * 10) * tick_ns;
        trace_event(s.t, take, .block = block, .mask = 1, .address = s.flag, .time_ns = now, .repeat = 3);
        trace_event(s.t, load, .block = block, .mask = 1, .address = s.data, .time_ns = now + tick_ns);
        trace_event(s.t, store, .block = block, .mask = 1, .address = s.data);
        trace_event(s.t, give, .block = block, .mask = 1, .address = s.flag, .time_ns = now + 2 * tick_ns);
    }
    return s;
}

TEST(a_lock_needs_fences_and_a_wide_scope)
{
    assert_quiet(check(spin_lock(WT_SCOPE_GPU, WT_SCOPE_GPU, 1)));
    assert_int_equal(thread_count(the_race(spin_lock(WT_SCOPE_NONE, WT_SCOPE_GPU, 1), WT_ERROR)), BLOCKS);
    const wt_findings *findings = check(spin_lock(WT_SCOPE_GPU, WT_SCOPE_BLOCK, 1));
    assert_finding_count(findings, 3);
    assert_contains(detail(findings->list.items[0], "why"), "block scope");
}

TEST(without_times_a_lock_is_not_checked)
{
    const wt_findings *findings = check(spin_lock(WT_SCOPE_GPU, WT_SCOPE_GPU, 0));
    assert_quiet(findings);
    assert_true(says_not_checked(findings, "without times"));
}

static scene grid_sync(bool second_sync)
{
    scene s = new_scene();
    wt_site store = global_at(s, 10, WT_STORE), barrier = site_at(s, 11, WT_BARRIER),
            load = global_at(s, 12, WT_LOAD);
    wt_site arrive = global_at(s, 11, WT_ATOMIC, .scope = WT_SCOPE_GPU, .fence_before = WT_SCOPE_GPU);
    wt_site poll = global_at(s, 11, WT_LOAD, .scope = WT_SCOPE_GPU, .fence_after = WT_SCOPE_GPU);
    launch_scene(s, .grid = {12}, .block = {64});
    for (uint64_t block = 0; block < 12; block++) {
        for (uint64_t step = 0, now = 1000; step < 3; step++, now += 1000) {
            trace_event(s.t, step == 1 ? load : store, .block = block, .warp = 1,
                        .address = s.data + (block + step) % 12 * ROW);
            if (step == 1 && !second_sync) continue;
            trace_block_event(s.t, barrier, block);
            trace_event(s.t, arrive, .block = block, .mask = 1, .address = s.flag, .time_ns = now + block);
            trace_event(s.t, poll, .block = block, .mask = 1, .address = s.flag, .time_ns = now + 100);
            trace_event(s.t, barrier, .block = block, .time_ns = now + 200);
            trace_event(s.t, barrier, .block = block, .warp = 1);
        }
    }
    return s;
}

TEST(a_grid_sync_orders_whole_blocks)
{
    assert_quiet(check(grid_sync(true)));
    assert_int_equal(thread_count(the_race(grid_sync(false), WT_ERROR)), 12 * WT_WARP_LANES);
}

TEST(status_words_that_blocks_look_back_at_are_no_race)
{
    scene s = new_scene();
    wt_site publish = global_at(s, 10, WT_STORE, .scope = WT_SCOPE_SYSTEM),
            look = global_at(s, 11, WT_LOAD, .scope = WT_SCOPE_SYSTEM);
    wt_site out = global_at(s, 12, WT_STORE);
    launch_scene(s, .grid = {8});
    for (uint64_t block = 0; block < 8; block++) {
        for (uint64_t back = 1; back <= block; back++)
            trace_event(s.t, look, .block = block, .mask = 1, .address = s.flag + (block - back) * WORD,
                        .time_ns = 100 * block + back);
        trace_event(s.t, publish, .block = block, .mask = 1, .address = s.flag + block * WORD,
                    .time_ns = 100 * block + 50);
        trace_event(s.t, out, .block = block, .address = s.data + block * ROW);
    }
    assert_quiet(check(s));
}

static scene all_blocks_use(site_spec first, site_spec second, uint32_t mask)
{
    scene s = new_scene();
    launch_scene(s, .grid = {BLOCKS});
    const site_spec specs[] = {first, second};
    for (size_t i = 0; i < WT_COUNT(specs) && specs[i].kind; i++) {
        site_spec spec = specs[i];
        spec.function = s.kernel;
        spec.space = WT_GLOBAL;
        spec.line = 10 + (uint32_t)i;
        wt_site site = trace_site_spec(s.t, spec);
        for (uint64_t block = 0; block < BLOCKS; block++)
            trace_event(s.t, site, .block = block, .mask = mask, .address = s.data, .uniform = true,
                        .time_ns = 1 + i);
    }
    return s;
}

TEST(what_many_blocks_may_do_to_one_word)
{
    const site_spec none = {0}, load = {.kind = WT_LOAD}, store = {.kind = WT_STORE};
    const site_spec raise = {.kind = WT_STORE, .instruction_flags = WT_STORES_CONSTANT};
    const site_spec add = {
        .kind = WT_ATOMIC, .scope = WT_SCOPE_GPU, .sass = "RED.E.ADD.STRONG.GPU [R2.64], R5"};
    const site_spec swap = {
        .kind = WT_ATOMIC, .scope = WT_SCOPE_GPU, .sass = "ATOMG.E.CAS.STRONG.GPU PT, R4, [R2], R4, R5"};
    assert_quiet(check(all_blocks_use(add, add, ALL_LANES)));
    assert_quiet(check(all_blocks_use(raise, none, ALL_LANES)));
    assert_quiet(check(all_blocks_use(load, swap, ALL_LANES)));
    the_race(all_blocks_use(load, raise, 1), WT_WARNING);
    the_race(all_blocks_use(store, none, ALL_LANES), WT_WARNING);
    assert_int_equal(thread_count(the_race(all_blocks_use(store, none, 1), WT_ERROR)), BLOCKS);
    assert_int_equal(thread_count(the_race(all_blocks_use(load, store, ALL_LANES), WT_ERROR)),
                     BLOCKS * WT_WARP_LANES);
    assert_int_equal(thread_count(the_race(all_blocks_use(load, add, 1), WT_ERROR)), BLOCKS);
}

static scene indexed_store(bool reads_first, const int *values)
{
    scene s = new_scene();
    wt_site load = global_at(s, 10, WT_LOAD), store = global_at(s, 10, WT_STORE);
    const uint64_t addresses[] = {s.data + ROW, s.data, s.data + 2 * ROW, s.data};
    launch_scene(s, .block = {4});
    if (reads_first) trace_event(s.t, load, .addresses = addresses);
    trace_event(s.t, store, .addresses = addresses, .values = values);
    return s;
}

TEST(lanes_of_one_store_race_if_they_update_or_their_values_differ)
{
    const int same[] = {1, 2, 3, 2}, different[] = {1, 2, 3, 4};
    const wt_finding *finding = the_race(indexed_store(true, NULL), WT_ERROR);
    assert_int_equal(thread_count(finding), 2);
    assert_first_thread(finding, 0, 1);
    assert_int_equal(thread_count(the_race(indexed_store(false, different), WT_ERROR)), 2);
    assert_quiet(check(indexed_store(false, same)));
    const wt_findings *findings = check(indexed_store(false, NULL));
    assert_quiet(findings);
    assert_true(says_not_checked(findings, "--values all"));
}

TEST(without_code_it_says_what_it_could_not_check)
{
    scene s = new_scene();
    s.kernel = trace_function(s.t, "bare(int*, int*)", PARAMETERS(8, 8), .no_code = true);
    wt_site store = global_at(s, 10, WT_STORE);
    launch_scene(s, .grid = {2});
    trace_event(s.t, store, .address = s.data);
    trace_event(s.t, store, .block = 1, .address = s.data);
    const wt_findings *findings = check(s);
    assert_quiet(findings);
    assert_true(says_not_checked(findings, "global-memory races in launch 0"));
}

TEST(a_long_running_block_may_come_back_to_its_own_elements)
{
    scene s = scene_of((trace_spec){0});
    uint64_t big = trace_allocate(s.t, 1 << 20);
    wt_site load = global_at(s, 10, WT_LOAD), store = global_at(s, 11, WT_STORE);
    launch_scene(s, .grid = {2});
    for (uint64_t i = 0; i < 400; i++) {
        trace_event(s.t, load, .block = i % 2, .address = big + i % 200 * 4 * ROW, .stride = 4 * WORD);
        trace_event(s.t, store, .block = i % 2, .address = big + i % 200 * 4 * ROW, .stride = 4 * WORD);
    }
    trace_event(s.t, load, .block = 1, .mask = 1, .address = big);
    assert_int_equal(thread_count(the_race(s, WT_ERROR)), 2);
}

typedef struct {
    unsigned warps;
    bool reads_first, has_syncwarp, writes_one;
} neighbours;

/* Each thread writes its element and reads the next; or each reads its own, which only the first writes. */
static scene read_neighbour(neighbours how)
{
    scene s = new_scene();
    wt_site store = global_at(s, 10, WT_STORE), sync = site_at(s, 11, WT_SYNCWARP),
            load = global_at(s, 12, WT_LOAD);
    launch_scene(s, .block = {how.warps * WT_WARP_LANES});
    for (unsigned warp = 0; warp < how.warps; warp++) {
        uint64_t own = s.data + warp * ROW;
        if (how.reads_first) trace_event(s.t, load, .warp = warp, .address = own + WORD);
        trace_event(s.t, store, .warp = warp, .address = own, .mask = how.writes_one ? 1 : UINT32_MAX);
        if (how.has_syncwarp) trace_event(s.t, sync, .warp = warp, .operand = UINT32_MAX);
        if (!how.reads_first)
            trace_event(s.t, load, .warp = warp, .address = own + (how.writes_one ? 0 : WORD));
    }
    return s;
}

TEST(lanes_of_one_warp_need_a_syncwarp_to_pass_values)
{
    const wt_finding *finding = the_race(read_neighbour((neighbours){.warps = 1}), WT_ERROR);
    assert_int_equal(thread_count(finding), 32);
    assert_int_equal(related_line(finding, WT_ROLE_OTHER), 12);
    assert_contains(detail(finding, "fix"), "__syncwarp()");
    assert_quiet(check(read_neighbour((neighbours){.warps = 1, .has_syncwarp = true})));
    assert_quiet(check(read_neighbour((neighbours){.warps = 1, .writes_one = true})));
}

TEST(lanes_that_read_before_others_write_count_once_their_line_has_a_race)
{
    assert_quiet(check(read_neighbour((neighbours){.warps = 1, .reads_first = true})));
    const wt_finding *finding =
        the_race(read_neighbour((neighbours){.warps = 3, .reads_first = true}), WT_ERROR);
    assert_int_equal(thread_count(finding), 96);
    assert_contains(detail(finding, "fix"), "__syncthreads()");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_barrier_orders_warps_but_not_blocks),
        cmocka_unit_test(the_last_block_may_read_what_fences_published),
        cmocka_unit_test(a_missing_or_narrow_fence_is_named),
        cmocka_unit_test(a_missing_acquire_is_an_error_only_where_a_cache_can_be_stale),
        cmocka_unit_test(an_atomic_sees_what_was_published_until_its_next_event),
        cmocka_unit_test(a_lock_needs_fences_and_a_wide_scope),
        cmocka_unit_test(without_times_a_lock_is_not_checked),
        cmocka_unit_test(a_grid_sync_orders_whole_blocks),
        cmocka_unit_test(status_words_that_blocks_look_back_at_are_no_race),
        cmocka_unit_test(what_many_blocks_may_do_to_one_word),
        cmocka_unit_test(lanes_of_one_store_race_if_they_update_or_their_values_differ),
        cmocka_unit_test(without_code_it_says_what_it_could_not_check),
        cmocka_unit_test(a_long_running_block_may_come_back_to_its_own_elements),
        cmocka_unit_test(lanes_of_one_warp_need_a_syncwarp_to_pass_values),
        cmocka_unit_test(lanes_that_read_before_others_write_count_once_their_line_has_a_race),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

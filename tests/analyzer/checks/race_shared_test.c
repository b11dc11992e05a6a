#include "tests/analyzer/checks/scene.h"

static const wt_findings *check(scene s)
{
    return analyze(s.t, KIND(RACE_SHARED));
}

static const wt_finding *the_race(scene s, wt_severity severity)
{
    const wt_finding *finding = only_finding(check(s), WT_FINDING_RACE_SHARED);
    assert_int_equal(finding->severity, severity);
    return finding;
}

/* Lane 0 of each warp stores a partial sum, and the first lanes of warp 0 read them. */
static scene partial_sums(bool has_barrier, unsigned faulty_block)
{
    scene s = new_scene();
    wt_site store = shared_at(s, 10, WT_STORE), barrier = site_at(s, 11, WT_BARRIER),
            load = shared_at(s, 12, WT_LOAD);
    launch_scene(s, .grid = {9}, .block = {128});
    for (unsigned block = 0; block < 9; block++) {
        for (uint8_t warp = 0; warp < 4; warp++)
            trace_event(s.t, store, .block = block, .warp = warp, .mask = 1, .address = TILE + warp * WORD);
        if (has_barrier || block != faulty_block) trace_block_event(s.t, barrier, block);
        trace_event(s.t, load, .block = block, .mask = 0xf, .address = TILE);
    }
    return s;
}

TEST(a_missing_barrier_counts_both_sides)
{
    const wt_finding *finding = the_race(partial_sums(false, 7), WT_ERROR);
    assert_int_equal(finding->place.line, 10);
    assert_int_equal(related_line(finding, WT_ROLE_OTHER), 12);
    assert_int_equal(thread_count(finding), 6);
    assert_first_thread(finding, 7, 1);
    assert_string_equal(finding->message, "6 of 1,152 threads race on shared memory (write against read)");
    assert_quiet(check(partial_sums(true, 7)));
}

static scene neighbours(uint32_t first_sync, uint32_t second_sync, const char *between)
{
    scene s = new_scene();
    wt_site store = shared_at(s, 10, WT_STORE), sync = site_at(s, 11, WT_SYNCWARP);
    if (between) site_at(s, 11, WT_PREFETCH, .sass = between);
    wt_site load = shared_at(s, 12, WT_LOAD);
    launch_scene(s, .block = {32});
    trace_event(s.t, store, .address = TILE);
    if (first_sync)
        trace_event(s.t, sync, .mask = first_sync, .operand = first_sync | (between ? second_sync : 0));
    if (second_sync)
        trace_event(s.t, sync, .mask = second_sync, .operand = second_sync | (between ? first_sync : 0));
    trace_event(s.t, load, .address = TILE + WORD);
    return s;
}

TEST(lanes_need_a_syncwarp_that_names_them)
{
    const wt_finding *finding = the_race(neighbours(0, 0, NULL), WT_ERROR);
    assert_int_equal(thread_count(finding), 32);
    assert_contains(detail(finding, "fix"), "__syncwarp");
    assert_quiet(check(neighbours(ALL_LANES, 0, NULL)));
    assert_quiet(check(neighbours(lanes(0, 15), lanes(16, 31), "NOP")));

    finding = the_race(neighbours(lanes(0, 15), lanes(16, 31), NULL), WT_ERROR);
    assert_int_equal(thread_count(finding), 2);
    assert_first_thread(finding, 0, 15);
}

TEST(a_shuffle_between_lanes_leaves_a_warning)
{
    assert_contains(detail(the_race(neighbours(0, 0, "SHFL.DOWN PT, R1, R2, 0x1, 0x1f"), WT_WARNING), "why"),
                    "shuffle");
}

TEST(bytes_of_one_word_are_apart_and_ignored_bytes_do_not_count)
{
    scene s = new_scene();
    wt_site store = shared_at(s, 10, WT_STORE, .size_bytes = 1);
    wt_site load = shared_at(s, 11, WT_LOAD, .unused_bytes = 0x2);
    launch_scene(s, .block = {64});
    trace_event(s.t, store, .address = TILE, .stride = WORD);
    trace_event(s.t, store, .warp = 1, .address = TILE + 1, .stride = WORD);
    trace_event(s.t, load, .address = TILE);
    assert_quiet(check(s));
}

TEST(a_barrier_does_not_wait_for_threads_that_have_left)
{
    scene s = new_scene();
    wt_site store = shared_at(s, 10, WT_STORE), leave = site_at(s, 11, WT_EXIT);
    wt_site barrier = site_at(s, 12, WT_BARRIER), load = shared_at(s, 13, WT_LOAD);
    launch_scene(s, .block = {64});
    trace_event(s.t, barrier);
    trace_event(s.t, store, .warp = 1, .address = TILE);
    trace_event(s.t, leave, .warp = 1);
    trace_event(s.t, load, .address = TILE);
    assert_quiet(check(s));
}

static scene counted(uint8_t reader)
{
    scene s = new_scene();
    wt_site store = shared_at(s, 10, WT_STORE), barrier = site_at(s, 11, WT_BARRIER),
            load = shared_at(s, 12, WT_LOAD);
    launch_scene(s, .block = {128});
    trace_event(s.t, store, .address = TILE);
    for (uint8_t warp = 0; warp < 4; warp++)
        trace_event(s.t, barrier, .warp = warp, .operand = counted_barrier(1 + warp / 2, 64));
    trace_event(s.t, load, .warp = reader, .address = TILE);
    return s;
}

TEST(a_named_barrier_orders_only_those_that_meet_there)
{
    assert_quiet(check(counted(1)));
    assert_int_equal(thread_count(the_race(counted(2), WT_ERROR)), 64);
}

static scene hand_back(bool arrives_after_reading)
{
    scene s = new_scene();
    wt_site empty = site_at(s, 10, WT_BARRIER), store = shared_at(s, 11, WT_STORE),
            other = global_at(s, 20, WT_LOAD);
    site_spec arrive = {s.kernel, WT_BARRIER, .sass = "BAR.ARV 0x2, 0x40",
                        .instruction_flags = WT_ONLY_ARRIVES};
    if (!arrives_after_reading) trace_site_spec(s.t, arrive);
    wt_site load = shared_at(s, 21, WT_LOAD);
    if (arrives_after_reading) trace_site_spec(s.t, arrive);
    wt_site next = global_at(s, 22, WT_STORE);
    launch_scene(s, .block = {64});
    trace_event(s.t, empty, .operand = counted_barrier(2, 64));
    trace_event(s.t, other, .warp = 1, .address = s.data);
    trace_event(s.t, load, .warp = 1, .address = TILE);
    trace_event(s.t, store, .address = TILE);
    trace_event(s.t, next, .warp = 1, .address = s.data);
    return s;
}

TEST(the_code_shows_where_a_warp_arrived_without_an_event)
{
    assert_quiet(check(hand_back(true)));
    assert_int_equal(the_race(hand_back(false), WT_ERROR)->place.line, 11);
}

/* The consumer arrives, reads, and seems to arrive again before the producer has got past the first round. */
static scene two_rounds(const char *arrival)
{
    scene s = new_scene();
    site_spec arrive = {s.kernel, WT_BARRIER, .sass = arrival, .instruction_flags = WT_ONLY_ARRIVES};
    wt_site empty = site_at(s, 10, WT_BARRIER), store = shared_at(s, 11, WT_STORE),
            start = global_at(s, 20, WT_LOAD);
    trace_site_spec(s.t, arrive);
    wt_site load = shared_at(s, 21, WT_LOAD);
    trace_site_spec(s.t, arrive);
    wt_site next = global_at(s, 22, WT_STORE);
    launch_scene(s, .block = {64});
    trace_event(s.t, start, .warp = 1, .address = s.data);
    trace_event(s.t, empty, .operand = counted_barrier(2, 64));
    trace_event(s.t, load, .warp = 1, .address = TILE);
    trace_event(s.t, next, .warp = 1, .address = s.data);
    trace_event(s.t, store, .address = TILE);
    trace_event(s.t, empty, .operand = counted_barrier(2, 64));
    trace_event(s.t, shared_at(s, 12, WT_STORE), .address = TILE);
    return s;
}

TEST(a_second_arrival_belongs_to_the_second_round)
{
    assert_int_equal(the_race(two_rounds("BAR.ARV 0x2, 0x40"), WT_ERROR)->place.line, 11);
    assert_quiet(check(two_rounds("@P0 BAR.ARV 0x2, 0x40")));
}

static scene split_barrier(wt_mbarrier_action wait)
{
    scene s = new_scene();
    wt_site store = shared_at(s, 10, WT_STORE), load = shared_at(s, 12, WT_LOAD);
    wt_site mbarrier = site_at(s, 11, WT_MBARRIER, .space = WT_CLUSTER);
    launch_scene(s, .block = {64});
    trace_event(s.t, store, .address = TILE);
    trace_event(s.t, mbarrier, .address = MBARRIER, .operand = mbarrier_action(WT_MBARRIER_ARRIVE));
    trace_event(s.t, mbarrier, .warp = 1, .address = MBARRIER, .operand = mbarrier_action(wait));
    trace_event(s.t, load, .warp = 1, .address = TILE);
    return s;
}

TEST(only_a_successful_wait_on_an_mbarrier_orders)
{
    assert_quiet(check(split_barrier(WT_MBARRIER_WAITED)));
    assert_int_equal(thread_count(the_race(split_barrier(WT_MBARRIER_WAIT_FAILED), WT_ERROR)), 64);
}

/* Two groups of copies, a wait that leaves some pending, a barrier, and a read of the first group. */
static scene pipeline(uint64_t pending, uint8_t reader, bool has_barrier)
{
    scene s = new_scene();
    wt_site copy = shared_at(s, 10, WT_STORE, .flags = WT_ASYNC), commit = site_at(s, 11, WT_ASYNC_COMMIT);
    wt_site wait = site_at(s, 12, WT_ASYNC_WAIT), barrier = site_at(s, 13, WT_BARRIER),
            load = shared_at(s, 14, WT_LOAD);
    launch_scene(s, .block = {64});
    for (unsigned stage = 0; stage < 2; stage++) {
        trace_event(s.t, copy, .address = TILE + stage * ROW);
        trace_event(s.t, commit);
        trace_block_event(s.t, barrier, 0);
    }
    trace_event(s.t, wait, .operand = pending);
    if (has_barrier) trace_block_event(s.t, barrier, 0);
    trace_event(s.t, load, .warp = reader, .address = TILE);
    return s;
}

TEST(a_copy_needs_its_wait_and_then_a_barrier)
{
    assert_quiet(check(pipeline(1, 1, true)));
    assert_quiet(check(pipeline(1, 0, false)));
    assert_int_equal(thread_count(the_race(pipeline(2, 1, true), WT_ERROR)), 64);
    assert_int_equal(thread_count(the_race(pipeline(0, 1, false), WT_ERROR)), 64);
    const wt_finding *own = the_race(pipeline(2, 0, true), WT_ERROR);
    assert_int_equal(thread_count(own), 32);
    assert_contains(detail(own, "why"), "asynchronous");
}

static scene bulk_copy(bool waits)
{
    scene s = new_scene();
    wt_site copy = shared_at(s, 10, WT_STORE, .flags = WT_BULK, .size_bytes = 2 * ROW);
    wt_site barrier = site_at(s, 11, WT_BARRIER), mbarrier = site_at(s, 12, WT_MBARRIER, .space = WT_CLUSTER);
    wt_site load = shared_at(s, 13, WT_LOAD);
    launch_scene(s, .block = {64});
    trace_event(s.t, copy, .mask = 1, .address = TILE, .operand = MBARRIER);
    trace_block_event(s.t, barrier, 0);
    if (waits)
        trace_event(s.t, mbarrier, .warp = 1, .address = MBARRIER,
                    .operand = mbarrier_action(WT_MBARRIER_WAITED));
    trace_event(s.t, load, .warp = 1, .address = TILE + ROW);
    return s;
}

TEST(a_bulk_copy_ends_at_its_mbarrier)
{
    assert_quiet(check(bulk_copy(true)));
    assert_int_equal(thread_count(the_race(bulk_copy(false), WT_ERROR)), 33);
}

static scene exchange(bool syncs, uint64_t time_ns)
{
    scene s = new_scene();
    wt_site store = shared_at(s, 10, WT_STORE), load = site_at(s, 12, WT_LOAD, .space = WT_CLUSTER);
    wt_site arrive = site_at(s, 11, WT_CLUSTER_ARRIVE), release = site_at(s, 11, WT_CLUSTER_RELEASE);
    launch_scene(s, .grid = {2, 2}, .cluster = {1, 2, 1});
    for (uint64_t block = 0; block < 4; block++) {
        trace_event(s.t, store, .block = block, .address = TILE);
        if (syncs || block % 2 == 0) {
            trace_event(s.t, arrive, .block = block, .time_ns = time_ns);
            trace_event(s.t, release, .block = block, .time_ns = time_ns);
        }
        trace_event(s.t, load, .block = block,
                    .address = (uint64_t)(block < 2) << WT_CLUSTER_RANK_SHIFT | TILE);
    }
    return s;
}

TEST(blocks_of_a_cluster_need_its_barrier)
{
    assert_quiet(check(exchange(true, 100)));
    const wt_finding *finding = the_race(exchange(false, 100), WT_ERROR);
    assert_int_equal(thread_count(finding), 64);
    assert_first_thread(finding, 1, 0);
    assert_true(says_not_checked(check(exchange(false, 0)), "without times"));
}

static scene shared_lock(wt_scope fence)
{
    scene s = new_scene();
    wt_site take = shared_at(s, 10, WT_ATOMIC, .fence_after = WT_SCOPE_BLOCK),
            store = shared_at(s, 11, WT_STORE);
    wt_site give = shared_at(s, 12, WT_ATOMIC, .fence_before = fence, .fence_after = WT_SCOPE_BLOCK);
    launch_scene(s, .block = {64});
    trace_event(s.t, take, .mask = 1, .address = TILE);
    trace_event(s.t, store, .mask = 1, .address = TILE + WORD);
    trace_event(s.t, take, .warp = 1, .mask = 1, .address = TILE); /* recorded early, and run late */
    trace_event(s.t, give, .mask = 1, .address = TILE);
    trace_event(s.t, store, .warp = 1, .mask = 1, .address = TILE + WORD);
    return s;
}

TEST(atomics_order_only_with_a_fence)
{
    assert_quiet(check(shared_lock(WT_SCOPE_BLOCK)));
    assert_int_equal(thread_count(the_race(shared_lock(WT_SCOPE_NONE), WT_ERROR)), 2);
}

TEST(a_fenced_flag_is_listed_as_not_checked)
{
    scene s = new_scene();
    wt_site store = shared_at(s, 10, WT_STORE), load = shared_at(s, 20, WT_LOAD);
    site_at(s, 11, WT_PREFETCH, .sass = "MEMBAR.SC.CTA");
    wt_site raise = shared_at(s, 12, WT_STORE, .fence_before = WT_SCOPE_BLOCK);
    launch_scene(s, .block = {64});
    trace_event(s.t, load, .warp = 1, .address = TILE + ROW, .uniform = true);
    trace_event(s.t, load, .warp = 1, .address = TILE);
    trace_event(s.t, store, .address = TILE);
    trace_event(s.t, raise, .mask = 1, .address = TILE + ROW);
    const wt_findings *findings = check(s);
    assert_quiet(findings);
    assert_true(says_not_checked(findings, "fenced shared stores"));
}

static scene read_then_atomic(const char *sass)
{
    scene s = new_scene();
    wt_site load = shared_at(s, 10, WT_LOAD), atomic = shared_at(s, 11, WT_ATOMIC, .sass = sass);
    launch_scene(s, .block = {64});
    for (uint8_t warp = 0; warp < 2; warp++) {
        trace_event(s.t, load, .warp = warp, .address = TILE);
        trace_event(s.t, atomic, .warp = warp, .address = TILE);
    }
    return s;
}

TEST(a_compare_and_swap_loop_may_start_with_a_plain_read)
{
    assert_quiet(check(read_then_atomic("ATOMS.CAST.SPIN R3, [R0], R2, R3")));
    assert_int_equal(thread_count(the_race(read_then_atomic("ATOMS.ADD R3, [R0], R2"), WT_ERROR)), 64);
}

static scene two_warps_store(event_spec first, const int *second_values, uint32_t flags)
{
    scene s = new_scene();
    first.site = shared_at(s, 10, WT_STORE, .instruction_flags = flags);
    first.address = TILE;
    launch_scene(s, .block = {64});
    trace_event_spec(s.t, first);
    first.warp = 1;
    first.values = second_values;
    trace_event_spec(s.t, first);
    return s;
}

TEST(stores_of_one_value_are_harmless)
{
    const int zeros[WT_WARP_LANES] = {0}, one_differs[WT_WARP_LANES] = {[5] = 1};
    assert_quiet(check(two_warps_store((event_spec){0}, NULL, WT_STORES_CONSTANT)));
    assert_quiet(check(two_warps_store((event_spec){.values = zeros}, zeros, 0)));
    assert_int_equal(
        thread_count(the_race(two_warps_store((event_spec){.values = zeros}, one_differs, 0), WT_ERROR)), 2);
    assert_int_equal(thread_count(the_race(two_warps_store((event_spec){0}, NULL, 0), WT_ERROR)), 64);

    const wt_findings *findings = check(two_warps_store((event_spec){.uniform = true}, NULL, 0));
    assert_quiet(findings);
    assert_true(says_not_checked(findings, "--values all"));
    the_race(two_warps_store((event_spec){.uniform = true, .values = zeros}, one_differs, 0), WT_ERROR);
}

static scene each_warp_fills_a_table(uint64_t source_step)
{
    scene s = new_scene();
    wt_site load = global_at(s, 10, WT_LOAD), store = shared_at(s, 10, WT_STORE);
    launch_scene(s, .block = {64});
    for (uint8_t warp = 0; warp < 2; warp++) {
        trace_event(s.t, load, .warp = warp, .address = s.data + warp * source_step);
        trace_event(s.t, store, .warp = warp, .address = TILE);
    }
    return s;
}

TEST(warps_may_copy_the_same_source_to_the_same_place)
{
    assert_quiet(check(each_warp_fills_a_table(0)));
    assert_int_equal(thread_count(the_race(each_warp_fills_a_table(ROW), WT_ERROR)), 64);
}

enum { MODEL_WARPS = 3, MODEL_THREADS = MODEL_WARPS * WT_WARP_LANES, MODEL_EVENTS = 14, MODEL_WORDS = 512 };

/* Plain vector clocks, thread by thread, and every access kept. */
typedef struct {
    unsigned clocks[MODEL_THREADS][MODEL_THREADS];
    struct {
        unsigned thread, time, word;
        bool writes;
    } accesses[MODEL_EVENTS * WT_WARP_LANES];
    size_t count;
    uint32_t racing[MODEL_WARPS];
} model;

static void model_meet(model *m, const uint32_t masks[MODEL_WARPS], unsigned time)
{
    unsigned all[MODEL_THREADS] = {0};
    for (int spreads = 0; spreads < 2; spreads++) {
        for (unsigned thread = 0; thread < MODEL_THREADS; thread++) {
            if (!(masks[thread / WT_WARP_LANES] >> thread % WT_WARP_LANES & 1)) continue;
            m->clocks[thread][thread] = time;
            for (unsigned other = 0; other < MODEL_THREADS; other++)
                m->clocks[thread][other] = all[other] = WT_MAX(all[other], m->clocks[thread][other]);
        }
    }
}

static void model_access(model *m, unsigned thread, unsigned word, bool writes, unsigned time)
{
    for (size_t i = 0; i < m->count; i++) {
        unsigned other = m->accesses[i].thread;
        if (m->accesses[i].word != word || other == thread || !(writes || m->accesses[i].writes) ||
            m->accesses[i].time < m->clocks[thread][other])
            continue;
        m->racing[thread / WT_WARP_LANES] |= 1U << thread % WT_WARP_LANES;
        m->racing[other / WT_WARP_LANES] |= 1U << other % WT_WARP_LANES;
    }
    m->accesses[m->count].thread = thread;
    m->accesses[m->count].time = time;
    m->accesses[m->count].word = word;
    m->accesses[m->count++].writes = writes;
}

static void random_event(scene s, model *m, uint64_t *seed, unsigned time)
{
    uint8_t warp = next_random(seed) % MODEL_WARPS;
    uint32_t mask = next_random(seed) % 2 ? ALL_LANES : (uint32_t)next_random(seed) | 1,
             masks[MODEL_WARPS] = {0};
    unsigned choice = next_random(seed) % 8, first = next_random(seed) % (MODEL_WORDS / 4);
    if (choice < 4) {
        bool writes = choice < 2;
        trace_event(s.t, shared_at(s, 10, writes ? WT_STORE : WT_LOAD), .warp = warp, .mask = mask,
                    .address = TILE + first * WORD);
        for (unsigned lane = 0; lane < WT_WARP_LANES; lane++)
            if (mask >> lane & 1) model_access(m, warp * WT_WARP_LANES + lane, first + lane, writes, time);
        return;
    }
    masks[warp] = choice < 6 ? mask : ALL_LANES;
    if (choice < 6)
        trace_event(s.t, site_at(s, 11, WT_SYNCWARP), .warp = warp, .mask = mask, .operand = mask);
    if (choice >= 6) masks[(warp + 1) % MODEL_WARPS] = ALL_LANES;
    if (choice == 7) masks[(warp + 2) % MODEL_WARPS] = ALL_LANES;
    wt_site barrier = site_at(s, 12, WT_BARRIER);
    for (uint8_t each = 0; choice >= 6 && each < MODEL_WARPS; each++)
        if (masks[each])
            trace_event(s.t, barrier, .warp = each, .operand = choice == 6 ? counted_barrier(1, 64) : 0);
    model_meet(m, masks, time);
}

TEST(random_programs_agree_with_plain_vector_clocks)
{
    static model m;
    unsigned racy = 0, rounds = 300;
    for (uint64_t round = 0, seed = 1; round < rounds; round++) {
        scene s = new_scene();
        m = (model){0};
        launch_scene(s, .block = {MODEL_THREADS});
        for (unsigned time = 1; time <= MODEL_EVENTS; time++)
            random_event(s, &m, &seed, time);
        const wt_findings *findings = check(s);
        bool has_race = m.racing[0] | m.racing[1] | m.racing[2];
        assert_finding_count(findings, has_race);
        racy += has_race;
        for (unsigned warp = 0; has_race && warp < MODEL_WARPS; warp++)
            assert_int_equal(wt_threads_mask(wt_finding_threads(findings->list.items[0], 0), 0, warp),
                             m.racing[warp]);
    }
    assert_in_range(racy, rounds / 10, rounds - rounds / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_barrier_counts_both_sides),
        cmocka_unit_test(lanes_need_a_syncwarp_that_names_them),
        cmocka_unit_test(a_shuffle_between_lanes_leaves_a_warning),
        cmocka_unit_test(bytes_of_one_word_are_apart_and_ignored_bytes_do_not_count),
        cmocka_unit_test(a_barrier_does_not_wait_for_threads_that_have_left),
        cmocka_unit_test(a_named_barrier_orders_only_those_that_meet_there),
        cmocka_unit_test(the_code_shows_where_a_warp_arrived_without_an_event),
        cmocka_unit_test(a_second_arrival_belongs_to_the_second_round),
        cmocka_unit_test(only_a_successful_wait_on_an_mbarrier_orders),
        cmocka_unit_test(a_copy_needs_its_wait_and_then_a_barrier),
        cmocka_unit_test(a_bulk_copy_ends_at_its_mbarrier),
        cmocka_unit_test(blocks_of_a_cluster_need_its_barrier),
        cmocka_unit_test(atomics_order_only_with_a_fence),
        cmocka_unit_test(a_fenced_flag_is_listed_as_not_checked),
        cmocka_unit_test(a_compare_and_swap_loop_may_start_with_a_plain_read),
        cmocka_unit_test(stores_of_one_value_are_harmless),
        cmocka_unit_test(warps_may_copy_the_same_source_to_the_same_place),
        cmocka_unit_test(random_programs_agree_with_plain_vector_clocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

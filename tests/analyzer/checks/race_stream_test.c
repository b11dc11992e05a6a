#include "tests/analyzer/checks/scene.h"

enum { THREADS = 128, BYTES = THREADS * WORD, EVENT = 1, GRAPH = 1 };

typedef struct {
    scene s;
    wt_site store, load;
    uint64_t side, other; /* non-blocking streams */
} streams;

static streams new_streams(void)
{
    streams it = {.s = new_scene()};
    it.store = global_at(it.s, 10, WT_STORE);
    it.load = global_at(it.s, 20, WT_LOAD);
    it.side = trace_stream(it.s.t, WT_STREAM_NON_BLOCKING);
    it.other = trace_stream(it.s.t, WT_STREAM_NON_BLOCKING);
    return it;
}

static void run(streams it, wt_site site, uint64_t stream, uint64_t offset)
{
    launch_scene(it.s, .grid = {THREADS / WT_WARP_LANES}, .stream = stream);
    trace_grid_access(it.s.t, site, it.s.data + offset, THREADS);
}

static const wt_findings *check(streams it)
{
    return analyze(it.s.t, KIND(RACE_STREAM) | KIND(USE_AFTER_FREE));
}

TEST(the_later_launchs_threads_are_counted)
{
    streams it = new_streams();
    run(it, it.store, it.side, 0);
    run(it, it.load, TRACE_STREAM, BYTES - 5 * WORD);
    const wt_finding *finding = only_finding(check(it), WT_FINDING_RACE_STREAM);
    assert_int_equal(finding->place.line, 20);
    assert_int_equal(related_line(finding, WT_ROLE_OTHER), 10);
    assert_int_equal(finding->occurrences.items[0].launch, 1);
    assert_string_equal(finding->message,
                        "launch 0 (kernel) may still be using the memory when 5 of 128 threads read `arg0`");
    assert_contains(detail(finding, "why"), "on the default stream");
}

TEST(streams_with_their_own_parts_of_a_buffer_are_checked_however_long)
{
    streams it = new_streams();
    for (int i = 0; i < 200; i++)
        run(it, it.store, i % 2 ? it.side : it.other, i % 2 * BYTES);
    const wt_findings *findings = check(it);
    assert_int_equal(findings->list.count, 0);
    assert_int_equal(findings->not_checked.count, 0);
}

/* A producer on `side`, these host events, and a consumer on `other`. */
static size_t races_with(const wt_host_event *events, size_t count)
{
    streams it = new_streams();
    trace_host(it.s.t, WT_HOST_EVENT_RECORD, .stream = it.side, .event.id = EVENT + 1);
    run(it, it.store, it.side, 0);
    trace_host(it.s.t, WT_HOST_EVENT_RECORD, .stream = it.side, .event.id = EVENT);
    for (size_t i = 0; i < count; i++) {
        wt_host_event event = events[i];
        event.stream = event.stream == 1 ? it.side : event.stream ? it.other : 0;
        if (event.kind == WT_HOST_FREE) event.memory.address = it.s.flag;
        if (event.kind == WT_HOST_COPY) event.copy.from = it.s.flag;
        trace_host_event(it.s.t, event);
    }
    run(it, it.load, it.other, 0);
    return check(it)->list.count;
}

#define RACES_WITH(...) races_with(&(wt_host_event){.kind = __VA_ARGS__}, 1)

TEST(every_kind_of_wait_orders)
{
    assert_int_equal(RACES_WITH(WT_HOST_STREAM_WAIT, .stream = 2, .event.id = EVENT), 0);
    assert_int_equal(RACES_WITH(WT_HOST_EVENT_SYNCED, .event.id = EVENT), 0);
    assert_int_equal(RACES_WITH(WT_HOST_STREAM_SYNCED, .stream = 1), 0);
    assert_int_equal(RACES_WITH(WT_HOST_CONTEXT_SYNCED), 0);
    assert_int_equal(RACES_WITH(WT_HOST_FREE), 0);
    assert_int_equal(RACES_WITH(WT_HOST_CALLBACK, .stream = 1), 0);
    assert_int_equal(RACES_WITH(WT_HOST_STREAM_VALUE, .stream = 2, .flags = WT_HOST_WAITS), 0);
    assert_int_equal(RACES_WITH(WT_HOST_COPY, .stream = 1, .copy = {.to = 0x1000, .row_bytes = 4}), 0);
    assert_int_equal(
        RACES_WITH(WT_HOST_COPY, .stream = 1, .flags = WT_HOST_ASYNC, .copy = {.to = 0x1000, .row_bytes = 4}),
        0);
}

TEST(the_wrong_wait_does_not)
{
    assert_int_equal(races_with(NULL, 0), 1);
    assert_int_equal(RACES_WITH(WT_HOST_STREAM_WAIT, .stream = 2, .event.id = EVENT + 1), 1);
    assert_int_equal(RACES_WITH(WT_HOST_STREAM_WAIT, .stream = 1, .event.id = EVENT), 1);
    assert_int_equal(RACES_WITH(WT_HOST_STREAM_SYNCED, .stream = 2), 1);
    assert_int_equal(RACES_WITH(WT_HOST_COPY, .stream = 2, .copy = {.to = 0x1000, .row_bytes = 4}), 1);
}

static size_t races_between(uint64_t first_flags, uint64_t second_flags, bool legacy_work_between)
{
    streams it = new_streams();
    run(it, it.store, first_flags & WT_STREAM_LEGACY ? TRACE_STREAM : trace_stream(it.s.t, first_flags), 0);
    if (legacy_work_between) trace_memset(it.s.t, it.s.flag, 0, WORD);
    run(it, it.load, second_flags & WT_STREAM_LEGACY ? TRACE_STREAM : trace_stream(it.s.t, second_flags), 0);
    return check(it)->list.count;
}

TEST(the_legacy_stream_orders_blocking_streams_and_per_thread_ones_do_not)
{
    assert_int_equal(races_between(0, WT_STREAM_LEGACY, false), 0);
    assert_int_equal(races_between(WT_STREAM_LEGACY, WT_STREAM_PER_THREAD, false), 0);
    assert_int_equal(races_between(0, 0, true), 0);
    assert_int_equal(races_between(0, 0, false), 1);
    assert_int_equal(races_between(0, WT_STREAM_PER_THREAD, false), 1);
    assert_int_equal(races_between(WT_STREAM_LEGACY, WT_STREAM_NON_BLOCKING, false), 1);
}

TEST(interleaved_halves_readers_and_atomics_do_not_conflict)
{
    streams it = new_streams();
    wt_site add = global_at(it.s, 30, WT_ATOMIC, .scope = WT_SCOPE_GPU);
    for (uint64_t half = 0; half < 2; half++) {
        launch_scene(it.s, .stream = half ? it.side : it.other);
        trace_event(it.s.t, it.store, .address = it.s.data + half * WORD, .stride = 2 * WORD);
        trace_event(it.s.t, it.load, .address = it.s.data + BYTES);
        trace_event(it.s.t, add, .address = it.s.flag);
    }
    assert_quiet(check(it));
}

TEST(a_memset_returns_before_it_is_done_and_an_upload_does_not)
{
    for (int uploads = 0; uploads < 2; uploads++) {
        streams it = new_streams();
        if (uploads)
            trace_upload(it.s.t, it.s.data, BYTES);
        else
            trace_memset(it.s.t, it.s.data, 0, BYTES);
        run(it, it.load, it.side, 0);
        assert_finding_count(check(it), !uploads);
    }
}

TEST(a_copy_that_overtakes_a_launch_names_the_launchs_threads)
{
    streams it = new_streams();
    run(it, it.store, it.side, 0);
    trace_host(
        it.s.t, WT_HOST_COPY, .stream = TRACE_STREAM, .stack = trace_stack_at(it.s.t, "/src/main.cu", 50),
        .copy = {.to = 0x1000, .from = it.s.data, .row_bytes = 2 * WORD, .rows = 3, .from_pitch_bytes = ROW});
    const wt_finding *finding = only_finding(check(it), WT_FINDING_RACE_STREAM);
    assert_int_equal(thread_count(finding), 6);
    assert_int_equal(related_line(finding, WT_ROLE_OTHER), 50);
}

TEST(two_calls_can_race_without_a_launch)
{
    for (uint64_t value = 0; value < 2; value++) {
        streams it = new_streams();
        trace_host(it.s.t, WT_HOST_MEMSET, .stream = it.side, .flags = WT_HOST_ASYNC,
                   .memset = {it.s.data, .row_bytes = BYTES});
        trace_host(it.s.t, WT_HOST_MEMSET, .stream = it.other, .flags = WT_HOST_ASYNC,
                   .memset = {it.s.data, BYTES, .value = value});
        assert_finding_count(check(it), value);
    }
}

static streams graph(bool is_joined)
{
    streams it = new_streams();
    trace_host(it.s.t, WT_HOST_GRAPH_EDGE, .edge = {GRAPH, 1, 2});
    if (is_joined) trace_host(it.s.t, WT_HOST_GRAPH_EDGE, .edge = {GRAPH, 2, 3});
    for (uint64_t replay = 1; replay <= 2; replay++) {
        uint64_t stream = replay == 1 ? it.side : it.other;
        trace_host(it.s.t, WT_HOST_GRAPH_LAUNCH, .stream = stream, .replay = replay, .graph.id = GRAPH);
        launch_scene(it.s, .stream = stream, .replay = replay, .node = 1);
        trace_event(it.s.t, it.store, .address = it.s.data);
        launch_scene(it.s, .stream = stream, .replay = replay, .node = 3);
        trace_event(it.s.t, it.load, .address = it.s.data);
    }
    run(it, it.store, it.other, 0);
    return it;
}

TEST(graph_nodes_are_ordered_by_edges_through_empty_nodes_and_not_by_their_stream)
{
    assert_quiet(check(graph(true)));
    const wt_finding *finding = only_finding(check(graph(false)), WT_FINDING_RACE_STREAM);
    assert_int_equal(finding->occurrences.count, 2);
    assert_contains(detail(finding, "fix"), "edge");
}

TEST(nodes_without_numbers_are_taken_to_be_in_order)
{
    streams it = new_streams();
    trace_host(it.s.t, WT_HOST_GRAPH_LAUNCH, .stream = it.side, .replay = 1, .graph.id = GRAPH);
    for (uint64_t node = 0; node < 2; node++) {
        launch_scene(it.s, .stream = it.side, .replay = 1, .node = node);
        trace_event(it.s.t, node ? it.load : it.store, .address = it.s.data);
    }
    assert_quiet(check(it));
}

TEST(kernels_that_signal_each_other_are_listed_as_not_checked)
{
    streams it = new_streams();
    wt_site raise = global_at(it.s, 11, WT_STORE, .scope = WT_SCOPE_GPU, .fence_before = WT_SCOPE_GPU);
    wt_site poll = global_at(it.s, 19, WT_LOAD, .scope = WT_SCOPE_GPU, .fence_after = WT_SCOPE_GPU);
    run(it, it.store, it.side, 0);
    trace_event(it.s.t, raise, .mask = 1, .address = it.s.flag);
    run(it, it.load, it.other, 0);
    trace_event(it.s.t, poll, .mask = 1, .address = it.s.flag);
    const wt_findings *findings = check(it);
    assert_quiet(findings);
    assert_true(says_not_checked(findings, "flags in memory"));
}

static streams pool_reuse(bool frees_on_its_stream)
{
    streams it = new_streams();
    it.s.data = trace_allocate(it.s.t, BYTES, .kind = WT_MEMORY_POOL, .stream = it.side);
    run(it, it.load, it.side, 0);
    trace_host(it.s.t, WT_HOST_FREE, .stream = frees_on_its_stream ? it.side : it.other,
               .memory.address = it.s.data, .stack = trace_stack_at(it.s.t, "/src/main.cu", 60));
    trace_allocate(it.s.t, BYTES, .address = it.s.data, .kind = WT_MEMORY_POOL, .stream = it.other);
    run(it, it.store, it.other, 0);
    return it;
}

TEST(a_stream_ordered_free_must_follow_every_user)
{
    assert_quiet(check(pool_reuse(true)));
    const wt_finding *finding = only_finding(check(pool_reuse(false)), WT_FINDING_USE_AFTER_FREE);
    assert_int_equal(thread_count(finding), THREADS);
    assert_int_equal(related_line(finding, WT_ROLE_FREED), 60);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_later_launchs_threads_are_counted),
        cmocka_unit_test(streams_with_their_own_parts_of_a_buffer_are_checked_however_long),
        cmocka_unit_test(every_kind_of_wait_orders),
        cmocka_unit_test(the_wrong_wait_does_not),
        cmocka_unit_test(the_legacy_stream_orders_blocking_streams_and_per_thread_ones_do_not),
        cmocka_unit_test(interleaved_halves_readers_and_atomics_do_not_conflict),
        cmocka_unit_test(a_memset_returns_before_it_is_done_and_an_upload_does_not),
        cmocka_unit_test(a_copy_that_overtakes_a_launch_names_the_launchs_threads),
        cmocka_unit_test(two_calls_can_race_without_a_launch),
        cmocka_unit_test(graph_nodes_are_ordered_by_edges_through_empty_nodes_and_not_by_their_stream),
        cmocka_unit_test(nodes_without_numbers_are_taken_to_be_in_order),
        cmocka_unit_test(kernels_that_signal_each_other_are_listed_as_not_checked),
        cmocka_unit_test(a_stream_ordered_free_must_follow_every_user),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Events that no GPU would make must not crash the checks about synchronisation, nor make their findings
 * depend on the number of threads. */
#include "tests/analyzer/checks/scene.h"

enum { SITES = 24, BLOCKS = 4, WARPS = 3, EVENTS = 150, ROUNDS = 120 };

static uint64_t seed = 1;

static uint64_t below(uint64_t limit)
{
    return next_random(&seed) % limit;
}

static uint64_t mostly_below(uint64_t limit)
{
    return below(16) ? below(limit) : next_random(&seed);
}

static wt_site random_site(scene s)
{
    static const uint16_t flags[] = {0, 0, 0, 0, WT_ASYNC, WT_BULK, WT_MATRIX, WT_UNALIGNED};
    static const char *const texts[] = {
        "BAR.ARV 0x1, 0x40", "BAR.ARV R2", "BAR", "MEMBAR.SC.GPU", "BRA 0x", "STS [R0], RZ", ""};
    site_spec spec = {s.kernel, below(2) ? WT_LOAD + below(3) : below(WT_KIND_COUNT),
                      .line = (uint32_t)below(6)};
    spec.space = below(4) ? WT_GLOBAL + below(2) : below(WT_SPACE_COUNT);
    spec.size_bytes = 1U << below(5);
    spec.flags = flags[below(WT_COUNT(flags))];
    spec.sass = texts[below(WT_COUNT(texts))];
    spec.instruction_flags = below(4) ? 0 : (uint32_t)below(WT_RESULT_UNUSED << 1);
    spec.scope = below(2) ? WT_SCOPE_NONE : below(WT_SCOPE_SYSTEM + 1);
    spec.fence_before = below(4) ? WT_SCOPE_NONE : below(WT_SCOPE_SYSTEM + 1);
    spec.fence_after = below(4) ? WT_SCOPE_NONE : below(WT_SCOPE_SYSTEM + 1);
    return trace_site_spec(s.t, spec);
}

static void random_event(scene s, wt_site site)
{
    uint64_t addresses[WT_WARP_LANES], base = site.space == WT_GLOBAL ? s.data : TILE;
    for (unsigned lane = 0; lane < WT_WARP_LANES; lane++)
        addresses[lane] = base + mostly_below(ROW);
    event_spec spec = {site, .addresses = below(3) ? NULL : addresses};
    spec.block = below(BLOCKS);
    spec.warp = (uint8_t)below(WARPS);
    spec.mask = below(2) ? 0 : (uint32_t)next_random(&seed);
    spec.address = spec.addresses ? 0 : addresses[0];
    spec.uniform = !below(4);
    spec.values = below(4) ? NULL : (uint8_t[WT_WARP_LANES * WT_MAX_VALUE_BYTES]){1};
    spec.operand = below(2) ? 0 : mostly_below(3);
    spec.operand |= below(2) ? 0 : (below(2) ? below(11) : 64) << 32;
    spec.time_ns = 1 + mostly_below(1000);
    spec.repeat = (uint32_t)mostly_below(3);
    trace_event_spec(s.t, spec);
}

static void random_call(scene s)
{
    static const wt_host_kind kinds[] = {WT_HOST_COPY,         WT_HOST_MEMSET,     WT_HOST_EVENT_RECORD,
                                         WT_HOST_STREAM_WAIT,  WT_HOST_GRAPH_EDGE, WT_HOST_GRAPH_LAUNCH,
                                         WT_HOST_STREAM_SYNCED};
    wt_host_event event = {kinds[below(WT_COUNT(kinds))], .flags = WT_HOST_ASYNC};
    event.stream = 1 + below(3);
    event.replay = below(2);
    event.node = below(3);
    for (unsigned i = 0; i < WT_HOST_FIELDS; i++)
        event.fields[i] = mostly_below(4);
    if (event.kind == WT_HOST_COPY || event.kind == WT_HOST_MEMSET) event.fields[0] = s.data;
    trace_host_event(s.t, event);
}

TEST(random_events_are_survived_and_reach_every_check)
{
    const wt_kinds kinds =
        KIND(RACE_SHARED) | KIND(RACE_GLOBAL) | KIND(RACE_STREAM) | KIND(BARRIER_DIVERGENCE) | KIND(HANG);
    wt_kinds found = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        scene s = new_scene();
        wt_site sites[SITES];
        for (unsigned i = 0; i < SITES; i++)
            sites[i] = random_site(s);
        trace_stream(s.t, WT_STREAM_NON_BLOCKING);
        trace_stream(s.t, 0);
        for (uint64_t launch = 0; launch < 2; launch++) {
            for (unsigned i = 0; i < 4; i++)
                random_call(s);
            bool has_clusters = below(2), unfinished = below(2);
            launch_scene(s, .grid = {BLOCKS}, .block = {WARPS * WT_WARP_LANES}, .stream = 2 + launch,
                         .unfinished = unfinished, .cluster = {2 * has_clusters, has_clusters, has_clusters});
            for (unsigned i = 0; i < EVENTS; i++)
                random_event(s, sites[below(SITES)]);
        }
        const wt_findings *findings = analyze(s.t, kinds);
        for (size_t i = 0; i < findings->list.count; i++) {
            assert_non_null(findings->list.items[i]->message);
            found |= WT_KIND_BIT(findings->list.items[i]->kind);
        }
    }
    assert_int_equal(found, kinds);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_events_are_survived_and_reach_every_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

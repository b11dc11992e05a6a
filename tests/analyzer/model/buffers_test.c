#include "analyzer/model/buffers.h"

#include "tests/analyzer/model/opened.h"

#define BASE UINT64_C(0x7e0000000000)

enum { ARENA_BYTES = 400, CALLS = 600 };

/* Allocates and frees at random in a small arena, so that addresses are reused with other sizes. */
static void churn(trace_builder *t, uint64_t *seed)
{
    uint64_t owners[ARENA_BYTES] = {0};
    for (int call = 0; call < CALLS; call++) {
        uint64_t start = next_random(seed) % ARENA_BYTES, owner = owners[start], size = 0;
        for (uint64_t most = 1 + next_random(seed) % 60;
             !owner && size < most && start + size < ARENA_BYTES && !owners[start + size];)
            owners[start + size++] = BASE + start;
        if (size) trace_allocate(t, size, .address = BASE + start);
        if (owner) trace_free(t, owner);
        for (size_t i = 0; owner && i < ARENA_BYTES; i++)
            if (owners[i] == owner) owners[i] = 0;
    }
}

TEST(lookups_agree_with_a_search_of_all_buffers)
{
    trace_builder *t = trace_begin();
    uint64_t seed = 2;
    churn(t, &seed);
    wt_trace *trace = open_built(t);
    size_t count;
    const wt_buffer *all = wt_buffers_all(trace, &count);
    for (int round = 0; round < 4000; round++) {
        uint64_t address = BASE - 20 + next_random(&seed) % (ARENA_BYTES + 40), least = UINT64_MAX;
        size_t position = next_random(&seed) % CALLS;
        const wt_buffer *newest = NULL;
        for (size_t i = 0; i < count && all[i].born <= position; i++) {
            uint64_t distance = wt_span_distance(wt_buffer_span(&all[i]), address);
            if (distance == 0) newest = &all[i];
            if (wt_buffer_is_live(&all[i], position)) least = WT_MIN(least, distance);
        }
        assert_ptr_equal(wt_buffer_at(trace, address, position), newest);
        const wt_buffer *near = wt_buffer_near(trace, address, position);
        assert_int_equal(near ? wt_span_distance(wt_buffer_span(near), address) : UINT64_MAX, least);
    }
    wt_trace_close(trace);
}

TEST(a_context_takes_its_buffers_with_it_but_not_the_pools)
{
    trace_builder *t = trace_begin();
    uint64_t plain = trace_allocate(t, 64), pooled = trace_allocate(t, 64, .kind = WT_MEMORY_POOL);
    trace_host(t, WT_HOST_CONTEXT_DESTROY, .context = TRACE_CONTEXT);
    wt_trace *trace = open_built(t);
    size_t end = trace->contents->host_event_count;
    assert_null(wt_live_buffer_at(trace, plain, end));
    assert_int_equal(wt_buffer_at(trace, plain, end)->release->kind, WT_HOST_CONTEXT_DESTROY);
    assert_non_null(wt_live_buffer_at(trace, pooled, end));
    wt_trace_close(trace);
}

TEST(system_memory_is_live_throughout_and_outlasts_a_registration)
{
    trace_builder *t = trace_begin();
    trace_free(t, trace_allocate(t, 64, .address = BASE + 64, .kind = WT_MEMORY_PINNED));
    trace_allocate(t, 4096, .address = BASE, .kind = WT_MEMORY_SYSTEM);
    wt_trace *trace = open_built(t);
    assert_non_null(wt_live_buffer_at(trace, BASE, 0));
    assert_int_equal(wt_buffer_at(trace, BASE + 64, trace->contents->host_event_count)->kind,
                     WT_MEMORY_SYSTEM);
    wt_trace_close(trace);
}

TEST(one_unmapping_ends_all_the_mappings_that_it_covers)
{
    trace_builder *t = trace_begin();
    for (uint64_t i = 0; i < 3; i++)
        trace_allocate(t, 256, .address = BASE + 256 * i, .kind = WT_MEMORY_VIRTUAL);
    trace_host(t, WT_HOST_FREE, .memory = {BASE, .size_bytes = 512});
    wt_trace *trace = open_built(t);
    size_t end = trace->contents->host_event_count;
    assert_null(wt_live_buffer_at(trace, BASE + 256, end));
    assert_int_equal(wt_buffer_extent(trace, wt_buffer_at(trace, BASE + 512, end), end).start, BASE + 512);
    wt_trace_close(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lookups_agree_with_a_search_of_all_buffers),
        cmocka_unit_test(a_context_takes_its_buffers_with_it_but_not_the_pools),
        cmocka_unit_test(system_memory_is_live_throughout_and_outlasts_a_registration),
        cmocka_unit_test(one_unmapping_ends_all_the_mappings_that_it_covers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

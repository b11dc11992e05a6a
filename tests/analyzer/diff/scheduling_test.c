/* What the scheduler decides is no difference. */
#include "tests/analyzer/diff/runs.h"

static wt_site atomic_site(made_run *run, uint32_t flags)
{
    return trace_site(run->t, run->kernel, .kind = WT_ATOMIC, .space = WT_GLOBAL, .line = 1,
                      .instruction_flags = flags, .scope = WT_SCOPE_GPU);
}

static const char *in_groups(uint32_t first_lanes)
{
    made_run run = begin_scale();
    launch(&run);
    for (int warp = 0; warp < 2; warp++)
        for (int group = 0; group < 2; group++) {
            uint32_t mask = group ? ~first_lanes : first_lanes;
            trace_event(run.t, run.load, .warp = (uint8_t)(warp ^ (first_lanes & 1)), .mask = mask,
                        .address = run.in);
            trace_event(run.t, run.store, .warp = (uint8_t)(warp ^ (first_lanes & 1)), .mask = mask,
                        .address = run.out);
        }
    return trace_end(run.t);
}

TEST(lanes_and_warps_may_run_in_any_grouping)
{
    diff(0, in_groups(lanes(0, 7)), in_groups(0xaaaaaaaa));
}

static const char *polling(uint32_t rounds, float result)
{
    made_run run = begin_scale();
    wt_site poll =
        trace_site(run.t, run.kernel, .kind = WT_LOAD, .space = WT_GLOBAL, .line = 1, .scope = WT_SCOPE_GPU);
    wt_site shared_poll = trace_site(run.t, run.kernel, .kind = WT_LOAD, .space = WT_SHARED, .line = 1);
    wt_site wait = trace_site(run.t, run.kernel, .kind = WT_MBARRIER, .space = WT_CLUSTER, .line = 1);
    wt_site swap = atomic_site(&run, 0);
    wt_site settle = trace_site(run.t, run.kernel, .kind = WT_ASYNC_WAIT, .line = 1);
    launch(&run);
    for (uint32_t left = rounds; left-- > 0;)
        trace_event(run.t, shared_poll, .mask = 1, .address = TRACE_SHARED_START, .values = &left,
                    .repeat = rounds);
    for (uint32_t left = rounds; left-- > 0;) {
        trace_event(run.t, poll, .mask = 1, .address = run.in, .values = &left, .repeat = rounds);
        trace_event(run.t, settle, .mask = 1);
        trace_event(run.t, swap, .mask = 1, .address = run.in + 4);
        trace_event(run.t, wait, .mask = 1, .address = TRACE_SHARED_START + 8,
                    .operand = (uint64_t)(left ? WT_MBARRIER_WAIT_FAILED : WT_MBARRIER_WAITED) << 32);
    }
    trace_event(run.t, run.store, .mask = 1, .address = run.out, .values = &result);
    return trace_end(run.t);
}

TEST(poll_counts_make_no_difference)
{
    diff(0, polling(1, 5), polling(9, 5), "--strict");
    const char *out = diff(1, polling(1, 5), polling(9, 6));
    assert_contains(out, "stores another value");
    assert_contains(out, "caution");
}

static const char *counting(uint32_t events, uint32_t repeat)
{
    made_run run = begin_scale();
    wt_site add = atomic_site(&run, WT_RESULT_UNUSED);
    launch(&run);
    for (uint32_t i = 0; i < events; i++)
        trace_event(run.t, add, .mask = 1, .address = run.out, .repeat = repeat);
    return trace_end(run.t);
}

TEST(the_number_of_additions_is_a_difference)
{
    diff(0, counting(2, 3), counting(6, 1));
    assert_contains(diff(1, counting(2, 3), counting(5, 1)), "5 times");
}

/* Each block takes a ticket, which says where its value goes; the last one also stores the total. A total
 * that every block updates passes through values that depend on the order. */
static const char *with_tickets(unsigned first_block, float total)
{
    made_run run = begin_scale();
    wt_site ticket = atomic_site(&run, 0);
    launch(&run);
    float running = 0;
    for (unsigned turn = 0; turn < BLOCKS; turn++) {
        uint64_t block = (first_block + turn) % BLOCKS;
        running += run.inputs[block];
        trace_event(run.t, ticket, .block = block, .mask = 1, .address = run.in);
        trace_event(run.t, run.store, .block = block, .mask = 1, .address = run.out + 4 * turn,
                    .values = &run.inputs[block]);
        trace_event(run.t, run.store, .block = block, .mask = 1, .address = run.out + 128,
                    .values = &running);
        if (turn == BLOCKS - 1)
            trace_event(run.t, run.store, .block = block, .mask = 1, .address = run.out + 64,
                        .values = &total);
    }
    return trace_end(run.t);
}

TEST(the_order_of_tickets_counts_only_if_the_results_change)
{
    assert_contains(diff(0, with_tickets(0, 7), with_tickets(2, 7)), "--strict shows where");
    assert_contains(diff(1, with_tickets(0, 7), with_tickets(2, 7), "--strict"), "store to another address");
    diff(1, with_tickets(0, 7), with_tickets(2, 8));
}

static const char *reading_stale_shared_memory(uint32_t stale, float result)
{
    made_run run = begin_scale();
    wt_site load = trace_site(run.t, run.kernel, .kind = WT_LOAD, .space = WT_SHARED, .line = 1);
    wt_site padded = trace_site(run.t, run.kernel, .kind = WT_LOAD, .space = WT_GLOBAL, .size_bytes = 8,
                                .unused_bytes = 0xf0, .line = 1);
    launch(&run);
    trace_event(run.t, padded, .mask = 1, .address = run.in, .values = (uint32_t[]){1, stale});
    trace_event(run.t, load, .mask = 1, .address = TRACE_SHARED_START, .values = &stale);
    trace_event(run.t, run.store, .mask = 1, .address = run.out, .values = &result);
    return trace_end(run.t);
}

TEST(stale_bytes_count_only_if_the_results_change)
{
    diff(0, reading_stale_shared_memory(1, 5), reading_stale_shared_memory(2, 5));
    assert_contains(diff(1, reading_stale_shared_memory(1, 5), reading_stale_shared_memory(2, 6)),
                    "bad      load shared+0 = 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_and_warps_may_run_in_any_grouping),
        cmocka_unit_test(poll_counts_make_no_difference),
        cmocka_unit_test(the_number_of_additions_is_a_difference),
        cmocka_unit_test(the_order_of_tickets_counts_only_if_the_results_change),
        cmocka_unit_test(stale_bytes_count_only_if_the_results_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

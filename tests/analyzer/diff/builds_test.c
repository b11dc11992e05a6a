/* Two builds: "scale<0>" and "scale<1>" have other code from the same source. */
#include "tests/analyzer/diff/runs.h"

static made_run begin_build(int build)
{
    return begin_run(format_text("void scale<%d>", build), .values = WT_VALUES_ALL);
}

static wt_site add_site(made_run *run, wt_kind kind, uint32_t size_bytes, uint32_t line)
{
    return trace_site(run->t, run->kernel, .kind = kind,
                      .space = kind == WT_BARRIER ? WT_NO_SPACE : WT_GLOBAL, .size_bytes = size_bytes,
                      .line = line, .type = WT_TYPE_F32);
}

/* One thread loads four inputs one by one, backwards and each twice, and stores its sum as it grows. */
static const char *unoptimised(void)
{
    made_run run = begin_build(0);
    launch(&run);
    float sum = 0;
    for (int i = 3; i >= 0; i--) {
        sum += run.inputs[i];
        for (int again = 0; again < 2; again++)
            trace_event(run.t, add_site(&run, WT_LOAD, 4, LOAD_LINE), .mask = 1,
                        .address = run.in + 4 * (uint64_t)i, .values = &run.inputs[i]);
        trace_event(run.t, run.store, .mask = 1, .address = run.out, .values = &sum);
    }
    return trace_end(run.t);
}

static const char *optimised(uint32_t load_bytes, float third_input, float sum)
{
    made_run run = begin_build(1);
    run.inputs[2] = third_input;
    launch(&run);
    trace_event(run.t, add_site(&run, WT_LOAD, load_bytes, LOAD_LINE), .mask = 1, .address = run.in,
                .values = run.inputs);
    trace_event(run.t, run.store, .mask = 1, .address = run.out, .values = &sum);
    return trace_end(run.t);
}

TEST(order_width_and_repeats_are_the_compilers)
{
    const char *out = diff(0, unoptimised(), optimised(16, 2.25F, 7));
    assert_contains(out, "kernel of launch 0: scale<0> in the good run, scale<1> in the bad");
    assert_contains(out, "the code differs");
}

TEST(values_are_compared_across_widths)
{
    const char *out = diff(1, unoptimised(), optimised(16, 9.5F, 7));
    assert_contains(out, "good     load arg1+8 = 2.25\n  bad      load arg1+0 = {0.25, 1.25, 9.5, 3.25}");
    assert_contains(diff(1, unoptimised(), optimised(16, 2.25F, 8)), "stores another value");
}

TEST(a_missing_load_counts_only_if_the_results_change)
{
    assert_contains(diff(0, unoptimised(), optimised(8, 2.25F, 7)), "do not change the results");
    const char *out = diff(1, unoptimised(), optimised(8, 2.25F, 1.5F));
    assert_contains(out, "reaches this step only in the good run");
    assert_contains(out, "good     load arg1+12 = 3.25\n  bad      no such step");
}

static const char *summed_by_atomics(int build, uint64_t loading_threads)
{
    made_run run = begin_build(build);
    wt_site add = trace_site(run.t, run.kernel, .kind = WT_ATOMIC, .space = WT_GLOBAL, .line = STORE_LINE,
                             .instruction_flags = WT_RESULT_UNUSED);
    launch(&run);
    load_inputs(&run, loading_threads);
    trace_grid_access(run.t, add, run.out, THREADS);
    return trace_end(run.t);
}

TEST(a_missing_load_counts_if_the_results_are_unknown)
{
    assert_contains(diff(1, summed_by_atomics(0, THREADS), summed_by_atomics(1, 200)),
                    "56 of 256 threads reach this step only in the good run");
}

static const char *adding(int build, uint32_t copies, uint32_t rounds)
{
    made_run run = begin_build(build);
    launch(&run);
    for (uint32_t copy = 0; copy < copies; copy++) {
        wt_site add = trace_site(run.t, run.kernel, .kind = WT_ATOMIC, .space = WT_GLOBAL, .line = STORE_LINE,
                                 .instruction_flags = WT_RESULT_UNUSED);
        trace_event(run.t, add, .mask = 1, .address = run.out, .repeat = rounds);
    }
    return trace_end(run.t);
}

TEST(atomics_are_counted_however_a_loop_was_unrolled)
{
    diff(0, adding(0, 1, 4), adding(1, 4, 1));
    assert_contains(diff(1, adding(0, 1, 4), adding(1, 1, 3)), "only in the good run");
}

TEST(an_edit_that_moves_lines_makes_no_difference)
{
    made_run good = begin_build(0), bad = begin_build(1);
    bad.load =
        trace_site(bad.t, bad.kernel, .kind = WT_LOAD, .space = WT_GLOBAL, .line = 40, .file = "/src/new.cu");
    bad.store = trace_site(bad.t, bad.kernel, .kind = WT_STORE, .space = WT_GLOBAL, .line = 41,
                           .file = "/src/new.cu");
    diff(0, finish(&good), finish(&bad));
}

TEST(another_address_on_the_same_line_parts)
{
    made_run good = begin_build(0), bad = begin_build(1);
    launch(&bad);
    trace_grid_values(bad.t, bad.load, bad.out, THREADS, bad.inputs);
    store_outputs(&bad, THREADS);
    const char *out = diff(1, finish(&good), trace_end(bad.t));
    assert_contains(out, "address: all 256 threads load from another address\n  --> kernel.cu:2");
    assert_contains(out, "good     load arg1+0 = 0.25\n  bad      load arg0+0 = 0.25");
}

static const char *with_barriers(int build, uint32_t first_line)
{
    made_run run = begin_build(build);
    launch(&run);
    for (uint32_t line = first_line; line <= 6; line++)
        trace_block_event(run.t, add_site(&run, WT_BARRIER, 0, line), 1);
    return trace_end(run.t);
}

TEST(a_missing_barrier_is_named_by_its_line)
{
    const char *out = diff(1, with_barriers(0, 5), with_barriers(1, 6));
    assert_contains(out, "64 of 256 threads reach this step only in the good run");
    assert_contains(out, "--> kernel.cu:5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(order_width_and_repeats_are_the_compilers),
        cmocka_unit_test(values_are_compared_across_widths),
        cmocka_unit_test(a_missing_load_counts_only_if_the_results_change),
        cmocka_unit_test(a_missing_load_counts_if_the_results_are_unknown),
        cmocka_unit_test(atomics_are_counted_however_a_loop_was_unrolled),
        cmocka_unit_test(an_edit_that_moves_lines_makes_no_difference),
        cmocka_unit_test(another_address_on_the_same_line_parts),
        cmocka_unit_test(a_missing_barrier_is_named_by_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

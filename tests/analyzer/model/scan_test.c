#include "analyzer/model/scan.h"

#include <stdatomic.h>

#include "analyzer/model/progress.h"
#include "base/map.h"
#include "tests/analyzer/model/opened.h"

enum { LAUNCHES = 60, MOST_THREADS = 8 };

/* Hashes all that it is shown, in order. Assertions can't be made off the test's thread, so it counts. */
typedef struct {
    bool in_launch_order;
    uint64_t fail_in; /* a launch, or LAUNCHES */
    uint64_t hash, launches, open_launch;
    atomic_int disorders, states;
} witness;

typedef struct {
    uint64_t hash;
    bool counted;
} strand_state;

static bool begin_launch(void *context, const wt_launch *launch, wt_error *error)
{
    (void)error;
    witness *seen = context;
    if (seen->in_launch_order) seen->open_launch = launch->number;
    return true;
}

static bool visit(void *context, void *state, const wt_view *view, wt_error *error)
{
    witness *seen = context;
    strand_state *strand = state;
    seen->disorders += seen->in_launch_order && seen->open_launch != view->launch->number;
    seen->states += !strand->counted;
    strand->counted = true;
    WT_EACH_EVENT (run, event, view->batch)
        strand->hash = wt_hash_mix(wt_hash_mix(strand->hash, run->block), event->address);
    return view->launch->number != seen->fail_in ||
           wt_fail(error, "failed in strand %u", view->chunk->strand);
}

static bool merge(void *context, void *state, const wt_launch *launch, wt_error *error)
{
    (void)error;
    witness *seen = context;
    seen->hash = wt_hash_mix(wt_hash_mix(seen->hash, launch->number), ((strand_state *)state)->hash);
    return true;
}

static bool end_launch(void *context, const wt_launch *launch, wt_error *error)
{
    (void)error;
    witness *seen = context;
    seen->hash = wt_hash_mix(seen->hash, launch->number);
    seen->launches++;
    return true;
}

static void free_strand(void *context, void *state)
{
    ((witness *)context)->states -= ((strand_state *)state)->counted;
}

static wt_visitor visitor_for(witness *seen)
{
    return (wt_visitor){
        seen,           sizeof(strand_state), seen->in_launch_order,    .begin_launch = begin_launch,
        .visit = visit, .merge = merge,       .end_launch = end_launch, .free_strand = free_strand};
}

/* Launches of one to six strands, and some of none. Most are tiny. */
static wt_trace *many_launches(void)
{
    trace_builder *t = trace_begin(.strands = 6, .chunk_events = 5);
    uint32_t kernel = trace_function(t, "fill()", .registers = 8);
    wt_site store = trace_site(t, kernel, .kind = WT_STORE, .space = WT_GLOBAL);
    for (uint64_t i = 0; i < LAUNCHES; i++) {
        uint64_t blocks = i % 20 == 10 ? 600 : 1 + i % 13;
        trace_launch(t, kernel, .grid = {blocks}, .block = {64}, .bare = i % 7 == 0);
        if (i % 7) trace_grid_access(t, store, i << 20, 64 * blocks);
    }
    return open_built(t);
}

TEST(results_and_order_are_the_same_for_any_number_of_threads)
{
    wt_trace *trace = many_launches();
    uint64_t expected = 0;
    for (unsigned threads = 0; threads <= MOST_THREADS; threads++) {
        witness seen[] = {{false, LAUNCHES, .hash = 0}, {true, LAUNCHES, .hash = 0}};
        wt_visitor visitors[] = {visitor_for(&seen[0]), visitor_for(&seen[1])};
        assert_true(wt_scan(trace, &(wt_scan_options){.threads = threads}, visitors, 2, NULL));
        if (threads == 0) expected = seen[0].hash;
        for (size_t i = 0; i < WT_COUNT(seen); i++) {
            assert_int_equal(seen[i].hash, expected);
            assert_int_equal(seen[i].launches, LAUNCHES);
            assert_int_equal(seen[i].disorders, 0);
            assert_int_equal(seen[i].states, 0);
        }
    }
    wt_trace_close(trace);
}

TEST(the_first_failure_ends_the_scan_and_every_state_is_freed)
{
    wt_trace *trace = many_launches();
    for (unsigned threads = 0; threads <= MOST_THREADS; threads++) {
        witness seen = {threads % 2, .fail_in = 12};
        wt_visitor visitor = visitor_for(&seen);
        wt_error error;
        assert_false(wt_scan(trace, &(wt_scan_options){.threads = threads}, &visitor, 1, &error));
        assert_string_equal(error.message, "failed in strand 0");
        assert_int_equal(seen.launches, 12);
        assert_int_equal(seen.states, 0);
    }
    wt_trace_close(trace);
}

static bool wants_no_chunk(void *context, const wt_launch *launch, const wt_chunk *chunk)
{
    (void)context, (void)launch, (void)chunk;
    return false;
}

TEST(unselected_launches_and_unwanted_chunks_are_passed_over)
{
    wt_trace *trace = many_launches();
    witness seen = {.fail_in = 12};
    wt_visitor visitor = visitor_for(&seen);
    wt_scan_options options = {{.has_launches = true, .first_launch = 13, .last_launch = UINT64_MAX}, 2};
    assert_true(wt_scan(trace, &options, &visitor, 1, NULL));
    assert_int_equal(seen.launches, LAUNCHES - 13);
    visitor.wants_chunk = wants_no_chunk;
    assert_true(wt_scan_launch(trace, 12, 2, &visitor, NULL));
    wt_trace_close(trace);
}

static bool is_even(void *context, const wt_launch *launch)
{
    (void)context;
    return launch->number % 2 == 0;
}

TEST(progress_counts_every_record_read_or_passed_over_until_it_is_cancelled)
{
    wt_trace *trace = many_launches();
    uint64_t records = 0;
    for (size_t i = 0; i < trace->contents->chunk_count; i++)
        records += trace->contents->chunks[i].records;
    witness seen = {.fail_in = LAUNCHES};
    wt_visitor visitor = visitor_for(&seen);
    visitor.wants_launch = is_even;
    wt_progress progress = {0};
    wt_progress_watch(&progress);
    assert_true(wt_scan(trace, &(wt_scan_options){.threads = 3}, &visitor, 1, NULL));
    assert_int_equal(progress.done, records);
    assert_int_equal(wt_progress_percent(&progress), 100);

    progress.cancelled = true;
    wt_error error;
    assert_false(wt_scan(trace, &(wt_scan_options){.threads = 3}, &visitor, 1, &error));
    assert_string_equal(error.message, "cancelled");
    assert_int_equal(progress.total, 2 * records);
    assert_int_equal(seen.states, 0);

    wt_progress_watch(NULL);
    assert_true(wt_scan(trace, NULL, &visitor, 1, NULL));
    wt_trace_close(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_and_order_are_the_same_for_any_number_of_threads),
        cmocka_unit_test(the_first_failure_ends_the_scan_and_every_state_is_freed),
        cmocka_unit_test(unselected_launches_and_unwanted_chunks_are_passed_over),
        cmocka_unit_test(progress_counts_every_record_read_or_passed_over_until_it_is_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

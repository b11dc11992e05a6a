#include "analyzer/inspect/walk.h"

#include <math.h>

#include "tests/analyzer/model/opened.h"

static wt_walk walk_of(wt_walk_request request)
{
    wt_walk walk;
    request.launch = request.trace->launches;
    assert_true(wt_walk_read(&walk, &request, NULL));
    return walk;
}

/* Warp 1 of block 1 loads a NaN in lane 2, passes a barrier, loads again, and stores a NaN in lanes 2 and 3.
 */
static wt_trace *nan_trace(void)
{
    trace_builder *t = trace_begin(.chunk_events = 3, .strands = 2, .values = WT_VALUES_ALL);
    uint64_t data = trace_allocate(t, 128);
    uint32_t kernel = trace_function(t, "mix(float*)", PARAMETERS(8));
    wt_site load = trace_site(t, kernel, .kind = WT_LOAD, .space = WT_GLOBAL, .type = WT_TYPE_F32);
    wt_site store = trace_site(t, kernel, .kind = WT_STORE, .space = WT_GLOBAL, .type = WT_TYPE_F32);
    trace_launch(t, kernel, .grid = {3}, .block = {64}, ARGUMENTS(data));
    trace_event(t, load, .block = 1, .warp = 1, .mask = lanes(1, 2), .address = data,
                .values = (float[]){1, NAN});
    trace_event(t, load, .block = 1, .warp = 0, .address = data);
    trace_block_event(t, trace_site(t, kernel, .kind = WT_BARRIER), 1);
    trace_event(t, load, .block = 1, .warp = 1, .address = data + 4);
    trace_event(t, store, .block = 1, .warp = 1, .mask = lanes(1, 3), .address = data,
                .values = (float[]){5, NAN, NAN});
    return open_built(t);
}

TEST(a_walk_has_its_warps_events_with_epochs_faults_and_values)
{
    wt_trace *trace = nan_trace();
    wt_walk walk = walk_of((wt_walk_request){trace, .block = 1, .warp = 1, .lanes = ALL_LANES});
    static const wt_kind kinds[] = {WT_ENTER, WT_LOAD, WT_BARRIER, WT_LOAD, WT_STORE, WT_EXIT};
    assert_int_equal(walk.total, WT_COUNT(kinds));
    for (size_t i = 0; i < WT_COUNT(kinds); i++) {
        assert_int_equal(walk.steps.items[i]->site.kind, kinds[i]);
        assert_int_equal(walk.steps.items[i]->moment.epoch, i > 2);
        assert_int_equal(wt_walk_find(&walk, walk.steps.items[i]->moment.order), i);
    }
    assert_string_equal(wt_walk_trouble(walk.steps.items[3], 1U << 31), "out of bounds");
    assert_null(wt_walk_trouble(walk.steps.items[3], lanes(0, 30)));
    wt_action stored = wt_walk_action(walk.steps.items[4], 1);
    assert_string_equal(wt_action_label(trace->launches, &stored).text, "store arg0+4 = 5");
    wt_walk_free(&walk);

    walk = walk_of((wt_walk_request){trace, .block = 1, .warp = 1, .lanes = 1});
    assert_int_equal(walk.total, WT_COUNT(kinds) - 2);
    wt_walk_free(&walk);
    wt_trace_close(trace);
}

TEST(a_stored_nan_comes_from_a_loaded_one_or_is_born)
{
    wt_trace *trace = nan_trace();
    wt_walk walk = walk_of((wt_walk_request){trace, .block = 1, .warp = 1, .lanes = ALL_LANES});
    size_t load;
    assert_true(wt_walk_feeding_load(&walk, 4, 1, &load));
    assert_int_equal(load, 3);
    assert_true(wt_walk_feeding_load(&walk, 4, 2, &load));
    assert_int_equal(load, 1);
    assert_false(wt_walk_feeding_load(&walk, 4, 3, &load));

    wt_predicate *predicate = wt_predicate_parse("store && nan", NULL);
    uint64_t first;
    assert_true(wt_walk_mark(&walk, &(wt_search){.trace = trace, .predicate = predicate}, &first, NULL));
    assert_int_equal(first, walk.steps.items[4]->moment.order);
    for (size_t i = 0; i < walk.steps.count; i++)
        assert_int_equal(walk.steps.items[i]->matched, i == 4 ? lanes(2, 3) : 0);
    wt_predicate_free(predicate);
    wt_walk_free(&walk);
    wt_trace_close(trace);
}

static bool has_address(const void *address, const wt_walk_step *step)
{
    return step->site.kind == WT_LOAD && step->addresses[0] == *(const uint64_t *)address;
}

TEST(a_long_walk_keeps_the_steps_around_its_goal)
{
    enum { STEPS = 3 * WT_WALK_MOST_STEPS, MARGIN = WT_WALK_MOST_STEPS / 4 };
    trace_builder *t = trace_begin(.chunk_events = 1000);
    uint32_t kernel = trace_function(t, "crawl()", .registers = 8);
    wt_site load = trace_site(t, kernel, .kind = WT_LOAD, .space = WT_LOCAL);
    trace_launch(t, kernel, .bare = true);
    for (uint64_t i = 0; i < STEPS; i++)
        trace_event(t, load, .mask = 1, .address = i);
    wt_trace *trace = open_built(t);
    for (uint64_t goal = 0; goal < STEPS + MARGIN; goal += WT_WALK_MOST_STEPS / 2 - 1) {
        wt_walk walk =
            walk_of((wt_walk_request){trace, .lanes = 1, .is_goal = has_address, .context = &goal});
        assert_int_equal(walk.total, STEPS);
        assert_true(walk.steps.count <= WT_WALK_MOST_STEPS);
        assert_int_equal(walk.has_goal, goal < STEPS);
        assert_true(walk.skipped + walk.steps.count >= WT_MIN(goal + MARGIN, STEPS));
        assert_true(walk.skipped == 0 || walk.skipped + MARGIN <= goal);
        if (walk.has_goal) assert_int_equal(walk.skipped + walk.goal, goal);
        for (size_t i = 0; i < walk.steps.count; i++)
            assert_int_equal(walk.steps.items[i]->addresses[0], walk.skipped + i);
        wt_walk_free(&walk);
    }
    wt_trace_close(trace);
}

TEST(a_lane_that_a_sparse_event_left_out_has_no_value)
{
    trace_builder *t = trace_begin();
    uint32_t kernel = trace_function(t, "look()");
    wt_site load = trace_site(t, kernel, .kind = WT_LOAD, .space = WT_GLOBAL);
    uint64_t data = trace_allocate(t, 128);
    trace_launch(t, kernel);
    trace_event(t, load, .mask = lanes(1, 2), .address = data, .values = (uint32_t[]){0, 0x7c00},
                .is_sparse = true);
    wt_trace *trace = open_built(t);
    wt_walk walk = walk_of((wt_walk_request){trace, .lanes = ALL_LANES});
    assert_int_equal(wt_walk_action(walk.steps.items[1], 1).value_bytes, 0);
    wt_action kept = wt_walk_action(walk.steps.items[1], 2);
    assert_true(kept.value_bytes == 4 && kept.value[1] == 0x7c);
    wt_walk_free(&walk);
    wt_trace_close(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_walk_has_its_warps_events_with_epochs_faults_and_values),
        cmocka_unit_test(a_stored_nan_comes_from_a_loaded_one_or_is_born),
        cmocka_unit_test(a_long_walk_keeps_the_steps_around_its_goal),
        cmocka_unit_test(a_lane_that_a_sparse_event_left_out_has_no_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

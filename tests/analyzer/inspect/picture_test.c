#include "analyzer/inspect/picture.h"

#include "tests/analyzer/model/opened.h"

/* In warp 0 of each block, the lower half loads. */
static wt_trace *trace_of(launch_spec spec)
{
    trace_builder *t = trace_begin(.chunk_events = 7, .strands = 2);
    spec.function = trace_function(t, "half()", .registers = 8);
    wt_site load = trace_site(t, spec.function, .kind = WT_LOAD, .space = WT_LOCAL);
    trace_launch_spec(t, spec);
    for (uint64_t block = 0; block < spec.grid[0] * spec.grid[1] * spec.grid[2]; block++)
        trace_event(t, load, .block = block, .mask = lanes(0, 15));
    return open_built(t);
}

TEST(threads_lie_at_their_own_coordinates)
{
    wt_trace *trace = trace_of((launch_spec){.grid = {5, 3, 1}, .block = {16, 8, 1}});
    wt_plane plane = wt_plane_of(trace->launches, WT_UNIT_LANE, 0);
    wt_point point = wt_plane_point(&plane, (wt_thread){2 * 5 + 4, 3 * 16 + 9});
    assert_int_equal(point.x, 4 * 16 + 9);
    assert_int_equal(point.y, 2 * 8 + 3);
    plane = wt_plane_of(trace->launches, WT_UNIT_WARP, 0);
    assert_int_equal(plane.size.x, 5);
    assert_int_equal(plane.size.y, 3 * 4);
    wt_trace_close(trace);
}

static void assert_adds_up(const wt_trace *trace, const wt_picture_frame *frame, const wt_threads *matching)
{
    const wt_launch *launch = trace->launches;
    wt_picture picture;
    assert_true(wt_picture_make(&picture, frame, matching, NULL) &&
                wt_picture_add_activity(&picture, trace, NULL));
    uint64_t threads = 0, matches = 0, accesses = 0, idle_lanes = 0;
    wt_point from = {frame->size.x - 1, frame->size.y - 1};
    for (uint64_t i = 0; i < frame->size.x * frame->size.y; i++) {
        const wt_picture_cell *cell = &picture.cells[i];
        threads += cell->threads;
        matches += cell->matching;
        accesses += cell->accesses;
        idle_lanes += cell->idle_lanes;
        assert_true(cell->matching <= cell->threads);
        wt_thread next;
        if (!cell->matching) continue;
        assert_true(wt_picture_next_match(frame, matching, from, false, &next));
        from = wt_picture_cell_of(frame, next);
        assert_ptr_equal(wt_picture_at(&picture, from), cell);
        assert_memory_equal(&next.thread, &cell->first_match.thread, sizeof next.thread);
    }
    assert_int_equal(threads, launch->thread_count);
    assert_int_equal(matches, wt_threads_count(matching));
    assert_int_equal(accesses, 16 * launch->block_count);
    assert_int_equal(idle_lanes, (wt_lane_count(wt_launch_lanes(launch, 0)) - 16) * launch->block_count);
    wt_picture_free(&picture);
}

TEST(the_cells_of_any_shape_at_any_zoom_hold_each_thread_once)
{
    for (uint64_t round = 0; round < 60; round++) {
        uint64_t seed = round << 32;
        wt_trace *trace = trace_of((launch_spec){
            .grid = {1 + next_random(&seed) % 20, 1 + next_random(&seed) % 3, 1 + next_random(&seed) % 2},
            .block = {16 + next_random(&seed) % 50, 1 + next_random(&seed) % 3, 1 + next_random(&seed) % 2}});
        const wt_launch *launch = trace->launches;
        wt_threads matching = {0};
        for (int i = 0; i < 5; i++) {
            unsigned warp = (unsigned)(next_random(&seed) % launch->block_warps);
            assert_true(wt_threads_add(&matching, next_random(&seed) % launch->block_count, warp,
                                       (uint32_t)next_random(&seed) & wt_launch_lanes(launch, warp)));
        }
        wt_threads_seal(&matching);
        wt_picture_frame frame = {wt_plane_of(launch, round % 3, next_random(&seed) % 8), .merge = {1, 1}};
        if (frame.plane.unit == WT_UNIT_BLOCK)
            frame.merge = (wt_point){1 + next_random(&seed) % 4, 1 + next_random(&seed) % 4};
        frame.size = (wt_point){wt_divide_up(frame.plane.size.x, frame.merge.x),
                                wt_divide_up(frame.plane.size.y, frame.merge.y)};
        assert_adds_up(trace, &frame, &matching);
        wt_threads_free(&matching);
        wt_trace_close(trace);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_lie_at_their_own_coordinates),
        cmocka_unit_test(the_cells_of_any_shape_at_any_zoom_hold_each_thread_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

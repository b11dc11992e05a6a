/* What goes into the channel comes out of the trace. */
#include "base/system.h"
#include "tests/collector/producer/script.h"
#include "tests/collector/recorded.h"

enum { COPY_RECORDS = 8 * 5 /* of a block of the scene `copy` */ };

typedef void event_visitor(void *context, const wt_batch *batch, const wt_run *run, const wt_event *event);

static void visit_events(const recorded *trace, event_visitor *visit, void *context)
{
    wt_decoder *decoder = wt_decoder_new();
    wt_batch batch = {0};
    for (size_t chunk = 0; chunk < trace->contents->chunk_count; chunk++) {
        assert_true(wt_reader_decode(trace->reader, decoder, chunk, &batch, NULL));
        for (const wt_run *run = batch.runs.items; run < batch.runs.items + batch.runs.count; run++)
            for (uint32_t i = 0; i < run->event_count; i++)
                visit(context, &batch, run, &batch.events.items[run->first_event + i]);
    }
    wt_batch_free(&batch);
    wt_decoder_free(decoder);
}

static void assert_is_step(const wt_batch *batch, const wt_event *event, const step *expected)
{
    const wt_site *site = &batch->sites.items[event->site];
    assert_int_equal(site->function, 0);
    assert_int_equal(site->offset, expected->site.offset);
    assert_int_equal(site->kind, expected->site.kind);
    assert_int_equal(site->space, expected->site.space);
    assert_int_equal(site->size_bytes, expected->site.size_bytes);
    assert_int_equal(site->unused_bytes, expected->site.unused_bytes);
    assert_int_equal(event->mask, expected->event.mask);
    assert_int_equal(event->operand, expected->event.operand);
    assert_int_equal(event->repeat, 1);
    assert_int_equal(event->time_ns, 0);
    assert_int_equal(event->values == WT_NONE, expected->event.values == WT_NONE);
    for (uint32_t lanes = event->mask; lanes; lanes &= lanes - 1) {
        unsigned lane = wt_first_lane(lanes);
        assert_int_equal(wt_lane_address(batch, event, lane), step_address(expected, lane));
        const uint8_t *value = wt_lane_value(batch, event, lane);
        for (unsigned byte = 0; value && byte < site->size_bytes; byte++)
            assert_int_equal(value[byte], step_value(expected, lane, byte));
        /* What is left out has no half with the exponent of an f16's NaN. */
        for (unsigned byte = 1; !value && event->is_sparse && byte < site->size_bytes; byte += 2)
            assert_int_not_equal(step_value(expected, lane, byte) & 0x7c, 0x7c);
    }
}

static void check_random_event(void *context, const wt_batch *batch, const wt_run *run, const wt_event *event)
{
    unsigned *done = (unsigned *)context + run->block * RANDOM_WARPS, index = done[event->warp]++;
    step expected;
    random_step(&expected, run->block, event->warp, index);
    assert_is_step(batch, event, &expected);
    for (unsigned other = 0; index > 1 && index % BARRIER_PERIOD == 1 && other < RANDOM_WARPS; other++)
        assert_true(done[other] >= index); /* all arrived before any went on */
}

TEST(every_shape_of_record_arrives_in_order_through_any_channel)
{
    const uint64_t sizes[] = {4 << 10, 64 << 10, 16 << 20};
    for (size_t i = 0; i < WT_COUNT(sizes); i++) {
        const recorded *run = record_with((wt_capture){.channel_bytes = sizes[i]}, PRODUCER, "random");
        assert_whole(run);
        unsigned done[RANDOM_BLOCKS * RANDOM_WARPS] = {0};
        visit_events(run, check_random_event, done);
        for (size_t warp = 0; warp < WT_COUNT(done); warp++)
            assert_int_equal(done[warp], RANDOM_STEPS);
        only_host_event(run, WT_HOST_LAUNCH_END, WT_LAUNCH_FINISHED);
    }
}

static void count_sparse(void *context, const wt_batch *batch, const wt_run *run, const wt_event *event)
{
    (void)batch, (void)run;
    *(unsigned *)context += event->is_sparse;
}

TEST(only_a_recording_of_suspect_values_leaves_lanes_out)
{
    for (wt_values_mode mode = WT_VALUES_SUSPECT; mode <= WT_VALUES_ALL; mode++) {
        const recorded *run = record_with((wt_capture){.values = mode}, PRODUCER, "random");
        unsigned count = 0;
        visit_events(run, count_sparse, &count);
        assert_int_equal(count > 0, mode == WT_VALUES_SUSPECT);
    }
}

TEST(scheduling_does_not_spoil_compression)
{
    const recorded *run = record_scene("copy", "4096");
    assert_whole(run);
    assert_int_equal(count_records(run, 0), 4096 * COPY_RECORDS);
    uint64_t bytes = 0;
    for (size_t i = 0; i < run->contents->chunk_count; i++)
        bytes += run->contents->chunks[i].file_bytes;
    assert_in_range(bytes, 1, 4096 * COPY_RECORDS / 5);
}

TEST(nodes_that_share_a_tag_keep_their_own_threads)
{
    const recorded *run = record_scene("graph");
    assert_whole(run);
    assert_int_equal(count_host_events(run, WT_HOST_LAUNCH_END, WT_LAUNCH_FINISHED, NULL), 6);
    for (uint64_t launch = 0; launch < 6; launch++)
        assert_int_equal(count_records(run, launch), launch % 2 ? 10 : 5);
}

TEST(launches_stay_apart_when_tags_wrap)
{
#ifdef __SANITIZE_THREAD__
    skip(); /* it would take many minutes */
#endif
    enum { LAUNCHES = 70000 };
    const recorded *run = record_scene("many", "70000");
    assert_whole(run);
    assert_int_equal(count_host_events(run, WT_HOST_LAUNCH_END, WT_LAUNCH_FINISHED, NULL), LAUNCHES);
    static uint64_t records[LAUNCHES]; /* a pause of the machine can split a launch's chunk */
    for (size_t i = 0; i < run->contents->chunk_count; i++)
        records[run->contents->chunks[i].launch] += run->contents->chunks[i].records;
    for (size_t i = 0; i < LAUNCHES; i++)
        assert_int_equal(records[i], 5);
}

TEST(launches_that_are_let_go_between_blocks_stay_whole)
{
    enum { LAUNCHES = 2000 };
    const recorded *run = record_scene("staggered", "2000");
    assert_whole(run);
    assert_int_equal(count_host_events(run, WT_HOST_LAUNCH_END, WT_LAUNCH_FINISHED, NULL), LAUNCHES);
    uint64_t records[LAUNCHES] = {0};
    for (size_t i = 0; i < run->contents->chunk_count; i++)
        records[run->contents->chunks[i].launch] += run->contents->chunks[i].records;
    for (size_t i = 0; i < LAUNCHES; i++)
        assert_int_equal(records[i], 10);
}

typedef struct {
    uint64_t events, repeats, timed_exits;
} polls;

static void count_polls(void *context, const wt_batch *batch, const wt_run *run, const wt_event *event)
{
    (void)run;
    polls *seen = context;
    uint8_t kind = batch->sites.items[event->site].kind;
    seen->timed_exits += kind == WT_EXIT && event->time_ns;
    if (kind != WT_LOAD) return;
    assert_true(event->time_ns > 0);
    seen->events++;
    seen->repeats += event->repeat;
}

TEST(polls_fold_and_keep_their_count_and_times)
{
    const recorded *run = record_scene("poll", "20000");
    assert_whole(run);
    polls seen = {0};
    visit_events(run, count_polls, &seen);
    assert_int_equal(seen.repeats, 2 * 20000);
    assert_in_range(seen.events, 2, 2 * run->contents->chunk_count);
    assert_int_equal(seen.timed_exits, 2);
}

TEST(a_launch_that_only_polls_is_ended_at_the_timeout)
{
    const recorded *run =
        record_with((wt_capture){.hang_timeout_ns = 200 * WT_MILLISECOND_NS}, PRODUCER, "poll");
    assert_whole(run);
    assert_true(run->recording->was_hung);
    assert_int_equal(run->contents->ending.status, 9);
    only_host_event(run, WT_HOST_GAP, WT_GAP_HUNG);
    assert_int_equal(only_host_event(run, WT_HOST_LAUNCH_END, 0)->flags, 0);
}

TEST(waiting_for_withheld_lanes_is_a_stall_and_no_hang)
{
    const recorded *run =
        record_with((wt_capture){.hang_timeout_ns = 200 * WT_MILLISECOND_NS}, PRODUCER, "stall");
    assert_whole(run);
    assert_false(run->recording->was_hung);
    assert_int_equal(run->contents->ending.how, WT_ENDED_EXIT);
}

TEST(ordinary_memory_is_looked_up_and_noted)
{
    const char *answers = scratch_path("answers");
    const recorded *run = record_with((wt_capture){0}, "sh", "-c", "\"$0\" ask >\"$1\"", PRODUCER, answers);
    assert_whole(run);
    const char *text = read_whole_file(answers, NULL);
    assert_memory_equal(text, "1 1 0 ", 6);
    uint64_t address = strtoull(text + 6, NULL, 16), holders = 0;
    for (size_t i = 0; i < run->contents->host_event_count; i++) {
        const wt_host_event *event = &run->contents->host_events[i];
        holders += event->kind == WT_HOST_ALLOCATE && event->memory.kind == WT_MEMORY_SYSTEM &&
                   address - event->memory.address < event->memory.size_bytes;
    }
    assert_int_equal(holders, 1);
}

TEST(a_record_that_fits_nowhere_is_counted_as_lost)
{
    const char *const causes[] = {"launched by itself", "made no sense"};
    for (size_t i = 0; i < WT_COUNT(causes); i++) {
        const recorded *run = record_scene("stray", i ? "1" : "0");
        const wt_host_event *gap = only_host_event(run, WT_HOST_GAP, WT_GAP_LOST);
        assert_int_equal(gap->gap.lost_records, 1);
        assert_contains((const char *)gap->data, causes[i]);
        assert_int_equal(count_records(run, 0), COPY_RECORDS);
    }
}

TEST(a_dead_process_leaves_all_that_was_written_even_behind_a_hole)
{
    const wt_ending endings[] = {{WT_ENDED_SIGNAL, 9}, {WT_ENDED_SIGNAL, 15}, {WT_ENDED_EXIT, 7}};
    for (size_t i = 0; i < WT_COUNT(endings); i++) {
        const recorded *run =
            record_scene("die", format_text("%u", endings[i].how == WT_ENDED_SIGNAL ? endings[i].status : 0));
        assert_whole(run);
        assert_int_equal(count_records(run, 0), COPY_RECORDS);
        assert_int_equal(only_host_event(run, WT_HOST_LAUNCH_END, 0)->flags, 0);
        assert_memory_equal(&run->contents->ending, &endings[i], sizeof *endings);
    }
}

TEST(an_unannounced_grid_gets_room_when_no_launch_is_running)
{
    const recorded *run =
        record_with((wt_capture){.channel_bytes = 4096}, "timeout", "20", PRODUCER, "child", "1000");
    assert_int_equal(run->outcome.ending.status, 0);
    assert_int_equal(only_host_event(run, WT_HOST_GAP, WT_GAP_LOST)->gap.lost_records, 1000);
}

TEST(a_launch_that_the_program_does_not_wait_for_is_recorded)
{
    const recorded *run = record_scene("unawaited");
    assert_whole(run);
    assert_int_equal(count_records(run, 0), COPY_RECORDS);
}

TEST(an_unfinished_launch_ends_at_the_time_that_it_is_given_up)
{
    uint64_t start_ns = wt_now_ns();
    const recorded *run = record_scene("die", "9");
    assert_in_range(only_host_event(run, WT_HOST_LAUNCH_END, 0)->time_ns,
                    only_host_event(run, WT_HOST_LAUNCH, 0)->time_ns, wt_now_ns() - start_ns);
}

TEST(polling_while_another_context_works_is_no_hang)
{
    const recorded *run =
        record_with((wt_capture){.hang_timeout_ns = 500 * WT_MILLISECOND_NS}, PRODUCER, "peers", "1000");
    assert_whole(run);
    assert_false(run->recording->was_hung);
    assert_int_equal(count_host_events(run, WT_HOST_LAUNCH_END, WT_LAUNCH_FINISHED, NULL), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_of_record_arrives_in_order_through_any_channel),
        cmocka_unit_test(only_a_recording_of_suspect_values_leaves_lanes_out),
        cmocka_unit_test(scheduling_does_not_spoil_compression),
        cmocka_unit_test(nodes_that_share_a_tag_keep_their_own_threads),
        cmocka_unit_test(launches_stay_apart_when_tags_wrap),
        cmocka_unit_test(launches_that_are_let_go_between_blocks_stay_whole),
        cmocka_unit_test(polls_fold_and_keep_their_count_and_times),
        cmocka_unit_test(a_launch_that_only_polls_is_ended_at_the_timeout),
        cmocka_unit_test(waiting_for_withheld_lanes_is_a_stall_and_no_hang),
        cmocka_unit_test(ordinary_memory_is_looked_up_and_noted),
        cmocka_unit_test(a_record_that_fits_nowhere_is_counted_as_lost),
        cmocka_unit_test(a_dead_process_leaves_all_that_was_written_even_behind_a_hole),
        cmocka_unit_test(an_unannounced_grid_gets_room_when_no_launch_is_running),
        cmocka_unit_test(a_launch_that_the_program_does_not_wait_for_is_recorded),
        cmocka_unit_test(an_unfinished_launch_ends_at_the_time_that_it_is_given_up),
        cmocka_unit_test(polling_while_another_context_works_is_no_hang),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Plays the timeline engine's messages to a recorder, and reads the trace. */
#include <stdlib.h>
#include <unistd.h>

#include "analyzer/model/times.h"
#include "base/system.h"
#include "collector/output.h"
#include "collector/timeline/timeline.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

enum { CONTEXT = 1, STREAM = 1, EPOCH_NS = 1000000 };

static struct {
    wt_capture capture;
    wt_pulse pulse;
    wt_recording recording;
    wt_recorder *recorder;
    uint64_t now_ns;
    wt_trace *trace;
} run;

static void take(wt_message_type type, wt_message message, const char *data)
{
    wt_error error;
    message.head = (wt_message_head){type, 0, strlen(data)};
    message.data = strdup(data);
    if (!wt_recorder_take(run.recorder, &message, &error)) fail_msg("%s", error.message);
    free(message.data);
}

static wt_host_event stamped(wt_host_event event)
{
    event.time_ns = run.now_ns++;
    event.context = CONTEXT;
    event.stream = STREAM;
    return event;
}

/* The state is NULL, or the triggers. */
static int begin(void **state)
{
    static uint64_t runs;
    run.capture =
        (wt_capture){.output = scratch_path("run.wtrace"), .engine = WT_ENGINE_TIMELINE, .run_id = ++runs};
    if (*state) run.capture.triggers = *(const wt_triggers *)*state;
    run.recording = (wt_recording){0};
    run.now_ns = EPOCH_NS;
    run.recorder = wt_recorder_open(&run.capture, getpid(), &run.pulse, &run.recording, NULL);
    assert_non_null(run.recorder);
    take(WT_MESSAGE_HOST, (wt_message){.host = stamped((wt_host_event){.kind = WT_HOST_CONTEXT_CREATE})},
         "GPU");
    return 0;
}

static int clean_up(void **state __attribute__((unused)))
{
    wt_trace_close(run.trace);
    wt_output_release(&run.recording);
    return 0;
}

static void announce(uint64_t call, wt_host_event event, const char *symbol)
{
    take(WT_MESSAGE_WORK, (wt_message){.work = {call, stamped(event)}}, symbol);
}

static void launch(uint64_t call, const char *symbol)
{
    announce(call,
             (wt_host_event){.kind = WT_HOST_LAUNCH, .launch = {.grid = {1, 1, 1}, .block = {32, 1, 1}}},
             symbol);
}

/* The kernel ran for as many nanoseconds as `order` says, which makes it easy to tell from others. */
static void time_kernel(uint64_t call, const char *symbol, uint64_t order)
{
    wt_timing_message timing = {call,
                                WT_HOST_LAUNCH,
                                order,
                                EPOCH_NS + 100,
                                EPOCH_NS + 100 + order,
                                .grid = {1, 1, 1},
                                .block = {32, 1, 1},
                                .registers = 40};
    take(WT_MESSAGE_TIMING, (wt_message){.timing = timing}, symbol);
}

static void synchronize(void)
{
    wt_host_event wait = {.kind = WT_HOST_CONTEXT_SYNCED, .start_ns = run.now_ns, .end_ns = run.now_ns + 1};
    take(WT_MESSAGE_HOST, (wt_message){.host = stamped(wait)}, "");
}

/* Returns "NAME:DURATION" for each launch, with a question mark for one that did not finish. */
static const char *finish(bool has_exited)
{
    if (has_exited) wt_recorder_note_exit(run.recorder);
    assert_true(wt_recorder_stop(run.recorder, NULL, NULL));
    assert_true(wt_recorder_close(run.recorder, &(wt_ending){WT_ENDED_EXIT, 0}, NULL));
    run.trace = wt_trace_open(run.recording.path, NULL);
    assert_non_null(run.trace);
    const char *text = "";
    for (size_t i = 0; i < WT_MIN(run.trace->launch_count, 8); i++) {
        const wt_launch *each = &run.trace->launches[i];
        text = format_text("%s%s%s:%u%s", text, i ? " " : "", each->signature->name,
                           (unsigned)wt_period_ns(wt_launch_period(each)), each->finished ? "" : "?");
    }
    return text;
}

static const wt_host_event *first_event(wt_host_kind kind)
{
    for (size_t i = 0; i < run.trace->contents->host_event_count; i++)
        if (run.trace->contents->host_events[i].kind == kind) return &run.trace->contents->host_events[i];
    return NULL;
}

TEST(launches_keep_the_order_of_their_calls_and_a_refused_one_takes_no_number)
{
    launch(1, "_Z1av");
    launch(2, "refused");
    take(WT_MESSAGE_CANCEL, (wt_message){.cancel = {2}}, "");
    launch(3, "b");
    time_kernel(3, "b", 5);
    time_kernel(1, "_Z1av", 9);
    assert_string_equal(finish(true), "a():9 b:5");
    assert_int_equal(run.trace->launches[0].event->start_ns, 100);
    assert_int_equal(run.trace->launches[0].function->registers, 40);
    assert_null(first_event(WT_HOST_GAP));
}

TEST(a_graph_takes_the_drivers_order_and_its_updated_nodes)
{
    announce(1, (wt_host_event){.kind = WT_HOST_GRAPH_LAUNCH}, "");
    launch(1, "last");
    announce(1, (wt_host_event){.kind = WT_HOST_MEMSET, .memset = {8, 64, .rows = 1}}, "");
    launch(1, "stale");
    launch(1, "first");
    time_kernel(1, "last", 4);
    time_kernel(1, "first", 1);
    time_kernel(1, "memset32", 2);
    time_kernel(1, "fresh", 3);
    assert_string_equal(finish(true), "first:1 fresh:3 last:4");
    assert_int_equal(wt_period_ns(wt_event_period(first_event(WT_HOST_MEMSET))), 2);
    assert_true(first_event(WT_HOST_GRAPH_LAUNCH) < first_event(WT_HOST_LAUNCH));
}

TEST(a_long_launch_is_written_while_it_runs_and_timed_afterwards)
{
    launch(1, "long");
    assert_true(wt_recorder_tick(run.recorder, WT_SECOND_NS, NULL));
    assert_int_equal(run.recording.launches, 0);
    assert_true(wt_recorder_tick(run.recorder, WT_LONGEST_HOLD_SECONDS * WT_SECOND_NS, NULL));
    assert_int_equal(run.recording.launches, 1);
    time_kernel(1, "long", 7);
    assert_string_equal(finish(true), "long:7");
}

TEST(a_launch_that_never_ends_holds_back_only_so_much)
{
    launch(1, "stuck");
    for (uint64_t call = 2; call < 2 + WT_MOST_HELD_EVENTS; call++) {
        launch(call, "a");
        time_kernel(call, "a", 1);
    }
    assert_int_equal(run.recording.launches, 1 + WT_MOST_HELD_EVENTS);
    assert_contains(finish(false), "stuck:0? a:1");
    assert_true(run.trace->complete);
    assert_contains((const char *)first_event(WT_HOST_GAP)->data, "not seen to end");
}

TEST(a_kill_loses_the_last_times_but_no_launch)
{
    launch(1, "done");
    synchronize();
    launch(2, "running");
    assert_string_equal(finish(false), "done:0 running:0?");
    assert_true(run.trace->complete);
}

TEST(times_that_never_come_to_a_process_that_exits_are_a_loss)
{
    launch(1, "a");
    synchronize();
    assert_string_equal(finish(true), "a:0");
    assert_false(run.trace->complete);
    assert_contains((const char *)first_event(WT_HOST_GAP)->data, "another profiler");
}

TEST(the_last_launches_keep_their_numbers_and_times)
{
    for (uint64_t call = 1; call <= 100; call++) {
        launch(call, "a");
        time_kernel(call, "a", call);
    }
    assert_string_equal(finish(true), "a:99 a:100");
    assert_int_equal(run.trace->launches[0].number, 98);
}

#define RECORDED(test) cmocka_unit_test_setup_teardown(test, begin, clean_up)

int main(void)
{
    const struct CMUnitTest tests[] = {
        RECORDED(launches_keep_the_order_of_their_calls_and_a_refused_one_takes_no_number),
        RECORDED(a_graph_takes_the_drivers_order_and_its_updated_nodes),
        RECORDED(a_long_launch_is_written_while_it_runs_and_timed_afterwards),
        RECORDED(a_launch_that_never_ends_holds_back_only_so_much),
        RECORDED(a_kill_loses_the_last_times_but_no_launch),
        RECORDED(times_that_never_come_to_a_process_that_exits_are_a_loss),
        cmocka_unit_test_prestate_setup_teardown(the_last_launches_keep_their_numbers_and_times, begin,
                                                 clean_up, &(wt_triggers){.last = 2}),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

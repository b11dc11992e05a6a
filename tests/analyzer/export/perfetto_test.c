#include <jansson.h>

#include "tests/support/run.h"
#include "tests/support/test.h"
#include "tests/support/timeline.h"

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static const char *track_of(const json_t *events, const json_t *event)
{
    size_t i;
    const json_t *other;
    json_array_foreach(events, i, other)
    {
        if (strcmp(text_at(other, "name"), "thread_name") == 0 &&
            number_at(other, "pid") == number_at(event, "pid") &&
            number_at(other, "tid") == number_at(event, "tid"))
            return text_at(json_object_get(other, "args"), "name");
    }
    return "a track without a name";
}

/* A line for each event of the category: "TRACK: NAME START+DURATION". */
static const char *describe(run_result result, const char *category)
{
    assert_status(result, 0);
    json_t *document = json_loads(result.out, JSON_REJECT_DUPLICATES, NULL), *event;
    const json_t *events = json_object_get(document, "traceEvents");
    assert_non_null(events);
    const char *lines = "";
    size_t i;
    json_array_foreach(events, i, event)
    {
        if (strcmp(text_at(event, "cat"), category) == 0)
            lines = format_text("%s%s: %s %.0f+%.0f\n", lines, track_of(events, event),
                                text_at(event, "name"), number_at(event, "ts"), number_at(event, "dur"));
    }
    json_decref(document);
    return lines;
}
#define drawn(category, ...) describe(run_warptrace("export", "--format", "perfetto", __VA_ARGS__), category)

TEST(each_stream_has_a_track_and_no_two_slices_of_it_overlap)
{
    trace_builder *t = trace_begin(.engine = WT_ENGINE_TIMELINE);
    uint32_t a = trace_function(t, "a()"), b = trace_function(t, "b\xff\"()");
    uint64_t side = trace_stream(t, 0);
    timed_launch(t, a, DURING(100, 200));
    timed_launch(t, b, .stream = side, DURING(110, 120));
    timed_launch(t, a, DURING(150, 160));
    timed_launch(t, a, DURING(200, 210));
    trace_host(t, WT_HOST_COPY, .stream = side, .copy = {1, 2, 8, 1, 1, .direction = WT_COPY_DEVICE_TO_HOST},
               DURING(120, 125));
    const char *trace = trace_end(t);
    assert_string_equal(drawn("launch", trace), "stream 1 (default): a 100+100\n"
                                                "stream 1 (default), overlap 1: a 150+10\n"
                                                "stream 1 (default): a 200+10\n"
                                                "stream 2: b\xef\xbf\xbd\" 110+10\n");
    assert_string_equal(drawn("copy", trace), "stream 2: copy device-to-host 120+5\n");
    assert_string_equal(drawn("launch", trace, "--launch", "3"), "stream 1 (default): a 200+10\n");
}

TEST(ranges_nest_on_their_thread_and_one_that_crosses_another_moves_aside)
{
    trace_builder *t = trace_begin(.engine = WT_ENGINE_TIMELINE);
    begin_range(t, 1, 0, "step", 10);
    begin_range(t, 2, 1, "forward", 20);
    timed_launch(t, trace_function(t, "a()"), .range = 2, DURING(30, 40));
    end_range(t, 2, 30);
    begin_range(t, 3, 1, "save", 50);
    end_range(t, 1, 60);
    end_range(t, 3, 70);
    const char *trace = trace_end(t), *ranges = drawn("range", trace);
    assert_contains(ranges, "4242: step 10+50\n");
    assert_contains(ranges, "4242: forward 20+10\n");
    assert_contains(ranges, "overlap 1: save 50+20\n");
    ranges = drawn("range", trace, "--kernel", "a");
    assert_true(strstr(ranges, "step") && strstr(ranges, "forward") && !strstr(ranges, "save"));
}

TEST(a_launch_that_never_ended_is_drawn_to_the_end)
{
    trace_builder *t = trace_begin(.engine = WT_ENGINE_TIMELINE);
    timed_launch(t, trace_function(t, "done()"), DURING(1000, 2000));
    timed_launch(t, trace_function(t, "stuck()"));
    trace_host(t, WT_HOST_EVENT_RECORD, .time_ns = MICROSECONDS(9000));
    assert_contains(drawn("launch", trace_end(t)), "stuck 2000+7000\n");
}

TEST(a_warp_trace_has_its_findings_at_their_launch)
{
    const char *trace = WT_SOURCE_DIR "/examples/traces/missing_tail_guard.wtrace";
    const char *launch = drawn("launch", trace), *start = strrchr(launch, ' '),
               *duration = strchr(launch, '+');
    assert_contains(launch, "stream 1 (default): apply_gain ");
    assert_string_not_equal(duration, "+0\n");
    assert_string_equal(drawn("finding", trace), format_text("stream 1 (default): error[oob-global]%.*s+0\n",
                                                             (int)(duration - start), start));
    assert_string_equal(drawn("finding", trace, "--no-findings"), "");
}

TEST(a_triggers_stop_is_marked_at_the_end)
{
    trace_builder *t = trace_begin(.engine = WT_ENGINE_TIMELINE);
    trace_host(t, WT_HOST_GAP, .flags = WT_GAP_OMITTED, .data = "--last 1");
    timed_launch(t, trace_function(t, "done()"), DURING(1000, 2000));
    trace_host(t, WT_HOST_GAP, .flags = WT_GAP_STOPPED, .data = "--stop-when nan");
    const char *marks = drawn("gap", trace_end(t));
    assert_contains(marks, "calls left out by --last 1 ");
    assert_contains(marks, "recording ended by --stop-when nan 2000+0\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_stream_has_a_track_and_no_two_slices_of_it_overlap),
        cmocka_unit_test(ranges_nest_on_their_thread_and_one_that_crosses_another_moves_aside),
        cmocka_unit_test(a_launch_that_never_ended_is_drawn_to_the_end),
        cmocka_unit_test(a_warp_trace_has_its_findings_at_their_launch),
        cmocka_unit_test(a_triggers_stop_is_marked_at_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

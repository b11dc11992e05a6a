/* What an engine learns from the program around it: Python stacks, ranges, tensors and named buffers.
 * WARPTRACE_TEST_PYTHON names the interpreter to try. */
#include <stdlib.h>
#include <unistd.h>

#include "analyzer/model/place.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

#define FOLDER WT_BUILD_DIR "/tests/inject"
#define GUEST WT_SOURCE_DIR "/tests/inject/guest.py"

static wt_trace *trace;

/* Returns what it printed. */
static const char *play(const char *scene)
{
#ifdef __SANITIZE_ADDRESS__
    skip(); /* the interpreter cannot load libraries that are built so */
#endif
    const char *path = scratch_path(format_text("%s.wtrace", scene)),
               *python = getenv("WARPTRACE_TEST_PYTHON");
    run_result result = run_program("env", "CUDA_INJECTION64_PATH=" FOLDER "/libwarptrace-fake.so",
                                    "NVTX_INJECTION64_PATH=" FOLDER "/libwarptrace-fake.so",
                                    format_text("WARPTRACE_OPTIONS=-o %s", path), python ? python : "python3",
                                    GUEST, FOLDER, scene);
    assert_status(result, 0);
    wt_trace_close(trace);
    trace = wt_trace_open(path, NULL);
    assert_non_null(trace);
    return result.out;
}

/* The `index`th of this kind, or NULL. */
static const wt_host_event *event_of(wt_host_kind kind, size_t index)
{
    for (size_t i = 0; i < trace->contents->host_event_count; i++)
        if (trace->contents->host_events[i].kind == kind && index-- == 0)
            return &trace->contents->host_events[i];
    return NULL;
}

static const wt_host_event *call(uint64_t label)
{
    const wt_host_event *event = event_of(WT_HOST_MEMSET, label - 1);
    assert_non_null(event);
    assert_int_equal(event->memset.value, label);
    return event;
}

static void assert_at(wt_place place, const char *comment)
{
    const char *source = read_whole_file(GUEST, NULL), *found = strstr(source, comment);
    assert_non_null(found);
    uint32_t line = 1;
    for (; source < found; source++)
        line += *source == '\n';
    assert_string_equal(place.file, GUEST);
    assert_int_equal(place.line, line);
}

TEST(a_call_carries_the_users_python_lines)
{
    play("stacks");
    wt_place places[2];
    assert_int_equal(wt_stack_places(trace, call(1)->stack, places, 2), 2);
    assert_at(places[0], "# in a generator");
    assert_string_equal(places[0].function, "größe");
    assert_at(places[1], "# calls the generator");
    assert_at(wt_stack_place(trace, call(3)->stack), "# in a loop");
    assert_at(wt_stack_place(trace, call(4)->stack), "# after the loop");
    assert_at(wt_stack_place(trace, call(5)->stack), "# calls backward");
    assert_true(*trace->contents->stacks[call(4)->stack].frames[0].object); /* native frames come first */
}

TEST(a_backward_pass_goes_on_into_the_stack_of_its_caller)
{
    play("stacks");
    wt_place places[8];
    assert_true(wt_stack_places(trace, call(6)->stack, places, WT_COUNT(places)) > 2);
    assert_string_equal(places[0].function, "<lambda>");
    assert_string_equal(places[1].function, "run");
    assert_at(places[2], "# calls backward");
}

static void assert_sub_buffer(size_t index, uint64_t address, uint64_t size_bytes, uint64_t reserved_bytes,
                              uint64_t traits)
{
    const wt_host_event *event = event_of(WT_HOST_SUB_ALLOCATE, index);
    assert_non_null(event);
    assert_int_equal(event->sub_buffer.address, address);
    assert_int_equal(event->sub_buffer.size_bytes, size_bytes);
    assert_int_equal(event->sub_buffer.reserved_bytes, reserved_bytes);
    assert_int_equal(event->sub_buffer.traits, traits);
}

TEST(tensors_enter_the_trace_with_their_true_sizes_once_a_recorded_launch_could_use_them)
{
    assert_string_equal(play("tensors"), "1536\n");         /* PyTorch's own function still hears all */
    assert_sub_buffer(0, 0x10000, 100, 512, WT_SUB_TENSOR); /* an unrecorded launch may have written it */
    assert_sub_buffer(1, 0x10400, 1000, 1024, WT_SUB_TENSOR | WT_SUB_FRESH);
    assert_sub_buffer(2, 0x10800, 512, 512, WT_SUB_TENSOR);
    assert_sub_buffer(3, 0x10a00, 4, 512, WT_SUB_TENSOR | WT_SUB_FRESH | WT_SUB_CAPTURED);
    assert_null(event_of(WT_HOST_SUB_ALLOCATE, 4));
    assert_at(wt_stack_place(trace, event_of(WT_HOST_SUB_ALLOCATE, 0)->stack), "# makes a tensor");
    assert_int_equal(event_of(WT_HOST_SUB_FREE, 0)->sub_buffer.address, 0x10000);
    assert_int_equal(event_of(WT_HOST_SUB_FREE, 1)->sub_buffer.address, 0x10a00);
}

static void need_nvtx(void)
{
    if (access(FOLDER "/libannotated.so", F_OK) != 0) skip();
}

TEST(a_program_names_its_own_buffers_through_the_header)
{
    need_nvtx();
    play("named");
    assert_sub_buffer(0, 0x10000, 100, 100, WT_SUB_FRESH);
    assert_string_equal(event_of(WT_HOST_SUB_ALLOCATE, 0)->data, "keys");
    assert_sub_buffer(1, 0x10064, 50, 50, 0);
    assert_int_equal(event_of(WT_HOST_SUB_FREE, 0)->sub_buffer.address, 0x10000);
}

/* Outermost first, each after a slash. */
static const char *ranges_of(uint64_t label)
{
    const char *path = "";
    for (uint64_t id = call(label)->range; id;) {
        const wt_host_event *begin = event_of(WT_HOST_RANGE_BEGIN, id - 1);
        assert_non_null(begin);
        path = format_text("/%s%s%s", begin->flags & WT_RANGE_TEST ? "test " : "", (const char *)begin->data,
                           path);
        id = begin->range;
    }
    return path;
}

TEST(ranges_of_every_variant_and_domain_nest)
{
    need_nvtx();
    play("variants");
    assert_string_equal(ranges_of(1), "/started/wïde/registered");
    assert_string_equal(ranges_of(2), "/started/registered");
    assert_string_equal(ranges_of(3), "/registered");
    assert_string_equal(ranges_of(4), "");
    assert_non_null(event_of(WT_HOST_RANGE_END, 4));
    assert_null(event_of(WT_HOST_RANGE_BEGIN, 5));
}

TEST(a_test_holds_every_thread_and_a_pushed_range_only_its_own_and_autograds)
{
    need_nvtx();
    assert_string_equal(play("threads"), "True True True False\n");
    assert_string_equal(ranges_of(1), "/test test_a.py::test_b[x (y)]/early");
    assert_int_equal(call(2)->range, call(1)->range);
    assert_string_equal(ranges_of(3), "/test test_a.py::test_b[x (y)]");
    assert_string_equal(ranges_of(4), "/early");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_carries_the_users_python_lines),
        cmocka_unit_test(a_backward_pass_goes_on_into_the_stack_of_its_caller),
        cmocka_unit_test(tensors_enter_the_trace_with_their_true_sizes_once_a_recorded_launch_could_use_them),
        cmocka_unit_test(a_program_names_its_own_buffers_through_the_header),
        cmocka_unit_test(ranges_of_every_variant_and_domain_nest),
        cmocka_unit_test(a_test_holds_every_thread_and_a_pushed_range_only_its_own_and_autograds),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    wt_trace_close(trace);
    return failures;
}

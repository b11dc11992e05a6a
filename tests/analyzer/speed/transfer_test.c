/* Needless and tiny copies. */
#include "tests/analyzer/analyzed.h"

enum { SIZE = 1 << 20, HOST = 0x10000000, UP_LINE = 40, DOWN_LINE = 41, WARP_BYTES = 16 * WT_WARP_LANES };

static trace_builder *t;
static uint32_t kernel;
static uint64_t data, up_stack, down_stack;
static wt_site load, store;

static void begin_with(trace_spec spec, wt_memory_kind kind)
{
    spec.strands = 3;
    t = trace_begin_spec(spec);
    kernel = trace_function(t, "fill(float*)", PARAMETERS(8));
    load = trace_site(t, kernel, .kind = WT_LOAD, .space = WT_GLOBAL, .line = 5);
    store = trace_site(t, kernel, .kind = WT_STORE, .space = WT_GLOBAL, .size_bytes = 16, .line = 6);
    data = trace_allocate(t, SIZE, .kind = kind);
    up_stack = trace_stack_at(t, TRACE_SOURCE, UP_LINE);
    down_stack = trace_stack_at(t, TRACE_SOURCE, DOWN_LINE);
}

static void begin(void)
{
    begin_with((trace_spec){0}, WT_MEMORY_DEVICE);
}

static void upload(uint64_t host, uint64_t size_bytes)
{
    trace_host(t, WT_HOST_COPY, .stream = TRACE_STREAM, .stack = up_stack,
               .copy = {data, host, size_bytes, 1, 1, .direction = WT_COPY_HOST_TO_DEVICE});
}

static void download(uint64_t size_bytes)
{
    trace_host(t, WT_HOST_COPY, .stream = TRACE_STREAM, .stack = down_stack,
               .copy = {HOST, data, size_bytes, 1, 1, .direction = WT_COPY_DEVICE_TO_HOST});
}

static void launch_storing(uint64_t size_bytes)
{
    trace_launch(t, kernel, .grid = {SIZE / WARP_BYTES}, ARGUMENTS(data));
    trace_grid_access(t, store, data, size_bytes / store.size_bytes);
}

static void launch_reading(void)
{
    trace_launch(t, kernel, ARGUMENTS(data));
    trace_event(t, load, .address = data + SIZE - 4, .mask = 1);
}

static const wt_finding *only_note(const char *message)
{
    const wt_finding *finding = only_finding(analyze(t, KIND(TRANSFER)), WT_FINDING_TRANSFER);
    assert_int_equal(finding->severity, WT_NOTE);
    assert_int_equal(finding->place.line, UP_LINE);
    assert_string_equal(finding->message, message);
    return finding;
}

static void assert_no_note(void)
{
    assert_quiet(analyze(t, KIND(TRANSFER)));
}

TEST(an_upload_that_is_wholly_overwritten_was_needless)
{
    begin();
    upload(HOST, SIZE);
    launch_storing(SIZE);
    download(SIZE);
    assert_string_equal(detail(only_note("1.0 MiB go to the GPU and are overwritten unread"), "other"),
                        "launch 0 (fill) overwrites them");

    begin();
    upload(HOST, SIZE);
    trace_memset(t, data, 0, SIZE);
    launch_reading();
    assert_contains(detail(only_note("1.0 MiB go to the GPU and are overwritten unread"), "other"),
                    "the memset");
}

TEST(an_upload_that_is_freed_or_left_was_never_read)
{
    for (int frees = 0; frees < 2; frees++) {
        begin();
        upload(HOST, SIZE);
        launch_storing(0);
        if (frees) trace_free(t, data);
        only_note("1.0 MiB go to the GPU and are never read");
    }
}

TEST(one_word_that_is_read_or_survives_justifies_an_upload)
{
    begin();
    upload(HOST, SIZE);
    launch_storing(SIZE);
    trace_event(t, load, .block = 1000, .address = data, .mask = 1);
    assert_no_note();

    begin();
    upload(HOST, SIZE);
    launch_storing(SIZE - store.size_bytes);
    download(SIZE);
    assert_no_note();
}

TEST(an_upload_may_have_readers_that_the_trace_lacks)
{
    begin();
    upload(HOST, SIZE);
    trace_launch(t, kernel, .flags = WT_LAUNCH_UNRECORDED);
    assert_no_note();

    begin();
    trace_site(t, kernel, .instruction_flags = WT_READS_UNSEEN);
    upload(HOST, SIZE);
    launch_storing(0);
    assert_no_note();

    begin();
    trace_launch(t, kernel, .stream = trace_stream(t, WT_STREAM_NON_BLOCKING));
    upload(HOST, SIZE);
    assert_no_note();

    begin_with((trace_spec){0}, WT_MEMORY_MANAGED);
    upload(HOST, SIZE);
    assert_no_note();

    begin_with((trace_spec){.cut_off = true}, WT_MEMORY_DEVICE);
    upload(HOST, SIZE);
    assert_no_note();
}

TEST(a_needless_upload_among_far_larger_copies_is_quiet)
{
    begin();
    upload(HOST, SIZE);
    launch_storing(SIZE);
    for (int i = 0; i < 20; i++)
        download(SIZE);
    assert_no_note();
}

static void bounce(int times, uint64_t back_from)
{
    begin();
    for (int i = 0; i < times; i++) {
        download(SIZE);
        upload(back_from, SIZE);
        launch_reading();
    }
}

TEST(round_trips_count_if_they_recur_with_the_same_memory)
{
    bounce(3, HOST);
    const wt_finding *note = only_note("1.0 MiB go to the host and straight back, 3 times");
    assert_int_equal(related_line(note, WT_ROLE_OTHER), DOWN_LINE);
    bounce(2, HOST);
    assert_no_note();
    bounce(3, HOST + SIZE);
    assert_no_note();
}

static void trickle(int copies, int between_launches)
{
    begin();
    for (int i = 1; i <= copies; i++) {
        upload(HOST, 64);
        if (i % between_launches == 0) launch_reading();
    }
}

TEST(tiny_copies_count_if_they_are_many_and_could_be_joined)
{
    trickle(200, 10);
    only_note("200 copies move only 64 bytes each");
    trickle(200, 1);
    assert_no_note();
    trickle(50, 50);
    assert_no_note();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_upload_that_is_wholly_overwritten_was_needless),
        cmocka_unit_test(an_upload_that_is_freed_or_left_was_never_read),
        cmocka_unit_test(one_word_that_is_read_or_survives_justifies_an_upload),
        cmocka_unit_test(an_upload_may_have_readers_that_the_trace_lacks),
        cmocka_unit_test(a_needless_upload_among_far_larger_copies_is_quiet),
        cmocka_unit_test(round_trips_count_if_they_recur_with_the_same_memory),
        cmocka_unit_test(tiny_copies_count_if_they_are_many_and_could_be_joined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

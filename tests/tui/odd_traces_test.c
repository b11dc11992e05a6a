/* Traces that are empty, cut off, without warps, hostile, huge or slow. */
#include "tests/support/builder.h"
#include "tests/tui/screen.h"

TEST(an_empty_trace_shows_what_it_has)
{
    browse(trace_end(trace_begin(.program = "./idle")));
    see("This trace has no launch and no copy", "./idle");
    press("3");
    see("This trace has no launch.");
    press("4", "5", "6", "8", "e", "c");
    see("warptrace info");
    quit_browser();
}

TEST(a_cut_off_trace_shows_what_it_has)
{
    size_t size_bytes;
    const char *whole = read_whole_file(EXAMPLE("softmax_without_max_shift"), &size_bytes);
    browse(scratch_file("cut.wtrace", whole, size_bytes * 3 / 4));
    see("cut.wtrace  is incomplete: cut off at byte");
    press("2", "/", "softmax_rows", "Enter", "4");
    see("launch 0 softmax_rows", "step 1 of 10");
    quit_browser();
}

TEST(a_timeline_trace_shows_ranges_and_times)
{
    trace_builder *t = trace_begin(.engine = WT_ENGINE_TIMELINE);
    uint32_t quick = trace_function(t, "quick()", .no_code = true),
             slow = trace_function(t, "slow()", .no_code = true);
    trace_host(t, WT_HOST_RANGE_BEGIN, .named_range.id = 1, .data = "forward");
    trace_launch(t, quick, .flags = WT_LAUNCH_UNRECORDED, .range = 1, .start_ns = 10000, .end_ns = 12500);
    trace_launch(t, slow, .flags = WT_LAUNCH_UNRECORDED, .stream = trace_stream(t, 0),
                 .stack = trace_stack_at(t, "/src/train.py", 40), .start_ns = 20000, .end_ns = 60000);
    browse(trace_end(t));
    see(".wtrace");
    press("2");
    see("       forward", "0   quick <<<1, 32>>>", "2.50 us ━━\n", "40.0 us     ━━━━━━━━━━━━━━━━━",
        "range     forward", "bars span 50.0 us");
    press("o", "o");
    see("longest first", "─ launch 1 ─", "took 40.0 us", "train.py:40");
    press("Enter");
    see("A timeline trace has launches and their times, but no threads");
    press("f", "oob", "Enter");
    see("no threads to filter");
    quit_browser();
}

#define HOSTILE                                                                                              \
    "\033]2;seized\a\033[2J\x9b"                                                                             \
    "31m\r\xff"

TEST(control_characters_of_a_trace_stay_text_in_every_view)
{
    trace_builder *t = trace_begin(.program = HOSTILE);
    trace_source(t, "/src/" HOSTILE, "\tfirst\r\nsecond " HOSTILE " \xe2\x80\xae \xe6\xbc\xa2\r\n", false);
    uint64_t out = trace_allocate(t, 64, .kind = WT_MEMORY_VARIABLE, .name = HOSTILE);
    uint32_t kernel = trace_function(t, HOSTILE "(int*)", PARAMETERS(8));
    wt_site store = trace_site(t, kernel, .kind = WT_STORE, .space = WT_GLOBAL, .file = "/src/" HOSTILE,
                               .line = 2, .sass = "STG" HOSTILE);
    trace_host(t, WT_HOST_RANGE_BEGIN, .named_range.id = 1, .data = HOSTILE);
    trace_launch(t, kernel, ARGUMENTS(out), .range = 1, .stack = trace_stack_at(t, HOSTILE, 1),
                 .unfinished = true);
    trace_grid_access(t, store, out, 32);
    browse(trace_end(t), "--finding 1", .columns = 200);
    see("finding(1)");
    static const char *const signs[] = {"oob-global",         "1 launch on", "a cell is", "lanes in",
                                        "\\xe2\\x80\\xae 漢", "in rows of",  NULL,        "last seen at"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        if (!signs[i]) continue;
        press(format_text("%zu", i + 1));
        see(signs[i], "\\x1b]2;seized\\x07\\x1b[2J\\x9b31m\\x0d\\xff", "!first\\x0d");
    }
    assert_null(strstr(screen_property("#{pane_title}"), "seized"));
    quit_browser();
}

TEST(the_largest_grid_zooms_down_to_its_last_thread)
{
    trace_builder *t = trace_begin();
    uint32_t kernel = trace_function(t, "vast()", .no_code = true);
    trace_launch(t, kernel, .grid = {INT32_MAX, UINT16_MAX}, .block = {7, 5, 3}, .bare = true,
                 .unfinished = true);
    trace_event(t, trace_site(t, kernel, .kind = WT_ENTER), .block = 5);
    browse(trace_end(t));
    see(".wtrace");
    press("3", "/", "2147483646,65534/6,4,2", "Enter");
    see("around block (2147483646,65534)");
    for (int i = 0; i < 20; i++)
        press("+");
    see("block (2147483646,65534), thread (6,4,2)  0 accesses");
    press("Enter");
    see("The trace has no event of block");
    press("8");
    see("1 block unfinished, 0 ended", "3 warps not started");
    quit_browser();
}

enum { LONG_WALK_STEPS = 50000 };

static const char *long_walk(unsigned blocks)
{
    trace_builder *t = trace_begin(.chunk_events = 1000);
    uint64_t in = trace_allocate(t, (uint64_t)LONG_WALK_STEPS * 128);
    trace_memset(t, in, 1, (uint64_t)LONG_WALK_STEPS * 128);
    uint32_t kernel = trace_function(t, "crawl(int*)", PARAMETERS(8));
    wt_site load = trace_site(t, kernel, .kind = WT_LOAD, .space = WT_GLOBAL, .line = 3);
    trace_launch(t, kernel, .grid = {blocks}, ARGUMENTS(in));
    for (uint64_t i = 0; i < (uint64_t)blocks * LONG_WALK_STEPS; i++)
        trace_event(t, load, .block = i / LONG_WALK_STEPS, .address = in + i % LONG_WALK_STEPS * 128);
    return trace_end(t);
}

TEST(a_long_timeline_is_read_a_part_at_a_time)
{
    browse(long_walk(1));
    see(".wtrace");
    press("4", "G");
    see("step 50,002 of 50,002", "exit");
    press("g");
    see("step 1 of 50,002");
    press("f", "offset == 128 * 30000", "Enter");
    see("step 30,002 of 50,002", "● 30002");
    press("6");
    see("arg0[960000] = 16843009: set to 0x1 by a memset");
    quit_browser();
}

/* The predicate would take minutes, so no machine is quick enough to finish before the key. */
TEST(long_work_shows_progress_and_escape_cancels_it)
{
    const char *slow = "addr % 7 == 9";
    for (int i = 0; i < 40; i++)
        slow = format_text("%s||addr/(lane+%d)%%7==9", slow, i + 1);
    browse(long_walk(12));
    see(".wtrace");
    press("2", "f", slow, "Enter");
    see("Filtering ", "%  Esc cancels");
    press("Escape");
    see("Filtering was cancelled. Ctrl-L tries again.");
    press("C-l");
    see("%  Esc cancels");
    press("Q");
    await_exit(0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_trace_shows_what_it_has),
        cmocka_unit_test(a_cut_off_trace_shows_what_it_has),
        cmocka_unit_test(a_timeline_trace_shows_ranges_and_times),
        cmocka_unit_test(control_characters_of_a_trace_stay_text_in_every_view),
        cmocka_unit_test(the_largest_grid_zooms_down_to_its_last_thread),
        cmocka_unit_test(a_long_timeline_is_read_a_part_at_a_time),
        cmocka_unit_test(long_work_shows_progress_and_escape_cancels_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

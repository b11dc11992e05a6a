/* Every view, on traces that were recorded on a GPU. */
#include "tests/tui/screen.h"

TEST(five_keys_lead_from_the_finding_to_the_edge_a_thread_and_its_line)
{
    browse(EXAMPLE("stencil_halo_off_by_one"), .environment = "NO_COLOR=1");
    see("  1 error   oob-global     320 of 64,000 threads read past the end of `arg1`",
        "stencil_halo_off_by_one.cu:20", "exactly those with blockIdx.y*blockDim.y+threadIdx.y == arg3 - 1",
        "Enter open");
    press("Enter");
    see("(10,25) blocks of (32,8) threads", "     22 ...... ...... ......",
        "     24▶[xxxx] xxxxxx xxxxxx xxxxxx", "filter: finding(1)", "320 of 64,000 threads in launch 0");
    press("Enter");
    see("block (0,24), warp 7  32 of 32 threads match", "▶[####] ###### ######", "a cell is a warp");
    press("Enter");
    see("block (0,24), thread (0,7)  matches", "a cell is a thread");
    press("Enter");
    see("step 5 of 8", "● 5 ■■■■■■■■ load arg1+256000, 4 bytes", "warp 7, 32 lanes in arg1: out of bounds",
        "31 +256124 oob");
    press("Enter");
    see("320▶20     float south = field[min(y + 1", "320▶LDG.E R12,",
        "▶ load arg1+256000, 4 bytes  out of bounds");
    press("q", "q", "q");
    see("finding 1 of 1");
    press("q");
    await_exit(0);
}

TEST(a_nan_in_the_last_kernel_is_followed_to_its_birth_and_back)
{
    browse(EXAMPLE("softmax_without_max_shift"));
    see("nan-inf");
    press("2", "f", "store && nan", "Enter");
    see("softmax_rows <<<256, 256>>>", "63 threads", "2,688 threads", "!copy");
    press("G", "Enter", "Enter", "Enter", "Enter");
    see("launch 2 smooth_rows  block 5, thread 32", "step 6 of 7", "store arg1+5248 = nan", "w who wrote it");
    press("w");
    see("step 2 of 7", "its last load of a NaN");
    press("w");
    see("launch 1 mix_values  block 5, thread 32", "store arg2+5248 = nan", "the write that left the value");
    press("w", "w", "w");
    see("launch 0 softmax_rows  block 5, thread 35", "= v[j] / su", "The NaN is born here");
    press("6");
    see("arg1[5315] = nan: stored by block 5, thread 35 of launch 0");
    press("4", "b", "b", "b");
    see("launch 2 smooth_rows", "step 2 of 7");
    press("b", "b");
    see("step 6 of 7", "No value has been followed");
    quit_browser();
}

TEST(launches_and_copies_are_on_their_streams_with_their_stacks)
{
    browse(EXAMPLE("consumer_on_default_stream"));
    see("race-stream");
    press("2");
    see("2 launches on 2 streams", " │ ●     0 make_features <<<157, 256>>>", " ● │     1 quantize",
        "copy 39.1 KiB device-to-host", "on non-blocking stream 2", "arguments arg0=0x");
    press("/", "QUANT", "Enter");
    see("─ launch 1 ─", "arg2=40000", "on the default stream",
        "from      consumer_on_default_stream.cu:58  main");
    press("o");
    see("by stream", "─ launch 1 ─", "device-to-host\n │ ●     0 make_features");
    press("/", "nowhere", "Enter");
    see("No row has \"nowhere\"");
    quit_browser();
}

TEST(the_map_is_in_colour_and_shows_accesses_and_divergence)
{
    browse(EXAMPLE("stencil_halo_off_by_one"), "--finding 1");
    see("block (0,24)  32 of 256 threads match", "▀▀▀▀▀▀▀");
    assert_contains(colored_screen(), "\033[38;5;214m▀");
    press("Up", "Right");
    see("block (1,23)  0 of 256 threads match");
    press("n", "n");
    see("block (1,24)  32 of");
    press("Escape");
    see("accesses a thread", "block (1,24)  1,536 accesses");
    press("/", "3,2/5,1", "Enter", "+", "+");
    see("block (3,2), thread (5,1)  6 accesses");
    press("-", "-", "r", "25", "Enter");
    see("+1", "    225");
    quit_browser();

    browse(EXAMPLE("reduce_missing_barrier"));
    see("race-shared");
    press("3", "m", "Enter", "Down");
    see("idle lanes", "block 0, warp 1  idle in 31 of 160 lane steps");
    quit_browser();
}

TEST(the_timeline_steps_by_event_and_by_barrier_for_a_warp_or_a_thread)
{
    browse(EXAMPLE("reduce_missing_barrier.fixed"));
    see("reduce_missing_barrier.fixed.wtrace");
    press("4");
    see("block 0, thread 0", "step 1 of", "enter on SM");
    press("]");
    see("step 7 of", "barrier 0", "__syncthreads();");
    press(".");
    see("step 8 of", "8 lanes in shared, after 1 barrier", "7 +28", "8 ·");
    press("]");
    see("This warp has no later barrier");
    press("Right", "w");
    see("block 0, thread 32", "store shared+4");
    press("Right", "t");
    see("block 0, thread 33", "this thread's steps alone", "!store shared");
    press("G", "[", ",", "c");
    see("warptrace history", "--thread", " 0/33");
    quit_browser();
}

TEST(source_and_sass_follow_the_step_and_each_other)
{
    browse(EXAMPLE("stencil_halo_off_by_one"), .columns = 160, .rows = 40);
    see("oob-global");
    press("5", ".");
    see("64000▶17     float west = field[y * width + max(x - 1, 0)];", "64000▶01a0 LDG.E R7, desc[UR4]",
        "counts: lane events");
    press(".");
    see("64000▶18     float east", "64000 17");
    press("Down", "Right", "Enter");
    see("filter: pc == 0x1f0", "64,000 of 64,000 threads");
    press("5", "Left", "/", "0.125f", "Enter", "Enter");
    see("filter: line == 21");
    quit_browser();
}

TEST(memory_marks_bad_cells_and_takes_a_type_a_row_length_and_an_address)
{
    browse(EXAMPLE("stencil_halo_off_by_one"), "--finding 1");
    see("finding(1)");
    press("6");
    see("arg1, 256,000 bytes, as f32 in rows of 320", " 64000      oob      oob",
        "arg1[64000] is outside the 256,000 bytes");
    press("Up");
    see("arg1[63680]: written by a copy of 256,000 bytes from the host at");
    press("Enter");
    see("The trail ends: written by a copy");
    press("t", "r", "4", "Enter");
    see("as f64 in rows of 4", "arg1[31840]");
    press("/", "arg0+254720", "Enter");
    see("arg0[63680]: no earlier write was recorded since it was allocated");
    press(".", ".");
    see("▶ store arg0+254720", "arg0[63680]: stored by block (0,24), thread (0,7) of launch 0");
    press("a");
    see("arg1[0]");
    quit_browser();
}

TEST(a_race_shows_both_sides_and_what_is_between_them)
{
    browse(EXAMPLE("block_barrier_as_grid_barrier"), "--finding 1");
    see("block 1, thread 0", "block 0, thread 255", "▶ store arg1+1024", "▶ load arg1+1024",
        "● barrier 0, which starts epoch 1",
        "between   no barrier: each of those above holds for one block alone");
    press("Right", "Enter");
    see("block 0, thread 255", "after 1 barrier", "const float outflow");
    press("w");
    see("block 1, thread 0", "is not certain");
    quit_browser();

    browse(EXAMPLE("reduce_missing_barrier"), "--finding 1");
    see("▶ store shared+4", "▶ load shared+4", "between   no barrier of the block",
        "fix       put __syncthreads()");
    press("6");
    see("shared[1]: another warp writes it", "!unset");
    quit_browser();

    browse(EXAMPLE("consumer_on_default_stream"), "--finding 1");
    see("launch 1 (quantize)", "launch 0 (make_features)", "between   no event and no wait");
    quit_browser();
}

TEST(a_hang_shows_where_every_warp_stands)
{
    browse(EXAMPLE("skipped_split_never_signals"), "--finding 1");
    see("5 blocks unfinished, 187 ended", "5 warps polling at line 29  while (*now != split)",
        "15 warps waiting at line 33  __syncthreads();", "block (3,13)       A B B B", "block (7,13)");
    press("Down", "Right");
    see("warp 1, 32 lanes: waiting at line 33");
    press("Enter");
    see("block (4,13), thread 32", "skipped_split_never_signals.cu:33  __syncthreads();");
    press("7");
    see("The checks found no race");
    quit_browser();
}

TEST(a_finding_in_a_loop_opens_at_the_lap_that_failed)
{
    browse(EXAMPLE("tail_tile_not_zero_filled"), "--finding 1");
    see("a cell is");
    press("6");
    see("in rows of", "unset", "no earlier write was recorded");
    quit_browser();
}

TEST(a_recorded_timeline_has_its_ranges_streams_and_times)
{
    browse(EXAMPLE("timeline"));
    see("timeline.wtrace");
    press("2");
    see("4 launches on", "bars span", " us ", "; took ", "range     ", "!f filter", "!Enter thread map");
    press("7");
    see("The checks found no race, but 1 lists what was not checked.");
    quit_browser();
}

TEST(memory_cells_stand_under_their_columns)
{
    browse(EXAMPLE("stencil_halo_off_by_one"));
    see("oob-global");
    press("6");
    see("\n             +0       +1 ", "\n     0        -        - ", "\n   320        ·        · ");
    quit_browser();
}

TEST(a_search_that_finds_nothing_is_forgotten)
{
    browse(EXAMPLE("stencil_halo_off_by_one"), "--finding 1");
    see("finding(1)");
    press("4", "g", "/", "nowhere", "Enter");
    see("step 1 of 8", "No row has");
    press("Escape");
    see("f filter");
    press("n");
    see("step 5 of 8");
    press("Escape");
    see("!filter:");
    quit_browser();
}

TEST(a_vector_that_is_cut_short_still_shows_its_nan)
{
    browse(EXAMPLE("torch_log_of_negative"), "--finding 1", "NO_COLOR=1");
    see("a cell is");
    press("4");
    see("20 +4928 has nan", "21 +4944 {0.6");
    resize_screen(240, 40);
    see("20 +4928 {0.100543104, 0.19877349, nan, -0.333266}");
    quit_browser();
}

TEST(steps_without_source_lines_show_their_instructions)
{
    browse(EXAMPLE("torch_log_of_negative"), "--finding 1");
    see("a cell is");
    press("4");
    see("00c0  LDG.E.128 R8", "0d80  STG.E.128", "\n vectorized_elementwise_kernel+0xd80");
    quit_browser();
}

TEST(help_starts_with_the_keys_of_the_view_it_came_from)
{
    browse(EXAMPLE("missing_tail_guard"), "--finding 1");
    see("a cell is");
    press("?");
    see(" Map\n", "m                colour by matching threads", "Every view");
    press("G");
    see("While typing", "Ctrl-W           erase a word");
    press("q");
    see("a cell is");
    press("Tab");
    see("step ");
    quit_browser();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(five_keys_lead_from_the_finding_to_the_edge_a_thread_and_its_line),
        cmocka_unit_test(a_nan_in_the_last_kernel_is_followed_to_its_birth_and_back),
        cmocka_unit_test(launches_and_copies_are_on_their_streams_with_their_stacks),
        cmocka_unit_test(the_map_is_in_colour_and_shows_accesses_and_divergence),
        cmocka_unit_test(the_timeline_steps_by_event_and_by_barrier_for_a_warp_or_a_thread),
        cmocka_unit_test(source_and_sass_follow_the_step_and_each_other),
        cmocka_unit_test(memory_marks_bad_cells_and_takes_a_type_a_row_length_and_an_address),
        cmocka_unit_test(a_race_shows_both_sides_and_what_is_between_them),
        cmocka_unit_test(a_hang_shows_where_every_warp_stands),
        cmocka_unit_test(a_finding_in_a_loop_opens_at_the_lap_that_failed),
        cmocka_unit_test(a_recorded_timeline_has_its_ranges_streams_and_times),
        cmocka_unit_test(memory_cells_stand_under_their_columns),
        cmocka_unit_test(a_search_that_finds_nothing_is_forgotten),
        cmocka_unit_test(a_vector_that_is_cut_short_still_shows_its_nan),
        cmocka_unit_test(steps_without_source_lines_show_their_instructions),
        cmocka_unit_test(help_starts_with_the_keys_of_the_view_it_came_from),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

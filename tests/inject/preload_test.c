/* A bare LD_PRELOAD: the library, and the collector that a process starts for itself. */
#include <glob.h>
#include <stdlib.h>

#include "inject/asserts.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

#define PRODUCER (WT_BUILD_DIR "/tests/collector/producer")
#define PRELOAD ("LD_PRELOAD=" WT_BUILD_DIR "/lib/warptrace/libwarptrace.so")
#define preloaded(options, ...)                                                                              \
    run_program("env", "ASAN_OPTIONS=verify_asan_link_order=0", PRELOAD,                                     \
                format_text("WARPTRACE_OPTIONS=%s", options), __VA_ARGS__)

TEST(the_library_names_the_engine_and_needs_no_driver)
{
    run_result result = preloaded("", "printenv", "CUDA_INJECTION64_PATH");
    assert_contains(result.out, "/lib/warptrace/libwarptrace-warp.so\n");
    assert_string_equal(result.err, "");
}

TEST(the_options_choose_the_engine)
{
    static const char *const timeline[] = {"--engine timeline", "-o x --engine='timeline'",
                                           "--engine warp --engine=timeline"};
    for (size_t i = 0; i < sizeof timeline / sizeof *timeline; i++)
        assert_contains(preloaded(timeline[i], "printenv", "CUDA_INJECTION64_PATH").out,
                        "/libwarptrace-timeline.so\n");
    assert_contains(preloaded("-o timeline --engine warp", "printenv", "CUDA_INJECTION64_PATH").out,
                    "/libwarptrace-warp.so\n");
}

TEST(it_leaves_another_tool_in_place_and_says_so)
{
    run_result result =
        preloaded("", "CUDA_INJECTION64_PATH=/opt/other.so", "printenv", "CUDA_INJECTION64_PATH");
    assert_string_equal(result.out, "/opt/other.so\n");
    assert_contains(result.err, "another tool is attached");
}

TEST(the_trace_is_whole_when_the_process_exits)
{
    const char *path = scratch_path("a b.wtrace");
    assert_status(preloaded(format_text(" -o '%s'\t--values=all\r\n", path), PRODUCER, "copy", "3"), 0);
    const char *info = run_warptrace("info", path).out;
    assert_contains(info, ", complete");
    assert_contains(info, "--values all");
    assert_contains(info, "120 warp records");
}

TEST(processes_of_one_command_keep_their_traces_and_a_later_command_replaces_the_first)
{
    const char *options = format_text("-o %s", scratch_path("both.wtrace"));
    assert_status(preloaded(options, "sh", "-c", "\"$0\" copy 1 && \"$0\" copy 2", PRODUCER), 0);
    assert_status(preloaded(options, PRODUCER, "copy", "3"), 0);
    glob_t found;
    assert_int_equal(glob(scratch_path("both*.wtrace"), 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 2);
    assert_contains(run_warptrace("info", found.gl_pathv[0]).out, "80 warp records");
    assert_contains(run_warptrace("info", found.gl_pathv[1]).out, "120 warp records");
    globfree(&found);
}

TEST(bad_options_are_named)
{
    assert_contains(preloaded("--value", PRODUCER, "copy", "1").err, "--value");
    assert_contains(preloaded("run.wtrace", PRODUCER, "copy", "1").err, "'run.wtrace' is not an option");
    assert_contains(preloaded("-o 'open", PRODUCER, "copy", "1").err, "quote left open");
}

TEST(only_the_named_library_has_its_stderr_redirected)
{
    char *text = NULL;
    size_t size = 0;
    FILE *own = stderr, *stream = open_memstream(&text, &size);
    assert_false(wt_redirect_stderr_of("/libnothing.so", stream));
    assert_true(wt_redirect_stderr_of("/libcmocka.so", stream));
    print_error("from the library");
    assert_ptr_equal(stderr, own);
    assert_false(wt_redirect_stderr_of("/libcmocka.so", own)); /* it points at ours already */
    fclose(stream);
    assert_string_equal(text, "from the library");
    free(text);
}

int main(void)
{
    setenv("WARPTRACE_NVDISASM", "/nonexistent", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_library_names_the_engine_and_needs_no_driver),
        cmocka_unit_test(the_options_choose_the_engine),
        cmocka_unit_test(it_leaves_another_tool_in_place_and_says_so),
        cmocka_unit_test(the_trace_is_whole_when_the_process_exits),
        cmocka_unit_test(processes_of_one_command_keep_their_traces_and_a_later_command_replaces_the_first),
        cmocka_unit_test(bad_options_are_named),
        cmocka_unit_test(only_the_named_library_has_its_stderr_redirected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

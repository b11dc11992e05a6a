/* Runs a copy of the command in a tree of its own, against a fake driver. */
#include "tests/support/run.h"
#include "tests/support/test.h"

#define ENGINE "lib/warptrace/libwarptrace-warp.so"

static int make_tree(void **state)
{
    (void)state;
    assert_status(run_program("mkdir", "-p", scratch_path("bin"), scratch_path("lib/warptrace")), 0);
    assert_status(run_program("cp", WARPTRACE_PATH, scratch_path("bin")), 0);
    assert_status(run_program("cp", FAKE_DRIVER, scratch_path("libcuda.so.1")), 0);
    assert_status(run_program("cp", FAKE_DRIVER, scratch_path(ENGINE)), 0);
    return 0;
}

static void assert_doctor(const char *cuda, const char *variable, int status, const char *part)
{
    run_result result =
        run_program("env", "-i", format_text("LD_LIBRARY_PATH=%s", scratch_path("")),
                    format_text("FAKE_CUDA=%s", cuda), "WARPTRACE_NVDISASM=/bin/sh",
                    variable ? variable : "TERM=xterm", scratch_path("bin/warptrace"), "doctor");
    assert_status(result, status);
    assert_contains(result.out, part);
    assert_contains(result.out, status ? "This machine cannot record" : "This machine can record");
}

TEST(one_recent_gpu_is_enough)
{
    assert_doctor("13010 0 75", NULL, 0,
                  "ok    driver    for CUDA 13.1\nok    GPU 0     Fake 75, sm_75\nok    injector");
    assert_doctor("13010 0 75", NULL, 0, "so no --engine timeline");
    assert_doctor("13000 0 70 120", NULL, 0, "no    GPU 0     Fake 70, sm_70\n");
    assert_doctor("13000 0 70", NULL, 2, "needs sm_75");
}

TEST(trouble_with_the_driver_is_named)
{
    assert_doctor("12080 0 90", NULL, 2, "for CUDA 12.8\n                Recording needs one for CUDA 13");
    assert_doctor("13000 803 90", NULL, 2, "CUDA does not start: out of order (error 803)");
    assert_doctor("13000 100", "CUDA_VISIBLE_DEVICES=", 2, "CUDA_VISIBLE_DEVICES is set");
    scratch_file("libcuda.so.1", "", 0);
    assert_doctor("13000 0 90", NULL, 2, "Install NVIDIA's driver");
}

TEST(another_tool_is_named_and_not_loaded)
{
    assert_doctor("13000 0 90", "CUDA_INJECTION64_PATH=/opt/tool.so", 2,
                  "attached: CUDA_INJECTION64_PATH=/opt/tool.so");
}

TEST(the_injector_must_be_there_and_load)
{
    scratch_file(ENGINE, "", 0);
    assert_doctor("13000 0 90", NULL, 2, "Install the CUDA 13 toolkit in /usr/local/cuda");
    assert_status(run_program("rm", scratch_path(ENGINE)), 0);
    assert_doctor("13000 0 90", NULL, 2, "no " ENGINE " beside this command");
}

TEST(recording_works_without_nvdisasm)
{
    assert_doctor("13000 0 90", "WARPTRACE_NVDISASM=/nonexistent", 0, "can record, but without source lines");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(one_recent_gpu_is_enough, make_tree),
        cmocka_unit_test_setup(trouble_with_the_driver_is_named, make_tree),
        cmocka_unit_test_setup(another_tool_is_named_and_not_loaded, make_tree),
        cmocka_unit_test_setup(the_injector_must_be_there_and_load, make_tree),
        cmocka_unit_test_setup(recording_works_without_nvdisasm, make_tree),
    };
    return cmocka_run_group_tests_name("cli.doctor", tests, NULL, NULL);
}

#include "collector/symbols/sources.h"

#include <sys/stat.h>

#include "base/array.h"
#include "tests/collector/symbols/traces.h"

TEST(libraries_are_told_from_the_users_files)
{
    static const char *const libraries[] = {
        "/usr/local/cuda/bin/../targets/x86_64-linux/include/sm_30_intrinsics.hpp",
        "/opt/cuda-13.0/include/cccl/cuda/std/__atomic/api/reference.h",
        "/src/third_party/cub/cub/block/block_scan.cuh",
        "/usr/include/c++/12/bits/stl_algobase.h",
        "/home/user/venv/lib/python3.12/site-packages/triton/language/standard.py",
        "/pytorch/aten/src/ATen/native/cuda/CUDALoops.cuh",
        "/tmp/torchinductor_user/ab/kernel.py",
    };
    static const char *const own[] = {
        "scale.cu",
        "/home/user/cuda/scale.cu",
        "/src/app/include/cuda/kernels.cuh",
        "/src/lib/cubes/march.cu",
        "/home/user/torchinductor.py",
    };
    for (size_t i = 0; i < WT_COUNT(libraries); i++)
        if (!wt_is_library_path(libraries[i])) fail_msg("%s is a library's", libraries[i]);
    for (size_t i = 0; i < WT_COUNT(own); i++)
        if (wt_is_library_path(own[i])) fail_msg("%s is the user's", own[i]);
}

TEST(only_the_users_text_files_of_moderate_size_are_kept)
{
    static char huge[(4 << 20) + 1];
    memset(huge, 'x', sizeof huge);
    assert_int_equal(mkfifo(scratch_path("pipe.cu"), 0600), 0);
    assert_int_equal(mkdir(scratch_path("site-packages"), 0700), 0);
    const char *const paths[] = {
        scratch_file("own.cu", "int a;\r\n", 8),
        scratch_file("site-packages/library.h", "int b;\n", 7),
        scratch_file("binary.cu", "a\0b", 3),
        scratch_file("huge.cu", huge, sizeof huge),
        scratch_path("pipe.cu"),
        scratch_path("absent.cu"),
    };
    wt_writer *writer = begin_trace();
    wt_sources sources = {0};
    for (size_t i = 0; i < 2 * WT_COUNT(paths); i++) {
        uint32_t id;
        assert_true(wt_sources_add(&sources, writer, paths[i % WT_COUNT(paths)], &id, NULL));
        assert_int_equal(id, i % WT_COUNT(paths));
    }
    wt_map_free(&sources.ids);
    wt_reader *reader = read_back(writer);
    const wt_contents *trace = wt_reader_contents(reader);
    assert_int_equal(trace->source_count, WT_COUNT(paths));
    for (size_t i = 0; i < WT_COUNT(paths); i++) {
        assert_string_equal(trace->sources[i].path, paths[i]);
        assert_string_equal(trace->sources[i].text, i == 0 ? "int a;\r\n" : "");
        assert_int_equal(trace->sources[i].is_library, i == 1);
    }
    wt_reader_close(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(libraries_are_told_from_the_users_files),
        cmocka_unit_test(only_the_users_text_files_of_moderate_size_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "collector/symbols/cache.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/run.h"
#include "tests/support/test.h"

static const char text[] = "/*0000*/ EXIT ;\n";

static wt_cache_key key(unsigned number)
{
    return (wt_cache_key){{0, number}};
}

static const char *entry_path(const char *folder, unsigned number)
{
    return format_text("%s/%032x.sass.gz", folder, number);
}

static bool holds(const char *folder, unsigned number)
{
    char *found = wt_cache_get(folder, key(number));
    if (!found) return false;
    assert_string_equal(found, text);
    free(found);
    return true;
}

static void assert_folder(const char *expected)
{
    char *folder = wt_cache_folder();
    assert_string_equal(folder ? folder : "none", expected);
    free(folder);
}

TEST(the_folder_follows_the_environment)
{
    setenv("XDG_CACHE_HOME", "/caches", 1);
    setenv("HOME", "/home/user", 1);
    assert_folder("/caches/warptrace");
    setenv("XDG_CACHE_HOME", "relative", 1);
    assert_folder("/home/user/.cache/warptrace");
    unsetenv("HOME");
    assert_folder("none");
}

TEST(a_text_comes_back_unless_it_is_damaged)
{
    const char *folder = scratch_path("not/yet/made");
    assert_false(holds(folder, 1));
    wt_cache_put(folder, key(1), text, strlen(text));
    assert_true(holds(folder, 1));
    assert_false(holds(folder, 2));
    size_t size_bytes;
    read_whole_file(entry_path(folder, 1), &size_bytes);
    while (size_bytes-- > 0) {
        assert_int_equal(truncate(entry_path(folder, 1), (off_t)size_bytes), 0);
        assert_false(holds(folder, 1));
    }
}

TEST(an_unusable_cache_holds_nothing)
{
    const char *const folders[] = {NULL, format_text("%s/below", scratch_file("file", "", 0))};
    for (size_t i = 0; i < 2; i++) {
        wt_cache_put(folders[i], key(1), text, strlen(text));
        wt_cache_trim(folders[i], 0);
        assert_false(holds(folders[i], 1));
    }
}

TEST(trimming_keeps_what_was_used_last_and_other_files)
{
    const char *folder = scratch_path("trimmed");
    for (unsigned i = 1; i <= 3; i++) {
        wt_cache_put(folder, key(i), text, strlen(text));
        assert_int_equal(utimensat(AT_FDCWD, entry_path(folder, i), (struct timespec[]){{i, 0}, {i, 0}}, 0),
                         0);
    }
    const char *other = scratch_file("trimmed/notes.txt", text, strlen(text));
    assert_true(holds(folder, 1));
    struct stat status;
    assert_int_equal(stat(entry_path(folder, 1), &status), 0);
    wt_cache_trim(folder, 2 * (uint64_t)(status.st_blocks ? status.st_blocks * 512 : status.st_size));
    assert_true(holds(folder, 1) && !holds(folder, 2) && holds(folder, 3));
    wt_cache_trim(folder, 0);
    assert_int_equal(access(other, F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_folder_follows_the_environment),
        cmocka_unit_test(a_text_comes_back_unless_it_is_damaged),
        cmocka_unit_test(an_unusable_cache_holds_nothing),
        cmocka_unit_test(trimming_keeps_what_was_used_last_and_other_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

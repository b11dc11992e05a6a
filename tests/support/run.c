#include "tests/support/run.h"

#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "tests/support/test.h"

enum { OPEN_FOLDERS = 16, SIGNALLED = 128 };

static WT_ARRAY(void *) kept; /* reachable, so that leak checkers stay quiet */
static char *folder;
static pid_t folder_owner;

static void *keep(void *memory)
{
    assert_non_null(memory);
    assert_true(wt_array_push(&kept, memory));
    return memory;
}

const char *format_text(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    assert_true(length >= 0);
    return keep(text);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    if (getpid() == folder_owner) nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    if (!folder) {
        const char *parent = getenv("TMPDIR");
        assert_true(asprintf(&folder, "%s/warptrace-test-XXXXXX", parent ? parent : "/tmp") > 0);
        assert_non_null(mkdtemp(folder));
        folder_owner = getpid();
        atexit(remove_folder);
    }
    return format_text("%s/%s", folder, name);
}

const char *scratch_file(const char *name, const void *data, size_t size_bytes)
{
    const char *path = scratch_path(name);
    unlink(path); /* truncating instead makes some file systems wait for the disk */
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size_bytes, file), size_bytes);
    assert_int_equal(fclose(file), 0);
    return path;
}

char *read_whole_file(const char *path, size_t *size_bytes)
{
    struct stat status;
    if (stat(path, &status) != 0) fail_msg("cannot read %s", path);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = (size_t)status.st_size;
    char *data = keep(calloc(size + 1, 1));
    assert_int_equal(fread(data, 1, size, file), size);
    fclose(file);
    if (size_bytes) *size_bytes = size;
    return data;
}

run_result run_arguments(const char *const *arguments)
{
    const char *out = scratch_file(".stdout", "", 0), *err = scratch_file(".stderr", "", 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out, O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err, O_WRONLY, 0);
    pid_t child;
    int failure = posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure) fail_msg("cannot run %s: %s", arguments[0], strerror(failure));
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return (run_result){WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status),
                        read_whole_file(out, NULL), read_whole_file(err, NULL)};
}

void check_status(run_result result, int expected, const char *file, int line)
{
    if (result.status == expected) return;
    fail_msg("%s:%d: exit status %d, not %d\nstdout:\n%s\nstderr:\n%s", file, line, result.status, expected,
             result.out, result.err);
}

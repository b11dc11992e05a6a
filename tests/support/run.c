#include "tests/support/run.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/system.h"
#include "collector/protocol.h"
#include "tests/support/test.h"

enum { OPEN_FOLDERS = 16, SIGNALLED = 128, NAP_MS = 5, MOST_NAPS = 24000 };

static WT_ARRAY(void *) kept; /* reachable, so that leak checkers stay quiet */
static wt_map unfinished;     /* by process id */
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

static started_program spawn(const char *const *arguments, const char *name,
                             const posix_spawnattr_t *attributes)
{
    started_program program = {.out_path = scratch_file(format_text("%s.stdout", name), "", 0),
                               .err_path = scratch_file(format_text("%s.stderr", name), "", 0)};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, program.out_path, O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, program.err_path, O_WRONLY, 0);
    int failure =
        posix_spawnp(&program.pid, arguments[0], &actions, attributes, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure) fail_msg("cannot run %s: %s", arguments[0], strerror(failure));
    return program;
}

static run_result reap(started_program program)
{
    int status;
    assert_int_equal(waitpid(program.pid, &status, 0), program.pid);
    return (run_result){WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status),
                        read_whole_file(program.out_path, NULL), read_whole_file(program.err_path, NULL)};
}

run_result run_arguments(const char *const *arguments)
{
    return reap(spawn(arguments, "", NULL));
}

static void kill_unfinished(void)
{
    for (wt_map_entry *group = NULL; (group = wt_map_next(&unfinished, group));)
        kill(-(pid_t)group->key, SIGKILL);
}

started_program start_arguments(const char *const *arguments)
{
    static unsigned started;
    if (!started++) atexit(kill_unfinished);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all); /* a shell's background job ignores Ctrl-C */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    started_program program = spawn(arguments, format_text(".%u", started), &attributes);
    posix_spawnattr_destroy(&attributes);
    assert_true(wt_map_set(&unfinished, (uint64_t)program.pid, true));
    return program;
}

bool has_ended(started_program program)
{
    siginfo_t child = {0};
    return waitid(P_PID, (id_t)program.pid, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && child.si_pid;
}

run_result finish_program(started_program program)
{
    await_true(has_ended(program));
    wt_map_remove(&unfinished, (uint64_t)program.pid);
    return reap(program);
}

void nap_or_fail(unsigned naps, const char *condition)
{
    if (naps == MOST_NAPS) fail_msg("waited in vain for: %s", condition);
    wt_sleep_ns(NAP_MS * WT_MILLISECOND_NS);
}

const char *recording_command(void)
{
    const char *command = scratch_path("installed/bin/warptrace");
    const char *script =
        "mkdir -p \"$1/bin\" \"$1/lib/warptrace\" && cp \"$0\" \"$1/bin\" && : >\"$1/lib/warptrace/$2\"";
    if (access(command, X_OK) != 0)
        assert_status(
            run_program("sh", "-c", script, WARPTRACE_PATH, scratch_path("installed"), WT_WARP_LIBRARY), 0);
    return command;
}

void check_status(run_result result, int expected, const char *file, int line)
{
    if (result.status == expected) return;
    fail_msg("%s:%d: exit status %d, not %d\nstdout:\n%s\nstderr:\n%s", file, line, result.status, expected,
             result.out, result.err);
}

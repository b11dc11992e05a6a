#include "collector/symbols/nvdisasm.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"
#include "base/paths.h"
#include "base/system.h"
#include "collector/symbols/names.h"
#include "collector/symbols/symbolizer.h"

enum {
    TIME_LIMIT_PATIENCES = 5,
    GLANCE_MS = 100,
    STARVED_GLANCES = 30,
    HURRIED_GLANCES = 5,
    STARVED_SHARE = 8, /* a starved call has had less than this part of a core */
    MAX_OUTPUT_BYTES = 1 << 30,
    READ_BYTES = 1 << 16,
    MESSAGE_BYTES = 200
};

typedef WT_ARRAY(char) text_buffer;

typedef struct {
    pid_t child;
    bool is_idle; /* it only gets the cores that nothing else wants */
    bool was_starved;
} call;

static atomic_bool has_hung; /* each queued call would then cost the same wait */
static atomic_bool is_interrupted;
static atomic_int hurries;

void wt_hurry_nvdisasm(int change)
{
    hurries += change;
}

void wt_interrupt_nvdisasm(bool interrupted)
{
    is_interrupted = interrupted;
}

/* The path, if it is a program. */
static char *program_in(const char *folder, size_t folder_bytes, const char *name)
{
    char *path;
    if (folder_bytes == 0 || asprintf(&path, "%.*s%s", (int)folder_bytes, folder, name) < 0) return NULL;
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0) return path;
    free(path);
    return NULL;
}

static char *program_beside_command(void)
{
    char *path = wt_find_library("nvdisasm");
    char *found = path ? program_in(path, strlen(path), "") : NULL;
    free(path);
    return found;
}

char *wt_find_nvdisasm(void)
{
    static const char usual_toolkit[] = "/usr/local/cuda";
    const char *chosen = getenv("WARPTRACE_NVDISASM"), *toolkit = getenv("CUDA_HOME");
    if (chosen && *chosen) return program_in(chosen, strlen(chosen), "");
    char *found = program_beside_command();
    for (const char *rest = getenv("PATH"); !found && rest && *rest; rest += *rest == ':') {
        size_t length = strcspn(rest, ":");
        found = program_in(rest, length, "/nvdisasm");
        rest += length;
    }
    if (!found && toolkit) found = program_in(toolkit, strlen(toolkit), "/bin/nvdisasm");
    return found ? found : program_in(usual_toolkit, strlen(usual_toolkit), "/bin/nvdisasm");
}

/* The caller frees the array, but not its strings. */
static char **environment_without_injector(void)
{
    size_t count = 0, kept = 0;
    while (environ && environ[count])
        count++;
    char **variables = calloc(count + 1, sizeof *variables);
    for (size_t i = 0; variables && i < count; i++)
        if (!wt_starts_with(environ[i], "LD_PRELOAD=") &&
            !wt_starts_with(environ[i], "CUDA_INJECTION64_PATH="))
            variables[kept++] = environ[i];
    return variables;
}

/* "3,17,20" */
static char *list_symbols(const wt_cubin *cubin, const size_t *indexes, size_t count)
{
    size_t function_count, room = count * sizeof "4294967295" + 1, length = 0;
    const wt_cubin_function *functions = wt_cubin_functions(cubin, &function_count);
    char *list = calloc(room, 1);
    for (size_t i = 0; list && i < count; i++)
        length += (size_t)snprintf(list + length, room - length, "%s%u", i ? "," : "",
                                   functions[indexes[i]].symbol_index);
    return list;
}

/* `streams` become its input, output and error output. Returns 0 or an errno. */
static int spawn(const char *program, char *symbols, const int streams[3], pid_t *child)
{
    char **environment = environment_without_injector();
    if (!environment) return ENOMEM;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    int problem = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    for (int fd = STDIN_FILENO; !problem && fd <= STDERR_FILENO; fd++)
        problem = posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
    char *arguments[] = {(char *)program, "-c", "-gi", "-fun", symbols, "/proc/self/fd/0", NULL};
    if (!problem) problem = posix_spawn(child, program, &actions, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(environment);
    return problem;
}

static bool is_starved(const call *running, uint64_t waited_ns)
{
    clockid_t clock;
    struct timespec used;
    uint64_t glances = hurries ? HURRIED_GLANCES : STARVED_GLANCES;
    return running->is_idle && waited_ns >= glances * GLANCE_MS * WT_MILLISECOND_NS &&
           clock_getcpuclockid(running->child, &clock) == 0 && clock_gettime(clock, &used) == 0 &&
           (uint64_t)used.tv_sec * WT_SECOND_NS + (uint64_t)used.tv_nsec < waited_ns / STARVED_SHARE;
}

/* It counts glances and not the clock's time, which also passes while this process is stopped. */
static bool read_output(call *running, int fd, text_buffer *output, wt_error *error)
{
    uint64_t limit_ns = TIME_LIMIT_PATIENCES * wt_patience_ns();
    for (uint64_t waited_ns = 0; waited_ns < limit_ns && !has_hung;) {
        if (is_interrupted) return wt_fail(error, "warptrace was interrupted");
        if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, GLANCE_MS) <= 0) {
            waited_ns += GLANCE_MS * WT_MILLISECOND_NS;
            running->was_starved = is_starved(running, waited_ns);
            if (running->was_starved) return wt_fail(error, "it got no processor time");
            continue;
        }
        if (output->count > MAX_OUTPUT_BYTES) return wt_fail(error, "it printed more than 1 GiB");
        if (!wt_array_reserve(output, READ_BYTES + 1)) return wt_fail_memory(error);
        ssize_t got = read(fd, output->items + output->count, READ_BYTES);
        if (got < 0 && errno != EINTR) return wt_fail(error, "cannot read its output: %m");
        if (got > 0) output->count += (size_t)got;
        output->items[output->count] = 0;
        if (got == 0) return true;
    }
    has_hung = true;
    return wt_fail(error, "it ran for more than %" PRIu64 " seconds", limit_ns / WT_SECOND_NS);
}

static bool finish(call *running, int output_fd, int message_fd, text_buffer *output, wt_error *error)
{
    pid_t child = running->child;
    if (running->is_idle) sched_setscheduler(child, SCHED_IDLE, &(struct sched_param){0});
    bool ok = read_output(running, output_fd, output, error);
    if (!ok) kill(-child, SIGKILL); /* with its children, if it is a script */
    /* If another part of the process reaps the child, its output is left to speak for it. */
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (!ok || status == 0) return ok;
    char message[MESSAGE_BYTES] = {0};
    if (pread(message_fd, message, sizeof message - 1, 0) > 0)
        return wt_fail(error, "%.*s", (int)strcspn(message, "\n"), message);
    return WIFSIGNALED(status) ? wt_fail(error, "it was ended by signal %d", WTERMSIG(status))
                               : wt_fail(error, "it exited with status %d", WEXITSTATUS(status));
}

static bool write_image(int fd, const wt_cubin_image *image)
{
    for (size_t done = 0; done < image->size_bytes;) {
        ssize_t written =
            TEMP_FAILURE_RETRY(pwrite(fd, image->bytes + done, image->size_bytes - done, (off_t)done));
        if (written <= 0) return false;
        done += (size_t)written;
    }
    return true;
}

static char *run_once(call *running, const char *program, const wt_cubin *cubin, const size_t *indexes,
                      size_t count, wt_error *error)
{
    int image_fd = memfd_create("cubin", MFD_CLOEXEC), pipe_fds[2] = {-1, -1};
    bool ok =
        image_fd >= 0 && write_image(image_fd, wt_cubin_get_image(cubin)) && pipe2(pipe_fds, O_CLOEXEC) == 0;
    int message_fd = ok ? memfd_create("messages", MFD_CLOEXEC) : -1;
    char *symbols = message_fd >= 0 ? list_symbols(cubin, indexes, count) : NULL;
    if (symbols) errno = spawn(program, symbols, (int[]){image_fd, pipe_fds[1], message_fd}, &running->child);
    ok = (symbols && errno == 0) || wt_fail(error, "cannot run %s: %m", program);
    if (pipe_fds[1] >= 0) close(pipe_fds[1]);
    text_buffer output = {0};
    ok = ok && finish(running, pipe_fds[0], message_fd, &output, error);
    const int fds[] = {image_fd, pipe_fds[0], message_fd};
    for (size_t i = 0; i < WT_COUNT(fds); i++)
        if (fds[i] >= 0) close(fds[i]);
    free(symbols);
    if (ok) return output.items;
    free(output.items);
    return NULL;
}

/* A core that nvdisasm took from the drain would stall the GPU. But on a machine that is always busy an idle
 * process hardly runs, and only a new one can have its priority back. */
char *wt_run_nvdisasm(const char *program, const wt_cubin *cubin, const size_t *indexes, size_t count,
                      wt_error *error)
{
    static atomic_bool is_machine_busy;
    call first = {.is_idle = !is_machine_busy && !hurries};
    char *output = run_once(&first, program, cubin, indexes, count, error);
    if (!first.was_starved) return output;
    if (!hurries) is_machine_busy = true;
    return run_once(&(call){0}, program, cubin, indexes, count, error);
}

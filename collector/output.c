#include "collector/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/parse.h"
#include "base/system.h"
#include "format/reader.h"

static const mode_t OWNER_ONLY = S_IRUSR | S_IWUSR;

typedef WT_ARRAY(char *) strings;

static void free_strings(strings *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
}

/* A process's `cmdline` or `environ`; empty if it is gone. */
static strings read_strings(pid_t pid, const char *name)
{
    strings list = {0};
    char path[64], *text = NULL;
    size_t capacity = 0;
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    FILE *file = fopen(path, "re");
    if (!file) return list;
    while (getdelim(&text, &capacity, '\0', file) > 0 && wt_array_push(&list, text))
        text = NULL;
    free(text);
    fclose(file);
    return list;
}

static const char *find_variable(const strings *environment, const char *name, size_t length)
{
    for (size_t i = 0; i < environment->count; i++)
        if (strncmp(environment->items[i], name, length) == 0 && environment->items[i][length] == '=')
            return environment->items[i] + length + 1;
    return NULL;
}

static bool put_variable(FILE *out, pid_t pid, const char *name, size_t length)
{
    strings environment = read_strings(pid, "environ");
    const char *value = find_variable(&environment, name, length);
    bool is_set = value && fputs(value, out) >= 0;
    free_strings(&environment);
    return is_set;
}

static void read_rank(pid_t pid, wt_process *process)
{
    /* The innermost launcher first: srun may start mpirun, and either may start torchrun. */
    static const char *const names[] = {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
                                        "SLURM_PROCID"};
    strings environment = read_strings(pid, "environ");
    for (size_t i = 0; !process->has_rank && i < WT_COUNT(names); i++) {
        const char *value = find_variable(&environment, names[i], strlen(names[i]));
        uint64_t rank;
        process->has_rank = value && wt_parse_number(value, 0, UINT32_MAX, &rank, NULL);
        if (process->has_rank) process->rank = (uint32_t)rank;
    }
    free_strings(&environment);
}

/* With a pid of 0, variables expand to nothing. */
static bool write_expansion(FILE *out, const char *pattern, pid_t pid, wt_error *error)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host);
    for (const char *at = pattern; *at; at++) {
        if (*at != '%' || *++at == '%') {
            fputc(*at, out);
        } else if (*at == 'p') {
            fprintf(out, "%d", pid);
        } else if (*at == 'h') {
            fputs(host, out);
        } else if (*at == 'q' && at[1] == '{' && strchr(at, '}')) {
            const char *name = at + 2;
            at = strchr(at, '}');
            if (pid && !put_variable(out, pid, name, (size_t)(at - name)))
                return wt_fail(error, "cannot name the file %s: %.*s is not set for process %d", pattern,
                               (int)(at - name), name, pid);
        } else {
            return wt_fail(error, "%s: after %% must come p, h, q{NAME} or %%", pattern);
        }
    }
    return true;
}

char *wt_output_expand(const char *pattern, pid_t pid, wt_error *error)
{
    char *path = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&path, &size);
    bool ok = out ? write_expansion(out, pattern, pid, error) : wt_fail_memory(error);
    if (out) fclose(out);
    if (ok) return path;
    free(path);
    return NULL;
}

static bool fail_to_write(const char *path, wt_error *error)
{
    return wt_fail(error, "cannot write %s: %s. Name another file with -o", path, strerror(errno));
}

static bool may_replace(int fd, const char *path, wt_error *error)
{
    struct stat file;
    if (fstat(fd, &file) != 0) return fail_to_write(path, error);
    return !file.st_size || !S_ISREG(file.st_mode) || wt_trace_run_id(fd) ||
           wt_fail(
               error,
               "%s exists and is not a trace, so it is left alone. Remove it, or name another file with -o",
               path);
}

bool wt_output_preflight(const char *pattern, wt_error *error)
{
    if (!*pattern) return wt_fail(error, "the trace's name is empty");
    char *path = wt_output_expand(pattern, 0, error);
    if (!path) return false;
    const char *percent = strchr(pattern, '%');
    int fd = percent ? -1 : open(path, O_RDWR | O_CLOEXEC);
    bool ok = true;
    if (fd >= 0)
        ok = may_replace(fd, path, error);
    else if ((!percent && errno != ENOENT) ||
             (!(percent && strchr(percent, '/')) && access(dirname(path), W_OK | X_OK)))
        ok = fail_to_write(pattern, error);
    if (fd >= 0) close(fd);
    free(path);
    return ok;
}

static char *with_pid(const char *path, pid_t pid)
{
    const char *name = strrchr(path, '/'), *dot = strrchr(name ? name : path, '.');
    if (!dot) dot = path + strlen(path);
    char *longer;
    return asprintf(&longer, "%.*s.%d%s", (int)(dot - path), path, pid, dot) < 0 ? NULL : longer;
}

/* As by another rank that has a warptrace of its own, and has ended already. */
static bool was_written_meanwhile(const struct stat *file, const wt_capture *capture)
{
    uint64_t written_ns = wt_timespec_ns(file->st_mtim);
    return capture->start_unix_ns && written_ns > capture->start_unix_ns && written_ns <= wt_unix_ns();
}

/* Takes the file's lock if it is free, and makes the file private. Another user's trace cannot be made so. A
 * device, such as /dev/null, is for all to use. */
static bool is_in_use(int fd, const wt_capture *capture)
{
    struct stat file;
    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode)) return false;
    if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return true;
    uint64_t run_id = wt_trace_run_id(fd);
    if (file.st_size && !run_id) return false;
    if (run_id && (run_id == capture->run_id || was_written_meanwhile(&file, capture))) return true;
    return fchmod(fd, OWNER_ONLY) != 0 && run_id && file.st_uid != geteuid();
}

/* Returns the file, emptied and locked. The name may be replaced, also on failure. */
static int claim(char **path, pid_t pid, const wt_capture *capture, wt_error *error)
{
    for (;;) {
        int fd = open(*path, O_RDWR | O_CREAT | O_CLOEXEC, OWNER_ONLY);
        if (fd < 0) {
            fail_to_write(*path, error);
            return -1;
        }
        bool is_taken = is_in_use(fd, capture);
        if (!is_taken && may_replace(fd, *path, error) &&
            (ftruncate(fd, 0) == 0 || errno == EINVAL /* a device */ || fail_to_write(*path, error)))
            return fd;
        close(fd);
        if (!is_taken) return -1;
        char *longer = with_pid(*path, pid);
        if (!longer) {
            wt_error_set(error, "out of memory");
            return -1;
        }
        free(*path);
        *path = longer;
    }
}

static wt_writer *start_trace(int fd, const char *path, const wt_capture *capture, pid_t pid,
                              char *const *arguments, wt_error *error)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host);
    strings live = arguments ? (strings){0} : read_strings(pid, "cmdline");
    wt_process process = {
        .run_id = capture->run_id,
        .pid = (uint64_t)pid,
        .start_unix_ns = wt_unix_ns(),
        .engine = capture->engine,
        .values = capture->engine == WT_ENGINE_TIMELINE ? WT_VALUES_NONE : capture->values,
        .version = WT_VERSION,
        .host_name = host,
        .arguments = (const char *const *)(arguments ? arguments : live.items),
        .argument_count = live.count,
    };
    while (arguments && arguments[process.argument_count])
        process.argument_count++;
    read_rank(pid, &process);
    wt_writer *writer = wt_writer_open(fd, path, &process, error);
    if (writer && capture->omits_sources) wt_writer_omit_source_text(writer);
    free_strings(&live);
    return writer;
}

wt_writer *wt_output_open(const wt_capture *capture, pid_t pid, char *const *arguments,
                          wt_recording *recording, wt_error *error)
{
    char *name = wt_output_expand(capture->output, pid, error);
    size_t plain_length = name ? strlen(name) : 0;
    int fd = name ? claim(&name, pid, capture, error) : -1;
    wt_writer *writer = fd < 0 ? NULL : start_trace(fd, name, capture, pid, arguments, error);
    if (!writer) {
        free(name);
        return NULL;
    }
    recording->path = name;
    recording->engine = capture->engine;
    /* No other run wants a name with this process's id, and there can be more of those than descriptors. */
    bool has_pid = strlen(name) != plain_length || strstr(capture->output, "%p");
    if (!has_pid) recording->lock_fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return writer;
}

void wt_output_release(wt_recording *recording)
{
    if (recording->lock_fd > 0) close(recording->lock_fd);
    free(recording->path);
}

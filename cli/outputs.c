#include "cli/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/options.h"
#include "collector/output.h"

enum { MAX_TARGETS = WT_FORMAT_COUNT + 1, NEW_FILE_MODE = 0666 };

static const struct {
    const char *name;
    wt_report_writer *write;
} formats[WT_FORMAT_COUNT] = {
    [WT_AS_TEXT] = {"text", wt_report_write_text},    [WT_AS_JSON] = {"json", wt_report_write_json},
    [WT_AS_JUNIT] = {"junit", wt_report_write_junit}, [WT_AS_SARIF] = {"sarif", wt_report_write_sarif},
    [WT_AS_HTML] = {"html", wt_report_write_html},
};

typedef struct {
    wt_report_format format;
    const char *option;
    const char *path; /* NULL for standard output */
} target;

/* Files first: a reader that closes standard output early, as `head` does, must not cost them. */
static size_t list_targets(const wt_outputs *outputs, target targets[MAX_TARGETS])
{
    size_t count = 0;
    for (wt_report_format format = 0; format < WT_FORMAT_COUNT; format++)
        if (outputs->files[format])
            targets[count++] = (target){format, formats[format].name, outputs->files[format]};
    targets[count++] = (target){outputs->format, "output", outputs->path};
    return count;
}

bool wt_outputs_set_format(wt_outputs *outputs, const char *name, wt_error *error)
{
    for (outputs->format = 0; outputs->format < WT_FORMAT_COUNT; outputs->format++)
        if (strcmp(name, formats[outputs->format].name) == 0) return true;
    return wt_fail(error, "'%s' is not one of text, json, junit, sarif, html", name);
}

bool wt_outputs_add_file(wt_outputs *outputs, wt_report_format format, const char *pattern, wt_error *error)
{
    if (!*pattern || *pattern == '-')
        return wt_fail(error, "'%s' is no file name; --format %s writes to standard output", pattern,
                       formats[format].name);
    if (outputs->files[format]) return wt_fail(error, "give one file for each format");
    outputs->files[format] = wt_output_expand(pattern, getpid(), error);
    return outputs->files[format];
}

void wt_outputs_free(wt_outputs *outputs)
{
    for (size_t i = 0; i < WT_FORMAT_COUNT; i++)
        free(outputs->files[i]);
    *outputs = (wt_outputs){0};
}

static bool fail_to_write(const char *path, wt_error *error)
{
    return wt_fail(error, "cannot write %s: %s", path, strerror(errno));
}

/* The absolute path without links of a file that need not exist. False if its folder doesn't. */
static bool resolve(const char *path, char resolved[PATH_MAX])
{
    if (realpath(path, resolved)) return true;
    char copy[PATH_MAX], folder[PATH_MAX];
    const char *slash = strrchr(path, '/');
    if (errno != ENOENT || !*path || (slash && !slash[1])) return false;
    snprintf(copy, sizeof copy, "%s", path);
    if (!realpath(dirname(copy), folder)) return false;
    errno = ENAMETOOLONG;
    return snprintf(resolved, PATH_MAX, "%s/%s", folder, slash ? slash + 1 : path) < PATH_MAX;
}

/* Whether it is written into, not replaced: a device, a pipe, or an open file such as /dev/stdout. */
static bool is_stream(const char *path)
{
    struct stat status, open_file;
    if (stat(path, &status) != 0) return false;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (fstat(fd, &open_file) == 0 && open_file.st_dev == status.st_dev &&
            open_file.st_ino == status.st_ino)
            return true;
    return !S_ISREG(status.st_mode);
}

static bool is_same_file(const char *path, const char *other_path)
{
    char one[PATH_MAX], other[PATH_MAX];
    return path && other_path && !is_stream(path) && resolve(path, one) && resolve(other_path, other) &&
           strcmp(one, other) == 0;
}

static bool is_trace(const char *path)
{
    FILE *file = fopen(path, "rbe");
    bool found = file && wt_trace_run_id(fileno(file)) != 0;
    if (file) fclose(file);
    return found;
}

static bool check_target(const target *to, wt_error *error)
{
    struct stat status;
    if (stat(to->path, &status) == 0) {
        if (S_ISDIR(status.st_mode)) return wt_fail(error, "cannot write %s: it is a folder", to->path);
        if (S_ISREG(status.st_mode) && is_trace(to->path))
            return wt_fail(error, "%s is a trace, and --%s would overwrite it", to->path, to->option);
        if (access(to->path, W_OK) != 0) return fail_to_write(to->path, error);
    }
    char resolved[PATH_MAX];
    return is_stream(to->path) ||
           (resolve(to->path, resolved) && access(dirname(resolved), W_OK | X_OK) == 0) ||
           fail_to_write(to->path, error);
}

bool wt_outputs_check(const wt_outputs *outputs, wt_error *error)
{
    target targets[MAX_TARGETS];
    size_t count = list_targets(outputs, targets);
    for (size_t i = 0; i < count; i++) {
        if (targets[i].path && !check_target(&targets[i], error)) return false;
        for (size_t k = 0; k < i; k++)
            if (is_same_file(targets[i].path, targets[k].path))
                return wt_fail(error, "--%s and --%s both name %s", targets[k].option, targets[i].option,
                               targets[i].path);
    }
    return true;
}

bool wt_outputs_spare(const wt_outputs *outputs, const char *path, const char *what, wt_error *error)
{
    target targets[MAX_TARGETS];
    for (size_t i = list_targets(outputs, targets); i-- > 0;)
        if (is_same_file(targets[i].path, path))
            return wt_fail(error, "%s holds %s, and --%s would overwrite it", path, what, targets[i].option);
    return true;
}

/* A file that is being written. */
typedef struct {
    FILE *out;
    const char *path;
    char final[PATH_MAX], temporary[PATH_MAX + 32]; /* empty for a stream */
} draft;

static mode_t mode_for(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0) return status.st_mode & ACCESSPERMS;
    mode_t mask = umask(0);
    umask(mask);
    return NEW_FILE_MODE & ~mask;
}

static bool begin_file(draft *file, const char *path, wt_error *error)
{
    *file = (draft){.out = stdout, .path = path};
    if (!path) return true;
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file sizes fails the write, and the draft is removed */
    if (is_stream(path)) return (file->out = fopen(path, "ae")) || fail_to_write(path, error);
    if (!resolve(path, file->final)) return fail_to_write(path, error);
    snprintf(file->temporary, sizeof file->temporary, "%.*s/.warptrace-XXXXXX",
             (int)(strrchr(file->final, '/') - file->final), file->final);
    int fd = mkostemp(file->temporary, O_CLOEXEC);
    if (fd < 0) return fail_to_write(path, error);
    (void)fchmod(fd, mode_for(file->final)); /* some file systems have no modes */
    file->out = fdopen(fd, "w");
    if (file->out) return true;
    close(fd);
    unlink(file->temporary);
    return wt_fail_memory(error);
}

/* Failed writes to standard output are noticed when the command ends. */
static bool end_file(draft *file, bool is_whole, wt_error *error)
{
    bool is_written = fflush(file->out) == 0 && !ferror(file->out);
    bool ok = (is_written || !file->path || fail_to_write(file->path, error)) &&
              (is_whole || wt_fail_memory(error));
    if (file->path && fclose(file->out) != 0 && ok) ok = fail_to_write(file->path, error);
    if (!*file->temporary) return ok;
    ok = ok && (rename(file->temporary, file->final) == 0 || fail_to_write(file->path, error));
    if (!ok) unlink(file->temporary);
    return ok;
}

bool wt_outputs_write(const wt_outputs *outputs, const wt_report *report, wt_report_style style)
{
    target targets[MAX_TARGETS];
    bool all_written = true;
    for (size_t i = 0, count = list_targets(outputs, targets); i < count; i++) {
        draft file;
        wt_error error;
        bool ok = begin_file(&file, targets[i].path, &error);
        style.color = ok && wt_use_color(file.out);
        ok = ok && end_file(&file, formats[targets[i].format].write(report, &style, file.out), &error);
        if (!ok) wt_complain_of(&error);
        all_written &= ok;
    }
    return all_written;
}

bool wt_output_fill(const char *path, bool (*write)(void *context, FILE *out, wt_error *error), void *context,
                    wt_error *error)
{
    draft file;
    if (!wt_outputs_check(&(wt_outputs){.path = path}, error) || !begin_file(&file, path, error))
        return false;
    bool is_whole = write(context, file.out, error);
    return end_file(&file, is_whole, is_whole ? error : NULL);
}

void wt_outputs_write_trouble(const wt_outputs *outputs, const char *message)
{
    target targets[MAX_TARGETS];
    for (size_t i = 0, count = list_targets(outputs, targets); i < count; i++) {
        draft file;
        if (targets[i].format != WT_AS_JUNIT || !begin_file(&file, targets[i].path, NULL)) continue;
        wt_write_junit_trouble(message, file.out);
        end_file(&file, true, NULL);
    }
}

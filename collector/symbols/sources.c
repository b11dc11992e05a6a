#include "collector/symbols/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "collector/symbols/names.h"

enum { MAX_FILE_BYTES = 4 << 20, MAX_TOTAL_BYTES = 64 << 20 };

bool wt_is_library_path(const char *path)
{
    static const char *const globs[] = {
        /* the system */
        "/usr/include/*",
        "/usr/lib/*",
        "/usr/lib64/*",
        "/lib/*",
        "/lib64/*",
        "/usr/local/include/*",
        "*/include/c++/*",
        "*/warptrace.h",
        /* the toolkit, wherever it is installed, and what its compiler generates */
        "*/targets/*-linux/*",
        "*/cuda/include/*",
        "*/cuda-[0-9]*/include/*",
        "*/bin/../include/*",
        "*/bin/..//include/*",
        "*/include/crt/*",
        "*/tmpxft_*",
        "*.cudafe1.stub.c",
        /* template libraries */
        "*/include/cccl/*",
        "*/cuda/std/*",
        "*/cuda/__*",
        "*/cub/*.cuh",
        "*/thrust/*.h",
        "*/thrust/*.inl",
        "*/include/cutlass/*",
        "*/include/cute/*",
        /* frameworks */
        "*/site-packages/*",
        "*/dist-packages/*",
        "*/aten/src/ATen/*",
        "*/c10/*.h",
        /* Python's own modules, and what PyTorch generates */
        "*/lib/python3*/*",
        "*/lib64/python3*/*",
        "<frozen *",
        "<eval_with_key>*",
        "*/torchinductor_*/*",
    };
    return wt_matches_any(path, globs, WT_COUNT(globs));
}

/* NULL unless it is a regular file of text, within the limit. */
static char *read_text(const char *path, size_t limit_bytes, size_t *size_bytes)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || (uint64_t)status.st_size > limit_bytes)
        return NULL;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return NULL;
    char *text = calloc((size_t)status.st_size + 1, 1);
    bool ok = text && TEMP_FAILURE_RETRY(read(fd, text, (size_t)status.st_size)) == status.st_size &&
              strlen(text) == (size_t)status.st_size;
    close(fd);
    if (!ok) {
        free(text);
        return NULL;
    }
    *size_bytes = (size_t)status.st_size;
    return text;
}

bool wt_sources_add(wt_sources *sources, wt_writer *writer, const char *path, uint32_t *id, wt_error *error)
{
    uint64_t key = wt_hash_text(0, path);
    const uint64_t *known = wt_map_find(&sources->ids, key);
    *id = (uint32_t)(known ? *known : sources->ids.count);
    if (known) return true;
    if (!wt_map_set(&sources->ids, key, *id)) return wt_fail_memory(error);
    wt_source source = {.id = *id, .path = path, .is_library = wt_is_library_path(path)};
    size_t limit_bytes = WT_MIN(MAX_FILE_BYTES, MAX_TOTAL_BYTES - sources->text_bytes);
    char *text = source.is_library ? NULL : read_text(path, limit_bytes, &source.text_bytes);
    source.text = text ? text : "";
    sources->text_bytes += source.text_bytes;
    bool ok = wt_writer_add_source(writer, &source, error);
    free(text);
    return ok;
}

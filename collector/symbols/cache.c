#include "collector/symbols/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/array.h"

enum { READ_BYTES = 1 << 16, MAX_TEXT_BYTES = 1 << 30, MAX_NAME_BYTES = 64, DISK_BLOCK_BYTES = 512 };

/* Matches unfinished entries too, which a killed process leaves behind. */
static const char entry_glob[] = "*.sass.gz*";

char *wt_cache_folder(void)
{
    const char *base = getenv("XDG_CACHE_HOME"), *rest = "";
    if (!base || *base != '/') {
        base = getenv("HOME");
        rest = "/.cache";
    }
    char *folder;
    return base && *base == '/' && asprintf(&folder, "%s%s/warptrace", base, rest) >= 0 ? folder : NULL;
}

static bool entry_path(char path[PATH_MAX], const char *folder, wt_cache_key key, const char *suffix)
{
    return folder && snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%016" PRIx64 ".sass.gz%s", folder,
                              key.words[0], key.words[1], suffix) < PATH_MAX;
}

char *wt_cache_get(const char *folder, wt_cache_key key)
{
    char path[PATH_MAX];
    gzFile file = entry_path(path, folder, key, "") ? gzopen(path, "rbe") : NULL;
    if (!file) return NULL;
    WT_ARRAY(char) text = {0};
    int got = gzdirect(file) ? -1 : 1;
    while (got > 0 && text.count < MAX_TEXT_BYTES && wt_array_reserve(&text, READ_BYTES + 1))
        if ((got = gzread(file, text.items + text.count, READ_BYTES)) > 0) text.count += (size_t)got;
    if (gzclose(file) != Z_OK || got != 0) {
        free(text.items);
        return NULL;
    }
    text.items[text.count] = 0;
    utimensat(AT_FDCWD, path, NULL, 0); /* marks it as used */
    return text.items;
}

static void make_folders_for(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

void wt_cache_put(const char *folder, wt_cache_key key, const char *text, size_t size_bytes)
{
    char path[PATH_MAX], draft[PATH_MAX];
    if (!entry_path(path, folder, key, "") || !entry_path(draft, folder, key, ".XXXXXX")) return;
    make_folders_for(path);
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0) return;
    gzFile file = gzdopen(fd, "wb1");
    if (!file) close(fd);
    bool written = file && gzfwrite(text, 1, size_bytes, file) == size_bytes;
    if (gzclose(file) != Z_OK || !written || rename(draft, path) != 0) unlink(draft);
}

typedef struct {
    time_t used;
    uint64_t size_bytes;
    char name[MAX_NAME_BYTES];
} cache_entry;

static int newest_first(const void *left, const void *right)
{
    const cache_entry *a = left, *b = right;
    return (a->used < b->used) - (a->used > b->used);
}

void wt_cache_trim(const char *folder, uint64_t limit_bytes)
{
    DIR *directory = folder ? opendir(folder) : NULL;
    if (!directory) return;
    WT_ARRAY(cache_entry) entries = {0};
    for (const struct dirent *file; (file = readdir(directory));) {
        struct stat status;
        size_t length = strlen(file->d_name);
        if (length >= MAX_NAME_BYTES || fnmatch(entry_glob, file->d_name, 0) != 0 ||
            fstatat(dirfd(directory), file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        cache_entry entry = {
            status.st_mtime, (uint64_t)WT_MAX(status.st_size, status.st_blocks * DISK_BLOCK_BYTES), {0}};
        memcpy(entry.name, file->d_name, length);
        if (!wt_array_push(&entries, entry)) break;
    }
    if (entries.count) qsort(entries.items, entries.count, sizeof *entries.items, newest_first);
    uint64_t total_bytes = 0;
    for (size_t i = 0; i < entries.count; i++)
        if ((total_bytes += entries.items[i].size_bytes) > limit_bytes)
            unlinkat(dirfd(directory), entries.items[i].name, 0);
    free(entries.items);
    closedir(directory);
}

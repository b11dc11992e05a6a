#include "analyzer/report/repository.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Appends the components of `path`, each after a slash, so that the root is empty. What doesn't fit is cut.
 */
static void append(wt_path *to, const char *path)
{
    size_t length = strlen(to->text);
    for (size_t span; *path; path += span + (path[span] == '/')) {
        span = strcspn(path, "/");
        if (span == 2 && strncmp(path, "..", span) == 0) {
            while (length > 0 && to->text[--length] != '/') {
            }
        } else if (span > (size_t)(*path == '.') && length + span + 1 < sizeof to->text) {
            to->text[length++] = '/';
            memcpy(to->text + length, path, span);
            length += span;
        }
        to->text[length] = '\0';
    }
}

static bool exists_in(const wt_path *folder, const char *name)
{
    wt_path path = *folder;
    append(&path, name);
    return access(path.text, F_OK) == 0;
}

static void make_absolute(wt_path *to, const char *path)
{
    wt_path current = {""};
    *to = current;
    if (*path != '/' && getcwd(current.text, sizeof current.text)) append(to, current.text);
    append(to, path);
}

void wt_repository_find(wt_repository *repository, const char *source_root)
{
    repository->named.text[0] = '\0';
    if (source_root) make_absolute(&repository->named, source_root);
    make_absolute(&repository->checkout, ".");
    for (wt_path folder = repository->checkout; *folder.text; append(&folder, ".."))
        if (exists_in(&folder, ".git")) {
            repository->checkout = folder;
            return;
        }
}

static void keep_from(wt_path *path, const char *start)
{
    memmove(path->text, start, strlen(start) + 1);
}

static bool strip_root(const wt_path *root, wt_path *path)
{
    size_t length = strlen(root->text);
    if (length == 0 || strncmp(path->text, root->text, length) != 0 || path->text[length] != '/')
        return false;
    keep_from(path, path->text + length + 1);
    return true;
}

/* For a program that was built in another folder: the longest end of its path that is a file under the root.
 */
static bool find_ending(const wt_path *root, wt_path *path)
{
    for (const char *slash = path->text; *root->text && slash && *slash; slash = strchr(slash + 1, '/'))
        if (exists_in(root, slash)) {
            keep_from(path, slash + 1);
            return true;
        }
    return false;
}

bool wt_repository_path(const wt_repository *repository, const wt_place *place, wt_path *path)
{
    make_absolute(path, place->file);
    if (strip_root(&repository->named, path) || strip_root(&repository->checkout, path)) return true;
    return !place->is_library &&
           (find_ending(&repository->named, path) || find_ending(&repository->checkout, path));
}

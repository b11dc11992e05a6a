/* From the paths that a compiler saw to paths in the repository, which is what CI services link to. */
#ifndef WT_ANALYZER_REPORT_REPOSITORY_H
#define WT_ANALYZER_REPORT_REPOSITORY_H

#include <limits.h>

#include "analyzer/model/place.h"

typedef struct {
    char text[PATH_MAX];
} wt_path;

typedef struct {
    wt_path named;    /* --source-root, made absolute; or empty */
    wt_path checkout; /* the nearest folder with a .git, from the current one up; else the current one */
} wt_repository;

/* `source_root` may be NULL. */
void wt_repository_find(wt_repository *repository, const char *source_root);

/* Sets `path` to the place's file, without . and .. in it. True if that lies in the repository, and `path` is
 * relative to its root. */
bool wt_repository_path(const wt_repository *repository, const wt_place *place, wt_path *path);

#endif

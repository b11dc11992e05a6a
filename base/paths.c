#include "base/paths.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

char *wt_find_library(const char *name)
{
    char command[PATH_MAX], *path;
    if (!realpath("/proc/self/exe", command) ||
        asprintf(&path, "%s/../lib/warptrace/%s", dirname(command), name) < 0)
        return NULL;
    char *found = realpath(path, NULL);
    free(path);
    return found;
}

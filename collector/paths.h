/* Finds the libraries that are installed with the running command, in ../lib/warptrace/. The caller frees
 * each path. NULL if this build lacks the file. */
#ifndef WT_COLLECTOR_PATHS_H
#define WT_COLLECTOR_PATHS_H

char *wt_find_library(const char *name);

/* The engine that the driver loads. */
char *wt_find_injector(void);

#endif

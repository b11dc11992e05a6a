/* Finds the files that are installed with the running command. */
#ifndef WT_BASE_PATHS_H
#define WT_BASE_PATHS_H

/* The path of a file in ../lib/warptrace/, which the caller frees. NULL if this build lacks the file. */
char *wt_find_library(const char *name);

#endif

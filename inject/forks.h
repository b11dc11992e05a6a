/* Keeps a forked child from undoing what belongs to its parent. */
#ifndef WT_INJECT_FORKS_H
#define WT_INJECT_FORKS_H

#include <stdbool.h>

/* The exit handlers that the library registers from now on run only in the process that registered them.
 * False if no such library is loaded. */
bool wt_keep_exit_handlers_from_children(const char *library);

#endif

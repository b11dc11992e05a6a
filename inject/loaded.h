/* Changes pointers in the libraries that the process has loaded, so that nothing has to be preloaded. */
#ifndef WT_INJECT_LOADED_H
#define WT_INJECT_LOADED_H

#include <link.h>
#include <stdbool.h>

typedef struct dl_phdr_info wt_loaded;

/* Finds a library whose path contains `name`. What it fills in is valid while that stays loaded. */
bool wt_find_loaded(const char *name, wt_loaded *library);

/* The slot through which the library calls a function of another, or NULL. */
void **wt_import_slot(const wt_loaded *library, const char *symbol);
/* The slot through which it reaches another's variable, or NULL. */
void **wt_variable_slot(const wt_loaded *library, const void *variable);

/* Writes a pointer in the library's data, though the loader has made that read-only. False if the slot is not
 * the library's, or cannot be written. */
bool wt_overwrite_slot(const wt_loaded *library, void **slot, void *value);

#endif

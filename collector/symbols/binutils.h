/* libbfd, which has global state: every call into it is made between a lock and an unlock. */
#ifndef WT_COLLECTOR_SYMBOLS_BINUTILS_H
#define WT_COLLECTOR_SYMBOLS_BINUTILS_H

#define PACKAGE "warptrace" /* bfd.h insists on a name */
#include <bfd.h>

/* The first lock also starts the library, and stops it from printing. */
void wt_bfd_lock(void);
void wt_bfd_unlock(void);

/* Opens an ELF object of any machine from memory that outlives it. NULL if it is none. */
bfd *wt_bfd_open_memory(const void *bytes, size_t size_bytes);

/* The ordinary or the dynamic symbols in the file's order, less the null symbol, followed by NULL. The caller
 * frees the array; the symbols belong to the object. NULL if there are none or they are damaged. */
asymbol **wt_bfd_read_symbols(bfd *object, bool dynamic, size_t *count);

/* 0 if unknown. */
uint64_t wt_bfd_symbol_bytes(bfd *object, asymbol *symbol);

#endif

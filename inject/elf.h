/* The names in a cubin of which the driver tells nothing until asked. libbfd stays out of the user's process.
 */
#ifndef WT_INJECT_ELF_H
#define WT_INJECT_ELF_H

#include <stddef.h>

typedef enum { WT_SYMBOL_VARIABLE, WT_SYMBOL_DEVICE_FUNCTION, WT_SYMBOL_KERNEL } wt_symbol_kind;

/* Calls `visit` for each variable in global or constant memory, and for each function with a code section of
 * its own. The driver has accepted the image; one that is no ELF file has no symbols. */
void wt_visit_cubin_symbols(const void *image, size_t size_bytes,
                            void (*visit)(void *context, wt_symbol_kind kind, const char *name),
                            void *context);

#endif

/* What include/warptrace.h looks up in the engine. Programs rely on these names and signatures. */
#include <stddef.h>

#include "inject/frameworks/sub_buffers.h"

#define WT_EXPORT __attribute__((visibility("default")))

enum { UNINITIALIZED = 1 }; /* WARPTRACE_UNINITIALIZED */

WT_EXPORT void warptrace_name_buffer(const void *address, size_t size_bytes, const char *name,
                                     unsigned flags);
WT_EXPORT void warptrace_release_buffer(const void *address);

void warptrace_name_buffer(const void *address, size_t size_bytes, const char *name, unsigned flags)
{
    wt_add_sub_buffer((uintptr_t)address, size_bytes, size_bytes, flags & UNINITIALIZED ? WT_SUB_FRESH : 0,
                      name);
}

void warptrace_release_buffer(const void *address)
{
    wt_remove_sub_buffer((uintptr_t)address, 0);
}

/* Tells warptrace how a program divides its GPU allocations, so that each part is checked as a buffer of its
 * own. C and C++, host code, any thread. There is nothing to link (before glibc 2.34, -ldl), and in a process
 * that warptrace does not record the calls do nothing. */
#ifndef WARPTRACE_H
#define WARPTRACE_H

#include <dlfcn.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* A flag: what the bytes hold is left over, so reading them before writing them is a fault. */
#define WARPTRACE_UNINITIALIZED 1U

/* Not for programs to call. Sets `function` if the engine, which the driver loads, has this one. */
static inline void warptrace_find_(const char *name, void *function)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *engine = path && *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *found = engine ? dlsym(engine, name) : NULL;
    memcpy(function, &found, sizeof found);
    if (engine) dlclose(engine);
}

/* From the next launch on, these bytes are a buffer. They must lie in one allocation, tensor or named buffer.
 * It replaces a named buffer that starts at the same address. `name` is copied, and may be NULL. */
static inline void warptrace_name_buffer(const void *address, size_t size_bytes, const char *name,
                                         unsigned flags)
{
    void (*function)(const void *, size_t, const char *, unsigned);
    warptrace_find_("warptrace_name_buffer", (void *)&function);
    if (function) function(address, size_bytes, name, flags);
}

/* Ends the named buffer that starts here: a later launch that uses it uses freed memory. Freeing the memory
 * around it ends it too. */
static inline void warptrace_release_buffer(const void *address)
{
    void (*function)(const void *);
    warptrace_find_("warptrace_release_buffer", (void *)&function);
    if (function) function(address);
}

#endif

/* A process's ordinary memory, on machines whose GPU can reach it. No CUDA call announces it, so it is looked
 * up when a kernel touches a page that holds no buffer. */
#ifndef WT_COLLECTOR_SYSTEM_MEMORY_H
#define WT_COLLECTOR_SYSTEM_MEMORY_H

#include <sys/types.h>

#include "format/writer.h"

typedef struct wt_system_memory wt_system_memory;

/* `writer` must outlive it. NULL if memory ran out. */
wt_system_memory *wt_system_memory_new(pid_t pid, wt_writer *writer);
void wt_system_memory_free(wt_system_memory *memory);

/* Whether the process has readable memory in this page of WT_PAGE_SHIFT bits; its mappings there are written
 * to the trace. They are read anew for each launch, and before its first no. Any thread may call. */
bool wt_system_memory_has_page(wt_system_memory *memory, uint64_t page, uint32_t launch_key);

#endif

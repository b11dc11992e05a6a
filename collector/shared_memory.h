/* Memory that the program and the collector both map, through a file descriptor. munmap ends a mapping. */
#ifndef WT_COLLECTOR_SHARED_MEMORY_H
#define WT_COLLECTOR_SHARED_MEMORY_H

#include <stddef.h>

/* Zeroed memory, and in `fd` its file, which the caller closes. On failure NULL, with errno set and `fd` -1.
 */
void *wt_shared_memory_create(const char *name, size_t size_bytes, int *fd);
/* NULL, with errno set, also if the file has another size. */
void *wt_shared_memory_map(int fd, size_t size_bytes);

#endif

#include "collector/shared_memory.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* `ulimit -f` counts memory files too, and passing it would kill the program with SIGXFSZ. */
static bool resize(int fd, size_t size_bytes)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size_bytes <= limit.rlim_cur)
        return ftruncate(fd, (off_t)size_bytes) == 0;
    errno = EFBIG;
    return false;
}

void *wt_shared_memory_create(const char *name, size_t size_bytes, int *fd)
{
    *fd = memfd_create(name, MFD_CLOEXEC);
    void *memory = *fd >= 0 && resize(*fd, size_bytes) ? wt_shared_memory_map(*fd, size_bytes) : NULL;
    if (memory || *fd < 0) return memory;
    close(*fd);
    *fd = -1;
    return NULL;
}

void *wt_shared_memory_map(int fd, size_t size_bytes)
{
    struct stat file;
    if (fstat(fd, &file) != 0) return NULL;
    if ((size_t)file.st_size != size_bytes) {
        errno = EINVAL;
        return NULL;
    }
    void *memory = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

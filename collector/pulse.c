#include "collector/pulse.h"

#include <sys/mman.h>

#include "collector/shared_memory.h"

wt_pulse *wt_pulse_new(int *fd)
{
    return wt_shared_memory_create("warptrace-pulse", sizeof(wt_pulse), fd);
}

wt_pulse *wt_pulse_map(int fd)
{
    return wt_shared_memory_map(fd, sizeof(wt_pulse));
}

void wt_pulse_unmap(wt_pulse *pulse)
{
    if (pulse) munmap(pulse, sizeof *pulse);
}

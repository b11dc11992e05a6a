#include "collector/pulse.h"

#include <sys/mman.h>
#include <unistd.h>

wt_pulse *wt_pulse_new(int *fd)
{
    *fd = memfd_create("warptrace-pulse", MFD_CLOEXEC);
    return *fd >= 0 && ftruncate(*fd, sizeof(wt_pulse)) == 0 ? wt_pulse_map(*fd) : NULL;
}

wt_pulse *wt_pulse_map(int fd)
{
    void *memory = mmap(NULL, sizeof(wt_pulse), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void wt_pulse_unmap(wt_pulse *pulse)
{
    if (pulse) munmap(pulse, sizeof *pulse);
}

#include "base/system.h"

#include <sched.h>
#include <time.h>

uint64_t wt_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * WT_SECOND_NS + (uint64_t)now.tv_nsec;
}

void wt_sleep_ns(uint64_t duration_ns)
{
    struct timespec duration = {(time_t)(duration_ns / WT_SECOND_NS), (long)(duration_ns % WT_SECOND_NS)};
    nanosleep(&duration, NULL);
}

unsigned wt_core_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

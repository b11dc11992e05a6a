#include "base/system.h"

#include <sched.h>
#include <stdlib.h>

uint64_t wt_timespec_ns(struct timespec time)
{
    return (uint64_t)time.tv_sec * WT_SECOND_NS + (uint64_t)time.tv_nsec;
}

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return wt_timespec_ns(now);
}

#include "base/parse.h"

enum { USUAL_PATIENCE_SECONDS = 60, MOST_PATIENCE_SECONDS = 1000000000 };

uint64_t wt_now_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

uint64_t wt_unix_ns(void)
{
    return read_clock(CLOCK_REALTIME);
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

uint64_t wt_patience_ns(void)
{
    const char *text = getenv("WARPTRACE_PATIENCE");
    uint64_t seconds;
    if (!text || !wt_parse_number(text, 1, MOST_PATIENCE_SECONDS, &seconds, NULL))
        seconds = USUAL_PATIENCE_SECONDS;
    return seconds * WT_SECOND_NS;
}

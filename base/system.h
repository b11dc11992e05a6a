/* The clock and the processor count. */
#ifndef WT_BASE_SYSTEM_H
#define WT_BASE_SYSTEM_H

#include <stdint.h>
#include <time.h>

#define WT_MILLISECOND_NS UINT64_C(1000000)
#define WT_SECOND_NS UINT64_C(1000000000)

/* CLOCK_MONOTONIC. */
uint64_t wt_now_ns(void);
/* CLOCK_REALTIME. */
uint64_t wt_unix_ns(void);
uint64_t wt_timespec_ns(struct timespec time);
void wt_sleep_ns(uint64_t duration_ns);
/* The cores that this process may run on; at least 1. */
unsigned wt_core_count(void);
/* How long to wait for a process that shows no sign of life: WARPTRACE_PATIENCE, in seconds, or a minute. */
uint64_t wt_patience_ns(void);

#endif

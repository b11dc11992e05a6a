/* A few words of memory by which a program tells a collector that is slow from one that is stopped or stuck,
 * and by which that collector, should it ever go on, learns that the program did not wait for it. */
#ifndef WT_COLLECTOR_PULSE_H
#define WT_COLLECTOR_PULSE_H

#include <stdatomic.h>
#include <stdint.h>

typedef struct {
    atomic_uint_fast64_t beats; /* rises while the collector takes messages and writes the trace */
    atomic_bool is_finishing;   /* it has every record, and names functions and stacks without beating */
    atomic_bool was_given_up;   /* set by the program, before it closes the socket */
    atomic_bool is_paused;      /* the collector wants no warp events of further launches */
} wt_pulse;

/* Makes a pulse and a descriptor for it, which the caller closes. NULL, with errno set, if it cannot. */
wt_pulse *wt_pulse_new(int *fd);
wt_pulse *wt_pulse_map(int fd);
/* Accepts NULL. */
void wt_pulse_unmap(wt_pulse *pulse);

#endif

/* Host stacks, each sent the first time that it is seen. Any thread may call. An id of 0: none to be had. */
#ifndef WT_INJECT_STACKS_H
#define WT_INJECT_STACKS_H

#include <stdint.h>

/* Call it once, before the others, for stacks to have Python frames. */
void wt_prepare_stacks(void);

/* The caller's native frames, and from the interpreter outwards its Python frames. Takes tens of
 * microseconds. */
uint64_t wt_current_stack(void);
/* The Python frames alone, in a hundredth of that time. */
uint64_t wt_current_python_stack(void);

#endif

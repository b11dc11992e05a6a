/* The start and the end of an engine's stay in the process. It knows nothing of CUDA. */
#ifndef WT_INJECT_ATTACH_H
#define WT_INJECT_ATTACH_H

#include "format/symbols.h"

/* The driver calls this in cuInit. Each engine defines it, as a call of wt_attach. */
__attribute__((visibility("default"))) int InitializeInjection(void);

/* The first time that it is called: opens the link, with `on_loss` as for wt_link_open, and then runs
 * `subscribe`. The link is closed, with the exit status, after the program's own exit handlers and
 * destructors. Returns what the driver expects. */
int wt_attach(wt_engine engine, void (*subscribe)(void), void (*on_loss)(void));

/* Tells the collector, the first time, that the driver has called the engine back. */
void wt_note_callback(void);

#endif

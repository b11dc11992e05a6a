/* Runs NVIDIA's disassembler. */
#ifndef WT_COLLECTOR_SYMBOLS_NVDISASM_H
#define WT_COLLECTOR_SYMBOLS_NVDISASM_H

#include "collector/symbols/cubin.h"

/* What `program` prints for these functions of the cubin, which the caller frees; or NULL. It runs in a
 * process group of its own, out of reach of the terminal's signals, and without the injector. Any thread may
 * call this. */
char *wt_run_nvdisasm(const char *program, const wt_cubin *cubin, const size_t *indexes, size_t count,
                      wt_error *error);

/* It takes only idle cores, except while somebody waits for it: +1 when a wait begins, -1 when it ends. */
void wt_hurry_nvdisasm(int change);

#endif

/* Names what a process's records point at: device functions with their SASS, lines and sources, and host
 * stacks. What is needed to read a record is written at once; the slow rest is worked out by background
 * threads, which write it when it is ready. Any thread may call any function but close. */
#ifndef WT_COLLECTOR_SYMBOLS_SYMBOLIZER_H
#define WT_COLLECTOR_SYMBOLS_SYMBOLIZER_H

#include "collector/symbols/cubin.h"
#include "format/writer.h"

typedef struct wt_symbolizer wt_symbolizer;

/* `writer` must outlive the symbolizer. */
wt_symbolizer *wt_symbolizer_open(wt_writer *writer, wt_error *error);

/* Is told, by any thread, when a function's code is on its way, and when it is written or will not come. */
typedef void wt_code_watcher(void *context, uint32_t function, bool is_coming);
/* Call it before any function is added. */
void wt_symbolizer_watch(wt_symbolizer *symbolizer, wt_code_watcher *watcher, void *context);

/* Gives the trace's id for a function that ran. The first time that it is asked for this function of a cubin
 * with this content, it writes the function and queues its disassembly. It keeps the cubin as it needs. */
bool wt_symbolizer_add_function(wt_symbolizer *symbolizer, wt_cubin *cubin, size_t index, uint32_t *id,
                                wt_error *error);
/* The same without the disassembly, for a kernel that ran unrecorded. */
bool wt_symbolizer_add_bare_function(wt_symbolizer *symbolizer, wt_cubin *cubin, size_t index, uint32_t *id,
                                     wt_error *error);

/* Writes a stack whose native frames have only an object and an offset, and queues its naming. */
bool wt_symbolizer_add_stack(wt_symbolizer *symbolizer, const wt_stack *stack, wt_error *error);

/* Finishes the queued work and frees the symbolizer. What could not be done, such as disassembling without
 * nvdisasm, is written as one WT_HOST_GAP for each cause. Accepts NULL. */
void wt_symbolizer_close(wt_symbolizer *symbolizer);

/* While any symbolizer is closing: how many functions this process has yet to disassemble. Otherwise 0. */
size_t wt_awaited_functions(void);

/* The path of nvdisasm, which the caller frees, or NULL. */
char *wt_find_nvdisasm(void);
/* While this is set, every symbolizer of the process does without nvdisasm, and ends the runs that it began.
 */
void wt_interrupt_nvdisasm(bool interrupted);

/* The demangled name, or a copy of the symbol if it is not mangled. The caller frees it. NULL if memory ran
 * out. */
char *wt_demangle(const char *symbol);

#endif

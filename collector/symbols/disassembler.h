/* Turns functions into code records, from the cache or through nvdisasm. Any thread may call run. */
#ifndef WT_COLLECTOR_SYMBOLS_DISASSEMBLER_H
#define WT_COLLECTOR_SYMBOLS_DISASSEMBLER_H

#include "collector/symbols/cubin.h"
#include "format/writer.h"

enum { WT_MAX_BATCH_FUNCTIONS = 64 };

typedef struct wt_disassembler wt_disassembler;

/* Functions of one cubin, which one run of nvdisasm serves. */
typedef struct {
    wt_cubin *cubin;
    size_t count;
    size_t indexes[WT_MAX_BATCH_FUNCTIONS]; /* in the cubin */
    uint32_t ids[WT_MAX_BATCH_FUNCTIONS];   /* in the trace */
} wt_function_batch;

/* NULL if memory ran out. */
wt_disassembler *wt_disassembler_open(wt_writer *writer);
/* Writes the functions' code and sources, and remembers what it could not do. */
void wt_disassembler_run(wt_disassembler *disassembler, const wt_function_batch *batch);
/* Writes a gap for each cause of failure. Accepts NULL. */
void wt_disassembler_close(wt_disassembler *disassembler);

#endif

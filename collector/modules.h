/* One process's modules, and which function lies at a device address. Any thread may call any function but
 * free. A module lives as long as the table, since records may outlast its unloading. */
#ifndef WT_COLLECTOR_MODULES_H
#define WT_COLLECTOR_MODULES_H

#include "collector/protocol.h"
#include "collector/symbols/symbolizer.h"

typedef struct wt_modules wt_modules;

/* `symbolizer` must outlive the table. NULL if memory ran out. */
wt_modules *wt_modules_new(wt_symbolizer *symbolizer);
void wt_modules_free(wt_modules *modules);

/* Takes over `image`, also on failure. It is only parsed if a function of it runs. */
bool wt_modules_add(wt_modules *modules, uint64_t module, void *image, size_t size_bytes, wt_error *error);
void wt_modules_unload(wt_modules *modules, uint64_t module);
bool wt_modules_place(wt_modules *modules, const wt_place_message *place, const char *symbol,
                      wt_error *error);

/* A function that has run, and so is in the trace. */
typedef struct {
    uint32_t id;         /* WT_NONE if there is none */
    uint32_t pc, length; /* as a record counts them */
    const wt_cubin *cubin;
    size_t index;
} wt_placed_function;

/* Finds the function that holds a record's pc. That there is none is no failure. Only with `needs_code` is it
 * disassembled. */
bool wt_modules_find(wt_modules *modules, uint64_t module, uint32_t pc, bool needs_code,
                     wt_placed_function *found, wt_error *error);

static inline uint32_t wt_record_pc(uint64_t address)
{
    return (uint32_t)wt_low_bits(address >> WT_PC_SHIFT, WT_PC_BITS);
}

/* Instructions from the function's start to `pc`; `length` or more if it lies outside. */
static inline uint32_t wt_distance_in(const wt_placed_function *function, uint32_t pc)
{
    return (uint32_t)wt_low_bits(pc - function->pc, WT_PC_BITS);
}

#endif

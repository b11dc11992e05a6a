/* Memory that is released all at once, within a budget: what an untrusted file may make a reader hold. */
#ifndef WT_FORMAT_ARENA_H
#define WT_FORMAT_ARENA_H

#include <stdint.h>

#include "base/array.h"

/* Starts zeroed but for the budget. */
typedef struct {
    uint64_t budget_bytes; /* what is left */
    bool over_budget, out_of_memory;
    WT_ARRAY(void *) blocks;
    char *spare;
    size_t spare_bytes;
} wt_arena;

/* Counts memory held elsewhere against the budget. */
bool wt_arena_charge(wt_arena *arena, uint64_t count, size_t item_bytes);
/* Zeroed, and aligned for any number or pointer. NULL on failure, and only then. */
void *wt_arena_allocate(wt_arena *arena, uint64_t count, size_t item_bytes);
void wt_arena_free(wt_arena *arena);

#endif

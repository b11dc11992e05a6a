#include "format/arena.h"

#include <stdlib.h>

enum { BLOCK_BYTES = 1 << 16, LARGE_BYTES = BLOCK_BYTES / 8, ALIGNMENT = 8 };

bool wt_arena_charge(wt_arena *arena, uint64_t count, size_t item_bytes)
{
    uint64_t size;
    if (__builtin_mul_overflow(count, item_bytes, &size) || size > arena->budget_bytes) {
        arena->over_budget = true;
        return false;
    }
    arena->budget_bytes -= size;
    return true;
}

static void *add_block(wt_arena *arena, size_t size)
{
    void *block = calloc(1, size);
    if (block && wt_array_push(&arena->blocks, block)) return block;
    free(block);
    arena->out_of_memory = true;
    return NULL;
}

void *wt_arena_allocate(wt_arena *arena, uint64_t count, size_t item_bytes)
{
    if (!wt_arena_charge(arena, count, item_bytes)) return NULL;
    size_t size = (count * item_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > LARGE_BYTES) return add_block(arena, size);
    if (size >= arena->spare_bytes) {
        char *block = add_block(arena, BLOCK_BYTES);
        if (!block) return NULL;
        arena->spare = block;
        arena->spare_bytes = BLOCK_BYTES;
    }
    arena->spare += size;
    arena->spare_bytes -= size;
    return arena->spare - size;
}

void wt_arena_free(wt_arena *arena)
{
    for (size_t i = 0; i < arena->blocks.count; i++)
        free(arena->blocks.items[i]);
    free(arena->blocks.items);
    *arena = (wt_arena){0};
}

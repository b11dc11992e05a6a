#include "base/array.h"

#include <stdlib.h>

void *wt_array_grow(void *items, size_t *capacity, size_t count, size_t more, size_t item_bytes)
{
    size_t needed;
    if (__builtin_add_overflow(count, more, &needed)) return items;
    size_t wanted = WT_MAX(needed, *capacity + *capacity / 2 + 8);
    void *grown = reallocarray(items, wanted, item_bytes);
    if (!grown) return items;
    *capacity = wanted;
    return grown;
}

#include "collector/drain/spares.h"

#include <stdlib.h>

enum { SMALL_BYTES = 32 << 10 };

wt_pile *wt_spares_take(wt_spares *spares)
{
    if (!spares->large.count && !spares->small.count) return calloc(1, sizeof(wt_pile));
    wt_pile *block = spares->large.count ? spares->large.items[--spares->large.count]
                                         : spares->small.items[--spares->small.count];
    spares->bytes -= wt_pile_memory_bytes(block);
    return block;
}

void wt_spares_give(wt_spares *spares, wt_pile *block)
{
    size_t bytes = wt_pile_memory_bytes(block);
    if (spares->bytes + bytes <= WT_MOST_SPARE_BYTES &&
        (bytes <= SMALL_BYTES ? wt_array_push(&spares->small, block) : wt_array_push(&spares->large, block)))
        spares->bytes += bytes;
    else
        wt_pile_free(block);
}

void wt_spares_free(wt_spares *spares)
{
    while (spares->bytes)
        wt_pile_free(wt_spares_take(spares));
    free(spares->small.items);
    free(spares->large.items);
}

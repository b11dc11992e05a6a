#include "format/codec/predictor.h"

#include <stdlib.h>
#include <string.h>

bool wt_predictor_start(wt_predictor *predictor, wt_predictor_memory *memory, const wt_batch *batch,
                        size_t event_count)
{
    if (!wt_array_reserve(&memory->trails, event_count) ||
        !wt_array_reserve(&memory->sites, batch->sites.count))
        return false;
    if (batch->sites.count) memset(memory->sites.items, 0, batch->sites.count * sizeof *memory->sites.items);
    *predictor = (wt_predictor){
        .events = batch->events.items,
        .sites = batch->sites.items,
        .runs = batch->runs.items,
        .trails = memory->trails.items,
        .histories = memory->sites.items,
        .reference = WT_NONE,
    };
    return true;
}

void wt_predictor_memory_free(wt_predictor_memory *memory)
{
    free(memory->trails.items);
    free(memory->sites.items);
}

#include "format/batch.h"

#include <stdlib.h>

void wt_batch_clear(wt_batch *batch)
{
    batch->sites.count = batch->runs.count = batch->events.count = 0;
    batch->addresses.count = batch->values.count = 0;
}

void wt_batch_free(wt_batch *batch)
{
    free(batch->sites.items);
    free(batch->runs.items);
    free(batch->events.items);
    free(batch->addresses.items);
    free(batch->values.items);
    *batch = (wt_batch){0};
}

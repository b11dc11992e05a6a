/* The write that a load saw. */
#ifndef WT_ANALYZER_INSPECT_PROVIDER_H
#define WT_ANALYZER_INSPECT_PROVIDER_H

#include "analyzer/inspect/snapshot.h"

typedef struct {
    wt_snapshot_byte byte; /* its `write` is the answer */
    uint64_t address;      /* of that byte, where it was written */
    unsigned copies;       /* from device to device, that lie between the write and the load */
} wt_provider;

/* `load` is the viewpoint's event: a load or an atomic. Of a vector, the first NaN or infinity is followed,
 * or else the first byte that the program uses. */
bool wt_provider_find(const wt_viewpoint *from, const wt_action *load, wt_provider *provider,
                      wt_error *error);

#endif

/* A trace laid out in time: what happened on each stream and each host thread. */
#ifndef WT_ANALYZER_EXPORT_SLICES_H
#define WT_ANALYZER_EXPORT_SLICES_H

#include "analyzer/export/export.h"
#include "analyzer/model/times.h"

typedef struct {
    const wt_host_event *event; /* of a range, its beginning; of a finding, where it occurs */
    const wt_finding *finding;  /* that the slice marks, or NULL */
    uint64_t context;           /* of a stream's slice; 0 on the host */
    uint64_t owner;             /* the stream or the thread */
    /* Slices of one owner that overlap go in different lanes, unless they are the host's and nest. */
    unsigned lane;
    wt_period time;
    bool is_instant;
    bool is_open; /* it was not seen to end, and is drawn to the trace's end */
} wt_slice;

typedef WT_ARRAY(wt_slice) wt_slices;

/* Fills zeroed `slices`, by context, owner and start. The caller frees the items. False if memory ran out. */
bool wt_lay_out(const wt_export *export, wt_slices *slices);

#endif

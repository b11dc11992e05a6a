/* Where a trace's time and bytes went. Times need the timeline engine; volumes are known under both. */
#ifndef WT_ANALYZER_DESCRIBE_TIMING_H
#define WT_ANALYZER_DESCRIBE_TIMING_H

#include "analyzer/model/selection.h"
#include "analyzer/model/times.h"
#include "base/json.h"

/* Sums saturate. */
typedef struct {
    uint64_t count, size_bytes;
    uint64_t timed_bytes, gpu_ns; /* of those that have times */
} wt_transfer_sums;

/* The ranges of one name that hold selected launches, also through ranges inside them. */
typedef struct {
    const char *name;
    uint64_t count, launches, gpu_ns;
    uint64_t host_ns; /* of those that ended */
} wt_range_sums;

/* Transfers are by wt_copy_direction, and then memsets. */
enum { WT_MEMSETS = WT_COPY_DEVICE_TO_DEVICE + 1, WT_TRANSFER_KINDS };

typedef struct {
    wt_transfer_sums transfers[WT_TRANSFER_KINDS];
    uint64_t waits, wait_ns;
    /* From the start of the first launch, copy or memset to the end of the last; and how long any ran. */
    uint64_t span_ns, busy_ns;
    WT_ARRAY(wt_range_sums) ranges; /* most time first */
} wt_timing;

/* Fills zeroed `timing`; the caller frees its ranges' items. False if memory ran out. */
bool wt_timing_make(wt_timing *timing, const wt_trace *trace, const wt_selection *selection);

/* "host-to-device", "memset" */
const char *wt_transfer_kind_name(size_t kind);

#endif

/* Says in a trace what it lacks. */
#ifndef WT_COLLECTOR_GAP_H
#define WT_COLLECTOR_GAP_H

#include <string.h>

#include "format/writer.h"

#define WT_SOME_RECORDS UINT64_MAX

/* `lost_records` may be 0, which leaves the trace complete, or WT_SOME_RECORDS. */
static inline bool wt_write_gap(wt_writer *writer, uint64_t lost_records, const char *sentence,
                                wt_error *error)
{
    wt_host_event gap = {.kind = WT_HOST_GAP, .flags = lost_records ? WT_GAP_LOST : 0};
    gap.gap.lost_records = lost_records == WT_SOME_RECORDS ? 0 : lost_records;
    gap.data = sentence;
    gap.data_bytes = strlen(sentence);
    return wt_writer_add_host_event(writer, &gap, error);
}

#endif

/* Says in a trace what it lacks. */
#ifndef WT_COLLECTOR_GAP_H
#define WT_COLLECTOR_GAP_H

#include <string.h>

#include "format/writer.h"

/* `lost_records` is 0 if there are none, or their number is unknown. */
static inline bool wt_write_gap(wt_writer *writer, uint64_t flags, uint64_t lost_records,
                                const char *sentence, wt_error *error)
{
    wt_host_event gap = {.kind = WT_HOST_GAP, .flags = flags, .gap.lost_records = lost_records};
    gap.data = sentence;
    gap.data_bytes = strlen(sentence);
    return wt_writer_add_host_event(writer, &gap, error);
}

#endif

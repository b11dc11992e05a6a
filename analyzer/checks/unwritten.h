/* The global memory that nothing has written yet, as the host's calls change it. For uninit-global. */
#ifndef WT_ANALYZER_CHECKS_UNWRITTEN_H
#define WT_ANALYZER_CHECKS_UNWRITTEN_H

#include "analyzer/model/bytes.h"

/* Starts zeroed; wt_bytes_free(&bytes) releases it. The caller takes out what launches write. */
typedef struct {
    wt_bytes bytes;
    size_t next_event, next_buffer;
} wt_unwritten;

/* Applies the allocations, frees, copies and memsets up to the launch, which must not come before the last.
 * False if memory ran out. */
bool wt_unwritten_advance(wt_unwritten *unwritten, const wt_trace *trace, const wt_launch *launch);

#endif

/* Bytes that wait on disk, in a file without a name. The room of dropped ones is used again, so the file is
 * only as large as the most that it held at one time. Any thread may call any function but close. */
#ifndef WT_COLLECTOR_SIEVE_SPOOL_H
#define WT_COLLECTOR_SIEVE_SPOOL_H

#include "base/error.h"
#include "format/bytes.h"

typedef struct wt_spool wt_spool;

/* What was put in. A zeroed one is empty. */
typedef struct {
    uint64_t offset, size_bytes;
} wt_spooled;

/* A private file without a name, beside the trace if that can be: /tmp is often small, or memory. -1 on
 * failure. */
int wt_open_scratch_file(const char *trace_path, wt_error *error);

wt_spool *wt_spool_open(const char *trace_path, wt_error *error);
void wt_spool_close(wt_spool *spool);

bool wt_spool_put(wt_spool *spool, wt_cursor bytes, wt_spooled *spooled, wt_error *error);
/* Replaces what `out` held. */
bool wt_spool_get(wt_spool *spool, wt_spooled spooled, wt_bytes *out, wt_error *error);
void wt_spool_drop(wt_spool *spool, wt_spooled spooled);

#endif

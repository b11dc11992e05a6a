/* What the two halves of a snapshot share. It is made backwards: the first write found for a byte settles it.
 */
#ifndef WT_ANALYZER_INSPECT_SNAPSHOT_PARTS_H
#define WT_ANALYZER_INSPECT_SNAPSHOT_PARTS_H

#include "analyzer/inspect/snapshot.h"

static inline size_t wt_snapshot_size(const wt_snapshot_request *request)
{
    return (size_t)request->rows * request->row_bytes;
}

/* From the first byte to the last. */
static inline wt_span wt_snapshot_span(const wt_snapshot_request *request)
{
    return wt_span_at(request->start, (request->rows - 1) * request->pitch_bytes + request->row_bytes);
}

/* A value from before an unseen write, or one of which something later has told, does not count. */
static inline void wt_snapshot_learn(wt_snapshot_byte *byte, uint8_t value)
{
    if (byte->has_value || byte->unseen) return;
    byte->has_value = true;
    byte->value = value;
}

/* Adds what the launch's events tell of the bytes that are not settled, and says whether any concerned them.
 */
bool wt_snapshot_add_launch(wt_snapshot *snapshot, const wt_launch *launch, bool *changed, wt_error *error);
bool wt_snapshot_add_marks(wt_snapshot *snapshot, wt_error *error);

#endif

/* The rules that a trace's parts must keep. The writer and the reader apply the same ones, so that nothing is
 * written that cannot be read. */
#ifndef WT_FORMAT_LEDGER_H
#define WT_FORMAT_LEDGER_H

#include "base/error.h"
#include "format/batch.h"
#include "format/records.h"

enum { WT_MAX_STACKS = 1 << 24, WT_MAX_ARGUMENT_BYTES = 1 << 16, WT_MAX_CLUSTER_BLOCKS = 256 };

typedef struct {
    uint64_t blocks;
    uint32_t block_threads;
} wt_launch_size;

/* Fails for a shape that CUDA does not allow. */
bool wt_launch_size_of(const wt_host_event *event, wt_launch_size *size, wt_error *error);

/* What has been defined so far. Starts zeroed; free(launches.items) releases it. */
typedef struct {
    size_t function_count, source_count;
    WT_ARRAY(wt_launch_size) launches;
} wt_ledger;

/* Checks the next record, and notes what it defines. A refused one changes nothing. */
bool wt_ledger_add(wt_ledger *ledger, wt_record_type type, const void *record, wt_error *error);

/* What one launch's events may refer to. */
typedef struct {
    wt_launch_size size;
    size_t function_count;
} wt_batch_bounds;

/* The lanes that this warp of a block does not have. */
static inline uint32_t wt_missing_lanes(uint32_t block_threads, unsigned warp)
{
    unsigned lanes = block_threads - WT_MIN(block_threads, warp * WT_WARP_LANES);
    return lanes < WT_WARP_LANES ? UINT32_MAX << lanes : 0;
}

bool wt_ledger_bounds(const wt_ledger *ledger, uint64_t launch, wt_batch_bounds *bounds, wt_error *error);
/* Checks all that batch.h promises of one batch, and that its blocks, warps and lanes exist. */
bool wt_check_batch(const wt_batch *batch, const wt_batch_bounds *bounds, wt_error *error);

#endif

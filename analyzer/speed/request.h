/* What one access of one warp costs, by the rules of NVIDIA's GPUs since Volta. Costs are in steps: a sector
 * of global memory, or a pass through the banks of shared memory. */
#ifndef WT_ANALYZER_SPEED_REQUEST_H
#define WT_ANALYZER_SPEED_REQUEST_H

#include "format/batch.h"

enum { WT_SECTOR_BYTES = 32, WT_BANKS = 32, WT_BANK_BYTES = 4, WT_PASS_BYTES = WT_BANKS * WT_BANK_BYTES };

typedef struct {
    uint32_t steps;
    uint32_t ideal; /* with the best layout of the same data; from 1 to `steps` */
} wt_request_cost;

/* These two need a site whose size is a power of two, up to WT_SECTOR_BYTES and 16 respectively, and take its
 * addresses to be aligned. Moving a strided event by a multiple of WT_SECTOR_BYTES changes neither. */
wt_request_cost wt_request_sectors(const wt_batch *batch, const wt_event *event);
wt_request_cost wt_request_passes(const wt_batch *batch, const wt_event *event);

/* The distinct addresses of some lanes, in the order of their first lanes. */
typedef struct {
    uint64_t addresses[WT_WARP_LANES];
    uint8_t lanes[WT_WARP_LANES]; /* how many have each */
    unsigned count;
} wt_distinct;

/* Of those active lanes that are in `mask`, rounded down to a multiple of `unit_bytes`, a power of two. */
void wt_request_addresses(const wt_batch *batch, const wt_event *event, uint32_t mask, uint32_t unit_bytes,
                          wt_distinct *distinct);

#endif

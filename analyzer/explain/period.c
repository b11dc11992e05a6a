#include "analyzer/explain/period.h"

enum { FEWEST_RUNS = 4 };

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

uint64_t wt_threads_period(const wt_threads *threads, const wt_launch *launch)
{
    /* A run that starts at gid 0 may be the end of a longer one, so it is passed over. */
    uint64_t period = 0, runs = 0, last_start = 0, next_gid = 0;
    for (size_t i = 0; i < threads->count && period != 1; i++) {
        const wt_warp_lanes *warp = &threads->items[i];
        uint64_t first_gid = warp->block * launch->block_threads + (uint64_t)warp->warp * WT_WARP_LANES;
        for (uint32_t lanes = warp->mask; lanes; lanes &= lanes - 1) {
            uint64_t gid = first_gid + (unsigned)__builtin_ctz(lanes);
            if (gid != next_gid) {
                if (runs++) period = common_divisor(period, gid - last_start);
                last_start = gid;
            }
            next_gid = gid + 1;
        }
    }
    return runs >= FEWEST_RUNS && period > 1 ? period : 0;
}

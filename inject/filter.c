#include "inject/filter.h"

#include "base/array.h"
#include "inject/ranges.h"

static const wt_filter_settings *filter(void)
{
    return &wt_link_settings()->filter;
}

bool wt_filter_is_on(void)
{
    return filter()->asks_of_kernels || filter()->has_range || filter()->launches.end || wt_link_is_paused();
}

bool wt_filter_takes_kernel(const char *symbol)
{
    return !filter()->asks_of_kernels || wt_link_ask_of_kernel(symbol);
}

static uint64_t volume(const uint64_t grid[3])
{
    return grid[0] * grid[1] * grid[2];
}

bool wt_filter_takes_launch(uint64_t number, const uint64_t grid[3])
{
    return !wt_link_is_paused() && wt_interval_has(filter()->launches, number) &&
           filter()->blocks.first < volume(grid) && (!filter()->has_range || wt_is_in_range(filter()->range));
}

void wt_filter_mark_blocks(wt_host_event *launch)
{
    wt_interval blocks = filter()->blocks;
    uint64_t count = volume(launch->launch.grid);
    if (!blocks.end || (!blocks.first && blocks.end >= count)) return;
    launch->launch.first_block = blocks.first;
    launch->launch.end_block = WT_MIN(blocks.end, count);
}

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

bool wt_filter_takes_call(void)
{
    return !wt_link_is_paused() && (!filter()->has_range || wt_is_in_range(filter()->range));
}

bool wt_filter_takes_any_of(uint64_t first, uint64_t count)
{
    wt_interval wanted = filter()->launches;
    return !wanted.end || (first < wanted.end && first + count > wanted.first);
}

bool wt_filter_takes_grid(uint64_t blocks)
{
    return filter()->blocks.first < blocks;
}

void wt_filter_mark_blocks(wt_host_event *launch)
{
    wt_interval blocks = filter()->blocks;
    const uint64_t *grid = launch->launch.grid, count = grid[0] * grid[1] * grid[2];
    if (!blocks.end || (!blocks.first && blocks.end >= count)) return;
    launch->launch.first_block = blocks.first;
    launch->launch.end_block = WT_MIN(blocks.end, count);
}

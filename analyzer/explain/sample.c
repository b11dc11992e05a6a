#include "analyzer/explain/sample.h"

enum { MOST_WARPS = 2048, FEWEST_WARPS = 64, MOST_RECORDS = 1 << 19 };

uint64_t wt_spread(uint64_t pick, uint64_t wanted, uint64_t count)
{
    if (count <= wanted || pick == 0) return pick;
    if (pick == wanted - 1) return count - 1;
    uint64_t step = count / wanted;
    return pick * step + pick * (count % wanted) / wanted + wt_hash_mix(0, pick) % step;
}

uint64_t wt_launch_records(const wt_trace *trace, const wt_launch *launch)
{
    uint64_t records = 0;
    for (size_t strand = 0; strand < launch->strand_count; strand++)
        for (size_t i = 0; i < launch->strands[strand].chunk_count; i++)
            records += trace->contents->chunks[launch->strands[strand].chunks[i]].records;
    return records;
}

static uint64_t warp_count(const wt_launch *launch)
{
    uint64_t warps;
    return __builtin_mul_overflow(launch->end_block - launch->first_block, launch->block_warps, &warps)
               ? UINT64_MAX
               : warps;
}

size_t wt_sample_size(const wt_trace *trace, const wt_launch *launch)
{
    uint64_t affordable =
        MOST_RECORDS / (wt_launch_records(trace, launch) / WT_MAX(warp_count(launch), 1) + 1);
    return WT_MAX(FEWEST_WARPS, WT_MIN(affordable, MOST_WARPS));
}

static bool add_warp(wt_threads *sample, const wt_launch *launch, uint64_t block, unsigned warp)
{
    return !wt_launch_recorded_block(launch, block) ||
           wt_threads_add(sample, block, warp, wt_launch_lanes(launch, warp));
}

bool wt_sample_lanes(wt_threads *sample, const wt_threads *from, size_t wanted)
{
    bool ok = true;
    for (size_t i = 0; ok && i < WT_MIN(wanted, from->count); i++) {
        wt_warp_lanes warp = from->items[wt_spread(i, wanted, from->count)];
        ok = wt_threads_add(sample, warp.block, warp.warp, warp.mask);
    }
    wt_threads_seal(sample);
    return ok;
}

bool wt_sample_around(wt_threads *sample, const wt_launch *launch, const wt_threads *from, size_t wanted)
{
    bool ok = true;
    unsigned last = launch->block_warps - 1;
    for (size_t i = 0; ok && i < WT_MIN(wanted, from->count); i++) {
        wt_warp_lanes at = from->items[wt_spread(i, wanted, from->count)];
        ok = add_warp(sample, launch, at.block, at.warp) &&
             add_warp(sample, launch, at.block - (at.warp == 0), at.warp == 0 ? last : at.warp - 1) &&
             add_warp(sample, launch, at.block + (at.warp == last), at.warp == last ? 0 : at.warp + 1);
    }
    wt_threads_seal(sample);
    return ok;
}

bool wt_sample_launch(wt_threads *sample, const wt_launch *launch, size_t wanted)
{
    bool ok = true;
    for (size_t i = 0; ok && i < WT_MIN(wanted, warp_count(launch)); i++) {
        uint64_t warp = wt_spread(i, wanted, warp_count(launch));
        ok = add_warp(sample, launch, launch->first_block + warp / launch->block_warps,
                      (unsigned)(warp % launch->block_warps));
    }
    wt_threads_seal(sample);
    return ok;
}

#include "analyzer/model/progress.h"

static _Thread_local wt_progress *watched;

void wt_progress_watch(wt_progress *progress)
{
    watched = progress;
}

wt_progress *wt_progress_watched(void)
{
    return watched;
}

unsigned wt_progress_percent(const wt_progress *progress)
{
    uint64_t done = progress->done, total = progress->total;
    return total ? (unsigned)(100.0 * (double)WT_MIN(done, total) / (double)total) : 0;
}

static uint64_t launch_records(const wt_trace *trace, const wt_launch *launch)
{
    uint64_t records = 0;
    for (size_t i = 0; i < launch->strand_count; i++)
        for (size_t k = 0; k < launch->strands[i].chunk_count; k++)
            records += trace->contents->chunks[launch->strands[i].chunks[k]].records;
    return records;
}

void wt_progress_expect(wt_progress *progress, const wt_trace *trace, size_t first, size_t end)
{
    for (size_t i = first; progress && i < end; i++)
        progress->total += launch_records(trace, &trace->launches[i]);
}

void wt_progress_pass_launch(wt_progress *progress, const wt_trace *trace, const wt_launch *launch)
{
    if (progress) progress->done += launch_records(trace, launch);
}

bool wt_progress_advance(wt_progress *progress, uint64_t records, wt_error *error)
{
    if (!progress) return true;
    progress->done += records;
    return !progress->cancelled || wt_fail(error, "cancelled");
}

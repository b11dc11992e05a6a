#include "analyzer/describe/overview.h"

#include <stdlib.h>

#include "base/map.h"

static void add(uint64_t *sum, uint64_t more)
{
    if (__builtin_add_overflow(*sum, more, sum)) *sum = UINT64_MAX;
}

static void add_launch(wt_launch_sums *sums, const wt_trace *trace, const wt_launch *launch)
{
    sums->launches++;
    sums->unrecorded += !launch->recorded;
    sums->unfinished += launch->recorded && !launch->finished;
    add(&sums->threads, launch->thread_count);
    for (size_t i = 0; i < launch->strand_count; i++)
        for (size_t j = 0; j < launch->strands[i].chunk_count; j++) {
            const wt_chunk *chunk = &trace->contents->chunks[launch->strands[i].chunks[j]];
            add(&sums->warp_records, chunk->records);
            add(&sums->lane_events, chunk->lane_events);
            add(&sums->event_bytes, chunk->file_bytes);
        }
}

static int compare_kernels(const void *left, const void *right)
{
    const wt_launch_sums *a = left, *b = right;
    if (a->warp_records != b->warp_records) return a->warp_records > b->warp_records ? -1 : 1;
    if (a->launches != b->launches) return a->launches > b->launches ? -1 : 1;
    return (a->kernel > b->kernel) - (a->kernel < b->kernel);
}

static bool sum_launches(wt_overview *overview, const wt_selection *selection)
{
    const wt_trace *trace = overview->trace;
    size_t function_count = trace->contents->function_count;
    wt_launch_sums *kernels = overview->kernels = calloc(function_count + 1, sizeof *kernels);
    if (!kernels) return false;
    for (size_t i = 0; i < trace->launch_count; i++) {
        const wt_launch *launch = &trace->launches[i];
        if (!wt_selection_has(selection, launch)) continue;
        wt_launch_sums *sums = &kernels[launch->function->id];
        overview->kernel_count += !sums->launches;
        sums->kernel = launch->signature;
        add_launch(sums, trace, launch);
        add_launch(&overview->total, trace, launch);
    }
    qsort(kernels, function_count, sizeof *kernels, compare_kernels);
    return true;
}

static bool survey_host(wt_overview *overview)
{
    const wt_contents *contents = overview->trace->contents;
    wt_map devices = {0};
    bool good = true;
    for (size_t i = 0; good && i < contents->host_event_count; i++) {
        const wt_host_event *event = &contents->host_events[i];
        overview->host_events[event->kind]++;
        if (event->kind == WT_HOST_GAP) good = wt_array_push(&overview->gaps, event);
        if (event->kind == WT_HOST_CONTEXT_CREATE && !wt_map_get(&devices, event->gpu.device))
            good = wt_map_set(&devices, event->gpu.device, true) && wt_array_push(&overview->gpus, event);
    }
    wt_map_free(&devices);
    return good;
}

bool wt_overview_make(wt_overview *overview, const wt_trace *trace, const wt_selection *selection)
{
    *overview = (wt_overview){.trace = trace};
    return sum_launches(overview, selection) && survey_host(overview);
}

void wt_overview_free(wt_overview *overview)
{
    free(overview->kernels);
    free(overview->gpus.items);
    free(overview->gaps.items);
}

const char *wt_incomplete_because(const wt_trace *trace)
{
    if (trace->complete) return NULL;
    return trace->contents->damage ? trace->contents->damage : "events were lost";
}

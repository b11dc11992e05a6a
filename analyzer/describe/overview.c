#include "analyzer/describe/overview.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/map.h"
#include "base/saturate.h"

static void add_time(wt_launch_sums *sums, const wt_launch *launch)
{
    wt_period ran = wt_launch_period(launch);
    uint64_t shared_bytes =
        launch->function->static_shared_bytes + launch->event->launch.dynamic_shared_bytes;
    sums->most_registers = WT_MAX(sums->most_registers, launch->function->registers);
    sums->most_shared_bytes = WT_MAX(sums->most_shared_bytes, shared_bytes);
    if (!ran.end_ns) return;
    sums->timed++;
    wt_accumulate(&sums->gpu_ns, wt_period_ns(ran));
    if (!sums->longest || wt_period_ns(ran) > wt_period_ns(wt_launch_period(sums->longest)))
        sums->longest = launch;
}

void wt_sum_launch(wt_launch_sums *sums, const wt_trace *trace, const wt_launch *launch)
{
    sums->launches++;
    sums->unrecorded += !launch->recorded;
    bool is_unfinished = (launch->recorded || wt_is_timeline(trace)) && !launch->finished;
    sums->unfinished += is_unfinished;
    if (is_unfinished && !sums->first_unfinished) sums->first_unfinished = launch;
    if (is_unfinished) sums->last_unfinished = launch;
    add_time(sums, launch);
    wt_accumulate(&sums->threads, launch->thread_count);
    for (size_t i = 0; i < launch->strand_count; i++)
        for (size_t j = 0; j < launch->strands[i].chunk_count; j++) {
            const wt_chunk *chunk = &trace->contents->chunks[launch->strands[i].chunks[j]];
            wt_accumulate(&sums->warp_records, chunk->records);
            wt_accumulate(&sums->lane_events, chunk->lane_events);
            wt_accumulate(&sums->event_bytes, chunk->file_bytes);
        }
}

static int compare_kernels(const void *left, const void *right)
{
    const wt_launch_sums *a = left, *b = right;
    if (a->gpu_ns != b->gpu_ns) return a->gpu_ns > b->gpu_ns ? -1 : 1;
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
        wt_sum_launch(sums, trace, launch);
        wt_sum_launch(&overview->total, trace, launch);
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
        if (event->kind == WT_HOST_GAP && !wt_is_omission(event))
            good = wt_array_push(&overview->gaps, event);
        if (event->kind == WT_HOST_CONTEXT_CREATE && !wt_map_get(&devices, event->gpu.device))
            good = wt_map_set(&devices, event->gpu.device, true) && wt_array_push(&overview->gpus, event);
    }
    wt_map_free(&devices);
    return good;
}

bool wt_overview_make(wt_overview *overview, const wt_trace *trace, const wt_selection *selection)
{
    *overview = (wt_overview){.trace = trace, .omissions = wt_list_omissions(trace, selection)};
    return sum_launches(overview, selection) && survey_host(overview) &&
           wt_timing_make(&overview->timing, trace, selection);
}

void wt_overview_free(wt_overview *overview)
{
    free(overview->kernels);
    free(overview->timing.ranges.items);
    free(overview->gpus.items);
    free(overview->gaps.items);
}

const wt_launch *wt_overview_suspect(const wt_overview *overview)
{
    if (!wt_is_timeline(overview->trace) || !overview->kernel_count) return NULL;
    return overview->total.first_unfinished ? overview->total.first_unfinished : overview->kernels[0].longest;
}

char *wt_overview_next_command(const wt_overview *overview)
{
    const wt_launch *suspect = wt_overview_suspect(overview);
    char *command = NULL;
    size_t size_bytes;
    FILE *out = suspect ? open_memstream(&command, &size_bytes) : NULL;
    if (!out) return NULL;
    fprintf(out, "warptrace record -o launch%" PRIu64 ".wtrace --launch %" PRIu64, suspect->number,
            suspect->number);
    if (overview->total.unfinished > 1) fprintf(out, "-%" PRIu64, overview->total.last_unfinished->number);
    fputs(" --", out);
    wt_print_arguments(out, &overview->trace->contents->process);
    fclose(out);
    return command;
}

void wt_print_arguments(FILE *out, const wt_process *process)
{
    for (size_t i = 0; i < process->argument_count; i++) {
        char *word = wt_shell_quote(process->arguments[i]);
        fprintf(out, " %s", word ? word : "...");
        free(word);
    }
}

const char *wt_incomplete_because(const wt_trace *trace)
{
    if (trace->complete) return NULL;
    return trace->contents->damage ? trace->contents->damage : "events were lost";
}

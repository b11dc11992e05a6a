#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "analyzer/describe/overview_parts.h"
#include "base/system.h"
#include "format/names.h"

enum { LONGEST_SIGNATURE = 60, LONGEST_NAME = 100, MOST_GAPS = 10 };

void wt_start_overview_row(FILE *out, const char *label)
{
    fprintf(out, "  %-9s", label);
}

static void print_program(FILE *out, const wt_process *process)
{
    wt_start_overview_row(out, "program");
    wt_print_arguments(out, process);
    fputc('\n', out);

    time_t start = (time_t)(process->start_unix_ns / WT_SECOND_NS);
    struct tm calendar;
    char date[sizeof "2000-01-01 00:00:00 UTC"] = "";
    if (gmtime_r(&start, &calendar)) strftime(date, sizeof date, "%F %T UTC", &calendar);
    wt_start_overview_row(out, "started");
    fprintf(out, " %s, as process %" PRIu64 " on ", date, process->pid);
    wt_print_text(out, process->host_name);
    fputc('\n', out);
}

static void print_ending(FILE *out, const wt_ending *ending)
{
    wt_start_overview_row(out, "ended");
    if (ending->how == WT_ENDED_EXIT)
        fprintf(out, " with exit status %u\n", ending->status);
    else if (ending->how == WT_ENDED_SIGNAL)
        fprintf(out, " by signal %u (%s)\n", ending->status, strsignal((int)ending->status));
    else
        fputs(" the trace does not say how\n", out);
}

void wt_print_trace_heading(FILE *out, const wt_trace *trace)
{
    const wt_contents *contents = trace->contents;
    wt_print_text(out, trace->path);
    fprintf(out, ": %s, ", wt_byte_size(contents->file_bytes).text);
    if (trace->complete)
        fputs("complete\n", out);
    else
        fprintf(out, "incomplete (%s)\n", wt_incomplete_because(trace));
    /* A file that is cut off early lacks even this. */
    if (!*contents->process.version) return;
    print_program(out, &contents->process);
    print_ending(out, &contents->ending);
    wt_start_overview_row(out, "recorded");
    fputs(" by warptrace ", out);
    wt_print_text(out, contents->process.version);
    fprintf(out, " in format %u, with --engine %s", contents->format_version,
            wt_engine_name(contents->process.engine));
    if (!wt_is_timeline(trace)) fprintf(out, " --values %s", wt_values_mode_name(contents->process.values));
    fputc('\n', out);
}

static void print_gpu(FILE *out, const wt_host_event *context)
{
    wt_start_overview_row(out, wt_phrase("GPU %" PRIu64, context->gpu.device).text);
    fputc(' ', out);
    wt_print_text(out, context->data);
    fprintf(out, ": sm_%" PRIu64 "%" PRIu64 ", %s, %s, driver for CUDA %" PRIu64 ".%" PRIu64 "\n",
            context->gpu.major, context->gpu.minor, wt_counted(context->gpu.sm_count, "SM").text,
            wt_byte_size(context->gpu.memory_bytes).text, context->gpu.driver_version / 1000,
            context->gpu.driver_version % 1000 / 10);
}

static void print_host_events(FILE *out, const uint64_t *counts)
{
    static const struct {
        wt_host_kind kind;
        const char *one, *many;
    } shown[] = {
        {WT_HOST_ALLOCATE, "allocation", "allocations"},
        {WT_HOST_COPY, "copy", "copies"},
        {WT_HOST_MEMSET, "memset", "memsets"},
        {WT_HOST_STREAM_CREATE, "stream", "streams"},
        {WT_HOST_GRAPH_LAUNCH, "graph launch", "graph launches"},
        {WT_HOST_CUDA_ERROR, "CUDA error", "CUDA errors"},
        {WT_HOST_ASSERT, "failed assert", "failed asserts"},
    };
    bool any = false;
    for (size_t i = 0; i < WT_COUNT(shown); i++) {
        uint64_t count = counts[shown[i].kind];
        if (!count) continue;
        if (!any) wt_start_overview_row(out, "host");
        fprintf(out, "%s %s %s", any ? "," : "", wt_thousands(count).text,
                count == 1 ? shown[i].one : shown[i].many);
        any = true;
    }
    if (any) fputc('\n', out);
}

static void print_total(FILE *out, const wt_overview *overview)
{
    const wt_launch_sums *total = &overview->total;
    wt_start_overview_row(out, "launches");
    fprintf(out, " %s", wt_thousands(total->launches).text);
    if (total->launches < overview->trace->launch_count)
        fprintf(out, " selected of %s", wt_thousands(overview->trace->launch_count).text);
    if (total->unrecorded && !wt_is_timeline(overview->trace))
        fprintf(out, ", %s not recorded", wt_thousands(total->unrecorded).text);
    if (total->unfinished) fprintf(out, ", %s unfinished", wt_thousands(total->unfinished).text);
    fputc('\n', out);
    if (wt_is_timeline(overview->trace)) return;
    wt_start_overview_row(out, "events");
    fprintf(out, " %s, %s", wt_counted(total->warp_records, "warp record").text,
            wt_counted(total->lane_events, "lane event").text);
    if (total->warp_records)
        fprintf(out, ", in %s: %.3f bytes a record", wt_byte_size(total->event_bytes).text,
                wt_bytes_per_record(total));
    fputc('\n', out);
}

/* A library's kernels often differ in their template arguments alone, so a long name keeps the start of
 * those. */
void wt_print_kernel_name(FILE *out, const wt_signature *kernel)
{
    const char *name = strlen(kernel->name) <= LONGEST_SIGNATURE ? kernel->name : kernel->templated_name;
    wt_print_bytes(out, name, strnlen(name, LONGEST_NAME));
    if (strlen(name) > LONGEST_NAME) fputs("...", out);
}

void wt_print_rest(FILE *out, size_t count, size_t limit, const char *noun)
{
    if (count > limit) fprintf(out, "  and %s; --all lists them\n", wt_counted(count - limit, noun).text);
}

static void print_kernels(FILE *out, const wt_overview *overview, size_t limit)
{
#define KERNEL_ROW "%10s %15s %15s %11s  "
    if (overview->kernel_count)
        fprintf(out, "\n" KERNEL_ROW "kernel\n", "launches", "threads", "warp records", "size");
    for (size_t i = 0; i < WT_MIN(overview->kernel_count, limit); i++) {
        const wt_launch_sums *sums = &overview->kernels[i];
        fprintf(out, KERNEL_ROW, wt_thousands(sums->launches).text, wt_thousands(sums->threads).text,
                wt_thousands(sums->warp_records).text, wt_byte_size(sums->event_bytes).text);
        wt_print_kernel_name(out, sums->kernel);
        fputc('\n', out);
    }
    wt_print_rest(out, overview->kernel_count, limit, "more kernel");
}

void wt_overview_print(FILE *out, const wt_overview *overview, size_t kernel_limit)
{
    wt_print_trace_heading(out, overview->trace);
    for (size_t i = 0; i < overview->gpus.count; i++)
        print_gpu(out, overview->gpus.items[i]);
    print_host_events(out, overview->host_events);
    print_total(out, overview);
    wt_print_timing(out, overview);
    for (size_t i = 0; i < overview->omissions.count; i++) {
        wt_start_overview_row(out, "lacks");
        fputc(' ', out);
        wt_print_text(out, overview->omissions.items[i].text);
        fputc('\n', out);
    }
    for (size_t i = 0; i < WT_MIN(overview->gaps.count, MOST_GAPS); i++) {
        wt_start_overview_row(out, "gap");
        fputc(' ', out);
        wt_print_text(out, overview->gaps.items[i]->data);
        fputc('\n', out);
    }
    if (overview->gaps.count > MOST_GAPS)
        fprintf(out, "  and %s; --format json lists them\n",
                wt_counted(overview->gaps.count - MOST_GAPS, "more gap").text);
    if (wt_is_timeline(overview->trace))
        wt_print_time_tables(out, overview, kernel_limit);
    else
        print_kernels(out, overview, kernel_limit);
}

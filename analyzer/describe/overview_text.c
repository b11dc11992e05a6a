#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "analyzer/describe/overview.h"
#include "analyzer/model/words.h"
#include "base/system.h"
#include "format/names.h"

enum { LONGEST_KERNEL_NAME = 60, MOST_GAPS = 10 };

static void start_row(FILE *out, const char *label)
{
    fprintf(out, "  %-9s", label);
}

static void print_program(FILE *out, const wt_process *process)
{
    start_row(out, "program");
    for (size_t i = 0; i < process->argument_count; i++) {
        char *word = wt_shell_quote(process->arguments[i]);
        fprintf(out, " %s", word ? word : "...");
        free(word);
    }
    fputc('\n', out);

    time_t start = (time_t)(process->start_unix_ns / WT_SECOND_NS);
    struct tm calendar;
    char date[sizeof "2000-01-01 00:00:00 UTC"] = "";
    if (gmtime_r(&start, &calendar)) strftime(date, sizeof date, "%F %T UTC", &calendar);
    start_row(out, "started");
    fprintf(out, " %s, as process %" PRIu64 " on ", date, process->pid);
    wt_print_text(out, process->host_name);
    fputc('\n', out);
}

static void print_ending(FILE *out, const wt_ending *ending)
{
    start_row(out, "ended");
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
    start_row(out, "recorded");
    fputs(" by warptrace ", out);
    wt_print_text(out, contents->process.version);
    fprintf(out, " in format %u, with --engine %s --values %s\n", contents->format_version,
            wt_engine_name(contents->process.engine), wt_values_mode_name(contents->process.values));
}

static void print_gpu(FILE *out, const wt_host_event *context)
{
    start_row(out, wt_phrase("GPU %" PRIu64, context->gpu.device).text);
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
        if (!any) start_row(out, "host");
        fprintf(out, "%s %s %s", any ? "," : "", wt_thousands(count).text,
                count == 1 ? shown[i].one : shown[i].many);
        any = true;
    }
    if (any) fputc('\n', out);
}

static void print_total(FILE *out, const wt_overview *overview)
{
    const wt_launch_sums *total = &overview->total;
    start_row(out, "launches");
    fprintf(out, " %s", wt_thousands(total->launches).text);
    if (total->launches < overview->trace->launch_count)
        fprintf(out, " selected of %s", wt_thousands(overview->trace->launch_count).text);
    if (total->unrecorded) fprintf(out, ", %s not recorded", wt_thousands(total->unrecorded).text);
    if (total->unfinished) fprintf(out, ", %s unfinished", wt_thousands(total->unfinished).text);
    fputc('\n', out);
    start_row(out, "events");
    fprintf(out, " %s, %s", wt_counted(total->warp_records, "warp record").text,
            wt_counted(total->lane_events, "lane event").text);
    if (total->warp_records)
        fprintf(out, ", in %s: %.3f bytes a record", wt_byte_size(total->event_bytes).text,
                wt_bytes_per_record(total));
    fputc('\n', out);
}

static const char *fitting_name(const wt_signature *kernel)
{
    const char *names[] = {kernel->name, kernel->templated_name, kernel->qualified_name};
    for (size_t i = 0; i < WT_COUNT(names); i++)
        if (strlen(names[i]) <= LONGEST_KERNEL_NAME) return names[i];
    return kernel->short_name;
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
        wt_print_text(out, fitting_name(sums->kernel));
        fputc('\n', out);
    }
    if (overview->kernel_count > limit)
        fprintf(out, "  and %s; --all lists them\n",
                wt_counted(overview->kernel_count - limit, "more kernel").text);
}

void wt_overview_print(FILE *out, const wt_overview *overview, size_t kernel_limit)
{
    wt_print_trace_heading(out, overview->trace);
    for (size_t i = 0; i < overview->gpus.count; i++)
        print_gpu(out, overview->gpus.items[i]);
    print_host_events(out, overview->host_events);
    print_total(out, overview);
    for (size_t i = 0; i < WT_MIN(overview->gaps.count, MOST_GAPS); i++) {
        start_row(out, "gap");
        fputc(' ', out);
        wt_print_text(out, overview->gaps.items[i]->data);
        fputc('\n', out);
    }
    if (overview->gaps.count > MOST_GAPS)
        fprintf(out, "  and %s; --format json lists them\n",
                wt_counted(overview->gaps.count - MOST_GAPS, "more gap").text);
    print_kernels(out, overview, kernel_limit);
}

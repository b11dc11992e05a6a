#include <stdlib.h>
#include <string.h>

#include "analyzer/describe/overview_parts.h"

static wt_label share(uint64_t part, uint64_t whole)
{
    return whole ? wt_phrase("%.1f%%", 100 * (double)part / (double)whole) : wt_phrase("-");
}

static void print_transfers(FILE *out, const wt_timing *timing)
{
    const char *label = "moved";
    for (size_t kind = 0; kind < WT_TRANSFER_KINDS; kind++) {
        const wt_transfer_sums *sums = &timing->transfers[kind];
        if (!sums->count) continue;
        wt_start_overview_row(out, label);
        label = "";
        fprintf(out, " %s", wt_byte_size(sums->size_bytes).text);
        if (kind == WT_MEMSETS)
            fprintf(out, " by %s", wt_counted(sums->count, "memset").text);
        else
            fprintf(out, " %s by %s %s",
                    kind == WT_COPY_UNKNOWN ? "in an unknown direction" : wt_transfer_kind_name(kind),
                    wt_thousands(sums->count).text, sums->count == 1 ? "copy" : "copies");
        if (sums->gpu_ns)
            fprintf(out, ", in %s: %.*f GB/s", wt_duration(sums->gpu_ns).text,
                    sums->timed_bytes < sums->gpu_ns ? 3 : 1,
                    (double)sums->timed_bytes / (double)sums->gpu_ns);
        fputc('\n', out);
    }
}

void wt_print_timing(FILE *out, const wt_overview *overview)
{
    const wt_timing *timing = &overview->timing;
    if (timing->span_ns) {
        wt_start_overview_row(out, "GPU busy");
        fprintf(out, " for %s, %s of the %s from its first work to its last\n",
                wt_duration(timing->busy_ns).text, share(timing->busy_ns, timing->span_ns).text,
                wt_duration(timing->span_ns).text);
    }
    if (timing->wait_ns) {
        wt_start_overview_row(out, "waited");
        fprintf(out, " for %s on the host, in %s\n", wt_duration(timing->wait_ns).text,
                wt_counted(timing->waits, "call").text);
    }
    print_transfers(out, timing);
}

static void print_kernels(FILE *out, const wt_overview *overview, size_t limit)
{
#define KERNEL_ROW "%9s %6s %9s %9s %9s %9s %10s  "
    if (overview->kernel_count)
        fprintf(out, "\n" KERNEL_ROW "kernel\n", "time", "share", "launches", "mean", "longest", "registers",
                "shared");
    for (size_t i = 0; i < WT_MIN(overview->kernel_count, limit); i++) {
        const wt_launch_sums *sums = &overview->kernels[i];
        const wt_launch *longest = sums->longest;
        fprintf(out, KERNEL_ROW, longest ? wt_duration(sums->gpu_ns).text : "-",
                longest ? share(sums->gpu_ns, overview->total.gpu_ns).text : "-",
                wt_thousands(sums->launches).text,
                longest ? wt_duration(sums->gpu_ns / sums->timed).text : "-",
                longest ? wt_duration(wt_period_ns(wt_launch_period(longest))).text : "-",
                sums->most_registers ? wt_thousands(sums->most_registers).text : "-",
                sums->most_shared_bytes ? wt_byte_size(sums->most_shared_bytes).text : "-");
        wt_print_kernel_name(out, sums->kernel);
        fputc('\n', out);
    }
    wt_print_rest(out, overview->kernel_count, limit, "more kernel");
}

static void print_ranges(FILE *out, const wt_overview *overview, size_t limit)
{
#define RANGE_ROW "%9s %6s %9s %9s %9s  "
    size_t count = overview->timing.ranges.count;
    if (count) fprintf(out, "\n" RANGE_ROW "range\n", "time", "share", "launches", "entered", "on host");
    for (size_t i = 0; i < WT_MIN(count, limit); i++) {
        const wt_range_sums *sums = &overview->timing.ranges.items[i];
        fprintf(out, RANGE_ROW, wt_duration(sums->gpu_ns).text,
                share(sums->gpu_ns, overview->total.gpu_ns).text, wt_thousands(sums->launches).text,
                wt_thousands(sums->count).text, sums->host_ns ? wt_duration(sums->host_ns).text : "-");
        wt_print_text(out, sums->name);
        fputc('\n', out);
    }
    wt_print_rest(out, count, limit, "more range");
}

void wt_print_time_tables(FILE *out, const wt_overview *overview, size_t limit)
{
    print_kernels(out, overview, limit);
    print_ranges(out, overview, limit);
    const wt_launch *suspect = wt_overview_suspect(overview);
    char *command = wt_overview_next_command(overview);
    if (!command) return;
    fputc('\n', out);
    wt_print_text(out, wt_launches_label(&(wt_launch_count){suspect, 1}).text);
    fprintf(out, " is the %s. To record %s in full:\n  %s\n",
            suspect->finished ? "longest of the kernel that took the most time"
                              : "first that was not seen to end",
            overview->total.unfinished > 1 ? "all those" : "it", command);
    free(command);
}

/* What a trace holds, in figures. It needs the index alone, so no event is decoded. */
#ifndef WT_ANALYZER_DESCRIBE_OVERVIEW_H
#define WT_ANALYZER_DESCRIBE_OVERVIEW_H

#include <stdio.h>

#include "analyzer/describe/timing.h"
#include "analyzer/model/omissions.h"

/* Sums over launches; they saturate. */
typedef struct {
    const wt_signature *kernel; /* NULL in the total */
    uint64_t launches, unrecorded, unfinished;
    uint64_t threads, warp_records, lane_events, event_bytes;
    /* Of the launches that have true times. */
    uint64_t timed, gpu_ns;
    const wt_launch *longest;
    const wt_launch *first_unfinished, *last_unfinished;
    uint64_t most_registers, most_shared_bytes;
} wt_launch_sums;

void wt_sum_launch(wt_launch_sums *sums, const wt_trace *trace, const wt_launch *launch);

typedef struct {
    const wt_trace *trace;
    wt_launch_sums total;
    wt_launch_sums *kernels; /* those launched; most time, or else most records, first */
    size_t kernel_count;
    WT_ARRAY(const wt_host_event *) gpus; /* the first context on each device */
    WT_ARRAY(const wt_host_event *) gaps; /* but for those of triggers */
    wt_omissions omissions;
    uint64_t host_events[WT_HOST_KIND_COUNT];
    wt_timing timing;
} wt_overview;

/* The selection narrows the sums and the timing alone. False if memory ran out. Free the overview in either
 * case. */
bool wt_overview_make(wt_overview *overview, const wt_trace *trace, const wt_selection *selection);
void wt_overview_free(wt_overview *overview);

/* Of a timeline trace: the launch most worth recording in full, which is the first that was not seen to end,
 * or else the longest of the kernel that took the most time. NULL if there is none. */
const wt_launch *wt_overview_suspect(const wt_overview *overview);
/* The command that records that launch in full, and all up to the last that was not seen to end, quoted for a
 * shell. The caller frees it. NULL if there is no such launch, or memory ran out. */
char *wt_overview_next_command(const wt_overview *overview);

/* Lists at most `kernel_limit` kernels, and as many ranges. */
void wt_overview_print(FILE *out, const wt_overview *overview, size_t kernel_limit);
/* NULL if memory ran out. */
json_t *wt_overview_json(const wt_overview *overview);

/* The program and its arguments, quoted for a shell, each after a space. */
void wt_print_arguments(FILE *out, const wt_process *process);
/* The first lines of wt_overview_print: the file, the program, its ending and how it was recorded. */
void wt_print_trace_heading(FILE *out, const wt_trace *trace);

/* NULL for a complete trace. */
const char *wt_incomplete_because(const wt_trace *trace);

static inline double wt_bytes_per_record(const wt_launch_sums *sums)
{
    return sums->warp_records ? (double)sums->event_bytes / (double)sums->warp_records : 0;
}

#endif

#include "analyzer/describe/overview.h"

#include <stdlib.h>

#include "analyzer/report/json_values.h"
#include "format/names.h"

enum { SCHEMA = 1, SIGNAL_STATUS_BASE = 128 };

static json_t *time_json(bool is_known, uint64_t time_ns)
{
    return is_known ? wt_json_count(time_ns) : json_null();
}

static json_t *times_json(const wt_launch_sums *sums)
{
    const wt_launch *longest = sums->longest;
    return json_pack("{so so so so}", "timed_launches", wt_json_count(sums->timed), "kernel_ns",
                     time_json(longest, sums->gpu_ns), "longest_ns",
                     time_json(longest, longest ? wt_period_ns(wt_launch_period(longest)) : 0),
                     "longest_launch", longest ? wt_json_count(longest->number) : json_null());
}

static json_t *counts_json(const wt_launch_sums *sums)
{
    return json_pack("{so so so so so so so so}", "launches", wt_json_count(sums->launches),
                     "unrecorded_launches", wt_json_count(sums->unrecorded), "unfinished_launches",
                     wt_json_count(sums->unfinished), "threads", wt_json_count(sums->threads), "warp_records",
                     wt_json_count(sums->warp_records), "lane_events", wt_json_count(sums->lane_events),
                     "event_bytes", wt_json_count(sums->event_bytes), "bytes_per_record",
                     sums->warp_records ? json_real(wt_bytes_per_record(sums)) : json_null());
}

static json_t *sums_json(const wt_launch_sums *sums)
{
    return wt_json_extend(counts_json(sums), times_json(sums));
}

static json_t *timing_json(const wt_overview *overview)
{
    const wt_timing *timing = &overview->timing;
    bool has_times = wt_is_timeline(overview->trace);
    json_t *transfers = json_array(), *ranges = json_array();
    for (size_t kind = 0; kind < WT_TRANSFER_KINDS; kind++) {
        const wt_transfer_sums *sums = &timing->transfers[kind];
        if (!sums->count) continue;
        transfers = wt_json_append(transfers, json_pack("{ss so so so}", "kind", wt_transfer_kind_name(kind),
                                                        "count", wt_json_count(sums->count), "bytes",
                                                        wt_json_count(sums->size_bytes), "gpu_ns",
                                                        time_json(sums->timed_bytes, sums->gpu_ns)));
    }
    for (size_t i = 0; i < timing->ranges.count; i++) {
        const wt_range_sums *sums = &timing->ranges.items[i];
        ranges = wt_json_append(ranges, json_pack("{so so so so so}", "range", wt_json_text(sums->name),
                                                  "count", wt_json_count(sums->count), "launches",
                                                  wt_json_count(sums->launches), "kernel_ns",
                                                  time_json(has_times, sums->gpu_ns), "host_ns",
                                                  time_json(has_times, sums->host_ns)));
    }
    char *next = wt_overview_next_command(overview);
    json_t *fields =
        json_pack("{so so so so so so}", "span_ns", time_json(has_times, timing->span_ns), "busy_ns",
                  time_json(has_times, timing->busy_ns), "wait_ns", time_json(has_times, timing->wait_ns),
                  "transfers", transfers, "ranges", ranges, "next", wt_json_optional(next));
    free(next);
    return fields;
}

static json_t *gpu_json(const wt_host_event *context)
{
    return json_pack("{so so s[oo] so so so}", "device", wt_json_count(context->gpu.device), "name",
                     wt_json_text(context->data), "compute_capability", wt_json_count(context->gpu.major),
                     wt_json_count(context->gpu.minor), "sm_count", wt_json_count(context->gpu.sm_count),
                     "memory_bytes", wt_json_count(context->gpu.memory_bytes), "driver_version",
                     wt_json_count(context->gpu.driver_version));
}

static json_t *file_json(const wt_trace *trace)
{
    const wt_contents *contents = trace->contents;
    return json_pack("{si so si so sb so}", "schema", SCHEMA, "trace", wt_json_text(trace->path),
                     "format_version", (int)contents->format_version, "file_bytes",
                     wt_json_count(contents->file_bytes), "complete", trace->complete, "incomplete_because",
                     wt_json_optional(wt_incomplete_because(trace)));
}

static json_t *process_json(const wt_process *process, const wt_ending *ending)
{
    json_t *arguments = json_array();
    for (size_t i = 0; i < process->argument_count; i++)
        arguments = wt_json_append(arguments, wt_json_text(process->arguments[i]));
    bool signalled = ending->how == WT_ENDED_SIGNAL;
    uint64_t status = (uint64_t)ending->status + (signalled ? SIGNAL_STATUS_BASE : 0);
    return json_pack("{so so so so so so so ss ss}", "program", arguments, "program_exit",
                     ending->how == WT_ENDED_UNKNOWN ? json_null() : wt_json_count(status), "program_signal",
                     signalled ? wt_json_count(ending->status) : json_null(), "pid",
                     wt_json_count(process->pid), "host", wt_json_text(process->host_name), "start_unix_ns",
                     wt_json_count(process->start_unix_ns), "recorded_by", wt_json_text(process->version),
                     "engine", wt_engine_name(process->engine), "values",
                     wt_values_mode_name(process->values));
}

static json_t *lists_json(const wt_overview *overview)
{
    json_t *gpus = json_array(), *host_events = json_object(), *gaps = json_array(), *kernels = json_array();
    for (size_t i = 0; i < overview->gpus.count; i++)
        gpus = wt_json_append(gpus, gpu_json(overview->gpus.items[i]));
    for (size_t kind = 0; kind < WT_HOST_KIND_COUNT; kind++)
        if (overview->host_events[kind])
            host_events = wt_json_extend(host_events, json_pack("{so}", wt_host_kind_name(kind),
                                                                wt_json_count(overview->host_events[kind])));
    for (size_t i = 0; i < overview->gaps.count; i++)
        gaps = wt_json_append(gaps, wt_json_text(overview->gaps.items[i]->data));
    for (size_t i = 0; i < overview->kernel_count; i++) {
        const wt_launch_sums *sums = &overview->kernels[i];
        kernels = wt_json_append(
            kernels, wt_json_extend(json_pack("{so so so}", "kernel", wt_json_text(sums->kernel->name),
                                              "registers", wt_json_count(sums->most_registers),
                                              "shared_bytes", wt_json_count(sums->most_shared_bytes)),
                                    sums_json(sums)));
    }
    json_t *omissions = json_array();
    for (size_t i = 0; i < overview->omissions.count; i++)
        omissions = wt_json_append(omissions, wt_json_text(overview->omissions.items[i].text));
    return json_pack("{so so so so so so}", "omitted_launches",
                     wt_json_count(overview->trace->omitted_launches), "omissions", omissions, "gpus", gpus,
                     "host_events", host_events, "gaps", gaps, "kernels", kernels);
}

json_t *wt_overview_json(const wt_overview *overview)
{
    const wt_contents *contents = overview->trace->contents;
    json_t *document = wt_json_extend(file_json(overview->trace), sums_json(&overview->total));
    return wt_json_extend(wt_json_extend(document, process_json(&contents->process, &contents->ending)),
                          wt_json_extend(lists_json(overview), timing_json(overview)));
}

/* Launches and host events as rows. */
#include "analyzer/describe/overview.h"
#include "analyzer/export/export.h"
#include "analyzer/export/host.h"
#include "analyzer/model/times.h"
#include "format/names.h"

static wt_cell optional(bool is_known, uint64_t bits)
{
    return (wt_cell){.has_value = is_known, .type = WT_SIGNED, .value.bits = bits};
}

static wt_cell number(uint64_t bits)
{
    return optional(true, bits);
}

static wt_cell nonzero(uint64_t bits)
{
    return optional(bits, bits);
}

static wt_table open_table(const wt_export *export, const char *const *names, size_t count)
{
    return (wt_table){.out = export->out,
                      .format = export->format,
                      .names = names,
                      .column_count = count,
                      .always_quotes = true};
}

static const char *const launch_names[] = {"launch",
                                           "kernel",
                                           "signature",
                                           "range",
                                           "device",
                                           "stream",
                                           "host_thread",
                                           "replay",
                                           "grid_x",
                                           "grid_y",
                                           "grid_z",
                                           "block_x",
                                           "block_y",
                                           "block_z",
                                           "registers",
                                           "static_shared_bytes",
                                           "dynamic_shared_bytes",
                                           "time_ns",
                                           "start_ns",
                                           "end_ns",
                                           "duration_ns",
                                           "finished",
                                           "warp_records",
                                           "lane_events"};

static bool add_launch(wt_table *table, const wt_trace *trace, const wt_launch *launch, wt_error *error)
{
    const wt_host_event *event = launch->event;
    wt_period ran = wt_launch_period(launch);
    wt_launch_sums sums = {0};
    wt_sum_launch(&sums, trace, launch);
    const wt_cell cells[WT_COUNT(launch_names)] = {
        number(launch->number),
        wt_text_cell(launch->signature->qualified_name),
        wt_text_cell(launch->signature->name),
        wt_text_cell(launch->range ? launch->range->name : ""),
        optional(launch->gpu, launch->gpu ? launch->gpu->gpu.device : 0),
        number(event->stream),
        number(event->thread),
        number(event->replay),
        number(launch->grid[0]),
        number(launch->grid[1]),
        number(launch->grid[2]),
        number(launch->block[0]),
        number(launch->block[1]),
        number(launch->block[2]),
        nonzero(launch->function->registers),
        number(launch->function->static_shared_bytes),
        number(event->launch.dynamic_shared_bytes),
        number(event->time_ns),
        optional(ran.end_ns, ran.start_ns),
        nonzero(ran.end_ns),
        optional(ran.end_ns, wt_period_ns(ran)),
        number(launch->finished),
        number(sums.warp_records),
        number(sums.lane_events),
    };
    return wt_table_add(table, cells, error);
}

bool wt_export_launches(const wt_export *export, wt_error *error)
{
    const wt_trace *trace = export->trace;
    wt_table table = open_table(export, launch_names, WT_COUNT(launch_names));
    bool ok = wt_table_begin(&table, error);
    for (size_t i = 0; ok && i < trace->launch_count; i++)
        if (wt_selection_has(&export->selection, &trace->launches[i]))
            ok = add_launch(&table, trace, &trace->launches[i], error);
    wt_table_end(&table);
    return ok;
}

static const char *const host_names[] = {"position",    "event",       "detail", "launch",      "range",
                                         "host_thread", "context",     "stream", "time_ns",     "start_ns",
                                         "end_ns",      "duration_ns", "addr",   "source_addr", "size_bytes",
                                         "file",        "line"};

static bool add_host_event(wt_table *table, const wt_trace *trace, size_t position, wt_error *error)
{
    const wt_host_event *event = &trace->contents->host_events[position];
    const wt_launch *launch = wt_event_launch(trace, event);
    const wt_range *range = wt_event_range(trace, event);
    wt_period ran = wt_true_period(trace, event);
    wt_place place = wt_stack_place(trace, event->stack);
    const wt_cell cells[WT_COUNT(host_names)] = {
        number(position),
        wt_text_cell(wt_host_kind_name(event->kind)),
        wt_text_cell(wt_event_detail(trace, event)),
        optional(launch, launch ? launch->number : 0),
        wt_text_cell(range ? range->name : ""),
        nonzero(event->thread),
        nonzero(event->context),
        nonzero(event->stream),
        number(event->time_ns),
        optional(ran.end_ns, ran.start_ns),
        nonzero(ran.end_ns),
        optional(ran.end_ns, wt_period_ns(ran)),
        nonzero(wt_event_address(event)),
        nonzero(event->kind == WT_HOST_COPY ? event->copy.from : 0),
        nonzero(wt_event_bytes(event)),
        wt_text_cell(place.file),
        nonzero(place.line),
    };
    return wt_table_add(table, cells, error);
}

bool wt_export_host(const wt_export *export, wt_error *error)
{
    const wt_contents *contents = export->trace->contents;
    wt_host_selection selected = wt_select_host(&export->selection, export->trace);
    wt_table table = open_table(export, host_names, WT_COUNT(host_names));
    bool ok = wt_table_begin(&table, error);
    for (size_t i = 0; ok && i < contents->host_event_count; i++)
        if (wt_host_selection_has(&selected, &contents->host_events[i]))
            ok = add_host_event(&table, export->trace, i, error);
    wt_table_end(&table);
    return ok;
}

#include <string.h>

#include "analyzer/inspect/calls.h"
#include "analyzer/model/times.h"
#include "tui/views/launches.h"

enum { MOST_FRAMES = 32, MOST_NAME_BYTES = 2000 };

static void draw_arguments(wt_pen *pen, const wt_launch *launch)
{
    if (launch->signature->argument_count == 0 || launch->event->flags & WT_LAUNCH_NO_ARGUMENTS) return;
    wt_draw_label(pen, "arguments");
    for (size_t i = 0; i < launch->signature->argument_count; i++) {
        wt_draw(pen, WT_FAINT, "arg%zu=", i);
        wt_draw(pen, WT_PLAIN, "%s ", wt_argument_label(launch, i).text);
    }
}

static void draw_launch(wt_pen *pen, const wt_trace *trace, const wt_launch *launch)
{
    uint64_t shared_bytes = wt_launch_shared_end(launch) - launch->function->shared_start, records = 0;
    for (size_t i = 0; i < launch->strand_count; i++)
        for (size_t k = 0; k < launch->strands[i].chunk_count; k++)
            records += trace->contents->chunks[launch->strands[i].chunks[k]].records;
    wt_draw_field(pen, pen->area.width, WT_STRONG, "%.*s", MOST_NAME_BYTES, launch->signature->name);
    wt_draw_label(pen, "threads");
    wt_draw(pen, WT_PLAIN, "%s in %s", wt_thousands(launch->thread_count).text,
            wt_counted(launch->block_count, "block").text);
    if (shared_bytes)
        wt_draw(pen, WT_PLAIN, ", each with %s of shared memory", wt_byte_size(shared_bytes).text);
    if (launch->recorded) wt_draw(pen, WT_PLAIN, "; %s", wt_counted(records, "warp record").text);
    if (launch->recorded && !launch->finished) wt_draw(pen, WT_DOUBTFUL, "; it did not finish");
    draw_arguments(pen, launch);
}

static void draw_when(wt_pen *pen, const wt_trace *trace, const wt_host_event *call)
{
    wt_draw_label(pen, "called");
    wt_draw(pen, WT_PLAIN, "at %s", wt_duration(call->time_ns).text);
    if (call->stream) wt_draw(pen, WT_PLAIN, " %s", wt_stream_label(trace, call).text);
    wt_period own = wt_true_period(trace, call);
    if (!own.end_ns) return;
    wt_draw(pen, WT_PLAIN, "; took ");
    wt_draw(pen, WT_STRONG, "%s", wt_duration(wt_period_ns(own)).text);
    if (own.start_ns > call->time_ns)
        wt_draw(pen, WT_PLAIN, ", starting %s later", wt_duration(own.start_ns - call->time_ns).text);
}

void wt_draw_call_detail(wt_pen *pen, const wt_trace *trace, const wt_host_event *call)
{
    if (call->kind == WT_HOST_LAUNCH)
        draw_launch(pen, trace, &trace->launches[call->launch.number]);
    else
        wt_draw(pen, WT_STRONG, "%s", wt_call_label(trace, call).text);
    draw_when(pen, trace, call);
    const wt_range *range = wt_event_range(trace, call);
    if (range) wt_draw_label(pen, "range");
    for (; range; range = range->parent) {
        wt_draw(pen, WT_KEYWORD, "%s", range->name);
        if (range->parent) wt_draw(pen, WT_FAINT, " in ");
    }
    wt_place places[MOST_FRAMES];
    size_t count = wt_stack_places(trace, call->stack, places, MOST_FRAMES);
    for (size_t i = 0; i < count; i++) {
        wt_draw_label(pen, i ? "" : "from");
        wt_draw(pen, WT_ACCENT, "%s", wt_place_label(&places[i]).text);
        if (places[i].line) wt_draw(pen, WT_PLAIN, "  %.*s", MOST_NAME_BYTES, places[i].function);
    }
    /* A template's name would push the rest off the screen, so all of it comes last. */
    const char *name =
        call->kind == WT_HOST_LAUNCH ? trace->launches[call->launch.number].signature->name : "";
    if (strlen(name) <= (size_t)pen->area.width) return;
    wt_draw_label(pen, "kernel");
    wt_draw(pen, WT_PLAIN, "%.*s", MOST_NAME_BYTES, name);
}

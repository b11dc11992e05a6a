#include "collector/timeline/timeline.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/system.h"
#include "base/text.h"
#include "collector/gap.h"
#include "collector/timeline/call.h"
#include "collector/timeline/kernels.h"

struct wt_timeline {
    wt_event_sink *sink;
    void *context;
    wt_kernels kernels;
    wt_held_call *first, *last;
    size_t held_events;
    uint64_t now_ns; /* the sum of the ticks */
    wt_map calls;    /* by id: those that are held, and those written whose launches are still awaited */
    wt_map stream_waits, context_waits;       /* when the latest wait that ended had begun */
    uint64_t untimed_launches, lost_launches; /* the latter are known to have ended */
    uint64_t untimed_transfers, strange_kernels;
};

wt_timeline *wt_timeline_new(wt_writer *writer, wt_event_sink *sink, void *context)
{
    wt_timeline *timeline = calloc(1, sizeof *timeline);
    if (timeline) *timeline = (wt_timeline){.sink = sink, .context = context, .kernels = {.writer = writer}};
    return timeline;
}

static bool was_waited_for(const wt_timeline *timeline, const wt_host_event *launch)
{
    return launch->time_ns < WT_MAX(wt_map_get(&timeline->stream_waits, launch->stream),
                                    wt_map_get(&timeline->context_waits, launch->context));
}

/* `is_late`: the launch itself was written without its times. */
static bool end_launch(wt_timeline *timeline, const wt_host_event *launch, bool is_late, wt_error *error)
{
    bool has_ended = launch->end_ns || was_waited_for(timeline, launch);
    timeline->untimed_launches += !has_ended;
    timeline->lost_launches += has_ended && !launch->end_ns;
    wt_host_event end = {.kind = WT_HOST_LAUNCH_END,
                         .flags = has_ended ? WT_LAUNCH_FINISHED : 0,
                         .context = launch->context,
                         .start_ns = is_late ? launch->start_ns : 0,
                         .end_ns = is_late ? launch->end_ns : 0,
                         .launch_end.number = launch->launch.number};
    return timeline->sink(timeline->context, &end, error);
}

static bool write_work(wt_timeline *timeline, wt_work *work, wt_error *error)
{
    wt_host_event event = work->event;
    if (event.kind != WT_HOST_LAUNCH) {
        timeline->untimed_transfers +=
            (event.kind == WT_HOST_COPY || event.kind == WT_HOST_MEMSET) && !event.end_ns;
        return timeline->sink(timeline->context, &event, error);
    }
    event.flags |= WT_LAUNCH_UNRECORDED | WT_LAUNCH_NO_ARGUMENTS;
    if (!wt_kernels_function(&timeline->kernels, &work->function, &event.launch.function, error) ||
        !timeline->sink(timeline->context, &event, error))
        return false;
    work->event.launch.number = event.launch.number;
    return work->is_awaited || end_launch(timeline, &work->event, false, error);
}

static bool awaits_launch(const wt_held_call *call)
{
    for (size_t i = call->first_awaited; !call->is_cancelled && i < call->count; i++)
        if (call->work[i].is_awaited && call->work[i].event.kind == WT_HOST_LAUNCH) return true;
    return false;
}

static bool is_indexed(const wt_timeline *timeline, const wt_held_call *call)
{
    return wt_map_pointer(&timeline->calls, call->id) == call;
}

static void forget(wt_timeline *timeline, wt_held_call *call)
{
    if (is_indexed(timeline, call)) wt_map_remove(&timeline->calls, call->id);
    wt_call_free(call);
}

static bool write_first(wt_timeline *timeline, wt_error *error)
{
    wt_held_call *call = timeline->first;
    timeline->first = call->next;
    timeline->held_events -= call->count;
    call->is_written = true;
    wt_call_sort(call);
    bool ok = true;
    for (size_t i = 0; ok && !call->is_cancelled && i < call->count; i++)
        ok = write_work(timeline, &call->work[i], error);
    if (!ok || !awaits_launch(call) || !is_indexed(timeline, call)) forget(timeline, call);
    return ok;
}

static bool is_due(const wt_timeline *timeline, const wt_held_call *call)
{
    uint64_t held_ns = timeline->now_ns - call->held_ns;
    /* A graph's launch waits for its nodes, and for word that the call failed. */
    bool may_grow = call->id && call->count == 1 && call->work[0].event.kind == WT_HOST_GRAPH_LAUNCH;
    return call->is_cancelled || (!call->awaited && !may_grow) ||
           timeline->held_events > WT_MOST_HELD_EVENTS || held_ns >= WT_LONGEST_HOLD_SECONDS * WT_SECOND_NS;
}

static bool write_due(wt_timeline *timeline, wt_error *error)
{
    while (timeline->first && is_due(timeline, timeline->first))
        if (!write_first(timeline, error)) return false;
    return true;
}

/* The call that has this id and is still held, or else a new one. */
static wt_held_call *open_call(wt_timeline *timeline, uint64_t id)
{
    wt_held_call *call = wt_map_pointer(&timeline->calls, id);
    if (call && !call->is_written && !call->is_cancelled) return call;
    if (call && call->is_written) forget(timeline, call);
    call = calloc(1, sizeof *call);
    if (!call || (id && !wt_map_set(&timeline->calls, id, (uintptr_t)call))) {
        free(call);
        return NULL;
    }
    *call = (wt_held_call){.id = id, .held_ns = timeline->now_ns};
    *(timeline->first ? &timeline->last->next : &timeline->first) = call;
    return timeline->last = call;
}

static bool hold(wt_timeline *timeline, uint64_t id, const wt_host_event *event, const char *symbol)
{
    wt_held_call *call = open_call(timeline, id);
    if (!call) free((void *)event->data);
    if (!call || !wt_call_add(call, event, symbol)) return false;
    timeline->held_events++;
    return true;
}

static bool take_event(wt_timeline *timeline, wt_message *message)
{
    wt_host_event *event = &message->host;
    event->data = message->data;
    event->data_bytes = message->head.data_bytes;
    message->data = NULL;
    return hold(timeline, 0, event, NULL) &&
           (event->kind != WT_HOST_STREAM_SYNCED ||
            wt_map_set(&timeline->stream_waits, event->stream, event->start_ns)) &&
           (event->kind != WT_HOST_CONTEXT_SYNCED ||
            wt_map_set(&timeline->context_waits, event->context, event->start_ns));
}

static bool take_timing(wt_timeline *timeline, const wt_timing_message *timing, const char *symbol,
                        wt_error *error)
{
    wt_held_call *call = wt_map_pointer(&timeline->calls, timing->call);
    const wt_work *work = call ? wt_call_complete(call, timing, symbol) : NULL;
    timeline->strange_kernels += !work && timing->kind == WT_HOST_LAUNCH && timing->end_ns;
    if (!work || !call->is_written || work->event.kind != WT_HOST_LAUNCH) return true;
    bool ok = end_launch(timeline, &work->event, true, error);
    if (!awaits_launch(call)) forget(timeline, call);
    return ok;
}

bool wt_timeline_take(wt_timeline *timeline, wt_message *message, wt_error *error)
{
    wt_message_type type = message->head.type;
    const char *symbol = type == WT_MESSAGE_HOST ? "" : wt_kernels_symbol(&timeline->kernels, message->data);
    if (!symbol) return wt_fail_memory(error);
    if (type == WT_MESSAGE_HOST) {
        if (!take_event(timeline, message)) return wt_fail_memory(error);
    } else if (type == WT_MESSAGE_WORK) {
        message->work.event.data = NULL;
        message->work.event.data_bytes = 0;
        if (!hold(timeline, message->work.call, &message->work.event, symbol)) return wt_fail_memory(error);
    } else if (type == WT_MESSAGE_TIMING) {
        if (!take_timing(timeline, &message->timing, symbol, error)) return false;
    } else {
        wt_held_call *call = wt_map_pointer(&timeline->calls, message->cancel.call);
        if (call && !call->is_written) call->is_cancelled = true;
    }
    return write_due(timeline, error);
}

bool wt_timeline_tick(wt_timeline *timeline, uint64_t tick_ns, wt_error *error)
{
    timeline->now_ns += tick_ns;
    return write_due(timeline, error);
}

static bool write_count(wt_timeline *timeline, uint64_t flags, uint64_t count, const char *what,
                        wt_error *error)
{
    char sentence[256];
    snprintf(sentence, sizeof sentence, "%s: %s.", what, wt_thousands(count).text);
    return !count || wt_write_gap(timeline->kernels.writer, flags, flags ? count : 0, sentence, error);
}

bool wt_timeline_finish(wt_timeline *timeline, bool has_exited, wt_error *error)
{
    while (timeline->first)
        if (!write_first(timeline, error)) return false;
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&timeline->calls, entry));) {
        const wt_held_call *call = wt_map_pointer(&timeline->calls, entry->key);
        for (const wt_work *work = call->work; work < call->work + call->count; work++)
            if (work->is_awaited && work->event.kind == WT_HOST_LAUNCH &&
                !end_launch(timeline, &work->event, true, error))
                return false;
    }
    return write_count(timeline, has_exited ? WT_GAP_LOST : 0, timeline->lost_launches,
                       has_exited
                           ? "Launches whose times never came, as when another profiler "
                             "takes CUPTI over"
                           : "Launches whose times were still in CUPTI's buffers when the process ended",
                       error) &&
           write_count(timeline, 0, timeline->untimed_launches,
                       "Launches that were not seen to end, and have no times", error) &&
           write_count(timeline, 0, timeline->untimed_transfers, "Copies and memsets without times", error) &&
           write_count(timeline, 0, timeline->strange_kernels,
                       "Kernels that are left out because the host did not launch them", error);
}

void wt_timeline_free(wt_timeline *timeline)
{
    if (!timeline) return;
    for (wt_held_call *call; (call = timeline->first); forget(timeline, call))
        timeline->first = call->next;
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&timeline->calls, entry));)
        wt_call_free(wt_map_pointer(&timeline->calls, entry->key));
    wt_map_free(&timeline->calls);
    wt_map_free(&timeline->stream_waits);
    wt_map_free(&timeline->context_waits);
    wt_kernels_free(&timeline->kernels);
    free(timeline);
}

#include "analyzer/inspect/calls.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analyzer/model/times.h"
#include "analyzer/model/words.h"
#include "analyzer/predicate/search.h"
#include "format/names.h"

bool wt_call_is_work(const wt_host_event *call)
{
    return call->kind == WT_HOST_LAUNCH || call->kind == WT_HOST_COPY || call->kind == WT_HOST_MEMSET;
}

bool wt_call_orders(const wt_host_event *call)
{
    return (call->kind >= WT_HOST_EVENT_RECORD && call->kind <= WT_HOST_CONTEXT_SYNCED) ||
           call->kind == WT_HOST_STREAM_VALUE || call->kind == WT_HOST_CALLBACK;
}

bool wt_call_is_trouble(const wt_host_event *call)
{
    return call->kind == WT_HOST_CUDA_ERROR || (call->kind == WT_HOST_GAP && !wt_is_omission(call));
}

static bool is_listed(const wt_call_request *request, const wt_host_event *call)
{
    if (call->kind == WT_HOST_LAUNCH) {
        const wt_launch *launch = &request->trace->launches[call->launch.number];
        return wt_selection_has(request->selection, launch) &&
               (!request->launches || wt_map_find(request->launches, launch->number));
    }
    if (request->launches || !wt_selection_is_all(request->selection)) return false;
    if (call->kind == WT_HOST_RANGE_BEGIN) return request->order == WT_BY_CALL;
    return wt_call_is_work(call) || wt_call_orders(call) || wt_call_is_trouble(call) ||
           wt_is_omission(call) || call->kind == WT_HOST_GRAPH_LAUNCH;
}

static int compare_calls(const void *left, const void *right, void *context)
{
    const wt_call_request *request = context;
    const wt_host_event *a = *(const wt_host_event *const *)left, *b = *(const wt_host_event *const *)right;
    int order = request->order == WT_BY_STREAM
                    ? WT_COMPARE(a->stream - 1, b->stream - 1) /* none comes last */
                    : WT_COMPARE(wt_period_ns(wt_true_period(request->trace, b)),
                                 wt_period_ns(wt_true_period(request->trace, a)));
    return order ? order : WT_COMPARE(a, b);
}

bool wt_call_list_make(wt_call_list *list, const wt_call_request *request, wt_error *error)
{
    const wt_contents *contents = request->trace->contents;
    for (size_t i = 0; i < contents->host_event_count; i++) {
        const wt_host_event *call = &contents->host_events[i];
        if (!is_listed(request, call)) continue;
        bool is_new_stream = call->stream && !wt_map_find(&list->streams, call->stream);
        if (!wt_array_push(list, call) ||
            (is_new_stream && !wt_map_set(&list->streams, call->stream, list->streams.count)))
            return wt_fail_memory(error);
        list->launch_count += call->kind == WT_HOST_LAUNCH;
        list->has_times = list->has_times || wt_true_period(request->trace, call).end_ns;
    }
    if (list->count && request->order != WT_BY_CALL)
        qsort_r((void *)list->items, list->count, sizeof *list->items, compare_calls, (void *)request);
    return true;
}

void wt_call_list_free(wt_call_list *list)
{
    free((void *)list->items);
    wt_map_free(&list->streams);
    *list = (wt_call_list){0};
}

wt_label wt_call_label(const wt_trace *trace, const wt_host_event *call)
{
    wt_number_text size = wt_byte_size(wt_transfer_bytes(call));
    switch (call->kind) {
    case WT_HOST_LAUNCH:
        return wt_launches_label(&(wt_launch_count){&trace->launches[call->launch.number], 1});
    case WT_HOST_COPY:
        return wt_phrase("copy %s %s", size.text, wt_copy_direction_name(call->copy.direction));
    case WT_HOST_MEMSET:
        return wt_phrase("set %s to 0x%" PRIx64, size.text, call->memset.value);
    case WT_HOST_EVENT_RECORD:
        return wt_phrase("record event %" PRIu64, call->event.id);
    case WT_HOST_STREAM_WAIT:
        return wt_phrase("stream %" PRIu64 " waits for event %" PRIu64, call->stream, call->event.id);
    case WT_HOST_EVENT_SYNCED:
        return wt_phrase("the host waits for event %" PRIu64, call->event.id);
    case WT_HOST_STREAM_SYNCED:
        return wt_phrase("the host waits for stream %" PRIu64, call->stream);
    case WT_HOST_CONTEXT_SYNCED:
        return wt_phrase("the host waits for the device");
    case WT_HOST_GRAPH_LAUNCH:
        return wt_phrase("launch graph %" PRIu64, call->graph.id);
    case WT_HOST_CUDA_ERROR:
        return wt_phrase("%s from %s", wt_host_text(call, 1), wt_host_text(call, 0));
    case WT_HOST_GAP:
        if (call->flags & WT_GAP_STOPPED)
            return wt_phrase("the recording was stopped by %s", wt_host_text(call, 0));
        if (!wt_is_omission(call)) return wt_phrase("%s", wt_host_text(call, 0));
        return wt_phrase("%s left out by %s", wt_counted(call->gap.omitted_launches, "launch").text,
                         wt_host_text(call, 0));
    case WT_HOST_RANGE_BEGIN:
        return wt_phrase("%s", wt_host_text(call, 0));
    default:
        return wt_phrase("%s", wt_host_kind_name(call->kind));
    }
}

wt_label wt_argument_label(const wt_launch *launch, size_t index)
{
    const wt_argument *argument = &launch->signature->arguments[index];
    wt_type type;
    wt_scalar value;
    if (!wt_argument_value(launch, index, &type, &value))
        return wt_phrase("{%s}", wt_counted(argument->size_bytes, "byte").text);
    bool is_address = argument->kind == WT_ARGUMENT_POINTER ||
                      (argument->kind == WT_ARGUMENT_BYTES && argument->size_bytes == sizeof(uint64_t) &&
                       value.integer > UINT32_MAX);
    return is_address ? wt_phrase("0x%" PRIx64, value.bits)
                      : wt_phrase("%s", wt_scalar_text(type, value).text);
}

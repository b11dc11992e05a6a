/* What the host did to an address, and the launches that could have touched it unseen. */
#include "analyzer/history/entries.h"

/* `slices` of `rows` of `row_bytes`. */
typedef struct {
    uint64_t start, row_bytes, rows, slices, pitch_bytes, slice_bytes;
} box;

/* The start of the last of `count` parts, `step` apart, that begins at or below `offset`. */
static uint64_t part_below(uint64_t offset, uint64_t count, uint64_t step)
{
    return count > 1 && step ? WT_MIN(offset / step, count - 1) * step : 0;
}

/* Of all rows that begin by the request's last byte, the last one reaches furthest. */
static bool box_overlaps(const wt_history_request *request, box area)
{
    uint64_t last = request->address.address + (request->size_bytes - 1);
    if (!area.start || last < area.start) return false;
    uint64_t slice = area.start + part_below(last - area.start, area.slices, area.slice_bytes);
    uint64_t row = slice + part_below(last - slice, area.rows, area.pitch_bytes);
    return wt_request_overlaps(request, row, area.row_bytes);
}

static bool add(wt_history *history, wt_history_entry_kind kind, size_t position, const wt_launch *launch)
{
    const wt_host_event *event = &history->trace->contents->host_events[position];
    return wt_history_add(
        history, &(wt_history_entry){.kind = kind, .position = position, .host = event, .launch = launch});
}

/* Starts at 0 for a call that writes nothing. */
static box written_box(const wt_host_event *call)
{
    if (call->kind == WT_HOST_MEMSET)
        return (box){
            call->memset.address, call->memset.row_bytes, call->memset.rows, 1, call->memset.pitch_bytes, 0};
    if (call->kind == WT_HOST_STREAM_VALUE && !(call->flags & WT_HOST_WAITS))
        return (box){call->stream_value.address, .row_bytes = call->stream_value.size_bytes};
    if (call->kind != WT_HOST_COPY) return (box){0};
    return (box){call->copy.to,     call->copy.row_bytes,      call->copy.rows,
                 call->copy.slices, call->copy.to_pitch_bytes, call->copy.to_slice_bytes};
}

bool wt_call_covers(const wt_host_event *call, uint64_t address)
{
    if (call->kind == WT_HOST_ALLOCATE) return address - call->memory.address < call->memory.size_bytes;
    return box_overlaps(&(wt_history_request){.address.address = address, .size_bytes = 1},
                        written_box(call));
}

static bool add_call(wt_history *history, size_t position)
{
    const wt_history_request *request = &history->request;
    const wt_host_event *event = &history->trace->contents->host_events[position];
    box to = written_box(event);
    wt_history_entry_kind kind = event->kind == WT_HOST_COPY     ? WT_ENTRY_COPY_TO
                                 : event->kind == WT_HOST_MEMSET ? WT_ENTRY_MEMSET
                                                                 : WT_ENTRY_STREAM_WRITE;
    if (box_overlaps(request, to) && !add(history, kind, position, NULL)) return false;
    if (event->kind != WT_HOST_COPY || request->writes_only) return true;
    box from = {event->copy.from,
                to.row_bytes,
                to.rows,
                to.slices,
                event->copy.from_pitch_bytes,
                event->copy.from_slice_bytes};
    return !box_overlaps(request, from) || add(history, WT_ENTRY_COPY_FROM, position, NULL);
}

static bool add_lifetimes(wt_history *history)
{
    const wt_host_event *events = history->trace->contents->host_events;
    size_t count;
    const wt_buffer *buffers = wt_buffers_all(history->trace, &count);
    for (const wt_buffer *buffer = buffers; buffer < buffers + count; buffer++) {
        if (!wt_request_overlaps(&history->request, buffer->address, buffer->size_bytes)) continue;
        history->has_unseen_writers |= wt_buffer_has_unseen_writers(buffer);
        if (buffer->allocation &&
            !add(history, WT_ENTRY_ALLOCATE, (size_t)(buffer->allocation - events), NULL))
            return false;
        bool ends_with_pool =
            buffer->is_sub_buffer && buffer->release && buffer->release->kind != WT_HOST_SUB_FREE;
        if (buffer->release && !ends_with_pool &&
            !add(history, WT_ENTRY_FREE, (size_t)(buffer->release - events), NULL))
            return false;
    }
    return true;
}

static bool may_act_unseen(const wt_history *history, const wt_launch *launch)
{
    const wt_history_request *request = &history->request;
    if (!wt_selection_has(&request->selection, launch)) return false;
    if (!request->has_address) return !wt_launch_is_whole(launch);
    if (request->address.space == WT_SHARED)
        return !wt_launch_is_whole(launch) || launch->code_flags & WT_WRITES_SHARED_UNSEEN;
    uint32_t unseen = WT_WRITES_GLOBAL_UNSEEN | (request->writes_only ? 0 : WT_READS_UNSEEN);
    return (!wt_launch_is_whole(launch) || launch->code_flags & unseen) &&
           wt_live_buffer_at(history->trace, request->address.address, launch->position);
}

bool wt_history_add_host(wt_history *history, wt_error *error)
{
    const wt_trace *trace = history->trace;
    for (size_t i = 0; i < trace->launch_count; i++) {
        const wt_launch *launch = &trace->launches[i];
        if (may_act_unseen(history, launch) && !add(history, WT_ENTRY_UNSEEN, launch->position, launch))
            return wt_fail_memory(error);
    }
    if (!history->request.has_address || history->request.address.space != WT_GLOBAL) return true;
    for (size_t position = 0; position < trace->contents->host_event_count; position++)
        if (!add_call(history, position)) return wt_fail_memory(error);
    return add_lifetimes(history) || wt_fail_memory(error);
}

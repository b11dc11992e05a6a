#include "analyzer/checks/unwritten.h"

#include <stdlib.h>

/* Past these, a call counts as writing all that it spans. */
enum { MAX_ROWS = 1 << 20, MAX_CARRIED_STRETCHES = 1 << 16 };

/* The rows of a copy's end, or of a memset. */
typedef struct {
    uint64_t address, pitch_bytes, slice_bytes;
} layout;

typedef struct {
    layout to, from; /* `from.address` is 0 if nothing unwritten can come from there */
    uint64_t row_bytes, rows, slices;
} transfer;

typedef WT_ARRAY(wt_span) span_list;

static wt_span row_of(const transfer *call, layout side, uint64_t slice, uint64_t row)
{
    return wt_span_at(side.address + slice * side.slice_bytes + row * side.pitch_bytes, call->row_bytes);
}

static wt_span extent_of(const transfer *call, layout side)
{
    return (wt_span){side.address, row_of(call, side, call->slices - 1, call->rows - 1).end};
}

/* Lists where the unwritten bytes of a row end up. */
static bool carry(const wt_bytes *bytes, wt_span from, uint64_t to, span_list *carried)
{
    for (wt_span rest = from; carried->count < MAX_CARRIED_STRETCHES;) {
        wt_span stretch = wt_bytes_first(bytes, rest);
        if (stretch.start == stretch.end) break;
        if (!wt_array_push(carried,
                           wt_span_at(to + (stretch.start - from.start), stretch.end - stretch.start)))
            return false;
        rest.start = stretch.end;
    }
    return true;
}

static bool is_tracked(const wt_buffer *buffer)
{
    return buffer && !wt_buffer_has_unseen_writers(buffer);
}

static bool apply_transfer(wt_bytes *bytes, transfer call)
{
    call.rows = WT_MAX(call.rows, 1);
    call.slices = WT_MAX(call.slices, 1);
    wt_span extent = extent_of(&call, call.to);
    bool carries = call.from.address && wt_bytes_has_any(bytes, extent_of(&call, call.from));
    if (!carries && !wt_bytes_has_any(bytes, extent)) return true;
    if (call.rows > MAX_ROWS || call.slices > MAX_ROWS / call.rows) return wt_bytes_remove(bytes, extent);

    span_list carried = {0};
    bool ok = true;
    for (uint64_t i = 0; ok && i < call.slices * call.rows; i++) {
        wt_span to = row_of(&call, call.to, i / call.rows, i % call.rows);
        ok = (!carries ||
              carry(bytes, row_of(&call, call.from, i / call.rows, i % call.rows), to.start, &carried)) &&
             wt_bytes_remove(bytes, to);
    }
    for (size_t i = 0; ok && i < carried.count; i++)
        ok = wt_bytes_add(bytes, carried.items[i]);
    free(carried.items);
    return ok;
}

static bool apply_event(wt_bytes *bytes, const wt_trace *trace, size_t position)
{
    const wt_host_event *event = &trace->contents->host_events[position];
    if (event->kind == WT_HOST_COPY && event->copy.to) {
        bool can_carry = is_tracked(wt_live_buffer_at(trace, event->copy.to, position));
        return apply_transfer(
            bytes, (transfer){{event->copy.to, event->copy.to_pitch_bytes, event->copy.to_slice_bytes},
                              {can_carry ? event->copy.from : 0, event->copy.from_pitch_bytes,
                               event->copy.from_slice_bytes},
                              event->copy.row_bytes,
                              event->copy.rows,
                              event->copy.slices});
    }
    if (event->kind == WT_HOST_MEMSET)
        return apply_transfer(bytes, (transfer){.to = {event->memset.address, event->memset.pitch_bytes, 0},
                                                .row_bytes = event->memset.row_bytes,
                                                .rows = event->memset.rows});
    if (event->kind == WT_HOST_STREAM_VALUE && !(event->flags & WT_HOST_WAITS))
        return wt_bytes_remove(bytes,
                               wt_span_at(event->stream_value.address, event->stream_value.size_bytes));
    if (event->kind == WT_HOST_FREE) {
        const wt_buffer *buffer = wt_allocation_at(trace, event->memory.address, position);
        return !buffer || buffer->release != event || wt_bytes_remove(bytes, wt_buffer_span(buffer));
    }
    /* What was not recorded may have written anything. */
    if (event->kind == WT_HOST_GAP) wt_bytes_free(bytes);
    return true;
}

/* Where a launch frees heap blocks as well, one address can be an old block and then a new one. */
static bool starts_unwritten(const wt_buffer *buffer, const wt_launch *launch)
{
    if (buffer->kind == WT_MEMORY_HEAP) return !(launch->kinds & 1U << WT_FREE);
    if (buffer->is_sub_buffer && !wt_buffer_has_trait(buffer, WT_SUB_FRESH)) return false;
    return is_tracked(buffer) && buffer->kind != WT_MEMORY_VARIABLE;
}

static bool apply_birth(wt_bytes *bytes, const wt_buffer *buffer, const wt_launch *launch)
{
    bool is_unwritten = starts_unwritten(buffer, launch);
    if (!is_unwritten && buffer->is_sub_buffer && !wt_buffer_is_tensor(buffer)) return true; /* only named */
    return wt_bytes_remove(bytes, wt_buffer_padded_span(buffer)) &&
           (!is_unwritten || wt_bytes_add(bytes, wt_buffer_span(buffer)));
}

bool wt_unwritten_advance(wt_unwritten *unwritten, const wt_trace *trace, const wt_launch *launch)
{
    size_t count;
    const wt_buffer *buffers = wt_buffers_all(trace, &count);
    for (; unwritten->next_event <= launch->position; unwritten->next_event++) {
        while (unwritten->next_buffer < count &&
               buffers[unwritten->next_buffer].born <= unwritten->next_event) {
            if (!apply_birth(&unwritten->bytes, &buffers[unwritten->next_buffer++], launch)) return false;
        }
        if (!apply_event(&unwritten->bytes, trace, unwritten->next_event)) return false;
    }
    return true;
}

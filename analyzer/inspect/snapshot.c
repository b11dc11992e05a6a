/* Goes back through the host's calls until every byte of a snapshot is settled. */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "analyzer/history/entries.h"
#include "analyzer/inspect/snapshot_parts.h"
#include "analyzer/model/words.h"

static uint64_t address_of(const wt_snapshot_request *request, size_t index)
{
    return request->start + index / request->row_bytes * request->pitch_bytes + index % request->row_bytes;
}

static bool is_settled(const wt_snapshot *snapshot)
{
    for (size_t i = 0; i < wt_snapshot_size(&snapshot->request); i++)
        if (!snapshot->bytes[i].write.call) return false;
    return true;
}

static uint8_t byte_of(uint64_t word, uint64_t index)
{
    return (uint8_t)(word >> index % sizeof word * CHAR_BIT);
}

static void add_call(wt_snapshot_byte *byte, uint64_t address, const wt_history_entry *entry)
{
    const wt_host_event *call = entry->host;
    if (entry->kind == WT_ENTRY_UNSEEN) {
        if (!byte->unseen) byte->unseen = call;
        return;
    }
    if (!wt_call_covers(call, address)) return;
    byte->write = (wt_last_write){.call = call, .kind = entry->kind};
    if (entry->kind == WT_ENTRY_MEMSET)
        wt_snapshot_learn(byte, byte_of(call->memset.value, (address - call->memset.address) %
                                                                WT_MAX(call->memset.element_bytes, 1)));
    if (entry->kind == WT_ENTRY_STREAM_WRITE)
        wt_snapshot_learn(byte, byte_of(call->stream_value.value, address - call->stream_value.address));
}

static void add_entry(wt_snapshot *snapshot, const wt_history_entry *entry)
{
    for (size_t i = 0; i < wt_snapshot_size(&snapshot->request); i++)
        if (!snapshot->bytes[i].write.call)
            add_call(&snapshot->bytes[i], address_of(&snapshot->request, i), entry);
}

static void add_unseen(wt_snapshot *snapshot, const wt_host_event *call)
{
    add_entry(snapshot, &(wt_history_entry){.kind = WT_ENTRY_UNSEEN, .host = call});
}

static int compare_latest_first(const void *left, const void *right)
{
    return WT_COMPARE(((const wt_history_entry *)right)->position,
                      ((const wt_history_entry *)left)->position);
}

static bool list_calls(const wt_snapshot_request *request, wt_history *calls, wt_error *error)
{
    wt_span span = wt_snapshot_span(request);
    *calls = (wt_history){.trace = request->from.trace,
                          .request = {.has_address = true,
                                      .address = {.space = WT_GLOBAL, .address = span.start},
                                      .size_bytes = WT_MAX(span.end - span.start, 1),
                                      .writes_only = true,
                                      .limit = UINT64_MAX}};
    if (!wt_history_add_host(calls, error)) return false;
    if (calls->entries.count)
        qsort(calls->entries.items, calls->entries.count, sizeof *calls->entries.items, compare_latest_first);
    return true;
}

/* Nothing from before the oldest live buffer that the rows reach into matters. */
static size_t earliest_position(const wt_snapshot_request *request)
{
    wt_span span = wt_snapshot_span(request);
    size_t count, position = request->from.position, earliest = position;
    const wt_buffer *buffers = wt_buffers_all(request->from.trace, &count);
    const wt_buffer *first = wt_buffer_at(request->from.trace, span.start, position);
    for (const wt_buffer *it = buffers; it < buffers + count && it->born <= position; it++)
        if ((it == first || wt_buffer_is_live(it, position)) && it->address < span.end &&
            span.start < wt_buffer_span(it).end)
            earliest = WT_MIN(earliest, it->born);
    return earliest - (earliest > 0);
}

static bool go_back(wt_snapshot *snapshot, const wt_history *calls, wt_error *error)
{
    const wt_viewpoint *from = &snapshot->request.from;
    size_t next = 0, earliest = earliest_position(&snapshot->request);
    for (size_t position = from->position + !!from->launch; position-- > earliest;) {
        const wt_host_event *event = &from->trace->contents->host_events[position];
        bool changed = false;
        if (event->kind == WT_HOST_LAUNCH &&
            !wt_snapshot_add_launch(snapshot, &from->trace->launches[event->launch.number], &changed, error))
            return false;
        if (event->kind == WT_HOST_GAP && event->flags & (WT_GAP_OMITTED | WT_GAP_LOST))
            add_unseen(snapshot, event);
        for (; next < calls->entries.count && calls->entries.items[next].position >= position; next++) {
            const wt_history_entry *entry = &calls->entries.items[next];
            if (entry->position > position || entry->kind == WT_ENTRY_FREE) continue;
            add_entry(snapshot, entry);
            changed = true;
        }
        if (changed && is_settled(snapshot)) break;
    }
    return true;
}

static bool read_global(wt_snapshot *snapshot, wt_error *error)
{
    wt_history calls;
    bool ok = list_calls(&snapshot->request, &calls, error) && go_back(snapshot, &calls, error);
    wt_history_free(&calls);
    return ok;
}

/* Shared and local memory begin with their launch. */
static bool read_window(wt_snapshot *snapshot, wt_error *error)
{
    const wt_launch *launch = snapshot->request.from.launch;
    bool changed;
    if (!wt_snapshot_add_launch(snapshot, launch, &changed, error)) return false;
    if (snapshot->request.space != WT_LOCAL && launch->code_flags & WT_WRITES_SHARED_UNSEEN)
        add_unseen(snapshot, launch->event);
    return true;
}

bool wt_snapshot_read(wt_snapshot *snapshot, const wt_snapshot_request *request, wt_error *error)
{
    *snapshot = (wt_snapshot){.request = *request};
    size_t size_bytes = wt_snapshot_size(request);
    if (size_bytes == 0 || size_bytes > WT_SNAPSHOT_MOST_BYTES || request->pitch_bytes < request->row_bytes)
        return wt_fail(error, "a snapshot takes 1 to %d bytes, in rows that don't overlap",
                       WT_SNAPSHOT_MOST_BYTES);
    snapshot->bytes = calloc(size_bytes, sizeof *snapshot->bytes);
    if (!snapshot->bytes) return wt_fail_memory(error);
    return (request->space == WT_GLOBAL ? read_global(snapshot, error) : read_window(snapshot, error)) &&
           (!request->marked || wt_snapshot_add_marks(snapshot, error));
}

void wt_snapshot_free(wt_snapshot *snapshot)
{
    free(snapshot->bytes);
    *snapshot = (wt_snapshot){0};
}

const wt_snapshot_byte *wt_snapshot_at(const wt_snapshot *snapshot, uint64_t address, uint32_t size_bytes)
{
    const wt_snapshot_request *request = &snapshot->request;
    if (!snapshot->bytes) return NULL;
    uint64_t offset = address - request->start;
    uint64_t row = offset / request->pitch_bytes, column = offset % request->pitch_bytes;
    if (row >= request->rows || column + size_bytes > request->row_bytes) return NULL;
    return &snapshot->bytes[row * request->row_bytes + column];
}

bool wt_snapshot_value(const wt_snapshot_byte *bytes, uint32_t size_bytes, uint8_t *value)
{
    for (uint32_t i = 0; i < size_bytes; i++) {
        if (!bytes[i].has_value) return false;
        value[i] = bytes[i].value;
    }
    return true;
}

static wt_label write_label(const wt_trace *trace, const wt_last_write *write)
{
    if (!write->call) return wt_phrase("no earlier write was recorded");
    if (write->kind == WT_ENTRY_THREAD) {
        const wt_launch *launch = &trace->launches[write->call->launch.number];
        wt_place place = wt_place_at(trace, write->function, write->offset);
        return wt_phrase("%s by %s of %s at %s", write->is_atomic ? "updated atomically" : "stored",
                         wt_thread_label(launch, write->thread).text,
                         wt_launches_label(&(wt_launch_count){launch, 1}).text, wt_place_label(&place).text);
    }
    wt_label what =
        write->kind == WT_ENTRY_ALLOCATE
            ? wt_phrase("no earlier write was recorded since it was allocated")
            : wt_history_entry_label(&(wt_history_entry){.kind = write->kind, .host = write->call});
    wt_place place = wt_stack_place(trace, write->call->stack);
    return wt_place_is_known(&place) ? wt_phrase("%s at %s", what.text, wt_place_label(&place).text) : what;
}

wt_label wt_last_write_label(const wt_trace *trace, const wt_snapshot_byte *byte)
{
    if (byte->unordered && (!byte->write.call || byte->write.kind == WT_ENTRY_ALLOCATE))
        return wt_phrase(
            "another warp writes it, and the trace does not show whether before or after this step");
    wt_label label = write_label(trace, &byte->write);
    if (byte->unseen && byte->unseen->kind == WT_HOST_GAP)
        return wt_phrase("%s; work that the trace leaves out may have written it since", label.text);
    if (byte->unseen)
        return wt_phrase("%s; launch %" PRIu64 " may have written it unseen", label.text,
                         trace->launches[byte->unseen->launch.number].number);
    return byte->unordered ? wt_phrase("%s; the order is not certain", label.text) : label;
}

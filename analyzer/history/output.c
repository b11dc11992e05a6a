/* A history as text and as JSON; docs/history.md describes both. */
#include <inttypes.h>
#include <string.h>

#include "analyzer/history/history.h"
#include "analyzer/model/omissions.h"
#include "analyzer/model/words.h"
#include "analyzer/report/json_values.h"
#include "format/names.h"

enum { SCHEMA = 1, MOST_NOTES = 7, WIDEST_COLUMN = 44 };

static const char *const entry_names[] = {
    [WT_ENTRY_ALLOCATE] = "allocate", [WT_ENTRY_FREE] = "free",
    [WT_ENTRY_COPY_TO] = "copy-to",   [WT_ENTRY_COPY_FROM] = "copy-from",
    [WT_ENTRY_MEMSET] = "memset",     [WT_ENTRY_STREAM_WRITE] = "stream-write",
    [WT_ENTRY_UNSEEN] = "unseen",
};

static wt_label copy_label(const wt_history_entry *entry)
{
    const wt_host_event *event = entry->host;
    wt_label size = wt_counted(
        event->copy.row_bytes * WT_MAX(event->copy.rows, 1) * WT_MAX(event->copy.slices, 1), "byte");
    bool writes = entry->kind == WT_ENTRY_COPY_TO;
    uint64_t other = writes ? event->copy.from : event->copy.to;
    wt_label end = other ? wt_phrase("0x%" PRIx64, other) : wt_phrase("a CUDA array");
    if (event->copy.direction == (writes ? WT_COPY_HOST_TO_DEVICE : WT_COPY_DEVICE_TO_HOST))
        end = wt_phrase("the host");
    return wt_phrase("%s by a copy of %s %s %s", writes ? "written" : "read", size.text,
                     writes ? "from" : "to", end.text);
}

wt_label wt_history_entry_label(const wt_history_entry *entry)
{
    const wt_host_event *event = entry->host;
    switch (entry->kind) {
    case WT_ENTRY_ALLOCATE:
        return wt_phrase("allocated: %s at 0x%" PRIx64, wt_counted(event->memory.size_bytes, "byte").text,
                         event->memory.address);
    case WT_ENTRY_FREE:
        return wt_phrase(event->kind == WT_HOST_CONTEXT_DESTROY ? "freed with its context" : "freed");
    case WT_ENTRY_MEMSET:
        return wt_phrase("set to 0x%" PRIx64 " by a memset of %s", event->memset.value,
                         wt_counted(event->memset.row_bytes * WT_MAX(event->memset.rows, 1), "byte").text);
    case WT_ENTRY_STREAM_WRITE:
        return wt_phrase("set to 0x%" PRIx64 " by a stream", event->stream_value.value);
    case WT_ENTRY_UNSEEN:
        if (entry->launch && wt_launch_is_part(entry->launch))
            return wt_phrase("was recorded only in %s", wt_recorded_blocks_label(entry->launch).text);
        return wt_phrase(entry->launch && entry->launch->recorded
                             ? "may also reach it by tensor copies or textures, which leave no events"
                             : "was not recorded");
    default:
        return copy_label(entry);
    }
}

static size_t list_notes(const wt_history *history, const char *notes[MOST_NOTES])
{
    size_t count = 0;
    if (history->has_unordered)
        notes[count++] = "the trace does not show whether an access marked ? came after those above it";
    if (history->several_streams)
        notes[count++] = "calls on different streams are in the order in which the host made them, which the "
                         "GPU need not keep";
    if (history->has_unseen_writers)
        notes[count++] = "the host or a peer can read and write this memory without leaving an event";
    if (history->lacks_values) notes[count++] = "record with --values all to see every value";
    if (!wt_selection_is_all(&history->request.selection) && history->request.has_address)
        notes[count++] = "only the selected launches are listed";
    if (history->trace->has_omissions)
        notes[count++] =
            "a trigger left launches and calls out of the trace, and they may have used this too";
    if (!history->trace->complete) notes[count++] = "the trace is incomplete, so events may be missing";
    return count;
}

static void print_subject(wt_printer *printer, const wt_history *history)
{
    const wt_history_request *request = &history->request;
    const wt_address *address = &request->address;
    if (address->space == WT_SHARED)
        wt_say(printer, WT_BOLD, "shared%+" PRId64, (int64_t)address->address);
    else
        wt_say(printer, WT_BOLD, "0x%" PRIx64, address->address);
    if (request->size_bytes > 1) wt_say(printer, NULL, ", %s", wt_counted(request->size_bytes, "byte").text);
    const wt_buffer *buffer =
        address->launch ? wt_buffer_at(history->trace, address->address, address->launch->position) : NULL;
    if (buffer)
        wt_say(printer, NULL, " is %s in launch %" PRIu64,
               wt_address_label(address->launch, WT_GLOBAL, buffer, address->address).text,
               address->launch->number);
    wt_end_line(printer);
}

static wt_label actor_label(const wt_history_entry *entry)
{
    wt_label thread = wt_thread_label(entry->launch, entry->thread);
    return entry->lanes > 1 ? wt_phrase("%s and %u more", thread.text, entry->lanes - 1) : thread;
}

typedef struct {
    int actor, action;
} widths;

static widths measure(const wt_history *history)
{
    size_t actor = 0, action = 0;
    for (size_t i = 0; i < history->entries.count; i++) {
        const wt_history_entry *entry = &history->entries.items[i];
        if (entry->kind != WT_ENTRY_THREAD) continue;
        actor = WT_MAX(actor, strlen(actor_label(entry).text));
        action = WT_MAX(action, strlen(wt_action_label(entry->launch, &entry->action).text));
    }
    return (widths){(int)WT_MIN(actor, WIDEST_COLUMN), (int)WT_MIN(action, WIDEST_COLUMN)};
}

static void print_thread_entry(wt_printer *printer, const wt_history *history, const wt_history_entry *entry,
                               widths width)
{
    wt_say(printer, NULL, entry->unordered ? "? " : "  ");
    if (!history->request.thread.thread.count)
        wt_say(printer, NULL, "%-*s  ", width.actor, actor_label(entry).text);
    wt_label action = wt_action_label(entry->launch, &entry->action);
    if (entry->action.site.kind == WT_ENTER) {
        wt_say(printer, NULL, "%s", action.text);
        wt_end_line(printer);
        return;
    }
    wt_say(printer, NULL, "%-*s  ", width.action, action.text);
    wt_place place = wt_place_at(history->trace, entry->action.site.function, entry->action.site.offset);
    if (history->request.has_address) place.instruction = NULL;
    wt_print_place(printer, &place);
}

static void print_other_entry(wt_printer *printer, const wt_history *history, const wt_history_entry *entry)
{
    wt_say(printer, WT_BOLD, "%s", entry->launch ? "  " : "host: ");
    wt_say(printer, NULL, "%s", wt_history_entry_label(entry).text);
    wt_place place = wt_stack_place(history->trace, entry->host->stack);
    if (!entry->launch && wt_place_is_known(&place))
        wt_say(printer, NULL, "    %s", wt_stack_label(history->trace, entry->host->stack).text);
    wt_end_line(printer);
}

void wt_history_print(wt_printer *printer, const wt_history *history)
{
    if (history->request.has_address) print_subject(printer, history);
    widths width = measure(history);
    const wt_launch *launch = NULL;
    for (size_t i = 0; i < history->entries.count; i++) {
        const wt_history_entry *entry = &history->entries.items[i];
        if (entry->launch && entry->launch != launch) {
            launch = entry->launch;
            wt_say(printer, WT_BOLD, "%s", wt_launch_heading(launch).text);
            wt_thread thread;
            if (history->request.thread.thread.count &&
                wt_thread_name_resolve(&history->request.thread, launch, &thread))
                wt_say(printer, NULL, ": %s", wt_thread_label(launch, thread).text);
            wt_end_line(printer);
        }
        if (entry->kind == WT_ENTRY_THREAD)
            print_thread_entry(printer, history, entry, width);
        else
            print_other_entry(printer, history, entry);
    }
    if (!history->total) wt_say_line(printer, NULL, "the trace holds no event of it");
    if (history->total > history->entries.count)
        wt_say_line(printer, WT_DIM, "... and %s more; --limit 0 shows all",
                    wt_thousands(history->total - history->entries.count).text);
    const char *notes[MOST_NOTES];
    for (size_t i = 0, count = list_notes(history, notes); i < count; i++)
        wt_say_line(printer, WT_DIM, "note: %s", notes[i]);
}

static json_t *entry_json(const wt_history *history, const wt_history_entry *entry)
{
    const wt_launch *launch = entry->launch;
    json_t *object = json_pack("{ss so so so}", "by",
                               entry->kind == WT_ENTRY_THREAD ? "thread"
                               : launch                       ? "launch"
                                                              : "host",
                               "stream", wt_json_count(entry->host->stream), "launch",
                               launch ? wt_json_count(launch->number) : json_null(), "kernel",
                               wt_json_optional(launch ? launch->signature->name : NULL));
    if (entry->kind != WT_ENTRY_THREAD) {
        wt_place place = wt_stack_place(history->trace, entry->host->stack);
        object = wt_json_extend(object, json_pack("{ss ss}", "kind", entry_names[entry->kind], "message",
                                                  wt_history_entry_label(entry).text));
        return wt_json_extend(object, wt_json_place(&place));
    }
    object = wt_json_extend(object, wt_json_thread(launch, entry->thread));
    object = wt_json_extend(object, json_pack("{so sb}", "thread_count", wt_json_count(entry->lanes),
                                              "order_known", !entry->unordered));
    return wt_json_extend(object, wt_action_json(history->trace, launch, &entry->action));
}

json_t *wt_history_json(const wt_history *history)
{
    json_t *events = json_array(), *sentences = json_array();
    for (size_t i = 0; i < history->entries.count; i++)
        events = wt_json_append(events, entry_json(history, &history->entries.items[i]));
    const char *notes[MOST_NOTES];
    for (size_t i = 0, count = list_notes(history, notes); i < count; i++)
        sentences = wt_json_append(sentences, wt_json_optional(notes[i]));
    const wt_history_request *request = &history->request;
    bool has_address = request->has_address;
    return json_pack(
        "{si sb so so so so so}", "schema", SCHEMA, "complete", history->trace->complete, "space",
        wt_json_optional(has_address ? wt_space_name(request->address.space) : NULL), "address",
        wt_json_optional(has_address ? wt_phrase("0x%" PRIx64, request->address.address).text : NULL),
        "event_count", wt_json_count(history->total), "events", events, "notes", sentences);
}

#include "analyzer/model/words.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

wt_label wt_phrase(const char *format, ...)
{
    wt_label label;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    return label;
}

/* The ending of a plural noun, and of a verb with one subject. */
static const char *ending(const char *word)
{
    size_t length = strlen(word);
    return length > 0 && strchr("hsx", word[length - 1]) ? "es" : "s";
}

wt_label wt_counted(uint64_t number, const char *noun)
{
    return wt_phrase("%s %s%s", wt_thousands(number).text, noun, number == 1 ? "" : ending(noun));
}

wt_label wt_threads_do(const wt_launch *launch, uint64_t count, const char *verb)
{
    const char *suffix = count == 1 ? ending(verb) : "";
    if (wt_launch_is_part(launch))
        return wt_phrase("%s of %s %s%s", wt_thousands(count).text,
                         wt_counted(launch->recorded_threads, "recorded thread").text, verb, suffix);
    if (launch->thread_count == 1) return wt_phrase("the only thread %s%s", verb, suffix);
    if (count == launch->thread_count) return wt_phrase("all %s threads %s", wt_thousands(count).text, verb);
    return wt_phrase("%s of %s threads %s%s", wt_thousands(count).text,
                     wt_thousands(launch->thread_count).text, verb, suffix);
}

wt_label wt_index_label(const uint32_t shape[3], uint64_t linear)
{
    uint32_t at[3];
    wt_coordinates(shape, linear, at);
    if (shape[2] > 1) return wt_phrase("(%" PRIu32 ",%" PRIu32 ",%" PRIu32 ")", at[0], at[1], at[2]);
    if (shape[1] > 1) return wt_phrase("(%" PRIu32 ",%" PRIu32 ")", at[0], at[1]);
    return wt_phrase("%" PRIu32, at[0]);
}

wt_label wt_thread_label(const wt_launch *launch, wt_thread thread)
{
    return wt_phrase("block %s, thread %s", wt_index_label(launch->grid, thread.block).text,
                     wt_index_label(launch->block, thread.thread).text);
}

wt_label wt_pointer_label(const wt_launch *launch, uint32_t pointer_offset)
{
    for (size_t i = 0; i < launch->signature->argument_count; i++) {
        const wt_argument *argument = &launch->signature->arguments[i];
        uint32_t within = pointer_offset - argument->offset;
        if (pointer_offset < argument->offset || within >= argument->size_bytes) continue;
        if (argument->size_bytes <= sizeof(uint64_t)) return wt_phrase("arg%zu", i);
        return wt_phrase("arg%zu.u64[%zu]", i, within / sizeof(uint64_t));
    }
    return wt_phrase("argument byte %" PRIu32, pointer_offset);
}

wt_label wt_buffer_label(const wt_launch *launch, const wt_buffer *buffer)
{
    if (*buffer->name) return wt_phrase("`%.200s`", buffer->name);
    uint32_t pointer = launch ? wt_launch_pointer_into(launch, wt_buffer_span(buffer)) : WT_NONE;
    if (pointer != WT_NONE) return wt_phrase("`%s`", wt_pointer_label(launch, pointer).text);
    return wt_phrase("the %s at 0x%" PRIx64, buffer->kind == WT_MEMORY_HEAP ? "heap block" : "buffer",
                     buffer->address);
}

wt_label wt_target_label(const wt_launch *launch, const wt_target *target)
{
    if (!target->buffer) return wt_phrase("any buffer");
    if (*target->buffer->name || target->pointer_offset == WT_NONE)
        return wt_buffer_label(NULL, target->buffer);
    return wt_phrase("`%s`", wt_pointer_label(launch, target->pointer_offset).text);
}

static const char *kind_phrase(const wt_buffer *buffer)
{
    if (wt_buffer_is_tensor(buffer)) return ", a tensor";
    switch (buffer->kind) {
    case WT_MEMORY_MANAGED:
        return " of managed memory";
    case WT_MEMORY_PINNED:
        return " of pinned host memory";
    case WT_MEMORY_VARIABLE:
        return ", a variable";
    case WT_MEMORY_VIRTUAL:
        return " of mapped memory";
    case WT_MEMORY_IMPORTED:
        return " of imported memory";
    case WT_MEMORY_INTERNAL:
        return " of the driver's";
    case WT_MEMORY_SYSTEM:
        return " of host memory";
    case WT_MEMORY_HEAP:
        return " of the device heap";
    default:
        return "";
    }
}

wt_label wt_stack_label(const wt_trace *trace, uint64_t stack)
{
    wt_place places[2] = {wt_nowhere()};
    if (wt_stack_places(trace, stack, places, WT_COUNT(places)) < WT_COUNT(places))
        return wt_place_label(places);
    return wt_phrase("%s, from %s", wt_place_label(&places[0]).text, wt_place_label(&places[1]).text);
}

wt_label wt_buffer_summary(const wt_trace *trace, const wt_buffer *buffer)
{
    wt_place place = wt_buffer_allocated_at(trace, buffer);
    wt_label size = wt_counted(buffer->size_bytes, "byte");
    if (!wt_place_is_known(&place)) return wt_phrase("%s%s", size.text, kind_phrase(buffer));
    wt_label where =
        buffer->allocation ? wt_stack_label(trace, buffer->allocation->stack) : wt_place_label(&place);
    return wt_phrase("%s%s, allocated at %s", size.text, kind_phrase(buffer), where.text);
}

wt_label wt_launches_label(const wt_launch_count *launches)
{
    wt_label first = wt_phrase("launch %" PRIu64 " (%.150s)", launches->first->number,
                               launches->first->signature->short_name);
    if (launches->count == 1) return first;
    return wt_phrase("%s and %s more", first.text, wt_thousands(launches->count - 1).text);
}

wt_label wt_duration(uint64_t time_ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double amount = (double)time_ns;
    size_t unit = 0;
    for (; amount >= 999.5 && unit + 1 < WT_COUNT(units); unit++)
        amount /= 1000;
    int decimals = !unit || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
    return wt_phrase("%.*f %s", decimals, amount, units[unit]);
}

wt_label wt_stream_label(const wt_trace *trace, const wt_host_event *event)
{
    if (event->node) return wt_phrase("as node %" PRIu64 " of a graph", event->node);
    for (const wt_host_event *made = trace->contents->host_events; made < event; made++) {
        if (made->kind != WT_HOST_STREAM_CREATE || made->stream != event->stream) continue;
        if (made->flags & WT_STREAM_LEGACY) return wt_phrase("on the default stream");
        if (made->flags & WT_STREAM_PER_THREAD)
            return wt_phrase("on thread %" PRIu64 "'s default stream", event->thread);
        if (made->flags & WT_STREAM_NON_BLOCKING)
            return wt_phrase("on non-blocking stream %" PRIu64, event->stream);
    }
    return wt_phrase("on stream %" PRIu64, event->stream);
}

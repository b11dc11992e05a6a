#include <inttypes.h>
#include <string.h>

#include "analyzer/describe/dump_parts.h"
#include "base/system.h"
#include "base/text.h"
#include "format/names.h"

typedef enum { UNLESS_ZERO, ALWAYS, HEX, SHAPE, COORDINATES, MEMORY_KIND, DIRECTION } field_style;

typedef struct {
    uint64_t kind;
    const char *label;
    size_t offset;
    field_style style;
} field;

enum { EVERY_KIND = 0 };
#define AT(member) offsetof(wt_host_event, member)

static const field fields[] = {
    {WT_HOST_CONTEXT_CREATE, "device", AT(gpu.device), ALWAYS},
    {WT_HOST_CONTEXT_CREATE, "major", AT(gpu.major), ALWAYS},
    {WT_HOST_CONTEXT_CREATE, "minor", AT(gpu.minor), ALWAYS},
    {WT_HOST_CONTEXT_CREATE, "sms", AT(gpu.sm_count), ALWAYS},
    {WT_HOST_CONTEXT_CREATE, "threads_per_sm", AT(gpu.max_threads_per_sm), ALWAYS},
    {WT_HOST_CONTEXT_CREATE, "blocks_per_sm", AT(gpu.max_blocks_per_sm), ALWAYS},
    {WT_HOST_CONTEXT_CREATE, "registers_per_sm", AT(gpu.registers_per_sm), ALWAYS},
    {WT_HOST_CONTEXT_CREATE, "shared_bytes_per_sm", AT(gpu.shared_bytes_per_sm), ALWAYS},
    {WT_HOST_CONTEXT_CREATE, "memory_bytes", AT(gpu.memory_bytes), ALWAYS},
    {WT_HOST_CONTEXT_CREATE, "driver", AT(gpu.driver_version), ALWAYS},
    {WT_HOST_CONTEXT_CREATE, "reaches_system_memory", AT(gpu.reaches_system_memory), UNLESS_ZERO},
    {WT_HOST_LAUNCH, "grid", AT(launch.grid), SHAPE},
    {WT_HOST_LAUNCH, "block", AT(launch.block), SHAPE},
    {WT_HOST_LAUNCH, "cluster", AT(launch.cluster), SHAPE},
    {WT_HOST_LAUNCH, "dynamic_shared_bytes", AT(launch.dynamic_shared_bytes), UNLESS_ZERO},
    {WT_HOST_LAUNCH, "first_block", AT(launch.first_block), UNLESS_ZERO},
    {WT_HOST_LAUNCH, "end_block", AT(launch.end_block), UNLESS_ZERO},
    {WT_HOST_LAUNCH, "function", AT(launch.function), ALWAYS},
    {WT_HOST_LAUNCH_END, "launch", AT(launch_end.number), ALWAYS},
    {WT_HOST_LAUNCH_END, "first_ns", AT(launch_end.first_ns), UNLESS_ZERO},
    {WT_HOST_LAUNCH_END, "last_ns", AT(launch_end.last_ns), UNLESS_ZERO},
    {WT_HOST_ALLOCATE, "address", AT(memory.address), HEX},
    {WT_HOST_ALLOCATE, "bytes", AT(memory.size_bytes), ALWAYS},
    {WT_HOST_ALLOCATE, "kind", AT(memory.kind), MEMORY_KIND},
    {WT_HOST_ALLOCATE, "pitch", AT(memory.pitch_bytes), UNLESS_ZERO},
    {WT_HOST_ALLOCATE, "row_bytes", AT(memory.row_bytes), UNLESS_ZERO},
    {WT_HOST_FREE, "address", AT(memory.address), HEX},
    {WT_HOST_EXPORT, "address", AT(memory.address), HEX},
    {WT_HOST_SUB_ALLOCATE, "address", AT(sub_buffer.address), HEX},
    {WT_HOST_SUB_ALLOCATE, "bytes", AT(sub_buffer.size_bytes), ALWAYS},
    {WT_HOST_SUB_ALLOCATE, "reserved_bytes", AT(sub_buffer.reserved_bytes), ALWAYS},
    {WT_HOST_SUB_ALLOCATE, "traits", AT(sub_buffer.traits), UNLESS_ZERO},
    {WT_HOST_SUB_FREE, "address", AT(sub_buffer.address), HEX},
    {WT_HOST_COPY, "direction", AT(copy.direction), DIRECTION},
    {WT_HOST_COPY, "to", AT(copy.to), HEX},
    {WT_HOST_COPY, "from", AT(copy.from), HEX},
    {WT_HOST_COPY, "row_bytes", AT(copy.row_bytes), ALWAYS},
    {WT_HOST_COPY, "rows", AT(copy.rows), ALWAYS},
    {WT_HOST_COPY, "slices", AT(copy.slices), ALWAYS},
    {WT_HOST_COPY, "to_pitch", AT(copy.to_pitch_bytes), UNLESS_ZERO},
    {WT_HOST_COPY, "from_pitch", AT(copy.from_pitch_bytes), UNLESS_ZERO},
    {WT_HOST_COPY, "to_slice_bytes", AT(copy.to_slice_bytes), UNLESS_ZERO},
    {WT_HOST_COPY, "from_slice_bytes", AT(copy.from_slice_bytes), UNLESS_ZERO},
    {WT_HOST_MEMSET, "address", AT(memset.address), HEX},
    {WT_HOST_MEMSET, "row_bytes", AT(memset.row_bytes), ALWAYS},
    {WT_HOST_MEMSET, "rows", AT(memset.rows), ALWAYS},
    {WT_HOST_MEMSET, "pitch", AT(memset.pitch_bytes), UNLESS_ZERO},
    {WT_HOST_MEMSET, "element_bytes", AT(memset.element_bytes), ALWAYS},
    {WT_HOST_MEMSET, "value", AT(memset.value), HEX},
    {WT_HOST_EVENT_RECORD, "event", AT(event.id), ALWAYS},
    {WT_HOST_STREAM_WAIT, "event", AT(event.id), ALWAYS},
    {WT_HOST_EVENT_SYNCED, "event", AT(event.id), ALWAYS},
    {WT_HOST_GRAPH_EDGE, "graph", AT(edge.graph), ALWAYS},
    {WT_HOST_GRAPH_EDGE, "from", AT(edge.from_node), ALWAYS},
    {WT_HOST_GRAPH_EDGE, "to", AT(edge.to_node), ALWAYS},
    {WT_HOST_GRAPH_LAUNCH, "graph", AT(graph.id), ALWAYS},
    {WT_HOST_STREAM_VALUE, "address", AT(stream_value.address), HEX},
    {WT_HOST_STREAM_VALUE, "bytes", AT(stream_value.size_bytes), ALWAYS},
    {WT_HOST_STREAM_VALUE, "value", AT(stream_value.value), ALWAYS},
    {WT_HOST_CUDA_ERROR, "code", AT(error.code), ALWAYS},
    {WT_HOST_GAP, "omitted_launches", AT(gap.omitted_launches), UNLESS_ZERO},
    {WT_HOST_GAP, "lost_records", AT(gap.lost_records), UNLESS_ZERO},
    {WT_HOST_ASSERT, "line", AT(failed_assert.line), ALWAYS},
    {WT_HOST_ASSERT, "block", AT(failed_assert.block), COORDINATES},
    {WT_HOST_ASSERT, "thread", AT(failed_assert.thread), COORDINATES},
    {WT_HOST_RANGE_BEGIN, "id", AT(named_range.id), ALWAYS},
    {WT_HOST_RANGE_END, "id", AT(named_range.id), ALWAYS},
    {EVERY_KIND, "start_ns", AT(start_ns), UNLESS_ZERO},
    {EVERY_KIND, "end_ns", AT(end_ns), UNLESS_ZERO},
    {EVERY_KIND, "range", AT(range), UNLESS_ZERO},
    {EVERY_KIND, "context", AT(context), UNLESS_ZERO},
    {EVERY_KIND, "stream", AT(stream), UNLESS_ZERO},
    {EVERY_KIND, "replay", AT(replay), UNLESS_ZERO},
    {EVERY_KIND, "node", AT(node), UNLESS_ZERO},
    {EVERY_KIND, "stack", AT(stack), UNLESS_ZERO},
    {EVERY_KIND, "host_thread", AT(thread), UNLESS_ZERO},
};

static void dump_fields(FILE *out, const wt_host_event *event)
{
    for (const field *f = fields; f < fields + WT_COUNT(fields); f++) {
        if (f->kind != event->kind && f->kind != EVERY_KIND) continue;
        const uint64_t *value = (const uint64_t *)((const char *)event + f->offset);
        if (!*value && (f->style == UNLESS_ZERO || f->style == SHAPE)) continue;
        fprintf(out, " %s=", f->label);
        if (f->style == MEMORY_KIND)
            fputs(wt_memory_kind_name(*value), out);
        else if (f->style == DIRECTION)
            fputs(wt_copy_direction_name(*value), out);
        else if (f->style == HEX)
            fprintf(out, "0x%" PRIx64, *value);
        else if (f->style == SHAPE || f->style == COORDINATES)
            fprintf(out, "%" PRIu64 ",%" PRIu64 ",%" PRIu64, value[0], value[1], value[2]);
        else
            fprintf(out, "%" PRIu64, *value);
    }
}

static void dump_argument(FILE *out, const wt_launch *launch, size_t index)
{
    const wt_argument *argument = &launch->signature->arguments[index];
    const uint8_t *bytes = wt_launch_bytes(launch, argument->offset, argument->size_bytes);
    uint64_t bits;
    if (!bytes) {
        fputc('?', out);
    } else if (!wt_launch_argument(launch, index, &bits)) {
        fputc('{', out);
        for (size_t i = 0; i < argument->size_bytes; i++)
            fprintf(out, "%s%02x", i && i % sizeof(uint32_t) == 0 ? " " : "", bytes[i]);
        fputc('}', out);
    } else if (argument->kind == WT_ARGUMENT_FLOAT) {
        union {
            uint64_t bits;
            float single;
            double wide;
        } number = {bits};
        if (argument->size_bytes == sizeof(float))
            fprintf(out, "%.9g", number.single);
        else
            fprintf(out, "%.17g", number.wide);
    } else if (argument->kind == WT_ARGUMENT_SIGNED) {
        fprintf(out, "%" PRId64, (int64_t)bits);
    } else {
        fprintf(out, argument->kind == WT_ARGUMENT_UNSIGNED ? "%" PRIu64 : "0x%" PRIx64, bits);
    }
}

static void dump_call(FILE *out, const wt_launch *launch)
{
    fprintf(out, " %" PRIu64 " ", launch->number);
    wt_print_text(out, launch->signature->qualified_name);
    fputc('(', out);
    for (size_t i = 0; i < launch->signature->argument_count; i++) {
        if (i) fputs(", ", out);
        dump_argument(out, launch, i);
    }
    fputc(')', out);
}

static void dump_strings(FILE *out, const char *data, size_t size_bytes)
{
    for (const char *text = data; text < data + size_bytes; text += strlen(text) + 1) {
        fputs(" \"", out);
        wt_print_text(out, text);
        fputc('"', out);
    }
}

void wt_dump_host_event(FILE *out, const wt_trace *trace, const wt_host_event *event)
{
    wt_host_event numbered = *event;
    if (event->kind == WT_HOST_LAUNCH_END) {
        numbered.launch_end.number = trace->launches[event->launch_end.number].number;
        event = &numbered;
    }
    if (event->time_ns)
        fprintf(out, "%.6fs ", (double)event->time_ns / WT_SECOND_NS);
    else
        fprintf(out, "%-9s ", "-");
    fputs(wt_host_kind_name(event->kind), out);
    if (event->kind == WT_HOST_LAUNCH)
        dump_call(out, &trace->launches[event->launch.number]);
    else
        dump_strings(out, event->data, event->data_bytes);
    wt_dump_flags(out, event->flags,
                  event->kind == WT_HOST_STREAM_CREATE ? wt_stream_flag_name : wt_host_flag_name);
    dump_fields(out, event);
    fputc('\n', out);
}

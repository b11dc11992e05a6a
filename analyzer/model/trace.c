#include "analyzer/model/trace.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/model/lifetimes.h"
#include "analyzer/model/ranges.h"
#include "analyzer/model/signature.h"
#include "base/map.h"
#include "base/saturate.h"

/* The public part comes first, and its pointers are read-only views of these. */
typedef struct {
    wt_trace trace;
    char *path;
    wt_signature *signatures;
    uint32_t *code_flags; /* by function */
    WT_ARRAY(wt_launch) launches;
    wt_strand *strands;
    size_t *chunk_order;
    wt_buffers *buffers;
    wt_ranges ranges;
} owned_trace;

static bool read_functions(owned_trace *owned)
{
    const wt_contents *contents = owned->trace.contents;
    owned->signatures = calloc(contents->function_count + 1, sizeof *owned->signatures);
    owned->code_flags = calloc(contents->function_count + 1, sizeof *owned->code_flags);
    if (!owned->signatures || !owned->code_flags) return false;
    owned->trace.signatures = owned->signatures;
    for (size_t i = 0; i < contents->function_count; i++) {
        if (!wt_signature_parse(&owned->signatures[i], &contents->functions[i])) return false;
        for (size_t k = 0; k < contents->code[i].instruction_count; k++)
            owned->code_flags[i] |= contents->code[i].instructions[k].flags;
    }
    return true;
}

static wt_launch make_launch(const owned_trace *owned, size_t position, const wt_map *gpus)
{
    const wt_contents *contents = owned->trace.contents;
    const wt_host_event *event = &contents->host_events[position];
    const uint64_t *gpu = wt_map_find(gpus, event->context), function = event->launch.function;
    wt_launch launch = {
        .number = owned->launches.count + owned->trace.omitted_launches,
        .index = owned->launches.count,
        .event = event,
        .position = position,
        .gpu = gpu ? &contents->host_events[*gpu] : NULL,
        .range = wt_ranges_find(&owned->ranges, event->range),
        .function = &contents->functions[function],
        .signature = &owned->signatures[function],
        .block_count = 1,
        .block_threads = 1,
        .recorded = !(event->flags & WT_LAUNCH_UNRECORDED) && contents->process.engine == WT_ENGINE_WARP,
        .code_flags = owned->code_flags[function],
        .has_code = contents->code[function].instruction_count > 0,
    };
    for (size_t axis = 0; axis < WT_COUNT(launch.grid); axis++) {
        launch.grid[axis] = (uint32_t)event->launch.grid[axis];
        launch.block[axis] = (uint32_t)event->launch.block[axis];
        launch.block_count = wt_saturating_product(launch.block_count, launch.grid[axis]);
        launch.block_threads *= launch.block[axis];
    }
    launch.block_warps = (launch.block_threads + WT_WARP_LANES - 1) / WT_WARP_LANES;
    launch.thread_count = wt_saturating_product(launch.block_count, launch.block_threads);
    uint64_t end_block = event->launch.end_block ? event->launch.end_block : UINT64_MAX;
    launch.end_block = launch.recorded ? WT_MIN(end_block, launch.block_count) : 0;
    launch.first_block = event->launch.end_block ? WT_MIN(event->launch.first_block, launch.end_block) : 0;
    launch.recorded_threads =
        wt_saturating_product(launch.end_block - launch.first_block, launch.block_threads);
    return launch;
}

static void note_unseen(owned_trace *owned)
{
    owned->trace.first_unseen = WT_MIN(owned->trace.first_unseen, owned->launches.count);
}

static void read_gap(owned_trace *owned, const wt_host_event *gap)
{
    wt_trace *trace = &owned->trace;
    if (gap->flags & WT_GAP_LOST) trace->complete = false;
    if (!wt_is_omission(gap)) return;
    if (gap->gap.omitted_launches) note_unseen(owned);
    trace->has_omissions = true;
    /* Whatever a file claims, numbers must rise, and fit the predicates' signed integers. */
    const uint64_t most_omitted = INT64_MAX / 2;
    trace->omitted_launches += WT_MIN(gap->gap.omitted_launches, most_omitted - trace->omitted_launches);
}

static bool read_host_events(owned_trace *owned)
{
    const wt_contents *contents = owned->trace.contents;
    wt_map gpus = {0};
    bool ok = wt_ranges_read(&owned->ranges, contents);
    owned->trace.ranges = owned->ranges.items;
    owned->trace.range_count = owned->ranges.count;
    owned->trace.complete = !contents->damage;
    owned->trace.first_unseen = WT_NEVER;
    for (size_t i = 0; ok && i < contents->host_event_count; i++) {
        const wt_host_event *event = &contents->host_events[i];
        if (event->kind == WT_HOST_CONTEXT_CREATE) ok = wt_map_set(&gpus, event->context, i);
        if (event->kind == WT_HOST_LAUNCH) {
            wt_launch launch = make_launch(owned, i, &gpus);
            if (!wt_launch_is_whole(&launch)) note_unseen(owned);
            ok = wt_array_push(&owned->launches, launch);
        }
        if (event->kind == WT_HOST_LAUNCH_END && event->launch_end.number < owned->launches.count) {
            wt_launch *launch = &owned->launches.items[event->launch_end.number];
            launch->end = event;
            launch->finished = event->flags & WT_LAUNCH_FINISHED;
        }
        if (event->kind == WT_HOST_GAP) read_gap(owned, event);
    }
    wt_map_free(&gpus);
    owned->trace.launches = owned->launches.items;
    owned->trace.launch_count = owned->launches.count;
    return ok;
}

static int compare_chunks(const void *left, const void *right, void *all)
{
    size_t i = *(const size_t *)left, k = *(const size_t *)right;
    const wt_chunk *a = (const wt_chunk *)all + i, *b = (const wt_chunk *)all + k;
    if (a->launch != b->launch) return WT_COMPARE(a->launch, b->launch);
    return a->strand != b->strand ? WT_COMPARE(a->strand, b->strand) : WT_COMPARE(i, k);
}

static bool arrange_chunks(owned_trace *owned)
{
    const wt_contents *contents = owned->trace.contents;
    size_t count = contents->chunk_count;
    owned->chunk_order = calloc(count + 1, sizeof *owned->chunk_order);
    owned->strands = calloc(count + 1, sizeof *owned->strands);
    if (!owned->chunk_order || !owned->strands) return false;
    for (size_t i = 0; i < count; i++)
        owned->chunk_order[i] = i;
    qsort_r(owned->chunk_order, count, sizeof *owned->chunk_order, compare_chunks, (void *)contents->chunks);

    const wt_chunk *previous = NULL;
    size_t strand_count = 0;
    for (size_t i = 0; i < count; i++) {
        const wt_chunk *chunk = &contents->chunks[owned->chunk_order[i]];
        if (chunk->launch >= owned->launches.count) break;
        wt_launch *launch = &owned->launches.items[chunk->launch];
        if (!previous || previous->launch != chunk->launch || previous->strand != chunk->strand) {
            if (launch->strand_count++ == 0) launch->strands = &owned->strands[strand_count];
            owned->strands[strand_count++].chunks = &owned->chunk_order[i];
        }
        owned->strands[strand_count - 1].chunk_count++;
        launch->kinds |= chunk->kinds;
        launch->spaces |= chunk->spaces;
        launch->flags |= chunk->flags;
        previous = chunk;
    }
    return true;
}

wt_trace *wt_trace_open(const char *path, wt_error *error)
{
    owned_trace *owned = calloc(1, sizeof *owned);
    if (!owned) {
        (void)wt_fail_memory(error);
        return NULL;
    }
    wt_trace *trace = &owned->trace;
    trace->reader = wt_reader_open(path, error);
    if (!trace->reader) goto failed;
    trace->contents = wt_reader_contents(trace->reader);
    trace->path = owned->path = strdup(path);
    if (!owned->path || !read_functions(owned) || !read_host_events(owned) || !arrange_chunks(owned)) {
        (void)wt_fail_memory(error);
        goto failed;
    }
    trace->buffers = owned->buffers = wt_buffers_read(trace, error);
    if (owned->buffers) return trace;
failed:
    wt_trace_close(trace);
    return NULL;
}

void wt_trace_close(wt_trace *trace)
{
    if (!trace) return;
    owned_trace *owned = (owned_trace *)trace;
    for (size_t i = 0; owned->signatures && i < trace->contents->function_count; i++)
        wt_signature_free(&owned->signatures[i]);
    wt_buffers_free(owned->buffers);
    wt_ranges_free(&owned->ranges);
    free(owned->signatures);
    free(owned->code_flags);
    free(owned->launches.items);
    free(owned->strands);
    free(owned->chunk_order);
    free(owned->path);
    wt_reader_close(trace->reader);
    free(owned);
}

size_t wt_launch_index_from(const wt_trace *trace, uint64_t number)
{
    size_t high = WT_MIN(number, trace->launch_count);
    size_t low = WT_MIN(number - WT_MIN(number, trace->omitted_launches), high);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (trace->launches[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const wt_launch *wt_event_launch(const wt_trace *trace, const wt_host_event *event)
{
    if (event->kind == WT_HOST_LAUNCH) return &trace->launches[event->launch.number];
    return event->kind == WT_HOST_LAUNCH_END ? &trace->launches[event->launch_end.number] : NULL;
}

const wt_range *wt_event_range(const wt_trace *trace, const wt_host_event *event)
{
    return wt_ranges_find(&((const owned_trace *)trace)->ranges, event->range);
}

const uint8_t *wt_launch_bytes(const wt_launch *launch, uint64_t offset, uint64_t size_bytes)
{
    const wt_host_event *event = launch->event;
    if (event->flags & WT_LAUNCH_NO_ARGUMENTS || !event->data) return NULL;
    if (offset > event->data_bytes || size_bytes > event->data_bytes - offset) return NULL;
    return (const uint8_t *)event->data + offset;
}

bool wt_launch_argument(const wt_launch *launch, size_t index, uint64_t *bits)
{
    if (index >= launch->signature->argument_count) return false;
    const wt_argument *argument = &launch->signature->arguments[index];
    const uint8_t *bytes = wt_launch_bytes(launch, argument->offset, argument->size_bytes);
    if (!bytes || argument->size_bytes == 0 || argument->size_bytes > sizeof *bits) return false;
    bool is_negative = argument->kind == WT_ARGUMENT_SIGNED && (int8_t)bytes[argument->size_bytes - 1] < 0;
    *bits = is_negative ? UINT64_MAX : 0;
    memcpy(bits, bytes, argument->size_bytes);
    return true;
}

const char *wt_host_text(const wt_host_event *event, unsigned index)
{
    const char *data = event->data;
    size_t at = 0;
    for (; data && index > 0 && at < event->data_bytes; index--)
        at += strlen(data + at) + 1;
    return data && at < event->data_bytes ? data + at : "";
}

uint64_t wt_launch_shared_end(const wt_launch *launch)
{
    uint64_t dynamic_bytes = WT_MIN(launch->event->launch.dynamic_shared_bytes, UINT32_MAX);
    return dynamic_bytes + launch->function->shared_start + launch->function->static_shared_bytes;
}

/* The memory that a program divides in ways that the trace doesn't show. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/model/words.h"
#include "analyzer/steps.h"

enum { LEAST_POOL_BYTES = 1 << 20, MAX_ARGUMENT_BYTES = 1 << 15 };

typedef struct {
    const wt_buffer *first;
    uint64_t count, bytes;
} pool_sum;

/* These frameworks hand out a whole allocation as readily as a part of one. */
static bool is_a_frameworks(const wt_trace *trace, const wt_buffer *buffer)
{
    static const char *const folders[] = {"/cupy/", "/jaxlib/", "/jax_plugins/"};
    const wt_stack *stack = &trace->contents->stacks[buffer->allocation->stack];
    for (size_t i = 0; i < stack->frame_count; i++)
        for (size_t j = 0; j < WT_COUNT(folders); j++)
            if (strstr(stack->frames[i].object, folders[j])) return true;
    return false;
}

typedef enum { UNUSED, USED_FROM_START, USED_WITHIN } pool_use;

static void note_pointers(const wt_trace *trace, const wt_launch *launch, uint8_t *uses)
{
    const uint8_t *bytes;
    for (uint64_t at = 0, word; at < MAX_ARGUMENT_BYTES && (bytes = wt_launch_bytes(launch, at, sizeof word));
         at += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        const wt_buffer *buffer = wt_live_buffer_at(trace, word, launch->position);
        if (buffer)
            uses[buffer->id] =
                WT_MAX(uses[buffer->id], word == buffer->address ? USED_FROM_START : USED_WITHIN);
    }
}

static bool is_unseen_pool(const wt_trace *trace, const wt_buffer *buffer, pool_use use)
{
    bool is_on_device = buffer->kind == WT_MEMORY_DEVICE || buffer->kind == WT_MEMORY_VIRTUAL ||
                        buffer->kind == WT_MEMORY_POOL;
    if (use == UNUSED || !is_on_device || buffer->is_sub_buffer || buffer->division == WT_BY_GRAPHS)
        return false;
    return (use == USED_WITHIN && buffer->size_bytes >= LEAST_POOL_BYTES) ||
           (buffer->division == WT_UNDIVIDED && is_a_frameworks(trace, buffer));
}

static void add(pool_sum *sum, const wt_buffer *buffer)
{
    if (!sum->first) sum->first = buffer;
    sum->count++;
    sum->bytes += WT_MIN(buffer->size_bytes, UINT64_MAX - sum->bytes);
}

static void note(const wt_trace *trace, wt_findings *findings, const pool_sum *sum, const char *reason)
{
    if (!sum->first) return;
    wt_place place = wt_buffer_allocated_at(trace, sum->first);
    wt_label where =
        wt_phrase(", %sallocated at %.200s", sum->count > 1 ? "the first " : "", wt_place_label(&place).text);
    wt_findings_not_checked(findings, "the bounds and lifetimes of the buffers inside %s (%s%s), %s",
                            wt_counted(sum->count, "pool").text, wt_byte_size(sum->bytes).text,
                            place.line ? where.text : "", reason);
}

void wt_note_pools(const wt_trace *trace, wt_findings *findings)
{
    size_t count;
    const wt_buffer *buffers = wt_buffers_all(trace, &count);
    uint8_t *uses = calloc(count + 1, sizeof *uses);
    for (size_t i = 0; uses && i < trace->launch_count; i++)
        if (trace->launches[i].strand_count > 0) note_pointers(trace, &trace->launches[i], uses);
    pool_sum unseen = {0}, of_graphs = {0};
    for (size_t i = 0; uses && i < count; i++) {
        if (is_unseen_pool(trace, &buffers[i], uses[i])) add(&unseen, &buffers[i]);
        if (buffers[i].division == WT_BY_GRAPHS) add(&of_graphs, &buffers[i]);
    }
    free(uses);
    note(trace, findings, &unseen, "whose parts the trace does not show; warptrace_name_buffer() names them");
    note(trace, findings, &of_graphs, "which CUDA graphs use; run without graphs to check them");
}

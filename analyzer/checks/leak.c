/* Memory that the program allocated and never freed, by the line that allocated it. */
#include "analyzer/checks/check.h"
#include "analyzer/model/words.h"

/* A program that fails leaves in a hurry, and what it leaves behind says nothing. */
static bool ended_in_order(const wt_trace *trace)
{
    const wt_contents *contents = trace->contents;
    for (size_t i = 0; i < contents->host_event_count; i++)
        if (contents->host_events[i].kind == WT_HOST_CUDA_ERROR &&
            contents->host_events[i].flags & WT_ERROR_STICKY)
            return false;
    return trace->complete && contents->ending.how == WT_ENDED_EXIT && contents->ending.status == 0;
}

/* Frameworks keep what they allocate for reuse, and their users can't free it. */
static bool is_the_users_to_free(const wt_trace *trace, const wt_buffer *buffer, const wt_place *place)
{
    if (buffer->kind == WT_MEMORY_HEAP) return true;
    if (buffer->is_sub_buffer || buffer->division >= WT_INTO_TENSORS) return false;
    if (buffer->kind != WT_MEMORY_DEVICE && buffer->kind != WT_MEMORY_MANAGED &&
        buffer->kind != WT_MEMORY_PINNED && buffer->kind != WT_MEMORY_POOL)
        return false;
    const wt_stack *stack = &trace->contents->stacks[buffer->allocation->stack];
    for (size_t i = 0; i < stack->frame_count; i++)
        if (!*stack->frames[i].object) return false; /* called from an interpreter */
    return !place->is_library && !buffer->allocation->node;
}

static bool is_leaked(const wt_buffer *buffer)
{
    return buffer->died == WT_NEVER || (buffer->release && buffer->release->kind == WT_HOST_CONTEXT_DESTROY);
}

/* A wrapper's line says little without its caller's. */
static void describe_first(const wt_trace *trace, const wt_buffer *buffer, wt_finding *finding)
{
    finding->position = buffer->born;
    wt_place places[2];
    if (buffer->allocation &&
        wt_stack_places(trace, buffer->allocation->stack, places, WT_COUNT(places)) == WT_COUNT(places))
        wt_finding_detail(finding, "called", "first from %s", wt_place_label(&places[1]).text);
}

static bool finish(void *state, wt_error *error)
{
    const wt_checking *checking = state;
    const wt_trace *trace = checking->trace;
    if (!ended_in_order(trace)) return true;
    size_t count;
    const wt_buffer *buffers = wt_buffers_all(trace, &count);
    bool ok = true, knows_heap = wt_trace_has_all_threads(trace);
    wt_map counts = {0}; /* finding -> buffers */
    for (size_t i = 0; ok && i < count; i++) {
        const wt_buffer *buffer = &buffers[i];
        if (!is_leaked(buffer) || (buffer->kind == WT_MEMORY_HEAP && !knows_heap)) continue;
        wt_place place = wt_buffer_allocated_at(trace, buffer);
        if (!is_the_users_to_free(trace, buffer, &place)) continue;
        wt_finding *finding = wt_findings_get(checking->findings, WT_FINDING_LEAK, WT_NOTE, &place, NULL);
        uint64_t *leaked = finding ? wt_map_insert(&counts, (uintptr_t)finding) : NULL;
        ok = leaked;
        if (!ok) break;
        if (++*leaked == 1) describe_first(trace, buffer, finding);
        finding->weight += (double)buffer->size_bytes;
        wt_finding_say(
            finding, "%s in %s never freed", wt_byte_size((uint64_t)WT_MIN(finding->weight, 0x1p63)).text,
            wt_counted(*leaked, buffer->kind == WT_MEMORY_HEAP ? "heap block" : "allocation").text);
    }
    wt_map_free(&counts);
    return ok || wt_fail_memory(error);
}

const wt_check wt_check_leak = {
    .kinds = WT_KIND_BIT(WT_FINDING_LEAK),
    .state_bytes = sizeof(wt_checking),
    .finish = finish,
};

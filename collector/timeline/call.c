#include "collector/timeline/call.h"

#include <stdlib.h>
#include <string.h>

bool wt_call_add(wt_held_call *call, const wt_host_event *event, const char *symbol)
{
    /* Most calls have one event, and very many may be held, so the first gets no spare room. */
    size_t capacity = call->count < call->capacity ? call->capacity : 2 * call->count + 1;
    wt_work *grown = capacity == call->capacity ? call->work : realloc(call->work, capacity * sizeof *grown);
    if (!grown) {
        free((void *)event->data);
        return false;
    }
    bool is_awaited = call->id && event->kind != WT_HOST_GRAPH_LAUNCH;
    call->work = grown;
    call->capacity = capacity;
    call->work[call->count++] = (wt_work){*event, {.symbol = symbol}, is_awaited, 0};
    call->awaited += is_awaited;
    return true;
}

typedef enum { NO_MATCH, SAME_KIND, SAME_WORK } match;

static uint64_t size_of(const wt_host_event *event)
{
    return event->kind == WT_HOST_COPY ? event->copy.row_bytes * event->copy.rows * event->copy.slices
                                       : event->memset.row_bytes * event->memset.rows;
}

/* The driver does some copies and memsets with kernels of its own, such as memset32. */
static bool is_stand_in(const wt_work *work, const char *symbol)
{
    const char *prefix = work->event.kind == WT_HOST_COPY ? "memcpy" : "memset";
    return work->event.kind != WT_HOST_LAUNCH && strncmp(symbol, prefix, strlen(prefix)) == 0;
}

static match compare(const wt_work *work, const wt_timing_message *timing, const char *symbol)
{
    const wt_host_event *event = &work->event;
    if (!work->is_awaited) return NO_MATCH;
    if (event->kind != timing->kind) return is_stand_in(work, symbol) ? SAME_WORK : NO_MATCH;
    bool is_same = event->kind != WT_HOST_LAUNCH
                       ? size_of(event) == timing->size_bytes
                       : work->function.symbol == symbol &&
                             memcmp(event->launch.grid, timing->grid, sizeof timing->grid) == 0;
    return is_same ? SAME_WORK : SAME_KIND;
}

/* A node that was changed after its graph was instantiated matches by its kind alone. */
static wt_work *find_work(wt_held_call *call, const wt_timing_message *timing, const char *symbol)
{
    while (call->first_awaited < call->count && !call->work[call->first_awaited].is_awaited)
        call->first_awaited++;
    wt_work *similar = NULL;
    for (size_t i = call->first_awaited; i < call->count; i++) {
        match found = compare(&call->work[i], timing, symbol);
        if (found == SAME_WORK) return &call->work[i];
        if (found == SAME_KIND && !similar) similar = &call->work[i];
    }
    return similar;
}

static void complete_launch(wt_work *work, const wt_timing_message *timing, const char *symbol)
{
    wt_host_event *event = &work->event;
    memcpy(event->launch.grid, timing->grid, sizeof timing->grid);
    memcpy(event->launch.block, timing->block, sizeof timing->block);
    if (timing->cluster[0]) memcpy(event->launch.cluster, timing->cluster, sizeof timing->cluster);
    event->launch.dynamic_shared_bytes = timing->dynamic_shared_bytes;
    work->function = (wt_function){.symbol = *symbol ? symbol : work->function.symbol,
                                   .registers = (uint32_t)timing->registers,
                                   .stack_bytes = (uint32_t)timing->local_bytes,
                                   .static_shared_bytes = (uint32_t)timing->static_shared_bytes};
}

wt_work *wt_call_complete(wt_held_call *call, const wt_timing_message *timing, const char *symbol)
{
    wt_work *work = find_work(call, timing, symbol);
    if (!work) return NULL;
    wt_host_event *event = &work->event;
    work->is_awaited = false;
    work->order = timing->order;
    call->awaited--;
    /* CUPTI gives work that did not end no times. */
    if (timing->start_ns && timing->end_ns >= timing->start_ns) {
        event->start_ns = timing->start_ns;
        event->end_ns = timing->end_ns;
    }
    if (event->kind == WT_HOST_LAUNCH) complete_launch(work, timing, symbol);
    if (event->kind == WT_HOST_COPY && timing->direction) event->copy.direction = timing->direction;
    return work;
}

static int by_order(const void *left, const void *right)
{
    return WT_COMPARE(((const wt_work *)left)->order, ((const wt_work *)right)->order);
}

void wt_call_sort(wt_held_call *call)
{
    if (!call->awaited && call->count > 1) qsort(call->work, call->count, sizeof *call->work, by_order);
}

void wt_call_free(wt_held_call *call)
{
    for (size_t i = 0; i < call->count; i++)
        free((void *)call->work[i].event.data);
    free(call->work);
    free(call);
}

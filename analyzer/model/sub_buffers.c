#include "analyzer/model/sub_buffers.h"

#include "base/map.h"

/* One tensor of an expandable segment lies in many mappings. */
enum { MAX_MAPPINGS = 1 << 16 };

typedef struct {
    wt_buffer_list *allocations, *found;
    const wt_buffer_index *index;
    wt_map live[2]; /* of named buffers, and of tensors: address -> index + 1 */
} listing;

static wt_span span_of(const wt_host_event *event)
{
    return wt_span_at(event->sub_buffer.address,
                      WT_MAX(event->sub_buffer.size_bytes, event->sub_buffer.reserved_bytes));
}

static wt_buffer *allocation_at(const listing *all, uint64_t address, size_t position)
{
    const wt_buffer *found = wt_newest_at(all->index, address, position);
    bool can_be_divided = found && wt_buffer_is_live(found, position) && found->kind != WT_MEMORY_SYSTEM &&
                          found->kind != WT_MEMORY_INTERNAL && found->kind != WT_MEMORY_HEAP;
    return can_be_divided ? &all->allocations->items[found->id] : NULL;
}

/* Raises the division of the allocations under the span to `least`. Returns the highest among them, or
 * WT_UNDIVIDED if the span is not all in one buffer. */
static wt_division divide(const listing *all, wt_span span, size_t position, wt_division least)
{
    wt_division highest = least;
    for (size_t step = 0; step < MAX_MAPPINGS; step++) {
        wt_buffer *pool = allocation_at(all, span.start, position);
        if (!pool) break;
        span.start = wt_buffer_span(pool).end;
        if (span.start < span.end && pool->kind != WT_MEMORY_VIRTUAL) break;
        pool->division = WT_MAX(pool->division, least);
        highest = WT_MAX(highest, pool->division);
        if (span.start >= span.end) return highest;
    }
    return WT_UNDIVIDED;
}

static void release(listing *all, const wt_host_event *event, size_t position)
{
    wt_map *live = &all->live[event->sub_buffer.traits & WT_SUB_TENSOR ? 1 : 0];
    uint64_t number = wt_map_get(live, event->sub_buffer.address);
    wt_map_remove(live, event->sub_buffer.address);
    wt_buffer *buffer = number ? &all->found->items[number - 1] : NULL;
    if (!buffer || buffer->died <= position) return;
    buffer->died = position;
    buffer->release = event;
}

static bool allocate(listing *all, const wt_host_event *event, size_t position)
{
    bool is_tensor = event->sub_buffer.traits & WT_SUB_TENSOR;
    wt_span span = span_of(event);
    release(all, event, position);
    if (!event->sub_buffer.size_bytes || span.start == span.end) return true;
    wt_division division = divide(all, span, position, is_tensor ? WT_INTO_TENSORS : WT_PARTLY_NAMED);
    if (division == WT_UNDIVIDED || division == WT_BY_GRAPHS) return true;
    const wt_buffer *pool = allocation_at(all, span.start, position);
    uint64_t size_bytes = WT_MIN(event->sub_buffer.size_bytes, span.end - span.start);
    wt_buffer buffer = {
        .kind = pool->kind,
        .is_exported = pool->is_exported,
        .address = span.start,
        .size_bytes = size_bytes,
        .padding_bytes = span.end - span.start - size_bytes,
        .born = position,
        .died = pool->died,
        .allocation = event,
        .release = pool->release,
        .name = event->data ? event->data : "",
        .is_sub_buffer = true,
    };
    return wt_array_push(all->found, buffer) &&
           wt_map_set(&all->live[is_tensor], span.start, all->found->count);
}

bool wt_list_sub_buffers(const wt_trace *trace, wt_buffer_list *allocations, const wt_buffer_index *index,
                         wt_buffer_list *found)
{
    listing all = {.allocations = allocations, .found = found, .index = index};
    const wt_host_event *events = trace->contents->host_events;
    size_t count = trace->contents->host_event_count;
    for (size_t i = 0; i < count; i++)
        if (events[i].kind == WT_HOST_SUB_ALLOCATE && events[i].sub_buffer.traits & WT_SUB_CAPTURED)
            divide(&all, span_of(&events[i]), i, WT_BY_GRAPHS);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        if (events[i].kind == WT_HOST_SUB_ALLOCATE) ok = allocate(&all, &events[i], i);
        if (events[i].kind == WT_HOST_SUB_FREE) release(&all, &events[i], i);
    }
    for (size_t i = 0; i < WT_COUNT(all.live); i++)
        wt_map_free(&all.live[i]);
    return ok;
}

void wt_nest_sub_buffers(wt_buffer_list *list, const wt_buffer_index *index)
{
    for (wt_buffer *inner = list->items; inner < list->items + list->count; inner++) {
        if (!inner->is_sub_buffer || wt_buffer_is_tensor(inner) || inner->born == 0) continue;
        const wt_buffer *outer = wt_newest_at(index, inner->address, inner->born - 1);
        if (outer && !wt_buffer_is_live(outer, inner->born)) outer = outer->outer;
        if (!outer || !wt_buffer_is_live(outer, inner->born) ||
            !wt_span_holds(wt_buffer_span(outer), wt_buffer_span(inner)))
            continue;
        inner->outer = outer;
        list->items[outer->id].division = WT_PARTLY_NAMED;
        if (outer->died >= inner->died) continue;
        inner->died = outer->died;
        inner->release = outer->release;
    }
}

#include "analyzer/order/overlaps.h"

#include <stdlib.h>

enum { MAX_PARTNERS_IN_CHAIN = 64, MAX_OVERLAPS = 1 << 14 };

/* 1 + an index among the usages, or 0: the latest of one buffer and chain, and the latest that writes. */
typedef struct {
    size_t any, writer;
    wt_span reach; /* holds all that the chain has used of the buffer so far */
} latest;

typedef struct {
    const wt_host_order *order;
    const wt_usage *usages;
    latest *before;    /* by usage */
    wt_span *hulls;    /* by usage: holds all its bounds */
    bool *coordinates; /* by operation */
    wt_overlaps *overlaps;
} search;

static int compare_usages(const void *left, const void *right)
{
    const wt_usage *a = left, *b = right;
    return a->buffer != b->buffer ? WT_COMPARE(a->buffer->id, b->buffer->id)
                                  : WT_COMPARE(a->operation, b->operation);
}

static int compare_overlaps(const void *left, const void *right)
{
    const wt_overlap *a = left, *b = right;
    if (a->later != b->later) return WT_COMPARE(a->later, b->later);
    return a->earlier != b->earlier ? WT_COMPARE(b->earlier, a->earlier)
                                    : WT_COMPARE(a->buffer->id, b->buffer->id);
}

static const wt_host_event *event_of(const search *s, size_t operation)
{
    return s->order->operations.items[operation].event;
}

static bool has(const wt_usage *usage, wt_use use)
{
    return !wt_span_is_empty(usage->bounds[use]);
}

static bool meet(const wt_usage *a, wt_use a_use, const wt_usage *b, wt_use b_use)
{
    return !wt_span_is_empty(wt_span_common(a->bounds[a_use], b->bounds[b_use]));
}

static void note_signals(const search *s, const wt_usage *listener, const wt_usage *speaker)
{
    uint64_t kind = event_of(s, speaker->operation)->kind;
    if (kind == WT_HOST_FREE) return;
    wt_use signal = kind == WT_HOST_LAUNCH ? WT_STRONG_WRITE : WT_PLAIN_WRITE;
    if ((listener->polls && meet(listener, WT_STRONG_READ, speaker, signal)) ||
        (listener->acquires && meet(listener, WT_STRONG_WRITE, speaker, WT_STRONG_WRITE)))
        s->coordinates[listener->operation] = s->coordinates[speaker->operation] = true;
}

static bool consider(const search *s, const wt_usage *earlier, const wt_usage *later)
{
    note_signals(s, earlier, later);
    note_signals(s, later, earlier);
    bool conflicts = false;
    for (wt_use a = 0; a < WT_USE_COUNT; a++)
        for (wt_use b = 0; b < WT_USE_COUNT; b++)
            conflicts |= wt_uses_conflict(a, b) && meet(earlier, a, later, b);
    if (!conflicts) return true;
    s->overlaps->is_partial |= s->overlaps->list.count == MAX_OVERLAPS;
    return s->overlaps->list.count == MAX_OVERLAPS ||
           wt_array_push(&s->overlaps->list,
                         (wt_overlap){earlier->operation, later->operation, later->buffer});
}

static wt_span hull_of(const wt_usage *usage)
{
    wt_span hull = {0};
    for (wt_use use = 0; use < WT_USE_COUNT; use++)
        if (has(usage, use)) hull = wt_span_hull(hull, usage->bounds[use]);
    return hull;
}

static bool are_apart(wt_span a, wt_span b)
{
    return wt_span_is_empty(wt_span_common(a, b));
}

static bool pair_up(const search *s, size_t index, latest by_chain[WT_MAX_CHAINS])
{
    const wt_usage *usage = &s->usages[index];
    const wt_operation *operations = s->order->operations.items, *own = &operations[usage->operation];
    bool writes = has(usage, WT_PLAIN_WRITE) || has(usage, WT_STRONG_WRITE);
    wt_span hull = s->hulls[index] = hull_of(usage);
    if (wt_span_is_empty(hull)) return true;
    for (uint32_t chain = 0; chain < s->order->chain_count; chain++) {
        latest at = by_chain[chain];
        for (size_t other, tried = 0; (other = writes ? at.any : at.writer) && !are_apart(at.reach, hull);
             at = s->before[other - 1], tried++) {
            if (wt_operation_precedes(s->order, &operations[s->usages[other - 1].operation], own)) break;
            if (tried == MAX_PARTNERS_IN_CHAIN) {
                s->overlaps->is_partial = true;
                break;
            }
            if (!are_apart(s->hulls[other - 1], hull) && !consider(s, &s->usages[other - 1], usage))
                return false;
        }
    }
    s->before[index] = by_chain[own->chain];
    by_chain[own->chain] = (latest){index + 1, writes ? index + 1 : s->before[index].writer,
                                    wt_span_hull(s->before[index].reach, hull)};
    return true;
}

/* The host, or a peer, may be at the other end of a flag in memory that it can reach. */
static bool signals_outside(const wt_usage *usage)
{
    uint32_t kind = usage->buffer->kind;
    if (usage->polls) return wt_buffer_has_unseen_writers(usage->buffer) && kind != WT_MEMORY_INTERNAL;
    return has(usage, WT_STRONG_WRITE) &&
           (kind == WT_MEMORY_PINNED || kind == WT_MEMORY_SYSTEM || kind == WT_MEMORY_IMPORTED);
}

static void drop_coordinated(const search *s)
{
    wt_overlaps *overlaps = s->overlaps;
    size_t kept = 0;
    for (size_t i = 0; i < overlaps->list.count; i++) {
        wt_overlap it = overlaps->list.items[i];
        const wt_host_event *launch = NULL;
        for (int side = 0; side < 2; side++) {
            size_t operation = side ? it.earlier : it.later;
            if (s->coordinates[operation] && event_of(s, operation)->kind == WT_HOST_LAUNCH)
                launch = event_of(s, operation);
        }
        if (!launch) overlaps->list.items[kept++] = it;
        if (!overlaps->coordinated) overlaps->coordinated = launch;
    }
    overlaps->list.count = kept;
}

bool wt_find_overlaps(const wt_host_order *order, wt_usages *usages, wt_overlaps *overlaps)
{
    size_t count = usages->list.count;
    if (count == 0) return true;
    qsort(usages->list.items, count, sizeof(wt_usage), compare_usages);
    search s = {order,
                usages->list.items,
                calloc(count, sizeof(latest)),
                calloc(count, sizeof(wt_span)),
                calloc(order->operations.count, sizeof(bool)),
                overlaps};
    bool ok = s.before && s.hulls && s.coordinates;
    for (size_t i = 0; ok && i < count;) {
        latest by_chain[WT_MAX_CHAINS] = {0};
        for (const wt_buffer *buffer = s.usages[i].buffer; ok && i < count && s.usages[i].buffer == buffer;
             i++) {
            s.coordinates[s.usages[i].operation] |=
                signals_outside(&s.usages[i]) ||
                (order->lacks_threads && (s.usages[i].polls || s.usages[i].acquires));
            ok = buffer->kind == WT_MEMORY_INTERNAL || buffer->kind == WT_MEMORY_HEAP ||
                 pair_up(&s, i, by_chain);
        }
    }
    if (ok && overlaps->list.count > 0) {
        qsort(overlaps->list.items, overlaps->list.count, sizeof(wt_overlap), compare_overlaps);
        drop_coordinated(&s);
    }
    free(s.before);
    free(s.hulls);
    free(s.coordinates);
    return ok;
}

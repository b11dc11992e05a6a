#include "analyzer/order/host_order.h"

#include <stdlib.h>

#include "analyzer/model/buffers.h"
#include "base/map.h"

typedef struct {
    uint32_t links[WT_MAX_CHAINS];
} host_clock;

/* What a saved clock belongs to. */
typedef enum {
    OF_STREAM = 1,
    OF_EVENT,
    OF_LEGACY_STREAM,    /* by context */
    OF_BLOCKING_STREAMS, /* by context: all that are ordered with its legacy stream */
    OF_CONTEXT,
    OF_GRAPH, /* its launches run one after another */
    OF_REPLAY,
    OF_NODE,
} owner;

typedef struct {
    uint64_t from_node;
    size_t next; /* 1 + the index of another edge into the same node, or 0 */
} edge;

typedef struct {
    const wt_trace *trace;
    wt_host_order *order;
    host_clock host, latest; /* what the host has waited for, and all that there is */
    wt_map saved;            /* the offset of a clock among order->clocks << 8 | its chains */
    wt_map stream_flags, launches_of_replays, first_edges, blind_streams;
    WT_ARRAY(edge) edges;
    WT_ARRAY(uint64_t) nodes_to_visit;
    wt_map visited_nodes;
    bool failed;
} walk;

static uint64_t key_of(owner kind, uint64_t id, uint64_t part)
{
    return wt_hash_mix(wt_hash_mix(kind, id << 8), part);
}

/* Returns whether anything was saved there. */
static bool learn(const walk *w, host_clock *clock, uint64_t key)
{
    const uint64_t *saved = wt_map_find(&w->saved, key);
    for (unsigned chain = 0; saved && chain < (uint8_t)*saved; chain++)
        clock->links[chain] = WT_MAX(clock->links[chain], w->order->clocks.items[(*saved >> 8) + chain]);
    return saved;
}

static size_t store(walk *w, const host_clock *clock)
{
    wt_host_order *order = w->order;
    size_t offset = order->clocks.count;
    for (unsigned chain = 0; chain < order->chain_count; chain++)
        w->failed |= !wt_array_push(&order->clocks, clock->links[chain]);
    return offset;
}

static void save(walk *w, uint64_t key, const host_clock *clock)
{
    uint64_t *saved = wt_map_insert(&w->saved, key);
    if (saved && (uint8_t)*saved == w->order->chain_count) {
        for (unsigned chain = 0; chain < w->order->chain_count; chain++)
            w->order->clocks.items[(*saved >> 8) + chain] = clock->links[chain];
        return;
    }
    size_t offset = store(w, clock);
    w->failed |= !saved;
    if (!w->failed) *saved = (uint64_t)offset << 8 | w->order->chain_count;
}

static void add_to(walk *w, uint64_t key, const host_clock *clock)
{
    host_clock both = *clock;
    learn(w, &both, key);
    save(w, key, &both);
}

/* A stream of which the trace knows nothing may be any. */
static uint64_t flags_of(const walk *w, const wt_host_event *event)
{
    const uint64_t *flags = wt_map_find(&w->stream_flags, event->stream);
    return flags ? *flags : WT_STREAM_LEGACY;
}

static void learn_stream(const walk *w, host_clock *clock, const wt_host_event *event)
{
    uint64_t flags = flags_of(w, event);
    learn(w, clock, key_of(OF_STREAM, event->stream, 0));
    if (flags & WT_STREAM_LEGACY) learn(w, clock, key_of(OF_BLOCKING_STREAMS, event->context, 0));
    if (!(flags & WT_STREAM_NON_BLOCKING)) learn(w, clock, key_of(OF_LEGACY_STREAM, event->context, 0));
    if (!wt_map_find(&w->stream_flags, event->stream) || wt_map_find(&w->blind_streams, event->stream))
        *clock = w->latest;
}

static void teach_stream(walk *w, const wt_host_event *event, const host_clock *clock)
{
    uint64_t flags = flags_of(w, event);
    add_to(w, key_of(OF_STREAM, event->stream, 0), clock);
    add_to(w, key_of(OF_CONTEXT, event->context, 0), clock);
    if (flags & WT_STREAM_LEGACY) add_to(w, key_of(OF_LEGACY_STREAM, event->context, 0), clock);
    if (!(flags & WT_STREAM_NON_BLOCKING)) add_to(w, key_of(OF_BLOCKING_STREAMS, event->context, 0), clock);
}

/* NULL for what is no node of a graph. */
static const wt_host_event *graph_launch_of(const walk *w, const wt_host_event *event)
{
    uint64_t position = event->node ? wt_map_get(&w->launches_of_replays, event->replay) : 0;
    return position ? &w->trace->contents->host_events[position - 1] : NULL;
}

/* Edges may pass through nodes that have no event. */
static void learn_earlier_nodes(walk *w, host_clock *clock, const wt_host_event *event, uint64_t graph)
{
    wt_map_clear(&w->visited_nodes);
    w->nodes_to_visit.count = 0;
    w->failed |= !wt_array_push(&w->nodes_to_visit, event->node);
    while (!w->failed && w->nodes_to_visit.count > 0) {
        uint64_t node = w->nodes_to_visit.items[--w->nodes_to_visit.count];
        if (learn(w, clock, key_of(OF_NODE, event->replay, node)) || wt_map_find(&w->visited_nodes, node))
            continue;
        w->failed |= !wt_map_insert(&w->visited_nodes, node);
        for (size_t i = wt_map_get(&w->first_edges, key_of(OF_GRAPH, graph, node)); i;
             i = w->edges.items[i - 1].next)
            w->failed |= !wt_array_push(&w->nodes_to_visit, w->edges.items[i - 1].from_node);
    }
}

static host_clock clock_before(walk *w, const wt_host_event *event)
{
    host_clock clock = w->host;
    const wt_host_event *graph_launch = graph_launch_of(w, event);
    if (graph_launch) {
        learn(w, &clock, key_of(OF_REPLAY, event->replay, 0));
        learn_earlier_nodes(w, &clock, event, graph_launch->graph.id);
    } else {
        learn_stream(w, &clock, event);
    }
    return clock;
}

static void publish(walk *w, const wt_host_event *event, const host_clock *clock)
{
    const wt_host_event *graph_launch = graph_launch_of(w, event);
    teach_stream(w, graph_launch ? graph_launch : event, clock);
    if (!graph_launch) return;
    save(w, key_of(OF_NODE, event->replay, event->node), clock);
    add_to(w, key_of(OF_GRAPH, graph_launch->graph.id, 0), clock);
}

/* Any chain whose last link is known to have ended will do. */
static uint32_t choose_chain(walk *w, host_clock *clock)
{
    wt_host_order *order = w->order;
    for (uint32_t chain = 0; chain < order->chain_count; chain++)
        if (clock->links[chain] == w->latest.links[chain]) return chain;
    if (order->chain_count < WT_MAX_CHAINS) return order->chain_count++;
    order->ran_out_of_chains = true;
    *clock = w->latest;
    return 0;
}

static void add_operation(walk *w, const wt_host_event *event, host_clock *clock)
{
    wt_operation operation = {.event = event, .chain = choose_chain(w, clock)};
    operation.link = ++w->latest.links[operation.chain];
    operation.clock = store(w, clock);
    operation.clock_chains = w->order->chain_count;
    w->failed |= !wt_array_push(&w->order->operations, operation);
    clock->links[operation.chain] = operation.link;
}

static bool is_device_memory(const walk *w, uint64_t address, size_t position)
{
    const wt_buffer *buffer = wt_live_allocation_at(w->trace, address, position);
    return buffer && buffer->kind != WT_MEMORY_PINNED && buffer->kind != WT_MEMORY_MANAGED &&
           buffer->kind != WT_MEMORY_SYSTEM;
}

/* A memset of device memory, and a copy within it, return at once even where they are not called
 * asynchronous; a copy to pageable memory never does. */
static bool host_waits_for(const walk *w, const wt_host_event *event, size_t position)
{
    if (event->replay || (event->kind != WT_HOST_COPY && event->kind != WT_HOST_MEMSET)) return false;
    bool is_async = event->flags & WT_HOST_ASYNC;
    if (event->kind == WT_HOST_MEMSET)
        return !is_async && !is_device_memory(w, event->memset.address, position);
    if (!is_async)
        return !is_device_memory(w, event->copy.to, position) ||
               !is_device_memory(w, event->copy.from, position);
    const wt_buffer *to = wt_live_allocation_at(w->trace, event->copy.to, position);
    return event->copy.to && (!to || to->kind == WT_MEMORY_SYSTEM);
}

static void follow_stream_work(walk *w, const wt_host_event *event, size_t position)
{
    /* Without their numbers, a graph's nodes are taken to run in the order of their stream. */
    if (!event->node && event->kind != WT_HOST_GRAPH_LAUNCH)
        wt_map_remove(&w->launches_of_replays, event->replay);
    host_clock clock = clock_before(w, event);
    switch (event->kind) {
    case WT_HOST_EVENT_RECORD:
        save(w, key_of(OF_EVENT, event->event.id, 0), &clock);
        break;
    case WT_HOST_STREAM_WAIT:
        learn(w, &clock, key_of(OF_EVENT, event->event.id, 0));
        break;
    case WT_HOST_STREAM_VALUE:
        if (!(event->flags & WT_HOST_WAITS)) break;
        clock = w->latest;
        w->order->waits_on_values = true;
        w->failed |= !wt_map_insert(&w->blind_streams, event->stream);
        break;
    case WT_HOST_GRAPH_LAUNCH:
        learn(w, &clock, key_of(OF_GRAPH, event->graph.id, 0));
        save(w, key_of(OF_REPLAY, event->replay, 0), &clock);
        /* The edges of an old graph may have been left out. */
        if (!w->trace->has_omissions || wt_map_find(&w->first_edges, key_of(OF_GRAPH, event->graph.id, 0)))
            w->failed |= !wt_map_set(&w->launches_of_replays, event->replay, position + 1);
        break;
    case WT_HOST_CALLBACK:
        break;
    default:
        add_operation(w, event, &clock);
    }
    publish(w, event, &clock);
    /* A callback can tell the host that the stream has come so far. */
    if (event->kind == WT_HOST_CALLBACK || host_waits_for(w, event, position)) w->host = clock;
}

static void add_edge(walk *w, const wt_host_event *event)
{
    w->failed |= !wt_map_insert(&w->first_edges, key_of(OF_GRAPH, event->edge.graph, 0));
    uint64_t *first =
        wt_map_insert(&w->first_edges, key_of(OF_GRAPH, event->edge.graph, event->edge.to_node));
    w->failed |= !first || !wt_array_push(&w->edges, (edge){event->edge.from_node, *first});
    if (!w->failed) *first = w->edges.count;
}

static void follow(walk *w, const wt_host_event *event, size_t position)
{
    switch (event->kind) {
    case WT_HOST_STREAM_CREATE:
        w->failed |= !wt_map_set(&w->stream_flags, event->stream, event->flags);
        break;
    case WT_HOST_GRAPH_EDGE:
        add_edge(w, event);
        break;
    case WT_HOST_EVENT_SYNCED:
        learn(w, &w->host, key_of(OF_EVENT, event->event.id, 0));
        break;
    case WT_HOST_STREAM_SYNCED:
        learn_stream(w, &w->host, event);
        wt_map_remove(&w->blind_streams, event->stream);
        break;
    case WT_HOST_CONTEXT_SYNCED:
    case WT_HOST_CONTEXT_DESTROY:
        if (!learn(w, &w->host, key_of(OF_CONTEXT, event->context, 0)) && !event->context)
            w->host = w->latest;
        break;
    case WT_HOST_FREE:
        if (event->stream)
            follow_stream_work(w, event, position);
        else
            w->host = w->latest;
        break;
    case WT_HOST_GAP:
        if (event->flags & (WT_GAP_LOST | WT_GAP_OMITTED)) w->host = w->latest;
        break;
    case WT_HOST_LAUNCH:
    case WT_HOST_COPY:
    case WT_HOST_MEMSET:
    case WT_HOST_EVENT_RECORD:
    case WT_HOST_STREAM_WAIT:
    case WT_HOST_STREAM_VALUE:
    case WT_HOST_GRAPH_LAUNCH:
    case WT_HOST_CALLBACK:
        follow_stream_work(w, event, position);
        break;
    default:
        break;
    }
}

bool wt_host_order_read(wt_host_order *order, const wt_trace *trace)
{
    walk w = {.trace = trace, .order = order};
    order->lacks_threads = !wt_trace_has_all_threads(trace);
    for (size_t i = 0; !w.failed && i < trace->contents->host_event_count; i++)
        follow(&w, &trace->contents->host_events[i], i);
    wt_map *maps[] = {&w.saved,       &w.stream_flags,  &w.launches_of_replays,
                      &w.first_edges, &w.blind_streams, &w.visited_nodes};
    for (size_t i = 0; i < WT_COUNT(maps); i++)
        wt_map_free(maps[i]);
    free(w.edges.items);
    free(w.nodes_to_visit.items);
    return !w.failed;
}

void wt_host_order_free(wt_host_order *order)
{
    free(order->operations.items);
    free(order->clocks.items);
    *order = (wt_host_order){0};
}

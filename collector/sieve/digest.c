#include "collector/sieve/digest.h"

/* No event says that a graph is gone, so the oldest graphs lose their edges. */
enum { MOST_EDGES = 1 << 17, MOST_ASSERTS = 1 << 12 };

static uint64_t key_of(wt_host_kind kind, uint64_t id)
{
    return wt_hash_mix(wt_hash_mix(0, kind), id);
}

static wt_entry *keep(wt_digest *digest, const wt_host_event *event)
{
    wt_entry *entry = wt_entry_new(event);
    if (entry) wt_entries_append(&digest->entries, entry);
    return entry;
}

static void discard(wt_digest *digest, wt_entry *entry)
{
    if (!entry) return;
    wt_entries_remove(&digest->entries, entry);
    wt_entry_free(entry, NULL);
}

static wt_entry *take_keyed(wt_digest *digest, uint64_t key)
{
    wt_entry *entry = wt_map_pointer(&digest->by_key, key);
    if (entry) wt_map_remove(&digest->by_key, key);
    return entry;
}

static bool keep_latest(wt_digest *digest, const wt_host_event *event, uint64_t id)
{
    uint64_t key = key_of(event->kind, id);
    discard(digest, take_keyed(digest, key));
    wt_entry *entry = keep(digest, event);
    return entry && wt_map_set(&digest->by_key, key, (uintptr_t)entry);
}

static bool keep_first(wt_digest *digest, const wt_host_event *event, uint64_t id)
{
    return wt_map_find(&digest->by_key, key_of(event->kind, id)) || keep_latest(digest, event, id);
}

/* If the stretch began it, both go. */
static bool keep_end(wt_digest *digest, const wt_host_event *event, wt_host_kind beginning, uint64_t id)
{
    wt_entry *begun = take_keyed(digest, key_of(beginning, id));
    if (!begun) return keep_first(digest, event, id);
    discard(digest, begun);
    return true;
}

static void note_freed(wt_digest *digest, wt_entry *entry)
{
    wt_entry **oldest = &digest->freed[digest->freed_count++ % WT_DIGEST_FREED_EVENTS];
    discard(digest, *oldest);
    *oldest = entry;
}

static bool keep_among_freed(wt_digest *digest, const wt_host_event *event)
{
    wt_entry *entry = keep(digest, event);
    if (entry) note_freed(digest, entry);
    return entry;
}

/* One cuMemUnmap can end several mappings. Returns whether the stretch had allocated the first. */
static bool end_allocations(wt_digest *digest, const wt_host_event *release)
{
    uint64_t done_bytes = 0;
    bool found = false;
    for (wt_entry *made;
         (made = take_keyed(digest, key_of(WT_HOST_ALLOCATE, release->memory.address + done_bytes)));) {
        found = true;
        done_bytes += made->event.memory.size_bytes;
        bool goes_on =
            made->event.memory.kind == WT_MEMORY_VIRTUAL && done_bytes < release->memory.size_bytes;
        note_freed(digest, made);
        if (!goes_on) break;
    }
    return found;
}

static bool keep_free(wt_digest *digest, const wt_host_event *event)
{
    /* The waits that put it in order with other streams are gone. */
    wt_host_event plain = *event;
    plain.stream = plain.replay = plain.node = 0;
    if (!end_allocations(digest, event)) return keep_first(digest, &plain, event->memory.address);
    return keep_among_freed(digest, &plain);
}

/* A program may name a part of a tensor, at the tensor's own address. */
static uint64_t sub_buffer_id(const wt_host_event *event)
{
    return wt_hash_mix(event->sub_buffer.traits & WT_SUB_TENSOR, event->sub_buffer.address);
}

static bool keep_sub_buffer(wt_digest *digest, const wt_host_event *event)
{
    wt_host_event used = *event;
    used.sub_buffer.traits &= ~(uint64_t)WT_SUB_FRESH;
    return keep_latest(digest, &used, sub_buffer_id(event));
}

/* A graph may use a captured one for ever, so the latest at each address stays, freed or not. */
static bool keep_sub_free(wt_digest *digest, const wt_host_event *event)
{
    uint64_t id = sub_buffer_id(event), captured_id = wt_hash_mix(id, WT_SUB_CAPTURED);
    wt_entry *made = take_keyed(digest, key_of(WT_HOST_SUB_ALLOCATE, id));
    if (!made) return keep_first(digest, event, id);
    if (made->event.sub_buffer.traits & WT_SUB_CAPTURED) {
        uint64_t key = key_of(WT_HOST_SUB_ALLOCATE, captured_id);
        discard(digest, take_keyed(digest, key));
        return wt_map_set(&digest->by_key, key, (uintptr_t)made) && keep_latest(digest, event, captured_id);
    }
    note_freed(digest, made);
    return keep_among_freed(digest, event);
}

/* Whole graphs go, and half of the edges at once, so that the walk is rare. */
static void forget_oldest_graphs(wt_digest *digest)
{
    uint64_t last_graph = 0;
    for (wt_entry *entry = digest->entries.first, *next; entry; entry = next) {
        next = entry->next;
        if (entry->event.kind != WT_HOST_GRAPH_EDGE) continue;
        if (digest->edge_count > MOST_EDGES / 2) last_graph = WT_MAX(last_graph, entry->event.edge.graph);
        if (entry->event.edge.graph > last_graph) continue;
        digest->edge_count--;
        discard(digest, entry);
    }
}

static bool keep_edge(wt_digest *digest, const wt_host_event *event)
{
    const wt_entry *previous = digest->entries.last;
    bool starts_graph = !previous || previous->event.kind != WT_HOST_GRAPH_EDGE ||
                        previous->event.edge.graph != event->edge.graph;
    if (starts_graph && digest->edge_count >= MOST_EDGES) forget_oldest_graphs(digest);
    digest->edge_count++;
    return keep(digest, event);
}

static bool keep_gap(wt_digest *digest, const wt_host_event *event)
{
    digest->launches += event->gap.omitted_launches;
    return event->flags & WT_GAP_OMITTED ||
           keep_first(digest, event, wt_hash_text(event->flags, event->data_bytes ? event->data : ""));
}

bool wt_digest_add(wt_digest *digest, const wt_host_event *event)
{
    digest->is_used = true;
    switch (event->kind) {
    case WT_HOST_LAUNCH:
        digest->launches++;
        return true;
    case WT_HOST_CONTEXT_CREATE:
    case WT_HOST_CONTEXT_DESTROY:
        return keep(digest, event);
    case WT_HOST_STREAM_CREATE:
        return keep_latest(digest, event, event->stream);
    case WT_HOST_STREAM_DESTROY:
        return keep_end(digest, event, WT_HOST_STREAM_CREATE, event->stream);
    case WT_HOST_RANGE_BEGIN:
        return keep_latest(digest, event, event->named_range.id);
    case WT_HOST_RANGE_END:
        return keep_end(digest, event, WT_HOST_RANGE_BEGIN, event->named_range.id);
    case WT_HOST_ALLOCATE:
    case WT_HOST_EXPORT:
        return keep_latest(digest, event, event->memory.address);
    case WT_HOST_FREE:
        return keep_free(digest, event);
    case WT_HOST_SUB_ALLOCATE:
        return keep_sub_buffer(digest, event);
    case WT_HOST_SUB_FREE:
        return keep_sub_free(digest, event);
    case WT_HOST_GRAPH_EDGE:
        return keep_edge(digest, event);
    case WT_HOST_GRAPH_LAUNCH: /* some of its nodes may yet be kept */
        return keep_latest(digest, event, event->context);
    case WT_HOST_CUDA_ERROR:
        return keep_first(digest, event,
                          wt_hash_mix(wt_hash_mix(event->context, event->error.code), event->stack));
    case WT_HOST_ASSERT:
        return digest->assert_count++ >= MOST_ASSERTS || keep(digest, event);
    case WT_HOST_GAP:
        return keep_gap(digest, event);
    default:
        return true;
    }
}

wt_host_event wt_digest_gap(const wt_digest *digest, const char *options)
{
    wt_host_event gap = {.kind = WT_HOST_GAP, .flags = WT_GAP_OMITTED, .data = options};
    gap.gap.omitted_launches = digest->launches;
    gap.data_bytes = strlen(options);
    return gap;
}

void wt_digest_free(wt_digest *digest)
{
    wt_entries_free(&digest->entries, NULL);
    wt_map_free(&digest->by_key);
    *digest = (wt_digest){0};
}

#include "collector/drain/gather.h"

#include <stdlib.h>

#include "base/map.h"
#include "collector/drain/thin.h"

/* Limits on what is held, in wt_pile_bytes. Two of the first fit in a batch, whatever they are made of. */
enum { CHUNK_BYTES = 2 << 20, HELD_BYTES = 64 << 20 };

/* The maps have small tables in front of them, as each record needs both. */
enum { RECENT_SITES = 4096, RECENT_BLOCKS = 64 };

typedef struct {
    wt_site site;
    uint64_t key;
    bool may_synchronise;
    uint32_t in_batch; /* or WT_NONE */
} known_site;

typedef struct {
    uint64_t short_look; /* of the latest record, if that could have been short; else 0 */
    uint32_t number;
} recent_site;

struct wt_gather {
    wt_flight *flight;
    wt_workbench *bench;
    wt_map site_numbers;
    WT_ARRAY(known_site) sites;
    wt_map running;            /* block id to wt_pile */
    WT_ARRAY(wt_pile *) ready; /* blocks that have ended */
    size_t ready_bytes, held_bytes;
    recent_site recent_sites[RECENT_SITES];
    wt_pile *recent_blocks[RECENT_BLOCKS];
};

void wt_workbench_free(wt_workbench *bench)
{
    wt_spares_free(&bench->spares);
    wt_batch_free(&bench->batch);
    wt_encoder_free(bench->encoder);
}

wt_gather *wt_gather_new(wt_flight *flight, wt_workbench *bench)
{
    if (!bench->encoder) bench->encoder = wt_encoder_new();
    wt_gather *gather = bench->encoder ? calloc(1, sizeof *gather) : NULL;
    if (gather) *gather = (wt_gather){.flight = flight, .bench = bench};
    return gather;
}

void wt_gather_free(wt_gather *gather)
{
    if (!gather) return;
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&gather->running, entry));)
        wt_pile_free((wt_pile *)entry->value);
    for (size_t i = 0; i < gather->ready.count; i++)
        wt_pile_free(gather->ready.items[i]);
    wt_map_free(&gather->running);
    wt_map_free(&gather->site_numbers);
    free(gather->ready.items);
    free(gather->sites.items);
    free(gather);
}

static bool may_synchronise(const wt_flight *flight, const wt_site *site, const wt_placed_function *function)
{
    if (site->kind >= WT_CLUSTER_ARRIVE && site->kind <= WT_CLUSTER_RELEASE) return true;
    if (site->space == WT_CLUSTER || site->flags & WT_BULK) return flight->has_clusters;
    if (site->space != WT_GLOBAL || site->flags & WT_ASYNC) return false;
    if (site->kind != WT_LOAD && site->kind != WT_STORE) return site->kind != WT_PREFETCH;
    return function->id == WT_NONE ||
           !wt_cubin_is_plain_access(function->cubin, function->index, site->offset);
}

static bool add_site(wt_gather *gather, const wt_ring_record *record, uint64_t key, wt_error *error)
{
    const wt_flight *flight = gather->flight;
    wt_placed_function function = flight->kernel;
    if (wt_distance_in(&function, record->pc) >= function.length &&
        !wt_modules_find(gather->bench->modules, flight->module, record->pc, true, &function, error))
        return false;
    known_site added = {.site = record->site, .key = key, .in_batch = WT_NONE};
    added.site.function = function.id;
    added.site.offset = (function.id == WT_NONE ? record->pc : wt_distance_in(&function, record->pc))
                        << WT_PC_SHIFT;
    added.may_synchronise = may_synchronise(flight, &added.site, &function);
    if (added.site.flags & WT_WITHHELD) gather->flight->has_withheld = true;
    return wt_array_push(&gather->sites, added) || wt_fail_memory(error);
}

/* A copy's load and store have one pc. */
static inline recent_site *recent_site_of(wt_gather *gather, uint32_t pc, unsigned kind)
{
    return &gather->recent_sites[(2 * pc + (kind == WT_STORE)) % RECENT_SITES];
}

static bool find_site(wt_gather *gather, wt_ring_record *record, wt_error *error)
{
    const wt_site *site = &record->site;
    uint64_t what =
        (uint64_t)site->flags << 48 | (uint64_t)site->kind << 40 | (uint64_t)site->space << 32 | record->pc;
    uint64_t key = wt_hash_mix(0, (uint64_t)site->unused_bytes << 32 | site->size_bytes) ^ what;
    recent_site *recent = recent_site_of(gather, record->pc, site->kind);
    if (recent->number >= gather->sites.count || gather->sites.items[recent->number].key != key) {
        uint64_t *number = wt_map_insert(&gather->site_numbers, key);
        if (!number) return wt_fail_memory(error);
        if (!*number && !add_site(gather, record, key, error)) return false;
        if (!*number) *number = gather->sites.count;
        *recent = (recent_site){.number = (uint32_t)*number - 1};
    }
    record->event.site = recent->number;
    if (record->words == WT_CELL_WORDS && wt_may_be_short(site) &&
        !gather->sites.items[recent->number].may_synchronise)
        recent->short_look = record->look;
    return true;
}

static wt_pile **recent_block(wt_gather *gather, uint64_t id)
{
    return &gather->recent_blocks[id / WT_MAX_RINGS % RECENT_BLOCKS];
}

static wt_pile *look_up_block(wt_gather *gather, uint64_t id)
{
    wt_pile **recent = recent_block(gather, id);
    wt_pile *block = wt_map_pointer(&gather->running, id);
    if (block) return *recent = block;
    block = wt_spares_take(&gather->bench->spares);
    if (!block || !wt_map_set(&gather->running, id, (uintptr_t)block)) {
        wt_pile_free(block);
        return NULL;
    }
    wt_pile_start(block, id, gather->flight->block_threads);
    return *recent = block;
}

static inline wt_pile *find_block(wt_gather *gather, uint64_t id)
{
    wt_pile *recent = *recent_block(gather, id);
    return recent && recent->id == id ? recent : look_up_block(gather, id);
}

/* Gives the batch the sites that its events use. */
static bool number_sites(wt_gather *gather, wt_batch *batch)
{
    for (size_t i = 0; i < gather->sites.count; i++)
        gather->sites.items[i].in_batch = WT_NONE;
    for (wt_event *event = batch->events.items; event < batch->events.items + batch->events.count; event++) {
        known_site *known = &gather->sites.items[event->site];
        if (known->in_batch == WT_NONE) {
            known->in_batch = (uint32_t)batch->sites.count;
            if (!wt_array_push(&batch->sites, known->site)) return false;
        }
        event->site = known->in_batch;
    }
    return true;
}

/* A chunk of whole blocks is a strand of its own, so that readers can take many at once. */
static bool write_batch(wt_gather *gather, bool is_whole, wt_error *error)
{
    wt_workbench *bench = gather->bench;
    wt_batch *batch = &bench->batch;
    batch->launch = gather->flight->number;
    batch->strand = is_whole ? WT_MAX_DRAIN_THREADS + gather->flight->whole_chunks++ : bench->thread;
    bool ok = number_sites(gather, batch) ? wt_writer_add_batch(bench->writer, bench->encoder, batch, error)
                                          : wt_fail_memory(error);
    wt_batch_clear(batch);
    return ok;
}

static int by_id(const void *left, const void *right)
{
    uint64_t a = (*(wt_pile *const *)left)->id, b = (*(wt_pile *const *)right)->id;
    return (a > b) - (a < b);
}

static bool write_blocks(wt_gather *gather, wt_pile **blocks, size_t count, wt_error *error)
{
    if (count) qsort(blocks, count, sizeof *blocks, by_id);
    size_t batch_bytes = 0;
    bool is_whole = true;
    for (size_t i = 0; i < count; i++) {
        size_t bytes = wt_pile_bytes(blocks[i]);
        batch_bytes += bytes;
        gather->held_bytes -= bytes;
        is_whole &= !blocks[i]->was_drained && !blocks[i]->threads_left;
        if (!wt_pile_drain(blocks[i], &gather->bench->batch)) return wt_fail_memory(error);
        bool ends_twice = i + 1 < count && blocks[i + 1]->id == blocks[i]->id;
        gather->bench->nonsense += ends_twice;
        if (batch_bytes < CHUNK_BYTES && i + 1 < count && !ends_twice) continue;
        if (!write_batch(gather, is_whole, error)) return false;
        batch_bytes = 0;
        is_whole = true;
    }
    return true;
}

static bool write_ready(wt_gather *gather, wt_error *error)
{
    if (!write_blocks(gather, gather->ready.items, gather->ready.count, error)) return false;
    for (size_t i = 0; i < gather->ready.count; i++)
        wt_spares_give(&gather->bench->spares, gather->ready.items[i]);
    gather->ready.count = gather->ready_bytes = 0;
    return true;
}

bool wt_gather_flush(wt_gather *gather, wt_error *error)
{
    WT_ARRAY(wt_pile *) blocks = {0};
    bool ok = write_ready(gather, error);
    for (wt_map_entry *entry = NULL; ok && (entry = wt_map_next(&gather->running, entry));) {
        wt_pile *block = (wt_pile *)entry->value;
        if (block->entries.count && !wt_array_push(&blocks, block)) ok = wt_fail_memory(error);
    }
    ok = ok && write_blocks(gather, blocks.items, blocks.count, error);
    free(blocks.items);
    return ok;
}

bool wt_gather_is_between_blocks(const wt_gather *gather)
{
    return !gather->running.count;
}

static bool end_block(wt_gather *gather, wt_pile *block, wt_error *error)
{
    if (!wt_array_push(&gather->ready, block)) return wt_fail_memory(error);
    wt_map_remove(&gather->running, block->id);
    *recent_block(gather, block->id) = NULL;
    gather->ready_bytes += wt_pile_bytes(block);
    gather->flight->ended_blocks++;
    return gather->ready_bytes < CHUNK_BYTES || write_ready(gather, error);
}

static bool is_possible(const wt_flight *flight, const wt_ring_record *record)
{
    const wt_event *event = &record->event;
    const wt_site *site = &record->site;
    return event->mask && record->block - flight->first_block < flight->blocks &&
           (event->warp + 1U) * WT_WARP_LANES - (unsigned)__builtin_clz(event->mask) <=
               flight->block_threads &&
           site->kind < WT_KIND_COUNT && site->space < WT_SPACE_COUNT && event->row_shift <= WT_SINGLE_ROW &&
           (event->values == WT_NONE || (site->size_bytes && site->size_bytes <= WT_MAX_VALUE_BYTES));
}

bool wt_gather_add(wt_gather *gather, wt_ring_record *record, wt_error *error)
{
    wt_workbench *bench = gather->bench;
    const wt_event *event = &record->event;
    if (!is_possible(gather->flight, record)) {
        bench->nonsense++;
        return true;
    }
    if (event->values != WT_NONE && bench->values == WT_VALUES_SUSPECT) wt_thin_values(record);
    if (!find_site(gather, record, error)) return false;
    wt_pile *block = find_block(gather, record->block);
    if (!block) return wt_fail_memory(error);
    bool advances =
        wt_pile_advances(&block->warps[event->warp], &record->site, event->site, record->first_address);
    ++*(advances ? &bench->advances : &bench->polls);
    size_t before = wt_pile_bytes(block);
    if (!wt_pile_add(block, record, gather->sites.items[event->site].may_synchronise))
        return wt_fail_memory(error);
    size_t after = wt_pile_bytes(block);
    gather->held_bytes += after - before;
    if (!block->threads_left) return end_block(gather, block, error);
    return (after < CHUNK_BYTES && gather->held_bytes < HELD_BYTES) || wt_gather_flush(gather, error);
}

/* A short record never makes room for itself, so wt_gather_add sees each pile as it grows. */
bool wt_gather_add_short(wt_gather *gather, wt_ring *shared_ring, uint64_t limit, uint32_t *stamp,
                         wt_error *error)
{
    wt_ring ring = *shared_ring;
    const uint32_t key = gather->flight->key;
    uint64_t advances = 0, stamped = 0;
    wt_pile *ended = NULL;
    for (wt_pile_entry entry; !ended && ring.tail < limit; wt_ring_advance(&ring, WT_CELL_WORDS)) {
        wt_record_header *header = &entry.header;
        if (!wt_ring_read_cell(&ring, 0, WT_TAG_HEADER, header->words)) break;
        const recent_site *site = recent_site_of(gather, header->pc, header->kind);
        wt_pile *block = *recent_block(gather, header->block);
        if (site->short_look != wt_look_of(header) || header->launch_key != key || !block ||
            block->id != header->block)
            break;
        const wt_site *what = &gather->sites.items[site->number].site;
        uint64_t latest = header->stamp;
        header->words[0] = (uint64_t)header->mask << 32 | site->number;
        header->words[1] = WT_NONE;
        if (!wt_pile_add_short(block, what, &entry)) break;
        advances += wt_pile_advances(&block->warps[header->warp], what, site->number, header->address);
        stamped = latest;
        if (!block->threads_left) ended = block;
    }
    uint64_t count = (ring.tail - shared_ring->tail) / WT_CELL_WORDS;
    *shared_ring = ring;
    *stamp = (uint32_t)stamped;
    gather->held_bytes += count * WT_PILED_EVENT_BYTES;
    gather->bench->advances += advances;
    gather->bench->polls += count - advances;
    return !ended || end_block(gather, ended, error);
}

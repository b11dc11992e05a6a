#include "format/catalog.h"

#include <stdlib.h>

/* Real traces need a few dozen times their size, when they are nothing but host events. */
enum { BASE_BUDGET_BYTES = 1 << 28, BUDGET_PER_FILE_BYTE = 256 };
/* Deflate can shrink a section a thousandfold, and even a record that is skipped takes time. */
enum { CHARGE_PER_INFLATED_BYTE = 4, CHARGE_PER_RECORD = 32 };

static bool got_memory(wt_catalog *catalog, bool reserved)
{
    catalog->arena.out_of_memory |= !reserved;
    return reserved;
}

#define push(catalog, array, ...)                                                                            \
    (wt_arena_charge(&(catalog)->arena, 1, sizeof *(catalog)->array.items) &&                                \
     got_memory(catalog, wt_array_push(&(catalog)->array, __VA_ARGS__)))

static bool fail_for_room(const wt_catalog *catalog, wt_error *error)
{
    if (catalog->arena.out_of_memory) return wt_fail_memory(error);
    return wt_fail(error, "it asks for far more memory than a trace of this size can need");
}

void wt_catalog_start(wt_catalog *catalog, uint64_t file_bytes)
{
    *catalog = (wt_catalog){
        .arena.budget_bytes =
            BASE_BUDGET_BYTES + WT_MIN(file_bytes, UINT64_C(1) << 48) * BUDGET_PER_FILE_BYTE,
        .process = {.version = "", .host_name = ""},
    };
    (void)push(catalog, stacks, (wt_stack){0});
}

void wt_catalog_free(wt_catalog *catalog)
{
    wt_arena_free(&catalog->arena);
    free(catalog->ledger.launches.items);
    free(catalog->host_events.items);
    free(catalog->functions.items);
    free(catalog->code.items);
    free(catalog->argument_bytes.items);
    free(catalog->sources.items);
    free(catalog->stacks.items);
    free(catalog->chunks.items);
    wt_map_free(&catalog->broken_launches);
}

static bool keep_host_event(wt_catalog *catalog, wt_host_event *event)
{
    if (!event->kind || event->kind >= WT_HOST_KIND_COUNT) return true;
    if (event->kind == WT_HOST_LAUNCH &&
        event->data_bytes < catalog->argument_bytes.items[event->launch.function])
        event->flags |= WT_LAUNCH_NO_ARGUMENTS;
    /* Of memory of an unknown kind, as of another process's, nothing is assumed. */
    if (event->kind == WT_HOST_ALLOCATE && event->memory.kind > WT_MEMORY_SYSTEM)
        event->memory.kind = WT_MEMORY_IMPORTED;
    if (event->kind == WT_HOST_COPY && event->copy.direction > WT_COPY_DEVICE_TO_DEVICE)
        event->copy.direction = WT_COPY_UNKNOWN;
    return push(catalog, host_events, *event);
}

static bool keep_function(wt_catalog *catalog, const wt_function *function)
{
    uint32_t argument_bytes = 0;
    for (size_t i = 0; i < function->parameter_count; i++)
        argument_bytes =
            WT_MAX(argument_bytes, function->parameters[i].offset + function->parameters[i].size_bytes);
    return push(catalog, argument_bytes, argument_bytes) &&
           push(catalog, code, (wt_code){.function = function->id}) && push(catalog, functions, *function);
}

static bool keep_stack(wt_catalog *catalog, const wt_stack *stack)
{
    for (uint32_t id = (uint32_t)catalog->stacks.count; id <= stack->id; id++)
        if (!push(catalog, stacks, (wt_stack){.id = id})) return false;
    catalog->stacks.items[stack->id] = *stack;
    return true;
}

static bool keep_record(wt_catalog *catalog, wt_record_type type, wt_record *record)
{
    switch (type) {
    case WT_RECORD_HOST_EVENT:
        return keep_host_event(catalog, &record->host_event);
    case WT_RECORD_FUNCTION:
        return keep_function(catalog, &record->function);
    case WT_RECORD_SOURCE:
        return push(catalog, sources, record->source);
    case WT_RECORD_STACK:
        return keep_stack(catalog, &record->stack);
    case WT_RECORD_CODE:
        catalog->code.items[record->code.function] = record->code;
        return true;
    case WT_RECORD_PROCESS:
        catalog->process = record->process;
        return true;
    default:
        catalog->ending = record->ending;
        return true;
    }
}

bool wt_catalog_add_records(wt_catalog *catalog, wt_cursor records, wt_error *error)
{
    if (!wt_arena_charge(&catalog->arena, records.left, CHARGE_PER_INFLATED_BYTE))
        return fail_for_room(catalog, error);
    while (records.left) {
        uint64_t type = wt_take_varint(&records);
        wt_cursor fields = wt_take_sized(&records);
        if (records.failed) return wt_fail(error, "malformed record");
        if (!wt_arena_charge(&catalog->arena, 1, CHARGE_PER_RECORD)) return fail_for_room(catalog, error);
        if (!type || type >= WT_RECORD_TYPE_COUNT) continue;
        wt_record record;
        bool taken = wt_take_record(fields, type, &record, &catalog->arena);
        if (catalog->arena.over_budget || catalog->arena.out_of_memory) return fail_for_room(catalog, error);
        if (!taken) return wt_fail(error, "malformed record");
        if (!wt_ledger_add(&catalog->ledger, type, &record, error)) return false;
        if (!keep_record(catalog, type, &record)) return fail_for_room(catalog, error);
    }
    return true;
}

bool wt_catalog_add_chunk(wt_catalog *catalog, wt_cursor summary, uint64_t file_offset, uint64_t file_bytes,
                          bool intact, wt_error *error)
{
    wt_chunk chunk;
    wt_batch_bounds bounds;
    if (!wt_take_summary(summary, &chunk)) return wt_fail(error, "malformed summary");
    if (!wt_ledger_bounds(&catalog->ledger, chunk.launch, &bounds, error)) return false;
    if (chunk.first_block > chunk.last_block || chunk.last_block >= bounds.size.blocks ||
        chunk.records > WT_BATCH_MAX_EVENTS ||
        chunk.lane_events > chunk.records * WT_WARP_LANES * UINT32_MAX ||
        chunk.lowest_global > chunk.highest_global)
        return wt_fail(error, "impossible summary");
    if (!intact)
        return got_memory(catalog, wt_map_set(&catalog->broken_launches, chunk.launch, true)) ||
               wt_fail_memory(error);
    if (wt_map_get(&catalog->broken_launches, chunk.launch)) return true;
    chunk.file_offset = file_offset;
    chunk.file_bytes = file_bytes;
    return push(catalog, chunks, chunk) || fail_for_room(catalog, error);
}

void wt_catalog_finish(wt_catalog *catalog, wt_contents *contents)
{
    for (size_t i = 0; i < catalog->host_events.count; i++) {
        wt_host_event *event = &catalog->host_events.items[i];
        if (event->stack >= catalog->stacks.count) event->stack = 0;
        if (event->kind == WT_HOST_LAUNCH_END &&
            wt_map_get(&catalog->broken_launches, event->launch_end.number))
            event->flags &= ~(uint64_t)WT_LAUNCH_FINISHED;
    }
    contents->process = catalog->process;
    contents->ending = catalog->ending;
    contents->host_events = catalog->host_events.items;
    contents->host_event_count = catalog->host_events.count;
    contents->functions = catalog->functions.items;
    contents->code = catalog->code.items;
    contents->function_count = catalog->ledger.function_count = catalog->functions.count;
    contents->sources = catalog->sources.items;
    contents->source_count = catalog->sources.count;
    contents->stacks = catalog->stacks.items;
    contents->stack_count = catalog->stacks.count;
    contents->chunks = catalog->chunks.items;
    contents->chunk_count = catalog->chunks.count;
}

/* Code and sources are large, so they wait in the spool as finished chunks. The rest waits in memory. */
#include "collector/sieve/shelf.h"

#include <pthread.h>
#include <stdlib.h>

#include "format/container.h"

enum { ITEM_OVERHEAD_BYTES = 16 /* of a record's type and length, or a chunk's place in the index */ };

typedef struct {
    wt_function function;
    wt_spooled code;
    uint64_t code_version;
    bool is_kernel, is_awaited;
} shelved_function;

typedef struct {
    wt_stack stack;
    uint64_t version, file_bytes;
} shelved_stack;

struct wt_shelf {
    pthread_mutex_t lock; /* of all below */
    wt_spool *spool;
    wt_arena arena;
    WT_ARRAY(shelved_function) functions;
    WT_ARRAY(uint32_t) orders; /* of functions */
    size_t settled_count;
    WT_ARRAY(wt_spooled) sources;
    WT_ARRAY(wt_host_event) mappings;
    wt_map stacks;
    uint64_t common_bytes; /* of what every trace gets */
    wt_bytes scratch;
};

wt_shelf *wt_shelf_new(wt_spool *spool)
{
    wt_shelf *shelf = malloc(sizeof *shelf);
    if (shelf)
        *shelf =
            (wt_shelf){.lock = PTHREAD_MUTEX_INITIALIZER, .spool = spool, .arena.budget_bytes = UINT64_MAX};
    return shelf;
}

void wt_shelf_free(wt_shelf *shelf)
{
    if (!shelf) return;
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&shelf->stacks, entry));)
        free((shelved_stack *)entry->value);
    wt_map_free(&shelf->stacks);
    wt_arena_free(&shelf->arena);
    free(shelf->functions.items);
    free(shelf->orders.items);
    free(shelf->sources.items);
    free(shelf->mappings.items);
    free(shelf->scratch.items);
    free(shelf);
}

bool wt_shelf_takes(wt_record_type type, const void *record)
{
    const wt_host_event *event = record;
    return type != WT_RECORD_HOST_EVENT ||
           (event->kind == WT_HOST_ALLOCATE && event->memory.kind == WT_MEMORY_SYSTEM);
}

static bool add_small(wt_shelf *shelf, wt_record_type type, const void *record)
{
    wt_record copy;
    wt_bytes *bytes = &shelf->scratch;
    wt_bytes_clear(bytes);
    wt_put_record(bytes, type, record);
    if (bytes->failed ||
        !wt_take_record(wt_cursor_over(bytes->items, bytes->count), type, &copy, &shelf->arena))
        return false;
    uint64_t file_bytes = bytes->count + ITEM_OVERHEAD_BYTES;
    if (type == WT_RECORD_STACK) {
        shelved_stack *held = wt_map_object(&shelf->stacks, copy.stack.id, sizeof *held);
        if (held) *held = (shelved_stack){copy.stack, held->version + 1, file_bytes};
        return held;
    }
    shelf->common_bytes += file_bytes;
    return type == WT_RECORD_FUNCTION
               ? wt_array_push(&shelf->functions, (shelved_function){.function = copy.function})
               : wt_array_push(&shelf->mappings, copy.host_event);
}

static bool spool_record(wt_spool *spool, wt_record_type type, const void *record, wt_spooled *spooled,
                         wt_error *error)
{
    wt_bytes fields = {0}, records = {0}, chunk = {0};
    wt_put_record(&fields, type, record);
    wt_put_varint(&records, type);
    wt_put_sized(&records, fields.items, fields.count);
    wt_sections sections = {.deflated = wt_cursor_over(records.items, records.count)};
    bool ok =
        (records.count <= WT_MAX_SECTION_BYTES || wt_fail(error, "a function or a source is too large")) &&
        ((!fields.failed && !records.failed && wt_put_chunk(&chunk, WT_CHUNK_RECORDS, &sections)) ||
         wt_fail_memory(error)) &&
        wt_spool_put(spool, wt_cursor_over(chunk.items, chunk.count), spooled, error);
    free(fields.items);
    free(records.items);
    free(chunk.items);
    return ok;
}

static bool add_large(wt_shelf *shelf, wt_record_type type, const void *record, wt_spooled spooled)
{
    if (type == WT_RECORD_SOURCE) {
        shelf->common_bytes += spooled.size_bytes + ITEM_OVERHEAD_BYTES;
        return wt_array_push(&shelf->sources, spooled);
    }
    shelved_function *owner = &shelf->functions.items[((const wt_code *)record)->function];
    wt_spool_drop(shelf->spool, owner->code);
    owner->code = spooled;
    owner->code_version++;
    return true;
}

bool wt_shelf_add(wt_shelf *shelf, wt_record_type type, const void *record, wt_error *error)
{
    wt_spooled spooled = {0};
    bool is_large = type == WT_RECORD_CODE || type == WT_RECORD_SOURCE;
    if (is_large && !spool_record(shelf->spool, type, record, &spooled, error)) return false;
    pthread_mutex_lock(&shelf->lock);
    bool ok = is_large ? add_large(shelf, type, record, spooled) : add_small(shelf, type, record);
    pthread_mutex_unlock(&shelf->lock);
    return ok || wt_fail_memory(error);
}

void wt_shelf_note_kernel(wt_shelf *shelf, uint64_t function)
{
    pthread_mutex_lock(&shelf->lock);
    if (function < shelf->functions.count) shelf->functions.items[function].is_kernel = true;
    pthread_mutex_unlock(&shelf->lock);
}

void wt_shelf_await_code(wt_shelf *shelf, uint32_t function, bool is_coming)
{
    pthread_mutex_lock(&shelf->lock);
    shelved_function *functions = shelf->functions.items;
    /* Where memory has run out, launches are judged without waiting. */
    if (function < shelf->functions.count)
        functions[function].is_awaited = is_coming && wt_array_push(&shelf->orders, function);
    while (shelf->settled_count < shelf->orders.count &&
           !functions[shelf->orders.items[shelf->settled_count]].is_awaited)
        shelf->settled_count++;
    pthread_mutex_unlock(&shelf->lock);
}

static size_t read_count(wt_shelf *shelf, const size_t *counter)
{
    pthread_mutex_lock(&shelf->lock);
    size_t count = *counter;
    pthread_mutex_unlock(&shelf->lock);
    return count;
}

size_t wt_shelf_order_count(wt_shelf *shelf)
{
    return read_count(shelf, &shelf->orders.count);
}

size_t wt_shelf_settled_count(wt_shelf *shelf)
{
    return read_count(shelf, &shelf->settled_count);
}

bool wt_loans_need(wt_loans *loans, const wt_host_event *event)
{
    return (!event->stack || wt_map_insert(&loans->stacks, event->stack)) &&
           (event->kind != WT_HOST_LAUNCH || wt_map_insert(&loans->code, event->launch.function));
}

void wt_loans_free(wt_loans *loans)
{
    wt_map_free(&loans->code);
    wt_map_free(&loans->stacks);
    *loans = (wt_loans){0};
}

static bool needs_code(const wt_loans *loans, const shelved_function *held)
{
    return held->code_version && (!held->is_kernel || wt_map_find(&loans->code, held->function.id));
}

static bool lend_spooled(wt_shelf *shelf, wt_spooled spooled, wt_writer *writer, wt_error *error)
{
    wt_bytes *chunk = &shelf->scratch;
    return wt_spool_get(shelf->spool, spooled, chunk, error) &&
           wt_writer_copy_chunk(writer, wt_cursor_over(chunk->items, chunk->count), 0, error);
}

static bool lend_common(wt_shelf *shelf, wt_loans *loans, wt_writer *writer, wt_error *error)
{
    bool ok = true;
    while (ok && loans->functions < shelf->functions.count)
        ok = wt_writer_add_function(writer, &shelf->functions.items[loans->functions++].function, error);
    while (ok && loans->mappings < shelf->mappings.count)
        ok = wt_writer_add_host_event(writer, &shelf->mappings.items[loans->mappings++], error);
    while (ok && loans->sources < shelf->sources.count)
        ok = lend_spooled(shelf, shelf->sources.items[loans->sources++], writer, error);
    return ok;
}

static bool lend_needed(wt_shelf *shelf, wt_loans *loans, wt_writer *writer, wt_error *error)
{
    for (size_t id = 0; id < shelf->functions.count; id++) {
        const shelved_function *held = &shelf->functions.items[id];
        if (!needs_code(loans, held) || wt_map_get(&loans->code, id) == held->code_version) continue;
        if (!wt_map_set(&loans->code, id, held->code_version)) return wt_fail_memory(error);
        if (!lend_spooled(shelf, held->code, writer, error)) return false;
    }
    for (wt_map_entry *loan = NULL; (loan = wt_map_next(&loans->stacks, loan));) {
        const shelved_stack *held = wt_map_pointer(&shelf->stacks, loan->key);
        if (!held || loan->value == held->version) continue;
        loan->value = held->version;
        if (!wt_writer_add_stack(writer, &held->stack, error)) return false;
    }
    return true;
}

bool wt_shelf_lend(wt_shelf *shelf, wt_loans *loans, wt_writer *writer, wt_error *error)
{
    pthread_mutex_lock(&shelf->lock);
    bool ok = lend_common(shelf, loans, writer, error) && lend_needed(shelf, loans, writer, error);
    pthread_mutex_unlock(&shelf->lock);
    return ok;
}

uint64_t wt_shelf_measure(wt_shelf *shelf, const wt_loans *loans)
{
    pthread_mutex_lock(&shelf->lock);
    uint64_t total = shelf->common_bytes;
    for (size_t id = 0; id < shelf->functions.count; id++)
        if (needs_code(loans, &shelf->functions.items[id]))
            total += shelf->functions.items[id].code.size_bytes + ITEM_OVERHEAD_BYTES;
    for (wt_map_entry *loan = NULL; (loan = wt_map_next(&loans->stacks, loan));) {
        const shelved_stack *held = wt_map_pointer(&shelf->stacks, loan->key);
        if (held) total += held->file_bytes;
    }
    pthread_mutex_unlock(&shelf->lock);
    return total;
}

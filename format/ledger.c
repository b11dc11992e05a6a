#include "format/ledger.h"

#include <inttypes.h>

enum { MAX_BLOCK_THREADS = WT_WARP_LANES * WT_BLOCK_WARPS, MAX_SHARED_BYTES = 1 << WT_CLUSTER_RANK_SHIFT };

static bool is_next(const char *what, uint64_t number, size_t count, wt_error *error)
{
    return number == count || wt_fail(error, "%s %" PRIu64 " comes where %zu is due", what, number, count);
}

static bool is_known(const char *what, uint64_t number, size_t count, wt_error *error)
{
    return number < count || wt_fail(error, "%s %" PRIu64 " is used before it is defined", what, number);
}

/* The product of the three, or 0 if one is 0 or past its limit. */
static uint64_t volume(const uint64_t extent[3], uint64_t x_limit, uint64_t y_limit, uint64_t z_limit)
{
    if (extent[0] > x_limit || extent[1] > y_limit || extent[2] > z_limit) return 0;
    return extent[0] * extent[1] * extent[2];
}

static bool is_cluster_allowed(const uint64_t cluster[3], const uint64_t grid[3])
{
    if (!(cluster[0] | cluster[1] | cluster[2])) return true;
    uint64_t blocks = volume(cluster, grid[0], grid[1], grid[2]);
    return blocks && blocks <= WT_MAX_CLUSTER_BLOCKS && grid[0] % cluster[0] == 0 &&
           grid[1] % cluster[1] == 0 && grid[2] % cluster[2] == 0;
}

bool wt_launch_size_of(const wt_host_event *event, wt_launch_size *size, wt_error *error)
{
    enum { MAX_BLOCK_Z = 64 };
    uint64_t blocks = volume(event->launch.grid, INT32_MAX, UINT16_MAX, UINT16_MAX);
    uint64_t threads = volume(event->launch.block, MAX_BLOCK_THREADS, MAX_BLOCK_THREADS, MAX_BLOCK_Z);
    if (!blocks || !threads || threads > MAX_BLOCK_THREADS ||
        !is_cluster_allowed(event->launch.cluster, event->launch.grid) ||
        event->launch.dynamic_shared_bytes > MAX_SHARED_BYTES)
        return wt_fail(error, "launch %" PRIu64 " has a shape that CUDA does not allow",
                       event->launch.number);
    *size = (wt_launch_size){blocks, (uint32_t)threads};
    return true;
}

static bool add_launch(wt_ledger *ledger, const wt_host_event *event, wt_error *error)
{
    wt_launch_size size;
    return is_next("launch", event->launch.number, ledger->launches.count, error) &&
           is_known("function", event->launch.function, ledger->function_count, error) &&
           wt_launch_size_of(event, &size, error) &&
           (wt_array_push(&ledger->launches, size) || wt_fail_memory(error));
}

static bool add_host_event(wt_ledger *ledger, const wt_host_event *event, wt_error *error)
{
    if (event->kind == WT_HOST_LAUNCH) return add_launch(ledger, event, error);
    return event->kind != WT_HOST_LAUNCH_END ||
           is_known("launch", event->launch_end.number, ledger->launches.count, error);
}

static bool add_function(wt_ledger *ledger, const wt_function *function, wt_error *error)
{
    if (!is_next("function", function->id, ledger->function_count, error)) return false;
    bool fits = (uint64_t)function->shared_start + function->static_shared_bytes <= MAX_SHARED_BYTES &&
                function->parameter_count <= WT_MAX_ARGUMENT_BYTES;
    for (size_t i = 0; fits && i < function->parameter_count; i++)
        fits = (uint64_t)function->parameters[i].offset + function->parameters[i].size_bytes <=
               WT_MAX_ARGUMENT_BYTES;
    if (!fits)
        return wt_fail(error, "function %u has too many arguments or too much shared memory", function->id);
    ledger->function_count++;
    return true;
}

static bool add_source(wt_ledger *ledger, const wt_source *source, wt_error *error)
{
    if (!is_next("source", source->id, ledger->source_count, error)) return false;
    ledger->source_count++;
    return true;
}

static bool check_code(const wt_ledger *ledger, const wt_code *code, wt_error *error)
{
    if (!is_known("function", code->function, ledger->function_count, error)) return false;
    for (size_t i = 0; i < code->location_count; i++) {
        const wt_location *location = &code->locations[i];
        if (!is_known("source", location->source, ledger->source_count, error) ||
            (location->inlined_at != WT_NONE && !is_known("location", location->inlined_at, i, error)))
            return false;
    }
    for (size_t i = 0; i < code->instruction_count; i++) {
        const wt_instruction *instruction = &code->instructions[i];
        if (i && instruction->offset <= instruction[-1].offset)
            return wt_fail(error, "the instructions of function %u are out of order", code->function);
        if (instruction->location != WT_NONE &&
            !is_known("location", instruction->location, code->location_count, error))
            return false;
    }
    return true;
}

static bool check_stack(const wt_stack *stack, wt_error *error)
{
    return (stack->id && stack->id < WT_MAX_STACKS) || wt_fail(error, "stack %u is out of range", stack->id);
}

bool wt_ledger_add(wt_ledger *ledger, wt_record_type type, const void *record, wt_error *error)
{
    switch (type) {
    case WT_RECORD_HOST_EVENT:
        return add_host_event(ledger, record, error);
    case WT_RECORD_FUNCTION:
        return add_function(ledger, record, error);
    case WT_RECORD_SOURCE:
        return add_source(ledger, record, error);
    case WT_RECORD_CODE:
        return check_code(ledger, record, error);
    case WT_RECORD_STACK:
        return check_stack(record, error);
    default:
        return true;
    }
}

bool wt_ledger_bounds(const wt_ledger *ledger, uint64_t launch, wt_batch_bounds *bounds, wt_error *error)
{
    if (launch >= ledger->launches.count) return is_known("launch", launch, 0, error);
    *bounds = (wt_batch_bounds){ledger->launches.items[launch], ledger->function_count};
    return true;
}

static bool check_runs(const wt_batch *batch, uint64_t blocks, wt_error *error)
{
    uint64_t next_event = 0;
    for (size_t i = 0; i < batch->runs.count; i++) {
        const wt_run *run = &batch->runs.items[i];
        if (run->block >= blocks) return wt_fail(error, "block %" PRIu64 " is not in the grid", run->block);
        if ((i && run->block <= run[-1].block) || run->first_event != next_event)
            return wt_fail(error, "the run of block %" PRIu64 " is out of order", run->block);
        next_event += run->event_count;
    }
    return next_event == batch->events.count || wt_fail(error, "the runs do not tile the events");
}

static bool has_room_for_lanes(const wt_batch *batch, const wt_event *event, uint64_t *addresses,
                               uint64_t *value_bytes)
{
    uint64_t lanes = wt_lane_count(event->mask), size = batch->sites.items[event->site].size_bytes;
    if (event->list != WT_NONE) {
        *addresses += lanes;
        if (event->list + lanes > batch->addresses.count) return false;
    }
    if (event->values == WT_NONE) return true;
    *value_bytes += lanes * size;
    return size && size <= WT_MAX_VALUE_BYTES && event->values + lanes * size <= batch->values.count;
}

static bool check_events(const wt_batch *batch, uint32_t block_threads, wt_error *error)
{
    uint32_t missing_lanes[UINT8_MAX + 1];
    for (unsigned warp = 0; warp <= UINT8_MAX; warp++)
        missing_lanes[warp] = wt_missing_lanes(block_threads, warp);
    uint64_t addresses = 0, value_bytes = 0;
    for (size_t i = 0; i < batch->events.count; i++) {
        const wt_event *event = &batch->events.items[i];
        if (!event->mask || event->mask & missing_lanes[event->warp])
            return wt_fail(error, "event %zu has no lanes, or lanes that are not in the block", i);
        if (event->site >= batch->sites.count || !event->repeat ||
            (event->list == WT_NONE && event->row_shift > WT_SINGLE_ROW))
            return wt_fail(error, "event %zu has a bad site, repeat or row", i);
        if ((event->list & event->values) != WT_NONE &&
            !has_room_for_lanes(batch, event, &addresses, &value_bytes))
            return wt_fail(error, "event %zu has bad addresses or values", i);
    }
    return (addresses <= WT_BATCH_MAX_ADDRESSES && value_bytes <= WT_BATCH_MAX_VALUE_BYTES) ||
           wt_fail(error, "too many addresses or values for one chunk");
}

bool wt_check_batch(const wt_batch *batch, const wt_batch_bounds *bounds, wt_error *error)
{
    if (WT_MAX(batch->events.count, WT_MAX(batch->sites.count, batch->runs.count)) > WT_BATCH_MAX_EVENTS)
        return wt_fail(error, "too many events, sites or runs for one chunk");
    for (size_t i = 0; i < batch->sites.count; i++) {
        uint32_t function = batch->sites.items[i].function;
        if (function != WT_NONE && !is_known("function", function, bounds->function_count, error))
            return false;
    }
    return check_runs(batch, bounds->size.blocks, error) &&
           check_events(batch, bounds->size.block_threads, error);
}

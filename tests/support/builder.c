/* The trace builder's symbols and host events. */
#include <fcntl.h>
#include <stdlib.h>

#include "tests/support/builder_state.h"
#include "tests/support/run.h"

enum {
    INSTRUCTION_BYTES = 16,
    CODE_BYTES = 1 << 16,
    HOST_THREAD = 4242,
    CALL_NS = 1000,
    BUFFER_GAP_BYTES = 1 << 20,
    DEFAULT_REGISTERS = 16,
};
#define FIRST_DEVICE_ADDRESS UINT64_C(0x7f0000000000)
#define HOST_ADDRESS UINT64_C(0x550000000000)

trace_builder *trace_begin_spec(trace_spec spec)
{
    static unsigned trace_count;
    trace_builder *t = calloc(1, sizeof *t);
    assert_non_null(t);
    if (!spec.program) spec.program = "./program";
    if (!spec.ending.how) spec.ending.how = WT_ENDED_EXIT;
    if (!spec.chunk_events) spec.chunk_events = WT_BATCH_MAX_EVENTS;
    if (!spec.strands) spec.strands = 1;
    t->spec = spec;
    t->next_address = FIRST_DEVICE_ADDRESS;
    t->path = scratch_path(format_text("made-%u.wtrace", ++trace_count));
    wt_process process = {
        .run_id = trace_count,
        .pid = HOST_THREAD,
        .start_unix_ns = UINT64_C(1700000000000000000),
        .engine = spec.engine,
        .values = spec.values,
        .version = WT_VERSION,
        .host_name = "testhost",
        .arguments = &spec.program,
        .argument_count = 1,
        .has_rank = spec.has_rank,
        .rank = spec.rank,
    };
    int fd = open(t->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    t->writer = wt_writer_open(fd, t->path, &process, &t->error);
    check_written(t, t->writer);
    trace_host(t, WT_HOST_CONTEXT_CREATE, .data = "NVIDIA H100 80GB HBM3",
               .gpu = {.major = 9,
                       .sm_count = TRACE_SM_COUNT,
                       .max_threads_per_sm = 2048,
                       .max_blocks_per_sm = 32,
                       .registers_per_sm = 65536,
                       .shared_bytes_per_sm = 233472,
                       .memory_bytes = UINT64_C(80) << 30,
                       .driver_version = 13000});
    trace_stream(t, WT_STREAM_LEGACY);
    return t;
}

const char *trace_end(trace_builder *t)
{
    trace_finish_launch(t);
    for (size_t i = 0; i < t->sources.count; i++)
        check_written(t, wt_writer_add_source(t->writer, &t->sources.items[i], &t->error));
    for (uint32_t i = 0; i < t->functions.count; i++) {
        built_function *function = &t->functions.items[i];
        wt_code code = {i, function->instructions.items, function->instructions.count,
                        function->locations.items, function->locations.count};
        if (!function->spec.no_code) check_written(t, wt_writer_add_code(t->writer, &code, &t->error));
        free(function->instructions.items);
        free(function->locations.items);
    }
    check_written(t, wt_writer_close(t->writer, t->spec.cut_off ? NULL : &t->spec.ending, &t->error));
    const char *path = t->path;
    free(t->functions.items);
    free(t->sources.items);
    free(t->events.items);
    free(t->addresses.items);
    free(t->values.items);
    free(t);
    return path;
}

static wt_source *find_source(trace_builder *t, const char *path)
{
    if (!path) path = TRACE_SOURCE;
    for (size_t i = 0; i < t->sources.count; i++)
        if (strcmp(t->sources.items[i].path, path) == 0) return &t->sources.items[i];
    wt_source source = {.id = (uint32_t)t->sources.count, .path = format_text("%s", path)};
    assert_true(wt_array_push(&t->sources, source));
    return &t->sources.items[source.id];
}

void trace_source(trace_builder *t, const char *path, const char *text, bool is_library)
{
    wt_source *source = find_source(t, path);
    source->text = format_text("%s", text ? text : "");
    source->text_bytes = strlen(source->text);
    source->is_library = is_library;
}

uint32_t trace_function_spec(trace_builder *t, function_spec spec)
{
    built_function built = {.spec = spec};
    uint32_t offset = 0;
    for (size_t i = 0; i < TRACE_MAX_PARAMETERS && spec.parameter_bytes[i]; i++) {
        uint32_t size = spec.parameter_bytes[i], alignment = WT_MIN(size & -size, 8);
        offset = (offset + alignment - 1) & -alignment;
        built.parameters[built.parameter_count++] = (wt_parameter){offset, size};
        offset += size;
    }
    wt_function function = {
        .id = (uint32_t)t->functions.count,
        .symbol = spec.symbol ? spec.symbol : spec.name,
        .name = spec.name,
        .code_bytes = CODE_BYTES,
        .registers = spec.registers ? spec.registers : DEFAULT_REGISTERS,
        .stack_bytes = spec.stack_bytes,
        .shared_start = TRACE_SHARED_START,
        .static_shared_bytes = spec.static_shared_bytes,
        .parameters = built.parameters,
        .parameter_count = built.parameter_count,
        .shared_variables = spec.shared_variables,
        .shared_variable_count = spec.shared_variable_count,
    };
    check_written(t, wt_writer_add_function(t->writer, &function, &t->error));
    assert_true(wt_array_push(&t->functions, built));
    return function.id;
}

static const char *default_sass(wt_kind kind, wt_space space)
{
    static const char *const accesses[][WT_LOCAL + 1] = {
        [WT_LOAD] = {"LD.E R7, [R4.64]", "LDG.E R7, [R4.64]", "LDS R7, [R4]", "LDL R7, [R1]"},
        [WT_STORE] = {"ST.E [R4.64], R7", "STG.E [R4.64], R7", "STS [R4], R7", "STL [R1], R7"},
        [WT_ATOMIC] = {"ATOM.E.ADD PT, R7, [R4.64], R7", "ATOMG.E.ADD.STRONG.GPU PT, R7, [R4.64], R7",
                       "ATOMS.ADD R7, [R4], R7", "ATOM.E.ADD PT, R7, [R4.64], R7"},
    };
    if (kind >= WT_LOAD && kind <= WT_ATOMIC) return accesses[kind][space <= WT_LOCAL ? space : WT_NO_SPACE];
    return kind == WT_BARRIER ? "BAR.SYNC.DEFER_BLOCKING 0x0" : kind == WT_EXIT ? "EXIT" : "NOP";
}

/* Returns the new location; or `inlined_at` if there is no line. */
static uint32_t add_location(trace_builder *t, built_function *function, const char *file, uint32_t line,
                             uint32_t inlined_at)
{
    if (!line) return inlined_at;
    wt_location location = {find_source(t, file)->id, line, inlined_at};
    assert_true(wt_array_push(&function->locations, location));
    return (uint32_t)function->locations.count - 1;
}

wt_site trace_site_spec(trace_builder *t, site_spec spec)
{
    assert_true(spec.function < t->functions.count);
    built_function *function = &t->functions.items[spec.function];
    uint32_t caller = add_location(t, function, spec.caller_file, spec.caller_line, WT_NONE);
    wt_instruction instruction = {
        .offset = (uint32_t)(function->instructions.count + 1) * INSTRUCTION_BYTES,
        .location = add_location(t, function, spec.file, spec.line, caller),
        .text = spec.sass ? format_text("%s", spec.sass) : default_sass(spec.kind, spec.space),
        .flags = spec.instruction_flags,
        .scope = spec.scope,
        .fence_before = spec.fence_before,
        .fence_after = spec.fence_after,
        .type = spec.type,
        .address_arguments = spec.address_arguments,
    };
    assert_true(wt_array_push(&function->instructions, instruction));
    if (!spec.size_bytes && spec.kind >= WT_LOAD && spec.kind <= WT_ATOMIC) spec.size_bytes = sizeof(float);
    return (wt_site){spec.function, instruction.offset, spec.size_bytes, spec.unused_bytes,
                     spec.flags,    spec.kind,          spec.space};
}

uint64_t trace_stack(trace_builder *t, const wt_frame *frames, size_t count)
{
    wt_stack stack = {++t->stack_count, frames, count};
    check_written(t, wt_writer_add_stack(t->writer, &stack, &t->error));
    return stack.id;
}

uint64_t trace_stack_at(trace_builder *t, const char *file, uint32_t line)
{
    wt_frame frame = {
        .object = t->spec.program, .offset = line, .function = "main", .file = file, .line = line};
    return trace_stack(t, &frame, 1);
}

void trace_host_event(trace_builder *t, wt_host_event event)
{
    t->time_ns = event.time_ns = event.time_ns ? event.time_ns : t->time_ns + CALL_NS;
    if (!event.thread) event.thread = HOST_THREAD;
    if (!event.context) event.context = TRACE_CONTEXT;
    if (event.data && !event.data_bytes) event.data_bytes = strlen(event.data);
    check_written(t, wt_writer_add_host_event(t->writer, &event, &t->error));
}

uint64_t trace_stream(trace_builder *t, uint64_t flags)
{
    trace_host(t, WT_HOST_STREAM_CREATE, .flags = flags, .stream = ++t->stream_count);
    return t->stream_count;
}

uint64_t trace_allocate_spec(trace_builder *t, allocation_spec spec)
{
    if (!spec.address) {
        spec.address = t->next_address;
        t->next_address += (spec.size_bytes / BUFFER_GAP_BYTES + 2) * BUFFER_GAP_BYTES;
    }
    trace_host(t, WT_HOST_ALLOCATE, .stream = spec.stream, .stack = spec.stack, .data = spec.name,
               .memory = {.address = spec.address, .size_bytes = spec.size_bytes, .kind = spec.kind});
    return spec.address;
}

void trace_free(trace_builder *t, uint64_t address)
{
    trace_host(t, WT_HOST_FREE, .memory = {.address = address});
}

static void add_copy(trace_builder *t, uint64_t to, uint64_t from, uint64_t size_bytes,
                     wt_copy_direction direction)
{
    trace_host(
        t, WT_HOST_COPY, .stream = TRACE_STREAM,
        .copy = {
            .to = to, .from = from, .row_bytes = size_bytes, .rows = 1, .slices = 1, .direction = direction});
}

void trace_upload(trace_builder *t, uint64_t to, uint64_t size_bytes)
{
    add_copy(t, to, HOST_ADDRESS, size_bytes, WT_COPY_HOST_TO_DEVICE);
}

void trace_download(trace_builder *t, uint64_t from, uint64_t size_bytes)
{
    add_copy(t, HOST_ADDRESS, from, size_bytes, WT_COPY_DEVICE_TO_HOST);
}

void trace_memset(trace_builder *t, uint64_t address, uint8_t value, uint64_t size_bytes)
{
    trace_host(
        t, WT_HOST_MEMSET, .stream = TRACE_STREAM,
        .memset = {
            .address = address, .row_bytes = size_bytes, .rows = 1, .element_bytes = 1, .value = value});
}

void trace_synchronize(trace_builder *t)
{
    trace_host(t, WT_HOST_CONTEXT_SYNCED);
}

static void lay_out_arguments(const built_function *function, const launch_spec *spec, wt_host_event *event,
                              uint8_t **owned)
{
    if (!function->parameter_count || spec->flags & WT_LAUNCH_NO_ARGUMENTS) return;
    const wt_parameter *last = &function->parameters[function->parameter_count - 1];
    event->data_bytes = last->offset + last->size_bytes;
    event->data = spec->argument_bytes;
    if (event->data) return;
    event->data = *owned = calloc(1, event->data_bytes);
    assert_non_null(*owned);
    for (size_t i = 0; i < function->parameter_count; i++)
        memcpy(*owned + function->parameters[i].offset, &spec->arguments[i],
               WT_MIN(function->parameters[i].size_bytes, sizeof(uint64_t)));
}

uint64_t trace_launch_spec(trace_builder *t, launch_spec spec)
{
    trace_finish_launch(t);
    assert_true(spec.function < t->functions.count);
    wt_host_event event = {
        .kind = WT_HOST_LAUNCH,
        .flags = spec.flags,
        .stream = spec.stream ? spec.stream : TRACE_STREAM,
        .stack = spec.stack,
        .replay = spec.replay,
        .node = spec.node,
        .range = spec.range,
        .start_ns = spec.start_ns,
        .end_ns = spec.end_ns,
        .launch = {.number = t->launch_count,
                   .function = spec.function,
                   .dynamic_shared_bytes = spec.dynamic_shared_bytes,
                   .first_block = spec.first_block,
                   .end_block = spec.end_block},
    };
    if (!spec.block[0]) spec.block[0] = WT_WARP_LANES;
    t->blocks = t->block_threads = 1;
    for (size_t i = 0; i < 3; i++) {
        t->blocks *= event.launch.grid[i] = WT_MAX(spec.grid[i], 1);
        t->block_threads *= event.launch.block[i] = WT_MAX(spec.block[i], 1);
        event.launch.cluster[i] = spec.cluster[0] ? WT_MAX(spec.cluster[i], 1) : 0;
    }
    uint8_t *arguments = NULL;
    lay_out_arguments(&t->functions.items[spec.function], &spec, &event, &arguments);
    trace_host_event(t, event);
    free(arguments);
    t->launch = spec;
    t->launching = true;
    return t->launch_count++;
}

#include "tests/format/sample.h"

#include <fcntl.h>

#include "tests/support/run.h"
#include "tests/support/test.h"

static const char *const arguments[] = {"./scale", "", "größe 2"};
static const wt_process process = {
    .run_id = SAMPLE_RUN_ID,
    .pid = 31337,
    .start_unix_ns = UINT64_C(1700000000123456789),
    .engine = WT_ENGINE_WARP,
    .values = WT_VALUES_ALL,
    .version = "0.1.0",
    .host_name = "gpu-host",
    .arguments = arguments,
    .argument_count = WT_COUNT(arguments),
};
static const wt_ending ending = {WT_ENDED_SIGNAL, 9};

static const wt_parameter parameters[] = {{0, 8}, {8, 4}};
static const wt_shared_variable variables[] = {{"tile", 0x400, 1024}};
static const wt_function function = {0,     "_Z5scalePfi", "scale(float*, int)", 384, 18,        UINT32_MAX,
                                     0x400, 1024,          parameters,           2,   variables, 1};

static const wt_source sources[] = {{0, "/src/scale.cu", false, "a\0b\r\n", 5},
                                    {1, "/usr/include/x.h", true, "", 0}};
static const wt_location locations[] = {{0, 31, WT_NONE}, {1, 1200, 0}};
static const wt_instruction instructions[] = {
    {0, WT_NONE, "LDC R1, c[0x0][0x28]", 0, 0, 0, 0, 0, 0},
    {0x170, 1, "@P0 STG.E [R4.64], R7", WT_STORES_CONSTANT, WT_SCOPE_SYSTEM, WT_SCOPE_GPU, WT_SCOPE_BLOCK,
     WT_TYPE_F64, UINT64_MAX},
};
static const wt_code code = {0, instructions, 2, locations, 2};

static const wt_frame bare_frame = {.object = "/bin/scale", .offset = 0x1234};
static const wt_frame frames[] = {{"/bin/scale", 0x1234, "launch", "/src/stub.c", 7, true},
                                  {"/bin/scale", 0x1234, "main", "/src/scale.cu", 52, false}};

#define LARGEST_SHAPE .grid = {INT32_MAX, UINT16_MAX, UINT16_MAX}, .block = {32, 16, 2}
static const wt_host_event host_events[] = {
    {WT_HOST_CONTEXT_CREATE, 0, 5, 99, 1, .gpu = {.major = 9, .sm_count = 132}, .data = "H100",
     .data_bytes = 4},
    {WT_HOST_COPY, WT_HOST_ASYNC, UINT64_MAX, 99, 1, 2, 2, 3, 4,
     .fields = {1, 2, 3, 4, 5, 6, 7, 8, 9, 2, 0, 0, 0, 0, 0, UINT64_MAX}},
    {WT_HOST_LAUNCH, .launch = {0, 0, LARGEST_SHAPE}, .data = "12345678\0\0\0\1", .data_bytes = 12},
    {WT_HOST_LAUNCH, WT_LAUNCH_NO_ARGUMENTS, .launch = {1, 0, LARGEST_SHAPE, .cluster = {1, 3, 5}}},
    {WT_HOST_LAUNCH_END, WT_LAUNCH_FINISHED, .launch_end = {0, 1000, 2000}},
    {WT_HOST_LAUNCH_END, WT_LAUNCH_FINISHED, .launch_end = {1, 3000, 4000}},
};
enum { EVENTS_BEFORE_CHUNKS = 4 };

void make_sample_batch(wt_batch *batch, size_t chunk)
{
    make_random_batch(batch, chunk, chunk ? 48 : 0);
    batch->launch = chunk % SAMPLE_LAUNCHES;
}

const char *write_sample(void)
{
    const char *path = scratch_file("sample.wtrace", "", 0);
    wt_writer *writer = wt_writer_open(open(path, O_WRONLY), path, &process, NULL);
    assert_non_null(writer);
    assert_true(wt_writer_add_function(writer, &function, NULL));
    assert_true(wt_writer_add_stack(writer, &(wt_stack){2, &bare_frame, 1}, NULL));
    for (size_t i = 0; i < EVENTS_BEFORE_CHUNKS; i++)
        assert_true(wt_writer_add_host_event(writer, &host_events[i], NULL));
    wt_batch batch = {0};
    for (size_t chunk = 0; chunk < SAMPLE_CHUNKS; chunk++) {
        make_sample_batch(&batch, chunk);
        write_batch(writer, &batch);
        if (chunk < WT_COUNT(sources)) assert_true(wt_writer_add_source(writer, &sources[chunk], NULL));
    }
    wt_batch_free(&batch);
    for (size_t i = EVENTS_BEFORE_CHUNKS; i < WT_COUNT(host_events); i++)
        assert_true(wt_writer_add_host_event(writer, &host_events[i], NULL));
    assert_true(wt_writer_add_code(writer, &code, NULL));
    assert_true(wt_writer_add_stack(writer, &(wt_stack){2, frames, WT_COUNT(frames)}, NULL));
    assert_true(wt_writer_close(writer, &ending, NULL));
    return path;
}

#define assert_same_number(a, b, name) assert_int_equal((a)->name, (b)->name)
#define assert_same_string(a, b, name) assert_string_equal((a)->name, (b)->name)
/* The members from `first` to `last`, which have no padding between them. */
#define assert_same_span(a, b, first, last)                                                                  \
    assert_memory_equal(&(a)->first, &(b)->first,                                                            \
                        (size_t)((const char *)(&(b)->last + 1) - (const char *)&(b)->first))

static void assert_same_process(const wt_process *read)
{
    assert_same_span(read, &process, run_id, values);
    assert_same_string(read, &process, version);
    assert_same_string(read, &process, host_name);
    assert_same_number(read, &process, argument_count);
    for (size_t i = 0; i < process.argument_count; i++)
        assert_same_string(read, &process, arguments[i]);
}

static void assert_same_function(const wt_function *read, const wt_code *read_code)
{
    assert_same_string(read, &function, symbol);
    assert_same_string(read, &function, name);
    assert_same_span(read, &function, code_bytes, static_shared_bytes);
    assert_true(read->parameter_count == 2 && read->shared_variable_count == 1);
    assert_memory_equal(read->parameters, parameters, sizeof parameters);
    assert_same_string(read->shared_variables, variables, name);
    assert_same_span(read->shared_variables, variables, offset, size_bytes);
    assert_true(read_code->instruction_count == 2 && read_code->location_count == 2);
    assert_memory_equal(read_code->locations, locations, sizeof locations);
    for (size_t i = 0; i < WT_COUNT(instructions); i++) {
        assert_same_span(&read_code->instructions[i], &instructions[i], offset, location);
        assert_same_string(&read_code->instructions[i], &instructions[i], text);
        assert_same_span(&read_code->instructions[i], &instructions[i], flags, address_arguments);
    }
}

static void assert_same_host_side(const wt_contents *contents)
{
    assert_int_equal(contents->host_event_count, WT_COUNT(host_events));
    for (size_t i = 0; i < WT_COUNT(host_events); i++) {
        const wt_host_event *read = &contents->host_events[i], *written = &host_events[i];
        assert_same_span(read, written, kind, fields);
        assert_same_number(read, written, data_bytes);
        assert_memory_equal(read->data, written->data ? written->data : "", written->data_bytes + 1);
    }
    assert_true(contents->stack_count == 3 && !contents->stacks[0].frame_count &&
                !contents->stacks[1].frame_count);
    assert_int_equal(contents->stacks[2].frame_count, WT_COUNT(frames));
    for (size_t i = 0; i < WT_COUNT(frames); i++) {
        const wt_frame *read = &contents->stacks[2].frames[i];
        assert_same_string(read, &frames[i], object);
        assert_same_number(read, &frames[i], offset);
        assert_same_string(read, &frames[i], function);
        assert_same_string(read, &frames[i], file);
        assert_same_span(read, &frames[i], line, is_library);
    }
}

void assert_is_sample(const wt_reader *reader)
{
    const wt_contents *contents = wt_reader_contents(reader);
    assert_same_process(&contents->process);
    assert_same_span(&contents->ending, &ending, how, status);
    assert_true(contents->function_count == 1 && contents->source_count == 2 &&
                contents->chunk_count == SAMPLE_CHUNKS);
    assert_same_function(contents->functions, contents->code);
    for (size_t i = 0; i < WT_COUNT(sources); i++) {
        assert_same_string(&contents->sources[i], &sources[i], path);
        assert_same_number(&contents->sources[i], &sources[i], is_library);
        assert_same_number(&contents->sources[i], &sources[i], text_bytes);
        assert_memory_equal(contents->sources[i].text, sources[i].text, sources[i].text_bytes + 1);
    }
    assert_same_host_side(contents);
    wt_batch batch = {0};
    for (size_t chunk = 0; chunk < SAMPLE_CHUNKS; chunk++) {
        make_sample_batch(&batch, chunk);
        assert_chunk_holds(reader, chunk, &batch);
    }
    wt_batch_free(&batch);
}

/* What the parts of the trace builder share. */
#ifndef WT_TESTS_SUPPORT_BUILDER_STATE_H
#define WT_TESTS_SUPPORT_BUILDER_STATE_H

#include "format/writer.h"
#include "tests/support/builder.h"
#include "tests/support/test.h"

typedef struct {
    wt_parameter parameters[TRACE_MAX_PARAMETERS];
    size_t parameter_count;
    function_spec spec;
    WT_ARRAY(wt_instruction) instructions;
    WT_ARRAY(wt_location) locations;
} built_function;

typedef struct {
    uint64_t block;
    size_t order;
    wt_site site;
    wt_event event; /* its list and values index the builder's */
} built_event;

struct trace_builder {
    trace_spec spec;
    const char *path;
    wt_writer *writer;
    wt_error error;
    WT_ARRAY(built_function) functions;
    WT_ARRAY(wt_source) sources;
    uint32_t stack_count;
    uint64_t stream_count, launch_count, next_address, time_ns;

    bool launching;
    launch_spec launch;
    uint64_t blocks, block_threads;
    WT_ARRAY(built_event) events;
    WT_ARRAY(uint64_t) addresses;
    WT_ARRAY(uint8_t) values;
};

#define check_written(t, written)                                                                            \
    do {                                                                                                     \
        if (!(written)) fail_msg("%s", (t)->error.message);                                                  \
    } while (0)

/* Writes the open launch's chunks and its end, if there is one. */
void trace_finish_launch(trace_builder *t);

#endif

/* Makes up what the timeline engine records. Times are in microseconds. */
#ifndef WT_TESTS_SUPPORT_TIMELINE_H
#define WT_TESTS_SUPPORT_TIMELINE_H

#include "tests/support/builder.h"

#define MICROSECONDS(count) ((uint64_t)(count)*1000)
#define DURING(start, end) .start_ns = MICROSECONDS(start), .end_ns = MICROSECONDS(end)

/* timed_launch(t, FUNCTION, ...) */
#define timed_launch(t, ...) timed_launch_spec(t, (launch_spec){.function = __VA_ARGS__})
static inline uint64_t timed_launch_spec(trace_builder *t, launch_spec spec)
{
    spec.flags |= WT_LAUNCH_UNRECORDED | WT_LAUNCH_NO_ARGUMENTS;
    uint64_t number = trace_launch_spec(t, spec);
    if (spec.end_ns)
        trace_host(t, WT_HOST_LAUNCH_END, .flags = WT_LAUNCH_FINISHED, .launch_end.number = number);
    return number;
}

static inline void begin_range(trace_builder *t, uint64_t id, uint64_t parent, const char *name,
                               uint64_t time)
{
    trace_host(t, WT_HOST_RANGE_BEGIN, .named_range = {id}, .range = parent, .data = name,
               .time_ns = MICROSECONDS(time));
}

static inline void end_range(trace_builder *t, uint64_t id, uint64_t time)
{
    trace_host(t, WT_HOST_RANGE_END, .named_range = {id}, .time_ns = MICROSECONDS(time));
}

#endif

/* Phrases that messages share. Each is returned by value, so `wt_counted(n, "byte").text` can be a printf
 * argument. */
#ifndef WT_ANALYZER_MODEL_WORDS_H
#define WT_ANALYZER_MODEL_WORDS_H

#include "analyzer/model/access.h"
#include "analyzer/model/threads.h"
#include "base/text.h"

/* printf; what doesn't fit is cut. */
wt_label wt_phrase(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* "1 byte", "160,000 bytes", "2 launches" */
wt_label wt_counted(uint64_t number, const char *noun);
/* "192 of 40,192 threads write", "1 of 64 threads writes", "all 64 threads write" */
wt_label wt_threads_do(const wt_launch *launch, uint64_t count, const char *verb);
/* "156" or "(0,24)": a linear index, by a launch's `grid` or `block` */
wt_label wt_index_label(const uint32_t shape[3], uint64_t linear);
/* "block 156, thread 64", or "block (0,24), thread (0,7)" where the launch has more dimensions */
wt_label wt_thread_label(const wt_launch *launch, wt_thread thread);
/* "arg0", or "arg1.u64[2]" inside a struct, for the pointer at that offset among the argument bytes */
wt_label wt_pointer_label(const wt_launch *launch, uint32_t pointer_offset);
/* "`g_table`", "`arg0`" or "the buffer at 0x7f2a00000000". `launch` may be NULL. */
wt_label wt_buffer_label(const wt_launch *launch, const wt_buffer *buffer);
/* The same, by the pointer that the access used. */
wt_label wt_target_label(const wt_launch *launch, const wt_target *target);
/* "array.h:70, from scale.cu:52": a wrapper's line says little without its caller's. */
wt_label wt_stack_label(const wt_trace *trace, uint64_t stack);
/* "160,000 bytes, allocated at scale.cu:52" */
wt_label wt_buffer_summary(const wt_trace *trace, const wt_buffer *buffer);

/* "12.5 us" */
wt_label wt_duration(uint64_t time_ns);
/* Where a call's work goes: "on the default stream", "on stream 2", "as node 3 of a graph" */
wt_label wt_stream_label(const wt_trace *trace, const wt_host_event *event);

/* Some launches, for a sentence about them. Starts zeroed. */
typedef struct {
    const wt_launch *first;
    uint64_t count;
} wt_launch_count;

static inline void wt_count_launch(wt_launch_count *launches, const wt_launch *launch)
{
    if (launches->count++ == 0) launches->first = launch;
}

/* "launch 3 (scale_rows)", or "launch 3 (scale_rows) and 2 more". There must be one. */
wt_label wt_launches_label(const wt_launch_count *launches);

#endif

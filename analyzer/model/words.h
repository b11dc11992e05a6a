/* Phrases that messages share. Each is returned by value, so `wt_number(n).text` can be a printf argument. */
#ifndef WT_ANALYZER_MODEL_WORDS_H
#define WT_ANALYZER_MODEL_WORDS_H

#include "analyzer/model/access.h"
#include "analyzer/model/threads.h"

/* "40,192" */
wt_label wt_number(uint64_t number);
/* "1 byte", "160,000 bytes", "2 launches" */
wt_label wt_counted(uint64_t number, const char *noun);
/* "192 of 40,192 threads write", "1 of 64 threads writes", "all 64 threads write" */
wt_label wt_threads_do(const wt_launch *launch, uint64_t count, const char *verb);
/* "block 156, thread 64", or "block (0,24), thread (0,7)" where the launch has more dimensions */
wt_label wt_thread_label(const wt_launch *launch, wt_thread thread);
/* "arg0", or "arg1.u64[2]" inside a struct, for the pointer at that offset among the argument bytes */
wt_label wt_pointer_label(const wt_launch *launch, uint32_t pointer_offset);
/* "`g_table`", "`arg0`" or "the buffer at 0x7f2a00000000". `launch` may be NULL. */
wt_label wt_buffer_label(const wt_launch *launch, const wt_buffer *buffer);
/* "160,000 bytes, allocated at scale.cu:52" */
wt_label wt_buffer_summary(const wt_trace *trace, const wt_buffer *buffer);

#endif

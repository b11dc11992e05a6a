/* Works out when each buffer lived. For the model's own files; others use buffers.h. */
#ifndef WT_ANALYZER_MODEL_LIFETIMES_H
#define WT_ANALYZER_MODEL_LIFETIMES_H

#include "analyzer/model/buffers.h"

typedef WT_ARRAY(wt_buffer) wt_buffer_list;

/* Each appends to the list, in no particular order. The first fails only if memory ran out. */
bool wt_list_host_buffers(const wt_trace *trace, wt_buffer_list *list);
bool wt_list_heap_blocks(const wt_trace *trace, wt_buffer_list *list, wt_error *error);

/* Lists and indexes them all. Needs the trace's launches, but not its `buffers`. */
wt_buffers *wt_buffers_read(const wt_trace *trace, wt_error *error);
void wt_buffers_free(wt_buffers *buffers);

#endif

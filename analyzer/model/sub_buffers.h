/* Works out the buffers that lie inside others. For the model's own files; others use buffers.h. */
#ifndef WT_ANALYZER_MODEL_SUB_BUFFERS_H
#define WT_ANALYZER_MODEL_SUB_BUFFERS_H

#include "analyzer/model/buffer_index.h"

/* Lists the trace's sub-buffers in `found`, and sets the `division` of the allocations that hold them. False
 * if memory ran out. */
bool wt_list_sub_buffers(const wt_trace *trace, wt_buffer_list *allocations, const wt_buffer_index *index,
                         wt_buffer_list *found);

/* Makes each sub-buffer that lies in another end with it. `index` is that of the list's sub-buffers. */
void wt_nest_sub_buffers(wt_buffer_list *list, const wt_buffer_index *index);

#endif

/* The program's buffers, and with them the pages that a kernel may touch. */
#ifndef WT_INJECT_WARP_MEMORY_H
#define WT_INJECT_WARP_MEMORY_H

#include "inject/warp/engine.h"

/* Passes over resources that are no memory. */
void wt_on_memory(Sanitizer_CallbackId id, const Sanitizer_ResourceMemoryData *memory);
void wt_on_external_memory(Sanitizer_CallbackId id, const Sanitizer_ExternalMemoryData *memory);
/* After a driver call that succeeded, which may have offered a buffer to other processes. */
void wt_on_sharing_call(CUcontext context);
void wt_on_graph_allocation(const Sanitizer_ResourceMemoryData *memory);
void wt_add_variable(CUcontext context, uint64_t address, uint64_t size_bytes, const char *name);
void wt_free_buffer(uint64_t address, Sanitizer_StreamHandle stream);
void wt_forget_memory_of(CUcontext context);

/* Kernels launched before a free may use the buffer until the driver has waited for them: by the end of the
 * call, or for a free on a stream by the end of a later wait. A stream of 0 is all of the context. */
void wt_begin_memory_call(void);
void wt_end_memory_call(void);
void wt_settle_frees(uint64_t context, uint64_t stream);

#endif

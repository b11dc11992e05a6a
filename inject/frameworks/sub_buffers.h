/* Buffers that the program carves out of its allocations: PyTorch's tensors, and those that it names itself.
 *
 * One enters the trace only when work that is recorded could touch it. Most tensors of a filtered run come
 * and go before that, and cost no message. Any thread may call. */
#ifndef WT_INJECT_FRAMEWORKS_SUB_BUFFERS_H
#define WT_INJECT_FRAMEWORKS_SUB_BUFFERS_H

#include "format/host.h"
#include <stdbool.h>

/* `name` may be NULL. `traits` are wt_sub_buffer_trait; a tensor and a named buffer may share an address. */
void wt_add_sub_buffer(uint64_t address, uint64_t size_bytes, uint64_t reserved_bytes, uint64_t traits,
                       const char *name);
void wt_remove_sub_buffer(uint64_t address, uint64_t traits);

/* An engine that wants sub-buffers calls this when it starts; until then the two above do nothing. */
void wt_follow_sub_buffers(void);
/* It calls these before it sends a write to memory or a free, and before every launch. */
void wt_announce_sub_buffers(void);
void wt_sub_buffers_before_launch(bool is_recorded);
/* +1 when a stream capture has begun, -1 when one has ended. */
void wt_count_captures(int change);

#endif

/* Plays a GPU and the injector's CUDA half, over the real link and channel. Trouble ends the process with
 * status 99. One thread launches; any may write records. */
#ifndef WT_TESTS_COLLECTOR_PRODUCER_GPU_H
#define WT_TESTS_COLLECTOR_PRODUCER_GPU_H

#include "inject/channel.h"
#include "tests/collector/producer/script.h"

/* Connects, makes a context and loads kernel.cubin. */
void gpu_open(void);
/* All other calls go to this context, 0 or 1, which is made if it is new. */
void gpu_use_context(unsigned index);
wt_channel *gpu_channel(void);

void gpu_allocate(uint64_t address, uint64_t size_bytes);

/* Announces a launch of `relay`, and returns its key. A tag of 0 takes a new one. The key is 0 if a
 * filter leaves it out; --kernel takes it for steps::relay<2>(int*). */
uint32_t gpu_launch(uint64_t blocks, uint32_t block_threads, uint32_t tag, uint64_t grid_id);

/* Returns how many words the record has, at most WT_MIN_RING_WORDS. */
unsigned gpu_encode(uint32_t key, uint64_t block, const step *what, uint64_t *words);
/* Waits for room, as a warp does. Returns the place after the record, or 0 if the channel was abandoned or a
 * filter leaves it out. */
uint64_t gpu_write(uint32_t key, uint64_t block, const step *what);
/* Takes a record's place and never fills it, as a warp that is killed. */
void gpu_leave_hole(uint32_t key, uint64_t block);
/* Waits until the collector has read the block's ring up to a place. */
void gpu_await(uint32_t key, uint64_t block, uint64_t place);

#endif

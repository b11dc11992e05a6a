/* What a thread knows to have happened before: a vector clock over all lanes of many blocks.
 *
 * A clock never changes, and shares what it can with those that it was made from, so a lock or a grid barrier
 * that thousands of blocks pass costs a few nodes each time. NULL is the clock that knows nothing. */
#ifndef WT_ANALYZER_ORDER_CLOCK_H
#define WT_ANALYZER_ORDER_CLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct wt_clock wt_clock;
/* Owns clocks. It belongs to one thread. */
typedef struct wt_clocks wt_clocks;

/* All that these lanes of an agent did at ticks below `before` has happened. The agents below WT_BLOCK_WARPS
 * are a block's warps; the others are copies that run beside them, with ticks of their own. */
typedef struct {
    uint32_t agent, lanes, before;
} wt_fact;

wt_clocks *wt_clocks_new(void);
void wt_clocks_free(wt_clocks *clocks);
/* Frees every clock. The next ones are about blocks numbered below `block_count`. */
void wt_clocks_reset(wt_clocks *clocks, uint32_t block_count);
/* Whether memory, or the allowance of it, ran out since the reset: clocks made since then know too little. */
bool wt_clocks_exhausted(const wt_clocks *clocks);

const wt_clock *wt_clock_join(wt_clocks *clocks, const wt_clock *a, const wt_clock *b);
const wt_clock *wt_clock_with_fact(wt_clocks *clocks, const wt_clock *clock, uint32_t block, wt_fact fact);
/* Adds that fact for every lane of every warp of the block. */
const wt_clock *wt_clock_with_block(wt_clocks *clocks, const wt_clock *clock, uint32_t block,
                                    uint32_t before);

/* The lanes of the agent whose step at `tick` is known to have happened. */
uint32_t wt_clock_knows(const wt_clocks *clocks, const wt_clock *clock, uint32_t block, uint32_t agent,
                        uint32_t tick);

#endif

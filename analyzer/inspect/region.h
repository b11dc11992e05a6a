/* A piece of memory to look at: a buffer, a block's shared memory or a thread's stack, with a guess at its
 * shape. */
#ifndef WT_ANALYZER_INSPECT_REGION_H
#define WT_ANALYZER_INSPECT_REGION_H

#include "analyzer/history/action.h"
#include "analyzer/predicate/value.h"

/* Larger regions are cut, and addresses further from one have a region of their own. */
#define WT_REGION_REACH_BYTES (UINT64_C(1) << 48)

typedef struct {
    const wt_launch *launch; /* that it is named by */
    wt_space space;
    wt_span span; /* empty around an address in no buffer */
    wt_label name;
    uint64_t row_bytes; /* from its pitch, or the width of a grid that tiles it; else 0 */
    wt_bits type;
    bool is_freed, has_unseen_writers;
} wt_region;

/* What the action meant to touch. False if it is no access, or one of constant memory. */
bool wt_region_of_action(const wt_trace *trace, const wt_launch *launch, const wt_action *action,
                         wt_region *region);
/* `space` is WT_GLOBAL or WT_SHARED. */
wt_region wt_region_at(const wt_trace *trace, const wt_launch *launch, wt_space space, uint64_t address);
/* Goes round the buffers that the launch's arguments point into, and its shared memory. `previous` may be
 * NULL. False if there are none. */
bool wt_region_after(const wt_trace *trace, const wt_launch *launch, const wt_region *previous,
                     wt_region *region);

#endif

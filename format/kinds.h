/* What a warp can be recorded doing. The numbers are stored in traces: add to them, never change them.
 * Device code includes this file. */
#ifndef WT_FORMAT_KINDS_H
#define WT_FORMAT_KINDS_H

enum { WT_WARP_LANES = 32, WT_BLOCK_WARPS = 32, WT_MAX_VALUE_BYTES = 32 };
enum { WT_SINGLE_ROW = 5 }; /* the row_shift of an event whose lanes make one row */

/* An event is recorded before its instruction runs, unless said otherwise. An address or operand that is
 * not mentioned is 0. */
typedef enum {
    WT_ENTER = 0, /* operand: the SM; address: the top of the stack in local memory, or 0 if unknown */
    WT_EXIT = 1,
    WT_LOAD = 2,
    WT_STORE = 3,
    WT_ATOMIC = 4,   /* never has values */
    WT_PREFETCH = 5, /* touches nothing, and may point anywhere */
    WT_BARRIER = 6,  /* operand: the barrier's number | the threads expected << 32 (0: the whole block) */
    WT_SYNCWARP = 7, /* operand: the mask that the program passed */
    WT_CLUSTER_ARRIVE = 8,
    WT_CLUSTER_WAIT = 9,
    WT_CLUSTER_RELEASE = 10, /* after a cluster wait has ended */
    WT_MBARRIER = 11,        /* address: the mbarrier; operand: its data | wt_mbarrier_action << 32 */
    WT_ASYNC_COMMIT = 12,    /* closes a group of WT_ASYNC copies */
    WT_ASYNC_WAIT = 13,      /* operand: the groups that may stay pending */
    WT_WARPGROUP_FENCE = 14,
    WT_WARPGROUP_COMMIT = 15, /* closes a group of WT_WARPGROUP loads */
    WT_WARPGROUP_WAIT = 16,   /* operand: the groups that may stay pending */
    WT_MALLOC = 17,           /* after the call; address: the result, or 0; operand: the bytes asked for */
    WT_FREE = 18,             /* address: the pointer */
    WT_RESIZE_SHARED = 19,    /* operand: the block's new shared memory size */
    WT_KIND_COUNT
} wt_kind;

typedef enum {
    WT_NO_SPACE = 0,
    WT_GLOBAL = 1,
    WT_SHARED = 2,   /* an offset in the block's window; see wt_function.shared_start */
    WT_LOCAL = 3,    /* an offset in the thread's window */
    WT_CLUSTER = 4,  /* a block's rank in the cluster << WT_CLUSTER_RANK_SHIFT | an offset in its window */
    WT_CONSTANT = 5, /* a constant bank or a kernel argument, read through a generic pointer */
    WT_SPACE_COUNT
} wt_space;

enum { WT_CLUSTER_RANK_SHIFT = 24 };

/* A copy is two events of one instruction: the load, then the store. */
typedef enum {
    /* The access would have killed the launch. These lanes were ended instead: no event of theirs follows,
     * not even an exit. It has no values. */
    WT_WITHHELD = 1 << 0,
    /* Completes at a WT_ASYNC_WAIT or an mbarrier (cp.async). It has no values. */
    WT_ASYNC = 1 << 1,
    /* A copy, store or reduction of any size, made once for the event and credited to one lane, or once a
     * lane where the size is 16 or less. Operand: the WT_CLUSTER address of the mbarrier that it completes
     * on (0: none) | the multicast mask << 32. */
    WT_BULK = 1 << 2,
    WT_MATRIX = 1 << 3,    /* ldmatrix or stmatrix: the lanes that name a row, which the whole warp uses */
    WT_WARPGROUP = 1 << 4, /* a wgmma operand, credited to one lane; the size is its extent without gaps */
    WT_SYSTEM = 1 << 5,    /* an atomic of system scope */
    WT_UNALIGNED = 1 << 6, /* a barrier that the lanes of a warp may reach apart */
} wt_site_flag;

typedef enum {
    WT_MBARRIER_INIT = 1,
    WT_MBARRIER_ARRIVE = 2,
    WT_MBARRIER_ARRIVE_DROP = 3,
    WT_MBARRIER_ARRIVE_NO_COMPLETE = 4,
    WT_MBARRIER_ARRIVE_DROP_NO_COMPLETE = 5,
    WT_MBARRIER_WAITED = 6, /* after a wait that succeeded */
    WT_MBARRIER_INVALIDATE = 7,
    WT_MBARRIER_WAIT_FAILED = 8,   /* after a wait that did not */
    WT_MBARRIER_ASYNC_ARRIVE = 9,  /* arrives when the lane's WT_ASYNC copies are done */
    WT_MBARRIER_TENSOR_ARRIVE = 10 /* arrives when tensor core work is done; data: the multicast mask */
} wt_mbarrier_action;

/* Which values of loads and stores a recording keeps. */
typedef enum { WT_VALUES_SUSPECT = 0, WT_VALUES_ALL = 1, WT_VALUES_NONE = 2 } wt_values_mode;

#endif

/* Where the threads of an unfinished launch were when its events ended. */
#ifndef WT_ANALYZER_ORDER_STANDSTILL_H
#define WT_ANALYZER_ORDER_STANDSTILL_H

#include "analyzer/checks/check.h"

/* The threads at one line. */
typedef struct {
    wt_site site;        /* of the lowest of them */
    wt_threads threads;  /* sealed */
    uint64_t address;    /* that the lowest of them polls */
    uint64_t polls;      /* the most that any of them made in a row */
    uint64_t polling_ns; /* the longest time for which any did; 0 if unknown */
    uint64_t lap;        /* if not 0, they go round so many accesses, too many to call it polling */
    wt_thread first;
    bool reads_once; /* they went from this read into a jump to itself: the compiler hoisted it out of the
                        loop */
} wt_stop;

typedef WT_ARRAY(wt_stop) wt_stops;

/* Starts zeroed. */
typedef struct {
    wt_stops polling, waiting; /* the latter at barriers */
    /* Threads that do neither, in warps where none does: in the others they wait to reconverge. */
    uint64_t running_threads;
    uint64_t started_blocks;
} wt_standstill;

bool wt_standstill_read(wt_standstill *standstill, const wt_checking *checking, const wt_launch *launch,
                        wt_error *error);
void wt_standstill_free(wt_standstill *standstill);

/* Who in the launch wrote a polled address, or arrived at a polled mbarrier. */
typedef struct {
    uint64_t writes;
    wt_site last_site;
    wt_thread last_writer;
    uint64_t last_ns;
    /* Of a global address: the blocks that wrote anywhere in its buffer, and those that ended without. */
    uint64_t writing_blocks, silent_blocks;
    uint64_t nearest_silent_block; /* to the poller's, from below if there is one */
    uint64_t exited_threads;       /* in the poller's block */
} wt_writers;

bool wt_writers_read(wt_writers *writers, const wt_checking *checking, const wt_launch *launch,
                     const wt_stop *poll, wt_error *error);

#endif

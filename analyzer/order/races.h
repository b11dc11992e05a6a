/* The races of one launch, gathered by pair of instructions, and their findings. */
#ifndef WT_ANALYZER_ORDER_RACES_H
#define WT_ANALYZER_ORDER_RACES_H

#include "analyzer/checks/check.h"
#include "analyzer/order/origin.h"

/* Why two accesses are not in order; from the most telling to the least. */
typedef enum {
    WT_RACE_COPY,          /* one is an asynchronous copy */
    WT_RACE_NARROW_SCOPE,  /* both are strong, but of block scope in different blocks */
    WT_RACE_NO_RELEASE,    /* flags or atomics lead from one to the other, without a fence before them */
    WT_RACE_VOLATILE_DATA, /* the same, and both are volatile */
    WT_RACE_STALE_CACHE,   /* without a fence after them, and the word had been read before it was written */
    WT_RACE_UNORDERED,
    WT_RACE_IN_WARP,
    WT_RACE_IN_INSTRUCTION, /* lanes store different values to one address at once */
    WT_RACE_LOST_UPDATE,    /* lanes that a table of indices sends to one address read it, and store to it at
                               once */
    WT_RACE_NO_ACQUIRE,     /* without a fence after them */
    WT_RACE_CHORUS, /* warps of several blocks store to one address, and there is a sign that the value is the
                       same */
    WT_RACE_UNKNOWN_VALUES, /* the same within a block, or the lanes of one store */
    WT_RACE_IN_STEP, /* lanes of one warp in global memory, in a way that is harmless while it stays together
                      */
    WT_RACE_NONE,
} wt_race_reason;

typedef struct {
    const wt_origin *origin;
    uint64_t block;
    uint32_t warp, lanes;
} wt_racer;

typedef struct {
    wt_origin origin;
    wt_threads threads;
    wt_thread example;
} wt_race_side;

typedef struct {
    wt_race_side sides[2]; /* the one that came first, and the other */
    wt_race_reason reason;
    uint64_t address; /* of the example, which is the one with the lowest threads */
} wt_race;

/* What an instruction was seen to be, which excuses some of its races. */
typedef enum {
    WT_HABIT_PEEKS = 1 << 0,     /* a plain read that guesses what an atomic will find */
    WT_HABIT_SETS_FLAG = 1 << 1, /* many threads store its constant to one address */
    WT_HABIT_IS_POLLED = 1 << 2, /* a strong store that strong reads don't wait for */
} wt_habit;

/* Starts zeroed. */
typedef struct {
    WT_ARRAY(wt_race) list;
    wt_map index;
    wt_map habits; /* by wt_site_key */
} wt_races;

/* These return false if memory ran out. */
bool wt_races_add(wt_races *races, const wt_racer *first, const wt_racer *second, wt_race_reason reason,
                  uint64_t address);
bool wt_races_note_habit(wt_races *races, const wt_origin *origin, wt_habit habit);
bool wt_races_merge(wt_races *races, const wt_races *from);

/* Makes races that are all within one block those of another. */
void wt_races_move(wt_races *races, uint64_t block);

static inline bool wt_races_habit(const wt_races *races, const wt_origin *origin, wt_habit habit)
{
    return wt_map_get(&races->habits, wt_site_key(&origin->site)) & habit;
}

/* Leaves it empty, and usable. */
void wt_races_free(wt_races *races);

/* Adds them to the findings of that kind, and empties `races`. Launches must come in rising order. */
bool wt_races_report(wt_races *races, const wt_checking *checking, const wt_launch *launch,
                     wt_finding_kind kind, wt_error *error);

#endif

/* Remembers the accesses to each word that may still race, and judges each new one against them. */
#ifndef WT_ANALYZER_ORDER_SHADOW_H
#define WT_ANALYZER_ORDER_SHADOW_H

#include "analyzer/order/clock.h"
#include "analyzer/order/log.h"
#include "analyzer/order/races.h"

/* The clocks that a lane carries. Barriers pass on all of them. */
typedef enum {
    WT_KNOWN,       /* what happens before it */
    WT_SEEN,        /* what would, after a fence */
    WT_HEARD,       /* what would, if strong accesses needed no fences */
    WT_FENCED_NEAR, /* what its strong writes pass on to its own block */
    WT_FENCED_WIDE, /* and to other blocks */
    WT_CLOCK_COUNT
} wt_clock_role;

typedef struct {
    const wt_clock *clocks[WT_CLOCK_COUNT];
} wt_knowledge;

/* Some lanes of an access step. */
typedef struct {
    const wt_step *step;
    uint32_t block; /* the index of its log */
    uint32_t lanes;
    const wt_knowledge *knowledge;
    uint32_t met_at; /* the tick at which its whole block last met */
} wt_visit;

typedef struct wt_shadow wt_shadow;

/* What a replay is about. */
typedef struct {
    const wt_step_log *logs;
    uint32_t log_count;
    bool is_global;        /* then the lanes of one warp race only within one store */
    uint32_t shared_start; /* the system's part of each shared window is passed over */
    /* If set, only the words at which it says yes are checked. */
    bool (*is_checked)(const void *context, uint64_t address);
    const void *context;
    wt_races *races;
} wt_replaying;

wt_shadow *wt_shadow_new(void);
void wt_shadow_free(wt_shadow *shadow);
/* Forgets everything. The arguments must live until the next reset. */
void wt_shadow_reset(wt_shadow *shadow, const wt_replaying *replaying, const wt_clocks *clocks);

/* These return false if memory ran out. */

/* Announces a write, before any access is judged: words that nobody writes are passed over. */
bool wt_shadow_expect_write(wt_shadow *shadow, const wt_step_log *log, const wt_step *step);
bool wt_shadow_access(wt_shadow *shadow, const wt_visit *visit);
/* Whether a verdict since the reset rested on stored values. */
bool wt_shadow_used_values(const wt_shadow *shadow);

#endif

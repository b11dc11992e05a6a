/* One warp's events in order, with every lane's address and value, kept apart from their chunks. */
#ifndef WT_ANALYZER_INSPECT_WALK_H
#define WT_ANALYZER_INSPECT_WALK_H

#include "analyzer/history/action.h"
#include "analyzer/model/values.h"
#include "analyzer/predicate/search.h"

/* A longer walk is read a part at a time. */
enum { WT_WALK_MOST_STEPS = 1 << 14 };

/* A point in a block's course. */
typedef struct {
    uint64_t order;   /* see wt_event_order; 0 is before the first event */
    uint64_t time_ns; /* the latest GPU time seen in the block */
    uint32_t epoch;   /* barriers of the whole block that the thread had passed */
} wt_moment;

/* Names an event in its trace, and rises with the events of a block. Never 0. */
static inline uint64_t wt_event_order(const wt_view *view, const wt_event *event)
{
    uint64_t chunk = (uint64_t)(view->chunk - view->trace->contents->chunks);
    return (chunk << 32) + (uint64_t)(event - view->batch->events.items) + 1;
}

typedef struct {
    wt_moment moment;
    wt_site site;
    uint64_t operand;
    uint32_t mask, repeat;
    wt_access access;
    wt_specials specials;
    uint32_t with_values; /* the lanes whose values were kept */
    uint32_t matched;     /* see wt_walk_mark */
    uint8_t type;         /* wt_value_type */
    uint64_t addresses[WT_WARP_LANES];
    const wt_buffer *buffers[WT_WARP_LANES]; /* that global accesses meant */
    uint8_t values[];                        /* the site's size for each active lane */
} wt_walk_step;

typedef struct {
    const wt_trace *trace;
    const wt_launch *launch;
    uint64_t block;
    unsigned warp;
    uint32_t lanes; /* only events with one of these */
    /* The part that is kept has the first step that this accepts, with steps on either side; if it accepts
     * none, the last steps. NULL keeps the first steps. */
    bool (*is_goal)(const void *context, const wt_walk_step *step);
    const void *context;
} wt_walk_request;

typedef struct {
    wt_walk_request request;
    WT_ARRAY(wt_walk_step *) steps;
    uint64_t skipped, total; /* steps before those kept, and all */
    bool has_goal;
    size_t goal; /* an index into `steps` */
} wt_walk;

/* Free the walk also after a failure. */
bool wt_walk_read(wt_walk *walk, const wt_walk_request *request, wt_error *error);
void wt_walk_free(wt_walk *walk);

/* Sets each step's `matched` to the lanes in which the search finds the event, and `first` to the order of
 * the earliest such event of the request's lanes, kept or not; or to 0. A question about
 * whole threads matches no step, except that finding(ID) matches those which the finding is about. */
bool wt_walk_mark(wt_walk *walk, const wt_search *search, uint64_t *first, wt_error *error);

/* The index of the first kept step at or after that order; their count if there is none. */
size_t wt_walk_find(const wt_walk *walk, uint64_t order);

/* `lane` must be active. */
wt_action wt_walk_action(const wt_walk_step *step, unsigned lane);

/* The lanes whose event is one that a finding is about, if their threads are among its own. */
uint32_t wt_walk_finding_lanes(const wt_trace *trace, const wt_finding *finding, const wt_walk_step *step);

static inline bool wt_walk_step_is_barrier(const wt_walk_step *step)
{
    uint8_t kind = step->site.kind;
    return kind == WT_BARRIER || kind == WT_SYNCWARP || kind == WT_CLUSTER_WAIT || kind == WT_MBARRIER;
}

/* "out of bounds", "NaN": the gravest thing wrong in any of these lanes, or NULL. */
const char *wt_walk_trouble(const wt_walk_step *step, uint32_t lanes);

/* Finds the latest load before a store from which the lane may have got the NaN that it stores; or, if it
 * stores none, the infinity. Failing an infinity, or with neither, any load will do. False if no kept step
 * is such a load. */
bool wt_walk_feeding_load(const wt_walk *walk, size_t store, unsigned lane, size_t *load);

#endif

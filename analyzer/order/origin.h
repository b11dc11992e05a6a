/* What the code says about how an instruction takes part in synchronisation. */
#ifndef WT_ANALYZER_ORDER_ORIGIN_H
#define WT_ANALYZER_ORDER_ORIGIN_H

#include "analyzer/model/view.h"
#include "base/map.h"

/* Two accesses conflict if one writes, unless both are strong and each is in the other's scope. */
typedef enum { WT_PLAIN_READ, WT_PLAIN_WRITE, WT_STRONG_READ, WT_STRONG_WRITE, WT_USE_COUNT } wt_use;

static inline bool wt_use_writes(wt_use use)
{
    return use == WT_PLAIN_WRITE || use == WT_STRONG_WRITE;
}

static inline bool wt_use_is_strong(wt_use use)
{
    return use >= WT_STRONG_READ;
}

typedef struct {
    wt_site site;
    const wt_instruction *instruction; /* or NULL */
    uint64_t key;                      /* the same for equal sites */
    uint32_t size_bytes;               /* that it surely touches; 0 for what takes no part in races */
    wt_use use;
    /* Of a strong access: whether it reaches other blocks. Of a fence: its wt_scope. An atomic without code,
     * and any global access in a callee without code, is taken to be as strong and as fenced as can be. */
    bool is_wide;
    uint8_t fence_before, fence_after;
    bool observes;        /* a strong read, or an atomic whose result is used */
    bool may_signal;      /* a shared store just after a fence instruction */
    bool is_users;        /* its innermost line is in the user's own source */
    bool stores_constant; /* a literal */
    bool stores_zero;
} wt_origin;

wt_origin wt_origin_of(const wt_view *view, uint32_t site);

/* Whether control may pass the instruction at `offset` between two events. Going forwards, it is taken to
 * pass only what lies between them; going backwards, only the rest. */
static inline bool wt_may_lie_between(uint32_t from, uint32_t offset, uint32_t to)
{
    return from < to ? from <= offset && offset < to : from <= offset || offset < to;
}

/* The origins of one strand's sites. Starts zeroed. They stay where they are until it is freed. */
typedef struct {
    WT_ARRAY(wt_origin *) all;
    wt_map index;
    WT_ARRAY(const wt_origin *) by_site; /* of the view last given to wt_origins_read */
} wt_origins;

/* False if memory ran out. */
bool wt_origins_read(wt_origins *origins, const wt_view *view);
void wt_origins_free(wt_origins *origins);

#endif

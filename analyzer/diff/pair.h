/* Two launches that are compared, and what counts as the same address and the same value in both. */
#ifndef WT_ANALYZER_DIFF_PAIR_H
#define WT_ANALYZER_DIFF_PAIR_H

#include "analyzer/diff/diff.h"

/* A pointer argument, as each run passed it. */
typedef struct {
    uint64_t address[WT_SIDES];
    const wt_buffer *buffer[WT_SIDES];
} wt_anchor;

/* Starts zeroed. One serves all pairs of launches of two traces in turn. */
typedef struct {
    const wt_diff_request *request;
    const wt_launch *launch[WT_SIDES];
    bool same_code;   /* the same instructions */
    bool same_source; /* a line number means the same in both */
    WT_ARRAY(wt_anchor) anchors;
    uint64_t *buffer_names[WT_SIDES]; /* by buffer id */
    wt_map likeness;                  /* from two function ids, to what was found of their code and source */
} wt_pair;

/* An address in terms that do not depend on where memory was allocated. */
typedef struct {
    uint64_t base, offset;
} wt_name;

/* These two return false if memory ran out. */
bool wt_pair_init(wt_pair *pair, const wt_diff_request *request);
bool wt_pair_select(wt_pair *pair, const wt_launch *good, const wt_launch *bad);
void wt_pair_free(wt_pair *pair);

/* `buffer` is the one that a global access meant, or NULL. */
wt_name wt_name_address(const wt_pair *pair, wt_side side, wt_space space, const wt_buffer *buffer,
                        uint64_t address);

static inline bool wt_same_name(wt_name a, wt_name b)
{
    return a.base == b.base && a.offset == b.offset;
}

/* Whether two values of this size are equal, close enough, or pointers to the same thing. `good_type` and
 * `bad_type` are what each run knows of their elements. */
bool wt_same_value(const wt_pair *pair, const uint8_t *good, const uint8_t *bad, size_t size_bytes,
                   wt_value_type good_type, wt_value_type bad_type);

#endif

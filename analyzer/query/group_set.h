/* A search's matches, counted by the values of its columns. */
#ifndef WT_ANALYZER_QUERY_GROUP_SET_H
#define WT_ANALYZER_QUERY_GROUP_SET_H

#include "analyzer/query/query.h"

typedef struct {
    uint64_t threads, events;
    size_t key_count;
    wt_cell keys[]; /* with strings of their own */
} wt_group;

/* Starts zeroed. */
typedef struct {
    WT_ARRAY(wt_group *) list;
    wt_map index;
    uint64_t threads, events, launches; /* of all groups; a thread in several counts once */
} wt_group_set;

/* Fills the set, by rising keys; a key without a value comes first. The caller frees it, also after a
 * failure. Fails past WT_QUERY_MAX_GROUPS. */
bool wt_group_matches(const wt_search *search, wt_group_set *groups, wt_error *error);
/* By falling events, then threads, then by keys. */
void wt_group_set_sort_by_size(wt_group_set *groups);
void wt_group_set_free(wt_group_set *groups);

#endif

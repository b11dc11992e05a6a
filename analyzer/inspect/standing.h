/* Where every warp of a launch stood when its events ended. */
#ifndef WT_ANALYZER_INSPECT_STANDING_H
#define WT_ANALYZER_INSPECT_STANDING_H

#include "analyzer/model/place.h"
#include "analyzer/model/threads.h"

/* From the most telling to the least. A warp whose lanes differ has the first that applies. */
typedef enum { WT_POLLING, WT_FAULTED, WT_WAITING, WT_RUNNING, WT_EXITED, WT_NOT_STARTED } wt_stance;

/* The warps with one stance at one line. */
typedef struct {
    wt_stance stance;
    wt_place place; /* nowhere for those that exited or never started */
    uint64_t warps;
} wt_stand;

typedef struct {
    uint32_t stand; /* an index into the stands */
    uint32_t lanes; /* that it is about; never 0 */
} wt_standing_warp;

typedef struct {
    uint64_t block;
    wt_standing_warp warps[WT_BLOCK_WARPS];
} wt_standing_block;

/* Starts zeroed. */
typedef struct {
    WT_ARRAY(wt_stand) stands;          /* of the warps in `blocks`, by stance and place */
    WT_ARRAY(wt_standing_block) blocks; /* those that began and did not end, rising */
    uint64_t ended_blocks, unseen_blocks;
} wt_standing;

/* Free the standing also after a failure. */
bool wt_standing_read(wt_standing *standing, const wt_trace *trace, const wt_launch *launch, wt_error *error);
void wt_standing_free(wt_standing *standing);

#endif

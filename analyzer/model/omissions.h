/* What a recording left out on purpose, in words. */
#ifndef WT_ANALYZER_MODEL_OMISSIONS_H
#define WT_ANALYZER_MODEL_OMISSIONS_H

#include "analyzer/model/selection.h"
#include "analyzer/model/words.h"

enum { WT_MOST_OMISSIONS = 4 };

/* Noun phrases, each with its reason, such as "990 of 1,000 launches, ..., which --last 10 left out". */
typedef struct {
    wt_label items[WT_MOST_OMISSIONS];
    size_t count;
} wt_omissions;

/* `selection` may be NULL. It narrows the launches that a filter left out, in whole or in part. */
wt_omissions wt_list_omissions(const wt_trace *trace, const wt_selection *selection);

/* "block 3", "blocks 3-5" or "no block", of a launch that was recorded. */
wt_label wt_recorded_blocks_label(const wt_launch *launch);

#endif

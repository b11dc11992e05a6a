/* Works out what the index says about a batch. */
#ifndef WT_FORMAT_SUMMARY_H
#define WT_FORMAT_SUMMARY_H

#include "format/batch.h"
#include "format/chunk.h"

/* The batch is valid, and has a run. */
wt_chunk wt_summarize(const wt_batch *batch);

#endif

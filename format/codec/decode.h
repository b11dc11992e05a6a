/* Turns the sections of a chunk, which are untrusted, into a batch. */
#ifndef WT_FORMAT_CODEC_DECODE_H
#define WT_FORMAT_CODEC_DECODE_H

#include "format/codec/predictor.h"
#include "format/container.h"
#include "format/ledger.h"

/* Replaces all of the batch but its launch and strand. It then passes wt_check_batch. */
bool wt_decode_batch(const wt_sections *sections, const wt_batch_bounds *bounds, wt_predictor_memory *memory,
                     wt_batch *batch, wt_error *error);

#endif

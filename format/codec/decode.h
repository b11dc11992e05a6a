/* Turns the sections of a chunk, which are untrusted, into a batch. */
#ifndef WT_FORMAT_CODEC_DECODE_H
#define WT_FORMAT_CODEC_DECODE_H

#include "format/codec/predictor.h"
#include "format/container.h"

/* Replaces all of the batch but its launch and strand. It is then within its limits and has at most `blocks`
 * blocks, but needs wt_check_batch for the rest. */
bool wt_decode_batch(const wt_sections *sections, uint64_t blocks, wt_predictor_memory *memory,
                     wt_batch *batch, wt_error *error);

#endif

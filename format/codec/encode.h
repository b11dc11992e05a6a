/* Turns a batch into the sections of a chunk. */
#ifndef WT_FORMAT_CODEC_ENCODE_H
#define WT_FORMAT_CODEC_ENCODE_H

#include "format/bytes.h"
#include "format/codec/predictor.h"

enum { WT_RECENT_SLOTS = 1 << 12 };

/* Starts zeroed, and can be reused. */
typedef struct {
    wt_bytes deflated, plain; /* the result */
    wt_bytes streams[WT_CODEC_STREAMS];
    wt_predictor_memory predictor;
    /* By a hash of the list's shape, or of the values: the latest such event's index plus one. */
    uint32_t recent_lists[WT_RECENT_SLOTS], recent_values[WT_RECENT_SLOTS];
} wt_encoding;

/* The batch has passed wt_check_batch. False if memory ran out. */
bool wt_encode_batch(wt_encoding *encoding, const wt_batch *batch);
void wt_encoding_free(wt_encoding *encoding);

#endif

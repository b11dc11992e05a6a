/* Takes records out of a ring. */
#ifndef WT_COLLECTOR_DRAIN_RECORD_H
#define WT_COLLECTOR_DRAIN_RECORD_H

#include <stdbool.h>

#include "collector/channel.h"
#include "format/batch.h"

typedef struct {
    uint64_t *words;
    uint32_t capacity;
    uint64_t tail; /* words read so far */
} wt_ring;

/* The program can scribble on the channel, so a record may hold anything. */
typedef struct {
    uint32_t launch_key, pc, stamp;
    uint32_t words; /* that it takes up in the ring */
    uint64_t block;
    wt_site site;   /* without its function and offset */
    wt_event event; /* without its site and time; `list` and `values` are 0 or WT_NONE */
    uint64_t addresses[WT_WARP_LANES];
    uint8_t values[WT_WARP_LANES * WT_MAX_VALUE_BYTES];
} wt_record;

/* Reads the record at the ring's tail. False if it is not all there. */
bool wt_ring_peek(const wt_ring *ring, wt_record *record);
/* Clears so many words for the next lap, and moves the tail past them. */
void wt_ring_advance(wt_ring *ring, uint32_t words);

#endif

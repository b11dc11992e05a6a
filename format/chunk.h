/* What the index says about a chunk of warp events, so that a reader can pass it by. */
#ifndef WT_FORMAT_CHUNK_H
#define WT_FORMAT_CHUNK_H

#include <stdint.h>

typedef struct {
    uint64_t launch;
    uint32_t strand;
    uint64_t first_block, last_block;
    uint64_t records;     /* events; one with a repeat counts once */
    uint64_t lane_events; /* active lanes x repeats */
    uint32_t kinds;       /* 1 << wt_kind of each event; bit 31 stands for all kinds from 31 */
    uint32_t spaces;      /* 1 << wt_space, likewise */
    uint32_t flags;       /* the sites' flags, together */
    uint32_t has_values;
    uint64_t lowest_global, highest_global; /* inclusive bounds on WT_GLOBAL bytes; both 0 if none */
    uint64_t file_offset, file_bytes;
} wt_chunk;

#endif

/* A set of addresses, by the byte. Stretches that are wholly in or out cost nothing, so its memory goes by
 * how ragged it is, and at worst is a bit for each byte.
 *
 * One starts zeroed. Any number of threads may read it while none changes it. Addresses from 2^60, which no
 * GPU has, are never in it. The functions that change it return false if memory ran out. */
#ifndef WT_ANALYZER_MODEL_BYTES_H
#define WT_ANALYZER_MODEL_BYTES_H

#include "analyzer/model/buffers.h"

typedef struct {
    void *root;
    uint64_t base; /* where the root's addresses start */
    unsigned level;
} wt_bytes;

static inline bool wt_bytes_is_empty(const wt_bytes *set)
{
    return !set->root;
}

bool wt_bytes_add(wt_bytes *set, wt_span span);
bool wt_bytes_remove(wt_bytes *set, wt_span span);
bool wt_bytes_add_all(wt_bytes *set, const wt_bytes *other);
bool wt_bytes_remove_all(wt_bytes *set, const wt_bytes *other);
/* Leaves it empty, and usable. */
void wt_bytes_free(wt_bytes *set);

bool wt_bytes_has_any(const wt_bytes *set, wt_span span);
bool wt_bytes_has_all(const wt_bytes *set, wt_span span);
/* The first stretch of the set within the span; empty if there is none. */
wt_span wt_bytes_first(const wt_bytes *set, wt_span span);
/* A bit for each of the `count` bytes at the address, at most 32. */
uint32_t wt_bytes_bits(const wt_bytes *set, uint64_t address, unsigned count);

#endif

/* Comparing and hashing names. */
#ifndef WT_COLLECTOR_SYMBOLS_NAMES_H
#define WT_COLLECTOR_SYMBOLS_NAMES_H

#include <fnmatch.h>
#include <string.h>

#include "base/map.h"
#include "base/text.h"

static inline bool wt_matches_any(const char *text, const char *const *globs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(globs[i], text, 0) == 0) return true;
    return false;
}

static inline uint64_t wt_hash_bytes(uint64_t seed, const void *bytes, size_t size_bytes)
{
    uint64_t hash = wt_hash_mix(seed, size_bytes), word;
    const char *at = bytes;
    for (; size_bytes >= sizeof word; at += sizeof word, size_bytes -= sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = wt_hash_mix(hash, word);
    }
    word = 0;
    memcpy(&word, at, size_bytes);
    return wt_hash_mix(hash, word);
}

#endif

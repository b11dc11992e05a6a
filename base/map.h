/* A hash map from 64-bit keys to 64-bit values. One starts zeroed. Not thread-safe, except for readers. */
#ifndef WT_BASE_MAP_H
#define WT_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key, value;
    bool used;
} wt_map_entry;

typedef struct {
    wt_map_entry *entries;
    size_t count, capacity;
} wt_map;

/* Returned pointers live until the next insertion or removal. */
uint64_t *wt_map_find(const wt_map *map, uint64_t key);
/* Finds the key, or adds it with the value 0. NULL if memory ran out. */
uint64_t *wt_map_insert(wt_map *map, uint64_t key);
/* The value, or 0 if the key is absent. */
uint64_t wt_map_get(const wt_map *map, uint64_t key);
/* False if memory ran out. */
bool wt_map_set(wt_map *map, uint64_t key, uint64_t value);
/* For maps whose values are pointers, which the caller frees: the key's, or NULL; and the key's, or else a
 * new zeroed object, which is NULL if memory ran out. */
void *wt_map_pointer(const wt_map *map, uint64_t key);
void *wt_map_object(wt_map *map, uint64_t key, size_t size_bytes);
void wt_map_remove(wt_map *map, uint64_t key);
/* Walks the entries in no particular order: start with NULL, stop at NULL. */
wt_map_entry *wt_map_next(const wt_map *map, const wt_map_entry *previous);
void wt_map_clear(wt_map *map);
void wt_map_free(wt_map *map);

/* Folds a word into a hash, for keys made of several. */
static inline uint64_t wt_hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
    return hash ^ hash >> 32;
}

static inline uint64_t wt_hash_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = wt_hash_mix(hash, (unsigned char)*text);
    return wt_hash_mix(hash, 0);
}

#endif

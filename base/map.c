#include "base/map.h"

#include <stdlib.h>
#include <string.h>

static size_t home_of(const wt_map *map, uint64_t key)
{
    return wt_hash_mix(0, key) & (map->capacity - 1);
}

/* The key's entry, or the free one where it would go. */
static wt_map_entry *probe(const wt_map *map, uint64_t key)
{
    size_t at = home_of(map, key);
    while (map->entries[at].used && map->entries[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

static bool grow(wt_map *map)
{
    wt_map grown = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 16};
    grown.entries = calloc(grown.capacity, sizeof *grown.entries);
    if (!grown.entries) return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].used) *probe(&grown, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = grown;
    return true;
}

uint64_t *wt_map_find(const wt_map *map, uint64_t key)
{
    if (!map->count) return NULL;
    wt_map_entry *entry = probe(map, key);
    return entry->used ? &entry->value : NULL;
}

uint64_t *wt_map_insert(wt_map *map, uint64_t key)
{
    if (2 * map->count >= map->capacity && !grow(map)) return NULL;
    wt_map_entry *entry = probe(map, key);
    if (!entry->used) {
        *entry = (wt_map_entry){.key = key, .used = true};
        map->count++;
    }
    return &entry->value;
}

uint64_t wt_map_get(const wt_map *map, uint64_t key)
{
    const uint64_t *value = wt_map_find(map, key);
    return value ? *value : 0;
}

bool wt_map_set(wt_map *map, uint64_t key, uint64_t value)
{
    uint64_t *slot = wt_map_insert(map, key);
    if (slot) *slot = value;
    return slot != NULL;
}

void *wt_map_pointer(const wt_map *map, uint64_t key)
{
    return (void *)(uintptr_t)wt_map_get(map, key);
}

void *wt_map_object(wt_map *map, uint64_t key, size_t size_bytes)
{
    uint64_t *value = wt_map_insert(map, key);
    if (value && !*value) *value = (uintptr_t)calloc(1, size_bytes);
    return value ? (void *)(uintptr_t)*value : NULL;
}

void wt_map_remove(wt_map *map, uint64_t key)
{
    if (!wt_map_find(map, key)) return;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(probe(map, key) - map->entries);
    /* Pull back every later entry of the run that would be unreachable past the hole. */
    for (size_t at = (hole + 1) & mask; map->entries[at].used; at = (at + 1) & mask) {
        if (((at - home_of(map, map->entries[at].key)) & mask) < ((at - hole) & mask)) continue;
        map->entries[hole] = map->entries[at];
        hole = at;
    }
    map->entries[hole].used = false;
    map->count--;
}

wt_map_entry *wt_map_next(const wt_map *map, const wt_map_entry *previous)
{
    for (size_t i = previous ? (size_t)(previous - map->entries) + 1 : 0; i < map->capacity; i++)
        if (map->entries[i].used) return &map->entries[i];
    return NULL;
}

void wt_map_clear(wt_map *map)
{
    if (map->count) memset(map->entries, 0, map->capacity * sizeof *map->entries);
    map->count = 0;
}

void wt_map_free(wt_map *map)
{
    free(map->entries);
    *map = (wt_map){0};
}

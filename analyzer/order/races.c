#include "analyzer/order/races.h"

#include <stdlib.h>

static bool thread_is_below(wt_thread a, wt_thread b)
{
    return a.block != b.block ? a.block < b.block : a.thread < b.thread;
}

/* Finds or makes the entry that `seen` belongs to, and takes its example if that is lower. */
static wt_race *entry_for(wt_races *races, const wt_origin *const origins[2], wt_race_reason reason,
                          const wt_thread examples[2], uint64_t address)
{
    uint64_t *number =
        wt_map_insert(&races->index, wt_hash_mix(origins[0]->key + reason, origins[1]->key << 1));
    if (!number) return NULL;
    bool is_new = !*number;
    if (is_new) {
        wt_race race = {.sides = {{.origin = *origins[0]}, {.origin = *origins[1]}}, .reason = reason};
        if (!wt_array_push(&races->list, race)) return NULL;
        *number = races->list.count;
    }
    wt_race *race = &races->list.items[*number - 1];
    if (is_new || thread_is_below(examples[0], race->sides[0].example)) {
        race->sides[0].example = examples[0];
        race->sides[1].example = examples[1];
        race->address = address;
    }
    return race;
}

static wt_thread first_thread(const wt_racer *racer)
{
    return (wt_thread){racer->block, racer->warp * WT_WARP_LANES + wt_first_lane(racer->lanes)};
}

bool wt_races_add(wt_races *races, const wt_racer *first, const wt_racer *second, wt_race_reason reason,
                  uint64_t address)
{
    const wt_origin *const origins[2] = {first->origin, second->origin};
    const wt_thread examples[2] = {first_thread(first), first_thread(second)};
    wt_race *race = entry_for(races, origins, reason, examples, address);
    return race && wt_threads_add(&race->sides[0].threads, first->block, first->warp, first->lanes) &&
           wt_threads_add(&race->sides[1].threads, second->block, second->warp, second->lanes);
}

static bool add_habits(wt_races *races, uint64_t key, uint64_t habits)
{
    uint64_t *known = wt_map_insert(&races->habits, key);
    if (known) *known |= habits;
    return known != NULL;
}

bool wt_races_note_habit(wt_races *races, const wt_origin *origin, wt_habit habit)
{
    return add_habits(races, wt_site_key(&origin->site), habit);
}

bool wt_races_merge(wt_races *races, const wt_races *from)
{
    for (size_t i = 0; i < from->list.count; i++) {
        const wt_race *other = &from->list.items[i];
        const wt_origin *const origins[2] = {&other->sides[0].origin, &other->sides[1].origin};
        const wt_thread examples[2] = {other->sides[0].example, other->sides[1].example};
        wt_race *race = entry_for(races, origins, other->reason, examples, other->address);
        if (!race || !wt_threads_add_all(&race->sides[0].threads, &other->sides[0].threads) ||
            !wt_threads_add_all(&race->sides[1].threads, &other->sides[1].threads))
            return false;
    }
    for (const wt_map_entry *entry = NULL; (entry = wt_map_next(&from->habits, entry));)
        if (!add_habits(races, entry->key, entry->value)) return false;
    return true;
}

void wt_races_move(wt_races *races, uint64_t block)
{
    for (size_t i = 0; i < races->list.count; i++) {
        for (size_t k = 0; k < WT_COUNT(races->list.items[i].sides); k++) {
            wt_race_side *side = &races->list.items[i].sides[k];
            side->example.block = block;
            for (size_t warp = 0; warp < side->threads.count; warp++)
                side->threads.items[warp].block = block;
        }
    }
}

void wt_races_free(wt_races *races)
{
    for (size_t i = 0; i < races->list.count; i++) {
        wt_threads_free(&races->list.items[i].sides[0].threads);
        wt_threads_free(&races->list.items[i].sides[1].threads);
    }
    free(races->list.items);
    wt_map_free(&races->index);
    wt_map_free(&races->habits);
    *races = (wt_races){0};
}

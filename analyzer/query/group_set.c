#include "analyzer/query/group_set.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Under this group's number, a block's notes hold the threads that are in any. */
enum { ANY_GROUP = 0 };

typedef struct {
    wt_group_set *groups;
    size_t key_count;
    uint64_t threads_before; /* this launch */
} grouper;

static long double number_of(const wt_cell *cell)
{
    if (cell->type == WT_REAL) return cell->value.real;
    return cell->type == WT_SIGNED ? (long double)cell->value.integer : (long double)cell->value.bits;
}

/* One column can have different types in different launches. */
static int compare_keys(const wt_cell *a, const wt_cell *b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int order = (int)a[i].has_value - (int)b[i].has_value;
        if (!order && a[i].has_value && a[i].type == b[i].type) {
            order = wt_scalar_order(a[i].type, a[i].value, b[i].value);
        } else if (!order && a[i].has_value) {
            long double left = number_of(&a[i]), right = number_of(&b[i]);
            order = isnan(left) || left > right ? 1 : left == right ? 0 : -1;
        }
        if (order) return order;
    }
    return 0;
}

/* The same for keys that compare equal. */
static uint64_t hash_key(uint64_t hash, const wt_cell *key)
{
    if (!key->has_value) return wt_hash_mix(hash, 0);
    if (key->type == WT_STRING) {
        for (const char *next = key->value.string; *next; next++)
            hash = hash * 31 + (unsigned char)*next;
        return wt_hash_mix(hash, 0);
    }
    double real = key->value.real;
    if (key->type != WT_REAL) return wt_hash_mix(hash, key->value.bits);
    if (real == trunc(real) && real >= -0x1p63 && real < 0x1p64)
        return wt_hash_mix(hash, real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real);
    return wt_hash_mix(hash, isnan(real) ? 1 : key->value.bits);
}

/* One allocation holds the group and its strings. */
static wt_group *new_group(const wt_cell *keys, size_t count)
{
    size_t size_bytes = sizeof(wt_group) + count * sizeof *keys;
    for (size_t i = 0; i < count; i++)
        if (keys[i].has_value && keys[i].type == WT_STRING) size_bytes += strlen(keys[i].value.string) + 1;
    wt_group *group = calloc(1, size_bytes);
    if (!group) return NULL;
    group->key_count = count;
    char *strings = (char *)(group->keys + count);
    for (size_t i = 0; i < count; i++) {
        group->keys[i] = keys[i];
        if (keys[i].type == WT_REAL) group->keys[i].value.real += 0.0; /* -0 and 0 are one group */
        if (!keys[i].has_value || keys[i].type != WT_STRING) continue;
        group->keys[i].value.string = strings;
        strings = stpcpy(strings, keys[i].value.string) + 1;
    }
    return group;
}

/* Returns the group's number, from 1, or 0 on failure. */
static uint64_t find_group(wt_group_set *groups, const wt_cell *keys, size_t count, wt_error *error)
{
    uint64_t hash = 0, *slot;
    for (size_t i = 0; i < count; i++)
        hash = hash_key(hash, &keys[i]);
    while ((slot = wt_map_insert(&groups->index, hash++)) && *slot)
        if (compare_keys(groups->list.items[*slot - 1]->keys, keys, count) == 0) return *slot;
    if (groups->list.count == WT_QUERY_MAX_GROUPS)
        return wt_fail(
            error, "there are more than %s groups; narrow the predicate, or list the events with --events",
            wt_thousands(WT_QUERY_MAX_GROUPS).text);
    wt_group *group = slot ? new_group(keys, count) : NULL;
    if (group && wt_array_push(&groups->list, group)) return *slot = groups->list.count;
    free(group);
    return wt_fail_memory(error);
}

/* Adds the lanes that the block has not yet had in that group. */
static bool count_threads(const wt_match *match, uint64_t group, uint32_t mask, uint64_t *threads)
{
    uint64_t none = 0, *counted = match->event
                                      ? wt_map_insert(match->notes, group * WT_BLOCK_WARPS + match->warp)
                                      : &none;
    if (!counted) return false;
    *threads += wt_lane_count(mask & ~(uint32_t)*counted);
    *counted |= mask;
    return true;
}

/* The lanes of `mask` whose keys have the same bits as this lane's. */
static uint32_t lanes_like(const wt_match *match, size_t key_count, unsigned first, uint32_t mask)
{
    for (size_t i = 0; i < key_count; i++) {
        const wt_lanes *key = &match->columns[i];
        bool has_value = key->defined >> first & 1;
        mask &= has_value ? key->defined : ~key->defined;
        WT_EACH_LANE (lane, has_value && !key->uniform ? mask : 0) {
            if (key->lanes[lane].bits != key->lanes[first].bits) mask &= ~(1U << lane);
        }
    }
    return mask;
}

static bool take(void *context, void *strand, const wt_match *match, wt_error *error)
{
    size_t key_count = ((const grouper *)context)->key_count;
    wt_group_set *groups = strand;
    uint64_t repeat = match->event ? match->event->repeat : 0;
    groups->events += wt_lane_count(match->mask) * repeat;
    if (!count_threads(match, ANY_GROUP, match->mask, &groups->threads)) return wt_fail_memory(error);
    for (uint32_t left = match->mask, alike; left; left &= ~alike) {
        wt_cell keys[WT_PREDICATE_MAX_COLUMNS];
        for (size_t i = 0; i < key_count; i++)
            keys[i] = wt_lane_cell(match->types[i], &match->columns[i], wt_first_lane(left));
        uint64_t number = find_group(groups, keys, key_count, error);
        if (!number) return false;
        wt_group *group = groups->list.items[number - 1];
        alike = lanes_like(match, key_count, wt_first_lane(left), left);
        group->events += wt_lane_count(alike) * repeat;
        if (!count_threads(match, number, alike, &group->threads)) return wt_fail_memory(error);
    }
    return true;
}

static bool merge(void *context, void *strand, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    wt_group_set *groups = ((grouper *)context)->groups;
    const wt_group_set *from = strand;
    groups->threads += from->threads;
    groups->events += from->events;
    for (size_t i = 0; i < from->list.count; i++) {
        const wt_group *part = from->list.items[i];
        uint64_t number = find_group(groups, part->keys, part->key_count, error);
        if (!number) return false;
        groups->list.items[number - 1]->threads += part->threads;
        groups->list.items[number - 1]->events += part->events;
    }
    return true;
}

static bool end_launch(void *context, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    (void)error;
    grouper *g = context;
    g->groups->launches += g->groups->threads > g->threads_before;
    g->threads_before = g->groups->threads;
    return true;
}

static void free_strand(void *context, void *strand)
{
    (void)context;
    wt_group_set_free(strand);
}

static int by_keys(const void *left, const void *right)
{
    const wt_group *a = *(wt_group *const *)left, *b = *(wt_group *const *)right;
    return compare_keys(a->keys, b->keys, a->key_count);
}

static int by_size(const void *left, const void *right)
{
    const wt_group *a = *(wt_group *const *)left, *b = *(wt_group *const *)right;
    if (a->events != b->events) return a->events > b->events ? -1 : 1;
    if (a->threads != b->threads) return a->threads > b->threads ? -1 : 1;
    return by_keys(left, right);
}

bool wt_group_matches(const wt_search *search, wt_group_set *groups, wt_error *error)
{
    grouper g = {.groups = groups, .key_count = wt_predicate_column_count(search->columns)};
    wt_consumer consumer = {&g, sizeof(wt_group_set), take, merge, end_launch, free_strand};
    if (!wt_search_run(search, &consumer, error)) return false;
    if (groups->list.count)
        qsort(groups->list.items, groups->list.count, sizeof *groups->list.items, by_keys);
    return true;
}

void wt_group_set_sort_by_size(wt_group_set *groups)
{
    if (groups->list.count)
        qsort(groups->list.items, groups->list.count, sizeof *groups->list.items, by_size);
}

void wt_group_set_free(wt_group_set *groups)
{
    for (size_t i = 0; i < groups->list.count; i++)
        free(groups->list.items[i]);
    free(groups->list.items);
    wt_map_free(&groups->index);
    *groups = (wt_group_set){0};
}

#include <stdlib.h>

#include "analyzer/diff/compare.h"

static uint64_t name_key(const wt_launch *launch, bool whole)
{
    return wt_hash_text(0, whole ? launch->signature->name : launch->signature->qualified_name);
}

/* The good launches of each name wait in a list, which `next` links by 1 + their numbers. */
static bool pair_by_name(const wt_trace *good, const wt_trace *bad, bool whole, const wt_launch **partners,
                         bool *taken, uint64_t *next)
{
    wt_map waiting = {0};
    bool ok = true;
    for (size_t i = good->launch_count; ok && i-- > 0;) {
        if (taken[i]) continue;
        uint64_t key = name_key(&good->launches[i], whole);
        next[i] = wt_map_get(&waiting, key);
        ok = wt_map_set(&waiting, key, i + 1);
    }
    for (size_t i = 0; ok && i < bad->launch_count; i++) {
        uint64_t *first = partners[i] ? NULL : wt_map_find(&waiting, name_key(&bad->launches[i], whole));
        if (!first || !*first) continue;
        size_t number = *first - 1;
        partners[i] = &good->launches[number];
        taken[number] = true;
        *first = next[number];
    }
    wt_map_free(&waiting);
    return ok;
}

static const wt_launch *launch_numbered(const wt_trace *trace, uint64_t number)
{
    size_t index = wt_launch_index_from(trace, number);
    return index < trace->launch_count && trace->launches[index].number == number ? &trace->launches[index]
                                                                                  : NULL;
}

bool wt_partner_may_be_omitted(const wt_launch *launch, const wt_trace *other)
{
    return other->has_omissions && !launch_numbered(other, launch->number);
}

/* Where launches were left out, it is not known which occurrence of its kernel a launch is. */
static void pair_by_number(const wt_trace *good, const wt_trace *bad, const wt_launch **partners)
{
    for (size_t i = 0; i < bad->launch_count; i++) {
        const wt_launch *other = launch_numbered(good, bad->launches[i].number);
        if (other && name_key(other, false) == name_key(&bad->launches[i], false)) partners[i] = other;
    }
}

const wt_launch **wt_pair_launches(const wt_trace *good, const wt_trace *bad)
{
    const wt_launch **partners = calloc(bad->launch_count + 1, sizeof *partners);
    if (good->has_omissions || bad->has_omissions) {
        if (partners) pair_by_number(good, bad, partners);
        return partners;
    }
    bool *taken = calloc(good->launch_count + 1, sizeof *taken);
    uint64_t *next = calloc(good->launch_count + 1, sizeof *next);
    bool ok = partners && taken && next && pair_by_name(good, bad, true, partners, taken, next) &&
              pair_by_name(good, bad, false, partners, taken, next);
    free(taken);
    free(next);
    if (ok) return partners;
    free(partners);
    return NULL;
}

#include <stdlib.h>

#include "analyzer/diff/compare.h"

static bool is_alike(const wt_difference *a, const wt_difference *b)
{
    wt_side side = wt_shown_side(a);
    return a->kind == b->kind && a->side == b->side && side == wt_shown_side(b) &&
           (a->doubt == WT_CUT_SHORT) == (b->doubt == WT_CUT_SHORT) &&
           a->action[side].site.kind == b->action[side].site.kind;
}

static wt_parting *find_parting(wt_partings *partings, const wt_pair *pair, const wt_difference *difference)
{
    wt_side side = wt_shown_side(difference);
    const wt_site *site = &difference->action[side].site;
    for (size_t i = 0; i < partings->count; i++) {
        const wt_difference *example = &partings->items[i].example;
        if (is_alike(example, difference) && wt_site_key(&example->action[side].site) == wt_site_key(site))
            return &partings->items[i];
    }
    wt_place place = wt_place_at(pair->request->trace[side], site->function, site->offset);
    for (size_t i = 0; i < partings->count; i++)
        if (is_alike(&partings->items[i].example, difference) &&
            wt_place_equal(&partings->items[i].place, &place))
            return &partings->items[i];
    wt_parting parting = {place, *difference, {0}, difference->doubt, difference->epoch, difference->step};
    return wt_array_push(partings, parting) ? &partings->items[partings->count - 1] : NULL;
}

static int compare_threads(wt_thread a, wt_thread b)
{
    if (a.block != b.block) return a.block < b.block ? -1 : 1;
    return WT_COMPARE(a.thread, b.thread);
}

static uint64_t moment(uint32_t epoch, uint32_t step)
{
    return (uint64_t)epoch << 32 | step;
}

bool wt_partings_add(wt_partings *partings, const wt_pair *pair, const wt_difference *difference)
{
    wt_parting *parting = find_parting(partings, pair, difference);
    if (!parting) return false;
    parting->doubt = WT_MIN(parting->doubt, difference->doubt);
    if (moment(difference->epoch, difference->step) < moment(parting->epoch, parting->step)) {
        parting->epoch = difference->epoch;
        parting->step = difference->step;
    }
    int order = compare_threads(difference->thread, parting->example.thread);
    wt_side side = wt_shown_side(difference);
    /* An outcome meets a thread's stores in no set order. */
    if (order < 0 || (order == 0 && difference->action[side].address < parting->example.action[side].address))
        parting->example = *difference;
    wt_thread thread = difference->thread;
    return wt_threads_add(&parting->threads, thread.block, thread.thread / WT_WARP_LANES,
                          1U << thread.thread % WT_WARP_LANES);
}

static int compare_partings(const void *left, const void *right)
{
    const wt_parting *a = left, *b = right;
    /* An unused load is as good a first sign as a certain one, once the results are known to differ. */
    wt_doubt a_doubt = WT_MAX(a->doubt, WT_MAYBE_UNUSED), b_doubt = WT_MAX(b->doubt, WT_MAYBE_UNUSED);
    if (a_doubt != b_doubt) return a_doubt < b_doubt ? -1 : 1;
    uint64_t a_moment = moment(a->epoch, a->step), b_moment = moment(b->epoch, b->step);
    if (a_moment != b_moment) return a_moment < b_moment ? -1 : 1;
    int order = compare_threads(a->example.thread, b->example.thread);
    return order ? order : wt_place_compare(&a->place, &b->place);
}

void wt_partings_rank(wt_partings *partings)
{
    for (size_t i = 0; i < partings->count; i++)
        wt_threads_seal(&partings->items[i].threads);
    if (partings->count) qsort(partings->items, partings->count, sizeof(wt_parting), compare_partings);
}

void wt_partings_free(wt_partings *partings)
{
    for (size_t i = 0; i < partings->count; i++)
        wt_threads_free(&partings->items[i].threads);
    free(partings->items);
    *partings = (wt_partings){0};
}

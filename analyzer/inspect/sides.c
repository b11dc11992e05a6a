#include "analyzer/inspect/sides.h"

bool wt_side_is_step(const wt_finding_side *side, const wt_walk_step *step)
{
    if (wt_site_key(&step->site) != wt_site_key(&side->site) || step->site.kind != side->site.kind)
        return false;
    unsigned lane = side->thread.thread % WT_WARP_LANES;
    if (!(step->mask >> lane & 1)) return false;
    uint64_t address = step->addresses[lane];
    uint64_t distance = side->address - address;
    if (step->site.space != WT_GLOBAL) distance %= 1U << WT_CLUSTER_RANK_SHIFT;
    return distance < step->site.size_bytes || address - side->address < sizeof(uint32_t);
}

static bool is_the_access(const void *context, const wt_walk_step *step)
{
    return wt_side_is_step(context, step);
}

static bool is_the_instruction(const void *context, const wt_walk_step *step)
{
    return wt_site_key(&step->site) == wt_site_key(&((const wt_finding_side *)context)->site);
}

static bool read_side(wt_walk *walk, const wt_trace *trace, const wt_finding_side *side, wt_error *error)
{
    if (!side->is_thread) return true;
    wt_walk_request request = {trace,
                               &trace->launches[side->call->launch.number],
                               side->thread.block,
                               side->thread.thread / WT_WARP_LANES,
                               1U << side->thread.thread % WT_WARP_LANES,
                               is_the_access,
                               side};
    if (!wt_walk_read(walk, &request, error)) return false;
    if (walk->has_goal) return true;
    /* A matrix or a bulk access is credited to a lane whose own address may be another. */
    wt_walk_free(walk);
    request.is_goal = is_the_instruction;
    return wt_walk_read(walk, &request, error);
}

static uint32_t epoch_at(const wt_walk *walk, size_t index)
{
    return walk->steps.items[index]->moment.epoch;
}

static bool find_next(const wt_walk *walk, size_t *index)
{
    while (++*index < walk->steps.count)
        if (walk->request.is_goal(walk->request.context, walk->steps.items[*index])) return true;
    return false;
}

static void meet_in_one_epoch(wt_walk walks[2])
{
    size_t at[2] = {walks[0].goal, walks[1].goal};
    while (epoch_at(&walks[0], at[0]) != epoch_at(&walks[1], at[1])) {
        int behind = epoch_at(&walks[1], at[1]) < epoch_at(&walks[0], at[0]);
        if (!find_next(&walks[behind], &at[behind])) return;
    }
    walks[0].goal = at[0];
    walks[1].goal = at[1];
}

bool wt_sides_read(wt_sides *sides, const wt_trace *trace, const wt_finding *finding, wt_error *error)
{
    const wt_finding_side *wanted = finding->sides;
    wt_walk *walks = sides->walks;
    if (!read_side(&walks[0], trace, &wanted[0], error) || !read_side(&walks[1], trace, &wanted[1], error))
        return false;
    sides->in_one_block = walks[0].has_goal && walks[1].has_goal && wanted[0].call == wanted[1].call &&
                          wanted[0].thread.block == wanted[1].thread.block;
    if (!sides->in_one_block) return true;
    meet_in_one_epoch(walks);
    uint32_t first = epoch_at(&walks[0], walks[0].goal), second = epoch_at(&walks[1], walks[1].goal);
    sides->barriers_between = WT_MAX(first, second) - WT_MIN(first, second);
    return true;
}

void wt_sides_free(wt_sides *sides)
{
    wt_walk_free(&sides->walks[0]);
    wt_walk_free(&sides->walks[1]);
    *sides = (wt_sides){0};
}

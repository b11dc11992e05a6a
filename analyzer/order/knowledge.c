#include "analyzer/order/knowledge.h"

#include <stdlib.h>
#include <string.h>

enum { FLAG_BYTES = 4, MAX_FLAG_WORDS = 8, EVERY_BLOCK = -1 };

/* Kinds of object beside those that a log names. */
typedef enum { GLOBAL_FLAG = 16, SHARED_FLAG, UNSEEN_ARRIVALS } object_kind;

bool wt_minds_reset(wt_minds *minds, const wt_replaying *replaying, unsigned block_warps)
{
    size_t warps = (size_t)replaying->log_count * block_warps;
    minds->replaying = replaying;
    minds->block_warps = block_warps;
    minds->group_room = replaying->is_global ? 1 : WT_WARP_LANES;
    minds->objects.count = 0;
    wt_map_clear(&minds->object_numbers);
    wt_clocks_reset(minds->clocks, replaying->log_count);
    if (!wt_array_reserve(&minds->groups, warps * minds->group_room) ||
        !wt_array_reserve(&minds->group_counts, warps) ||
        !wt_array_reserve(&minds->met_at, replaying->log_count))
        return false;
    for (size_t warp = 0; warp < warps; warp++) {
        minds->groups.items[warp * minds->group_room] = (wt_lane_group){.lanes = UINT32_MAX};
        minds->group_counts.items[warp] = 1;
    }
    for (uint32_t block = 0; block < replaying->log_count; block++)
        minds->met_at.items[block] = 0;
    return true;
}

void wt_minds_free(wt_minds *minds)
{
    free(minds->groups.items);
    free(minds->group_counts.items);
    free(minds->met_at.items);
    free(minds->objects.items);
    wt_map_free(&minds->object_numbers);
}

wt_lane_group *wt_minds_groups(const wt_minds *minds, uint32_t block, unsigned warp, unsigned *count)
{
    size_t index = (size_t)block * minds->block_warps + warp;
    *count = minds->group_counts.items[index];
    return &minds->groups.items[index * minds->group_room];
}

/* Some lanes of one warp. */
typedef struct {
    uint32_t block;
    unsigned warp;
    uint32_t lanes;
} actors;

static void absorb(const wt_minds *minds, wt_knowledge *into, const wt_knowledge *from)
{
    for (unsigned role = 0; role < WT_CLOCK_COUNT; role++)
        if (from->clocks[role] && from->clocks[role] != into->clocks[role])
            into->clocks[role] = wt_clock_join(minds->clocks, into->clocks[role], from->clocks[role]);
}

/* What the lanes know between them. */
static wt_knowledge pooled(const wt_minds *minds, actors who)
{
    wt_knowledge all = {0};
    unsigned count;
    const wt_lane_group *groups = wt_minds_groups(minds, who.block, who.warp, &count);
    for (unsigned i = 0; i < count; i++)
        if (groups[i].lanes & who.lanes) absorb(minds, &all, &groups[i].knowledge);
    return all;
}

/* The same, with all that they have done themselves. */
static wt_knowledge told_by(const wt_minds *minds, actors who, uint32_t tick)
{
    wt_knowledge all = pooled(minds, who);
    const wt_clock **known = &all.clocks[WT_KNOWN];
    *known = wt_clock_with_block(minds->clocks, *known, who.block, minds->met_at.items[who.block]);
    *known = wt_clock_with_fact(minds->clocks, *known, who.block, (wt_fact){who.warp, who.lanes, tick});
    return all;
}

/* Makes the lanes one group that knows this. */
static void assign(const wt_minds *minds, actors who, const wt_knowledge *knowledge)
{
    unsigned count, kept = 0;
    wt_lane_group *groups = wt_minds_groups(minds, who.block, who.warp, &count);
    for (unsigned i = 0; i < count; i++) {
        groups[i].lanes &= ~who.lanes;
        if (groups[i].lanes) groups[kept++] = groups[i];
    }
    groups[kept] = (wt_lane_group){who.lanes, *knowledge};
    minds->group_counts.items[(size_t)who.block * minds->block_warps + who.warp] = (uint8_t)(kept + 1);
}

/* Adds to what each of the lanes knows, and keeps them apart. */
static void teach(const wt_minds *minds, actors who, const wt_knowledge *news)
{
    for (uint32_t left = who.lanes; left; left &= ~who.lanes) {
        unsigned count;
        const wt_lane_group *group = wt_minds_groups(minds, who.block, who.warp, &count);
        while (!(group->lanes & left))
            group++;
        wt_knowledge knowledge = group->knowledge;
        who.lanes = group->lanes & left;
        absorb(minds, &knowledge, news);
        if (memcmp(&knowledge, &group->knowledge, sizeof knowledge) != 0) assign(minds, who, &knowledge);
    }
}

static wt_knowledge *find_object(const wt_minds *minds, uint64_t name)
{
    uint64_t number = wt_map_get(&minds->object_numbers, name);
    return number && minds->objects.items ? &minds->objects.items[number - 1] : NULL;
}

static bool tell_object(wt_minds *minds, uint64_t name, const wt_knowledge *news)
{
    wt_knowledge *object = find_object(minds, name);
    if (object) absorb(minds, object, news);
    return object || (wt_array_push(&minds->objects, *news) &&
                      wt_map_set(&minds->object_numbers, name, minds->objects.count));
}

static uint64_t object_name(object_kind kind, uint32_t block, uint64_t number)
{
    return wt_hash_mix(wt_hash_mix(kind, (uint64_t)block << 8), number);
}

/* A flag has an object for its own block's threads, and if it is global, one for everybody. Without clusters,
 * all blocks' shared flags have the same addresses. */
static uint64_t flag_name(const wt_minds *minds, const wt_step *step, uint32_t block, unsigned lane,
                          unsigned word, bool is_wide)
{
    uint64_t address = wt_step_address(&minds->replaying->logs[block], step, lane);
    bool is_global = step->origin->site.space == WT_GLOBAL;
    bool is_common = is_global ? is_wide : !minds->replaying->is_global;
    return object_name(is_global ? GLOBAL_FLAG : SHARED_FLAG, is_common ? (uint32_t)EVERY_BLOCK : block,
                       address / FLAG_BYTES + word);
}

static unsigned flag_words(const wt_step *step)
{
    return WT_MIN((step->origin->size_bytes + FLAG_BYTES - 1) / FLAG_BYTES, MAX_FLAG_WORDS);
}

static bool is_wide(const wt_step *step)
{
    return step->origin->is_wide && step->origin->site.space == WT_GLOBAL;
}

bool wt_minds_expect_observer(wt_minds *minds, uint32_t block, const wt_step *step)
{
    const wt_knowledge nothing = {0};
    WT_EACH_LANE (lane, step->mask)
        for (unsigned word = 0; word < flag_words(step); word++)
            if (!tell_object(minds, flag_name(minds, step, block, lane, word, false), &nothing) ||
                !tell_object(minds, flag_name(minds, step, block, lane, word, is_wide(step)), &nothing))
                return false;
    return true;
}

static void publish(const wt_minds *minds, actors who, const wt_step *step)
{
    wt_knowledge near = {0}, wide = {0};
    WT_EACH_LANE (lane, step->mask) {
        for (unsigned word = 0; word < flag_words(step); word++) {
            wt_knowledge *own = find_object(minds, flag_name(minds, step, who.block, lane, word, false));
            wt_knowledge *common = find_object(minds, flag_name(minds, step, who.block, lane, word, true));
            if (!own && !common) continue;
            if (!near.clocks[WT_HEARD]) {
                wt_knowledge all = told_by(minds, who, step->tick);
                const wt_clock *heard =
                    wt_clock_join(minds->clocks, all.clocks[WT_HEARD], all.clocks[WT_KNOWN]);
                /* Within a block, memory is coherent without a fence after the read. */
                near = (wt_knowledge){{[WT_KNOWN] = all.clocks[WT_FENCED_NEAR], [WT_HEARD] = heard}};
                wide = (wt_knowledge){{[WT_SEEN] = all.clocks[WT_FENCED_WIDE], [WT_HEARD] = heard}};
            }
            if (own) absorb(minds, own, &near);
            if (common && is_wide(step)) absorb(minds, common, &wide);
        }
    }
}

static void observe(const wt_minds *minds, actors who, const wt_step *step)
{
    WT_EACH_LANE (lane, step->mask) {
        if (!minds->replaying->is_global) who.lanes = 1U << lane;
        for (unsigned word = 0; word < flag_words(step); word++) {
            teach(minds, who, find_object(minds, flag_name(minds, step, who.block, lane, word, false)));
            if (is_wide(step))
                teach(minds, who, find_object(minds, flag_name(minds, step, who.block, lane, word, true)));
        }
    }
}

static void fence(const wt_minds *minds, actors who, const wt_step *step)
{
    wt_knowledge all = told_by(minds, who, step->tick), news = {0};
    const wt_clock *fenced = all.clocks[WT_KNOWN];
    if (step->address > WT_SCOPE_BLOCK) {
        news.clocks[WT_KNOWN] = all.clocks[WT_SEEN];
        fenced = news.clocks[WT_FENCED_WIDE] = wt_clock_join(minds->clocks, fenced, all.clocks[WT_SEEN]);
    }
    news.clocks[WT_FENCED_NEAR] = fenced;
    teach(minds, who, &news);
}

static wt_knowledge pooled_in_block(const wt_minds *minds, uint32_t block)
{
    wt_knowledge all = {0};
    for (unsigned warp = 0; warp < minds->block_warps; warp++) {
        wt_knowledge one = pooled(minds, (actors){block, warp, UINT32_MAX});
        absorb(minds, &all, &one);
    }
    return all;
}

static void join_block(const wt_minds *minds, uint32_t block, uint32_t tick)
{
    wt_knowledge all = pooled_in_block(minds, block);
    for (unsigned warp = 0; warp < minds->block_warps; warp++)
        assign(minds, (actors){block, warp, UINT32_MAX}, &all);
    minds->met_at.items[block] = tick;
}

static bool may_arrive(wt_minds *minds, actors who, const wt_step *step)
{
    if (!step->address) return true;
    wt_knowledge all = told_by(minds, who, step->tick);
    WT_EACH_LANE (barrier, (uint32_t)step->address)
        if (!tell_object(minds, object_name(UNSEEN_ARRIVALS, who.block, barrier), &all)) return false;
    return true;
}

/* If the code doesn't show who arrived, anybody may have, at any time until now. */
static void wait_blind(const wt_minds *minds, actors who, const wt_step *step)
{
    bool has_arrivals = false;
    WT_EACH_LANE (barrier, (uint32_t)step->address) {
        const wt_knowledge *object = find_object(minds, object_name(UNSEEN_ARRIVALS, who.block, barrier));
        if (object) teach(minds, who, object);
        has_arrivals |= object != NULL;
    }
    if (has_arrivals) return;
    wt_knowledge all = pooled_in_block(minds, who.block);
    all.clocks[WT_KNOWN] = wt_clock_with_block(minds->clocks, all.clocks[WT_KNOWN], who.block, step->tick);
    teach(minds, who, &all);
}

static wt_knowledge copies_done(const wt_minds *minds, uint32_t block, const wt_step *step)
{
    wt_fact fact = {step->agent, step->agent >= WT_BULK_READ_AGENTS ? UINT32_MAX : step->mask, step->tick};
    return (wt_knowledge){{[WT_KNOWN] = wt_clock_with_fact(minds->clocks, NULL, block, fact)}};
}

bool wt_minds_take(wt_minds *minds, uint32_t block, const wt_step *step)
{
    actors who = {block, step->warp, minds->replaying->is_global ? UINT32_MAX : step->mask};
    wt_knowledge news;
    switch (step->action) {
    case WT_STEP_PUBLISH:
        publish(minds, who, step);
        return true;
    case WT_STEP_OBSERVE:
        observe(minds, who, step);
        return true;
    case WT_STEP_FENCE:
        fence(minds, who, step);
        return true;
    case WT_STEP_JOIN_LANES:
        news = told_by(minds, who, step->tick);
        assign(minds, who, &news);
        return true;
    case WT_STEP_JOIN_BLOCK:
        join_block(minds, block, step->tick);
        return true;
    case WT_STEP_SIGNAL:
        news = told_by(minds, who, step->tick);
        return tell_object(minds, step->address, &news);
    case WT_STEP_WAIT:
        if (find_object(minds, step->address)) teach(minds, who, find_object(minds, step->address));
        return true;
    case WT_STEP_COPIED:
        news = copies_done(minds, block, step);
        teach(minds, who, &news);
        return true;
    case WT_STEP_WILL_COPY:
        news = copies_done(minds, block, step);
        return tell_object(minds, step->address, &news);
    case WT_STEP_MAY_ARRIVE:
        return may_arrive(minds, who, step);
    default:
        wait_blind(minds, who, step);
        return true;
    }
}

#include "analyzer/speed/measure.h"

#include <stdlib.h>
#include <string.h>

/* Accesses in a row that a warp may make with at most half its lanes before the others count as idle. A short
 * branch is predicated; and the lowest lanes are those of a leader, a tail, or a tree's last steps. */
enum { SHORT_BRANCH = 4, SHORT_FOR_LOWEST_LANES = 64 };
enum { WIDEST_SHARED_BYTES = 16 };

/* One site of a chunk. */
typedef struct {
    wt_measured measured;
    bool is_met;
    bool may_wait; /* a repeat of it is a poll */
    bool may_idle; /* its mask tells which lanes had work */
    wt_event last; /* its last strided event; regular code repeats a pattern */
    wt_request_cost last_cost;
} site_meter;

void wt_costs_add(wt_costs *sum, const wt_costs *part)
{
    sum->requests += part->requests;
    sum->steps += part->steps;
    sum->ideal_steps += part->ideal_steps;
    sum->active_lanes += part->active_lanes;
    sum->lanes += part->lanes;
    sum->idle_lanes += part->idle_lanes;
}

static uint64_t key_of(const wt_site *site)
{
    return wt_hash_mix(wt_site_key(site), (uint64_t)site->kind << 8 | site->space);
}

static bool says(const wt_instruction *instruction, const char *part)
{
    return instruction && strstr(instruction->text, part);
}

static wt_cost_rule rule_of(const wt_site *site, const wt_instruction *instruction)
{
    uint32_t size = site->size_bytes,
             widest = site->space == WT_SHARED ? WIDEST_SHARED_BYTES : WT_SECTOR_BYTES;
    if (site->flags & (WT_BULK | WT_WARPGROUP) || !size || size > widest || size & (size - 1))
        return WT_COST_FIXED;
    if (site->kind != WT_ATOMIC && site->space == WT_GLOBAL) return WT_COST_SECTORS;
    if (site->kind != WT_ATOMIC)
        return site->space == WT_SHARED && !(site->flags & WT_ASYNC) ? WT_COST_PASSES : WT_COST_FIXED;
    /* How often a lock is tried depends on timing. POPC.INC adds up its lanes in one pass. */
    if (says(instruction, ".CAS.") || says(instruction, ".CAS ") || says(instruction, ".EXCH") ||
        says(instruction, ".POPC"))
        return WT_COST_FIXED;
    if (site->space == WT_SHARED) return WT_COST_SHARED_UPDATE;
    return site->space == WT_GLOBAL ? WT_COST_GLOBAL_UPDATE : WT_COST_FIXED;
}

static void meet(site_meter *meter, const wt_site *site, const wt_instruction *instruction)
{
    bool is_strong = instruction && instruction->scope != WT_SCOPE_NONE;
    bool only_updates = site->kind == WT_ATOMIC && instruction && instruction->flags & WT_RESULT_UNUSED;
    *meter = (site_meter){
        .measured = {.site = *site, .rule = rule_of(site, instruction)},
        .is_met = true,
        .may_wait = site->kind != WT_STORE && !only_updates,
        .may_idle =
            site->kind != WT_ATOMIC && !is_strong && !(site->flags & (WT_BULK | WT_WARPGROUP | WT_MATRIX)),
    };
}

/* Updates of one address go one at a time. */
static wt_request_cost with_queue(wt_request_cost cost, const wt_batch *batch, const wt_event *event)
{
    wt_distinct distinct;
    wt_request_addresses(batch, event, event->mask, 1, &distinct);
    for (unsigned i = 0; i < distinct.count; i++)
        cost.steps = WT_MAX(cost.steps, distinct.lanes[i]);
    return cost;
}

static wt_request_cost cost_by_rule(const wt_measured *measured, const wt_batch *batch, const wt_event *event)
{
    if (measured->rule == WT_COST_PASSES) return wt_request_passes(batch, event);
    if (measured->rule == WT_COST_SECTORS) return wt_request_sectors(batch, event);
    if (measured->rule == WT_COST_SHARED_UPDATE) return with_queue((wt_request_cost){1, 1}, batch, event);
    if (measured->rule == WT_COST_GLOBAL_UPDATE)
        return with_queue(wt_request_sectors(batch, event), batch, event);
    bool is_banked = measured->site.space == WT_SHARED || measured->site.space == WT_CLUSTER;
    uint64_t step_bytes = is_banked ? WT_PASS_BYTES : WT_SECTOR_BYTES;
    uint64_t bytes = (uint64_t)measured->site.size_bytes * wt_lane_count(event->mask);
    uint32_t steps = (uint32_t)WT_MAX((bytes + step_bytes - 1) / step_bytes, 1);
    return (wt_request_cost){steps, steps};
}

static bool has_same_pattern(const wt_event *a, const wt_event *b)
{
    return a->mask == b->mask && a->list == WT_NONE && b->list == WT_NONE &&
           (a->address - b->address) % WT_SECTOR_BYTES == 0 && a->lane_stride == b->lane_stride &&
           a->row_stride == b->row_stride && a->row_shift == b->row_shift;
}

static void learn_pattern(site_meter *meter, const wt_batch *batch, const wt_event *event)
{
    wt_measured *measured = &meter->measured;
    meter->last = *event;
    meter->last_cost = cost_by_rule(measured, batch, event);
    if (meter->last_cost.steps > measured->worst_steps) {
        measured->worst_steps = meter->last_cost.steps;
        measured->worst_address = wt_lane_address(batch, event, wt_first_lane(event->mask));
        bool is_strided = event->list == WT_NONE;
        measured->worst_stride = !is_strided ? 0 : event->row_shift ? event->lane_stride : event->row_stride;
    }
}

static bool count_updates(wt_measures *measures, const wt_view *view, const wt_event *event)
{
    wt_distinct distinct;
    wt_request_addresses(view->batch, event, event->mask, 1, &distinct);
    wt_hot_spot spot = {.instruction = key_of(wt_view_site(view, event))};
    for (unsigned i = 0; i < distinct.count; i++) {
        spot.address = distinct.addresses[i];
        spot.updates = (uint64_t)distinct.lanes[i] * event->repeat;
        if (!wt_hot_spots_add(&measures->hot_spots, spot)) return false;
    }
    return true;
}

/* A warp's latest accesses in a row that had at most half its lanes. */
typedef struct {
    uint32_t accesses;
    bool has_gaps; /* some of them were not by the lowest lanes */
} thin_streak;

static bool has_idled(thin_streak *streak, uint32_t mask, unsigned active, unsigned lanes)
{
    if (2 * active > lanes) {
        *streak = (thin_streak){0};
        return false;
    }
    streak->has_gaps |= (mask & (mask + 1)) != 0;
    return ++streak->accesses > (streak->has_gaps ? SHORT_BRANCH : SHORT_FOR_LOWEST_LANES);
}

/* NULL for an event that is not measured. */
static inline site_meter *meter_of(site_meter *meters, const wt_view *view, const wt_event *event)
{
    site_meter *meter = &meters[event->site];
    if (!meter->is_met) {
        if (!wt_site_is_access(wt_view_site(view, event))) return NULL;
        meet(meter, wt_view_site(view, event), view->instructions[event->site]);
    }
    return event->repeat > 1 && meter->may_wait ? NULL : meter;
}

static inline void add_steps(site_meter *meter, const wt_batch *batch, const wt_event *event, uint64_t times)
{
    if (!has_same_pattern(&meter->last, event)) learn_pattern(meter, batch, event);
    meter->measured.costs.steps += times * meter->last_cost.steps;
    meter->measured.costs.ideal_steps += times * meter->last_cost.ideal;
}

/* All that twins have in common, which is all but the steps of global accesses, for so many `blocks`. */
static void measure_twins(site_meter *meters, const wt_view *view, const wt_run *run, uint64_t blocks)
{
    thin_streak streaks[WT_BLOCK_WARPS] = {0};
    for (uint32_t i = 0; i < run->event_count; i++) {
        const wt_event *event = &view->batch->events.items[run->first_event + i];
        site_meter *meter = meter_of(meters, view, event);
        if (!meter) continue;
        uint64_t times = blocks * event->repeat;
        if (meter->measured.site.space != WT_GLOBAL) add_steps(meter, view->batch, event, times);
        unsigned lanes = WT_MIN(view->launch->block_threads - event->warp * WT_WARP_LANES, WT_WARP_LANES);
        unsigned active = wt_lane_count(event->mask);
        bool idles = meter->may_idle && has_idled(&streaks[event->warp], event->mask, active, lanes);
        wt_costs_add(&meter->measured.costs, &(wt_costs){.requests = times,
                                                         .active_lanes = times * active,
                                                         .lanes = times * lanes,
                                                         .idle_lanes = idles ? times * (lanes - active) : 0});
    }
}

static bool measure_run(wt_measures *measures, site_meter *meters, const wt_view *view, const wt_run *run)
{
    if (!wt_run_is_twin(view, run)) {
        const wt_run *end = view->batch->runs.items + view->batch->runs.count;
        uint64_t blocks = 1;
        while (run + blocks != end && wt_run_is_twin(view, run + blocks))
            blocks++;
        measure_twins(meters, view, run, blocks);
    }
    WT_EACH_GLOBAL_EVENT (event, view, run) {
        site_meter *meter = meter_of(meters, view, event);
        if (!meter) continue;
        add_steps(meter, view->batch, event, event->repeat);
        if (meter->measured.rule == WT_COST_GLOBAL_UPDATE && !count_updates(measures, view, event))
            return false;
    }
    return true;
}

static bool add_measured(wt_measures *measures, const wt_measured *part)
{
    if (part->costs.requests == 0) return true;
    if (!wt_array_reserve(&measures->instructions, 1)) return false;
    uint64_t *found = wt_map_insert(&measures->index, key_of(&part->site));
    if (!found) return false;
    if (!*found) {
        measures->instructions.items[measures->instructions.count++] = (wt_measured){0};
        *found = measures->instructions.count;
    }
    wt_measured *sum = &measures->instructions.items[*found - 1];
    wt_costs costs = sum->costs;
    if (part->worst_steps > sum->worst_steps) *sum = *part;
    wt_costs_add(&costs, &part->costs);
    sum->costs = costs;
    wt_costs_add(&measures->total, &part->costs);
    return true;
}

bool wt_measure(wt_measures *measures, const wt_view *view)
{
    const wt_batch *batch = view->batch;
    site_meter *meters = calloc(batch->sites.count + 1, sizeof *meters);
    bool ok = meters;
    for (size_t i = 0; ok && i < batch->runs.count; i++)
        ok = measure_run(measures, meters, view, &batch->runs.items[i]);
    for (size_t i = 0; ok && i < batch->sites.count; i++)
        ok = add_measured(measures, &meters[i].measured);
    free(meters);
    return ok;
}

bool wt_measures_add(wt_measures *measures, const wt_measures *other)
{
    for (size_t i = 0; i < other->instructions.count; i++)
        if (!add_measured(measures, &other->instructions.items[i])) return false;
    return wt_hot_spots_add_all(&measures->hot_spots, &other->hot_spots);
}

const wt_measured *wt_measured_at(const wt_measures *measures, const wt_hot_spot *spot)
{
    return &measures->instructions.items[wt_map_get(&measures->index, spot->instruction) - 1];
}

void wt_measures_free(wt_measures *measures)
{
    free(measures->instructions.items);
    wt_map_free(&measures->index);
    free(measures->hot_spots.slots);
    *measures = (wt_measures){0};
}

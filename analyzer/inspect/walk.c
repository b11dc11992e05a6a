#include "analyzer/inspect/walk.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/inspect/matches.h"

/* One block has one strand, so the callbacks of a scan for it never run at the same time. */
typedef struct {
    wt_walk *walk;
    uint64_t time_ns;
    uint32_t epochs[WT_WARP_LANES];
} walker;

static wt_walk_step *make_step(const walker *self, const wt_view *view, const wt_event *event)
{
    const wt_site *site = wt_view_site(view, event);
    unsigned first_lane = wt_first_lane(event->mask);
    uint32_t kept = wt_lanes_with_values(view->batch, event);
    size_t value_bytes = kept ? (size_t)site->size_bytes * wt_lane_count(event->mask) : 0;
    wt_walk_step *step = calloc(1, sizeof *step + value_bytes);
    if (!step) return NULL;
    step->moment = (wt_moment){wt_event_order(view, event), self->time_ns, self->epochs[first_lane]};
    step->site = *site;
    step->operand = event->operand;
    step->mask = event->mask;
    step->repeat = event->repeat;
    step->access = wt_classify(view, event);
    step->type = (uint8_t)wt_site_type(view, event->site);
    step->specials = wt_event_specials(view->batch, event, step->type);
    step->with_values = kept;
    if (kept) memcpy(step->values, wt_lane_bytes(view->batch, event, first_lane), value_bytes);
    WT_EACH_LANE (lane, event->mask) {
        step->addresses[lane] = wt_lane_address(view->batch, event, lane);
        step->buffers[lane] = step->access.inside;
        if (!step->access.inside && site->space == WT_GLOBAL)
            step->buffers[lane] = wt_lane_target(view, event, lane).buffer;
    }
    return step;
}

/* Drops early steps while the goal is yet to come, or lies late. False if the part to keep is complete. */
static bool make_room(wt_walk *walk)
{
    enum { DROPPED = WT_WALK_MOST_STEPS / 4 };
    if (walk->steps.count < WT_WALK_MOST_STEPS) return true;
    if (!walk->request.is_goal || (walk->has_goal && walk->goal < WT_WALK_MOST_STEPS / 2)) return false;
    for (size_t i = 0; i < DROPPED; i++)
        free(walk->steps.items[i]);
    walk->steps.count -= DROPPED;
    memmove((void *)walk->steps.items, (void *)(walk->steps.items + DROPPED),
            walk->steps.count * sizeof *walk->steps.items);
    walk->skipped += DROPPED;
    if (walk->has_goal) walk->goal -= DROPPED;
    return true;
}

static bool add_step(walker *self, const wt_view *view, const wt_event *event)
{
    wt_walk *walk = self->walk;
    walk->total++;
    if (!make_room(walk)) return true;
    wt_walk_step *step = make_step(self, view, event);
    if (!step || !wt_array_push(&walk->steps, step)) {
        free(step);
        return false;
    }
    if (!walk->has_goal && walk->request.is_goal && walk->request.is_goal(walk->request.context, step)) {
        walk->has_goal = true;
        walk->goal = walk->steps.count - 1;
    }
    return true;
}

static bool wants_chunk(void *context, const wt_launch *launch, const wt_chunk *chunk)
{
    (void)launch;
    uint64_t block = ((const walker *)context)->walk->request.block;
    return chunk->first_block <= block && block <= chunk->last_block;
}

static bool visit(void *context, void *strand, const wt_view *view, wt_error *error)
{
    (void)strand;
    walker *self = context;
    const wt_walk_request *request = &self->walk->request;
    WT_EACH_EVENT (run, event, view->batch) {
        if (run->block != request->block) break;
        self->time_ns = WT_MAX(self->time_ns, event->time_ns);
        if (event->warp != request->warp) continue;
        if (event->mask & request->lanes && !add_step(self, view, event)) return wt_fail_memory(error);
        WT_EACH_LANE (lane, wt_event_joins_block(view, event) ? event->mask : 0)
            self->epochs[lane] += event->repeat;
    }
    return true;
}

bool wt_walk_read(wt_walk *walk, const wt_walk_request *request, wt_error *error)
{
    *walk = (wt_walk){.request = *request};
    walker self = {.walk = walk};
    wt_visitor visitor = {.context = &self, .wants_chunk = wants_chunk, .visit = visit};
    /* One worker, since a damaged trace may put a block in two strands. */
    return wt_scan_launch(request->trace, request->launch->number, 1, &visitor, error);
}

void wt_walk_free(wt_walk *walk)
{
    for (size_t i = 0; i < walk->steps.count; i++)
        free(walk->steps.items[i]);
    free((void *)walk->steps.items);
    *walk = (wt_walk){0};
}

size_t wt_walk_find(const wt_walk *walk, uint64_t order)
{
    size_t low = 0, high = walk->steps.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (walk->steps.items[middle]->moment.order < order)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef struct {
    wt_walk *walk;
    uint64_t first;
} marker;

static bool mark(void *context, void *strand, const wt_match *match, wt_error *error)
{
    (void)strand, (void)error;
    marker *self = context;
    uint64_t order = wt_event_order(match->view, match->event);
    size_t at = wt_walk_find(self->walk, order);
    if (at < self->walk->steps.count && self->walk->steps.items[at]->moment.order == order)
        self->walk->steps.items[at]->matched |= match->mask;
    if (!self->first && match->mask & self->walk->request.lanes) self->first = order;
    return true;
}

static bool is_at(const wt_finding *finding, const wt_site *site, const wt_place *place)
{
    for (size_t i = 0; i < finding->related.count; i++)
        if (finding->related.items[i].role == WT_ROLE_OTHER &&
            wt_place_equal(&finding->related.items[i].place, place))
            return true;
    const wt_finding_side *own = &finding->sides[0];
    return wt_place_equal(&finding->place, place) &&
           (!wt_finding_has_two_sides(finding) || own->site.kind == site->kind);
}

uint32_t wt_walk_finding_lanes(const wt_trace *trace, const wt_finding *finding, const wt_walk_step *step)
{
    wt_place place = wt_place_at(trace, step->site.function, step->site.offset);
    if (!is_at(finding, &step->site, &place) || step->site.kind == WT_ENTER || step->site.kind == WT_EXIT)
        return 0;
    switch (finding->kind) {
    case WT_FINDING_OOB_GLOBAL:
    case WT_FINDING_OOB_SHARED:
    case WT_FINDING_OOB_LOCAL:
        return step->access.oob;
    case WT_FINDING_MISALIGNED:
        return step->access.misaligned;
    case WT_FINDING_NAN_INF:
        return step->specials.nan | (finding->severity == WT_NOTE ? step->specials.inf : 0);
    default:
        return step->mask;
    }
}

bool wt_walk_mark(wt_walk *walk, const wt_search *search, uint64_t *first, wt_error *error)
{
    const wt_walk_request *request = &walk->request;
    wt_warp_lanes lanes = {request->block, request->warp, wt_launch_lanes(request->launch, request->warp)};
    wt_search narrowed = wt_search_narrowed(search, request->launch->number);
    narrowed.within = &(wt_threads){&lanes, 1, 1, false};
    narrowed.by_event = true;
    narrowed.scan.threads = 1;
    const wt_finding *finding = wt_search_sole_finding(search);
    const wt_threads *threads = finding ? wt_finding_threads(finding, request->launch->number) : NULL;
    uint32_t own = threads ? wt_threads_mask(threads, request->block, request->warp) : 0;
    for (size_t i = 0; i < walk->steps.count; i++)
        walk->steps.items[i]->matched =
            own ? own & wt_walk_finding_lanes(request->trace, finding, walk->steps.items[i]) : 0;
    marker self = {walk, 0};
    bool ok = !search->predicate || !wt_predicate_is_about_events(search->predicate) ||
              wt_search_run(&narrowed, &(wt_consumer){.context = &self, .take = mark}, error);
    *first = self.first;
    return ok;
}

wt_action wt_walk_action(const wt_walk_step *step, unsigned lane)
{
    size_t size_bytes = step->with_values >> lane & 1 ? step->site.size_bytes : 0;
    wt_action action = {.site = step->site,
                        .address = step->addresses[lane],
                        .operand = step->operand,
                        .buffer = step->buffers[lane],
                        .repeat = step->repeat,
                        .type = step->type,
                        .value_bytes = (uint8_t)size_bytes};
    memcpy(action.value, step->values + size_bytes * wt_lane_rank(step->mask, lane), size_bytes);
    return action;
}

const char *wt_walk_trouble(const wt_walk_step *step, uint32_t lanes)
{
    if (step->access.freed & lanes) return "freed";
    if (step->access.oob & lanes) return "out of bounds";
    if (step->access.misaligned & lanes) return "misaligned";
    if (step->site.flags & WT_WITHHELD && step->mask & lanes) return "faults";
    if (step->specials.nan & lanes) return "NaN";
    return step->specials.inf & lanes ? "infinite" : NULL;
}

typedef enum { ANY_VALUE, AN_INFINITY, A_NAN } wanted_value;

static uint32_t lanes_with(const wt_walk_step *step, wanted_value wanted)
{
    return wanted == A_NAN ? step->specials.nan : wanted == AN_INFINITY ? step->specials.inf : step->mask;
}

static bool find_load(const wt_walk *walk, size_t before, uint32_t lanes, wanted_value wanted, size_t *load)
{
    for (*load = before; (*load)-- > 0;) {
        const wt_walk_step *step = walk->steps.items[*load];
        if (step->site.kind == WT_LOAD && lanes_with(step, wanted) & lanes) return true;
    }
    return false;
}

bool wt_walk_feeding_load(const wt_walk *walk, size_t store, unsigned lane, size_t *load)
{
    wt_specials stored = walk->steps.items[store]->specials;
    uint32_t lanes = 1U << lane;
    if (stored.nan & lanes) return find_load(walk, store, lanes, A_NAN, load);
    return (stored.inf & lanes && find_load(walk, store, lanes, AN_INFINITY, load)) ||
           find_load(walk, store, lanes, ANY_VALUE, load);
}

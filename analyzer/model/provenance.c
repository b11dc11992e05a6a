/* Which buffer a global access meant. In order of trust: the pointer arguments that the code derives the
 * address from; the buffer in which it lands; the buffer of the other lanes; the nearest one. */
#include <string.h>

#include "analyzer/model/classifier.h"

enum {
    /* The driver carves small buffers out of pages of this size, and puts nothing of its own between them. */
    PAGE_SHIFT = 21,
    /* Variables share their pages with constants that have no name, so only a store this close is theirs. */
    VARIABLE_REACH_BYTES = 4096,
};

/* Further than this from every buffer, an address says nothing about which was meant. */
static const uint64_t farthest_reach_bytes = UINT64_C(1) << 32;

typedef enum { IN_BOUNDS, OUTSIDE, STRAYED, FREED, UNKNOWN } verdict;

typedef struct {
    verdict verdict;
    wt_region meant;
    unsigned slot; /* the pointer that the address derives from, or WT_POINTER_SLOTS */
} judgement;

/* One event, with what its lanes' judgements share. */
typedef struct {
    const wt_view *view;
    const wt_event *event;
    const wt_site *site;
    uint64_t slots;      /* the pointers into known buffers that the address may derive from */
    bool is_doubtful;    /* it may also derive from another */
    bool knows_majority; /* these two are worked out when first needed */
    wt_region majority;
} subject;

static bool is_live(const wt_view *view, wt_region region)
{
    return region.buffer && wt_buffer_is_live(region.buffer, view->launch->position);
}

/* Whether no other buffer can lie within it, so that one comparison settles an access. */
static bool is_plain(const wt_buffer *buffer)
{
    return buffer->kind != WT_MEMORY_INTERNAL && buffer->kind != WT_MEMORY_SYSTEM &&
           buffer->kind != WT_MEMORY_HEAP;
}

static bool may_hold_others(const wt_buffer *buffer)
{
    return buffer->division != WT_UNDIVIDED && buffer->division != WT_BY_GRAPHS;
}

static wt_region region_of(const wt_view *view, const wt_buffer *buffer)
{
    if (!buffer) return (wt_region){0};
    wt_region region = {buffer, wt_buffer_extent(view->trace, buffer, view->launch->position)};
    if (region.span.start != buffer->address)
        region.buffer = wt_allocation_at(view->trace, region.span.start, view->launch->position);
    return region;
}

static wt_region look_up(const wt_view *view, uint64_t address)
{
    return region_of(view, wt_buffer_at(view->trace, address, view->launch->position));
}

static wt_region region_at(const wt_view *view, uint64_t address)
{
    wt_classifier *classifier = view->classifier;
    for (unsigned i = 0; i < WT_RECENT_REGIONS; i++)
        if (wt_span_distance(classifier->recent[i].span, address) == 0 && classifier->recent[i].buffer)
            return classifier->recent[i];
    wt_region region = look_up(view, address);
    if (is_live(view, region) && is_plain(region.buffer) && !may_hold_others(region.buffer))
        classifier->recent[classifier->next_recent++ % WT_RECENT_REGIONS] = region;
    return region;
}

static uint64_t argument_word(const wt_launch *launch, uint64_t slot)
{
    uint64_t word = 0;
    const uint8_t *bytes = wt_launch_bytes(launch, slot * sizeof word, sizeof word);
    if (bytes) memcpy(&word, bytes, sizeof word);
    return word;
}

static void resolve_pointer(const wt_view *view, unsigned slot)
{
    uint64_t pointer = argument_word(view->launch, slot);
    wt_region region = look_up(view, pointer);
    if (!is_live(view, region)) {
        wt_region before = look_up(view, pointer - 1);
        bool starts_freed = region.buffer && region.span.start == pointer;
        if (is_live(view, before) && !starts_freed) region = before; /* a pointer to its end */
    }
    if (region.buffer && !is_plain(region.buffer)) region = (wt_region){0};
    view->classifier->pointers[slot] = region;
    view->classifier->resolved_slots |= UINT64_C(1) << slot;
    const wt_signature *signature = view->launch->signature;
    for (size_t i = 0; pointer && !region.buffer && i < signature->argument_count; i++)
        if (signature->arguments[i].offset == slot * sizeof pointer &&
            signature->arguments[i].kind == WT_ARGUMENT_POINTER)
            view->classifier->doubtful_slots |= UINT64_C(1) << slot;
}

static subject make_subject(const wt_view *view, const wt_event *event)
{
    subject self = {view, event, wt_view_site(view, event), .slots = 0};
    const wt_instruction *instruction = view->instructions[event->site];
    uint64_t slots = instruction ? instruction->address_arguments : 0;
    for (uint64_t left = slots; left; left &= left - 1) {
        unsigned slot = (unsigned)__builtin_ctzll(left);
        if (!(view->classifier->resolved_slots >> slot & 1)) resolve_pointer(view, slot);
        if (view->classifier->pointers[slot].buffer) self.slots |= UINT64_C(1) << slot;
    }
    self.is_doubtful = slots & view->classifier->doubtful_slots;
    return self;
}

uint32_t wt_launch_pointer_into(const wt_launch *launch, wt_span span)
{
    uint64_t slot_count = WT_MIN(launch->event->data_bytes, UINT16_MAX) / sizeof(uint64_t);
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        uint64_t word = argument_word(launch, slot);
        if (span.start <= word && word < span.end) return slot * (uint32_t)sizeof word;
    }
    return WT_NONE;
}

/* The live buffer in which most of the event's lanes land; one that is an argument counts for more. */
static wt_region majority(subject *self)
{
    if (self->knows_majority) return self->majority;
    self->knows_majority = true;
    unsigned best = 0;
    for (uint32_t left = self->event->mask; left;) {
        uint32_t lanes = 1U << wt_first_lane(left);
        wt_region region =
            region_at(self->view, wt_lane_address(self->view->batch, self->event, wt_first_lane(left)));
        if (is_live(self->view, region)) {
            WT_EACH_LANE (lane, left)
                if (wt_span_distance(region.span, wt_lane_address(self->view->batch, self->event, lane)) == 0)
                    lanes |= 1U << lane;
            bool is_argument = wt_launch_pointer_into(self->view->launch, region.span) != WT_NONE;
            unsigned votes = wt_lane_count(lanes) + (is_argument ? WT_WARP_LANES : 0);
            if (votes > best) self->majority = region;
            best = WT_MAX(best, votes);
        }
        left &= ~lanes;
    }
    return self->majority;
}

static judgement judge_by_pointers(const subject *self, wt_span used)
{
    const wt_view *view = self->view;
    judgement nearest = {.verdict = OUTSIDE};
    uint64_t least = UINT64_MAX;
    for (uint64_t left = self->slots; left; left &= left - 1) {
        unsigned slot = (unsigned)__builtin_ctzll(left);
        wt_region region = view->classifier->pointers[slot];
        if (is_live(view, region) && wt_span_holds(region.span, used))
            return (judgement){IN_BOUNDS, region, slot};
        uint64_t distance = wt_span_distance(region.span, used.start);
        if (distance <= least) nearest = (judgement){OUTSIDE, region, slot};
        least = WT_MIN(least, distance);
    }
    wt_region landing = region_at(view, used.start);
    bool lands_live = is_live(view, landing) && wt_span_holds(landing.span, used);
    if (lands_live && (self->is_doubtful || !is_live(view, nearest.meant)))
        return (judgement){IN_BOUNDS, landing, WT_POINTER_SLOTS};
    if (!is_live(view, nearest.meant))
        nearest.verdict = FREED;
    else if (lands_live)
        nearest.verdict = STRAYED;
    return nearest;
}

/* Whether the lanes walk in small even steps, as those of one array do and those of a table of pointers
 * don't. */
static bool walks_one_array(const subject *self)
{
    const wt_event *event = self->event;
    return event->list == WT_NONE && event->lane_stride != 0 && wt_event_is_dense(self->view->batch, event);
}

static bool is_within_reach(const subject *self, wt_region region, uint64_t address)
{
    uint64_t distance = wt_span_distance(region.span, address);
    if (self->site->flags & WT_WITHHELD) return distance <= farthest_reach_bytes;
    if (region.buffer->kind == WT_MEMORY_VARIABLE)
        return self->site->kind != WT_LOAD && distance <= VARIABLE_REACH_BYTES;
    return address >> PAGE_SHIFT == region.span.start >> PAGE_SHIFT ||
           address >> PAGE_SHIFT == (region.span.end - 1) >> PAGE_SHIFT;
}

static judgement judge_live_landing(subject *self, wt_region landing, wt_span used)
{
    const wt_view *view = self->view;
    if (!wt_span_holds(landing.span, used)) {
        /* The system's mappings adjoin, and the heap blocks of one launch can overlap. */
        bool goes_on = !is_plain(landing.buffer) && is_live(view, region_at(view, used.end - 1));
        return (judgement){goes_on ? IN_BOUNDS : OUTSIDE, landing, WT_POINTER_SLOTS};
    }
    if (walks_one_array(self) && is_plain(landing.buffer)) {
        wt_region meant = majority(self);
        if (meant.buffer != landing.buffer && wt_launch_pointer_into(view->launch, meant.span) != WT_NONE &&
            wt_launch_pointer_into(view->launch, landing.span) == WT_NONE)
            return (judgement){STRAYED, meant, WT_POINTER_SLOTS};
    }
    return (judgement){IN_BOUNDS, landing, WT_POINTER_SLOTS};
}

static judgement judge_by_landing(subject *self, wt_span used)
{
    const wt_view *view = self->view;
    wt_region landing = region_at(view, used.start);
    if (is_live(view, landing)) return judge_live_landing(self, landing, used);
    const wt_buffer *padded = wt_padded_buffer_at(view->trace, used.start, view->launch->position);
    if (padded && wt_buffer_is_live(padded, view->launch->position))
        return (judgement){OUTSIDE, region_of(view, padded), WT_POINTER_SLOTS};
    wt_region others = majority(self);
    if (others.buffer && !is_plain(others.buffer) && others.buffer->kind != WT_MEMORY_HEAP)
        others = (wt_region){0};
    if (others.buffer && walks_one_array(self)) return (judgement){OUTSIDE, others, WT_POINTER_SLOTS};
    if (landing.buffer) return (judgement){FREED, landing, WT_POINTER_SLOTS};
    if (others.buffer && is_within_reach(self, others, used.start))
        return (judgement){OUTSIDE, others, WT_POINTER_SLOTS};
    wt_region nearest = region_of(view, wt_buffer_near(view->trace, used.start, view->launch->position));
    if (nearest.buffer && is_within_reach(self, nearest, used.start))
        return (judgement){OUTSIDE, nearest, WT_POINTER_SLOTS};
    return (judgement){self->site->flags & WT_WITHHELD ? OUTSIDE : UNKNOWN, {0}, WT_POINTER_SLOTS};
}

/* Libraries know how tensors are padded, and some read whole vectors or tiles up to there. */
static void excuse_padding(const subject *self, wt_span used, judgement *result)
{
    const wt_view *view = self->view;
    const wt_buffer *meant = result->meant.buffer;
    if (self->site->kind != WT_LOAD || !meant || !wt_span_holds(wt_buffer_padded_span(meant), used)) return;
    wt_place place = wt_place_at(view->trace, self->site->function, self->site->offset);
    if (wt_place_is_in_library(view->trace, view->launch, &place)) result->verdict = IN_BOUNDS;
}

/* Threads that were not recorded may have allocated beside a heap block, or freed it and had a larger one. */
static bool may_be_unseen_heap(const subject *self, const judgement *result)
{
    return result->meant.buffer && result->meant.buffer->kind == WT_MEMORY_HEAP &&
           !(self->site->flags & WT_WITHHELD) && !wt_trace_has_all_threads(self->view->trace);
}

static judgement judge(subject *self, unsigned lane)
{
    wt_span used = wt_used_span(self->view, self->event, lane);
    if (used.start < WT_NULL_REACH_BYTES && self->site->flags & WT_WITHHELD)
        return (judgement){OUTSIDE, {0}, WT_POINTER_SLOTS};
    judgement result = self->slots ? judge_by_pointers(self, used) : judge_by_landing(self, used);
    if (result.verdict == OUTSIDE) excuse_padding(self, used, &result);
    if (result.verdict == OUTSIDE && may_be_unseen_heap(self, &result)) result.verdict = UNKNOWN;
    bool touches_nothing = used.start == used.end && !(self->site->flags & WT_WITHHELD);
    if (touches_nothing) result.verdict = IN_BOUNDS;
    return result;
}

wt_access wt_classify_global(const wt_view *view, const wt_event *event)
{
    wt_region *hit = &view->classifier->hits.items[event->site];
    wt_span span = wt_event_span(view->batch, event);
    if (hit->buffer && wt_span_holds(hit->span, span)) return (wt_access){.inside = hit->buffer};

    subject self = make_subject(view, event);
    wt_access access = {0};
    WT_EACH_LANE (lane, event->mask) {
        judgement result = judge(&self, lane);
        if (result.verdict == IN_BOUNDS && is_live(view, result.meant) &&
            wt_span_holds(result.meant.span, span) && lane == wt_first_lane(event->mask) &&
            result.meant.buffer->kind != WT_MEMORY_INTERNAL) {
            if (is_plain(result.meant.buffer) && (!self.slots || result.slot < WT_POINTER_SLOTS))
                *hit = result.meant;
            return (wt_access){.inside = result.meant.buffer};
        }
        uint32_t bit = 1U << lane;
        if (result.verdict == OUTSIDE || result.verdict == STRAYED) access.oob |= bit;
        if (result.verdict == STRAYED) access.strayed |= bit;
        if (result.verdict == FREED) access.freed |= bit;
        if (result.verdict == UNKNOWN) access.unknown |= bit;
    }
    return access;
}

wt_target wt_global_target(const wt_view *view, const wt_event *event, unsigned lane)
{
    subject self = make_subject(view, event);
    judgement result = judge(&self, lane);
    wt_target target = {result.meant.span, result.meant.buffer, .derived = result.slot < WT_POINTER_SLOTS};
    target.pointer_offset = target.derived ? result.slot * (uint32_t)sizeof(uint64_t)
                                           : wt_launch_pointer_into(view->launch, target.span);
    return target;
}

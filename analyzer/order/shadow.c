#include "analyzer/order/shadow.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/order/verdict.h"

enum {
    WORD_BYTES = 4,
    PAGE_WORDS = 16,
    /* Limits that keep a word which every thread uses from taking quadratic time. They can only hide races.
     */
    MAX_ORDERED = 64,   /* accesses found in order, after which older ones are taken to be */
    MAX_JUDGED = 8,     /* accesses kept that have already been found in a conflict */
    MAX_SUPERSEDED = 4, /* other threads' accesses kept only so that a finding counts those threads too */
};

/* Lanes of one step that touched the same bytes of a word. */
typedef struct {
    const wt_step *step;
    uint32_t reported_with; /* part of the key of the last instruction with which it was reported, or 0 */
    uint32_t next;          /* an index; 0 ends a list */
    uint32_t block, lanes;
    uint8_t bytes;
    bool is_judged, was_cached;
} touch;

typedef struct {
    uint32_t newest[WT_USE_COUNT];
    bool is_written, is_cached;
    bool has_lone_strong; /* a strong access that can conflict with another strong one */
} word_state;

typedef struct {
    word_state words[PAGE_WORDS];
} page;

struct wt_shadow {
    const wt_replaying *replaying;
    const wt_clocks *clocks;
    wt_map page_numbers;
    WT_ARRAY(page) pages;
    uint64_t last_page, last_number; /* a cache of the map; the number is 0 if it holds nothing */
    WT_ARRAY(touch) touches;
    uint32_t unused_touches;
    bool used_values;
};

/* An access to one word: one lane's, or that of several where the lanes of a warp don't race. */
typedef struct {
    const wt_visit *visit;
    word_state *word;
    uint64_t address;
    uint32_t lanes;
    uint64_t reported_with; /* the key of the last instruction with which it was reported, or 0 */
    uint8_t bytes;
    wt_use use;
} probe;

wt_shadow *wt_shadow_new(void)
{
    wt_shadow *shadow = calloc(1, sizeof *shadow);
    if (shadow && wt_array_push(&shadow->touches, (touch){0})) return shadow;
    free(shadow);
    return NULL;
}

void wt_shadow_free(wt_shadow *shadow)
{
    if (!shadow) return;
    wt_map_free(&shadow->page_numbers);
    free(shadow->pages.items);
    free(shadow->touches.items);
    free(shadow);
}

void wt_shadow_reset(wt_shadow *shadow, const wt_replaying *replaying, const wt_clocks *clocks)
{
    shadow->replaying = replaying;
    shadow->clocks = clocks;
    wt_map_clear(&shadow->page_numbers);
    shadow->pages.count = shadow->last_number = shadow->unused_touches = 0;
    shadow->touches.count = 1;
    shadow->used_values = false;
}

bool wt_shadow_used_values(const wt_shadow *shadow)
{
    return shadow->used_values;
}

static word_state *find_word(wt_shadow *shadow, uint64_t word)
{
    if (!shadow->pages.items) return NULL;
    if (!shadow->last_number || shadow->last_page != word / PAGE_WORDS) {
        shadow->last_page = word / PAGE_WORDS;
        shadow->last_number = wt_map_get(&shadow->page_numbers, shadow->last_page);
    }
    return shadow->last_number ? &shadow->pages.items[shadow->last_number - 1].words[word % PAGE_WORDS]
                               : NULL;
}

/* NULL if memory ran out. */
static word_state *add_word(wt_shadow *shadow, uint64_t word)
{
    bool ok = wt_array_reserve(&shadow->pages, 1) &&
              wt_map_set(&shadow->page_numbers, word / PAGE_WORDS, shadow->pages.count + 1);
    if (!ok || !shadow->pages.items) return NULL;
    shadow->pages.items[shadow->pages.count++] = (page){0};
    return find_word(shadow, word);
}

static bool is_checked(const wt_replaying *replaying, uint64_t address)
{
    if (replaying->is_global)
        return !replaying->is_checked || replaying->is_checked(replaying->context, address);
    return address >> 32 == 0 && (address & ((1U << WT_CLUSTER_RANK_SHIFT) - 1)) >= replaying->shared_start;
}

static uint64_t word_count(uint64_t address, uint32_t size_bytes)
{
    return (address % WORD_BYTES + size_bytes + WORD_BYTES - 1) / WORD_BYTES;
}

bool wt_shadow_expect_write(wt_shadow *shadow, const wt_step_log *log, const wt_step *step)
{
    WT_EACH_LANE (lane, step->mask) {
        uint64_t address = wt_step_address(log, step, lane), word = address / WORD_BYTES;
        for (uint64_t end = word + word_count(address, step->origin->size_bytes); word < end; word++) {
            if (!is_checked(shadow->replaying, word * WORD_BYTES)) continue;
            word_state *state = find_word(shadow, word);
            if (!state) state = add_word(shadow, word);
            if (!state) return false;
            state->is_written = true;
            state->has_lone_strong |= !step->origin->is_wide || wt_is_volatile_store(step->origin);
        }
    }
    return true;
}

static uint32_t lanes_in_clock(const wt_shadow *shadow, const probe *new, const touch *old,
                               wt_clock_role role)
{
    const wt_clock *clock = new->visit->knowledge->clocks[role];
    return clock ? wt_clock_knows(shadow->clocks, clock, old->block, old->step->agent, old->step->tick) : 0;
}

static uint32_t unordered_lanes(const wt_shadow *shadow, const probe *new, const touch *old)
{
    const wt_visit *visit = new->visit;
    const wt_step *step = old->step;
    uint32_t lanes = old->lanes;
    if (old->block == visit->block) {
        bool is_copy = step->agent >= WT_COPY_AGENTS;
        if (!is_copy && step->tick < visit->met_at) return 0;
        if (step->warp == visit->step->warp && (!is_copy || visit->step->agent >= WT_COPY_AGENTS))
            lanes &= shadow->replaying->is_global && (step != visit->step || new->use != WT_PLAIN_WRITE)
                         ? 0
                         : ~new->lanes;
    }
    return lanes ? lanes & ~lanes_in_clock(shadow, new, old, WT_KNOWN) : 0;
}

static bool judge(wt_shadow *shadow, probe *new, touch *old, wt_use old_use, uint32_t lanes)
{
    const wt_step_log *logs = shadow->replaying->logs;
    const wt_step *step = new->visit->step;
    /* In a flood, most pairs add nothing: both sides are already in this pair of instructions' race. */
    if (old->reported_with == (uint32_t)step->origin->key && new->reported_with == old->step->origin->key)
        return true;
    wt_conflict conflict = {.first = {&logs[old->block], old->step, wt_first_lane(lanes), old_use},
                            .second = {&logs[new->visit->block], step, wt_first_lane(new->lanes), new->use},
                            .is_seen = !(lanes & ~lanes_in_clock(shadow, new, old, WT_SEEN)),
                            .is_heard = !(lanes & ~lanes_in_clock(shadow, new, old, WT_HEARD)),
                            .was_cached = old->was_cached};
    wt_verdict verdict = wt_judge(&conflict);
    shadow->used_values |= verdict.used_values;
    /* Stores that may be harmless to each other must still be there for the read that races with them all. */
    if (verdict.reason < WT_RACE_CHORUS || shadow->replaying->is_global) old->is_judged = true;
    const wt_step *write = wt_use_writes(old_use) ? old->step : step;
    if (verdict.habit && !wt_races_note_habit(shadow->replaying->races, write->origin, verdict.habit))
        return false;
    if (verdict.reason == WT_RACE_NONE) return true;
    if (verdict.reason == WT_RACE_UNORDERED && lanes == old->lanes) {
        old->reported_with = (uint32_t)step->origin->key;
        new->reported_with = old->step->origin->key;
    }
    wt_racer first = {old->step->origin, conflict.first.log->block, old->step->warp, lanes};
    wt_racer second = {step->origin, conflict.second.log->block, step->warp, new->lanes};
    return wt_races_add(shadow->replaying->races, &first, &second, verdict.reason, new->address);
}

/* Whether whatever races with an access that came before `new` races with `new` as well. Writes of other
 * instructions stay, so that each gets its finding. */
static bool supersedes(const probe *new, const touch *old, wt_use old_use)
{
    const wt_step *step = new->visit->step;
    if (old->bytes & ~new->bytes || old->step == step) return false;
    return wt_use_writes(old_use) ? old->step->origin == step->origin : new->use == WT_PLAIN_WRITE;
}

static bool is_own(const probe *new, const touch *old)
{
    return old->block == new->visit->block && old->step->warp == new->visit->step->warp &&
           old->lanes == new->lanes;
}

static bool compare_with_list(wt_shadow *shadow, probe *new, wt_use use)
{
    unsigned ordered = 0, judged = 0;
    for (uint32_t *link = &new->word->newest[use]; *link &&ordered < MAX_ORDERED;) {
        touch *old = &shadow->touches.items[*link];
        uint32_t lanes = old->bytes & new->bytes ? unordered_lanes(shadow, new, old) : 0;
        if (lanes && !judge(shadow, new, old, use, lanes)) return false;
        bool is_spent = lanes ? old->is_judged && ++judged > MAX_JUDGED
                              : supersedes(new, old, use) && (is_own(new, old) || ordered >= MAX_SUPERSEDED);
        if (is_spent) {
            uint32_t index = *link;
            *link = old->next;
            old->next = shadow->unused_touches;
            shadow->unused_touches = index;
        } else {
            ordered += !lanes || !old->is_judged;
            link = &old->next;
        }
    }
    return true;
}

static bool remember(wt_shadow *shadow, const probe *new)
{
    uint32_t *newest = &new->word->newest[new->use];
    touch *head = &shadow->touches.items[*newest];
    if (head->step == new->visit->step && head->bytes == new->bytes) {
        head->lanes |= new->lanes;
        head->reported_with = 0;
        return true;
    }
    touch made = {.step = new->visit->step,
                  .next = *newest,
                  .block = new->visit->block,
                  .lanes = new->lanes,
                  .bytes = new->bytes,
                  .was_cached = new->word->is_cached};
    if (shadow->unused_touches) {
        *newest = shadow->unused_touches;
        shadow->unused_touches = shadow->touches.items[*newest].next;
        shadow->touches.items[*newest] = made;
        return true;
    }
    if (shadow->touches.count == UINT32_MAX || !wt_array_push(&shadow->touches, made)) return false;
    *newest = (uint32_t)shadow->touches.count - 1;
    return true;
}

static bool access_word(wt_shadow *shadow, probe *new)
{
    for (wt_use use = 0; use < WT_USE_COUNT; use++) {
        if (!new->word->newest[use] || !(wt_use_writes(use) || wt_use_writes(new->use))) continue;
        if (wt_use_is_strong(use) && wt_use_is_strong(new->use) && !new->word->has_lone_strong) continue;
        if (!compare_with_list(shadow, new, use)) return false;
    }
    new->word->is_cached |= new->use == WT_PLAIN_READ;
    return remember(shadow, new);
}

/* Which bytes of the access's `index`th word it uses. */
static uint8_t bytes_of_word(const wt_origin *origin, uint64_t address, uint64_t index)
{
    unsigned skipped = address % WORD_BYTES;
    if (origin->size_bytes <= WT_MAX_VALUE_BYTES) {
        uint64_t used = ((UINT64_C(1) << origin->size_bytes) - 1) & ~(uint64_t)origin->site.unused_bytes;
        return (used << skipped >> index * WORD_BYTES) & 0xf;
    }
    return 0xf; /* a bulk copy is aligned */
}

bool wt_shadow_access(wt_shadow *shadow, const wt_visit *visit)
{
    const wt_origin *origin = visit->step->origin;
    probe new = {.visit = visit, .use = origin->use};
    if (new.use == WT_PLAIN_READ && wt_races_habit(shadow->replaying->races, origin, WT_HABIT_PEEKS))
        new.use = WT_STRONG_READ;
    bool is_one = shadow->replaying->is_global && visit->step->list == WT_NONE && !visit->step->lane_stride &&
                  !visit->step->row_stride && visit->step->values == WT_NONE;
    WT_EACH_LANE (lane, is_one ? visit->lanes & -visit->lanes : visit->lanes) {
        uint64_t address = wt_step_address(&shadow->replaying->logs[visit->block], visit->step, lane);
        new.lanes = is_one ? visit->lanes : 1U << lane;
        new.reported_with = 0;
        for (uint64_t i = 0, count = word_count(address, origin->size_bytes); i < count; i++) {
            new.word = find_word(shadow, address / WORD_BYTES + i);
            if (!new.word || !new.word->is_written) continue;
            new.bytes = bytes_of_word(origin, address, i);
            new.address = i ? (address / WORD_BYTES + i) * WORD_BYTES : address;
            if (new.bytes && !access_word(shadow, &new)) return false;
        }
    }
    return true;
}

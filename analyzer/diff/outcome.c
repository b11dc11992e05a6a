/* Compares what two launches left in global memory. If the written words do not fit in memory, they are split
 * by a hash and the launches are read once for each share. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/diff/compare.h"
#include "analyzer/model/scan.h"
#include "analyzer/model/values.h"

enum { WORD_BYTES = 8, HALF_BYTES = 4, HALVES = 2, MOST_SHARES = 32, SHARE_SHIFT = 12 };

typedef struct {
    uint64_t block;
    uint32_t function, offset;
    uint16_t thread;
    uint8_t kind, type;
} writer;

/* What one run did to an aligned word. */
typedef struct {
    uint64_t address;
    const wt_buffer *buffer;
    uint8_t bytes[WORD_BYTES];
    uint8_t written, unknown; /* a bit for each byte */
    writer last[HALVES];
} word;

typedef struct {
    uint64_t base;
    word side[WT_SIDES];
} word_pair;

typedef struct {
    const wt_pair *pair;
    wt_outcome *outcome;
    wt_side side;
    uint64_t share, shares;
    bool overflowed;
    wt_map index; /* to 1 + the index among `words` */
    WT_ARRAY(word_pair) words;
    bool other_addresses, other_values;
    uint64_t value_balance; /* the good run's differing values, hashed and summed, less the bad run's */
} comparison;

static word *find_word(comparison *self, wt_name name)
{
    uint64_t *slot =
        wt_map_insert(&self->index, wt_hash_mix(wt_hash_mix(0, name.base), name.offset / WORD_BYTES));
    if (!slot) return NULL;
    if (!*slot) {
        self->overflowed = self->words.count * sizeof(word_pair) > self->pair->request->memory_bytes;
        if (self->overflowed || !wt_array_push(&self->words, (word_pair){.base = name.base})) return NULL;
        *slot = self->words.count;
    }
    return &self->words.items[*slot - 1].side[self->side];
}

/* Which of two threads wrote last is not known, so a byte that they set differently has no value. */
static void write_byte(word *target, unsigned at, const uint8_t *value, const writer *by)
{
    const writer *last = &target->last[at / HALF_BYTES];
    bool contested = value && target->written >> at & 1 && target->bytes[at] != *value &&
                     (last->block != by->block || last->thread != by->thread);
    if (!value || contested) target->unknown |= 1U << at;
    if (value) target->bytes[at] = *value;
    target->written |= 1U << at;
}

static bool write_lane(comparison *self, const wt_view *view, const wt_event *event, unsigned lane,
                       const wt_buffer *buffer, const writer *by)
{
    uint64_t address = wt_lane_address(view->batch, event, lane);
    const uint8_t *value = wt_lane_value(view->batch, event, lane);
    wt_name name = wt_name_address(self->pair, self->side, WT_GLOBAL, buffer, address);
    uint32_t size_bytes = wt_view_site(view, event)->size_bytes;
    for (uint32_t done = 0, part; done < size_bytes; done += part, name.offset += part) {
        unsigned start = name.offset % WORD_BYTES;
        part = WT_MIN(size_bytes - done, WORD_BYTES - start);
        if (wt_hash_mix(name.base, name.offset >> SHARE_SHIFT) % self->shares != self->share) continue;
        word *target = find_word(self, name);
        if (!target) return false;
        target->address = address + done - start;
        target->buffer = buffer;
        for (unsigned i = 0; i < part; i++)
            write_byte(target, start + i, value ? value + done + i : NULL, by);
        target->last[start / HALF_BYTES] = target->last[(start + part - 1) / HALF_BYTES] = *by;
    }
    return true;
}

static bool visit(void *context, void *strand, const wt_view *view, wt_error *error)
{
    (void)strand;
    const wt_batch *batch = view->batch;
    WT_EACH_EVENT (run, event, batch) {
        const wt_site *site = wt_view_site(view, event);
        if (!wt_site_writes_global(site)) continue;
        const wt_buffer *inside = wt_classify(view, event).inside;
        writer by = {run->block, site->function, site->offset,
                     0,          site->kind,     (uint8_t)wt_site_type(view, event->site)};
        WT_EACH_LANE (lane, event->mask) {
            const wt_buffer *buffer = inside ? inside : wt_lane_target(view, event, lane).buffer;
            if (buffer && buffer->kind == WT_MEMORY_INTERNAL) continue;
            by.thread = (uint16_t)(event->warp * WT_WARP_LANES + lane);
            if (!write_lane(context, view, event, lane, buffer, &by)) return wt_fail_memory(error);
        }
    }
    return true;
}

static bool add_difference(comparison *self, const word_pair *words, unsigned start, unsigned size_bytes,
                           wt_parting_kind kind)
{
    wt_difference difference = {.kind = kind};
    uint8_t part = (uint8_t)(((1U << size_bytes) - 1) << start);
    for (wt_side side = 0; side < WT_SIDES; side++) {
        const word *own = &words->side[side];
        uint8_t written = own->written & part;
        if (kind == WT_PARTS_IN_FLOW) written &= ~words->side[side == WT_GOOD ? WT_BAD : WT_GOOD].written;
        if (!written) continue;
        const writer *by = &own->last[wt_first_lane(written) / HALF_BYTES];
        difference.acts[side] = true;
        difference.side = side;
        difference.thread = (wt_thread){by->block, by->thread};
        wt_action *action = &difference.action[side];
        *action = (wt_action){{by->function, by->offset, size_bytes, .kind = by->kind, .space = WT_GLOBAL},
                              own->address + start,
                              .buffer = own->buffer,
                              .repeat = 1,
                              .type = by->type};
        if ((own->written & ~own->unknown & part) == part) action->value_bytes = (uint8_t)size_bytes;
        memcpy(action->value, own->bytes + start, size_bytes);
    }
    return wt_partings_add(&self->outcome->partings, self->pair, &difference);
}

static uint64_t hash_value(const word_pair *words, wt_side side, unsigned start, unsigned size_bytes)
{
    uint64_t bits = 0;
    memcpy(&bits, words->side[side].bytes + start, size_bytes);
    return wt_hash_mix(wt_hash_mix(0, words->base), bits);
}

static bool compare_word(comparison *self, word_pair *words)
{
    word *good = &words->side[WT_GOOD], *bad = &words->side[WT_BAD];
    uint8_t ignored = good->unknown | bad->unknown | (good->written ^ bad->written);
    self->outcome->partial |= good->unknown || bad->unknown;
    uint8_t masked[WORD_BYTES];
    for (unsigned at = 0; at < WORD_BYTES; at++)
        masked[at] = ignored >> at & 1 ? good->bytes[at] : bad->bytes[at];

    /* The halves may be a pointer or a double; otherwise each has its own writer and type. */
    wt_value_type type = bad->last[0].type;
    bool same_whole = wt_same_value(self->pair, good->bytes, masked, WORD_BYTES, good->last[0].type, type) &&
                      type == bad->last[1].type;
    unsigned size_bytes = type == WT_TYPE_F64 ? WORD_BYTES : HALF_BYTES;
    for (unsigned start = 0; start < WORD_BYTES; start += size_bytes) {
        unsigned half = start / HALF_BYTES;
        if ((good->written ^ bad->written) >> start & ((1U << size_bytes) - 1)) {
            self->other_addresses = true;
            if (!add_difference(self, words, start, size_bytes, WT_PARTS_IN_FLOW)) return false;
        } else if (!same_whole && !wt_same_value(self->pair, good->bytes + start, masked + start, size_bytes,
                                                 good->last[half].type, bad->last[half].type)) {
            self->other_values = true;
            self->value_balance +=
                hash_value(words, WT_GOOD, start, size_bytes) - hash_value(words, WT_BAD, start, size_bytes);
            if (!add_difference(self, words, start, size_bytes, WT_PARTS_IN_VALUE)) return false;
        }
    }
    return true;
}

static bool stores_globally(void *context, const wt_launch *launch, const wt_chunk *chunk)
{
    (void)context, (void)launch;
    return chunk->spaces & 1U << WT_GLOBAL && chunk->kinds & (1U << WT_STORE | 1U << WT_ATOMIC);
}

static bool compare_shares(comparison *self, wt_error *error)
{
    const wt_pair *pair = self->pair;
    wt_visitor visitor = {self, .wants_chunk = stores_globally, .visit = visit};
    for (self->share = 0; self->share < self->shares; self->share++) {
        wt_map_clear(&self->index);
        self->words.count = 0;
        for (self->side = 0; self->side < WT_SIDES; self->side++)
            if (!wt_scan_launch(pair->request->trace[self->side], pair->launch[self->side]->number, 1,
                                &visitor, error))
                return false;
        for (size_t i = 0; i < self->words.count; i++)
            if (!compare_word(self, &self->words.items[i])) return wt_fail_memory(error);
    }
    if (self->other_addresses || self->value_balance)
        self->outcome->kind = WT_OUTCOME_DIFFERENT;
    else
        self->outcome->kind = self->other_values ? WT_OUTCOME_PERMUTED : WT_OUTCOME_SAME;
    return true;
}

bool wt_compare_outcome(const wt_pair *pair, wt_outcome *outcome, wt_error *error)
{
    outcome->partial =
        (pair->launch[WT_GOOD]->code_flags | pair->launch[WT_BAD]->code_flags) & WT_WRITES_GLOBAL_UNSEEN;
    for (uint64_t shares = 1; shares <= MOST_SHARES; shares *= 2) {
        comparison self = {pair, outcome, .shares = shares};
        bool ok = compare_shares(&self, error);
        wt_map_free(&self.index);
        free(self.words.items);
        if (!self.overflowed) {
            wt_partings_rank(&outcome->partings);
            return ok;
        }
        wt_partings_free(&outcome->partings);
    }
    outcome->kind = WT_OUTCOME_TOO_LARGE;
    return true;
}

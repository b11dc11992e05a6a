#include "format/codec/decode.h"

#include "format/codec/packing.h"

typedef struct {
    wt_cursor streams[WT_CODEC_STREAMS], plain;
    wt_batch *batch;
    uint32_t missing_lanes[WT_BLOCK_WARPS]; /* that the launch's blocks don't have */
    bool out_of_memory;
} decoding;

static bool got_memory(decoding *d, bool reserved)
{
    d->out_of_memory |= !reserved;
    return reserved;
}

static uint32_t take_u32(wt_cursor *in)
{
    return (uint32_t)wt_take_at_most(in, UINT32_MAX);
}

static bool take_sites(decoding *d, size_t function_count)
{
    wt_cursor *in = &d->streams[WT_CODEC_LAYOUT];
    size_t count = wt_take_at_most(in, WT_MIN(in->left, WT_BATCH_MAX_EVENTS));
    if (!got_memory(d, wt_array_reserve(&d->batch->sites, count))) return false;
    uint32_t offset = 0;
    for (size_t i = 0; i < count; i++) {
        wt_site *site = &d->batch->sites.items[d->batch->sites.count++];
        site->function = (uint32_t)wt_take_at_most(in, WT_MIN(function_count, UINT32_MAX)) - 1;
        site->offset = offset += (uint32_t)wt_take_signed(in);
        site->kind = (uint8_t)wt_take_at_most(in, UINT8_MAX);
        site->space = (uint8_t)wt_take_at_most(in, UINT8_MAX);
        site->flags = (uint16_t)wt_take_at_most(in, UINT16_MAX);
        site->size_bytes = take_u32(in);
        site->unused_bytes = take_u32(in);
    }
    return !in->failed;
}

static bool take_runs(decoding *d, uint64_t blocks, uint32_t *event_count)
{
    wt_cursor *in = &d->streams[WT_CODEC_LAYOUT];
    size_t count = wt_take_at_most(in, WT_MIN(in->left, WT_BATCH_MAX_EVENTS));
    if (!got_memory(d, wt_array_reserve(&d->batch->runs, count))) return false;
    uint64_t next_block = 0;
    for (size_t i = 0; i < count; i++) {
        if (next_block >= blocks) return false;
        uint64_t block = next_block + wt_take_at_most(in, blocks - 1 - next_block);
        uint32_t length = (uint32_t)wt_take_at_most(in, (WT_BATCH_MAX_EVENTS - *event_count) << 1 | 1);
        d->batch->runs.items[d->batch->runs.count++] = (wt_run){block, *event_count, length >> 1, length & 1};
        *event_count += length >> 1;
        next_block = block + 1;
    }
    return count && !in->failed;
}

/* The earlier event that a copy is made of, or WT_NONE. */
static uint32_t take_original(decoding *d, const wt_predictor *p)
{
    uint32_t distance = (uint32_t)wt_take_at_most(&d->streams[WT_CODEC_LANES], p->index);
    return distance ? p->index - distance : p->reference;
}

static bool take_list(decoding *d, const wt_predictor *p, wt_event *event, wt_form form, uint64_t anchor)
{
    wt_batch *batch = d->batch;
    unsigned count = wt_lane_count(event->mask);
    if (!count || form == WT_FORM_PLAIN || batch->addresses.count + count > WT_BATCH_MAX_ADDRESSES ||
        !got_memory(d, wt_array_reserve(&batch->addresses, count)))
        return false;
    event->list = (uint32_t)batch->addresses.count;
    event->address = 0;
    event->lane_stride = event->row_stride = 0;
    event->row_shift = WT_SINGLE_ROW;
    uint64_t *list = batch->addresses.items + event->list;
    batch->addresses.count += count;
    if (form == WT_FORM_PACKED) {
        wt_unpack(&d->streams[WT_CODEC_LANES], &d->plain, anchor, list, count);
        return true;
    }
    uint32_t index = take_original(d, p);
    if (index == WT_NONE) return false;
    const wt_event *original = &p->events[index];
    if (original->list == WT_NONE || wt_lane_count(original->mask) != count) return false;
    const uint64_t *old = batch->addresses.items + original->list, move = anchor - p->trails[index].anchor;
    for (unsigned i = 0; i < count; i++)
        list[i] = old[i] + move;
    return true;
}

static bool take_packed_values(decoding *d, uint8_t *values, size_t size, unsigned element_bytes)
{
    if (!element_bytes) return false;
    uint64_t numbers[WT_MAX_VALUE_ELEMENTS], lowest = wt_take_varint(&d->streams[WT_CODEC_LANES]);
    size_t count = size / element_bytes;
    wt_unpack(&d->streams[WT_CODEC_LANES], &d->plain, lowest, numbers, count);
    /* Each store's upper bytes are overwritten by the next, and the last one's fall in spare room. */
    for (size_t i = 0; i < count; i++)
        memcpy(values + i * element_bytes, &numbers[i], sizeof *numbers);
    return true;
}

static bool take_plain(decoding *d, uint8_t *to, size_t size)
{
    wt_cursor stored = wt_take_bytes(&d->plain, size);
    if (!stored.failed) memcpy(to, stored.at, size);
    return !stored.failed;
}

static bool take_sparse_values(decoding *d, uint8_t *values, size_t lane_bytes, unsigned lane_count)
{
    wt_cursor *in = &d->streams[WT_CODEC_LANES];
    memset(values, 0, lane_bytes * lane_count);
    const uint8_t *previous = NULL;
    for (uint64_t left = wt_take_at_most(in, lane_count), rank = 0; left; left--, rank++) {
        uint64_t item = wt_take_at_most(in, 2 * WT_WARP_LANES - 1);
        bool repeats = item & 1;
        rank += item >> 1;
        if (rank >= lane_count || (repeats && !previous)) return false;
        uint8_t *value = values + rank * lane_bytes;
        if (repeats)
            memcpy(value, previous, lane_bytes);
        else if (!take_plain(d, value, lane_bytes))
            return false;
        previous = value;
    }
    return true;
}

static bool take_values(decoding *d, const wt_predictor *p, wt_event *event, uint8_t forms)
{
    wt_form form = forms >> WT_FORM_BITS & WT_FORM_MASK;
    event->is_sparse = forms & WT_FORMS_SPARSE;
    wt_batch *batch = d->batch;
    uint32_t lane_bytes = p->sites[event->site].size_bytes;
    size_t size = (size_t)lane_bytes * wt_lane_count(event->mask);
    if (!size || lane_bytes > WT_MAX_VALUE_BYTES || batch->values.count + size > WT_BATCH_MAX_VALUE_BYTES ||
        !got_memory(d, wt_array_reserve(&batch->values, size + sizeof(uint64_t))))
        return false;
    event->values = (uint32_t)batch->values.count;
    uint8_t *values = batch->values.items + event->values;
    batch->values.count += size;
    if (event->is_sparse && form != WT_FORM_COPY)
        return form == WT_FORM_PLAIN && take_sparse_values(d, values, lane_bytes, wt_lane_count(event->mask));
    if (form == WT_FORM_PACKED) return take_packed_values(d, values, size, wt_element_bytes(lane_bytes));
    if (form == WT_FORM_PLAIN) return take_plain(d, values, size);
    uint32_t index = take_original(d, p);
    if (index == WT_NONE) return false;
    const wt_event *original = &p->events[index];
    if (original->values == WT_NONE ||
        (size_t)p->sites[original->site].size_bytes * wt_lane_count(original->mask) != size)
        return false;
    memcpy(values, batch->values.items + original->values, size);
    return true;
}

/* Puts right the fields that the control stream holds, other than the place. Returns the forms. */
static uint8_t take_corrections(wt_cursor *in, unsigned misses, wt_event *event, uint8_t forms)
{
    if (misses & WT_MISS_MASK) event->mask = (uint32_t)wt_take_fixed(in, sizeof event->mask);
    if (misses & WT_MISS_FORMS) forms = (uint8_t)wt_take_at_most(in, WT_FORMS_ALL);
    if (misses & WT_MISS_STRIDES) {
        event->lane_stride = (int32_t)wt_take_signed(in);
        event->row_stride = (int32_t)wt_take_signed(in);
        event->row_shift = (uint8_t)wt_take_at_most(in, WT_SINGLE_ROW);
    }
    if (misses & WT_MISS_REPEAT) event->repeat = take_u32(in);
    return forms;
}

/* Inlined twice, so that the copy for events without misses has none of their tests. */
__attribute__((always_inline)) static inline bool take_event(decoding *d, wt_predictor *p, unsigned misses)
{
    wt_cursor *control = &d->streams[WT_CODEC_CONTROL];
    uint32_t site = wt_reference_event(p)->site;
    uint8_t warp = wt_guess_warp(p);
    if (misses & WT_MISS_PLACE) {
        site = p->site + (uint32_t)wt_take_signed(control);
        warp = (p->warp + wt_take_varint(control)) % WT_BLOCK_WARPS;
        if (site >= d->batch->sites.count) return false;
        wt_predictor_relocate(p, site, warp);
    }
    wt_event *event = &d->batch->events.items[p->index];
    *event = *wt_reference_event(p);
    event->site = site;
    event->warp = warp;
    event->list = event->values = WT_NONE;
    event->is_sparse = false;
    uint8_t forms = wt_reference_trail(p)->forms;
    if (misses) forms = take_corrections(control, misses, event, forms);
    if ((misses && (!event->mask || !event->repeat)) || event->mask & d->missing_lanes[warp]) return false;

    uint64_t anchor = wt_guess_anchor(p, site);
    if (misses & WT_MISS_ANCHOR) {
        anchor += wt_take_signed(&d->streams[WT_CODEC_ANCHORS]);
        wt_learn_anchor(p, site, anchor);
    }
    event->address = anchor;
    event->operand = wt_guess_operand(p, site);
    if (misses & WT_MISS_OPERAND) event->operand += wt_take_signed(&d->streams[WT_CODEC_OPERANDS]);
    event->time_ns = misses &WT_MISS_TIME ? p->time_ns += wt_take_signed(&d->streams[WT_CODEC_TIMES]) : 0;

    if (forms & WT_FORM_MASK && !take_list(d, p, event, forms & WT_FORM_MASK, anchor)) return false;
    if (forms >> WT_FORM_BITS && !take_values(d, p, event, forms)) return false;
    wt_predictor_advance(p, event, anchor, forms);
    return true;
}

/* What take_event comes to while the guesses follow an earlier run warp for warp, as in most of a regular
 * trace. Returns how many events it took, which may be none. */
static uint32_t copy_hits(wt_event *events, wt_predictor *p, uint32_t most)
{
    if (p->reference == WT_NONE || wt_guess_warp(p) != events[p->reference].warp) return 0;
    const wt_event *from = &events[p->reference];
    const wt_trail *trail = &p->trails[p->reference];
    const wt_run *followed = &p->runs[trail->run];
    uint64_t gap = p->runs[p->run].block - followed->block;
    uint32_t index = p->index, run = p->run;
    uint32_t end = index + WT_MIN(most, followed->first_event + followed->event_count - p->reference);
    wt_site_history *histories = p->histories;
    const wt_site *sites = p->sites;
    wt_trail *next_trail = &p->trails[index];
    for (wt_event *to = &events[index]; index < end; from++, to++, trail++) {
        wt_site_history *history = &histories[from->site];
        if (trail->forms || history->gap != gap) break;
        uint64_t anchor = trail->anchor + history->step;
        uint64_t operand = sites[from->site].kind == WT_ENTER ? history->operand : from->operand;
        history->operand = operand;
        history->latest = history->latest_of_warp[from->warp] = ++index;
        *next_trail++ = (wt_trail){anchor, run, 0, trail->warp_step};
        *to = *from;
        to->address = anchor;
        to->operand = operand;
        to->time_ns = 0;
    }
    uint32_t count = index - p->index;
    if (!count) return 0;
    p->index = index;
    p->reference += count;
    p->site = events[index - 1].site;
    p->warp = events[index - 1].warp;
    return count;
}

static bool take_hits(decoding *d, wt_predictor *p, uint32_t count)
{
    while (count && (count -= copy_hits(d->batch->events.items, p, count))) {
        if (!take_event(d, p, 0)) return false;
        count--;
    }
    return true;
}

static bool take_events(decoding *d, wt_predictor_memory *memory, uint32_t event_count)
{
    wt_batch *batch = d->batch;
    wt_predictor predictor;
    if ((event_count && !batch->sites.count) ||
        !got_memory(d, wt_array_reserve(&batch->events, event_count) &&
                           wt_predictor_start(&predictor, memory, batch, event_count)))
        return false;
    wt_cursor *control = &d->streams[WT_CODEC_CONTROL];
    uint64_t hits = wt_take_varint(control);
    for (uint32_t run = 0; run < batch->runs.count; run++) {
        uint32_t count = batch->runs.items[run].event_count;
        if (count) wt_predictor_enter_run(&predictor, run);
        while (count) {
            uint32_t guessed = (uint32_t)WT_MIN(hits, count);
            if (!take_hits(d, &predictor, guessed)) return false;
            hits -= guessed;
            count -= guessed;
            if (!count) break;
            count--;
            unsigned misses = (unsigned)wt_take_at_most(control, WT_MISS_ALL);
            if (!misses || !take_event(d, &predictor, misses)) return false;
            hits = wt_take_varint(control);
        }
    }
    batch->events.count = event_count;
    return !hits;
}

static bool is_used_up(const wt_cursor *cursor)
{
    return !cursor->failed && !cursor->left;
}

bool wt_decode_batch(const wt_sections *sections, const wt_batch_bounds *bounds, wt_predictor_memory *memory,
                     wt_batch *batch, wt_error *error)
{
    wt_batch_clear(batch);
    decoding d = {.plain = sections->plain, .batch = batch};
    wt_cursor in = sections->deflated;
    for (size_t i = 0; i < WT_CODEC_STREAMS; i++)
        d.streams[i] = wt_take_sized(&in);
    for (unsigned warp = 0; warp < WT_BLOCK_WARPS; warp++)
        d.missing_lanes[warp] = wt_missing_lanes(bounds->size.block_threads, warp);
    uint32_t event_count = 0;
    bool good = take_sites(&d, bounds->function_count) && take_runs(&d, bounds->size.blocks, &event_count) &&
                take_events(&d, memory, event_count) && is_used_up(&d.plain);
    for (size_t i = 0; i < WT_CODEC_STREAMS; i++)
        good &= is_used_up(&d.streams[i]);
    if (d.out_of_memory) return wt_fail_memory(error);
    return good || wt_fail(error, "malformed events");
}

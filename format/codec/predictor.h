/* The guesses that the encoder and the decoder both make, so that only what differs is stored.
 *
 * Each event is guessed from an earlier one, its reference. The reference moves forward in step with the
 * events, so one rule follows the previous block, the previous warp or the previous turn of a loop. Stored
 * traces depend on every detail here; docs/format.md states them. */
#ifndef WT_FORMAT_CODEC_PREDICTOR_H
#define WT_FORMAT_CODEC_PREDICTOR_H

#include "format/batch.h"

/* The parts of the deflated section. Like is kept with like, so that zlib finds the periods. */
typedef enum {
    WT_CODEC_LAYOUT,
    WT_CODEC_CONTROL,
    WT_CODEC_ANCHORS,
    WT_CODEC_OPERANDS,
    WT_CODEC_TIMES,
    WT_CODEC_LANES,
    WT_CODEC_STREAMS
} wt_codec_stream;

/* What was guessed wrong. The rarest come last, as they take a second byte. */
typedef enum {
    WT_MISS_PLACE = 1 << 0, /* the site or the warp */
    WT_MISS_MASK = 1 << 1,
    WT_MISS_FORMS = 1 << 2,
    WT_MISS_STRIDES = 1 << 3,
    WT_MISS_ANCHOR = 1 << 4,
    WT_MISS_OPERAND = 1 << 5,
    WT_MISS_TIME = 1 << 6,
    WT_MISS_REPEAT = 1 << 7,
    WT_MISS_ALL = (1 << 8) - 1,
} wt_miss;

/* How an event's address list, or its values, are stored. */
typedef enum { WT_FORM_NONE, WT_FORM_COPY, WT_FORM_PACKED, WT_FORM_PLAIN } wt_form;
enum {
    WT_FORM_BITS = 2,
    WT_FORM_MASK = (1 << WT_FORM_BITS) - 1,
    WT_FORMS_SPARSE = 1 << 2 * WT_FORM_BITS, /* the values are a copy, or the plain bytes of some lanes */
    WT_FORMS_ALL = 2 * WT_FORMS_SPARSE - 1,
};

/* What is remembered of an event beside the event itself. */
typedef struct {
    uint64_t anchor; /* its address, or the lowest of its list */
    uint32_t run;
    uint8_t forms;     /* the list's | the values' << WT_FORM_BITS | WT_FORMS_SPARSE */
    uint8_t warp_step; /* from the event before it in its run */
} wt_trail;

typedef struct {
    uint64_t gap, step; /* the anchor moves by `step` from a reference that is `gap` blocks back */
    uint64_t step_in_block, step_per_block;
    uint64_t operand;
    uint32_t latest, latest_of_warp[WT_BLOCK_WARPS]; /* an event's index plus one, or 0 */
} wt_site_history;

/* Starts zeroed, and can be reused. */
typedef struct {
    WT_ARRAY(wt_trail) trails;
    WT_ARRAY(wt_site_history) sites;
} wt_predictor_memory;

/* The state during one batch. The batch's sites and runs are complete, and its events up to `index`. */
typedef struct {
    const wt_event *events;
    const wt_site *sites;
    const wt_run *runs;
    wt_trail *trails;
    wt_site_history *histories;
    uint32_t index, run;
    uint32_t reference; /* WT_NONE at the first event alone */
    uint32_t run_start; /* of the latest run that has events */
    uint32_t site;      /* the previous event's */
    uint8_t warp;       /* likewise, but 0 at a run's start */
    uint64_t time_ns;   /* the latest that was not 0 */
} wt_predictor;

/* False if memory ran out. */
bool wt_predictor_start(wt_predictor *predictor, wt_predictor_memory *memory, const wt_batch *batch,
                        size_t event_count);
void wt_predictor_memory_free(wt_predictor_memory *memory);

/* Call for each run that has events. */
static inline void wt_predictor_enter_run(wt_predictor *p, uint32_t run)
{
    if (p->index) p->reference = p->run_start;
    p->run_start = p->index;
    p->run = run;
    p->warp = 0;
}

static inline const wt_event *wt_reference_event(const wt_predictor *p)
{
    static const wt_event blank = {
        .mask = UINT32_MAX, .repeat = 1, .list = WT_NONE, .values = WT_NONE, .row_shift = WT_SINGLE_ROW};
    return p->reference == WT_NONE ? &blank : &p->events[p->reference];
}

static inline const wt_trail *wt_reference_trail(const wt_predictor *p)
{
    static const wt_trail blank;
    return p->reference == WT_NONE ? &blank : &p->trails[p->reference];
}

static inline uint8_t wt_guess_warp(const wt_predictor *p)
{
    return (p->warp + wt_reference_trail(p)->warp_step) % WT_BLOCK_WARPS;
}

/* After WT_MISS_PLACE: takes the most similar earlier event as the reference. */
static inline void wt_predictor_relocate(wt_predictor *p, uint32_t site, uint8_t warp)
{
    const wt_site_history *history = &p->histories[site];
    uint32_t after = history->latest_of_warp[warp];
    if (!after) after = history->latest ? history->latest : p->index;
    p->reference = after - 1;
}

static inline uint64_t wt_guess_anchor(wt_predictor *p, uint32_t site)
{
    wt_site_history *history = &p->histories[site];
    const wt_trail *trail = wt_reference_trail(p);
    uint64_t gap = p->runs[p->run].block - p->runs[trail->run].block;
    if (gap != history->gap) {
        history->gap = gap;
        history->step = gap ? history->step_per_block * gap : history->step_in_block;
    }
    return trail->anchor + history->step;
}

/* After WT_MISS_ANCHOR. Blocks are below 2^63, so the gap is positive as a signed number. */
static inline void wt_learn_anchor(wt_predictor *p, uint32_t site, uint64_t anchor)
{
    wt_site_history *history = &p->histories[site];
    if (!history->latest) return;
    history->step = anchor - wt_reference_trail(p)->anchor;
    int64_t step = (int64_t)history->step, gap = (int64_t)history->gap;
    if (!gap)
        history->step_in_block = history->step;
    else if (step % gap == 0)
        history->step_per_block = (uint64_t)(step / gap);
}

/* A block's warps share an SM, which says nothing about the next block's. */
static inline uint64_t wt_guess_operand(const wt_predictor *p, uint32_t site)
{
    const wt_site_history *history = &p->histories[site];
    return p->sites[site].kind == WT_ENTER || !history->latest ? history->operand
                                                               : wt_reference_event(p)->operand;
}

/* Notes the finished event, and moves to the next. */
static inline void wt_predictor_advance(wt_predictor *p, const wt_event *event, uint64_t anchor,
                                        uint8_t forms)
{
    uint8_t warp_step = (uint8_t)(event->warp - p->warp) % WT_BLOCK_WARPS;
    p->trails[p->index++] = (wt_trail){anchor, p->run, forms, warp_step};
    wt_site_history *history = &p->histories[event->site];
    history->latest = history->latest_of_warp[event->warp] = p->index;
    history->operand = event->operand;
    p->site = event->site;
    p->warp = event->warp;
    p->reference++;
}

#endif

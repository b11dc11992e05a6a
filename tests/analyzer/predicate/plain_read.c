#include <stdio.h>
#include <stdlib.h>

#include "analyzer/model/access.h"
#include "analyzer/model/scan.h"
#include "analyzer/model/values.h"
#include "tests/analyzer/predicate/plain.h"
#include "tests/support/test.h"

typedef struct {
    plain_threads threads;
    const uint64_t *blocks;
    size_t block_count;
} reader;

static plain_event event_of(const wt_view *view, const wt_event *event, unsigned lane)
{
    const wt_site *site = wt_view_site(view, event);
    wt_place place = wt_place_at(view->trace, site->function, site->offset);
    wt_specials specials = wt_event_specials(view->batch, event, wt_site_type(view, event->site));
    wt_span span = site->space == WT_NO_SPACE ? (wt_span){0, 0} : wt_lane_target(view, event, lane).span;
    plain_event plain = {
        .site = *site,
        .address = wt_lane_address(view->batch, event, lane),
        .buffer = span.start,
        .has_buffer = span.start || span.end,
        .repeat = event->repeat,
        .active = wt_lane_count(event->mask),
        .line = place.line,
        .file = place.file,
        .oob = wt_classify(view, event).oob >> lane & 1,
        .nan = specials.nan >> lane & 1,
        .inf = specials.inf >> lane & 1,
        .has_value = event->values != WT_NONE,
    };
    if (plain.has_value) memcpy(plain.value, wt_lane_value(view->batch, event, lane), site->size_bytes);
    const char *text = place.instruction ? place.instruction->text : "";
    if (sscanf(text, *text == '@' ? "%*s %63[^ ;]" : "%63[^ ;]", plain.opcode) != 1) plain.opcode[0] = '\0';
    return plain;
}

static void add_event(plain_thread *warp, const wt_view *view, const wt_event *event)
{
    unsigned kind = wt_view_site(view, event)->kind;
    for (unsigned lane = 0; lane < WT_WARP_LANES; lane++) {
        if (!(wt_launch_lanes(view->launch, event->warp) >> lane & 1)) continue;
        plain_thread *thread = &warp[lane];
        if (kind == WT_ENTER && !thread->has_sm) thread->sm = event->operand;
        thread->has_sm |= kind == WT_ENTER;
        if (!(event->mask >> lane & 1)) continue;
        thread->seen = true;
        thread->exited |= kind == WT_EXIT;
        if (kind == WT_ENTER || kind == WT_EXIT) continue;
        plain_event plain = event_of(view, event, lane);
        plain.epoch = thread->epoch;
        assert_true(wt_array_push(&thread->events, plain));
        if (kind == WT_BARRIER) thread->epoch += event->repeat;
    }
}

static bool visit(void *context, void *strand, const wt_view *view, wt_error *error)
{
    (void)strand;
    (void)error;
    reader *r = context;
    WT_EACH_EVENT (run, event, view->batch)
        for (size_t i = 0; i < r->block_count; i++)
            if (r->blocks[i] == run->block)
                add_event(&r->threads.items[i * view->launch->block_threads + event->warp * WT_WARP_LANES],
                          view, event);
    return true;
}

plain_threads plain_read(const wt_trace *trace, const wt_launch *launch, const uint64_t *blocks,
                         size_t block_count)
{
    reader r = {.blocks = blocks, .block_count = block_count};
    for (size_t i = 0; i < block_count; i++)
        for (uint32_t thread = 0; thread < launch->block_threads; thread++)
            assert_true(
                wt_array_push(&r.threads, (plain_thread){.launch = launch, .id = {blocks[i], thread}}));
    wt_error error;
    assert_true(
        wt_scan_launch(trace, launch->number, 1, &(wt_visitor){.context = &r, .visit = visit}, &error));
    return r.threads;
}

void plain_free(plain_threads *threads)
{
    for (size_t i = 0; i < threads->count; i++)
        free(threads->items[i].events.items);
    free(threads->items);
}

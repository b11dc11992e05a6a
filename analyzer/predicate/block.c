#include "analyzer/predicate/block.h"

#include <stdlib.h>
#include <string.h>

/* One allocation holds this, the warps, and all that they point to. */
struct wt_block {
    uint64_t number, sequence;
    unsigned pass;
    bool is_wanted;
    wt_map notes;
    size_t size_bytes;
    atomic_size_t *bytes_in_use; /* NULL until it is kept */
    wt_warp_state warps[];
};

static wt_block *allocate(size_t size_bytes)
{
    wt_block *block = calloc(1, size_bytes);
    if (block) block->size_bytes = size_bytes;
    return block;
}

wt_block *wt_block_new(const wt_program *program, uint64_t number)
{
    unsigned warps = program->launch->block_warps;
    uint32_t wanted[WT_BLOCK_WARPS], any_wanted = 0;
    wt_evaluation at = {.program = program, .block = number};
    for (unsigned warp = 0; warp < warps; warp++) {
        at.warp = warp;
        wanted[warp] = wt_launch_lanes(program->launch, warp);
        if (program->guard != WT_TERM_TRUE) wanted[warp] = wt_test(&at, program->guard, wanted[warp]);
        any_wanted |= wanted[warp];
    }
    if (!any_wanted) return allocate(sizeof(wt_block));

    size_t epochs = wt_program_names(program, WT_FIELD_EPOCH) ? WT_WARP_LANES : 0;
    size_t words = epochs + program->lanes_per_warp + (program->aggregates.count + 1) / 2;
    wt_block *block = allocate(sizeof *block + warps * (sizeof(wt_warp_state) + words * sizeof(uint64_t)));
    if (!block) return NULL;
    block->number = number;
    block->is_wanted = true;
    uint64_t *room = (uint64_t *)(block->warps + warps);
    for (unsigned warp = 0; warp < warps; warp++, room += words) {
        block->warps[warp] = (wt_warp_state){
            .wanted = wanted[warp],
            .epochs = epochs ? room : NULL,
            .lanes = (wt_scalar *)(room + epochs),
            .gathered = (uint32_t *)(room + epochs + program->lanes_per_warp),
        };
    }
    return block;
}

bool wt_block_keep(wt_block *block, atomic_size_t *bytes_in_use, wt_error *error)
{
    if (block->bytes_in_use) return true;
    block->bytes_in_use = bytes_in_use;
    return atomic_fetch_add(bytes_in_use, block->size_bytes) + block->size_bytes <=
               WT_SEARCH_MAX_STATE_BYTES ||
           wt_fail(error,
                   "this needs more than %s for the threads of one launch; narrow it, as with `bid < 1000 && "
                   "...`",
                   wt_byte_size(WT_SEARCH_MAX_STATE_BYTES).text);
}

void wt_block_free(wt_block *block)
{
    if (!block) return;
    if (block->bytes_in_use) *block->bytes_in_use -= block->size_bytes;
    wt_map_free(&block->notes);
    free(block);
}

static bool hand_over(wt_block *block, wt_pass *pass, uint32_t mask, wt_error *error)
{
    if (!mask) return true;
    const wt_evaluation *at = &pass->at;
    const wt_program *program = at->program;
    for (size_t i = 0; i < program->columns.count; i++)
        wt_compute(at, program->columns.items[i], mask, &pass->columns[i]);
    wt_match match = {
        .launch = program->launch,
        .block = block->number,
        .warp = at->warp,
        .mask = mask,
        .columns = pass->columns,
        .types = program->column_types.items,
        .view = at->view,
        .event = at->event,
        .sequence = block->sequence,
        .notes = &block->notes,
    };
    if (pass->search->accepts && !pass->search->accepts(pass->search->accepts_context, &match)) return true;
    return pass->consumer->take(pass->consumer->context, pass->consumer_strand, &match, error);
}

static bool match_event(wt_block *block, wt_pass *pass, uint32_t mask, wt_error *error)
{
    const wt_program *program = pass->at.program;
    uint32_t holds = 0;
    WT_EACH_LANE (offset, wt_event_elements(&pass->at, program->element_bytes)) {
        pass->at.element_offset = offset;
        uint32_t here = wt_test(&pass->at, program->condition, mask & ~holds);
        if (!program->columns_vary_by_element) {
            holds |= here;
        } else if (!hand_over(block, pass, here, error)) {
            return false;
        }
    }
    return hand_over(block, pass, holds, error);
}

static bool read_event(wt_block *block, wt_pass *pass, const wt_event *event, wt_error *error)
{
    wt_evaluation *at = &pass->at;
    wt_warp_state *state = &block->warps[event->warp];
    unsigned kind = wt_view_site(at->view, event)->kind;
    uint32_t mask = event->mask & state->wanted;
    if (kind == WT_EXIT) state->exited |= mask;
    if (kind == WT_ENTER && !state->has_sm) {
        state->has_sm = true;
        state->sm = (int64_t)event->operand;
    }
    if (!mask || !wt_kind_is_event(kind)) return true;

    at->event = event;
    at->warp = event->warp;
    at->state = state;
    for (size_t i = 0; i < at->program->aggregates.count; i++)
        if (at->program->aggregates.items[i].pass == pass->pass) wt_aggregate_add_event(at, i, state, mask);
    if (at->program->by_event && wt_pass_is_last(pass) && !match_event(block, pass, mask, error))
        return false;
    if (kind == WT_BARRIER && state->epochs) {
        WT_EACH_LANE (lane, mask) {
            state->epochs[lane] += event->repeat;
        }
    }
    return true;
}

bool wt_block_read(wt_block *block, wt_pass *pass, const wt_run *run, wt_error *error)
{
    if (!block->is_wanted) return true;
    if (block->pass != pass->pass && block->warps[0].epochs)
        for (unsigned warp = 0; warp < pass->at.program->launch->block_warps; warp++)
            memset(block->warps[warp].epochs, 0, WT_WARP_LANES * sizeof(uint64_t));
    block->pass = pass->pass;
    pass->at.block = block->number;
    const wt_event *events = pass->at.view->batch->events.items + run->first_event;
    uint64_t first = block->sequence;
    const wt_site_worth *worths = pass->site_worths;
    for (uint32_t i = 0, count = run->event_count; i < count; i++) {
        wt_site_worth worth = worths[events[i].site];
        if (worth == WT_TELLS_NOTHING) continue;
        block->warps[events[i].warp].seen |= events[i].mask;
        if (worth == WT_TELLS_WHO_RAN) continue;
        block->sequence = first + i;
        if (!read_event(block, pass, &events[i], error)) return false;
    }
    block->sequence = first + run->event_count;
    return true;
}

bool wt_block_finish(wt_block *block, wt_pass *pass, wt_error *error)
{
    const wt_program *program = pass->at.program;
    if (!block->is_wanted || program->by_event) return true;
    pass->at.block = block->number;
    pass->at.event = NULL;
    for (unsigned warp = 0; warp < program->launch->block_warps; warp++) {
        pass->at.warp = warp;
        pass->at.state = &block->warps[warp];
        uint32_t mask =
            wt_test(&pass->at, program->condition, block->warps[warp].seen & block->warps[warp].wanted);
        if (!hand_over(block, pass, mask, error)) return false;
    }
    return true;
}

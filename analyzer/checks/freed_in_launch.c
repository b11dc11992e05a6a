/* use-after-free within one launch: a thread uses, or frees again, the heap block that it has just freed.
 *
 * Warps are in no known order, so only a thread's own last free counts, and only until the address could have
 * come back to it: from a malloc in its warp, or from another thread once it has synchronised. */
#include <stdlib.h>

#include "analyzer/checks/tally.h"

typedef struct {
    wt_span allocated[WT_WARP_LANES], freed[WT_WARP_LANES]; /* each lane's last block */
    uint64_t free_sites[WT_WARP_LANES];
    uint32_t watched; /* the lanes whose `freed` counts */
} warp_state;

typedef struct {
    wt_map warps; /* -> warp_state */
    wt_tally tally;
} gathered;

typedef struct {
    wt_checking checking;
    wt_tally tally;
} check_state;

static void note_malloc(warp_state *warp, const wt_view *view, const wt_event *event)
{
    WT_EACH_LANE (lane, event->mask) {
        wt_span block = warp->allocated[lane] =
            wt_span_at(wt_lane_address(view->batch, event, lane), event->operand);
        WT_EACH_LANE (other, warp->watched)
            if (block.start < warp->freed[other].end && warp->freed[other].start < block.end)
                warp->watched &= ~(1U << other);
    }
}

/* Of a block that another thread of this launch allocated, only the first byte is certain. */
static void note_free(warp_state *warp, const wt_view *view, const wt_event *event)
{
    WT_EACH_LANE (lane, event->mask) {
        uint64_t address = wt_lane_address(view->batch, event, lane);
        const wt_buffer *buffer = wt_live_buffer_at(view->trace, address, view->launch->position);
        if (!buffer || buffer->kind != WT_MEMORY_HEAP) continue;
        bool is_older = buffer->born < view->launch->position && buffer->address == address;
        warp->freed[lane] = is_older ? wt_buffer_span(buffer) : wt_span_at(address, 1);
        if (warp->allocated[lane].start == address) warp->freed[lane] = warp->allocated[lane];
        warp->free_sites[lane] = wt_site_key(wt_view_site(view, event));
        warp->watched |= 1U << lane;
    }
}

static bool apply(gathered *strand, warp_state *warp, const wt_view *view, uint64_t block,
                  const wt_event *event)
{
    const wt_site *site = wt_view_site(view, event);
    uint32_t lanes = 0;
    if (site->kind == WT_FREE || (wt_site_is_access(site) && site->space == WT_GLOBAL)) {
        WT_EACH_LANE (lane, event->mask & warp->watched)
            lanes |= (uint32_t)(wt_span_distance(warp->freed[lane],
                                                 wt_lane_address(view->batch, event, lane)) == 0)
                     << lane;
    }
    wt_fault fault = {WT_FINDING_USE_AFTER_FREE, WT_ERROR, .lanes = lanes,
                      .note = lanes ? warp->free_sites[wt_first_lane(lanes)] : 0};
    if (site->kind == WT_MALLOC) note_malloc(warp, view, event);
    if (site->kind == WT_FREE) note_free(warp, view, event);
    const wt_instruction *instruction = view->instructions[event->site];
    bool is_plain = site->kind == WT_STORE ||
                    (site->kind == WT_LOAD && instruction && instruction->scope == WT_SCOPE_NONE);
    if (!is_plain && site->kind != WT_MALLOC && site->kind != WT_FREE) warp->watched &= ~event->mask | lanes;
    return wt_tally_add(&strand->tally, view, block, event, fault);
}

static bool visit(void *context, void *state, const wt_view *view, wt_error *error)
{
    (void)context;
    gathered *strand = state;
    WT_EACH_EVENT (run, event, view->batch) {
        uint64_t first_key = run->block * WT_BLOCK_WARPS;
        uint8_t kind = wt_view_site(view, event)->kind;
        warp_state *warp = wt_map_pointer(&strand->warps, first_key + event->warp);
        if (!warp && (kind == WT_MALLOC || kind == WT_FREE)) {
            warp = wt_map_object(&strand->warps, first_key + event->warp, sizeof *warp);
            if (!warp) return wt_fail_memory(error);
        }
        if (warp && !apply(strand, warp, view, run->block, event)) return wt_fail_memory(error);
        for (unsigned i = 0; wt_event_ends_block(view->batch, run, event) && i < view->launch->block_warps;
             i++) {
            free(wt_map_pointer(&strand->warps, first_key + i));
            wt_map_remove(&strand->warps, first_key + i);
        }
    }
    return true;
}

static bool merge(void *context, void *state, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    return wt_tally_merge(&((check_state *)context)->tally, &((gathered *)state)->tally) ||
           wt_fail_memory(error);
}

static void describe(const wt_checking *checking, const wt_launch *launch, const wt_tally_entry *entry,
                     wt_finding *finding)
{
    wt_place freed =
        wt_place_at(checking->trace, (uint32_t)(entry->first.note >> 32), (uint32_t)entry->first.note);
    if (entry->first.site.kind == WT_FREE)
        wt_finding_say(finding, "%s a heap block twice",
                       wt_threads_do(launch, wt_threads_count(&entry->threads), "free").text);
    else
        wt_finding_say(finding, "%s in a heap block after freeing it", wt_tally_subject(launch, entry).text);
    if (entry->first.target.buffer)
        wt_finding_detail(finding, "buffer", "%s",
                          wt_buffer_summary(checking->trace, entry->first.target.buffer).text);
    wt_finding_detail(finding, "freed", "at %s", wt_place_label(&freed).text);
    wt_finding_relate(finding, WT_ROLE_FREED, &freed);
    wt_tally_relate_buffer(checking->trace, entry, finding);
}

static bool end_launch(void *context, const wt_launch *launch, wt_error *error)
{
    check_state *check = context;
    return wt_tally_report(&check->tally, &check->checking, launch, describe, error);
}

static bool wants_launch(void *context, const wt_launch *launch)
{
    (void)context;
    return launch->kinds & 1U << WT_FREE;
}

static void free_strand(void *context, void *state)
{
    (void)context;
    gathered *strand = state;
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&strand->warps, entry));)
        free((void *)(uintptr_t)entry->value);
    wt_map_free(&strand->warps);
    wt_tally_free(&strand->tally);
}

static void free_state(void *context)
{
    wt_tally_free(&((check_state *)context)->tally);
}

const wt_check wt_check_freed_in_launch = {
    .kinds = WT_KIND_BIT(WT_FINDING_USE_AFTER_FREE),
    .state_bytes = sizeof(check_state),
    .visitor = {.strand_bytes = sizeof(gathered),
                .wants_launch = wants_launch,
                .visit = visit,
                .merge = merge,
                .end_launch = end_launch,
                .free_strand = free_strand},
    .free_state = free_state,
};

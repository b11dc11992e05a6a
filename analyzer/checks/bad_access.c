/* oob-global, oob-shared, oob-local, misaligned and use-after-free. */
#include "analyzer/checks/bad_access.h"

#include <string.h>

enum { ALLOCATION_GRAIN_BYTES = 512 };

/* An access that strays into another buffer is kept apart by the pointer that it derives from, since only the
 * whole launch shows whether that pointer is used on its own buffer at all. */
enum { PLAIN_VARIANT = 0, FIRST_POINTER_VARIANT = 1 };

typedef struct {
    wt_tally tally;
    uint64_t used_pointers; /* address_arguments of the accesses that were in bounds */
    uint64_t unknown_accesses;
    bool lacks_stack_bounds, has_checked_stack;
    bool has_other_faults; /* than global ones; twins repeat those */
} gathered;

typedef struct {
    wt_checking checking;
    gathered launch;
    uint64_t unknown_accesses;
    wt_launch_count with_unknown, without_stack_size;
} check_state;

static wt_finding_kind oob_kind(const wt_site *site)
{
    if (site->space == WT_GLOBAL) return WT_FINDING_OOB_GLOBAL;
    return site->space == WT_LOCAL ? WT_FINDING_OOB_LOCAL : WT_FINDING_OOB_SHARED;
}

static bool add_faults(gathered *strand, const wt_view *view, uint64_t block, const wt_event *event,
                       const wt_access *access)
{
    wt_fault faults[] = {
        {oob_kind(wt_view_site(view, event)), WT_ERROR, .lanes = access->oob & ~access->strayed},
        {WT_FINDING_OOB_GLOBAL, WT_ERROR, .lanes = access->strayed},
        {WT_FINDING_USE_AFTER_FREE, WT_ERROR, .lanes = access->freed},
        {WT_FINDING_MISALIGNED, WT_ERROR, .lanes = access->misaligned},
    };
    if (access->strayed) {
        wt_target target = wt_lane_target(view, event, wt_first_lane(access->strayed));
        if (target.derived)
            faults[1].variant = FIRST_POINTER_VARIANT + target.pointer_offset / sizeof(uint64_t);
    }
    for (size_t i = 0; i < WT_COUNT(faults); i++)
        if (!wt_tally_add(&strand->tally, view, block, event, faults[i])) return false;
    return true;
}

/* False if memory ran out. */
static bool judge(gathered *strand, const wt_view *view, const wt_run *run, const wt_event *event)
{
    const wt_site *site = wt_view_site(view, event);
    if (!wt_site_is_access(site)) return true;
    wt_access access = wt_classify(view, event);
    const wt_instruction *instruction = view->instructions[event->site];
    if (instruction && site->space == WT_GLOBAL && event->mask & ~access.oob)
        strand->used_pointers |= instruction->address_arguments;
    if (site->space == WT_LOCAL && site->function != WT_NONE && !strand->has_checked_stack) {
        strand->lacks_stack_bounds |= wt_lane_target(view, event, wt_first_lane(event->mask)).span.start == 0;
        strand->has_checked_stack = true;
    }
    if (access.unknown) strand->unknown_accesses += wt_lane_count(access.unknown);
    if (!wt_access_faults(&access)) return true;
    strand->has_other_faults |= site->space != WT_GLOBAL;
    return add_faults(strand, view, run->block, event, &access);
}

/* Settles the chunk's global accesses by their sites, if all stay inside their buffers. */
static bool settle_globals(gathered *strand, const wt_view *view)
{
    uint64_t used_pointers = 0;
    for (uint32_t site = 0; site < view->batch->sites.count; site++) {
        if (!view->outline->reaches.items[site].first || !wt_site_is_access(&view->batch->sites.items[site]))
            continue;
        if (!wt_site_stays_inside(view, site)) return false;
        if (view->instructions[site]) used_pointers |= view->instructions[site]->address_arguments;
    }
    strand->used_pointers |= used_pointers;
    return true;
}

static bool visit(void *context, void *state, const wt_view *view, wt_error *error)
{
    (void)context;
    gathered *strand = state;
    strand->has_checked_stack = false;
    bool globals_are_settled = settle_globals(strand, view), ok = true;
    WT_EACH_RUN (run, view->batch) {
        if (!wt_run_is_twin(view, run) || strand->has_other_faults) {
            const wt_event *events = view->batch->events.items + run->first_event;
            for (uint32_t i = 0; ok && i < run->event_count; i++)
                if (!globals_are_settled || wt_view_site(view, &events[i])->space != WT_GLOBAL)
                    ok = judge(strand, view, run, &events[i]);
        } else if (!globals_are_settled) {
            WT_EACH_GLOBAL_EVENT (event, view, run)
                ok = ok && judge(strand, view, run, event);
        }
    }
    return ok || wt_fail_memory(error);
}

static bool merge(void *context, void *state, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    gathered *sum = &((check_state *)context)->launch;
    const gathered *strand = state;
    sum->used_pointers |= strand->used_pointers;
    sum->lacks_stack_bounds |= strand->lacks_stack_bounds;
    sum->unknown_accesses += strand->unknown_accesses;
    return wt_tally_merge(&sum->tally, &strand->tally) || wt_fail_memory(error);
}

/* Whether an argument is the distance, in bytes or elements, from the buffer meant to the one that was hit.
 * To the very next buffer that distance is just the size, so it proves nothing. */
static bool is_given_jump(const wt_trace *trace, const wt_launch *launch, const wt_witness *witness)
{
    const wt_buffer *hit = wt_live_buffer_at(trace, witness->address, launch->position);
    wt_span meant = witness->target.span;
    if (!hit || wt_span_distance(meant, hit->address) <= ALLOCATION_GRAIN_BYTES ||
        wt_span_distance(wt_buffer_span(hit), meant.start) <= ALLOCATION_GRAIN_BYTES)
        return false;
    const uint8_t *bytes;
    for (uint64_t at = 0, word; (bytes = wt_launch_bytes(launch, at, sizeof word)); at += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        for (uint64_t element = 1; element <= witness->site.size_bytes; element *= 2)
            if (word * element == hit->address - meant.start) return true;
    }
    return false;
}

/* A pointer that never reaches its own buffer may be another's end, or be biased for indexes that don't start
 * at 0. Only if it is its buffer's start and the accesses lie beyond is that ruled out; and then a far jump
 * may still be the difference of two pointers. */
static void judge_strays(const wt_trace *trace, const wt_launch *launch, wt_tally_entry *entry,
                         uint64_t used_pointers)
{
    if (entry->variant != PLAIN_VARIANT && is_given_jump(trace, launch, &entry->first))
        wt_threads_free(&entry->threads);
    if (entry->variant == PLAIN_VARIANT || used_pointers >> (entry->variant - FIRST_POINTER_VARIANT) & 1)
        return;
    wt_span meant = entry->first.target.span;
    bool starts_buffer = wt_launch_pointer_into(launch, wt_span_at(meant.start, 1)) != WT_NONE;
    if (!starts_buffer || entry->highest < meant.start)
        wt_threads_free(&entry->threads);
    else if (wt_span_distance(meant, entry->lowest) > meant.end - meant.start)
        entry->severity = WT_WARNING;
}

static void describe(const wt_checking *checking, const wt_launch *launch, const wt_tally_entry *entry,
                     wt_finding *finding)
{
    static wt_describe *const describers[WT_FINDING_KIND_COUNT] = {
        [WT_FINDING_OOB_GLOBAL] = wt_describe_oob_global,
        [WT_FINDING_OOB_SHARED] = wt_describe_oob_shared,
        [WT_FINDING_OOB_LOCAL] = wt_describe_oob_local,
        [WT_FINDING_MISALIGNED] = wt_describe_misaligned,
        [WT_FINDING_USE_AFTER_FREE] = wt_describe_use_after_free,
    };
    describers[entry->kind](checking, launch, entry, finding);
    wt_tally_relate_buffer(checking->trace, entry, finding);
}

static bool end_launch(void *context, const wt_launch *launch, wt_error *error)
{
    check_state *check = context;
    gathered *sum = &check->launch;
    for (size_t i = 0; i < sum->tally.entries.count; i++)
        judge_strays(check->checking.trace, launch, &sum->tally.entries.items[i], sum->used_pointers);
    if (sum->unknown_accesses) wt_count_launch(&check->with_unknown, launch);
    if (sum->lacks_stack_bounds) wt_count_launch(&check->without_stack_size, launch);
    check->unknown_accesses += sum->unknown_accesses;
    *sum = (gathered){.tally = sum->tally};
    return wt_tally_report(&sum->tally, &check->checking, launch, describe, error);
}

static bool finish(void *context, wt_error *error)
{
    (void)error;
    const check_state *check = context;
    if (check->with_unknown.count && check->checking.kinds & WT_KIND_BIT(WT_FINDING_OOB_GLOBAL))
        wt_findings_not_checked(
            check->checking.findings, "the bounds of %s to memory whose allocation was not recorded, in %s",
            wt_counted(check->unknown_accesses, "access").text, wt_launches_label(&check->with_unknown).text);
    if (check->without_stack_size.count && check->checking.kinds & WT_KIND_BIT(WT_FINDING_OOB_LOCAL))
        wt_findings_not_checked(check->checking.findings, "oob-local in %s, whose stack has no known bounds",
                                wt_launches_label(&check->without_stack_size).text);
    return true;
}

static void free_strand(void *context, void *state)
{
    (void)context;
    wt_tally_free(&((gathered *)state)->tally);
}

static void free_state(void *context)
{
    wt_tally_free(&((check_state *)context)->launch.tally);
}

const wt_check wt_check_bad_access = {
    .kinds = WT_KIND_BIT(WT_FINDING_OOB_GLOBAL) | WT_KIND_BIT(WT_FINDING_OOB_SHARED) |
             WT_KIND_BIT(WT_FINDING_OOB_LOCAL) | WT_KIND_BIT(WT_FINDING_MISALIGNED) |
             WT_KIND_BIT(WT_FINDING_USE_AFTER_FREE),
    .state_bytes = sizeof(check_state),
    .visitor = {.strand_bytes = sizeof(gathered),
                .needs_outline = true,
                .visit = visit,
                .merge = merge,
                .end_launch = end_launch,
                .free_strand = free_strand},
    .finish = finish,
    .free_state = free_state,
};

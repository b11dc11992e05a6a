/* Reads of global memory that nothing has written.
 *
 * The order of a launch's warps is unknown, so a byte is excused if any warp writes it without having read
 * it: whether that write came in time is the race checks' question. A first pass finds the bytes that are
 * left, and only if there are any does a second find their readers. */
#include <stdlib.h>

#include "analyzer/checks/uninit.h"
#include "analyzer/checks/unwritten.h"

typedef struct {
    wt_bytes suspect;     /* read while unwritten */
    wt_bytes initialised; /* written by a warp that had not read them */
    wt_bytes updated;     /* written otherwise */
    bool synchronises;    /* it has accesses that can wait for another stream's work */
    wt_tally tally;
    /* -> wt_bytes, while a block runs: in the first pass what each warp read, in the second what the block
     * wrote. */
    wt_map warps;
} gathered;

typedef struct {
    wt_checking checking;
    wt_unwritten unwritten;
    gathered launch;
    wt_launch_count blinding, overlapping;
} check_state;

static uint64_t warp_key(uint64_t block, unsigned warp)
{
    return block * WT_BLOCK_WARPS + warp;
}

static void free_set(wt_bytes *set)
{
    if (set) wt_bytes_free(set);
    free(set);
}

static void end_block(gathered *strand, const wt_launch *launch, uint64_t block)
{
    for (unsigned warp = 0; strand->warps.count > 0 && warp < launch->block_warps; warp++) {
        free_set(wt_map_pointer(&strand->warps, warp_key(block, warp)));
        wt_map_remove(&strand->warps, warp_key(block, warp));
    }
}

static void free_gathered(void *context, void *state)
{
    (void)context;
    gathered *strand = state;
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&strand->warps, entry));)
        free_set((wt_bytes *)(uintptr_t)entry->value);
    wt_map_free(&strand->warps);
    wt_bytes_free(&strand->suspect);
    wt_bytes_free(&strand->initialised);
    wt_bytes_free(&strand->updated);
    wt_tally_free(&strand->tally);
    strand->synchronises = false;
}

static bool add_bits(wt_bytes *set, uint64_t address, uint32_t bits)
{
    while (bits) {
        unsigned first = (unsigned)__builtin_ctz(bits),
                 count = (unsigned)__builtin_ctzll(~(uint64_t)(bits >> first));
        if (!wt_bytes_add(set, wt_span_at(address + first, count))) return false;
        bits &= (uint32_t)(UINT64_MAX << (first + count));
    }
    return true;
}

static bool note_write(gathered *strand, const wt_view *view, const wt_event *event, uint64_t key)
{
    const wt_bytes *read = wt_map_pointer(&strand->warps, key);
    uint32_t updates = 0, size = wt_view_site(view, event)->size_bytes;
    if (read && wt_bytes_has_any(read, wt_event_span(view->batch, event))) {
        WT_EACH_LANE (lane, event->mask)
            if (wt_bytes_has_any(read, wt_span_at(wt_lane_address(view->batch, event, lane), size)))
                updates |= 1U << lane;
    }
    return wt_bytes_add_lanes(&strand->updated, view, event, updates) &&
           wt_bytes_add_lanes(&strand->initialised, view, event, event->mask & ~updates);
}

/* Lanes that are out of bounds have a finding of their own. */
static uint32_t lanes_in_bounds(const wt_view *view, const wt_event *event)
{
    wt_access access = wt_classify(view, event);
    return event->mask & ~(wt_access_faults(&access) | access.unknown);
}

static bool note_read(const check_state *check, gathered *strand, const wt_view *view, const wt_event *event,
                      uint64_t key)
{
    if (wt_bytes_has_all(&strand->initialised, wt_event_span(view->batch, event))) return true;
    wt_read_rule rule = wt_read_rule_of(view, event);
    WT_EACH_LANE (lane, lanes_in_bounds(view, event)) {
        uint64_t address = wt_lane_address(view->batch, event, lane);
        uint32_t bits = wt_bytes_bits(&check->unwritten.bytes, address, rule.size_bytes);
        if (bits)
            bits =
                wt_faulty_bytes(&rule, bits & ~wt_bytes_bits(&strand->initialised, address, rule.size_bytes));
        if (!bits ||
            (rule.may_copy_padding && !wt_bytes_has_all(&check->unwritten.bytes, wt_padding_span(address))))
            continue;
        wt_bytes *read = wt_map_object(&strand->warps, key, sizeof *read);
        if (!read || !add_bits(read, address, bits) || !add_bits(&strand->suspect, address, bits))
            return false;
    }
    return true;
}

static bool note_access(const check_state *check, gathered *strand, const wt_view *view,
                        const wt_event *event, uint64_t key)
{
    if (!wt_bytes_has_any(&check->unwritten.bytes, wt_event_span(view->batch, event))) return true;
    wt_effect effect = wt_effect_of(view, event);
    if (effect == WT_WRITES) return note_write(strand, view, event, key);
    if (effect != WT_READS && effect != WT_UPDATES) return true;
    return note_read(check, strand, view, event, key) &&
           (effect == WT_READS || wt_bytes_add_lanes(&strand->updated, view, event, event->mask));
}

static bool visit(void *context, void *state, const wt_view *view, wt_error *error)
{
    const check_state *check = context;
    gathered *strand = state;
    const wt_batch *batch = view->batch;
    for (size_t i = 0; i < batch->sites.count; i++)
        strand->synchronises |= batch->sites.items[i].space == WT_GLOBAL && view->instructions[i] &&
                                view->instructions[i]->scope != WT_SCOPE_NONE;
    bool *reaches_unwritten = calloc(batch->sites.count + 1, sizeof *reaches_unwritten);
    bool ok = reaches_unwritten, any_does = false;
    for (size_t i = 0; ok && i < batch->sites.count; i++) {
        reaches_unwritten[i] =
            wt_bytes_has_any(&check->unwritten.bytes, view->outline->reaches.items[i].bounds);
        any_does |= reaches_unwritten[i];
    }
    for (size_t i = 0; ok && any_does && i < batch->runs.count; i++) {
        const wt_run *run = &batch->runs.items[i];
        WT_EACH_GLOBAL_EVENT (event, view, run)
            if (reaches_unwritten[event->site])
                ok = ok && note_access(check, strand, view, event, warp_key(run->block, event->warp));
        if (run->ends_block) end_block(strand, view->launch, run->block);
    }
    free(reaches_unwritten);
    return ok || wt_fail_memory(error);
}

static bool merge(void *context, void *state, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    gathered *sum = &((check_state *)context)->launch;
    const gathered *strand = state;
    sum->synchronises |= strand->synchronises;
    return (wt_bytes_add_all(&sum->suspect, &strand->suspect) &&
            wt_bytes_add_all(&sum->initialised, &strand->initialised) &&
            wt_bytes_add_all(&sum->updated, &strand->updated) &&
            wt_tally_merge(&sum->tally, &strand->tally)) ||
           wt_fail_memory(error);
}

static bool is_untouched(const check_state *check, wt_span span)
{
    return wt_bytes_has_all(&check->unwritten.bytes, span) &&
           !wt_bytes_has_any(&check->launch.initialised, span);
}

static uint32_t failing_lanes(const check_state *check, const wt_bytes *written, const wt_view *view,
                              const wt_event *event)
{
    wt_read_rule rule = wt_read_rule_of(view, event);
    uint32_t lanes = 0;
    WT_EACH_LANE (lane, lanes_in_bounds(view, event)) {
        uint64_t address = wt_lane_address(view->batch, event, lane);
        uint32_t bits = wt_bytes_bits(&check->launch.suspect, address, rule.size_bytes);
        bits &= ~wt_bytes_bits(written, address, rule.size_bytes);
        if (wt_faulty_bytes(&rule, bits) &&
            (!rule.may_copy_padding || is_untouched(check, wt_padding_span(address))))
            lanes |= 1U << lane;
    }
    return lanes;
}

/* The second pass. What a block has written itself, its later reads are not blamed for. */
static bool find_readers(void *context, void *state, const wt_view *view, wt_error *error)
{
    const check_state *check = context;
    gathered *strand = state;
    WT_EACH_EVENT (run, event, view->batch) {
        bool ok = true;
        if (wt_view_site(view, event)->space == WT_GLOBAL &&
            wt_bytes_has_any(&check->launch.suspect, wt_event_span(view->batch, event))) {
            wt_effect effect = wt_effect_of(view, event);
            wt_bytes *written = wt_map_object(&strand->warps, warp_key(run->block, 0), sizeof *written);
            ok = written && (effect != WT_WRITES || wt_bytes_add_lanes(written, view, event, event->mask));
            if (ok && (effect == WT_READS || effect == WT_UPDATES))
                ok = wt_tally_add(&strand->tally, view, run->block, event,
                                  (wt_fault){WT_FINDING_UNINIT_GLOBAL, WT_ERROR,
                                             .lanes = failing_lanes(check, written, view, event)});
        }
        if (!ok) return wt_fail_memory(error);
        if (wt_event_ends_block(view->batch, run, event)) end_block(strand, view->launch, run->block);
    }
    return true;
}

static void describe(const wt_checking *checking, const wt_launch *launch, const wt_tally_entry *entry,
                     wt_finding *finding)
{
    const wt_target *target = &entry->first.target;
    wt_finding_say(finding, "%s bytes of %s%s that nothing has written",
                   wt_threads_do(launch, wt_threads_count(&entry->threads),
                                 entry->site_kinds & 1U << WT_ATOMIC ? "update" : "read")
                       .text,
                   wt_target_label(launch, target).text,
                   entry->has_other_targets ? " and other buffers" : "");
    finding->has_address = true;
    finding->address = entry->first.address;
    if (!target->buffer) return;
    bool is_blank = wt_bytes_has_all(&((const check_state *)checking)->unwritten.bytes, target->span);
    wt_finding_detail(finding, "buffer", "%s; %s", wt_buffer_summary(checking->trace, target->buffer).text,
                      is_blank ? "no copy, memset or earlier kernel wrote any of it"
                               : "only other parts of it were written");
    wt_finding_detail(finding, "reads", "at %s", wt_offsets_label(entry).text);
    wt_tally_relate_buffer(checking->trace, entry, finding);
}

/* Whether the host gives another stream work before it next waits for anything. */
static bool may_overlap_later_work(const wt_trace *trace, const wt_launch *launch)
{
    for (size_t i = launch->position + 1; i < trace->contents->host_event_count; i++) {
        const wt_host_event *event = &trace->contents->host_events[i];
        bool is_own_stream = event->stream == launch->event->stream && !event->node;
        if (event->kind == WT_HOST_CONTEXT_SYNCED || (event->kind == WT_HOST_STREAM_SYNCED && is_own_stream))
            break;
        bool writes =
            event->kind == WT_HOST_LAUNCH || event->kind == WT_HOST_COPY || event->kind == WT_HOST_MEMSET;
        if (writes && !is_own_stream) return true;
    }
    return false;
}

static bool has_unseen_writes(const wt_trace *trace, const wt_launch *launch)
{
    bool may_copy_tensors = !launch->has_code && launch->kinds & 1U << WT_ASYNC_WAIT;
    return !wt_launch_is_whole(launch) || (!launch->finished && !trace->complete) || may_copy_tensors ||
           launch->code_flags & WT_WRITES_GLOBAL_UNSEEN;
}

static bool begin_launch(void *context, const wt_launch *launch, wt_error *error)
{
    check_state *check = context;
    if (!wt_unwritten_advance(&check->unwritten, check->checking.trace, launch)) return wt_fail_memory(error);
    if (has_unseen_writes(check->checking.trace, launch) && !wt_bytes_is_empty(&check->unwritten.bytes)) {
        wt_count_launch(&check->blinding, launch);
        wt_bytes_free(&check->unwritten.bytes);
    }
    return true;
}

static bool wants_chunk(void *context, const wt_launch *launch, const wt_chunk *chunk)
{
    (void)context, (void)launch;
    return chunk->spaces & 1U << WT_GLOBAL;
}

/* What a library does in its own workspace is its own affair, and it may read ahead in the user's buffers;
 * but a buffer of the user's that is blank was passed by mistake. */
static void excuse_library(const check_state *check, const wt_launch *launch, wt_tally_entry *entry)
{
    const wt_trace *trace = check->checking.trace;
    const wt_buffer *buffer = entry->first.target.buffer;
    if (!wt_is_read_by_library(trace, launch, entry)) return;
    if (buffer && buffer->allocation && wt_stack_is_librarys(trace, buffer->allocation->stack))
        wt_threads_free(&entry->threads);
    else if (!is_untouched(check, entry->first.target.span))
        entry->severity = WT_WARNING;
}

static bool report_readers(check_state *check, const wt_launch *launch, wt_error *error)
{
    if (check->launch.synchronises && may_overlap_later_work(check->checking.trace, launch)) {
        wt_count_launch(&check->overlapping, launch);
        return true;
    }
    wt_visitor second = {check,
                         sizeof(gathered),
                         .wants_chunk = wants_chunk,
                         .visit = find_readers,
                         .merge = merge,
                         .free_strand = free_gathered};
    if (!wt_scan_launch(check->checking.trace, launch->number, check->checking.threads, &second, error))
        return false;
    for (size_t i = 0; i < check->launch.tally.entries.count; i++)
        excuse_library(check, launch, &check->launch.tally.entries.items[i]);
    return wt_tally_report(&check->launch.tally, &check->checking, launch, describe, error);
}

static bool end_launch(void *context, const wt_launch *launch, wt_error *error)
{
    check_state *check = context;
    gathered *sum = &check->launch;
    if (!wt_bytes_remove_all(&sum->suspect, &sum->initialised)) return wt_fail_memory(error);
    if (!wt_bytes_is_empty(&sum->suspect) && !report_readers(check, launch, error)) return false;
    wt_bytes *unwritten = &check->unwritten.bytes;
    bool ok =
        wt_bytes_remove_all(unwritten, &sum->initialised) && wt_bytes_remove_all(unwritten, &sum->updated);
    if (!launch->finished) wt_bytes_free(unwritten);
    free_gathered(NULL, sum);
    return ok || wt_fail_memory(error);
}

static bool finish(void *context, wt_error *error)
{
    (void)error;
    const check_state *check = context;
    if (check->checking.trace->omitted_launches)
        wt_findings_not_checked(check->checking.findings,
                                "uninit-global in the buffers that existed while launches were left out");
    if (check->blinding.count)
        wt_findings_not_checked(
            check->checking.findings,
            "uninit-global in the buffers that existed during %s, whose writes are not all recorded",
            wt_launches_label(&check->blinding).text);
    if (check->overlapping.count)
        wt_findings_not_checked(check->checking.findings,
                                "uninit-global in %s, which may wait for what another stream writes later",
                                wt_launches_label(&check->overlapping).text);
    return true;
}

static void free_state(void *context)
{
    check_state *check = context;
    free_gathered(NULL, &check->launch);
    wt_bytes_free(&check->unwritten.bytes);
}

const wt_check wt_check_uninit_global = {
    .kinds = WT_KIND_BIT(WT_FINDING_UNINIT_GLOBAL),
    .state_bytes = sizeof(check_state),
    .visitor = {.strand_bytes = sizeof(gathered),
                .in_launch_order = true,
                .wants_chunk = wants_chunk,
                .begin_launch = begin_launch,
                .needs_outline = true,
                .visit = visit,
                .merge = merge,
                .end_launch = end_launch,
                .free_strand = free_gathered},
    .finish = finish,
    .free_state = free_state,
};

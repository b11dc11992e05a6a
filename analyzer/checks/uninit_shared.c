/* Reads of shared memory that the block has not written.
 *
 * Between two barriers the order of warps is unknown, so a read stays a suspect until the next barrier opens.
 * If another warp has written its bytes by then, it is the race check's to judge. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/checks/uninit.h"
#include "analyzer/order/blocks.h"

enum {
    MAX_WINDOW_BYTES = 1 << 20,
    MAX_OPEN_BYTES = 1 << 28, /* of a strand's blocks together; far more than a GPU holds */
    MAX_SUSPECTS = 1 << 14,   /* of a block; more are judged early */
    MBARRIER_BYTES = 8,
    QUICK_LOOK_BYTES = 4096, /* a span this small is searched as a whole before any lane is looked at */
};

/* A byte's state: one of these, or 1 + the warp that first wrote it. */
enum { UNWRITTEN = 0, ONLY_UPDATED = UINT8_MAX };

typedef struct {
    wt_site site;
    wt_read_rule rule;
    uint32_t thread, address;
    uint32_t bytes; /* a bit for each that was unwritten */
} suspect;

typedef struct {
    uint64_t block;
    uint32_t waiting[WT_BLOCK_WARPS]; /* lanes whose last event was a barrier */
    uint32_t tainted[WT_BLOCK_WARPS]; /* lanes that have been suspects */
    uint32_t copying;                 /* warps whose last load was from global memory */
    bool is_tainted, was_suspect;     /* any lane; the last event */
    WT_ARRAY(suspect) suspects;
    uint64_t size_bytes, unwritten_bytes;
    uint8_t states[]; /* of the window, from its very start */
} block_state;

typedef struct {
    wt_map blocks; /* -> block_state */
    wt_tally tally;
    bool gave_up;
    bool may_matter; /* what a suspect read may have had an effect */
} gathered;

typedef struct {
    wt_checking checking;
    gathered launch;
    wt_launch_count unchecked, libraries;
} check_state;

static wt_span clip(const block_state *block, wt_span span)
{
    return (wt_span){WT_MIN(span.start, block->size_bytes), WT_MIN(span.end, block->size_bytes)};
}

static bool has_unwritten(const block_state *block, wt_span span)
{
    span = clip(block, span);
    return memchr(block->states + span.start, UNWRITTEN, span.end - span.start);
}

static bool is_all_unwritten(const block_state *block, wt_span span)
{
    span = clip(block, span);
    for (uint64_t at = span.start; at < span.end; at++)
        if (block->states[at] != UNWRITTEN) return false;
    return true;
}

static void mark(block_state *block, wt_span span, uint8_t state)
{
    span = clip(block, span);
    uint64_t changed = 0;
    for (uint64_t at = span.start; at < span.end; at++) {
        if (block->states[at] != UNWRITTEN && block->states[at] != ONLY_UPDATED) continue;
        block->states[at] = state;
        changed++;
    }
    if (state != ONLY_UPDATED) block->unwritten_bytes -= changed;
}

static void mark_accessed(block_state *block, const wt_view *view, const wt_event *event, uint8_t state)
{
    wt_span spans[WT_WARP_LANES];
    for (unsigned i = 0, count = wt_lane_spans(view->batch, event, event->mask, spans); i < count; i++)
        mark(block, spans[i], state);
}

static bool judge_suspects(gathered *strand, const wt_launch *launch, block_state *block)
{
    for (size_t i = 0; i < block->suspects.count; i++) {
        const suspect *read = &block->suspects.items[i];
        uint32_t bytes = read->bytes, own = 1 + read->thread / WT_WARP_LANES;
        WT_EACH_LANE (at, read->bytes) {
            uint8_t state = block->states[read->address + at];
            if (state != UNWRITTEN && state != ONLY_UPDATED && state != own) bytes &= ~(1U << at);
        }
        if (!wt_faulty_bytes(&read->rule, bytes)) continue;
        wt_witness witness = {
            {block->block, read->thread},
            read->site,
            read->address + wt_first_lane(bytes),
            .target = {{launch->function->shared_start, block->size_bytes}, .pointer_offset = WT_NONE}};
        if (!wt_tally_add_witness(&strand->tally, WT_FINDING_UNINIT_SHARED, WT_ERROR, &witness)) return false;
    }
    block->suspects.count = 0;
    return true;
}

/* An atomic update leaves garbage garbage, so every later update is as much at fault; but a read that follows
 * them is only a consequence. */
static bool note_read(block_state *block, const wt_view *view, const wt_event *event, bool updates)
{
    wt_span span = wt_event_span(view->batch, event);
    if (!updates && span.end - span.start <= QUICK_LOOK_BYTES && !has_unwritten(block, span)) return true;
    const wt_site *site = wt_view_site(view, event);
    suspect read = {*site, wt_read_rule_of(view, event), .bytes = 0};
    WT_EACH_LANE (lane, event->mask) {
        uint64_t address = wt_lane_address(view->batch, event, lane);
        if (address >= block->size_bytes || block->size_bytes - address < read.rule.size_bytes) continue;
        read.bytes = 0;
        for (uint32_t at = 0; at < read.rule.size_bytes; at++) {
            uint8_t state = block->states[address + at];
            read.bytes |= (uint32_t)(state == UNWRITTEN || (updates && state == ONLY_UPDATED)) << at;
        }
        if (!read.bytes || !wt_faulty_bytes(&read.rule, read.bytes)) continue;
        if (read.rule.may_copy_padding && !is_all_unwritten(block, wt_padding_span(address))) continue;
        read.thread = event->warp * WT_WARP_LANES + lane;
        read.address = (uint32_t)address;
        block->tainted[event->warp] |= 1U << lane;
        block->is_tainted = block->was_suspect = true;
        if (!wt_array_push(&block->suspects, read)) return false;
    }
    return true;
}

/* Threads at a tile's edge often compute with whatever is there, help to copy the next tile, and store no
 * result. An integer is another matter: it may be why nothing was stored. */
static bool may_have_effect(block_state *block, const wt_view *view, const wt_event *event)
{
    const wt_site *site = wt_view_site(view, event);
    const wt_instruction *instruction = view->instructions[event->site];
    wt_value_type type = instruction ? instruction->type : WT_TYPE_INTEGER;
    uint32_t warp = 1U << event->warp % WT_BLOCK_WARPS;
    if (site->kind == WT_LOAD)
        block->copying = site->space == WT_GLOBAL ? block->copying | warp : block->copying & ~warp;
    if (!(block->tainted[event->warp] & event->mask)) return false;
    if (site->kind == WT_STORE && site->space == WT_SHARED)
        return type != WT_TYPE_UNKNOWN || !(block->copying & warp);
    return site->kind == WT_STORE || site->kind == WT_ATOMIC || site->flags & (WT_WITHHELD | WT_BULK) ||
           (block->was_suspect && type == WT_TYPE_INTEGER);
}

static bool apply(gathered *strand, block_state *block, const wt_view *view, const wt_event *event)
{
    const wt_site *site = wt_view_site(view, event);
    bool opened = block->waiting[event->warp] & event->mask;
    if (opened) memset(block->waiting, 0, sizeof block->waiting);
    if ((opened || block->suspects.count > MAX_SUSPECTS) && !judge_suspects(strand, view->launch, block))
        return false;
    if (site->kind == WT_BARRIER) block->waiting[event->warp] |= event->mask;
    if (block->unwritten_bytes == 0 || (site->space != WT_SHARED && site->space != WT_CLUSTER)) return true;

    uint8_t writer = 1 + event->warp;
    if (site->kind == WT_MBARRIER) {
        WT_EACH_LANE (lane, event->mask)
            mark(block,
                 wt_span_at(wt_lane_address(view->batch, event, lane) % (1U << WT_CLUSTER_RANK_SHIFT),
                            MBARRIER_BYTES),
                 writer);
    }
    wt_effect effect = site->space == WT_SHARED ? wt_effect_of(view, event) : WT_IGNORES_MEMORY;
    if ((effect == WT_READS || effect == WT_UPDATES) && !note_read(block, view, event, effect == WT_UPDATES))
        return false;
    if (effect == WT_WRITES || effect == WT_UPDATES)
        mark_accessed(block, view, event, effect == WT_WRITES ? writer : ONLY_UPDATED);
    return true;
}

/* The system's part of the window counts as written. */
static block_state *open_block(gathered *strand, const wt_launch *launch, uint64_t number)
{
    uint64_t size = wt_launch_shared_end(launch);
    block_state *block = wt_map_object(&strand->blocks, number, sizeof *block + size);
    if (!block || block->size_bytes) return block;
    block->block = number;
    block->size_bytes = size;
    block->unwritten_bytes = size - launch->function->shared_start;
    memset(block->states, 1, launch->function->shared_start);
    return block;
}

static void free_block(block_state *block)
{
    if (block) free(block->suspects.items);
    free(block);
}

static bool visit(void *context, void *state, const wt_view *view, wt_error *error)
{
    (void)context;
    gathered *strand = state;
    const wt_batch *batch = view->batch;
    uint64_t most_blocks = MAX_OPEN_BYTES / (sizeof(block_state) + wt_launch_shared_end(view->launch));
    /* The stores of a cluster's other blocks are in no known order. */
    for (size_t i = 0; i < batch->sites.count; i++) {
        const wt_site *site = &batch->sites.items[i];
        strand->gave_up |= site->space == WT_CLUSTER && (site->kind == WT_STORE || site->kind == WT_ATOMIC);
    }
    bool was_tainted = false;
    for (size_t i = 0; i < batch->runs.count && !strand->gave_up; i++) {
        const wt_run *run = &batch->runs.items[i];
        if (wt_run_is_twin(view, run) && !was_tainted) continue;
        block_state *block = open_block(strand, view->launch, run->block);
        bool ok = block;
        for (size_t k = 0; ok && k < run->event_count && (block->unwritten_bytes || block->is_tainted); k++) {
            const wt_event *event = &batch->events.items[run->first_event + k];
            block->was_suspect = false;
            ok = apply(strand, block, view, event);
            if (block->is_tainted) strand->may_matter |= may_have_effect(block, view, event);
        }
        if (!ok || (run->ends_block && !judge_suspects(strand, view->launch, block)))
            return wt_fail_memory(error);
        was_tainted = block->is_tainted;
        if (run->ends_block) {
            wt_map_remove(&strand->blocks, run->block);
            free_block(block);
        }
        strand->gave_up = strand->blocks.count > most_blocks;
    }
    return true;
}

/* In a block that never ended, the write that a suspect raced with may not have been made yet; the read saw
 * garbage all the same. */
static bool end_strand(void *context, void *state, const wt_launch *launch, wt_error *error)
{
    const check_state *check = context;
    gathered *strand = state;
    if (strand->gave_up || !check->checking.trace->complete) return true;
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&strand->blocks, entry));)
        if (!judge_suspects(strand, launch, (block_state *)(uintptr_t)entry->value))
            return wt_fail_memory(error);
    return true;
}

static bool merge(void *context, void *state, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    gathered *sum = &((check_state *)context)->launch;
    const gathered *strand = state;
    sum->gave_up |= strand->gave_up;
    sum->may_matter |= strand->may_matter;
    return wt_tally_merge(&sum->tally, &strand->tally) || wt_fail_memory(error);
}

static void free_gathered(void *context, void *state)
{
    (void)context;
    gathered *strand = state;
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&strand->blocks, entry));)
        free_block((block_state *)(uintptr_t)entry->value);
    wt_map_free(&strand->blocks);
    wt_tally_free(&strand->tally);
}

static void describe(const wt_checking *checking, const wt_launch *launch, const wt_tally_entry *entry,
                     wt_finding *finding)
{
    (void)checking;
    const char *verb = entry->site_kinds & 1U << WT_ATOMIC ? "update" : "read";
    wt_finding_say(finding, "%s shared memory that the block has not written%s",
                   wt_threads_do(launch, wt_threads_count(&entry->threads), verb).text,
                   entry->severity == WT_NOTE ? ", with no result stored" : "");
    wt_span window = entry->first.target.span;
    wt_finding_detail(finding, "shared", "%s; the reads are at %s",
                      wt_counted(window.end - window.start, "byte").text, wt_offsets_label(entry).text);
}

static bool uses_shared(const wt_launch *launch)
{
    return launch->spaces & 1U << WT_SHARED && wt_launch_shared_end(launch) > launch->function->shared_start;
}

/* Tensor copies leave no events, and only the code shows them. */
static bool sees_all_writes(const wt_trace *trace, const wt_launch *launch)
{
    bool may_copy_tensors = !launch->has_code && launch->kinds & 1U << WT_MBARRIER;
    bool lacks_neighbours = wt_launch_is_part(launch) && wt_cluster_size(launch) > 1;
    return !may_copy_tensors && !lacks_neighbours && !(launch->code_flags & WT_WRITES_SHARED_UNSEEN) &&
           (launch->finished || trace->complete) && wt_launch_shared_end(launch) <= MAX_WINDOW_BYTES;
}

static bool wants_launch(void *context, const wt_launch *launch)
{
    (void)context;
    return uses_shared(launch);
}

static bool wants_chunk(void *context, const wt_launch *launch, const wt_chunk *chunk)
{
    (void)chunk;
    return sees_all_writes(((const check_state *)context)->checking.trace, launch);
}

/* Whether a value can leave its thread without a store. */
static bool passes_values_on(const wt_trace *trace, const wt_launch *launch)
{
    static const char *const opcodes[] = {"SHFL", "MMA", "VOTE.", "REDUX", "MATCH", "BAR.RED", "CALL.ABS"};
    const wt_code *code = &trace->contents->code[launch->function->id];
    for (size_t i = 0; i < code->instruction_count; i++)
        for (size_t k = 0; k < WT_COUNT(opcodes); k++)
            if (strstr(code->instructions[i].text, opcodes[k])) return true;
    return false;
}

static bool end_launch(void *context, const wt_launch *launch, wt_error *error)
{
    check_state *check = context;
    if (check->launch.gave_up || !sees_all_writes(check->checking.trace, launch))
        wt_count_launch(&check->unchecked, launch);
    bool in_library = false;
    bool is_harmless = check->launch.tally.entries.count > 0 && !check->launch.may_matter &&
                       launch->finished && !passes_values_on(check->checking.trace, launch);
    for (size_t i = 0; i < check->launch.tally.entries.count; i++) {
        wt_tally_entry *entry = &check->launch.tally.entries.items[i];
        bool is_librarys = wt_is_read_by_library(check->checking.trace, launch, entry);
        if (is_librarys || check->launch.gave_up) wt_threads_free(&entry->threads);
        if (is_harmless) entry->severity = WT_NOTE;
        in_library |= is_librarys;
    }
    if (in_library) wt_count_launch(&check->libraries, launch);
    check->launch.gave_up = check->launch.may_matter = false;
    return wt_tally_report(&check->launch.tally, &check->checking, launch, describe, error);
}

static bool finish(void *context, wt_error *error)
{
    (void)error;
    const check_state *check = context;
    if (check->libraries.count)
        wt_findings_not_checked(
            check->checking.findings,
            "uninit-shared in the library code of %s, which reads ahead and drops what it doesn't need",
            wt_launches_label(&check->libraries).text);
    if (check->unchecked.count)
        wt_findings_not_checked(check->checking.findings,
                                "uninit-shared in %s, where tensor copies, a cluster's other blocks or lost "
                                "records may hide writes",
                                wt_launches_label(&check->unchecked).text);
    return true;
}

static void free_state(void *context)
{
    free_gathered(NULL, &((check_state *)context)->launch);
}

const wt_check wt_check_uninit_shared = {
    .kinds = WT_KIND_BIT(WT_FINDING_UNINIT_SHARED),
    .state_bytes = sizeof(check_state),
    .visitor = {.strand_bytes = sizeof(gathered),
                .wants_launch = wants_launch,
                .wants_chunk = wants_chunk,
                .needs_outline = true,
                .visit = visit,
                .end_strand = end_strand,
                .merge = merge,
                .end_launch = end_launch,
                .free_strand = free_gathered},
    .finish = finish,
    .free_state = free_state,
};

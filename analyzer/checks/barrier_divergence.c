/* barrier-divergence: the threads of a block meet at different barrier instructions, which the hardware takes
 * for one. Barriers with a number or a count are meant to be reached from several places. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/order/blocks.h"
#include "analyzer/order/gather.h"
#include "analyzer/order/phrases.h"

enum { MAX_CHAIN = 32 };

/* A barrier instruction, and who is there. */
typedef struct {
    wt_site site;
    uint32_t lanes[WT_BLOCK_WARPS];
} gate;

typedef struct {
    WT_ARRAY(gate) gates; /* of the open round */
    uint32_t arrived[WT_BLOCK_WARPS];
    /* Of the block's first mixed round: later ones only follow from it. */
    WT_ARRAY(gate) mixed;
    uint32_t last_round[WT_BLOCK_WARPS];
} block_state;

typedef struct {
    wt_site sites[2];
    wt_thread examples[2];
    wt_severity severity;
    bool splits_warp, is_balanced;
    wt_threads threads;
} mismatch;

typedef struct {
    WT_ARRAY(mismatch) list;
} mismatches;

typedef struct {
    const wt_trace *trace;
    wt_blocks blocks;
    mismatches found;
} strand_state;

typedef struct {
    wt_checking checking;
    mismatches found;
} check_state;

static wt_place place_of(const wt_trace *trace, const wt_site *site)
{
    return wt_place_at(trace, site->function, site->offset);
}

/* The compiler may copy a barrier; the copies have one line, and one chain of calls. */
static bool is_one_barrier(const wt_trace *trace, const wt_site *a, const wt_site *b)
{
    wt_place places[2] = {place_of(trace, a), place_of(trace, b)}, chains[2][MAX_CHAIN];
    if (!places[0].line || !wt_place_equal(&places[0], &places[1])) return false;
    size_t length = wt_place_chain(trace, &places[0], chains[0], MAX_CHAIN);
    bool same = length == wt_place_chain(trace, &places[1], chains[1], MAX_CHAIN);
    for (size_t i = 0; same && i < length; i++)
        same = wt_place_equal(&chains[0][i], &chains[1][i]);
    return same;
}

static bool close_round(const strand_state *strand, block_state *block)
{
    bool is_mixed = false;
    for (size_t i = 1; !block->mixed.count && !is_mixed && i < block->gates.count; i++)
        is_mixed = !is_one_barrier(strand->trace, &block->gates.items[0].site, &block->gates.items[i].site);
    for (size_t i = 0; is_mixed && i < block->gates.count; i++)
        if (!wt_array_push(&block->mixed, block->gates.items[i])) return false;
    if (block->gates.count > 0) memcpy(block->last_round, block->arrived, sizeof block->arrived);
    memset(block->arrived, 0, sizeof block->arrived);
    block->gates.count = 0;
    return true;
}

static bool arrive(const strand_state *strand, block_state *block, const wt_site *site, const wt_event *event)
{
    if (block->arrived[event->warp] & event->mask && !close_round(strand, block)) return false;
    size_t i = 0;
    while (i < block->gates.count && wt_site_key(&block->gates.items[i].site) != wt_site_key(site))
        i++;
    if (i == block->gates.count && !wt_array_push(&block->gates, (gate){.site = *site})) return false;
    block->gates.items[i].lanes[event->warp] |= event->mask;
    block->arrived[event->warp] |= event->mask;
    return true;
}

static bool add_mismatch(mismatches *all, const mismatch *one)
{
    for (size_t i = 0; i < all->list.count; i++) {
        mismatch *known = &all->list.items[i];
        if (wt_site_key(&known->sites[0]) != wt_site_key(&one->sites[0]) ||
            wt_site_key(&known->sites[1]) != wt_site_key(&one->sites[1]) || known->severity != one->severity)
            continue;
        if (one->examples[0].block < known->examples[0].block) {
            memcpy(known->examples, one->examples, sizeof one->examples);
            known->splits_warp = one->splits_warp;
            known->is_balanced = one->is_balanced;
        }
        return wt_threads_add_all(&known->threads, &one->threads);
    }
    mismatch copy = *one;
    copy.threads = (wt_threads){0};
    return wt_array_push(&all->list, copy) &&
           wt_threads_add_all(&all->list.items[all->list.count - 1].threads, &one->threads);
}

static wt_thread first_at(const gate *at, uint64_t block)
{
    unsigned warp = 0;
    while (!at->lanes[warp])
        warp++;
    return (wt_thread){block, warp * WT_WARP_LANES + wt_first_lane(at->lanes[warp])};
}

/* CUDA C++ wants all threads at one __syncthreads, whatever instruction it became. */
static bool is_syncthreads(const wt_place *place)
{
    size_t length;
    const char *text = wt_place_text(place, &length);
    return memmem(text, length, "__syncthreads", strlen("__syncthreads"));
}

/* Whether each side of the mixed round still has threads in the block's last one. */
static bool stays_in_step(const block_state *block)
{
    for (size_t i = 0; i < block->mixed.count; i++) {
        uint32_t stayed = 0;
        for (unsigned warp = 0; warp < WT_BLOCK_WARPS; warp++)
            stayed |= block->mixed.items[i].lanes[warp] & block->last_round[warp];
        if (!stayed) return false;
    }
    return true;
}

/* Whole warps that pass equally many barriers, each at its own place, are how kernels with specialised warps
 * work, though not with __syncthreads. If one side runs out of barriers first, they were paired by accident.
 */
static wt_severity severity_of(const strand_state *strand, const block_state *block, const mismatch *one)
{
    bool is_users = false, is_strict = false, is_forbidden = false;
    for (size_t i = 0; i < block->mixed.count; i++) {
        const gate *at = &block->mixed.items[i];
        wt_place place = place_of(strand->trace, &at->site);
        is_users |= place.line && !place.is_library;
        is_strict |= !(at->site.flags & WT_UNALIGNED);
        is_forbidden |= !place.is_library && is_syncthreads(&place);
    }
    if (is_forbidden || (one->splits_warp && is_strict)) return WT_ERROR;
    if (!one->is_balanced)
        return is_users ? WT_ERROR : place_of(strand->trace, &one->sites[0]).line ? WT_NOTE : WT_WARNING;
    return is_users && is_strict ? WT_WARNING : WT_NOTE;
}

static int compare_gates(const void *left, const void *right)
{
    return WT_COMPARE(wt_site_key(&((const gate *)left)->site), wt_site_key(&((const gate *)right)->site));
}

static bool end_block(void *context, uint64_t number, void *state)
{
    strand_state *strand = context;
    block_state *block = state;
    if (!close_round(strand, block)) return false;
    if (!block->mixed.count) return true;
    gate *gates = block->mixed.items, *other = gates + 1;
    qsort(gates, block->mixed.count, sizeof *gates, compare_gates);
    while (other < gates + block->mixed.count - 1 &&
           is_one_barrier(strand->trace, &gates->site, &other->site))
        other++;
    mismatch one = {
        {gates->site, other->site}, {first_at(gates, number), first_at(other, number)}, .severity = WT_NOTE};
    bool ok = true;
    for (unsigned warp = 0; warp < WT_BLOCK_WARPS; warp++) {
        one.splits_warp |= gates->lanes[warp] && other->lanes[warp];
        for (size_t i = 0; ok && i < block->mixed.count; i++)
            ok = wt_threads_add(&one.threads, number, warp, gates[i].lanes[warp]);
    }
    one.is_balanced = stays_in_step(block);
    one.severity = severity_of(strand, block, &one);
    ok = ok && (one.severity == WT_NOTE || add_mismatch(&strand->found, &one));
    wt_threads_free(&one.threads);
    return ok;
}

static void free_block(void *state)
{
    free(((block_state *)state)->gates.items);
    free(((block_state *)state)->mixed.items);
}

static bool follow_run(strand_state *strand, const wt_view *view, const wt_run *run)
{
    block_state *block = wt_blocks_get(&strand->blocks, run->block, sizeof *block);
    if (!block) return false;
    for (uint32_t i = 0; i < run->event_count; i++) {
        const wt_event *event = &view->batch->events.items[run->first_event + i];
        const wt_site *site = wt_view_site(view, event);
        if (site->kind == WT_BARRIER && event->operand == 0 && !arrive(strand, block, site, event))
            return false;
    }
    if (!run->ends_block) return true;
    if (!end_block(strand, run->block, block)) return false;
    free_block(block);
    wt_blocks_drop(&strand->blocks, run->block);
    return true;
}

static bool wants_launch(void *context, const wt_launch *launch)
{
    return launch->kinds & 1U << WT_BARRIER &&
           !wt_launch_has_holes(((check_state *)context)->checking.trace, launch);
}

static bool visit(void *context, void *state, const wt_view *view, wt_error *error)
{
    (void)context;
    strand_state *strand = state;
    strand->trace = view->trace;
    WT_EACH_RUN (run, view->batch) {
        if (wt_run_is_twin(view, run) && !strand->found.list.count) continue;
        if (!follow_run(strand, view, run)) return wt_fail_memory(error);
    }
    return true;
}

static bool merge(void *context, void *state, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    strand_state *strand = state;
    bool ok = wt_blocks_each(&strand->blocks, end_block, strand);
    for (size_t i = 0; ok && i < strand->found.list.count; i++)
        ok = add_mismatch(&((check_state *)context)->found, &strand->found.list.items[i]);
    return ok || wt_fail_memory(error);
}

static void describe(const wt_launch *launch, const mismatch *one, const wt_place *other, wt_finding *finding)
{
    uint64_t count = wt_threads_count(wt_finding_threads(finding, launch->number));
    wt_finding_say(finding, "%s at different barriers of one block",
                   wt_threads_do(launch, count, "meet").text);
    wt_detail_other(finding, "barrier", other);
    wt_finding_detail(finding, "example", "%s waits here while %s waits at the other",
                      wt_thread_label(launch, one->examples[0]).text,
                      wt_thread_label(launch, one->examples[1]).text);
    wt_finding_detail(
        finding, "why", "%s",
        one->splits_warp ? "the lanes of one warp are split between them, which is undefined"
        : !one->is_balanced
            ? "the hardware takes them for one barrier, and the warps are out of step from then on"
            : "the hardware takes them for one barrier, but CUDA C++ doesn't promise that");
    wt_finding_detail(finding, "fix", "move the barrier out of the branch, so that every thread passes it");
}

static void free_mismatches(mismatches *all)
{
    for (size_t i = 0; i < all->list.count; i++)
        wt_threads_free(&all->list.items[i].threads);
    free(all->list.items);
    *all = (mismatches){0};
}

static bool end_launch(void *context, const wt_launch *launch, wt_error *error)
{
    check_state *check = context;
    const mismatch *list = check->found.list.items;
    for (int describes = 0; describes < 2; describes++) {
        for (size_t i = 0; i < check->found.list.count; i++) {
            wt_place place = place_of(check->checking.trace, &list[i].sites[0]);
            wt_place other = place_of(check->checking.trace, &list[i].sites[1]);
            wt_finding *finding = wt_findings_get(check->checking.findings, WT_FINDING_BARRIER_DIVERGENCE,
                                                  list[i].severity, &place, NULL);
            if (!finding) return wt_fail_memory(error);
            if (!describes) wt_finding_add_threads(finding, launch->number, &list[i].threads);
            wt_finding_relate(finding, WT_ROLE_OTHER, &other);
            if (describes && !finding->message && !finding->out_of_memory &&
                finding->severity == list[i].severity)
                describe(launch, &list[i], &other, finding);
        }
    }
    free_mismatches(&check->found);
    return true;
}

static void free_strand(void *context, void *state)
{
    (void)context;
    wt_blocks_free(&((strand_state *)state)->blocks, free_block);
    free_mismatches(&((strand_state *)state)->found);
}

static void free_state(void *state)
{
    free_mismatches(&((check_state *)state)->found);
}

const wt_check wt_check_barrier_divergence = {
    .kinds = WT_KIND_BIT(WT_FINDING_BARRIER_DIVERGENCE),
    .state_bytes = sizeof(check_state),
    .visitor = {.strand_bytes = sizeof(strand_state),
                .wants_launch = wants_launch,
                .needs_outline = true,
                .visit = visit,
                .merge = merge,
                .end_launch = end_launch,
                .free_strand = free_strand},
    .free_state = free_state,
};

/* race-stream, and the use-after-free of a stream-ordered free that doesn't wait for a user on another
 * stream. Bounds from the shared scan name the pairs that may conflict; only their launches are read again.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "analyzer/order/overlaps.h"
#include "analyzer/order/phrases.h"

enum { FOOTPRINTS_KEPT = 256 };

/* Two operations that conflict. The finding is about `subject`: the later, unless only the earlier is a
 * launch. */
typedef struct {
    const wt_host_event *subject, *partner;
    const wt_buffer *allocation, *buffer; /* the second may be a sub-buffer of the first */
    uint64_t address;
    wt_tally partner_accesses; /* if it is a launch */
} conflict;

typedef struct {
    wt_checking checking;
    wt_host_order order;
    size_t *operation_of_launch;
    wt_usages usages;
    struct {
        const wt_host_event *event;
        wt_footprint footprint;
    } kept[2][FOOTPRINTS_KEPT]; /* for the earlier and the later of a pair */
    conflict current;           /* for the callback that describes it */
} check_state;

typedef struct {
    wt_origins origins;
    wt_usages usages;
} strand_state;

static bool start(void *state, wt_error *error)
{
    check_state *check = state;
    check->operation_of_launch = calloc(check->checking.trace->launch_count + 1, sizeof(size_t));
    if (!check->operation_of_launch || !wt_host_order_read(&check->order, check->checking.trace))
        return wt_fail_memory(error);
    for (size_t i = 0; i < check->order.operations.count; i++) {
        const wt_host_event *event = check->order.operations.items[i].event;
        if (event->kind == WT_HOST_LAUNCH) check->operation_of_launch[event->launch.number] = i;
    }
    return true;
}

static bool wants_launch(void *context, const wt_launch *launch)
{
    return ((check_state *)context)->order.chain_count > 1 && launch->spaces & 1U << WT_GLOBAL;
}

static bool visit(void *context, void *state, const wt_view *view, wt_error *error)
{
    strand_state *strand = state;
    size_t operation = ((check_state *)context)->operation_of_launch[view->launch->index];
    return wt_usages_add_view(&strand->usages, operation, view, &strand->origins) || wt_fail_memory(error);
}

static bool merge(void *context, void *state, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    const wt_usages *usages = &((strand_state *)state)->usages;
    for (size_t i = 0; i < usages->list.count; i++)
        if (!wt_usages_add(&((check_state *)context)->usages, &usages->list.items[i]))
            return wt_fail_memory(error);
    return true;
}

static void free_strand(void *context, void *state)
{
    (void)context;
    wt_origins_free(&((strand_state *)state)->origins);
    wt_usages_free(&((strand_state *)state)->usages);
}

static const char *noun_of(const wt_host_event *call)
{
    return call->kind == WT_HOST_COPY ? "copy" : call->kind == WT_HOST_MEMSET ? "memset" : "free";
}

/* "launch 3 (scale)", or "the copy at main.cu:52" */
static wt_label label_of(const wt_trace *trace, const wt_host_event *event)
{
    if (event->kind == WT_HOST_LAUNCH)
        return wt_launches_label(&(wt_launch_count){&trace->launches[event->launch.number], 1});
    wt_place place = wt_stack_place(trace, event->stack);
    return wt_place_is_known(&place) ? wt_phrase("the %s at %s", noun_of(event), wt_place_label(&place).text)
                                     : wt_phrase("a %s", noun_of(event));
}

static const char *fix_for(const conflict *it)
{
    const wt_host_event *earlier = WT_MIN(it->subject, it->partner);
    if (it->partner->kind == WT_HOST_FREE)
        return "make the stream of the free wait for an event recorded after this, or free it on this stream";
    if (it->subject->node && it->subject->replay == it->partner->replay)
        return "add an edge between the nodes; in a capture, join the streams before the later one";
    if (earlier->kind != WT_HOST_LAUNCH && !(earlier->flags & WT_HOST_ASYNC))
        return "use one stream, or wait for the earlier call: on device memory it returns before it is done";
    return "record an event after the earlier one and make the later one's stream wait for it, or use one "
           "stream";
}

static void describe_pair(const wt_trace *trace, const conflict *it, wt_finding *finding)
{
    wt_place call = wt_stack_place(trace, it->partner->stack),
             allocated = wt_buffer_allocated_at(trace, it->buffer);
    for (size_t i = 0; i < it->partner_accesses.entries.count; i++) {
        const wt_site *site = &it->partner_accesses.entries.items[i].first.site;
        wt_place place = wt_place_at(trace, site->function, site->offset);
        if (i == 0) wt_detail_other(finding, wt_access_noun(site), &place);
        wt_finding_relate(finding, WT_ROLE_OTHER, &place);
    }
    if (it->partner->kind != WT_HOST_LAUNCH)
        wt_finding_relate(finding, it->partner->kind == WT_HOST_FREE ? WT_ROLE_FREED : WT_ROLE_OTHER, &call);
    wt_finding_relate(finding, WT_ROLE_ALLOCATED, &allocated);
    wt_finding_detail(finding, "buffer", "%s", wt_buffer_summary(trace, it->buffer).text);
    wt_finding_detail(finding, "why", "this runs %s, and %s %s; no event, edge or wait puts them in order",
                      wt_stream_label(trace, it->subject).text, label_of(trace, it->partner).text,
                      wt_stream_label(trace, it->partner).text);
    wt_finding_detail(finding, "fix", "%s", fix_for(it));
    if (!finding->sides[0].call) finding->sides[0] = wt_tally_side(it->subject, NULL);
    finding->sides[1] = wt_tally_side(
        it->partner, it->partner_accesses.entries.count ? it->partner_accesses.entries.items : NULL);
    finding->has_address = true;
    finding->address = it->address;
}

/* "launch 0 (fill) may still be using the memory" */
static wt_label partner_clause(const wt_trace *trace, const conflict *it)
{
    bool is_earlier =
        it->partner < it->subject || (it->subject->node && it->partner->replay == it->subject->replay);
    const char *doing = it->partner->kind == WT_HOST_FREE ? "may already have released"
                        : is_earlier                      ? "may still be using"
                                                          : "may already be using";
    return wt_phrase("%s %s the memory", label_of(trace, it->partner).text, doing);
}

static void describe_launch(const wt_checking *checking, const wt_launch *launch, const wt_tally_entry *entry,
                            wt_finding *finding)
{
    const conflict *it = &((const check_state *)checking)->current;
    wt_finding_say(finding, "%s when %s %s%s", partner_clause(checking->trace, it).text,
                   wt_tally_subject(launch, entry).text, entry->site_kinds == 1U << WT_ATOMIC ? "of " : "",
                   wt_buffer_label(launch, it->buffer).text);
    describe_pair(checking->trace, it, finding);
}

static bool report_calls(const wt_checking *checking, const conflict *it, wt_finding_kind kind,
                         wt_error *error)
{
    wt_place place = wt_stack_place(checking->trace, it->subject->stack);
    wt_finding *finding = wt_findings_get(checking->findings, kind, WT_ERROR, &place, NULL);
    if (!finding || finding->message) return finding || wt_fail_memory(error);
    finding->position = (size_t)(it->subject - checking->trace->contents->host_events);
    wt_finding_say(finding, "%s when a %s uses %s", partner_clause(checking->trace, it).text,
                   noun_of(it->subject), wt_buffer_label(NULL, it->buffer).text);
    describe_pair(checking->trace, it, finding);
    return true;
}

/* The footprints are the subject's and the partner's. */
static bool report(check_state *check, const wt_footprint *own, const wt_footprint *other, wt_error *error)
{
    const wt_checking *checking = &check->checking;
    conflict *it = &check->current;
    wt_finding_kind kind =
        it->partner->kind == WT_HOST_FREE ? WT_FINDING_USE_AFTER_FREE : WT_FINDING_RACE_STREAM;
    if (it->subject->kind != WT_HOST_LAUNCH) return report_calls(checking, it, kind, error);
    wt_span within = wt_buffer_span(it->allocation);
    wt_tally tally = {0};
    bool ok = wt_blame_launch(checking, it->subject, other, within, kind, &tally, error) &&
              (it->partner->kind != WT_HOST_LAUNCH ||
               wt_blame_launch(checking, it->partner, own, within, kind, &it->partner_accesses, error)) &&
              wt_tally_report(&tally, checking, &checking->trace->launches[it->subject->launch.number],
                              describe_launch, error);
    wt_tally_free(&tally);
    wt_tally_free(&it->partner_accesses);
    return ok;
}

/* NULL after a failure. */
static const wt_footprint *footprint_of(check_state *check, bool is_later, size_t operation, wt_error *error)
{
    const wt_host_event *event = check->order.operations.items[operation].event;
    size_t slot = operation % FOOTPRINTS_KEPT;
    wt_footprint *footprint = &check->kept[is_later][slot].footprint;
    if (check->kept[is_later][slot].event == event) return footprint;
    wt_footprint_free(footprint);
    check->kept[is_later][slot].event = event;
    return wt_operation_footprint(&check->checking, event, footprint, error) ? footprint : NULL;
}

/* Then the result is the same in either order. */
static bool do_the_same(const wt_host_event *a, const wt_host_event *b)
{
    if (a->kind != b->kind) return false;
    if (a->kind == WT_HOST_COPY) return a->copy.from == b->copy.from && a->copy.to == b->copy.to;
    return a->kind == WT_HOST_MEMSET && a->memset.value == b->memset.value &&
           (a->memset.value == 0 || a->memset.element_bytes == b->memset.element_bytes);
}

/* Whether the finding is about the one that comes first in the trace. The driver lists a graph's branches in
 * any order, so there the later one is the one that was added later. */
static bool is_subject(const wt_host_event *earlier, const wt_host_event *later)
{
    if (later->kind == WT_HOST_FREE || earlier->kind == WT_HOST_FREE) return later->kind == WT_HOST_FREE;
    if ((earlier->kind == WT_HOST_LAUNCH) != (later->kind == WT_HOST_LAUNCH))
        return earlier->kind == WT_HOST_LAUNCH;
    return earlier->replay == later->replay && earlier->node > later->node;
}

static bool examine(check_state *check, const wt_overlap *overlap, wt_error *error)
{
    const wt_host_event *earlier = check->order.operations.items[overlap->earlier].event;
    const wt_host_event *later = check->order.operations.items[overlap->later].event;
    if (do_the_same(earlier, later)) return true;
    const wt_footprint *first = footprint_of(check, false, overlap->earlier, error);
    const wt_footprint *second = first ? footprint_of(check, true, overlap->later, error) : NULL;
    if (!second) return false;
    wt_bytes contested = {0};
    bool ok = wt_footprint_contest(first, second, &contested);
    wt_span lowest = wt_bytes_first(&contested, wt_buffer_span(overlap->buffer));
    wt_bytes_free(&contested);
    if (!ok || wt_span_is_empty(lowest)) return ok || wt_fail_memory(error);
    bool is_about_earlier = is_subject(earlier, later);
    check->current = (conflict){is_about_earlier ? earlier : later, is_about_earlier ? later : earlier,
                                overlap->buffer, overlap->buffer, .address = lowest.start};
    const wt_trace *trace = check->checking.trace;
    size_t position = (size_t)(check->current.subject - trace->contents->host_events);
    const wt_buffer *part = wt_live_buffer_at(trace, lowest.start, position);
    if (part && part->is_sub_buffer) check->current.buffer = part;
    return is_about_earlier ? report(check, first, second, error) : report(check, second, first, error);
}

static void note_limits(const check_state *check, const wt_overlaps *overlaps)
{
    const wt_trace *trace = check->checking.trace;
    wt_findings *findings = check->checking.findings;
    wt_launch_count early = {0};
    for (size_t i = 0; i < trace->launch_count; i++)
        if (trace->launches[i].event->flags & WT_LAUNCH_OVERLAPS)
            wt_count_launch(&early, &trace->launches[i]);
    wt_launches_not_checked(findings, &early, "races with the stream's previous kernel",
                            "which may start before it ends");
    if (overlaps->coordinated)
        wt_findings_not_checked(findings,
                                "races between streams with %s, which synchronises through flags in memory",
                                label_of(trace, overlaps->coordinated).text);
    if (overlaps->is_partial || check->order.ran_out_of_chains)
        wt_findings_not_checked(findings, "some races between streams: too many operations can run at once");
    if (check->order.waits_on_values)
        wt_findings_not_checked(findings, "races of streams that wait on a value in memory");
}

static bool finish(void *state, wt_error *error)
{
    check_state *check = state;
    wt_overlaps overlaps = {0};
    bool ok = true;
    for (size_t i = 0; ok && check->order.chain_count > 1 && i < check->order.operations.count; i++) {
        const wt_host_event *event = check->order.operations.items[i].event;
        ok = event->kind == WT_HOST_LAUNCH ||
             wt_usages_add_call(&check->usages, i, check->checking.trace, event);
    }
    ok = (ok && wt_find_overlaps(&check->order, &check->usages, &overlaps)) || wt_fail_memory(error);
    for (size_t i = 0; ok && i < overlaps.list.count; i++)
        ok = examine(check, &overlaps.list.items[i], error);
    if (check->checking.kinds & WT_KIND_BIT(WT_FINDING_RACE_STREAM)) note_limits(check, &overlaps);
    free(overlaps.list.items);
    return ok;
}

static void free_state(void *state)
{
    check_state *check = state;
    wt_host_order_free(&check->order);
    free(check->operation_of_launch);
    wt_usages_free(&check->usages);
    for (size_t slot = 0; slot < FOOTPRINTS_KEPT; slot++) {
        wt_footprint_free(&check->kept[0][slot].footprint);
        wt_footprint_free(&check->kept[1][slot].footprint);
    }
}

const wt_check wt_check_race_stream = {
    .kinds = WT_KIND_BIT(WT_FINDING_RACE_STREAM) | WT_KIND_BIT(WT_FINDING_USE_AFTER_FREE),
    .state_bytes = sizeof(check_state),
    .start = start,
    .visitor = {.strand_bytes = sizeof(strand_state),
                .wants_launch = wants_launch,
                .needs_outline = true,
                .visit = visit,
                .merge = merge,
                .free_strand = free_strand},
    .finish = finish,
    .free_state = free_state,
};

/* Failed device asserts. The driver names each failing thread with its file and line, but not its launch. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/checks/check.h"
#include "analyzer/model/times.h"
#include "analyzer/model/words.h"

enum { CUDA_ERROR_ASSERT = 710, FILE_TEXT = 0, FUNCTION_TEXT = 1, EXPRESSION_TEXT = 2, CHAIN_LIMIT = 32 };

/* The threads that failed one assert in one launch. */
typedef struct {
    const wt_host_event *event; /* the first of them */
    size_t position;
    const wt_launch *launch; /* or NULL */
    wt_threads threads;
} failure;

typedef struct {
    wt_checking checking;
    WT_ARRAY(const wt_launch *) stopped; /* launches that never finished, and may have an assert */
    WT_ARRAY(failure) failures;
    wt_map index;
} check_state;

/* Launches that were queued behind the failed one never finish either, but they never start. */
static bool may_have_failed(const wt_trace *trace, const wt_launch *launch)
{
    return (launch->strand_count > 0 || wt_is_timeline(trace)) && !launch->finished;
}

static bool locate(const uint32_t shape[3], const uint64_t at[3], uint64_t *linear)
{
    *linear = (at[2] * shape[1] + at[1]) * shape[0] + at[0];
    return at[0] < shape[0] && at[1] < shape[1] && at[2] < shape[2];
}

/* The first stopped launch that has this thread, preferring one whose code has an assert. In a timeline it
 * must be the only one, as an assert can cost the launches before it their times. */
static const wt_launch *find_launch(const check_state *check, size_t position, wt_thread *thread)
{
    const wt_host_event *event = &check->checking.trace->contents->host_events[position];
    const wt_launch *found = NULL;
    for (size_t i = 0; i < check->stopped.count && check->stopped.items[i]->position < position; i++) {
        const wt_launch *launch = check->stopped.items[i];
        uint64_t block, index;
        if (!locate(launch->grid, event->failed_assert.block, &block) ||
            !locate(launch->block, event->failed_assert.thread, &index))
            continue;
        if (found && wt_is_timeline(check->checking.trace)) return NULL;
        if (found && (found->code_flags & WT_FAILS_ASSERT || !(launch->code_flags & WT_FAILS_ASSERT)))
            continue;
        found = launch;
        *thread = (wt_thread){block, (uint32_t)index};
    }
    return found;
}

static bool note_failure(check_state *check, size_t position)
{
    const wt_host_event *event = &check->checking.trace->contents->host_events[position];
    wt_thread thread = {0};
    const wt_launch *launch = find_launch(check, position, &thread);
    uint64_t key = wt_hash_text(wt_hash_mix((uintptr_t)launch, event->failed_assert.line),
                                wt_host_text(event, FILE_TEXT));
    uint64_t *found = wt_map_insert(&check->index, key);
    if (!found || (!*found && !wt_array_push(&check->failures, (failure){event, position, launch, {0}})))
        return false;
    if (!*found) *found = check->failures.count;
    return !launch || wt_threads_add(&check->failures.items[*found - 1].threads, thread.block,
                                     thread.thread / WT_WARP_LANES, 1U << thread.thread % WT_WARP_LANES);
}

static bool is_inlined_from(const wt_trace *trace, const wt_place *place, const wt_place *line)
{
    wt_place chain[CHAIN_LIMIT];
    for (size_t i = wt_place_chain(trace, place, chain, CHAIN_LIMIT); i-- > 0;)
        if (chain[i].line == line->line && strcmp(basename(chain[i].file), basename(line->file)) == 0)
            return true;
    return false;
}

/* The assert's call in the kernel, which brings the source text and the user's line; else what the driver
 * said. */
static wt_place find_place(const wt_trace *trace, const failure *failed)
{
    wt_place named = wt_nowhere();
    named.file = wt_host_text(failed->event, FILE_TEXT);
    named.line = (uint32_t)failed->event->failed_assert.line;
    if (!failed->launch) return named;
    named.function = failed->launch->signature->short_name;
    uint32_t function = failed->launch->function->id;
    const wt_code *code = &trace->contents->code[function];
    wt_place best = named;
    for (size_t i = 0; i < code->instruction_count; i++) {
        wt_place place = wt_place_at(trace, function, code->instructions[i].offset);
        if (!is_inlined_from(trace, &place, &named)) continue;
        best = place;
        if (code->instructions[i].flags & WT_FAILS_ASSERT) break;
    }
    best.instruction = NULL; /* the call says nothing of the condition */
    return best;
}

/* The threads of a stopped launch that neither exited nor waited at a barrier, in warps that have no message.
 */
typedef struct {
    const check_state *check;
    uint64_t count;
} silent_threads;

/* A strand's state is a map from a warp to its running lanes. */
static bool follow_lanes(void *context, void *strand, const wt_view *view, wt_error *error)
{
    (void)context;
    WT_EACH_EVENT (run, event, view->batch) {
        const wt_site *site = wt_view_site(view, event);
        uint64_t key = run->block * WT_BLOCK_WARPS + event->warp, lanes = wt_map_get(strand, key);
        bool stops = site->kind == WT_EXIT || site->kind == WT_BARRIER || site->flags & WT_WITHHELD ||
                     event->repeat > 1;
        lanes = stops ? lanes & ~(uint64_t)event->mask : lanes | event->mask;
        if (!lanes) wt_map_remove(strand, key);
        if (lanes && !wt_map_set(strand, key, lanes)) return wt_fail_memory(error);
    }
    return true;
}

static bool count_silent(void *context, void *strand, const wt_launch *launch, wt_error *error)
{
    (void)error;
    silent_threads *silent = context;
    for (const wt_map_entry *warp = NULL; (warp = wt_map_next(strand, warp));) {
        uint32_t reported = 0;
        for (size_t i = 0; !reported && i < silent->check->failures.count; i++) {
            const failure *failed = &silent->check->failures.items[i];
            if (failed->launch == launch)
                reported =
                    wt_threads_mask(&failed->threads, warp->key / WT_BLOCK_WARPS, warp->key % WT_BLOCK_WARPS);
        }
        if (!reported) silent->count += wt_lane_count((uint32_t)warp->value);
    }
    return true;
}

static void free_lanes(void *context, void *strand)
{
    (void)context;
    wt_map_free(strand);
}

/* The driver does not always print the message of every warp that it stops. */
static bool note_silent_threads(const check_state *check, const wt_launch *launch, wt_error *error)
{
    silent_threads silent = {check, 0};
    wt_visitor visitor = {&silent, sizeof(wt_map), .visit = follow_lanes, .merge = count_silent,
                          .free_strand = free_lanes};
    if (!wt_scan_launch(check->checking.trace, launch->number, check->checking.threads, &visitor, error))
        return false;
    if (silent.count)
        wt_findings_not_checked(
            check->checking.findings,
            "whether the assert also failed in %s that stopped without a message from the driver",
            wt_counted(silent.count, "more thread").text);
    return true;
}

static bool report(const wt_checking *checking, failure *failed)
{
    wt_place place = find_place(checking->trace, failed);
    wt_finding *finding = wt_findings_get(checking->findings, WT_FINDING_ASSERT, WT_ERROR, &place, NULL);
    if (!finding) return false;
    wt_threads_seal(&failed->threads);
    if (failed->launch) wt_finding_add_threads(finding, failed->launch->number, &failed->threads);
    if (finding->message) return true;
    finding->ends_launch = true;
    finding->position = failed->position;
    const char *expression = wt_host_text(failed->event, EXPRESSION_TEXT);
    if (failed->launch) {
        wt_finding_say(finding, "%s `assert(%s)`",
                       wt_threads_do(failed->launch, wt_threads_count(&failed->threads), "fail").text,
                       expression);
    } else {
        wt_finding_say(finding, "`assert(%s)` fails in %s", expression,
                       wt_is_timeline(checking->trace) ? "one of the launches that were not seen to end"
                                                       : "a launch that was not recorded");
        wt_finding_detail(finding, "function", "%s", wt_host_text(failed->event, FUNCTION_TEXT));
    }
    return true;
}

/* Without the driver's messages, all that is known is the launch, and the line if it has only one assert. */
static bool report_unnamed(const check_state *check)
{
    const wt_trace *trace = check->checking.trace;
    for (size_t i = 0; i < check->stopped.count; i++) {
        const wt_launch *launch = check->stopped.items[i];
        uint32_t function = launch->function->id;
        const wt_code *code = &trace->contents->code[function];
        wt_place place = wt_nowhere();
        size_t count = 0;
        for (size_t k = 0; k < code->instruction_count; k++)
            if (code->instructions[k].flags & WT_FAILS_ASSERT && count++ == 0)
                place = wt_place_at(trace, function, code->instructions[k].offset);
        if (count == 0) continue;
        if (count > 1) place = wt_nowhere();
        wt_finding *finding =
            wt_findings_get(check->checking.findings, WT_FINDING_ASSERT, WT_ERROR, &place, NULL);
        if (!finding) return false;
        finding->ends_launch = true;
        wt_finding_add_threads(finding, launch->number, NULL);
        wt_finding_say(finding, "an assert fails");
        wt_findings_not_checked(check->checking.findings,
                                "which threads failed the assert: the driver's messages were not recorded");
        break;
    }
    return true;
}

static bool finish(void *context, wt_error *error)
{
    check_state *check = context;
    const wt_trace *trace = check->checking.trace;
    bool ok = true, has_error = false;
    for (size_t i = 0; ok && i < trace->launch_count; i++)
        ok = !may_have_failed(trace, &trace->launches[i]) ||
             wt_array_push(&check->stopped, &trace->launches[i]);
    for (size_t i = 0; ok && i < trace->contents->host_event_count; i++) {
        const wt_host_event *event = &trace->contents->host_events[i];
        has_error |= event->kind == WT_HOST_CUDA_ERROR && event->error.code == CUDA_ERROR_ASSERT;
        if (event->kind == WT_HOST_ASSERT) ok = note_failure(check, i);
    }
    for (size_t i = 0; ok && i < check->failures.count; i++)
        ok = report(&check->checking, &check->failures.items[i]);
    if (ok && has_error && check->failures.count == 0) ok = report_unnamed(check);
    if (!ok) return wt_fail_memory(error);
    const wt_launch *launch = check->failures.count ? check->failures.items[0].launch : NULL;
    return !launch || note_silent_threads(check, launch, error);
}

static void free_state(void *context)
{
    check_state *check = context;
    for (size_t i = 0; i < check->failures.count; i++)
        wt_threads_free(&check->failures.items[i].threads);
    free(check->failures.items);
    free((void *)check->stopped.items);
    wt_map_free(&check->index);
}

const wt_check wt_check_assert = {
    .kinds = WT_KIND_BIT(WT_FINDING_ASSERT),
    .state_bytes = sizeof(check_state),
    .finish = finish,
    .free_state = free_state,
};

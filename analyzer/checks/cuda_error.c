/* Errors that CUDA returned to the program. Many are answers to a question, and libraries ask a lot of those,
 * so only a failed kernel, or work that was refused, counts as an error. */
#include <inttypes.h>
#include <string.h>

#include "analyzer/checks/check.h"
#include "analyzer/model/times.h"
#include "analyzer/model/words.h"

/* CUresults. */
enum {
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    DEINITIALIZED = 4,
    NOT_READY = 600,
    LAUNCH_OUT_OF_RESOURCES = 701,
    COOPERATIVE_LAUNCH_TOO_LARGE = 720,
};

typedef struct {
    const char *function, *name, *description;
} error_text;

static error_text read_text(const wt_host_event *event)
{
    return (error_text){wt_host_text(event, 0), wt_host_text(event, 1), wt_host_text(event, 2)};
}

static bool is_question(const wt_host_event *event, const char *function)
{
    return event->error.code == NOT_READY || event->error.code == DEINITIALIZED || strstr(function, "Get") ||
           strstr(function, "Query");
}

static wt_severity judge_call(const wt_host_event *event, const char *function)
{
    uint64_t code = event->error.code;
    /* An autotuner may try shapes that don't fit. */
    if (code == LAUNCH_OUT_OF_RESOURCES || code == COOPERATIVE_LAUNCH_TOO_LARGE) return WT_WARNING;
    if (strstr(function, "Launch")) return code == OUT_OF_MEMORY ? WT_WARNING : WT_ERROR;
    bool handles_memory =
        strstr(function, "Memcpy") || strstr(function, "Memset") || strstr(function, "Free");
    return handles_memory && code == INVALID_VALUE ? WT_ERROR : WT_NOTE;
}

/* The launch that killed the context: the first in it that was cut short. */
static const wt_launch *failed_launch(const wt_trace *trace, const wt_host_event *event, size_t position)
{
    for (size_t i = 0; i < trace->launch_count && trace->launches[i].position < position; i++) {
        const wt_launch *launch = &trace->launches[i];
        if (event->context && launch->event->context != event->context) continue;
        bool may_have_queued = !launch->strand_count && i >= trace->first_unseen;
        if (launch->recorded && (!launch->finished || launch->flags & WT_WITHHELD))
            return may_have_queued ? NULL : launch;
    }
    return NULL;
}

/* The same in a timeline, if only one can be meant: a fault can cost the launches before it their times. */
static const wt_launch *untimed_launch(const wt_trace *trace, const wt_host_event *event, wt_finding *finding)
{
    wt_launch_count untimed = {0};
    for (size_t i = 0; i < trace->launch_count && trace->launches[i].position < finding->position; i++) {
        const wt_launch *launch = &trace->launches[i];
        if (!launch->finished && (!event->context || launch->event->context == event->context))
            wt_count_launch(&untimed, launch);
    }
    if (untimed.count < 2) return untimed.first;
    wt_finding_detail(finding, "suspects", "%s, which were not seen to end",
                      wt_launches_label(&untimed).text);
    return NULL;
}

static void describe(wt_finding *finding, const wt_host_event *event, error_text text)
{
    wt_label name = *text.name ? wt_phrase("%s", text.name) : wt_phrase("error %" PRIu64, event->error.code);
    const char *function = *text.function ? text.function : "a call";
    if (event->flags & WT_ERROR_STICKY)
        wt_finding_say(finding, "%s returns %s, as a kernel has failed", function, name.text);
    else
        wt_finding_say(finding, "%s fails with %s", function, name.text);
    if (*text.description) wt_finding_detail(finding, "meaning", "%s", text.description);
}

static bool report(const wt_checking *checking, size_t position, wt_map *counts)
{
    const wt_host_event *event = &checking->trace->contents->host_events[position];
    error_text text = read_text(event);
    bool is_sticky = event->flags & WT_ERROR_STICKY;
    if (!is_sticky && is_question(event, text.function)) return true;
    wt_place place = wt_stack_place(checking->trace, event->stack);
    wt_finding *finding =
        wt_findings_get(checking->findings, WT_FINDING_CUDA_ERROR,
                        is_sticky ? WT_ERROR : judge_call(event, text.function), &place, text.name);
    uint64_t *count = finding ? wt_map_insert(counts, (uintptr_t)finding) : NULL;
    if (!count) return false;
    if (++*count > 1) return true;
    describe(finding, event, text);
    finding->position = position;
    finding->ends_launch = is_sticky;
    if (!is_sticky) return true;
    const wt_launch *launch = wt_is_timeline(checking->trace)
                                  ? untimed_launch(checking->trace, event, finding)
                                  : failed_launch(checking->trace, event, position);
    if (launch) wt_finding_add_threads(finding, launch->number, NULL);
    return true;
}

static bool finish(void *state, wt_error *error)
{
    const wt_checking *checking = state;
    const wt_contents *contents = checking->trace->contents;
    wt_map counts = {0};      /* finding -> calls */
    wt_map seen_sticky = {0}; /* codes; a dead context repeats its error to every call */
    bool ok = true;
    for (size_t i = 0; ok && i < contents->host_event_count; i++) {
        const wt_host_event *event = &contents->host_events[i];
        if (event->kind == WT_HOST_CONTEXT_CREATE) wt_map_clear(&seen_sticky);
        if (event->kind != WT_HOST_CUDA_ERROR || wt_map_find(&seen_sticky, event->error.code)) continue;
        ok = report(checking, i, &counts) &&
             (!(event->flags & WT_ERROR_STICKY) || wt_map_set(&seen_sticky, event->error.code, 1));
    }
    for (const wt_map_entry *entry = NULL; (entry = wt_map_next(&counts, entry));)
        if (entry->value > 1)
            wt_finding_detail((wt_finding *)(uintptr_t)entry->key, "calls", "%s",
                              wt_thousands(entry->value).text);
    wt_map_free(&counts);
    wt_map_free(&seen_sticky);
    return ok || wt_fail_memory(error);
}

const wt_check wt_check_cuda_error = {
    .kinds = WT_KIND_BIT(WT_FINDING_CUDA_ERROR),
    .state_bytes = sizeof(wt_checking),
    .finish = finish,
};

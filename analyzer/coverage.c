/* What a recording leaves unchecked, whichever checks run. */
#include <limits.h>
#include <string.h>

#include "analyzer/model/omissions.h"
#include "analyzer/model/times.h"
#include "analyzer/model/words.h"
#include "analyzer/steps.h"

enum { GAPS_LISTED = 8 };

static bool is_cut_short(const wt_trace *trace, const wt_launch *launch)
{
    (void)trace;
    return launch->recorded && !launch->finished && launch->strand_count > 0;
}

static bool never_started(const wt_trace *trace, const wt_launch *launch)
{
    (void)trace;
    return launch->recorded_threads && !launch->finished && launch->strand_count == 0;
}

static bool lacks_code(const wt_trace *trace, const wt_launch *launch)
{
    (void)trace;
    return launch->strand_count > 0 && !launch->has_code;
}

static bool lacks_lines(const wt_trace *trace, const wt_launch *launch)
{
    return launch->strand_count > 0 && launch->has_code &&
           trace->contents->code[launch->function->id].location_count == 0 &&
           !wt_launch_is_from_library(trace, launch);
}

static bool has_unseen_accesses(const wt_trace *trace, const wt_launch *launch)
{
    (void)trace;
    return launch->strand_count > 0 &&
           launch->code_flags & (WT_READS_UNSEEN | WT_WRITES_GLOBAL_UNSEEN | WT_WRITES_SHARED_UNSEEN);
}

/* Each sentence is `before`, the launches, `after`. */
static const struct {
    bool (*applies)(const wt_trace *trace, const wt_launch *launch);
    const char *before, *after;
} launch_notes[] = {
    {is_cut_short, "the rest of ", ", which never finished"},
    {never_started, "", ", of which no warp was seen to run"},
    {lacks_code, "what takes the machine code, such as overflows into a live buffer and NaNs, in ",
     "; record again with nvdisasm on the PATH"},
    {lacks_lines, "the source lines of ", "; compile with -lineinfo to get them"},
    {has_unseen_accesses, "the texture, surface and tensor-copy accesses of ", ", which leave no events"},
};

static void note_gaps(const wt_trace *trace, wt_findings *findings)
{
    const wt_contents *contents = trace->contents;
    if (contents->damage)
        wt_findings_not_checked(findings, "whatever the trace lacks: it is incomplete (%s)",
                                contents->damage);
    size_t before = findings->not_checked.count;
    for (size_t i = 0; i < contents->host_event_count; i++) {
        const wt_host_event *event = &contents->host_events[i];
        if (event->kind != WT_HOST_GAP || wt_is_omission(event)) continue;
        if (findings->not_checked.count - before == GAPS_LISTED) {
            wt_findings_not_checked(findings, "further gaps in the recording, which `warptrace dump` lists");
            return;
        }
        const char *text = *wt_host_text(event, 0) ? wt_host_text(event, 0) : "a gap in the recording";
        size_t length = strlen(text);
        length -= text[length - 1] == '.';
        wt_label lost = wt_phrase(" (%s lost)", wt_counted(event->gap.lost_records, "record").text);
        wt_findings_not_checked(findings, "%.*s%s", (int)WT_MIN(length, INT_MAX), text,
                                event->gap.lost_records ? lost.text : "");
    }
}

static void note_omissions(const wt_trace *trace, wt_findings *findings)
{
    wt_omissions omissions = wt_list_omissions(trace, NULL);
    for (size_t i = 0; i < omissions.count; i++)
        wt_findings_not_checked(findings, "%s", omissions.items[i].text);
    uint32_t kinds = 0;
    for (size_t i = 0; !wt_trace_has_all_threads(trace) && i < trace->launch_count; i++)
        kinds |= trace->launches[i].kinds;
    if (kinds & 1U << WT_MALLOC)
        wt_findings_not_checked(findings, "the bounds and lifetimes of heap blocks, since threads that were "
                                          "not recorded may allocate and free them too");
}

void wt_note_coverage(const wt_trace *trace, wt_findings *findings)
{
    if (wt_is_timeline(trace))
        wt_findings_not_checked(
            findings, "anything that threads do, since --engine timeline sees only the host's calls; "
                      "`warptrace info` says which launch to record in full");
    note_omissions(trace, findings);
    note_gaps(trace, findings);
    for (size_t note = 0; note < WT_COUNT(launch_notes); note++) {
        wt_launch_count launches = {0};
        for (size_t i = 0; i < trace->launch_count; i++)
            if (launch_notes[note].applies(trace, &trace->launches[i]))
                wt_count_launch(&launches, &trace->launches[i]);
        if (launches.first)
            wt_findings_not_checked(findings, "%s%s%s", launch_notes[note].before,
                                    wt_launches_label(&launches).text, launch_notes[note].after);
    }
    wt_note_pools(trace, findings);
}

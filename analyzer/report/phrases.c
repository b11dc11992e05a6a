#include "analyzer/report/phrases.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/report/printer.h"
#include "analyzer/rules/scope.h"
#include "base/text.h"

enum { KERNEL_NAME_BYTES = 60, RANK_RANGES = 12 };

wt_label wt_shortened(const char *text)
{
    size_t length = strnlen(text, sizeof(wt_label) - sizeof "...");
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    return wt_phrase("%.*s%s", (int)length, text, text[length] ? "..." : "");
}

const char *wt_kernel_name(const wt_launch *launch)
{
    const char *name = launch->signature->templated_name;
    return strlen(name) > KERNEL_NAME_BYTES ? launch->signature->short_name : name;
}

const char *wt_program_name(const wt_trace *trace)
{
    const wt_process *process = &trace->contents->process;
    const char *name = process->argument_count ? basename(process->arguments[0]) : "";
    bool is_python = wt_starts_with(name, "python");
    for (size_t i = 1; is_python && i < process->argument_count; i++)
        if (process->arguments[i][0] != '-' && strcmp(process->arguments[i - 1], "-c") != 0)
            return basename(process->arguments[i]);
    return *name ? name : "program";
}

const char *wt_report_program(const wt_report *report)
{
    const char *name = report->trace_count ? wt_program_name(report->traces[0].trace) : "program";
    for (size_t i = 1; i < report->trace_count; i++)
        if (strcmp(name, wt_program_name(report->traces[i].trace)) != 0) return "several programs";
    return name;
}

wt_label wt_trace_label(const wt_trace *trace)
{
    const wt_process *process = &trace->contents->process;
    return process->has_rank ? wt_phrase("rank %" PRIu32 " (%s)", process->rank, trace->path)
                             : wt_phrase("%s", trace->path);
}

wt_label wt_ending_label(const wt_ending *ending)
{
    if (ending->how == WT_ENDED_UNKNOWN) return wt_phrase("ended in an unknown way");
    if (ending->how == WT_ENDED_EXIT) return wt_phrase("exited with status %" PRIu32, ending->status);
    return wt_phrase("was ended by signal %" PRIu32 " (%s)", ending->status, strsignal((int)ending->status));
}

wt_label wt_fingerprint_label(uint64_t fingerprint)
{
    return wt_phrase("%016" PRIx64, fingerprint);
}

wt_label wt_entry_kernel_label(const wt_entry *entry)
{
    const wt_launch *launch = wt_entry_launch(entry);
    if (!launch) return (wt_label){""};
    return wt_phrase("%s in %s", entry->finding->kind == WT_FINDING_CUDA_ERROR ? "," : "",
                     wt_kernel_name(launch));
}

wt_label wt_entry_launches_label(const wt_entry *entry)
{
    const wt_launch *launch = wt_entry_launch(entry);
    size_t count = entry->finding->occurrences.count;
    if (!launch) return (wt_label){""};
    if (count == 1) return wt_phrase(" (launch %" PRIu64 ")", launch->number);
    return wt_phrase(" (launch %" PRIu64 ", and %s more)", launch->number, wt_thousands(count - 1).text);
}

static const wt_process *process_of(const wt_entry *entry, size_t sighting)
{
    if (sighting >= entry->sightings.count) return NULL;
    const wt_process *process = &entry->sightings.items[sighting].trace->contents->process;
    return process->has_rank ? process : NULL;
}

wt_label wt_entry_ranks_label(const wt_entry *entry)
{
    wt_label label = {""};
    for (size_t i = 0, ranges = 0; process_of(entry, i); ranges++) {
        if (ranges == RANK_RANGES) return wt_phrase("%s, ...", label.text);
        uint32_t first = process_of(entry, i)->rank, last = first;
        for (; process_of(entry, i) && process_of(entry, i)->rank - last <= 1; i++)
            last = process_of(entry, i)->rank;
        label = wt_phrase("%s%s%" PRIu32, label.text, ranges ? ", " : "", first);
        if (last != first) label = wt_phrase("%s-%" PRIu32, label.text, last);
    }
    return label;
}

wt_label wt_launch_shape_label(const wt_launch *launch)
{
    uint64_t shared_bytes = launch->event->launch.dynamic_shared_bytes;
    return wt_phrase("<<<%s, %s%s>>>%s", wt_shape_label(launch->grid).text,
                     wt_shape_label(launch->block).text,
                     shared_bytes ? wt_phrase(", %" PRIu64, shared_bytes).text : "",
                     launch->event->replay ? " in a graph" : "");
}

const wt_range *wt_finding_range(const wt_trace *trace, const wt_finding *finding)
{
    if (finding->occurrences.count)
        return wt_trace_launch(trace, finding->occurrences.items[0].launch)->range;
    bool is_a_call =
        finding->kind == WT_FINDING_CUDA_ERROR && finding->position < trace->contents->host_event_count;
    return is_a_call ? wt_event_range(trace, &trace->contents->host_events[finding->position]) : NULL;
}

wt_surroundings wt_entry_surroundings(const wt_entry *entry)
{
    wt_surroundings around = {0};
    for (const wt_range *range = wt_finding_range(entry->trace, entry->finding); range;
         range = range->parent) {
        const char **name = range->is_test ? &around.test : &around.range;
        if (!*name && *range->name) *name = range->name;
    }
    return around;
}

wt_label wt_caveat_prefix(const wt_report *report, const wt_caveat *caveat)
{
    if (caveat->trace_count == report->trace_count) return (wt_label){""};
    wt_label more = wt_phrase(", and %s more", wt_thousands(caveat->trace_count - 1).text);
    return wt_phrase("%.200s%s: ", wt_trace_label(caveat->trace).text,
                     caveat->trace_count > 1 ? more.text : "");
}

wt_ignored wt_report_ignored(const wt_report *report, size_t rule)
{
    wt_ignored sum = {0};
    for (size_t i = 0; i < report->trace_count; i++) {
        const wt_findings *findings = &report->traces[i].findings;
        if (rule >= findings->ignored.count) continue;
        sum.whole += findings->ignored.items[rule].whole;
        sum.in_part += findings->ignored.items[rule].in_part;
    }
    return sum;
}

wt_label wt_ignored_label(const wt_report *report, size_t index)
{
    const wt_rules *rules = report->policy.rules;
    const wt_rule *rule = &rules->list.items[index];
    wt_ignored ignored = wt_report_ignored(report, index);
    wt_label what = wt_counted(ignored.whole, "finding");
    if (ignored.in_part)
        what = wt_phrase("%s%spart of %s", ignored.whole ? what.text : "", ignored.whole ? ", and " : "",
                         wt_counted(ignored.in_part, "finding").text);
    else if (!ignored.whole)
        what = wt_phrase("nothing%s", rule->kinds & (report->policy.kinds | WT_KIND_BIT(WT_FINDING_RULE))
                                          ? ""
                                          : ": --checks leaves out its kinds");
    return wt_phrase("rule `ignore %.80s` (%.80s) hides %s", rule->name, wt_rule_label(rules, rule).text,
                     what.text);
}

/* report.schema.json describes the fields. */
#include <stdlib.h>

#include "analyzer/report/baseline.h"
#include "analyzer/report/json_values.h"
#include "analyzer/report/phrases.h"

enum { SCHEMA = 1, SIGNAL_STATUS_BASE = 128 };

static json_t *launch_fields(const wt_trace *trace, const wt_finding *finding)
{
    if (finding->occurrences.count == 0)
        return json_pack("{ss sn si si sn}", "kernel", "", "launch", "launch_count", 0, "thread_count", 0,
                         "first_thread");
    const wt_occurrence *first = &finding->occurrences.items[0];
    const wt_launch *launch = wt_trace_launch(trace, first->launch);
    json_t *first_thread =
        first->threads.count ? wt_json_thread(launch, wt_threads_first(&first->threads)) : json_null();
    const char *kernel = launch->signature->name;
    return json_pack("{so so so so so}", "kernel", wt_json_text(kernel), "launch",
                     wt_json_count(launch->number), "launch_count", wt_json_count(finding->occurrences.count),
                     "thread_count", wt_json_count(wt_threads_count(&first->threads)), "first_thread",
                     first_thread);
}

static json_t *evidence_fields(const wt_finding *finding)
{
    json_t *related = json_array(), *details = json_array();
    for (size_t i = 0; i < finding->related.count; i++) {
        const wt_related *item = &finding->related.items[i];
        related = wt_json_append(related, wt_json_extend(json_pack("{ss}", "role", wt_role_name(item->role)),
                                                         wt_json_place(&item->place)));
    }
    for (size_t i = 0; i < finding->details.count; i++) {
        const wt_detail *item = &finding->details.items[i];
        details = wt_json_append(
            details, json_pack("{ss so}", "label", item->label, "text", wt_json_optional(item->text)));
    }
    json_t *fields =
        wt_json_extend(wt_json_code(&finding->place), wt_json_explanation(&finding->explanation));
    return wt_json_extend(fields, json_pack("{so so}", "details", details, "related", related));
}

static json_t *merging_fields(const wt_entry *entry)
{
    json_t *ranks = json_array(), *paths = json_array();
    const wt_process *previous = NULL;
    for (size_t i = 0; i < entry->sightings.count; i++) {
        const wt_trace *trace = entry->sightings.items[i].trace;
        const wt_process *process = &trace->contents->process;
        paths = wt_json_append(paths, wt_json_text(trace->path));
        if (process->has_rank && !(previous && previous->rank == process->rank))
            ranks = wt_json_append(ranks, wt_json_count(process->rank));
        previous = process;
    }
    return json_pack("{so so so so so}", "trace", wt_json_optional(entry->trace->path), "id_in_trace",
                     wt_json_count(entry->finding->id), "trace_count", wt_json_count(entry->sightings.count),
                     "traces", paths, "ranks", ranks);
}

static json_t *entry_object(const wt_report *report, const wt_entry *entry)
{
    const wt_finding *finding = entry->finding;
    json_t *object = json_pack(
        "{so ss ss so}", "id", wt_json_count(entry->id), "kind", wt_finding_kind_name(finding->kind),
        "severity", wt_severity_name(finding->severity), "message", wt_json_optional(finding->message));
    object = wt_json_extend(object, launch_fields(entry->trace, finding));
    wt_surroundings around = wt_entry_surroundings(entry);
    object = wt_json_extend(object, json_pack("{so so}", "test", wt_json_optional(around.test), "range",
                                              wt_json_optional(around.range)));
    object = wt_json_extend(object, wt_json_place(&finding->place));
    object = wt_json_extend(object, evidence_fields(finding));
    const char *standing = entry->is_known ? "known" : "new";
    object = wt_json_extend(object, json_pack("{so ss so ss?}", "cause",
                                              entry->cause ? wt_json_count(entry->cause->id) : json_null(),
                                              "fingerprint", wt_fingerprint_label(entry->fingerprint).text,
                                              "tag", wt_json_optional(finding->tag), "baseline",
                                              report->policy.baseline ? standing : NULL));
    return wt_json_extend(object, merging_fields(entry));
}

static json_t *program_exit(const wt_trace *trace)
{
    const wt_ending *ending = trace ? &trace->contents->ending : NULL;
    if (!ending || ending->how == WT_ENDED_UNKNOWN) return json_null();
    return wt_json_count((uint64_t)ending->status +
                         (ending->how == WT_ENDED_SIGNAL ? SIGNAL_STATUS_BASE : 0));
}

static json_t *not_checked(const wt_report *report)
{
    json_t *sentences = json_array();
    for (size_t i = 0; i < report->trace_count; i++) {
        const wt_findings *findings = &report->traces[i].findings;
        for (size_t k = 0; k < findings->not_checked.count; k++) {
            char *sentence = NULL;
            bool names_trace = report->trace_count > 1;
            if (asprintf(&sentence, "%s%s%s", names_trace ? report->traces[i].trace->path : "",
                         names_trace ? ": " : "", findings->not_checked.items[k]) < 0)
                sentence = NULL;
            sentences = wt_json_append(sentences, sentence ? wt_json_optional(sentence) : NULL);
            free(sentence);
        }
    }
    for (size_t i = 0; report->policy.rules && i < report->policy.rules->list.count; i++)
        if (wt_report_ignored(report, i).whole)
            sentences = wt_json_append(sentences, wt_json_text(wt_ignored_label(report, i).text));
    return sentences;
}

static json_t *ignores(const wt_report *report)
{
    const wt_rules *rules = report->policy.rules;
    json_t *list = json_array();
    for (size_t i = 0; rules && i < rules->list.count; i++) {
        const wt_rule *rule = &rules->list.items[i];
        if (rule->verb != WT_RULE_IGNORE) continue;
        wt_ignored ignored = wt_report_ignored(report, i);
        list = wt_json_append(list, json_pack("{so so so so so}", "rule", wt_json_text(rule->text), "file",
                                              wt_json_text(rules->path), "line", wt_json_count(rule->line),
                                              "hidden", wt_json_count(ignored.whole), "partly_hidden",
                                              wt_json_count(ignored.in_part)));
    }
    return list;
}

static json_t *absences(const wt_report *report, bool fixed)
{
    json_t *list = json_array();
    for (size_t i = 0; i < report->absences.count; i++) {
        const wt_absence *absence = &report->absences.items[i];
        const wt_old_finding *old = absence->old;
        if (fixed != !absence->doubt) continue;
        list = wt_json_append(
            list, json_pack("{ss ss so ss so so ss ss?}", "kind", old->kind_name, "severity",
                            wt_severity_name(old->severity), "message", wt_json_optional(old->message),
                            "kernel", old->kernel, "file", wt_json_optional(old->place.file), "line",
                            old->place.line ? wt_json_count(old->place.line) : json_null(), "fingerprint",
                            wt_fingerprint_label(old->fingerprint).text, "reason", absence->doubt));
    }
    return list;
}

static json_t *judging_fields(const wt_report *report)
{
    json_t *problems = json_array(), *baseline = json_null();
    for (size_t i = 0; i < WT_PROBLEM_COUNT; i++)
        if (report->problems[i]) problems = wt_json_append(problems, wt_json_text(report->problems[i]));
    if (report->policy.baseline)
        baseline = json_pack("{so so so}", "path", wt_json_text(report->policy.baseline->path), "fixed",
                             absences(report, true), "not_rechecked", absences(report, false));
    return json_pack("{so so so}", "problems", problems, "ignores", ignores(report), "baseline", baseline);
}

static json_t *trace_object(const wt_trace *trace)
{
    const wt_process *process = &trace->contents->process;
    return json_pack("{so sb so so so so}", "path", wt_json_optional(trace->path), "complete",
                     trace->complete, "program_exit", program_exit(trace), "launches",
                     wt_json_count(trace->launch_count), "rank",
                     process->has_rank ? wt_json_count(process->rank) : json_null(), "host",
                     wt_json_optional(process->host_name));
}

bool wt_report_write_json(const wt_report *report, const wt_report_style *style, FILE *out)
{
    (void)style;
    json_t *findings = json_array(), *traces = json_array();
    for (size_t i = 0; i < report->entries.count; i++)
        if (report->entries.items[i].shown)
            findings = wt_json_append(findings, entry_object(report, &report->entries.items[i]));
    for (size_t i = 0; i < report->trace_count; i++)
        traces = wt_json_append(traces, trace_object(report->traces[i].trace));
    const wt_trace *speaker =
        report->failed || report->trace_count == 0 ? report->failed : report->traces[0].trace;
    json_t *document =
        json_pack("{si sb so so so so so}", "schema", SCHEMA, "complete", report->complete, "program_exit",
                  program_exit(speaker), "launches_checked", wt_json_count(report->checked_launches),
                  "traces", traces, "not_checked", not_checked(report), "findings", findings);
    return wt_json_print(out, wt_json_extend(document, judging_fields(report)));
}

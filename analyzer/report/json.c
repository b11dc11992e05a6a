/* docs/reports.md describes the fields. */
#include <stdlib.h>

#include "analyzer/model/words.h"
#include "analyzer/report/json_values.h"
#include "analyzer/report/report.h"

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

static json_t *entry_object(const wt_entry *entry)
{
    const wt_finding *finding = entry->finding;
    json_t *object = json_pack(
        "{so ss ss so}", "id", wt_json_count(entry->id), "kind", wt_finding_kind_name(finding->kind),
        "severity", wt_severity_name(finding->severity), "message", wt_json_optional(finding->message));
    object = wt_json_extend(object, launch_fields(entry->trace, finding));
    object = wt_json_extend(object, wt_json_place(&finding->place));
    object = wt_json_extend(object, evidence_fields(finding));
    return wt_json_extend(
        object,
        json_pack("{so ss so so so}", "cause", entry->cause ? wt_json_count(entry->cause->id) : json_null(),
                  "fingerprint", wt_phrase("%016llx", (unsigned long long)finding->fingerprint).text, "trace",
                  wt_json_optional(entry->trace->path), "id_in_trace", wt_json_count(finding->id),
                  "trace_count", wt_json_count(entry->trace_count)));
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
    return sentences;
}

bool wt_report_write_json(const wt_report *report, FILE *out)
{
    json_t *findings = json_array(), *traces = json_array();
    for (size_t i = 0; i < report->entries.count; i++)
        if (report->entries.items[i].shown)
            findings = wt_json_append(findings, entry_object(&report->entries.items[i]));
    for (size_t i = 0; i < report->trace_count; i++) {
        const wt_trace *trace = report->traces[i].trace;
        traces =
            wt_json_append(traces, json_pack("{so sb so so}", "path", wt_json_optional(trace->path),
                                             "complete", trace->complete, "program_exit", program_exit(trace),
                                             "launches", wt_json_count(trace->launch_count)));
    }
    const wt_trace *speaker =
        report->failed || report->trace_count == 0 ? report->failed : report->traces[0].trace;
    json_t *document =
        json_pack("{si sb so so so so so}", "schema", SCHEMA, "complete", report->complete, "program_exit",
                  program_exit(speaker), "launches_checked", wt_json_count(report->checked_launches),
                  "traces", traces, "not_checked", not_checked(report), "findings", findings);
    return wt_json_print(out, document);
}

/* docs/reports.md describes the fields. jansson's setters take over their values and fail for NULL ones, so a
 * lack of memory anywhere makes the whole document NULL. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/model/words.h"
#include "analyzer/report/report.h"

enum { SCHEMA = 1, SIGNAL_STATUS_BASE = 128 };

static json_t *bytes(const char *data, size_t size_bytes)
{
    char *valid = wt_valid_utf8(data, size_bytes);
    json_t *value = valid ? json_string(valid) : NULL;
    free(valid);
    return value;
}

/* Null where there is none. */
static json_t *text(const char *string)
{
    return string && *string ? bytes(string, strlen(string)) : json_null();
}

static json_t *number(uint64_t value)
{
    return json_integer((json_int_t)WT_MIN(value, INT64_MAX));
}

/* These return the container, or release it and return NULL. They accept NULL. */
static json_t *append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0) return array;
    json_decref(array);
    return NULL;
}

static json_t *extend(json_t *object, json_t *more)
{
    if (json_object_update_new(object, more) == 0) return object;
    json_decref(object);
    return NULL;
}

static json_t *place_fields(const wt_place *place)
{
    return json_pack("{so so so so}", "file", text(place->file), "line",
                     place->line ? number(place->line) : json_null(), "function", text(place->function),
                     "offset", wt_place_is_known(place) ? number(place->offset) : json_null());
}

static json_t *coordinates(const uint32_t shape[3], uint64_t linear)
{
    uint32_t at[3];
    wt_coordinates(shape, linear, at);
    return json_pack("[ooo]", number(at[0]), number(at[1]), number(at[2]));
}

static json_t *launch_fields(const wt_trace *trace, const wt_finding *finding)
{
    if (finding->occurrences.count == 0)
        return json_pack("{ss sn si si sn}", "kernel", "", "launch", "launch_count", 0, "thread_count", 0,
                         "first_thread");
    const wt_occurrence *first = &finding->occurrences.items[0];
    const wt_launch *launch = &trace->launches[first->launch];
    json_t *first_thread = json_null();
    if (first->threads.count > 0) {
        wt_thread thread = wt_threads_first(&first->threads);
        first_thread = json_pack("{so so}", "block", coordinates(launch->grid, thread.block), "thread",
                                 coordinates(launch->block, thread.thread));
    }
    const char *kernel = launch->signature->name;
    return json_pack("{so so so so so}", "kernel", bytes(kernel, strlen(kernel)), "launch",
                     number(launch->number), "launch_count", number(finding->occurrences.count),
                     "thread_count", number(wt_threads_count(&first->threads)), "first_thread", first_thread);
}

static json_t *evidence_fields(const wt_finding *finding)
{
    json_t *related = json_array(), *details = json_array();
    for (size_t i = 0; i < finding->related.count; i++) {
        const wt_related *item = &finding->related.items[i];
        related = append(
            related, extend(json_pack("{ss}", "role", wt_role_name(item->role)), place_fields(&item->place)));
    }
    for (size_t i = 0; i < finding->details.count; i++) {
        const wt_detail *item = &finding->details.items[i];
        details = append(details, json_pack("{ss so}", "label", item->label, "text", text(item->text)));
    }
    size_t length;
    const char *source = wt_place_text(&finding->place, &length);
    const wt_finding_explanation *why = &finding->explanation;
    return json_pack(
        "{so so so sb so so so so}", "source", length ? bytes(source, length) : json_null(), "sass",
        text(finding->place.instruction ? finding->place.instruction->text : NULL), "predicate",
        text(why->predicate), "predicate_exact", why->predicate && !why->misses && !why->extra,
        "predicate_misses", why->predicate ? number(why->misses) : json_null(), "predicate_adds",
        why->predicate ? number(why->extra) : json_null(), "details", details, "related", related);
}

static json_t *entry_object(const wt_entry *entry)
{
    const wt_finding *finding = entry->finding;
    json_t *object =
        json_pack("{so ss ss so}", "id", number(entry->id), "kind", wt_finding_kind_name(finding->kind),
                  "severity", wt_severity_name(finding->severity), "message", text(finding->message));
    object = extend(object, launch_fields(entry->trace, finding));
    object = extend(object, place_fields(&finding->place));
    object = extend(object, evidence_fields(finding));
    return extend(object, json_pack("{so ss so so so}", "cause",
                                    entry->cause ? number(entry->cause->id) : json_null(), "fingerprint",
                                    wt_phrase("%016llx", (unsigned long long)finding->fingerprint).text,
                                    "trace", text(entry->trace->path), "id_in_trace", number(finding->id),
                                    "trace_count", number(entry->trace_count)));
}

static json_t *program_exit(const wt_trace *trace)
{
    const wt_ending *ending = trace ? &trace->contents->ending : NULL;
    if (!ending || ending->how == WT_ENDED_UNKNOWN) return json_null();
    return number((uint64_t)ending->status + (ending->how == WT_ENDED_SIGNAL ? SIGNAL_STATUS_BASE : 0));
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
            sentences = append(sentences, sentence ? text(sentence) : NULL);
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
            findings = append(findings, entry_object(&report->entries.items[i]));
    for (size_t i = 0; i < report->trace_count; i++) {
        const wt_trace *trace = report->traces[i].trace;
        traces = append(traces, json_pack("{so sb so so}", "path", text(trace->path), "complete",
                                          trace->complete, "program_exit", program_exit(trace), "launches",
                                          number(trace->launch_count)));
    }
    const wt_trace *speaker =
        report->failed || report->trace_count == 0 ? report->failed : report->traces[0].trace;
    json_t *document =
        json_pack("{si sb so so so so so}", "schema", SCHEMA, "complete", report->complete, "program_exit",
                  program_exit(speaker), "launches_checked", number(report->checked_launches), "traces",
                  traces, "not_checked", not_checked(report), "findings", findings);
    if (!document) return false;
    bool ok = json_dumpf(document, out, JSON_INDENT(2)) == 0 || ferror(out);
    fputc('\n', out);
    json_decref(document);
    return ok;
}

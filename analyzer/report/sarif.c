/* SARIF 2.1.0 as GitHub code scanning reads it: every result has a location, related locations are linked
 * from the message, as they show only then, and known findings stay in, or their alerts would close. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/report/json_values.h"
#include "analyzer/report/kind_help.h"
#include "analyzer/report/phrases.h"
#include "analyzer/report/printer.h"
#include "analyzer/report/repository.h"

/* GitHub keeps 5,000 results of a run and 100 locations of a result, and refuses 10 MB after gzip. */
enum { MAX_RESULTS = 5000, MAX_RELATED = 20, MAX_NOTIFICATIONS = 100, MAX_TEXT_BYTES = 1000 };

#define SOURCE_ROOT "%SRCROOT%"

typedef struct {
    const wt_report *report;
    wt_repository repository;
} writer;

/* In a message `{0}` is a placeholder, so braces that are text, as in a lambda's name, are doubled. */
static json_t *text_object(const char *text)
{
    char *escaped = malloc(2 * strlen(text) + 1), *at = escaped;
    if (!escaped) return NULL;
    for (; *text; text++) {
        if (*text == '{' || *text == '}') *at++ = *text;
        *at++ = *text;
    }
    *at = '\0';
    json_t *object = json_pack("{so}", "text", wt_json_text(escaped));
    free(escaped);
    return object;
}

static json_t *uri(const char *scheme, const char *path, const char *ending)
{
    wt_draft draft;
    if (!wt_draft_begin(&draft)) return NULL;
    fputs(scheme, draft.printer.out);
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        if (isascii(*at) && (isalnum(*at) || strchr("-._~/", *at)))
            fputc(*at, draft.printer.out);
        else
            fprintf(draft.printer.out, "%%%02X", *at);
    fputs(ending, draft.printer.out);
    char *text = wt_draft_end(&draft);
    json_t *string = text ? json_string(text) : NULL;
    free(text);
    return string;
}

static json_t *physical_location(const writer *self, const wt_place *place)
{
    wt_path path;
    json_t *artifact = wt_repository_path(&self->repository, place, &path)
                           ? json_pack("{so ss}", "uri", uri("", path.text, ""), "uriBaseId", SOURCE_ROOT)
                           : json_pack("{so}", "uri", uri("file://", path.text, ""));
    return json_pack("{so s{so}}", "artifactLocation", artifact, "region", "startLine",
                     wt_json_count(place->line));
}

static bool is_in_repository(const writer *self, const wt_place *place)
{
    wt_path path;
    return place->line && wt_repository_path(&self->repository, place, &path);
}

/* An alert shows in a pull request only at a line of the repository, so a library's is put at its caller. */
static const wt_place *place_to_show(const writer *self, const wt_finding *finding)
{
    if (is_in_repository(self, &finding->place)) return &finding->place;
    const wt_place *fallback = finding->place.line ? &finding->place : NULL;
    for (size_t i = 0; i < finding->related.count; i++) {
        const wt_related *related = &finding->related.items[i];
        if (related->role != WT_ROLE_INLINED && related->role != WT_ROLE_LAUNCHED) continue;
        if (is_in_repository(self, &related->place)) return &related->place;
        if (!fallback && related->place.line) fallback = &related->place;
    }
    return fallback;
}

static json_t *primary_location(const writer *self, const wt_entry *entry, const wt_place *place)
{
    json_t *physical = place
                           ? physical_location(self, place)
                           : json_pack("{s{so} s{si}}", "artifactLocation", "uri",
                                       uri("", wt_program_name(entry->trace), ""), "region", "startLine", 1);
    json_t *location = json_pack("{so}", "physicalLocation", physical);
    const wt_launch *launch = wt_entry_launch(entry);
    if (!launch) return location;
    return wt_json_extend(location,
                          json_pack("{s[{so so ss}]}", "logicalLocations", "name",
                                    wt_json_text(launch->signature->short_name), "fullyQualifiedName",
                                    wt_json_text(launch->signature->name), "kind", "function"));
}

/* A result's message and the places that it links to. */
typedef struct {
    const writer *writer;
    wt_draft draft;
    json_t *related;
} message;

/* In a message, `[text](target)` is a link, so a trace's text that looks like one has its brackets escaped.
 */
static void add_text(message *self, const char *text, bool is_in_link)
{
    size_t length = strnlen(text, MAX_TEXT_BYTES);
    bool escapes = is_in_link || strstr(text, "](");
    for (size_t at = 0, span; at < length; at += span) {
        span = WT_MIN(escapes ? 1 + strcspn(text + at + 1, "[]\\") : length, length - at);
        if (escapes && strchr("[]\\", text[at])) fputc('\\', self->draft.printer.out);
        wt_print_bytes(self->draft.printer.out, text + at, span);
    }
    if (text[length]) fputs("...", self->draft.printer.out);
}

static void add_row(message *self, const char *label, const char *text)
{
    fprintf(self->draft.printer.out, "\n%s%s", label, *label ? ": " : "");
    add_text(self, text, false);
}

static void add_link(message *self, const char *role, const wt_place *place)
{
    size_t id = json_array_size(self->related) + 1;
    if (!place->line || id > MAX_RELATED) return;
    wt_label label = wt_phrase("%s at %s", role, wt_place_label(place).text);
    fputs(id == 1 ? "\nSee " : ", ", self->draft.printer.out);
    fputc('[', self->draft.printer.out);
    add_text(self, label.text, true);
    fprintf(self->draft.printer.out, "](%zu)", id);
    self->related = wt_json_append(
        self->related, json_pack("{so so so}", "id", wt_json_count(id), "physicalLocation",
                                 physical_location(self->writer, place), "message", text_object(role)));
}

static void add_threads(message *self, const wt_entry *entry)
{
    const wt_launch *launch = wt_entry_launch(entry);
    if (!launch || entry->finding->occurrences.items[0].threads.count == 0) return;
    wt_draft draft;
    char *text = NULL;
    if (wt_draft_begin(&draft)) {
        wt_print_threads(&draft.printer, launch, &entry->finding->occurrences.items[0].threads,
                         &entry->finding->explanation);
        text = wt_draft_end(&draft);
    }
    if (text) add_row(self, "threads", text);
    self->draft.printer.failed |= !text;
    free(text);
}

static void compose(message *self, const wt_entry *entry, const wt_place *shown)
{
    const wt_report *report = self->writer->report;
    const wt_finding *finding = entry->finding;
    add_text(self, finding->message ? finding->message : wt_help_for(finding->kind)->title, false);
    add_text(self, wt_entry_kernel_label(entry).text, false);
    fprintf(self->draft.printer.out, "%s.", wt_entry_launches_label(entry).text);
    if (shown != &finding->place && wt_place_is_known(&finding->place))
        add_row(self, "at", wt_place_label(&finding->place).text);
    for (size_t i = 0; i < finding->details.count; i++)
        add_row(self, finding->details.items[i].label, finding->details.items[i].text);
    add_threads(self, entry);
    wt_surroundings around = wt_entry_surroundings(entry);
    if (around.test) add_row(self, "test", wt_shortened(around.test).text);
    if (around.range) add_row(self, "range", wt_shortened(around.range).text);
    wt_label ranks = wt_entry_ranks_label(entry);
    if (*ranks.text) add_row(self, "ranks", ranks.text);
    if (shown != &finding->place) add_link(self, "the finding", &finding->place);
    for (size_t i = 0; i < finding->related.count; i++) {
        const wt_related *related = &finding->related.items[i];
        if (!related->place.is_library && &related->place != shown)
            add_link(self, related->role == WT_ROLE_OTHER ? "other side" : wt_role_name(related->role),
                     &related->place);
    }
    /* Those with a cause come last. */
    for (size_t i = report->entries.count; i-- > 0 && report->entries.items[i].finding->cause;) {
        const wt_finding *effect = report->entries.items[i].finding;
        if (report->entries.items[i].cause == entry)
            add_link(self, wt_phrase("resulting %s", wt_finding_kind_name(effect->kind)).text,
                     &effect->place);
    }
}

static json_t *result_object(const writer *self, const wt_entry *entry)
{
    const wt_finding *finding = entry->finding;
    const wt_place *shown = place_to_show(self, finding);
    message said = {.writer = self};
    if (!wt_draft_begin(&said.draft)) return NULL;
    said.related = json_array();
    compose(&said, entry, shown);
    char *text = wt_draft_end(&said.draft);
    wt_label fingerprint = wt_fingerprint_label(entry->fingerprint);
    const char *state = entry->is_known ? "unchanged" : "new";
    json_t *result =
        json_pack("{ss si ss so s[o] so s{ss+ ss} ss*}", "ruleId", wt_finding_kind_name(finding->kind),
                  "ruleIndex", (int)finding->kind, "level", wt_severity_name(finding->severity), "message",
                  text ? text_object(text) : NULL, "locations", primary_location(self, entry, shown),
                  "relatedLocations", said.related, "partialFingerprints", "primaryLocationLineHash",
                  fingerprint.text, ":1", "warptrace/v1", fingerprint.text, "baselineState",
                  self->report->policy.baseline ? state : NULL);
    free(text);
    return result;
}

static json_t *rule_object(wt_finding_kind kind)
{
    const wt_kind_help *help = wt_help_for(kind);
    const char *name = wt_finding_kind_name(kind);
    bool is_on_speed = WT_SPEED_KINDS & WT_KIND_BIT(kind);
    static const char silencing[] =
        "If it is meant, put `ignore %s in KERNEL` in the file that `--rules` names.";
    return json_pack(
        "{ss s{ss} s{ss} s{so so} s{ss} s{s[ss] ss}}", "id", name, "shortDescription", "text", help->title,
        "fullDescription", "text", help->meaning, "help", "text",
        json_sprintf("%s %s", help->meaning, help->fix), "markdown",
        json_sprintf("%s\n\n**Fix:** %s\n\n%s", help->meaning, help->fix, wt_phrase(silencing, name).text),
        "defaultConfiguration", "level", wt_severity_name(help->severity), "properties", "tags", "cuda",
        is_on_speed ? "performance" : "correctness", "precision", "high");
}

static json_t *notification(const char *level, const char *before, const char *text)
{
    char *whole;
    if (asprintf(&whole, "%s%s", before, text) < 0) return NULL;
    json_t *object = json_pack("{ss so}", "level", level, "message", text_object(whole));
    free(whole);
    return object;
}

static json_t *invocation(const wt_report *report, size_t left_out)
{
    json_t *notes = json_array();
    /* The results of an unsuccessful run count for nothing: right where they would only close alerts. */
    bool is_successful = wt_report_failures(report) > 0 || !wt_report_has_trouble(report);
    for (wt_problem problem = 0; problem < WT_PROBLEM_COUNT; problem++)
        if (report->problems[problem])
            notes = wt_json_append(
                notes, notification(is_successful ? "warning" : "error", "", report->problems[problem]));
    if (left_out)
        notes = wt_json_append(notes, notification("warning", wt_counted(left_out, "more finding").text,
                                                   " left out for size; --json lists all"));
    for (size_t i = 0; i < WT_MIN(report->caveats.count, MAX_NOTIFICATIONS); i++) {
        const wt_caveat *caveat = &report->caveats.items[i];
        wt_label before = wt_phrase("not checked: %s", wt_caveat_prefix(report, caveat).text);
        notes = wt_json_append(notes, notification("warning", before.text, caveat->text));
    }
    const wt_rules *rules = report->policy.rules;
    for (size_t i = 0; rules && i < rules->list.count; i++)
        if (rules->list.items[i].verb == WT_RULE_IGNORE)
            notes = wt_json_append(notes, notification("note", "", wt_ignored_label(report, i).text));
    return json_pack("{sb so}", "executionSuccessful", is_successful, "toolExecutionNotifications", notes);
}

bool wt_report_write_sarif(const wt_report *report, const wt_report_style *style, FILE *out)
{
    writer self = {.report = report};
    wt_repository_find(&self.repository, style->source_root);
    json_t *rules = json_array(), *results = json_array();
    for (wt_finding_kind kind = 0; kind < WT_FINDING_KIND_COUNT; kind++)
        rules = wt_json_append(rules, rule_object(kind));
    size_t count = 0;
    /* New findings first, so that the limit never leaves them out for known ones. */
    for (int known = 0; known <= 1; known++)
        for (size_t i = 0; i < report->entries.count; i++) {
            const wt_entry *entry = &report->entries.items[i];
            if (wt_entry_stands_alone(entry) && entry->is_known == known && count++ < MAX_RESULTS)
                results = wt_json_append(results, result_object(&self, entry));
        }
    json_t *run =
        json_pack("{s{s{ss ss ss so}} s{s{so}} s[o] so}", "tool", "driver", "name", "warptrace", "version",
                  WT_VERSION, "semanticVersion", WT_VERSION, "rules", rules, "originalUriBaseIds",
                  SOURCE_ROOT, "uri", uri("file://", self.repository.checkout.text, "/"), "invocations",
                  invocation(report, count - WT_MIN(count, MAX_RESULTS)), "results", results);
    return wt_json_print(out,
                         json_pack("{ss ss s[o]}", "$schema", "https://json.schemastore.org/sarif-2.1.0.json",
                                   "version", "2.1.0", "runs", run));
}

/* The report for someone in a hurry: the likely root cause first, and each finding on about one screen. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/model/words.h"
#include "analyzer/report/printer.h"
#include "analyzer/report/report.h"

/* Unless all is asked for. */
enum {
    FULL_FINDINGS = 8,
    BRIEF_FINDINGS = 24, /* after those, on a line each */
    NOTES = 5,
    SPEED_NOTES = 3, /* or all, if their kinds were named */
    CONSEQUENCES = 4,
    NOT_CHECKED_LINES = 16,
    CALLERS = 3,
    KERNEL_NAME_BYTES = 60,
};

static const char *const severity_colors[] = {[WT_NOTE] = "1;36", [WT_WARNING] = "1;33", [WT_ERROR] = "1;31"};

typedef struct {
    const wt_report *report;
    const wt_text_style *style;
    wt_printer out;
} printer;

static bool is_past(const printer *self, size_t count, size_t limit)
{
    return !self->style->all && count >= limit;
}

static const wt_launch *first_launch(const wt_entry *entry)
{
    const wt_finding *finding = entry->finding;
    return finding->occurrences.count ? wt_trace_launch(entry->trace, finding->occurrences.items[0].launch)
                                      : NULL;
}

static void print_claim(printer *self, const wt_finding *finding, const char *color)
{
    wt_say(&self->out, severity_colors[finding->severity], "%s[%s]", wt_severity_name(finding->severity),
           wt_finding_kind_name(finding->kind));
    wt_say(&self->out, color, ": %s", finding->message ? finding->message : "");
}

static void print_headline(printer *self, const wt_entry *entry)
{
    const wt_launch *launch = first_launch(entry);
    print_claim(self, entry->finding, WT_BOLD);
    if (!launch) return;
    const char *name = launch->signature->templated_name;
    if (strlen(name) > KERNEL_NAME_BYTES) name = launch->signature->short_name;
    wt_say(&self->out, WT_BOLD, "%s in %s", entry->finding->kind == WT_FINDING_CUDA_ERROR ? "," : "", name);
    wt_say(&self->out, NULL, " (launch %" PRIu64, launch->number);
    if (entry->finding->occurrences.count > 1)
        wt_say(&self->out, NULL, ", and %s more", wt_thousands(entry->finding->occurrences.count - 1).text);
    wt_say(&self->out, NULL, ")");
}

/* Prints the user's places in that role after `lead`, and returns how many. */
static size_t print_callers(printer *self, const wt_finding *finding, wt_role role, const char *label,
                            const char *lead)
{
    size_t count = 0;
    for (size_t i = 0; i < finding->related.count && !is_past(self, count, CALLERS); i++) {
        const wt_related *related = &finding->related.items[i];
        if (related->role != role || related->place.is_library) continue;
        if (count == 0 && label) wt_start_row(&self->out, label);
        wt_say(&self->out, NULL, "%s%s", count++ ? ", from " : lead, wt_place_label(&related->place).text);
    }
    return count;
}

static bool has_detail(const wt_finding *finding, const char *label)
{
    for (size_t i = 0; i < finding->details.count; i++)
        if (strcmp(finding->details.items[i].label, label) == 0) return true;
    return false;
}

static bool is_in_a_detail(const wt_finding *finding, const wt_place *place)
{
    wt_label shown = wt_phrase(" at %s", wt_place_label(place).text);
    size_t length = strlen(shown.text);
    for (size_t i = 0; i < finding->details.count; i++) {
        const char *found = strstr(finding->details.items[i].text, shown.text);
        if (found && (found[length] == '\0' || found[length] == ' ')) return true;
    }
    return false;
}

static void print_evidence(printer *self, const wt_finding *finding)
{
    if (wt_place_is_known(&finding->place)) {
        wt_say(&self->out, WT_DIM, "  --> ");
        wt_print_place(&self->out, &finding->place);
    }
    if (print_callers(self, finding, WT_ROLE_INLINED, "inlined", "at ")) wt_end_line(&self->out);
    for (size_t i = 0, count = 0; i < finding->related.count && !has_detail(finding, "other"); i++) {
        const wt_related *related = &finding->related.items[i];
        if (related->role != WT_ROLE_OTHER || is_in_a_detail(finding, &related->place) ||
            is_past(self, count++, CALLERS))
            continue;
        wt_start_row(&self->out, "other");
        wt_print_place(&self->out, &related->place);
    }
    for (size_t i = 0; i < finding->details.count; i++) {
        wt_start_row(&self->out, finding->details.items[i].label);
        wt_say(&self->out, NULL, "%s", finding->details.items[i].text);
        wt_end_line(&self->out);
    }
}

static void print_launch(printer *self, const wt_launch *launch, const wt_finding *finding)
{
    uint64_t shared_bytes = launch->event->launch.dynamic_shared_bytes;
    wt_start_row(&self->out, "launch");
    wt_say(&self->out, NULL, "<<<%s, %s", wt_shape_label(launch->grid).text,
           wt_shape_label(launch->block).text);
    if (shared_bytes) wt_say(&self->out, NULL, ", %" PRIu64, shared_bytes);
    wt_say(&self->out, NULL, ">>>%s", launch->event->replay ? " in a graph" : "");
    print_callers(self, finding, WT_ROLE_LAUNCHED, NULL, " at ");
    wt_end_line(&self->out);
}

static void print_brief(printer *self, const wt_entry *entry)
{
    print_claim(self, entry->finding, NULL);
    if (wt_place_is_known(&entry->finding->place))
        wt_say(&self->out, NULL, ", at %s", wt_place_label(&entry->finding->place).text);
    wt_say(&self->out, WT_DIM, " (finding %u)", entry->id);
    wt_end_line(&self->out);
}

static void print_consequences(printer *self, const wt_entry *cause)
{
    size_t count = 0;
    for (size_t i = 0; i < self->report->entries.count; i++) {
        const wt_entry *entry = &self->report->entries.items[i];
        if (entry->cause != cause || is_past(self, count++, CONSEQUENCES)) continue;
        wt_start_row(&self->out, count == 1 ? "also" : "");
        print_brief(self, entry);
    }
    if (!is_past(self, count, CONSEQUENCES + 1)) return;
    wt_start_row(&self->out, "");
    wt_say(&self->out, NULL, "and %s more", wt_thousands(count - CONSEQUENCES).text);
    wt_end_line(&self->out);
}

static void print_word(printer *self, const char *before, const char *word)
{
    char *quoted = wt_shell_quote(word);
    self->out.failed |= !quoted;
    if (quoted) wt_say(&self->out, NULL, "%s%s", before, quoted);
    free(quoted);
}

static void start_command(printer *self, const char *label, const char *verb, const wt_entry *entry)
{
    wt_start_row(&self->out, label);
    wt_say(&self->out, NULL, "warptrace %s", verb);
    print_word(self, entry->trace->path[0] == '-' ? " ./" : " ", entry->trace->path);
}

static void print_next(printer *self, const wt_entry *entry, const wt_launch *launch)
{
    const wt_finding *finding = entry->finding;
    bool has_threads = finding->occurrences.items[0].threads.count > 0;
    if (has_threads) {
        start_command(self, "next", "query", entry);
        wt_say(&self->out, NULL, " 'finding(%u)' --launch %" PRIu64, finding->id, launch->number);
        if (self->style->checks) print_word(self, " --checks ", self->style->checks);
        if (self->style->rules) print_word(self, " --rules ", self->style->rules);
        wt_end_line(&self->out);
    }
    if (finding->has_address) {
        start_command(self, has_threads ? "" : "next", "history", entry);
        wt_say(&self->out, NULL, " 0x%" PRIx64, finding->address);
        wt_end_line(&self->out);
    }
}

static void print_entry(printer *self, const wt_entry *entry)
{
    const wt_finding *finding = entry->finding;
    const wt_launch *launch = finding->severity == WT_NOTE ? NULL : first_launch(entry);
    print_headline(self, entry);
    wt_end_line(&self->out);
    print_evidence(self, finding);
    if (launch)
        wt_print_threads_row(&self->out, launch, &finding->occurrences.items[0].threads,
                             &finding->explanation);
    if (launch) print_launch(self, launch, finding);
    if (self->report->trace_count > 1) {
        wt_start_row(&self->out, "trace");
        wt_say(&self->out, NULL, "%s", entry->trace->path);
        if (entry->trace_count > 1)
            wt_say(&self->out, NULL, ", and %s more", wt_thousands(entry->trace_count - 1).text);
        wt_end_line(&self->out);
    }
    print_consequences(self, entry);
    if (launch) print_next(self, entry, launch);
    wt_end_line(&self->out);
}

typedef enum { FAULT_SECTION, NOTE_SECTION, SPEED_SECTION, SECTION_COUNT } section;

static section section_of(const wt_finding *finding)
{
    if (finding->severity != WT_NOTE) return FAULT_SECTION;
    return WT_SPEED_KINDS & WT_KIND_BIT(finding->kind) ? SPEED_SECTION : NOTE_SECTION;
}

static void print_entries(printer *self, section which)
{
    bool notes = which != FAULT_SECTION;
    size_t full = notes ? NOTES : FULL_FINDINGS, count = 0;
    if (which == SPEED_SECTION) full = self->style->checks ? self->report->entries.count : SPEED_NOTES;
    size_t listed = notes ? full : full + BRIEF_FINDINGS;
    for (size_t i = 0; i < self->report->entries.count; i++) {
        const wt_entry *entry = &self->report->entries.items[i];
        if (!wt_entry_stands_alone(entry) || section_of(entry->finding) != which) continue;
        if (!is_past(self, count, full))
            print_entry(self, entry);
        else if (count < listed)
            print_brief(self, entry);
        count++;
    }
    if (!is_past(self, count, full + 1)) return;
    if (count > listed)
        wt_say(&self->out, NULL, "... and %s. ",
               wt_counted(count - listed, notes ? "more note" : "more finding").text);
    wt_say(&self->out, NULL, "--all shows every one in full.");
    wt_end_line(&self->out);
    wt_end_line(&self->out);
}

static void print_not_checked(printer *self)
{
    size_t count = 0;
    for (size_t i = 0; i < self->report->trace_count; i++) {
        const wt_analyzed *source = &self->report->traces[i];
        for (size_t k = 0; k < source->findings.not_checked.count; k++) {
            if (is_past(self, count++, NOT_CHECKED_LINES)) continue;
            wt_say(&self->out, WT_DIM, "not checked: ");
            if (self->report->trace_count > 1) wt_say(&self->out, NULL, "%s: ", source->trace->path);
            wt_say(&self->out, NULL, "%s", source->findings.not_checked.items[k]);
            wt_end_line(&self->out);
        }
    }
    if (is_past(self, count, NOT_CHECKED_LINES + 1)) {
        wt_say(&self->out, NULL, "... and %s more, which --all shows",
               wt_thousands(count - NOT_CHECKED_LINES).text);
        wt_end_line(&self->out);
    }
    if (count) wt_end_line(&self->out);
}

static bool lacks_host_line(const wt_finding *finding)
{
    for (size_t i = 0; i < finding->related.count; i++) {
        const wt_place *place = &finding->related.items[i].place;
        if (place->object && !place->line && !place->is_library) return true;
    }
    return false;
}

/* What would make the first finding clearer. */
static void print_hints(printer *self)
{
    const wt_entry *first = self->report->entries.items, *end = first + self->report->entries.count;
    while (first != end && !wt_entry_stands_alone(first))
        first++;
    if (first == end || first->finding->severity == WT_NOTE) return;
    const wt_finding *finding = first->finding;
    bool lacks_values = finding->occurrences.count > 0 && finding->occurrences.items[0].threads.count > 0 &&
                        !finding->explanation.predicate &&
                        first->trace->contents->process.values != WT_VALUES_ALL;
    if (lacks_values)
        wt_say_line(&self->out, WT_DIM,
                    "hint: record with --values all to see whether the data sets these threads apart");
    if (lacks_host_line(finding))
        wt_say_line(&self->out, WT_DIM, "hint: compile with -g to get the host's lines");
    if (lacks_values || lacks_host_line(finding)) wt_end_line(&self->out);
}

static void print_ending(printer *self, const wt_trace *trace)
{
    const wt_ending *ending = &trace->contents->ending;
    wt_say(&self->out, NULL, " The program");
    if (self->report->trace_count > 1) wt_say(&self->out, NULL, " of %s", trace->path);
    if (ending->how == WT_ENDED_SIGNAL)
        wt_say(&self->out, NULL, " was ended by signal %" PRIu32 " (%s).", ending->status,
               strsignal((int)ending->status));
    else
        wt_say(&self->out, NULL, " exited with status %" PRIu32 ".", ending->status);
}

static void print_summary(printer *self)
{
    const wt_report *report = self->report;
    bool any = false;
    if (report->counts[WT_ERROR] + report->counts[WT_WARNING] == 0) {
        wt_say(&self->out, WT_BOLD, "%s",
               report->checked_launches ? "No errors or warnings" : "Nothing was checked");
        any = true;
    }
    for (int severity = WT_ERROR; severity >= WT_NOTE; severity--) {
        if (!report->counts[severity]) continue;
        wt_say(&self->out, NULL, "%s", any ? ", " : "");
        wt_say(&self->out, severity_colors[severity], "%s",
               wt_counted(report->counts[severity], wt_severity_name((wt_severity)severity)).text);
        any = true;
    }
    if (report->checked_launches == 0)
        wt_say(&self->out, NULL, "; no kernel was recorded");
    else if (report->checked_launches < report->launch_count)
        wt_say(&self->out, NULL, " in %s of %s", wt_thousands(report->checked_launches).text,
               wt_counted(report->launch_count, "launch").text);
    else
        wt_say(&self->out, NULL, " in %s", wt_counted(report->launch_count, "launch").text);
    if (report->trace_count > 1)
        wt_say(&self->out, NULL, " of %s", wt_counted(report->trace_count, "trace").text);
    if (self->style->checks) wt_say(&self->out, NULL, ", checking only %s", self->style->checks);
    wt_say(&self->out, NULL, ".");
    if (!report->complete) wt_say(&self->out, WT_BOLD, " The recording is incomplete.");
    if (report->failed) print_ending(self, report->failed);
    wt_end_line(&self->out);
}

bool wt_report_write_text(const wt_report *report, const wt_text_style *style, FILE *out)
{
    printer self = {report, style, {out, style->color, false}};
    for (section which = 0; which < SECTION_COUNT; which++)
        print_entries(&self, which);
    print_not_checked(&self);
    print_hints(&self);
    print_summary(&self);
    return !self.out.failed;
}

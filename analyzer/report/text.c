/* The report for someone in a hurry: the likely root cause first, and each finding on about one screen. */
#include "analyzer/report/text.h"

#include <ctype.h>

#include "analyzer/model/times.h"
#include "analyzer/report/baseline.h"
#include "analyzer/report/phrases.h"

#define GREEN "1;32"

/* Unless all is asked for. */
enum {
    FULL_FINDINGS = 8,
    BRIEF_FINDINGS = 24, /* after those, on a line each */
    NOTES = 5,
    SPEED_NOTES = 3, /* or all, if their kinds were named */
    NOT_CHECKED_LINES = 16,
    BASELINE_LINES = 16,
};

typedef enum { FAULT_SECTION, NOTE_SECTION, SPEED_SECTION, SECTION_COUNT } section;

static section section_of(const wt_finding *finding)
{
    if (finding->severity != WT_NOTE) return FAULT_SECTION;
    return WT_SPEED_KINDS & WT_KIND_BIT(finding->kind) ? SPEED_SECTION : NOTE_SECTION;
}

static void print_entries(wt_text *self, section which)
{
    bool notes = which != FAULT_SECTION;
    size_t full = notes ? NOTES : FULL_FINDINGS, count = 0;
    if (which == SPEED_SECTION) full = self->style->checks ? self->report->entries.count : SPEED_NOTES;
    size_t listed = notes ? full : full + BRIEF_FINDINGS;
    for (size_t i = 0; i < self->report->entries.count; i++) {
        const wt_entry *entry = &self->report->entries.items[i];
        if (!wt_entry_stands_alone(entry) || entry->is_known || section_of(entry->finding) != which) continue;
        if (!wt_text_is_past(self, count, full))
            wt_text_entry(self, entry);
        else if (count < listed)
            wt_text_brief(self, entry);
        count++;
    }
    if (!wt_text_is_past(self, count, full + 1)) return;
    if (count > listed)
        wt_say(&self->out, NULL, "... and %s. ",
               wt_counted(count - listed, notes ? "more note" : "more finding").text);
    wt_say(&self->out, NULL, "--all shows every one in full.");
    wt_end_line(&self->out);
    wt_end_line(&self->out);
}

/* Ends a list of `count` lines, of which those past the limit were left out. */
static void end_list(wt_text *self, size_t count, size_t limit)
{
    if (wt_text_is_past(self, count, limit + 1))
        wt_say_line(&self->out, NULL, "... and %s more, which --all shows", wt_thousands(count - limit).text);
    if (count) wt_end_line(&self->out);
}

static void print_known(wt_text *self)
{
    size_t count = 0;
    for (size_t i = 0; i < self->report->entries.count; i++) {
        const wt_entry *entry = &self->report->entries.items[i];
        if (!entry->is_known || !wt_entry_stands_alone(entry) ||
            wt_text_is_past(self, count++, BASELINE_LINES))
            continue;
        wt_say(&self->out, WT_DIM, "known: ");
        if (self->style->all)
            wt_text_entry(self, entry);
        else
            wt_text_brief(self, entry);
    }
    if (!self->style->all) end_list(self, count, BASELINE_LINES);
}

static void print_absences(wt_text *self, bool fixed)
{
    size_t count = 0;
    for (size_t i = 0; i < self->report->absences.count; i++) {
        const wt_absence *absence = &self->report->absences.items[i];
        const wt_old_finding *old = absence->old;
        if (fixed != !absence->doubt || wt_text_is_past(self, count++, BASELINE_LINES)) continue;
        wt_say(&self->out, fixed ? GREEN : WT_DIM, "%s", fixed ? "fixed: " : "not rechecked: ");
        wt_say(&self->out, NULL, "%s[%s]: %s", wt_severity_name(old->severity), old->kind_name, old->message);
        if (wt_place_is_known(&old->place))
            wt_say(&self->out, NULL, ", at %s", wt_place_label(&old->place).text);
        if (!fixed) wt_say(&self->out, WT_DIM, " (%s)", absence->doubt);
        wt_end_line(&self->out);
    }
    end_list(self, count, BASELINE_LINES);
}

static void print_ignores(wt_text *self)
{
    const wt_rules *rules = self->report->policy.rules;
    size_t count = 0;
    for (size_t i = 0; rules && i < rules->list.count; i++) {
        if (rules->list.items[i].verb != WT_RULE_IGNORE) continue;
        wt_say(&self->out, WT_DIM, "ignored: ");
        wt_say_line(&self->out, NULL, "%s", wt_ignored_label(self->report, i).text);
        count++;
    }
    if (count) wt_end_line(&self->out);
}

static void print_not_checked(wt_text *self)
{
    const wt_report *report = self->report;
    for (size_t i = 0; i < report->caveats.count && !wt_text_is_past(self, i, NOT_CHECKED_LINES); i++) {
        wt_say(&self->out, WT_DIM, "not checked: ");
        wt_say_line(&self->out, NULL, "%s%s", wt_caveat_prefix(report, &report->caveats.items[i]).text,
                    report->caveats.items[i].text);
    }
    end_list(self, report->caveats.count, NOT_CHECKED_LINES);
}

void wt_text_remarks(wt_text *self)
{
    print_absences(self, true);
    print_absences(self, false);
    print_ignores(self);
    print_not_checked(self);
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
static void print_hints(wt_text *self)
{
    const wt_entry *first = self->report->entries.items, *end = first + self->report->entries.count;
    while (first != end && (!wt_entry_stands_alone(first) || first->is_known))
        first++;
    if (first == end || first->finding->severity == WT_NOTE) return;
    const wt_finding *finding = first->finding;
    bool lacks_values = finding->occurrences.count > 0 && finding->occurrences.items[0].threads.count > 0 &&
                        !finding->explanation.predicate && !wt_is_timeline(first->trace) &&
                        first->trace->contents->process.values != WT_VALUES_ALL;
    if (lacks_values)
        wt_say_line(&self->out, WT_DIM,
                    "hint: record with --values all to see whether the data sets these threads apart");
    if (lacks_host_line(finding))
        wt_say_line(&self->out, WT_DIM, "hint: compile with -g to get the host's lines");
    if (lacks_values || lacks_host_line(finding)) wt_end_line(&self->out);
}

void wt_text_summary(wt_text *self)
{
    const wt_report *report = self->report;
    bool any = false;
    if (report->counts[WT_ERROR] + report->counts[WT_WARNING] == 0) {
        wt_say(&self->out, WT_BOLD, "%s",
               !report->checked_launches ? "Nothing was checked"
               : report->policy.baseline ? "No new errors or warnings"
                                         : "No errors or warnings");
        any = true;
    }
    for (int severity = WT_ERROR; severity >= WT_NOTE; severity--) {
        if (!report->counts[severity]) continue;
        wt_say(&self->out, NULL, "%s", any ? ", " : "");
        wt_label noun =
            wt_phrase("%s%s", report->policy.baseline ? "new " : "", wt_severity_name((wt_severity)severity));
        wt_say(&self->out, wt_severity_color((wt_severity)severity), "%s",
               wt_counted(report->counts[severity], noun.text).text);
        any = true;
    }
    if (report->checked_launches == 0)
        wt_say(&self->out, NULL, "; %s",
               wt_report_is_of_timeline(report) ? "a timeline holds no threads" : "no kernel was recorded");
    else if (report->checked_launches < report->launch_count)
        wt_say(&self->out, NULL, " in %s of %s", wt_thousands(report->checked_launches).text,
               wt_counted(report->launch_count, "launch").text);
    else
        wt_say(&self->out, NULL, " in %s", wt_counted(report->launch_count, "launch").text);
    if (report->trace_count > 1)
        wt_say(&self->out, NULL, " of %s", wt_counted(report->trace_count, "trace").text);
    if (self->style->checks) wt_say(&self->out, NULL, ", checking only %s", self->style->checks);
    wt_say(&self->out, NULL, ".");
    if (report->policy.baseline)
        wt_say(&self->out, NULL, " Of the baseline, %s known and %s fixed.",
               wt_thousands(report->known_count).text, wt_thousands(report->fixed_count).text);
    if (!report->complete) wt_say(&self->out, WT_BOLD, " The recording is incomplete.");
    const char *failure = report->problems[WT_PROBLEM_PROGRAM];
    if (failure) wt_say(&self->out, NULL, " %c%s.", toupper((unsigned char)*failure), failure + 1);
    wt_end_line(&self->out);
}

bool wt_report_write_text(const wt_report *report, const wt_report_style *style, FILE *out)
{
    wt_text self = {report, style, {out, style->color, false}};
    for (section which = 0; which < SECTION_COUNT; which++)
        print_entries(&self, which);
    print_known(&self);
    wt_text_remarks(&self);
    print_hints(&self);
    wt_text_summary(&self);
    return !self.out.failed;
}

/* The report for someone in a hurry: the likely root cause first, and each finding on about one screen. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/model/words.h"
#include "analyzer/report/report.h"

/* Unless all is asked for. */
enum {
    FULL_FINDINGS = 8,
    BRIEF_FINDINGS = 24, /* after those, on a line each */
    NOTES = 5,
    CONSEQUENCES = 4,
    NOT_CHECKED_LINES = 16,
    CALLERS = 3,
    SOURCE_BYTES = 120,
    KERNEL_NAME_BYTES = 60,
};

static const char bold[] = "1", dim[] = "2";
static const char *const severity_colors[] = {[WT_NOTE] = "1;36", [WT_WARNING] = "1;33", [WT_ERROR] = "1;31"};

typedef struct {
    const wt_report *report;
    const wt_text_style *style;
    FILE *out;
    bool failed;
} printer;

/* printf that is safe for a terminal, in a colour or NULL. */
static __attribute__((format(printf, 3, 4))) void say(printer *self, const char *color, const char *format,
                                                      ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    bool ok = vasprintf(&text, format, arguments) >= 0;
    va_end(arguments);
    self->failed |= !ok;
    if (!ok) return;
    if (color && self->style->color) fprintf(self->out, "\033[%sm", color);
    wt_print_text(self->out, text);
    if (color && self->style->color) fputs("\033[0m", self->out);
    free(text);
}

static void end_line(printer *self)
{
    fputc('\n', self->out);
}

static void start_row(printer *self, const char *label)
{
    say(self, dim, "  %-8s ", label);
}

static bool is_past(const printer *self, size_t count, size_t limit)
{
    return !self->style->all && count >= limit;
}

static const wt_launch *first_launch(const wt_entry *entry)
{
    const wt_finding *finding = entry->finding;
    return finding->occurrences.count ? &entry->trace->launches[finding->occurrences.items[0].launch] : NULL;
}

static void print_claim(printer *self, const wt_finding *finding, const char *color)
{
    say(self, severity_colors[finding->severity], "%s[%s]", wt_severity_name(finding->severity),
        wt_finding_kind_name(finding->kind));
    say(self, color, ": %s", finding->message ? finding->message : "");
}

static void print_headline(printer *self, const wt_entry *entry)
{
    const wt_launch *launch = first_launch(entry);
    print_claim(self, entry->finding, bold);
    if (!launch) return;
    const char *name = launch->signature->templated_name;
    if (strlen(name) > KERNEL_NAME_BYTES) name = launch->signature->short_name;
    say(self, bold, "%s in %s", entry->finding->kind == WT_FINDING_CUDA_ERROR ? "," : "", name);
    say(self, NULL, " (launch %" PRIu64, launch->number);
    if (entry->finding->occurrences.count > 1)
        say(self, NULL, ", and %s more", wt_thousands(entry->finding->occurrences.count - 1).text);
    say(self, NULL, ")");
}

/* The label, the line's text and the instruction, as far as they are known. */
static void print_place(printer *self, const wt_place *place)
{
    size_t length;
    const char *source = wt_place_text(place, &length);
    size_t shown = WT_MIN(length, SOURCE_BYTES);
    while (shown < length && shown > 0 && (source[shown] & 0xc0) == 0x80)
        shown--; /* not within a character */
    say(self, NULL, "%s", wt_place_label(place).text);
    if (length) say(self, bold, "    %.*s%s", (int)shown, source, shown < length ? "..." : "");
    if (place->instruction) say(self, dim, "    %s", place->instruction->text);
    end_line(self);
}

/* Prints the user's places in that role after `lead`, and returns how many. */
static size_t print_callers(printer *self, const wt_finding *finding, wt_role role, const char *label,
                            const char *lead)
{
    size_t count = 0;
    for (size_t i = 0; i < finding->related.count && !is_past(self, count, CALLERS); i++) {
        const wt_related *related = &finding->related.items[i];
        if (related->role != role || related->place.is_library) continue;
        if (count == 0 && label) start_row(self, label);
        say(self, NULL, "%s%s", count++ ? ", from " : lead, wt_place_label(&related->place).text);
    }
    return count;
}

static bool has_detail(const wt_finding *finding, const char *label)
{
    for (size_t i = 0; i < finding->details.count; i++)
        if (strcmp(finding->details.items[i].label, label) == 0) return true;
    return false;
}

static void print_evidence(printer *self, const wt_finding *finding)
{
    if (wt_place_is_known(&finding->place)) {
        say(self, dim, "  --> ");
        print_place(self, &finding->place);
    }
    if (print_callers(self, finding, WT_ROLE_INLINED, "inlined", "at ")) end_line(self);
    for (size_t i = 0, count = 0; i < finding->related.count && !has_detail(finding, "other"); i++) {
        if (finding->related.items[i].role != WT_ROLE_OTHER || is_past(self, count++, CALLERS)) continue;
        start_row(self, "other");
        print_place(self, &finding->related.items[i].place);
    }
    for (size_t i = 0; i < finding->details.count; i++) {
        start_row(self, finding->details.items[i].label);
        say(self, NULL, "%s", finding->details.items[i].text);
        end_line(self);
    }
}

static void print_threads(printer *self, const wt_launch *launch, const wt_finding *finding)
{
    const wt_threads *threads = &finding->occurrences.items[0].threads;
    const wt_finding_explanation *why = &finding->explanation;
    if (threads->count == 0) return;
    start_row(self, "threads");
    if (why->predicate) {
        say(self, NULL, "%s those with  ", why->misses || why->extra ? "roughly" : "exactly");
        say(self, bold, "%s", why->predicate);
        if (why->values) say(self, NULL, "  (%s)", why->values);
        if (why->misses || why->extra)
            say(self, NULL, ", which misses %s and adds %s", wt_thousands(why->misses).text,
                wt_thousands(why->extra).text);
        say(self, NULL, "; ");
    }
    say(self, NULL, "%s%s", wt_threads_count(threads) > 1 ? "first: " : "",
        wt_thread_label(launch, wt_threads_first(threads)).text);
    end_line(self);
}

static wt_label shape_label(const uint32_t shape[3])
{
    if (shape[2] > 1) return wt_phrase("(%" PRIu32 ",%" PRIu32 ",%" PRIu32 ")", shape[0], shape[1], shape[2]);
    if (shape[1] > 1) return wt_phrase("(%" PRIu32 ",%" PRIu32 ")", shape[0], shape[1]);
    return wt_phrase("%" PRIu32, shape[0]);
}

static void print_launch(printer *self, const wt_launch *launch, const wt_finding *finding)
{
    uint64_t shared_bytes = launch->event->launch.dynamic_shared_bytes;
    start_row(self, "launch");
    say(self, NULL, "<<<%s, %s", shape_label(launch->grid).text, shape_label(launch->block).text);
    if (shared_bytes) say(self, NULL, ", %" PRIu64, shared_bytes);
    say(self, NULL, ">>>%s", launch->event->replay ? " in a graph" : "");
    print_callers(self, finding, WT_ROLE_LAUNCHED, NULL, " at ");
    end_line(self);
}

static void print_brief(printer *self, const wt_entry *entry)
{
    print_claim(self, entry->finding, NULL);
    if (wt_place_is_known(&entry->finding->place))
        say(self, NULL, ", at %s", wt_place_label(&entry->finding->place).text);
    say(self, dim, " (finding %u)", entry->id);
    end_line(self);
}

static void print_consequences(printer *self, const wt_entry *cause)
{
    size_t count = 0;
    for (size_t i = 0; i < self->report->entries.count; i++) {
        const wt_entry *entry = &self->report->entries.items[i];
        if (entry->cause != cause || is_past(self, count++, CONSEQUENCES)) continue;
        start_row(self, count == 1 ? "also" : "");
        print_brief(self, entry);
    }
    if (!is_past(self, count, CONSEQUENCES + 1)) return;
    start_row(self, "");
    say(self, NULL, "and %s more", wt_thousands(count - CONSEQUENCES).text);
    end_line(self);
}

static void print_word(printer *self, const char *before, const char *word)
{
    char *quoted = wt_shell_quote(word);
    self->failed |= !quoted;
    if (quoted) say(self, NULL, "%s%s", before, quoted);
    free(quoted);
}

static void start_command(printer *self, const char *label, const char *verb, const wt_entry *entry)
{
    start_row(self, label);
    say(self, NULL, "warptrace %s", verb);
    print_word(self, entry->trace->path[0] == '-' ? " ./" : " ", entry->trace->path);
}

static void print_next(printer *self, const wt_entry *entry, const wt_launch *launch)
{
    const wt_finding *finding = entry->finding;
    bool has_threads = finding->occurrences.items[0].threads.count > 0;
    if (has_threads) {
        start_command(self, "next", "query", entry);
        say(self, NULL, " 'finding(%u)' --launch %" PRIu64, finding->id, launch->number);
        if (self->style->checks) print_word(self, " --checks ", self->style->checks);
        if (self->style->rules) print_word(self, " --rules ", self->style->rules);
        end_line(self);
    }
    if (finding->has_address) {
        start_command(self, has_threads ? "" : "next", "history", entry);
        say(self, NULL, " 0x%" PRIx64, finding->address);
        end_line(self);
    }
}

static void print_entry(printer *self, const wt_entry *entry)
{
    const wt_finding *finding = entry->finding;
    const wt_launch *launch = finding->severity == WT_NOTE ? NULL : first_launch(entry);
    print_headline(self, entry);
    end_line(self);
    print_evidence(self, finding);
    if (launch) print_threads(self, launch, finding);
    if (launch) print_launch(self, launch, finding);
    if (self->report->trace_count > 1) {
        start_row(self, "trace");
        say(self, NULL, "%s", entry->trace->path);
        if (entry->trace_count > 1)
            say(self, NULL, ", and %s more", wt_thousands(entry->trace_count - 1).text);
        end_line(self);
    }
    print_consequences(self, entry);
    if (launch) print_next(self, entry, launch);
    end_line(self);
}

static void print_entries(printer *self, bool notes)
{
    size_t full = notes ? NOTES : FULL_FINDINGS, listed = notes ? NOTES : FULL_FINDINGS + BRIEF_FINDINGS,
           count = 0;
    for (size_t i = 0; i < self->report->entries.count; i++) {
        const wt_entry *entry = &self->report->entries.items[i];
        if (!wt_entry_stands_alone(entry) || (entry->finding->severity == WT_NOTE) != notes) continue;
        if (!is_past(self, count, full))
            print_entry(self, entry);
        else if (count < listed)
            print_brief(self, entry);
        count++;
    }
    if (!is_past(self, count, full + 1)) return;
    if (count > listed)
        say(self, NULL, "... and %s. ",
            wt_counted(count - listed, notes ? "more note" : "more finding").text);
    say(self, NULL, "--all shows every one in full.");
    end_line(self);
    end_line(self);
}

static void print_not_checked(printer *self)
{
    size_t count = 0;
    for (size_t i = 0; i < self->report->trace_count; i++) {
        const wt_analyzed *source = &self->report->traces[i];
        for (size_t k = 0; k < source->findings.not_checked.count; k++) {
            if (is_past(self, count++, NOT_CHECKED_LINES)) continue;
            say(self, dim, "not checked: ");
            if (self->report->trace_count > 1) say(self, NULL, "%s: ", source->trace->path);
            say(self, NULL, "%s", source->findings.not_checked.items[k]);
            end_line(self);
        }
    }
    if (is_past(self, count, NOT_CHECKED_LINES + 1)) {
        say(self, NULL, "... and %s more, which --all shows", wt_thousands(count - NOT_CHECKED_LINES).text);
        end_line(self);
    }
    if (count) end_line(self);
}

static void print_ending(printer *self, const wt_trace *trace)
{
    const wt_ending *ending = &trace->contents->ending;
    say(self, NULL, " The program");
    if (self->report->trace_count > 1) say(self, NULL, " of %s", trace->path);
    if (ending->how == WT_ENDED_SIGNAL)
        say(self, NULL, " was ended by signal %" PRIu32 " (%s).", ending->status,
            strsignal((int)ending->status));
    else
        say(self, NULL, " exited with status %" PRIu32 ".", ending->status);
}

static void print_summary(printer *self)
{
    const wt_report *report = self->report;
    bool any = false;
    if (report->counts[WT_ERROR] + report->counts[WT_WARNING] == 0) {
        say(self, bold, "%s", report->checked_launches ? "No errors or warnings" : "Nothing was checked");
        any = true;
    }
    for (int severity = WT_ERROR; severity >= WT_NOTE; severity--) {
        if (!report->counts[severity]) continue;
        say(self, NULL, "%s", any ? ", " : "");
        say(self, severity_colors[severity], "%s",
            wt_counted(report->counts[severity], wt_severity_name((wt_severity)severity)).text);
        any = true;
    }
    if (report->checked_launches == 0)
        say(self, NULL, "; no kernel was recorded");
    else if (report->checked_launches < report->launch_count)
        say(self, NULL, " in %s of %s", wt_thousands(report->checked_launches).text,
            wt_counted(report->launch_count, "launch").text);
    else
        say(self, NULL, " in %s", wt_counted(report->launch_count, "launch").text);
    if (report->trace_count > 1) say(self, NULL, " of %s", wt_counted(report->trace_count, "trace").text);
    if (self->style->checks) say(self, NULL, ", checking only %s", self->style->checks);
    say(self, NULL, ".");
    if (!report->complete) say(self, bold, " The recording is incomplete.");
    if (report->failed) print_ending(self, report->failed);
    end_line(self);
}

bool wt_report_write_text(const wt_report *report, const wt_text_style *style, FILE *out)
{
    printer self = {report, style, out, false};
    print_entries(&self, false);
    print_entries(&self, true);
    print_not_checked(&self);
    print_summary(&self);
    return !self.failed;
}

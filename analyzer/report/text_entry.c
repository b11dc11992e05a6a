/* One finding as text, in full or on a line. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/model/times.h"
#include "analyzer/report/phrases.h"
#include "analyzer/report/text.h"

/* Unless all is asked for. */
enum { CONSEQUENCES = 4, CALLERS = 3 };

const char *wt_severity_color(wt_severity severity)
{
    static const char *const colors[] = {[WT_NOTE] = "1;36", [WT_WARNING] = "1;33", [WT_ERROR] = "1;31"};
    return colors[severity];
}

static void print_claim(wt_text *self, const wt_finding *finding, const char *color)
{
    wt_say(&self->out, wt_severity_color(finding->severity), "%s[%s]", wt_severity_name(finding->severity),
           wt_finding_kind_name(finding->kind));
    wt_say(&self->out, color, ": %s", finding->message ? finding->message : "");
}

static void print_headline(wt_text *self, const wt_entry *entry)
{
    print_claim(self, entry->finding, WT_BOLD);
    if (!wt_entry_launch(entry)) return;
    wt_say(&self->out, WT_BOLD, "%s", wt_entry_kernel_label(entry).text);
    wt_say(&self->out, NULL, "%s", wt_entry_launches_label(entry).text);
}

/* Prints the user's places in that role after `lead`, and returns how many. */
static size_t print_callers(wt_text *self, const wt_finding *finding, wt_role role, const char *label,
                            const char *lead)
{
    size_t count = 0;
    for (size_t i = 0; i < finding->related.count && !wt_text_is_past(self, count, CALLERS); i++) {
        const wt_related *related = &finding->related.items[i];
        if (related->role != role || related->place.is_library) continue;
        if (count == 0 && label) wt_start_row(&self->out, label);
        wt_say(&self->out, NULL, "%s%s", count++ ? ", from " : lead, wt_place_label(&related->place).text);
    }
    return count;
}

bool wt_has_detail(const wt_finding *finding, const char *label)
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

static void print_evidence(wt_text *self, const wt_finding *finding)
{
    if (wt_place_is_known(&finding->place)) {
        wt_say(&self->out, WT_DIM, "  --> ");
        wt_print_place(&self->out, &finding->place);
    }
    if (print_callers(self, finding, WT_ROLE_INLINED, "inlined", "at ")) wt_end_line(&self->out);
    for (size_t i = 0, count = 0; i < finding->related.count && !wt_has_detail(finding, "other"); i++) {
        const wt_related *related = &finding->related.items[i];
        if (related->role != WT_ROLE_OTHER || is_in_a_detail(finding, &related->place) ||
            wt_text_is_past(self, count++, CALLERS))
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

static void print_launch(wt_text *self, const wt_launch *launch, const wt_finding *finding)
{
    wt_start_row(&self->out, "launch");
    wt_say(&self->out, NULL, "%s", wt_launch_shape_label(launch).text);
    print_callers(self, finding, WT_ROLE_LAUNCHED, NULL, " at ");
    wt_end_line(&self->out);
}

static void print_name_row(wt_text *self, const char *label, const char *name)
{
    if (!name) return;
    wt_start_row(&self->out, label);
    wt_say_line(&self->out, NULL, "%s", wt_shortened(name).text);
}

void wt_text_brief(wt_text *self, const wt_entry *entry)
{
    print_claim(self, entry->finding, NULL);
    if (wt_place_is_known(&entry->finding->place))
        wt_say(&self->out, NULL, ", at %s", wt_place_label(&entry->finding->place).text);
    wt_label ranks = wt_entry_ranks_label(entry);
    if (self->report->trace_count > 1 && *ranks.text) wt_say(&self->out, NULL, ", ranks %s", ranks.text);
    wt_say(&self->out, WT_DIM, " (finding %u)", entry->id);
    wt_end_line(&self->out);
}

static void print_consequences(wt_text *self, const wt_entry *cause)
{
    size_t count = 0;
    for (size_t i = 0; i < self->report->entries.count; i++) {
        const wt_entry *entry = &self->report->entries.items[i];
        if (entry->cause != cause || wt_text_is_past(self, count++, CONSEQUENCES)) continue;
        wt_start_row(&self->out, count == 1 ? "also" : "");
        wt_text_brief(self, entry);
    }
    if (!wt_text_is_past(self, count, CONSEQUENCES + 1)) return;
    wt_start_row(&self->out, "");
    wt_say(&self->out, NULL, "and %s more", wt_thousands(count - CONSEQUENCES).text);
    wt_end_line(&self->out);
}

static void print_word(wt_text *self, const char *before, const char *word)
{
    char *quoted = wt_shell_quote(word);
    self->out.failed |= !quoted;
    if (quoted) wt_say(&self->out, NULL, "%s%s", before, quoted);
    free(quoted);
}

static void start_command(wt_text *self, const char *verb, const wt_entry *entry)
{
    wt_say(&self->out, NULL, "warptrace %s", verb);
    print_word(self, entry->trace->path[0] == '-' ? " ./" : " ", entry->trace->path);
}

static void end_with_numbering(wt_text *self)
{
    if (self->style->checks) print_word(self, " --checks ", self->style->checks);
    if (self->style->rules) print_word(self, " --rules ", self->style->rules);
    wt_end_line(&self->out);
}

void wt_text_commands(wt_text *self, const wt_entry *entry, bool as_rows)
{
    const wt_finding *finding = entry->finding;
    if (as_rows) wt_start_row(&self->out, "next");
    start_command(self, "browse", entry);
    wt_say(&self->out, NULL, " --finding %u", finding->id);
    end_with_numbering(self);
    if (finding->occurrences.items[0].threads.count > 0 && !wt_is_timeline(entry->trace)) {
        if (as_rows) wt_start_row(&self->out, "");
        start_command(self, "query", entry);
        wt_say(&self->out, NULL, " 'finding(%u)' --launch %" PRIu64, finding->id,
               wt_entry_launch(entry)->number);
        end_with_numbering(self);
    }
    if (finding->has_address) {
        if (as_rows) wt_start_row(&self->out, "");
        start_command(self, "history", entry);
        wt_say(&self->out, NULL, " 0x%" PRIx64, finding->address);
        wt_end_line(&self->out);
    }
}

static void print_traces(wt_text *self, const wt_entry *entry)
{
    wt_label ranks = wt_entry_ranks_label(entry);
    if (*ranks.text) {
        wt_start_row(&self->out, "ranks");
        wt_say_line(&self->out, NULL, "%s", ranks.text);
    }
    wt_start_row(&self->out, "trace");
    wt_say(&self->out, NULL, "%s", entry->trace->path);
    if (entry->sightings.count > 1)
        wt_say(&self->out, NULL, ", and %s more", wt_thousands(entry->sightings.count - 1).text);
    wt_end_line(&self->out);
}

/* Without a line, only the template arguments that the headline left out say what a library's kernel does. */
static bool is_known_by_its_template(const wt_launch *launch, const wt_finding *finding)
{
    return finding->place.line == 0 && wt_kernel_name(launch) != launch->signature->templated_name;
}

void wt_text_entry(wt_text *self, const wt_entry *entry)
{
    const wt_finding *finding = entry->finding;
    const wt_launch *launch = finding->severity == WT_NOTE ? NULL : wt_entry_launch(entry);
    print_headline(self, entry);
    wt_end_line(&self->out);
    print_evidence(self, finding);
    if (launch)
        wt_print_threads_row(&self->out, launch, &finding->occurrences.items[0].threads,
                             &finding->explanation);
    if (launch && is_known_by_its_template(launch, finding))
        print_name_row(self, "kernel", launch->signature->templated_name);
    if (launch) print_launch(self, launch, finding);
    wt_surroundings around = wt_entry_surroundings(entry);
    print_name_row(self, "test", around.test);
    print_name_row(self, "range", around.range);
    if (self->report->trace_count > 1) print_traces(self, entry);
    print_consequences(self, entry);
    if (launch) wt_text_commands(self, entry, true);
    wt_end_line(&self->out);
}

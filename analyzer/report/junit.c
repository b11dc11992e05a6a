/* JUnit XML as Jenkins and GitLab read it. GitLab keeps one case of a name and one failure of a case, and
 * shows a failure's text but not its message, so each case has one failure whose text says everything. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/report/cases.h"
#include "analyzer/report/markup.h"
#include "analyzer/report/phrases.h"
#include "analyzer/report/repository.h"
#include "analyzer/report/text.h"
#include "base/system.h"

/* Unless all is asked for. GitLab refuses a file of 30 MB. */
enum {
    FULL_FINDINGS = 8, /* in a case */
    BRIEF_FINDINGS = 24,
    TEXT_BYTES = 8 << 20, /* of all cases; after that, each names one finding */
    FAILED_CASES = 5000,
    OTHER_CASES = 10000,
};

typedef enum { PASSED, SKIPPED, FAILED, OUTCOME_COUNT } outcome;

typedef struct {
    const wt_report *report;
    const wt_report_style *style;
    FILE *out;
    wt_repository repository;
    size_t text_bytes;
    bool failed;
} writer;

/* The cases about the run as a whole, and the problems that put each in error. */
static const struct {
    const char *name;
    wt_problem first, last;
} run_cases[] = {
    {"the recording", WT_PROBLEM_RECORDING, WT_PROBLEM_IDLE_RULE},
    {"the program's exit", WT_PROBLEM_PROGRAM, WT_PROBLEM_PROGRAM},
};

static outcome outcome_of(const wt_report *report, const wt_case *test)
{
    if (wt_case_failure(report, test)) return FAILED;
    return test->launch_count > 0 && test->checked_launches == 0 ? SKIPPED : PASSED;
}

static void begin_suite(FILE *out, size_t tests, size_t failures, size_t errors, size_t skipped,
                        uint64_t busy_ns)
{
    wt_label counts =
        wt_phrase("name=\"warptrace\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\"", tests,
                  failures, errors, (double)busy_ns / (double)WT_SECOND_NS);
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n  <testsuite %s skipped=\"%zu\">\n",
            counts.text, counts.text, skipped);
}

static void end_suite(FILE *out)
{
    fputs("  </testsuite>\n</testsuites>\n", out);
}

/* Leaves the tag open. Jenkins takes what precedes a class's last dot for its package. */
static void begin_case(FILE *out, const char *program, const char *name, uint64_t busy_ns)
{
    wt_label class_name = wt_phrase("%s", program);
    for (char *dot; (dot = strchr(class_name.text, '.'));)
        *dot = '_';
    wt_markup(out, "    <testcase classname=\"warptrace.%s\" name=\"%s\" time=\"%s\"", class_name.text, name,
              wt_phrase("%.3f", (double)busy_ns / (double)WT_SECOND_NS).text);
}

static void write_draft(writer *self, wt_draft *draft, const wt_text *text)
{
    draft->printer.failed |= text->out.failed;
    char *lines = wt_draft_end(draft);
    self->failed |= !lines;
    if (lines) wt_markup_lines(self->out, lines);
    self->text_bytes += draft->size_bytes;
    free(lines);
}

/* The case's entries that fail the run, or the others. */
static void write_entries(writer *self, const wt_case *test, bool failing)
{
    wt_draft draft;
    self->failed |= !wt_draft_begin(&draft);
    if (!draft.printer.out) return;
    wt_text text = {self->report, self->style, draft.printer};
    bool is_spent = self->text_bytes > TEXT_BYTES;
    size_t full = is_spent ? 0 : FULL_FINDINGS, listed = is_spent ? 1 : full + BRIEF_FINDINGS, count = 0;
    for (size_t i = 0; i < test->entries.count; i++) {
        const wt_entry *entry = test->entries.items[i];
        if (wt_entry_fails(self->report, entry) != failing || wt_text_is_past(&text, count++, listed))
            continue;
        if (entry->is_known) wt_say(&text.out, NULL, "known: ");
        (wt_text_is_past(&text, count, full + 1) ? wt_text_brief : wt_text_entry)(&text, entry);
    }
    if (wt_text_is_past(&text, count, listed + 1))
        wt_say_line(&text.out, NULL, "... and %s", wt_counted(count - listed, "more finding").text);
    write_draft(self, &draft, &text);
}

static void write_failure(writer *self, const wt_case *test, const wt_entry *first)
{
    const wt_finding *finding = first->finding;
    wt_markup(self->out, "      <failure type=\"%s\" message=\"", wt_finding_kind_name(finding->kind));
    if (wt_place_is_known(&finding->place))
        wt_markup(self->out, "%s: ", wt_place_label(&finding->place).text);
    wt_markup(self->out, "%s%s\">", finding->message ? finding->message : "",
              wt_entry_kernel_label(first).text);
    write_entries(self, test, true);
    fputs("</failure>\n", self->out);
}

static void write_case(writer *self, const wt_case *test)
{
    const wt_entry *failure = wt_case_failure(self->report, test);
    begin_case(self->out, test->program, test->name, test->busy_ns);
    if (failure && failure->finding->place.line) {
        wt_path path;
        wt_repository_path(&self->repository, &failure->finding->place, &path);
        wt_markup(self->out, " file=\"%s\" line=\"%s\"", path.text,
                  wt_phrase("%u", failure->finding->place.line).text);
    }
    fputs(">\n", self->out);
    if (failure) write_failure(self, test, failure);
    if (outcome_of(self->report, test) == SKIPPED)
        fputs("      <skipped message=\"none of its launches was recorded to its end\"/>\n", self->out);
    bool has_others = false;
    for (size_t i = 0; i < test->entries.count; i++)
        has_others |= !wt_entry_fails(self->report, test->entries.items[i]);
    if (has_others) {
        fputs("      <system-out>", self->out);
        write_entries(self, test, false);
        fputs("</system-out>\n", self->out);
    }
    fputs("    </testcase>\n", self->out);
}

static const char *first_problem(const wt_report *report, size_t run_case)
{
    for (wt_problem problem = run_cases[run_case].first; problem <= run_cases[run_case].last; problem++)
        if (report->problems[problem]) return report->problems[problem];
    return NULL;
}

static void write_error(FILE *out, const char *message)
{
    wt_markup(out, "      <error type=\"warptrace\" message=\"%s\">%s</error>\n", message, message);
}

static void write_run_case(writer *self, size_t index)
{
    const wt_report *report = self->report;
    begin_case(self->out, wt_report_program(report), run_cases[index].name, 0);
    fputs(">\n", self->out);
    if (first_problem(report, index)) write_error(self->out, first_problem(report, index));
    wt_draft draft;
    if (index == 0 && wt_draft_begin(&draft)) {
        wt_text text = {report, self->style, draft.printer};
        wt_text_remarks(&text);
        wt_text_summary(&text);
        fputs("      <system-out>", self->out);
        write_draft(self, &draft, &text);
        fputs("</system-out>\n", self->out);
    }
    fputs("    </testcase>\n", self->out);
}

static size_t case_limit(const writer *self, outcome which)
{
    if (self->style->all) return SIZE_MAX - 1;
    return which == FAILED ? FAILED_CASES : OTHER_CASES;
}

/* One case that stands for those of an outcome that were left out. */
static void write_rest(writer *self, outcome which, size_t count)
{
    static const char *const names[] = {
        [PASSED] = "more passed cases", [SKIPPED] = "more skipped cases", [FAILED] = "more failed cases"};
    static const char *const elements[] = {
        [PASSED] = "system-out", [SKIPPED] = "skipped", [FAILED] = "failure"};
    begin_case(self->out, "rest", names[which], 0);
    wt_markup(self->out, ">\n      <%s>%s %s, which --all lists</%s>\n    </testcase>\n", elements[which],
              wt_thousands(count).text, names[which], elements[which]);
}

static void write_cases(writer *self, const wt_cases *cases)
{
    size_t totals[OUTCOME_COUNT] = {0}, shown[OUTCOME_COUNT], written[OUTCOME_COUNT] = {0}, errors = 0;
    uint64_t busy_ns = 0;
    for (size_t i = 0; i < cases->list.count; i++) {
        totals[outcome_of(self->report, &cases->list.items[i])]++;
        busy_ns += cases->list.items[i].busy_ns;
    }
    for (outcome which = 0; which < OUTCOME_COUNT; which++)
        shown[which] = WT_MIN(totals[which], case_limit(self, which) + 1);
    for (size_t i = 0; i < WT_COUNT(run_cases); i++)
        errors += first_problem(self->report, i) != NULL;
    begin_suite(self->out, WT_COUNT(run_cases) + shown[PASSED] + shown[SKIPPED] + shown[FAILED],
                shown[FAILED], errors, shown[SKIPPED], busy_ns);
    for (size_t i = 0; i < cases->list.count; i++) {
        outcome which = outcome_of(self->report, &cases->list.items[i]);
        if (written[which]++ < case_limit(self, which)) write_case(self, &cases->list.items[i]);
    }
    for (outcome which = 0; which < OUTCOME_COUNT; which++)
        if (totals[which] > case_limit(self, which))
            write_rest(self, which, totals[which] - case_limit(self, which));
    for (size_t i = 0; i < WT_COUNT(run_cases); i++)
        write_run_case(self, i);
    end_suite(self->out);
}

bool wt_report_write_junit(const wt_report *report, const wt_report_style *style, FILE *out)
{
    writer self = {.report = report, .style = style, .out = out};
    wt_repository_find(&self.repository, style->source_root);
    wt_cases cases = {0};
    bool ok = wt_cases_build(&cases, report);
    if (ok) write_cases(&self, &cases);
    wt_cases_free(&cases);
    return ok && !self.failed;
}

void wt_write_junit_trouble(const char *message, FILE *out)
{
    begin_suite(out, 1, 0, 1, 0, 0);
    begin_case(out, "program", run_cases[0].name, 0);
    fputs(">\n", out);
    write_error(out, message);
    fputs("    </testcase>\n", out);
    end_suite(out);
}

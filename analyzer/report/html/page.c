/* The page as a whole: the verdict, the lists of findings, and what was and was not checked. */
#include "analyzer/report/html/page.h"

#include <time.h>

#include "analyzer/report/baseline.h"
#include "analyzer/report/cases.h"
#include "base/system.h"

/* Of each section, unless all is asked for. */
enum { OPEN_CARDS = 3, CARDS = 20, ROWS = 200 };

typedef enum { FAULTS, NOTES, KNOWN } section;

static bool is_past(const wt_page *page, size_t count, size_t limit)
{
    return !page->style->all && count >= limit;
}

static void begin_section(wt_page *page, const char *id, const char *title, size_t count)
{
    wt_markup(page->out, "<section id=\"%s\"><h2>%s <small>%s</small></h2>\n", id, title,
              wt_thousands(count).text);
}

static void end_section(wt_page *page, size_t count, size_t limit)
{
    if (is_past(page, count, limit + 1))
        wt_markup(page->out, "<p class=\"more\">And %s more, which <code>--all</code> shows.</p>",
                  wt_thousands(count - limit).text);
    fputs("</section>\n", page->out);
}

static void write_head(wt_page *page, const char *program, const char *verdict)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
          "'unsafe-inline'; "
          "img-src data:; base-uri 'none'; form-action 'none'\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<link rel=\"icon\" href=\"data:,\">\n",
          page->out);
    wt_markup(page->out, "<title>%s: %s &middot; warptrace</title>\n", program, verdict);
    fprintf(page->out, "<style>\n%s</style></head>\n<body>", wt_page_style);
}

/* Sets the style that goes with it. */
static wt_label verdict_of(const wt_report *report, const char **style)
{
    const char *age = report->policy.baseline ? "new " : "";
    *style = report->counts[WT_ERROR] ? "error" : "warning";
    wt_severity gravest = report->counts[WT_ERROR] ? WT_ERROR : WT_WARNING;
    if (report->counts[gravest])
        return wt_counted(report->counts[gravest], wt_phrase("%s%s", age, wt_severity_name(gravest)).text);
    if (report->checked_launches == 0) return wt_phrase("Nothing was checked");
    if (wt_report_has_trouble(report)) return wt_phrase("Not all was checked");
    if (report->problems[WT_PROBLEM_PROGRAM]) return wt_phrase("The program failed");
    *style = "clean";
    return wt_phrase("No %serrors or warnings", age);
}

static void write_tally(wt_page *page, const char *style, uint64_t count, const char *text)
{
    if (count) wt_markup(page->out, "<span class=\"badge %s\">%s</span> ", style, text);
}

static void write_tallies(wt_page *page, const size_t counts[WT_ERROR + 1], wt_severity highest)
{
    for (int severity = (int)highest; severity >= WT_NOTE; severity--) {
        const char *name = wt_severity_name((wt_severity)severity);
        write_tally(page, name, counts[severity], wt_counted(counts[severity], name).text);
    }
}

/* What the heading leaves out. */
static void write_summary(wt_page *page)
{
    const wt_report *report = page->report;
    fputs("<p>", page->out);
    write_tallies(page, report->counts, report->counts[WT_ERROR] ? WT_WARNING : WT_NOTE);
    write_tally(page, "plain", report->known_count,
                wt_phrase("%s known", wt_thousands(report->known_count).text).text);
    write_tally(page, "clean", report->fixed_count,
                wt_phrase("%s fixed", wt_thousands(report->fixed_count).text).text);
    wt_markup(page->out, "%s of %s checked", wt_thousands(report->checked_launches).text,
              wt_counted(report->launch_count, "launch").text);
    if (report->trace_count > 1)
        wt_markup(page->out, " in %s", wt_counted(report->trace_count, "trace").text);
    if (report->caveats.count || page->style->checks)
        fputs(", <a href=\"#not-checked\">with exceptions</a>", page->out);
    fputs(".</p>", page->out);
}

static void write_header(wt_page *page)
{
    const wt_report *report = page->report;
    const char *style, *program = wt_report_program(report);
    wt_label verdict = verdict_of(report, &style);
    write_head(page, program, verdict.text);
    wt_markup(page->out,
              "<header class=\"%s\"><div><p class=\"brand\"><b>warptrace</b> report on "
              "<code>%s</code></p><h1>%s</h1>",
              style, program, verdict.text);
    write_summary(page);
    for (wt_problem problem = 0; problem < WT_PROBLEM_COUNT; problem++) {
        if (!report->problems[problem]) continue;
        fputs("<p class=\"problem\">", page->out);
        wt_page_prose(page, report->problems[problem]);
        fputs("</p>", page->out);
    }
    fputs("</div></header>\n<main>\n", page->out);
}

static bool is_in_section(const wt_entry *entry, section which)
{
    if (!wt_entry_stands_alone(entry)) return false;
    return which == (entry->is_known ? KNOWN : entry->finding->severity == WT_NOTE ? NOTES : FAULTS);
}

static void end_row(wt_page *page, const wt_place *place, const char *remark)
{
    if (wt_place_is_known(place)) wt_markup(page->out, ", at <code>%s</code>", wt_place_label(place).text);
    wt_markup(page->out, " <small>%s</small></p>\n", remark);
}

static void write_findings(wt_page *page, section which, const char *id, const char *title)
{
    const wt_report *report = page->report;
    size_t total = 0, count = 0;
    for (size_t i = 0; i < report->entries.count; i++)
        total += is_in_section(&report->entries.items[i], which);
    if (total == 0) return;
    begin_section(page, id, title, total);
    for (size_t i = 0; i < report->entries.count && !is_past(page, count, CARDS + ROWS); i++) {
        const wt_entry *entry = &report->entries.items[i];
        if (!is_in_section(entry, which)) continue;
        if (!is_past(page, count++, CARDS)) {
            wt_page_finding(page, entry, which == FAULTS && count <= OPEN_CARDS);
            continue;
        }
        fputs("<p class=\"row\">", page->out);
        wt_page_badge(page, entry->finding->severity, wt_finding_kind_name(entry->finding->kind));
        wt_page_claim(page, entry);
        end_row(page, &entry->finding->place, wt_phrase("finding %u", entry->id).text);
    }
    end_section(page, total, CARDS + ROWS);
}

static void write_absences(wt_page *page, bool fixed)
{
    const wt_report *report = page->report;
    size_t total = fixed ? report->fixed_count : report->absences.count - report->fixed_count, count = 0;
    if (total == 0) return;
    begin_section(page, fixed ? "fixed" : "not-rechecked",
                  fixed ? "Fixed since the baseline" : "In the baseline, and not rechecked", total);
    for (size_t i = 0; i < report->absences.count; i++) {
        const wt_absence *absence = &report->absences.items[i];
        if (fixed != !absence->doubt || is_past(page, count++, ROWS)) continue;
        fputs("<p class=\"row\">", page->out);
        wt_page_badge(page, absence->old->severity, absence->old->kind_name);
        wt_page_prose(page, absence->old->message);
        end_row(page, &absence->old->place, fixed ? "" : absence->doubt);
    }
    end_section(page, total, ROWS);
}

static void write_sentence(wt_page *page, const char *prefix, const char *text)
{
    wt_markup(page->out, "<p class=\"row\">%s", prefix);
    wt_page_prose(page, text);
    fputs("</p>\n", page->out);
}

static void write_ignores(wt_page *page)
{
    const wt_rules *rules = page->report->policy.rules;
    size_t total = 0;
    for (size_t i = 0; rules && i < rules->list.count; i++)
        total += rules->list.items[i].verb == WT_RULE_IGNORE;
    if (total == 0) return;
    begin_section(page, "ignored", "Ignore rules", total);
    for (size_t i = 0; i < rules->list.count; i++)
        if (rules->list.items[i].verb == WT_RULE_IGNORE)
            write_sentence(page, "", wt_ignored_label(page->report, i).text);
    end_section(page, 0, ROWS);
}

static void write_not_checked(wt_page *page)
{
    const wt_report *report = page->report;
    size_t total = report->caveats.count + (page->style->checks != NULL);
    begin_section(page, "not-checked", "Not checked", total);
    if (page->style->checks) write_sentence(page, "all kinds of finding but ", page->style->checks);
    for (size_t i = 0; i < report->caveats.count && !is_past(page, i, ROWS); i++)
        write_sentence(page, wt_caveat_prefix(report, &report->caveats.items[i]).text,
                       report->caveats.items[i].text);
    if (total == 0)
        write_sentence(
            page, "",
            report->checked_launches
                ? "The checks met no gap in the recording. Paths that this run did not take are not covered."
                : "No kernel was checked.");
    end_section(page, report->caveats.count, ROWS);
}

static void write_case(wt_page *page, const wt_case *test)
{
    wt_markup(page->out, "<tr><td><code>%s</code></td><td>%s of %s</td><td>", wt_shortened(test->name).text,
              wt_thousands(test->checked_launches).text, wt_thousands(test->launch_count).text);
    size_t counts[WT_ERROR + 1] = {0};
    for (size_t i = 0; i < test->entries.count; i++)
        counts[test->entries.items[i]->finding->severity]++;
    write_tallies(page, counts, WT_ERROR);
    fputs(test->entries.count      ? "</td></tr>\n"
          : test->checked_launches ? "none</td></tr>\n"
                                   : "&ndash;</td></tr>\n",
          page->out);
}

static void write_cases(wt_page *page)
{
    wt_cases cases = {0};
    page->failed |= !wt_cases_build(&cases, page->report);
    size_t total = 0, count = 0;
    for (size_t i = 0; i < cases.list.count; i++)
        total += cases.list.items[i].launch_count > 0;
    if (total) {
        begin_section(page, "ran", "What ran", total);
        fputs("<div class=\"table\"><table><tr><th>Kernel, test or range</th><th>Launches checked in "
              "full</th><th>Findings</th></tr>\n",
              page->out);
        for (size_t i = 0; i < cases.list.count; i++)
            if (cases.list.items[i].launch_count && !is_past(page, count++, ROWS))
                write_case(page, &cases.list.items[i]);
        fputs("</table></div>", page->out);
        end_section(page, total, ROWS);
    }
    wt_cases_free(&cases);
}

static void write_trace(wt_page *page, const wt_trace *trace)
{
    const wt_process *process = &trace->contents->process;
    const wt_host_event *gpu = trace->launch_count ? trace->launches[0].gpu : NULL;
    time_t start = (time_t)(process->start_unix_ns / WT_SECOND_NS);
    struct tm calendar;
    char date[sizeof "2000-01-01 00:00 UTC"] = "";
    if (gmtime_r(&start, &calendar)) strftime(date, sizeof date, "%F %R UTC", &calendar);
    wt_markup(page->out, "<p class=\"row\"><code>%s</code>%s<br><small>%s on %s, %s; it %s</small></p>\n",
              wt_trace_label(trace).text, trace->complete ? "" : " (incomplete)", wt_program_name(trace),
              gpu ? wt_phrase("%s", wt_host_text(gpu, 0)).text : "no known GPU", date,
              wt_ending_label(&trace->contents->ending).text);
}

static void write_traces(wt_page *page)
{
    const wt_report *report = page->report;
    if (report->trace_count == 0) return;
    begin_section(page, "traces", "Traces", report->trace_count);
    for (size_t i = 0; i < report->trace_count && !is_past(page, i, ROWS); i++)
        write_trace(page, report->traces[i].trace);
    end_section(page, report->trace_count, ROWS);
}

bool wt_report_write_html(const wt_report *report, const wt_report_style *style, FILE *out)
{
    wt_page page = {.report = report, .style = style, .out = out};
    wt_repository_find(&page.repository, style->source_root);
    write_header(&page);
    write_findings(&page, FAULTS, "findings",
                   report->policy.baseline ? "New errors and warnings" : "Errors and warnings");
    write_findings(&page, NOTES, "notes", "Notes");
    write_findings(&page, KNOWN, "known", "Known from the baseline");
    write_absences(&page, true);
    write_absences(&page, false);
    write_ignores(&page);
    write_not_checked(&page);
    write_cases(&page);
    write_traces(&page);
    fputs("</main>\n<footer>warptrace " WT_VERSION "</footer></body></html>\n", out);
    return !page.failed;
}

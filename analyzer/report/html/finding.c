/* One finding's card. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/report/html/page.h"
#include "analyzer/report/kind_help.h"
#include "analyzer/report/text.h"

enum { OTHER_SIDES = 2, CONSEQUENCES = 12 };

void wt_page_prose(wt_page *page, const char *text)
{
    for (const char *open, *close; (open = strchr(text, '`')) && (close = strchr(open + 1, '`'));
         text = close + 1) {
        wt_markup_bytes(page->out, text, (size_t)(open - text));
        fputs("<code>", page->out);
        wt_markup_bytes(page->out, open + 1, (size_t)(close - open - 1));
        fputs("</code>", page->out);
    }
    wt_markup(page->out, "%s", text);
}

void wt_page_badge(wt_page *page, wt_severity severity, const char *kind)
{
    const char *name = wt_severity_name(severity);
    wt_markup(page->out, "<span class=\"badge %s\"><b>%s</b> %s</span> ", name, name, kind);
}

void wt_page_claim(wt_page *page, const wt_entry *entry)
{
    wt_page_prose(page, entry->finding->message ? entry->finding->message : "");
    wt_markup(page->out, "%s", wt_entry_kernel_label(entry).text);
}

static void begin_fact(wt_page *page, const char *label)
{
    wt_markup(page->out, "<dt>%s</dt><dd>", label);
}

static void end_fact(wt_page *page)
{
    fputs("</dd>\n", page->out);
}

static void write_fact(wt_page *page, const char *label, const char *text)
{
    begin_fact(page, label);
    wt_page_prose(page, text);
    end_fact(page);
}

static void write_explanation(wt_page *page, const wt_entry *entry, const wt_threads *threads)
{
    const wt_launch *launch = wt_entry_launch(entry);
    const wt_finding_explanation *why = &entry->finding->explanation;
    bool is_exact = !why->misses && !why->extra;
    fputs("<p class=\"why\">", page->out);
    if (wt_threads_count(threads) == launch->recorded_threads) {
        fputs("All threads of the launch", page->out);
    } else if (why->predicate) {
        wt_markup(page->out, "%s the threads with <code>%s</code>", is_exact ? "Exactly" : "Roughly",
                  why->predicate);
        if (why->values) wt_markup(page->out, " where %s", why->values);
        if (!is_exact)
            wt_markup(page->out, ", which misses %s and adds %s", wt_thousands(why->misses).text,
                      wt_thousands(why->extra).text);
    } else {
        wt_markup(page->out, "%s", wt_counted(wt_threads_count(threads), "thread").text);
    }
    wt_markup(page->out, " <small>first: %s</small></p>\n",
              wt_thread_label(launch, wt_threads_first(threads)).text);
}

static void write_callers(wt_page *page, const wt_finding *finding, wt_role role)
{
    size_t count = 0;
    for (size_t i = 0; i < finding->related.count; i++) {
        const wt_related *related = &finding->related.items[i];
        if (related->role != role || related->place.is_library) continue;
        if (count == 0) begin_fact(page, wt_role_name(role));
        wt_markup(page->out, "%s<code>%s</code>", count++ ? ", from " : "at ",
                  wt_place_label(&related->place).text);
    }
    if (count) end_fact(page);
}

static void write_consequences(wt_page *page, const wt_entry *cause)
{
    size_t count = 0;
    for (size_t i = 0; i < page->report->entries.count; i++) {
        const wt_entry *entry = &page->report->entries.items[i];
        if (entry->cause != cause || (count++ >= CONSEQUENCES && !page->style->all)) continue;
        begin_fact(page, count == 1 ? "leads to" : "");
        wt_page_badge(page, entry->finding->severity, wt_finding_kind_name(entry->finding->kind));
        wt_page_prose(page, entry->finding->message ? entry->finding->message : "");
        if (wt_place_is_known(&entry->finding->place))
            wt_markup(page->out, ", at <code>%s</code>", wt_place_label(&entry->finding->place).text);
        end_fact(page);
    }
    if (count > CONSEQUENCES && !page->style->all)
        write_fact(page, "", wt_phrase("and %s more", wt_thousands(count - CONSEQUENCES).text).text);
}

static void write_commands(wt_page *page, const wt_entry *entry)
{
    wt_draft draft;
    char *commands = NULL;
    if (wt_draft_begin(&draft)) {
        wt_text text = {page->report, page->style, draft.printer};
        wt_text_commands(&text, entry, false);
        page->failed |= text.out.failed;
        commands = wt_draft_end(&draft);
    }
    page->failed |= !commands;
    if (commands && *commands) {
        begin_fact(page, "next");
        fputs("<pre>", page->out);
        wt_markup_lines(page->out, commands);
        fputs("</pre>", page->out);
        end_fact(page);
    }
    free(commands);
}

static void write_facts(wt_page *page, const wt_entry *entry)
{
    const wt_finding *finding = entry->finding;
    const wt_launch *launch = wt_entry_launch(entry);
    fputs("<dl>", page->out);
    for (size_t i = 0; i < finding->details.count; i++)
        write_fact(page, finding->details.items[i].label, finding->details.items[i].text);
    write_callers(page, finding, WT_ROLE_INLINED);
    if (launch)
        wt_markup(page->out, "<dt>kernel</dt><dd><code>%s</code> <code>%s</code></dd>\n",
                  wt_shortened(launch->signature->name).text, wt_launch_shape_label(launch).text);
    write_callers(page, finding, WT_ROLE_LAUNCHED);
    wt_surroundings around = wt_entry_surroundings(entry);
    if (around.test) write_fact(page, "test", wt_shortened(around.test).text);
    if (around.range) write_fact(page, "range", wt_shortened(around.range).text);
    wt_label ranks = wt_entry_ranks_label(entry);
    if (*ranks.text) write_fact(page, "ranks", ranks.text);
    if (page->report->trace_count > 1)
        wt_markup(page->out, "<dt>traces</dt><dd>%s of %s; shown from <code>%s</code></dd>\n",
                  wt_thousands(entry->sightings.count).text, wt_thousands(page->report->trace_count).text,
                  entry->trace->path);
    write_consequences(page, entry);
    if (!wt_has_detail(finding, "fix")) write_fact(page, "usual fix", wt_help_for(finding->kind)->fix);
    if (launch) write_commands(page, entry);
    fputs("</dl>", page->out);
}

void wt_page_finding(wt_page *page, const wt_entry *entry, bool is_open)
{
    const wt_finding *finding = entry->finding;
    wt_label id = wt_phrase("%u", entry->id);
    wt_markup(page->out, "<details class=\"finding %s\" id=\"finding-%s\"%s><summary><span class=\"tags\">",
              wt_severity_name(finding->severity), id.text, is_open ? " open" : "");
    wt_page_badge(page, finding->severity, wt_finding_kind_name(finding->kind));
    wt_markup(page->out, "<code>%s</code> <small>finding %s%s</small></span><h3>",
              wt_place_is_known(&finding->place) ? wt_place_label(&finding->place).text : "", id.text,
              wt_entry_launches_label(entry).text);
    wt_page_claim(page, entry);
    fputs("</h3></summary><div class=\"body\">\n", page->out);
    if (finding->occurrences.count && finding->occurrences.items[0].threads.count) {
        const wt_threads *threads = &finding->occurrences.items[0].threads;
        write_explanation(page, entry, threads);
        wt_page_threads(page, wt_entry_launch(entry), threads);
    }
    wt_page_code(page, &finding->place, "");
    for (size_t i = 0, count = 0; i < finding->related.count && count < OTHER_SIDES; i++) {
        const wt_related *related = &finding->related.items[i];
        bool is_same = wt_place_equal(&related->place, &finding->place) &&
                       related->place.instruction == finding->place.instruction;
        if (related->role != WT_ROLE_OTHER || is_same) continue;
        wt_page_code(page, &related->place, "The other side: ");
        count++;
    }
    write_facts(page, entry);
    fputs("</div></details>\n", page->out);
}

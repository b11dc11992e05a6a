/* The findings, with the evidence of the chosen one below them. */
#include <stdlib.h>

#include "analyzer/report/printer.h"
#include "tui/browser.h"

enum { ID_COLUMNS = 4, SEVERITY_COLUMNS = 8, KIND_COLUMNS = 15, LEAST_DETAIL_ROWS = 12 };

typedef struct {
    wt_browser *browser;
    WT_ARRAY(const wt_finding *) rows; /* then come the sentences on what was not checked */
    wt_list list;
    wt_scroller detail;
    wt_slot slot;
    size_t hidden;
} findings_view;

static bool is_shown(const wt_browser *browser, const wt_finding *finding)
{
    const wt_filter *filter = &browser->filter;
    return !wt_filter_hides(filter) || wt_map_find(&filter->counts.findings, finding->id);
}

static bool add_row(findings_view *view, const wt_finding *finding)
{
    const wt_browser *browser = view->browser;
    if (!wt_finding_is_selected(finding, browser->trace, &browser->options->analysis.shown)) return true;
    view->hidden += !is_shown(browser, finding);
    if (!is_shown(browser, finding)) return true;
    if (finding == browser->finding) view->list.cursor = view->rows.count;
    return wt_array_push(&view->rows, finding);
}

static bool list_rows(void *state, wt_error *error)
{
    findings_view *view = state;
    const wt_findings *findings = &view->browser->findings;
    view->rows.count = view->hidden = 0;
    for (size_t i = 0; i < findings->list.count; i++) {
        const wt_finding *cause = findings->list.items[i];
        if (cause->cause) continue;
        if (!add_row(view, cause)) return wt_fail_memory(error);
        for (size_t k = i + 1; k < findings->list.count; k++)
            if (findings->list.items[k]->cause == cause && !add_row(view, findings->list.items[k]))
                return wt_fail_memory(error);
    }
    return true;
}

static void moved(void *state)
{
    findings_view *view = state;
    view->browser->finding =
        view->list.cursor < view->rows.count ? view->rows.items[view->list.cursor] : NULL;
    view->detail.offset = 0;
}

static bool prepare(void *state, wt_area area, wt_error *error)
{
    (void)area;
    findings_view *view = state;
    wt_browser *browser = view->browser;

    if (!wt_checks_prepare(browser, error) ||
        !wt_fill(browser, &view->slot, browser->filter.version, "Listing", list_rows, view, error))
        return false;
    wt_list_resize(&view->list, view->rows.count + browser->findings.not_checked.count);
    for (size_t i = 0; i < view->rows.count; i++)
        if (view->rows.items[i] == browser->finding) view->list.cursor = i;
    if (view->list.cursor < view->rows.count && view->rows.items[view->list.cursor] != browser->finding)
        moved(view);
    if (view->list.cursor >= view->rows.count) browser->finding = NULL;
    if (view->list.count) return true;
    return wt_fail(error, view->hidden ? "No finding has a thread that matches the filter. Esc clears it."
                                       : "The checks found nothing. 2 shows the launches.");
}

static const char *sentence_at(const findings_view *view, size_t row)
{
    return view->browser->findings.not_checked.items[row - view->rows.count];
}

static void draw_row(const void *state, wt_pen *pen, size_t row)
{
    const findings_view *view = state;
    if (row >= view->rows.count) {
        wt_draw(pen, WT_FAINT, "%*snot checked: %s", ID_COLUMNS, "", sentence_at(view, row));
        return;
    }
    const wt_finding *finding = view->rows.items[row];
    wt_draw(pen, WT_FAINT, "%*u %s", ID_COLUMNS - 1, finding->id, finding->cause ? "  also " : "");
    wt_draw(pen, wt_severity_style(finding->severity), "%-*s", SEVERITY_COLUMNS,
            wt_severity_name(finding->severity));
    wt_draw(pen, WT_STRONG, "%-*s ", KIND_COLUMNS - 1, wt_finding_kind_name(finding->kind));
    wt_draw(pen, WT_PLAIN, "%s", finding->message ? finding->message : "");
    if (finding->occurrences.count)
        wt_draw(
            pen, WT_FAINT, "  in %s",
            wt_trace_launch(view->browser->trace, finding->occurrences.items->launch)->signature->short_name);
    if (wt_place_is_known(&finding->place))
        wt_draw(pen, WT_FAINT, "  at %s", wt_place_label(&finding->place).text);
}

static void draw_threads(wt_pen *pen, const wt_launch *launch, const wt_finding *finding)
{
    const wt_threads *threads = &finding->occurrences.items->threads;
    const wt_finding_explanation *why = &finding->explanation;
    if (threads->count == 0) return;
    wt_draw_label(pen, "threads");
    if (why->predicate && wt_threads_count(threads) != launch->recorded_threads) {
        wt_draw(pen, WT_PLAIN, "%s those with ", why->misses || why->extra ? "roughly" : "exactly");
        wt_draw(pen, WT_DOUBTFUL, "%s", why->predicate);
        if (why->values) wt_draw(pen, WT_FAINT, " (%s)", why->values);
        if (why->misses || why->extra)
            wt_draw(pen, WT_PLAIN, ", which misses %s and adds %s", wt_thousands(why->misses).text,
                    wt_thousands(why->extra).text);
        wt_draw_label(pen, "");
    }
    wt_draw(pen, WT_PLAIN, "first: %s", wt_thread_label(launch, wt_threads_first(threads)).text);
}

static void draw_launch(wt_pen *pen, const wt_launch *launch, const wt_finding *finding)
{
    wt_draw_label(pen, "in");
    wt_draw(pen, WT_PLAIN, "%s", wt_launch_heading(launch).text);
    if (finding->occurrences.count > 1)
        wt_draw(pen, WT_PLAIN, ", and %s more", wt_thousands(finding->occurrences.count - 1).text);
    if (launch->range) wt_draw(pen, WT_PLAIN, ", in %s", launch->range->name);
}

static void draw_finding(wt_pen *pen, const wt_trace *trace, const wt_finding *finding)
{
    wt_draw(pen, WT_STRONG, "%s", finding->message ? finding->message : "");
    if (wt_place_is_known(&finding->place)) {
        wt_draw_label(pen, "at");
        wt_draw_place(pen, &finding->place);
    }
    if (finding->place.instruction) {
        wt_draw_label(pen, "");
        wt_draw(pen, WT_FAINT, "%s", finding->place.instruction->text);
    }
    for (size_t i = 0; i < finding->details.count; i++) {
        wt_draw_label(pen, finding->details.items[i].label);
        wt_draw(pen, WT_PLAIN, "%s", finding->details.items[i].text);
    }
    if (finding->occurrences.count) {
        const wt_launch *launch = wt_trace_launch(trace, finding->occurrences.items->launch);
        draw_threads(pen, launch, finding);
        draw_launch(pen, launch, finding);
    }
    for (size_t i = 0; i < finding->related.count; i++) {
        const wt_related *related = &finding->related.items[i];
        if (related->role != WT_ROLE_LAUNCHED && related->role != WT_ROLE_INLINED) continue;
        wt_draw_label(pen, i && related[-1].role == related->role ? "" : wt_role_name(related->role));
        wt_draw_place(pen, &related->place);
    }
}

static wt_list *list(void *state, wt_rows *rows)
{
    *rows = (wt_rows){draw_row, state};
    return &((findings_view *)state)->list;
}

static void draw(void *state, wt_area area)
{
    findings_view *view = state;
    const wt_finding *finding = view->browser->finding;
    size_t most_rows = (size_t)WT_MAX(WT_MIN(area.height - LEAST_DETAIL_ROWS, area.height / 2), 3);
    wt_list_draw(&view->list, wt_cut_top(&area, (int)WT_MIN(view->list.count, most_rows)),
                 (wt_rows){draw_row, view});
    wt_label title = finding ? wt_phrase("finding %u of %zu", finding->id, view->browser->findings.list.count)
                             : wt_phrase("not checked");
    if (view->hidden) title = wt_phrase("%s; the filter hides %zu", title.text, view->hidden);
    wt_draw_rule(wt_cut_top(&area, 1), title.text);
    wt_pen pen = wt_scroller_begin(&view->detail, area);
    if (finding)
        draw_finding(&pen, view->browser->trace, finding);
    else
        wt_draw(&pen, WT_PLAIN, "%s", sentence_at(view, view->list.cursor));
    wt_scroller_end(&view->detail, &pen);
}

static bool act(void *state, wt_ui_action action)
{
    findings_view *view = state;
    if (action != WT_DO_OPEN) return wt_scroller_act(&view->detail, action);
    if (view->browser->finding) wt_open_finding(view->browser, view->browser->finding);
    return true;
}

static void command(void *state, FILE *out)
{
    const wt_browser *browser = ((const findings_view *)state)->browser;
    wt_print_command(browser, out, "report", NULL);
    wt_print_check_options(browser, out);
    if (!browser->finding) return;
    wt_print_command(browser, out, "browse", NULL);
    fprintf(out, " --finding %u", browser->finding->id);
    wt_print_check_options(browser, out);
}

static void free_state(void *state)
{
    free((void *)((findings_view *)state)->rows.items);
}

const wt_tui_view wt_findings_view = {
    "Findings",         sizeof(findings_view),   prepare, draw, act, list, moved,
    .command = command, .free_state = free_state};

/* The checks run behind the first screen, and their findings open when they are known. */
#include "tui/browser.h"

static bool analyze(void *context, wt_error *error)
{
    wt_browser *browser = context;
    return wt_analyze(browser->trace, &browser->options->analysis, &browser->findings, error);
}

void wt_checks_start(wt_browser *browser)
{
    wt_findings_free(&browser->findings);
    browser->findings = (wt_findings){0};
    browser->checks_reported = false;
    wt_task_start(&browser->checks, analyze, browser);
}

const wt_findings *wt_known_findings(const wt_browser *browser)
{
    return !browser->checks.running && browser->checks.ok ? &browser->findings : NULL;
}

bool wt_checks_await(wt_browser *browser, wt_error *error)
{
    wt_task *checks = &browser->checks;
    if (!wt_watch(browser, "Checking", checks) && !browser->prompt.kind) wt_task_stop(checks);
    if (checks->running) return wt_fail(error, "the checks are still running");
    if (checks->ok) return true;
    if (checks->progress.cancelled)
        return wt_fail(error, "The checks were cancelled. Ctrl-L runs them again.");
    return wt_fail(error, "The checks failed: %s", checks->error.message);
}

bool wt_checks_prepare(wt_browser *browser, wt_error *error)
{
    if (browser->checks.running)
        return wt_fail(error, "The checks are running. The other views work meanwhile.");
    return wt_checks_await(browser, error) && wt_filter_count(browser, error);
}

void wt_checks_poll(wt_browser *browser)
{
    if (browser->checks_reported || !wt_task_await(&browser->checks, 0)) return;
    browser->checks_reported = true;
    wt_error error;
    if (!wt_checks_await(browser, &error)) {
        wt_tell(browser, WT_DOUBTFUL, "%s", error.message);
        return;
    }
    size_t count = 0;
    for (size_t i = 0; i < browser->findings.list.count; i++)
        count += wt_finding_is_selected(browser->findings.list.items[i], browser->trace,
                                        &browser->options->analysis.shown);
    if (count && !browser->touched) {
        browser->open_count = 0;
        wt_show(browser, WT_FINDINGS);
    } else if (count && wt_shown_view(browser) != WT_FINDINGS) {
        wt_tell(browser, WT_DOUBTFUL, "The checks are done: 1 shows %s.", wt_counted(count, "finding").text);
    }
}

void wt_open_finding(wt_browser *browser, const wt_finding *finding)
{
    const wt_trace *trace = browser->trace;
    const wt_occurrence *first = finding->occurrences.count ? finding->occurrences.items : NULL;
    bool has_threads = first && first->threads.count > 0;
    browser->finding = finding;
    wt_filter_set(browser, has_threads ? wt_phrase("finding(%u)", finding->id).text : "", NULL);
    if (first) wt_focus_launch(browser, wt_trace_launch(trace, first->launch));
    if (has_threads) wt_focus_thread(browser, browser->focus.launch, wt_threads_first(&first->threads), 0);
    if (wt_finding_has_two_sides(finding)) {
        wt_show(browser, WT_RACE);
    } else if (first && finding->kind == WT_FINDING_HANG) {
        wt_show(browser, WT_WARPS);
    } else if (has_threads) {
        wt_show(browser, WT_MAP);
    } else {
        if (!first && finding->position < trace->contents->host_event_count)
            browser->call = &trace->contents->host_events[finding->position];
        wt_show(browser, WT_LAUNCHES);
    }
}

wt_style wt_severity_style(wt_severity severity)
{
    return severity == WT_ERROR ? WT_BAD : severity == WT_WARNING ? WT_DOUBTFUL : WT_ACCENT;
}

/* The predicate that all views share, and the focus, which follows it. */
#include <inttypes.h>
#include <string.h>

#include "analyzer/model/times.h"
#include "tui/browser.h"

static void undo(wt_browser *browser)
{
    wt_filter *filter = &browser->filter;
    wt_filter_set(browser, filter->old_text, NULL);
    browser->focus = filter->old_focus;
    if (browser->focus.filter_for) browser->focus.filter_for = filter->version;
}

static const wt_prompt_kind filter_prompt = {
    "filter", "such as  store && nan   oob   gid >= arg2   line == 31   count(store) == 0", wt_filter_set,
    undo};

void wt_filter_start(wt_browser *browser)
{
    static const char *const examples[] = {"!exited", "store && nan", "oob"};
    for (size_t i = 0; i < WT_COUNT(examples); i++)
        wt_prompt_remember(&browser->prompt, &filter_prompt, examples[i]);
    browser->filter.version = 1;
    const wt_trace *trace = browser->trace;
    const wt_launch *first = NULL; /* that was recorded, if any was */
    for (size_t i = 0; i < trace->launch_count && !(first && first->recorded); i++) {
        const wt_launch *launch = &trace->launches[i];
        if ((!first || launch->recorded) && wt_selection_has(&browser->options->analysis.shown, launch))
            first = launch;
    }
    if (first) wt_focus_launch(browser, first);
}

wt_search wt_filter_search(const wt_browser *browser)
{
    return (wt_search){.trace = browser->trace,
                       .scan.selection = browser->options->analysis.shown,
                       .predicate = browser->filter.predicate,
                       .findings = wt_known_findings(browser)};
}

static bool can_answer(wt_browser *browser, const wt_predicate *predicate, wt_error *error)
{
    if (wt_is_timeline(browser->trace))
        return wt_fail(error, "a timeline trace has no threads to filter; / searches its rows");
    if (wt_predicate_uses_findings(predicate) && !wt_checks_await(browser, error)) return false;
    wt_search search = wt_filter_search(browser);
    search.predicate = predicate;
    return wt_search_check(&search, error) && wt_search_check_arguments(&search, error) &&
           wt_search_check_lines(&search, error);
}

bool wt_filter_set(wt_browser *browser, const char *text, wt_error *error)
{
    wt_filter *filter = &browser->filter;
    bool is_blank = !text[strspn(text, " ")];
    if (strcmp(is_blank ? "" : text, filter->text) == 0) return true;
    if (strlen(text) >= sizeof filter->text)
        return wt_fail(error, "a filter has at most %d bytes", WT_PROMPT_BYTES - 1);
    wt_predicate *predicate = is_blank ? NULL : wt_predicate_parse(text, error);
    if (!is_blank && (!predicate || !can_answer(browser, predicate, error))) {
        wt_predicate_free(predicate);
        return false;
    }
    wt_predicate_free(filter->predicate);
    filter->predicate = predicate;
    filter->version++;
    snprintf(filter->text, sizeof filter->text, "%s", is_blank ? "" : text);
    return true;
}

void wt_filter_edit(wt_browser *browser)
{
    wt_filter *filter = &browser->filter;
    memcpy(filter->old_text, filter->text, sizeof filter->text);
    filter->old_focus = browser->focus;
    /* Opening a finding set that filter, so it is more often replaced than edited. */
    bool is_finding = filter->predicate && wt_predicate_sole_finding(filter->predicate);
    wt_prompt_remember(&browser->prompt, &filter_prompt, filter->text);
    wt_prompt_open(browser, &filter_prompt, is_finding ? "" : filter->text);
}

static uint64_t counts_key(const wt_browser *browser)
{
    return WT_KEY_OF(browser->filter.version, wt_known_findings(browser) != NULL);
}

static uint64_t threads_key(const wt_browser *browser)
{
    return WT_KEY_OF(browser->filter.version, browser->focus.launch ? browser->focus.launch->number : 0);
}

static bool load_counts(void *context, wt_error *error)
{
    wt_browser *browser = context;
    wt_search search = wt_filter_search(browser);
    wt_match_counts_free(&browser->filter.counts);
    return !search.predicate || wt_match_counts_read(&browser->filter.counts, &search, error);
}

bool wt_filter_count(wt_browser *browser, wt_error *error)
{
    return wt_fill(browser, &browser->filter.counts_slot, counts_key(browser), "Filtering", load_counts,
                   browser, error);
}

static bool load_threads(void *context, wt_error *error)
{
    wt_browser *browser = context;
    wt_search search = wt_filter_search(browser);
    wt_threads_free(&browser->filter.threads);
    return !search.predicate ||
           wt_matching_threads(&search, browser->focus.launch->number, &browser->filter.threads, error);
}

static bool check_has_events(const wt_browser *browser, wt_error *error)
{
    const wt_launch *launch = browser->focus.launch;
    if (!launch) return wt_fail(error, "This trace has no launch.");
    if (wt_is_timeline(browser->trace))
        return wt_fail(error, "A timeline trace has launches and their times, but no threads. Record without "
                              "--engine timeline to see those.");
    if (launch->strand_count) return true;
    return wt_fail(error, "%s %s", wt_launches_label(&(wt_launch_count){launch, 1}).text,
                   launch->recorded ? "left no events in the trace." : "was not recorded.");
}

bool wt_filter_prepare(wt_browser *browser, wt_error *error)
{
    wt_filter *filter = &browser->filter;
    wt_focus *focus = &browser->focus;
    if (!check_has_events(browser, error) || !wt_fill(browser, &filter->threads_slot, threads_key(browser),
                                                      "Filtering", load_threads, browser, error))
        return false;
    if (focus->filter_for == filter->version) return true;
    uint32_t lanes =
        wt_threads_mask(&filter->threads, focus->thread.block, focus->thread.thread / WT_WARP_LANES);
    if (filter->threads.count) {
        if (!(lanes >> focus->thread.thread % WT_WARP_LANES & 1))
            focus->thread = wt_threads_first(&filter->threads);
        focus->order = 0;
    }
    focus->filter_for = filter->version;
    return true;
}

static bool holds(const wt_slot *slot, uint64_t key)
{
    return slot->tried && slot->ok && slot->key == key;
}

wt_label wt_filter_summary(const wt_browser *browser)
{
    const wt_filter *filter = &browser->filter;
    bool is_about_all = wt_shown_view(browser) <= WT_LAUNCHES;
    if (filter->predicate && is_about_all && holds(&filter->counts_slot, counts_key(browser)))
        return filter->counts.threads
                   ? wt_phrase("%s in %s", wt_counted(filter->counts.threads, "thread").text,
                               wt_counted(filter->counts.launches.count, "launch").text)
                   : wt_phrase("no thread matches");
    if (!filter->predicate || !holds(&filter->threads_slot, threads_key(browser))) return (wt_label){""};
    return wt_phrase("%s of %s in launch %" PRIu64, wt_thousands(wt_threads_count(&filter->threads)).text,
                     wt_counted(browser->focus.launch->thread_count, "thread").text,
                     browser->focus.launch->number);
}

void wt_filter_free(wt_filter *filter)
{
    wt_predicate_free(filter->predicate);
    wt_threads_free(&filter->threads);
    wt_match_counts_free(&filter->counts);
}

void wt_focus_launch(wt_browser *browser, const wt_launch *launch)
{
    if (launch == browser->focus.launch) return;
    browser->focus = (wt_focus){.launch = launch};
    uint64_t block = launch->block_count - 1; /* the first that has events */
    for (size_t i = 0; i < launch->strand_count; i++)
        for (size_t k = 0; k < launch->strands[i].chunk_count; k++)
            block = WT_MIN(block, browser->trace->contents->chunks[launch->strands[i].chunks[k]].first_block);
    browser->focus.thread.block = block;
}

void wt_focus_thread(wt_browser *browser, const wt_launch *launch, wt_thread thread, uint64_t order)
{
    browser->focus = (wt_focus){launch, thread, order, browser->filter.version};
}

void wt_focus_other_launch(wt_browser *browser, int direction)
{
    const wt_trace *trace = browser->trace;
    const wt_filter *filter = &browser->filter;
    wt_error error;
    if (!browser->focus.launch) return;
    if (!wt_filter_count(browser, &error)) {
        wt_tell(browser, WT_BAD, "%s", error.message);
        return;
    }
    for (size_t i = browser->focus.launch->index + (size_t)direction; i < trace->launch_count;
         i += (size_t)direction) {
        const wt_launch *launch = &trace->launches[i];
        if (!launch->recorded || !wt_selection_has(&browser->options->analysis.shown, launch) ||
            (filter->predicate && !wt_map_find(&filter->counts.launches, launch->number)))
            continue;
        wt_focus_launch(browser, launch);
        return;
    }
    wt_tell(browser, WT_DOUBTFUL, "No %s launch %s.", direction > 0 ? "later" : "earlier",
            filter->predicate ? "has a matching thread; Esc clears the filter" : "was recorded");
}

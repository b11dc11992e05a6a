#include "analyzer/report/report.h"

#include <stdlib.h>

static void sum_up_trace(wt_report *report, const wt_trace *trace, const wt_selection *selection)
{
    const wt_ending *ending = &trace->contents->ending;
    report->complete &= trace->complete;
    if (!report->failed && ending->how != WT_ENDED_UNKNOWN &&
        (ending->how != WT_ENDED_EXIT || ending->status != 0))
        report->failed = trace;
    for (size_t i = 0; i < trace->launch_count; i++) {
        if (!wt_selection_has(selection, &trace->launches[i])) continue;
        report->launch_count++;
        report->checked_launches += trace->launches[i].strand_count > 0;
    }
}

static bool add_finding(wt_report *report, wt_map *index, const wt_trace *trace, const wt_finding *finding,
                        bool shown)
{
    uint64_t *found = wt_map_insert(index, finding->fingerprint);
    if (!found) return false;
    if (!*found) {
        *found = report->entries.count + 1;
        wt_entry entry = {.id = (unsigned)*found, .trace = trace, .finding = finding};
        if (!wt_array_push(&report->entries, entry)) return false;
    }
    wt_entry *entry = &report->entries.items[*found - 1];
    if (finding->severity > entry->finding->severity) {
        entry->trace = trace;
        entry->finding = finding;
    }
    entry->trace_count++;
    entry->shown |= shown;
    return true;
}

/* Each trace's order is kept, and its first finding comes before another's second. */
static int compare_entries(const void *left, const void *right)
{
    const wt_finding *a = ((const wt_entry *)left)->finding, *b = ((const wt_entry *)right)->finding;
    if (!a->cause != !b->cause) return a->cause ? 1 : -1;
    if (a->severity != b->severity) return WT_COMPARE(b->severity, a->severity);
    if (a->id != b->id) return WT_COMPARE(a->id, b->id);
    return WT_COMPARE(((const wt_entry *)left)->id, ((const wt_entry *)right)->id);
}

static void number_entries(wt_report *report, wt_map *index)
{
    wt_entry *entries = report->entries.items;
    qsort(entries, report->entries.count, sizeof *entries, compare_entries);
    for (size_t i = 0; i < report->entries.count; i++)
        *wt_map_find(index, entries[i].finding->fingerprint) = entries[i].id = (unsigned)i + 1;
    for (size_t i = 0; i < report->entries.count; i++) {
        const wt_finding *cause = entries[i].finding->cause;
        const wt_entry *entry = cause ? &entries[wt_map_get(index, cause->fingerprint) - 1] : NULL;
        if (entry && !entry->finding->cause) {
            entries[i].cause = entry;
            entries[i].shown |= entry->shown;
        }
        report->counts[entries[i].finding->severity] += wt_entry_stands_alone(&entries[i]);
    }
}

bool wt_report_build(wt_report *report, const wt_analyzed *traces, size_t trace_count,
                     const wt_selection *selection)
{
    *report = (wt_report){traces, trace_count, .complete = true};
    wt_map index = {0}; /* fingerprint -> the entry's index + 1 */
    bool ok = true;
    for (size_t i = 0; ok && i < trace_count; i++) {
        const wt_trace *trace = traces[i].trace;
        sum_up_trace(report, trace, selection);
        for (size_t k = 0; ok && k < traces[i].findings.list.count; k++) {
            const wt_finding *finding = traces[i].findings.list.items[k];
            ok = add_finding(report, &index, trace, finding,
                             wt_finding_is_selected(finding, trace, selection));
        }
    }
    if (ok && report->entries.count > 0) number_entries(report, &index);
    wt_map_free(&index);
    return ok;
}

void wt_report_free(wt_report *report)
{
    free(report->entries.items);
    *report = (wt_report){0};
}

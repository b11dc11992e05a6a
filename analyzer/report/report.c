#include "analyzer/report/report.h"

#include <stdlib.h>
#include <string.h>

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

/* The same for a finding in all traces. Lines whose text is unknown have fingerprints by their order among
 * one trace's findings, which says nothing about another's. */
static uint64_t merging_key(const wt_finding *finding)
{
    const wt_place *place = &finding->place;
    if (place->source && place->source->text_bytes) return finding->fingerprint;
    uint64_t hash = wt_hash_text(wt_hash_text(finding->kind, finding->tag), place->function);
    return wt_hash_mix(wt_hash_text(hash, basename(place->file)), place->line ? place->line : place->offset);
}

static bool add_finding(wt_report *report, wt_map *index, const wt_trace *trace, const wt_finding *finding,
                        bool shown)
{
    uint64_t *found = wt_map_insert(index, merging_key(finding));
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
    entry->shown |= shown;
    return wt_array_push(&entry->sightings, (wt_sighting){trace, finding});
}

static bool add_caveat(wt_report *report, wt_map *index, const wt_trace *trace, const char *text)
{
    uint64_t *found = wt_map_insert(index, wt_hash_text(0, text));
    if (!found || (!*found && !wt_array_push(&report->caveats, (wt_caveat){text, trace, 0}))) return false;
    if (!*found) *found = report->caveats.count;
    report->caveats.items[*found - 1].trace_count++;
    return true;
}

/* Only a process's parent learns that it was killed. Workers also end by _exit when all is well. */
static bool add_unknown_ending(wt_report *report, wt_map *index, const wt_trace *trace)
{
    return !trace->complete || trace->contents->ending.how != WT_ENDED_UNKNOWN ||
           add_caveat(report, index, trace,
                      "whether the process succeeded: it was killed, called _exit or exec, or outlived the "
                      "recording");
}

static int compare_ranks(const void *left, const void *right, void *traces)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const wt_process *one = &((const wt_analyzed *)traces)[a].trace->contents->process;
    const wt_process *other = &((const wt_analyzed *)traces)[b].trace->contents->process;
    if (one->has_rank != other->has_rank) return one->has_rank ? -1 : 1;
    return one->has_rank && one->rank != other->rank ? WT_COMPARE(one->rank, other->rank) : WT_COMPARE(a, b);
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
        *wt_map_find(index, merging_key(entries[i].finding)) = entries[i].id = (unsigned)i + 1;
    for (size_t i = 0; i < report->entries.count; i++) {
        const wt_finding *cause = entries[i].finding->cause;
        const wt_entry *entry = cause ? &entries[wt_map_get(index, merging_key(cause)) - 1] : NULL;
        if (entry && !entry->finding->cause) {
            entries[i].cause = entry;
            entries[i].shown |= entry->shown;
        }
        report->counts[entries[i].finding->severity] += wt_entry_stands_alone(&entries[i]);
    }
}

static bool set_fingerprints(wt_report *report)
{
    wt_map taken = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < report->entries.count; i++) {
        wt_entry *entry = &report->entries.items[i];
        for (entry->fingerprint = entry->finding->fingerprint; wt_map_find(&taken, entry->fingerprint);)
            entry->fingerprint = wt_hash_mix(entry->fingerprint, 1);
        ok = wt_map_insert(&taken, entry->fingerprint);
    }
    wt_map_free(&taken);
    return ok;
}

bool wt_report_build(wt_report *report, const wt_analyzed *traces, size_t trace_count,
                     const wt_selection *selection)
{
    *report = (wt_report){traces, trace_count, .complete = true, .policy.kinds = WT_ALL_KINDS};
    if (selection) report->selection = *selection;
    size_t *order = calloc(trace_count + 1, sizeof *order);
    if (!order) return false;
    for (size_t i = 0; i < trace_count; i++)
        order[i] = i;
    qsort_r(order, trace_count, sizeof *order, compare_ranks, (void *)traces);
    wt_map index = {0}, caveats = {0}; /* key -> its index + 1 */
    bool ok = true;
    for (size_t i = 0; ok && i < trace_count; i++) {
        const wt_trace *trace = traces[order[i]].trace;
        const wt_findings *findings = &traces[order[i]].findings;
        sum_up_trace(report, trace, selection);
        for (size_t k = 0; ok && k < findings->list.count; k++)
            ok = add_finding(report, &index, trace, findings->list.items[k],
                             wt_finding_is_selected(findings->list.items[k], trace, selection));
        for (size_t k = 0; ok && k < findings->not_checked.count; k++)
            ok = add_caveat(report, &caveats, trace, findings->not_checked.items[k]);
        ok = ok && add_unknown_ending(report, &caveats, trace);
    }
    if (ok && report->entries.count > 0) number_entries(report, &index);
    wt_map_free(&index);
    wt_map_free(&caveats);
    free(order);
    return ok && set_fingerprints(report);
}

void wt_report_free(wt_report *report)
{
    for (size_t i = 0; i < report->entries.count; i++)
        free(report->entries.items[i].sightings.items);
    for (size_t i = 0; i < WT_PROBLEM_COUNT; i++)
        free(report->problems[i]);
    free(report->entries.items);
    free(report->caveats.items);
    free(report->absences.items);
    *report = (wt_report){0};
}

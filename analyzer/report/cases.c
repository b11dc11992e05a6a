#include "analyzer/report/cases.h"

#include <stdlib.h>

#include "analyzer/report/phrases.h"

/* The innermost test around the range; without one, the outermost range. */
static const char *name_of(const wt_range *range, const char *otherwise)
{
    while (range && !range->is_test && range->parent)
        range = range->parent;
    return range && *range->name ? range->name : otherwise;
}

static const char *launch_case(const wt_launch *launch)
{
    return name_of(launch->range, launch->signature->templated_name);
}

static const char *host_case(const wt_trace *trace, const wt_finding *finding)
{
    return name_of(wt_finding_range(trace, finding), "host code");
}

/* Made if there is none. It lives until the next is made. */
static wt_case *case_of(wt_cases *cases, const wt_trace *trace, const char *name)
{
    wt_case fresh = {.program = wt_program_name(trace), .name = name};
    uint64_t *number = wt_map_insert(&cases->index, wt_hash_text(wt_hash_text(0, fresh.program), fresh.name));
    if (!number || (!*number && !wt_array_push(&cases->list, fresh))) return NULL;
    if (!*number) *number = cases->list.count;
    return &cases->list.items[*number - 1];
}

static bool add_launches(wt_cases *cases, const wt_report *report, const wt_trace *trace)
{
    for (size_t i = 0; i < trace->launch_count; i++) {
        const wt_launch *launch = &trace->launches[i];
        if (!wt_selection_has(&report->selection, launch)) continue;
        wt_case *test = case_of(cases, trace, launch_case(launch));
        if (!test) return false;
        test->launch_count++;
        test->checked_launches += launch->strand_count > 0 && launch->finished;
        if (launch->end && launch->end->launch_end.last_ns > launch->end->launch_end.first_ns)
            test->busy_ns += launch->end->launch_end.last_ns - launch->end->launch_end.first_ns;
    }
    return true;
}

static bool add_entry(wt_case *test, const wt_entry *entry)
{
    if (!test) return false;
    /* A cause's consequences come last, so its place may lie anywhere. */
    size_t at = test->entries.count;
    while (at > 0 && test->entries.items[at - 1]->id > entry->id)
        at--;
    if (at > 0 && test->entries.items[at - 1] == entry) return true;
    if (!wt_array_reserve(&test->entries, 1)) return false;
    for (size_t i = test->entries.count++; i > at; i--)
        test->entries.items[i] = test->entries.items[i - 1];
    test->entries.items[at] = entry;
    return true;
}

static bool add_sighting(wt_cases *cases, const wt_report *report, const wt_entry *entry,
                         const wt_sighting *seen)
{
    const wt_finding *finding = seen->finding;
    const wt_entry *listed = wt_entry_stands_alone(entry) ? entry : entry->cause;
    /* A kernel's failure is reported by whichever call comes next, which is not to blame. */
    if (listed != entry && (finding->kind == WT_FINDING_CUDA_ERROR || finding->occurrences.count == 0))
        return true;
    for (size_t i = 0; i < finding->occurrences.count; i++) {
        const wt_launch *launch = wt_trace_launch(seen->trace, finding->occurrences.items[i].launch);
        if (wt_selection_has(&report->selection, launch) &&
            !add_entry(case_of(cases, seen->trace, launch_case(launch)), listed))
            return false;
    }
    return finding->occurrences.count > 0 ||
           add_entry(case_of(cases, seen->trace, host_case(seen->trace, finding)), listed);
}

bool wt_cases_build(wt_cases *cases, const wt_report *report)
{
    for (size_t i = 0; i < report->trace_count; i++)
        if (!add_launches(cases, report, report->traces[i].trace)) return false;
    for (size_t i = 0; i < report->entries.count; i++) {
        const wt_entry *entry = &report->entries.items[i];
        for (size_t k = 0; entry->shown && k < entry->sightings.count; k++)
            if (!add_sighting(cases, report, entry, &entry->sightings.items[k])) return false;
    }
    return true;
}

void wt_cases_free(wt_cases *cases)
{
    for (size_t i = 0; i < cases->list.count; i++)
        free((void *)cases->list.items[i].entries.items);
    free(cases->list.items);
    wt_map_free(&cases->index);
    *cases = (wt_cases){0};
}

const wt_entry *wt_case_failure(const wt_report *report, const wt_case *test)
{
    for (size_t i = 0; i < test->entries.count; i++)
        if (wt_entry_fails(report, test->entries.items[i])) return test->entries.items[i];
    return NULL;
}
